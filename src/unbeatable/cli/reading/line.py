"""This module finds the position in one plain line, among whatever else the line holds."""

import csv
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, pairwise
from typing import Any

from unbeatable.cli.reading.dialect import dialect_of
from unbeatable.cli.reading.entry import Reading, attempt, read_with_side, side_named
from unbeatable.engine.errors import AmbiguousPositionError, ImpossiblePositionError, InputError
from unbeatable.engine.game import Game
from unbeatable.games.read_marks import side_in_words
from unbeatable.games.registry import game_named

_MAX_COLUMNS = 32
_FIRST_COLUMN = re.compile(
    r"""[\s,;|]*"?((?>\w+:\d+(?:,\d+)+(?![^\s;|"])|[^\s,;|"]+))"?(?:[\t,;|]| +)(.*)"""
)
"""This splits a line after its first column, which may be a game's name such as `nim:3,4,5`."""
_GAP = re.compile(r" (?=\S)(?![-xo._+/|,;()]+(\s|$))", re.I)
"""This matches a space before text that can't be another part of the board."""
_SLASHED_WORD = re.compile(r"(?<![^ ])[^\s,;/]+/[^\s,;]+(?: [xo](?!\S))?", re.I)

_SHORT_TITLE = re.compile(
    r"[A-Z][a-z]{2,}|(?i:board|epd|fen|heaps|positions?|state|sep=|[a-w](?:[\t,;] ?[a-w])+)"
)
"""This matches one word, a spreadsheet's `sep=` note, or letters that name the columns."""


def read_line(line: str, reading: Reading) -> Game[Any]:
    """Return the position in a line. `reading.side` is to move, unless the line says otherwise."""
    game, side = reading.game, reading.side
    first = _FIRST_COLUMN.fullmatch(line)
    if first and (named := game_named(first[1], game)) is not None:
        game, line = named, first[2]
    if not (dialect := dialect_of(game, reading.numbering)):
        return _read_whole(line, replace(reading, game=game))
    said = side_in_words(line)

    failures: dict[str, InputError] = {}
    for text in dialect.likeliest(line, list(_readings(line))):
        if text in failures:
            continue
        try:
            if said:
                return game.read_position(f"{text} {said[1]} to move")
            position = read_with_side(game, dialect.respelled(text), side)
        except ImpossiblePositionError:
            raise
        except InputError as error:
            failures[text] = error
        else:
            _refuse_a_stray_side(line, text, position)
            return position
    raise failures[max(failures, key=_board_likeness)]


def possible_columns(line: str, separators: str = "\t;,|") -> list[list[str]]:
    """Split a line at each of the separators that it contains, and return every such split."""
    try:
        splits = [next(csv.reader([line], delimiter=mark)) for mark in separators if mark in line]
    except csv.Error:
        return []
    return [split[:_MAX_COLUMNS] for split in splits]


def is_prose(line: str) -> bool:
    """Say whether a line has words, and has nothing that looks like a board."""
    if line.lstrip().startswith("{"):
        return False
    columns = list(chain.from_iterable(possible_columns(line)))
    beginnings = (part.strip()[:12] for part in (line, *columns, *line.split()))
    lone_marks = sum(column.strip().lower() in ("x", "o", ".") for column in columns)
    worded = re.search(r"(?i)[^\W\dxobe_]", line)
    return bool(worded) and lone_marks < 2 and all(_board_likeness(text) < 4 for text in beginnings)


def _readings(line: str) -> Iterator[str]:
    """Yield the parts of a line that may be its position, with the whole line first."""
    yield line
    yield from chain.from_iterable(possible_columns(line))
    for gap in reversed(list(_GAP.finditer(line))[:_MAX_COLUMNS]):
        yield line[: gap.start()]
    words = _SLASHED_WORD.findall(line)
    if len(words) == 1 and not line.startswith(words[0]):
        yield words[0]


def _refuse_a_stray_side(line: str, text: str, position: Game[Any]) -> None:
    """Raise `InputError` if a player's name next to the board would change who is to move.

    Without a header, such a name could be either the side to move or only a label.
    """
    for split in possible_columns(line):
        neighbours = (
            pair for pair in pairwise(each.strip() for each in split) if text.strip() in pair
        )
        for word in chain.from_iterable(neighbours):
            side = side_named(word, position) if word not in ("b", "B", "r", "y") else None
            other = attempt(read_with_side, position, text, side)
            if side and isinstance(other, Game) and other != position:
                raise InputError(
                    f'is the {word} the side to move? Write "{other}" in one column, '
                    "or add a header that calls its column to_move or something else"
                )


def _board_likeness(text: str) -> int:
    """Return a score for how much a text looks like a board: its marks, less its other letters."""
    marks = len(re.findall(r"(?i)[-xo._+/\[\]]|\b[be012]\b", text))
    return marks - len(re.findall(r"(?i)[^\W\dxo_]{2}", text))


def _read_whole(line: str, reading: Reading) -> Game[Any]:
    """Return the position that fills the whole line, or else one whole column of the line."""
    game = reading.game

    def read(text: str) -> Game[Any] | InputError:
        found = attempt(read_with_side, game, reading.respelled(text, game), reading.side)
        if isinstance(found, AmbiguousPositionError):
            raise found
        return found

    whole = read(line.strip())
    if isinstance(whole, Game):
        return whole
    # If positions contain commas, then a comma separates columns only in a line with quotes.
    marks = "\t" if "\t" in line else ";|," if '"' in line or "," not in str(game) else ";|"
    columns = [text.strip() for split in possible_columns(line, marks) for text in split]
    readings = [(text, read(text)) for text in columns if text]
    if line.strip(" ,;").startswith('"') and not readings:
        readings = [(line, read(line.strip(' "')))]
    positions = [(text, found) for text, found in readings if isinstance(found, Game)]
    if not positions:
        _, error = max(readings, key=lambda pair: len(pair[0]), default=("", whole))
        raise error if isinstance(error, InputError) else whole

    # A bare number may be a position, but it may as well be a label or a count.
    positions = [each for each in positions if not each[0].isdigit()] or positions
    if len({position for _, position in positions}) > 1:
        raise InputError("more than one column could be the position; name one with --column")
    _refuse_a_stray_side(line, *positions[0])
    return positions[0][1]


def is_title(line: str) -> bool:
    """Say whether a line is made of words, with no sign of being a mistyped position."""
    if _SHORT_TITLE.fullmatch(line.strip('\t ,;"')):
        return True
    words = re.findall(r"[^\W\d_]{2,}", line)
    return len(words) > 1 and not re.search(r"^[\W_]*\d|[={]|/.*/|\d[,+/]\d", line)
