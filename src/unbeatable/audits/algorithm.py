"""This module tells whether a bot searches and prunes, from the shape of its recursion.

A call that has fewer calls under it than its position has moves has left some out. But a cache may
also spare a call. So only those calls are judged that lie within two plies of the root, or within
three under its first move, and for which few lines can yet have met.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice, pairwise
from math import inf
from typing import Any, NamedTuple

from unbeatable import minimax_search
from unbeatable.audits.bot import Bot
from unbeatable.audits.findings import Algorithm, Visits
from unbeatable.audits.protocol import Script, Shape
from unbeatable.engine.contract import checked_estimate
from unbeatable.engine.game import Game, Player, winning_moves
from unbeatable.trees.textbook import observed

_PROBES = 6
"""The bot is traced in at most this many positions."""

_CANDIDATES = 40
"""Those are chosen from this many positions on each side."""

_MOST_MOVES = 24
"""If a position has more moves than this, the moves under it are not counted."""

_MOST_POSITIONS = 30_000
"""The textbook searches are not counted if one ply of their tree has more positions than this."""

_MOST_PLIES = 50
"""The textbook searches are not counted deeper than this."""

_SURE_WIN = 10**12
"""A win is scored as this, so that it outweighs any estimate."""


Asked = tuple[Game[Any], Script]


class _Widths(NamedTuple):
    """These bound the number of calls under the call for any position at one ply."""

    needed: int
    """A call with fewer than this has surely left a move out."""
    fewest: int
    most: int
    """An unfinished position at that ply has from `fewest` to this many moves."""


def algorithm_of(start: Game[Any], bot: Bot, asked: Iterable[Asked]) -> Algorithm:
    """Trace the bot in some of the positions that it has answered, each with its script.

    A bot may answer without a search in a game's opening, or when a side is about to win.
    """
    if not bot.can_be_traced:
        return Algorithm()
    opening = {start, *map(start.play, start.moves())}
    later = (each for each in asked if each[0] not in opening)
    probes, sights = list(islice(_probes(later), _PROBES)), list[Algorithm]()
    for position, script in probes:
        if (shapes := bot.shapes(position, script)) is None:
            break
        sights += [_sight(shape, position, start) for shape in shapes] or [Algorithm(False)]
        if any(each.prunes for each in sights):
            break
    if sights and not any(each.searches for each in sights):
        # The bot may have made one search at its start, and kept what it found.
        earlier = bot.earlier_shapes(*probes[0])
        sights += [_sight(shape, position, start) for position, shape in earlier or ()]
        sights += [Algorithm()] if earlier is None or bot.may_work_unseen else []
    if not (searching := [each for each in sights if each.searches]):
        is_sure = sights and all(each.searches is False for each in sights)
        return Algorithm(False, False) if is_sure else Algorithm()
    pruning, judged = [each for each in searching if each.prunes], {s.prunes for s in searching}
    prunes = True if pruning else False if judged == {False} else None
    return Algorithm(True, prunes, (pruning or searching)[0].visits)


def _probes(asked: Iterable[Asked]) -> Iterator[Asked]:
    """Yield the positions that suit a trace best, with the sides in turn."""
    by_side: dict[int, list[Asked]] = {side: [] for side in Player}
    for each in sorted(asked, key=lambda each: -len(list(each[0].moves()))):
        if len(own := by_side[each[0].turn]) < _CANDIDATES and _is_quiet(each[0]):
            own.append(each)
    for own in by_side.values():
        own.sort(key=lambda each: _uncertainty(each[0]))
    for rank in range(_PROBES):
        yield from (own[rank] for own in by_side.values() if rank < len(own))


@lru_cache(2_000)
def _is_quiet(position: Game[Any]) -> bool:
    """Say whether the mover has a choice and no win at once, and seems to face no such threat."""
    moves = list(position.moves())
    if len(moves) < 2 or winning_moves(position):
        return False
    return not any(winning_moves(position.play(move)) for move in moves[:2])


def _uncertainty(position: Game[Any]) -> float:
    """Return the share of a call's width that a search without pruning may or may not have."""
    limits = _widths(position)
    return sum(1 - each.needed / each.most for each in limits) if limits else inf


@lru_cache(500)
def _widths(position: Game[Any]) -> list[_Widths]:
    """Return the widths that the calls for the positions 0, 1 and 2 plies on may have.

    The list is empty if the game ends too soon, or has too many moves to count.
    """
    families, found = [[position]], list[_Widths]()
    while len(found) < 3:
        going = [[each for each in family if each.outcome() is None] for family in families]
        sizes = [len(list(each.moves())) for family in going for each in family]
        if not sizes or max(sizes) > _MOST_MOVES:
            return []
        broods = [[list(map(p.play, p.moves())) for p in family] for family in going]
        needed = min(count for family in broods for count in _needed(family))
        found.append(_Widths(needed, min(sizes), max(sizes)))
        families = [children for family in broods for children in family]
    return found


def _needed(broods: list[list[Game[Any]]]) -> Iterator[int]:
    """Yield how many of each sibling's children a search without pruning must call itself for.

    It may score a finished game with no call, and a cache may know a position or its mirror image.
    """
    keys = [[each.key() for each in brood if each.outcome() is None] for brood in broods]
    parents = Counter(key for own in keys for key in {*own})
    return (sum(parents[key] == 1 for key in {*own}) for own in keys)


def _sight(shape: Shape, position: Game[Any], start: Game[Any]) -> Algorithm:
    """Return what one recursion shows, by comparing its calls with a position's moves."""
    counts, height = _widths(position), max(shape.heights)
    branches = max([*shape.tops, *shape.second, *shape.third, 0]) > 1
    if not branches:  # A function that only tries again, as after a taken cell, does not go deep.
        return Algorithm(None if height > 2 else False)
    # A sort or a flood fill also branches, but not into as many calls as there are moves.
    moves, most = len(list(position.moves())), len(list(start.moves()))
    has_a_call_for_each_move = moves >= min(3, most) and (
        moves in shape.tops or not len(shape.heights) % moves
    )
    if not counts:
        is_deep = height > 2 or len(shape.heights) > 2
        return Algorithm(True if is_deep and has_a_call_for_each_move else None)
    # The outermost calls are either for the position itself, or else one for each of its moves.
    deepens = shape.heights[0] <= 2 and all(a < b for a, b in pairwise(shape.heights))
    is_for_each_move = len(shape.heights) > 1 and not deepens and max(shape.tops) <= counts[1].most
    levels = [shape.tops, shape.second, shape.third]
    calls = [
        (width, count)
        for level, count in zip(levels, counts[is_for_each_move:], strict=False)
        for width in level
        if width
    ]
    is_full = any(count.fewest <= width <= count.most for width, count in calls)
    if not is_full or any(width > count.most for width, count in calls):
        return Algorithm(True if height > 2 and has_a_call_for_each_move else None)
    if not has_a_call_for_each_move and max(width for width, _ in calls) < 3:
        return Algorithm()
    visited = shape.calls + is_for_each_move if shape.is_whole else None
    visits = _visits(position, height + is_for_each_move, visited) if visited else None
    if any(width < count.needed for width, count in calls):
        return Algorithm(True, True, visits)
    has_every_move = not is_for_each_move or len(shape.heights) >= counts[0].fewest or not visited
    is_plain = all(width == count.most for width, count in calls) and has_every_move
    return Algorithm(
        True, False if is_plain or (visits and visited == visits.plain) else None, visits
    )


def _visits(position: Game[Any], plies: int, visited: int) -> Visits | None:
    counts = _textbook_counts(position, plies) if plies <= _MOST_PLIES else None
    return Visits(position, plies, visited, *counts) if counts else None


@lru_cache(200)
def _textbook_counts(position: Game[Any], plies: int) -> tuple[int, int] | None:
    """Return how many positions plain minimax and alpha-beta visit, to a depth."""
    level, plain = Counter([position]), 1
    for _ in range(plies):
        if len(level) > _MOST_POSITIONS:
            return None
        last, level = level, Counter()
        for each, ways in last.items():
            for move in each.moves() if each.outcome() is None else ():
                level[each.play(move)] += ways
        plain += level.total()
    seen: list[object] = []
    observed(minimax_search.alpha_beta, lambda *_: seen.append(None))(_Cut(position, plies))
    return plain, len(seen)


@dataclass(frozen=True)
class _Cut:
    """This is a position in a game that ends after some more plies, with the estimate as score."""

    position: Game[Any]
    plies: int

    @property
    def turn(self) -> Player:
        return self.position.turn

    def outcome(self) -> float | None:
        if (outcome := self.position.outcome()) is not None:
            return outcome * _SURE_WIN
        return None if self.plies else checked_estimate(self.position) * self.turn

    def moves(self) -> Sequence[Any]:
        return list(self.position.moves())

    def play(self, move: Any) -> "_Cut":
        return _Cut(self.position.play(move), self.plies - 1)
