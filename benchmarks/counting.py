"""Counting every position of a board."""

import sys

from benchmarks.measure import measure, print_row


def main(limit: float) -> None:
    print_row(["board", "positions", "Unbeatable", "OpenSpiel", "ratio"], heading=True)
    for board in ("3x3x3", "4x3x3", "4x4x3", "4x4x4"):
        ours = measure("unbeatable", "count", "--json", "-g", f"mnk:{board}")
        theirs = measure("benchmarks.peers.openspiel_states", board, limit=limit)
        positions, over = ours.answers[0]["positions"], "over " if theirs.stopped else ""
        if not over and theirs.answers[0]["positions"] != positions:
            sys.exit(f"the programs disagree on {board}")
        cells = [f"{run.seconds:.2f} s, {run.megabytes:.0f} MB" for run in (ours, theirs)]
        ratio = f"{over}{theirs.seconds / ours.seconds:.1f}x"
        print_row([board, f"{positions:,}", cells[0], over + cells[1], ratio])
