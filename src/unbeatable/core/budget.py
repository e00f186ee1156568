"""Limits on a search, and the count of the work that it has done."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import perf_counter

from unbeatable.core.errors import InputError

DEFAULT_MEMORY = 512
MAX_MEMORY = 65_536
_UNLIMITED = 1 << 62


class OutOfTimeError(Exception):
    """The clock ran out. What was proved until then still holds."""


class OutOfNodesError(Exception):
    """A ration of nodes ran out. Asking again goes on from what the table holds."""


def checked_time(seconds: float | None) -> float:
    if seconds is None:
        return math.inf
    if not seconds > 0:
        raise InputError(f"the time limit must be above 0 seconds, not {seconds}")
    return seconds


def checked_memory(megabytes: float) -> int:
    """The limit in bytes."""
    if not 1 <= megabytes <= MAX_MEMORY:
        raise InputError(f"the memory limit must be from 1 to {MAX_MEMORY} MB, not {megabytes}")
    return int(megabytes * 1_000_000)


class Budget:
    """The clock and the node count of one request, shared by all the searches that serve it."""

    def __init__(
        self, seconds: float | None = None, watcher: "Callable[[Budget], None] | None" = None
    ) -> None:
        self.nodes = 0
        self.node_limit = _UNLIMITED
        self.loading = False
        self._time_limit = checked_time(seconds)
        self._watcher = watcher
        self._start = perf_counter()

    @property
    def seconds(self) -> float:
        return perf_counter() - self._start

    def report(self) -> None:
        """Let the watcher show progress. It may also raise, to abandon the request."""
        if self._watcher:
            self._watcher(self)

    def check_time(self) -> None:
        self.report()
        if self.seconds >= self._time_limit:
            raise OutOfTimeError

    def check(self) -> None:
        """Raise if the search has to stop here."""
        self.check_time()
        if self.nodes >= self.node_limit:
            raise OutOfNodesError

    @contextmanager
    def ration(self, nodes: int) -> Iterator[None]:
        """Leave the block quietly once it has spent this many nodes."""
        outer = self.node_limit
        self.node_limit = min(outer, self.nodes + nodes)
        try:
            yield
        except OutOfNodesError:
            if self.nodes >= outer:
                raise
        finally:
            self.node_limit = outer

    @contextmanager
    def off_the_clock(self) -> Iterator[None]:
        """Don't count the block as search time. It is for loading a compiled search."""
        began = perf_counter()
        self.loading = True
        try:
            yield
        finally:
            self.loading = False
            self._start += perf_counter() - began
