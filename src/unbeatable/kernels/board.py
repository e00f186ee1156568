"""The working memory of a search on a board of lines, and what both such searches do with it."""

from typing import Any

import numba
import numpy as np

from unbeatable.kernels.bits import NO_CELLS, Cells, first, only, rest, word
from unbeatable.kernels.compiler import helper
from unbeatable.kernels.table import ENTRIES

_CELLS = 64
_MAX_LINES = 4 * _CELLS
_MAX_PLIES = _CELLS + 4

STOPPED = 2

BOARD = np.dtype(
    [
        ("nodes", np.int64),
        ("node_limit", np.int64),  # Another thread stops the search by lowering this.
        ("chosen", np.uint64),  # The move that settled the question at the root.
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
Board = Any

QUESTION = numba.int64(
    numba.from_dtype(BOARD),
    ENTRIES,
    numba.uint64,  # ours: the cells that the attacker holds, and the empty ones
    numba.uint64,  # theirs: the same for the defender
    numba.int64,  # mode
    numba.int64,  # turns: the moves that the attacker has left
    numba.int64,  # ply, which is 1 at the root
)

ATTACKING, DEFENDING = 1, 2
"""Who is to move: one of these bits is set in every mode."""
BOTH = ATTACKING | DEFENDING
ROOT = 1


def new_board(lines: list[Cells], symmetries: list[tuple[int, ...]], fold_above: int) -> Board:
    board = np.zeros(1, BOARD)[0]
    board["line_count"][0] = len(lines)
    board["lines"][0, :, : len(lines)] = np.array(lines, np.uint64)
    board["fold_above"] = fold_above
    board["mirror_count"] = len(symmetries)
    bits_of_bytes = (np.arange(256) >> np.arange(8)[:, None] & 1).astype(np.uint64)
    for images, order in zip(board["mirrors"], symmetries, strict=False):
        cells = np.array([1 << cell for cell in order] + [0] * (_CELLS - len(order)), np.uint64)
        images[:] = cells.reshape(8, 8) @ bits_of_bytes
    return board


@helper
def _image(board: Board, mirror: int, cells: Cells) -> Cells:
    image = NO_CELLS
    for byte in range(8):
        image |= board.mirrors[mirror, byte, cells >> word(8 * byte) & word(255)]
    return image


@helper
def folded(board: Board, ours: Cells, theirs: Cells) -> tuple[Cells, Cells]:
    """The least of a position's mirror images. They all have the same value."""
    least = ours, theirs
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


@helper
def settled(board: Board, ply: int, move: Cells, answer: int) -> int:
    """Return the answer that `move` proves, and keep the move if this is the root."""
    if ply == ROOT:
        board.chosen = move
    return answer
