"""Learns which moves to try first from how they have done elsewhere."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Generic

from unbeatable.core.game import Move


class MoveHistory(Generic[Move]):
    """A move that settled much work in one position is likely to be good in the next.

    Both sides share it: where they have the same moves, each wants the other's best one.
    """

    def __init__(self) -> None:
        self._merit: defaultdict[Move, int] = defaultdict(int)
        self._merit_of = self._merit.__getitem__
        self._hashable = True

    def best_first(self, moves: Iterable[Move]) -> list[Move]:
        ordered = list(moves)
        if self._hashable:
            try:
                ordered.sort(key=self._merit_of, reverse=True)
            except TypeError:
                self._hashable = False
        return ordered

    def learn(self, good: Move, bad: Iterable[Move], work: int) -> None:
        """Take in moves that have been through `best_first`."""
        if self._hashable:
            self._merit[good] += work
            for move in bad:
                self._merit[move] -= work
