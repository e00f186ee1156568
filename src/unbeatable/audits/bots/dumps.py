"""Reads what `faulthandler` writes of a process that hangs or crashes."""

import re
from traceback import FrameSummary

from unbeatable.core.tracebacks import written_frames

_FRAME = re.compile(r'File "(.*)", line (\d+) in (.*)')


def traceback_in_dump(dump: str) -> str:
    found = _FRAME.findall(dump.rpartition("(most recent call first):")[2])
    return written_frames(FrameSummary(_unescaped(f), int(at), name) for f, at, name in found[::-1])


def _unescaped(name: str) -> str:
    escape = r"\\(?:x[89a-f][0-9a-f]|u[0-9a-f]{4}|U[0-9a-f]{8})"
    return re.sub(escape, lambda found: chr(int(found[0][2:], 16)), name)
