"""A minimax engine for two-player, zero-sum games of perfect information.

The names in `__all__` are the public API. Every submodule is private, and so is every member
whose name begins with an underscore.
"""

from importlib import import_module

TYPE_CHECKING = False  # To import this from `typing` would slow the start of every sandbox.

if TYPE_CHECKING:
    from unbeatable.audits.audit import assert_unbeatable, audit
    from unbeatable.audits.reports.report import Audit
    from unbeatable.engine.chance import ChanceGame
    from unbeatable.engine.check import check_game
    from unbeatable.engine.errors import GameError, InputError
    from unbeatable.engine.game import Game, Player
    from unbeatable.engine.opponent import Decision, Engine
    from unbeatable.engine.result import MoveResult, Outcome, Result
    from unbeatable.engine.solver import Solver, solve
    from unbeatable.engine.tablebase import solve_all
    from unbeatable.engine.view import Cell, View
    from unbeatable.games.mnk import MNK, TicTacToe
    from unbeatable.games.registry import load_game
    from unbeatable.trees.explain import Tree, explain
    from unbeatable.trees.textbook import best_move, expectiminimax, minimax

__version__ = "0.1.0"

__all__ = [
    "MNK",
    "Audit",
    "Cell",
    "ChanceGame",
    "Decision",
    "Engine",
    "Game",
    "GameError",
    "InputError",
    "MoveResult",
    "Outcome",
    "Player",
    "Result",
    "Solver",
    "TicTacToe",
    "Tree",
    "View",
    "assert_unbeatable",
    "audit",
    "best_move",
    "check_game",
    "expectiminimax",
    "explain",
    "load_game",
    "minimax",
    "solve",
    "solve_all",
]

_MODULES = {
    "audits.audit": ("assert_unbeatable", "audit"),
    "audits.reports.report": ("Audit",),
    "engine.chance": ("ChanceGame",),
    "engine.errors": ("GameError", "InputError"),
    "engine.game": ("Game", "Player"),
    "engine.result": ("MoveResult", "Outcome", "Result"),
    "engine.view": ("Cell", "View"),
    "games.mnk": ("MNK", "TicTacToe"),
    "games.registry": ("load_game",),
    "engine.check": ("check_game",),
    "engine.opponent": ("Decision", "Engine"),
    "engine.solver": ("Solver", "solve"),
    "engine.tablebase": ("solve_all",),
    "trees.explain": ("Tree", "explain"),
    "trees.textbook": ("best_move", "expectiminimax", "minimax"),
}
"""The module of each public name. It is imported when one of its names is first used."""

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name == "Game":  # A game is being written, and a book will need to know what it reads.
            import_module(f"{__name__}.games.user.reads").watch_reads()
        for module, names in _MODULES.items():
            if name in names:
                globals()[name] = getattr(import_module(f"{__name__}.{module}"), name)
                return globals()[name]
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
