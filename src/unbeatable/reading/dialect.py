"""The ways in which the games on a grid differ in how they are written."""

import re
from typing import Any

from unbeatable.core.errors import InputError
from unbeatable.core.game import Game
from unbeatable.games.connect4 import SAVED_AS_A_NUMBER, ConnectFour, columns_played, in_x_and_o
from unbeatable.games.grid import Grid
from unbeatable.games.gridgame import GridGame
from unbeatable.games.mnk import MNK
from unbeatable.games.read_board import is_column_numbers
from unbeatable.reading.columns import Header, only_numbers_columns

_GAME = re.compile("[1-9]+")
_RUN_WITH_COMMAS = re.compile(r"[1-9](?:, ?[1-9](?![0-9]))+")


class Dialect:
    """How a file writes a game whose positions are boards, and whose moves are cells."""

    def __init__(self, grid: Grid, drawing_is_whole: bool = False) -> None:
        self.grid = grid
        self.drawing_is_whole = drawing_is_whole
        """Whether the board that `solve` draws says all that there is to say of a position."""

    @property
    def one_move(self) -> re.Pattern[str]:
        """The pattern of one move in a list: a row and a column such as `2,2`, or else one word."""
        return re.compile(r"\(\d+, ?\d+\)|(?<![\d,])\d+,\d+(?![\d,]*\w)|[^\s,;]+")

    def in_x_and_o(self, text: str) -> str:
        return text

    def lists_moves(self, line: str) -> bool:
        """Whether a line is a whole position, though it may look like a row of a drawing."""
        return False

    def numbers_columns(self, line: str) -> bool:
        """Whether a line is the header of a table whose columns have no names."""
        return only_numbers_columns(line)

    def named_position(self, line: str, header: Header | None) -> str | None:
        """The one column to read, where only a header can tell it from the others."""
        return None

    def likeliest(self, line: str, parts: list[str]) -> list[str]:
        """Those parts of a line that may be its position."""
        return parts


class DropDialect(Dialect):
    """How a file writes Connect Four, where the columns played are a position too."""

    @property
    def one_move(self) -> re.Pattern[str]:
        return re.compile(r"\d|[^\s,;]+" if self.grid.cols < 10 else r"[^\s,;]+")

    def numbers_columns(self, line: str) -> bool:
        """`1,2,3` is too short to number a board's cells, so it is a game."""
        return super().numbers_columns(line) and line.count(",") >= self.grid.cols

    def named_position(self, line: str, header: Header | None) -> str | None:
        return header.position_in(line) if header else None

    def lists_moves(self, line: str) -> bool:
        """Whether a line begins with a game, and is not a drawing's top row or column numbers."""
        words = re.findall(r"[^\s,;|]+", line)
        if len(words) == self.grid.cols:
            return not is_column_numbers(line) and all(map(_GAME.fullmatch, words))
        return bool(words and _GAME.fullmatch(words[0])) and not re.search(r"(?i)[.xo_|]", line)

    def likeliest(self, line: str, parts: list[str]) -> list[str]:
        """Those parts of a line that may be its position, where any small number is also a game.

        A grid comes before a list of moves. The list is the whole line, its first column, or else a
        number too long to be a score.
        """
        if spoilt := SAVED_AS_A_NUMBER.match(line.strip(' "')):  # Its comma divides no columns.
            return [spoilt[0]]
        grids = [text for text in parts if columns_played(text, self.grid) is None]
        games = [text.strip() for text in parts if text not in grids]
        if any(text != line and "/" in text for text in grids):
            return grids
        first = [game for game in games if line.strip(' "').startswith(game)][:1]
        if first and line != first[0] and (run := _RUN_WITH_COMMAS.match(line)):
            first = [run[0]]
        longer = [
            game
            for game in games
            if _GAME.fullmatch(game) and len(game) > max([2, *map(len, first)])
        ]
        if first and longer:
            raise InputError(
                f"is the position {first[0]} or {longer[0]}? "
                "Add a header that calls its column moves, or drop the other"
            )
        return [*grids, *(first or longer[:1])]

    def in_x_and_o(self, text: str) -> str:
        return in_x_and_o(text)


def dialect_of(game: Game[Any]) -> Dialect | None:
    """How a game on a grid is written. Any other game has no dialect, and reads its own text."""
    if isinstance(game, ConnectFour):
        return DropDialect(game._grid)
    if isinstance(game, GridGame):
        return Dialect(game._grid, drawing_is_whole=isinstance(game, MNK))
    return None
