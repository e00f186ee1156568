"""The way in to every search: it vets the game, and names the game's faults as the game's."""

from collections.abc import Callable
from typing import Any, TypeVar

from unbeatable.core.blame import blaming_the_game
from unbeatable.core.budget import Budget, checked_depth
from unbeatable.core.collector import young_collections_only
from unbeatable.core.contract import check_members, is_ours, some_positions
from unbeatable.core.errors import GameError
from unbeatable.core.game import Game, Move
from unbeatable.core.rules import UndeclaredMarginError
from unbeatable.solver.analysis import Analysis
from unbeatable.solver.searches import Searches

Answer = TypeVar("Answer")
Watcher = Callable[[Budget], None]


class Analyst:
    def __init__(
        self, memory: float, threads: int | None = None, watcher: Watcher | None = None
    ) -> None:
        self._searches = Searches(memory, threads)
        self.watcher = watcher

    def work(
        self,
        job: Callable[[Analysis[Move]], Answer],
        position: Game[Move],
        time: float | None,
        depth: int | None,
    ) -> Answer:
        """Run a job on a fresh analysis of the position, with the clock running."""
        require_a_position(position)
        budget, searches = Budget(time, self.watcher), self._searches
        checked_depth(depth)
        try:
            with blaming_the_game(), young_collections_only():
                try:
                    if searches.turn_to(position) and not is_ours(position):
                        survey(position, position.max_score, budget)
                    return job(Analysis(position, searches, budget, depth))
                except UndeclaredMarginError:
                    searches.allow_margins()
                    return job(Analysis(position, searches, budget, depth))
        except GameError:
            searches.forget()
            raise


def require_a_position(position: object) -> None:
    if isinstance(position, type) and issubclass(position, Game):
        raise TypeError(f"a position is an instance of a game: write {position.__name__}()")
    if not isinstance(position, Game):
        raise TypeError(
            f"a position is a Game, not a {type(position).__name__}; "
            'get one with TicTacToe().read_position("XOX/O../XO.")'
        )


def survey(start: Game[Any], max_score: int, budget: Budget) -> None:
    """Play a little at random, with every step checked, since the searches trust the rules."""
    check_members(start)
    for _ in some_positions(start, max_score):
        if budget.seconds > budget.time_limit / 8:
            return
