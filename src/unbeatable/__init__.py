"""A minimax engine for two-player, zero-sum games of perfect information.

The names in `__all__` are the public API. Every submodule is private.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from unbeatable.core.errors import GameError, InputError
from unbeatable.core.game import Game, Player
from unbeatable.core.result import MoveResult, Outcome, Result
from unbeatable.games.mnk import MNK, Misere, TicTacToe
from unbeatable.games.registry import load_game
from unbeatable.search.minimax import minimax
from unbeatable.solver.check import check_game
from unbeatable.solver.engine import Engine
from unbeatable.solver.solver import Solver, solve
from unbeatable.solver.tablebase import solve_all

if TYPE_CHECKING:
    from unbeatable.trees.tree import Tree, explain

__version__ = "0.1.0"

__all__ = [
    "MNK",
    "Engine",
    "Game",
    "GameError",
    "InputError",
    "Misere",
    "MoveResult",
    "Outcome",
    "Player",
    "Result",
    "Solver",
    "TicTacToe",
    "Tree",
    "check_game",
    "explain",
    "load_game",
    "minimax",
    "solve",
    "solve_all",
]

_ON_FIRST_USE = {"Tree": "trees.tree", "explain": "trees.tree"}
"""A program that only solves does not wait for these modules."""

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _ON_FIRST_USE:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_ON_FIRST_USE[name]}"), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
