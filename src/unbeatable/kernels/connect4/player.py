"""A depth-limited search for Connect Four. It gives estimates, never proofs."""

import numba

from unbeatable.core.budget import Budget
from unbeatable.core.estimator import WIN, score_of_lead
from unbeatable.kernels.bits import Cells, count, first, lowest, rest
from unbeatable.kernels.compiler import helper, kernel
from unbeatable.kernels.connect4.board import (
    BOARD_TYPE,
    ONE,
    new_board,
    playable,
    safe_moves,
    threats_of,
)
from unbeatable.kernels.connect4.follow_up import sure_score
from unbeatable.kernels.connect4.ordering import (
    lines_touching,
    own_rows,
    place_weight,
    threat_weight,
)
from unbeatable.kernels.crew import ANY_CELL, ROOT, Board, heaviest, is_spent
from unbeatable.kernels.runner import Runner

_HALF_WAY = 60
"""The lead that is reported as 0.5."""
_SURE = 2_000
_LAST_BEST = 1_000


class Looker:
    def __init__(self, columns: int, rows: int) -> None:
        self._stride = rows + 1
        self._runner = Runner(new_board(columns, rows), 0)
        _value(self._runner.board, 0, 0, 0, 0, 0, ROOT)  # See `Solver`.

    def look(
        self, stones: Cells, taken: Cells, depth: int, budget: Budget
    ) -> tuple[float, tuple[int, ...]]:
        """The score for the side to move, from -1 to 1 unless it is a win's, and the best line."""
        runner = self._runner
        question = runner.board, stones, taken, depth, -WIN, WIN, ROOT
        (value,) = runner.run(lambda _: _value(*question), budget.node_limit, budget)
        cells = runner.board["line"][ROOT].tolist()
        score = score_of_lead(value, _HALF_WAY)
        return score, tuple(cell // self._stride for cell in cells[: cells.index(ANY_CELL)])


@helper
def _prospects(board: Board, stones: Cells, others: Cells, threats: Cells, rows: Cells) -> int:
    """A side's threats, most of all on its own rows, and its stones in each line that is open."""
    total = 8 * count(threats) + 16 * count(threats & rows) + 40 * count(threats & threats >> ONE)
    shut = lines_touching(board, others)
    while stones:
        total += count(board.lines[first(stones)] & ~shut)
        stones = rest(stones)
    return total


@helper
def _standing(board: Board, stones: Cells, taken: Cells, threats: Cells, dangers: Cells) -> int:
    empty, others = board.size - count(taken), stones ^ taken
    rows = own_rows(board, empty)
    # A threat right above one of the other side's is never reached.
    lead = _prospects(board, stones, others, threats & ~(dangers << ONE), rows)
    lead -= _prospects(board, others, stones, dangers & ~(threats << ONE), ~rows)
    sure = sure_score(board, others, taken, dangers, empty & 1 == 0)
    return lead - _SURE if sure > 0 else min(lead, 0) if sure == 0 else lead


@helper
def _keep_line(board: Board, ply: int, cell: int) -> None:
    board.line[ply, 0] = cell
    for index in range(board.size):
        board.line[ply, index + 1] = board.line[ply + 1, index]
        if board.line[ply + 1, index] == ANY_CELL:
            break


@kernel(numba.int64(BOARD_TYPE, numba.uint64, numba.uint64, *[numba.int64] * 4))
def _value(
    board: Board, stones: Cells, taken: Cells, depth: int, alpha: int, beta: int, ply: int
) -> int:
    """The value for the side to move. It means nothing once the search is stopped."""
    last_best = board.line[ply, 0]
    board.line[ply, 0] = board.line[ply + 1, 0] = ANY_CELL
    if is_spent(board) or taken == board.cells:
        return 0
    board.nodes += 1
    others, legal = stones ^ taken, playable(board, taken)
    threats, dangers = threats_of(board, stones, taken), threats_of(board, others, taken)
    if legal & threats:
        _keep_line(board, ply, first(legal & threats))
        return WIN - ply
    moves = safe_moves(board, taken, dangers)
    if not moves:
        _keep_line(board, ply, first(legal & dangers or legal))
        return -(WIN - ply - 1)
    if rest(moves):  # A forced move costs no depth.
        if depth <= 0:
            return _standing(board, stones, taken, threats, dangers)
        depth -= 1

    empty, cells = board.size - count(taken), moves
    own, rival = lines_touching(board, stones), lines_touching(board, others)
    while cells:
        cell, move = first(cells), lowest(cells)
        made = threats_of(board, stones | move, taken | move)
        board.weight[ply, cell] = threat_weight(board, move, taken, empty, threats, made)
        board.weight[ply, cell] += place_weight(board, cell, empty, own, rival)
        board.weight[ply, cell] += _LAST_BEST * (cell == last_best and ply == ROOT)
        cells = rest(cells)

    best = -WIN
    while moves and best < beta:
        move = heaviest(board, ply, moves)
        moves ^= move
        value = -_value(board, others, taken | move, depth, -beta, -max(alpha, best), ply + 1)
        if value > best:
            best = value
            _keep_line(board, ply, first(move))
    return best
