"""The one interface: a game is an immutable position that knows its own rules."""

import re
from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any, Generic, Self, TypeVar

from unbeatable.core.errors import InputError
from unbeatable.core.fields import read_fields, write_fields
from unbeatable.core.view import View
from unbeatable.core.words import listed, quoted

Move = TypeVar("Move")


class Player(IntEnum):
    """The two sides. Each equals the score of their own win, and `other` is the opponent."""

    MAX = 1
    MIN = -1

    @property
    def other(self) -> "Player":
        return _OPPONENT[self]


_OPPONENT = {Player.MAX: Player.MIN, Player.MIN: Player.MAX}


@dataclass(frozen=True)
class Game(ABC, Generic[Move]):
    """A position of a two-player, zero-sum game of perfect information.

    Subclass it as a frozen dataclass and write `moves`, `play` and `outcome`. The other methods
    have defaults. The position says whose turn it is, so players need not alternate.

        from dataclasses import dataclass, replace
        from unbeatable import Game

        @dataclass(frozen=True)
        class Sticks(Game):
            left: int = 21  # The fields hold the position, and their defaults are the start.

            def moves(self):
                return range(1, min(3, self.left) + 1)

            def play(self, take):
                return replace(self, left=self.left - take, turn=self.turn.other)

            def outcome(self):  # Whoever took the last stick has won.
                return None if self.left else self.turn.other
    """

    turn: Player = field(default=Player.MAX, kw_only=True)

    @abstractmethod
    def moves(self) -> Iterable[Move]:
        """The legal moves, in a fixed order: at least one while the game goes on."""

    @abstractmethod
    def play(self, move: Move, /) -> Self:
        """The position after a legal move. The move is not checked: `after` does that."""

    @abstractmethod
    def outcome(self) -> int | None:
        """The final score for MAX, or None while play goes on."""

    # Knowledge that helps a search.

    @property
    def max_score(self) -> int:
        """No outcome is further from zero than this. Above 1, the game is won by a margin."""
        return 1

    def score_range(self) -> tuple[int, int] | None:
        """The lowest and highest outcome that can still come. Endless play is a 0."""
        return None

    def estimate(self) -> float:
        """A guess at how well MAX stands, above 0 if MAX leads. It never takes part in a proof."""
        return 0.0

    def forcing_moves(self) -> Iterable[Move]:
        """The moves, such as captures, to play out before `estimate` can be trusted."""
        return ()

    def key(self) -> Hashable:
        """Equal keys promise an equal result for the side to move, as mirror images have."""
        return self

    def candidates(self) -> Iterable[Move]:
        """The moves worth searching, likeliest first. A best move must be among them."""
        return self.moves()

    # Reading and writing.

    @property
    def game_name(self) -> str:
        return type(self).__name__

    def player_name(self, player: Player) -> str:
        return Player(player).name

    def notation(self, move: Move, /) -> str:
        return str(move)

    def label(self, move: Move, /) -> str:
        """The move as people read it, where that is not the `notation` that programs get."""
        return self.notation(move)

    def __str__(self) -> str:
        return write_fields(self)

    def view(self) -> View | None:
        """The picture of this position. A game without one is shown as its `str`."""
        return None

    def _repr_svg_(self) -> str:
        from unbeatable.core.drawing.notebook import position_picture  # Only a notebook waits.

        return position_picture(self)

    def read_position(self, text: str, /) -> Self:
        """The position of this game that `text` describes; the reverse of `str`."""
        if type(self).__str__ is not Game.__str__ and "=" not in text:
            raise InputError(
                f"{self.game_name} has no read_position, so give its fields: {write_fields(self)}"
            )
        return read_fields(self, text, players_by_name(self))

    def read_move(self, text: str, /) -> Move:
        """The legal move that `text` names; the reverse of `notation`."""
        legal = {self.notation(move): move for move in self.moves()}
        if text in legal:
            return legal[text]
        alike = [move for name, move in legal.items() if _loosely(name) == _loosely(text)]
        if len(alike) != 1:
            raise InputError(f"{quoted(text)} is not a legal move; try {listed(list(legal))}")
        return alike[0]

    def after(self, *moves: Move | str) -> Self:
        """The position after these moves, given as values or as text. Each one is checked."""
        position = self
        for move in moves:
            if position.outcome() is not None:
                raise too_late(move)
            position = position.play(position._legal(move))
        return position

    def _legal(self, move: Move | str) -> Move:
        for legal in self.moves():
            if legal == move:
                return legal
        if isinstance(move, str):
            return self.read_move(move)
        raise InputError(f"{move!r} is not a legal move in {self}")


def players_by_name(game: Game[Any]) -> dict[str, Player]:
    """In lower case: 1 and -1, MAX and MIN, and above all the game's own names."""
    usual = {name: player for player in Player for name in (f"{player:d}", player.name.lower())}
    return usual | {game.player_name(player).lower(): player for player in Player}


def too_late(move: object) -> InputError:
    return InputError(f"the move {quoted(str(move))} comes after the game ended")


def _loosely(notation: str) -> list[str]:
    """A move's words, so that `1 2` names the move `(1, 2)`."""
    return re.findall(r"""[^\s,()'"]+""", notation.lower())
