"""Users' games on one thread, compiled and in plain Python, beside easyAI"""

import sys

from benchmarks.measure import TRUTH, measure, print_row

GAMES = {
    "hex.py:hex4": "full",
    "hex_bits.py:hex4": "full",
    "othello.py:othello64": "weak",
    "othello_bits.py:othello64": "weak",
    "dots23.py": "full",
    "notakto.py:notakto2": "full",
    "chomp.py:chomp1012": "full",
}
PROGRAMS = "compiled", "plain", "cold", "easyai"


def main(limit):
    if not TRUTH.exists():
        return print("This is left out: the outside data ../shared/truth is absent.")
    print_row(["game", "compiled", "plain", "ratio", "cold cache", "easyAI"], heading=True)
    for name, goal in GAMES.items():
        task = "benchmarks.peers.own_game", str(TRUTH / "games" / name), goal
        runs = [
            measure(task[0], p, *task[1:], limit=limit if p == "easyai" else 600) for p in PROGRAMS
        ]
        if len({run.answers[0]["outcome"] for run in runs if not run.stopped}) != 1:
            sys.exit(f"the programs disagree on {name}")
        times = [f"over {limit:g} s" if r.stopped else f"{r.search_seconds:.2g} s" for r in runs]
        ratio = f"{runs[1].search_seconds / runs[0].search_seconds:.0f}x"
        print_row([name, *times[:2], ratio, *times[2:]])
    return None
