"""The lines of k cells in a row on a grid, and who holds them."""

from collections.abc import Collection
from functools import cache

from unbeatable.core.errors import InputError
from unbeatable.games.grid import EMPTY, Grid, grid_of


class Lines:
    def __init__(self, grid: Grid, k: int) -> None:
        longest = max(grid.cols, grid.rows)
        if not 1 <= k <= longest:
            raise InputError(f"a line on a {grid} board has from 1 to {longest} cells, not {k}")
        self.grid = grid
        self.k = k
        tracks = [track for track in grid.tracks if len(track) >= k]
        runs = (track[at : at + k] for track in tracks for at in range(len(track) - k + 1))
        self.all = tuple(dict.fromkeys(runs))
        self._track_slices = [slice(track.start, track.stop, track.step) for track in tracks]
        self._line_slices = [slice(line.start, line.stop, line.step) for line in self.all]

    def holder(self, cells: str) -> str | None:
        """The mark that fills a line, if one does."""
        text = " ".join([cells[track] for track in self._track_slices])
        return "X" if "X" * self.k in text else "O" if "O" * self.k in text else None

    def filled(self, cells: str, mark: str) -> list[range]:
        return [line for line, held in self.live(cells, mark) if held == self.k]

    def live(self, cells: str, mark: str) -> list[tuple[range, int]]:
        """The lines that `mark` can still fill, each with the number of cells that it holds."""
        rival = "O" if mark == "X" else "X"
        return [
            (line, text.count(mark))
            for line, where in zip(self.all, self._line_slices, strict=True)
            if rival not in (text := cells[where])
        ]

    def promising_cells(
        self, cells: str, mover: str, rival: str, among: Collection[int] | None = None
    ) -> list[int]:
        """The cells worth taking when a line wins, those on the fullest live lines first.

        Nothing beats a win at once. Failing that, every move but a block loses at once. `among`
        is the cells that either side could take now, if not every empty one.
        """
        free = self.grid.centre_first if among is None else among
        weights = [0] * len(cells)
        for mark, urgency in ((mover, 3), (rival, 2)):
            for line, held in self.live(cells, mark):
                if held == self.k - 1:
                    gap = [cell for cell in line if cells[cell] == EMPTY]
                    if among is None or gap[0] in among:
                        return gap
                weight = urgency * 3**held
                for cell in line:
                    weights[cell] += weight
        empty = [cell for cell in free if cells[cell] == EMPTY]
        return sorted(empty, key=weights.__getitem__, reverse=True)

    def balance(self, cells: str) -> float:
        """From -1 to 1: how much nearer X is to a line than O is."""
        x, o = (sum(3**held for _, held in self.live(cells, mark)) for mark in "XO")
        return float((x - o) / (x + o + 1))


@cache
def lines_of(cols: int, rows: int, k: int) -> Lines:
    return Lines(grid_of(cols, rows), k)
