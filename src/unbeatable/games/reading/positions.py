"""Reads a file of positions: one a line, or drawn, among titles, headers and captions."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from unbeatable.core.contract import is_ours
from unbeatable.core.errors import InputError
from unbeatable.core.game import Game
from unbeatable.games.connect4 import ConnectFour
from unbeatable.games.grid import Grid
from unbeatable.games.gridgame import GridGame
from unbeatable.games.mnk import MNK
from unbeatable.games.reading.columns import Header, only_numbers_columns
from unbeatable.games.reading.drops import lists_moves, without_colours
from unbeatable.games.reading.line import is_prose, read_line
from unbeatable.games.reading.marks import plain
from unbeatable.games.reading.records import records
from unbeatable.games.reading.sides import is_only_a_side
from unbeatable.games.reading.whole import is_title
from unbeatable.games.registry import game_named

_HEADING = re.compile(r"Position (\S.*) in (\S+)\s*")
_LAST_LINE = re.compile(r"Searched [\d,]+ nodes? in .*")
"""The first and last lines of what `unbeatable solve` writes."""

Entry = tuple[int, Game[Any] | InputError]
"""A position's line number, with the position or with what is wrong with it."""


def read_positions(lines: Iterable[str], game: Game[Any]) -> Iterator[Entry]:
    reader = _Reader(game)
    if is_ours(game):
        lines = map(plain, lines)
    if isinstance(game, ConnectFour):
        lines = map(without_colours, lines)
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
        game = self._next_game
        return game.grid if isinstance(game, GridGame) and not self._in_a_report else None

    def lists_moves(self, line: str) -> bool:
        game = self._next_game
        return isinstance(game, ConnectFour) and lists_moves(line, game.grid)

    def _is_a_game(self, line: str) -> bool:
        """Whether `1,2,3,...` is too short to number a Connect Four board's cells."""
        game = self._usual_game
        return isinstance(game, ConnectFour) and line.count(",") < game.cols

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
        on_a_grid = isinstance(game, GridGame)
        if (
            self._at_the_top
            and on_a_grid
            and only_numbers_columns(text)
            and not self._is_a_game(text)
        ):
            self._header = Header.of(text)
            return None

        try:
            position = read_line(text, game, self._header)
        except InputError:
            if on_a_grid and is_only_a_side(text):
                raise InputError("the side to move belongs right after its board") from None
            worded = is_prose(text) if on_a_grid else is_title(text)
            in_its_column = self._header and self._header.position_in(text) is not None
            if in_its_column and isinstance(game, ConnectFour):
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
        self._in_a_report = not isinstance(game, MNK)
        if self._in_a_report:
            return game.read_position(position)
        self._next_game = game
        return None
