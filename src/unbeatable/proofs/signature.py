"""`Rules` digests all that a user's game depends on, so that no book is used under other rules.

The digests cover the parsed source of the game's files, and of the user's files that those import.
They also cover the other files that this code reads, and the settings that it names.
"""

import ast
import os
import sys
from hashlib import file_digest, sha256
from pathlib import Path
from time import time_ns
from types import FunctionType, ModuleType
from typing import Any

from unbeatable.engine.errors import InputError
from unbeatable.engine.game import Game
from unbeatable.games.user.code import GameCode, Globals, parsed, real_path
from unbeatable.games.user.reads import STAMP, Stamp, reads, stamp_of, watch_reads
from unbeatable.games.user.source import CACHED
from unbeatable.proofs.settings import settings_of

_OWN_FILE = "(the game's file)"
"""The game's own file has this name in a book, so that the file may be renamed."""

_FROM_HERE = "./"
"""This prefix marks the name of a file that was opened relative to the working folder."""


class Rules:
    """This class digests each part of one game's rules.

    A part is a file or a setting. Its name stays the same if the game's folder is moved.
    """

    def __init__(self, game: Game[Any], book: str) -> None:
        self._game, self._book = game, os.path.realpath(book)
        self._code = code = GameCode(game)
        self.are_known = code.is_in_files
        """This is false if the game has no file, as in a notebook, and so cannot be digested."""
        self._file = next(iter(code.homes))
        self._folder = Path(self._file).parent

    def parts(self) -> dict[str, str]:
        """Return the name and digest of each part that was known when this object was made.

        Raise `InputError` if a file has changed since this process loaded or read it.
        """
        code = self._code
        sources, data = code.sources, self._data_of(code)
        for path, home in sources.items():
            if _has_changed(path, home):
                raise _stale(path)
        for path, stamp in data.items():
            if stamp_of(path) != stamp:
                raise _stale(path)
        settings = settings_of(code.classes, _always_loaded(code), code.reached)
        folder = repr(str(self._folder))[1:-1]
        return {name: self.digest(name) for name in map(self._name_of, [*sources, *data])} | {
            f"(the value of {name})": _digest_of(text.replace(folder, ""))
            for name, text in settings.items()
        }

    def files_read(self) -> set[str]:
        """Return the names of the files that the rules have read so far. They may yet read more."""
        return set(map(self._name_of, self._data_of(GameCode(self._game))))

    def digest(self, name: str) -> str:
        """Return the named file's digest. In a Python file, comments and layout don't count."""
        path = Path(name) if name.startswith(_FROM_HERE) else self._folder / name
        path = Path(self._file) if name == _OWN_FILE else path
        if not os.path.isfile(path):
            return "absent"
        if path.suffix == ".py" or name == _OWN_FILE:
            return _digest_of(ast.dump(parsed(path)))
        with path.open("rb") as stream:
            return file_digest(stream, "sha256").hexdigest()

    def _name_of(self, path: str) -> str:
        """Return the name that a book gives a file, which is relative to the game's folder.

        A file that was opened by a relative path keeps that path, after `_FROM_HERE`.
        """
        if not Path(path).is_absolute():
            return _FROM_HERE + Path(path).as_posix()
        real = Path(os.path.realpath(path))
        if str(real) == self._file:
            return _OWN_FILE
        is_on_the_drive = real.drive == self._folder.drive
        return Path(os.path.relpath(real, self._folder) if is_on_the_drive else real).as_posix()

    def _data_of(self, code: GameCode) -> dict[str, Stamp]:
        """Return the files that the rules have read, apart from the book itself."""
        data = code.data.items()
        return {path: stamp for path, stamp in data if os.path.realpath(path) != self._book}


def _always_loaded(code: GameCode) -> list[Globals]:
    """Return the global variables of each source file, unless only a function imports that file."""
    homes = list(code.homes.values())
    for value in (value for home in homes for value in list(home.values())):
        is_code = isinstance(value, type | FunctionType | CACHED)
        module = sys.modules.get(value.__module__) if is_code else value
        if isinstance(module, ModuleType):
            is_own = real_path(vars(module).get("__file__") or "") in code.sources
            if is_own and all(vars(module) is not each for each in homes):
                homes.append(vars(module))
    return homes


def _has_changed(path: str, home: Globals) -> bool:
    """Say whether a source file has been saved again since its code was loaded."""
    stamp = stamp_of(path)
    if STAMP in home:
        return bool(home[STAMP] != stamp)
    stamps = [then for read, then in list(reads.items()) if real_path(read.path) == path]
    if stamps or "__file__" not in home:
        return bool(stamps) and stamp not in stamps
    return stamp is None or time_ns() > stamp[0] > watch_reads()


def _stale(path: str) -> InputError:
    """Return the error to raise when a file has changed since the game was loaded."""
    return InputError(
        f"{path} has changed since the game was loaded, so a book can't tell which rules these "
        "are; start the program again"
    )


def _digest_of(text: str) -> str:
    return sha256(text.encode(errors="backslashreplace")).hexdigest()
