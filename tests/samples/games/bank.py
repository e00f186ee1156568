from dataclasses import dataclass, replace

from unbeatable import Game, Player


@dataclass(frozen=True)
class Bank(Game[str]):
    """Cash in for 1, or play on to the end for 5."""

    left: int = 12
    won: int = 0

    def moves(self):
        return ["cash", "on"] if self.turn == Player.MAX else ["on"]

    def play(self, m):
        if m == "cash":
            return replace(self, won=1, turn=self.turn.other)
        return replace(
            self, left=self.left - 1, won=5 if self.left == 1 else 0, turn=self.turn.other
        )

    def outcome(self):
        return self.won or None
