"""A `Tactical` game is one like chess, which has checks, captures and a history of its own."""

from abc import abstractmethod
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from typing import Any, Self

from unbeatable.engine.game import Game, Move


@dataclass(frozen=True)
class Tactical(Game[Move]):
    """A game like chess inherits this class, to get a search that follows sharp lines deeper.

    Its turns must alternate, its `estimate` is in pawns, and its `forcing_moves` are the captures
    that seem not to lose material. The solver takes such a game to be far too big to solve, and
    proves only the wins that come within a given number of plies.

    Some methods begin with `_hook_`, so that they can't clash with those of a user's subclass.
    """

    @abstractmethod
    def _hook_play_legal(self, move: Move, /) -> Self:
        """Play a move that is known to be legal, without the slow check that `play` makes."""

    @abstractmethod
    def is_legal(self, move: Move, /) -> bool:
        """Say whether a move from another position can be played in this one."""

    @abstractmethod
    def null_move(self) -> Self | None:
        """Return the position after a pass, or None if zugzwang is so likely that it misleads."""

    @abstractmethod
    def _hook_in_check(self) -> bool:
        """Say whether the side to move faces a threat that the rules make it answer."""

    @abstractmethod
    def checks(self) -> Iterable[Move]:
        """Return the moves that give check, apart from those in `forcing_moves`."""

    @abstractmethod
    def gain(self, move: Move, /) -> float:
        """Return the material that a move captures, in pawns."""

    @abstractmethod
    def _hook_repetition_key(self) -> Hashable:
        """Return the position without its history, so that a repeated position has the same key."""

    @abstractmethod
    def seems_drawn(self) -> bool:
        """Say whether the position is drawn by rule, or has come up before and can be repeated."""

    @abstractmethod
    def _hook_draw_rule(self) -> str:
        """Return the name of the rule that drew this finished game, such as `stalemate`."""


def quickest_play(game: Game[Move]) -> Callable[[Any, Move], Game[Move]]:
    """Return the function with which a search should play this game's legal moves."""
    return _play_unchecked if isinstance(game, Tactical) else _play


def _play(position: Game[Move], move: Move) -> Game[Move]:
    return position.play(move)


def _play_unchecked(position: Tactical[Move], move: Move) -> Game[Move]:
    return position._hook_play_legal(move)


def is_in_check(position: Game[Any]) -> bool:
    """Say whether the side to move is in check. In most games there is no such thing."""
    return isinstance(position, Tactical) and position._hook_in_check()


def repetition_key(position: Game[Any]) -> Hashable:
    """Return a value that is equal for two positions if one of them repeats the other."""
    return position._hook_repetition_key() if isinstance(position, Tactical) else position


def manner_of_draw(position: Game[Any]) -> str:
    """Return the words that follow "a draw", such as ` by stalemate`. Most games have none."""
    rule = position._hook_draw_rule() if isinstance(position, Tactical) else ""
    return f" by {rule}" if rule else ""
