"""A board of up to 64 cells, on which a set of cells is one word."""

from collections.abc import Sequence

import numba
import numpy as np

from unbeatable.kernels.bits import NO_CELLS, Cells, count, lowest, word
from unbeatable.kernels.compiler import helper
from unbeatable.kernels.crew import CONTROL, Board
from unbeatable.kernels.lines.entries import entries_type

_CELLS = 64
_MAX_LINES = 4 * _CELLS
_MAX_PLIES = _CELLS + 4

BLOCKED = 2
"""Beside each side's list of lines, the attacker's when the defender only blocks."""

FEW_CELLS = 12
"""Threads share out only the nodes that have more empty cells than this."""

_UNTURNED = -1
_MIRRORED_PLIES = 6

_BOARD = np.dtype(
    [
        *CONTROL,
        ("fold_above", np.int64),  # Mirror images share an entry above this many empty cells.
        ("mirror_count", np.int64),
        ("mirrors", np.uint64, (7, 8, 256)),  # For each symmetry, each byte's image.
        # For each ply and side, the lines that the side can still fill. Ply 0 has them all.
        ("line_count", np.int64, (_MAX_PLIES, 3)),
        ("lines", np.uint64, (_MAX_PLIES, 3, _MAX_LINES)),
        ("weight", np.int64, (_MAX_PLIES, _CELLS)),
        ("companions", np.uint64, (_CELLS,)),
        ("partners", np.uint64, (_CELLS,)),
        ("zone", np.uint64),
        # For a pairing: each line's free cells, the lines by the number of those, the lines through
        # each cell, and how much they need it.
        ("free", np.uint64, (_CELLS,)),
        ("by_size", np.uint64, (20,)),
        ("through", np.uint64, (_CELLS,)),
        ("demand", np.int64, (_CELLS,)),
    ]
)


class Bitboard:
    key_words = 2

    def __init__(
        self, lines: Sequence[Sequence[int]], symmetries: Sequence[Sequence[int]], fold_above: int
    ) -> None:
        identity, *self._mirrors = symmetries
        assert len(identity) <= _CELLS
        self._lines, self._fold_above = lines, fold_above
        self._all_cells = _as_set(identity)

    def new_board(self) -> Board:
        board = np.zeros(1, _BOARD)[0]
        board["line_count"][0] = total = len(self._lines)
        board["lines"][0, :, :total] = np.array([*map(_as_set, self._lines)], np.uint64)
        board["fold_above"], board["mirror_count"] = self._fold_above, len(self._mirrors)
        bits_of_bytes = (np.arange(256) >> np.arange(8)[:, None] & 1).astype(np.uint64)
        for images, order in zip(board["mirrors"], self._mirrors, strict=False):
            cells = [1 << cell for cell in order] + [0] * (_CELLS - len(order))
            images[:] = np.array(cells, np.uint64).reshape(8, 8) @ bits_of_bytes
        return board

    def set_up(
        self, board: Board, attack: Sequence[int], defence: Sequence[int]
    ) -> tuple[Cells, Cells]:
        return word(self._all_cells ^ _as_set(defence)), word(self._all_cells ^ _as_set(attack))


def _as_set(cells: Sequence[int]) -> int:
    return sum(1 << cell for cell in cells)


QUESTION = numba.int64(
    numba.from_dtype(_BOARD),
    entries_type(Bitboard.key_words),
    numba.uint64,  # ours: the cells that the attacker holds, and the empty ones
    numba.uint64,  # theirs: the same for the defender
    numba.int64,  # mode
    numba.int64,  # turns
    numba.int64,  # ply
)


@helper
def image(board: Board, mirror: int, cells: Cells) -> Cells:
    if mirror == _UNTURNED:
        return cells
    turned = NO_CELLS
    for byte in range(8):
        turned |= board.mirrors[mirror, byte, cells >> word(8 * byte) & word(255)]
    return turned


@helper
def original(board: Board, mirror: int, cells: Cells) -> Cells:
    """The reverse of `image`. Any symmetry of a board, done four times, leaves it as it was."""
    for _ in range(3):
        cells = image(board, mirror, cells)
    return cells


@helper
def folded(board: Board, ours: Cells, theirs: Cells) -> tuple[tuple[Cells, Cells], int]:
    """The least of the position's mirror images, which all have one value, and which it is."""
    least, which = (ours, theirs), _UNTURNED
    if count(ours & theirs) > board.fold_above:
        for mirror in range(board.mirror_count):
            turned = image(board, mirror, ours)
            if turned <= least[0]:
                other = image(board, mirror, theirs)
                if turned < least[0] or other < least[1]:
                    least, which = (turned, other), mirror
    return least, which


@helper
def unmirrored(board: Board, ply: int, ours: Cells, theirs: Cells, moves: Cells) -> Cells:
    """Near the root, drop each move that a symmetry of the position turns into an earlier one.

    The table would answer it, but not while another thread is still at work on its image.
    """
    for mirror in range(board.mirror_count if ply <= _MIRRORED_PLIES else 0):
        if image(board, mirror, ours) == ours and image(board, mirror, theirs) == theirs:
            cells = moves
            while cells:
                move = lowest(cells)
                moves ^= move if image(board, mirror, move) & moves & ~cells else NO_CELLS
                cells ^= move
    return moves
