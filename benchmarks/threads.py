"""Single hard positions and a file of them, on one thread and on all cores."""

import sys
from statistics import median

from benchmarks.measure import TRUTH, Run, print_row, solve
from unbeatable.engine.budget import cores

POSITIONS = [
    "-g connect4",
    "-g connect4 13",
    "-g connect4 7",
    "-g connect4:6x7",
    "-g mnk:8x7x5 --weak",
    "-g mnk:8x4x4 --weak",
    "-g misere:5x4x4 --weak",
    "-g mnk:15x15x4",
]
FILE = TRUTH / "connect4" / "begin-medium.txt"
REPEATS = 3


def compare(name: str, arguments: list[str], whole: bool) -> None:
    runs: dict[int, list[Run]] = {1: [], cores(): []}
    for _ in range(REPEATS):
        for threads, done in runs.items():
            done.append(solve(*arguments, "--threads", str(threads)))
    values = {
        tuple((answer["outcome"], answer["plies"]) for answer in run.answers)
        for done in runs.values()
        for run in done
    }
    if len(values) != 1:
        sys.exit(f"the runs of {name} disagree")
    ((outcome, plies), *more) = values.pop()
    answer = "-" if more else f"{outcome} in {plies}" if plies else outcome
    alone, shared = (
        median(run.seconds if whole else run.search_seconds for run in runs[threads])
        for threads in (1, cores())
    )
    print_row([name, answer, f"{alone:.2f} s", f"{shared:.2f} s", f"{alone / shared:.1f}x"])


def main(limit: float) -> None:
    print_row(["`solve`", "answer", "1 thread", f"{cores()} threads", "ratio"], heading=True)
    for position in POSITIONS:
        compare(f"`{position}`", position.split(), whole=False)
    if FILE.exists():
        compare("all of begin-medium", ["-g", "connect4", "--file", str(FILE)], whole=True)
