"""Picks the searches for a position."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from unbeatable.core.budget import Budget
from unbeatable.core.estimator import Estimator
from unbeatable.core.game import Game, Move
from unbeatable.core.limits import checked_memory, checked_threads
from unbeatable.core.prover import Prover
from unbeatable.core.rules import WIDEST_MARGIN
from unbeatable.core.tactical import Tactical
from unbeatable.core.worker import run_beside
from unbeatable.search.deepening import Deepening
from unbeatable.search.general import GeneralProver
from unbeatable.search.selective import Selective
from unbeatable.solver.compiled.choice import kit_of

Search = TypeVar("Search")

_MOST_FOR_ESTIMATES = 48_000_000


class Searches:
    """Keeps the last game's searches, so that their tables serve its next position."""

    def __init__(self, memory: float, threads: int | None) -> None:
        self._threads = checked_threads(threads)
        self._estimate_memory = min(checked_memory(memory) // 4, _MOST_FOR_ESTIMATES)
        self._memory = checked_memory(memory) - self._estimate_memory
        self._rules: tuple[type, str, int] | None = None
        self._begin(1)

    def _begin(self, max_score: int) -> None:
        self._max_score = max_score
        self._prover: Prover[Any] | None = None
        self._is_compiled = False
        self._deepening: Deepening[Any] | None = None
        self._player: Estimator[Any] | None = None

    def turn_to(self, position: Game[Any]) -> bool:
        """Get ready for a position, and return whether its game is not the last one."""
        rules = type(position), position.game_name, position.max_score
        changed = rules != self._rules
        if changed:
            self._rules = rules
            self._begin(position.max_score)
        return changed

    def allow_margins(self) -> None:
        """Drop what was proved on the belief that no win is by more than 1."""
        self._begin(WIDEST_MARGIN)

    def forget(self) -> None:
        self._rules = None

    def prover(self, position: Game[Move], budget: Budget) -> Prover[Move]:
        if not self._is_compiled and (make := kit_of(position).prover(position)):
            self._prover = None  # Free the old table before the new one is made.
            self._prover = _loaded(partial(make, position, self._memory, self._threads), budget)
            self._is_compiled = True
        prover: Prover[Any] = self._prover or GeneralProver(position, self._max_score, self._memory)
        self._prover = prover
        return prover

    def deepening(self, position: Game[Move]) -> Deepening[Move]:
        if not self._deepening:
            kind = Selective if isinstance(position, Tactical) else Deepening
            self._deepening = kind(position, self._max_score, self._estimate_memory)
        return self._deepening

    def estimator(self, position: Game[Any], budget: Budget) -> Estimator[Any]:
        if not (make := kit_of(position).player(position)):
            return self.deepening(position)
        if not self._player:
            self._player = _loaded(partial(make, position, self._estimate_memory), budget)
        return self._player


def _loaded(load: Callable[[], Search], budget: Budget) -> Search:
    with budget.off_the_clock():
        return run_beside(load, budget.report)
