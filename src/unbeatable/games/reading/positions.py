"""Reads a file of positions: one a line, or drawn, among titles, headers and captions."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from unbeatable.core.errors import InputError
from unbeatable.core.game import Game
from unbeatable.core.rules import is_ours
from unbeatable.games.grid import Grid
from unbeatable.games.gridgame import GridGame
from unbeatable.games.mnk import MNK
from unbeatable.games.reading.columns import Header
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
    if isinstance(game, GridGame):
        lines = map(game._dialect.in_x_and_o, lines)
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
        return game._grid if isinstance(game, GridGame) and not self._in_a_report else None

    def lists_moves(self, line: str) -> bool:
        game = self._next_game
        return isinstance(game, GridGame) and game._dialect.lists_moves(line)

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
        dialect = game._dialect if isinstance(game, GridGame) else None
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
        self._in_a_report = not isinstance(game, MNK)
        if self._in_a_report:
            return game.read_position(position)
        self._next_game = game
        return None
