"""This module measures the disk space and the processes of a sandbox, from outside it.

The kernel's limits that need no privileges will not do, because they count a single file, or all of
a user's processes. So the watchdog measures each sandbox ten times a second.
"""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from stat import S_IRWXU, S_ISDIR, S_ISREG

import psutil

from unbeatable.system.sandbox.entry import MOST_BYTES

MOST_FILES, MOST_PROCESSES, MOST_THREADS = 10_000, 100, 1_000

_MOST_BUSY_THREADS = 4
_LOWEST_PRIORITY = 19
_LOOKS_BETWEEN_SURVEYS = 4

_TOO_MUCH_DISK = f"it filled over {MOST_BYTES // 1_000_000} MB of disk"


class Quota:
    """A quota limits how much of the machine one process group and its scratch folder may take."""

    def __init__(self, group: int, scratch: Path) -> None:
        self._group, self._scratch = group, scratch
        self._looks = 0
        self._was_greedy = False
        self._hiding: set[int] = set()

    def excess(self, pids: Sequence[int]) -> str:
        """Return words for the limit that the group's processes exceed, or "" if there is none."""
        if len(pids) > MOST_PROCESSES:
            return f"it ran over {MOST_PROCESSES} processes at once"
        nameless = dict(each for pid in pids for each in _nameless_files(pid))
        self._looks += 1
        is_due = self._looks % _LOOKS_BETWEEN_SURVEYS == 0
        return self._excess_on_disk(sum(nameless.values())) or (
            self._survey(pids) if is_due else ""
        )

    def _excess_on_disk(self, size: int) -> str:
        folders, count = [self._scratch], 0
        for folder in folders:
            try:
                with os.scandir(folder) as entries:
                    for entry in entries:
                        if (count := count + 1) > MOST_FILES:
                            return f"it made over {MOST_FILES:,} files"
                        with suppress(FileNotFoundError):
                            status = entry.stat(follow_symlinks=False)
                            size += _bytes_of(status)
                            if S_ISDIR(status.st_mode):
                                folders.append(Path(entry.path))
                                if status.st_mode & S_IRWXU != S_IRWXU:
                                    raise PermissionError
            except (FileNotFoundError, NotADirectoryError):
                continue
            except OSError:
                return "it made a folder whose size can't be measured"
        return _TOO_MUCH_DISK if size >= MOST_BYTES else ""

    def _survey(self, pids: Sequence[int]) -> str:
        """Make the slower checks, which run less often. Return words for any excess, or ""."""
        if sum(map(_count_threads, pids)) > MOST_THREADS:
            return f"it ran over {MOST_THREADS:,} threads at once"
        # A process that is starting or ending may seem to hide a file, so two surveys must agree.
        earlier, self._hiding = self._hiding, set(filter(self._hides_a_file, pids))
        if earlier & self._hiding:
            return "it kept a deleted file, or one whose size can't be measured"
        is_greedy = sum(map(_count_busy_threads, pids)) > _MOST_BUSY_THREADS
        if is_greedy and self._was_greedy:
            # The group may use idle cores, but it must not starve other bots.
            with suppress(OSError):
                os.setpriority(os.PRIO_PGRP, self._group, _LOWEST_PRIORITY)
        self._was_greedy = is_greedy
        return ""

    def _hides_a_file(self, pid: int) -> bool:
        """Say whether a process has a deleted file only in its memory map, or can't be seen."""
        with suppress(OSError):
            if (view := _view_of(pid)).joinpath("fd").stat().st_uid != os.geteuid():
                return True  # Linux hides a process that runs a file which can't be read.
            lines = (view / "maps").read_bytes().splitlines()
            deleted = (line for line in lines if line.endswith(b" (deleted)"))
            inodes = {int(line.split()[4]) for line in deleted if bytes(self._scratch) in line}
            return bool(inodes and inodes - dict(_nameless_files(pid)).keys())
        return False


def _bytes_of(status: os.stat_result) -> int:
    return status.st_blocks * 512


def _view_of(pid: int) -> Path:
    """Return the folder in /proc of a process's first living thread, or raise `OSError`.

    The process's own folder shows nothing once its main thread has ended.
    """
    for task in Path(f"/proc/{pid}/task").iterdir():
        if not (task / "statm").read_bytes().startswith(b"0 "):
            return task
    raise ProcessLookupError


def _nameless_files(pid: int) -> Iterator[tuple[int, int]]:
    """Yield the inode and the size of each deleted file that a process on Linux holds open."""
    with suppress(OSError), os.scandir(_view_of(pid) / "fd") as descriptors:
        for descriptor in descriptors:
            with suppress(OSError):
                if S_ISREG((status := descriptor.stat()).st_mode) and not status.st_nlink:
                    yield status.st_ino, _bytes_of(status)


def _count_threads(pid: int) -> int:
    with suppress(psutil.Error):
        return psutil.Process(pid).num_threads()
    return 0


def _count_busy_threads(pid: int) -> int:
    """Count the threads of a process on Linux that are running, or waiting for a core."""
    count = 0
    with suppress(OSError):
        for task in Path(f"/proc/{pid}/task").iterdir():
            count += (task / "stat").read_bytes().rpartition(b") ")[2].startswith(b"R")
    return count
