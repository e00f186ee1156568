"""A tree of plain numbers, as in a textbook's exercise, read as a game."""

import json
from dataclasses import dataclass, replace
from numbers import Integral, Real
from typing import Any, Self

from unbeatable.core.errors import InputError
from unbeatable.core.game import Game
from unbeatable.trees.growth import MAX_DEPTH, MAX_NODES

EXAMPLE = "[[3,12,8],[2,4,6],[14,5,2]]"

_LARGEST = 10**15
TOO_DEEP = f"a tree may have {MAX_DEPTH} levels under its root, and this one is nested deeper"
TOO_BIG = f"a tree may have {MAX_NODES:,} nodes, and this one has more; explain a branch at a time"


@dataclass(frozen=True)
class Numbers(Game[int]):
    """A move is the index of a branch."""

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
    """The same tree in tuples."""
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
