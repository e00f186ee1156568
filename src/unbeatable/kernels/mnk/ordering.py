"""Move ordering for the maker-breaker search. It changes the time taken, never the answer.

The breaker's first choice sets the size of a proof, since it is seldom wrong but often slow. Its
weights are from a fit to the size of the proof after each of its moves, in random positions.
"""

from unbeatable.kernels.intrinsics import Cells, clear_lsb, lsb, popcount
from unbeatable.kernels.mnk.bitboard import MAKER
from unbeatable.kernels.parallel import Board
from unbeatable.kernels.target import helper, np

# Each of these is by the number of cells that a line lacks.
LINE_WEIGHT = np.array([int(4096 / 1.3**lacks) for lacks in range(20)], np.int64)
_BLOCK = np.array([0, 4000, 1500, 600, -100, *[-300] * 15], np.int64)
_WHOLE_TRACK = np.array([0, 0, -1200, 0, 670, *[570] * 15], np.int64)

_LONG_TRACK, _LOAD_DIVISOR = 440, 11


@helper
def _add_weight(board: Board, ply: int, cells: Cells, weight: int) -> None:
    while cells:
        board.weight[ply, lsb(cells)] += weight
        cells = clear_lsb(cells)


@helper
def _lightest_pair(board: Board, cells: Cells) -> int:
    least = second = 1 << 30
    while cells:
        load = board.load[lsb(cells)]
        least, second = min(least, load), min(second, max(least, load))
        cells = clear_lsb(cells)
    return least + second


@helper
def weigh_blocks(board: Board, ply: int, empty: Cells) -> None:
    """Turn each cell's load, the `LINE_WEIGHT` of its lines, into its weight for the breaker.

    A line with two lightly loaded cells is cheap to guard with a pair, so it is less worth a move.
    A cell that kills all the lines of a *track*, a row or a diagonal, is worth more.
    """
    for cell in range(len(board.load)):
        board.load[cell], board.weight[ply, cell] = board.weight[ply, cell], 0
    index, total = 0, board.line_count[ply, MAKER]
    while index < total:
        first, head, common, fewest = index, board.lines[ply, MAKER, index], empty, len(_BLOCK) - 1
        while index < total and clear_lsb(board.lines[ply, MAKER, index] & head):
            lacks = board.lines[ply, MAKER, index] & empty
            pair = _lightest_pair(board, lacks) // _LOAD_DIVISOR
            _add_weight(board, ply, lacks, _BLOCK[popcount(lacks)] + pair)
            common, fewest, index = common & lacks, min(fewest, popcount(lacks)), index + 1
        _add_weight(board, ply, common, _WHOLE_TRACK[fewest] + _LONG_TRACK * (index > first + 1))
