"""The ways of writing a position that only Connect Four has."""

import re

from unbeatable.core.errors import InputError
from unbeatable.games.grid import Grid
from unbeatable.games.reading.columns import Header
from unbeatable.games.reading.dialect import Dialect
from unbeatable.games.reading.drawing import is_column_numbers
from unbeatable.games.reading.marks import plain
from unbeatable.games.reading.sides import side_in_words

_NUMBERS = re.compile(r"[0-9]+(?:(?: *[,;>] *|-| +)[0-9]+)*")
_AS_A_NUMBER = re.compile(r"[1-9][.,][0-9]+[eE]\+?[0-9]+|[1-9]{2,}\.0+")
_GAME = re.compile("[1-9]+")
_RUN_WITH_COMMAS = re.compile(r"[1-9](?:, ?[1-9](?![0-9]))+")
_SIDE = re.compile(r"(?i)\b(?:(r|red)|y|yellow|b|black)(?= to (?:move|play)|'s (?:turn|move))")


def is_spoilt(text: str) -> bool:
    """Whether a spreadsheet has taken the columns played for a number, and may have rounded it."""
    return bool(_AS_A_NUMBER.fullmatch(text.strip()))


def columns_played(text: str, grid: Grid) -> list[str] | None:
    """The moves in `4453`, `4 4 5 3` or `[4, 4, 5, 3]`, or None if the text is no such list."""
    bare = plain(text).strip().strip("\"'[]()").strip()
    if not _NUMBERS.fullmatch(bare):
        return None
    numbers = re.findall("[0-9]+", bare)
    digits = "".join(numbers)
    # A grid may be written in 0, 1 and 2, but two columns hold only so many stones.
    is_long = len(digits) > 2 * grid.rows or ("0" in digits and len(digits) == grid.size)
    if is_long and set(digits) <= set("012") and (grid.cols < 10 or len(digits) == grid.size):
        return None
    widest = len(str(grid.cols))
    if len(numbers) == 1 and len(bare) > widest:
        return list(bare)
    return numbers if all(len(number) <= widest for number in numbers) else None


class DropDialect(Dialect):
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
        if spoilt := _AS_A_NUMBER.match(line.strip(' "')):  # Its comma divides no columns.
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
        """X for red, R, and O for yellow or black, Y or B, unless the text has other letters.

        A B is an empty cell, as it is on other boards, except beside an R or a dot.
        """
        text = _SIDE.sub(lambda side: "X" if side[1] else "O", text)
        board, _ = side_in_words(text) or (text, "")
        letters = set(re.findall(r"[^\W\d_]", board.lower()))
        is_black = letters <= set("rb") and ("r" in letters or "." in board)
        if not (is_black or letters <= set("ry")):
            return text
        return text.replace(board, board.translate(str.maketrans("RrYyBb", "XxOoOo")), 1)
