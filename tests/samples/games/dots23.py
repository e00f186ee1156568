# ruff: noqa: RUF005 (The game is written as users write games.)
"""Dots and Boxes, 2x3 boxes. Draw a line; closing a box scores it and you must go again.
The score is MAX's boxes less MIN's."""

from dataclasses import dataclass, replace

from unbeatable import Game

ROWS, COLS = 2, 3
FLAT = (ROWS + 1) * COLS
LINES = FLAT + ROWS * (COLS + 1)
BOXES = [
    (r * COLS + c, (r + 1) * COLS + c, FLAT + r * (COLS + 1) + c, FLAT + r * (COLS + 1) + c + 1)
    for r in range(ROWS)
    for c in range(COLS)
]
BESIDE = {line: [box for box in BOXES if line in box] for line in range(LINES)}


@dataclass(frozen=True)
class Dots(Game[int]):
    drawn: tuple[bool, ...] = (False,) * LINES
    lead: int = 0

    @property
    def max_score(self):
        return ROWS * COLS

    def moves(self):
        return [line for line in range(LINES) if not self.drawn[line]]

    def play(self, line):
        drawn = self.drawn[:line] + (True,) + self.drawn[line + 1 :]
        closed = sum(all(drawn[side] for side in box) for box in BESIDE[line])
        turn = self.turn if closed else self.turn.other
        return replace(self, drawn=drawn, lead=self.lead + closed * self.turn, turn=turn)

    def outcome(self):
        return self.lead if all(self.drawn) else None
