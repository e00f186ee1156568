"""Exact alpha-beta search for any game that always ends."""

from typing import Generic

from unbeatable.core.budget import Budget
from unbeatable.core.errors import GameError
from unbeatable.core.game import Game, Move
from unbeatable.core.prover import Bound
from unbeatable.core.rank import after_move, before_move, denying, widest
from unbeatable.search.rules import final_rank, stuck
from unbeatable.search.table import Table

_NODES_PER_CHECK = 16


class AlphaBeta(Generic[Move]):
    """Alpha-beta with the narrowest window: does the value reach a target, or not?

    One move that reaches the target settles a node, which is the cut. The table holds only
    proved bounds, so an entry is good for any later target and under any key that the game
    calls equal.
    """

    pace = 400

    # Of the question in hand.
    _budget: Budget
    _max_score: int
    _widest: tuple[int, int]

    def __init__(self, memory: int) -> None:
        self._table = Table(memory)

    def bound(self, position: Game[Move], target: int, budget: Budget) -> Bound[Move]:
        self._budget = budget
        self._max_score = position.max_score
        self._widest = widest(self._max_score)
        budget.check()
        try:
            value, move = self._try_moves(position, target)
        except RecursionError:
            raise GameError(
                f"a game of {position.game_name} went on past the recursion limit; "
                "can its positions repeat?"
            ) from None
        return Bound(value, (move,))

    def _try_moves(self, position: Game[Move], target: int) -> tuple[int, Move]:
        """The first move that reaches the target, or else the one that comes nearest."""
        best = None
        wanted = after_move(target)
        for move in position.candidates():
            child = position.play(move)
            if child.turn == position.turn:
                value = before_move(self._value(child, wanted))
            else:
                value = before_move(-self._value(child, denying(wanted)))
            if value >= target:
                return value, move
            if best is None or value > best[0]:
                best = value, move
        if best is None:
            raise stuck(position)
        return best

    def _value(self, position: Game[Move], target: int) -> int:
        """A lower bound on the rank if it reaches the target, and an upper bound if not."""
        budget = self._budget
        budget.nodes += 1
        if not budget.nodes % _NODES_PER_CHECK:
            budget.check()

        outcome = position.outcome()
        if outcome is not None:
            return final_rank(position, outcome, self._max_score)

        # Nothing beats a win on the next move, which ends the search for a win that is too far.
        low, high = self._widest
        if not low < target <= high:
            return low if target <= low else high

        key = position.key()
        low, high = self._table.get(key, self._widest)
        if not low < target <= high:
            return low if target <= low else high

        value, _ = self._try_moves(position, target)
        self._table.put(key, (value, high) if value >= target else (low, value))
        return value
