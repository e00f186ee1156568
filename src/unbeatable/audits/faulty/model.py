"""A faulty solver, as the moves that it may make."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from unbeatable.core.game import Game

Places = set[int]
"""Moves, by their places among the legal ones."""

Moves = Callable[[Game[Any]], Places]

WRONG_SIDE = "plays for the wrong side"


class Model(NamedTuple):
    name: str
    solver: str
    """The words that complete `each of its moves is one that ... might make`."""
    advice: str
    moves: Moves
    better: Moves | None = None
    """The moves of the solver that is one step better, if that is not the perfect one."""
    is_random: bool = False
    """If so, the bot must have several moves wherever this solver may err."""


def top(scores: Sequence[int]) -> Places:
    best = max(scores)
    return {place for place, score in enumerate(scores) if score == best}


def any_move(position: Game[Any]) -> Places:
    return set(range(len(list(position.moves()))))
