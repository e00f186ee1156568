"""A depth-limited search for k in a row on a big board. It gives estimates, never proofs.

It tries only the most promising cells, but it follows threats past its depth: a forced block
costs no depth, and a line does not end while a fork hangs over it.
"""

from collections.abc import Sequence
from typing import Any

import numba
import numpy as np

from unbeatable.core.budget import Budget
from unbeatable.core.estimator import HIGHEST_ESTIMATE, WIN, score_of_lead
from unbeatable.kernels.bits import word
from unbeatable.kernels.compiler import helper, kernel
from unbeatable.kernels.crew import ANY_CELL, ROOT, Board, is_spent
from unbeatable.kernels.lines.asker import QUICK_NODES
from unbeatable.kernels.lines.entries import scrambled
from unbeatable.kernels.lines.question import ATTACK
from unbeatable.kernels.lines.threats import (
    answers_forks,
    next_move,
    priority_of,
    survey_forks,
    threats,
)
from unbeatable.kernels.lines.wideboard import BOARD_TYPE, Wideboard, mark
from unbeatable.kernels.runner import Runner

_MAX_PLY = 120
_THREAT_DEPTH = -4
"""How far past its depth a line of threats is followed."""
_WIDTH, _ROOT_WIDTH = 9, 24
_WEIGHTS = np.array([0, 0, 216, 36, 6, 1])
"""A live line's worth, by the cells that it lacks."""
_HALF_WAY = 400
"""The lead that is reported as 0.5."""
_FIRST = 1 << 40

_ENTRY = np.dtype(
    [
        ("hash", np.uint64),
        ("low", np.int32),
        ("high", np.int32),
        ("depth", np.int32),
        ("cell", np.int32),
    ]
)


class Looker:
    def __init__(self, layout: Wideboard, memory: int) -> None:
        self._layout = layout
        self._runner = Runner(layout.new_board(), QUICK_NODES)
        self._entries = np.zeros(min(1 << 19, memory // _ENTRY.itemsize), _ENTRY)
        self._lines = np.zeros((_MAX_PLY + 2, _MAX_PLY + 2), np.int16)
        # A first call, for the reason given in `Asker`.
        _value(self._runner.board, self._entries, self._lines, ATTACK, 0, 0, 0, ROOT)

    def look(
        self, own: Sequence[int], rival: Sequence[int], depth: int, budget: Budget
    ) -> tuple[float, tuple[int, ...]]:
        """The score for the side to move, from -1 to 1 unless it is a win's, and the best line."""
        self._layout.set_up(self._runner.board, own, rival)
        question = self._runner.board, self._entries, self._lines, ATTACK, depth, -WIN, WIN, ROOT
        (value,) = self._runner.run(lambda _: _value(*question), budget.node_limit, budget)
        cells = self._lines[ROOT].tolist()
        score = score_of_lead(value, _HALF_WAY)
        return score, tuple(cells[: cells.index(ANY_CELL)])


@helper
def _standing(board: Board, side: int) -> int:
    """The mover's lines count for half as much again, since they can grow first."""
    total = 0
    for missing in range(2, min(board.k, 5) + 1):
        lines = 3 * board.live[side, missing] - 2 * board.live[1 - side, missing]
        total += lines * _WEIGHTS[missing]
    return total // 2


@helper
def _rank_moves(board: Board, side: int, ply: int, forks: int, only_threats: bool) -> None:
    priority = board.priority[ply]
    priority[:] = 1
    for missing in range(2, min(board.k, 5) + 1):
        for cell in range(board.size):
            lines = (
                3 * board.through[side, missing, cell] + 2 * board.through[1 - side, missing, cell]
            )
            priority[cell] += lines * _WEIGHTS[missing]
    for cell in range(board.size):
        wanted = (board.empty[cell] != 0) & ((ply != ROOT) | (not board.mirrored[cell]))
        if forks and ply != ROOT:
            wanted &= answers_forks(board, side, cell, forks)
        elif only_threats:
            wanted &= board.through[side, 2, cell] > 0
        priority[cell] = priority_of(board, cell, priority[cell]) if wanted else 0


@helper
def _keep_line(lines: Any, ply: int, cell: int) -> None:
    lines[ply, 0] = cell
    for index in range(_MAX_PLY):
        lines[ply, index + 1] = lines[ply + 1, index]
        if lines[ply + 1, index] == ANY_CELL:
            break


@helper
def _shifted(value: int, plies: int) -> int:
    """A win's distance is from the root in the search, and from its own position in the table."""
    return value + plies * ((value > HIGHEST_ESTIMATE) - (value < -HIGHEST_ESTIMATE))


@kernel(
    numba.int64(BOARD_TYPE, numba.from_dtype(_ENTRY)[::1], numba.int16[:, ::1], *[numba.int64] * 5)
)
def _value(
    board: Board, table: Any, lines: Any, side: int, depth: int, alpha: int, beta: int, ply: int
) -> int:
    """The value for `side`, who is to move. It means nothing once the nodes have run out."""
    lines[ply, 0] = lines[ply + 1, 0] = ANY_CELL
    if is_spent(board) or not board.empty_count or ply >= _MAX_PLY:
        return 0
    board.nodes += 1
    wins, cell = threats(board, side, 1)
    if wins:
        _keep_line(lines, ply, cell)
        return WIN - ply

    blocks, cell = threats(board, 1 - side, 1)
    best, width, hashed = -(WIN - ply - 3), 1, scrambled(board.key, side + 1)
    entry = table[np.int64(hashed % word(len(table)))]
    if not blocks:
        own_forks, cell = survey_forks(board, side, 2)
        if own_forks:
            _keep_line(lines, ply, cell)
            return WIN - ply - 2
        if entry.hash == hashed and entry.depth >= depth and beta == alpha + 1:
            if _shifted(entry.low, -ply) >= beta:
                return _shifted(entry.low, -ply)
            if _shifted(entry.high, -ply) <= alpha:
                return _shifted(entry.high, -ply)
        forks, _ = survey_forks(board, 1 - side, 2)
        quiet = depth <= 0 and not forks
        if quiet or depth <= _THREAT_DEPTH:
            best = _standing(board, side)
            if best >= beta or depth <= _THREAT_DEPTH or not board.live[side, 2]:
                return best
        _rank_moves(board, side, ply, forks, quiet)
        if entry.hash == hashed and board.priority[ply, entry.cell]:
            board.priority[ply, entry.cell] = priority_of(board, entry.cell, _FIRST)
        width = board.size if forks else _ROOT_WIDTH if ply == ROOT else _WIDTH
        cell = next_move(board, ply)

    best_cell, tried, below = cell, 0, depth if blocks else depth - 1
    if blocks or ply == ROOT:
        best = -WIN
    while cell != ANY_CELL:
        floor = max(alpha, best)
        mark(board, side, cell, 1)
        value = beta
        if tried and beta > floor + 1:
            value = -_value(board, table, lines, 1 - side, below, -floor - 1, -floor, ply + 1)
        if value > floor:
            value = -_value(board, table, lines, 1 - side, below, -beta, -floor, ply + 1)
        mark(board, side, cell, -1)
        if value > best:
            best, best_cell = value, cell
            _keep_line(lines, ply, cell)
        tried += 1
        cell = next_move(board, ply) if tried < width and best < beta else ANY_CELL

    if not is_spent(board) and tried:
        entry.hash, entry.depth, entry.cell = hashed, depth, best_cell
        entry.low = _shifted(best, ply) if best > alpha else -WIN
        entry.high = _shifted(best, ply) if best < beta else WIN
    return best
