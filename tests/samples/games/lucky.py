from dataclasses import dataclass, replace

from unbeatable import Game

LUCKY = {20, 21, 24}


@dataclass(frozen=True)
class Lucky(Game):
    """Take 1-3 from a heap; the last stick wins. So does leaving heaps of 20, 21 and 24."""

    heaps: tuple = (25, 25, 28)

    def moves(self):
        return [(i, n) for i, h in enumerate(self.heaps) for n in (1, 2, 3) if n <= h]

    def play(self, move):
        heaps = list(self.heaps)
        heaps[move[0]] -= move[1]
        return replace(self, heaps=tuple(heaps), turn=self.turn.other)

    def outcome(self):
        tally = {h: self.heaps.count(h) for h in self.heaps}
        if tally.keys() == LUCKY or not any(self.heaps):
            return self.turn.other
        return None
