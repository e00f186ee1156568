"""`load_users_game` loads a user's own game from a file or a module."""

import inspect
import os
import re
import sys
from contextlib import redirect_stdout
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from unbeatable.engine.blame import report_of
from unbeatable.engine.contract import check_class, check_members
from unbeatable.engine.errors import GameError, InputError
from unbeatable.engine.game import Game
from unbeatable.engine.words import quoted
from unbeatable.games.user.reads import note_load, watch_reads
from unbeatable.system.files import python_source

_FILE = re.compile(r"(.+\.py)(?::(.*))?", re.IGNORECASE)
_MODULE = re.compile(r"((?!\d)\w+(?:\.\w+)*):((?!\d)\w+)")

_HOW_TO_WRITE_ONE = (
    "write a class that inherits unbeatable.Game. For a game that was written for easyAI or "
    "aima-python, copy examples/wrap_easyai.py or examples/wrap_aima.py (see docs/own-game.md)"
)

_modules: dict[str, ModuleType] = {}
"""The loader notes here which module it ran or imported for each name of a game."""


def names_a_file(name: str) -> bool:
    """Say whether a game's name has the form `file.py` or `file.py:Name`."""
    return bool(_FILE.fullmatch(name))


def names_a_module(name: str) -> bool:
    """Say whether a game's name has the form `package.module:Name`."""
    return bool(_MODULE.fullmatch(name))


def load_users_game(name: str) -> Game[Any]:
    """Load the game `file.py[:Name]` or `package.module:Name`, and return its starting position."""
    found = _FILE.fullmatch(name) or _MODULE.fullmatch(name)
    assert found
    source, member = found.groups()
    try:
        with redirect_stdout(sys.stderr):
            module = _modules[name] = _run_file(source) if names_a_file(name) else _import(source)
            start = _start(
                _member(module, member, source) if member else _only_game(module, source)
            )
            check_members(start)
            return start
    except (InputError, GameError):
        raise
    except (Exception, SystemExit) as error:
        raise GameError(f"{source} could not be loaded: {report_of(error)}") from error


def loaded_module(name: str) -> ModuleType | None:
    """Return the module that `load_users_game` last loaded for this name, if it has loaded one."""
    return _modules.get(name)


def _run_file(source: str) -> ModuleType:
    path = Path(os.path.realpath(os.path.expanduser(source)))  # noqa: PTH111 (Path raises on ~nobody)
    if not os.path.isfile(path):
        raise InputError(f"there is no file {quoted(source, 200)}")
    # The prefix keeps a game's file, such as chess.py, from hiding a module of the same name.
    module = ModuleType(f"_game_{path.stem}")
    module.__file__, sys.modules[module.__name__] = str(path), module
    _search_in(path.parent)
    note_load(module, str(path))
    exec(compile(python_source(path), path, "exec"), vars(module))
    return module


def _import(name: str) -> ModuleType:
    _search_in(Path.cwd())
    watch_reads()
    try:
        return import_module(name)
    except ModuleNotFoundError as error:
        if error.name and f"{name}.".startswith(f"{error.name}."):
            raise InputError(f"there is no game or module {quoted(error.name)}") from None
        raise


def _search_in(folder: Path) -> None:
    if str(folder) not in sys.path:
        sys.path.append(str(folder))


def _games_in(module: ModuleType) -> dict[str, type[Game[Any]]]:
    return {
        name: kind
        for name, kind in vars(module).items()
        if isinstance(kind, type) and issubclass(kind, Game) and kind.__module__ == module.__name__
    }


def _member(module: ModuleType, name: str, source: str) -> object:
    if not hasattr(module, name):
        games = ", ".join(_games_in(module))
        raise InputError(f"{source} has no {quoted(name)}" + (f"; it has {games}" if games else ""))
    return getattr(module, name)


def _only_game(module: ModuleType, source: str) -> type[Game[Any]]:
    """Return the one game class that a module defines. Raise `InputError` for none or several."""
    games = _games_in(module)
    whole = {name: kind for name, kind in games.items() if not inspect.isabstract(kind)} or games
    if not whole:
        raise InputError(f"{source} has no game: {_HOW_TO_WRITE_ONE}")
    if len(set(whole.values())) > 1:
        choices = " or ".join(f"{source}:{name}" for name in whole)
        raise InputError(f"{source} has more than one game; name one, as in {choices}")
    return next(iter(whole.values()))


def _start(member: object) -> Game[Any]:
    """Return the starting position, which is `member` itself or the result of `member()`."""
    name = getattr(member, "__name__", "that name")
    if isinstance(member, type):
        if not issubclass(member, Game):
            raise GameError(f"{name} is not an unbeatable.Game: {_HOW_TO_WRITE_ONE}")
        if missing := sorted(member.__abstractmethods__):
            raise GameError(f"{name} needs a method called {' and one called '.join(missing)}")
        check_class(member)
    if callable(member) and not isinstance(member, Game):
        try:
            inspect.signature(member).bind()
        except TypeError as error:
            raise GameError(
                f"{name}() must give the starting position, but it is {error}; give it a default"
            ) from None
        member = member()
    if not isinstance(member, Game):
        raise GameError(f"{name} gives a {type(member).__name__}, not an unbeatable.Game")
    return member
