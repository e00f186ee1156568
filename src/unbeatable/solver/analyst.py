"""The way in to every search: it vets the game, and names the game's faults as the game's."""

from collections.abc import Callable
from typing import TypeVar

from unbeatable.core.blame import blaming_the_game
from unbeatable.core.budget import Budget
from unbeatable.core.collector import young_collections_only
from unbeatable.core.errors import GameError
from unbeatable.core.game import Game, Move
from unbeatable.core.limits import checked_depth
from unbeatable.core.rules import UndeclaredMarginError
from unbeatable.solver.analysis import Analysis
from unbeatable.solver.searches import Searches
from unbeatable.solver.vetting import require_a_position, survey

Answer = TypeVar("Answer")
Watcher = Callable[[Budget], None]


class Analyst:
    def __init__(
        self, memory: float, threads: int | None = None, watcher: Watcher | None = None
    ) -> None:
        self._searches = Searches(memory, threads)
        self._watcher = watcher

    def work(
        self,
        job: Callable[[Analysis[Move]], Answer],
        position: Game[Move],
        time: float | None,
        depth: int | None,
    ) -> Answer:
        """Run a job on a fresh analysis of the position, with the clock running."""
        require_a_position(position)
        budget, searches = Budget(time, self._watcher), self._searches
        checked_depth(depth)
        try:
            with blaming_the_game(), young_collections_only():
                try:
                    if searches.turn_to(position):
                        survey(position, position.max_score, budget)
                    return job(Analysis(position, searches, budget, depth))
                except UndeclaredMarginError:
                    searches.allow_margins()
                    return job(Analysis(position, searches, budget, depth))
        except GameError:
            searches.forget()
            raise
