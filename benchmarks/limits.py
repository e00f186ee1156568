"""How closely each search keeps to --time, --memory and Ctrl-C, on boards that it can't finish."""

import signal

from benchmarks.measure import print_row, solve

SEARCHES = {"bitboard": "mnk:8x8x5", "wide": "mnk:15x15x5", "plain Python": "misere:9x9x4"}
MEGABYTES = 32
INTERRUPT_AFTER = 2


def main(limit: float) -> None:
    heading = ["search", "game", "--time 1", "base memory", f"--memory {MEGABYTES}", "Ctrl-C"]
    print_row(heading, heading=True)
    for search, name in SEARCHES.items():
        game = ("-g", name)
        solve(*game, "--time", "0.01")  # Compile first.
        timed = solve(*game, "--time", "1")
        base = solve(*game, "--time", "0.01", "--memory", "1")
        full = solve(*game, "--time", str(limit), "--memory", str(MEGABYTES))
        interrupted = solve(*game, limit=INTERRUPT_AFTER, stop=signal.SIGINT)
        print_row(
            [
                search,
                name,
                f"{timed.search_seconds:.3f} s",
                f"{base.megabytes:.0f} MB",
                f"base + {full.megabytes - base.megabytes:.0f} MB",
                f"{interrupted.seconds - INTERRUPT_AFTER:.2f} s",
            ]
        )
