"""Turns an exception in a user's game into a message about their file, line and position."""

import re
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from textwrap import indent
from types import FrameType
from typing import Any

from unbeatable.core.contract import checked_moves, checked_play
from unbeatable.core.errors import GameError, InputError
from unbeatable.core.fields import write_fields
from unbeatable.core.game import Game
from unbeatable.core.rules import WIDEST_MARGIN, is_ours
from unbeatable.core.tracebacks import is_users_file, message_of, traceback_of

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
        for frame, _ in frames:
            if is_users_file(frame.f_code.co_filename) and (arguments := _game_arguments(frame)):
                raise GameError(report_of(cause) + _context(*arguments)) from cause
        _look_for_a_broken_contract(frames)
        raise


def report_of(error: BaseException) -> str:
    """An error in a user's game, with their own lines of its traceback, and any hint."""
    message = message_of(error)
    hints = [f"hint: {hint}" for sign, hint in _HINTS.items() if re.search(sign, message)]
    details = "\n".join(filter(None, [traceback_of(error), *hints]))
    return f"{message}\n{indent(details, '  ')}".rstrip()


def _context(position: Game[Any], *arguments: object) -> str:
    try:
        name = str(position)
    except Exception:
        name = write_fields(position) if vars(position) else type(position).__name__
    given = f"\n  argument: {arguments[0]!r}" if arguments else ""
    if "\n" in name:
        name = "\n" + name
    return "\n  position: " + name.replace("\n", "\n    ") + given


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
