"""Connect Four on one thread, beside BitBully with no book."""

import sys

from benchmarks.measure import TRUTH, Run, measure, print_row, solve

SETS = {
    "end-easy": 800,
    "middle-easy": 800,
    "begin-easy": 800,
    "middle-medium": 800,
    "begin-medium": 100,
    "begin-hard": 20,
}
MOST_RESETS = 200
"""BitBully takes 75 ms to empty its table."""


def checked(program: str, name: str, lines: int, tables: str) -> float:
    """The mean milliseconds for a position, if every score is right."""
    games = [line.split() for line in (TRUTH / f"connect4/{name}.txt").open()][:lines]
    run = measure("benchmarks.peers.drops", program, tables, *(moves for moves, _ in games))
    if [answer["score"] for answer in run.answers] != [int(score) for _, score in games]:
        sys.exit(f"{program} has a wrong score in {name}")
    return 1000 * run.search_seconds / lines


def print_sets() -> None:
    heading = ["set", "positions", "tables", "BitBully", "search", "ratio", "`solve`", "ratio"]
    print_row(heading, heading=True)
    for name, most in SETS.items():
        for tables, lines in (("kept", most), ("emptied", min(most, MOST_RESETS))):
            peer, *ours = (checked(p, name, lines, tables) for p in ("bitbully", "search", "solve"))
            cells = [cell for ms in ours for cell in (f"{ms:.3g} ms", f"{peer / ms:.1f}x")]
            print_row([name, lines, tables, f"{peer:,.{0 if peer > 99 else 3}f} ms", *cells])


def print_the_empty_board() -> None:
    def row(program: str, run: Run) -> None:
        ratio = peer.search_seconds / run.search_seconds
        print_row(
            [program, f"{run.search_seconds:.1f} s", f"{run.megabytes:.0f} MB", f"{ratio:.0f}x"]
        )

    ours = solve("-g", "connect4", "--threads", "1")
    peer = measure("benchmarks.peers.drops", "bitbully", "kept", "", limit=3_600)
    (answer,), (score,) = ours.answers, peer.answers
    if (answer["outcome"], answer["plies"], answer["best"], score["score"]) != ("win", 41, "4", 1):
        sys.exit(f"the empty board is wrong: {answer}, {score}")
    print_row(["the empty board", "search", "peak memory", "ratio"], heading=True)
    row("BitBully", peer)
    row("Unbeatable", ours)


def main(limit: float) -> None:
    solve("-g", "connect4:4x4")  # Compile first.
    if TRUTH.exists():
        print_sets()
    else:
        print("The sets are left out: the outside data ../shared/truth is absent.")
    print()
    print_the_empty_board()
