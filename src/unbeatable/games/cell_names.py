"""This module recognises a board's cells in a table's column names or a dictionary's keys."""

import re
from collections import defaultdict
from collections.abc import Sequence

from unbeatable.games.grid import Grid

_IN_WORDS = re.compile(
    r"(top|t|upper|middle|mid|m|bottom|bot|low|lower|b)(left|l|middle|mid|centre|center|m|c|right|r)"
    r"(?:square|cell)?"
)
_ROWS = {"t": 0, "u": 0, "m": 1, "b": 2, "l": 2}
_COLUMNS = {"l": 0, "m": 1, "c": 1, "r": 2}


def bare_name(name: str) -> str:
    """Return a name in lower case, without its spaces and punctuation."""
    return re.sub(r"[\W_]", "", name.lower())


def named_boards(names: Sequence[str], grid: Grid) -> list[list[int]]:
    """Find each set of names that covers every cell, and return their indices in reading order.

    The names may be numbered, as `cell_0` to `cell_8` are, or may give a row and a column, as `a1`,
    `r0c2` and `top-left` do.
    """
    sets: dict[tuple[str, ...], list[tuple[tuple[int, int], int]]] = defaultdict(list)
    for at, name in enumerate(map(bare_name, names)):
        if found := re.fullmatch(r"(\D*)([0-9]{1,3})", name):
            sets["numbered", found[1]].append(((0, int(found[2])), at))
        if found := re.fullmatch("([a-s])([0-9]{1,2})", name):
            sets["lettered",].append(((int(found[2]), ord(found[1]) - ord("a")), at))
        if found := re.fullmatch(r"(\D*)([0-9])(|c|col)([0-9])", name):
            sets["paired", found[1], found[3]].append(((int(found[2]), int(found[4])), at))
        if found := _IN_WORDS.fullmatch("mm" if name in ("centre", "center") else name):
            sets["worded",].append(((_ROWS[found[1][0]], _COLUMNS[found[2][0]]), at))
    shapes = (1, grid.size), (grid.rows, grid.cols)
    full = [
        [(row + down, column + right) for row in range(rows) for column in range(cols)]
        for rows, cols in shapes
        for down in (0, 1)
        for right in (0, 1)
    ]
    ordered = (sorted(each) for each in sets.values() if len(each) == grid.size)
    boards = ([at for _, at in each] for each in ordered if [cell for cell, _ in each] in full)
    return [list(each) for each in dict.fromkeys(map(tuple, boards))]
