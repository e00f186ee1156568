"""A probe is a late position in which a bot's move shows whether the bot reads its board."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from random import Random
from typing import NamedTuple

from unbeatable.audits.conventions.moves import OnCells, grid_of
from unbeatable.engine.game import Player, winning_moves
from unbeatable.games.grid import EMPTY
from unbeatable.trees.textbook import minimax

_OF_EACH_KIND = 3
"""Each side gets this many probes with a win, with a block, and with both."""

_MOST_EMPTY_CELLS = 4
_MOST_GAMES = 3_000

_COLUMN_PROBES = 12
"""Half are for each side. A bot that takes the wrong side may still find the move, but seldom."""


class Probe(NamedTuple):
    position: OnCells
    wins: dict[Player, int]
    """Each side that could win at once has its winning move here."""
    sensible: set[int]
    """A bot that reads the board plays one of these moves."""


@cache
def probes_on_cells(start: OnCells) -> list[Probe]:
    """Return the probes for an m,n,k game, in which to win and to block are both sensible.

    So these probes do not show which mark is the bot's. On a board that random games don't fill,
    they show only whether its moves are legal.
    """
    random, found, kinds = Random(0), dict[OnCells, Probe](), Counter[object]()
    for _ in range(3000 // len(start.cells)):
        game = [start]
        while game[-1].outcome() is None:
            game.append(game[-1].play(random.choice(game[-1].moves())))
        for position in game[-4:-1]:
            if not 1 < len(position.moves()) <= _MOST_EMPTY_CELLS or position in found:
                continue
            every_win = [(side, cell) for side in Player for cell in _wins(position, side)]
            wins = dict(every_win)
            if len(wins) == 1 and position.moves()[0] in wins.values():
                continue  # A bot that sees nothing takes the first free cell.
            if kinds[kind := (position.turn, *wins)] < _OF_EACH_KIND and wins:
                scores = {m: minimax(position.play(m)) * position.turn for m in position.moves()}
                best = {move for move, score in scores.items() if score == max(scores.values())}
                probe = Probe(position, wins, best | {*wins.values()})
                if len(probe.sensible) == len(every_win) == len(wins) < len(scores):
                    found[position] = probe
                    kinds[kind] += 1
        if len(kinds) == 6 and min(kinds.values()) >= _OF_EACH_KIND - 1:
            break
    return _with_enough(found, start, 4 * _OF_EACH_KIND, random)


@cache
def probes_in_columns(start: OnCells) -> list[Probe]:
    """Return the probes for Connect Four, in which one move wins and any other loses at once.

    A bot finds that move only if it reads the marks, and which way is up, as they are meant.
    """
    random, found = Random(0), dict[OnCells, Probe]()
    for _ in range(_MOST_GAMES):
        position = start
        while quiet := [m for m in position.moves() if position.play(m).outcome() is None]:
            moves = position.moves()
            if position.cells.count(EMPTY) <= len(position.cells) // 3 and len(moves) > 3:
                mine, theirs = (_wins(position, s) for s in (position.turn, position.turn.other))
                is_duel = len(mine) == 1 and len({*theirs} - {*mine}) == len(theirs) >= 2
                is_due = position.turn == (Player.MIN, Player.MAX)[len(found) % 2]
                if is_due and is_duel and mine[0] != moves[0]:
                    found[position] = Probe(position, {position.turn: mine[0]}, {*mine})
                    break
            position = position.play(random.choice(quiet))
        if len(found) == _COLUMN_PROBES:
            break
    return _with_enough(found, start, _COLUMN_PROBES, random)


def _with_enough(
    found: dict[OnCells, Probe], start: OnCells, wanted: int, random: Random
) -> list[Probe]:
    """Return the probes, and if they are too few, some more in which any legal move will do."""
    for _ in range(wanted if len(found) < wanted else 0):
        position = start
        while (child := position.play(random.choice(position.moves()))).outcome() is None:
            position = child
        found.setdefault(position, Probe(position, {}, {*position.moves()}))
    return list(found.values())


def with_an_empty_line(start: OnCells) -> Iterator[OnCells]:
    """Yield the 3x3 positions in which one edge is empty, and O must block on the opposite one."""
    if (grid := grid_of(start)).numbered:
        for order in grid.symmetries:
            yield replace(start, cells="".join("..X.OX..."[at] for at in order), turn=Player.MIN)


def _wins(position: OnCells, side: Player) -> list[int]:
    return winning_moves(replace(position, turn=side))
