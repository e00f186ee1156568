"""Minimax, alpha-beta and expectiminimax as the textbooks have them. They make the drawn trees.

Every faster search is tested against these. docs/from-minimax-to-the-solver.md leads from here to
the rest of this folder.
"""

from collections.abc import Callable
from math import inf
from typing import Any

from unbeatable.engine.chance import refuse_chance
from unbeatable.engine.game import Game, Move, Player

Window = tuple[float, float]
"""Alpha and beta: the scores that MAX and MIN can already get, elsewhere or here."""


def minimax(position: Game[Move], on_score: Callable[[Any, int], object] | None = None) -> int:
    """The final score under best play: above 0 if MAX wins, below if MIN does, 0 for a draw.

    It plays out every possible game, so keep it to games about the size of tic-tac-toe.
    `on_score` is told of each position and its score, as soon as that is known.
    """
    refuse_chance(position, "minimax, unlike expectiminimax,")
    score = position.outcome()
    if score is None:
        scores = [minimax(position.play(move), on_score) for move in position.moves()]
        score = max(scores) if position.turn == Player.MAX else min(scores)

    if on_score:
        on_score(position, int(score))
    return int(score)


def alpha_beta(
    position: Game[Move],
    on_score: Callable[[Any, float, Window, Window], object] | None = None,
    alpha: float = -inf,
    beta: float = inf,
) -> float:
    """Minimax with alpha-beta pruning, which skips the moves that cannot change the score.

    With v for the minimax score and r for the result, the search is fail-soft:

        r <= alpha         means  v <= r
        alpha < r < beta   means  v == r
        beta <= r          means  r <= v

    `on_score` is told of each position, its result, and the window on entering and on leaving.
    """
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
            if alpha >= beta:  # The cutoff: the other side has as good elsewhere, and avoids this.
                break

    if on_score:
        on_score(position, score, entered, (alpha, beta))
    return score


def expectiminimax(
    position: Game[Move], on_score: Callable[[Any, float], object] | None = None
) -> float:
    """The expected final score for MAX under best play, in a game with throws.

    It is minimax with a third kind of node, at which the scores are averaged. Like minimax it plays
    out every game, so it is for small games that always end.
    """
    score: float | None = position.outcome()
    if score is None and (throws := position._hook_throws()):
        score = sum(p * expectiminimax(position.play(throw), on_score) for throw, p in throws)
    elif score is None:
        scores = [expectiminimax(position.play(move), on_score) for move in position.moves()]
        score = max(scores) if position.turn == Player.MAX else min(scores)

    if on_score:
        on_score(position, score)
    return score
