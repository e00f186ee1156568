"""These classes hold the nodes of a tree, their values, and what a search found at them."""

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
    """A worth is a value in a tree, which sorts from worst to best for the player at the root."""

    tier: float
    """In a game without margins, this sorts a win above every estimate, however large."""
    score: float
    urgency: float = 0
    """This is the ply on which the game ends.

    Its sign makes a sooner win, or a later loss, sort higher.
    """
    estimated: bool = field(default=False, compare=False)

    @property
    def end(self) -> int | None:
        """Return the ply, counted from the root, on which a won or lost game ends, or else None."""
        return int(abs(self.urgency)) if self.score and abs(self.urgency) < FAR else None

    def negated(self) -> Self:
        """Return the same value as the other player sees it."""
        return type(self)(-self.tier, -self.score + 0, -self.urgency, self.estimated)

    def scores_as(self, other: Self) -> bool:
        """Say whether two values are equal, apart from how soon the game ends."""
        return (self.tier, self.score) == (other.tier, other.score)


LOWEST, HIGHEST = Worth(-inf, -inf), Worth(inf, inf)


BoundKind = Literal["upper", "lower"]


@dataclass(frozen=True, kw_only=True)
class Finding:
    """A finding records what the search found at one node, and how much of that is proved."""

    worth: Worth
    """The search returned this value."""
    bound: BoundKind | None = None
    """If skipped nodes could have changed `worth`, this says which kind of bound it is."""
    low: Worth
    high: Worth
    """The true value is proved to be from `low` to `high`."""
    best: "Node | None" = None
    """The node took its value from this child."""
    line: tuple[Any, ...] = ()
    """This line of play begins with the best move, even if the tree stops short of that move."""
    windows: tuple[tuple[Worth, Worth], ...] = ()
    """These two pairs hold alpha and beta as the search entered the node, and as it left."""

    @property
    def _proved_bounds(self) -> list[Worth]:
        """Return the ends of the proved range that `worth` must match, to count as proved."""
        if self.bound is None:
            return [self.low, self.high]
        return [self.high if self.bound == "upper" else self.low]

    @property
    def proved(self) -> bool:
        """Say whether the score is proved, either as the true score or as a bound on it."""
        return not self.worth.estimated and all(map(self.worth.scores_as, self._proved_bounds))

    @property
    def is_exact(self) -> bool:
        """Say whether the score is proved to be the true score, and not only a bound on it."""
        return self.proved and not self.bound

    @property
    def end(self) -> int | None:
        """Return the ply on which a won or lost game ends, or None if that ply is not proved."""
        timed = self.proved and all(self.worth == limit for limit in self._proved_bounds)
        return self.worth.end if timed else None


@dataclass(eq=False, repr=False)
class Node:
    """A node holds one position in a tree, and the move that led to it."""

    position: Game[Any]
    role: Player
    """This is MAX if the side to move takes the highest value, and MIN if it takes the lowest."""
    parent: "Node | None" = None
    move: Any = None
    depth: int = 0
    index: int = 0
    repeats: "Node | None" = None
    """If an ancestor of this node has the same position, this is that ancestor."""
    children: "list[Node]" = field(default_factory=list)
    finding: Finding | None = None
    """This holds what the search found here, and is None if the search skipped the node."""
    name: str | None = None
    """A tree of numbers may give the node this name."""
    twins: tuple[Any, ...] = ()
    """In a folded tree, these other moves from the parent lead to mirror images of this node."""
    probability: float | None = None
    """If a throw leads to this node, this is the probability of that throw."""
    is_from_right: bool = False
    """This is true if the search takes this node's children from the right."""
    was_played: bool = False
    """This is true if the move to this node was really made. It is then chosen among its equals."""

    @property
    def in_order(self) -> "list[Node]":
        """Return the children in the order in which the search takes them."""
        return self.children[::-1] if self.is_from_right else self.children

    @property
    def id(self) -> str:
        return f"{self.depth}.{self.index}"

    @cached_property
    def path(self) -> tuple[str, ...]:
        """Return the moves from the root to this node, in the game's notation."""
        parent = self.parent
        return (*parent.path, parent.position.notation(self.move)) if parent else ()

    @cached_property
    def outcome(self) -> int | None:
        return self.position.outcome()

    @cached_property
    def throws(self) -> list[tuple[Any, float]]:
        """Return each possible throw with its probability, or nothing if this is no chance node."""
        return self.position._hook_throws() if self.outcome is None else []

    @property
    def is_cut_off(self) -> bool:
        """Say whether the tree stops at this node although the game goes on, without repeating."""
        return self.outcome is None and not self.children and not self.repeats

    @property
    def rises(self) -> bool:
        """Say whether the parent took its value from this node."""
        return bool(self.parent and self.parent.finding and self.parent.finding.best is self)

    @property
    def label(self) -> str:
        """Return the move that leads to this node, as people write it, or "" at the root."""
        return self.parent.position.label(self.move) if self.parent else ""

    def source_of(self, stage: int, side: int) -> Finding | None:
        """Return the finding that set one limit of this node's window, or None if none did.

        `side` is 0 for alpha and 1 for beta. `stage` is 0 for the window as the search entered the
        node, and 1 for the window as it left.
        """
        limit, node = self.found.windows[stage][side], self
        while node.found.windows[0][side] == limit:
            if not node.parent:
                return None
            node = node.parent
        return next(child.found for child in node.in_order if child.found.worth == limit)

    @property
    def found(self) -> Finding:
        """Return the finding at this node, which the search must have visited."""
        assert self.finding
        return self.finding


def levels_of(root: Node) -> list[list[Node]]:
    """Return the nodes of a tree as one list for each depth, starting with the root's."""
    levels = [[root]]
    while below := [child for node in levels[-1] for child in node.children]:
        levels.append(below)
    return levels


def finding_of_number(number: float, is_exact: bool = True) -> Finding:
    """Return the finding for a plain number, as in a tree of numbers or a game with chance."""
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
    """Return the finding at a leaf of a game's tree, from the point of view of the root's player.

    `found` is the solver's evaluation, which is for the side to move at the leaf. `maximising` says
    whether that side is the root's player, and `ply` is the leaf's depth.
    """
    low, high = (_of_rank(rank, ply, margins) for rank in (found.bounds.low, found.bounds.high))
    if found.estimate is None:
        worth = low if low.score > 0 else high  # The game ends no later than this bound says.
    else:
        worth = _of_estimate(found.estimate.score, ply, margins, low, high)
    if not maximising:
        worth, low, high = worth.negated(), high.negated(), low.negated()
    return Finding(worth=worth, low=low, high=high, line=found.line)


def _of_rank(rank: int, ply: int, margins: bool) -> Worth:
    """Return the worth of a solver's rank, for a leaf that is `ply` plies below the root."""
    score = score_of(rank)
    urgency = -copysign(ply + plies_of(rank), score) if score else 0
    return Worth(0 if margins else _PROVED_WIN * score, score, urgency)


def _of_estimate(estimate: float, ply: int, margins: bool, low: Worth, high: Worth) -> Worth:
    """Return the worth of an estimate, kept between the proved bounds `low` and `high`."""
    if margins or not low.tier:
        estimate = max(estimate, low.score)
    if margins or not high.tier:
        estimate = min(estimate, high.score)
    if not margins and (plies := plies_to_end(estimate)):
        sign = 1 if estimate > 0 else -1
        return Worth(_SEEN_WIN * sign, sign, -sign * (ply + plies), estimated=True)
    score = round(estimate, 4) + 0  # Adding 0 turns -0.0 into 0.0.
    return Worth(0, score, -copysign(inf, score) if score else 0, estimated=True)
