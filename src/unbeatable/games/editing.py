"""An `Editable` game can be set up cell by cell in the page's editor, with the brushes here."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Self

from unbeatable.engine.view import Cell

ERASER = "empty"
"""The brush with this name empties a cell."""

COUNTING = {"one more": Cell("+1"), "one fewer": Cell("−1")}
"""A game whose cells hold numbers has these brushes."""


class Editable(ABC):
    """A built-in game inherits this class as well as `Game`, to get brushes in the editor.

    The prefix of these methods keeps them clear of the names in a user's subclass.
    """

    @abstractmethod
    def _editor_brushes(self) -> Mapping[str, Cell]:
        """Return the name of each thing that the editor can do to a cell, with its picture."""

    @abstractmethod
    def _editor_paint(self, row: int, column: int, brush: str) -> Self:
        """Use a brush on one cell of the view. No game need be able to reach the new position."""

    def _editor_warning(self) -> str | None:
        """Return a warning if this position can be played, but no game from the start has it."""
        return None


def recounted(counts: tuple[int, ...], at: int, brush: str, most: int) -> tuple[int, ...]:
    """Use one of the `COUNTING` brushes on the count at one index, and return the new counts."""
    count = min(most, max(0, counts[at] + (1 if brush == "one more" else -1)))
    return (*counts[:at], count, *counts[at + 1 :])
