"""A call graph maps each function to the functions that it calls directly."""

from collections.abc import Collection, Hashable, Mapping
from typing import TypeVar

Function = TypeVar("Function", bound=Hashable)


def called_under(graph: Mapping[Function, Collection[Function]], top: Function) -> set[Function]:
    """Return all that a function calls, at any depth. That includes itself if it is recursive."""
    found = [*graph.get(top, ())]
    for each in found:
        found += {*graph.get(each, ())} - {*found}
    return {*found}
