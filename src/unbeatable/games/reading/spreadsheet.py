"""Picks the cells out of a spreadsheet row that has a field for each, and perhaps labels."""

from itertools import takewhile

from unbeatable.core.errors import InputError
from unbeatable.games.grid import EMPTY
from unbeatable.games.reading.marks import meaning


def cell_fields(fields: list[str], size: int) -> list[str]:
    """The `size` fields that are the board, or some other number of them if there is no board."""
    if len(fields) <= size:
        return fields
    meanings = [meaning(field) for field in fields]
    start = len(list(takewhile(lambda found: found is None, meanings)))
    if _is_a_row_number(fields[start:], size):
        start += 1
    run = list(takewhile(lambda field: meaning(field) is not None, fields[start:]))
    cells, extra = run[:size], run[size:]
    if len(cells) < size or (start and not "".join(cells).strip()):
        return fields[start : start + size] if "".join(cells).strip() else fields

    # One more mark or number may be a label. Any more, and the board is too big.
    labels = [meaning(field) for field in extra if field.strip()]
    if len(labels) > 1 or EMPTY in labels:
        return run

    # Where an empty field is a cell, the board could also begin a field later.
    blanks = {field.strip() for field in cells if meaning(field) == EMPTY}
    if "" in blanks and extra and (start or len(extra) > 1 or len(blanks) > 1):
        raise InputError(
            f"it is unclear which {size} of these {len(run)} fields are the cells; "
            "write . for an empty cell"
        )
    return cells


def _is_a_row_number(fields: list[str], size: int) -> bool:
    """Whether the first field is a number, and a board with no numbers follows it."""
    kinds = [type(meaning(field)) for field in fields[: size + 1]]
    return kinds == [int] + [str] * size
