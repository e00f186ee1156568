"""The nodes of a tree, and what a search found at them."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from unbeatable.core.game import Game, Player
from unbeatable.trees.worth import Worth

Bound = Literal["upper", "lower"]


@dataclass(frozen=True, kw_only=True)
class Finding:
    worth: Worth
    """What the search returned."""
    bound: Bound | None = None
    """Which kind of bound `worth` is, where skipped nodes could have changed it."""
    low: Worth
    high: Worth
    """What is proved of the true value."""
    best: "Node | None" = None
    """The child whose value rose."""
    line: tuple[Any, ...] = ()
    """The best move, even where the tree stops short of it."""
    windows: tuple[tuple[Worth, Worth], ...] = ()
    """Alpha and beta, on entering the node and on leaving it."""

    @property
    def _grounds(self) -> list[Worth]:
        return {"upper": [self.high], "lower": [self.low], None: [self.low, self.high]}[self.bound]

    @property
    def proved(self) -> bool:
        """Whether the score, or the bound on it, is proved."""
        return not self.worth.estimated and all(map(self.worth.scores_as, self._grounds))

    @property
    def is_exact(self) -> bool:
        return self.proved and not self.bound

    @property
    def end(self) -> int | None:
        """The ply on which the game ends, if that is proved too."""
        timed = self.proved and all(self.worth == ground for ground in self._grounds)
        return self.worth.end if timed else None


@dataclass(eq=False, repr=False)
class Node:
    position: Game[Any]
    role: Player
    """Whether the side to move takes the highest value or the lowest."""
    parent: "Node | None" = None
    move: Any = None
    depth: int = 0
    index: int = 0
    repeats: "Node | None" = None
    """The node above this one that has the same position."""
    children: "list[Node]" = field(default_factory=list)
    finding: Finding | None = None
    """None where the search never came."""

    @property
    def id(self) -> str:
        return f"{self.depth}.{self.index}"

    @cached_property
    def path(self) -> tuple[str, ...]:
        """The moves from the root, in the game's notation."""
        parent = self.parent
        return (*parent.path, parent.position.notation(self.move)) if parent else ()

    @cached_property
    def outcome(self) -> int | None:
        return self.position.outcome()

    @property
    def is_cut_off(self) -> bool:
        return self.outcome is None and not self.children and not self.repeats

    @property
    def rises(self) -> bool:
        """Whether the parent took this node's value."""
        return bool(self.parent and self.parent.finding and self.parent.finding.best is self)

    @property
    def label(self) -> str:
        """The move that leads here, as people read it."""
        return self.parent.position.label(self.move) if self.parent else ""

    def source_of(self, stage: int, side: int) -> Finding | None:
        """What set alpha (side 0) or beta (1), as it was on entering (stage 0) or leaving (1)."""
        limit, node = self.found.windows[stage][side], self
        while node.found.windows[0][side] == limit:
            if not node.parent:
                return None
            node = node.parent
        return next(child.found for child in node.children if child.found.worth == limit)

    @property
    def found(self) -> Finding:
        assert self.finding
        return self.finding


def levels_of(root: Node) -> list[list[Node]]:
    levels = [[root]]
    while below := [child for node in levels[-1] for child in node.children]:
        levels.append(below)
    return levels
