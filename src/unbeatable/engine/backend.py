"""Which searches a game gets.

`backend_type` picks a `Backend` by the game's type. A `KernelBackend` then asks `_suits_kernel` of
each position, and imports Numba and NumPy only for one that is big enough to need them.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, Generic, TypeVar, cast

from unbeatable.compiler.switching import Compiler, SwitchingProver
from unbeatable.engine.budget import Budget
from unbeatable.engine.chance import has_chance
from unbeatable.engine.game import Game, is_built_in, overrides
from unbeatable.engine.rank import WIDEST_MARGIN
from unbeatable.engine.search.count import Census, Counting
from unbeatable.engine.search.deepening import Deepening
from unbeatable.engine.search.expectiminimax import Expectiminimax
from unbeatable.engine.search.general import GeneralProver
from unbeatable.engine.search.margins import MarginProver
from unbeatable.engine.search.mcts import MonteCarlo, Playouts
from unbeatable.engine.search.prover import Estimator, Prover
from unbeatable.engine.search.selective import Selective, Tactical
from unbeatable.engine.search.value_iteration import Step, ValueIteration
from unbeatable.engine.threads import NoThreadsError, run_in_background
from unbeatable.games.connect4 import ConnectFour
from unbeatable.games.grid import EMPTY
from unbeatable.games.gridgame import GridGame
from unbeatable.games.kalah import Kalah, Mancala
from unbeatable.games.mnk import MNK, Misere
from unbeatable.games.user.margins import may_have_margins

Position = TypeVar("Position", bound=Game[Any])
Board = TypeVar("Board", bound=GridGame[Any])
Search = TypeVar("Search")

_MOST_FOR_ESTIMATES = 48_000_000
"""The estimator's table gets a quarter of the memory, up to this many bytes."""

_WORD = 64
"""The bits in a kernel's word."""

_MOST_COUNTED_CELLS = _WORD // 2
"""The most cells that a count in arrays takes, since it keeps both sides' marks in one word."""

_FEW_EMPTY_CELLS, _FEW_FOR_SHORT_LINES = 9, 16
"""Python solves a board with this few empty cells before Numba could load. A game of three in a
row is so full of forced moves that it may have more."""

_PROVABLE_CELLS, _PROVABLE_IN_PYTHON = 48, 24
"""The most empty cells with which Connect Four is often proved: compiled, and in plain Python."""

_IN_REACH_OF_MNK, _IN_REACH_OF_MISERE, _IN_REACH_OF_CONNECT_FOUR = 30, 18, 30
"""With so many empty cells, a kernel solves any position within some seconds."""

_FEW_SEEDS, _IN_REACH_OF_KALAH, _MOST_SEEDS = 16, 30, 127
"""The seeds that Python solves before Numba could load, that the kernel soon does, and it takes."""


class Backend(Generic[Position]):
    """One game's prover, estimator and counter, with their tables, and how hard the game is.

    This one is for any game, and runs in plain Python.
    """

    draw_keeps_a_lead = False
    """Whether a move that is proved to draw at least is always safe to play from a lead.

    In chess it is not: the move may be a stalemate.
    """

    _can_load = True

    def __init__(self, max_score: int, memory: int, threads: int = 1) -> None:
        """`memory` is in bytes, for all of its tables."""
        self.max_score = max_score
        self._threads = threads
        self._memory = memory
        self._estimator_memory = min(memory // 4, _MOST_FOR_ESTIMATES)
        self._prover_memory = memory - self._estimator_memory
        self._prover: Prover[Any] | None = None
        self._deepening: Deepening[Any] | None = None
        self._monte_carlo: MonteCarlo[Any] | None = None

    def prover(self, position: Position, budget: Budget) -> Prover[Any]:
        if not self._prover:
            self._prover = GeneralProver(position, self.max_score, self._prover_memory)
        return self._prover

    def estimator(self, position: Position, budget: Budget) -> Estimator[Any]:
        has_estimate = overrides(position, "estimate")
        return self.deepening(position) if has_estimate else self.monte_carlo(position)

    def monte_carlo(self, position: Position, seed: int = 0) -> MonteCarlo[Any]:
        if not self._monte_carlo:
            limits = self.max_score, self._estimator_memory
            self._monte_carlo = MonteCarlo(*limits, self._faster_playouts(position), seed)
        return self._monte_carlo

    def _faster_playouts(
        self, position: Position
    ) -> Callable[[float, Budget], Playouts | None] | None:
        return None

    def deepening(self, position: Position) -> Deepening[Any]:
        """The estimator in Python, which the weaker levels of the engine also play by."""
        if not self._deepening:
            self._deepening = Deepening(position, self.max_score, self._estimator_memory)
        return self._deepening

    def count(
        self, census: Census, start: Position, depth: int | None, by_ply: bool, budget: Budget
    ) -> None:
        """Fill in a census of the positions from `start`, to the end or to `depth` plies."""
        Counting(census, self._memory, budget).count(start, depth, by_ply)

    def _load(
        self, load: Callable[[Position], Search], position: Position, budget: Budget
    ) -> Search | None:
        """Import and compile a search, off the clock; None if Numba or threads are lacking."""
        try:
            with budget.off_the_clock():
                return run_in_background(partial(load, position), budget.report)
        except (ImportError, NoThreadsError):
            self._can_load = False
            return None

    def is_compiled(self, position: Position) -> bool:
        """Whether this position gets a compiled search, which leaves other threads free to run."""
        return False

    def give_up_compiled_rules(self) -> bool:
        """Forget all that a user's compiled rules have proved. Return whether there was any."""
        return False

    def plays_by_estimate(self) -> bool:
        """Whether a short-sighted player should go by the estimate, and not by wins and threats."""
        return self.max_score > 1

    def is_within_reach(self, position: Position) -> bool:
        """Whether it is known that a proof will come within some seconds."""
        return is_built_in(position) and position._hook_is_small()

    def is_rarely_proved(self, position: Position) -> bool:
        """Whether the position is so hard that only a quick win is likely to be proved."""
        return False

    def is_too_big_to_count(self, position: Position) -> bool:
        """Whether a count to the end should be refused without a try."""
        return self.is_rarely_proved(position)


class ChessBackend(Backend[Game[Any]]):
    """Proofs of mates only, and the selective search for the rest."""

    def prover(self, position: Game[Any], budget: Budget) -> Prover[Any]:
        if not self._prover:
            memory = self._prover_memory
            self._prover = GeneralProver(position, self.max_score, memory, horizon_only=True)
        return self._prover

    def deepening(self, position: Game[Any]) -> Deepening[Any]:
        if not self._deepening:
            self._deepening = Selective(position, self.max_score, self._estimator_memory)
        return self._deepening

    def plays_by_estimate(self) -> bool:
        return True

    def is_rarely_proved(self, position: Game[Any]) -> bool:
        return True


class CompilingBackend(Backend[Game[Any]]):
    """For a user's game. A search begins in Python, and moves to compiled code if it lasts."""

    _compiler: Compiler[Any] | None = None

    def prover(self, position: Game[Any], budget: Budget) -> Prover[Any]:
        if not self._prover:
            self._compiler = self._compiler or Compiler(position)
            new = partial(SwitchingProver, position, self._compiler, threads=self._threads)
            if self.max_score == 1 and may_have_margins(position):
                share = self._prover_memory // 4
                self._prover = MarginProver(new(1, 3 * share), new(WIDEST_MARGIN, share))
            else:
                self._prover = new(self.max_score, self._prover_memory)
        return self._prover

    def _faster_playouts(self, position: Game[Any]) -> Callable[[float, Budget], Playouts | None]:
        self._compiler = self._compiler or Compiler(position)
        return self._compiler.playouts

    def give_up_compiled_rules(self) -> bool:
        if not (self._compiler and self._compiler.has_searched):
            return False
        self._compiler.is_hopeless, self._compiler.has_searched, self._prover = True, False, None
        return True


class ChanceBackend(Backend[Game[Any]]):
    """For a game with chance, which has expected scores to find and no wins to prove."""

    def __init__(self, max_score: int, memory: int, threads: int = 1) -> None:
        super().__init__(max_score, memory, threads)
        self.iteration = ValueIteration[Any](max_score, self._prover_memory, self._compiled_passes)
        self.expectiminimax = Expectiminimax[Any](max_score, self._estimator_memory)

    def estimator(self, position: Game[Any], budget: Budget) -> Estimator[Any]:
        has_estimate = overrides(position, "estimate")
        return self.expectiminimax if has_estimate else self.monte_carlo(position)

    def _compiled_passes(self, budget: Budget) -> tuple[Step, Step] | None:
        def load(_: object) -> tuple[Step, Step]:
            from unbeatable.kernels.chance import PASSES

            return PASSES

        return self._load(load, cast(Any, None), budget) if self._can_load else None


class KernelBackend(Backend[Position], ABC):
    """For a game with compiled searches. It uses Python's for a small position, or if it must.

    Once the compiled prover is loaded it serves small positions too, since it has the table.
    """

    _has_kernel = False

    @abstractmethod
    def _suits_kernel(self, position: Position) -> bool:
        """Whether the kernel takes this board, and is worth the wait for it to load."""

    @abstractmethod
    def _load_prover(self, position: Position) -> Prover[Any]: ...

    def is_compiled(self, position: Position) -> bool:
        return self._can_load and self._suits_kernel(position)

    def prover(self, position: Position, budget: Budget) -> Prover[Any]:
        if not self._has_kernel and self.is_compiled(position):
            self._prover = None  # Free the old table before the new one is made.
            self._prover = self._load(self._load_prover, position, budget)
            self._has_kernel = self._can_load
        return super().prover(position, budget)


class GridBackend(KernelBackend[Board]):
    """For marks on a grid, where the estimator is compiled too, and counting is done in arrays."""

    _misere = _gravity = False
    """The rules that a kernel must be told: whether a line loses, and whether marks fall."""

    _estimator: Estimator[Any] | None = None

    @abstractmethod
    def _load_estimator(self, position: Board) -> Estimator[Any]: ...

    def estimator(self, position: Board, budget: Budget) -> Estimator[Any]:
        if not self.is_compiled(position):
            return self.deepening(position)
        self._estimator = self._estimator or self._load(self._load_estimator, position, budget)
        return self._estimator or self.deepening(position)

    def count(
        self, census: Census, start: Board, depth: int | None, by_ply: bool, budget: Budget
    ) -> None:
        if len(start.cells) <= _MOST_COUNTED_CELLS and _is_big(start):
            with suppress(ImportError):
                return self._count_in_arrays(census, start, depth, budget)
        return super().count(census, start, depth, by_ply, budget)

    def _count_in_arrays(
        self, census: Census, start: Board, depth: int | None, budget: Budget
    ) -> None:
        """Count with NumPy, a whole ply at a time."""
        from unbeatable.kernels.count import ArrayCounting

        rules = {"misere": self._misere, "gravity": self._gravity}
        ArrayCounting(start, self._memory, budget, **rules).count(census, depth)


def _is_big(position: GridGame[Any], few: int = _FEW_EMPTY_CELLS) -> bool:
    """Whether the game goes on, with more than `few` empty cells."""
    return position.cells.count(EMPTY) > few and position.outcome() is None


class MnkBackend(GridBackend[MNK]):
    """K in a row. Its prover uses bitboards up to 64 cells, and counts for each line above that."""

    draw_keeps_a_lead = True

    def _suits_kernel(self, position: MNK) -> bool:
        return _is_big(position, _FEW_FOR_SHORT_LINES if position.k <= 3 else _FEW_EMPTY_CELLS)

    def _load_prover(self, position: MNK) -> Prover[int]:
        from unbeatable.kernels.mnk.prover import MnkProver

        return MnkProver(position, self._prover_memory, self._threads, misere=self._misere)

    def _load_estimator(self, position: MNK) -> Estimator[int]:
        from unbeatable.kernels.mnk.estimator import MnkEstimator

        return MnkEstimator(position, self._estimator_memory)

    def is_within_reach(self, position: MNK) -> bool:
        few = _IN_REACH_OF_MISERE if self._misere else _IN_REACH_OF_MNK
        is_quick = position.cells.count(EMPTY) <= few or (position.k <= 3 and not self._misere)
        return super().is_within_reach(position) or (is_quick and self.is_compiled(position))

    def is_rarely_proved(self, position: MNK) -> bool:
        return position.k >= 5 and position.cells.count(EMPTY) > _WORD

    def is_too_big_to_count(self, position: MNK) -> bool:
        return position.k > 1 and position.cells.count(EMPTY) > _MOST_COUNTED_CELLS


class MisereBackend(MnkBackend):
    """K in a row loses. Only the prover is compiled, and only up to 64 cells."""

    _misere = True

    def _suits_kernel(self, position: MNK) -> bool:
        return len(position.cells) <= _WORD and _is_big(position)

    def estimator(self, position: MNK, budget: Budget) -> Estimator[int]:
        return self.deepening(position)

    def is_rarely_proved(self, position: MNK) -> bool:
        return False


class ConnectFourBackend(GridBackend[ConnectFour]):
    """Compiled where the board, with a spare bit for each column, fits in two words."""

    _gravity = True

    def _fits(self, position: ConnectFour) -> bool:
        return position.cols * (position.rows + 1) <= 2 * _WORD and position.k > 1

    def _suits_kernel(self, position: ConnectFour) -> bool:
        return self._fits(position) and _is_big(position)

    def _load_prover(self, position: ConnectFour) -> Prover[int]:
        from unbeatable.kernels.connect4.prover import ConnectFourProver

        return ConnectFourProver(position, self._prover_memory, self._threads)

    def _load_estimator(self, position: ConnectFour) -> Estimator[int]:
        from unbeatable.kernels.connect4.estimator import ConnectFourEstimator

        return ConnectFourEstimator(position)

    def is_within_reach(self, position: ConnectFour) -> bool:
        is_quick = position.cols <= 7 and position.rows <= 6 and position.k <= 4
        is_quick |= position.cells.count(EMPTY) <= _IN_REACH_OF_CONNECT_FOUR
        return super().is_within_reach(position) or (is_quick and self.is_compiled(position))

    def is_rarely_proved(self, position: ConnectFour) -> bool:
        is_fast = self._can_load and self._fits(position)
        return position.cells.count(EMPTY) > (_PROVABLE_CELLS if is_fast else _PROVABLE_IN_PYTHON)

    def is_too_big_to_count(self, position: ConnectFour) -> bool:
        return position.cells.count(EMPTY) > _MOST_COUNTED_CELLS or self.is_rarely_proved(position)


class KalahBackend(KernelBackend[Kalah]):
    """Its prover is compiled, where the seeds are not too many for a byte."""

    def _suits_kernel(self, position: Kalah) -> bool:
        is_big = position.seeds_in_pits > _FEW_SEEDS and position.outcome() is None
        return is_big and position.max_score <= _MOST_SEEDS

    def _load_prover(self, position: Kalah) -> Prover[int]:
        from unbeatable.kernels.kalah.prover import KalahProver

        return KalahProver(position, self.max_score, self._prover_memory, self._threads)

    def is_within_reach(self, position: Kalah) -> bool:
        is_quick = position.seeds_in_pits <= _IN_REACH_OF_KALAH and self.is_compiled(position)
        return is_quick or super().is_within_reach(position)


_BACKENDS: dict[type, type[Backend[Any]]] = {
    MNK: MnkBackend,
    Misere: MisereBackend,
    Kalah: KalahBackend,
    Mancala: KalahBackend,
    ConnectFour: ConnectFourBackend,
}


def backend_type(position: Game[Any]) -> type[Backend[Any]]:
    """The kind of backend for a position's game.

    A kernel has the rules built in, so its game's type must match exactly: a subclass may have
    other rules. `TicTacToe` is one, and Python solves it sooner than a kernel could load. Chess is
    known by its methods, since its module can't always be imported.
    """
    kind = type(position)
    if has_chance(position):
        return ChanceBackend
    if issubclass(kind, Tactical):
        return ChessBackend
    return _BACKENDS.get(kind) or (Backend if is_built_in(position) else CompilingBackend)
