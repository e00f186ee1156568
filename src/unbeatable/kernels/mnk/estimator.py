"""The `Estimator` for k in a row, on a board of any size: a selective alpha-beta search.

It tries only the most promising cells, but it follows threats past its depth: a forced block costs
no depth, and a line goes on for up to four more plies while the mover faces a fork.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, cast

from unbeatable.engine.budget import Budget
from unbeatable.engine.game import Game
from unbeatable.engine.rank import WIN, estimate_of_lead, shift_mate_score
from unbeatable.engine.search.prover import Estimate
from unbeatable.games.mnk import MNK
from unbeatable.kernels.intrinsics import word
from unbeatable.kernels.mnk.table import ATTACK, QUICK_NODES, hash_key
from unbeatable.kernels.mnk.wideboard import (
    BOARD_TYPE,
    Wideboard,
    answers_forks,
    count_forks,
    count_threats,
    make_move,
    pop_best_move,
    priority_of,
)
from unbeatable.kernels.parallel import ANY_CELL, ROOT, Board, Runner, is_out_of_budget
from unbeatable.kernels.pv import read_pv, update_pv
from unbeatable.kernels.target import from_dtype, helper, kernel, np, types

_MAX_PLY = 120
_THREAT_DEPTH = -4
"""A line of threats is followed until the remaining depth falls to this."""
_WIDTH, _ROOT_WIDTH = 9, 24
_WEIGHTS = np.array([0, 0, 216, 36, 6, 1])
"""These are the weights of a live line, indexed by the number of cells that it lacks."""
_HALF_WAY = 400
"""A lead of this size is reported as 0.5."""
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


class MnkEstimator:
    """The `Estimator` for one game of k in a row."""

    def __init__(self, game: MNK, memory: int) -> None:
        self._layout = Wideboard(game)
        self._runner = Runner(self._layout.new_board(), QUICK_NODES)
        table = np.zeros(min(1 << 19, memory // _ENTRY.itemsize), _ENTRY)
        self._pv = np.zeros((_MAX_PLY + 2, _MAX_PLY + 2), np.int16)
        self._root = partial(_alpha_beta, self._runner.board, table, self._pv, ATTACK)
        # Numba's first call with new types is slow. This makes it now, with no nodes allowed.
        self._root(0, 0, 0, ROOT)

    def search(self, position: Game[int], depth: int, budget: Budget) -> Iterator[Estimate[int]]:
        game, runner = cast(MNK, position), self._runner
        self._layout.set_up(runner.board, game._cells_of(game.turn), game._cells_of(-game.turn))
        (value,) = runner.run(
            lambda _: self._root(depth, -WIN, WIN, ROOT), budget.node_limit, budget
        )
        yield Estimate(depth, estimate_of_lead(value, _HALF_WAY), tuple(read_pv(self._pv)))


@helper
def _evaluate(board: Board, side: int) -> int:
    """Return the mover's lead in live lines. The mover's own lines count 1.5 times as much."""
    total = 0
    for missing in range(2, min(board.k, 5) + 1):
        lines = 3 * board.live[side, missing] - 2 * board.live[1 - side, missing]
        total += lines * _WEIGHTS[missing]
    return total // 2


@helper
def _score_moves(board: Board, side: int, ply: int, forks: int, only_threats: bool) -> None:
    """Move ordering: give each move a priority from the lines through it, or 0 to leave it out."""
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


_shift_mate_score: Callable[[int, int], int] = helper(shift_mate_score)


@kernel(types.int64(BOARD_TYPE, from_dtype(_ENTRY)[::1], types.int16[:, ::1], *[types.int64] * 5))
def _alpha_beta(
    board: Board, table: Any, pv: Any, side: int, depth: int, alpha: int, beta: int, ply: int
) -> int:
    """Fail-soft negamax for `side`. With v for its value in the searched tree, and r the result:

        r <= alpha         means  v <= r
        alpha < r < beta   means  v == r
        beta <= r          means  r <= v

    The result means nothing once the search is halted.
    """
    pv[ply, 0] = pv[ply + 1, 0] = ANY_CELL
    if is_out_of_budget(board) or not board.empty_count or ply >= _MAX_PLY:
        return 0
    board.nodes += 1

    # A line to complete, or else a fork when there is nothing to block, wins with no search.
    wins, cell = count_threats(board, side, 1)
    if wins:
        update_pv(pv, ply, cell)
        return WIN - ply

    blocks, cell = count_threats(board, 1 - side, 1)
    best = -(WIN - ply - 3)  # If no move answers a fork, the mover loses in four plies.
    width = 1
    hashed = hash_key(board.key, side + 1)
    entry = table[np.int64(hashed % word(len(table)))]
    if not blocks:
        own_forks, cell = count_forks(board, side, 2)
        if own_forks:
            update_pv(pv, ply, cell)
            return WIN - ply - 2
        if entry.hash == hashed and entry.depth >= depth and beta == alpha + 1:
            if _shift_mate_score(entry.low, -ply) >= beta:
                return _shift_mate_score(entry.low, -ply)
            if _shift_mate_score(entry.high, -ply) <= alpha:
                return _shift_mate_score(entry.high, -ply)

        # Quiescence: past the depth the mover may stand pat, and otherwise tries only threats.
        forks, _ = count_forks(board, 1 - side, 2)
        quiet = depth <= 0 and not forks
        if quiet or depth <= _THREAT_DEPTH:
            best = _evaluate(board, side)
            if best >= beta or depth <= _THREAT_DEPTH or not board.live[side, 2]:
                return best
        _score_moves(board, side, ply, forks, quiet)
        if entry.hash == hashed and board.priority[ply, entry.cell]:
            board.priority[ply, entry.cell] = priority_of(board, entry.cell, _FIRST)
        width = board.size if forks else _ROOT_WIDTH if ply == ROOT else _WIDTH
        cell = pop_best_move(board, ply)

    # Forward pruning: only the best `width` moves are searched. A forced block costs no depth.
    best_cell, tried = cell, 0
    below = depth if blocks else depth - 1
    if blocks or ply == ROOT:
        best = -WIN
    while cell != ANY_CELL:
        floor = max(alpha, best)
        make_move(board, side, cell, 1)
        value = beta
        if tried and beta > floor + 1:  # Principal variation search: a null window first.
            value = -_alpha_beta(board, table, pv, 1 - side, below, -floor - 1, -floor, ply + 1)
        if value > floor:
            value = -_alpha_beta(board, table, pv, 1 - side, below, -beta, -floor, ply + 1)
        make_move(board, side, cell, -1)
        if value > best:
            best, best_cell = value, cell
            update_pv(pv, ply, cell)
        tried += 1
        cell = pop_best_move(board, ply) if tried < width and best < beta else ANY_CELL

    if not is_out_of_budget(board) and tried:
        entry.hash, entry.depth, entry.cell = hashed, depth, best_cell
        entry.low = _shift_mate_score(best, ply) if best > alpha else -WIN
        entry.high = _shift_mate_score(best, ply) if best < beta else WIN
    return best
