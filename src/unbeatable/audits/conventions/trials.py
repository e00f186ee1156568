"""Trials call a bot's function under one candidate convention after another."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from random import Random
from time import perf_counter

from unbeatable.audits import limits
from unbeatable.audits.bot import Reply
from unbeatable.audits.conventions.convention import Language
from unbeatable.audits.conventions.moves import OnCells
from unbeatable.audits.conventions.replies import reply_in
from unbeatable.audits.conventions.table import Candidate, row_for
from unbeatable.audits.protocol import Call, Return, Script
from unbeatable.engine.game import Player

_HANGS_OF_A_KIND = 2
"""A shape and a pair of marks are given up after the bot has hung on them this often."""

_GAMES = 4
_NOT_TRIED = Return(end="timeout", error="it was not tried")


class Trials:
    """Candidates that pass the bot the same values share one call, whose result is kept."""

    def __init__(self, call: Callable[[Call], Return], start: OnCells, language: Language) -> None:
        self.start, self.language = start, language
        self.probes = row_for(start).probes(start)
        self.is_cut_short = False
        """This is true if the time for all trials has run out."""
        self._call, self._seconds = call, row_for(start).seconds
        self._returns: dict[str, Return] = {}
        self._replies: dict[tuple[Candidate, OnCells], Reply] = {}
        self._hangs: Counter[object] = Counter()
        self._first_hang: Call | None = None
        self._end = perf_counter() + limits.PROBING_SECONDS

    def returned(self, candidate: Candidate, position: OnCells, watches: bool = False) -> Return:
        """Return what comes of the call, before any part of the answer is taken."""
        convention = candidate.convention
        request = convention.request(position)
        if (key := repr((request.arguments, request.shape, position, watches))) in self._returns:
            return self._returns[key]
        kind = convention.shape, frozenset(candidate.pair)
        is_late = kind not in self._hangs and self._hangs.total() >= limits.MOST_HANGS
        self.is_cut_short |= perf_counter() > self._end
        if is_late or self._hangs[kind] >= _HANGS_OF_A_KIND or self.is_cut_short:
            return _NOT_TRIED
        request = request._replace(script=Script(), seconds=self._seconds, watches=watches)
        returned = self._returns[key] = self._call(request)
        self._hangs[kind] += returned.end == "timeout"
        if returned.end == "timeout":
            self._first_hang = self._first_hang or request
        return returned

    def warms_up(self, seconds: float) -> bool:
        """Give the first call that hung longer, and begin anew if it then ends.

        A bot may fill a table on its first call, or the machine may be busy.
        """
        if not self._first_hang:
            return False
        if (returned := self._call(self._first_hang._replace(seconds=seconds))).end == "timeout":
            return False
        self._seconds = max(self._seconds, min(2 * returned.seconds, 5 * self._seconds))
        self._returns, self._replies, self._hangs = {}, {}, Counter()
        return True

    def reply(self, candidate: Candidate, position: OnCells) -> Reply:
        """Return the bot's reply, with the candidate's part taken from its answer."""
        if (candidate, position) not in self._replies:
            returned = self.returned(candidate, position)
            if candidate.part:
                answer, part = returned.answer, self.language.parts[candidate.part]
                has_parts = isinstance(answer, list) and len(answer) in (2, 3)
                returned = replace(returned, answer=answer[part]) if has_parts else _NOT_TRIED
            self._replies[candidate, position] = reply_in(returned, candidate.convention, position)
        return self._replies[candidate, position]

    def move(self, candidate: Candidate, position: OnCells) -> int | None:
        """Return the cell or the column that the bot plays, if it makes a legal move."""
        index = self.reply(candidate, position).move
        return None if index is None else position.moves()[index]

    def moves(self, candidate: Candidate) -> list[int | None]:
        return [self.move(candidate, probe.position) for probe in self.probes]

    def first_mark(self, candidate: Candidate, position: OnCells) -> object:
        """Return the mark that the bot first tries on its board or on a copy, if it tries one."""
        written = self.returned(candidate, position, watches=True).written
        return next((mark for mark in written if mark in candidate.pair), None)

    def is_legal(self, candidate: Candidate) -> bool:
        """Say whether the bot makes a legal move in every probe."""
        return all(self.move(candidate, probe.position) is not None for probe in self.probes)

    def passes(self, candidate: Candidate) -> bool:
        """Say whether the bot makes a sensible move in every probe."""
        return all(self.move(candidate, probe.position) in probe.sensible for probe in self.probes)

    def count_sensible(self, candidate: Candidate) -> int:
        """Return in how many probes the bot was seen to make a sensible move."""
        return sum(
            self.move(candidate, position) in sensible
            and not self.reply(candidate, position).is_presumed
            for position, _, sensible in self.probes
        )

    def is_never_senseless(self, candidate: Candidate) -> bool:
        """Say whether the bot makes a sensible move in each probe in which it moves at all."""
        return all(self.move(candidate, p.position) in (None, *p.sensible) for p in self.probes)

    def finishes_games(self, candidate: Candidate) -> bool:
        """Say whether the bot plays whole games, as one does that knows only its own positions."""
        random = Random(0)
        for game in range(_GAMES):
            position = self.start
            while position.outcome() is None:
                move: int | None = random.choice(position.moves())
                if position.turn == (Player.MIN, Player.MAX)[game % 2]:
                    move = self.move(candidate, position)
                if move is None:
                    return False
                position = position.play(move)
        return True
