"""This module reads positions from plain text, among titles, captions and comments.

Each position may be written on one line, or drawn over several.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain
from typing import Any

from unbeatable.cli.reading.columns import names_a_side
from unbeatable.cli.reading.dialect import dialect_of
from unbeatable.cli.reading.entry import (
    Entry,
    Lines,
    Reading,
    attempt,
    is_a_position,
    read_with_side,
)
from unbeatable.cli.reading.line import is_prose, is_title, read_line
from unbeatable.cli.reading.tables import json_object, names_a_position, read_json
from unbeatable.engine.errors import InputError
from unbeatable.engine.game import Game, is_built_in
from unbeatable.engine.words import listed, quoted
from unbeatable.games.cell_names import named_boards
from unbeatable.games.grid import Grid
from unbeatable.games.read_board import (
    belongs_in_drawing,
    drawn_rows,
    is_blank_row,
    is_column_numbers,
    is_rule,
    opens_a_list,
)
from unbeatable.games.read_marks import is_only_a_side, plain, side_in_words
from unbeatable.games.registry import game_named

_HEADING = re.compile(r"Position (\S.*) in (\S+)\s*")
"""This matches the first line of what `unbeatable solve` writes."""
_LAST_LINE = re.compile(r"Searched [\d,]+ nodes? in .*")
"""This matches the last line of what `unbeatable solve` writes."""

_MAX_LINES = 400
_IGNORED = re.compile(r"""(^[\s"]*#(?![A-Z/0]+[?!]|N/A)|\s#(?!\d)).*|^```.*""")
"""This matches a comment or a Markdown fence, but not a spreadsheet's `#NAME?` or `Puzzle #1`."""
_UNATTACHED_SIDE = (
    "it is unclear which board this side to move is for; put it right after its board"
)


def may_be_a_title(line: str, game: Game[Any]) -> bool:
    """Say whether a line at the top of a file could be a title, a header, a comment or blank."""
    text = _IGNORED.sub("", line)
    if not text.strip('\t ,;"') or (re.fullmatch(r"[\s:-]*\|[|\s:-]*", text) and "--" in text):
        return True
    if text.lstrip().startswith(("{", "[")) or opens_a_list(text) or _HEADING.fullmatch(text):
        return False
    dialect = dialect_of(game)
    names = re.split(r"[\t;,|]", text)
    if dialect and (dialect.numbers_columns(text) or _names_cells(names, dialect.grid)):
        return True
    is_worded = is_prose(text) if dialect else is_title(text)
    is_worded = is_worded or names_a_position(names[:1])
    return is_worded and not isinstance(attempt(read_line, text, Reading(game)), Game)


def _names_cells(names: list[str], grid: Grid) -> bool:
    """Say whether these fields are column names for all the cells of a board.

    Bare numbers may be moves or empty cells, so they count only if another field names the side.
    """
    if not names_a_side(names):
        names = [name for name in names if re.search("[A-Za-z]", name)]
    return bool(named_boards(names, grid))


def read_plain(lines: Lines, reading: Reading) -> Iterator[Entry]:
    """Yield an entry for each position in plain text, whether it is on one line or is drawn."""
    reader = _Reader(reading)
    if is_built_in(reading.game):
        lines = ((number, plain(line)) for number, line in lines)
    if dialect := dialect_of(reading.game):
        lines = ((number, dialect.in_x_and_o(line)) for number, line in lines)
    is_first = True
    for number, text in _records(lines, reader.grid, reader.lists_moves):
        try:
            found = text if isinstance(text, InputError) else reader.read(text)
        except InputError as error:
            found = error
        if found is not None:
            if is_first:
                titles = listed([quoted(title) for title in reader.titles], 3)
                kind = "drawings" if "\n" in str(text) else "plain lines"
                reading.tell(f"{kind}; not used: {titles}" if titles else kind)
            is_first = False
            yield Entry(number, found)


class _Reader:
    """A `_Reader` reads the records of a plain file in turn.

    It remembers what came before each record, so as to tell titles and captions from positions.
    """

    def __init__(self, reading: Reading) -> None:
        self._reading = reading
        self._next_game = reading.game
        self._at_the_top = True
        self._under_a_drawing = False
        self._in_a_report = False
        self.titles: list[str] = []

    def grid(self) -> Grid | None:
        """Return the grid of the next drawing, or None if no drawing is to be read here."""
        dialect = dialect_of(self._next_game)
        return dialect.grid if dialect and not self._in_a_report else None

    def lists_moves(self, line: str) -> bool:
        dialect = dialect_of(self._next_game, self._reading.numbering)
        return dialect is not None and dialect.lists_moves(line)

    def read(self, text: str) -> Game[Any] | InputError | None:
        """Return the position or the error in the next record.

        Return None if the record is only a title, a caption or a line of a report.
        """
        game, self._next_game, side = self._next_game, self._reading.game, self._reading.side
        reading, heading = replace(self._reading, game=game), _HEADING.fullmatch(text)
        if heading and (named := game_named(heading[2], self._reading.game)) is not None:
            return self._begin_report(heading[1], named)
        if self._in_a_report:
            self._in_a_report = not _LAST_LINE.fullmatch(text)
            return None
        if "\n" in text:
            self._at_the_top, self._under_a_drawing = False, True
            return read_with_side(game, reading.respelled(text, game), side)
        if text.lstrip().startswith('{"'):
            silent = replace(self._reading, tell=lambda _: None)
            return next(read_json([json_object(text)], silent)).found
        if (self._at_the_top and may_be_a_title(text, game)) or (
            self._under_a_drawing
            and is_prose(text)
            and not isinstance(attempt(read_line, text, reading), Game)
        ):
            said = side_in_words(text) if dialect_of(game) else None
            if said and (side is None or game.player_name(side) != said[1]):
                raise InputError(f"{_UNATTACHED_SIDE}, or give --side {said[1]}")
            if self._at_the_top:
                self.titles.append(text)
            return None
        if dialect_of(game) and is_only_a_side(text) and not is_a_position(text, game):
            raise InputError(_UNATTACHED_SIDE)
        position = read_line(text, reading)
        self._at_the_top = self._under_a_drawing = False
        return position

    def _begin_report(self, position: str, game: Game[Any]) -> Game[Any] | None:
        """Start on a report by `unbeatable solve`, and return the position in its heading.

        Return None for an m,n,k game, whose position is read from the drawing that follows.
        """
        dialect = dialect_of(game)
        self._in_a_report = not (dialect and dialect.drawing_is_whole)
        if self._in_a_report:
            return game.read_position(position)
        self._next_game = game
        return None


def _records(
    lines: Lines, next_grid: Callable[[], Grid | None], stands_alone: Callable[[str], bool]
) -> Iterator[tuple[int, str | InputError]]:
    """Group lines into records, and yield each record with the number of its first line.

    A record is one line, or a whole drawing or list. Comments and empty rows are left out. A
    caption that gives the side to move joins the drawing that it touches. `stands_alone` says
    whether a line is a whole position, though it may look like part of one.
    """
    block: list[str] = []
    first, grid = 0, None
    above: list[str] = []  # This holds the caption over the block.
    caption: list[tuple[int, str]] = []  # This holds the last line, if it was a caption.
    for number, line in chain(lines, [(0, "")]):
        line = _without_comment(line)
        empty = not line.strip(' \t,;"')
        is_new = len(block) == 1 and is_column_numbers(block[0]) and stands_alone(line)
        is_new |= bool(above) and _is_a_caption(line, grid)
        if block and not caption and not is_new and _continues(block, line, grid):
            block.append(line)
            continue
        if not caption and not above and block and _is_a_caption(line, grid):
            caption = [(number, line)]
            continue
        if block and caption and grid and not empty and belongs_in_drawing(line, grid):
            yield caption[0][0], InputError(f"{_UNATTACHED_SIDE}, with an empty line after it")
            block, caption = [], []
        elif block:
            said = (side_in_words(text) for text in above + [text for _, text in caption])
            yield from _finish(first, block + [f"{each[1]} to move" for each in said if each], grid)
            block, caption = [], []
        first, grid = number, next_grid()
        begins = opens_a_list(line) or (
            grid and not stands_alone(line) and belongs_in_drawing(line, grid)
        )
        above = [text for _, text in caption if begins and not empty]
        yield from () if above else caption
        caption = [(number, line)] if _is_a_caption(line, grid) else []
        if begins and not empty:
            block = [line]
        elif not empty and not caption:
            yield number, line


def _without_comment(line: str) -> str:
    """Return a line without its comment. If the comment says that O is to move, keep that much."""
    comment = _IGNORED.search(line)
    side = side_in_words(comment[0].replace("#", " ")) if comment else None
    return _IGNORED.sub(" O to move" if side and side[1] == "O" else "", line)


def _is_a_caption(line: str, grid: Grid | None) -> bool:
    """Say whether a line is prose that gives the side to move in a game on a grid."""
    return grid is not None and side_in_words(line) is not None and is_prose(line)


def _continues(block: list[str], line: str, grid: Grid | None) -> bool:
    """Say whether a line is a further part of the drawing or list that `block` begins."""
    if len(block) >= _MAX_LINES:
        return False
    if opens_a_list("\n".join(block)):
        return bool(line.strip()) and "/" not in line.partition("//")[0] and "[[" not in line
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
    """Say whether these lines draw every row and column of the grid."""
    return [len(row) for row in drawn_rows(block, grid)] == [grid.cols] * grid.rows


def _finish(first: int, block: list[str], grid: Grid | None) -> Iterator[tuple[int, str]]:
    """Yield a block of lines as one record, or as a record for each line if all are only dashes."""
    if grid and block and all(map(is_rule, block)) and not _is_whole(block, grid):
        # With no drawing around them, `---------` and its like are empty boards, and a barred
        # rule underlines a header.
        yield from ((number, line) for number, line in enumerate(block, first) if "|" not in line)
    elif block:
        yield first, "\n".join(block)
