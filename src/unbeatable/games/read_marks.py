"""This module reads the symbols of a written board: its rows, its marks and its side to move."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import takewhile
from typing import Any

from unbeatable.engine.errors import InputError
from unbeatable.engine.game import Game, Player
from unbeatable.engine.words import quoted
from unbeatable.games.grid import EMPTY, KEYPAD

_LOOK_ALIKES = {
    "X": "×✕✖✗✘❌❎ХхΧ🔴",
    "O": "○◯⭕〇ОоΟο🟡",
    ".": "·•∙□◻◽▫⬜⬛⚪⚫",
    "-": "−–—─━═",
    "|": "│┃║¦",
    "+": "┌┬┐├┼┤└┴┘╭╮╰╯┏┳┓┣╋┫┗┻┛╔╦╗╠╬╣╚╩╝╥╨╫╪╞╡",
    '"': "“”„",
    "'": "‘’",
    "": "\u200b\u200c\u200d\u2060\ufe0e\ufe0f\ufeff\u20e3",
}
_PLAIN = str.maketrans({odd: plain for plain, odds in _LOOK_ALIKES.items() for odd in odds})
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*m")

_BLANKS = {"", ".", "-", "_", "+", "*", "b", "e", "none", "null", "nan", "empty", "blank"}
_MOVE_VALUE = re.compile(r"\*?([wl]\d*|d|\?)")
"""This matches the value of a move, which `unbeatable solve` writes in an empty cell."""
_NUMBER = re.compile(r"([-+]?\d{1,3})(\.0*)?", re.ASCII)
_NUMBER_CODES = ({1: "X", -1: "O", 0: EMPTY}, {1: "X", 2: "O", 0: EMPTY})

_LIST_ITEM = re.compile(r"""'[^']*'|"[^"]*"|[^\s,;'"]+""")
_SEPARATOR = re.compile(r"[,;\t]")

_IN_WORDS = re.compile(r"(?<![^\s(,;\"])([xo])(?: to (?:move|play)|'s (?:turn|move))\b[.:]?", re.I)
_LAST_MARK = re.compile(r"[ \n]\(?([xo])\)?\s*\Z", re.I)
_LAST_WORD = re.compile(r"(.*?)\s+([a-z]+)(?: to move)?", re.IGNORECASE)


def plain(text: str) -> str:
    """Return a text with ASCII in place of emoji, box drawing and other look-alikes."""
    return unicodedata.normalize("NFKC", _COLOUR_CODE.sub("", text)).translate(_PLAIN)


def meaning(symbol: str) -> str | int | None:
    """Return what a cell's symbol stands for: `X`, `O`, `.`, a number, or None if it is unknown.

    Which mark a number stands for depends on the other cells, so `read_marks` decides that.
    """
    bare = symbol.lower().strip(" \t'\"[]()_")
    if bare in ("x", "o"):
        return bare.upper()
    if bare in _BLANKS or _MOVE_VALUE.fullmatch(bare):
        return EMPTY
    number = _NUMBER.fullmatch(bare)
    return int(number[1]) if number else None


def read_marks(symbols: Sequence[str]) -> str:
    """Return a string with `X`, `O` or `.` for each symbol of a board, or raise `InputError`."""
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
    """Return the mark that each number stands for, on a board with these numbers and marks."""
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


def split_list(text: str) -> list[str]:
    """Return the items of a Python, JSON or NumPy list, from the text between its brackets."""
    return _LIST_ITEM.findall(text)


def split_fields(text: str) -> list[str]:
    """Split a text at its commas, semicolons and tabs."""
    return _SEPARATOR.split(text)


def split_row(text: str, width: int) -> list[str]:
    """Split a row's text into symbols. If it can be split in two ways, prefer `width` symbols."""
    bare = text.strip()
    if bare.startswith(("[", "(")) and "|" not in bare:
        boxes = re.findall(r"[\[(]([^][()]*)[])]", bare)
        return split_list(boxes[0]) if len(boxes) == 1 else boxes
    if "|" in bare:
        return _split_at_bars(text, width)
    if _SEPARATOR.search(text.strip(" ")):
        fields = split_fields(text)
        while len(fields) > width and not fields[-1].strip():
            fields.pop()
        if len(fields) > 1:
            return fields

    words = bare.split()
    if len(words) == width:
        return words
    spaces_are_cells = not set(".-_") & set(bare)
    if spaces_are_cells and len(text.rstrip()) <= width <= len(text):
        return list(text[:width])
    if len(words) == 1 and not re.search(r"-\d", bare):
        return list(bare)
    return list(bare) if spaces_are_cells and "  " in bare else words


def _split_at_bars(text: str, width: int) -> list[str]:
    pieces = text.split("|")
    if len(pieces) > width + 2:
        pieces = text.replace("||", "|").split("|")
    if len(pieces) == 3 and len(pieces[0]) < 4 and len(pieces[1]) == 2 * width + 1:
        return list(pieces[1][1::2])  # | The bars are only at the ends: | X O X |.
    if len(pieces) > width and not pieces[0].strip():
        del pieces[0]
        if not pieces[-1].strip() and (len(pieces) > width or not pieces[-1]):
            del pieces[-1]
    return pieces


def cell_fields(fields: list[str], size: int) -> list[str]:
    """Return the `size` fields of a line that hold the board's cells.

    If the line has no such board, the list that is returned is for the caller to refuse.
    """
    if len(fields) <= size:
        return fields
    meanings = [meaning(field) for field in fields]
    start = len(list(takewhile(lambda found: found is None, meanings)))
    if _is_a_row_number(fields[start:], size):
        start += 1
    run = list(takewhile(lambda field: meaning(field) is not None, fields[start:]))
    cells, extra = run[:size], run[size:]
    if len(cells) < size or (start and not "".join(cells).strip()):
        return fields[start : start + size] if "".join(cells).strip() else fields

    # One more mark or number may be a label. Any more, and the board is too big.
    labels = [meaning(field) for field in extra if field.strip()]
    if len(labels) > 1 or EMPTY in labels:
        return run

    # Where an empty field is a cell, the board could also begin a field later.
    blanks = {field.strip() for field in cells if meaning(field) == EMPTY}
    if "" in blanks and extra and (start or len(extra) > 1 or len(blanks) > 1):
        raise InputError(
            f"it is unclear which {size} of these {len(run)} fields are the cells; "
            "write . for an empty cell"
        )
    return cells


def _is_a_row_number(fields: list[str], size: int) -> bool:
    """Say whether the first field is a number, and a board with no numbers follows it."""
    kinds = [type(meaning(field)) for field in fields[: size + 1]]
    return kinds == [int] + [str] * size


def side_in_words(text: str) -> tuple[str, str] | None:
    """Split a text into its board and the side in a phrase such as `O to move` or `O's turn`.

    The phrase may come before or after the board. Return None if there is no such phrase.
    """
    match = _IN_WORDS.search(text)
    if match is None:
        return None
    board = text[: match.start()][:-1]
    return board if board.strip() else text[match.end() :].removeprefix(" "), match[1].upper()


def side_as_last_mark(text: str) -> tuple[str, str] | None:
    """Split a text into its board and a final X or O, taken as the side to move, or return None."""
    match = _LAST_MARK.search(text)
    return match and (text[: match.start()], match[1].upper())


def is_only_a_side(line: str) -> bool:
    """Say whether a line gives the side to move and has no board."""
    found = side_in_words(line) or side_as_last_mark(" " + line)
    return found is not None and not found[0].strip()


def split_side(text: str, game: Game[Any]) -> tuple[str, Player]:
    """Split a player's name or initial off the end of a text, and return the rest and the player.

    If the text names no player, the player is MAX.
    """
    text = " ".join(str(text).split())
    if found := _LAST_WORD.fullmatch(text):
        for player in Player:
            name = game.player_name(player).lower()
            if found[2].lower() in (name, name[0]):
                return found[1], player
    return text, Player.MAX


def with_side(text: str, position: Game[Any]) -> str:
    """Return a position's text, with MIN's name after it if MIN is to move.

    `split_side` does the reverse.
    """
    return text if position.turn == Player.MAX else f"{text} {position.player_name(Player.MIN)}"
