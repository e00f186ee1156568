"""Finds a position that only its own game can read, such as a FEN, in one line of a file."""

import re
from typing import Any

from unbeatable.core.errors import InputError
from unbeatable.core.game import Game
from unbeatable.games.reading.columns import MAX_COLUMNS, Header, split_columns

_SHORT_TITLE = re.compile(
    r"[A-Z][a-z]{2,}|(?i:board|epd|fen|heaps|positions?|state|sep=|[a-w](?:[\t,;] ?[a-w])+)"
)
"""One word, a spreadsheet's note of its separator, or letters that name the columns."""


def read_whole(line: str, side: str, game: Game[Any], header: Header | None) -> Game[Any]:
    """The position that is the whole line, or else one whole column of it."""

    def read(text: str) -> Game[Any] | InputError:
        try:
            return game.read_position(f"{text} {side}".strip())
        except InputError as error:
            return error

    whole = read(line.strip())
    if isinstance(whole, Game):
        return whole
    readings = [(text, read(text)) for text in _columns(line, game, header)]
    positions = [(text, found) for text, found in readings if isinstance(found, Game)]
    if not positions:
        _, error = max(readings, key=lambda pair: len(pair[0]), default=("", whole))
        raise error if isinstance(error, InputError) else whole

    # A bare number may be a position, but it may as well be a label or a count.
    for text, position in positions:
        if not text.isdigit():
            return position
    if len(positions) > 1 and not header:
        raise InputError("more than one column could be the position; add a header, or drop some")
    return positions[0][1]


def _columns(line: str, game: Game[Any], header: Header | None) -> list[str]:
    """Where positions have commas of their own, only quotes or a header make commas divide."""
    fits = header is not None and len(split_columns(line, ",")) <= header.width
    commas_divide = fits or '"' in line or "," not in str(game)
    marks = "\t" if "\t" in line else ";|," if commas_divide else ";|"
    if header and fits and header.separator == ",":
        marks = ","
    splits = (split_columns(line, mark)[:MAX_COLUMNS] for mark in marks)
    columns = (text.strip() for split in splits for text in split if text != line)
    return [text for text in columns if text]


def is_title(line: str) -> bool:
    """Whether the line is words, with none of the signs of a position that is written wrongly."""
    if _SHORT_TITLE.fullmatch(line.strip('\t ,;"')):
        return True
    words = re.findall(r"[^\W\d_]{2,}", line)
    return len(words) > 1 and not re.search(r"^[\W_]*\d|[={]|/.*/|\d[,+/]\d", line)
