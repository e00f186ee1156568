"""A user sets `SearchLimits`, and a `Budget` stops the searches when they reach a limit."""

import math
import os
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from time import perf_counter
from typing import Literal

from unbeatable.engine.errors import InputError

DEFAULT_MEMORY = 512
"""A solver's tables may take this many megabytes, unless the user sets another limit."""

MAX_MEMORY = 65_536
"""A user may set a memory limit of up to this many megabytes."""

MAX_THREADS = 256

MAX_CHARACTERS = 20_000
"""The text of one position may have at most this many characters."""

UNLIMITED = 1 << 62
"""No search reaches this many nodes, so the number stands for no limit."""

_LONGEST_STRIDE = 32
"""A search counts at most this many nodes between two readings of the clock."""

_SECONDS_PER_CHECK = 0.001
"""If two readings of the clock are this many seconds apart, it is next read after one node."""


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
    """Return a time limit in seconds, or infinity for None. Raise `InputError` if it is invalid."""
    if seconds is None:
        return math.inf
    if isinstance(seconds, str):
        raise InputError(f"the time limit must be a number of seconds, not {seconds!r}")
    if not seconds > 0:
        raise InputError(f"the time limit must be above 0 seconds, not {seconds}")
    return seconds


def checked_depth(plies: int | None) -> int | None:
    """Return a depth limit unchanged, or raise `InputError` if it is invalid. None is valid."""
    if plies is not None and not (isinstance(plies, int) and 1 <= plies <= 1_000_000):
        raise InputError(f"the depth limit must be from 1 to 1,000,000 plies, not {plies!r}")
    return plies


def checked_memory(megabytes: float) -> int:
    """Return a memory limit in bytes, or raise `InputError` if it is out of range."""
    if isinstance(megabytes, str):
        raise InputError(f"the memory limit must be a number of megabytes, not {megabytes!r}")
    if not 1 <= megabytes <= MAX_MEMORY:
        raise InputError(f"the memory limit must be from 1 to {MAX_MEMORY:,} MB, not {megabytes:g}")
    return int(megabytes * 1_000_000)


def cores() -> int:
    """Return the number of processor cores that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def checked_threads(threads: int | None) -> int:
    """Return a number of threads, or for None one for each core, up to `MAX_THREADS`.

    Raise `InputError` if the number is out of range.
    """
    if threads is None:
        return min(cores(), MAX_THREADS)
    if not (isinstance(threads, int) and 1 <= threads <= MAX_THREADS):
        raise InputError(f"the number of threads must be from 1 to {MAX_THREADS}, not {threads!r}")
    return threads


def check_length(position: str) -> None:
    """Raise `InputError` if the text of a position is too long to read."""
    if len(position) > MAX_CHARACTERS:
        raise InputError(
            f"a position may have {MAX_CHARACTERS:,} characters, not {len(position):,}"
        )


Limit = Literal["time", "depth", "memory"]


class LimitError(Exception):
    """A limit stopped the search. What was proved until then still holds."""

    limit: Limit


class OutOfTimeError(LimitError):
    """The request's time limit stopped the search."""

    limit = "time"


class OutOfMemoryError(LimitError):
    """The search needs more memory than its limit allows."""

    limit = "memory"


class OutOfNodesError(Exception):
    """A search has used all the nodes that `Budget.limit_nodes` allowed it.

    Its table keeps what was proved, so the next search need not repeat that work.
    """


class _SliceOverError(Exception):
    """The time of `Budget.time_slice` ran out."""


class _GivenUpError(Exception):
    """The condition of `Budget.until` has come true."""


class Budget:
    """A budget holds the clock and the node count that all the searches of one request share.

    A search calls `count` at each node. That reports progress from time to time, and raises an
    exception when a limit is reached.
    """

    def __init__(self, seconds: float | None = None) -> None:
        self.nodes = 0
        self.node_limit = UNLIMITED
        self.time_limit = checked_time(seconds)
        self.loading = False
        """This is true while the clock is stopped by `off_the_clock`."""
        self.news = ""
        """A progress display shows this text, if there is any, in place of the node count."""
        self._slice_end = math.inf
        self._is_over: Callable[[], bool] | None = None
        self._watcher = _watcher.get()
        self._start = perf_counter()
        self._next_check = 0
        self._stride = 1
        """This many nodes are counted before the clock is read again."""
        self._checked_at = 0.0

    @property
    def seconds(self) -> float:
        """Return the seconds since the request began, less any that were spent off the clock."""
        return perf_counter() - self._start

    def report(self) -> None:
        """Call the progress callback that `watched_by` set, which may raise to end the request."""
        if self._watcher:
            self._watcher(self)

    def check_time(self) -> None:
        """Report progress, and raise if the time limit, a time slice or an `until` has ended."""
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
        """Count one node, and raise if a limit is reached.

        The clock is not read at every node. The slower the game's rules are, the more often it is
        read.
        """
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
        """Leave the block quietly once `is_over` returns true. Such blocks do not nest."""
        self._is_over = is_over
        try:
            yield
        except _GivenUpError:
            pass
        finally:
            self._is_over = None

    @contextmanager
    def off_the_clock(self) -> Iterator[None]:
        """Leave the block's time out of the search time, as when a compiled search is loaded."""
        began = perf_counter()
        self.loading = True
        try:
            yield
        finally:
            self.loading = False
            self._start += perf_counter() - began


Watcher = Callable[[Budget], None]
"""A watcher is called often during a search. It may show progress, or raise to end the search."""

_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


@contextmanager
def watched_by(watcher: Watcher) -> Iterator[None]:
    """Have every `Budget` that this thread makes inside the block report to `watcher`."""
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


class AbandonedError(BaseException):
    """This error ends a search whose answer is no longer wanted.

    It is not an `Exception`, since a game's own code might catch that.
    """


def abandoned_when(is_unwanted: Callable[[], bool]) -> AbstractContextManager[None]:
    """Have each search that starts in the block raise `AbandonedError` once it is unwanted."""

    def watch(_: Budget) -> None:
        if is_unwanted():
            raise AbandonedError

    return watched_by(watch)
