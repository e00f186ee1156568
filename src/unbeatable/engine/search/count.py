"""These classes count the positions and the games of any game, without walking its tree.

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

_POSITION_BYTES = 130
"""Listing a position takes about this many bytes, on top of the size of the position itself."""

_MOVE_BYTES = 8
"""Listing a move takes this many bytes."""

_SAMPLE = 64
"""The size of a position is measured once in this many new positions."""


@dataclass
class Tally:
    """A tally holds the counts for a whole game, or for one ply.

    A position is counted only at the first ply on which it can occur.
    """

    positions: int = 0
    up_to_symmetry: int = 0
    """This counts the distinct keys. It stays 0 in a game that has no `key` of its own."""
    terminal: Counter[int] = field(default_factory=Counter)
    """This counts the finished positions by winner, which is a `Player`, or 0 for a draw."""
    games: Counter[int] = field(default_factory=Counter)
    """This counts the sequences of moves that end the game, by winner."""
    tree_nodes: int = 0
    """This counts all sequences of moves, including the empty one."""


@dataclass
class Census:
    """A census holds the result of a count.

    It grows one ply at a time, so `plies` shows how far a count got before a limit stopped it.
    """

    plies: list[Tally] = field(default_factory=list)
    whole: Tally = field(default_factory=Tally)
    endless: bool = False
    """This is true if play can go round a cycle, so that there are infinitely many games."""

    def add_up(self) -> None:
        """Add the counts of every ply into the tally for the whole game."""
        for ply in self.plies:
            self.whole.positions += ply.positions
            self.whole.up_to_symmetry += ply.up_to_symmetry
            self.whole.terminal += ply.terminal
            self.whole.games += ply.games
            self.whole.tree_nodes += ply.tree_nodes


Count = Callable[[Census, int | None], None]
"""A count fills in a census, to the end of the game or to the given number of plies."""


class Counting:
    """This class does one count in plain Python, and fills in a `Census` within a memory limit."""

    def __init__(self, census: Census, memory: int, budget: Budget) -> None:
        self._census, self._room, self._budget = census, memory, budget
        # Positions are numbered in the order in which they are met.
        self._children: list[Sequence[int]] = []
        self._winners: dict[int, int] = {}

    def count(self, start: Game[Any], depth: int | None, by_ply: bool) -> None:
        """Fill in the census from `start`, to the end of the game or to `depth` plies.

        The games and tree nodes are counted for each ply only if `by_ply` or `depth` is given.
        """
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
        """Take `size` bytes from the memory that is left, and raise if it has run out."""
        self._room -= size
        if self._room < 0:
            raise OutOfMemoryError

    def _parents_first(self) -> list[int]:
        """Return the positions' numbers in topological order, less those on or under a cycle."""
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
        """Count the games and tree nodes of the whole game, in one pass in topological order."""
        paths = Counter({0: 1})
        for number in order:
            self._follow(number, paths.pop(number), self._census.whole, paths)

    def _add_paths_by_ply(self, depth: int | None) -> None:
        """Count the games and tree nodes at each ply, by following all paths one ply at a time."""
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
