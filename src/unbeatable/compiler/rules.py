"""This module calls a game's compiled rules, and checks that they agree with the Python rules."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from random import Random
from typing import Any

import numpy as np

from unbeatable.compiler.containers import library
from unbeatable.compiler.layout import (
    CANDIDATES,
    CONSTANTS,
    END,
    HEAP_HEADER,
    KEY,
    LIBRARY,
    METHODS,
    MOVES,
    OUTCOME,
    PLACE,
    PLAY,
    RULES,
    SCORE_RANGE,
    TOP,
    NotCompiledError,
    Place,
    Words,
)
from unbeatable.compiler.memory import address_of, words
from unbeatable.compiler.packing import MOST_WORDS, LongKeyError, pack
from unbeatable.compiler.program import LoweredGame
from unbeatable.compiler.runtime import run_rule, source
from unbeatable.compiler.search import KEY_ROOM
from unbeatable.engine.errors import GameError
from unbeatable.engine.game import Game, overrides
from unbeatable.kernels.jit import kernel

_HEAP_WORDS = 1 << 22
_GAMES = 8
"""The compiled rules are checked on this many random games."""
_LONGEST_GAME = 60
"""Each of those games is cut off after this many plies."""
_CHILDREN = 3
"""At most this many moves are checked in each position of those games."""

Call = tuple[int, tuple[Any, ...]]
"""A `Call` is an index into `METHODS`, and a tuple with the move if that method takes one."""


class DisagreementError(GameError):
    """The compiled rules gave a different result from the game's own Python rules."""


@kernel(words(4))
def _apply(heap: int, method: int, position: int, move: int) -> int:
    result = run_rule(heap, method, position, move)
    return source(heap, result) if method == MOVES or method == CANDIDATES else result


class CompiledRules:
    """A `CompiledRules` object calls a game's loaded kernel, and owns its constants and heaps."""

    def __init__(self, start: Game[Any], program: LoweredGame, rules: Any) -> None:
        """Prepare to call `rules`, which is the kernel that was compiled from `program`."""
        self.program, self._rules = program, rules
        self.words = Words(program.classes)
        self.start = self.words.of(start)
        self.key_words = 1
        """Every position and key that has been packed so far fits in this many words."""
        optional = (
            each for each in (KEY, SCORE_RANGE, CANDIDATES) if overrides(start, METHODS[each])
        )
        self._methods = OUTCOME, MOVES, *optional
        self._constants = np.array([*map(self.words.of, program.constants), 0], np.int64)
        self._heaps: dict[int, Any] = {}
        self._key = np.zeros(KEY_ROOM, np.int64)

    def heap(self, thread: int = 0) -> int:
        """Empty a thread's heap, and return its address."""
        if thread not in self._heaps:
            heap = self._heaps[thread] = np.zeros(_HEAP_WORDS, np.int64)
            heap[CONSTANTS], heap[END] = self._constants.ctypes.data, heap.ctypes.data + heap.nbytes
            heap[LIBRARY], heap[RULES] = address_of(library), address_of(self._rules)
        heap = self._heaps[thread]
        address = int(heap[END]) - 8 * _HEAP_WORDS
        heap[TOP], heap[PLACE] = address + 8 * HEAP_HEADER, 0
        return address

    @contextmanager
    def holding(self, position: Game[Any]) -> Iterator[int]:
        """Yield a position's word, which stays valid until the `with` block ends."""
        memory = Words(self.program.classes)
        yield memory.of(position)

    def widen_keys(self) -> None:
        """Allow more words for each packed position, or raise if the limit has been reached."""
        if self.key_words == MOST_WORDS:
            raise NotCompiledError("a position takes too much memory; keep less in its fields")
        self.key_words = min(MOST_WORDS, self.key_words + 1 + self.key_words // 4)

    def check_on_random_games(self, start: Game[Any]) -> None:
        """Raise if the compiled rules can't play some random games, or play them differently."""
        random = Random(0)
        for position in _random_positions(start):
            self.check(position, random)

    def failures_in_random_games(self, start: Game[Any]) -> dict[Place | None, str]:
        """Return why the compiled rules can't go on, for each line at which that happens."""
        random, failures = Random(0), dict[Place | None, str]()
        for position in _random_positions(start):
            for call in self._calls_in(position, random):
                try:
                    self._check_calls(position, [call])
                except NotCompiledError as error:
                    places = [None, *(self.program.places or ())]
                    failures.setdefault(places[self._heaps[0][PLACE]], str(error))
        return failures

    def check(self, position: Game[Any], random: Random | None = None) -> None:
        """Raise `DisagreementError` if the compiled and Python rules differ in this position.

        Every move is checked, or only a few if `random` is given to choose them.
        """
        self._check_calls(position, self._calls_in(position, random))

    def _calls_in(self, position: Game[Any], random: Random | None) -> list[Call]:
        """List the calls that a search may make of the rules in this position."""
        if position.outcome() is not None:
            return [(OUTCOME, ())]
        moves = list(position.moves())
        moves = random.sample(moves, min(len(moves), _CHILDREN)) if random else moves
        return [(method, ()) for method in self._methods] + [(PLAY, (move,)) for move in moves]

    def _check_calls(self, position: Game[Any], calls: Sequence[Call]) -> None:
        for (method, move), found in zip(calls, self.answers(position, calls), strict=True):
            plain = getattr(position, METHODS[method])(*move)
            if method in (MOVES, CANDIDATES):  # Moves that come from a set may be in another order.
                plain = list(plain)
                agrees = len(found) == len(plain) and all(each in found for each in plain)
            else:
                agrees = found == plain
            if not agrees:
                raise DisagreementError(
                    f"in {position}, {METHODS[method]}() is not the same when compiled"
                )

    def answers(self, position: Game[Any], calls: Sequence[Call]) -> Iterator[Any]:
        """Yield the compiled rules' result for each call in a position, as a Python value."""
        memory = Words(self.program.classes)
        held = memory.of(position)
        for method, move in calls:
            heap = self.heap()
            word = _apply(heap, method, held, memory.of(*move) if move else 0)
            if method == MOVES:
                self._fit(held, self.start)
            elif method == KEY:
                self._fit(word, 0)
            is_listed = method in (MOVES, CANDIDATES)
            yield [*map(memory.value, memory.items(word))] if is_listed else memory.value(word)

    def _fit(self, value: int, start: int) -> None:
        """Widen the keys until this value can be packed into one."""
        while True:
            try:
                pack(self._key.ctypes.data, self.key_words, value, start)
                return
            except LongKeyError:
                self.widen_keys()


def _random_positions(start: Game[Any]) -> Iterator[Game[Any]]:
    """Yield the positions of a few random games, which are the same every time."""
    random = Random(0)
    for _ in range(_GAMES):
        yield (position := start)
        for _ in range(_LONGEST_GAME):
            if position.outcome() is not None or not (moves := list(position.moves())):
                break
            yield (position := position.play(random.choice(moves)))
