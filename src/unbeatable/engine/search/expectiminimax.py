"""`Expectiminimax` is the estimator for a game with chance.

It searches to a fixed depth, and values the leaves by the game's `estimate`.
"""

from collections.abc import Iterator
from typing import Generic

from unbeatable.engine.budget import Budget
from unbeatable.engine.contract import checked_estimate, final_rank, no_moves_error
from unbeatable.engine.game import Game, Move, sign_after
from unbeatable.engine.rank import score_of
from unbeatable.engine.search.prover import Estimate
from unbeatable.engine.search.transposition import TranspositionTable


class Expectiminimax(Generic[Move]):
    """This estimator is depth-limited expectiminimax with a table. A throw counts as a ply."""

    def __init__(self, max_score: int, memory: int) -> None:
        self._max_score = max_score
        self._table = TranspositionTable[tuple[float, bool]](memory)

    def search(self, position: Game[Move], depth: int, budget: Budget) -> Iterator[Estimate[Move]]:
        """Yield one estimate at this depth. Its line is the best move, or empty before a throw."""
        score, is_complete = self._value(position, depth, budget)
        if position._hook_throws():
            yield Estimate(depth, score, (), is_complete)
        else:
            scores = self.scores(position, depth, budget)
            yield Estimate(depth, score, (max(scores, key=lambda each: each[1])[0],), is_complete)

    def scores(self, position: Game[Move], depth: int, budget: Budget) -> list[tuple[Move, float]]:
        """Return each legal move, with its expected score for the mover at this depth."""
        return [(move, self._after(position, move, depth, budget)[0]) for move in position.moves()]

    def _after(
        self, position: Game[Move], move: Move, depth: int, budget: Budget
    ) -> tuple[float, bool]:
        """Return a move's expected score for its player, and whether every line reached its end."""
        score, is_complete = self._value(child := position.play(move), depth - 1, budget)
        return score * sign_after(position, child), is_complete

    def _value(self, position: Game[Move], depth: int, budget: Budget) -> tuple[float, bool]:
        """Return the mover's expected score, and whether every line was followed to its end."""
        budget.count()
        if (outcome := position.outcome()) is not None:
            return score_of(final_rank(position, outcome, self._max_score)), True
        throws = position._hook_throws()
        if depth < 0 or (depth == 0 and not throws):  # A throw that is due is played out first.
            return max(-self._max_score, min(checked_estimate(position), self._max_score)), False
        if (known := self._table.get(key := (position.key(), depth))) is None:
            moves = [move for move, _ in throws] or list(position.moves())
            if not moves:
                raise no_moves_error(position)
            found = [self._after(position, move, depth, budget) for move in moves]
            if throws:
                score = sum(p * each for (_, p), (each, _) in zip(throws, found, strict=True))
            else:
                score = max(each for each, _ in found)
            self._table.put(key, known := (score, all(complete for _, complete in found)))
        return known
