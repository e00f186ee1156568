"""A minimax engine for two-player, zero-sum games of perfect information.

The names in `__all__` are the public API. Every submodule is private.
"""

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
