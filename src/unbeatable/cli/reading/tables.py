"""This module reads tables of positions: CSV rows under a header, and JSON objects."""

import csv
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import dropwhile
from typing import Any, NamedTuple

from unbeatable.cli.reading.columns import MOVES, POSITIONS, Columns, NoPositionError, names_a_side
from unbeatable.cli.reading.dialect import DropDialect, dialect_of
from unbeatable.cli.reading.entry import Entry, Lines, Reading, attempt, is_a_position, side_named
from unbeatable.cli.reading.line import is_prose, is_title
from unbeatable.engine.errors import InputError
from unbeatable.engine.game import Game
from unbeatable.games.cell_names import bare_name, named_boards
from unbeatable.games.read_board import belongs_in_drawing, is_rule
from unbeatable.games.read_marks import meaning, side_in_words
from unbeatable.games.registry import names_a_built_in

_SEPARATORS = {"\t": "tabs", ";": "semicolons", ",": "commas", "|": "bars", " ": "spaces"}
_LICHESS_ROW = re.compile(r"\w{5},(\w+/){7}[^,]+,[a-h][1-8][a-h][1-8][ \w]*,\d+,")


class Header(NamedTuple):
    """A `Header` gives a table's starting line, its separator and the names of its columns."""

    line: int
    """This is the number of the last line before the table's rows."""
    separator: str
    names: list[str]
    is_markdown: bool = False


def names_a_position(names: Iterable[str]) -> bool:
    """Say whether any of these column names is a usual one for a position or a list of moves."""
    return any(POSITIONS.fullmatch(name) or MOVES.fullmatch(name) for name in map(bare_name, names))


def header_among(head: Sequence[tuple[int, str]], reading: Reading) -> Header | None:
    """Return a file's header, or None if the file is not a table.

    `head` holds the numbered lines of the file's titles, and then its first row of data.
    """
    filled = [(at, line) for at, line in head if line.strip('\t ,;"') and not line.startswith("``")]
    if not filled:
        return None
    *titles, (number, first) = filled
    dialect = dialect_of(reading.game)

    def is_explicit(header: Header) -> bool:
        has_cells = dialect and named_boards(header.names, dialect.grid)
        return bool(names_a_position(header.names) or has_cells or names_a_side(header.names))

    headers: list[Header] = []
    for at, line in titles:
        separator = _separator(line)
        names, width = _split(line.removeprefix("# "), separator), len(_split(first, separator))
        header = Header(at, separator, names, _is_markdown(line))
        is_drawing = dialect and belongs_in_drawing(first, dialect.grid) and width < 2
        if line.startswith("# ") or separator == " ":
            fits = len(names) == width and names_a_position(names)
        else:
            fits = sum(map(bool, names)) > 1 and (width > 1 or is_explicit(header))
        # A row of data that begins with # is among the titles, and must not pass for the header.
        is_row = headers and any(len(n) > 2 and is_a_position(n, reading.game) for n in names)
        if fits and len(names) > 1 and not (is_drawing or is_rule(line) or is_row):
            headers.append(header)
    for header in [each for each in headers if is_explicit(each)] or headers[::-1]:
        if is_explicit(header) or reading.column or _has_a_position(header, first, reading):
            return header

    separator = _separator(first)
    fields = _split(first, separator)
    if reading.game.game_name == "chess" and _LICHESS_ROW.match(first):
        names = ["PuzzleId", "FEN", "Moves", *[""] * (len(fields) - 3)]
        return Header(number - 1, separator, names)
    is_flat = separator != " " and not re.search(r"[\[(]\s*[\[(]", first)
    if isinstance(dialect, DropDialect) and is_flat and len(fields) >= dialect.grid.size:
        cells = [meaning(field) for field in fields]
        # As in plain lines, the cells come first, and at most one more mark or number follows.
        size = dialect.grid.size
        if None not in cells[:size] and not any(cells[size + 1 :]) and {0, "."} & {*cells}:
            return Header(number - 1, separator, [f"column {at + 1}" for at in range(size)])
    if reading.column is None or (len(fields) < 2 and titles):
        return None
    return Header(number - 1, separator, [f"column {at + 1}" for at in range(len(fields))])


def _has_a_position(header: Header, first: str, reading: Reading) -> bool:
    """Say whether the row `first` has a position under this header. If not, it is only a title."""
    try:
        Columns(header.names, _split(first, header.separator), reading)
    except NoPositionError:
        return False
    return True


def _separator(line: str) -> str:
    """Return the commonest separator outside quotes in a line, or a space if it has no other."""
    bare = re.sub(r'"[^"]*"', "", line)
    return max(_SEPARATORS, key=lambda mark: 0.5 if mark == " " else bare.count(mark))


def _split(line: str, separator: str) -> list[str]:
    """Return the fields that begin in a line. A quoted field may continue on the next line."""
    closed = line + '"' if line.count('"') % 2 else line
    return next(_rows(iter([(0, closed)]), separator, _is_markdown(line)), (0, []))[1]


def _is_markdown(line: str) -> bool:
    return bool(re.fullmatch(r"\s*\|.*\|\s*", line))


def _rows(lines: Lines, separator: str, is_markdown: bool) -> Iterator[tuple[int, list[str]]]:
    """Yield each row with the number of its first line. A row that `csv` refuses has no fields."""
    numbers: list[int] = []

    def texts() -> Iterator[str]:
        for number, line in lines:
            numbers.append(number)
            if separator == "|" and re.fullmatch(r"[\s|]*(:?-+:?[\s|]+)+:?-*:?", line):
                line = ""  # This line is the rule under a header.
            elif is_markdown:
                line = line.strip().removeprefix("|").removesuffix("|").replace("`", "")
            yield (line.strip() if separator == " " else line) + "\n"

    # Spaces may be empty cells, so they are skipped only before a quote.
    tidy = (re.sub(f'(?<={re.escape(separator)}) +(?=")', "", text) for text in texts())
    reader = csv.reader(tidy, delimiter=separator, skipinitialspace=separator == " ", strict=True)
    while True:
        try:
            row = next(reader, None)
        except csv.Error:
            yield numbers[0], []
        else:
            if row is None:
                return
            if "".join(row).strip() and not row[0].startswith("```"):
                yield numbers[0], row
        numbers.clear()


def read_table(lines: Lines, header: Header, reading: Reading) -> Iterator[Entry]:
    """Yield an entry for each row under a header, but skip repeated headers and section titles."""
    columns, names = None, header.names
    rows = dropwhile(lambda each: each[0] <= header.line, lines)
    for number, row in _rows(rows, header.separator, header.is_markdown):
        if not row:
            yield Entry(number, InputError("a quote in this row is not closed, or is out of place"))
        elif row != names and not _is_a_heading(row, reading.game):
            if names[0] == "column 1":
                names = [f"column {at + 1}" for at in range(max(len(names), len(row)))]
                reading = replace(reading, column=reading.column or f"1-{len(header.names)}")
            is_first, columns = columns is None, columns or Columns(names, row, reading)
            entry = Entry(number, attempt(columns.read, row), columns.id_of(row))
            if is_first:
                reading.tell(f"a table with {_SEPARATORS[header.separator]}: {columns}")
            yield entry


def _is_a_heading(row: list[str], game: Game[Any]) -> bool:
    """Say whether a row only heads a section, with words that can't be a position, side or game."""
    text, *rest = (each.strip() for each in row)
    if any(rest) or is_a_position(text, game):
        return False
    if side_in_words(text) or side_named(text, game) or names_a_built_in(text):
        return False
    return text.startswith("# ") or (is_prose(text) and is_title(text))


def as_text(value: Any) -> str:
    """Return a JSON value as the text that a table's cell would hold."""
    return value if isinstance(value, str) else "" if value is None else json.dumps(value)


def read_json(items: list[Any], reading: Reading) -> Iterator[Entry]:
    """Return an iterator with an entry for each item of a JSON array."""
    return _read_objects(enumerate(items, 1), "a JSON array, whose items count as lines", reading)


def read_json_lines(lines: Lines, reading: Reading) -> Iterator[Entry]:
    """Return an iterator with an entry for each line of data in a JSON Lines file."""
    data = ((number, line) for number, line in lines if line.strip() and line[0] not in "#`")
    rows = dropwhile(lambda each: not each[1].lstrip().startswith("{"), data)
    return _read_objects(((at, json_object(line)) for at, line in rows), "JSON Lines", reading)


def json_object(line: str) -> Any:
    """Return the JSON object on a line, or an `InputError` if the object is damaged.

    A line that does not begin with a brace is returned unchanged.
    """
    try:
        return json.loads(line) if line.lstrip().startswith("{") else line
    except (ValueError, RecursionError):
        return InputError("a JSON line must be one whole object")


def _read_objects(items: Iterable[tuple[int, Any]], kind: str, reading: Reading) -> Iterator[Entry]:
    """Yield an entry for each numbered JSON item. `kind` describes the format to the user.

    Objects may differ in their keys, but the first object settles which key holds the position.
    """
    tables: dict[tuple[str, ...], Columns] = {}
    for number, item in items:
        if isinstance(item, InputError):
            yield Entry(number, item)
            continue
        fields = item if isinstance(item, dict) else {reading.column or "position": item}
        names, row = tuple(fields), [as_text(value) for value in fields.values()]
        is_first = not tables
        try:
            columns = tables[names] = tables.get(names) or Columns(names, row, reading)
        except InputError as error:
            yield Entry(number, error)
            continue
        entry = Entry(number, attempt(columns.read, row), columns.id_of(row))
        if is_first:
            reading.tell(f"{kind}: {columns}")
            key = names[columns.position[0]] if len(columns.position) == 1 else None
            reading = replace(reading, column=key)
        yield entry
