"""`NullWindow` is the exact search in Python. It runs negamax forwards from a position.

A null window is alpha-beta with beta = alpha + 1. It asks only whether a value reaches a target,
so the first move that reaches it is a cutoff.
"""

from collections.abc import Generator, Hashable
from typing import Any, Generic

from unbeatable.engine.budget import Budget
from unbeatable.engine.contract import final_rank, no_moves_error
from unbeatable.engine.game import Game, Move, overrides
from unbeatable.engine.rank import (
    DRAW,
    after_move,
    at_least,
    at_most,
    before_move,
    denying,
    has_horizon,
    widest,
)
from unbeatable.engine.search.ordering import Habits, HistoryHeuristic
from unbeatable.engine.search.prover import Bound
from unbeatable.engine.search.transposition import DeepSize, TranspositionTable
from unbeatable.engine.tactical import quickest_play

_BYTES_PER_PLY = 1_500
"""Each ply of the current line takes about this many bytes, apart from its key."""

_LEAST_PATH_MEMORY = 20_000_000
"""The current line may take at least this many bytes, however low the memory limit is."""

_FIRST_CYCLE_CHECK = 24
"""The path is first checked for a cycle when it is longer than this many plies."""

_Node = Generator[Any, tuple[int, Move], tuple[int, Move]]
"""This generator searches one position. It yields a child's search, and is sent the answer."""

_Child = tuple[Game[Move], Hashable, int, int]
"""A child is a position, its key, and the lowest and highest rank that it may have."""


class EndlessError(Exception):
    """With no horizon to end it, a line came back to a position or outgrew the memory."""


class NullWindow(Generic[Move]):
    """This search is fail-soft, null-window negamax with a transposition table and move ordering.

    The table holds only proved bounds, so an entry is good for any later target, and under any
    key that the game calls equal. A repetition is never scored, since its value would depend on
    the path (the graph history interaction): the search raises `EndlessError` instead.
    """

    _budget: Budget

    def __init__(self, game: Game[Move], max_score: int, memory: int, habits: Habits) -> None:
        self._counts_replies, self._sorts = habits.counts_replies, any(habits)
        self._max_score = max_score
        self._play = quickest_play(game)
        self._widest = widest(max_score)
        self._has_score_range = overrides(game, "score_range")
        self._has_key = overrides(game, "key")
        self._history = None if overrides(game, "candidates") else HistoryHeuristic[Move]()
        self._table = TranspositionTable[tuple[int, int]](memory)
        self._path_memory = max(memory, _LEAST_PATH_MEMORY)
        self._path: list[Hashable] = []

    def bound(self, position: Game[Move], target: int, budget: Budget) -> Bound[Move]:
        """Return a bound as `Prover.bound` does, by running `_negamax` on a stack of our own.

        Python's stack would limit a game to about a thousand plies. So `_negamax` is a generator:
        where it would call itself it yields the child's search, and is sent the answer.
        """
        self._budget = budget
        self._path = []
        budget.check()
        stack = [self._negamax(position, target)]
        answer: Any = None
        check_at = _FIRST_CYCLE_CHECK
        while stack:
            try:
                stack.append(stack[-1].send(answer))
                answer = None
            except StopIteration as finished:
                stack.pop()
                answer = finished.value
            if len(stack) > check_at:
                check_at += check_at // 4
                self._check_for_a_cycle(target)
        value, move = answer
        return Bound(value, (move,))

    def _check_for_a_cycle(self, target: int) -> None:
        """Raise `EndlessError` if the path repeats with no horizon to end it, or is too long.

        A search that goes round a cycle goes on down, so only a long path needs this check.
        """
        path = self._path
        repeats = not has_horizon(target, self._max_score) and len(set(path)) < len(path)
        sizes = DeepSize()
        sizes.of(path[-2])  # The parts that the last key shares with this one are then not counted.
        key_size = sizes.of(path[-1])
        if repeats or len(path) * (_BYTES_PER_PLY + key_size) > self._path_memory:
            raise EndlessError

    def _negamax(self, position: Game[Move], target: int) -> _Node[Move]:
        """Return a bound r on the position's true rank v, and the move that gave that bound.

        target <= r   means  r <= v, and the move gets r
        r < target    means  v <= r
        """
        history, path, turn = self._history, self._path, position.turn
        budget, probe = self._budget, self._probe
        began = budget.nodes
        wanted = after_move(target)  # A move must lead to this rank, for this side.
        denied = denying(wanted)  # The other side must then fail to reach this rank.

        # The moves are in the game's own order if it has one, or else in the history heuristic's.
        candidates = position.candidates()
        moves = history.best_first(candidates) if history else list(candidates)
        if not moves:
            raise no_moves_error(position)

        # Enhanced transposition cutoff: a side that is out to win probes every child before it
        # searches any, since the rules or the table may show that one is already good enough. A
        # game with `candidates` of its own is trusted to put such a move first.
        probed: dict[int, _Child[Move]] = {}
        if history and (target > DRAW or self._sorts):
            for move in moves:
                probed[id(move)] = probe(position, move, wanted, denied)
                child, _, low, high = probed[id(move)]
                value = low if child.turn == turn else -high
                if value >= wanted:
                    history.record_cutoff(move, (), budget.nodes - began)
                    return before_move(value), move
            if self._sorts:
                moves.sort(key=lambda move: self._replies(probed[id(move)], turn, denied))

        best = None
        failed = []
        moves.reverse()
        while moves:
            move = moves.pop()
            known = probed[id(move)] if probed else probe(position, move, wanted, denied)
            child, key, low, high = known
            sign, child_target = (1, wanted) if child.turn == turn else (-1, denied)

            if low < child_target <= high:  # The known bounds don't decide, so search the child.
                path.append(key)
                value, reply = yield self._negamax(child, child_target)
                path.pop()
                self._table.put(key, (value, high) if value >= child_target else (low, value))
                value *= sign
                if history and value < wanted:
                    failed.append(move)
                    if target <= DRAW:
                        # A defender tries the refuting reply next, as a move of its own.
                        _try_next(moves, reply)
            else:
                value = sign * (low if child_target <= low else high)

            if value >= wanted:  # The beta cutoff: one move is enough, and the rest are skipped.
                if history:
                    history.record_cutoff(move, failed, budget.nodes - began)
                return before_move(value), move
            if best is None or value > best:
                best, best_move = value, move
        assert best is not None
        return before_move(best), best_move

    def _probe(self, position: Game[Move], move: Move, wanted: int, denied: int) -> _Child[Move]:
        """Make a move, and return what the rules and the table say of the new position."""
        self._budget.count()
        child = self._play(position, move)
        outcome = child.outcome()
        if outcome is not None:
            value = final_rank(child, outcome, self._max_score)
            return child, None, value, value

        # Mate distance pruning: nothing beats a win on the next move, so a target that asks for a
        # sooner one fails here. That is what ends a search with a horizon.
        low, high = self._rank_range(child) if self._has_score_range else self._widest
        if not low < (wanted if child.turn == position.turn else denied) <= high:
            return child, None, low, high
        key = child.key() if self._has_key else child
        low, high = self._table.get(key) or (low, high)
        return child, key, low, high

    def _replies(self, probed: _Child[Move], turn: int, denied: int) -> int:
        """Return a sort key that puts extra turns first, then moves that leave fewer replies."""
        child, _, low, high = probed
        if child.turn == turn:
            return -1
        return len(list(child.moves())) if self._counts_replies and low < denied <= high else 0

    def _rank_range(self, position: Game[Move]) -> tuple[int, int]:
        """Return the lowest and highest rank that the game's `score_range` allows the mover."""
        worst, best = position.score_range() or (-self._max_score, self._max_score)
        if max(worst, -best) > self._max_score:
            final_rank(position, worst if worst > 0 else best, self._max_score)  # This raises.
        if position.turn < 0:
            worst, best = -best, -worst
        low, high = self._widest
        return max(low, at_least(worst)), min(high, at_most(best))


def _try_next(moves: list[Move], move: Move) -> None:
    """If the move is still to be tried, put it at the end of the list, which is tried next."""
    if move in moves:
        moves.append(moves.pop(moves.index(move)))
