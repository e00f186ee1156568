"""Claim one of the corners or the centre of a 9x9 board; the last to claim wins.

There are five places, so MAX wins. With 64-bit integers the game would come out as a loss.
"""

from dataclasses import dataclass, replace

from unbeatable import Game

PLACES = (0, 8, 40, 72, 80)


@dataclass(frozen=True)
class Claim(Game[int]):
    taken: int = 0

    def moves(self):
        return [at for at in PLACES if not self.taken & 1 << at]

    def play(self, at):
        return replace(self, taken=self.taken | 1 << at, turn=self.turn.other)

    def outcome(self):
        return None if self.moves() else self.turn.other
