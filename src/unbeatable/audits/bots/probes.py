"""Positions near the end of a game, in which a bot shows whether it can read the board."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from random import Random
from typing import NamedTuple

from unbeatable.core.game import Player
from unbeatable.core.rules import winning_moves
from unbeatable.games.mnk import MNK
from unbeatable.search.minimax import minimax

_EACH = 3
"""For each side to move: of wins, of blocks, and of positions with both."""
_MOST_EMPTY = 4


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
    """On a board that random games don't fill, they show only whether its moves are legal."""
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
