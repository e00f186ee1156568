"""Move ordering for Connect Four. It changes the time taken, never the answer."""

from unbeatable.kernels.connect4.board import ONE, TWO, playable
from unbeatable.kernels.double_word import like
from unbeatable.kernels.intrinsics import Cells, clear_lsb, lsb, popcount
from unbeatable.kernels.parallel import Board
from unbeatable.kernels.target import helper

LineSet = int
"""A set of lines, as in `board.lines`."""


@helper
def lines_touching(board: Board, stones: Cells) -> LineSet:
    """The lines that have one of these stones on them."""
    lines = like(stones, 0)
    while stones:
        lines |= board.lines[lsb(stones)]
        stones = clear_lsb(stones)
    return lines


@helper
def own_rows(board: Board, empty: int) -> Cells:
    """The rows that fall to the side to move if the board fills up column by column."""
    rows: Cells = board.upper if empty & 1 else ~board.upper
    return rows


@helper
def threat_weight(
    board: Board, move: Cells, taken: Cells, empty: int, before: Cells, after: Cells
) -> int:
    """A move's weight from its player's threats before and after it. Playable ones count most."""
    following = playable(board, taken | move)
    weight = 16 * popcount(after) + 4 * popcount(after & ~before)
    weight += 4 * popcount(after & own_rows(board, empty) & ~following)
    weight += 18 * popcount(after & following) + 10 * popcount(after & following << ONE)
    # A move right under one's own threat lets the other side block it.
    return weight + 4 * popcount(move & before >> TWO) - 24 * popcount(move & before >> ONE)


@helper
def place_weight(board: Board, cell: int, empty: int, own: LineSet, rival: LineSet) -> int:
    """A move's weight from its cell: the open lines through it, and the rival's just above it."""
    through, above = board.lines[cell], board.lines[cell + 1]
    lines = 2 * popcount(through & ~(own & rival))
    weight: int = board.worth[empty & 1, cell] + 2 * (lines + popcount(above & rival & ~own))
    return weight
