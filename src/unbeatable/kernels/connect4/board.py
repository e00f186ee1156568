"""The Connect Four bitboard: a word for the stones, column after column, each with a spare bit.

A column's bits go up from its bottom. The spare bits keep a shifted set of cells from running on
into the next column.

A *score* is 0 for a draw. For a win it is 1, and 1 more for each pair of cells left empty, so it
doesn't depend on how the position arose. A loss has the winner's score, negated.
"""

from typing import cast

import numba
import numpy as np

from unbeatable.core.game import Game, Player
from unbeatable.games.connect4 import ConnectFour
from unbeatable.kernels.intrinsics import NO_CELLS, Cells, clear_lsb, word
from unbeatable.kernels.jit import helper
from unbeatable.kernels.parallel import CONTROL, Board

MAX_PLIES = 66
ONE, TWO = word(1), word(2)

_STONES = {Player.MAX: str.maketrans("XO.", "100"), Player.MIN: str.maketrans("XO.", "010")}
_TAKEN = str.maketrans("XO.", "110")

_BOARD = np.dtype(
    [
        *CONTROL,
        ("size", np.int64),
        ("columns", np.int64),
        ("stride", np.uint64),  # From a cell to the one on its right.
        ("cells", np.uint64),
        ("bottom", np.uint64),
        # The top row and every second row under it. A side that answers each move in the same
        # column gets these.
        ("upper", np.uint64),
        ("left_half", np.uint64),
        ("column_of", np.uint64, (64,)),
        ("fold_above", np.int64),  # Mirror images are looked for above this many empty cells.
        ("bucket_shift", np.uint64),
        # For the order of moves: a bit for each line through a cell, and the cell's own worth when
        # an even or an odd number of cells are empty.
        ("lines", np.uint64, (64,)),
        ("worth", np.int64, (2, 64)),
        # For each move of the node at each ply.
        ("weight", np.int64, (MAX_PLIES, 64)),
        ("threats", np.uint64, (MAX_PLIES, 64)),
        ("hashes", np.uint64, (MAX_PLIES, 64)),
        ("line", np.int8, (MAX_PLIES, MAX_PLIES)),
    ],
    align=True,
)
BOARD_TYPE = numba.from_dtype(_BOARD)


def new_board(columns: int, rows: int) -> Board:
    """One thread's working memory, with the masks and weights for this size of board."""
    stride = rows + 1
    assert columns * stride <= 64
    places = {(x, y): x * stride + y for y in range(rows) for x in range(columns)}
    board = np.zeros(1, _BOARD)[0]
    board["size"], board["columns"], board["stride"] = len(places), columns, stride
    board["cells"] = sum(1 << cell for cell in places.values())
    board["bottom"] = sum(1 << cell for (_, y), cell in places.items() if y == 0)
    board["upper"] = sum(1 << cell for (_, y), cell in places.items() if (rows - y) % 2)
    board["left_half"] = (1 << ((columns + 1) // 2 * stride)) - 1
    board["fold_above"] = len(places) * 5 // 7

    # Upright lines are too easily stopped to count. A big board keeps its lowest lines.
    runs = ([(x + n, y + n * up) for n in range(4)] for x, y in places for up in (0, 1, -1))
    lines = [run for run in runs if run[-1] in places]
    for bit, line in enumerate(lines[:64]):
        board["lines"][[places[place] for place in line]] |= word(1 << bit)
    for (x, y), cell in places.items():
        board["column_of"][cell] = ((1 << rows) - 1) << (x * stride)
        upper, off_centre = (rows - y) % 2, abs(2 * x - columns + 1)
        worth = 4 * upper + (3 if y == rows - 1 else 0) - off_centre
        board["worth"][:, cell] = worth + 4 * (1 - upper), worth + 4 * upper
    return board


def bitboards(position: Game[int]) -> tuple[Cells, Cells, int]:
    """A position as the mover's stones, all the stones, and the number of empty cells."""
    game = cast(ConnectFour, position)
    cells, cols = game.cells, game.cols
    text = ".".join([cells[column::cols] for column in range(cols - 1, -1, -1)])
    taken = int(text.translate(_TAKEN), 2)
    return int(text.translate(_STONES[game.turn]), 2), taken, len(cells) - taken.bit_count()


@helper
def playable(board: Board, taken: Cells) -> Cells:
    """The lowest empty cell of each column that has room."""
    cells: Cells = (taken + board.bottom) & board.cells
    return cells


@helper
def _gaps(stones: Cells, step: int) -> Cells:
    """The cells that would complete a four along one direction, which is `step` bits a cell."""
    before = (stones << step) & (stones << (TWO * step))
    after = (stones >> step) & (stones >> (TWO * step))
    far = TWO * step + step
    two_before = before & ((stones << far) | (stones >> step))
    two_after = after & ((stones >> far) | (stones << step))
    return two_before | two_after


@helper
def threats_of(board: Board, stones: Cells, taken: Cells) -> Cells:
    """The empty cells that would complete a four."""
    gaps = (stones & ((stones & (stones << ONE)) << ONE)) << ONE  # On top of an upright three.
    gaps |= _gaps(stones, board.stride)
    gaps |= _gaps(stones, board.stride - ONE) | _gaps(stones, board.stride + ONE)
    empty: Cells = board.cells & ~taken
    return gaps & empty


@helper
def _fours(stones: Cells, step: int) -> Cells:
    """The first cell of each four along one direction."""
    pairs = stones & (stones >> step)
    return pairs & (pairs >> (TWO * step))


@helper
def has_four(board: Board, stones: Cells) -> bool:
    slanting = _fours(stones, board.stride - ONE) | _fours(stones, board.stride + ONE)
    return (_fours(stones, ONE) | _fours(stones, board.stride) | slanting) != NO_CELLS


@helper
def non_losing_moves(board: Board, taken: Cells, dangers: Cells) -> Cells:
    """The moves that don't lose at once to `dangers`, the other side's threats.

    A threat that can be played must be blocked, and two cannot be. A move under one lets it in.
    """
    moves = playable(board, taken)
    blocks = moves & dangers
    moves = blocks if blocks else moves
    return NO_CELLS if clear_lsb(blocks) else moves & ~(dangers >> ONE)


@helper
def mirrored(board: Board, cells: Cells) -> Cells:
    """The cells, mirrored from left to right."""
    image, one_column = NO_CELLS, (ONE << board.stride) - ONE
    for _ in range(board.columns):
        image = (image << board.stride) | (cells & one_column)
        cells >>= board.stride
    return image


@helper
def without_mirror_images(
    board: Board, stones: Cells, taken: Cells, empty: int, moves: Cells
) -> Cells:
    """The moves, less those on the right if the position is its own mirror image."""
    key = stones + taken
    is_symmetric = empty > board.fold_above and key == mirrored(board, key)
    return moves & board.left_half if is_symmetric else moves
