"""What the solver knows of one kind of game, beyond its rules."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

from unbeatable.core.budget import Budget
from unbeatable.core.census import Census
from unbeatable.core.estimator import Estimator
from unbeatable.core.game import Game
from unbeatable.core.prover import Prover
from unbeatable.core.tactical import Tactical

Position = TypeVar("Position", bound=Game[Any])

MakeProver = Callable[[Position, int, int], Prover[Any]]
"""From a position, the bytes that it may use, and the threads."""
MakePlayer = Callable[[Position, int], Estimator[Any]]
"""From a position and the bytes that it may use."""
Count = Callable[[Census, Position, int, Budget, int | None], None]
"""Fills in a census from a position, within so many bytes and plies."""


class Kit(Generic[Position]):
    """This one is for any game. Where it gives None, the search in plain Python is used."""

    draws_only_defend = False
    """Whether a move that secures a draw keeps any lead. In chess it may be a stalemate."""

    def prover(self, position: Position) -> MakeProver[Position] | None:
        return None

    def player(self, position: Position) -> MakePlayer[Position] | None:
        return None

    def counter(self, position: Position) -> Count[Position] | None:
        return None

    def is_rarely_proved(self, position: Position) -> bool:
        """Whether only a quick win is likely to be proved."""
        return isinstance(position, Tactical)

    def is_past_counting(self, position: Position) -> bool:
        return self.is_rarely_proved(position)
