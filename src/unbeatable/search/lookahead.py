"""Minimax for a player who sees only a few plies."""

from unbeatable.core.budget import Budget
from unbeatable.core.game import Game, Move
from unbeatable.core.rank import DRAW, before_move
from unbeatable.search.rules import final_rank


def rank_in_sight(position: Game[Move], move: Move, plies: int, budget: Budget) -> int:
    """The rank of a move, if every game that goes on past `plies` is taken for a draw."""
    budget.nodes += 1
    budget.check()
    child = position.play(move)
    outcome = child.outcome()
    if outcome is None:
        replies = child.candidates() if plies > 1 else ()
        ranks = (rank_in_sight(child, reply, plies - 1, budget) for reply in replies)
        value = max(ranks, default=DRAW)
    else:
        value = final_rank(child, outcome, child.max_score)
    return before_move(value if child.turn == position.turn else -value)
