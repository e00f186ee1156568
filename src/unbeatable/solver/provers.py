"""Picks the search for a position."""

from functools import partial
from typing import Any

from unbeatable.core.budget import Budget, checked_memory
from unbeatable.core.game import Game, Move
from unbeatable.core.prover import Prover
from unbeatable.core.worker import run_beside
from unbeatable.search.alphabeta import AlphaBeta
from unbeatable.solver.compiled import CompiledLines, wants_a_kernel


class Provers:
    """Keeps the last search, so that its table serves the next position of the same game."""

    def __init__(self, memory: float) -> None:
        self._memory = checked_memory(memory)
        self._rules: tuple[type, str] | None = None
        self._prover: Prover[Any] | None = None

    def pick(self, position: Game[Move], budget: Budget) -> Prover[Move]:
        rules = type(position), position.game_name
        if rules != self._rules:
            self._rules, self._prover = rules, None
        if wants_a_kernel(position) and not isinstance(self._prover, CompiledLines):
            self._prover = None  # Free the old table before the new one is made.
            with budget.off_the_clock():
                load = partial(CompiledLines, position, self._memory)
                self._prover = run_beside(load, budget.report)
        prover: Prover[Any] = self._prover or AlphaBeta(self._memory)
        self._prover = prover
        return prover
