"""How a bot takes a board, and how to read the move in what it answers."""

import operator
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, fields
from enum import Enum
from importlib import import_module
from typing import Any, NamedTuple, TypeGuard

from unbeatable.engine.errors import InputError
from unbeatable.engine.game import Game, Player
from unbeatable.engine.words import quoted
from unbeatable.games.connect4 import ConnectFour
from unbeatable.games.grid import EMPTY, KEYPAD, Grid
from unbeatable.games.gridgame import MARK
from unbeatable.games.mnk import MNK

SHAPES: tuple[str, ...] = "grid", "flat", "flat1", "dict", "text", "position"
SHAPES += "grid-up", "array", "array-up", "columns", "columns-up"
NUMBERINGS = "0", "1", "numpad"

OnCells = MNK | ConnectFour
"""The games whose bots may take a plain list of cells."""

_MARK = re.compile(
    r"""\s*(?:([XO])=)?\s*('[^']*'|"[^"]*")\s*(?:,|$)|\s*([XO])=([^,]*),?|([^,]*),?"""
)

_MOVE_FIELDS = "move", "position", "index", "cell"


class Own(Enum):
    """An empty cell that holds its own number, as a number or as text."""

    NUMBER = "number"
    DIGIT = "digit"


_NAMED_MARKS: dict[str, object] = {"None": None, "space": " ", "nothing": ""} | {
    own.value: own for own in Own
}


class Marks(NamedTuple):
    first: object
    second: object
    empty: object
    by_side: bool
    """If so, they are X's and O's. If not, they are the bot's and its opponent's."""

    @classmethod
    def read(cls, text: str, names: Mapping[str, object]) -> "Marks":
        """`ME,YOU,EMPTY` or `X=..,O=..,EMPTY`. A word may be one of the bot's own `names`."""
        found = list(_MARK.finditer(text))[: -1 if not text.endswith(",") else None]
        sides = [each[1] or each[3] for each in found]
        marks = [_mark(each[2] or each[4] or each[5] or "", names) for each in found]
        if sides not in ([None] * 3, ["X", "O", None], ["O", "X", None]):
            raise InputError(
                "--marks takes ME,YOU,EMPTY, as in x,o,_ or 1,-1,0; or, for a bot that sees whose "
                f"turn it is, X=x,O=o,_; not {quoted(text)}"
            )
        if any(marks.count(mark) > 1 for mark in marks) or set(Own) & {*map(_own, marks[:2])}:
            raise InputError(f"--marks needs three different marks, not {quoted(text)}")
        first, second = (marks[1], marks[0]) if sides[0] == "O" else marks[:2]
        return cls(first, second, marks[2], by_side=sides[0] is not None)

    def __str__(self) -> str:
        first, second, empty = map(_written, self[:3])
        return f"X={first},O={second},{empty}" if self.by_side else f"{first},{second},{empty}"

    def mine_and_yours(self, side: Player) -> tuple[object, object]:
        if self.by_side and side == Player.MIN:
            return self.second, self.first
        return self.first, self.second


def _own(mark: object) -> Own | None:
    return mark if isinstance(mark, Own) else None


def _mark(word: str, names: Mapping[str, object]) -> object:
    word = word.strip() or word[:1]
    if len(word) > 1 and word[0] == word[-1] in "'\"":
        return word[1:-1]
    if re.fullmatch("-?[0-9]{1,9}", word):
        return int(word)
    if word in _NAMED_MARKS:
        return _NAMED_MARKS[word]
    return names.get(word, word) if len(word) > 1 else word


def _written(mark: object) -> str:
    for word, named in _NAMED_MARKS.items():
        if mark is named or mark == named:
            return word
    return mark if isinstance(mark, str) and re.fullmatch(r"[^\d\s,'\"]", mark) else repr(mark)


@dataclass(frozen=True)
class Options:
    """A convention as the user gives it. What is None is to be worked out."""

    call: str | None = None
    board: str | None = None
    marks: str | None = None
    numbering: str | None = None

    def check(self, start: Game[Any]) -> None:
        for name, known in ("board", SHAPES), ("numbering", NUMBERINGS):
            if (value := getattr(self, name)) not in (None, *known):
                raise InputError(f"--{name} must be one of {', '.join(known)}, not {value!r}")
        if self.marks is not None:
            Marks.read(self.marks, {})
        if self.call is not None:
            try:
                compile(self.call.strip(), "--call", "eval")
            except (SyntaxError, ValueError, RecursionError, MemoryError):
                raise InputError(
                    f'--call takes a Python expression, as in "best_move(board, me)", '
                    f"not {quoted(self.call)}"
                ) from None
        wants_cells = self.marks or self.numbering or self.board not in (None, "position")
        if wants_cells and not isinstance(start, OnCells):
            raise InputError(
                f"a bot for {start.game_name} takes the position itself; --board, --marks and "
                "--numbering are for tic-tac-toe, the other m,n,k games and Connect Four"
            )
        if self.numbering == "numpad" and isinstance(start, OnCells) and not start._grid.numbered:
            raise InputError("--numbering numpad needs a 3x3 board")

    def for_columns(self, call: str, names: Mapping[str, object]) -> "Convention":
        """In Connect Four, once any of these is given, the rest are as most bots have them."""
        marks = Marks.read(self.marks or "X=1,O=2,0", names)
        return Convention(call, self.board or "grid", marks, self.numbering or "0")

    def as_arguments(self) -> tuple[str, ...]:
        given = ((each.name, getattr(self, each.name)) for each in fields(self))
        return tuple(w for name, value in given if value is not None for w in (f"--{name}", value))


@dataclass(frozen=True)
class Convention:
    call: str
    """An expression in `board`, `me`, `you`, `empties` and `position`."""
    shape: str = "position"
    marks: Marks = Marks("X", "O", EMPTY, by_side=True)  # noqa: RUF009 (it is a tuple)
    numbering: str = "0"

    @property
    def options(self) -> Options:
        if self.shape == "position":
            return Options(self.call, self.shape)
        return Options(self.call, self.shape, str(self.marks), self.numbering)

    def gives_cells(self, position: Game[Any]) -> TypeGuard[OnCells]:
        """Whether the bot gets this position as a plain board, and not as itself."""
        return self.shape != "position" and isinstance(position, OnCells)

    def arguments(self, position: Game[Any]) -> dict[str, Any]:
        """The names that `call` may use, with a new board."""
        names: dict[str, Any] = {"board": position, "position": position, "empties": None}
        if not self.gives_cells(position):
            return names | {"me": Player(position.turn), "you": Player(-position.turn)}
        me, you = self.marks.mine_and_yours(position.turn)
        mine, empty = MARK[position.turn], self.marks.empty
        numbers = cell_numbers(position._grid, self.numbering)
        cells = [
            me if mark == mine else you if mark != EMPTY else _empty(empty, number)
            for mark, number in zip(position.cells, numbers, strict=True)
        ]
        board = self._shaped(cells, numbers, position.cols)
        return names | {
            "board": board,
            "me": me,
            "you": you,
            "empties": position.cells.count(EMPTY),
        }

    def _shaped(self, cells: list[Any], numbers: Sequence[int], cols: int) -> object:
        match self.shape:
            case "grid" | "grid-up" | "array" | "array-up" | "columns" | "columns-up":
                rows = [cells[start : start + cols] for start in range(0, len(cells), cols)]
                rows = rows[::-1] if self.shape.endswith("-up") else rows
                if self.shape.startswith("columns"):
                    return [list(column) for column in zip(*rows, strict=True)]
                return (
                    import_module("numpy").array(rows) if self.shape.startswith("array") else rows
                )
            case "flat":
                return cells
            case "text":
                return "".join(map(str, cells))
        by_number = {number: cells[numbers.index(number)] for number in sorted(numbers)}
        if self.shape == "dict":
            return by_number
        return [_empty(self.marks.empty, 0), *by_number.values()]

    def cells_of(self, board: Any, grid: Grid) -> list[Any] | None:
        """What each cell holds, row by row; None if this is not such a board."""
        try:
            if self.shape in ("dict", "flat1"):
                numbers = cell_numbers(grid, self.numbering)
                shift = self.shape == "flat1" and self.numbering == "0"
                cells = [board[number + shift] for number in numbers]
            elif self.shape in ("flat", "text"):
                cells = list(board)
            else:
                rows = [*zip(*board, strict=True)] if self.shape.startswith("columns") else [*board]
                cells = [c for row in rows[:: -1 if self.shape.endswith("-up") else 1] for c in row]
        except (TypeError, LookupError, ValueError):
            return None
        return cells if len(cells) == grid.size else None

    def passed(self, position: Game[Any]) -> str:
        if self.shape == "position":
            return ""
        values = self.arguments(position)
        used = [n for n in ("me", "you", "empties") if re.search(rf"\b{n}\b", self.call)]
        lines = [f"{name} = {values[name]!r}" for name in ("board", *used)]
        if not self.marks.by_side and repr(values["me"]) != repr(MARK[position.turn]):
            lines.insert(
                0, f"# Its own mark, {MARK[position.turn]} in this game, is {values['me']!r}."
            )
        return "\n".join([*lines, self.call])


def _empty(mark: object, number: int) -> object:
    if type(mark) is not Own:
        return mark
    return number if mark is Own.NUMBER else str(number)


def cell_numbers(grid: Grid, numbering: str) -> Sequence[int]:
    if numbering == "numpad":
        return [int(key) for key in KEYPAD]
    return range(int(numbering), int(numbering) + grid.size)


def named_move(answer: Any, position: OnCells, numbering: str) -> int:
    """The cell or the column that an answer stands for. It may be taken."""
    if isinstance(position, ConnectFour):
        return _column(answer, position.cols, int(numbering))
    return _cell(answer, position._grid, numbering)


def place_of(move: int, position: OnCells) -> int:
    """Among the legal moves; or else `InputError`, which says why it is not one."""
    if move not in (moves := position.moves()):
        position.read_move(position.notation(move))
    return moves.index(move)


def _cell(answer: Any, grid: Grid, numbering: str) -> int:
    """The cell that a number, a name, a row and a column, or an object with those, stands for."""
    if isinstance(answer, str):
        if not re.fullmatch(r"\W*\d{1,9}(\W+\d{1,9})?\W*", answer, re.ASCII):
            return grid.read_cell(answer)
        answer = [int(number) for number in re.findall(r"-?\d+", answer)]
    numbers, first = _numbers_in(answer), int(numbering != "0")
    if len(numbers) == 1:
        if numbers[0] not in (known := cell_numbers(grid, numbering)):
            raise InputError(f"the cells are numbered from {min(known)} to {max(known)}")
        return known.index(numbers[0])
    row, col = (number - first for number in numbers)
    if not (0 <= row < grid.rows and 0 <= col < grid.cols):
        raise InputError(f"that is off the board, where rows and columns count from {first}")
    return row * grid.cols + col


def _column(answer: Any, cols: int, first: int) -> int:
    """The column that a number stands for. The second item of a pair is a score."""
    if isinstance(answer, str) and re.fullmatch(r"\s*[0-9]{1,9}\s*", answer):
        answer = int(answer)
    (number,) = _numbers_in([answer[0] if isinstance(answer, tuple | list) and answer else answer])
    if not first <= number < first + cols:
        raise InputError(f"the columns are numbered from {first} to {first + cols - 1}")
    return number - first


def _numbers_in(answer: Any) -> list[int]:
    if named := answer if isinstance(answer, dict) else getattr(answer, "__dict__", None):
        if "row" in named and (col := "col" if "col" in named else "column") in named:
            answer = named["row"], named[col]
        elif field := next((name for name in _MOVE_FIELDS if name in named), None):
            answer = named[field]
    try:
        if not hasattr(answer, "__len__"):
            return [_whole(answer)]
        if 1 <= len(answer) <= 3:  # A third item is a score.
            return [_whole(number) for number in answer[:2]]
    except (TypeError, LookupError):
        pass
    raise InputError("that is not a move")


def _whole(number: Any) -> int:
    if isinstance(number, bool):
        raise TypeError
    return operator.index(number)


def place_of_answer(answer: Any, position: Game[Any]) -> int:
    """The place among the legal moves of what a bot answers that takes our own position."""
    moves = list(position.moves())
    if answer in moves and (not isinstance(answer, bool) or isinstance(moves[0], bool)):
        return moves.index(answer)
    if isinstance(answer, str):
        return moves.index(position.read_move(answer.strip()))
    if isinstance(position, OnCells):
        return place_of(named_move(answer, position, "0"), position)
    raise InputError("that is not a legal move")


def place_of_numbers(text: str, position: Game[Any], numbering: str) -> int:
    """The place among the legal moves of a program's answer that is written in numbers."""
    if isinstance(position, OnCells):
        return place_of(named_move(text, position, numbering), position)
    return list(position.moves()).index(position.read_move(text))


def counts_from_0(text: str, position: Game[Any]) -> bool:
    """Whether an answer has a 0, and would be a legal move if cells were counted from 0."""
    with suppress(InputError):
        if isinstance(position, OnCells) and "0" in re.findall(r"\d+", text):
            return named_move(text, position, "0") in position.moves()
    return False
