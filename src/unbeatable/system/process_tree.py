"""Finds all the processes that a child has started, to measure them or to end them."""

import os
import signal
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from time import perf_counter

import psutil

MARKER = "UNBEATABLE_BOT"
"""The environment variable by which a child's descendants are known, wherever they go."""

_RECOUNT_SECONDS = 0.5


class ProcessTree:
    """A process and all that it has started."""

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

    def megabytes(self) -> float:
        """The resident memory of all of them."""
        if perf_counter() > self._counted + _RECOUNT_SECONDS:
            self._recount()
        size = 0
        for member in self._members:
            with suppress(psutil.Error):
                size += member.memory_info().rss
        return size / 1e6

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
