# ruff: noqa: SIM300 (The game is written as users write games.)
"""Dodgem. MAX's cars drive east or sideways, MIN's north or sideways, and leave over the far edge.
You win when you have no move: all your cars are off, or you are blocked. Endless play is a draw."""

from dataclasses import dataclass, replace

from unbeatable import Game, Player


@dataclass(frozen=True)
class Dodgem(Game):
    size: int
    east: frozenset[tuple[int, int]]
    north: frozenset[tuple[int, int]]

    def moves(self):
        if self.turn is Player.MAX:
            cars, steps = self.east, [(1, 0), (0, 1), (0, -1)]
        else:
            cars, steps = self.north, [(0, 1), (1, 0), (-1, 0)]
        taken = self.east | self.north
        found = []
        for x, y in sorted(cars):
            for dx, dy in steps:
                to = (x + dx, y + dy)
                if 0 <= min(to) and max(to) < self.size:
                    if to not in taken:
                        found.append(((x, y), to))
                elif (dx, dy) == steps[0]:
                    found.append(((x, y), None))
        return found

    def play(self, move):
        car, to = move
        cars = (self.east if self.turn is Player.MAX else self.north) - {car}
        if to is not None:
            cars |= {to}
        if self.turn is Player.MAX:
            return replace(self, east=cars, turn=Player.MIN)
        return replace(self, north=cars, turn=Player.MAX)

    def outcome(self):
        if not self.east:
            return Player.MAX
        if not self.north:
            return Player.MIN
        return None if self.moves() else self.turn


def start(n):
    return Dodgem(n, frozenset((0, i) for i in range(1, n)), frozenset((i, 0) for i in range(1, n)))


def dodgem3():
    return start(3)


def dodgem4():
    return start(4)
