"""This wraps a game that was written for aima-python. Import your own in place of TicTacToe."""

from dataclasses import dataclass, replace
from functools import lru_cache

from aima.games import TicTacToe  # In an older copy of aima-python, the module is `games`.

from unbeatable import Game, Player

RULES = TicTacToe()
FIRST = RULES.to_move(RULES.initial)


@lru_cache(1000)
def state(played):
    return RULES.result(state(played[:-1]), played[-1]) if played else RULES.initial


@dataclass(frozen=True)
class Wrapped(Game):
    played: tuple = ()

    def moves(self):
        return RULES.actions(state(self.played))

    def play(self, move):
        played = (*self.played, move)
        turn = Player.MAX if RULES.to_move(state(played)) == FIRST else Player.MIN
        return replace(self, played=played, turn=turn)

    def outcome(self):
        now = state(self.played)
        return RULES.utility(now, FIRST) if RULES.terminal_test(now) else None
