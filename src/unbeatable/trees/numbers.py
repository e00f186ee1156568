"""A tree of plain numbers, as in a textbook's exercise: read from text, and played as a game."""

import json
import math
import re
from dataclasses import dataclass, replace
from numbers import Integral, Real
from typing import Any, NamedTuple, Self

from unbeatable.core.errors import InputError
from unbeatable.core.game import Game
from unbeatable.trees.grow import MAX_DEPTH, MAX_NODES
from unbeatable.words import quoted

EXAMPLE = "[[3,12,8],[2,4,6],[14,5,2]]"

_LARGEST = 10**15
TOO_DEEP = f"a tree may have {MAX_DEPTH} levels under its root, and this one is nested deeper"
TOO_BIG = f"a tree may have {MAX_NODES:,} nodes, and this one has more; explain a branch at a time"

MAX_TEXT = 1_000_000

_CLOSING = {"[": "]", "(": ")", "{": "}"}
_NUMBER = re.compile(r"[-+]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")
_TOKEN = re.compile(r"[][(){},;]|[^][(){},;\s]+")
_WRAPPING = re.compile(r"""\A(\s*)(?:[^\W\d]\w* *= *)?['"]*""")
_LOOK_ALIKES = str.maketrans("−–，；（）［］", "--,;()[]")


@dataclass(frozen=True)
class Numbers(Game[int]):
    """A branch of a tree of numbers, as a position. A move is the index of one of its branches."""

    branches: Any
    """Nested tuples, or the number at an end."""

    def moves(self) -> range:
        return range(len(self.branches))

    def play(self, index: int, /) -> Self:
        return replace(self, branches=self.branches[index], turn=self.turn.other)

    def outcome(self) -> Any:
        return None if isinstance(self.branches, tuple) else self.branches

    def label(self, index: int, /) -> str:
        return ""

    def __str__(self) -> str:
        return json.dumps(self.branches, separators=(",", ":"))


def checked_tree(lists: list[Any] | tuple[Any, ...]) -> Any:
    """Nested lists of numbers as nested tuples, or `InputError` if they are no tree."""
    nodes = 0

    def checked(branch: Any, place: tuple[int, ...]) -> Any:
        nonlocal nodes
        nodes += 1
        if nodes > MAX_NODES or len(place) > MAX_DEPTH:
            raise InputError(TOO_BIG if nodes > MAX_NODES else TOO_DEEP)
        if isinstance(branch, list | tuple) and branch:
            return tuple([checked(each, (*place, index)) for index, each in enumerate(branch)])
        is_number = isinstance(branch, Real) and not isinstance(branch, bool)
        if is_number and -_LARGEST <= branch <= _LARGEST:
            return int(branch) if isinstance(branch, Integral) else float(branch) + 0
        where = "the tree" + "".join(f"[{index}]" for index in place).replace("[", " at [", 1)
        if isinstance(branch, list | tuple):
            raise malformed(f"{where} is empty, but every branch must end in a number")
        raise malformed(f"{where} must be a list, or a number from -1e15 to 1e15")

    return checked(lists, ())


def malformed(cause: str) -> InputError:
    return InputError(f"{cause}; write nested lists of numbers, such as {EXAMPLE}")


def read_tree(text: str) -> list[Any]:
    """The nested lists in a text, in any brackets, with commas or spaces between their items."""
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
        if token not in ",;)]}":
            nodes += 1
        if nodes > MAX_NODES:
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
    """A bracket that has been opened, with what has been read inside it."""

    closing: str
    rows: list[list[Any]]
    """The items that have been read inside the bracket, split at each semicolon."""

    def items(self) -> list[Any]:
        """Its list. `[1 2; 3 4]` has two rows, as in MATLAB, but `[1; 2]` has just two numbers."""
        rows = [row for row in self.rows if row]
        if len(rows) > 1 and any(len(row) > 1 for row in rows):
            return rows
        return [item for row in rows for item in row]


def _fault(token: str, previous: str, opened: list[_Bracket], begun: bool) -> str | None:
    """Words for why a token can't come next, or None if it can."""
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
