"""A `Backend` holds one game's searches and their tables, and makes the requests that use them.

The backends here run in plain Python. The kernels, the compiler and the books each offer others,
which `plugins.py` names.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from unbeatable.engine.budget import Budget, SearchLimits
from unbeatable.engine.chance import has_chance
from unbeatable.engine.game import Game, is_built_in, overrides
from unbeatable.engine.plugins import PLUGINS, plugin
from unbeatable.engine.proof_request import ProofRequest
from unbeatable.engine.request import Request
from unbeatable.engine.search.general import GeneralProver
from unbeatable.engine.search.prover import Estimator, Prover
from unbeatable.engine.tactical import Tactical
from unbeatable.engine.threads import NoThreadsError, run_in_background

# A small game is proved before any estimate is wanted, so each estimator is imported on first use.
if TYPE_CHECKING:
    from unbeatable.engine.search.count import Count
    from unbeatable.engine.search.deepening import Deepening
    from unbeatable.engine.search.mcts import MonteCarlo, Playouts

Position = TypeVar("Position", bound=Game[Any])
Loaded = TypeVar("Loaded")

_MOST_FOR_ESTIMATES = 48_000_000
"""The estimator's table gets a quarter of the memory, up to this many bytes."""


class Backend(ABC):
    """A `Solver` keeps one backend for its game, and asks it for a new request each time."""

    max_score: int
    """The backend's searches allow for no outcome that is further from zero than this."""

    @abstractmethod
    def request(self, position: Any, limits: SearchLimits, budget: Budget) -> Request[Any]:
        """Start a request about one position of the backend's game."""

    def give_up_compiled_rules(self) -> bool:
        """Forget what a user's compiled rules have proved, and return whether they proved any."""
        return False


BackendType = Callable[[Any, int, int, int | None], Backend]
"""A backend is made from the same arguments that `backend_for` takes."""


class SearchBackend(Backend, Generic[Position]):
    """This backend searches any game in plain Python, and says how hard each position is.

    A subclass supplies faster searches, or knows more about its game.
    """

    draw_keeps_a_lead = False
    """This is true if a side that is ahead can always safely play a move that is proved to draw.

    In chess it cannot, since that move may be a stalemate.
    """

    _can_load = True

    def __init__(self, start: Position, memory: int, threads: int, max_score: int | None) -> None:
        self.max_score = max_score or start.max_score
        self._threads = threads
        self._memory = memory
        self._estimator_memory = min(memory // 4, _MOST_FOR_ESTIMATES)
        self._prover_memory = memory - self._estimator_memory
        self._prover: Prover[Any] | None = None
        self._deepening: Deepening[Any] | None = None
        self._monte_carlo: MonteCarlo[Any] | None = None

    def request(self, position: Position, limits: SearchLimits, budget: Budget) -> Request[Any]:
        return ProofRequest(position, limits, budget, self, self.prover(position, budget))

    def prover(self, position: Position, budget: Budget) -> Prover[Any]:
        """Return the exact search for this position. It keeps its table from call to call."""
        if not self._prover:
            self._prover = GeneralProver(position, self.max_score, self._prover_memory)
        return self._prover

    def estimator(self, position: Position, budget: Budget) -> Estimator[Any]:
        """Return the search that guesses at a value where there is no proof."""
        has_estimate = overrides(position, "estimate")
        return self.deepening(position) if has_estimate else self.monte_carlo(position)

    def deepening(self, position: Position) -> "Deepening[Any]":
        """Return the depth-limited alpha-beta search. The engine's weaker levels use it too."""
        from unbeatable.engine.search.deepening import Deepening

        if not self._deepening:
            self._deepening = Deepening(position, self.max_score, self._estimator_memory)
        return self._deepening

    def monte_carlo(self, position: Position, seed: int = 0) -> "MonteCarlo[Any]":
        """Return the Monte Carlo tree search, which needs no `estimate` from the game."""
        from unbeatable.engine.search.mcts import MonteCarlo

        if not self._monte_carlo:
            limits = self.max_score, self._estimator_memory
            self._monte_carlo = MonteCarlo(*limits, self._faster_playouts(), seed)
        return self._monte_carlo

    def _faster_playouts(self) -> "Callable[[float, Budget], Playouts | None] | None":
        """Return a function that gives compiled playouts once they are ready, if there are any."""
        return None

    def faster_count(self, start: Position, budget: Budget) -> "Count | None":
        """Return a function that counts positions faster than `Counting` does, if there is one."""
        return None

    def _load(self, load: Callable[[], Loaded], budget: Budget) -> Loaded | None:
        """Import and compile a search while the clock is stopped.

        Return None if this machine lacks Numba or threads, so that the search stays in Python.
        """
        try:
            with budget.off_the_clock():
                return run_in_background(load, budget.report)
        except (ImportError, NoThreadsError):
            self._can_load = False
            return None

    def is_compiled(self, position: Position) -> bool:
        """Say whether this position gets a kernel, which leaves other threads free to run."""
        return False

    def plays_by_estimate(self) -> bool:
        """Say whether a short-sighted player should go by the estimate, not by wins and threats."""
        return self.max_score > 1

    def is_within_reach(self, position: Position) -> bool:
        """Say whether this position is known to be solved within some seconds."""
        return is_built_in(position) and position._hook_is_small()

    def is_rarely_proved(self, position: Position) -> bool:
        """Say whether this position is so hard that only a quick win is likely to be proved."""
        return False

    def is_too_big_to_count(self, position: Position) -> bool:
        """Say whether a count of all the positions after this one should be refused untried."""
        return self.is_rarely_proved(position)


class TacticalBackend(SearchBackend[Tactical[Any]]):
    """This backend serves chess. It proves only mates, and the selective search does the rest."""

    def prover(self, position: Tactical[Any], budget: Budget) -> Prover[Any]:
        if not self._prover:
            memory = self._prover_memory
            self._prover = GeneralProver(position, self.max_score, memory, horizon_only=True)
        return self._prover

    def deepening(self, position: Tactical[Any]) -> "Deepening[Any]":
        from unbeatable.engine.search.selective import Selective

        if not self._deepening:
            self._deepening = Selective(position, self.max_score, self._estimator_memory)
        return self._deepening

    def plays_by_estimate(self) -> bool:
        return True

    def is_rarely_proved(self, position: Tactical[Any]) -> bool:
        return True


def backend_for(
    start: Game[Any], memory: int = 0, threads: int = 1, max_score: int | None = None
) -> SearchBackend[Any]:
    """Make the backend that suits a position's game.

    Its tables may take `memory` bytes in all, so one with no memory can only say how hard a
    position is. It allows for scores up to `max_score`, or else up to the game's own.
    """
    if isinstance(start, Tactical):
        return TacticalBackend(start, memory, threads, max_score)
    kind: type[SearchBackend[Any]]
    if has_chance(start):
        kind = plugin("game with chance")
    elif (name := f"{type(start).__module__}.{type(start).__name__}") in PLUGINS:
        kind = plugin(name)
    else:
        kind = SearchBackend if is_built_in(start) else plugin("user's game")
    return kind(start, memory, threads, max_score)
