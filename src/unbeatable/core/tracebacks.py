"""An exception as a user needs it: its message, and only their own lines of its traceback."""

import os
import sysconfig
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from itertools import groupby
from pathlib import Path
from traceback import FrameSummary, walk_tb

from unbeatable.core.errors import InputError
from unbeatable.core.words import shortened

_PACKAGE = str(Path(__file__).parents[1]) + os.sep
_FRAMES_SHOWN = 6


@cache
def is_users_file(file: str) -> bool:
    if file.startswith((_PACKAGE, "<frozen", "<string>")):
        return False
    return "site-packages" in file or not file.startswith(sysconfig.get_path("stdlib"))


def message_of(error: BaseException) -> str:
    if isinstance(error, InputError):
        return str(error)
    try:
        text = error.msg if isinstance(error, SyntaxError) else str(error)
    except Exception:
        text = ""
    return f"{type(error).__name__}: {shortened(str(text))}".removesuffix(": ")


def traceback_of(error: BaseException) -> str:
    steps = ((frame.f_code, line) for frame, line in walk_tb(error.__traceback__))
    latest = dict.fromkeys(list(steps)[::-1])  # A recursion shows each of its lines once.
    frames = [FrameSummary(code.co_filename, line, code.co_name) for code, line in reversed(latest)]
    if isinstance(error, SyntaxError) and error.filename:
        frames.append(FrameSummary(error.filename, error.lineno, "", line=error.text or ""))
    return written_frames(frames)


def written_frames(frames: Iterable[FrameSummary]) -> str:
    places = [_place(frame) for frame in frames if is_users_file(frame.filename)]
    distinct = [text for text, _ in groupby(places)]
    if len(distinct) > _FRAMES_SHOWN:
        distinct = [distinct[0], "...", *distinct[1 - _FRAMES_SHOWN :]]
    return "\n".join(distinct)


def _place(frame: FrameSummary) -> str:
    file, code = frame.filename, shortened((frame.line or "").strip())
    with suppress(ValueError, OSError):
        file = str(Path(file).relative_to(Path.cwd()))
    inside = f", in {frame.name}" if frame.name not in ("", "<module>") else ""
    return f"{file}, line {frame.lineno}{inside}" + (f"\n  {code}" if code else "")
