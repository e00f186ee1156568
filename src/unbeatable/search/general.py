"""The exact search for any game: forwards, and backwards once it is seen to have cycles."""

from typing import Generic

from unbeatable.core.budget import Budget, OutOfMemoryError
from unbeatable.core.game import Game, Move
from unbeatable.core.prover import Bound
from unbeatable.core.rank import has_horizon
from unbeatable.core.tactical import Tactical
from unbeatable.search.alphabeta import AlphaBeta, EndlessError
from unbeatable.search.retrograde import Retrograde


class GeneralProver(Generic[Move]):
    """A question with a horizon is right forwards in any game, since its lines all end.

    So a game with too many positions to list still has its quick wins proved.
    """

    pace = 400
    quick_share = 1 / 16

    def __init__(self, game: Game[Move], max_score: int, memory: int) -> None:
        self.max_score = max_score
        self._memory = memory
        self._vast = isinstance(game, Tactical)
        self._forwards = AlphaBeta(game, max_score, memory)
        self._cyclic = False
        self._backwards: Retrograde[Move] | None = None
        self._request: Budget | None = None
        self._overflowed: Budget | None = None

    def is_short_sighted(self, budget: Budget) -> bool:
        return self._vast or self._overflowed is budget

    def knows(self, position: Game[Move]) -> bool:
        return self._backwards is not None and self._backwards.has_solved(position)

    def bound(self, position: Game[Move], target: int, budget: Budget) -> Bound[Move]:
        if self.knows(position):
            return self._solve_backwards(position, budget)
        bounded = has_horizon(target, self.max_score)
        if not bounded and self.is_short_sighted(budget):
            raise OutOfMemoryError
        if bounded or not self._cyclic:
            try:
                return self._forwards.bound(position, target, budget)
            except EndlessError:
                if not self._cyclic:
                    self._cyclic = True
                    self._forwards = AlphaBeta(position, self.max_score, self._memory // 4)
        return self._solve_backwards(position, budget)

    def _solve_backwards(self, position: Game[Move], budget: Budget) -> Bound[Move]:
        # A list that an earlier request left half done may be far longer than this one needs.
        listing = self._backwards
        if not listing or (self._request not in (None, budget) and not listing.has_met(position)):
            listing = self._backwards = Retrograde(self.max_score, self._memory * 3 // 4)
        self._request = budget
        try:
            best = listing.best(position, budget)
        except OutOfMemoryError:
            self._backwards, self._overflowed = None, budget
            raise
        self._request = None
        return best
