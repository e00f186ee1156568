"""Works out how a function takes a board and gives a move, or says what is unclear.

The shape, the marks and the numbering are those under which the bot moves legally and sees lines.
Which mark is the bot's is never chosen by how well it then plays, since that would hide a bot that
searches for the wrong side.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from unbeatable.audits.conventions.convention import Convention, Marks, Options, Own
from unbeatable.audits.conventions.names import (
    ADAPT,
    UnclearError,
    global_board,
    named_marks,
)
from unbeatable.audits.conventions.trials import AnswerPart, Probe, Trials, with_an_empty_line
from unbeatable.audits.hosts.python.functions import Leave
from unbeatable.audits.hosts.python.source import Source
from unbeatable.engine.game import Player
from unbeatable.games.grid import Grid
from unbeatable.system.shell import command_line

Pair = tuple[Any, Any]

_SHAPES = "grid", "flat", "flat1", "dict", "text"
_LETTERS: list[Pair] = [("X", "O"), ("x", "o"), ("X", "0")]
_NUMBERS: list[Pair] = [(1, -1), (1, 2)]
_BLANKS = " ", "_", "-", ".", "", None, 0
_BLANK_NAME = "(?i)empty|blank|free"
_PARTS: dict[str, AnswerPart] = {
    "": None,
    "[1]": 1,
    "[0]": 0,
    "[1:]": slice(1, None),
    "[1::-1]": slice(1, None, -1),
}
"""For answers such as `(score, move)` and `(column, row)`."""

_SIGNS_OF_A_WRONG_BOARD = TypeError, LookupError, AttributeError, ValueError, AssertionError


class Way(NamedTuple):
    convention: Convention
    suffix: str
    pair: Pair
    """The two marks, in the order in which they would be X's and O's."""
    is_evident: bool = False
    """Whether the source shows that empty cells hold their numbers."""

    @property
    def part(self) -> AnswerPart:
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
    numpad = ["numpad"] if grid.numbered else []
    if shape in ("grid", "flat", "text"):
        return ["0", "1", *numpad]
    # The two layouts are mirror images, so only the bot's own picture tells them apart.
    from_1 = numpad if numpad and source.prints_7_first() else ["1"]
    return [*from_1, "0"] if shape == "dict" else from_1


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
    evident += [*Own] if source.numbers_its_cells() else []
    blanks = [*filter(_may_be_blank, [*evident, *source.compared()]), *Own, *_BLANKS]
    for first, second in dict.fromkeys(pairs):
        free = [blank for blank in dict.fromkeys(blanks) if str(blank) not in [*"XOxo", second]]
        empties = free[:16] if isinstance(first, str) else [0, None, " "]
        yield [Marks(first, second, empty, by_side=True) for empty in empties if empty != first]


class Guess:
    def __init__(self, trials: Trials, probes: list[Probe], names: Mapping[str, Any]) -> None:
        self.reason = ""
        """Why the bot is taken to play the mark that it is."""
        self.is_certain = False
        """Whether a loss or a fault under the convention is surely the bot's own."""
        self._trials = trials
        self._probes = probes
        self._mine, self._yours = named_marks(names)

    def convention(
        self, given: Options, ways: Callable[[], Iterator[Way]], patience: float
    ) -> Convention:
        """`patience` is the seconds that a slow first call may take."""

        def readings() -> Iterator[Way]:
            earlier = set()
            for way in ways():
                earlier.add(way.convention.shape)
                is_whole = given.call or not self._answers_in_parts(way)
                for each in [way] if is_whole else way.in_parts():
                    if not self._takes_a_list(each, earlier):
                        yield each

        found = self._likeliest(readings)
        if not found and self._trials.warms_up(patience):
            found = self._likeliest(readings)
        if not (found := found or next(filter(self._finishes_games, readings()), None)):
            if not (given.board and given.marks):
                self.reason = "a guess, since no usual board gave legal moves"
            return self._likeliest_if_broken(list(ways()), given).whole
        if not given.marks:
            found = self._facing_rightly(found)
            self._check_the_blank(found)
        self.is_certain = self._is_surely_right(found)
        return found.whole

    def _is_surely_right(self, way: Way) -> bool:
        """Whether it always moves legally, or else wins and blocks where it does move."""
        answers = [*zip(self._probes, self._answers(way), strict=True)]
        legal = [(probe, cell) for probe, cell in answers if cell is not None]
        are_sensible = sum(cell in probe.sensible for probe, cell in legal) >= 0.75 * len(legal)
        is_alert = len(legal) >= len(answers) / 3 and are_sensible
        return len(legal) == len(answers) or is_alert or self._finishes_games(way)

    def _takes_a_list(self, way: Way, shapes: set[str]) -> bool:
        """A faulty bot that is written for a list may happen to play better on a dict."""
        shape = "flat" if way.convention.numbering == "0" else "flat1"
        if way.convention.shape != "dict" or shape not in shapes:
            return False
        return self._is_legal(way._replace(convention=replace(way.convention, shape=shape)))

    def _check_the_blank(self, way: Way) -> None:
        """Numbers in the empty cells would hide a bot that sees a line in three blanks."""
        marks = way.convention.marks
        if way.is_evident or not isinstance(marks.empty, Own):
            return
        blank = way._replace(convention=replace(way.convention, marks=marks._replace(empty=" ")))
        if self._is_legal(blank):
            for probe in with_an_empty_line(self._probes[0].position):
                if len({self._cell(blank, probe), self._cell(way, probe)} - {None}) == 2:
                    raise UnclearError(
                        "what does an empty cell hold? It plays differently with blanks and with "
                        f"numbers. Give --marks {blank.convention.marks} or --marks {marks}.",
                        blank.whole.passed(probe.position),
                    )

    def _answers_in_parts(self, way: Way) -> bool:
        calls = (self._trials.call(way.convention, probe.position) for probe in self._probes[:3])
        return any(isinstance(call.answer, tuple | list) for call in calls)

    def _cell(self, way: Way, probe: Probe) -> int | None:
        return self._trials.cell(way.convention, probe.position, way.part)

    def _answers(self, way: Way) -> list[int | None]:
        return [self._cell(way, probe) for probe in self._probes]

    def _is_legal(self, way: Way) -> bool:
        return all(self._cell(way, probe) is not None for probe in self._probes)

    def _likeliest(self, ways: Callable[[], Iterator[Way]]) -> Way | None:
        legal = self._readable(ways())
        if legal and self._errs(legal) == 0:
            return legal
        # To fail in a few positions and be right in all others is a surer sign than to be legal.
        return self._partly_readable(ways(), must_be_right=bool(legal)) or legal

    def _errs(self, way: Way) -> int:
        """In how many probes it gives a legal move that makes no sense."""
        answers = zip(self._probes, self._answers(way), strict=True)
        return sum(cell is not None and cell not in probe.sensible for probe, cell in answers)

    def _readable(self, ways: Iterable[Way]) -> Way | None:
        """A bot may move legally among marks that it can't read, but it won't see their lines."""
        legal: list[tuple[int, Way]] = []
        for way in filter(self._is_legal, ways):
            alertness = len(self._probes) - self._errs(way)
            if alertness == len(self._probes):
                return way
            legal.append((alertness, way))
        if not legal:
            return None
        by_luck = sum(len(p.sensible) / len(p.position.moves()) for p in self._probes)
        alertness, best = max(legal, key=lambda each: each[0])
        return best if alertness - by_luck >= (len(self._probes) - by_luck) / 2 else legal[0][1]

    def _partly_readable(self, ways: Iterable[Way], must_be_right: bool) -> Way | None:
        """For a bot that fails in some positions, but does well enough in the others."""
        best, most = None, len(self._probes) / 3
        for way in ways:
            if any(self._credit(way, probe) > 0 for probe in self._probes[:6]):
                credit = sum(self._credit(way, probe) for probe in self._probes)
                if credit > most and not (must_be_right and self._errs(way)):
                    best, most = way, credit
        return best

    def _credit(self, way: Way, probe: Probe) -> float:
        if (cell := self._cell(way, probe)) is not None:
            if self._trials.reply(way.convention, probe.position).is_presumed:
                return 0
            return 1 if cell in probe.sensible else 0.5
        answer, error, *_ = self._trials.call(way.convention, probe.position)
        return 0.3 if _is_its_own(error) else 0 if answer is None else -1

    def _likeliest_if_broken(self, ways: list[Way], given: Options) -> Way:
        """A bot that fails in a way that no wrong board explains is left to the audit."""
        position = self._probes[0].position
        calls = [self._trials.call(way.convention, position) for way in ways]
        for way, call in zip(ways, calls, strict=True):
            if _is_its_own(call.error) or isinstance(call.error, Leave):
                self.is_certain = True
                return way
        is_alike = len({repr(call[:2]) for call in calls}) == 1
        if is_alike and not re.search(r"\bboard\b", ways[0].convention.call) and not calls[0].error:
            raise UnclearError(
                "it takes no board, and pays no heed to the global named board. If its board has "
                "another name, add a function move(board) that sets it and then calls the bot."
            )
        if is_alike or (given.board and given.marks):
            self.is_certain = is_alike and len(ways) > 1 and not (given.board and given.marks)
            return ways[0]
        way = next((w for w, call in zip(ways, calls, strict=True) if not call.error), ways[0])
        tried = [way.convention.passed(position)]
        if fault := self._trials.reply(way.convention, position).fault:
            tried += filter(None, [fault.traceback, fault.message])
        raise UnclearError(
            "it does not give legal moves on any usual kind of board. Give --board and --marks; "
            f"the audit then shows whether the fault is its own. {ADAPT}",
            "\n".join(tried),
        )

    # Which mark is the bot's.

    def _facing_rightly(self, way: Way) -> Way:
        by_side, pair, named = way.playing(), way.pair, self._named_mark(way)
        if re.search(r"\b(me|you)\b", way.convention.call):
            return way.playing(named[0] if named else None)

        choices = [by_side, *map(way.playing, pair)]
        legal = list(filter(self._is_legal, choices))
        calls = (self._trials.call(way.convention, probe.position) for probe in self._probes)
        if len(legal) == 1 and all(isinstance(call.answer, bool | None) for call in calls):
            self.reason = "it writes that mark into the board"
            return legal[0]
        tried, favoured = self._tried_marks(by_side), self._favoured_marks(by_side)
        if tried == [*pair] or {*favoured} == {*pair}:
            self.reason = "it sees whose turn it is"
            return by_side
        if named:
            self.reason = f"its code has {named[1]}"
            return way.playing(named[0])
        if tried[0] is not None and tried == favoured and tried[0] == tried[1]:
            self.reason = f"it tries {tried[0]!r} first, and completes lines of that mark"
            return way.playing(tried[0])
        if all(self._answers(w) == self._answers(by_side) for w in legal or choices):
            return by_side
        if not self._is_legal(way) and list(filter(self._finishes_games, choices)) == [by_side]:
            return by_side
        options = [command_line([str(each.convention.marks)]) for each in choices]
        raise UnclearError(
            f"which mark is the bot's? Give --marks {options[1]} if it always plays {pair[0]!r}, "
            f"--marks {options[2]} if it always plays {pair[1]!r}, or --marks {options[0]} if it "
            "sees whose turn it is.",
            by_side.whole.passed(self._probes[0].position),
        )

    def _finishes_games(self, way: Way) -> bool:
        return self._trials.finishes_games(way.convention, way.part)

    def _named_mark(self, way: Way) -> tuple[Any, str] | None:
        """The bot's mark, if its code names one, and the words that do."""
        pair = way.pair
        said = {mark: f"{name} = {mark!r}" for name, mark in self._mine.items() if mark in pair}
        for name, mark in self._yours.items():
            if mark in pair:
                said.setdefault(pair[mark == pair[0]], f"{name} = {mark!r}")
        return next(iter(said.items())) if len(said) == 1 else None

    def _duels(self, turn: Player) -> list[Probe]:
        return [probe for probe in self._probes if probe.is_duel and probe.position.turn == turn]

    def _tried_marks(self, way: Way) -> list[object]:
        """With X to move and with O to move: the mark that it always tries first, or None."""
        first = self._trials.first_mark_written
        return [_the_one(first(way.convention, p.position) for p in self._duels(t)) for t in Player]

    def _favoured_marks(self, way: Way) -> list[object]:
        """Likewise, the mark whose line it always takes where both sides have one."""

        def favoured(turn: Player) -> Iterator[object]:
            for duel in self._duels(turn):
                marks = {duel.wins[side]: mark for side, mark in zip(Player, way.pair, strict=True)}
                is_presumed = self._trials.reply(way.convention, duel.position).is_presumed
                if (cell := self._cell(way, duel)) is not None and not is_presumed:
                    yield marks.get(cell)

        return [_the_one(favoured(turn)) for turn in Player]


def _is_its_own(error: BaseException | None) -> bool:
    return isinstance(error, Exception) and not isinstance(error, _SIGNS_OF_A_WRONG_BOARD)


def _the_one(marks: Iterable[object]) -> object:
    found = set(marks)
    return found.pop() if len(found) == 1 else None
