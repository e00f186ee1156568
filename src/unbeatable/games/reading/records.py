"""Groups the lines of a file into records: a line, or the several lines of one board."""

import re
from collections.abc import Callable, Iterable, Iterator

from unbeatable.games.grid import Grid
from unbeatable.games.reading.board import opens_a_list
from unbeatable.games.reading.drawing import (
    belongs_in_drawing,
    drawn_rows,
    is_blank_row,
    is_column_numbers,
    is_rule,
)
from unbeatable.games.reading.sides import is_only_a_side

_MAX_LINES = 400
_IGNORED = re.compile(r"""(^[\s"]*|\s)#.*|^```.*""")
"""A comment, or a Markdown fence."""


def records(
    lines: Iterable[str], next_grid: Callable[[], Grid | None], stands_alone: Callable[[str], bool]
) -> Iterator[tuple[int, str]]:
    """Each record with the number of its first line. Comments and empty rows are left out.

    `stands_alone` tells of a line that is a whole position, though it may look like part of one.
    """
    block: list[str] = []
    first, grid = 0, None
    for number, line in enumerate(lines, 1):
        line = _IGNORED.sub("", line)
        empty = not line.strip(' \t,;"')
        is_new = len(block) == 1 and is_column_numbers(block[0]) and stands_alone(line)
        if block and len(block) < _MAX_LINES and not is_new and _continues(block, line, grid):
            block.append(line)
            continue
        yield from _finish(first, block, grid)
        block, first, grid = [], number, next_grid()
        if empty:
            continue
        if opens_a_list(line) or (
            grid and not stands_alone(line) and belongs_in_drawing(line, grid)
        ):
            block.append(line)
        else:
            yield number, line
    yield from _finish(first, block, grid)


def _continues(block: list[str], line: str, grid: Grid | None) -> bool:
    if opens_a_list("\n".join(block)):
        return bool(line.strip()) and "/" not in line and "[[" not in line
    if grid is None or not line.strip() or opens_a_list(block[0]):
        return False
    if is_only_a_side(line) and _is_whole(block, grid):
        return True
    if not belongs_in_drawing(line, grid):
        return False
    # A drawing that opens with a blank row may be padded, so its rows can't be counted yet.
    closed = is_rule(line) and any("|" in drawn for drawn in block)
    footer = (
        grid.cols > 3
        and is_column_numbers(line)
        and not is_column_numbers(block[0])
        and "." in "".join(block)
    )
    return closed or footer or is_blank_row(block[0]) or not _is_whole(block, grid)


def _is_whole(block: list[str], grid: Grid) -> bool:
    return [len(row) for row in drawn_rows(block, grid)] == [grid.cols] * grid.rows


def _finish(first: int, block: list[str], grid: Grid | None) -> Iterator[tuple[int, str]]:
    if grid and block and all(map(is_rule, block)) and not _is_whole(block, grid):
        # With no drawing around them, `---------` and its like are empty boards, and a barred
        # rule underlines a header.
        yield from ((number, line) for number, line in enumerate(block, first) if "|" not in line)
    elif block:
        yield first, "\n".join(block)
