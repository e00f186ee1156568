"""`explain`, and the tree that it returns."""

import os
from functools import cached_property
from typing import Any, Generic, cast

from unbeatable.core.blame import blaming_the_game
from unbeatable.core.files import format_of, write_whole
from unbeatable.core.game import Game, Move, Player
from unbeatable.core.limits import DEFAULT_MEMORY
from unbeatable.solver.analyst import Analyst
from unbeatable.trees.as_json import NodeRecord, records
from unbeatable.trees.as_text import Screen
from unbeatable.trees.formats import FORMATS, rendered
from unbeatable.trees.making import traced
from unbeatable.trees.sentences import sentences
from unbeatable.trees.trace import Trace

DEFAULT_TIME = 3.0


class Tree(Generic[Move]):
    """A searched game tree, which `explain` makes. Its values are for the player at the root."""

    def __init__(self, trace: Trace) -> None:
        self._trace = trace

    @property
    def value(self) -> float:
        return self._trace.value

    @property
    def exact(self) -> bool:
        """Whether `value` is proved."""
        return self._trace.exact

    @property
    def best(self) -> str | None:
        """The id of the chosen child, or None once the game is over."""
        best = self._trace.best
        return best.id if best else None

    @property
    def move(self) -> Move | None:
        """The move that leads to `best`."""
        best = self._trace.best
        return cast("Move", best.move) if best else None

    @cached_property
    def nodes(self) -> list[NodeRecord]:
        """Level by level, each with the fields that it has in JSON."""
        with blaming_the_game():
            return records(self._trace)

    @cached_property
    def sentences(self) -> list[str]:
        with blaming_the_game():
            return sentences(self._trace)

    def render(self, format: str = "text") -> str:
        """The tree as `text`, `svg`, `dot` or `json`."""
        with blaming_the_game():
            return rendered(self._trace, self.sentences, format, Screen())

    def save(self, path: str | os.PathLike[str], format: str | None = None) -> None:
        """Write the file whole or not at all, in the format that its suffix names."""
        write_whole(path, self.render(format or format_of(path, FORMATS)))

    def __str__(self) -> str:
        return self.render().rstrip("\n")

    def __repr__(self) -> str:
        value = f"{'value' if self.exact else 'estimate'} {self.value}"
        return f"<Tree of {len(self._trace.nodes):,} nodes, {value}, best {self.best}>"

    def _repr_svg_(self) -> str:
        return self.render("svg")


def explain(
    position: Game[Move] | list[Any] | tuple[Any, ...],
    *,
    depth: int | None = None,
    prune: bool = False,
    best_first: bool = False,
    root: Player | None = None,
    time: float | None = DEFAULT_TIME,
    memory: float = DEFAULT_MEMORY,
    threads: int | None = None,
) -> Tree[Move]:
    """Search the tree of a position by minimax, or by alpha-beta if `prune` is set.

    The tree goes `depth` plies down, or as far as can be read. The solver has `time` seconds in
    all to value the nodes where it stops. Nested lists of numbers are a tree too, with MAX or
    the given player at its `root`.
    """
    analyst = Analyst(memory, threads)
    return Tree(
        traced(
            position,
            analyst,
            depth=depth,
            prune=prune,
            best_first=best_first,
            first=root,
            time=time,
        )
    )
