"""This module words the labels in and around a tree, for all the formats alike."""

from collections.abc import Iterator
from fractions import Fraction
from functools import cached_property
from math import isinf, isnan

from unbeatable.engine.game import Player, brief_text, title_of
from unbeatable.engine.words import clipped, in_plies
from unbeatable.trees.draw.text import miniature
from unbeatable.trees.graph import CHANCE
from unbeatable.trees.node import Finding, Node, Worth
from unbeatable.trees.trace import Trace

CUT_OFF = "depth limit"
MIXED = "MAX/MIN"
LINES = "The thick line is the chosen one, and an arrow shows the value that rises."

_BLANK = "_____"
_SIGNS = {"upper": "≤", "lower": "≥", None: ""}
_LONGEST_NAME = 16
_MOST_TWINS = 3


class Captions:
    """A `Captions` object supplies the text that labels a game tree's nodes, levels and values."""

    def __init__(self, trace: Trace) -> None:
        self._trace = trace
        self._estimated = any(not node.found.proved for node in trace.visited)
        self.is_flipped = self.name(Player.MAX) == Player.MIN.name and not trace.is_numbers
        """This is true if values are shown negated.

        The search maximises for the player at the root, but a player who is called MIN must be seen
        to minimise.
        """

    def role(self, node: Node) -> str:
        """Return `MAX`, `MIN` or `CHANCE` for a node, or an empty string for a finished game."""
        if node.outcome is not None or node.throws:
            return CHANCE if node.throws else ""
        return (node.role.other if self.is_flipped else node.role).name

    def called(self, node: Node) -> str:
        """Return what a sentence calls a node: its name or its move, or else its id."""
        return self.move(node) or f"node {node.id}"

    def odds(self, node: Node) -> str:
        """Return the probability of the chance event that leads to a node, or an empty string."""
        if (probability := node.probability) is None:
            return ""
        fraction = Fraction(probability).limit_denominator(1296)
        is_fraction = (
            round(probability, 4) != round(probability, 12) and abs(fraction - probability) < 1e-12
        )
        return str(fraction) if is_fraction else f"{probability:.4g}"

    def average(self, node: Node) -> str:
        """Return the weighted sum that gives a chance node its value, written as an equation."""
        terms = [(self.odds(child), self.value(child)) for child in node.children]
        shown = [f"{p} × ({v})" if "-" in v else f"{p} × {v.lstrip('+')}" for p, v in terms[:8]]
        if len(terms) > 8:
            shown.append("...")
        return f"{' + '.join(shown)} = {self.value(node)}"

    def twins(self, node: Node) -> str:
        """Return a note of the symmetric moves that a node also stands for, or an empty string."""
        if not (node.parent and node.twins):
            return ""
        names = [clipped(node.parent.position.label(move), 12) for move in node.twins]
        return f"= {' '.join(names)}" if len(names) <= _MOST_TWINS else f"= {len(names)} more"

    @cached_property
    def _shows_plies(self) -> bool:
        """Say whether the search had to choose between endings that differ only in their length."""
        trace = self._trace
        are_all_rivals = trace.method.prune or trace.is_a_question
        rivals = [trace.visited] if are_all_rivals else [node.children for node in trace.nodes]
        for nodes in rivals:
            ends = {(node.found.worth.score, node.found.end) for node in nodes if node.found.end}
            if len(ends) > len({score for score, _ in ends}):
                return True
        return False

    def name(self, role: Player) -> str:
        """Return the game's own name for the player who has this role in the tree."""
        root = self._trace.root
        player = Player(root.position.turn * root.role * role)
        return clipped(root.position.player_name(player), _LONGEST_NAME)

    @property
    def title(self) -> str:
        return f"Position {title_of(self._trace.root.position)}"

    def level(self, nodes: list[Node]) -> list[str]:
        """Return the lines that label a level: who moves there, by role and by the game's name."""
        roles = {self.role(node): node.role for node in nodes if node.outcome is None}
        if len(roles) != 1:
            return [MIXED] if roles else []
        role, player = roles.popitem()
        return [role] if role in (CHANCE, self.name(player)) else [role, f"({self.name(player)})"]

    def move(self, node: Node) -> str:
        """Return a node's name, or else the move that leads to it, shortened to fit in a label."""
        return clipped(node.name or node.label)

    def board(self, node: Node) -> list[str]:
        """Return a node's position as a few lines of text."""
        return miniature(node.position.view(), brief_text(node.position))

    def score(self, worth: Worth, proved: bool) -> str:
        """Return a value as a number or a word, with ≈ before it unless it is proved."""
        about, worth = "" if proved else "≈", worth.negated() if self.is_flipped else worth
        if worth.tier and self._estimated:  # Beside an estimate of +3, a win of +1 would mislead.
            return about + ("win" if worth.score > 0 else "loss")
        whole = not worth.score % 1 and (proved or self._trace.margins)
        digits = f"{worth.score:+.{0 if whole else 3 if self._trace.has_chance else 2}f}"
        return about + (digits if worth.score else "0")

    def _with_ply(self, score: str, end: int | None) -> str:
        return f"{score}@{end}" if end and self._shows_plies else score

    def value(self, node: Node) -> str:
        """Return a node's value as text, with ≤ or ≥ before it if it is a bound.

        The text is empty if the search skipped the node.
        """
        if not (finding := node.finding):
            return ""
        if self._trace.is_a_question and node.children:
            return _BLANK
        sign = _SIGNS[finding.bound]
        return ({"≤": "≥", "≥": "≤"}[sign] if sign and self.is_flipped else sign) + self.plain(
            finding
        )

    def plain(self, finding: Finding) -> str:
        """Return the value of a finding as text, without the ≤ or ≥ that marks a bound."""
        return self._with_ply(self.score(finding.worth, finding.proved), finding.end)

    def limit(self, node: Node, stage: int, side: int) -> str:
        """Return a node's alpha or beta as text.

        `side` is 0 for alpha and 1 for beta. `stage` is 0 for when the search enters the node, and
        1 for when it leaves.
        """
        if source := node.source_of(stage, side ^ self.is_flipped):
            return self.plain(source)
        return "+∞" if side else "-∞"

    def window(self, node: Node) -> list[str]:
        """Return a line each for alpha and beta, as a node received them and as it changed them.

        The list is empty if the search had no alpha and beta at the node.
        """
        if self._trace.is_a_question and self._trace.method.prune and node.children:
            return [f"{letter} {_BLANK}" for letter in "αβ"]
        if not (node.finding and node.finding.windows):
            return []
        entered, left = (each[:: -1 if self.is_flipped else 1] for each in node.finding.windows)
        return [
            f"{letter} {self.limit(node, 0, side)}"
            + (f"→{self.limit(node, 1, side)}" if entered[side] != left[side] else "")
            for side, letter in enumerate("αβ")
        ]

    def status(self, node: Node) -> str:
        """Return why the search went no further from a node, or an empty string if it went on."""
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
        """Yield sentences that explain the tree's signs, apart from those that one format adds."""
        trace, visited = self._trace, self._trace.visited
        yield from self._meaning_of_values()
        if self._shows_plies:
            end = next(node.found.end for node in visited if node.found.end)
            yield f"@{end} means an end on ply {end}; a sooner win or a later loss is better."
        if any(node.is_cut_off for node in visited):
            yield "At the depth limit, the solver gives the value."
        if any(node.repeats for node in visited):
            yield "A node that repeats one above it has that position's own value."
        if any(node.twins for node in trace.nodes):
            yield "= lists the moves that lead to a mirror image, which is not drawn again."
        if any(node.throws for node in visited):
            yield "A chance node's value is the average of its children's, by their probabilities."
        if self._estimated:
            looked = f" from {in_plies(trace.lookahead)} further on" if trace.lookahead else ""
            yield f"≈ marks an estimate{looked}, which is not proved."
        if trace.method.best_first:
            order = "from the right" if trace.method.from_right else "and numbered in that order"
            yield f"Each node's children are sorted best first, {order}."
        if trace.method.prune and not trace.is_a_question:
            yield "α and β are what MAX and MIN are already sure of; → shows a change in the node."
        if any(node.found.bound for node in visited):
            yield "≤ or ≥ marks a bound, since what was skipped could not change the choice."

    def about_the_choice(self, signs: str) -> str:
        """Return a format's words about the chosen line, or nothing if no line is marked."""
        return signs if self._trace.root.children and not self._trace.is_a_question else ""

    def _meaning_of_values(self) -> Iterator[str]:
        name = self.name(Player.MIN if self.is_flipped else Player.MAX)
        if self._trace.has_chance:
            yield f"Values are expected scores for {name}."
        elif self._trace.margins:
            yield f"Values are margins for {name}."
        elif self._estimated:
            yield f"Values are for {name}."
        else:
            yield f"Values are for {name}: +1 is a win, 0 a draw and -1 a loss."


class NumberCaptions(Captions):
    """A `NumberCaptions` object labels a tree of numbers, which has no boards and no winners."""

    @property
    def title(self) -> str:
        return f"A tree of numbers, with {self.role(self._trace.root)} at the root"

    def board(self, node: Node) -> list[str]:
        return []

    def score(self, worth: Worth, proved: bool) -> str:
        return written(worth.score)

    def value(self, node: Node) -> str:
        """Return a node's value as text. A leaf shows its number even if the search skipped it."""
        return super().value(node) if node.children else written(node.outcome or 0)

    def status(self, node: Node) -> str:
        return "" if node.finding else super().status(node)

    def _meaning_of_values(self) -> Iterator[str]:
        return iter(())


def written(number: float) -> str:
    """Return a number from a tree of numbers as text, without rounding, and with ∞ for infinity."""
    return (
        ("+∞" if number > 0 else "-∞") if isinf(number) else "?" if isnan(number) else str(number)
    )


def captions_of(trace: Trace) -> Captions:
    """Return the right kind of `Captions` for a tree: those for a game, or those for numbers."""
    return NumberCaptions(trace) if trace.is_numbers else Captions(trace)
