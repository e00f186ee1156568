"""The brushes that the built-in games share in the page's editor."""

from unbeatable.engine.view import Cell

ERASER = "empty"

COUNTING = {"one more": Cell("+1"), "one fewer": Cell("−1")}
"""The brushes of a game whose cells hold numbers."""


def recounted(counts: tuple[int, ...], at: int, brush: str, most: int) -> tuple[int, ...]:
    """The counts after one of the `COUNTING` brushes is used on one of them."""
    count = min(most, max(0, counts[at] + (1 if brush == "one more" else -1)))
    return (*counts[:at], count, *counts[at + 1 :])
