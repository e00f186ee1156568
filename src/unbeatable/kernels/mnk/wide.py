"""Exact search for k in a row, on boards too big for one word.

Wins on such boards are found through threats, and a draw is either plain from the Erdős–Selfridge
bound or far out of reach. So this search has that cut and those for threats and forks, and leaves
out the ones that serve long proofs of a draw.
"""

from unbeatable.kernels.intrinsics import ALL_CELLS, NO_CELLS, cell_bit
from unbeatable.kernels.mnk.table import (
    ATTACK,
    ATTACKING,
    BOTH,
    CERTAIN,
    DEFENCE,
    NO,
    ONLY_THREATS,
    STOPPED,
    UNKNOWN,
    YES,
    erdos_selfridge,
    hash_key,
    probe,
    store,
)
from unbeatable.kernels.mnk.wideboard import (
    SIGNATURE,
    answers_forks,
    count_forks,
    count_threats,
    make_move,
    pop_best_move,
    priority_of,
)
from unbeatable.kernels.parallel import (
    ALONE,
    ANY_CELL,
    ROOT,
    Board,
    claim,
    claimed_moves,
    keep_root_move,
    must_stop,
    node_tag,
    release_node,
    should_restart,
    with_root_move,
)
from unbeatable.kernels.table import Entries
from unbeatable.kernels.target import helper, kernel


@helper
def attack_weight(board: Board, turns: int) -> int:
    """The Erdős–Selfridge weight of the lines that the attacker can fill in time."""
    total = 0
    for missing in range(1, min(board.k, turns) + 1):
        total += board.live[ATTACK, missing] * (CERTAIN >> missing)
    return total


@helper
def score_moves(board: Board, ply: int, mode: int, turns: int, forks: int) -> None:
    """Move ordering: give each move a priority, or 0 if it need not be tried.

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
    """Take the best move that no other thread is trying, if there is one. Claims are modulo 64."""
    taken = claimed_moves(board, ply, tag) if tag else NO_CELLS
    while True:
        cell = pop_best_move(board, ply)
        if cell == ANY_CELL or not taken & cell_bit(cell % 64):
            return cell
        taken ^= cell_bit(cell % 64)
        board.priority[ply, cell] = priority_of(board, cell, 1)


@kernel(SIGNATURE)
def attacker_wins(board: Board, table: Entries, mode: int, turns: int, ply: int) -> int:
    """YES if the attacker can win within `turns` of its moves, NO if not, or STOPPED if halted.

    With ONLY_THREATS, NO says only that threats alone don't win. The board is left as it was found.
    """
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
    wins, win = count_threats(board, mover, turns)
    if wins:
        return with_root_move(board, ply, win, success)
    blocks, block = count_threats(board, 1 - mover, turns - attacking)
    if blocks > 1:
        return failure
    if ply != ROOT and erdos_selfridge(weight, attacking):
        return NO

    if not blocks:
        if mode & ONLY_THREATS and not attacking:
            return NO
        forks, fork = count_forks(board, ATTACK, turns)
        if attacking and forks:
            return with_root_move(board, ply, fork, YES)
        if attacking and turns <= 2:
            return NO
        known, _ = probe(table, board.key, mode, turns)
        if known != UNKNOWN and ply != ROOT:
            return known
        score_moves(board, ply, mode, turns, forks)

    tag = ALONE if blocks else node_tag(board, ply, hash_key(board.key, mode))
    answer = failure
    cell = block if blocks else pop_best_move(board, ply)
    while cell != ANY_CELL:
        if tag:
            claim(board, ply, tag, cell)
        make_move(board, mover, cell, 1)
        answer = attacker_wins(board, table, mode ^ BOTH, turns - attacking, ply + 1)
        make_move(board, mover, cell, -1)
        keep_root_move(board, ply, cell)
        cell = ANY_CELL if blocks or answer != failure else next_unclaimed(board, ply, tag)
    if answer != STOPPED and not blocks:
        store(table, board.key, mode, turns, answer, ALL_CELLS, board.nodes - nodes_before)
    release_node(board, ply, tag, answer != STOPPED)
    if answer == STOPPED and should_restart(board, ply):
        return attacker_wins(board, table, mode, turns, ply)
    return answer
