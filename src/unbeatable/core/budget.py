"""The clock and the node count of a search, and the errors that stop it."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import perf_counter
from typing import Literal

from unbeatable.core.limits import (
    checked_time,
)

_UNLIMITED = 1 << 62

_LONGEST_STRIDE = 32
_SECONDS_PER_CHECK = 0.001

Limit = Literal["time", "depth", "memory"]


class LimitError(Exception):
    """A limit stopped the search. What was proved until then still holds."""

    limit: Limit


class OutOfTimeError(LimitError):
    limit = "time"


class OutOfMemoryError(LimitError):
    limit = "memory"


class OutOfNodesError(Exception):
    """A ration of nodes ran out. Asking again goes on from what the table holds."""


class _SpellOverError(Exception):
    pass


class Budget:
    """The clock and the node count of one request, shared by all the searches that serve it."""

    def __init__(
        self, seconds: float | None = None, watcher: "Callable[[Budget], None] | None" = None
    ) -> None:
        self.nodes = 0
        self.node_limit = _UNLIMITED
        self.time_limit = checked_time(seconds)
        self.loading = False
        self._spell_end = math.inf
        self._watcher = watcher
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
        self.report()
        now = self.seconds
        if now >= self.time_limit:
            raise OutOfTimeError
        if now >= self._spell_end:
            raise _SpellOverError
        quick = now - self._checked_at < _SECONDS_PER_CHECK
        self._stride = min(self._stride + 1, _LONGEST_STRIDE) if quick else 1
        self._checked_at = now

    def check(self) -> None:
        """Raise if the search has to stop here."""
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
    def ration(self, nodes: int) -> Iterator[None]:
        """Leave the block quietly once it has spent this many nodes."""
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
    def spell(self, seconds: float) -> Iterator[None]:
        """Leave the block quietly once it has taken this long. Spells do not nest."""
        self._spell_end = self.seconds + seconds
        try:
            yield
        except _SpellOverError:
            pass
        finally:
            self._spell_end = math.inf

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
