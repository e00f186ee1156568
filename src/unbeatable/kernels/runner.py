"""Runs a compiled search within a budget, in one thread or several."""

from collections.abc import Callable
from contextlib import suppress
from struct import Struct
from threading import Thread
from typing import TypeVar

import numpy as np

from unbeatable.core.budget import Budget
from unbeatable.core.worker import run_beside
from unbeatable.kernels.crew import Board, control_of_a_run

Answer = TypeVar("Answer")

_CONTROL = Struct("q" * len(control_of_a_run(0)))
"""Setting a record's fields by name would take longer than an easy search."""


class Runner:
    """The boards of a search's threads. Set up `board`, and the others get copies of it.

    A run of up to `quick_nodes` should take a few milliseconds, and stays in the caller's thread.
    """

    def __init__(self, board: Board, quick_nodes: int, threads: int = 1, memory: int = 0) -> None:
        # The further boards count against the memory limit, and may take a quarter of it.
        helpers = min(threads - 1, memory // 4 // board.itemsize)
        self.memory_left = memory - helpers * board.itemsize
        self._quick_nodes = quick_nodes
        self.boards = np.zeros(1 + helpers, board.dtype)
        self._bytes = self.boards.view(np.uint8).reshape(len(self.boards), -1)
        self._bytes[0] = np.frombuffer(board, np.uint8)
        start = board.dtype.fields["nodes"][1]
        self._control = self._bytes[0, start : start + _CONTROL.size].data.cast("q")
        self.board: Board = self.boards[0]

    def run(self, search: Callable[[int], Answer], nodes: int, budget: Budget) -> list[Answer]:
        """The answer of each thread, once one of them has finished or searched so many nodes.

        `search` is given the place of its thread's board in `boards`.
        """
        budget.check()
        nodes = min(nodes, budget.node_limit - budget.nodes)
        _CONTROL.pack_into(self._control, 0, *control_of_a_run(nodes))
        if nodes > self._quick_nodes:
            return self._run_beside(search, budget)
        answer = search(0)
        budget.nodes += self._control[0]
        return [answer]

    def _run_beside(self, search: Callable[[int], Answer], budget: Budget) -> list[Answer]:
        crew, before = self.boards, budget.nodes
        self._bytes[1:] = self._bytes[0]
        crew["member"], crew["crew_size"] = range(len(crew)), len(crew)
        halted, counts = crew["halted"], crew["nodes"]
        answers: list[Answer] = []

        def halt() -> None:
            halted[:] = True

        def work(member: int) -> None:
            try:
                answers.append(search(member))
            finally:
                halt()

        def lead() -> None:
            helpers = [Thread(target=work, args=[n], daemon=True) for n in range(1, len(crew))]
            with suppress(RuntimeError):  # The system may allow no more threads.
                for helper in helpers:
                    helper.start()
            work(0)
            for helper in filter(Thread.is_alive, helpers):
                helper.join()

        def watch() -> None:
            budget.nodes = before + int(counts.sum())
            budget.check_time()

        try:
            run_beside(lead, watch, halt)
        finally:
            budget.nodes = before + int(counts.sum())
        return answers
