"""Runs a compiled search within a budget."""

from collections.abc import Callable
from functools import partial

from unbeatable.core.budget import Budget
from unbeatable.core.worker import run_beside
from unbeatable.kernels.bits import Cells, word
from unbeatable.kernels.board import ATTACKING, DEFENDING, ROOT, STOPPED, Board
from unbeatable.kernels.table import YES, Table

_QUICK_NODES = 8_000
"""A few milliseconds. So short a search runs in the caller's thread."""


class Runner:
    """One kernel with its board and its table, which lasts from question to question."""

    def __init__(self, search: Callable[..., int], board: Board, memory: int) -> None:
        self._search = search
        self._board = board
        self._table = Table(memory)

    def ask(
        self, ours: Cells, theirs: Cells, attacking: bool, turns: int, budget: Budget
    ) -> tuple[bool, Cells]:
        """Whether the attacker wins, and the mover's way to get that answer, if it needs one."""
        mode = ATTACKING if attacking else DEFENDING
        question = (word(ours), word(theirs), mode, turns, ROOT)
        answer = self._run(question, _QUICK_NODES, budget)
        while answer == STOPPED:
            answer = self._run(question, budget.node_limit, budget)
        return answer == YES, int(self._board["chosen"])

    def _run(self, question: tuple[int, ...], nodes: int, budget: Budget) -> int:
        board, table = self._board, self._table
        budget.check()
        if table.nodes_until_full == 0:
            run_beside(table.grow, budget.report, stop=lambda: None)
        nodes = min(nodes, budget.node_limit - budget.nodes, table.nodes_until_full or nodes)
        board["nodes"], board["node_limit"] = 0, nodes
        search = partial(self._search, board, table.entries, *question)
        before = budget.nodes

        def watch() -> None:
            budget.nodes = before + int(board["nodes"])
            budget.check_time()

        def stop() -> None:
            board["node_limit"] = 0

        try:
            return search() if nodes <= _QUICK_NODES else run_beside(search, watch, stop)
        finally:
            budget.nodes = before + int(board["nodes"])
            table.count(int(board["nodes"]))
