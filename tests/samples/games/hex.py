# ruff: noqa: RUF005 (The game is written as users write games.)
"""Hex. MAX joins top and bottom, MIN joins left and right, by placing stones in turn. No swap."""

from dataclasses import dataclass, replace

from unbeatable import Game, Player

STEPS = ((-1, 0), (-1, 1), (0, -1), (0, 1), (1, -1), (1, 0))


def connected(cells, size, player):
    edge = range(size) if player == Player.MAX else range(0, size * size, size)
    todo = [at for at in edge if cells[at] == player]
    seen = set(todo)
    while todo:
        row, col = divmod(todo.pop(), size)
        if (row if player == Player.MAX else col) == size - 1:
            return True
        for dr, dc in STEPS:
            r, c = row + dr, col + dc
            if 0 <= r < size and 0 <= c < size:
                at = r * size + c
                if cells[at] == player and at not in seen:
                    seen.add(at)
                    todo.append(at)
    return False


@dataclass(frozen=True)
class Hex(Game[int]):
    size: int = 4
    cells: tuple[int, ...] = (0,) * 16

    def moves(self):
        return [at for at, cell in enumerate(self.cells) if cell == 0]

    def play(self, at):
        cells = self.cells[:at] + (self.turn,) + self.cells[at + 1 :]
        return replace(self, cells=cells, turn=self.turn.other)

    def outcome(self):
        last = self.turn.other
        return last if connected(self.cells, self.size, last) else None


def hex4():
    return Hex()


def hex5():
    return Hex(5, (0,) * 25)
