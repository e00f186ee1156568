"""A game's compiled rules, loaded and ready to call, and the test that holds them to Python's."""

from collections.abc import Iterator
from contextlib import contextmanager
from random import Random
from typing import Any

import numpy as np

from unbeatable.core.errors import GameError
from unbeatable.core.game import Game, overrides
from unbeatable.kernels.jit import kernel
from unbeatable.kernels.lowered.containers import library
from unbeatable.kernels.lowered.layout import (
    CANDIDATES,
    CONSTANTS,
    END,
    HEAP_HEADER,
    KEY,
    LIBRARY,
    MOVES,
    OUTCOME,
    PLACE,
    PLAY,
    RULES,
    SCORE_RANGE,
    TOP,
    NotCompiledError,
    Words,
)
from unbeatable.kernels.lowered.memory import address_of, words
from unbeatable.kernels.lowered.packing import MOST_WORDS, LongKeyError, pack
from unbeatable.kernels.lowered.program import LoweredGame
from unbeatable.kernels.lowered.runtime import run_rule, source
from unbeatable.kernels.lowered.search import KEY_ROOM

_HEAP_WORDS = 1 << 22
_GAMES, _LONGEST_GAME, _CHILDREN = 8, 60, 3


class DisagreementError(GameError):
    """The compiled rules gave something that the game's own did not."""


@kernel(words(4))
def _apply(heap: int, method: int, position: int, move: int) -> int:
    result = run_rule(heap, method, position, move)
    return source(heap, result) if method == MOVES or method == CANDIDATES else result


class CompiledRules:
    def __init__(self, start: Game[Any], program: LoweredGame, rules: Any) -> None:
        """`rules` is the kernel of `program`."""
        self.program, self._rules = program, rules
        self.words = Words(program.classes)
        self.start = self.words.of(start)
        self.key_words = 1
        """The words that every position so far, and every key, has fitted in."""
        self._has = {name: overrides(start, name) for name in ("key", "score_range")}
        self._constants = np.array([*map(self.words.of, program.constants), 0], np.int64)
        self._heaps: dict[int, Any] = {}
        self._key = np.zeros(KEY_ROOM, np.int64)

    def heap(self, thread: int = 0) -> int:
        """The address of a thread's heap, which is emptied."""
        if thread not in self._heaps:
            heap = self._heaps[thread] = np.zeros(_HEAP_WORDS, np.int64)
            heap[CONSTANTS], heap[END] = self._constants.ctypes.data, heap.ctypes.data + heap.nbytes
            heap[LIBRARY], heap[RULES] = address_of(library), address_of(self._rules)
        heap = self._heaps[thread]
        address = int(heap[END]) - 8 * _HEAP_WORDS
        heap[TOP] = address + 8 * HEAP_HEADER
        return address

    @contextmanager
    def holding(self, position: Game[Any]) -> Iterator[int]:
        """A position's word, which is good inside the block."""
        memory = Words(self.program.classes)
        yield memory.of(position)

    def widen_keys(self) -> None:
        if self.key_words == MOST_WORDS:
            raise NotCompiledError("a position takes too much memory; keep less in its fields")
        self.key_words = min(MOST_WORDS, self.key_words + 1 + self.key_words // 4)

    def check_on_random_games(self, start: Game[Any], games: int = _GAMES) -> None:
        """Raise if the compiled rules can't play some random games, or play them differently."""
        random = Random(0)
        for _ in range(games):
            position = start
            for _ in range(_LONGEST_GAME):
                if not (children := self.check(position, random)):
                    break
                position = children[0]

    def check(self, position: Game[Any], random: Random | None = None) -> list[Game[Any]]:
        """Hold each rule to Python's in one position, for all its moves or for a random few.

        Return the positions after those moves.
        """
        heap, value = self.heap(), self.words.value

        def agree(name: str, compiled: object, plain: object) -> None:
            if compiled != plain:
                raise DisagreementError(f"in {position}, {name}() is not the same when compiled")

        outcome = position.outcome()
        with self.holding(position) as word:
            try:
                agree("outcome", value(_apply(heap, OUTCOME, word, 0)), outcome)
                if outcome is not None:
                    return []
                self._fit(word, self.start)
                if self._has["key"]:
                    agree("key", value(key := _apply(heap, KEY, word, 0)), position.key())
                    self._fit(key, 0)
                if self._has["score_range"]:
                    ours, theirs = value(_apply(heap, SCORE_RANGE, word, 0)), position.score_range()
                    agree("score_range", ours and [*ours], theirs and [*theirs])
                for method, name in (CANDIDATES, "candidates"), (MOVES, "moves"):
                    moves = list(getattr(position, name)())
                    found = self.words.items(_apply(heap, method, word, 0))
                    values = [*map(value, found)]
                    agree(name, (len(values), all(m in values for m in moves)), (len(moves), True))
                if random:
                    moves = random.sample(moves, min(len(moves), _CHILDREN))
                children = [position.play(move) for move in moves]
                for move, child in zip(moves, children, strict=True):
                    agree("play", value(_apply(heap, PLAY, word, found[values.index(move)])), child)
            except NotCompiledError as error:
                places = [None, *self.program.places]
                error.place = error.place or places[self._heaps[0][PLACE]]
                raise
        return children

    def _fit(self, value: int, start: int) -> None:
        while True:
            try:
                pack(self._key.ctypes.data, self.key_words, value, start)
                return
            except LongKeyError:
                self.widen_keys()
