"""The kernels offer the engine these backends, one for each built-in game that has a kernel.

A backend imports Numba and NumPy only when it meets a position that is big enough to need them.
"""

from abc import abstractmethod
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

from unbeatable.engine.backend import Position, SearchBackend
from unbeatable.engine.budget import Budget
from unbeatable.engine.search.count import Count
from unbeatable.engine.search.prover import Estimator, Prover
from unbeatable.games.connect4 import ConnectFour
from unbeatable.games.grid import EMPTY
from unbeatable.games.gridgame import GridGame
from unbeatable.games.kalah import Kalah
from unbeatable.games.mnk import MNK

Board = TypeVar("Board", bound=GridGame[Any])

_WORD = 64
"""A kernel's word has this many bits."""

_MOST_COUNTED_CELLS = _WORD // 2
"""A count in arrays keeps both sides' marks in one word, so it takes at most this many cells."""

_FEW_EMPTY_CELLS = 9
"""With up to this many empty cells, Python solves a board sooner than Numba could load."""

_FEW_FOR_SHORT_LINES = 16
"""Three in a row has so many forced moves that Python is quicker up to this many empty cells."""

_PROVABLE_CELLS = 48
"""The kernel often proves a Connect Four position that has up to this many empty cells."""

_PROVABLE_IN_PYTHON = 24
"""Plain Python often proves a Connect Four position that has up to this many empty cells."""

_IN_REACH_OF_MNK = 30
"""With up to this many empty cells, the kernel solves any m,n,k position within seconds."""

_IN_REACH_OF_MISERE = 18
"""With up to this many empty cells, the kernel solves any misère position within seconds."""

_IN_REACH_OF_CONNECT_FOUR = 30
"""With up to this many empty cells, the kernel solves any Connect Four position within seconds."""

_FEW_SEEDS = 16
"""With up to this many seeds in the pits, Python solves Kalah sooner than Numba could load."""

_IN_REACH_OF_KALAH = 30
"""With up to this many seeds in the pits, the kernel solves Kalah within seconds."""

_MOST_SEEDS = 127
"""The Kalah kernel holds at most this many seeds."""


class KernelBackend(SearchBackend[Position]):
    """This backend gives a position to a compiled prover, if the position is big enough.

    It uses the prover in Python for a board that the kernel can't take, or if Numba is missing.
    Once the compiled prover is loaded it serves small positions too, since it has the table.
    """

    _has_kernel = False

    @abstractmethod
    def _suits_kernel(self, position: Position) -> bool:
        """Say whether the kernel takes this board, and is worth the wait for it to load."""

    @abstractmethod
    def _load_prover(self, position: Position) -> Prover[Any]:
        """Import the game's compiled prover, and make one for this position's board."""

    def is_compiled(self, position: Position) -> bool:
        return self._can_load and self._suits_kernel(position)

    def prover(self, position: Position, budget: Budget) -> Prover[Any]:
        if not self._has_kernel and self.is_compiled(position):
            self._prover = None  # Free the old table before the new one is made.
            self._prover = self._load(partial(self._load_prover, position), budget)
            self._has_kernel = self._can_load
        return super().prover(position, budget)


class GridBackend(KernelBackend[Board]):
    """A game of marks on a grid also has a compiled estimator, and is counted in arrays."""

    _misere = False
    """This is true if the player who makes a line loses."""

    _gravity = False
    """This is true if a mark falls to the bottom of its column."""

    _estimator: Estimator[Any] | None = None

    @abstractmethod
    def _load_estimator(self, position: Board) -> Estimator[Any]:
        """Import the game's compiled estimator, and make one for this position's board."""

    def estimator(self, position: Board, budget: Budget) -> Estimator[Any]:
        if not self.is_compiled(position):
            return self.deepening(position)
        if not self._estimator:
            self._estimator = self._load(partial(self._load_estimator, position), budget)
        return self._estimator or self.deepening(position)

    def faster_count(self, start: Board, budget: Budget) -> Count | None:
        if len(start.cells) <= _MOST_COUNTED_CELLS and _is_big(start):
            with suppress(ImportError):
                return self._count_in_arrays(start, budget)
        return None

    def _count_in_arrays(self, start: Board, budget: Budget) -> Count:
        """Return the function that counts with NumPy, a whole ply at a time."""
        from unbeatable.kernels.count import ArrayCounting

        rules = {"misere": self._misere, "gravity": self._gravity}
        return ArrayCounting(start, self._memory, budget, **rules).count


def _is_big(position: GridGame[Any], few: int = _FEW_EMPTY_CELLS) -> bool:
    """Say whether the game is still going on, with more than `few` empty cells."""
    return position.cells.count(EMPTY) > few and position.outcome() is None


class MnkBackend(GridBackend[MNK]):
    """This backend serves the m,n,k games, in which k marks in a row win.

    Its prover uses bitboards up to 64 cells, and counts the marks in each line on larger boards.
    """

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
    """This backend serves the misère games, in which k marks in a row lose.

    Only the prover is compiled, and only for boards of up to 64 cells.
    """

    _misere = True

    def _suits_kernel(self, position: MNK) -> bool:
        return len(position.cells) <= _WORD and _is_big(position)

    def estimator(self, position: MNK, budget: Budget) -> Estimator[int]:
        return self.deepening(position)

    def is_rarely_proved(self, position: MNK) -> bool:
        return False


class ConnectFourBackend(GridBackend[ConnectFour]):
    """This backend serves Connect Four.

    Its kernels take any board that fits in two words, with a spare bit for each column.
    """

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
    """This backend serves Kalah. Its prover is compiled for games with up to 127 seeds."""

    def _suits_kernel(self, position: Kalah) -> bool:
        is_big = position.seeds_in_pits > _FEW_SEEDS and position.outcome() is None
        return is_big and position.max_score <= _MOST_SEEDS

    def _load_prover(self, position: Kalah) -> Prover[int]:
        from unbeatable.kernels.kalah.prover import KalahProver

        return KalahProver(position, self.max_score, self._prover_memory, self._threads)

    def is_within_reach(self, position: Kalah) -> bool:
        is_quick = position.seeds_in_pits <= _IN_REACH_OF_KALAH and self.is_compiled(position)
        return is_quick or super().is_within_reach(position)
