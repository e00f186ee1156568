"""A game whose every name would break a format that did not escape it."""

from dataclasses import dataclass, replace

from unbeatable import Game

MOVES = ['<b>"x"</b>', "back\\N\\", "&lt;|{a}", "棋 🎲 WWWWWWWW"]


@dataclass(frozen=True)
class OddText(Game[str]):
    played: tuple = ()

    def moves(self):
        return MOVES

    def play(self, move):
        return replace(self, played=(*self.played, move), turn=self.turn.other)

    def outcome(self):
        return MOVES.index(self.played[0]) % 3 - 1 if len(self.played) == 2 else None

    def player_name(self, player):
        return '<i>"One' if player == 1 else "Two\\"

    def __str__(self):
        return "\n".join(['</text>"\x00\x1b[31m\ud800', *self.played])
