"""Threats, forks and move lists on a `Wideboard`."""

from unbeatable.kernels.compiler import helper
from unbeatable.kernels.crew import ANY_CELL, Board

_CELL_BITS = 9
"""A move's priority is its weight, then its centrality, then the cell itself."""


@helper
def threats(board: Board, side: int, turns: int) -> tuple[int, int]:
    """How many cells would complete a line for a side, and one of them."""
    found, example = 0, ANY_CELL
    if turns and board.live[side, 1]:
        for cell in range(board.size):
            if board.through[side, 1, cell] and board.empty[cell]:
                found, example = found + 1, cell
    return found, example


@helper
def fork_partners(board: Board, side: int, cell: int) -> tuple[int, int, bool]:
    """Two cells that a side's move here would threaten, and whether there are more."""
    one = two = ANY_CELL
    for index in range(board.cell_line_count[cell]):
        line = board.cell_lines[cell, index]
        if board.held[side, line] == board.k - 2 and board.held[1 - side, line] == 0:
            for place in range(board.k):
                other = board.line_cells[line, place]
                if board.empty[other] and other != cell and other != one and other != two:
                    if two != ANY_CELL:
                        return one, two, True
                    one, two = other, one
    return one, two, False


@helper
def survey_forks(board: Board, side: int, turns: int) -> tuple[int, int]:
    """How many cells make two threats for a side, and one of them.

    `forks_stopped` is left counting, for each cell, the forks that a rival mark there would spoil.
    """
    forks, example = 0, ANY_CELL
    if turns >= 2 and board.live[side, 2] >= 2:
        board.forks_stopped[:] = 0
        for cell in range(board.size):
            if board.through[side, 2, cell] >= 2 and board.empty[cell]:
                one, two, more = fork_partners(board, side, cell)
                if two != ANY_CELL:
                    forks, example = forks + 1, cell
                    board.forks_stopped[cell] += 1
                    board.forks_stopped[one] += not more
                    board.forks_stopped[two] += not more
    return forks, example


@helper
def answers_forks(board: Board, side: int, cell: int, forks: int) -> bool:
    """Against the forks of the last survey, a side must spoil them all or make a threat first."""
    return bool((board.forks_stopped[cell] == forks) | (board.through[side, 2, cell] > 0))


@helper
def priority_of(board: Board, cell: int, weight: int) -> int:
    return int((weight << _CELL_BITS | board.centrality[cell]) << _CELL_BITS | cell)


@helper
def next_move(board: Board, ply: int) -> int:
    """Take the move with the highest priority off the list."""
    highest = 0
    for cell in range(board.size):
        highest = max(highest, board.priority[ply, cell])
    if not highest:
        return ANY_CELL
    cell = highest & (1 << _CELL_BITS) - 1
    board.priority[ply, cell] = 0
    return cell
