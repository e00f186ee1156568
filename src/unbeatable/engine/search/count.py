"""Counts the positions and the games of any game, without walking its tree.

Each position is listed once, and the paths that lead to it are added up.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any

from unbeatable.engine.budget import Budget, OutOfMemoryError
from unbeatable.engine.contract import final_rank, no_moves_error
from unbeatable.engine.game import Game, overrides
from unbeatable.engine.rank import WIDEST_MARGIN, sign_of
from unbeatable.engine.search.transposition import DeepSize

_POSITION_BYTES, _MOVE_BYTES = 130, 8
_SAMPLE = 64


@dataclass
class Tally:
    """The counts of a whole game, or of one ply. A position belongs to the first ply it is on."""

    positions: int = 0
    up_to_symmetry: int = 0
    terminal: Counter[int] = field(default_factory=Counter)
    """The finished positions, by winner: a `Player`, or 0 for a draw."""
    games: Counter[int] = field(default_factory=Counter)
    """The sequences of moves that end the game, by winner."""
    tree_nodes: int = 0
    """All sequences of moves, the empty one included."""


@dataclass
class Census:
    """The result of a count. It grows ply by ply, so after a limit `plies` shows its progress."""

    plies: list[Tally] = field(default_factory=list)
    whole: Tally = field(default_factory=Tally)
    endless: bool = False
    """Whether play can go round a cycle, so that games and tree nodes have no number."""

    def add_up(self) -> None:
        """Put the sums over the plies in `whole`."""
        for ply in self.plies:
            self.whole.positions += ply.positions
            self.whole.up_to_symmetry += ply.up_to_symmetry
            self.whole.terminal += ply.terminal
            self.whole.games += ply.games
            self.whole.tree_nodes += ply.tree_nodes


Count = Callable[[Census, int | None], None]
"""A count fills in a census, to the end of the game or to the given number of plies."""


class Counting:
    """One count in plain Python, which fills in a `Census` within a memory limit."""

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
        """Number the positions breadth first, and note each one's children."""
        plies, keyed = self._census.plies, overrides(start, "key")
        numbers = {start: 0}
        keys: set[Hashable] = set()
        sizes, size_of_one = DeepSize(), 0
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
                                size_of_one = sizes.of((child, keyed and child.key()))
                            self._room -= _POSITION_BYTES + size_of_one
                    if not children:
                        raise no_moves_error(position)
                    self._spend(_MOVE_BYTES * len(children))
                self._children.append(tuple(children))
            plies.append(tally)
            level = below

    def _spend(self, size: int) -> None:
        self._room -= size
        if self._room < 0:
            raise OutOfMemoryError

    def _parents_first(self) -> list[int]:
        """A topological order of the positions. Those on or under a cycle are missing from it."""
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
