"""A process and all that it has started."""

import os
import signal
from collections.abc import Iterator
from contextlib import suppress
from time import perf_counter

import psutil

_RECOUNT_SECONDS = 0.5


class Family:
    def __init__(self, pid: int, badge: tuple[str, str]) -> None:
        """The process leads its own group, and has the `badge` among its environment variables."""
        self._pid = pid
        self._badge = badge
        self._earlier = set(psutil.pids())
        self._members: list[psutil.Process] = []
        with suppress(psutil.Error):
            self._members.append(psutil.Process(pid))
        self._counted = perf_counter()

    def _recount(self) -> None:
        """Descendants are remembered, since they can't be found once they are orphans."""
        self._counted = perf_counter()
        with suppress(psutil.Error, IndexError):
            living = [member for member in self._members[1:] if member.is_running()]
            born = self._members[0].children(recursive=True)
            self._members[1:] = dict.fromkeys([*living, *born])

    def megabytes(self) -> float:
        if perf_counter() > self._counted + _RECOUNT_SECONDS:
            self._recount()
        size = 0
        for member in self._members:
            with suppress(psutil.Error):
                size += member.memory_info().rss
        return size / 1e6

    def _strays(self) -> Iterator[psutil.Process]:
        """Those that left the group and lost their parent before they were counted."""
        name, value = self._badge
        for pid in psutil.pids():
            if pid <= self._pid and pid in self._earlier:
                continue
            with suppress(psutil.Error, OSError):
                if (process := psutil.Process(pid)).environ().get(name) == value:
                    yield process

    def kill(self) -> None:
        try:
            self._recount()
            self._members += self._strays()
        finally:
            if hasattr(os, "killpg"):
                with suppress(OSError):
                    os.killpg(self._pid, signal.SIGKILL)
            for member in self._members:
                with suppress(psutil.Error):
                    member.kill()
