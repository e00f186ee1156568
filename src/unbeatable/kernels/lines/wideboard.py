"""A board of any size up to 19x19, kept as counts that each move updates."""

from collections.abc import Sequence
from typing import Any

import numba
import numpy as np

from unbeatable.kernels.bits import only
from unbeatable.kernels.compiler import helper, kernel
from unbeatable.kernels.crew import CONTROL, Board
from unbeatable.kernels.lines.entries import entries_type
from unbeatable.kernels.lines.question import ATTACK, DEFENCE

_SIDE = 19
_CELLS = _SIDE * _SIDE
_MAX_LINES = 4 * _CELLS
_WORDS = 6

_BOARD = np.dtype(
    [
        *CONTROL,
        ("size", np.int64),
        ("k", np.int64),
        ("line_count", np.int64),
        ("line_cells", np.uint16, (_MAX_LINES, _SIDE)),
        ("cell_line_count", np.uint16, (_CELLS,)),
        ("cell_lines", np.uint16, (_CELLS, 4 * _SIDE)),
        ("centrality", np.int64, (_CELLS,)),
        ("mirrored", np.uint8, (_CELLS,)),  # At the root, another cell is this one's mirror image.
        # The position.
        ("key", np.uint64, (2 * _WORDS,)),
        ("empty", np.uint8, (_CELLS,)),
        ("empty_count", np.int64),
        ("held", np.int16, (2, _MAX_LINES)),
        # By side and by the cells that they lack: the live lines, and those through each cell.
        ("live", np.int64, (2, _SIDE + 1)),
        ("through", np.int16, (2, _SIDE + 1, _CELLS)),
        # Scratch.
        ("forks_stopped", np.int16, (_CELLS,)),
        ("priority", np.int64, (_CELLS + 2, _CELLS)),
    ],
    align=True,
)
BOARD_TYPE = numba.from_dtype(_BOARD)


class Wideboard:
    key_words = 2 * _WORDS

    def __init__(
        self,
        lines: Sequence[Sequence[int]],
        symmetries: Sequence[Sequence[int]],
        outside_in: Sequence[int],
    ) -> None:
        assert len(outside_in) <= _CELLS
        assert len(lines[0]) <= _SIDE
        self._symmetries = np.array(symmetries)
        self._lines, self._outside_in = lines, outside_in

    def new_board(self) -> Board:
        lines, outside_in = self._lines, self._outside_in
        board = np.zeros(1, _BOARD)[0]
        board["size"], board["k"], board["line_count"] = len(outside_in), len(lines[0]), len(lines)
        board["line_cells"][: len(lines), : len(lines[0])] = lines
        board["centrality"][list(outside_in)] = range(len(outside_in))
        counts, cell_lines = board["cell_line_count"], board["cell_lines"]
        for index, line in enumerate(lines):
            cell_lines[line, counts[line]] = index
            counts[line] += 1
        return board

    def set_up(self, board: Board, attack: Sequence[int], defence: Sequence[int]) -> tuple[()]:
        owners = np.full(board["size"], -1, np.int64)
        owners[list(attack)], owners[list(defence)] = ATTACK, DEFENCE
        _set_up(board, owners)
        keeping = self._symmetries[(owners[self._symmetries] == owners).all(axis=1)]
        board["mirrored"][: len(owners)] = keeping.min(axis=0) < np.arange(len(owners))
        return ()


QUESTION = numba.int64(
    BOARD_TYPE,
    entries_type(Wideboard.key_words),
    numba.int64,  # mode
    numba.int64,  # turns
    numba.int64,  # ply
)


@helper
def _tally(board: Board, line: int, change: int) -> None:
    """Add a line to the counts of each side for which it is live, or take it out."""
    for side in (ATTACK, DEFENCE):
        if board.held[1 - side, line] == 0:
            missing = board.k - board.held[side, line]
            board.live[side, missing] += change
            for index in range(board.k):
                board.through[side, missing, board.line_cells[line, index]] += change


@helper
def mark(board: Board, side: int, cell: int, change: int) -> None:
    """Put a side's mark on a cell with a change of 1, or take it back with -1."""
    for index in range(board.cell_line_count[cell]):
        line = board.cell_lines[cell, index]
        _tally(board, line, -1)
        board.held[side, line] += change
        _tally(board, line, 1)
    board.empty[cell] = change < 0
    board.empty_count -= change
    board.key[side * _WORDS + cell // 64] ^= only(cell % 64)


@kernel(numba.void(BOARD_TYPE, numba.int64[::1]))
def _set_up(board: Board, owners: Any) -> None:
    board.key[:] = 0
    board.held[:] = 0
    board.live[:] = 0
    board.through[:] = 0
    board.empty[:] = True
    board.empty_count = board.size
    for line in range(board.line_count):
        _tally(board, line, 1)
    for cell in range(board.size):
        if owners[cell] >= 0:
            mark(board, owners[cell], cell, 1)
