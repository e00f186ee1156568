"""The players by their names."""

from typing import Any

from unbeatable.core.errors import InputError
from unbeatable.core.game import Game, Player, players_by_name
from unbeatable.core.words import quoted


def player_named(option: str, name: str | Player, game: Game[Any], **others: Player) -> Player:
    """`others` are further names that this option takes."""
    if isinstance(name, Player):
        return name
    if player := (players_by_name(game) | others).get(str(name).lower()):
        return player
    names = [*map(game.player_name, Player), *others]
    raise InputError(f"{option} must be {' or '.join(names)}, not {quoted(str(name))}")


def with_side(text: str, position: Game[Any]) -> str:
    return text if position.turn == Player.MAX else f"{text} {position.player_name(Player.MIN)}"
