"""This module has the types that all readers share, and gives a position its side to move."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

from unbeatable.cli.reading.dialect import dialect_of, with_stores
from unbeatable.engine.errors import AmbiguousPositionError, InputError
from unbeatable.engine.game import Game, Player, is_built_in, players_by_name
from unbeatable.games.kalah import Stores

Lines = Iterator[tuple[int, str]]
"""`Lines` yields each line of a file as a pair of its number and its text."""


class Entry(NamedTuple):
    """An `Entry` holds one position from a file, or the error that was found in its place."""

    line: int
    found: Game[Any] | InputError
    id: str | None = None


@dataclass(frozen=True)
class Reading:
    """A `Reading` holds the user's options for how a file of positions is to be read."""

    game: Game[Any]
    side: Player | None = None
    """This side is to move wherever the file doesn't say who is."""
    column: str | None = None
    """This selects the position's column by a name, a number from 1, or a range such as `2-10`."""
    numbering: int = 1
    """A list of moves gives this number to the board's first column or cell."""
    stores: Stores | None = None
    """This says where the stores stand in a list of a mancala board's holes."""
    tell: Callable[[str], None] = lambda _: None
    """The reader calls this once, with a description of how it is reading the file."""

    def respelled(self, text: str, game: Game[Any]) -> str:
        """Rewrite a position that follows the user's conventions, so that its game can read it."""
        dialect = dialect_of(game, self.numbering)
        return dialect.respelled(text) if dialect else with_stores(text, game, self.stores)


def attempt(read: Callable[..., Game[Any]], *arguments: Any) -> Game[Any] | InputError:
    """Return the position from `read(*arguments)`, or the `InputError` that the call raised."""
    try:
        return read(*arguments)
    except InputError as error:
        return error


def is_a_position(text: str, game: Game[Any]) -> bool:
    """Say whether a game can read the text as a position, even if only as an ambiguous one."""
    return isinstance(attempt(game.read_position, text), Game | AmbiguousPositionError)


def side_named(text: str, game: Game[Any]) -> Player | None:
    """Return the player that a word gives by name, initial or colour, or else None.

    A number is never taken for a player.
    """
    word = re.sub(r"(?: to (?:move|play)|'s (?:turn|move))$", "", text.strip(" \t\"'").lower())
    names = players_by_name(game)
    for player in Player:
        own, rival = (game.player_name(each).lower()[:1] for each in (player, player.other))
        if own != rival:
            names[own] = player
    if "x" in names:
        names |= dict.fromkeys(("r", "red"), Player.MAX) | dict.fromkeys(
            ("y", "yellow"), Player.MIN
        )
    return None if re.fullmatch(r"-?\d*", word) else names.get(word)


def read_with_side(game: Game[Any], text: str, side: Player | None) -> Game[Any]:
    """Return the position in the text, with `side` to move unless the position says otherwise."""
    if side is None or "turn=" in text:
        return game.read_position(text)
    name, gap = game.player_name(side), "\n" if "\n" in text.strip("\n") else " "
    for ending in f"{name} to move", name[0].lower(), name, f"turn={side.name}":
        with suppress(InputError):
            if (position := game.read_position(text.rstrip("\n") + gap + ending)).turn == side:
                return position
        if game.player_name(Player.MAX) == "X" and is_built_in(game):
            break  # On a board, a lone letter could be taken for a cell.
    position = game.read_position(text)
    if position.turn != side and not is_built_in(game):
        raise InputError(f"{game.game_name}'s read_position has no way to give {name} the move")
    return position


def read_with_stated_side(game: Game[Any], text: str, side: Player) -> Game[Any]:
    """Return the position in the text, with `side` to move.

    Raise `InputError` if the game is not over and it can only be the other side's turn.
    """
    position = read_with_side(game, text, side)
    if position.turn != side and position.outcome() is None:
        said, true = game.player_name(side), game.player_name(position.turn)
        raise InputError(f"{said} is said to move, but in {position} it is {true}'s turn")
    return position
