"""Runs a compiled search within a budget."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Protocol

from unbeatable.core.budget import Budget
from unbeatable.core.worker import run_beside
from unbeatable.kernels.question import (
    ANY_CELL,
    ATTACKING,
    DEFENDING,
    ROOT,
    STOPPED,
    YES,
    Board,
)
from unbeatable.kernels.table import Table, entry_type

_QUICK_NODES = 5_000
"""A few milliseconds. So short a search runs in the caller's thread."""


class Layout(Protocol):
    """One way to hold a board for a kernel."""

    board: Board
    key_words: int

    def set_up(self, attack: Sequence[int], defence: Sequence[int]) -> tuple[int, ...]:
        """Take in each side's cells, and return the kernel's arguments for that position."""


class Runner:
    """One kernel with its board and its table, which lasts from question to question."""

    def __init__(self, search: Callable[..., int], layout: Layout, memory: int) -> None:
        self._search = search
        self._layout = layout
        self._table = Table(entry_type(layout.key_words), memory)
        # Numba's first call with new types is slow. With no nodes allowed, this is only that.
        entries = self._table.ready(lambda: None)
        search(layout.board, entries, *layout.set_up((), ()), ATTACKING, 0, ROOT)

    def ask(
        self,
        attack: Sequence[int],
        defence: Sequence[int],
        attacking: bool,
        turns: int,
        budget: Budget,
        variant: int = 0,
    ) -> tuple[bool, int | None]:
        """Whether the attacker wins, and the mover's cell to get that answer, if it needs one.

        `variant` is any further bits of the mode that this kernel knows.
        """
        mode = (ATTACKING if attacking else DEFENDING) | variant
        question = (*self._layout.set_up(attack, defence), mode, turns, ROOT)
        answer = self._run(question, _QUICK_NODES, budget)
        restarts = 0
        while answer == STOPPED:
            # A restart repeats what the table has lost, so the runs must get longer to be sure
            # of an end.
            nodes = self._table.nodes_until_review or budget.node_limit
            answer = self._run(question, nodes + nodes * restarts // 8, budget)
            restarts += 1
        chosen = int(self._layout.board["chosen"])
        return answer == YES, None if chosen == ANY_CELL else chosen

    def _run(self, question: tuple[int, ...], nodes: int, budget: Budget) -> int:
        budget.check()
        board, entries = self._layout.board, self._table.ready(budget.check_time)
        return run_within(budget, nodes, board, partial(self._search, board, entries, *question))


def run_within(budget: Budget, nodes: int, board: Board, search: Callable[[], int]) -> int:
    """Run a kernel for so many nodes at most, and stop it if the budget's time runs out."""
    nodes = min(nodes, budget.node_limit - budget.nodes)
    board["nodes"], board["node_limit"], board["chosen"] = 0, nodes, ANY_CELL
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
