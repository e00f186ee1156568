"""These functions read positions from an argument, from standard input or from a file."""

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
"""If a file has more rows than this and all are wrong, one error stands for them all."""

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
    """Check the options that say how positions are written, and return them as a `Reading`."""
    if numbering != 1 and not dialect_of(start):
        raise InputError(f"--numbering is for columns and cells, and {start.game_name} has neither")
    if stores and not has_stores(start):
        raise InputError("--stores is for a mancala board; add -g mancala or -g kalah")
    player = (
        None if side is None else side_named(side, start) or player_named("--side", side, start)
    )
    return Reading(start, player, column, numbering, stores)


def one_position(text: str | None, reading: Reading, has_file_option: bool = False) -> Game[Any]:
    """Return the position that an argument gives, or the game's start if `text` is None.

    The argument `-` means standard input. `has_file_option` says whether an error message may
    suggest `--file`.
    """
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
    """Return an iterator over a file's positions, which prints a note on how the file is read.

    If the file has many rows and all are wrong, one error is raised for them all. That needs errors
    to be held back, so it is not done if `is_awaited` says that a program may be waiting for the
    answer to each line.
    """
    where = "standard input" if name == "-" else name
    reading = replace(reading, tell=lambda how: note(f"Reading {where} as {how}."))
    entries = _at_least_one(_lines_of(name, MAX_FILE_BYTES), where, reading)
    if is_awaited:
        return entries
    return _unless_all_wrong(entries, where, 0 if is_on_disk(name) else _FEW_ERRORS)


def _unless_all_wrong(entries: Iterator[Entry], where: str, at_once: int) -> Iterator[Entry]:
    """Yield the entries, but raise one error in their place if there are many and all are wrong.

    Errors at the top of the file are therefore held back until a good position turns up. Only the
    first `at_once` of them are yielded without that wait.
    """
    errors: list[Entry] = []
    for entry in entries:
        if not isinstance(entry.found, InputError):
            yield from chain(errors[at_once:], [entry], entries)
            return
        # Keep a copy of the error, which has no traceback to hold on to memory.
        errors.append(entry._replace(found=InputError(str(entry.found))))
        if len(errors) <= at_once:
            yield entry
    if len(errors) > _FEW_ERRORS:
        line, cause, _ = errors[0]
        raise InputError(f"all {len(errors):,} rows of {where} are wrong; on line {line}, {cause}")
    yield from errors[at_once:]


def is_on_disk(name: str) -> bool:
    """Say whether the input is a regular file, and so can be read ahead without waiting."""
    try:
        return S_ISREG((os.fstat(sys.stdin.fileno()) if name == "-" else Path(name).stat()).st_mode)
    except (OSError, ValueError, AttributeError):
        return False


def text_of(name: str, most: int) -> str:
    """Return the whole text of a file, or of standard input if the name is `-`.

    Raise `InputError` if the text has more than `most` characters.
    """
    lines, size = [], 0
    for line in _lines_of(name, most):
        lines.append(line)
        if (size := size + len(line) + 1) > most + 1:
            raise InputError(f"{name} is past the limit of {most:,} characters")
    return "\n".join(lines)


def _only_position(lines: list[str], reading: Reading, for_many: str) -> Game[Any]:
    """Return the one position in these lines. Raise `InputError` if there is not exactly one."""
    (_, found, _), *more = _at_least_one(lines, "standard input", reading)
    if isinstance(found, InputError):
        # The file reader skips empty rows, but here they may be rows of the board.
        with suppress(InputError):
            return read_with_side(reading.game, "\n".join(lines), reading.side)
        raise found
    if more:
        raise InputError(f"there is more on line {more[0].line}{for_many}")
    return found


def _at_least_one(lines: Iterable[str], where: str, reading: Reading) -> Iterator[Entry]:
    """Yield the entries in these lines, and raise `InputError` if there are none."""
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
