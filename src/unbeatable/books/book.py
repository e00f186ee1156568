"""A book: an SQLite file of positions with their proved bounds, for one game.

Each row has a checksum that covers the game's rules too, so a damaged row never gives a value.
"""

import lzma
import os
import sqlite3
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, Self
from zlib import crc32

from unbeatable.core.chance import refuse_chance
from unbeatable.core.contract import UndeclaredMarginError
from unbeatable.core.errors import InputError
from unbeatable.core.fields import write_literal
from unbeatable.core.fingerprint import fingerprint
from unbeatable.core.game import Game, is_built_in, write_position
from unbeatable.system.files import MAX_FILE_BYTES, check_folder
from unbeatable.words import clipped

VERSION = 1
_APPLICATION = 0x554E4254  # "UNBT", which tells a book from any other SQLite file.
_SHIPPED = Path(__file__).parent

_SCHEMA = f"""
BEGIN;
PRAGMA application_id = {_APPLICATION};
PRAGMA user_version = {VERSION};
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
        self.name, self._game, self._rules = os.fspath(path), game, fingerprint(game)
        self._connect(Path(path), writes)
        is_empty = not self._ask("SELECT name FROM sqlite_master")
        if writes and is_empty:
            for statement in _SCHEMA.split(";"):
                self._ask(statement)
            self._ask("INSERT INTO game VALUES (?, ?, 0)", game.game_name, self._rules)
            self.save()
        if self._ask("PRAGMA application_id") != [(_APPLICATION,)]:
            raise InputError(f"{self.name} is not a book")
        if (version := self._ask("PRAGMA user_version")[0][0]) > VERSION:
            raise InputError(f"{self.name} is a book of format {version}; upgrade Unbeatable")
        rows = self._ask("SELECT name, rules, max_score FROM game")
        if len(rows) != 1 or not isinstance(rows[0][2], int):
            raise self._damaged("it names no game")
        name, rules, self.max_score = rows[0]
        if name != game.game_name:
            raise InputError(f"{self.name} is a book of {clipped(str(name))}, not {game.game_name}")
        if rules != self._rules:
            raise InputError(f"the rules of {name} have changed since {self.name} was made")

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
        return crc32(f"{self._rules} {self.max_score} {tuple(row)!a}".encode())

    def _checked(self, *fields: Any) -> Proved:
        row = Proved(*fields[:5])
        if fields[5:] != (self._checksum(row),):
            raise self._damaged(f"the entry for {clipped(str(row.position), 80)} has been changed")
        return row

    def hold_to(self, max_score: int) -> None:
        """Say how wide the game's scores are. What was proved for narrower ones is dropped."""
        if max_score < self.max_score:
            raise UndeclaredMarginError
        if max_score > self.max_score:
            self.max_score = max_score
            self._ask("DELETE FROM positions")
            self._ask("DELETE FROM jobs")
            self._ask("UPDATE game SET max_score = ?", max_score)
            self.save()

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
        self._ask("REPLACE INTO positions VALUES (?, ?, ?, ?, ?, ?)", *row, self._checksum(row))

    def log_job(self, key: str, target: int, nodes: int, seconds: float, finished: bool) -> None:
        self._ask("INSERT INTO jobs VALUES (?, ?, ?, ?, ?)", key, target, nodes, seconds, finished)

    def jobs(self) -> list[tuple[str, int, int, float, bool]]:
        """Each job of a long proof that has ended, as `log_job` was told of it."""
        return self._ask("SELECT key, target, nodes, ifnull(seconds + 0, 0), finished FROM jobs")

    def save(self) -> None:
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
