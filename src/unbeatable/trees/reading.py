"""Reads a tree of numbers from text."""

import math
import re
from typing import Any, NamedTuple

from unbeatable.core.errors import InputError
from unbeatable.core.words import quoted
from unbeatable.trees.growth import MAX_DEPTH, MAX_NODES
from unbeatable.trees.numbers import TOO_BIG, TOO_DEEP, malformed

MAX_TEXT = 1_000_000

_CLOSING = {"[": "]", "(": ")", "{": "}"}
_NUMBER = re.compile(r"[-+]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")
_TOKEN = re.compile(r"[][(){},;]|[^][(){},;\s]+")
_WRAPPING = re.compile(r"""\A(\s*)(?:[^\W\d]\w* *= *)?['"]*""")
_LOOK_ALIKES = str.maketrans("−–，；（）［］", "--,;()[]")


def read_tree(text: str) -> list[Any]:
    """Nested lists, in any kind of brackets, with commas or spaces between their items."""
    text = _WRAPPING.sub(r"\1", re.sub("#.*", "", text).translate(_LOOK_ALIKES)).rstrip()
    opened: list[_Bracket] = []
    whole, previous, nodes = None, "", 0
    for match in _TOKEN.finditer(text.rstrip("'\"")):
        token = match[0]
        if token in ",;" and not opened:
            continue
        if cause := _fault(token, previous, opened, begun=whole is not None):
            line = text.count("\n", 0, match.start()) + 1
            raise malformed(f"line {line}: {cause}" if "\n" in text else cause)
        if (nodes := nodes + (token not in ",;)]}")) > MAX_NODES:
            raise InputError(TOO_BIG)
        if token in _CLOSING:
            if len(opened) == MAX_DEPTH:
                raise InputError(TOO_DEEP)
            opened.append(_Bracket(_CLOSING[token], [[]]))
        elif token == opened[-1].closing:
            whole = opened.pop().items()
            if opened:
                opened[-1].rows[-1].append(whole)
        elif token == ";":
            opened[-1].rows.append([])
        elif token != ",":
            opened[-1].rows[-1].append(_number(token))
        previous = token
    if opened:
        missing = "".join(bracket.closing for bracket in reversed(opened))
        raise malformed(f"the tree opens more brackets than it closes: it lacks {quoted(missing)}")
    if whole is None:
        raise malformed("the tree is empty")
    return whole


class _Bracket(NamedTuple):
    closing: str
    rows: list[list[Any]]
    """Its items, split at each semicolon."""

    def items(self) -> list[Any]:
        """`[1 2; 3 4]` has two rows, as in MATLAB, but `[1; 2]` has just two numbers."""
        rows = [row for row in self.rows if row]
        if len(rows) > 1 and any(len(row) > 1 for row in rows):
            return rows
        return [item for row in rows for item in row]


def _fault(token: str, previous: str, opened: list[_Bracket], begun: bool) -> str | None:
    if not opened:
        fine = token in _CLOSING and not begun
        return (
            None if fine else f"{quoted(token)} is outside the one pair of brackets round the tree"
        )
    if token in _CLOSING.values():
        closing = opened[-1].closing
        return None if token == closing else f"the tree has {token!r} where {closing!r} should be"
    if token in ",;":
        missing = previous in (",", ";", *_CLOSING)
        return f"a number is missing between {previous!r} and {token!r}" if missing else None
    if token in _CLOSING or _NUMBER.fullmatch(token):
        return None
    return f"{quoted(token)} in the tree is not a number"


def _number(token: str) -> float:
    number = float(token)
    return int(number) if math.isfinite(number) and token.lstrip("+-").isdigit() else number
