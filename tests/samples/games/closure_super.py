from dataclasses import dataclass, replace

from unbeatable import Game


@dataclass(frozen=True)
class Heaps(Game):
    heaps: tuple = (25, 26, 28)

    def moves(self):
        return [(i, n) for i, h in enumerate(self.heaps) for n in range(1, min(h, 4) + 1)]

    def play(self, move):
        heaps = list(self.heaps)
        heaps[move[0]] -= move[1]
        return replace(self, heaps=tuple(heaps), turn=self.turn.other)

    def outcome(self):
        return None if any(self.heaps) else self.turn.other


def variant(most=3):
    class AtMost(Heaps):
        def moves(self):
            return [m for m in super().moves() if m[1] <= most]

    return AtMost()
