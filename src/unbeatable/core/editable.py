"""What a game tells the position editor."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Self

from unbeatable.core.view import Cell

ERASER = "empty"

COUNTING = {"one more": Cell("+1"), "one fewer": Cell("−1")}
"""The brushes of a game whose cells hold numbers."""


class Editable(ABC):
    """A game whose positions can be set up on their picture."""

    @abstractmethod
    def _brushes(self) -> Mapping[str, Cell]:
        """What can be done to a cell, by name, with a picture of each."""

    @abstractmethod
    def _painted(self, row: int, column: int, brush: str) -> Self:
        """The position with one cell of its view changed. It may be one that no game reaches."""


def recounted(counts: tuple[int, ...], at: int, brush: str, most: int) -> tuple[int, ...]:
    count = min(most, max(0, counts[at] + (1 if brush == "one more" else -1)))
    return (*counts[:at], count, *counts[at + 1 :])
