"""`GeneralProver` solves any game. It searches forwards, and backwards once it meets a cycle."""

from typing import Protocol

from unbeatable.engine.budget import Budget, OutOfMemoryError
from unbeatable.engine.game import Game, Move
from unbeatable.engine.rank import has_horizon
from unbeatable.engine.search.null_window import EndlessError, NullWindow
from unbeatable.engine.search.ordering import habits_of
from unbeatable.engine.search.prover import Bound, Prover
from unbeatable.engine.search.retrograde import Backwards, Retrograde


class Forwards(Protocol[Move]):
    """A forward search goes depth first from a position, as `NullWindow` does."""

    def bound(self, position: Game[Move], target: int, budget: Budget) -> Bound[Move]:
        """Return a bound as `Prover.bound` does, or raise `EndlessError` if a line never ends."""


class GeneralProver(Prover[Move]):
    """This prover uses `NullWindow` until that meets a cycle, and `Retrograde` from then on.

    A line that is too long for the memory counts as a cycle.

    A target with a horizon is still searched forwards, since its lines all end. So a game with too
    many positions to list has its quick wins proved all the same.
    """

    node_unit = 400
    quick_win_share = 1 / 16

    def __init__(
        self, game: Game[Move], max_score: int, memory: int, horizon_only: bool = False
    ) -> None:
        """Make a prover whose tables may take `memory` bytes.

        With `horizon_only`, the prover looks only for wins within a given number of plies. That is
        for a game, such as chess, that is far too big to list.
        """
        self.max_score = max_score
        self._memory = memory
        self._horizon_only = horizon_only
        self._habits = habits_of(game)
        self._forwards = self._new_forwards(game, memory)
        self._is_endless = False
        self._backwards: Backwards[Move] | None = None
        self._interrupted: Budget | None = None
        """This is the budget of the request, if any, that stopped in the middle of a listing."""
        self._overflowed: Budget | None = None
        """This is the budget of the request, if any, in which the positions outgrew the memory."""

    def _new_forwards(self, game: Game[Move], memory: int) -> Forwards[Move]:
        return NullWindow(game, self.max_score, memory, self._habits)

    def _new_backwards(self, memory: int) -> Backwards[Move]:
        return Retrograde(self.max_score, memory)

    def needs_horizon(self, budget: Budget) -> bool:
        return self._horizon_only or self._overflowed is budget

    def has_solved(self, position: Game[Move]) -> bool:
        return self._backwards is not None and self._backwards.has_solved(position)

    def bound(self, position: Game[Move], target: int, budget: Budget) -> Bound[Move]:
        if self.has_solved(position):
            return self._solve_backwards(position, budget)
        bounded = has_horizon(target, self.max_score)
        if not bounded and self.needs_horizon(budget):
            raise OutOfMemoryError
        if bounded or not self._is_endless:
            try:
                return self._forwards.bound(position, target, budget)
            except EndlessError:
                if not self._is_endless:  # Leave most of the memory to the retrograde analysis.
                    self._is_endless = True
                    self._forwards = self._new_forwards(position, self._memory // 4)
        return self._solve_backwards(position, budget)

    def _solve_backwards(self, position: Game[Move], budget: Budget) -> Bound[Move]:
        """Return the position's exact rank by retrograde analysis, reusing any earlier listing."""
        # A list that an earlier request left half done may be far longer than this one needs.
        listing, is_stale = self._backwards, self._interrupted not in (None, budget)
        if not listing or (is_stale and not listing.has_met(position)):
            listing = self._backwards = self._new_backwards(self._memory * 3 // 4)
        self._interrupted = budget
        try:
            best = listing.best(position, budget)
        except OutOfMemoryError:
            self._backwards, self._overflowed = None, budget
            raise
        self._interrupted = None
        return best
