"""Exact search for misère k in a row, on boards of up to 64 cells.

The attacker wins by forcing the defender to complete a line. Here a mark may hurt its owner, so
every move that does not lose at once is tried.
"""

from unbeatable.kernels.intrinsics import ALL_CELLS, NO_CELLS, Cells, clear_lsb, lsb, popcount
from unbeatable.kernels.mnk.bitboard import FEW_CELLS, SIGNATURE, canonical, without_mirror_images
from unbeatable.kernels.mnk.table import (
    ATTACKING,
    BOTH,
    NO,
    STOPPED,
    UNKNOWN,
    YES,
    hash_key,
    probe,
    store,
)
from unbeatable.kernels.parallel import (
    ALONE,
    ROOT,
    Board,
    keep_root_move,
    must_stop,
    next_move,
    node_tag,
    release_node,
    should_restart,
)
from unbeatable.kernels.table import Entries
from unbeatable.kernels.target import helper, kernel

_FULL_LINE = 1 << 22
"""A move loses this much weight for a full line of the mover's, and less for an emptier one."""

_RESERVED = 1 << 20
"""A move loses this much weight if only the mover can safely take its cell."""


@helper
def fatal_cells(board: Board, usable: Cells, empty: Cells, turns: int) -> tuple[Cells, bool]:
    """The cells where a side would complete a line, and whether it can fill one in time at all."""
    fatal = NO_CELLS
    in_danger = False
    for index in range(board.line_count[0, 0]):
        line = board.lines[0, 0, index]
        live = (line & ~usable) == NO_CELLS
        fatal |= line if live & (popcount(line & empty) == 1) else NO_CELLS
        in_danger |= live & (popcount(line & empty) <= turns)
    return fatal & empty, in_danger


@helper
def weigh_cells(board: Board, ply: int, usable: Cells, empty: Cells, reserved: Cells) -> None:
    """Move ordering: avoid the mover's fullest lines, and save the cells that only it can take."""
    for cell in range(board.weight.shape[1]):
        board.weight[ply, cell] = 0
    while reserved:
        board.weight[ply, lsb(reserved)] -= _RESERVED
        reserved = clear_lsb(reserved)
    for index in range(board.line_count[0, 0]):
        line = board.lines[0, 0, index]
        if not line & ~usable:
            cells = line & empty
            missing = popcount(cells)
            weight = _FULL_LINE >> (missing + missing // 2)  # About a third for each cell missing.
            while cells:
                board.weight[ply, lsb(cells)] -= weight
                cells = clear_lsb(cells)


@kernel(SIGNATURE)
def attacker_wins(
    board: Board, table: Entries, attacker: Cells, defender: Cells, mode: int, turns: int, ply: int
) -> int:
    """YES if the attacker can win within `turns` turns, NO if not, or STOPPED if halted.

    The game ends on the defender's move, so it is the defender's turns that are counted.
    """
    if must_stop(board, ply):
        return STOPPED
    board.nodes += 1
    nodes_before = board.nodes
    attacking = (mode & ATTACKING) != 0
    failure = NO if attacking else YES

    empty = attacker & defender
    turns = min(turns, (popcount(empty) + (not attacking)) // 2)
    defender_fatal, in_danger = fatal_cells(board, defender, empty, turns)
    attacker_fatal, _ = fatal_cells(board, attacker, empty, 0)
    # A defender with no line to fill in time is safe whatever happens.
    if not in_danger:
        return NO
    moves = empty & ~(attacker_fatal if attacking else defender_fatal)
    if not moves:
        return failure

    key, _ = canonical(board, attacker, defender)
    if ply != ROOT:
        known, _ = probe(table, key, mode, turns)
        if known != UNKNOWN:
            return known

    moves = without_mirror_images(board, ply, attacker, defender, moves)
    reserved = defender_fatal if attacking else attacker_fatal
    weigh_cells(board, ply, attacker if attacking else defender, empty, reserved)
    tag = node_tag(board, ply, hash_key(key, mode)) if popcount(empty) > FEW_CELLS else ALONE
    is_first, answer = True, failure
    while moves and answer == failure:
        move = next_move(board, ply, tag, moves, is_first)
        is_first = False
        moves ^= move
        if attacking:
            answer = attacker_wins(
                board, table, attacker, defender ^ move, mode ^ BOTH, turns, ply + 1
            )
        else:
            answer = attacker_wins(
                board, table, attacker ^ move, defender, mode ^ BOTH, turns - 1, ply + 1
            )
        keep_root_move(board, ply, lsb(move))
    if answer != STOPPED:
        store(table, key, mode, turns, answer, ALL_CELLS, board.nodes - nodes_before)
    release_node(board, ply, tag, answer != STOPPED)
    if answer == STOPPED and should_restart(board, ply):
        return attacker_wins(board, table, attacker, defender, mode, turns, ply)
    return answer
