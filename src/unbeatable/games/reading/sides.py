"""Finds the side to move in the text around a position."""

import re
from typing import Any

from unbeatable.core.game import Game, Player

_IN_WORDS = re.compile(r"(?<![^\s(,;\"])([xo])(?: to (?:move|play)|'s (?:turn|move))\b[.:]?", re.I)
_LAST_MARK = re.compile(r"[ \n]\(?([xo])\)?\s*\Z", re.I)
_LAST_WORD = re.compile(r"(.*?)\s+([a-z]+)(?: to move)?", re.IGNORECASE)


def side_in_words(text: str) -> tuple[str, str] | None:
    """The board and the side, if the text says `O to move` or `O's turn` after it or before it."""
    match = _IN_WORDS.search(text)
    if match is None:
        return None
    board = text[: match.start()][:-1]
    return board if board.strip() else text[match.end() :].removeprefix(" "), match[1].upper()


def side_as_last_mark(text: str) -> tuple[str, str] | None:
    """The board and the side, supposing that a last X or O is not a cell."""
    match = _LAST_MARK.search(text)
    return match and (text[: match.start()], match[1].upper())


def is_only_a_side(line: str) -> bool:
    found = side_in_words(line) or side_as_last_mark(" " + line)
    return found is not None and not found[0].strip()


def split_side(text: str, game: Game[Any]) -> tuple[str, Player]:
    """The text without a player's name or initial at its end, and that player or else MAX."""
    text = " ".join(str(text).split())
    if found := _LAST_WORD.fullmatch(text):
        for player in Player:
            name = game.player_name(player).lower()
            if found[2].lower() in (name, name[0]):
                return found[1], player
    return text, Player.MAX
