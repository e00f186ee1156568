"""The nodes of a tree, their values, and what a search found at them."""

from dataclasses import dataclass, field
from functools import cached_property
from math import copysign, inf
from typing import Any, Literal, Self

from unbeatable.engine.game import Game, Player
from unbeatable.engine.rank import FAR, plies_of, plies_to_end, score_of
from unbeatable.engine.request import Evaluation

_PROVED_WIN, _SEEN_WIN = 2, 1


@dataclass(frozen=True, order=True)
class Worth:
    """A value in a tree, as a sort key. It is for the root's player at every level."""

    tier: float
    """In a game with no margins, this puts a win above every estimate, whatever its units are."""
    score: float
    urgency: float = 0
    """The ply of the end, signed so that a sooner win and a later loss sort higher."""
    estimated: bool = field(default=False, compare=False)

    @property
    def end(self) -> int | None:
        """The ply of the tree on which a won or lost game ends."""
        return int(abs(self.urgency)) if self.score and abs(self.urgency) < FAR else None

    def negated(self) -> Self:
        return type(self)(-self.tier, -self.score + 0, -self.urgency, self.estimated)

    def scores_as(self, other: Self) -> bool:
        """Whether two values are equal apart from how soon the game ends."""
        return (self.tier, self.score) == (other.tier, other.score)


LOWEST, HIGHEST = Worth(-inf, -inf), Worth(inf, inf)


BoundKind = Literal["upper", "lower"]


@dataclass(frozen=True, kw_only=True)
class Finding:
    """What the search found at one node, and how much of it is proved."""

    worth: Worth
    """What the search returned."""
    bound: BoundKind | None = None
    """Which kind of bound `worth` is, where skipped nodes could have changed it."""
    low: Worth
    high: Worth
    """The true value is proved to be from `low` to `high`."""
    best: "Node | None" = None
    """The child whose value rose."""
    line: tuple[Any, ...] = ()
    """The best move, even where the tree stops short of it."""
    windows: tuple[tuple[Worth, Worth], ...] = ()
    """Alpha and beta, on entering the node and on leaving it."""

    @property
    def _proved_bounds(self) -> list[Worth]:
        """The ends of the proved range that `worth` must match, to be proved itself."""
        if self.bound is None:
            return [self.low, self.high]
        return [self.high if self.bound == "upper" else self.low]

    @property
    def proved(self) -> bool:
        """Whether the score, or the bound on it, is proved."""
        return not self.worth.estimated and all(map(self.worth.scores_as, self._proved_bounds))

    @property
    def is_exact(self) -> bool:
        return self.proved and not self.bound

    @property
    def end(self) -> int | None:
        """The ply on which the game ends, if that is proved too."""
        timed = self.proved and all(self.worth == limit for limit in self._proved_bounds)
        return self.worth.end if timed else None


@dataclass(eq=False, repr=False)
class Node:
    """One position in a tree, with the move that led to it."""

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
    """What the search found here; None if it skipped this node."""
    name: str | None = None
    """What a tree of numbers calls it."""
    twins: tuple[Any, ...] = ()
    """The moves to its mirror images, in a folded tree."""
    probability: float | None = None
    """Its chance, if a throw leads here."""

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

    @cached_property
    def throws(self) -> list[tuple[Any, float]]:
        """The outcomes and their probabilities, if this is a chance node."""
        return self.position._hook_throws() if self.outcome is None else []

    @property
    def is_cut_off(self) -> bool:
        """Whether the tree stops here though the game goes on."""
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
        """The finding that set alpha (`side` 0) or beta (1), at entry (`stage` 0) or exit (1)."""
        limit, node = self.found.windows[stage][side], self
        while node.found.windows[0][side] == limit:
            if not node.parent:
                return None
            node = node.parent
        return next(child.found for child in node.children if child.found.worth == limit)

    @property
    def found(self) -> Finding:
        """The `finding` of a node that the search is known to have visited."""
        assert self.finding
        return self.finding


def levels_of(root: Node) -> list[list[Node]]:
    levels = [[root]]
    while below := [child for node in levels[-1] for child in node.children]:
        levels.append(below)
    return levels


def finding_of_number(number: float, is_exact: bool = True) -> Finding:
    """The finding where a value is just a number: in a tree of numbers, or one with chance."""
    worth = Worth(0, number + 0, estimated=not is_exact)
    return Finding(
        worth=worth, low=worth if is_exact else LOWEST, high=worth if is_exact else HIGHEST
    )


def expected_at_leaf(found: Evaluation, role: Player) -> Finding:
    """Return the finding at a leaf in a game with chance, where the mover has the given role."""
    if found.estimate:
        return finding_of_number(found.estimate.score * role, is_exact=False)
    assert found.expected is not None
    return finding_of_number(found.expected * role)


def finding_at_leaf(found: Evaluation, ply: int, margins: bool, maximising: bool) -> Finding:
    """The finding at a leaf of a game's tree, from the solver's view of it for its own mover."""
    low, high = (_of_rank(rank, ply, margins) for rank in (found.bounds.low, found.bounds.high))
    if found.estimate is None:
        worth = low if low.score > 0 else high  # The end comes no later than this.
    else:
        worth = _of_estimate(found.estimate.score, ply, margins, low, high)
    if not maximising:
        worth, low, high = worth.negated(), high.negated(), low.negated()
    return Finding(worth=worth, low=low, high=high, line=found.line)


def _of_rank(rank: int, ply: int, margins: bool) -> Worth:
    score = score_of(rank)
    urgency = -copysign(ply + plies_of(rank), score) if score else 0
    return Worth(0 if margins else _PROVED_WIN * score, score, urgency)


def _of_estimate(estimate: float, ply: int, margins: bool, low: Worth, high: Worth) -> Worth:
    """The worth of an estimate, kept between `low` and `high`, which are proved."""
    if margins or not low.tier:
        estimate = max(estimate, low.score)
    if margins or not high.tier:
        estimate = min(estimate, high.score)
    if not margins and (plies := plies_to_end(estimate)):
        sign = 1 if estimate > 0 else -1
        return Worth(_SEEN_WIN * sign, sign, -sign * (ply + plies), estimated=True)
    score = round(estimate, 4) + 0  # Adding 0 turns -0.0 into 0.0.
    return Worth(0, score, -copysign(inf, score) if score else 0, estimated=True)
