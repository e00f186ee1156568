"""What is written in and around a tree. Text, SVG and DOT all take their words from here."""

from collections.abc import Iterator
from functools import cached_property

from unbeatable.core.game import Player, brief_text, title_of
from unbeatable.draw.text import miniature
from unbeatable.trees.node import Finding, Node, Worth
from unbeatable.trees.trace import Trace
from unbeatable.words import clipped, in_plies

CUT_OFF = "depth limit"
MIXED = "MAX/MIN"
LINES = "The thick line is the chosen one, and an arrow shows the value that rises."

_SIGNS = {"upper": "≤", "lower": "≥", None: ""}
_LONGEST_NAME = 16


class Captions:
    """The words for the tree of a game."""

    def __init__(self, trace: Trace) -> None:
        self._trace = trace
        self._estimated = any(not node.found.proved for node in trace.visited)

    @cached_property
    def _shows_plies(self) -> bool:
        """Whether the search had to choose between ends that differ only in how soon they come."""
        trace = self._trace
        rivals = [trace.visited] if trace.pruning else [node.children for node in trace.nodes]
        for nodes in rivals:
            ends = {(node.found.worth.score, node.found.end) for node in nodes if node.found.end}
            if len(ends) > len({score for score, _ in ends}):
                return True
        return False

    def name(self, role: Player) -> str:
        """The game's own name for the player who has this role in the tree."""
        root = self._trace.root
        player = Player(root.position.turn * root.role * role)
        return clipped(root.position.player_name(player), _LONGEST_NAME)

    @property
    def title(self) -> str:
        return f"Position {title_of(self._trace.root.position)}"

    def level(self, nodes: list[Node]) -> list[str]:
        """The role of those who move on a level, and the player's own name."""
        roles = {node.role for node in nodes if node.outcome is None}
        if len(roles) != 1:
            return [MIXED] if roles else []
        role = roles.pop()
        name = self.name(role)
        if name == role.name:
            return [name]
        return [role.name, f"(player {name})" if name == role.other.name else f"({name})"]

    def move(self, node: Node) -> str:
        return clipped(node.label)

    def board(self, node: Node) -> list[str]:
        """The position in a few lines of text."""
        return miniature(node.position.view(), brief_text(node.position))

    def score(self, worth: Worth, proved: bool) -> str:
        """A value as a number or a word, with ≈ before it unless it is proved."""
        about = "" if proved else "≈"
        if worth.tier and self._estimated:  # Beside an estimate of +3, a win of +1 would mislead.
            return about + ("win" if worth.score > 0 else "loss")
        whole = not worth.score % 1 and (proved or self._trace.margins)
        digits = f"{worth.score:+.{0 if whole else 2}f}"
        return about + (digits if worth.score else "0")

    def _with_ply(self, score: str, end: int | None) -> str:
        return f"{score}@{end}" if end and self._shows_plies else score

    def value(self, node: Node) -> str:
        """A node's value, with ≤ or ≥ before it if it is a bound; empty if the node was skipped."""
        if not (finding := node.finding):
            return ""
        return _SIGNS[finding.bound] + self.plain(finding)

    def plain(self, finding: Finding) -> str:
        """A value without the sign of its bound."""
        return self._with_ply(self.score(finding.worth, finding.proved), finding.end)

    def limit(self, node: Node, stage: int, side: int) -> str:
        """A node's alpha or beta as text. `stage` and `side` are those of `Node.source_of`."""
        if source := node.source_of(stage, side):
            return self.plain(source)
        return "+∞" if side else "-∞"

    def window(self, node: Node) -> list[str]:
        """Alpha and beta as the node received them, and what they became in it."""
        if not (node.finding and node.finding.windows):
            return []
        entered, left = node.finding.windows
        return [
            f"{letter} {self.limit(node, 0, side)}"
            + (f"→{self.limit(node, 1, side)}" if entered[side] != left[side] else "")
            for side, letter in enumerate("αβ")
        ]

    def status(self, node: Node) -> str:
        """Why the search went no further from here."""
        if not node.finding:
            return "skipped"
        if node.repeats:
            return f"repeats {node.repeats.id}"
        if node.children:
            return ""
        if node.is_cut_off:
            return CUT_OFF
        score = node.found.worth.score
        return f"{self.name(Player.MAX if score > 0 else Player.MIN)} wins" if score else "draw"

    def legend(self) -> Iterator[str]:
        """What the signs in this tree mean, apart from those that a format adds."""
        trace, visited = self._trace, self._trace.visited
        yield from self._meaning_of_values()
        if self._shows_plies:
            end = next(node.found.end for node in visited if node.found.end)
            yield f"@{end} means an end on ply {end}; a sooner win or a later loss is better."
        if any(node.is_cut_off for node in visited):
            yield "At the depth limit, the solver gives the value."
        if any(node.repeats for node in visited):
            yield "A node that repeats one above it has that position's own value."
        if self._estimated:
            looked = f" from {in_plies(trace.lookahead)} further on" if trace.lookahead else ""
            yield f"≈ marks an estimate{looked}, which is not proved."
        if trace.best_first:
            yield "Each node's children are sorted best first, and numbered in that order."
        if trace.pruning:
            yield "α and β are what MAX and MIN are already sure of; → shows a change in the node."
        if any(node.found.bound for node in visited):
            yield "≤ or ≥ marks a bound, since what was skipped could not change the choice."

    def _meaning_of_values(self) -> Iterator[str]:
        name = self.name(Player.MAX)
        if self._trace.margins:
            yield f"Values are margins for {name}."
        elif self._estimated:
            yield f"Values are for {name}."
        else:
            yield f"Values are for {name}: +1 is a win, 0 a draw and -1 a loss."


class NumberCaptions(Captions):
    """The words for a tree of plain numbers, which has no boards and no winners."""

    @property
    def title(self) -> str:
        return f"A tree of numbers, with {self._trace.root.role.name} at the root"

    def board(self, node: Node) -> list[str]:
        return []

    def score(self, worth: Worth, proved: bool) -> str:
        return str(worth.score)

    def value(self, node: Node) -> str:
        """A node's value. A leaf shows its number even if the search skipped it."""
        return super().value(node) if node.finding or node.children else str(node.outcome)

    def status(self, node: Node) -> str:
        return "" if node.finding else super().status(node)

    def _meaning_of_values(self) -> Iterator[str]:
        return iter(())


def captions_of(trace: Trace) -> Captions:
    return NumberCaptions(trace) if trace.is_numbers else Captions(trace)
