"""Works out how a Connect Four function takes its board, and gives its column."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cache
from itertools import permutations, product
from random import Random
from typing import Any

from unbeatable.audits.conventions.convention import Convention, Marks
from unbeatable.audits.conventions.names import ADAPT, UnclearError, global_board, named_marks
from unbeatable.audits.hosts.python.functions import FunctionBot, Leave
from unbeatable.audits.hosts.python.loader import Alarm
from unbeatable.audits.hosts.python.source import Source
from unbeatable.audits.protocol import Script
from unbeatable.engine.game import Player, winning_moves
from unbeatable.games.connect4 import ConnectFour
from unbeatable.system.shell import command_line

_PROBES, _SECONDS = 6, 3.0
_PAIRS = (1, 2), (1, -1), ("X", "O"), ("x", "o"), ("R", "Y"), ("R", "B"), ("r", "y")
_BLANKS = 0, " ", ".", "_", "-", "", "*", None


@cache
def _duels(start: ConnectFour) -> list[ConnectFour]:
    """Late positions in which one move wins at once, and any other loses at once.

    A bot finds that move only if it reads the marks, and which way is up, as they are meant.
    """
    random, found = Random(0), list[ConnectFour]()
    for _ in range(3000):
        position = start
        while quiet := [m for m in position.moves() if position.play(m).outcome() is None]:
            mine, theirs = (
                winning_moves(position),
                winning_moves(replace(position, turn=Player(-position.turn))),
            )
            moves, is_late = position.moves(), position.cells.count(".") <= len(position.cells) // 3
            is_duel = len(mine) == 1 and len({*theirs} - {*mine}) == len(theirs) >= 2
            if is_late and is_duel and len(moves) > 3 and mine[0] != moves[0]:
                found.append(position)
                break
            position = position.play(random.choice(quiet))
        if len(found) == _PROBES:
            break
    return found


def _conventions(call: str, names: Mapping[str, Any], source: Source) -> Iterator[Convention]:
    constants = source.constants()
    named = tuple(dict.fromkeys(mark for side in named_marks(names) for mark in side.values()))
    pairs = [named] if len(named) == 2 else []
    pairs += [p for p in _PAIRS if all(m in constants or m == -1 for m in p)]
    shapes = ["grid", "grid-up", "columns", "columns-up"]
    if "numpy" in source.imports():
        shapes = ["array-up", "array", *shapes]
    for pair, shape in product(dict.fromkeys(pairs), shapes):
        blanks = [
            b for b in _BLANKS if b in constants and isinstance(b, str) == isinstance(pair[0], str)
        ]
        for blank, marks in product(blanks or [0], permutations(pair)):
            is_told = bool(re.search(r"\b(me|you)\b", call))
            yield Convention(call, shape, Marks(marks[0], marks[1], blank, is_told))
        for blank in blanks:
            yield Convention(call, shape, Marks(pair[0], pair[1], blank, by_side=True))


def convention_for_columns(
    start: ConnectFour, call: str, names: dict[str, Any], source: Source, alarm: Alarm
) -> Convention:
    """Our own position, if the bot moves legally in that; or else the board in which it wins."""

    def columns(convention: Convention) -> Iterator[int | None]:
        board = None if convention.shape == "position" else global_board(names, call)
        bot = FunctionBot("", convention, names, board)
        for position in duels:
            try:
                with alarm.after(_SECONDS):
                    place = bot.reply(position, Script()).move
            except Leave:
                place = None
            yield None if place is None else position.moves()[place]

    duels = _duels(start)
    wins = [winning_moves(position)[0] for position in duels]
    if not duels or all(column is not None for column in columns(Convention(call))):
        return Convention(call)
    blind: list[Convention] = []
    for whole, part, numbering in product(_conventions(call, names, source), ("", "[1]"), "01"):
        convention = replace(whole, call=call + part, numbering=numbering)
        if all(column == win for column, win in zip(columns(convention), wins, strict=True)):
            return convention
        if not blind and None not in columns(convention):
            blind.append(convention)
    example = blind[0] if blind else Convention(call, "array-up", Marks(2, 1, 0, by_side=False))
    raise UnclearError(
        f"on no usual board does {call} take a win that is there. Say how to call it, as in "
        f"{command_line(example.options.as_arguments())}. {ADAPT}"
    )
