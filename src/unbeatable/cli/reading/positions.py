"""This module reads a file of positions. The file's first lines decide its format."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

from unbeatable.cli.reading import plain, records, tables
from unbeatable.cli.reading.entry import Entry, Lines, Reading, is_a_position
from unbeatable.engine.budget import MAX_CHARACTERS
from unbeatable.engine.errors import InputError
from unbeatable.engine.game import Game

_MOST_TITLES = 200


def read_positions(lines: Iterable[str], reading: Reading) -> Iterator[Entry]:
    """Return an iterator of entries, each with a position from the lines or an error.

    No line is read before it is needed.
    """
    numbered = enumerate(lines, 1)
    head = _up_to_the_data(numbered, reading.game)
    top, first = list(head), head[-1][1].strip() if head else ""
    if first.startswith(("[", "{")) and not records.reader_of(first, reading.game):
        head, whole = _whole_json(head, numbered)
        items = _items_of(whole, reading.game)
        if items is None and isinstance(whole, dict) and not first.endswith("}"):
            items = [whole]
        if items is not None:
            return chain(tables.read_json(items, reading), _nothing_more(numbered))
    rest = _within_the_limit(chain(head, numbered))
    if reader := records.reader_of(first, reading.game):
        return reader(rest, reading)
    if re.fullmatch(r'\{\s*".*\}', first):
        return tables.read_json_lines(rest, reading)
    if header := tables.header_among(top, reading):
        return tables.read_table(rest, header, reading)
    return plain.read_plain(rest, reading)


def _up_to_the_data(lines: Lines, game: Game[Any]) -> list[tuple[int, str]]:
    """Read and return the titles, comments and headers at the top of a file, and one more line."""
    head = []
    for number, line in islice(lines, _MOST_TITLES):
        head.append((number, line))
        if records.reader_of(line, game) or not plain.may_be_a_title(line, game):
            break
    return head


def _whole_json(head: list[tuple[int, str]], lines: Lines) -> tuple[list[tuple[int, str]], Any]:
    """Read lines until the brackets that open in the last line of `head` are closed.

    Return all the lines that have been read, and the JSON value, or None if the text is not JSON.
    """
    start, depth = len(head) - 1, 0
    for number, line in chain([head.pop()], lines):
        head.append((number, line))
        bare = re.sub(r'"(?:[^"\\]|\\.)*"|[^][{}"]+', "", line)
        depth += sum(map(bare.count, "[{")) - sum(map(bare.count, "]}"))
        if depth <= 0 or '"' in bare or "'" in line.partition('"')[0]:
            break
    text = "\n".join(line for _, line in head[start:])
    try:
        return head, json.loads(text)
    except (ValueError, RecursionError) as error:
        if re.match(r'\s*(\[\s*|\{\s*\n)\s*\{?\s*"\w{2,}"\s*:', text):
            raise InputError(f"the JSON from line {head[start][0]} is damaged: {error}") from None
        return head, None


def _items_of(whole: Any, game: Game[Any]) -> list[Any] | None:
    """Return the list of positions or records in a JSON value.

    Return None if the value has no such list, as when it is itself one position or one record.
    """
    if isinstance(whole, dict):
        lists = [each for each in whole.values() if _items_of(each, game) is not None]
        is_wrapper = len(lists) == 1 and not tables.names_a_position(whole)
        return _items_of(lists[0], game) if is_wrapper else None
    if not isinstance(whole, list) or not whole or is_a_position(json.dumps(whole), game):
        return None
    first = whole[0]
    is_data = isinstance(first, dict) or (
        isinstance(first, list | str) and is_a_position(tables.as_text(first), game)
    )
    return whole if is_data else None


def _nothing_more(lines: Lines) -> Iterator[Entry]:
    """Yield an error if any text remains in the lines after a JSON array."""
    for number, line in lines:
        if line.strip("` \t"):
            yield Entry(number, InputError("there is more text after the JSON array"))
            return


def _within_the_limit(lines: Lines) -> Lines:
    """Yield the lines, and raise `InputError` at the first that is too long."""
    for number, line in lines:
        if len(line) > MAX_CHARACTERS:
            raise InputError(f"line {number} is past the limit of {MAX_CHARACTERS:,} characters")
        yield number, line
