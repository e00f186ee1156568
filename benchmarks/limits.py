"""How closely each search keeps to --time, --memory and Ctrl-C, in games that it can't finish."""

import signal

from benchmarks.measure import print_row, solve

SEARCHES = {
    "Connect Four": "connect4:8x7",
    "bitboard": "mnk:8x8x5",
    "wide": "mnk:15x15x5",
    "plain Python": "misere:9x9x4",
    "margins": "kalah:6x6",
    "chess": "chess",
    "retrograde": "benchmarks.endless:Walk",
}
TIMED_GAMES = [
    "tictactoe",
    "achi",
    "vanishing",
    "nim:20,30,40,50,60",
    "kalah:8x12",
    "misere:6x6x4",
    "mnk:19x19x5",
    "connect4:12x10",
    *SEARCHES.values(),
]
TIMES = (0.02, 0.2, 1, 5)
MEGABYTES = 32
INTERRUPT_AFTER = 2


def main(limit: float) -> None:
    heading = ["search", "game", "base memory", f"--memory {MEGABYTES}", "Ctrl-C"]
    print_row(heading, heading=True)
    for search, name in SEARCHES.items():
        game = ("-g", name)
        solve(*game, "--time", "2")  # Compile first, the estimate too.
        base = solve(*game, "--time", "0.01", "--memory", "1")
        full = solve(*game, "--time", str(limit), "--memory", str(MEGABYTES))
        interrupted = solve(*game, limit=INTERRUPT_AFTER, stop=signal.SIGINT)
        print_row(
            [
                search,
                name,
                f"{base.megabytes:.0f} MB",
                f"base + {full.megabytes - base.megabytes:.0f} MB",
                f"{interrupted.seconds - INTERRUPT_AFTER:.2f} s",
            ]
        )

    print("\nHow far past --time each search ran; a dash where it finished sooner.\n")
    print_row(["game", *(f"--time {seconds}" for seconds in TIMES)], heading=True)
    for name in TIMED_GAMES:
        late = [solve("-g", name, "--all", "--time", str(s)).search_seconds - s for s in TIMES]
        print_row([name, *(f"{1000 * each:.0f} ms" if each >= 0 else "-" for each in late)])
