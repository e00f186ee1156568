"""What each symbol on a written board means."""

import re
import unicodedata
from collections.abc import Sequence

from unbeatable.core.errors import InputError
from unbeatable.core.words import quoted
from unbeatable.games.grid import EMPTY, KEYPAD

_LOOK_ALIKES = {
    "X": "×✕✖✗✘❌❎ХхΧ🔴",
    "O": "○◯⭕〇ОоΟο🟡",
    ".": "·•∙□◻◽▫⬜⬛⚪⚫",
    "-": "−–—─━═",
    "|": "│┃║¦",
    "+": "┌┬┐├┼┤└┴┘╭╮╰╯┏┳┓┣╋┫┗┻┛╔╦╗╠╬╣╚╩╝",
    '"': "“”„",
    "'": "‘’",
    "": "\u200b\u200c\u200d\u2060\ufe0e\ufe0f\ufeff\u20e3",
}
_PLAIN = str.maketrans({odd: plain for plain, odds in _LOOK_ALIKES.items() for odd in odds})
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*m")

_BLANKS = {"", ".", "-", "_", "+", "*", "b", "e", "none", "null", "nan", "empty", "blank"}
_MOVE_VALUE = re.compile(r"\*?([wl]\d*|d|\?)")
"""What `unbeatable solve` writes in an empty cell."""
_NUMBER = re.compile(r"([-+]?\d{1,3})(\.0*)?", re.ASCII)
_NUMBER_CODES = ({1: "X", -1: "O", 0: EMPTY}, {1: "X", 2: "O", 0: EMPTY})


def plain(text: str) -> str:
    """The text with ASCII in place of emoji, box drawing and other look-alikes."""
    return unicodedata.normalize("NFKC", _COLOUR_CODE.sub("", text)).translate(_PLAIN)


def meaning(symbol: str) -> str | int | None:
    """`X`, `O` or `.`; a number, whose meaning depends on the other cells; or None."""
    bare = symbol.lower().strip(" \t'\"[]()_")
    if bare in ("x", "o"):
        return bare.upper()
    if bare in _BLANKS or _MOVE_VALUE.fullmatch(bare):
        return EMPTY
    number = _NUMBER.fullmatch(bare)
    return int(number[1]) if number else None


def read_marks(symbols: Sequence[str]) -> str:
    """`X`, `O` or `.` for each of a whole board's symbols."""
    meanings = [meaning(symbol) for symbol in symbols]
    numbers = {cell: found for cell, found in enumerate(meanings) if isinstance(found, int)}
    marks = {found for found in meanings if isinstance(found, str)}
    code = _number_code(numbers, marks, len(symbols))

    cells = [code.get(found) if isinstance(found, int) else found for found in meanings]
    if None in cells:
        symbol = symbols[cells.index(None)].strip()
        raise InputError(f"unknown mark {quoted(symbol)}; write X, O, and . for an empty cell")
    return "".join(map(str, cells))


def _number_code(numbers: dict[int, int], marks: set[str], size: int) -> dict[int, str]:
    """The mark that each number stands for on this board."""
    used = set(numbers.values())
    if not marks:
        for code in _NUMBER_CODES:
            if used <= code.keys():
                return code
    if EMPTY not in marks and used - {0}:
        for numbering in (range(1, size + 1), range(size), [int(key) for key in KEYPAD] * size):
            if all(number == numbering[cell] for cell, number in numbers.items()):
                return dict.fromkeys(used, EMPTY)
    if used == {0} and marks == {"X", "O"}:
        raise InputError("a 0 here may be an O or an empty cell; write O, and . for an empty cell")
    too_many_for_o = marks == {"X"} and 2 * len(numbers) > size + 1
    return {0: EMPTY if too_many_for_o else "O"}
