"""The players by their names."""

from typing import Any

from unbeatable.core.errors import InputError
from unbeatable.core.game import Game, Player
from unbeatable.core.words import quoted


def player_named(option: str, name: str | Player, game: Game[Any], **others: Player) -> Player:
    """`others` are further names that this option takes."""
    names = {game.player_name(player): player for player in Player} | others
    for known, player in names.items():
        if name == player or str(name).lower() == known.lower():
            return player
    raise InputError(f"{option} must be {' or '.join(names)}, not {quoted(str(name))}")


def with_side(text: str, position: Game[Any]) -> str:
    return text if position.turn == Player.MAX else f"{text} {position.player_name(Player.MIN)}"
