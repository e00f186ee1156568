"""A bot's own lines of a traceback."""

import re
from itertools import groupby
from traceback import FrameSummary, walk_tb

from unbeatable.core.blame import is_users_file, place

_FRAMES_SHOWN = 6
_LONGEST_MESSAGE = 300
_DUMPED_FRAME = re.compile(r'File "(.*)", line (\d+) in (.*)')


def message_of(error: BaseException) -> str:
    try:
        text = error.msg if isinstance(error, SyntaxError) else str(error)
    except Exception:
        text = ""
    return f"{type(error).__name__}: {shortened(str(text))}".removesuffix(": ")


def shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_MESSAGE else text[:_LONGEST_MESSAGE] + "..."


def traceback_of(error: BaseException) -> str:
    steps = ((frame.f_code, line) for frame, line in walk_tb(error.__traceback__))
    latest = dict.fromkeys(list(steps)[::-1])  # A recursion shows each of its lines once.
    frames = [FrameSummary(code.co_filename, line, code.co_name) for code, line in reversed(latest)]
    if isinstance(error, SyntaxError) and error.filename:
        frames.append(FrameSummary(error.filename, error.lineno, "", line=error.text or ""))
    return _written(frames)


def traceback_in_dump(dump: str) -> str:
    """From what `faulthandler` wrote, which has the latest call first."""
    latest = re.split(r"\(most recent call first\):", dump)[-1]
    found = _DUMPED_FRAME.findall(latest)
    return _written([FrameSummary(_unescaped(f), int(line), name) for f, line, name in found[::-1]])


def _unescaped(name: str) -> str:
    escape = r"\\(?:x[89a-f][0-9a-f]|u[0-9a-f]{4}|U[0-9a-f]{8})"
    return re.sub(escape, lambda found: chr(int(found[0][2:], 16)), name)


def _written(frames: list[FrameSummary]) -> str:
    places = [
        place(frame.filename, frame.lineno, frame.name, shortened(frame.line or ""))
        for frame in frames
        if is_users_file(frame.filename)
    ]
    distinct = [text for text, _ in groupby(places)]
    if len(distinct) > _FRAMES_SHOWN:
        distinct = [distinct[0], "\n  ...", *distinct[1 - _FRAMES_SHOWN :]]
    return "".join(distinct).replace("\n  ", "\n").strip("\n")
