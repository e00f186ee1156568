"""easyAI's Negamax with its table, at its best: moves undone in place, and only the outcome."""

import json
import sys
from time import perf_counter

from easyAI import Negamax, TranspositionTable, TwoPlayerGame

WIN = 100


class InARow(TwoPlayerGame):
    def __init__(self, cols: int, rows: int, k: int) -> None:
        self.players = [None, None]
        self.current_player = 1
        self.marks = [0, 0, 0]  # a bit set of cells for the players 1 and 2
        self.lost = False
        self.cells = range(cols * rows)
        lines = [
            sum(1 << (row + n * down) * cols + col + n * right for n in range(k))
            for row in range(rows)
            for col in range(cols)
            for right, down in ((1, 0), (0, 1), (1, 1), (-1, 1))
            if 0 <= col + (k - 1) * right < cols and row + (k - 1) * down < rows
        ]
        self.lines_at = [[line for line in lines if line >> cell & 1] for cell in self.cells]

    def possible_moves(self) -> list[int]:
        taken = self.marks[1] | self.marks[2]
        return [cell for cell in self.cells if not taken >> cell & 1]

    def make_move(self, cell: int) -> None:
        self.marks[self.current_player] |= 1 << cell
        marks = self.marks[self.current_player]
        self.lost = any(marks & line == line for line in self.lines_at[cell])

    def unmake_move(self, cell: int) -> None:
        self.marks[self.current_player] ^= 1 << cell
        self.lost = False

    def is_over(self) -> bool:
        return self.lost or (self.marks[1] | self.marks[2]).bit_count() == len(self.cells)

    def scoring(self) -> int:
        return -WIN if self.lost else 0

    def ttentry(self) -> tuple[int, int]:
        return self.marks[1], self.marks[2]


if __name__ == "__main__":
    game = InARow(*map(int, sys.argv[1].split("x")))
    search = Negamax(len(game.cells), win_score=WIN, tt=TranspositionTable())
    began = perf_counter()
    search(game)
    outcome = "win" if search.alpha > 0 else "loss" if search.alpha < 0 else "draw"
    print(json.dumps({"outcome": outcome, "seconds": perf_counter() - began}))
