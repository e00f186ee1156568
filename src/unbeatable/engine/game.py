"""Every game implements `Game`, which is an immutable position that knows its own rules."""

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
"""A title shows a position only if its text has at most this many characters."""


class Player(IntEnum):
    """MAX and MIN are the two sides. Each equals the score of its own win, which is 1 or -1."""

    MAX = 1
    MIN = -1

    @property
    def other(self) -> "Player":
        """Return this player's opponent."""
        return _OPPONENT[self]


_OPPONENT = {Player.MAX: Player.MIN, Player.MIN: Player.MAX}


@dataclass(frozen=True)
class Game(ABC, Generic[Move]):
    """A `Game` is one position of a two-player, zero-sum game of perfect information.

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
        """Return the legal moves, in a fixed order. An unfinished game must have at least one."""

    @abstractmethod
    def play(self, move: Move, /) -> Self:
        """Return the position after a legal move, and leave this position unchanged.

        This method need not check that the move is legal, since `after` does that.
        """

    @abstractmethod
    def outcome(self) -> int | None:
        """Return the final score for MAX, or None while play goes on."""

    # These optional hints help a search.

    @property
    def max_score(self) -> int:
        """Return the furthest from zero that any outcome can be.

        A value above 1 means that the game is won by a margin.
        """
        return 1

    def score_range(self) -> tuple[int, int] | None:
        """Return the lowest and highest outcome that can still come, or None if they are unknown.

        Endless play counts as an outcome of 0.
        """
        return None

    def estimate(self) -> float:
        """Return a guess at how well MAX stands, above 0 if MAX leads. No proof relies on it."""
        return 0.0

    def forcing_moves(self) -> Iterable[Move]:
        """Return the moves, such as captures, to play out before `estimate` can be trusted."""
        return ()

    def key(self) -> Hashable:
        """Return the value under which a search stores this position in its table.

        Positions with equal keys, such as mirror images, must give the side to move the same
        outcome, the same margin and the same number of plies to the end.
        """
        return self

    def candidates(self) -> Iterable[Move]:
        """Return the moves that are worth searching, with the most promising first.

        A best move must be among them.
        """
        return self.moves()

    # These methods read, write and draw positions and moves.

    @property
    def game_name(self) -> str:
        """Return the game's name. Two games with different rules must have different names."""
        return type(self).__name__

    def player_name(self, player: Player) -> str:
        """Return the game's name for a side, such as `X` or `White`."""
        return Player(player).name

    def notation(self, move: Move, /) -> str:
        """Return a move as text that `read_move` can read."""
        return str(move)

    def label(self, move: Move, /) -> str:
        """Return a move as it is shown to people. By default, that is its `notation`."""
        return self.notation(move)

    def __str__(self) -> str:
        return write_fields(self)

    def view(self) -> View | None:
        """Return the data from which this position is drawn, or None to have its `str` shown."""
        return None

    def _repr_svg_(self) -> str:
        """Return the picture that a Jupyter notebook shows."""
        picture: str = plugin("position picture")(self)
        return picture

    def read_position(self, text: str, /) -> Self:
        """Return the position of this game that `text` describes. This is the reverse of `str`."""
        if type(self).__str__ is not Game.__str__ and "=" not in text:
            raise InputError(
                f"{self.game_name} has no read_position, so give its fields: {write_fields(self)}"
            )
        position: Self = read_fields(self, text, players_by_name(self))
        return position

    def read_move(self, text: str, /) -> Move:
        """Return the legal move that `text` names. This is the reverse of `notation`."""
        legal = {self.notation(move): move for move in self.moves()}
        if text in legal:
            return legal[text]
        alike = [move for name, move in legal.items() if _words_of(name) == _words_of(text)]
        if len(alike) != 1:
            raise InputError(f"{quoted(text)} is not a legal move; try {listed(list(legal))}")
        return alike[0]

    def after(self, *moves: Move | str) -> Self:
        """Return the position after these moves, which may be given as values or as text.

        Raise `InputError` if a move is not legal.
        """
        position = self
        for move in moves:
            if position.outcome() is not None:
                raise too_late(move)
            position = position.play(position._legal(move))
        return position

    def _legal(self, move: Move | str) -> Move:
        """Return the legal move that a value equals or a text names, or raise `InputError`."""
        for legal in self.moves():
            if legal == move:
                return legal
        if isinstance(move, str):
            return self.read_move(move)
        raise InputError(f"{move!r} is not a legal move in {self}")

    # Only classes of this package override these hooks. The prefix keeps their names from clashing
    # with those in a user's game.

    def _hook_throws(self) -> list[tuple[Move, float]]:
        """Return each outcome of the throw that is due, with its checked probability.

        The position must be unfinished. The list is empty if a player moves next.
        """
        return []

    def _hook_play_out(self, random: Random) -> tuple[int, list[tuple[int, Move]]] | None:
        """Finish the game at random in a quicker way than by `play`, or else return None.

        The answer holds the outcome, and a list with the side and the move of each turn.
        """
        return None

    def _hook_written(self) -> str | None:
        """Return text for `read_position` if it can't read the position's `str`, or else None."""
        return None

    def _hook_tally(self) -> str:
        """Return a sentence with each side's points in this finished game, or else empty text."""
        return ""

    def _hook_effect(self, move: Move, /) -> str:
        """Return a clause to follow a move's name, such as `, which lost 9 points`, if any."""
        return ""

    def _hook_sown(self, move: Move, /) -> list[int]:
        """Return the cells of the view on which a move drops a seed, in the order of sowing."""
        return []

    def _hook_is_small(self) -> bool:
        """Say whether a search in plain Python is sure to solve this position within seconds."""
        return False


def players_by_name(game: Game[Any]) -> dict[str, Player]:
    """Map each lower-case name of a player to the player: 1, -1, max, min and the game's own."""
    usual = {name: player for player in Player for name in (f"{player:d}", player.name.lower())}
    return usual | {game.player_name(player).lower(): player for player in Player}


def player_named(option: str, name: str | Player, game: Game[Any], **others: Player) -> Player:
    """Return the player with this name, or raise an `InputError` that mentions `option`.

    `others` holds any further names that the option accepts.
    """
    if isinstance(name, Player):
        return name
    if player := (players_by_name(game) | others).get(str(name).lower()):
        return player
    names = [*map(game.player_name, Player), *others]
    raise InputError(f"{option} must be {' or '.join(names)}, not {quoted(str(name))}")


def overrides(position: Game[Any], name: str) -> bool:
    """Say whether the game has its own version of the named method or property of `Game`."""
    return getattr(type(position), name) is not getattr(Game, name)


def is_built_in(position: Game[Any]) -> bool:
    """Say whether the game is one of this package's, whose tested rules need no checking."""
    return type(position).__module__.startswith("unbeatable.")


def sign_after(position: Game[Any], child: Game[Any]) -> int:
    """Return the factor that turns the mover's value in `child` into the mover's in `position`.

    This is the negation of negamax. It is -1 as a rule, and 1 after a move that keeps the turn.
    """
    return 1 if child.turn == position.turn else -1


def winning_moves(position: Game[Move]) -> list[Move]:
    """Return the moves that win at once for the side to move."""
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
            advice = "; `after` takes a move by its name" if isinstance(move, str) else ""
            raise InputError(f"{move!r} is not a legal move in {position}{advice}")


def too_late(move: object) -> InputError:
    """Return the error to raise when a move is made in a finished game."""
    return InputError(f"the move {quoted(str(move))} comes after the game ended")


def write_position(position: Game[Any]) -> str:
    """Return the position as text that `read_position` can read. Other programs get this form."""
    reads_its_str = overrides(position, "read_position") or is_built_in(position)
    return position._hook_written() or (str(position) if reads_its_str else write_fields(position))


def brief_text(position: Game[Any]) -> str:
    """Return the position's `str`, without the `turn=MIN` that the default notation adds."""
    text = str(position)
    return text if overrides(position, "__str__") else text.removesuffix(" turn=MIN")


def in_one_line(position: Game[Any]) -> str:
    """Return a position's text with a slash between its lines, so that it fits in a sentence."""
    return " / ".join(str(position).splitlines())


def title_of(position: Game[Any]) -> str:
    """Return a title for a position, such as `X../.../... in tictactoe`.

    If the position's text is too long or has several lines, the title names only the game.
    """
    text, game = str(position), f"in {clipped(position.game_name)}"
    fits = len(text) <= _LONGEST_IN_A_TITLE and "\n" not in text
    return f"{printable(text)} {game}" if fits else game


def _words_of(notation: str) -> list[str]:
    """Return a move's words without their punctuation, so that `1 2` names the move `(1, 2)`."""
    return re.findall(r"""[^\s,()'"]+""", notation.lower())
