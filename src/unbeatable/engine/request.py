"""A `Request` is one question about one position, in a game with chance or without it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from math import inf
from typing import Any, Generic, NamedTuple

from unbeatable.engine.budget import Budget, SearchLimits
from unbeatable.engine.game import Game, Move
from unbeatable.engine.result import Result
from unbeatable.engine.search.bounds import Bounds
from unbeatable.engine.search.prover import Estimate

HEAD_START = 0.06
"""The exact search runs alone for this many seconds, before any estimate is made."""

EQUAL_SECONDS = 0.5
"""The estimator gets as much time as the exact search, until it has had this many seconds."""

LATER_SHARE = 1 / 16
"""After `EQUAL_SECONDS`, the estimator gets this share of the exact search's time."""

EXACT_SHARE = 0.85
"""When many positions are valued on one clock, the exact search may use this share of the time."""


class Evaluation(NamedTuple):
    """An `Evaluation` holds what is known about one of many positions, for its side to move."""

    bounds: Bounds[Any]
    estimate: Estimate[Any] | None
    """The estimate is None if the final score, or the expected score, is known exactly."""
    expected: float | None = None
    """In a game with chance, this is the expected score if that is known exactly."""

    @property
    def line(self) -> tuple[Any, ...]:
        """Return the best move of a game without chance in a tuple, or () if there is none."""
        if self.estimate:
            return self.estimate.line[:1]
        return () if self.bounds.finished else (self.bounds.move,)


class Request(ABC, Generic[Move]):
    """A request searches one position within its limits. The game's `Backend` makes it.

    Callers use only these methods, so they need not know whether the game has chance.
    """

    def __init__(
        self, position: Game[Move], limits: SearchLimits, budget: Budget, lifts_clock: bool
    ) -> None:
        """Start a request. With `lifts_clock`, it runs to its end whatever its time limit is."""
        self.position, self.depth, self.budget = position, limits.depth, budget
        self.is_clock_lifted = lifts_clock
        if self.is_clock_lifted:
            self.budget.time_limit = inf

    @abstractmethod
    def solve(
        self, weak: bool, all_moves: bool, on_depth: Callable[[Result[Move]], None] | None
    ) -> Result[Move]:
        """Find the position's value. The arguments are those of the function `solve`."""

    @abstractmethod
    def best_moves(self) -> list[Move]:
        """Return moves that are exactly known to be best, or else the estimator's best move."""

    @abstractmethod
    def short_sighted_moves(self, plies: int) -> list[Move]:
        """Return the moves that seem best to a player who looks only this many plies ahead."""

    @abstractmethod
    def result(self) -> Result[Move]:
        """Return what is known about the position so far, without searching any further."""

    @abstractmethod
    def evaluate(self, positions: Iterable[Game[Move]]) -> dict[Game[Any], Evaluation]:
        """Value many positions that follow from this one, all on the request's one clock."""
