"""`MarginProver` solves a game that sets no `max_score`, but that may still have margins."""

from collections.abc import Iterable, Iterator

from unbeatable.engine.budget import Budget
from unbeatable.engine.contract import UndeclaredMarginError
from unbeatable.engine.game import Game, Move
from unbeatable.engine.rank import DRAW
from unbeatable.engine.search.bounds import Bounds, Goal
from unbeatable.engine.search.prover import Bound, Prover

_NEWS = "the winner is proved; with no max_score, a larger margin must now be ruled out"


class MarginProver(Prover[Move]):
    """This prover takes each win to be by 1, and then proves that no wider margin can be forced.

    The first search is the cheaper, since it can stop at a win, and it is always right about who
    wins. Its distance and its best move are provisional until a second search, which allows for any
    margin, finds the same value. If either search meets a margin that matters, it raises
    `UndeclaredMarginError`, and the solver begins again.
    """

    ignores_margins = True

    def __init__(self, narrow: Prover[Move], wide: Prover[Move]) -> None:
        self._narrow, self._wide = narrow, wide
        self.node_unit, self.quick_win_share = narrow.node_unit, narrow.quick_win_share

    def has_solved(self, position: Game[Move]) -> bool:
        return self._narrow.has_solved(position)

    def needs_horizon(self, budget: Budget) -> bool:
        return self._narrow.needs_horizon(budget)

    def bound(self, position: Game[Move], target: int, budget: Budget) -> Bound[Move]:
        try:
            return self._narrow.bound(position, target, budget)
        finally:
            self.node_unit, self.is_compiled = self._narrow.node_unit, self._narrow.is_compiled

    def reaches(self, bounds: Bounds[Move], target: int, budget: Budget) -> bool:
        bounds.is_provisional |= bounds.low < bounds.high
        return super().reaches(bounds, target, budget)

    def settle(self, all_bounds: Iterable[Bounds[Move]], goal: Goal, budget: Budget) -> None:
        all_bounds = list(all_bounds)
        super().settle(all_bounds, goal, budget)
        for bounds in all_bounds:
            if goal is Goal.RANK and bounds.is_provisional:
                self._confirm(bounds, budget)

    def _confirm(self, bounds: Bounds[Move], budget: Budget) -> None:
        """Confirm a provisional rank by a search with margins, or raise `UndeclaredMarginError`.

        The winner is already proved to get the rank. What remains to be proved is that the loser
        can prevent anything worse.
        """
        # A draw has no margin, and a retrograde analysis has seen every end of the game.
        if bounds.low != DRAW and not self.has_solved(bounds.position):
            budget.news = _NEWS
            wide = Bounds(bounds.position, self._wide.max_score)
            if bounds.low > DRAW:
                holds = not self._wide.reaches(wide, bounds.low + 1, budget)
            else:
                holds = self._wide.reaches(wide, bounds.low, budget)
                bounds.line = wide.line
            budget.news = ""
            if not holds:
                raise UndeclaredMarginError(f"{bounds.position} can be won by more than 1")
        bounds.is_provisional = False

    def line(self, bounds: Bounds[Move], budget: Budget) -> Iterator[Move]:
        if bounds.is_provisional or bounds.low == DRAW:
            yield from super().line(bounds, budget)
            return
        while not bounds.finished:
            yield bounds.move
            bounds = Bounds(bounds.position.play(bounds.move), self.max_score)
            self.settle([bounds], Goal.RANK, budget)
