"""Unbeatable as a user's game gets it: three methods, with no kernel, key or move order."""

import json
import sys
from dataclasses import dataclass
from time import perf_counter

from benchmarks.rules import positions_of, rules_for
from unbeatable import Game, solve, solve_all

RULES = rules_for(sys.argv[1], sys.argv[2])


@dataclass(frozen=True)
class Position(Game[object]):
    board: tuple[int, ...]
    lost: bool = False

    def moves(self) -> list[object]:
        return RULES.moves(self.board, self.turn)

    def play(self, move: object) -> "Position":
        board, won = RULES.play(self.board, self.turn, move)
        return Position(board, won, turn=-self.turn)

    def outcome(self) -> int | None:
        if self.lost:
            return -self.turn
        return 0 if RULES.is_full(self.board) else None


if __name__ == "__main__":
    start, *others = positions = [Position(board, turn=turn) for board, turn in positions_of(RULES)]
    began = perf_counter()
    values = solve_all(start) if others else {start: solve(start, weak=True)}
    outcomes = [values[position].outcome for position in positions]
    seconds = perf_counter() - began
    print(json.dumps({"outcome": " ".join(outcomes), "seconds": seconds}))
