"""Which compiled searches suit a position."""

from functools import partial
from typing import Any

from unbeatable.core.game import Game
from unbeatable.games.connect4 import ConnectFour
from unbeatable.games.grid import EMPTY
from unbeatable.games.gridgame import GridGame
from unbeatable.games.mnk import MNK, Misere
from unbeatable.solver.compiled.connect4 import CompiledDrops, DropPlayer
from unbeatable.solver.compiled.counting import MOST_CELLS, count_marks
from unbeatable.solver.compiled.kit import Count, Kit, MakePlayer, MakeProver
from unbeatable.solver.compiled.lines import WORD, CompiledLines, CompiledPlayer

# Plain Python finishes a board with this few empty cells before Numba could load. A game of
# three in a row is so full of forced moves that it may have more.
_FEW_EMPTY_CELLS = 9
_FEW_FOR_SHORT_LINES = 16

_DROPS_IN_REACH, _PLAIN_DROPS_IN_REACH = 48, 24
"""The most empty cells with which Connect Four is often proved: compiled, and in plain Python."""


def _is_worth_loading(position: GridGame[Any], few: int = _FEW_EMPTY_CELLS) -> bool:
    return position.cells.count(EMPTY) > few and position.outcome() is None


def _suits_arrays(position: GridGame[Any]) -> bool:
    return len(position.cells) <= MOST_CELLS and _is_worth_loading(position)


class _Marks(Kit[MNK]):
    draws_only_defend = True

    def is_past_counting(self, position: MNK) -> bool:
        return position.k > 1 and position.cells.count(EMPTY) > MOST_CELLS


class _Lines(_Marks):
    def prover(self, position: MNK) -> MakeProver[MNK] | None:
        few = _FEW_FOR_SHORT_LINES if position.k <= 3 else _FEW_EMPTY_CELLS
        return CompiledLines if _is_worth_loading(position, few) else None

    def player(self, position: MNK) -> MakePlayer[MNK] | None:
        return CompiledPlayer if self.prover(position) else None

    def counter(self, position: MNK) -> Count[MNK] | None:
        return count_marks if _suits_arrays(position) else None

    def is_rarely_proved(self, position: MNK) -> bool:
        return position.k >= 5 and position.cells.count(EMPTY) > WORD


class _Misere(_Marks):
    def prover(self, position: MNK) -> MakeProver[MNK] | None:
        fits = len(position.cells) <= WORD
        return CompiledLines if fits and _is_worth_loading(position) else None

    def counter(self, position: MNK) -> Count[MNK] | None:
        return partial(count_marks, lines_lose=True) if _suits_arrays(position) else None


class _Drops(Kit[ConnectFour]):
    def prover(self, position: ConnectFour) -> MakeProver[ConnectFour] | None:
        return CompiledDrops if self._fits(position) and _is_worth_loading(position) else None

    def player(self, position: ConnectFour) -> MakePlayer[ConnectFour] | None:
        return DropPlayer if self.prover(position) else None

    def counter(self, position: ConnectFour) -> Count[ConnectFour] | None:
        return partial(count_marks, marks_fall=True) if _suits_arrays(position) else None

    def is_rarely_proved(self, position: ConnectFour) -> bool:
        most = _DROPS_IN_REACH if self._fits(position) else _PLAIN_DROPS_IN_REACH
        return position.cells.count(EMPTY) > most

    def is_past_counting(self, position: ConnectFour) -> bool:
        return position.cells.count(EMPTY) > MOST_CELLS or self.is_rarely_proved(position)

    @staticmethod
    def _fits(position: ConnectFour) -> bool:
        return position.cols * (position.rows + 1) <= WORD


_KITS: dict[type, Kit[Any]] = {MNK: _Lines(), Misere: _Misere(), ConnectFour: _Drops()}
_PLAIN = Kit[Any]()


def kit_of(position: Game[Any]) -> Kit[Any]:
    """The type must match exactly: a subclass may have other rules."""
    return _KITS.get(type(position), _PLAIN)


def is_rarely_proved(position: Game[Any]) -> bool:
    return kit_of(position).is_rarely_proved(position)
