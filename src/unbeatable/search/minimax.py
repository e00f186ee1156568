"""The textbook algorithm. Every faster search is tested against it."""

from unbeatable.core.game import Game, Move, Player


def minimax(position: Game[Move]) -> int:
    """The final score under best play: +1 if MAX wins, -1 if MIN wins, 0 for a draw.

    It plays out every possible game, so keep it to games about the size of tic-tac-toe.
    """
    outcome = position.outcome()
    if outcome is not None:
        return int(outcome)

    scores = [minimax(position.play(move)) for move in position.moves()]

    if position.turn == Player.MAX:
        return max(scores)
    return min(scores)
