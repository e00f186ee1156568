"""This module counts the positions of a grid game of up to 32 cells, a ply at a time, in NumPy.

A position is one word: the first mover's marks are its low half, and the other side's are its high
half.
"""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from unbeatable.engine.budget import Budget, OutOfMemoryError
from unbeatable.engine.search.count import Census, Tally
from unbeatable.games.gridgame import GridGame

Words = NDArray[np.uint64]

_HALF = 32
_BYTES_PER_POSITION, _BYTES_PER_MOVE = 72, 10
_PIECE = 1 << 16


class ArrayCounting:
    """This class counts from one position. In `misere` a line loses; with `gravity` marks fall."""

    def __init__(
        self,
        start: GridGame[Any],
        memory: int,
        budget: Budget,
        *,
        misere: bool = False,
        gravity: bool = False,
    ) -> None:
        grid = start._grid
        symmetries = grid.upright_symmetries if gravity else grid.symmetries
        self._start = start
        self._line_winner = -start.turn if misere else start.turn
        """This side wins when the first mover fills a line."""
        self._drop = grid.cols if gravity else 0
        """This is the step from a cell to the one under it, or 0 if marks do not fall."""
        self._lines = [_word(line) for line in start._lines.all]
        self._cells = grid.size
        self._images = [_byte_tables(order) for order in symmetries[1:]]
        self._memory, self._budget = memory, budget

    def count(self, census: Census, depth: int | None) -> None:
        """Fill in the census, to the end or to `depth` plies."""
        start, winner = self._start, self._line_winner
        marks = start._cells_of(start.turn), start._cells_of(-start.turn)
        positions = np.array([_word(marks[0]) | _word(marks[1]) << _HALF], np.uint64)
        paths = np.ones(1, np.uint64)
        empty = self._cells - len(marks[0]) - len(marks[1])
        while len(positions):
            ply = len(census.plies)
            mover, last = ply % 2, 1 - ply % 2
            lined = self._with_a_line(positions, last)
            ends = {-winner if last else winner: lined, 0: ~lined & (ply == empty)}
            census.plies.append(
                Tally(
                    positions=len(positions),
                    up_to_symmetry=self._classes(positions),
                    terminal=+Counter({side: int(end.sum()) for side, end in ends.items()}),
                    games=+Counter({side: int(paths[end].sum()) for side, end in ends.items()}),
                    tree_nodes=int(paths.sum()),
                )
            )
            if ply in (depth, empty):
                break
            moves = min(empty - ply, self._drop or empty)
            positions, paths = self._next(positions[~lined], paths[~lined], mover, moves)
        census.add_up()

    def _with_a_line(self, positions: Words, side: int) -> NDArray[np.bool_]:
        """For each position, whether this side has filled a line."""
        marks = (positions >> np.uint64(side * _HALF)).astype(np.uint32)
        lined = np.zeros(len(positions), bool)
        for line in map(np.uint32, self._lines):
            self._budget.check_time()
            lined |= marks & line == line
        return lined

    def _classes(self, positions: Words) -> int:
        """How many of the positions are distinct up to symmetry."""
        least = positions.copy()
        for start in range(0, len(positions), _PIECE):
            self._budget.check_time()
            piece = least[start : start + _PIECE]
            octets = piece.astype("<u8").view(np.uint8).reshape(-1, 8).T.astype(np.intp)
            for tables in self._images:
                image = np.zeros_like(piece)
                for at, table in tables.items():
                    image |= table[octets[at]]
                np.minimum(piece, image, out=piece)
        return len(_distinct(least))

    def _next(self, positions: Words, paths: Words, mover: int, moves: int) -> tuple[Words, Words]:
        """The positions of the next ply, sorted, and the number of paths to each."""
        self._require(len(positions) * (_BYTES_PER_POSITION + moves * _BYTES_PER_MOVE))
        if int(paths.sum()) * moves >= 1 << 64:
            raise OutOfMemoryError  # So many paths need more positions than any machine holds.

        def taking(cell: int) -> tuple[NDArray[np.bool_], Words]:
            self._budget.check_time()
            free = positions & np.uint64(_word([cell, cell + _HALF])) == 0
            if self._drop and (under := cell + self._drop) < self._cells:
                free &= positions & np.uint64(_word([under, under + _HALF])) != 0
            return free, positions[free] | np.uint64(1 << cell + mover * _HALF)

        everything, filled = np.empty(len(positions) * moves, np.uint64), 0
        for _, children in map(taking, range(self._cells)):
            everything[filled : filled + len(children)] = children
            filled += len(children)
        self._budget.nodes += filled
        below = _distinct(everything[:filled])
        del everything
        self._require((len(positions) + len(below)) * _BYTES_PER_POSITION)

        onward = np.zeros(len(below), np.uint64)
        for free, children in map(taking, range(self._cells)):
            onward[np.searchsorted(below, children)] += paths[free]
        return below, onward

    def _require(self, size: int) -> None:
        if size > self._memory:
            raise OutOfMemoryError


def _word(cells: Sequence[int]) -> int:
    return sum(1 << cell for cell in cells)


def _distinct(words: Words) -> Words:
    """Return the distinct words. This sorts `words` in place, where `np.unique` would copy."""
    words.sort()
    first = np.ones(len(words), bool)
    np.not_equal(words[1:], words[:-1], out=first[1:])
    return words[first]


def _byte_tables(order: Sequence[int]) -> dict[int, Words]:
    """Return lookup tables that apply the symmetry `order` to a position, a byte at a time.

    Each byte that has cells in it gets a table of the image of each of its 256 values.
    """
    tables: dict[int, Words] = {}
    for target, source in enumerate(order):
        for half in (0, _HALF):
            at, bit = divmod(source + half, 8)
            table = tables.setdefault(at, np.zeros(256, np.uint64))
            table[np.arange(256) >> bit & 1 == 1] |= np.uint64(1 << target + half)
    return tables
