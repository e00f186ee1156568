"""The digits that name the cells of a 3x3 board."""

import re
from typing import Any

from unbeatable.core.game import Game
from unbeatable.games.grid import KEYPAD
from unbeatable.games.gridgame import GridGame


def number_keys(position: Game[Any], numpad: bool) -> dict[str, str]:
    """For each cell's name, the digit that also names it. Only a 3x3 board has them."""
    if not (isinstance(position, GridGame) and position._grid.numbered):
        return {}
    keys = KEYPAD if numpad else sorted(KEYPAD)
    return {position._grid.name(cell): key for cell, key in enumerate(keys)}


def spelled_out(text: str, position: Game[Any], numpad: bool) -> str:
    """The move with cells' names for its number keys: one for a cell, or two for a slide."""
    names = {key: name for name, key in number_keys(position, numpad).items()}
    slide = names and re.fullmatch(r"([1-9])[^\w]{0,4}([1-9])", text)
    if slide and any("-" in position.notation(move) for move in position.moves()):
        return f"{names[slide[1]]}-{names[slide[2]]}"
    return names.get(text, text)
