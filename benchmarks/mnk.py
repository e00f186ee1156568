"""The outcome of empty m,n,k boards, beside easyAI and OpenSpiel."""

import sys
from collections.abc import Callable
from functools import partial

from benchmarks.measure import Run, measure, print_row, solve

BOARDS = ["3x3x3", "4x3x3", "4x4x3", "4x4x4", "5x5x4", "6x5x4", "6x6x5", "7x7x5", "7x4x4", "8x4x4"]
PEERS = {"easyAI": ("easyai", "bits"), "OpenSpiel": ("openspiel",)}
REPEATS = 3


def median_run(run: Callable[[], Run]) -> Run:
    first = run()
    if first.stopped:
        return first
    runs = [first, *(run() for _ in range(REPEATS - 1))]
    return sorted(runs, key=lambda each: (each.stopped, each.search_seconds))[REPEATS // 2]


def figures(run: Run, limit: float) -> str:
    if run.stopped:
        return f"over {limit:g} s"
    return f"{run.search_seconds:.2g} s, {run.seconds:.2f} s, {run.megabytes:.0f} MB"


def ratios(ours: Run, peers: list[Run], limit: float) -> list[str]:
    finished = [peer for peer in peers if not peer.stopped]
    search = min((peer.search_seconds for peer in finished), default=limit) / ours.search_seconds
    whole = min((peer.seconds for peer in finished), default=limit) / ours.seconds
    prefix = "" if finished else "over "
    return [f"{prefix}{ratio:,.{0 if ratio >= 10 else 1}f}x" for ratio in (search, whole)]


def main(limit: float) -> None:
    print("Search time, whole-process time and peak memory; ratios are to the faster peer.\n")
    print_row(["board", "outcome", "Unbeatable", *PEERS, "search", "process"], heading=True)
    solve("-g", "mnk:4x4x4")  # Compile first.
    for board in BOARDS:
        ours = median_run(partial(solve, "--weak", "--threads", "1", "-g", f"mnk:{board}"))
        peers = [
            median_run(partial(measure, f"benchmarks.peers.{peer}", board, *style, limit=limit))
            for peer, *style in PEERS.values()
        ]
        outcomes = {answer["outcome"] for run in (ours, *peers) for answer in run.answers}
        if len(outcomes) != 1:
            sys.exit(f"the programs disagree on {board}: {outcomes}")
        runs = (figures(run, limit) for run in (ours, *peers))
        print_row([board, *outcomes, *runs, *ratios(ours, peers, limit)])
