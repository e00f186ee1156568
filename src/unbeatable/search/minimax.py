"""The textbook algorithm. It makes the drawn trees, and every faster search is tested on it."""

from collections.abc import Callable
from typing import Any

from unbeatable.core.game import Game, Move, Player


def minimax(position: Game[Move], on_score: Callable[[Any, int], object] | None = None) -> int:
    """The final score under best play: above 0 if MAX wins, below if MIN does, 0 for a draw.

    It plays out every possible game, so keep it to games about the size of tic-tac-toe.
    `on_score` is told of each position and its score, as soon as that is known.
    """
    score = position.outcome()
    if score is None:
        scores = [minimax(position.play(move), on_score) for move in position.moves()]
        score = max(scores) if position.turn == Player.MAX else min(scores)

    if on_score:
        on_score(position, int(score))
    return int(score)
