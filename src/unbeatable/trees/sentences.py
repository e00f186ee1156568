"""This module explains a tree in words: the best move, why, and what is wrong with the others."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from unbeatable.engine.game import Game, Player, winning_moves
from unbeatable.engine.result import VERBS, outcome_of
from unbeatable.engine.tactical import manner_of_draw
from unbeatable.engine.words import clipped, counted, extent, game_over, listed
from unbeatable.trees.captions import captions_of, written
from unbeatable.trees.node import Node
from unbeatable.trees.trace import Method, Trace

_MOST_NAMES, _MOST_GROUPS, _MOST_GUESSES = 10, 12, 3
_MOST_CUTS, _MOST_CUTS_IN_AN_EXERCISE = 5, 40


def sentences(trace: Trace) -> list[str]:
    """Return the sentences that explain a searched tree."""
    writer = _Sentences(trace)
    if trace.is_a_question:
        return [*writer.task()]
    is_by_value = trace.is_numbers or (trace.has_chance and trace.root.children)
    return [*(writer.numbers() if is_by_value else writer.game()), *writer.savings()]


def forking(before: Game[Any], after: Game[Any]) -> str:
    """Return a sentence that calls the move from `before` to `after` a fork, if it is one.

    A fork makes two or more threats, and every reply allows one of them.
    """
    threats, moves = threats_after(before, after), _threats(after)
    if len(threats) < 2 or not all(
        any(_wins_at_once(moves[label], after.play(reply), before.turn) for label in threats)
        for reply in after.moves()
    ):
        return ""
    mover, rival = (clipped(before.player_name(Player(s * before.turn))) for s in (1, -1))
    every = "both" if len(threats) == 2 else "them all"
    wins = _series(list(map(clipped, threats)))
    return f"It forks: {mover} threatens to win with {wins}, and {rival} cannot stop {every}."


def _series(names: Sequence[str], last: str = "and") -> str:
    """Join names into a phrase such as `a, b and c`. A long list leaves out at least two names."""
    return listed(names, _MOST_NAMES - 1 if len(names) > _MOST_NAMES else _MOST_NAMES, last)


class _Sentences:
    """A `_Sentences` object writes the sentences about one tree."""

    def __init__(self, trace: Trace) -> None:
        self._trace, self._root = trace, trace.root
        self._captions = captions_of(trace)
        self._mover = self._captions.name(trace.root.role)
        self._rival = self._captions.name(trace.root.role.other)

    def _reference(self, node: Node) -> str:
        """Return the words by which a sentence refers to a node, such as `b2 (node 1.4)`."""
        name = self._captions.move(node)
        return f"{name} (node {node.id})" if name else f"node {node.id}"

    def _twins(self, node: Node) -> list[str]:
        """Return the labels of the root's moves that are mirror images of the move to this node."""
        return [clipped(self._root.position.label(move)) for move in node.twins]

    def task(self) -> Iterator[str]:
        """Yield the sentences that set a tree as a question."""
        trace = self._trace
        if trace.method.prune:
            yield f"Search this tree by alpha-beta {_convention(trace.method)}."
            yield "Give each node's value, α and β, and cross out the nodes that are skipped."
        else:
            search = "expectiminimax" if trace.has_chance else "minimax"
            yield f"Give each node's value by {search}."
        if not self._root.throws:
            yield f"Mark the move that {self._mover} chooses."

    def numbers(self) -> Iterator[str]:
        """Yield the sentences for a tree whose values are just numbers, and not wins and losses."""
        captions, root, line = self._captions, self._root, self._trace.chosen
        if not root.throws:
            most = "highest" if captions.role(root) == Player.MAX.name else "lowest"
            values = [captions.value(child) for child in root.children if child.finding]
            among = f", the {most} of {_series(values)}" if len(values) > 1 else ""
            name = clipped(root.name or self._mover)
            mover = (
                self._mover
                if name.upper() == self._mover.upper()
                else f"{name}, for {self._mover},"
            )
            value = captions.value(root)
            yield f"{mover} chooses {self._reference(line[1])}, for a value of {value}{among}."
            equals = (c for c in root.children if c.finding and c is not line[1])
            if ties := [
                c for c in equals if c.found.is_exact and c.found.worth == root.found.worth
            ]:
                yield f"It does as well with {_series([*map(self._reference, ties)], 'or')}."
        if len(line) > 2:
            yield f"That value rises from {self._reference(line[-1])}."
        for node in [each for each in self._trace.nodes if each.throws and each.children][
            :_MOST_CUTS
        ]:
            yield f"Chance decides at {self._reference(node)}: {captions.average(node)}."

    def game(self) -> Iterator[str]:
        """Yield the sentences for a game's tree: the best move, its merits, and the other moves."""
        root = self._root
        if not (best := root.found.best):
            score = root.found.worth.score
            if score:
                winner = self._mover if score > 0 else self._rival
                yield game_over(winner, self._extent(root))
            else:
                yield game_over(None, manner_of_draw(root.position))
            return
        move = self._captions.move(best)
        yield f"{self._mover} plays {move} (node {best.id}){self._verdict(best)}."
        others = [child for child in root.children if child is not best]
        if best.outcome is None or best.found.worth.score <= 0:
            yield from self._reasons(best, others)
        yield from self._alternatives(best, others)

    def _extent(self, node: Node) -> str:
        """Return a phrase for a node's margin and distance to the end, where they are proved."""
        finding = node.found
        margin = finding.worth.score if self._trace.margins else None
        return extent(margin, None if finding.bound else finding.end)

    def _verdict(self, best: Node) -> str:
        """Return the clause that says what the best move leads to, as far as that is proved."""
        finding = best.found
        score = finding.worth.score
        if not finding.proved:
            estimate = self._captions.score(finding.worth, proved=False)
            return f", which has the best estimate ({estimate}); nothing here proves it best"
        if not self._root.found.proved:
            deed = VERBS[outcome_of(score)] + self._extent(best)
            return f", which {deed}; no other move is proved to do better"
        if score > 0 and best.outcome is not None:
            return f", which wins now{extent(score if self._trace.margins else None, None)}"
        if score > 0:
            return f", which wins{self._extent(best)}"
        if score < 0:
            return f" and loses{self._extent(best)}{self._reply(best)}"
        return ", which draws with best play"

    def _reasons(self, best: Node, others: list[Node]) -> Iterator[str]:
        """Yield sentences on what the best move does: it blocks, forks, threatens or is forced."""
        worth = best.found.worth
        if blocks := [clipped(label) for label in _blocked_threats(best)]:
            yield f"It blocks {self._rival}, who threatened to win with {_series(blocks, 'or')}."
        threats = list(map(clipped, threats_after(self._root.position, best.position)))
        wins_in_three = best.found.proved and worth.score > 0 and worth.end == 3
        if wins_in_three and (fork := forking(self._root.position, best.position)):
            yield fork
        elif threats and worth.score >= 0:
            yield f"It threatens to win with {_series(threats, 'or')}."

        if best.twins:
            images = "images are" if best.twins[1:] else "image is"
            yield f"Its mirror {images} {_series(self._twins(best))}."
        elif not others:
            yield "The move is forced: there is no other legal move."
        if best.twins or not others:
            return
        sure, at_most = best.found.low.score, max(other.found.high for other in others).score
        if sure >= 0 > at_most:
            yield "The move is forced: every other one loses."
        elif sure > 0 >= at_most:
            yield "It is the only move that wins."
        elif worth.score < 0 and self._root.found.proved:
            merit = "loses by less" if self._trace.margins else "holds out longer"
            proved = self._trace.margins or self._root.found.end
            yield f"Every move loses{f', and none {merit}' if proved else ''}."

    def _alternatives(self, best: Node, others: list[Node]) -> Iterator[str]:
        """Yield sentences about the moves other than the best: first estimates, and then proofs."""
        others = sorted(others, key=lambda node: node.found.worth, reverse=True)
        yield from self._grouped([n for n in others if not n.found.proved], best, _MOST_GUESSES)
        yield from self._grouped([n for n in others if n.found.proved], best, _MOST_GROUPS)

    def _grouped(self, nodes: list[Node], best: Node, most: int) -> Iterator[str]:
        """Yield one sentence for each group of moves that share a verdict and a reply.

        After `most` sentences, the remaining groups are only counted, unless just one remains.
        """
        groups: dict[tuple[str, str, str], list[str]] = {}
        for node in nodes:
            moves = groups.setdefault(self._judgement(node, best), [])
            moves += [self._captions.move(node), *self._twins(node)]
        shown = list(groups.items())
        if len(shown) > most + 1:  # The sentence about the rest would take the place of just one.
            del shown[most:]
        for (one, many, reply), moves in shown:
            subject, verb = ("The move", one) if len(moves) == 1 else ("The moves", many)
            yield f"{subject} {_series(moves)} {verb}{reply}."
        if rest := sum(map(len, groups.values())) - sum(len(moves) for _, moves in shown):
            kind = "values" if nodes[0].found.proved else "estimates"
            yield f"The tree has the {kind} of another {rest:,} moves."

    def _judgement(self, node: Node, best: Node) -> tuple[str, str, str]:
        """Return three phrases that judge a move against the best one.

        They are the verdict for one move, the same verdict for several, and a clause for the reply.
        """
        finding, ideal = node.found, best.found
        score = finding.worth.score
        if not finding.proved:
            if ideal.proved and ideal.worth.tier > 0:
                return "is not proved to win", "are not proved to win", ""
            how = "no better" if finding.worth == ideal.worth else "worse"
            return f"seems {how}", f"seem {how}", self._reply(node) if how == "worse" else ""
        if finding.worth.scores_as(ideal.worth) and ideal.proved:
            equal = not finding.bound and (not score or (finding.end and finding.end == ideal.end))
            if equal and score >= 0:
                return "is just as good", "are just as good", ""
            if equal or finding.bound:
                how = "no better" if finding.high <= ideal.low else "not proved to be better"
                return f"is {how}", f"are {how}", ""
        one = VERBS[outcome_of(score)]
        many, rest = one.removesuffix("s"), self._extent(node)
        if finding.bound and (score >= 0 or self._trace.margins):
            rest += " at best"
        elif not score and ideal.low.score > 0:
            one, many = f"only {one}", f"only {many}"
        elif score > 0 and ideal.proved:
            worse = rest and finding.high < ideal.low
            one, many, rest = f"also {one}", f"also {many}", f", but{rest}" if worse else rest
        return one + rest, many + rest, self._reply(node)

    def _reply(self, node: Node) -> str:
        """Return a clause that names the best reply to a move, or else an empty string."""
        if node.outcome is not None:
            return ": the game ends there"
        if not node.found.line:
            return ""
        reply = clipped(node.position.label(node.found.line[0]))
        if node.role == self._root.role:
            return f", even with {self._mover}'s best next move, {reply}"
        return f": {self._rival} answers {reply}"

    def savings(self) -> Iterator[str]:
        """Yield sentences on the cutoffs that alpha-beta made, and on the nodes that they saved."""
        trace = self._trace
        if not (trace.method.prune and trace.root.children):
            return
        cuts = [node for node in trace.visited if not all(c.finding for c in node.children)]
        most = _MOST_CUTS_IN_AN_EXERCISE if trace.is_numbers else _MOST_CUTS
        for node in sorted(cuts, key=_path)[:most]:
            alpha, beta = (self._captions.limit(node, 1, side) for side in (0, 1))
            skipped = [
                clipped(child.name or child.id) for child in node.in_order if not child.finding
            ]
            which = f"{_series(skipped)} {'is' if len(skipped) == 1 else 'are'}"
            yield f"At {self._reference(node)}, α = {alpha} and β = {beta}, so {which} skipped."
        if len(cuts) > most:
            yield f"The tree has {counted(len(cuts) - most, 'more cut', 'more cuts')}."
        leaves = [node for node in trace.nodes if not node.children]
        unseen = [leaf for leaf in sorted(leaves, key=_path) if not leaf.finding]
        if unseen and trace.is_numbers:
            yield f"It skips {self._leaves(unseen)}."
        saved = len(trace.nodes) - len(trace.visited)
        yield (
            f"Alpha-beta saves {saved:,} of {len(trace.nodes):,} nodes, and looks at "
            f"{sum(1 for leaf in leaves if leaf.finding):,} of "
            f"{counted(len(leaves), 'leaf', 'leaves')}."
        )
        yield from self._conventions(unseen)

    def _conventions(self, unseen: list[Node]) -> Iterator[str]:
        """Yield the convention that the search used, and what each other choice would skip."""
        method = self._trace.method
        yield f"It searches {_convention(method)}."
        turned = method._replace(from_right=not method.from_right)
        tied = method._replace(strict_cuts=not method.strict_cuts)
        side = "right" if turned.from_right else "left"
        for other, how in (turned, f"From the {side}"), (tied, f"With cuts when {tied.cut_test}"):
            if (skipped := self._trace.leaves_skipped_by(other)) is None:
                yield f"{how}, it would need a leaf that is left unknown."
            elif {*skipped} != {*unseen}:
                yield f"{how}, it would skip {self._leaves(sorted(skipped, key=_path))}."

    def _leaves(self, leaves: list[Node]) -> str:
        """Return a phrase for some leaves: by value in a tree of numbers, or else by id."""
        trace = self._trace

        def name(leaf: Node) -> str:
            has_a_number = trace.is_numbers and leaf in trace.leaves
            return written(leaf.outcome or 0) if has_a_number else clipped(leaf.name or leaf.id)

        names = listed([*map(name, leaves)], 60 if trace.is_numbers else _MOST_NAMES, "and")
        return f"the {'leaves' if leaves[1:] else 'leaf'} {names}" if leaves else "nothing"


def _convention(method: Method) -> str:
    return f"from the {'right' if method.from_right else 'left'}, with cuts when {method.cut_test}"


def _path(node: Node) -> list[float]:
    """Return a key that sorts nodes in the order in which a search leaves them."""
    path = [float("inf")]
    while node.parent:
        path.insert(0, -node.index if node.is_from_right else node.index)
        node = node.parent
    return path


def _threats(position: Game[Any]) -> dict[str, Any]:
    """Return the moves, by label, that would win at once if it were the other side's turn."""
    try:
        passed = replace(position, turn=Player(-position.turn))
        return {passed.label(move): move for move in winning_moves(passed)}
    except Exception:  # A game's rules may raise anything in a position that play cannot reach.
        return {}


def _wins_at_once(threat: Any, position: Game[Any], side: int) -> bool:
    """Say whether `side` is to move in a position, and wins at once by playing `threat`."""
    if position.turn != side or position.outcome() is not None or threat not in position.moves():
        return False
    return (position.play(threat).outcome() or 0) * side > 0


def _blocked_threats(chosen: Node) -> list[str]:
    """Return the labels of the opponent's immediate wins that the move to this node prevents.

    A threat counts only if some other move would have allowed it.
    """
    assert chosen.parent
    before, after = chosen.parent.position, chosen.position
    threats = _threats(before)
    goes_on = chosen.outcome is None and after.turn != before.turn
    if not (threats and goes_on) or winning_moves(after):
        return []
    others = [node.position for node in chosen.parent.children]
    return [
        label
        for label, threat in threats.items()
        if any(_wins_at_once(threat, other, -before.turn) for other in others)
    ]


def threats_after(before: Game[Any], after: Game[Any]) -> list[str]:
    """Return the labels of the immediate wins that the move from `before` to `after` threatens.

    A threat counts only if some reply allows it.
    """
    side = before.turn
    if after.turn == side or after.outcome() is not None:
        return []
    return [
        label
        for label, threat in _threats(after).items()
        if any(_wins_at_once(threat, after.play(reply), side) for reply in after.moves())
    ]
