"""The one interface: a game is an immutable position that knows its own rules."""

import re
from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from enum import IntEnum
from random import Random
from typing import Any, Generic, Self, TypeVar

from unbeatable.engine.errors import InputError
from unbeatable.engine.fields import read_fields, write_fields
from unbeatable.engine.plugins import plugin
from unbeatable.engine.view import View
from unbeatable.engine.words import clipped, listed, printable, quoted

Move = TypeVar("Move")

_LONGEST_IN_A_TITLE = 100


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
        """The position after a legal move. It need not check the move, since `after` does that."""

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
        """Equal keys promise the mover the same outcome, margin and plies, as mirror images do."""
        return self

    def candidates(self) -> Iterable[Move]:
        """The moves worth searching, likeliest first. A best move must be among them."""
        return self.moves()

    # Reading and writing.

    @property
    def game_name(self) -> str:
        """The game's name. Two games with different rules must have different names."""
        return type(self).__name__

    def player_name(self, player: Player) -> str:
        """What the game calls a side, such as `X` or `White`."""
        return Player(player).name

    def notation(self, move: Move, /) -> str:
        """The move as text that `read_move` takes."""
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
        """Return the picture that a Jupyter notebook shows."""
        picture: str = plugin("position picture")(self)
        return picture

    def read_position(self, text: str, /) -> Self:
        """The position of this game that `text` describes; the reverse of `str`."""
        if type(self).__str__ is not Game.__str__ and "=" not in text:
            raise InputError(
                f"{self.game_name} has no read_position, so give its fields: {write_fields(self)}"
            )
        position: Self = read_fields(self, text, players_by_name(self))
        return position

    def read_move(self, text: str, /) -> Move:
        """The legal move that `text` names; the reverse of `notation`."""
        legal = {self.notation(move): move for move in self.moves()}
        if text in legal:
            return legal[text]
        alike = [move for name, move in legal.items() if _words_of(name) == _words_of(text)]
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
        """The legal move that a value equals, or that a text names."""
        for legal in self.moves():
            if legal == move:
                return legal
        if isinstance(move, str):
            return self.read_move(move)
        raise InputError(f"{move!r} is not a legal move in {self}")

    # What only some built-in games have. The prefix keeps these names clear of a user's own.

    def _hook_throws(self) -> list[tuple[Move, float]]:
        """The checked outcomes of the throw that is due in an unfinished `ChanceGame`, if any."""
        return []

    def _hook_play_out(self, random: Random) -> tuple[int, list[tuple[int, Move]]] | None:
        """A quicker way to finish the game at random: its outcome, and each turn and move."""
        return None

    def _hook_written(self) -> str | None:
        """What `read_position` takes, where the `str` is a picture that it can't read."""
        return None

    def _hook_tally(self) -> str:
        """A sentence with each side's points in this finished game, if it counts any."""
        return ""

    def _hook_is_small(self) -> bool:
        """Whether a search in plain Python is sure to solve this position within some seconds."""
        return False


def players_by_name(game: Game[Any]) -> dict[str, Player]:
    """The players by their names in lower case: 1 and -1, max and min, and the game's own."""
    usual = {name: player for player in Player for name in (f"{player:d}", player.name.lower())}
    return usual | {game.player_name(player).lower(): player for player in Player}


def player_named(option: str, name: str | Player, game: Game[Any], **others: Player) -> Player:
    """The player that an option's value names. `others` are further names that it takes."""
    if isinstance(name, Player):
        return name
    if player := (players_by_name(game) | others).get(str(name).lower()):
        return player
    names = [*map(game.player_name, Player), *others]
    raise InputError(f"{option} must be {' or '.join(names)}, not {quoted(str(name))}")


def overrides(position: Game[Any], name: str) -> bool:
    """Whether the game has its own version of an optional method of `Game`."""
    return getattr(type(position), name) is not getattr(Game, name)


def is_built_in(position: Game[Any]) -> bool:
    """Whether the game is one of this package's, whose rules are tested and need no checking."""
    return type(position).__module__.startswith("unbeatable.")


def sign_after(position: Game[Any], child: Game[Any]) -> int:
    """What turns a value for the mover in `child` into one for the mover in `position`.

    This is the negation of negamax. It is -1 as a rule, and 1 after a move that keeps the turn.
    """
    return 1 if child.turn == position.turn else -1


def winning_moves(position: Game[Move]) -> list[Move]:
    """The moves that win at once for the side to move."""
    if position.outcome() is not None:
        return []
    ends = ((move, position.play(move).outcome()) for move in position.moves())
    return [move for move, end in ends if end and end * position.turn > 0]


def check_unfinished(position: Game[Any]) -> None:
    """Raise `InputError` if the game is over."""
    if position.outcome() is not None:
        raise InputError(f"the game {position} is already over")


def check_move(position: Game[Move], move: Move) -> None:
    """Raise `InputError` unless a move is legal. A built-in game's `play` calls this.

    A user's subclass is not checked, since its rules may allow what those of its base do not.
    """
    if is_built_in(position):
        if position.outcome() is not None:
            raise too_late(move)
        if move not in position.moves():
            raise InputError(f"{move!r} is not a legal move in {position}")


def too_late(move: object) -> InputError:
    """The error for a move in a finished game."""
    return InputError(f"the move {quoted(str(move))} comes after the game ended")


def write_position(position: Game[Any]) -> str:
    """The position as text that `read_position` takes, which is how programs get it."""
    reads_its_str = overrides(position, "read_position") or is_built_in(position)
    return position._hook_written() or (str(position) if reads_its_str else write_fields(position))


def brief_text(position: Game[Any]) -> str:
    """The position as text, less the turn if the default notation added that."""
    text = str(position)
    return text if overrides(position, "__str__") else text.removesuffix(" turn=MIN")


def title_of(position: Game[Any]) -> str:
    """Words such as `X../.../... in tictactoe`. A position too long for a title is left out."""
    text, game = str(position), f"in {clipped(position.game_name)}"
    fits = len(text) <= _LONGEST_IN_A_TITLE and "\n" not in text
    return f"{printable(text)} {game}" if fits else game


def _words_of(notation: str) -> list[str]:
    """A move's words without their punctuation, so that `1 2` names the move `(1, 2)`."""
    return re.findall(r"""[^\s,()'"]+""", notation.lower())
