"""This is the one table of the conventions that bots use, for every language and every board."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations
from typing import Any, NamedTuple

from unbeatable.audits import limits
from unbeatable.audits.conventions.convention import Convention, Marks, Options, Own
from unbeatable.audits.conventions.moves import OnCells, grid_of
from unbeatable.audits.conventions.names import global_board, named_marks
from unbeatable.audits.conventions.probes import Probe, probes_in_columns, probes_on_cells
from unbeatable.audits.protocol import NAMED, Outline
from unbeatable.engine.game import Game
from unbeatable.games.connect4 import ConnectFour

Pair = tuple[Any, Any]


class Row(NamedTuple):
    """A row of the table lists what is usual in one kind of game, the likeliest first."""

    shapes: Sequence[str]
    letters: Sequence[Pair]
    numbers: Sequence[Pair]
    probes: Callable[[OnCells], list[Probe]]
    seconds: float
    """A trial call has this long."""
    probes_show_the_bots_mark: bool


ON_CELLS = Row(
    shapes=("grid", "flat", "flat1", "dict", "text", "array"),
    letters=(("X", "O"), ("x", "o"), ("X", "0")),
    numbers=((1, -1), (1, 2)),
    probes=probes_on_cells,
    seconds=limits.PROBE_SECONDS,
    probes_show_the_bots_mark=False,
)
IN_COLUMNS = Row(
    shapes=("array-up", "array", "grid", "grid-up", "columns", "columns-up"),
    letters=(("X", "O"), ("x", "o"), ("R", "Y"), ("R", "B"), ("r", "y")),
    numbers=((1, 2), (1, -1)),
    probes=probes_in_columns,
    seconds=limits.DEEP_PROBE_SECONDS,
    probes_show_the_bots_mark=True,
)

_BLANKS = " ", "_", "-", ".", "", None, 0, "*"
_MOST_BLANKS, _MOST_OWN_MARKS = 16, 5


def has_columns(position: Game[Any]) -> bool:
    return isinstance(position, ConnectFour)


def row_for(start: OnCells) -> Row:
    return IN_COLUMNS if has_columns(start) else ON_CELLS


class Candidate(NamedTuple):
    """A candidate is a convention that may be the bot's."""

    convention: Convention
    pair: Pair
    """These are its two marks, in the order in which they would be X's and O's."""
    part: str = ""
    """This is one of a language's `parts`, if the move is only a part of the answer."""

    @property
    def whole(self) -> Convention:
        """Return the convention, with the part in its call."""
        return replace(self.convention, call=self.convention.call + self.part)

    def changed(self, **fields: Any) -> "Candidate":
        return self._replace(convention=replace(self.convention, **fields))

    def playing(self, mark: object = None) -> "Candidate":
        """Return the same, but with the bot always as this mark, or else as whoever is to move."""
        first, second = self.pair if mark in (None, self.pair[0]) else self.pair[::-1]
        return self.changed(marks=Marks(first, second, self.convention.marks.empty, mark is None))


def candidates(
    call: str, given: Options, outline: Outline, start: OnCells, pair: Pair | None = None
) -> Iterator[Candidate]:
    """Yield the conventions that agree with the user's options, the likeliest first.

    If the bot has been seen to use a `pair` of marks, no others are tried.
    """
    row, board = row_for(start), global_board(outline.values, call)
    shapes = (
        [given.board] if given.board else _shapes(row, outline, outline.values.get(board or ""))
    )
    for all_marks in _marks(row, given, outline, pair):
        for shape in shapes:
            numberings = (
                [given.numbering] if given.numbering else _numberings(shape, outline, start)
            )
            for marks in all_marks:
                if shape == "text" and not given.board and not all(map(_is_a_letter, marks[:3])):
                    continue
                for numbering in numberings:
                    found = Candidate(Convention(call, shape, marks, numbering, board), marks[:2])
                    yield found
                    yield from () if given.marks else map(found.playing, found.pair)


def _shapes(row: Row, outline: Outline, board: object) -> list[str]:
    """Return the shapes to try. That of the bot's global board comes first, if it has one."""
    own = "dict" if isinstance(board, dict) else ""
    if isinstance(board, list) and board and not isinstance(board[0], list):
        own = "flat1" if len(board) == 10 else "flat"
    shapes = (each for each in row.shapes if outline.uses_arrays or "array" not in each)
    return sorted(shapes, key=lambda shape: shape != own)


def _is_a_letter(mark: object) -> bool:
    return mark is Own.DIGIT or (isinstance(mark, str) and len(mark) == 1)


def _numberings(shape: str, outline: Outline, start: OnCells) -> list[str]:
    numpad = ["numpad"] if grid_of(start).numbered else []
    if shape not in ("flat1", "dict"):
        return ["0", "1", *numpad]
    # The two layouts are mirror images, so only the bot's own picture tells them apart.
    from_1 = numpad if numpad and outline.prints_7_first else ["1"]
    return [*from_1, "0"] if shape == "dict" else from_1


def _pairs(row: Row, outline: Outline) -> list[Pair]:
    """Return the pairs of marks to try. Those that the bot's code names or holds come first."""
    texts = "".join(each for each in outline.constants if isinstance(each, str))
    letters = [pair for pair in row.letters if all(mark in texts for mark in pair)]
    named = list(dict.fromkeys(m for side in named_marks(outline.values) for m in side.values()))
    first: list[Pair] = []
    if len(named) == 2 and type(named[0]) is type(named[1]):
        usual = (pair for pair in (*row.letters, *row.numbers) if {*pair} == {*named})
        first = [next(usual, (named[0], named[1]))]
    words = (each for each in outline.values.values() if isinstance(each, str) and each.strip())
    own = [*dict.fromkeys(each for each in words if NAMED not in each or "." in each)]
    others = combinations(own if len(own) <= _MOST_OWN_MARKS else [], 2)
    numbers = [pair for pair in row.numbers if pair[1] in outline.constants or pair[1] < 0]
    pairs = [*first, *letters, *([] if letters else others), *numbers, *row.numbers]
    if not letters and not first and not own and not {1, 2} & {*outline.constants}:
        pairs.insert(0, row.letters[0])
    single = [each for each in dict.fromkeys(texts) if each.isalpha() and each in outline.constants]
    unusual = [*combinations(single if len(single) <= _MOST_OWN_MARKS else [], 2)]
    return list(dict.fromkeys([*pairs, *([] if letters else [*row.letters[:2], *unusual])]))


def _marks(row: Row, given: Options, outline: Outline, pair: Pair | None) -> Iterator[list[Marks]]:
    """Yield a list for each pair of marks, which has that pair with each mark for an empty cell."""
    if given.marks:
        yield [Marks.read(given.marks, outline.values)]
        return
    # A bot may take anything for empty, yet see a line in three alike. Numbers are safe from that.
    named = [v for name, v in outline.values.items() if re.search("(?i)empty$|blank$|free$", name)]
    numbered = [*Own] if row is ON_CELLS else []
    evident = [*named, *(numbered if outline.numbers_its_cells else []), *outline.blanks]
    evident = [each for each in evident if not isinstance(each, list | dict)]
    for first, second in [pair] if pair else _pairs(row, outline):
        if isinstance(first, str):
            kept = (each for each in evident if each in named or not isinstance(each, int))
            blanks = [*kept, *numbered, *_BLANKS]
        else:
            blanks = [*(each for each in named if isinstance(each, int)), 0, None, " "]
        free = (b for b in dict.fromkeys(blanks) if b not in (first, second, *"XOxo"))
        yield [Marks(first, second, blank, by_side=True) for blank in free][:_MOST_BLANKS]
