"""These heuristics order moves. Alpha-beta cuts off soonest when the best move is tried first."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import islice
from random import Random
from typing import Any, Generic, NamedTuple

from unbeatable.engine.contract import random_game, widest_score
from unbeatable.engine.game import Game, Move, is_built_in, overrides

_SAMPLED_PLIES = 24
"""`habits_of` follows a random game for up to this many plies."""

_SAMPLED_MOVES = 6
"""At each ply, `habits_of` tries up to this many of the moves."""


class Habits(NamedTuple):
    """A game's habits are the features that make it worth sorting its moves before a search."""

    counts_replies: bool = False
    """This is true if moves differ much in how many replies they leave. The fewest go first."""
    has_extra_turns: bool = False
    """This is true if a move may keep the turn. Such moves go first."""


def habits_of(start: Game[Any]) -> Habits:
    """Play a random game to find out which ways of sorting moves would help a search.

    A built-in game, or one with `candidates`, has an order of its own, so no sorting is chosen.
    """
    if is_built_in(start) or overrides(start, "candidates"):
        return Habits()
    random, varied, choices, has_extra_turns = Random(0), 0, 0, False
    for position in islice(random_game(start, widest_score(start), random), _SAMPLED_PLIES):
        moves = [] if position.outcome() is not None else list(position.moves())
        children = map(position.play, random.sample(moves, min(len(moves), _SAMPLED_MOVES)))
        going = [child for child in children if child.outcome() is None]
        counts = [len(list(child.moves())) for child in going if child.turn != position.turn]
        has_extra_turns |= len(counts) < len(going)
        if len(counts) > 1:
            varied, choices = varied + (4 * min(counts) <= 3 * max(counts)), choices + 1
    return Habits(2 * varied > choices, has_extra_turns)


class HistoryHeuristic(Generic[Move]):
    """This heuristic learns an order: a move that caused a cutoff elsewhere may cause one here.

    Both sides share one table, since where they have the same moves, each wants the other's best
    one.
    """

    def __init__(self) -> None:
        self._credit: defaultdict[Move, int] = defaultdict(int)
        self._credit_of = self._credit.__getitem__
        self._hashable = True

    def best_first(self, moves: Iterable[Move]) -> list[Move]:
        """Return the moves with the most credited first. Unhashable moves keep their order."""
        ordered = list(moves)
        if self._hashable:
            try:
                ordered.sort(key=self._credit_of, reverse=True)
            except TypeError:
                self._hashable = False
        return ordered

    def record_cutoff(self, good: Move, bad: Iterable[Move], work: int) -> None:
        """Credit `work` to the move that caused a cutoff, and debit the moves tried before it."""
        if self._hashable:
            self._credit[good] += work
            for move in bad:
                self._credit[move] -= work
