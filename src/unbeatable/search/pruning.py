"""Textbook alpha-beta: the value that minimax gives, without the moves that cannot change it."""

from collections.abc import Callable
from math import inf
from typing import Any

from unbeatable.core.game import Game, Move, Player

Window = tuple[float, float]
"""Alpha and beta: the scores that MAX and MIN can already get, elsewhere or here."""


def alpha_beta(
    position: Game[Move],
    on_score: Callable[[Any, float, Window, Window], object],
    alpha: float = -inf,
    beta: float = inf,
) -> float:
    """`on_score` is told of each position, its score, and the window on entering and on leaving."""
    entered = alpha, beta
    score: float | None = position.outcome()
    if score is None:
        score = -inf if position.turn == Player.MAX else inf
        for move in position.moves():
            reply = alpha_beta(position.play(move), on_score, alpha, beta)
            if position.turn == Player.MAX:
                score, alpha = max(score, reply), max(alpha, reply)
            else:
                score, beta = min(score, reply), min(beta, reply)
            if alpha >= beta:  # The other side has as good elsewhere, so play never comes here.
                break

    on_score(position, score, entered, (alpha, beta))
    return score
