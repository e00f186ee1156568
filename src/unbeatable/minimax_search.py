"""Minimax, as the textbooks have it. This is the first file to read.

MAX wants the final score to be high, and MIN wants it to be low. A position is an object of a
`Game` class, and minimax asks it only four things:

    position.outcome()    the final score, such as +1, 0 or -1; None while the game goes on
    position.turn         whose turn it is: `Player.MAX` or `Player.MIN`
    position.moves()      the legal moves
    position.play(move)   the position after a move

The trees that `unbeatable explain` draws come from the functions here, and every faster search is
tested against them. docs/from-minimax-to-the-solver.md leads on to the searches in `engine/`.
"""

from math import inf

from unbeatable.engine.chance import throws_of
from unbeatable.engine.game import Game, Move, Player


def minimax(position: Game[Move]) -> int:
    """Return the final score for MAX when both sides play their best."""
    outcome = position.outcome()
    if outcome is not None:
        return outcome

    scores = [minimax(position.play(move)) for move in position.moves()]
    return max(scores) if position.turn == Player.MAX else min(scores)


def best_move(position: Game[Move]) -> Move:
    """Return the move that leads to the best score for the side whose turn it is."""
    best = max if position.turn == Player.MAX else min
    return best(position.moves(), key=lambda move: minimax(position.play(move)))


def alpha_beta(position: Game[Move], alpha: float = -inf, beta: float = inf) -> float:
    """Return the minimax score, and skip the moves that cannot change it.

    MAX can already get `alpha` by another line of play, and MIN can already get `beta`. A result
    between the two is the true score. A result at or below `alpha` is only an upper bound on the
    true score, and a result at or above `beta` is only a lower bound.
    """
    outcome = position.outcome()
    if outcome is not None:
        return outcome

    best = -inf if position.turn == Player.MAX else inf
    for move in position.moves():
        score = alpha_beta(position.play(move), alpha, beta)
        if position.turn == Player.MAX:
            best = max(best, score)
            alpha = max(alpha, best)
        else:
            best = min(best, score)
            beta = min(beta, best)
        if alpha >= beta:  # The other side does as well elsewhere, so it will not come here.
            break
    return best


def expectiminimax(position: Game[Move]) -> float:
    """Return the expected final score for MAX when both sides play their best, in a game with dice.

    This is minimax with a third kind of position, in which a throw is due. Such a position is
    worth the scores that the throw can lead to, each weighted by its probability p.
    """
    outcome = position.outcome()
    if outcome is not None:
        return outcome

    throws = throws_of(position)
    if throws:
        return sum(p * expectiminimax(position.play(throw)) for throw, p in throws)

    scores = [expectiminimax(position.play(move)) for move in position.moves()]
    return max(scores) if position.turn == Player.MAX else min(scores)
