"""Exact search for misère k in a row, on boards of up to 64 cells.

The attacker wins by forcing the defender to complete a line. Here a mark may hurt its owner, so
every move that does not lose at once is tried.
"""

from unbeatable.kernels.bits import ALL_CELLS, NO_CELLS, Cells, count, first, rest
from unbeatable.kernels.compiler import helper, kernel
from unbeatable.kernels.crew import (
    ALONE,
    ROOT,
    Board,
    leave,
    must_stop,
    next_move,
    resumes,
    settled,
    tag_of,
)
from unbeatable.kernels.lines.bitboard import FEW_CELLS, QUESTION, folded, unmirrored
from unbeatable.kernels.lines.entries import look_up, scrambled, store
from unbeatable.kernels.lines.question import ATTACKING, BOTH, NO, STOPPED, UNKNOWN, YES
from unbeatable.kernels.table import Entries


@helper
def fatal_cells(board: Board, usable: Cells, empty: Cells, turns: int) -> tuple[Cells, bool]:
    """The cells where a side would complete a line, and whether it can fill one in time at all."""
    fatal = NO_CELLS
    in_danger = False
    for index in range(board.line_count[0, 0]):
        line = board.lines[0, 0, index]
        live = (line & ~usable) == NO_CELLS
        fatal |= line if live & (count(line & empty) == 1) else NO_CELLS
        in_danger |= live & (count(line & empty) <= turns)
    return fatal & empty, in_danger


@helper
def weigh_cells(board: Board, ply: int, usable: Cells, empty: Cells, reserved: Cells) -> None:
    """Prefer cells off the mover's fullest lines, and save those that the other side can't take."""
    for cell in range(board.weight.shape[1]):
        board.weight[ply, cell] = 0
    while reserved:
        board.weight[ply, first(reserved)] -= 1 << 20
        reserved = rest(reserved)
    for index in range(board.line_count[0, 0]):
        line = board.lines[0, 0, index]
        if not line & ~usable:
            cells = line & empty
            weight = 1 << 22 >> count(cells) >> count(cells) // 2
            while cells:
                board.weight[ply, first(cells)] -= weight
                cells = rest(cells)


@kernel(QUESTION)
def attacker_wins(
    board: Board, table: Entries, ours: Cells, theirs: Cells, mode: int, turns: int, ply: int
) -> int:
    """YES, NO or STOPPED. The game ends on the defender's move, so `turns` counts those."""
    if must_stop(board, ply):
        return STOPPED
    board.nodes += 1
    nodes_before = board.nodes
    attacking = (mode & ATTACKING) != 0
    failure = NO if attacking else YES

    empty = ours & theirs
    turns = min(turns, (count(empty) + (not attacking)) // 2)
    defender_fatal, in_danger = fatal_cells(board, theirs, empty, turns)
    attacker_fatal, _ = fatal_cells(board, ours, empty, 0)
    # A defender with no line to fill in time is safe whatever happens.
    if not in_danger:
        return NO
    moves = empty & ~(attacker_fatal if attacking else defender_fatal)
    if not moves:
        return failure

    key, _ = folded(board, ours, theirs)
    if ply != ROOT:
        known, _ = look_up(table, key, mode, turns)
        if known != UNKNOWN:
            return known

    moves = unmirrored(board, ply, ours, theirs, moves)
    reserved = defender_fatal if attacking else attacker_fatal
    weigh_cells(board, ply, ours if attacking else theirs, empty, reserved)
    tag = tag_of(board, ply, scrambled(key, mode)) if count(empty) > FEW_CELLS else ALONE
    is_first, answer = True, failure
    while moves and answer == failure:
        move, is_first = next_move(board, ply, tag, moves, is_first), False
        moves ^= move
        if attacking:
            answer = attacker_wins(board, table, ours, theirs ^ move, mode ^ BOTH, turns, ply + 1)
        else:
            answer = attacker_wins(
                board, table, ours ^ move, theirs, mode ^ BOTH, turns - 1, ply + 1
            )
        settled(board, ply, first(move), answer)
    if answer != STOPPED:
        store(table, key, mode, turns, answer, ALL_CELLS, board.nodes - nodes_before)
    leave(board, ply, tag, answer != STOPPED)
    if answer == STOPPED and resumes(board, ply):
        return attacker_wins(board, table, ours, theirs, mode, turns, ply)
    return answer
