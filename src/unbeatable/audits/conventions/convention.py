"""A convention says how a function takes a board, and in what way it is called."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from enum import Enum
from typing import Any, NamedTuple, TypeGuard

from unbeatable.audits.conventions.moves import OnCells, cell_numbers, grid_of
from unbeatable.audits.protocol import NAMED, Call
from unbeatable.engine.errors import InputError
from unbeatable.engine.game import Game, Player
from unbeatable.engine.words import quoted
from unbeatable.games.grid import EMPTY
from unbeatable.games.gridgame import MARK

SHAPES: tuple[str, ...] = "grid", "flat", "flat1", "dict", "text", "position"
SHAPES += "grid-up", "array", "array-up", "columns", "columns-up"
NUMBERINGS = "0", "1", "numpad"

_MARK = re.compile(
    r"""\s*(?:([XO])=)?\s*('[^']*'|"[^"]*")\s*(?:,|$)|\s*([XO])=([^,]*),?|([^,]*),?"""
)


class Language(NamedTuple):
    """A language says how the parts of a call are written."""

    name: str
    true: str
    infinity: str
    new: str
    """This comes before the name of a class, to make an instance."""
    with_a_field: str
    """This is an instance, and the name of its field that is to hold the board."""
    parts: Mapping[str, int | slice]
    """Each of these suffixes takes the move out of an answer such as `(score, move)`."""

    def written(self, value: object) -> str:
        """Return a board or a mark as source code."""
        if self.name == "JavaScript":
            return json.dumps(value, ensure_ascii=False)
        return re.sub(r"'\\x00([\w.]+)'", r"\1", repr(value))


_TAIL, _TURNED = slice(1, None), slice(1, None, -1)
PYTHON = Language(
    name="Python",
    true="True",
    infinity="float('inf')",
    new="",
    with_a_field="with_board({0}, board)",
    parts={"[1]": 1, "[0]": 0, "[1:]": _TAIL, "[1::-1]": _TURNED},
)
JAVASCRIPT = Language(
    name="JavaScript",
    true="true",
    infinity="Infinity",
    new="new ",
    with_a_field="Object.assign({}, {{ {}: board }})",
    parts={"[1]": 1, "[0]": 0, ".slice(1)": _TAIL, ".slice(0, 2).reverse()": _TURNED},
)


class Own(Enum):
    """An empty cell may hold its own number, as a number or as text."""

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
    """If this is true, the marks are X's and O's.

    Otherwise they are the bot's and its opponent's.
    """

    @classmethod
    def read(cls, text: str, names: Mapping[str, object]) -> "Marks":
        """Parse `ME,YOU,EMPTY` or `X=..,O=..,EMPTY`. A word may be one of the bot's own `names`."""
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
    if isinstance(mark, str) and re.fullmatch(rf"[^\d\s,'\"]|{NAMED}.+", mark):
        return mark.removeprefix(NAMED)
    return repr(mark)


@dataclass(frozen=True)
class Options:
    """These options are a convention as the user gives it. What is None is to be worked out."""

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
        wants_cells = self.marks or self.numbering or self.board not in (None, "position")
        if wants_cells and not isinstance(start, OnCells):
            raise InputError(
                f"a bot for {start.game_name} takes the position itself; --board, --marks and "
                "--numbering are for tic-tac-toe, the other m,n,k games and Connect Four"
            )
        if (
            self.numbering == "numpad"
            and isinstance(start, OnCells)
            and not grid_of(start).numbered
        ):
            raise InputError("--numbering numpad needs a 3x3 board")

    def check_the_call(self) -> None:
        """Raise `InputError` if a call has been given that is no expression in Python."""
        try:
            compile("0" if self.call is None else self.call.strip(), "--call", "eval")
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            raise InputError(
                '--call takes a Python expression, as in "best_move(board, me)", '
                f"not {quoted(self.call or '')}"
            ) from None

    def as_arguments(self) -> tuple[str, ...]:
        given = ((each.name, getattr(self, each.name)) for each in fields(self))
        return tuple(w for name, value in given if value is not None for w in (f"--{name}", value))


@dataclass(frozen=True)
class Convention:
    call: str
    """This is an expression in `board`, `me`, `you`, `empties` and `position`."""
    shape: str = "position"
    marks: Marks = Marks("X", "O", EMPTY, by_side=True)  # noqa: RUF009 (it is a tuple)
    numbering: str = "0"
    global_board: str | None = None
    """The board is also put in the bot's global variable of this name."""

    @property
    def options(self) -> Options:
        if self.shape == "position":
            return Options(self.call, self.shape)
        return Options(self.call, self.shape, str(self.marks), self.numbering)

    def gives_cells(self, position: Game[Any]) -> TypeGuard[OnCells]:
        """Say whether the bot gets this position as a plain board, and not as itself."""
        return self.shape != "position" and isinstance(position, OnCells)

    def request(self, position: Game[Any]) -> Call:
        """Return the call that asks the bot for its move in a position."""
        if not self.gives_cells(position):
            return Call(self.call, {}, position=position)
        me, you = self.marks.mine_and_yours(position.turn)
        mine, empty = MARK[position.turn], self.marks.empty
        numbers = cell_numbers(grid_of(position), self.numbering)
        cells = [
            me if mark == mine else you if mark != EMPTY else _empty(empty, number)
            for mark, number in zip(position.cells, numbers, strict=True)
        ]
        board = self._shaped(cells, numbers, position.cols)
        return Call(
            self.call,
            {"board": board, "me": me, "you": you, "empties": position.cells.count(EMPTY)},
            self.shape.removesuffix("-up"),
            self.global_board,
            position if "position" in self.call else None,
        )

    def _shaped(self, cells: list[Any], numbers: Sequence[int], cols: int) -> object:
        if self.shape == "flat":
            return cells
        if self.shape == "text":
            return "".join(map(str, cells))
        if self.shape in ("dict", "flat1"):
            by_number = {number: cells[numbers.index(number)] for number in sorted(numbers)}
            unused = _empty(self.marks.empty, 0)
            return by_number if self.shape == "dict" else [unused, *by_number.values()]
        rows = [cells[start : start + cols] for start in range(0, len(cells), cols)]
        rows = rows[::-1] if self.shape.endswith("-up") else rows
        return [*map(list, zip(*rows, strict=True))] if self.shape.startswith("columns") else rows

    def cells_of(self, board: Any, position: OnCells) -> list[Any] | None:
        """Return what each cell holds, row by row, or None if this is no board of this shape."""
        grid = grid_of(position)
        try:
            if self.shape == "dict":
                by_text = {str(number): cell for number, cell in board.items()}
                cells = [by_text[str(number)] for number in cell_numbers(grid, self.numbering)]
            elif self.shape == "flat1":
                shift = self.numbering == "0"
                cells = [board[number + shift] for number in cell_numbers(grid, self.numbering)]
            elif self.shape in ("flat", "text"):
                cells = list(board)
            else:
                rows = [*zip(*board, strict=True)] if self.shape.startswith("columns") else [*board]
                cells = [c for row in rows[:: -1 if self.shape.endswith("-up") else 1] for c in row]
        except (TypeError, LookupError, ValueError, AttributeError):
            return None
        return cells if len(cells) == grid.size else None

    def passed(self, position: Game[Any], language: Language = PYTHON) -> str:
        """Return the source code that asks the bot about a position as we do."""
        if not self.gives_cells(position):
            return ""
        values = {k: language.written(v) for k, v in self.request(position).arguments.items()}
        if self.shape.startswith("array"):
            values["board"] = f"numpy.array({values['board']})"
        used = [name for name in ("me", "you", "empties") if re.search(rf"\b{name}\b", self.call)]
        lines = [*(f"{name} = {values[name]}" for name in ("board", *used)), self.call]
        if not self.marks.by_side and self.marks.first != MARK[position.turn]:
            comment = "#" if language is PYTHON else "//"
            own = f"Its own mark, {MARK[position.turn]} in this game, is {values['me']}."
            lines.insert(0, f"{comment} {own}")
        return "\n".join(lines)


def _empty(mark: object, number: int) -> object:
    if type(mark) is not Own:
        return mark
    return number if mark is Own.NUMBER else str(number)
