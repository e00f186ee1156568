"""A board of up to 64 cells, on which a set of cells is one word."""

from collections.abc import Sequence

import numba
import numpy as np

from unbeatable.kernels.bits import NO_CELLS, Cells, count, first, only, rest, word
from unbeatable.kernels.compiler import helper
from unbeatable.kernels.question import CONTROL, Board
from unbeatable.kernels.table import entries_type, entry_type

_CELLS = 64
_MAX_LINES = 4 * _CELLS
_MAX_PLIES = _CELLS + 4

_BOARD = np.dtype(
    [
        *CONTROL,
        ("fold_above", np.int64),  # Mirror images share an entry above this many empty cells.
        ("mirror_count", np.int64),
        ("mirrors", np.uint64, (7, 8, 256)),  # For each symmetry, each byte's image.
        # For each ply and side, the lines that the side can still fill. Ply 0 has them all.
        ("line_count", np.int64, (_MAX_PLIES, 2)),
        ("lines", np.uint64, (_MAX_PLIES, 2, _MAX_LINES)),
        ("weight", np.int64, (_MAX_PLIES, _CELLS)),
        ("companions", np.uint64, (_CELLS,)),
        ("partners", np.uint64, (_CELLS,)),
    ]
)


class Bitboard:
    key_words = 2

    def __init__(
        self, lines: Sequence[Sequence[int]], symmetries: Sequence[Sequence[int]], fold_above: int
    ) -> None:
        identity, *mirrors = symmetries
        assert len(identity) <= _CELLS
        self._all_cells = _as_set(identity)
        self.board: Board = np.zeros(1, _BOARD)[0]
        self.board["line_count"][0] = len(lines)
        self.board["lines"][0, :, : len(lines)] = np.array([*map(_as_set, lines)], np.uint64)
        self.board["fold_above"] = fold_above
        self.board["mirror_count"] = len(mirrors)
        bits_of_bytes = (np.arange(256) >> np.arange(8)[:, None] & 1).astype(np.uint64)
        for images, order in zip(self.board["mirrors"], mirrors, strict=False):
            cells = [1 << cell for cell in order] + [0] * (_CELLS - len(order))
            images[:] = np.array(cells, np.uint64).reshape(8, 8) @ bits_of_bytes

    def set_up(self, attack: Sequence[int], defence: Sequence[int]) -> tuple[Cells, Cells]:
        return word(self._all_cells ^ _as_set(defence)), word(self._all_cells ^ _as_set(attack))


def _as_set(cells: Sequence[int]) -> int:
    return sum(1 << cell for cell in cells)


QUESTION = numba.int64(
    numba.from_dtype(_BOARD),
    entries_type(entry_type(Bitboard.key_words)),
    numba.uint64,  # ours: the cells that the attacker holds, and the empty ones
    numba.uint64,  # theirs: the same for the defender
    numba.int64,  # mode
    numba.int64,  # turns
    numba.int64,  # ply
)


@helper
def _image(board: Board, mirror: int, cells: Cells) -> Cells:
    image = NO_CELLS
    for byte in range(8):
        image |= board.mirrors[mirror, byte, cells >> word(8 * byte) & word(255)]
    return image


@helper
def key_of(board: Board, ours: Cells, theirs: Cells) -> tuple[Cells, Cells]:
    """The position, or the least of its mirror images, which all have the same value."""
    least = ours, theirs
    if count(ours & theirs) > board.fold_above:
        for mirror in range(board.mirror_count):
            image = _image(board, mirror, ours)
            if image <= least[0]:
                other = _image(board, mirror, theirs)
                if image < least[0] or other < least[1]:
                    least = image, other
    return least


@helper
def heaviest(board: Board, ply: int, cells: Cells) -> Cells:
    best = first(cells)
    while cells:
        if board.weight[ply, first(cells)] > board.weight[ply, best]:
            best = first(cells)
        cells = rest(cells)
    return only(best)
