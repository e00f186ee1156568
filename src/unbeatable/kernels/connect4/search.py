"""Exact search for Connect Four: can the side to move reach a score?

The answer is a bound. If it meets the target, the mover gets at least that much; if not, no move
gets more.
"""

import numba

from unbeatable.kernels.bits import Cells, count, first, lowest, rest, word
from unbeatable.kernels.compiler import kernel
from unbeatable.kernels.connect4.board import BOARD_TYPE, ONE, safe_moves, threats_of, unmirrored
from unbeatable.kernels.connect4.entries import (
    BUCKET_TYPE,
    HIGHEST,
    Bucket,
    bucket_of,
    hash_of,
    look_up,
    store,
)
from unbeatable.kernels.connect4.follow_up import sure_score
from unbeatable.kernels.connect4.ordering import LineSet, place_weight, threat_weight
from unbeatable.kernels.crew import (
    ALONE,
    ROOT,
    Board,
    heaviest,
    leave,
    must_stop,
    next_move,
    resumes,
    settled,
    tag_of,
)
from unbeatable.kernels.pointers import prefetch

STOPPED = 99

_FEW_CELLS = 20
"""Threads share out only the nodes that have more empty cells than this."""


@kernel(numba.int64(BOARD_TYPE, BUCKET_TYPE, *[numba.uint64] * 6, numba.int64, numba.int64))
def bound(
    board: Board,
    table: Bucket,
    stones: Cells,
    taken: Cells,
    threats: Cells,
    dangers: Cells,
    own: LineSet,
    rival: LineSet,
    target: int,
    ply: int,
) -> int:
    """The bound, or STOPPED. The mover has a safe move, and can't win at once.

    `stones`, `threats` and `own` are the mover's; `dangers` and `rival` are the other side's.
    """
    if must_stop(board, ply):
        return STOPPED
    board.nodes += 1
    nodes_before = board.nodes
    empty: int = board.size - count(taken)
    others = stones ^ taken
    moves = safe_moves(board, taken, dangers)

    # Neither side wins with its next move.
    worst, best = -(max(empty - 2, 0) >> 1), empty - 1 >> 1
    if worst >= target:
        return settled(board, ply, first(moves), worst)
    if best < target:
        return best

    # A forced move is not worth an entry, nor the wait for one.
    is_forced = not rest(moves)
    hashed = word(0)
    if not is_forced:
        hashed = hash_of(board, stones, taken, empty)
        low, high = look_up(board, table, hashed)
        if low >= target and ply != ROOT:
            return low
        if high < target:
            return high
        moves = unmirrored(board, stones, taken, empty, moves)
        cells = moves
        while cells:
            child = hash_of(board, others, taken | lowest(cells), empty - 1)
            board.hashes[ply, first(cells)] = child
            prefetch(bucket_of(board, table, child))
            cells = rest(cells)

    # Look at every move before searching any, since one may settle the matter at a glance.
    cells = moves
    while cells:
        cell, move = first(cells), lowest(cells)
        made = threats_of(board, stones | move, taken | move)
        if not safe_moves(board, taken | move, made):
            return settled(board, ply, cell, best)
        sure = sure_score(board, stones | move, taken | move, made, empty & 1 == 1)
        if sure >= target:
            return settled(board, ply, cell, sure)
        board.threats[ply, cell] = made
        live = made & ~(dangers << ONE)
        board.weight[ply, cell] = threat_weight(board, move, taken, empty, threats, live)
        board.weight[ply, cell] += place_weight(board, cell, empty, own, rival)
        cells = rest(cells)

    value, untried, tag = -HIGHEST, moves, ALONE
    if not is_forced:
        cells = moves
        while cells:
            low, high = look_up(board, table, board.hashes[ply, first(cells)])
            if -high >= target:
                return settled(board, ply, first(cells), -high)
            if -low < target:
                value, untried = max(value, -low), untried ^ lowest(cells)
            cells = rest(cells)
        if empty > _FEW_CELLS:
            tag = tag_of(board, ply, hashed + word(target << 8))

    is_first = tag == ALONE or bool(heaviest(board, ply, moves) & untried)
    while untried and value < target:
        move = next_move(board, ply, tag, untried, is_first)
        cell, untried, is_first = first(move), untried ^ move, False
        reply = bound(
            board,
            table,
            others,
            taken | move,
            dangers & ~move,
            board.threats[ply, cell],
            rival,
            own | board.lines[cell],
            1 - target,
            ply + 1,
        )
        value = STOPPED if reply == STOPPED else settled(board, ply, cell, max(value, -reply))

    if value != STOPPED and not is_forced:
        low, high = (value, HIGHEST) if value >= target else (-HIGHEST, value)
        store(board, table, hashed, low, high, board.nodes - nodes_before)
    leave(board, ply, tag, value != STOPPED)
    if value == STOPPED and resumes(board, ply):
        return bound(board, table, stones, taken, threats, dangers, own, rival, target, ply)
    return value
