"""Move ordering. Alpha-beta cuts soonest where the best move is tried first."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Generic

from unbeatable.core.game import Move


class HistoryHeuristic(Generic[Move]):
    """Learns an order of moves: one that caused a cutoff elsewhere is likely to cause one here.

    Both sides share it: where they have the same moves, each wants the other's best one.
    """

    def __init__(self) -> None:
        self._credit: defaultdict[Move, int] = defaultdict(int)
        self._credit_of = self._credit.__getitem__
        self._hashable = True

    def best_first(self, moves: Iterable[Move]) -> list[Move]:
        """The moves, with the most credited first. Moves that can't be hashed keep their order."""
        ordered = list(moves)
        if self._hashable:
            try:
                ordered.sort(key=self._credit_of, reverse=True)
            except TypeError:
                self._hashable = False
        return ordered

    def record_cutoff(self, good: Move, bad: Iterable[Move], work: int) -> None:
        """Credit the move that caused a cutoff with the work, and debit those tried before it."""
        if self._hashable:
            self._credit[good] += work
            for move in bad:
                self._credit[move] -= work
