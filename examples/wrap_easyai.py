"""This wraps a game that was written for easyAI. Import your own class in place of TicTacToe."""

import pickle
from dataclasses import dataclass, replace
from functools import lru_cache

from easyAI import Human_Player
from easyAI.games import TicTacToe as Rules

from unbeatable import Game


@lru_cache(1000)
def state(played):
    game = Rules([Human_Player(), Human_Player()])
    for name in played:
        game.play_move(next(move for move in game.possible_moves() if str(move) == name))
    return game


@dataclass(frozen=True)
class Wrapped(Game):
    played: tuple = ()
    max_score = 1

    def moves(self):
        return [str(move) for move in state(self.played).possible_moves()]

    def play(self, move):
        played = (*self.played, move)
        again = state(played).current_player == state(self.played).current_player
        return replace(self, played=played, turn=self.turn if again else self.turn.other)

    def outcome(self):  # In easyAI, `scoring` is for the side to move.
        game = state(self.played)
        return self.turn * ((game.scoring() > 0) - (game.scoring() < 0)) if game.is_over() else None

    def key(self):  # Two orders of moves that lead to one state are searched once.
        return pickle.dumps(state(self.played))
