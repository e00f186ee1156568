"""Reads a player's name: by itself, or at the end of a position that is written in numbers."""

import re
from typing import Any

from unbeatable.core.errors import InputError, quoted
from unbeatable.core.game import Game, Player

_LAST_WORD = re.compile(r"(.*?)\s+([a-z]+)(?: to move)?", re.IGNORECASE)


def player_named(option: str, name: str | Player, game: Game[Any], **others: Player) -> Player:
    """`others` are further names that this option takes."""
    names = {game.player_name(player): player for player in Player} | others
    for known, player in names.items():
        if name == player or str(name).lower() == known.lower():
            return player
    raise InputError(f"{option} must be {' or '.join(names)}, not {quoted(str(name))}")


def split_side(text: str, game: Game[Any]) -> tuple[str, Player]:
    """The text without a player's name or initial at its end, and that player or else MAX."""
    text = " ".join(str(text).split())
    if found := _LAST_WORD.fullmatch(text):
        for player in Player:
            name = game.player_name(player).lower()
            if found[2].lower() in (name, name[0]):
                return found[1], player
    return text, Player.MAX


def with_side(text: str, position: Game[Any]) -> str:
    return text if position.turn == Player.MAX else f"{text} {position.player_name(Player.MIN)}"
