"""Where positions come from: an argument, standard input or a file."""

import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from stat import S_ISREG
from typing import Any

from unbeatable.cli.reading.dialect import dialect_of, has_stores
from unbeatable.cli.reading.entry import Entry, Reading, read_with_side, side_named
from unbeatable.cli.reading.positions import read_positions
from unbeatable.cli.terminal import input_lines, is_terminal, note
from unbeatable.engine.budget import MAX_CHARACTERS, check_length
from unbeatable.engine.errors import InputError
from unbeatable.engine.game import Game, player_named
from unbeatable.engine.words import quoted
from unbeatable.games.kalah import Stores
from unbeatable.games.registry import DEFAULT_GAME, names_a_built_in
from unbeatable.games.user.loader import names_a_file
from unbeatable.system.files import MAX_FILE_BYTES, read_lines

_MAX_LINES_FOR_ONE = 1_000
_FEW_ERRORS = 5
_LONGEST_EXAMPLE = 80
_FEN = re.compile(r"([1-8pnbrqk]+/){7}[1-8pnbrqk]+ [wb]", re.IGNORECASE)
_COLUMNS = re.compile("[12]*[3-7][1-7]*")


def reading_of(
    start: Game[Any],
    side: str | None,
    column: str | None = None,
    numbering: int = 1,
    stores: Stores | None = None,
) -> Reading:
    """Check what the options say of how positions are written."""
    if numbering != 1 and not dialect_of(start):
        raise InputError(f"--numbering is for columns and cells, and {start.game_name} has neither")
    if stores and not has_stores(start):
        raise InputError("--stores is for a mancala board; add -g mancala or -g kalah")
    player = (
        None if side is None else side_named(side, start) or player_named("--side", side, start)
    )
    return Reading(start, player, column, numbering, stores)


def one_position(text: str | None, reading: Reading, has_file_option: bool = False) -> Game[Any]:
    """The position in an argument, on standard input if that is `-`, or else the start."""
    start = reading.game
    if text is None:
        return replace(start, turn=reading.side) if reading.side else start
    for_many = (
        "; for many positions use --file -" if has_file_option else ", and one position is wanted"
    )
    if text == "-":
        lines = list(islice(_lines_of("-"), _MAX_LINES_FOR_ONE + 1))
        if len(lines) > _MAX_LINES_FOR_ONE:
            raise InputError(f"there are over {_MAX_LINES_FOR_ONE:,} lines{for_many}")
        return _only_position(lines, reading, for_many)
    check_length(text)
    try:
        return read_with_side(start, reading.respelled(text, start), reading.side)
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


def positions_in(name: str, reading: Reading, is_awaited: bool) -> Iterator[Entry]:
    """A file's positions, with a note on how it is read. If all are wrong, one error says so.

    `is_awaited` means that a program may wait for each answer, so that no error can be held back.
    """
    where = "standard input" if name == "-" else name
    reading = replace(reading, tell=lambda how: note(f"Reading {where} as {how}."))
    entries = _at_least_one(_lines_of(name, MAX_FILE_BYTES), where, reading)
    if is_awaited:
        return entries
    return _unless_all_wrong(entries, where, 0 if is_on_disk(name) else _FEW_ERRORS)


def _unless_all_wrong(entries: Iterator[Entry], where: str, at_once: int) -> Iterator[Entry]:
    """The entries. But for the first `at_once`, errors at the top wait for a good position."""
    errors: list[Entry] = []
    for entry in entries:
        if not isinstance(entry.found, InputError):
            yield from chain(errors[at_once:], [entry], entries)
            return
        errors.append(entry._replace(found=InputError(str(entry.found))))  # Without its frames.
        if len(errors) <= at_once:
            yield entry
    if len(errors) > _FEW_ERRORS:
        line, cause, _ = errors[0]
        raise InputError(f"all {len(errors):,} rows of {where} are wrong; on line {line}, {cause}")
    yield from errors[at_once:]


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


def _only_position(lines: list[str], reading: Reading, for_many: str) -> Game[Any]:
    (_, found, _), *more = _at_least_one(lines, "standard input", reading)
    if isinstance(found, InputError):
        # A file's empty rows are passed over, but here they may be rows of the board.
        with suppress(InputError):
            return read_with_side(reading.game, "\n".join(lines), reading.side)
        raise found
    if more:
        raise InputError(f"there is more on line {more[0].line}{for_many}")
    return found


def _at_least_one(lines: Iterable[str], where: str, reading: Reading) -> Iterator[Entry]:
    entry, start = None, reading.game
    for entry in read_positions(lines, reading):
        yield entry
    if entry is None:
        example = f", such as {start}" if len(str(start)) <= _LONGEST_EXAMPLE else ""
        raise InputError(f"{where} has no position of {start.game_name}{example}")


def _lines_of(name: str, longest: int = MAX_CHARACTERS) -> Iterator[str]:
    if name != "-":
        with Path(name).open("rb") as stream:
            yield from read_lines(stream, name, longest)
        return
    if is_terminal(sys.stdin):
        note("Type or paste, then end with Ctrl-D (Ctrl-Z and Enter on Windows).")
    yield from input_lines(longest)
