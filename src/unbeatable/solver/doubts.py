"""What is within a game's contract, but is more often a slip than meant."""

from contextlib import suppress
from typing import Any

from unbeatable.core.blame import blaming_the_game
from unbeatable.core.contract import some_positions
from unbeatable.core.errors import GameError
from unbeatable.core.game import Game
from unbeatable.core.rules import WIDEST_MARGIN, is_ours


def first_doubt(start: Game[Any]) -> str | None:
    """One that a little play shows."""
    if is_ours(start):
        return None
    with suppress(GameError), blaming_the_game():
        if start.outcome() is not None:
            return "the game is over at its start. Does outcome() give None while play goes on?"
        turns = (each.turn for each in some_positions(start, WIDEST_MARGIN) if each != start)
        if next(turns, None) == start.turn and all(turn == start.turn for turn in turns):
            return "the turn never seems to change. Should play() set turn=self.turn.other?"
    return None
