"""Picks the search for a position."""

from collections.abc import Callable, Hashable
from functools import partial
from typing import Any

from unbeatable.core.budget import Budget, checked_memory
from unbeatable.core.game import Game, Move
from unbeatable.core.prover import Prover
from unbeatable.core.worker import run_beside
from unbeatable.games.grid import EMPTY
from unbeatable.games.mnk import MNK, Misere
from unbeatable.search.alphabeta import AlphaBeta
from unbeatable.solver.compiled import MAX_CELLS, CompiledLines

_FEW_EMPTY_CELLS = 9
"""Plain Python finishes such a board before Numba could load."""


class Provers:
    """Keeps the last search, so that its table serves the next position of the same game."""

    def __init__(self, memory: float) -> None:
        self._memory = checked_memory(memory)
        self._kind: Hashable = None
        self._prover: Prover[Any] | None = None

    def pick(self, position: Game[Move], budget: Budget) -> Prover[Move]:
        rules = type(position), position.game_name
        if self._prover and self._kind == (rules, True):
            return self._prover
        compiled = self._compiled(position)
        kind = rules, compiled is not None
        if self._prover is None or self._kind != kind:
            self._prover = None  # Free the old table before the new one is made.
            if compiled:
                with budget.off_the_clock():
                    self._prover = run_beside(compiled, budget.report)
            else:
                self._prover = AlphaBeta(self._memory)
            self._kind = kind
        return self._prover

    def _compiled(self, position: Game[Any]) -> Callable[[], Prover[int]] | None:
        # The type must match exactly: a subclass may have other rules.
        if (
            isinstance(position, MNK)
            and type(position) in (MNK, Misere)
            and position.grid.size <= MAX_CELLS
            and position.cells.count(EMPTY) > _FEW_EMPTY_CELLS
            and position.outcome() is None
        ):
            return partial(CompiledLines, position, self._memory)
        return None
