"""Reads a file of positions: one a line, or drawn, among titles, comments and other columns."""

import csv
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from unbeatable.core.errors import ImpossiblePositionError, InputError
from unbeatable.core.game import Game
from unbeatable.games.mnk import MNK
from unbeatable.games.reading.marks import plain
from unbeatable.games.reading.records import records
from unbeatable.games.registry import is_built_in, load_game

_FIRST_COLUMN = re.compile(r"""\s*"?([^\s,;|"]+)"?(?:[\t,;|]| +)(.*)""")
_MAX_COLUMNS = 32


def read_positions(
    lines: Iterable[str], game: Game[Any]
) -> Iterator[tuple[int, Game[Any] | InputError]]:
    """The line number of each position, with the position or with what is wrong with it."""
    words_allowed = True  # as a title before the first position, or a caption after a drawing
    for number, text in records(map(plain, lines), game.grid if isinstance(game, MNK) else None):
        found: Game[Any] | InputError
        try:
            found = game.read_position(text) if "\n" in text else _read_line(text, game)
        except InputError as error:
            if words_allowed and _is_prose(text):
                continue
            found = error
        words_allowed = "\n" in text
        yield number, found


def _read_line(line: str, game: Game[Any]) -> Game[Any]:
    if line.lstrip().startswith("{"):
        return _read_result(line, game)
    first = _FIRST_COLUMN.fullmatch(line)
    if first and is_built_in(first[1]):
        game, line = load_game(first[1]), first[2]

    failures = []
    for text in dict.fromkeys(_readings(line)):
        try:
            return game.read_position(text)
        except ImpossiblePositionError:
            raise
        except InputError as error:
            failures.append((_likeness(text), error))
    raise max(failures, key=lambda failure: failure[0])[1]


def _read_result(line: str, game: Game[Any]) -> Game[Any]:
    """The position in a line that `solve --json` wrote."""
    try:
        result = json.loads(line)
        name, position = result.get("game"), result["position"]
    except (ValueError, KeyError, RecursionError):
        raise InputError('a JSON line must be an object with a "position"') from None
    if isinstance(name, str) and is_built_in(name):
        game = load_game(name)
    return game.read_position(position if isinstance(position, str) else json.dumps(position))


def _readings(line: str) -> Iterator[str]:
    """The parts of a line that may be its position, the whole line first."""
    yield line
    yield from _columns(line)
    # A column may also follow a space, unless it could be more of the board.
    gaps = list(re.finditer(r" +(?=\S)(?![-xo._+/|,;]+(\s|$))", line, re.IGNORECASE))
    for gap in reversed(gaps[:_MAX_COLUMNS]):
        yield line[: gap.start()]


def _columns(line: str) -> Iterator[str]:
    for separator in "\t;,|":
        if separator in line:
            with suppress(csv.Error):
                yield from next(csv.reader([line], delimiter=separator))[:_MAX_COLUMNS]


def _likeness(text: str) -> int:
    """How much like a board the text is: its marks, less its other letters."""
    marks = len(re.findall(r"(?i)[-xo._+/\[\]]|\b[be012]\b", text))
    return marks - len(re.findall(r"(?i)[^\W\dxo_]{2}", text))


def _is_prose(text: str) -> bool:
    """Whether the text has words, and no column that begins like a board."""
    if "\n" in text or text.lstrip().startswith("{"):
        return False
    beginnings = (re.sub(r"[\s,;|]", " ", part).strip()[:12] for part in (text, *_columns(text)))
    worded = re.search(r"(?i)[^\W\dxobe_]", text)
    return bool(worded) and all(_likeness(beginning) < 4 for beginning in beginnings)
