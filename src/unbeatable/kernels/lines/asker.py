"""Puts questions to one of the searches for k in a row."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import count
from typing import Any, Protocol

from unbeatable.core.budget import Budget
from unbeatable.kernels.crew import ANY_CELL, ROOT, Board
from unbeatable.kernels.lines.entries import new_table
from unbeatable.kernels.lines.question import ATTACKING, DEFENDING, STOPPED, YES
from unbeatable.kernels.runner import Runner

QUICK_NODES = 4_000


class Layout(Protocol):
    """One way to hold a board for a kernel."""

    key_words: int

    def new_board(self) -> Board: ...

    def set_up(
        self, board: Board, attack: Sequence[int], defence: Sequence[int]
    ) -> tuple[int, ...]:
        """Take in each side's cells, and return the kernel's arguments for that position."""


class Asker:
    """One kernel with its boards and its table, which lasts from question to question."""

    def __init__(
        self, search: Callable[..., int], layout: Layout, memory: int, threads: int
    ) -> None:
        self._search = search
        self._layout = layout
        self._runner = Runner(layout.new_board(), QUICK_NODES, threads, memory)
        self._table = new_table(layout.key_words, self._runner.memory_left)
        # Numba's first call with new types is slow. With no nodes allowed, this is only that.
        board = self._runner.board
        search(board, self._table.entries, *layout.set_up(board, (), ()), ATTACKING, 0, ROOT)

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
        question = (*self._layout.set_up(self._runner.board, attack, defence), mode, turns, ROOT)
        for runs in count():
            search = partial(self._answer, (self._table.ready(budget), *question))
            nodes = self._table.nodes_to_run(runs - 1, budget) if runs else QUICK_NODES
            answer, cell = min(self._runner.run(search, nodes, budget))
            if answer != STOPPED:
                break
        return answer == YES, None if cell == ANY_CELL else cell

    def _answer(self, arguments: tuple[Any, ...], member: int) -> tuple[int, int]:
        board = self._runner.boards[member]
        return self._search(board, *arguments), int(board["chosen"])
