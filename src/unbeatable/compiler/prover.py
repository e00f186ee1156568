"""This module has the `Prover` for a lowered game, in which both exact searches are compiled."""

import itertools
from functools import partial
from typing import Any, Generic

import numpy as np

from unbeatable.compiler.layout import NotCompiledError
from unbeatable.compiler.packing import LongKeyError
from unbeatable.compiler.retrograde import ArrayRetrograde
from unbeatable.compiler.rules import CompiledRules, DisagreementError
from unbeatable.compiler.search import (
    BOARD,
    ENDLESS,
    FAR,
    HISTORY_SIZE,
    SPAN,
    STOPPED,
    rehash,
    search,
)
from unbeatable.engine.budget import Budget
from unbeatable.engine.game import Game, Move, overrides
from unbeatable.engine.rank import FAR as ANY_DISTANCE
from unbeatable.engine.rank import (
    at_least,
    at_most,
    has_horizon,
    plies_of,
    rank,
    score_of,
)
from unbeatable.engine.search.general import GeneralProver
from unbeatable.engine.search.null_window import EndlessError
from unbeatable.engine.search.ordering import Habits
from unbeatable.engine.search.prover import Bound
from unbeatable.engine.search.retrograde import Backwards
from unbeatable.kernels.parallel import ROOT, Runner
from unbeatable.kernels.table import SharedTable

_QUICK_NODES = 1 << 12
"""The first run of a search gets this many nodes."""
_FAILED = -STOPPED
"""A thread returns this in place of a value if its search raised an error."""


class LoweredProver(GeneralProver[Move]):
    """A `LoweredProver` is a `GeneralProver` that searches with a game's compiled rules.

    Its `bound` method raises `NotCompiledError` if the compiled rules can't go on.
    """

    node_unit = 8_000
    is_compiled = True

    def __init__(
        self, game: Game[Move], rules: CompiledRules, max_score: int, memory: int, threads: int
    ) -> None:
        self._rules, self._threads = rules, threads
        self._checked: Game[Move] | None = None
        super().__init__(game, max_score, memory)

    def _new_forwards(self, game: Game[Move], memory: int) -> "_Forwards[Move]":
        return _Forwards(game, self._rules, self._habits, self.max_score, memory, self._threads)

    def _new_backwards(self, memory: int) -> Backwards[Move]:
        return _Backwards(self._rules, self.max_score, memory)

    def has_solved(self, position: Game[Move]) -> bool:
        try:
            return super().has_solved(position)
        except (LongKeyError, NotCompiledError):
            return False

    def bound(self, position: Game[Move], target: int, budget: Budget) -> Bound[Move]:
        # `bound` is called for each position of a principal variation, so this check replays the
        # whole variation in Python.
        words = self._rules.key_words
        if position != self._checked:
            self._rules.check(position)
            self._checked = position
        while True:
            if words != self._rules.key_words:
                words, self._backwards = self._rules.key_words, None
                memory = self._memory // 4 if self._is_endless else self._memory
                self._forwards = self._new_forwards(position, memory)
            try:
                return super().bound(position, target, budget)
            except LongKeyError:
                self._rules.widen_keys()


class _Backwards(Backwards[Move]):
    """A `_Backwards` object solves positions by the compiled retrograde analysis."""

    def __init__(self, rules: CompiledRules, max_score: int, memory: int) -> None:
        self._max_score = max_score
        self._fresh = partial(ArrayRetrograde, rules, max_score, memory)
        self._analysis: ArrayRetrograde | None = None

    def has_met(self, position: Game[Move]) -> bool:
        return bool(self._analysis and self._analysis.has_met(position))

    def has_solved(self, position: Game[Move]) -> bool:
        return bool(self._analysis and self._analysis.has_solved(position))

    def _rank_of(self, position: Game[Move], budget: Budget) -> int:
        if not (self._analysis and self._analysis.has_met(position)):
            self._analysis = None  # Free the old arrays before the new ones are made.
            self._analysis = self._fresh()
        return self._analysis.rank_of(position, budget)


class _Forwards(Generic[Move]):
    """This search runs the compiled negamax from a position towards the game's ends, in threads."""

    def __init__(
        self,
        game: Game[Move],
        rules: CompiledRules,
        habits: Habits,
        max_score: int,
        memory: int,
        threads: int,
    ) -> None:
        board, size = np.zeros(1, BOARD)[0], rules.key_words
        board["key_words"], board["max_score"] = size, max_score
        board["start"] = 0 if overrides(game, "key") else rules.start
        board["has_range"] = overrides(game, "score_range")
        board["learns"] = not overrides(game, "candidates")
        board["counts_replies"], board["has_extra_turns"] = habits
        self._rules, self._max_score = rules, max_score
        self._runner = Runner(board, _QUICK_NODES, threads, memory)
        self._histories = np.zeros((len(self._runner.boards), HISTORY_SIZE), np.int64)
        self._table = SharedTable(
            np.dtype([("first", np.int64), ("rest", np.int64, 2 * size + 1)]),
            self._runner.memory_left,
            lambda table, *span: rehash(table.ctypes.data, len(table), size, *span),  # type: ignore[arg-type]
            "first",
        )
        self._failures: list[tuple[Exception, Any]] = []

    def bound(self, position: Game[Move], target: int, budget: Budget) -> Bound[Move]:
        board = self._runner.board
        board["has_horizon"] = has_horizon(target, self._max_score)
        with self._rules.holding(position) as word:
            run = partial(self._run, word, asked := _as_value(target))
            for runs in itertools.count():
                entries = self._table.ready(budget)
                board["table"], board["buckets"] = entries.ctypes.data, len(entries)
                nodes = self._table.nodes_to_run(runs - 1, budget) if runs else _QUICK_NODES
                answers = self._runner.run(run, nodes, budget)
                if self._failures:
                    self._raise_failure(position)
                value, thread = min(answers, key=lambda each: (each[0] == STOPPED, each[0]))
                if value == ENDLESS:
                    raise EndlessError
                if value != STOPPED:
                    break
            if value < asked:
                return Bound(min(_as_rank(value, is_low=False), target - 1), ())
            move = self._legal(position, self._runner.boards[thread]["chosen"])
        return Bound(max(_as_rank(value, is_low=True), target), (move,))

    def _run(self, position: int, target: int, thread: int) -> tuple[int, int]:
        """Search in one thread, and return the value that was found and the thread's number."""
        boards, history = self._runner.boards, self._histories[thread].ctypes.data
        try:
            return search(
                boards, thread, self._rules.heap(thread), history, position, target
            ), thread
        except (NotCompiledError, LongKeyError) as error:
            self._failures.append((error, boards[thread]))
            return _FAILED, thread

    def _raise_failure(self, position: Game[Move]) -> None:
        """Raise the error that stopped a compiled search.

        The line that failed is first replayed in Python, so that an exception in the user's own
        code is raised in preference.
        """
        error, board = self._failures[0]
        self._failures.clear()
        for move in board["path"][ROOT : board["ply"] + 1]:
            position = position.play(self._legal(position, move))
        if position.outcome() is None:
            list(position.candidates()), position.key(), position.score_range()
        raise error

    def _legal(self, position: Game[Move], word: int) -> Move:
        """Return the legal move that a compiled word stands for, or raise `DisagreementError`."""
        value = self._rules.words.value(int(word))
        for move in position.moves():
            if move == value:
                return move
        raise DisagreementError(f"in {position}, moves() is not the same when compiled")


def _as_value(target: int) -> int:
    """Convert a rank to the smaller units of the compiled search, which `search.py` defines."""
    score, plies = score_of(target), plies_of(target)
    offset = target - rank(score, 0)
    if plies >= ANY_DISTANCE:  # A loss at any distance is to be avoided, or a win to be had.
        return score * SPAN + (FAR + 1 if offset > 0 else -FAR)
    if plies >= FAR - 1:
        raise NotCompiledError(f"a game may last over {FAR - 2:,} plies")
    return score * SPAN + offset


def _as_rank(value: int, is_low: bool) -> int:
    """Convert a bound from the compiled search to a rank. `is_low` marks a lower bound."""
    score = (value + SPAN // 2) // SPAN
    if abs(value - score * SPAN) >= FAR:
        return at_least(score) if is_low else at_most(score)
    return rank(score, 0) + value - score * SPAN
