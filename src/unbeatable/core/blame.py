"""Turns an exception in a user's game into a message about their file, line and position."""

import os
import re
import sysconfig
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from types import FrameType
from typing import Any

from unbeatable.core.contract import checked_moves, checked_play, is_ours
from unbeatable.core.errors import GameError, InputError
from unbeatable.core.fields import write_fields
from unbeatable.core.game import Game
from unbeatable.core.rules import WIDEST_MARGIN

_PACKAGE = str(Path(__file__).parents[1]) + os.sep
_FRAMES_SHOWN = 3
_HINTS = {
    "mutable default": "a position must be hashable, so use a tuple or a frozenset",
    "__init__.*unexpected keyword": "a field needs a type, as in left: int = 21",
    "__init__.*positional arguments but": "give the turn by name, as in turn=self.turn.other",
    "'int' object has no attribute 'other'": "-turn is a plain number; use turn.other throughout",
    "cannot assign to field|not support item assignment": "make a new position with replace()",
}
"""By a pattern in Python's own message."""

Frames = list[tuple[FrameType, int]]


@contextmanager
def blaming_the_game() -> Iterator[None]:
    """An exception that no user's game caused passes through as it is."""
    try:
        yield
    except (GameError, InputError, MemoryError, BrokenPipeError):
        raise
    except (Exception, SystemExit) as error:
        if isinstance(error, RuntimeError) and isinstance(error.__cause__, StopIteration):
            cause: BaseException = error.__cause__
        else:
            cause = error
        frames = list(traceback.walk_tb(cause.__traceback__))
        for index, (frame, _) in enumerate(frames):
            if _is_users(frame) and (arguments := _game_arguments(frame)):
                raise GameError(_report(cause, frames[index:]) + _context(*arguments)) from cause
        _look_for_a_broken_contract(frames)
        raise


def load_report(error: BaseException) -> str:
    """An error in loading a user's file, with their own lines of its traceback."""
    if isinstance(error, SyntaxError) and error.filename:
        where = place(error.filename, error.lineno, "", error.text)
        return f"{type(error).__name__}: {error.msg}{where}"
    return _report(error, list(traceback.walk_tb(error.__traceback__)))


def _report(error: BaseException, frames: Frames) -> str:
    own = {(frame.f_code, line): (frame, line) for frame, line in frames if _is_users(frame)}
    stack = traceback.StackSummary.extract(iter(list(own.values())[-_FRAMES_SHOWN:]))
    places = "".join(place(each.filename, each.lineno, each.name, each.line) for each in stack)
    hints = (f"\n  hint: {hint}" for sign, hint in _HINTS.items() if re.search(sign, str(error)))
    return f"{type(error).__name__}: {error}".removesuffix(": ") + places + "".join(hints)


def place(file: str, line: int | None, function: str, code: str | None) -> str:
    with suppress(ValueError, OSError):
        file = str(Path(file).relative_to(Path.cwd()))
    inside = f", in {function}" if function not in ("", "<module>") else ""
    return f"\n  {file}, line {line}{inside}" + (f"\n    {code.strip()}" if code else "")


def _context(position: Game[Any], *arguments: object) -> str:
    try:
        name = str(position)
    except Exception:
        name = write_fields(position) if vars(position) else type(position).__name__
    given = f"\n  argument: {arguments[0]!r}" if arguments else ""
    if "\n" in name:
        name = "\n" + name
    return "\n  position: " + name.replace("\n", "\n    ") + given


def _is_users(frame: FrameType) -> bool:
    return is_users_file(frame.f_code.co_filename)


@cache
def is_users_file(file: str) -> bool:
    if file.startswith((_PACKAGE, "<frozen", "<string>")):
        return False
    return "site-packages" in file or not file.startswith(sysconfig.get_path("stdlib"))


def _game_arguments(frame: FrameType) -> list[Any]:
    """The position and the other arguments, if this is a method of a game."""
    code = frame.f_code
    names = code.co_varnames[: code.co_argcount]
    values = [frame.f_locals[name] for name in names if name in frame.f_locals]
    is_method = bool(values) and isinstance(values[0], Game) and hasattr(values[0], code.co_name)
    return values if is_method else []


def _look_for_a_broken_contract(frames: Frames) -> None:
    """A search fails in its own code when a game hands it something of the wrong kind."""
    for frame, _ in reversed(frames):
        position = frame.f_locals.get("position")
        if isinstance(position, Game) and not is_ours(position):
            try:
                for move in checked_moves(position, WIDEST_MARGIN):
                    checked_moves(checked_play(position, move), WIDEST_MARGIN)
            except GameError as error:
                raise error from None
            except Exception:
                return
            return
