"""This module notes which files a user's code reads. A book can then tell if its game changes."""

import os
import sys
from importlib.util import source_from_cache
from pathlib import Path
from time import time_ns
from types import FrameType, ModuleType
from typing import Any, NamedTuple

_PACKAGE = str(Path(__file__).parents[2]) + os.sep
_WRITES = os.O_WRONLY | os.O_TRUNC | os.O_APPEND | os.O_EXCL

STAMP = "__unbeatable_stamp__"
"""In a game's module, the variable with this name holds its file's `Stamp` at load time."""

Stamp = tuple[int, int] | None
"""A stamp is a file's modification time and its size, or None if there is no such file."""


class Read(NamedTuple):
    """A read records that a function opened a file, either itself or through a call."""

    reader: str
    """The function is defined in this source file."""
    function: str
    line: int
    path: str
    """The file was opened by this path, which may be relative to the working folder."""


reads: dict[Read, Stamp] = {}
"""This maps each read to the stamp that its file had at the time."""

_began: list[int] = []
"""This holds the time at which `watch_reads` was first called, and is empty until then."""


def watch_reads() -> int:
    """Note reads from now on, and return when that first began, in nanoseconds.

    Python's audit hook sees every way to open a file, but it also slows `id`, and so `deepcopy`.
    The hook is therefore added only in a process that has a user's game, and in a proof's workers.
    """
    if not _began:
        _began.append(time_ns())
        sys.addaudithook(_note)
    return _began[0]


def note_load(module: ModuleType, path: str) -> None:
    """Note that a game's file is about to be run, and forget what an earlier run of it read."""
    watch_reads()
    vars(module)[STAMP] = stamp_of(path)
    for read in [each for each in list(reads) if each.reader == path]:
        del reads[read]


def stamp_of(path: str) -> Stamp:
    """Return a file's modification time and its size, or None if they can't be read."""
    try:
        status = os.stat(path)  # noqa: PTH116
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_size


def _note(event: str, arguments: tuple[Any, ...]) -> None:
    """Record a read if this audit event opens a file for reading.

    The read is credited to each function on the stack, up to the nearest one of this package.
    Functions of the standard library are skipped.
    """
    if event != "open" and event != "sqlite3.connect":
        return
    if not isinstance(arguments[0], str | bytes | os.PathLike):
        return
    if event == "open" and arguments[2] & _WRITES:
        return
    path = os.fsdecode(arguments[0])
    if path.endswith(f".{sys.implementation.cache_tag}.pyc") and "__pycache__" in path:
        path = source_from_cache(path)
    if path.startswith(("/proc/", "/sys/")):
        return
    frame: FrameType | None = sys._getframe().f_back
    stamp = stamp_of(path)
    # Code that was sent to a worker has lost the name of its file, but its globals have not.
    while frame and not (file := frame.f_globals.get("__file__") or "").startswith(_PACKAGE):
        if file and frame.f_globals.get("__name__") not in sys.stdlib_module_names:
            reads[Read(file, frame.f_code.co_name, frame.f_lineno, path)] = stamp
        frame = frame.f_back
