"""Which compiled searches suit a position.

Types must match exactly: a subclass may have other rules.
"""

from collections.abc import Callable
from typing import Any

from unbeatable.core.estimator import Estimator
from unbeatable.core.game import Game
from unbeatable.core.prover import Prover
from unbeatable.games.connect4 import ConnectFour
from unbeatable.games.grid import EMPTY
from unbeatable.games.mnk import MNK, Misere
from unbeatable.solver.compiled.connect4 import CompiledDrops, DropPlayer
from unbeatable.solver.compiled.lines import WORD, CompiledLines, CompiledPlayer

# Plain Python finishes a board with this few empty cells before Numba could load. A game of
# three in a row is so full of forced moves that it may have more.
_FEW_EMPTY_CELLS = 9
_FEW_FOR_SHORT_LINES = 16

_DROPS_IN_REACH, _PLAIN_DROPS_IN_REACH = 48, 24
"""The most empty cells with which Connect Four is often proved: compiled, and in plain Python."""


def _fits_a_word(position: ConnectFour) -> bool:
    return position.cols * (position.rows + 1) <= WORD


def _is_worth_loading(position: MNK | ConnectFour) -> bool:
    short_lines = type(position) is MNK and position.k <= 3
    few = _FEW_FOR_SHORT_LINES if short_lines else _FEW_EMPTY_CELLS
    return position.cells.count(EMPTY) > few and position.outcome() is None


def compiled_prover(position: Game[Any]) -> Callable[[Game[Any], int, int], Prover[Any]] | None:
    """It is made from a position, the bytes that it may use, and the threads."""
    if type(position) is MNK or (type(position) is Misere and position.grid.size <= WORD):
        return CompiledLines if _is_worth_loading(position) else None
    if type(position) is ConnectFour and _fits_a_word(position):
        return CompiledDrops if _is_worth_loading(position) else None
    return None


def compiled_player(position: Game[Any]) -> Callable[[Game[Any], int], Estimator[Any]] | None:
    """It is made from a position and the bytes that it may use."""
    if type(position) is Misere or not compiled_prover(position):
        return None
    return CompiledPlayer if type(position) is MNK else DropPlayer


def is_out_of_reach(position: Game[Any]) -> bool:
    """Whether only a quick win is likely to be proved."""
    if type(position) is ConnectFour:
        most = _DROPS_IN_REACH if _fits_a_word(position) else _PLAIN_DROPS_IN_REACH
        return position.cells.count(EMPTY) > most
    return type(position) is MNK and position.k >= 5 and position.cells.count(EMPTY) > WORD
