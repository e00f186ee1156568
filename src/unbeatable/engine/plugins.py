"""This table names everything that the rest of the package offers to the engine.

The engine imports no other part. It looks an entry up when it first needs it, so a small game is
solved without loading a kernel, the compiler, SQLite or any drawing code.
"""

from importlib import import_module
from typing import Any

PLUGINS = {
    # A kernel has its game's rules built in. Its backend is listed under the exact class of that
    # game, because a subclass may have other rules.
    "unbeatable.games.mnk.MNK": "kernels.backends:MnkBackend",
    "unbeatable.games.mnk.Misere": "kernels.backends:MisereBackend",
    "unbeatable.games.connect4.ConnectFour": "kernels.backends:ConnectFourBackend",
    "unbeatable.games.kalah.Kalah": "kernels.backends:KalahBackend",
    "unbeatable.games.kalah.Mancala": "kernels.backends:KalahBackend",
    # These backends each serve a whole kind of game.
    "game with chance": "engine.chance_request:ChanceBackend",
    "user's game": "compiler.backend:CompilingBackend",
    # These put a book in front of the game's usual backend. The second also opens the book's file.
    "opening book": "proofs.opening_backend:OpeningBackend",
    "long proof": "proofs.long_proof:long_solver",
    # These are the compiled passes of value iteration, and the pictures for a notebook.
    "value iteration": "kernels.chance:PASSES",
    "position picture": "trees.draw.notebook:position_svg",
    "result picture": "trees.draw.notebook:result_svg",
}


def plugin(name: str) -> Any:
    """Import and return the entry of `PLUGINS` that has this name."""
    module, _, member = PLUGINS[name].partition(":")
    return getattr(import_module(f"unbeatable.{module}"), member)
