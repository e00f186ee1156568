"""Counts any game. It visits each position once, and adds up the paths that lead to it."""

from collections import Counter
from collections.abc import Hashable, Sequence
from typing import Any

from unbeatable.core.budget import Budget, OutOfMemoryError
from unbeatable.core.census import Census, Tally
from unbeatable.core.game import Game
from unbeatable.core.rank import sign_of
from unbeatable.core.rules import WIDEST_MARGIN, final_rank, overrides, stuck
from unbeatable.search.sizes import Scales

_POSITION_BYTES, _MOVE_BYTES = 130, 8
_SAMPLE = 64


class Counting:
    def __init__(self, census: Census, memory: int, budget: Budget) -> None:
        self._census, self._room, self._budget = census, memory, budget
        # Positions are numbered in the order in which they are met.
        self._children: list[Sequence[int]] = []
        self._winners: dict[int, int] = {}

    def count(self, start: Game[Any], depth: int | None, by_ply: bool) -> None:
        self._list(start, depth)
        census = self._census
        order = self._parents_first() if depth is None else []
        census.endless = depth is None and len(order) < len(self._children)
        if census.endless:
            census.add_up()
        elif depth is None and not by_ply:
            census.add_up()
            self._add_paths(order)
        else:
            self._add_paths_by_ply(depth)
            census.add_up()

    def _list(self, start: Game[Any], depth: int | None) -> None:
        plies, keyed = self._census.plies, overrides(start, "key")
        numbers = {start: 0}
        keys: set[Hashable] = set()
        scales, weight = Scales(), 0
        level = [start]
        while level:
            tally, below = Tally(positions=len(level)), []
            for position in level:
                self._budget.count()
                if keyed and (key := position.key()) not in keys:
                    keys.add(key)
                    tally.up_to_symmetry += 1
                if (outcome := position.outcome()) is not None:
                    final_rank(position, outcome, WIDEST_MARGIN)
                    winner = self._winners[len(self._children)] = sign_of(outcome)
                    tally.terminal[winner] += 1
                children = []
                if outcome is None and len(plies) != depth:
                    for child in map(position.play, position.moves()):
                        count = len(numbers)
                        children.append(number := numbers.setdefault(child, count))
                        if number == count:
                            below.append(child)
                            if count % _SAMPLE == 1:
                                weight = scales.weigh((child, keyed and child.key()))
                            self._room -= _POSITION_BYTES + weight
                    if not children:
                        raise stuck(position)
                    self._spend(_MOVE_BYTES * len(children))
                self._children.append(tuple(children))
            plies.append(tally)
            level = below

    def _spend(self, size: int) -> None:
        self._room -= size
        if self._room < 0:
            raise OutOfMemoryError

    def _parents_first(self) -> list[int]:
        """The positions, each after all that lead to it. Those on or under a cycle are missing."""
        parents = [0] * len(self._children)
        for children in self._children:
            for child in children:
                parents[child] += 1
        order = [] if parents[0] else [0]
        for number in order:
            self._budget.count()
            for child in self._children[number]:
                parents[child] -= 1
                if not parents[child]:
                    order.append(child)
        return order

    def _add_paths(self, order: list[int]) -> None:
        paths = Counter({0: 1})
        for number in order:
            self._follow(number, paths.pop(number), self._census.whole, paths)

    def _add_paths_by_ply(self, depth: int | None) -> None:
        plies, paths, ply = self._census.plies, Counter({0: 1}), 0
        while paths and (depth is None or ply <= depth):
            tally, onward = plies[ply] if ply < len(plies) else Tally(), Counter[int]()
            for number, count in paths.items():
                self._follow(number, count, tally, onward)
            self._spend(8 * _POSITION_BYTES + tally.tree_nodes.bit_length())
            plies[ply : ply + 1] = [tally]
            paths, ply = onward, ply + 1

    def _follow(self, number: int, paths: int, tally: Tally, onward: Counter[int]) -> None:
        """Count the paths that reach a position, and pass them on to its children."""
        self._budget.count()
        tally.tree_nodes += paths
        if number in self._winners:
            tally.games[self._winners[number]] += paths
        for child in self._children[number]:
            onward[child] += paths
