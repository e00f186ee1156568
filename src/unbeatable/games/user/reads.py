"""Notes which files a user's code reads, so that a book can tell when its game has changed."""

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
"""The variable of a game's module that holds the stamp which its file had when it was loaded."""

Stamp = tuple[int, int] | None
"""A file's time of change and its size; None if there is no such file."""


class Read(NamedTuple):
    """The fact that a file was read, by a function or by something that it called."""

    reader: str
    """The source file of the function."""
    function: str
    line: int
    path: str
    """The name that was opened, which may be relative to the working folder."""


reads: dict[Read, Stamp] = {}
"""Each read, with the stamp that the file had at the time."""

_began: list[int] = []


def watch_reads() -> int:
    """Note reads from now on, and return when that first began, in nanoseconds.

    Python's audit hook sees every way to open a file, but it also slows `id`, and so `deepcopy`.
    It is therefore added only to a process that has a user's game.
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
    try:
        status = os.stat(path)  # noqa: PTH116
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_size


def _note(event: str, arguments: tuple[Any, ...]) -> None:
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
