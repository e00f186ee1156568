"""The same rules in plain Python, for Unbeatable with no kernel and for easyAI with its table."""

import sys

from benchmarks.measure import measure, print_row

TASKS = {"4x4x3": "the start of 4x4x3", "4x4x4": "the start of 4x4x4", "tapatan": "all of Tapatan"}
REPEATS = 5


def main(limit: float) -> None:
    print(f"The least search time of {REPEATS} runs, with the two programs taking turns.\n")
    print_row(["task", "board", "Unbeatable", "easyAI", "ratio"], heading=True)
    for style in ("cells", "bits"):
        for game, task in TASKS.items():
            programs = ["benchmarks.peers.ourselves", "benchmarks.peers.easyai"] * REPEATS
            runs = [measure(program, game, style) for program in programs]
            if len({run.answers[0]["outcome"] for run in runs}) != 1:
                sys.exit(f"the programs disagree on {task}")
            ours, theirs = (min(run.search_seconds for run in runs[side::2]) for side in (0, 1))
            print_row([task, style, f"{ours:.2g} s", f"{theirs:.2g} s", f"{theirs / ours:.1f}x"])
