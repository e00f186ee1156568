"""The triangular table in which a compiled estimator collects its principal variation.

Row `ply` holds the best line from the node at that ply, as cells, and ends with `ANY_CELL`.
"""

from typing import Any

from unbeatable.kernels.parallel import ANY_CELL, ROOT
from unbeatable.kernels.target import helper


@helper
def update_pv(table: Any, ply: int, cell: int) -> None:
    """Make a node's line this move, and then the line of the node under it."""
    table[ply, 0] = cell
    for index in range(table.shape[1] - 1):
        table[ply, index + 1] = table[ply + 1, index]
        if table[ply + 1, index] == ANY_CELL:
            break


def read_pv(table: Any) -> list[int]:
    """The cells of the root's line."""
    cells: list[int] = table[ROOT].tolist()
    return cells[: cells.index(ANY_CELL)]
