"""This module works out how a function takes a board and gives a move, or says what to ask.

The shape, the marks and the numbering are those under which the bot passes every probe. A faulty
bot may pass under none, and is then given the likeliest convention under which it moves legally.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from unbeatable.audits.conventions.convention import Convention, Options, Own
from unbeatable.audits.conventions.names import ADAPT, UnclearError
from unbeatable.audits.conventions.own_mark import with_its_own_mark
from unbeatable.audits.conventions.probes import with_an_empty_line
from unbeatable.audits.conventions.table import Candidate, Pair, candidates, has_columns, row_for
from unbeatable.audits.conventions.trials import Trials
from unbeatable.audits.protocol import Outline, Return

_WRONG_BOARD = re.compile(r"(Type|Index|Key|Attribute|Value|Assertion)Error")
"""A bot may well raise one of these if it is given the wrong kind of board."""

PASSES = 3
"""This is the merit of a call under which the bot passes every probe."""


class Guess(NamedTuple):
    convention: Convention
    reason: str = ""
    """This says why the bot is taken to play the mark that it is."""
    is_certain: bool = True
    """This is true if a loss or a fault under the convention is surely the bot's own."""
    always_fails: bool = False
    """This is true if the bot fails in a way that no wrong board explains."""


class Guesser:
    """A guesser tries the table's conventions on one call, within the options that were given."""

    def __init__(self, call: str, given: Options, outline: Outline, trials: Trials) -> None:
        self._call, self._given, self._outline, self._trials = call, given, outline, trials
        self._first_probe = trials.probes[0].position

    def guess(self, patience: float) -> Guess:
        """Return the bot's convention, or raise `UnclearError`.

        A first call that is slow may take `patience` seconds.
        """
        trials = self._trials
        found = self._likeliest()
        if not found and trials.warms_up(patience):
            found = self._likeliest()
        if not (found := found or next(filter(trials.finishes_games, self._readings()), None)):
            return self._of_a_broken_bot()
        if (pair := self._other_marks_written(found)) and not (found := self._likeliest(pair)):
            return self._of_a_broken_bot(pair)
        reason = ""
        if not self._given.marks and not row_for(trials.start).probes_show_the_bots_mark:
            found, reason = with_its_own_mark(found, self._outline, trials, self._given)
            self._check_the_blank(found)
        return Guess(found.whole, reason, self._is_certain(found))

    def merit(self) -> int:
        """Return `PASSES`, or 2 if the bot sees some lines, 1 if it moves legally, and else 0."""
        if any(map(self._trials.count_sensible, filter(self._trials.passes, self._readings()))):
            return PASSES
        legal = list(filter(self._trials.is_legal, self._readings()))
        return bool(legal) + any(map(self._sees_lines, legal))

    def _candidates(self, pair: Pair | None = None) -> Iterator[Candidate]:
        return candidates(self._call, self._given, self._outline, self._trials.start, pair)

    def _readings(self, pair: Pair | None = None) -> Iterator[Candidate]:
        """Yield each candidate, once for each part of the bot's answer that may be the move."""
        trials = self._trials
        for candidate in self._candidates(pair):
            answers = (trials.returned(candidate, p.position).answer for p in trials.probes[:3])
            has_parts = not self._given.call and any(isinstance(each, list) for each in answers)
            for part in "", *(trials.language.parts if has_parts else ()):
                if not self._takes_a_list(reading := candidate._replace(part=part)):
                    yield reading

    def _takes_a_list(self, candidate: Candidate) -> bool:
        """Say whether a dict is needless. A faulty bot for a list may play better on a dict."""
        convention, own = candidate.convention, self._outline.values
        if convention.shape != "dict" or self._given.board:
            return False
        as_a_list = candidate.changed(shape="flat" if convention.numbering == "0" else "flat1")
        keeps_a_dict = isinstance(own.get(convention.global_board or ""), dict)
        return not keeps_a_dict and self._trials.is_legal(as_a_list)

    def _likeliest(self, pair: Pair | None = None) -> Candidate | None:
        """Return the first candidate that passes every probe, or else the best that a
        faulty bot has.

        A bot that plays well but sometimes fails is a surer sign than one that only plays legally.
        """
        trials, probes = self._trials, self._trials.probes
        if passing := next(filter(trials.passes, self._readings(pair)), None):
            return passing
        begun = (
            each
            for each in self._readings(pair)
            if any(trials.move(each, probe.position) in probe.sensible for probe in probes[:6])
        )
        sound = max(
            filter(trials.is_never_senseless, begun), key=trials.count_sensible, default=None
        )
        if sound and trials.count_sensible(sound) >= len(probes) / 3:
            return sound
        if not (legal := list(filter(trials.is_legal, self._readings(pair)))):
            return None
        best = max(legal, key=trials.count_sensible)
        return best if self._sees_lines(best) else legal[0]

    def _sees_lines(self, candidate: Candidate) -> bool:
        """Say whether the bot is sensible in half of the probes that luck does not account for."""
        probes = self._trials.probes
        luck = sum(len(probe.sensible) / len(probe.position.moves()) for probe in probes)
        return self._trials.count_sensible(candidate) >= (len(probes) + luck) / 2

    def _other_marks_written(self, candidate: Candidate) -> Pair | None:
        """Return the two marks that the bot tries on its board, if they are not the candidate's."""
        if self._given.marks or self._trials.passes(candidate):
            return None
        empty, probes = candidate.convention.marks.empty, self._trials.probes
        returns = (self._trials.returned(candidate, p.position, watches=True) for p in probes[:4])
        written = dict.fromkeys(mark for each in returns for mark in each.written)
        marks = [m for m in written if m != empty and not (isinstance(empty, Own) and _is_digit(m))]
        return (marks[0], marks[1]) if len(marks) == 2 and {*marks} != {*candidate.pair} else None

    def _is_certain(self, candidate: Candidate) -> bool:
        """Say whether the trials leave no doubt that the bot is meant to be called in this way."""
        trials = self._trials
        if self._given.board and self._given.marks:
            return True
        if trials.is_never_senseless(candidate) or self._sees_lines(candidate):
            return True
        if trials.is_cut_short or self._other_marks_written(candidate):
            return False
        # In Connect Four, a bot that sees no line can't show which way up its board is.
        if row_for(trials.start).probes_show_the_bots_mark:
            return _are_alike(map(trials.moves, filter(trials.is_legal, self._readings())))
        # The bot may see no lines only because its marks are among the other texts in its code.
        texts = {each for each in self._outline.constants if isinstance(each, str) and each.strip()}
        return bool(self._given.marks) or {*candidate.pair} <= texts or len(texts) < 2

    def _check_the_blank(self, found: Candidate) -> None:
        """Ask what an empty cell holds, if numbers there would hide a fault that blanks show."""
        marks, trials = found.convention.marks, self._trials
        if self._outline.numbers_its_cells or not isinstance(marks.empty, Own):
            return
        blank = found.changed(marks=marks._replace(empty=" "))
        for position in with_an_empty_line(trials.start) if trials.is_legal(blank) else ():
            if len({trials.move(blank, position), trials.move(found, position)} - {None}) == 2:
                raise UnclearError(
                    "what does an empty cell hold? It plays differently with blanks and with "
                    "numbers, so run one of these:",
                    [
                        replace(self._given, marks=str(each.convention.marks))
                        for each in (blank, found)
                    ],
                    blank.whole.passed(position, trials.language),
                )

    def _of_a_broken_bot(self, pair: Pair | None = None) -> Guess:
        """Return a convention for a bot that fails on every board, if the fault is surely
        its own.
        """
        trials, given = self._trials, self._given
        returns = {
            each: trials.returned(each, self._first_probe) for each in self._candidates(pair)
        }
        first = next(iter(returns))
        if not re.search(r"\bboard\b", self._call) and (
            first.convention.global_board not in self._outline.values
        ):
            if obstacle := next((each for each in returns.values() if each.obstacle), None):
                raise UnclearError(obstacle.obstacle, traceback=obstacle.error)
            raise UnclearError(
                f"{self._call} takes no board, and the file has no global variable that holds one. "
                "Add a function move(board) that gives the bot its board and returns its move, and "
                "audit that.",
                traceback=returns[first].failure,
            )
        for candidate, returned in returns.items():
            is_its_own = returned.end == "crash" and not _may_refuse_the_board(returned)
            if is_its_own or returned.obstacle or returned.end == "left":
                # In Connect Four, a function that waits for input may be the person's.
                is_certain = returned.end != "left" or not has_columns(trials.start)
                return Guess(candidate.convention, is_certain=is_certain, always_fails=True)
        likeliest = max(returns, key=lambda each: self._count_moves(each, returns[each]))
        convention = self._with_the_mark_it_tries(likeliest).convention
        is_alike = _are_alike(
            each.end == "timeout" or (each.end, each.error, each.shown) for each in returns.values()
        )
        is_alike &= not _may_refuse_the_board(returns[likeliest])
        if is_alike or (given.board and given.marks):
            is_certain = is_alike and not (given.board and given.marks)
            return Guess(convention, "a guess, since no usual board gave legal moves", is_certain)
        failed = next(
            p.position for p in trials.probes if trials.reply(likeliest, p.position).fault
        )
        fault = trials.reply(likeliest, failed).fault
        assert fault
        raise UnclearError(
            f"it fails on every usual kind of board, so we can't tell which is its own. {ADAPT} If "
            "the board below is of the right kind, the fault is the bot's own, and this shows it:",
            [convention.options],
            convention.passed(failed, trials.language),
            fault._in_full,
        )

    def _with_the_mark_it_tries(self, candidate: Candidate) -> Candidate:
        """Make a mark the bot's own, if it always tries that one first, whoever is to move."""
        trials, by_side = self._trials, candidate.playing()
        probes = {each.position.turn: each.position for each in trials.probes}.values()
        firsts = {trials.first_mark(by_side, each) for each in probes}
        is_its_own = len(probes) == 2 and len(firsts) == 1 and None not in firsts
        return candidate.playing(*firsts) if is_its_own and not self._given.marks else candidate

    def _count_moves(self, candidate: Candidate, first: Return) -> tuple[int, int]:
        """Return how often the bot moves under a candidate, and how deep it gets when it fails."""
        if first.end == "timeout":
            return 0, 0
        moves = self._trials.moves(candidate)
        return sum(move is not None for move in moves), first.traceback.count("\n")


def _may_refuse_the_board(returned: Return) -> bool:
    """Say whether a failure may only show that the bot was given the wrong kind of board."""
    last_lines = "\n".join(returned.traceback.strip().splitlines()[-2:])
    is_on_purpose = bool(re.search(r"(?m)^\s*(raise|throw) (?!NotImplemented)", last_lines))
    return is_on_purpose or bool(_WRONG_BOARD.match(returned.error))


def _is_digit(mark: object) -> bool:
    return str(mark).isdigit()


def _are_alike(values: Iterable[object]) -> bool:
    return len(set(map(repr, values))) == 1
