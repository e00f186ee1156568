"""Moves as they are typed: one at a prompt, or a list in `--moves`."""

import re
from typing import Any

from unbeatable.core.errors import InputError
from unbeatable.core.game import Game, Move
from unbeatable.games.grid import KEYPAD
from unbeatable.games.mnk import MNK

_LISTED_MOVE = re.compile(r"\(\d+, ?\d+\)|(?<![\d,])\d+,\d+(?![\d,]*\w)|[^\s,;]+")
"""A row and a column such as `2,2`, or else whatever stands between spaces and commas."""


def number_keys(position: Game[Any], numpad: bool) -> dict[str, str]:
    """For each cell's name, the digit that also names it. Only a 3x3 board has them."""
    if not (isinstance(position, MNK) and position.grid.numbered):
        return {}
    keys = KEYPAD if numpad else sorted(KEYPAD)
    return {position.notation(cell): key for cell, key in enumerate(keys)}


def spelled_out(text: str, position: Game[Any], numpad: bool) -> str:
    names = {key: name for name, key in number_keys(position, numpad).items()}
    return names.get(text, text)


def after_moves(position: Game[Move], moves: str, numpad: bool) -> Game[Move]:
    for number, text in enumerate(_LISTED_MOVE.findall(moves), 1):
        try:
            position = position.after(spelled_out(text, position, numpad))
        except InputError as error:
            raise InputError(f"move {number} of --moves: {error}") from None
    return position
