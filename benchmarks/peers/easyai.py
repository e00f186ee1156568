"""easyAI's Negamax with its table, at its best: moves undone in place, and only the outcome."""

import json
import sys
from itertools import count, pairwise
from time import perf_counter

from easyAI import Negamax, TranspositionTable, TwoPlayerGame

from benchmarks.rules import positions_of, rules_for

WIN = 100
RULES = rules_for(sys.argv[1], sys.argv[2])


class Position(TwoPlayerGame):
    def __init__(self, board: tuple[int, ...], turn: int) -> None:
        self.players, self.current_player = [None, None], 1
        self.board, self.turn, self.lost, self.earlier = board, turn, False, []

    def possible_moves(self) -> list[object]:
        return RULES.moves(self.board, self.turn)

    def make_move(self, move: object) -> None:
        self.earlier.append(self.board)
        self.board, self.lost = RULES.play(self.board, self.turn, move)
        self.turn = -self.turn

    def unmake_move(self, move: object) -> None:
        self.board, self.turn, self.lost = self.earlier.pop(), -self.turn, False

    def is_over(self) -> bool:
        return self.lost or RULES.is_full(self.board)

    def scoring(self) -> int:
        return -WIN if self.lost else 0

    def ttentry(self) -> object:
        return self.board, self.turn


def outcomes_at(depth: int, positions: list[Position], table: TranspositionTable) -> list[str]:
    search, outcomes = Negamax(depth, win_score=WIN, tt=table), []
    for position in positions:
        search(position)
        outcomes.append("win" if search.alpha > 0 else "loss" if search.alpha < 0 else "draw")
    return outcomes


def settled_outcomes(positions: list[Position], table: TranspositionTable) -> list[str]:
    """It can't see a cycle, so a draw is proved only when one more ply changes no position."""
    passes = (outcomes_at(depth, positions, table) for depth in count(1))
    return next(outcomes for last, outcomes in pairwise(passes) if outcomes == last)


if __name__ == "__main__":
    positions, table = [Position(*each) for each in positions_of(RULES)], TranspositionTable()
    began = perf_counter()
    if RULES.pieces:
        outcomes = settled_outcomes(positions, table)
    else:
        outcomes = outcomes_at(RULES.size, positions, table)
    seconds = perf_counter() - began
    print(json.dumps({"outcome": " ".join(outcomes), "seconds": seconds}))
