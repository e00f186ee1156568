"""These functions turn an exception in a user's code into a message that shows its cause.

The message names the user's file and line, and the position in which the code failed.
"""

import os
import re
import sys
import sysconfig
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from itertools import groupby
from pathlib import Path
from textwrap import indent
from traceback import FrameSummary, walk_tb
from types import FrameType
from typing import Any

from unbeatable.engine.contract import checked_moves, checked_play
from unbeatable.engine.errors import GameError, InputError
from unbeatable.engine.fields import write_fields
from unbeatable.engine.game import Game, is_built_in
from unbeatable.engine.rank import WIDEST_MARGIN
from unbeatable.engine.words import shortened

_HINTS = {
    "mutable default": "a position must be hashable, so use a tuple or a frozenset",
    "__init__.*unexpected keyword": "a field needs a type, as in left: int = 21",
    "__init__.*positional arguments but": "give the turn by name, as in turn=self.turn.other",
    "'int' object has no attribute 'other'": "-turn is a plain number; use turn.other throughout",
    "cannot assign to field|not support item assignment": "make a new position with replace()",
}
"""Each key is a pattern in one of Python's error messages, and its value is the advice to give."""

Frames = list[tuple[FrameType, int]]

_PACKAGE = str(Path(__file__).parents[1]) + os.sep
_FRAMES_SHOWN = 6
"""A traceback shows at most this many of the user's frames."""


@contextmanager
def blaming_the_game() -> Iterator[None]:
    """Turn an exception that a user's game caused in the block into a `GameError`.

    Any other exception passes through unchanged.
    """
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
    """Return an error's message, the user's lines of its traceback, and any hint that applies."""
    message = message_of(error)
    hints = [f"hint: {hint}" for sign, hint in _HINTS.items() if re.search(sign, message)]
    details = "\n".join(filter(None, [traceback_of(error), *hints]))
    return f"{message}\n{indent(details, '  ')}".rstrip()


def _context(position: Game[Any], *arguments: object) -> str:
    """Return the lines of a message that show the position and the argument of a failed call."""
    try:
        name = str(position)
    except Exception:
        name = write_fields(position) if vars(position) else type(position).__name__
    given = f"\n  argument: {arguments[0]!r}" if arguments else ""
    if "\n" in name:
        name = "\n" + name
    return "\n  position: " + name.replace("\n", "\n    ") + given


def _game_arguments(frame: FrameType) -> list[Any]:
    """Return a frame's arguments if it runs a method of a game, or else an empty list.

    The first argument is the position.
    """
    code = frame.f_code
    names = code.co_varnames[: code.co_argcount]
    values = [frame.f_locals[name] for name in names if name in frame.f_locals]
    is_method = bool(values) and isinstance(values[0], Game) and hasattr(values[0], code.co_name)
    return values if is_method else []


def _look_for_a_broken_contract(frames: Frames) -> None:
    """Raise `GameError` if the game that the frames were searching breaks its contract there.

    A search fails in its own code when a game hands it something of the wrong kind. The game is
    found as a local variable called `position`, so the searches all use that name.
    """
    for frame, _ in reversed(frames):
        position = frame.f_locals.get("position")
        if isinstance(position, Game) and not is_built_in(position):
            try:
                for move in checked_moves(position, WIDEST_MARGIN):
                    checked_moves(checked_play(position, move), WIDEST_MARGIN)
            except GameError as error:
                raise error from None
            except Exception:
                return
            return


@cache
def is_users_file(file: str) -> bool:
    """Say whether a source file belongs neither to this package nor to the standard library."""
    if file.startswith((_PACKAGE, "<frozen", "<string>")):
        return False
    return "site-packages" in file or not file.startswith(sysconfig.get_path("stdlib"))


def is_users_module(name: str) -> bool:
    """Say whether a module belongs neither to this package nor to the standard library."""
    package = name.partition(".")[0]
    return package != "unbeatable" and package not in sys.stdlib_module_names


def message_of(error: BaseException) -> str:
    """Return an exception's type and its shortened text, or just the text of an `InputError`."""
    if isinstance(error, InputError):
        return str(error)
    try:
        text = error.msg if isinstance(error, SyntaxError) else str(error)
    except Exception:
        text = ""
    return f"{type(error).__name__}: {shortened(str(text))}".removesuffix(": ")


def traceback_of(error: BaseException) -> str:
    """Return an exception's traceback as text, with only the frames of the user's own code."""
    steps = ((frame.f_code, line) for frame, line in walk_tb(error.__traceback__))
    latest = dict.fromkeys(list(steps)[::-1])  # A recursion shows each of its lines once.
    frames = [FrameSummary(code.co_filename, line, code.co_name) for code, line in reversed(latest)]
    if isinstance(error, SyntaxError) and error.filename:
        frames.append(FrameSummary(error.filename, error.lineno, "", line=error.text or ""))
    return write_frames(frames)


def write_frames(frames: Iterable[FrameSummary]) -> str:
    """Return the text of a short traceback, with only the frames that are in the user's files."""
    entries = [_write_frame(frame) for frame in frames if is_users_file(frame.filename)]
    distinct = [text for text, _ in groupby(entries)]
    if len(distinct) > _FRAMES_SHOWN:
        distinct = [distinct[0], "...", *distinct[1 - _FRAMES_SHOWN :]]
    return "\n".join(distinct)


def _write_frame(frame: FrameSummary) -> str:
    """Return one entry of a traceback, with its file, line number, function and source line."""
    file, code = frame.filename, shortened((frame.line or "").strip())
    with suppress(ValueError, OSError):
        file = str(Path(file).relative_to(Path.cwd()))
    inside = f", in {frame.name}" if frame.name not in ("", "<module>") else ""
    return f"{file}, line {frame.lineno}{inside}" + (f"\n  {code}" if code else "")
