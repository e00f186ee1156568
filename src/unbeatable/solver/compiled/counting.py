"""Counts the games in which marks are only ever added to a small board, in NumPy's arrays."""

from typing import Any

from unbeatable.core.budget import Budget
from unbeatable.core.census import Census
from unbeatable.games.gridgame import GridGame
from unbeatable.solver.compiled.lines import cells_of

MOST_CELLS = 32


def count_marks(
    census: Census,
    start: GridGame[Any],
    memory: int,
    budget: Budget,
    depth: int | None,
    lines_lose: bool = False,
    marks_fall: bool = False,
) -> None:
    from unbeatable.kernels.counting import MarkCounting

    marks = [cells_of(start, start.turn), cells_of(start, -start.turn)]
    grid = start._grid
    symmetries = grid.upright_symmetries if marks_fall else grid.symmetries
    counting = MarkCounting(start._lines.all, symmetries, memory, budget, grid.cols * marks_fall)
    counting.count(census, marks, -start.turn if lines_lose else start.turn, depth)
