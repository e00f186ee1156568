"""A book is an SQLite file that holds positions of one game, with their proved bounds.

Each row has a checksum, so a damaged row never gives a value. A row's bounds are true whatever
position a proof began from, and none is ever deleted. The book of a user's game is *signed* with a
digest of each part of the rules. An unsigned book may be used only after `sign_book` has proved it.
"""

import lzma
import os
import sqlite3
import sys
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Self
from zlib import crc32

from unbeatable.engine.chance import refuse_chance
from unbeatable.engine.errors import InputError
from unbeatable.engine.fields import write_literal
from unbeatable.engine.game import Game, is_built_in, write_position
from unbeatable.engine.rank import WIDEST_MARGIN
from unbeatable.engine.words import clipped
from unbeatable.games.user.margins import may_have_margins
from unbeatable.games.user.reads import reads
from unbeatable.system.files import MAX_FILE_BYTES, check_folder

if TYPE_CHECKING:
    from unbeatable.proofs.signature import Rules

VERSION = 2
"""The book of a user's game has this format, which adds the table `rules` to format 1."""

_BUILT_IN_VERSION = 1
"""The book of a built-in game has this format, since it needs no table `rules`."""

_METHOD_PART = "(the method)"
"""The table `rules` stores `_METHOD` under this name."""

_METHOD = "2, Python {}.{}".format(*sys.version_info)
"""This names the method and the Python parser by which the rules are digested.

Digests that were made in another way can't be compared, so a book that has them counts as unsigned.
Raise the first number with any change to the digests that `signature.py` gives, even if the change
is in `settings.py` or in `games/user/`.
"""

_APPLICATION = 0x554E4254
"""This application ID spells "UNBT", and tells a book from any other SQLite file."""

_SHIPPED = Path(__file__).parent
"""The books that come with the package are in this folder."""

_SCHEMA = f"""
BEGIN;
PRAGMA application_id = {_APPLICATION};
PRAGMA user_version = {_BUILT_IN_VERSION};
CREATE TABLE game (name TEXT, rules TEXT, max_score INTEGER);
CREATE TABLE positions (
    key TEXT PRIMARY KEY, position TEXT, low INTEGER, high INTEGER, move TEXT, checksum INTEGER
) WITHOUT ROWID;
CREATE TABLE jobs (key TEXT, target INTEGER, nodes INTEGER, seconds REAL, finished INTEGER);
"""


class Proved(NamedTuple):
    """Each row of a book holds the proved bounds for one key."""

    key: str
    position: str
    """This is the text of one of the positions that have the key."""
    low: int
    """The position's rank is at least this."""
    high: int
    """The position's rank is at most this."""
    move: str | None
    """This move in `position` gets at least `low`. It is None if any move does."""


def key_of(position: Game[Any]) -> str:
    """Return a position's key as text that is the same in every process."""
    key = position.key()
    text = key if isinstance(key, str) and is_built_in(position) else write_literal(key)
    if " at 0x" in text:
        raise InputError("a book needs positions of numbers, text, tuples and frozensets")
    return text


class Book:
    """A `Book` reads and writes one book file. A packed one, named `*.xz`, can only be read."""

    def __init__(self, path: str | os.PathLike[str], game: Game[Any], writes: bool = False) -> None:
        """Open the book at `path`, or with `writes` create it if there is none.

        Raise `InputError` if the file is not a book, is damaged, or was made for other rules.
        """
        refuse_chance(game, "a book")
        self.name = os.fspath(path)
        self._rules: Rules | None = None
        if not is_built_in(game):
            from unbeatable.proofs import signature  # A built-in game is spared this import.

            self._rules = signature.Rules(game, self.name)
        self._parts = self._rules.parts() if self._rules and self._rules.are_known else {}
        if self._parts:
            self._parts[_METHOD_PART] = _METHOD
        self._reads_noted = len(reads)
        self._connect(Path(path), writes)
        if writes and not self._ask("SELECT name FROM sqlite_master"):
            self._create(game)
        if self._ask("PRAGMA application_id") != [(_APPLICATION,)]:
            raise InputError(f"{self.name} is not a book")
        version = self._ask("PRAGMA user_version")[0][0]
        rows = self._ask("SELECT name, rules, max_score FROM game") if version <= VERSION else []
        if len(rows) == 1 and (name := rows[0][0]) != game.game_name:
            raise InputError(f"{self.name} is a book of {clipped(str(name))}, not {game.game_name}")
        if version > (VERSION if self._rules else _BUILT_IN_VERSION):
            raise InputError(f"{self.name} is a book of format {version}; upgrade Unbeatable")
        if len(rows) != 1 or not isinstance(rows[0][2], int) or abs(rows[0][2]) > WIDEST_MARGIN:
            raise self._damaged("it names no game")
        _, self._salt, self.max_score = rows[0]
        digests = dict(self._ask("SELECT part, digest FROM rules")) if version > 1 else {}
        is_comparable = digests.get(_METHOD_PART) == _METHOD and bool(self._parts)
        self.is_signed = not self._rules or is_comparable
        if self._rules and self.is_signed:
            self._check_signature(self._rules, digests, game.game_name)

    def _create(self, game: Game[Any]) -> None:
        for statement in _SCHEMA.split(";"):
            self._ask(statement)
        max_score = WIDEST_MARGIN if may_have_margins(game) else game.max_score
        self._ask("INSERT INTO game VALUES (?, ?, ?)", game.game_name, game.game_name, max_score)
        if self._rules:
            self._sign()
        self._ask("COMMIT")

    def _sign(self) -> None:
        """Store the digest of each part of the rules, in place of any older digests."""
        self._ask("CREATE TABLE IF NOT EXISTS rules (part TEXT PRIMARY KEY, digest TEXT)")
        self._ask("DELETE FROM rules")
        self._ask(f"PRAGMA user_version = {VERSION}")
        for part in self._parts.items():
            self._ask("INSERT INTO rules VALUES (?, ?)", *part)

    def _check_signature(self, rules: "Rules", signature: dict[str, str], name: str) -> None:
        """Raise `InputError` if any part of the rules differs from its digest in the book."""
        for part in {**signature, **self._parts}:
            if signature.get(part) != (self._parts.get(part) or rules.digest(str(part))):
                raise InputError(
                    f"the rules of {name} have changed since {self.name} was made, in "
                    f"{clipped(str(part), 200)}; undo that change, or name a new book"
                )

    def _connect(self, path: Path, writes: bool) -> None:
        if writes and path.suffix == ".xz":
            raise InputError(f"{path} is packed, so it can't be added to; unpack it with xz")
        if writes:
            check_folder(path)
        else:
            path.open("rb").close()
        try:
            if path.suffix == ".xz":
                self._db = sqlite3.connect(":memory:", check_same_thread=False)
                self._db.deserialize(_unpacked(path) or b"?")
            else:
                self._db = sqlite3.connect(path, check_same_thread=False)
        except (sqlite3.Error, lzma.LZMAError, EOFError) as error:
            raise InputError(f"{path} can't be opened as a book: {error}") from None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._db.close()

    def __del__(self) -> None:
        if hasattr(self, "_db"):
            self._db.close()

    def _ask(self, statement: str, *values: object) -> list[Any]:
        """Run an SQL statement and return its rows. Raise `InputError` if SQLite fails."""
        try:
            return self._db.execute(statement, values).fetchall()
        except (sqlite3.Error, UnicodeError) as error:  # SQLite's message may hold damaged bytes.
            raise InputError(f"{self.name} can't be used as a book: {error}") from None

    def _damaged(self, cause: str) -> InputError:
        return InputError(f"the book {self.name} is damaged: {cause}")

    def _checksum(self, row: Proved) -> int:
        return crc32(f"{self._salt} {self.max_score} {tuple(row)!a}".encode())

    def _checked(self, *fields: Any) -> Proved:
        """Return a stored row as a `Proved`, or raise `InputError` if its checksum is wrong."""
        row = Proved(*fields[:5])
        if fields[5:] != (self._checksum(row),):
            raise self._damaged(f"the entry for {clipped(str(row.position), 80)} has been changed")
        return row

    def rewrite(self, rows: Sequence[Proved], max_score: int) -> None:
        """Sign the book, set its `max_score`, and write these rows over the old ones.

        Nothing is kept until `save` is called.
        """
        self.max_score, self.is_signed = max_score, True
        self._ask("UPDATE game SET max_score = ?", max_score)
        self._sign()
        for row in rows:
            self._write(row)

    def get(self, position: Game[Any]) -> Proved | None:
        """Return the row for a position's key, or None if the book has no such row."""
        rows = self._ask("SELECT * FROM positions WHERE key = ?", key_of(position))
        return self._checked(*rows[0]) if rows else None

    def __iter__(self) -> Iterator[Proved]:
        if (state := self._ask("PRAGMA quick_check")[0][0]) != "ok":
            raise self._damaged(clipped(state, 80))
        return (self._checked(*fields) for fields in self._ask("SELECT * FROM positions"))

    def put(self, position: Game[Any], low: int, high: int, move: str | None) -> None:
        """Narrow a position's bounds in the book by these bounds. Nothing is kept until `save`."""
        row = Proved(key_of(position), write_position(position), low, high, move)
        if old := self.get(position):
            row = (old if old.low >= low else row)._replace(high=min(high, old.high))
        if row.low > row.high:
            raise self._damaged(f"a search disagrees with it about {clipped(row.position, 80)}")
        self._write(row)

    def _write(self, row: Proved) -> None:
        self._ask("REPLACE INTO positions VALUES (?, ?, ?, ?, ?, ?)", *row, self._checksum(row))

    def log_job(self, key: str, target: int, nodes: int, seconds: float, finished: bool) -> None:
        """Record that a job of a long proof has ended, and whether it answered its question."""
        self._ask("INSERT INTO jobs VALUES (?, ?, ?, ?, ?)", key, target, nodes, seconds, finished)

    def jobs(self) -> list[tuple[str, int, int, float, bool]]:
        """Return the arguments of `log_job` for every job that has been recorded."""
        return self._ask("SELECT key, target, nodes, ifnull(seconds + 0, 0), finished FROM jobs")

    def save(self) -> None:
        """Commit the changes, with a digest of any new file that the rules have read."""
        if self._rules and self._parts and self._reads_noted != len(reads):
            self._reads_noted = len(reads)
            for name in self._rules.files_read():
                self._ask(
                    "INSERT OR IGNORE INTO rules VALUES (?, ?)", name, self._rules.digest(name)
                )
        if self._db.in_transaction:
            self._ask("COMMIT")

    def compact(self) -> None:
        """Save the book, and shrink its file."""
        self.save()
        self._ask("VACUUM")


def _unpacked(path: Path) -> bytearray:
    """Return the contents of an `.xz` file, or raise `InputError` if they are too large."""
    data = bytearray()
    with lzma.open(path) as file:
        while chunk := file.read(1 << 20):
            data += chunk
            if len(data) > MAX_FILE_BYTES:
                raise InputError(f"a packed book may hold {MAX_FILE_BYTES:,} bytes; unpack {path}")
    return data


def shipped_book(game: Game[Any]) -> Book | None:
    """Return the book that comes with the package for this game, or None if there is none."""
    if not is_built_in(game) or game.game_name not in _shipped_names():
        return None
    return Book(_SHIPPED / f"{game.game_name}.db.xz", game)


@cache
def _shipped_names() -> set[str]:
    return {path.name.removesuffix(".db.xz") for path in _SHIPPED.glob("*.db.xz")}
