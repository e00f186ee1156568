"""Where positions come from: an argument, standard input or a file."""

import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from stat import S_ISREG
from typing import Any

from unbeatable.cli.terminal import input_lines, is_terminal, note
from unbeatable.core.budget import MAX_CHARACTERS, check_length
from unbeatable.core.errors import InputError
from unbeatable.core.game import Game
from unbeatable.games.loader import names_a_file
from unbeatable.games.registry import DEFAULT_GAME, names_a_built_in
from unbeatable.reading.positions import Entry, read_positions
from unbeatable.system.files import read_lines
from unbeatable.words import quoted

_MAX_LINES_FOR_ONE = 1_000
_FEN = re.compile(r"([1-8pnbrqk]+/){7}[1-8pnbrqk]+ [wb]", re.IGNORECASE)
_COLUMNS = re.compile("[12]*[3-7][1-7]*")


def one_position(text: str | None, start: Game[Any], has_file_option: bool = False) -> Game[Any]:
    """The position in an argument, on standard input if that is `-`, or else the start."""
    if text is None:
        return start
    for_many = (
        "; for many positions use --file -" if has_file_option else ", and one position is wanted"
    )
    if text == "-":
        lines = list(islice(_lines_of("-"), _MAX_LINES_FOR_ONE + 1))
        if len(lines) > _MAX_LINES_FOR_ONE:
            raise InputError(f"there are over {_MAX_LINES_FOR_ONE:,} lines{for_many}")
        return _only_position(lines, start, for_many)
    check_length(text)
    try:
        return start.read_position(text)
    except InputError as error:
        if _FEN.match(text) and start.game_name != "chess":
            raise InputError(f"{quoted(text)} looks like a FEN; add -g chess") from None
        if _COLUMNS.fullmatch(text) and start.game_name == DEFAULT_GAME:
            raise InputError(f"{error}; for Connect Four's columns, add -g connect4") from None
        name = next(filter(names_a_built_in, [text, text.partition(" ")[0]]), text)
        if names_a_built_in(name) or names_a_file(name):
            raise InputError(
                f"{quoted(name)} is a game, not a position; put -g before it"
            ) from None
        if os.path.isfile(text):
            advice = (
                "put --file before it" if has_file_option else "pipe it in, and give - in its place"
            )
            raise InputError(f"{quoted(text)} is a file; {advice}") from None
        raise


def positions_in(name: str, start: Game[Any]) -> Iterator[Entry]:
    return _at_least_one(_lines_of(name), "standard input" if name == "-" else name, start)


def is_on_disk(name: str) -> bool:
    """Whether the input is all there, as a pipe's or a terminal's may not be."""
    try:
        return S_ISREG((os.fstat(sys.stdin.fileno()) if name == "-" else Path(name).stat()).st_mode)
    except (OSError, ValueError, AttributeError):
        return False


def text_of(name: str, most: int) -> str:
    """All of a file, or of standard input if the name is `-`, up to so many characters."""
    lines, size = [], 0
    for line in _lines_of(name, most):
        lines.append(line)
        if (size := size + len(line) + 1) > most + 1:
            raise InputError(f"{name} is past the limit of {most:,} characters")
    return "\n".join(lines)


def _only_position(lines: list[str], start: Game[Any], for_many: str) -> Game[Any]:
    (_, found), *more = _at_least_one(lines, "standard input", start)
    if isinstance(found, InputError):
        # A file's empty rows are passed over, but here they may be rows of the board.
        with suppress(InputError):
            return start.read_position("\n".join(lines))
        raise found
    if more:
        raise InputError(f"there is more on line {more[0][0]}{for_many}")
    return found


def _at_least_one(lines: Iterable[str], where: str, start: Game[Any]) -> Iterator[Entry]:
    entry = None
    for entry in read_positions(lines, start):
        yield entry
    if entry is None:
        raise InputError(f"{where} has no position of {start.game_name}, such as {start}")


def _lines_of(name: str, longest: int = MAX_CHARACTERS) -> Iterator[str]:
    if name != "-":
        with Path(name).open("rb") as stream:
            yield from read_lines(stream, name, longest)
        return
    if is_terminal(sys.stdin):
        note("Type or paste, then end with Ctrl-D (Ctrl-Z and Enter on Windows).")
    yield from input_lines(longest)
