"""Chess: test positions at a second each, and whole games under a clock."""

import math
import sys
from time import perf_counter

import chess
import chess.engine

from benchmarks.measure import TRUTH, print_row, solve

CLOCKS = [(2, 0), (1, 0.05), (10, 0), (10, 0.1), (30, 0.3)]
"""Seconds for the game, and seconds added with each move."""


def solved_tactics() -> str:
    file = TRUTH / "chess" / "tactics.epd"
    best = [chess.Board.from_epd(line)[1]["bm"] for line in file.read_text().splitlines()]
    answers = solve("-g", "chess", "--file", str(file), "--time", "1").answers
    right = sum(
        chess.Move.from_uci(a["best"]) in moves for a, moves in zip(answers, best, strict=True)
    )
    return f"{right} of {len(best)} ({right / len(best):.0%})"


def solved_mates() -> str:
    file = TRUTH / "chess" / "mates.epd"
    mates = [chess.Board.from_epd(line)[1]["dm"] for line in file.read_text().splitlines()]
    answers = solve("-g", "chess", "--file", str(file), "--time", "1").answers
    proved = [
        n
        for n, a in zip(mates, answers, strict=True)
        if (a["outcome"], a["plies"]) == ("win", 2 * n - 1)
    ]
    return ", ".join(f"in {n}: {proved.count(n)} of {mates.count(n)}" for n in sorted(set(mates)))


def play_a_game(seconds: float, increment: float) -> list[object]:
    """The client raises an error on an illegal move."""
    command = [sys.executable, "-m", "unbeatable", "uci"]
    start = chess.engine.SimpleEngine.popen_uci
    board, clocks, least = chess.Board(), [seconds, seconds], math.inf
    with start(command) as black, start(command) as white:
        while not board.is_game_over(claim_draw=True):
            limit = chess.engine.Limit(
                white_clock=clocks[chess.WHITE],
                black_clock=clocks[chess.BLACK],
                white_inc=increment,
                black_inc=increment,
            )
            began = perf_counter()
            move = (white if board.turn else black).play(board, limit).move
            left = clocks[board.turn] - (perf_counter() - began)
            if left <= 0:
                sys.exit(f"a loss on time at {seconds}+{increment}, in {board.fen()}")
            clocks[board.turn], least = left + increment, min(least, left)
            board.push(move)
    ending = board.outcome(claim_draw=True).termination.name.lower().replace("_", " ")
    return [f"{seconds}+{increment} s", board.fullmove_number, ending, f"{least:.2f} s"]


def main(limit: float) -> None:
    if (TRUTH / "chess").exists():
        print(f"Win at Chess: {solved_tactics()}.\nMates proved {solved_mates()}.\n")
    else:
        print("The test positions are skipped: ../shared/truth/chess is absent.\n")
    print_row(["clock", "moves", "ending", "least time left"], heading=True)
    for clock in CLOCKS:
        print_row(play_a_game(*clock))
