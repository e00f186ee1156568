"""Scores Connect Four games by one program: PROGRAM kept|emptied MOVES...

Each program turns the moves into its own kind of board first, and only the search is timed.
"""

import json
import sys
from collections.abc import Callable
from time import perf_counter
from typing import Any

MEGABYTES = 100
"""The size of BitBully's table."""

Program = tuple[Callable[[str], Any], Callable[[Any], int]]


def bitbully() -> Program:
    from bitbully import bitbully_core as core

    def board_of(moves: str) -> Any:
        board = core.BoardCore()
        board.setBoard([int(column) - 1 for column in moves])
        return board

    solver = core.BitBullyCore()
    solver.resetTranspositionTable()
    return board_of, lambda board: solver.mtdf(board, 0)


def search() -> Program:
    """Our search for the score alone, which is what BitBully's call gives."""
    from unbeatable.engine.budget import Budget
    from unbeatable.games.connect4 import ConnectFour
    from unbeatable.kernels.connect4.prover import ConnectFourProver

    def board_of(moves: str) -> tuple[int, int, int, int]:
        stones = taken = 0
        for column in moves:
            stones, taken = stones ^ taken, taken | taken + (1 << 7 * (int(column) - 1))
        return stones, taken, -((42 - len(moves)) // 2), (43 - len(moves)) // 2

    def score(board: tuple[int, int, int, int]) -> int:
        *_, (low, _, _) = prover.score_bounds(*board, any_score, Budget())
        return low

    prover, any_score = ConnectFourProver(ConnectFour(), MEGABYTES * 1_000_000, 1), range(-21, 22)
    return board_of, score


def solve() -> Program:
    """The public call, which also finds the best move and the line to the end."""
    from unbeatable import Solver, load_game

    def score(position: Any) -> int:
        result = solver.solve(position)
        left = position.cells.count(".") - (result.plies or 0)
        return {"win": 1, "draw": 0, "loss": -1}[result.outcome] * (left // 2 + 1)

    start, solver = load_game("connect4"), Solver(memory=MEGABYTES, threads=1)
    solver.solve(
        start.read_position("112233")
    )  # A win at once loads the search, and stores nothing.
    return lambda moves: start.after(*moves), score


name, tables, *games = sys.argv[1:]
program = {"bitbully": bitbully, "search": search, "solve": solve}[name]
board_of, score_of = program()
answers = []
for board in [board_of(moves) for moves in games]:
    if tables == "emptied":
        _, score_of = program()
    began = perf_counter()
    answers.append({"score": score_of(board), "seconds": perf_counter() - began})
print(*map(json.dumps, answers), sep="\n")
