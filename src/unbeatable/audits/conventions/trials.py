"""Tries ways of calling a bot on probes: late positions that show whether it reads the board."""

import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from math import inf
from random import Random
from time import perf_counter
from typing import Any, NamedTuple, SupportsIndex

from unbeatable.audits.bots.bot import Reply
from unbeatable.audits.conventions.convention import Convention, Own
from unbeatable.audits.conventions.names import global_board
from unbeatable.audits.hosts.python.functions import Call, FunctionBot, Leave
from unbeatable.audits.hosts.python.loader import Alarm, TooLong
from unbeatable.audits.hosts.python.randomness import Roll
from unbeatable.audits.protocol import Script
from unbeatable.engine.game import Player, winning_moves
from unbeatable.games.mnk import MNK
from unbeatable.minimax_search import minimax

if sys.platform == "emscripten":  # A browser has no clock for a thread's processor time.
    from time import perf_counter as thread_time
else:
    from time import thread_time

_EACH = 3
"""How many probes of each kind are wanted for each side: wins, blocks, and positions with both."""
_MOST_EMPTY = 4

_SECONDS, _SECONDS_ALIKE, _SECONDS_IN_ALL = 0.2, 0.35, 2.0
"""The time for a call, for one shape and pair of marks, and for all: a misread board may hang."""
_FREE_SECONDS = 20.0
"""What even the quickest call takes is not counted, up to this much. Some bots are always slow."""
_GAMES = 4


class Probe(NamedTuple):
    position: MNK
    wins: dict[Player, int]
    """For each side that has one, a cell that would win at once."""
    sensible: set[int]
    """Those cells, and the best moves."""

    @property
    def is_duel(self) -> bool:
        """Whether each side has a win, so that a move shows whom the bot plays for."""
        return len(self.wins) == 2


@cache
def probes_of(start: MNK) -> list[Probe]:
    """The probes for a game. On a board that random games don't fill, they test only legality."""
    random = Random(0)
    found: dict[MNK, Probe] = {}
    kinds: Counter[object] = Counter()
    for _ in range(3000 // start._grid.size):
        game = [start]
        while game[-1].outcome() is None:
            game.append(game[-1].play(random.choice(game[-1].moves())))
        for position in game[-4:-1]:
            if not 1 < len(position.moves()) <= _MOST_EMPTY or position in found:
                continue
            every_win = [(side, cell) for side in Player for cell in _wins(position, side)]
            wins = dict(every_win)
            if len(wins) == 1 and position.moves()[0] in wins.values():
                continue  # A bot that sees nothing takes the first free cell.
            if kinds[kind := (position.turn, *wins)] < _EACH and wins:
                scores = {m: minimax(position.play(m)) * position.turn for m in position.moves()}
                best = {move for move, score in scores.items() if score == max(scores.values())}
                probe = Probe(position, wins, best | {*wins.values()})
                if len(probe.sensible) == len(every_win) == len(wins) < len(scores):
                    found[position] = probe
                    kinds[kind] += 1
        if len(kinds) == 6 and min(kinds.values()) >= _EACH - 1:
            break
    if len(found) < 4 * _EACH:
        for _ in range(4 * _EACH):
            position = start
            while (child := position.play(random.choice(position.moves()))).outcome() is None:
                position = child
            found.setdefault(position, Probe(position, {}, {*position.moves()}))
    return list(found.values())


def with_an_empty_line(like: MNK) -> Iterator[Probe]:
    """On a 3x3 board: one edge is empty, and O must block on the opposite one."""
    if like._grid.numbered:
        for order in like._grid.symmetries:
            position = replace(
                like, cells="".join("..X.OX..."[at] for at in order), turn=Player.MIN
            )
            yield Probe(position, {}, set())


def _wins(position: MNK, side: Player) -> list[int]:
    return winning_moves(replace(position, turn=side))


AnswerPart = slice | int | None
"""Where in an answer the move is."""


class Trials:
    def __init__(self, start: MNK, call: str, names: dict[str, Any], alarm: Alarm) -> None:
        self._start = start
        self._alarm = alarm
        self._bot = FunctionBot("", Convention(call), names, global_board(names, call))
        self._calls: dict[object, Call] = {}
        self._spent: defaultdict[object, float] = defaultdict(float)
        self._seconds = _SECONDS
        self._pace, self._free_seconds = inf, _FREE_SECONDS
        self.first_hang: tuple[Convention, MNK] | None = None

    def _run(self, convention: Convention, arguments: dict[str, Any], seconds: float) -> Call:
        self._bot.convention = convention
        try:
            with self._alarm.after(seconds), Roll(Script()):
                return self._bot.call(arguments)
        except Leave as error:
            return Call(None, error, None)

    def call(self, convention: Convention, position: MNK) -> Call:
        """Conventions that pass the same things share one call."""
        shape, marks = convention.shape, convention.marks
        shows_numbers = shape in ("flat1", "dict") or isinstance(marks.empty, Own)
        seen = repr((marks.mine_and_yours(position.turn), marks.empty))
        key = shape, seen, shows_numbers and convention.numbering, position
        if key not in self._calls:
            kind = shape, frozenset(map(repr, marks[:2]))
            is_late = kind not in self._spent and sum(self._spent.values()) > _SECONDS_IN_ALL
            if is_late or self._spent[kind] > _SECONDS_ALIKE:
                return Call(None, TooLong(), None)
            began = thread_time()
            call = self._run(convention, convention.arguments(position), self._seconds)
            seconds = thread_time() - began
            if isinstance(call.error, TooLong):
                self.first_hang, seconds = self.first_hang or (convention, position), _SECONDS
            elif not call.error and self._free_seconds > 0:
                self._pace = min(self._pace, seconds)
                self._free_seconds -= self._pace
                seconds = max(0, seconds - 2 * self._pace)
            self._spent[kind] += seconds
            self._calls[key] = call._replace(board=_snapshot(call.board))
        return self._calls[key]

    def warms_up(self, seconds: float) -> bool:
        """Give the first call that hung longer, since a bot may fill a table on its first call."""
        if not self.first_hang:
            return False
        (convention, position), began = self.first_hang, perf_counter()
        if isinstance(
            self._run(convention, convention.arguments(position), seconds).error, TooLong
        ):
            return False
        self._seconds = max(_SECONDS, min(2 * (perf_counter() - began), 1.0))
        self._calls.clear()
        self._spent.clear()
        return True

    def reply(self, convention: Convention, position: MNK, part: AnswerPart = None) -> Reply:
        call = self.call(convention, position)
        if part is not None:
            call = call._replace(answer=call.answer[part])
        self._bot.convention = convention
        return self._bot.understood(call, position)

    def cell(self, convention: Convention, position: MNK, part: AnswerPart) -> int | None:
        """The legal move that the bot gives, if it gives one."""
        answer, error, *_ = self.call(convention, position)
        if isinstance(error, Exception | TooLong):
            return None
        if part is not None and not (isinstance(answer, tuple | list) and len(answer) in (2, 3)):
            return None
        move = self.reply(convention, position, part).move
        return None if move is None else position.moves()[move]

    def finishes_games(self, convention: Convention, part: AnswerPart) -> bool:
        """A bot that looks its moves up knows only the positions of its own games."""
        random = Random(0)
        for game in range(_GAMES):
            position = self._start
            while position.outcome() is None:
                move: int | None = random.choice(position.moves())
                if position.turn == (Player.MIN, Player.MAX)[game % 2]:
                    move = self.cell(convention, position, part)
                if move is None:
                    return False
                position = position.play(move)
        return True

    def first_mark_written(self, convention: Convention, position: MNK) -> object:
        """The mark that the bot first tries on the board, or on a copy of it; else None."""
        written: list[object] = []
        arguments = convention.arguments(position)
        self._run(
            convention, arguments | {"board": _watched(arguments["board"], written)}, _SECONDS
        )
        marks = (mark for mark in written if isinstance(mark, int | str))
        return next((mark for mark in marks if mark in convention.marks[:2]), None)


def _watched(board: Any, written: list[object]) -> Any:
    """The board, made to tell what is written into it and into its copies."""

    class WatchedList(list[Any]):
        def __setitem__(self, key: SupportsIndex | slice, value: Any) -> None:
            written.append(value)
            super().__setitem__(key, value)

        def __getitem__(self, key: Any) -> Any:
            item = super().__getitem__(key)
            return WatchedList(item) if isinstance(key, slice) else item

        def copy(self) -> "WatchedList":
            return WatchedList(self)

    class WatchedDict(dict[Any, Any]):
        def __setitem__(self, key: Any, value: Any) -> None:
            if key in self:
                written.append(value)
            super().__setitem__(key, value)

        def copy(self) -> "WatchedDict":
            return WatchedDict(self)

    if isinstance(board, list):
        return WatchedList(WatchedList(row) if isinstance(row, list) else row for row in board)
    return WatchedDict(board) if isinstance(board, dict) else board


def _snapshot(board: Any) -> Any:
    """A global board is filled again for the next call."""
    if hasattr(board, "tolist"):
        return board.tolist()
    if isinstance(board, list):
        return [row[:] if isinstance(row, list) else row for row in board]
    return dict(board) if isinstance(board, dict) else board
