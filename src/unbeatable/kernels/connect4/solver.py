"""Finds a Connect Four position's score and its line, one question to the search at a time."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numba

from unbeatable.core.budget import Budget
from unbeatable.kernels.bits import Cells, count, first, only
from unbeatable.kernels.compiler import helper, kernel
from unbeatable.kernels.connect4.board import (
    BOARD_TYPE,
    has_four,
    new_board,
    playable,
    safe_moves,
    threats_of,
)
from unbeatable.kernels.connect4.entries import BUCKET_TYPE, Bucket, new_table, opened
from unbeatable.kernels.connect4.ordering import lines_touching
from unbeatable.kernels.connect4.search import STOPPED, bound
from unbeatable.kernels.crew import ANY_CELL, ROOT, Board
from unbeatable.kernels.runner import Runner
from unbeatable.kernels.table import Entries

_QUICK_NODES = 1 << 15

_EARLY_NODES, _EARLY_SHARE, _LATE_SHARE = 1 << 13, 8, 32
"""A run spends an eighth of its nodes on a quick win or loss; a long run, a smaller share."""


class Solver:
    """The search for one size of board, with a table that lasts from position to position."""

    def __init__(self, columns: int, rows: int, memory: int, threads: int) -> None:
        self._stride = rows + 1
        self._runner = Runner(new_board(columns, rows), _QUICK_NODES, threads, memory)
        self._table = new_table(self._runner.memory_left)
        # Numba's first call with new types is slow. With no nodes allowed, this is only that.
        _narrow(self._runner.boards, self._table.entries, 0, 0, 0, 0, 0, 0, 0)
        _follow(self._runner.boards, self._table.entries, 0, 0, 0, 0)

    def narrow(
        self, stones: Cells, taken: Cells, low: int, high: int, window: range, budget: Budget
    ) -> Iterator[tuple[int, int, int | None]]:
        """Ever closer bounds on the score, until they answer each target in `window`.

        With each pair comes the column that gets the low bound, if that has risen.
        """
        runner, table, restarts = self._runner, self._table, 0
        least, most = window.start, window.stop - 1
        while low < high and low < most and least <= high:
            entries = table.ready(budget)
            search = partial(_narrow, runner.boards, entries, stones, taken, low, high, least, most)
            column, nodes = None, self._nodes_to_run(restarts, budget)
            for new_low, new_high, cell in runner.run(search, nodes, budget):
                if new_low > low:
                    low, column = new_low, cell // self._stride
                if new_high < high:
                    high = new_high
            restarts += 1
            yield low, high, column

    def line(self, stones: Cells, taken: Cells, score: int, budget: Budget) -> Iterator[int]:
        """The columns of best play to the end, from a position with this score."""
        runner, table, restarts, ended = self._runner, self._table, 0, 0
        while not ended:
            search = partial(_follow, runner.boards, table.ready(budget), stones, taken, score)
            ended, length, member = max(
                runner.run(search, self._nodes_to_run(restarts, budget), budget)
            )
            restarts += 1
            for cell in runner.boards["line"][member, 0, :length].tolist():
                yield cell // self._stride
                stones, taken, score = stones ^ taken, taken | 1 << cell, -score

    def _nodes_to_run(self, restarts: int, budget: Budget) -> int:
        """Most questions need no threads. After that, each run doubles the work so far."""
        if not restarts:
            return _QUICK_NODES // 8
        return min(budget.nodes, self._table.nodes_to_run(restarts, budget))


@helper
def _ask(board: Board, table: Bucket, stones: Cells, taken: Cells, target: int) -> tuple[int, int]:
    """A bound for any unfinished position, and the cell that gets it if it meets the target."""
    empty, moves, others = board.size - count(taken), playable(board, taken), stones ^ taken
    threats, dangers = threats_of(board, stones, taken), threats_of(board, others, taken)
    if moves & threats:
        return empty + 1 >> 1, first(moves & threats)
    if not safe_moves(board, taken, dangers):
        return -(empty >> 1), first(moves & dangers if moves & dangers else moves)
    own, rival = lines_touching(board, stones), lines_touching(board, others)
    value = bound(board, table, stones, taken, threats, dangers, own, rival, target, ROOT)
    return value, board.chosen


# Arrays pass from Python ten times faster than records do.
_POSITION = BOARD_TYPE[::1], BUCKET_TYPE[::1], numba.uint64, numba.uint64


@kernel(numba.types.UniTuple(numba.int64, 3)(*_POSITION, *[numba.int64] * 5))
def _narrow(
    boards: Any,
    entries: Entries,
    stones: Cells,
    taken: Cells,
    low: int,
    high: int,
    least: int,
    most: int,
    member: int,
) -> tuple[int, int, int]:
    """The bounds after asking for targets from `least` to `most`, and a cell if `low` has risen.

    A quick win or loss is cheap to ask about, and may stand beside lines that are very dear, so
    those come first for a while. Then the targets go outwards from a draw, where most scores are.
    """
    board = boards[member]
    table, limit, proof = opened(board, entries), board.node_limit, ANY_CELL
    early = min(limit // _EARLY_SHARE, max(_EARLY_NODES, limit // _LATE_SHARE))
    for is_early in (True, False):
        board.node_limit = early if is_early else limit
        while max(low + 1, least) <= min(high, most):
            if is_early and least < most:
                target = high if high >= -low else low + 1
            else:
                target = min(max(1, low + 1, least), high, most)
            value, cell = _ask(board, table, stones, taken, target)
            if value == STOPPED:
                break
            if value >= target:
                low, proof = value, cell
            else:
                high = value
    return low, high, proof


@kernel(numba.types.UniTuple(numba.int64, 3)(*_POSITION, numba.int64, numba.int64))
def _follow(
    boards: Any, entries: Entries, stones: Cells, taken: Cells, score: int, member: int
) -> tuple[int, int, int]:
    """Put best play in `line`. Return whether it ends the game, its length, and `member`."""
    board = boards[member]
    table, length = opened(board, entries), 0
    while taken != board.cells and not has_four(board, stones ^ taken):
        value, cell = _ask(board, table, stones, taken, score)
        if value == STOPPED:
            return 0, length, member
        board.line[0, length] = cell
        stones, taken, score, length = stones ^ taken, taken | only(cell), -score, length + 1
    return 1, length, member
