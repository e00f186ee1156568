"""The columns of a line, and what a header says about them."""

import csv
import re
from dataclasses import dataclass
from itertools import takewhile

MAX_COLUMNS = 32

_SEPARATORS = "\t;,|"
_NAMES_OF_ROWS = {"", "id", "index", "name", "no", "number", "row", "student"}
_NAMES_OF_POSITIONS = ("position", "board", "moves", "sequence")
_NAMES_OF_SIDES = {"tomove", "toplay", "turn", "side", "sidetomove", "mover"}
_PLACE_IN_WORDS = re.compile(
    r"(t|m|b)(?:op|iddle|id|ottom)?(l|m|c|r)(?:eft|iddle|id|entre|enter|ight)?(?:square|cell)?"
)


def split_columns(line: str, separator: str) -> list[str]:
    try:
        return next(csv.reader([line], delimiter=separator))
    except csv.Error:
        return [line]


def possible_columns(line: str) -> list[list[str]]:
    """The line's columns under each separator that it has."""
    return [split_columns(line, mark)[:MAX_COLUMNS] for mark in _SEPARATORS if mark in line]


def only_numbers_columns(line: str) -> bool:
    """Whether the line is `0,1,2,...` or `1,2,3,...`, as a table with unnamed columns begins."""
    names = [name.strip() for name in re.split(r"[\t;,]", line.strip(" \t;,"))]
    runs = (list(map(str, range(first, first + len(names)))) for first in (0, 1))
    return len(names) > 3 and names in runs


@dataclass(frozen=True)
class Header:
    separator: str
    width: int
    labels: int
    """How many columns at the start name or number the row."""
    side: int | None
    """The column that has the side to move."""
    position: int | None
    """The column whose name says that it has the position."""
    cells: tuple[int, ...]
    """The columns that are named after cells, in reading order."""

    @classmethod
    def of(cls, line: str) -> "Header | None":
        separator = max(_SEPARATORS, key=line.count)
        names = [re.sub(r"[\W_]", "", name.lower()) for name in split_columns(line, separator)]
        if len(names) < 2:
            return None
        labels = len(list(takewhile(_NAMES_OF_ROWS.__contains__, names)))
        side = next((at for at, name in enumerate(names) if name in _NAMES_OF_SIDES), None)
        named = (names.index(name) for name in _NAMES_OF_POSITIONS if name in names)
        return cls(separator, len(names), labels, side, next(named, None), _cell_columns(names))

    def position_in(self, line: str) -> str | None:
        columns = split_columns(line, self.separator)
        if self.position is None or len(columns) != self.width:
            return None
        return columns[self.position]

    def apply(self, line: str) -> tuple[str, str]:
        """The line without its labels and its side to move, and that side (or empty text)."""
        columns = split_columns(line, self.separator)
        if len(columns) != self.width or not (self.labels or self.cells or self.side is not None):
            return line, ""
        side = "" if self.side is None else columns[self.side].strip()
        kept = (text for at, text in enumerate(columns) if at >= self.labels and at != self.side)
        kept = (columns[at] for at in self.cells) if self.cells else kept
        quoted = (f'"{text}"' if self.separator in text else text for text in kept)
        return self.separator.join(quoted), side


def _cell_columns(names: list[str]) -> tuple[int, ...]:
    """The columns named after cells, such as `a1` or `top-left`, if those names fill a board."""
    places = [(place, at) for at, name in enumerate(names) if (place := _place(name))]
    rows, columns = ({place[axis] for place, _ in places} for axis in (0, 1))
    is_whole = min(len(rows), len(columns)) > 1 and len(rows) * len(columns) == len(dict(places))
    has_corner = is_whole and min(rows) <= 1 and min(columns) == 0
    return tuple(at for _, at in sorted(places)) if has_corner else ()


def _place(name: str) -> tuple[int, int] | None:
    if found := re.fullmatch("([a-s])([0-9]{1,2})", name):
        return int(found[2]), ord(found[1]) - ord("a")
    if found := _PLACE_IN_WORDS.fullmatch(name):
        return "tmb".index(found[1]), "lmr".index(found[2].replace("c", "m"))
    return None
