"""The starts of the games with cycles or margins, solved with their distances."""

from benchmarks.measure import print_row, solve

KALAH = ["4x1", "4x2", "4x3", "4x4", "5x1", "5x2", "5x3", "6x1", "6x2"]
GAMES = ["achi", "tapatan", "vanishing", "nim:5,7,9,11", *(f"kalah:{size}" for size in KALAH)]


def main(limit: float) -> None:
    print_row(["game", "outcome", "margin", "plies", "nodes", "whole process"], heading=True)
    for name in GAMES:
        run = solve("-g", name)
        (answer,) = run.answers
        figures = (answer[field] or "-" for field in ("outcome", "score", "plies"))
        print_row([name, *figures, f"{answer['nodes']:,}", f"{run.seconds:.2f} s"])
