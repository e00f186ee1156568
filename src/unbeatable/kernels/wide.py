"""Exact search for k in a row, on boards too big for one word.

Wins on such boards are found through threats, and a draw is either plain from the weight of the
lines or far out of reach. So this search has the bitboard search's cuts for threats, forks and
light lines, for the same reasons, and leaves out those that serve long proofs of a draw.
"""

from unbeatable.kernels.compiler import helper, kernel
from unbeatable.kernels.question import (
    ANY_CELL,
    ATTACK,
    ATTACKING,
    BOTH,
    CERTAIN,
    DEFENCE,
    NO,
    ROOT,
    STOPPED,
    UNKNOWN,
    YES,
    Board,
    settled,
    too_light_to_win,
)
from unbeatable.kernels.table import Entries, look_up, store
from unbeatable.kernels.wideboard import QUESTION, mark

CELL_BITS = 9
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
def attack_weight(board: Board, turns: int) -> int:
    total = 0
    for missing in range(1, min(board.k, turns) + 1):
        total += board.live[ATTACK, missing] * (CERTAIN >> missing)
    return total


@helper
def fork_partners(board: Board, cell: int) -> tuple[int, int, bool]:
    """Two cells that an attacking move here would threaten, and whether there are more."""
    one = two = ANY_CELL
    for index in range(board.cell_line_count[cell]):
        line = board.cell_lines[cell, index]
        if board.held[ATTACK, line] == board.k - 2 and board.held[DEFENCE, line] == 0:
            for place in range(board.k):
                other = board.line_cells[line, place]
                if board.empty[other] and other != cell and other != one and other != two:
                    if two != ANY_CELL:
                        return one, two, True
                    one, two = other, one
    return one, two, False


@helper
def survey_forks(board: Board, turns: int) -> tuple[int, int]:
    """How many cells make two threats for the attacker, and one of them.

    `forks_stopped` is left counting, for each cell, the forks that a defender there would spoil.
    """
    forks, example = 0, ANY_CELL
    if turns >= 2 and board.live[ATTACK, 2] >= 2:
        board.forks_stopped[:] = 0
        for cell in range(board.size):
            if board.through[ATTACK, 2, cell] >= 2 and board.empty[cell]:
                one, two, more = fork_partners(board, cell)
                if two != ANY_CELL:
                    forks, example = forks + 1, cell
                    board.forks_stopped[cell] += 1
                    board.forks_stopped[one] += not more
                    board.forks_stopped[two] += not more
    return forks, example


@helper
def rank_moves(board: Board, ply: int, attacking: bool, turns: int, forks: int) -> None:
    """Give each move a priority, or 0 if it need not be tried.

    A cell on no live line is a pass, which never helps. Against a fork, the defender must spoil
    it or make a threat first.
    """
    priority = board.priority[ply]
    priority[:] = 0
    for side in (ATTACK, DEFENCE):
        hurried = attacking and side == DEFENCE
        for missing in range(2, min(board.k, turns - hurried) + 1):
            weight = CERTAIN >> missing >> hurried
            for cell in range(board.size):
                priority[cell] += board.through[side, missing, cell] * weight
    for cell in range(board.size):
        wanted = (board.empty[cell] != 0) & (priority[cell] > 0)
        wanted &= (ply != ROOT) | (not board.mirrored[cell])
        if forks:
            wanted &= (board.forks_stopped[cell] == forks) | (board.through[DEFENCE, 2, cell] > 0)
        ranked = (priority[cell] << CELL_BITS | board.centrality[cell]) << CELL_BITS | cell
        priority[cell] = ranked if wanted else 0


@helper
def next_move(board: Board, ply: int) -> int:
    """Take the move with the highest priority off the list."""
    highest = 0
    for cell in range(board.size):
        highest = max(highest, board.priority[ply, cell])
    if not highest:
        return ANY_CELL
    cell = highest & (1 << CELL_BITS) - 1
    board.priority[ply, cell] = 0
    return cell


@kernel(QUESTION)
def attacker_wins(board: Board, table: Entries, mode: int, turns: int, ply: int) -> int:
    """YES, NO or STOPPED. The board is left as it was found."""
    if board.nodes >= board.node_limit:
        return STOPPED
    board.nodes += 1
    nodes_before = board.nodes
    attacking = (mode & ATTACKING) != 0
    mover = ATTACK if attacking else DEFENCE
    success, failure = (YES, NO) if attacking else (NO, YES)

    turns = min(turns, (board.empty_count + attacking) // 2)
    weight = attack_weight(board, turns)
    if not weight:
        return NO
    wins, win = threats(board, mover, turns)
    if wins:
        return settled(board, ply, win, success)
    blocks, block = threats(board, 1 - mover, turns - attacking)
    if blocks > 1:
        return failure
    if ply != ROOT and too_light_to_win(weight, attacking):
        return NO

    if not blocks:
        forks, fork = survey_forks(board, turns)
        if attacking and forks:
            return settled(board, ply, fork, YES)
        if attacking and turns <= 2:
            return NO
        known = look_up(table, board.key, mode, turns) if ply != ROOT else UNKNOWN
        if known != UNKNOWN:
            return known
        rank_moves(board, ply, attacking, turns, forks)

    answer = failure
    cell = block if blocks else next_move(board, ply)
    while cell != ANY_CELL:
        mark(board, mover, cell, 1)
        answer = attacker_wins(board, table, mode ^ BOTH, turns - attacking, ply + 1)
        mark(board, mover, cell, -1)
        settled(board, ply, cell, answer)
        cell = ANY_CELL if blocks or answer != failure else next_move(board, ply)
    if answer != STOPPED and not blocks:
        store(table, board.key, mode, turns, answer, board.nodes - nodes_before)
    return answer
