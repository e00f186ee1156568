"""Allis's claimeven and odd threat: what a side is sure of if it only answers the other's moves.

The follower, who has just moved, pairs the empty cells of each column from the top down, and
answers the lower cell of a pair with the upper. A column with an odd number leaves its lowest cell
spare, and one spare cell is answered with another (a baseinverse). The leader then gets at most the
lower cells and the spare ones. If those make no four, the leader can't win. If the follower's
stones and its upper cells also make a four, the follower wins.
"""

from unbeatable.kernels.connect4.board import has_line, playable
from unbeatable.kernels.intrinsics import Cells, lsb, popcount
from unbeatable.kernels.parallel import Board
from unbeatable.kernels.target import helper

UNSURE = -99


@helper
def _under(board: Board, stops: Cells) -> Cells:
    """In each column, the cells under its lowest stop; or all, if it has none."""
    stops |= board.cells + board.bottom
    cells: Cells = (stops - board.bottom) & ~stops
    return cells


@helper
def claimeven_score(
    board: Board, stones: Cells, taken: Cells, threats: Cells, is_even: bool
) -> int:
    """A score r with r <= the follower's true score, or UNSURE.

    `stones` and `threats` are the follower's, and `is_even` says whether the empty cells are even.
    """
    empty, moves = board.cells & ~taken, playable(board, taken)
    spare = moves & board.upper
    answers = empty & board.upper & ~spare
    if not is_even:
        # One spare cell has no partner, so one column must be paired the other way. That is sound
        # under a threat that the follower then gets, since the column's top is never reached.
        stop = threats & ~board.upper & ~moves
        if not stop:
            return UNSURE
        turned = board.column_of[lsb(stop)] & empty & ~moves
        answers = (answers & ~turned) | (turned & ~board.upper)

    # The leader never gets past a threat on one of the follower's cells.
    stops = threats & answers
    reached = empty & _under(board, stops)
    if has_line(board, (stones ^ taken) | (reached & ~answers)):
        return UNSURE
    if stops:
        return (popcount(empty & ~reached) + 1) // 2
    return int(has_line(board, stones | answers))
