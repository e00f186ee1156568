"""This module describes how files write the positions and moves of each game on a grid."""

import re
from dataclasses import replace
from typing import Any, TypeGuard

from unbeatable.engine.errors import ImpossiblePositionError, InputError
from unbeatable.engine.game import Game, Player
from unbeatable.games.connect4 import SAVED_AS_A_NUMBER, ConnectFour, columns_played, in_x_and_o
from unbeatable.games.grid import Grid
from unbeatable.games.gridgame import GridGame
from unbeatable.games.kalah import Kalah, Stores
from unbeatable.games.mnk import MNK
from unbeatable.games.read_board import is_column_numbers
from unbeatable.games.read_marks import split_side


class Dialect:
    """A `Dialect` holds the ways in which a file may write one game's positions and moves.

    This base class serves games whose positions are boards, and whose moves are cells.
    """

    def __init__(self, grid: Grid, drawing_is_whole: bool = False) -> None:
        self.grid = grid
        self.drawing_is_whole = drawing_is_whole
        """This is true if the board that `solve` draws is enough to rebuild the position."""

    @property
    def one_move(self) -> re.Pattern[str]:
        """Return the pattern of one move in a list: a row and a column such as `2,2`, or a word."""
        return re.compile(
            r"\(\d+, ?\d+\)|(?<![\d,])\d+,\d+(?![\d,]*\w)|(?i:[a-s]\d\d?(?=[a-s]\d))|[^\s,;]+"
        )

    def in_x_and_o(self, text: str) -> str:
        """Return the text with the game's other symbols for its pieces replaced by X and O."""
        return text

    def respelled(self, text: str) -> str:
        """Rewrite a position that is a list of moves, so that its numbers count from 1."""
        return text

    def counted_from_one(self, move: str) -> str:
        """Rewrite a move whose numbers count from 0, so that the game can read it.

        A cell's name, such as `b2`, is returned unchanged.
        """
        if re.fullmatch("[0-9]{1,3}", move):
            if int(move) >= self.grid.size:
                last = self.grid.size - 1
                raise InputError(f"there is no cell {move}; they count from 0 to {last}")
            return self.grid.name(int(move))
        return move if re.search("[A-Za-z]", move) else _each_plus_one(move)

    def lists_moves(self, line: str) -> bool:
        """Say whether a line lists the moves of a game, though it may look like a drawing's row."""
        return False

    def numbers_columns(self, line: str) -> bool:
        """Say whether a line is a table's header that only numbers the columns, from 0 or 1."""
        names = re.findall(r"(?:^|[\t;,]) *([0-9]+)(?= *(?:[\t;,]|$))", line.replace('"', ""))
        runs = (list(map(str, range(first, first + len(names)))) for first in (0, 1))
        return len(names) >= max(4, self.grid.size) and names in runs

    def cell_orders(self) -> dict[str, list[int]]:
        """Return the orders in which a table may list the cells, each under a description.

        An order gives the column of each cell. The description of the usual order is empty.
        """
        return {"": list(range(self.grid.size))}

    def likeliest(self, line: str, parts: list[str]) -> list[str]:
        """Return those `parts` of a line that may be its position, in the order to try them."""
        return parts


class DropDialect(Dialect):
    """A `DropDialect` holds the ways in which a file may write Connect Four.

    In that game, a list of the columns that were played is also a position.
    """

    def __init__(self, grid: Grid, numbering: int) -> None:
        super().__init__(grid)
        self._numbering = numbering
        self._game = re.compile(f"[{numbering}-9]+")
        self._run_with_commas = re.compile(f"[{numbering}-9](?:, ?[{numbering}-9](?![0-9]))+")

    def _columns_in(self, text: str) -> list[str] | None:
        return columns_played(text, self.grid, self._numbering)

    def respelled(self, text: str) -> str:
        columns = None if self._numbering else self._columns_in(text)
        return text if columns is None else " ".join(map(self.counted_from_one, columns))

    def counted_from_one(self, move: str) -> str:
        if re.fullmatch("[0-9]{1,3}", move) and int(move) >= self.grid.cols:
            last = self.grid.cols - 1
            raise ImpossiblePositionError(f"there is no column {move}; they count from 0 to {last}")
        return _each_plus_one(move)

    @property
    def one_move(self) -> re.Pattern[str]:
        return re.compile(r"\d|[^\s,;]+" if self.grid.cols < 10 else r"[^\s,;]+")

    def cell_orders(self) -> dict[str, list[int]]:
        cols, rows = self.grid.cols, self.grid.rows
        cells = [divmod(cell, cols) for cell in range(self.grid.size)]
        return super().cell_orders() | {
            "from the bottom row up": [(rows - 1 - row) * cols + col for row, col in cells],
            "up each column": [col * rows + rows - 1 - row for row, col in cells],
            "down each column": [col * rows + row for row, col in cells],
        }

    def lists_moves(self, line: str) -> bool:
        """Say whether a line begins with a list of moves, and is not part of a drawn board."""
        words = re.findall(r"[^\s,;|]+", line)
        if len(words) == self.grid.cols:
            return not is_column_numbers(line) and all(map(self._game.fullmatch, words))
        return bool(words and self._game.fullmatch(words[0])) and not re.search(
            r"(?i)[.xo_|]", line
        )

    def likeliest(self, line: str, parts: list[str]) -> list[str]:
        """Return those `parts` of a line that may be its position, in the order to try them.

        Any small number could be a list of moves, so a grid is preferred to a list. A list must be
        the whole line, the line's first column, or else a number too long to be a score.
        """
        # A spreadsheet saved these moves as a number, so a comma in them does not separate columns.
        if as_number := SAVED_AS_A_NUMBER.match(line.strip(' "')):
            return [as_number[0]]
        grids = [text for text in parts if self._columns_in(text) is None]
        games = [text.strip() for text in parts if text not in grids]
        if any(text != line and "/" in text for text in grids):
            return grids
        first = [game for game in games if line.strip(' "').startswith(game)][:1]
        if first and line != first[0] and (run := self._run_with_commas.match(line)):
            first = [run[0]]
        longer = [
            game
            for game in games + (line.split() if first else [])
            if self._game.fullmatch(game) and len(game) > max([2, *map(len, first)])
        ]
        if first and longer:
            raise InputError(
                f"is the position {first[0]} or {longer[0]}? "
                "Name its column with --column, or add a header that calls it moves"
            )
        return [*grids, *(first or longer[:1])]

    def in_x_and_o(self, text: str) -> str:
        return in_x_and_o(text)


def _each_plus_one(text: str) -> str:
    return re.sub("[0-9]{1,4}", lambda number: str(int(number[0]) + 1), text)


def has_stores(game: Game[Any]) -> TypeGuard[Kalah]:
    """Say whether a game is one of the mancala games, whose boards have stores."""
    return isinstance(game, Kalah)


def with_stores(text: str, game: Game[Any], stores: Stores | None) -> str:
    """Rewrite a list of a mancala board's holes in the notation that shows which are the stores."""
    position = game.read_list(text, stores) if stores and has_stores(game) else None
    if position is None:
        return text
    board = str(replace(position, turn=Player.MAX))
    is_side_named = split_side(text, game)[0] != " ".join(text.split())
    return f"{board} {game.player_name(position.turn)}" if is_side_named else board


def dialect_of(game: Game[Any], numbering: int = 1) -> Dialect | None:
    """Return the `Dialect` of a game on a grid, or None for any other game.

    `numbering` is the number of the first column in a list of moves.
    """
    if isinstance(game, ConnectFour):
        return DropDialect(game._grid, numbering)
    if isinstance(game, GridGame):
        return Dialect(game._grid, drawing_is_whole=isinstance(game, MNK))
    return None
