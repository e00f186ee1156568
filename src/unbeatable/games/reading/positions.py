"""Reads a file of positions: one a line, or drawn, among titles, headers and captions."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from unbeatable.core.errors import InputError
from unbeatable.core.game import Game
from unbeatable.games.grid import Grid
from unbeatable.games.mnk import MNK
from unbeatable.games.reading.columns import Header, only_numbers_columns
from unbeatable.games.reading.line import is_prose, read_line
from unbeatable.games.reading.marks import plain
from unbeatable.games.reading.records import records
from unbeatable.games.reading.sides import is_only_a_side
from unbeatable.games.registry import load_game

_HEADING = re.compile(r"Position \S+(?: [XO])? in (\S+)\s*")
"""What `unbeatable solve` writes above a drawing. It names the drawing's game."""


def read_positions(
    lines: Iterable[str], game: Game[Any]
) -> Iterator[tuple[int, Game[Any] | InputError]]:
    """The line number of each position, with the position or with what is wrong with it."""
    reader = _Reader(game)
    for number, text in records(map(plain, lines), reader.grid):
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

    def grid(self) -> Grid | None:
        return self._next_game.grid if isinstance(self._next_game, MNK) else None

    def read(self, text: str) -> Game[Any] | None:
        """The position in the next record, or None if it is a title, a header or a caption."""
        game, self._next_game = self._next_game, self._usual_game
        if heading := _HEADING.fullmatch(text):
            self._next_game = load_game(heading[1])
            return None
        if "\n" in text:
            self._at_the_top, self._under_a_drawing = False, True
            return game.read_position(text)
        if self._at_the_top and only_numbers_columns(text):
            self._header = Header.of(text)
            return None

        try:
            position = read_line(text, game, self._header)
        except InputError:
            if is_only_a_side(text):
                raise InputError("the side to move belongs right after its board") from None
            if not ((self._at_the_top or self._under_a_drawing) and is_prose(text)):
                raise
            if self._at_the_top:
                self._header = Header.of(text)
            return None
        self._at_the_top = self._under_a_drawing = False
        return position
