"""A decision problem as a game against the worst case.

One coin among many is heavier or lighter than the rest. How few weighings on a balance are sure
to tell which coin it is, and which way it is odd? MAX chooses each weighing, and MIN chooses how
the balance tips. The search prefers the soonest win, so the answer is the length of the game.
"""

from dataclasses import dataclass, replace
from itertools import product
from typing import NamedTuple

from unbeatable import Game, Player, solve


class Coins(NamedTuple):
    """A count of coins by what they may still be."""

    either: int = 0
    heavy: int = 0
    light: int = 0

    def __str__(self) -> str:
        return " + ".join(f"{n} {kind}" for kind, n in self._asdict().items() if n) or "good coins"


DOZEN = Coins(either=12)

Weighing = tuple[Coins, Coins]
"""The suspects on the left pan and on the right. Good coins make the pans equal in number."""

Move = Weighing | str


@dataclass(frozen=True)
class OddCoin(Game[Move]):
    """MAX weighs coins to find the odd one, and MIN says which way the balance tips."""

    suspects: Coins = DOZEN
    good: int = 0
    pans: Weighing | None = None

    def moves(self) -> list[Move]:
        if self.pans:
            return [tip for tip in ("left", "right", "level") if any(self._left_by(tip))]
        splits = [[(a, b) for a in range(n + 1) for b in range(n - a + 1)] for n in self.suspects]
        weighings = (tuple(map(Coins._make, zip(*each, strict=True))) for each in product(*splits))
        return [
            (left, right)
            for left, right in weighings
            if any(left) and 0 <= sum(left) - sum(right) <= self.good
        ]

    def play(self, move: Move) -> "OddCoin":
        if not self.pans:
            return replace(self, pans=move, turn=Player.MIN)
        suspects = self._left_by(move)
        good = self.good + sum(self.suspects) - sum(suspects)
        return replace(self, suspects=suspects, good=good, pans=None, turn=Player.MAX)

    def _left_by(self, tip: str) -> Coins:
        left, right = self.pans
        if tip == "level":
            return Coins(*(n - a - b for n, a, b in zip(self.suspects, left, right, strict=True)))
        down, up = (left, right) if tip == "left" else (right, left)
        return Coins(heavy=down.either + down.heavy, light=up.either + up.light)

    def outcome(self) -> int | None:
        either, heavy, light = self.suspects
        return Player.MAX if 2 * either + heavy + light == 1 else None

    def notation(self, move: Move) -> str:
        return move if isinstance(move, str) else f"{move[0]} against {move[1]}"


if __name__ == "__main__":
    for count in (3, 4, 12, 13):
        start = OddCoin(Coins(either=count))
        result = solve(start)
        first = start.notation(result.move)
        print(f"{count} coins need {result.plies // 2} weighings. Begin with {first}.")
