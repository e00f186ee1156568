"""The limits that a user may set, and the clock and node count that hold a search to them."""

import math
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from time import perf_counter
from typing import Literal

from unbeatable.engine.errors import InputError

DEFAULT_MEMORY = 512
"""The megabytes that a solver's tables may take."""
MAX_MEMORY = 65_536
MAX_THREADS = 256
MAX_CHARACTERS = 20_000
"""The length of the longest text that is read as one position."""

UNLIMITED = 1 << 62

_LONGEST_STRIDE = 32
"""The most nodes between two readings of the clock."""
_SECONDS_PER_CHECK = 0.001


@dataclass(frozen=True)
class SearchLimits:
    """These are the limits on one request. Making them raises `InputError` if one is not valid."""

    time: float | None = None
    """The request may take this many seconds. None stands for no limit."""
    depth: int | None = None
    """The searches may look this many plies ahead. None stands for no limit."""
    is_default_time: bool = False
    """This is true if `time` is the engine's default, which no user has asked for."""

    def __post_init__(self) -> None:
        checked_time(self.time)
        checked_depth(self.depth)

    @property
    def seconds(self) -> float:
        """Return the time limit in seconds, which is infinite if there is none."""
        return checked_time(self.time)

    @property
    def may_be_lifted(self) -> bool:
        """Say whether the time limit should give way in a position that can soon be solved."""
        return self.is_default_time and self.depth is None

    def share(self, part: float) -> "SearchLimits":
        """Return the same limits, with the time multiplied by `part`."""
        return replace(self, time=part * self.seconds)


def checked_time(seconds: float | None) -> float:
    """A time limit in seconds; infinity for None."""
    if seconds is None:
        return math.inf
    if not seconds > 0:
        raise InputError(f"the time limit must be above 0 seconds, not {seconds}")
    return seconds


def checked_depth(plies: int | None) -> int | None:
    """A depth limit in plies, or None."""
    if plies is not None and not (isinstance(plies, int) and 1 <= plies <= 1_000_000):
        raise InputError(f"the depth limit must be from 1 to 1,000,000 plies, not {plies}")
    return plies


def checked_memory(megabytes: float) -> int:
    """A memory limit in bytes."""
    if not 1 <= megabytes <= MAX_MEMORY:
        raise InputError(f"the memory limit must be from 1 to {MAX_MEMORY:,} MB, not {megabytes:g}")
    return int(megabytes * 1_000_000)


def cores() -> int:
    """How many cores this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def checked_threads(threads: int | None) -> int:
    """A number of threads; one for each core if none is given."""
    if threads is None:
        return min(cores(), MAX_THREADS)
    if not (isinstance(threads, int) and 1 <= threads <= MAX_THREADS):
        raise InputError(f"the number of threads must be from 1 to {MAX_THREADS}, not {threads}")
    return threads


def check_length(position: str) -> None:
    """Refuse the text of a position if it is too long to read."""
    if len(position) > MAX_CHARACTERS:
        raise InputError(
            f"a position may have {MAX_CHARACTERS:,} characters, not {len(position):,}"
        )


Limit = Literal["time", "depth", "memory"]


class LimitError(Exception):
    """A limit stopped the search. What was proved until then still holds."""

    limit: Limit


class OutOfTimeError(LimitError):
    limit = "time"


class OutOfMemoryError(LimitError):
    limit = "memory"


class OutOfNodesError(Exception):
    """The nodes of `Budget.limit_nodes` ran out. A new search goes on from what the table holds."""


class _SliceOverError(Exception):
    """The time of `Budget.time_slice` ran out."""


class _GivenUpError(Exception):
    """The condition of `Budget.until` has come true."""


class Budget:
    """The clock, the node count and the progress callback of one request, for all its searches."""

    def __init__(self, seconds: float | None = None) -> None:
        self.nodes = 0
        self.node_limit = UNLIMITED
        self.time_limit = checked_time(seconds)
        self.loading = False
        self.news = ""
        """Words for the progress of work that its nodes say little about."""
        self._slice_end = math.inf
        self._is_over: Callable[[], bool] | None = None
        self._watcher = _watcher.get()
        self._start = perf_counter()
        self._next_check = 0
        self._stride = 1
        self._checked_at = 0.0

    @property
    def seconds(self) -> float:
        return perf_counter() - self._start

    def report(self) -> None:
        """Let the watcher show progress. It may also raise, to abandon the request."""
        if self._watcher:
            self._watcher(self)

    def check_time(self) -> None:
        """Report progress, and raise if the time limit or the time slice is over."""
        self.report()
        now = self.seconds
        if now >= self.time_limit:
            raise OutOfTimeError
        if now >= self._slice_end:
            raise _SliceOverError
        if self._is_over and self._is_over():
            raise _GivenUpError
        quick = now - self._checked_at < _SECONDS_PER_CHECK
        self._stride = min(self._stride + 1, _LONGEST_STRIDE) if quick else 1
        self._checked_at = now

    def check(self) -> None:
        """Raise if the time or the nodes have run out."""
        self.check_time()
        if self.nodes >= self.node_limit:
            raise OutOfNodesError
        self._next_check = min(self.nodes + self._stride, self.node_limit)

    def count(self) -> None:
        """Count a node. The slower the game's rules are, the more often this reads the clock."""
        self.nodes += 1
        if self.nodes >= self._next_check:
            self.check()

    @contextmanager
    def limit_nodes(self, nodes: int) -> Iterator[None]:
        """Leave the block quietly once it has searched this many nodes. Such blocks may nest."""
        outer = self.node_limit
        self.node_limit, self._next_check = min(outer, self.nodes + nodes), 0
        try:
            yield
        except OutOfNodesError:
            if self.nodes >= outer:
                raise
        finally:
            self.node_limit = outer

    @contextmanager
    def time_slice(self, seconds: float) -> Iterator[None]:
        """Leave the block quietly once it has taken this long. Time slices do not nest."""
        self._slice_end = self.seconds + seconds
        try:
            yield
        except _SliceOverError:
            pass
        finally:
            self._slice_end = math.inf

    @contextmanager
    def until(self, is_over: Callable[[], bool]) -> Iterator[None]:
        """Leave the block quietly once a condition holds. Such blocks do not nest."""
        self._is_over = is_over
        try:
            yield
        except _GivenUpError:
            pass
        finally:
            self._is_over = None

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


Watcher = Callable[[Budget], None]
"""Is called again and again during a search. It may show progress, or raise to end the search."""

_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


@contextmanager
def watched_by(watcher: Watcher) -> Iterator[None]:
    """Have every `Budget` that this thread makes inside the block report to `watcher`."""
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)
