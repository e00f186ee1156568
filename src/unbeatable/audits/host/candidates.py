"""The usual ways in which a function takes a board and gives a move, the likeliest first."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from unbeatable.audits.bots.convention import Convention, Marks, Options, Own
from unbeatable.audits.bots.source import Source
from unbeatable.audits.host.names import global_board, named_marks
from unbeatable.audits.host.trials import Part
from unbeatable.games.grid import Grid

Pair = tuple[Any, Any]

_SHAPES = "grid", "flat", "flat1", "dict", "text"
_LETTERS: list[Pair] = [("X", "O"), ("x", "o"), ("X", "0")]
_NUMBERS: list[Pair] = [(1, -1), (1, 2)]
_BLANKS = " ", "_", "-", ".", "", None, 0
_BLANK_NAME = "(?i)empty|blank|free"
_PARTS: dict[str, Part] = {
    "": None,
    "[1]": 1,
    "[0]": 0,
    "[1:]": slice(1, None),
    "[1::-1]": slice(1, None, -1),
}
"""For answers such as `(score, move)` and `(column, row)`."""


class Way(NamedTuple):
    convention: Convention
    suffix: str
    pair: Pair
    """The two marks, in the order in which they would be X's and O's."""
    is_evident: bool = False
    """Whether the source shows that empty cells hold their numbers."""

    @property
    def part(self) -> Part:
        return _PARTS[self.suffix]

    @property
    def whole(self) -> Convention:
        return replace(self.convention, call=self.convention.call + self.suffix)

    def in_parts(self) -> list["Way"]:
        return [self._replace(suffix=suffix) for suffix in _PARTS]

    def playing(self, mark: object = None) -> "Way":
        """With the bot always as this mark, or else as the mark whose turn it is."""
        first, second = self.pair if mark in (None, self.pair[0]) else self.pair[::-1]
        marks = Marks(first, second, self.convention.marks.empty, by_side=mark is None)
        return self._replace(convention=replace(self.convention, marks=marks))


def ways(
    call: str, given: Options, names: Mapping[str, Any], source: Source, grid: Grid
) -> Iterator[Way]:
    is_numbered = source.numbers_its_cells()
    own_board = names.get(global_board(names, call) or "")
    for all_marks in _marks(given, names, source):
        for shape in [given.board] if given.board else _shapes(own_board):
            numberings = [given.numbering] if given.numbering else _numberings(shape, source, grid)
            for marks in all_marks:
                if shape == "text" and not given.board and not _fit_in_text(marks):
                    continue
                for numbering in numberings:
                    way = Way(Convention(call, shape, marks, numbering), "", marks[:2], is_numbered)
                    yield way
                    yield from () if given.marks else map(way.playing, way.pair)


def _shapes(board: object) -> list[str]:
    """That of its global board, if it has one, comes first."""
    shape = "dict" if isinstance(board, dict) else "grid"
    if isinstance(board, list) and board and not isinstance(board[0], list):
        shape = "flat1" if len(board) == 10 else "flat"
    return sorted(_SHAPES, key=lambda each: each != shape)


def _fit_in_text(marks: Marks) -> bool:
    return all(m is Own.DIGIT or (isinstance(m, str) and len(m) == 1) for m in marks[:3])


def _numberings(shape: str, source: Source, grid: Grid) -> list[str]:
    numpad = ["numpad"] * grid.numbered
    if shape in ("grid", "flat", "text"):
        return ["0", "1", *numpad]
    # The two layouts are mirror images, so only the bot's own picture tells them apart.
    from_1 = numpad if numpad and source.prints_7_first() else ["1"]
    return from_1 + ["0"] * (shape == "dict")


def _may_be_blank(mark: object) -> bool:
    return mark is None or isinstance(mark, Own) or (isinstance(mark, str) and len(mark) <= 1)


def _marks(given: Options, names: Mapping[str, Any], source: Source) -> Iterator[list[Marks]]:
    """For each pair of marks, with each mark for an empty cell."""
    if given.marks:
        yield [Marks.read(given.marks, names)]
        return
    texts = [each for each in source.constants() if isinstance(each, str) and len(each) <= 3]
    letters = [pair for pair in _LETTERS if all(mark in "".join(texts) for mark in pair)]
    pairs = [*letters, *_NUMBERS] if letters else [_LETTERS[0], *_NUMBERS, _LETTERS[1]]
    named = list(dict.fromkeys(mark for side in named_marks(names) for mark in side.values()))
    if len(named) == 2 and type(named[0]) is type(named[1]):
        usual = (pair for pair in _LETTERS + _NUMBERS if {*pair} == {*named})
        pairs.insert(0, next(usual, (named[0], named[1])))
    # A bot may take anything for empty, yet see a line in three alike. Numbers are safe from that.
    evident = [*source.fillers(), *(names[n] for n in names if re.fullmatch(_BLANK_NAME, n))]
    evident += [*Own] * source.numbers_its_cells()
    blanks = [*filter(_may_be_blank, [*evident, *source.compared()]), *Own, *_BLANKS]
    for first, second in dict.fromkeys(pairs):
        free = [blank for blank in dict.fromkeys(blanks) if str(blank) not in [*"XOxo", second]]
        empties = free[:16] if isinstance(first, str) else [0, None, " "]
        yield [Marks(first, second, empty, by_side=True) for empty in empties if empty != first]
