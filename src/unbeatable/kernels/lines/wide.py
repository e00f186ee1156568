"""Exact search for k in a row, on boards too big for one word.

Wins on such boards are found through threats, and a draw is either plain from the weight of the
lines or far out of reach. So this search has the bitboard search's cuts for threats, forks and
light lines, for the same reasons, and leaves out those that serve long proofs of a draw.
"""

from unbeatable.kernels.bits import ALL_CELLS, only
from unbeatable.kernels.compiler import helper, kernel
from unbeatable.kernels.crew import (
    ALONE,
    ANY_CELL,
    ROOT,
    Board,
    claim,
    claimed,
    leave,
    must_stop,
    resumes,
    settled,
    tag_of,
)
from unbeatable.kernels.lines.entries import look_up, scrambled, store
from unbeatable.kernels.lines.question import (
    ATTACK,
    ATTACKING,
    BOTH,
    CERTAIN,
    DEFENCE,
    NO,
    STOPPED,
    UNKNOWN,
    YES,
    too_light_to_win,
)
from unbeatable.kernels.lines.threats import (
    answers_forks,
    next_move,
    priority_of,
    survey_forks,
    threats,
)
from unbeatable.kernels.lines.wideboard import QUESTION, mark
from unbeatable.kernels.table import Entries

ONLY_THREATS = 4
"""A mode in which each of the attacker's moves must threaten to win. Then only YES is a proof."""


@helper
def attack_weight(board: Board, turns: int) -> int:
    total = 0
    for missing in range(1, min(board.k, turns) + 1):
        total += board.live[ATTACK, missing] * (CERTAIN >> missing)
    return total


@helper
def rank_moves(board: Board, ply: int, mode: int, turns: int, forks: int) -> None:
    """Give each move a priority, or 0 if it need not be tried.

    A cell on no live line is a pass, which never helps.
    """
    attacking = (mode & ATTACKING) != 0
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
            wanted &= answers_forks(board, DEFENCE, cell, forks)
        if mode & ONLY_THREATS:
            wanted &= board.through[ATTACK, 2, cell] > 0
        priority[cell] = priority_of(board, cell, priority[cell]) if wanted else 0


@helper
def next_unclaimed(board: Board, ply: int, tag: int) -> int:
    """Send a move that another thread is trying to the back of the list. Claims are modulo 64."""
    taken = claimed(board, ply, tag) if tag else ALONE
    while True:
        cell = next_move(board, ply)
        if cell == ANY_CELL or not taken & only(cell % 64):
            return cell
        taken ^= only(cell % 64)
        board.priority[ply, cell] = priority_of(board, cell, 1)


@kernel(QUESTION)
def attacker_wins(board: Board, table: Entries, mode: int, turns: int, ply: int) -> int:
    """YES, NO or STOPPED. The board is left as it was found."""
    if must_stop(board, ply):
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
        if mode & ONLY_THREATS and not attacking:
            return NO
        forks, fork = survey_forks(board, ATTACK, turns)
        if attacking and forks:
            return settled(board, ply, fork, YES)
        if attacking and turns <= 2:
            return NO
        known, _ = look_up(table, board.key, mode, turns)
        if known != UNKNOWN and ply != ROOT:
            return known
        rank_moves(board, ply, mode, turns, forks)

    tag, answer = ALONE if blocks else tag_of(board, ply, scrambled(board.key, mode)), failure
    cell = block if blocks else next_move(board, ply)
    while cell != ANY_CELL:
        if tag:
            claim(board, ply, tag, cell)
        mark(board, mover, cell, 1)
        answer = attacker_wins(board, table, mode ^ BOTH, turns - attacking, ply + 1)
        mark(board, mover, cell, -1)
        settled(board, ply, cell, answer)
        cell = ANY_CELL if blocks or answer != failure else next_unclaimed(board, ply, tag)
    if answer != STOPPED and not blocks:
        store(table, board.key, mode, turns, answer, ALL_CELLS, board.nodes - nodes_before)
    leave(board, ply, tag, answer != STOPPED)
    if answer == STOPPED and resumes(board, ply):
        return attacker_wins(board, table, mode, turns, ply)
    return answer
