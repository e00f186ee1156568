"""Finds the position in one line of a file, among whatever else the line holds."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, pairwise
from typing import Any

from unbeatable.core.errors import ImpossiblePositionError, InputError
from unbeatable.core.game import Game
from unbeatable.games.read_marks import is_only_a_side, side_in_words
from unbeatable.games.registry import game_named
from unbeatable.reading.columns import MAX_COLUMNS, Header, possible_columns, split_columns
from unbeatable.reading.dialect import dialect_of
from unbeatable.words import quoted

_FIRST_COLUMN = re.compile(
    r"""[\s,;|]*"?((?>\w+:\d+(?:,\d+)+(?![^\s;|"])|[^\s,;|"]+))"?(?:[\t,;|]| +)(.*)"""
)
"""A game's name may have commas of its own, as `nim:3,4,5` has."""
_GAP = re.compile(r" (?=\S)(?![-xo._+/|,;()]+(\s|$))", re.I)
"""A space before something that can't be more of the board."""
_SLASHED_WORD = re.compile(r"(?<![^ ])[^\s,;/]+/[^\s,;]+(?: [xo](?!\S))?", re.I)

_SHORT_TITLE = re.compile(
    r"[A-Z][a-z]{2,}|(?i:board|epd|fen|heaps|positions?|state|sep=|[a-w](?:[\t,;] ?[a-w])+)"
)
"""One word, a spreadsheet's note of its separator, or letters that name the columns."""


def read_line(line: str, game: Game[Any], header: Header | None) -> Game[Any]:
    if line.lstrip().startswith("{"):
        return _read_result(line, game)
    whole_line = line
    line, side = header.apply(line) if header else (line, "")
    first = _FIRST_COLUMN.fullmatch(line)
    if first and (named := game_named(first[1], game)) is not None:
        game, line = named, first[2]
    if not (dialect := dialect_of(game)):
        return read_whole(line, side, game, header)
    if side and not is_only_a_side(side):
        raise InputError(f"{quoted(side)} is not a side to move; write X or O")
    if not side and (words := side_in_words(line)):
        side = words[1]

    column = dialect.named_position(whole_line, header)
    readings = dialect.likeliest(line, list(_readings(line))) if column is None else [column]

    failures: dict[str, InputError] = {}
    for text in readings:
        if text in failures:
            continue
        try:
            position = game.read_position(f"{text} {side} to move" if side else text)
        except ImpossiblePositionError:
            raise
        except InputError as error:
            failures[text] = error
        else:
            if not side and not header:
                _refuse_a_stray_side(line, text, position)
            return position
    raise failures[max(failures, key=_likeness)]


def is_prose(line: str) -> bool:
    """Whether the line has words, and nothing in it looks like a position."""
    if line.lstrip().startswith("{"):
        return False
    columns = list(chain.from_iterable(possible_columns(line)))
    beginnings = (part.strip()[:12] for part in (line, *columns, *line.split()))
    lone_marks = sum(column.strip().lower() in ("x", "o", ".") for column in columns)
    worded = re.search(r"(?i)[^\W\dxobe_]", line)
    return bool(worded) and lone_marks < 2 and all(_likeness(text) < 4 for text in beginnings)


def _read_result(line: str, game: Game[Any]) -> Game[Any]:
    """The position in a line that `solve --json` wrote."""
    try:
        result = json.loads(line)
        name, position = result.get("game"), result["position"]
    except (ValueError, KeyError, RecursionError):
        raise InputError('a JSON line must be one whole object with a "position"') from None
    if isinstance(name, str) and (named := game_named(name, game)) is not None:
        game = named
    return game.read_position(str(position))


def _readings(line: str) -> Iterator[str]:
    """The parts of a line that may be its position, the whole line first."""
    yield line
    yield from chain.from_iterable(possible_columns(line))
    for gap in reversed(list(_GAP.finditer(line))[:MAX_COLUMNS]):
        yield line[: gap.start()]
    words = _SLASHED_WORD.findall(line)
    if len(words) == 1 and not line.startswith(words[0]):
        yield words[0]


def _refuse_a_stray_side(line: str, text: str, position: Game[Any]) -> None:
    """With no header, a lone X or O after the board may be the side to move, or only a label."""
    for column, following in chain.from_iterable(map(pairwise, possible_columns(line))):
        if column == text and is_only_a_side(following):
            side, other = following.strip(), position
            with suppress(InputError):
                other = position.read_position(f"{text} {side}")
            if other != position:
                raise InputError(
                    f'is the {side} the side to move? Write "{other}" in one column, '
                    "or add a header that calls its column to_move or something else"
                )


def _likeness(text: str) -> int:
    """How much like a board the text is: its marks, less its other letters."""
    marks = len(re.findall(r"(?i)[-xo._+/\[\]]|\b[be012]\b", text))
    return marks - len(re.findall(r"(?i)[^\W\dxo_]{2}", text))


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
