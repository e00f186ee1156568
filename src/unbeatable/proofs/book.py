"""A book: an SQLite file of positions with their proved bounds, for one game.

Each row has a checksum, so a damaged row never gives a value. A row's bounds are true whatever
position a proof began from, and none is ever deleted. The book of a user's game is *signed* with a
digest of each part of the rules. One that is not may be used only after `sign_book` has proved it.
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

VERSION, _BUILT_IN_VERSION = 2, 1
"""The second format only adds the table `rules`, which a built-in game does not need."""
_METHOD_PART, _METHOD = "(the method)", "1, Python {}.{}".format(*sys.version_info)
"""Digests from another method or another parser can't be compared, so such a book is unsigned.

Raise the first number with any change to what `rules.py` or `settings.py` give.
"""
_APPLICATION = 0x554E4254  # "UNBT", which tells a book from any other SQLite file.
_SHIPPED = Path(__file__).parent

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
    """One row of a book."""

    key: str
    position: str
    """One of the positions that have this key."""
    low: int
    high: int
    """The bounds on its rank."""
    move: str | None
    """A move in `position` that gets `low`; None if any move does."""


def key_of(position: Game[Any]) -> str:
    """A position's key as text that is the same in every process."""
    key = position.key()
    text = key if isinstance(key, str) and is_built_in(position) else write_literal(key)
    if " at 0x" in text:
        raise InputError("a book needs positions of numbers, text, tuples and frozensets")
    return text


class Book:
    """An open book. A file whose name ends in `.xz` is a packed one, which can only be read."""

    def __init__(self, path: str | os.PathLike[str], game: Game[Any], writes: bool = False) -> None:
        refuse_chance(game, "a book")
        self.name = os.fspath(path)
        self._rules: Rules | None = None
        if not is_built_in(game):
            from unbeatable.proofs import signature  # A built-in game is spared this import.

            self._rules = signature.Rules(game, self.name)
        self._parts = self._rules.parts() if self._rules and self._rules.are_known else {}
        self._parts |= {_METHOD_PART: _METHOD} if self._parts else {}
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
        self._ask("CREATE TABLE IF NOT EXISTS rules (part TEXT PRIMARY KEY, digest TEXT)")
        self._ask("DELETE FROM rules")
        self._ask(f"PRAGMA user_version = {VERSION}")
        for part in self._parts.items():
            self._ask("INSERT INTO rules VALUES (?, ?)", *part)

    def _check_signature(self, rules: "Rules", signature: dict[str, str], name: str) -> None:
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
        try:
            return self._db.execute(statement, values).fetchall()
        except (sqlite3.Error, UnicodeError) as error:  # Its message may quote damaged bytes.
            raise InputError(f"{self.name} can't be used as a book: {error}") from None

    def _damaged(self, cause: str) -> InputError:
        return InputError(f"the book {self.name} is damaged: {cause}")

    def _checksum(self, row: Proved) -> int:
        return crc32(f"{self._salt} {self.max_score} {tuple(row)!a}".encode())

    def _checked(self, *fields: Any) -> Proved:
        row = Proved(*fields[:5])
        if fields[5:] != (self._checksum(row),):
            raise self._damaged(f"the entry for {clipped(str(row.position), 80)} has been changed")
        return row

    def rewrite(self, rows: Sequence[Proved], max_score: int) -> None:
        """Sign the book with these forms of its entries. Nothing is kept until `save`."""
        self.max_score, self.is_signed = max_score, True
        self._ask("UPDATE game SET max_score = ?", max_score)
        self._sign()
        for row in rows:
            self._write(row)

    def get(self, position: Game[Any]) -> Proved | None:
        rows = self._ask("SELECT * FROM positions WHERE key = ?", key_of(position))
        return self._checked(*rows[0]) if rows else None

    def __iter__(self) -> Iterator[Proved]:
        if (state := self._ask("PRAGMA quick_check")[0][0]) != "ok":
            raise self._damaged(clipped(state, 80))
        return (self._checked(*fields) for fields in self._ask("SELECT * FROM positions"))

    def put(self, position: Game[Any], low: int, high: int, move: str | None) -> None:
        """Add bounds to those that the book has. Nothing is kept until `save`."""
        row = Proved(key_of(position), write_position(position), low, high, move)
        if old := self.get(position):
            row = (old if old.low >= low else row)._replace(high=min(high, old.high))
        if row.low > row.high:
            raise self._damaged(f"a search disagrees with it about {clipped(row.position, 80)}")
        self._write(row)

    def _write(self, row: Proved) -> None:
        self._ask("REPLACE INTO positions VALUES (?, ?, ?, ?, ?, ?)", *row, self._checksum(row))

    def log_job(self, key: str, target: int, nodes: int, seconds: float, finished: bool) -> None:
        self._ask("INSERT INTO jobs VALUES (?, ?, ?, ?, ?)", key, target, nodes, seconds, finished)

    def jobs(self) -> list[tuple[str, int, int, float, bool]]:
        """Each job of a long proof that has ended, as `log_job` was told of it."""
        return self._ask("SELECT key, target, nodes, ifnull(seconds + 0, 0), finished FROM jobs")

    def save(self) -> None:
        """Keep what has been put in, together with any file that the rules have since read."""
        if self._rules and self._parts and self._reads_noted != len(reads):
            self._reads_noted = len(reads)
            for name in self._rules.files_read():
                self._ask(
                    "INSERT OR IGNORE INTO rules VALUES (?, ?)", name, self._rules.digest(name)
                )
        if self._db.in_transaction:
            self._ask("COMMIT")

    def compact(self) -> None:
        self.save()
        self._ask("VACUUM")


def _unpacked(path: Path) -> bytearray:
    data = bytearray()
    with lzma.open(path) as file:
        while chunk := file.read(1 << 20):
            data += chunk
            if len(data) > MAX_FILE_BYTES:
                raise InputError(f"a packed book may hold {MAX_FILE_BYTES:,} bytes; unpack {path}")
    return data


def shipped_book(game: Game[Any]) -> Book | None:
    """The book that comes with the package for this game, if there is one."""
    if not is_built_in(game) or game.game_name not in _shipped_names():
        return None
    return Book(_SHIPPED / f"{game.game_name}.db.xz", game)


@cache
def _shipped_names() -> set[str]:
    return {path.name.removesuffix(".db.xz") for path in _SHIPPED.glob("*.db.xz")}
