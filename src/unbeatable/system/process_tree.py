"""This module finds all the processes that a child has started, to measure them or to end them."""

import os
import signal
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from time import perf_counter

import psutil

MARKER = "UNBEATABLE_BOT"
"""This environment variable identifies a child's descendants, wherever they go."""

_RECOUNT_SECONDS = 0.5
"""The list of a tree's processes is brought up to date this often."""


class ProcessTree:
    """A process tree is a process and all the processes that it has started."""

    def __init__(self, pid: int, marker: str) -> None:
        """The process leads its own group, and has the `marker` in its environment."""
        self._pid = pid
        self._marker = marker
        self._earlier = set(psutil.pids())
        self._members: list[psutil.Process] = []
        with suppress(psutil.Error):
            self._members.append(psutil.Process(pid))
        self._counted = perf_counter()

    def _recount(self) -> None:
        """Add any new descendants to the list, since they can't be found once they are orphans."""
        self._counted = perf_counter()
        with suppress(psutil.Error, IndexError):
            living = [member for member in self._members[1:] if member.is_running()]
            born = self._members[0].children(recursive=True)
            self._members[1:] = dict.fromkeys([*living, *born])
        for pid in {*process_groups()[self._pid]} - {member.pid for member in self._members}:
            with suppress(psutil.Error):
                self._members.append(psutil.Process(pid))

    def megabytes(self, limit: float = 0) -> float:
        """Return the resident memory of all the processes, or a bound on it that is within `limit`.

        A page that forked processes share counts only once. That is slow to measure, so a plain sum
        of their sizes is returned if the sum is within the limit.
        """
        if perf_counter() > self._counted + _RECOUNT_SECONDS:
            self._recount()
        sizes = {}
        for member in self._members:
            with suppress(psutil.Error):
                sizes[member.pid] = member.memory_info().rss
        if len(sizes) > 1 and sum(sizes.values()) / 1e6 > limit:
            sizes = {pid: _proportional_size(pid, size) for pid, size in sizes.items()}
        return sum(sizes.values()) / 1e6

    def cpu_seconds(self) -> float:
        """Return how long the processes have run on a core, with the children that they reaped."""
        seconds = 0.0
        for member in self._members:
            with suppress(psutil.Error):
                seconds += sum(member.cpu_times()[:4])
        return seconds

    def kill(self) -> None:
        try:
            self._recount()
            # Some may have left the group, and lost their parent before they were counted.
            later = (pid for pid in psutil.pids() if pid > self._pid or pid not in self._earlier)
            self._members += marked(later, {self._marker})
        finally:
            kill_group(self._pid)
            for member in self._members:
                with suppress(psutil.Error):
                    member.kill()


def _proportional_size(pid: int, resident: int) -> int:
    """Return a process's bytes, with each shared page divided among the processes that share it.

    Where the system does not show that size (the PSS), return the `resident` size.
    """
    try:
        rollup = Path(f"/proc/{pid}/smaps_rollup").read_bytes()
    except OSError:
        with suppress(psutil.Error):  # A process that has just ended has given its memory back.
            return min(resident, int(psutil.Process(pid).memory_info().rss))
        return 0
    kilobytes = rollup.partition(b"\nPss:")[2].split()[:1]
    return 1024 * int(kilobytes[0]) if kilobytes else resident


def process_groups() -> dict[int, list[int]]:
    """Return the processes of each group, by the group's number. Windows has no groups."""
    groups = defaultdict(list)
    for pid in psutil.pids() if hasattr(os, "getpgid") else ():
        with suppress(OSError):
            groups[os.getpgid(pid)].append(pid)
    return groups


def kill_group(group: int) -> None:
    if hasattr(os, "killpg"):
        with suppress(OSError):
            os.killpg(group, signal.SIGKILL)


def marked(pids: Iterable[int], markers: set[str]) -> Iterator[psutil.Process]:
    """Yield the processes, among these, that have one of the markers in their environment."""
    for pid in pids:
        with suppress(psutil.Error, OSError):
            if (process := psutil.Process(pid)).environ().get(MARKER) in markers:
                yield process
