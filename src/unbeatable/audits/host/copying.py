"""A quicker `copy.deepcopy` for boards. A course's minimax spends most of its time in that."""

import copy
from typing import Any

_ATOMS = frozenset({str, int, type(None)})
_plain = copy.deepcopy


def deepcopy(x: Any, memo: Any = None, *rest: Any) -> Any:
    if type(x) is list and memo is None and len(x) == 3:
        top, middle, bottom = x
        # Rows that are one list must stay one list, so they take the plain way.
        are_rows = type(top) is type(middle) is type(bottom) is list
        are_apart = are_rows and top is not middle is not bottom is not top
        if are_apart and _ATOMS.issuperset(map(type, top + middle + bottom)):
            return [top[:], middle[:], bottom[:]]
    return _plain(x, memo, *rest)


def speed_up_copies() -> None:
    vars(copy)["deepcopy"] = deepcopy
