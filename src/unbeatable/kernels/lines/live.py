"""What the searches on a `Bitboard` read from a list of live lines: forks and needless moves."""

from unbeatable.kernels.bits import NO_CELLS, Cells, count, first, lowest, rest
from unbeatable.kernels.compiler import helper
from unbeatable.kernels.crew import Board


@helper
def survey_forks(board: Board, ply: int, side: int, empty: Cells) -> tuple[Cells, Cells]:
    """The cells where a side makes a threat, and those where it makes two at once.

    `partners` is left holding, for each such cell, the cells that it would then threaten.
    """
    forcing = forks = NO_CELLS
    for index in range(board.line_count[ply, side]):
        cells = pair = board.lines[ply, side, index] & empty
        if count(pair) == 2:
            while cells:
                cell, move = first(cells), lowest(cells)
                known = board.partners[cell] if forcing & move else NO_CELLS
                board.partners[cell] = known | pair ^ move
                forks |= move if rest(board.partners[cell]) else NO_CELLS
                cells = rest(cells)
            forcing |= pair
    return forcing, forks


@helper
def fork_stoppers(board: Board, forks: Cells, empty: Cells) -> tuple[Cells, Cells]:
    """The cells that spoil every fork, and the cells of all the forks.

    A fork is spoilt on its own cell, or on one of just two that it would threaten.
    """
    involved = forks
    while forks:
        partners = board.partners[first(forks)]
        empty &= lowest(forks) | (partners if count(partners) == 2 else NO_CELLS)
        involved |= partners
        forks = rest(forks)
    return empty, involved


@helper
def unweigh(board: Board, ply: int, empty: Cells) -> None:
    for cell in range(len(board.companions)):
        board.weight[ply, cell] = 0
        board.companions[cell] = empty


@helper
def weigh_line(board: Board, ply: int, line: Cells, weight: int) -> None:
    """Add to the weight of a line's empty cells. A cell's companions are on all of its lines."""
    cells = line
    while cells:
        board.weight[ply, first(cells)] += weight
        board.companions[first(cells)] &= line
        cells = rest(cells)


@helper
def undominated(board: Board, moves: Cells) -> tuple[Cells, Cells]:
    """Drop each move that has a companion still on the list. Also return those companions.

    The companion is on every live line that the move is on. Swap the two cells in any game that
    follows, and its taker fills a line no later, the other side no sooner.
    """
    cells, deputies = moves, NO_CELLS
    while cells:
        better = board.companions[first(cells)] & moves & ~lowest(cells)
        moves ^= lowest(cells) if better else NO_CELLS
        deputies |= better
        cells = rest(cells)
    return moves, deputies & moves
