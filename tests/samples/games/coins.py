from dataclasses import dataclass, replace

from unbeatable import Game


@dataclass(frozen=True)
class Coins(Game[int]):
    """Take a coin from either end of the row. The margin is the difference of the sums."""

    row: tuple = (3, 9, 1, 2, 7, 4)
    lead: int = 0

    @property
    def max_score(self):
        return max(1, sum(self.row) + abs(self.lead))

    def moves(self):
        return [0, -1]

    def play(self, end):
        rest = self.row[1:] if end == 0 else self.row[:-1]
        return replace(
            self, row=rest, lead=self.lead + self.turn * self.row[end], turn=self.turn.other
        )

    def outcome(self):
        return None if self.row else self.lead
