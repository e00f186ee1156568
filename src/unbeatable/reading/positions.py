"""Reads a file of positions: one a line, or drawn, among titles, headers and captions."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from unbeatable.core.errors import InputError
from unbeatable.core.game import Game, is_built_in
from unbeatable.games.grid import Grid
from unbeatable.games.read_board import (
    belongs_in_drawing,
    drawn_rows,
    is_blank_row,
    is_column_numbers,
    is_rule,
    opens_a_list,
)
from unbeatable.games.read_marks import is_only_a_side, plain
from unbeatable.games.registry import game_named
from unbeatable.reading.columns import Header
from unbeatable.reading.dialect import dialect_of
from unbeatable.reading.line import is_prose, is_title, read_line

_HEADING = re.compile(r"Position (\S.*) in (\S+)\s*")
_LAST_LINE = re.compile(r"Searched [\d,]+ nodes? in .*")
"""The first and last lines of what `unbeatable solve` writes."""

Entry = tuple[int, Game[Any] | InputError]
"""A position's line number, with the position or with what is wrong with it."""

_MAX_LINES = 400
_IGNORED = re.compile(r"""(^[\s"]*|\s)#.*|^```.*""")
"""A comment, or a Markdown fence."""


def read_positions(lines: Iterable[str], game: Game[Any]) -> Iterator[Entry]:
    reader = _Reader(game)
    if is_built_in(game):
        lines = map(plain, lines)
    if dialect := dialect_of(game):
        lines = map(dialect.in_x_and_o, lines)
    for number, text in records(lines, reader.grid, reader.lists_moves):
        try:
            position = reader.read(text)
        except InputError as error:
            yield number, error
        else:
            if position is not None:
                yield number, position


class _Reader:
    def __init__(self, game: Game[Any]) -> None:
        self._usual_game = self._next_game = game
        self._header: Header | None = None
        self._at_the_top = True
        self._under_a_drawing = False
        self._in_a_report = False

    def grid(self) -> Grid | None:
        dialect = dialect_of(self._next_game)
        return dialect.grid if dialect and not self._in_a_report else None

    def lists_moves(self, line: str) -> bool:
        dialect = dialect_of(self._next_game)
        return dialect is not None and dialect.lists_moves(line)

    def read(self, text: str) -> Game[Any] | None:
        """The position in the next record, or None if it is a title, a header or a caption."""
        game, self._next_game = self._next_game, self._usual_game
        heading = _HEADING.fullmatch(text)
        if heading and (named := game_named(heading[2], self._usual_game)) is not None:
            return self._begin_report(heading[1], named)
        if self._in_a_report:
            self._in_a_report = not _LAST_LINE.fullmatch(text)
            return None
        if "\n" in text:
            self._at_the_top, self._under_a_drawing = False, True
            return game.read_position(text)
        dialect = dialect_of(game)
        if self._at_the_top and dialect and dialect.numbers_columns(text):
            self._header = Header.of(text)
            return None

        try:
            position = read_line(text, game, self._header)
        except InputError:
            if dialect and is_only_a_side(text):
                raise InputError("the side to move belongs right after its board") from None
            worded = is_prose(text) if dialect else is_title(text)
            if dialect and dialect.named_position(text, self._header) is not None:
                raise
            if not ((self._at_the_top and worded) or (self._under_a_drawing and is_prose(text))):
                raise
            if self._at_the_top:
                self._header = Header.of(text)
            return None
        self._at_the_top = self._under_a_drawing = False
        return position

    def _begin_report(self, position: str, game: Game[Any]) -> Game[Any] | None:
        """An m,n,k board is read from its drawing, and any other position from the heading."""
        dialect = dialect_of(game)
        self._in_a_report = not (dialect and dialect.drawing_is_whole)
        if self._in_a_report:
            return game.read_position(position)
        self._next_game = game
        return None


def records(
    lines: Iterable[str], next_grid: Callable[[], Grid | None], stands_alone: Callable[[str], bool]
) -> Iterator[tuple[int, str]]:
    """Each record with the number of its first line. Comments and empty rows are left out.

    `stands_alone` tells of a line that is a whole position, though it may look like part of one.
    """
    block: list[str] = []
    first, grid = 0, None
    for number, line in enumerate(lines, 1):
        line = _IGNORED.sub("", line)
        empty = not line.strip(' \t,;"')
        is_new = len(block) == 1 and is_column_numbers(block[0]) and stands_alone(line)
        if block and len(block) < _MAX_LINES and not is_new and _continues(block, line, grid):
            block.append(line)
            continue
        yield from _finish(first, block, grid)
        block, first, grid = [], number, next_grid()
        if empty:
            continue
        if opens_a_list(line) or (
            grid and not stands_alone(line) and belongs_in_drawing(line, grid)
        ):
            block.append(line)
        else:
            yield number, line
    yield from _finish(first, block, grid)


def _continues(block: list[str], line: str, grid: Grid | None) -> bool:
    if opens_a_list("\n".join(block)):
        return bool(line.strip()) and "/" not in line and "[[" not in line
    if grid is None or not line.strip() or opens_a_list(block[0]):
        return False
    if is_only_a_side(line) and _is_whole(block, grid):
        return True
    if not belongs_in_drawing(line, grid):
        return False
    # A drawing that opens with a blank row may be padded, so its rows can't be counted yet.
    closed = is_rule(line) and any("|" in drawn for drawn in block)
    footer = (
        grid.cols > 3
        and is_column_numbers(line)
        and not is_column_numbers(block[0])
        and "." in "".join(block)
    )
    return closed or footer or is_blank_row(block[0]) or not _is_whole(block, grid)


def _is_whole(block: list[str], grid: Grid) -> bool:
    return [len(row) for row in drawn_rows(block, grid)] == [grid.cols] * grid.rows


def _finish(first: int, block: list[str], grid: Grid | None) -> Iterator[tuple[int, str]]:
    if grid and block and all(map(is_rule, block)) and not _is_whole(block, grid):
        # With no drawing around them, `---------` and its like are empty boards, and a barred
        # rule underlines a header.
        yield from ((number, line) for number, line in enumerate(block, first) if "|" not in line)
    elif block:
        yield first, "\n".join(block)
