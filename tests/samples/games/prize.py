from dataclasses import dataclass, replace

from unbeatable import Game

PRIZE = (1, -1, 1)  # for whoever takes the last stick, by the table that they play at


@dataclass(frozen=True)
class Sticks(Game[int]):
    left: int = 8

    def moves(self):
        return range(1, min(3, self.left) + 1)

    def play(self, take):
        return replace(self, left=self.left - take, turn=self.turn.other)

    def outcome(self):
        return None if self.left else self.turn.other * PRIZE[2]
