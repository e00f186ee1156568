"""Exact alpha-beta search, forwards from a position."""

from collections.abc import Generator, Hashable
from typing import Any, Generic

from unbeatable.core.budget import Budget
from unbeatable.core.game import Game, Move
from unbeatable.core.prover import Bound
from unbeatable.core.rank import (
    DRAW,
    after_move,
    at_least,
    at_most,
    before_move,
    denying,
    has_horizon,
    widest,
)
from unbeatable.core.rules import final_rank, overrides, stuck
from unbeatable.search.ordering import MoveHistory
from unbeatable.search.sizes import Scales
from unbeatable.search.table import Table

_BYTES_PER_PLY = 1_500
_LEAST_PATH_MEMORY = 20_000_000
_FIRST_REVIEW = 24

Search = Generator[Any, tuple[int, Move], tuple[int, Move]]
"""The search of one position. It yields the search of a child, and is sent that one's answer."""

Child = tuple[Game[Move], Hashable, int, int]
"""A position with its key, and the lowest and highest rank that it is known to have."""


class EndlessError(Exception):
    """With no horizon to end it, a line came back to a position or outgrew the memory."""


class AlphaBeta(Generic[Move]):
    """Alpha-beta with the narrowest window: does the value reach a target, or not?

    One move that reaches the target settles a node, which is the cut. The table holds only
    proved bounds, so an entry is good for any later target and under any key that the game
    calls equal. A repetition is never scored, so no bound rests on one.
    """

    _budget: Budget

    def __init__(self, game: Game[Move], max_score: int, memory: int) -> None:
        self._max_score = max_score
        self._widest = widest(max_score)
        self._ranged = overrides(game, "score_range")
        self._keyed = overrides(game, "key")
        self._history = None if overrides(game, "candidates") else MoveHistory[Move]()
        self._table = Table[tuple[int, int]](memory)
        self._path_memory = max(memory, _LEAST_PATH_MEMORY)
        self._path: list[Hashable] = []

    def bound(self, position: Game[Move], target: int, budget: Budget) -> Bound[Move]:
        """Run the searches on a stack of our own, so that a game may be of any length."""
        self._budget = budget
        self._path = []
        budget.check()
        stack = [self._search(position, target)]
        answer: Any = None
        review_at = _FIRST_REVIEW
        while stack:
            try:
                stack.append(stack[-1].send(answer))
                answer = None
            except StopIteration as finished:
                stack.pop()
                answer = finished.value
            if len(stack) > review_at:
                review_at += review_at // 4
                self._review_path(target)
        value, move = answer
        return Bound(value, (move,))

    def _review_path(self, target: int) -> None:
        """A search that goes round a cycle goes on down, so only a long line needs a look."""
        path = self._path
        repeats = not has_horizon(target, self._max_score) and len(set(path)) < len(path)
        _, weight = map(Scales().weigh, path[-2:])
        if repeats or len(path) * (_BYTES_PER_PLY + weight) > self._path_memory:
            raise EndlessError

    def _search(self, position: Game[Move], target: int) -> Search[Move]:
        """The first move that reaches the target, or else the one that comes nearest."""
        history, path, turn = self._history, self._path, position.turn
        budget = self._budget
        began = budget.nodes
        wanted = after_move(target)
        denied = denying(wanted)
        candidates = position.candidates()
        moves = history.best_first(candidates) if history else list(candidates)
        if not moves:
            raise stuck(position)

        # A side that is out to win looks at every move before it searches any.
        look = self._look
        seen: dict[int, Child[Move]] = {}
        if history and target > DRAW:
            for move in moves:
                child, _, low, high = seen[id(move)] = look(position, move, wanted, denied)
                value = low if child.turn == turn else -high
                if value >= wanted:
                    history.learn(move, (), budget.nodes - began)
                    return before_move(value), move

        best = None
        failed = []
        moves.reverse()
        while moves:
            move = moves.pop()
            child, key, low, high = seen[id(move)] if seen else look(position, move, wanted, denied)
            sign, aim = (1, wanted) if child.turn == turn else (-1, denied)
            if low < aim <= high:
                path.append(key)
                value, reply = yield self._search(child, aim)
                path.pop()
                self._table.put(key, (value, high) if value >= aim else (low, value))
                value *= sign
                if history and value < wanted:
                    failed.append(move)
                    if target <= DRAW:  # The reply that punished a defence may make a good one.
                        _try_next(moves, reply)
            else:
                value = sign * (low if aim <= low else high)
            if value >= wanted:
                if history:
                    history.learn(move, failed, budget.nodes - began)
                return before_move(value), move
            if best is None or value > best:
                best, nearest = value, move
        assert best is not None
        return before_move(best), nearest

    def _look(self, position: Game[Move], move: Move, wanted: int, denied: int) -> Child[Move]:
        """Make a move, and see what is known of the position without a search."""
        self._budget.count()
        child = position.play(move)
        outcome = child.outcome()
        if outcome is not None:
            value = final_rank(child, outcome, self._max_score)
            return child, None, value, value

        # Nothing beats a win on the next move, which ends the search for a win that is too far.
        low, high = self._range(child) if self._ranged else self._widest
        if not low < (wanted if child.turn == position.turn else denied) <= high:
            return child, None, low, high
        key = child.key() if self._keyed else child
        low, high = self._table.get(key) or (low, high)
        return child, key, low, high

    def _range(self, position: Game[Move]) -> tuple[int, int]:
        worst, best = position.score_range() or (-self._max_score, self._max_score)
        if position.turn < 0:
            worst, best = -best, -worst
        low, high = self._widest
        return max(low, at_least(worst)), min(high, at_most(best))


def _try_next(moves: list[Move], move: Move) -> None:
    if move in moves:
        moves.append(moves.pop(moves.index(move)))
