"""The ways in which the games on a grid differ in how they are written."""

import re

from unbeatable.games.grid import Grid
from unbeatable.games.reading.columns import Header, only_numbers_columns


class Dialect:
    """This one is for games whose positions are boards, and whose moves are cells."""

    def __init__(self, grid: Grid) -> None:
        self.grid = grid

    @property
    def one_move(self) -> re.Pattern[str]:
        """In a list: a row and a column such as `2,2`, or else one word."""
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
