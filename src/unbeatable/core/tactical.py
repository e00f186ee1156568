"""What a game like chess tells the selective search, so that it can pass over dull moves."""

from abc import abstractmethod
from collections.abc import Hashable, Iterable
from typing import Any, Self

from unbeatable.core.game import Game, Move


class Tactical(Game[Move]):
    """A game of alternate turns, far too big to search to its end, whose estimate is in pawns.

    `forcing_moves` are the captures that seem not to lose material.
    """

    @abstractmethod
    def placement(self) -> Hashable:
        """The position without its history."""

    @abstractmethod
    def seems_drawn(self) -> bool:
        """Whether it is drawn by rule, or has stood before and so can be repeated again."""

    @abstractmethod
    def drawing_rule(self) -> str:
        """The name of the rule by which this finished game is drawn."""

    @abstractmethod
    def in_check(self) -> bool:
        """Whether the side to move has a threat to answer at once."""

    @abstractmethod
    def passed(self) -> Self | None:
        """The position after a pass, or None where a pass might be better than any move."""

    @abstractmethod
    def checks(self) -> Iterable[Move]:
        """Moves that give check, apart from `forcing_moves`."""

    @abstractmethod
    def gain(self, move: Move, /) -> float:
        """The material that a move takes."""

    @abstractmethod
    def is_legal(self, move: Move, /) -> bool: ...


def without_history(position: Game[Any]) -> Hashable:
    """What is equal when a position repeats."""
    return position.placement() if isinstance(position, Tactical) else position


def manner_of_draw(position: Game[Any]) -> str:
    """Words to follow "a draw", where a game has more than one kind."""
    return f" by {position.drawing_rule()}" if isinstance(position, Tactical) else ""
