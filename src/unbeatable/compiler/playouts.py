"""This module plays random games on a game's compiled rules, for Monte Carlo tree search."""

from functools import cache
from random import Random
from typing import Any

import numpy as np

from unbeatable.compiler.layout import LENGTH, MOVES, NONE, NotCompiledError
from unbeatable.compiler.memory import store, words
from unbeatable.compiler.rules import CompiledRules
from unbeatable.compiler.runtime import item, part
from unbeatable.compiler.search import mark_of, moves_of, outcome_of, played, turn_of
from unbeatable.engine.budget import Budget
from unbeatable.engine.game import Game
from unbeatable.engine.search.mcts import LONGEST_PLAYOUT, Playout
from unbeatable.kernels.intrinsics import word
from unbeatable.kernels.jit import kernel

_GAMES = 4
"""Each leaf gets this many games, which take about as long as the tree's own work in Python."""


@kernel(words(4))
def _play_out(heap: int, position: int, seed: int, marks: int) -> int:
    """Play one random game from a position, and return its score for MAX.

    Write the number of moves at the address `marks`, and after it the mark of each move, which is a
    small hash of the move and its player.
    """
    plies, outcome, state = 0, outcome_of(heap, position), word(seed)
    while outcome == NONE and plies < LONGEST_PLAYOUT:
        moves = moves_of(heap, MOVES, position)
        state = state * word(6364136223846793005) + word(1442695040888963407)
        move = item(moves, int(np.int64(state >> word(33))) % part(moves, LENGTH))
        plies += 1
        store(marks, plies, 2 * mark_of(move) + (turn_of(position) > 0))
        position = played(heap, position, move)
        outcome = outcome_of(heap, position)
    store(marks, 0, plies)
    return 0 if outcome == NONE else outcome >> 2


class CompiledPlayouts:
    """A `CompiledPlayouts` object finishes games with random moves, by the compiled rules.

    It sets `has_failed` once those rules can't go on, and the caller should then stop using it.
    """

    def __init__(self, rules: CompiledRules) -> None:
        self.has_failed = False
        self._rules, self._marks = rules, np.zeros(LONGEST_PLAYOUT + 1, np.int64)
        self._mark_of = cache(self._compiled_mark)

    def _compiled_mark(self, move: Any) -> int:
        with self._rules.holding(move) as held:
            return mark_of(held)

    def mark(self, turn: int, move: Any) -> int:
        """Return the number by which a playout records that the side `turn` played this move."""
        try:
            return 2 * self._mark_of(move) + (turn > 0)
        except (TypeError, NotCompiledError):
            self.has_failed = True
            return 0

    def finish(self, position: Game[Any], random: Random, budget: Budget) -> list[Playout]:
        """Play a few random games from a position, and return each one's score and moves' marks."""
        marks, games = self._marks, list[Playout]()
        try:
            with self._rules.holding(position) as held:
                for _ in range(_GAMES):
                    seed = random.getrandbits(63)
                    score = _play_out(self._rules.heap(), held, seed, marks.ctypes.data)
                    games.append((score, set(marks[1 : marks[0] + 1].tolist())))
                    budget.nodes += int(marks[0])
        except NotCompiledError:
            self.has_failed = True
        return games
