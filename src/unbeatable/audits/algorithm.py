"""This module tells whether a bot searches and prunes, from the shape of its recursion.

A call that has fewer calls under it than its position has moves has left some out. But a cache may
also spare a call. So only the calls are judged that no cache can have spared: those within two
plies of the root, and within three under its first move, where no two lines can yet have met.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice, pairwise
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

_FEWEST_MOVES, _MOST_MOVES = 4, 40
"""Fewer moves than this leave little to prune. With more, the moves below are not counted."""

_MOST_POSITIONS = 30_000
"""The textbook searches are not counted if one ply of their tree has more positions than this."""

_MOST_PLIES = 50

_SURE_WIN = 10**12


class _Sight(NamedTuple):
    """A sight is what one recursion showed in one position. None stands for no certain sign."""

    searches: bool | None
    prunes: bool | None = None
    visits: Visits | None = None


def algorithm_of(
    start: Game[Any], bot: Bot, asked: Iterable[tuple[Game[Any], Script]]
) -> Algorithm:
    """Trace the bot in some of the positions that it has answered, each with its script.

    A bot may answer without a search in a game's opening, or when a side is about to win.
    """
    if not bot.can_be_traced:
        return Algorithm()
    opening = {start, *map(start.play, start.moves())}
    later = (each for each in asked if each[0] not in opening)
    probes, sights = list(islice(_probes(later), _PROBES)), list[_Sight]()
    for position, script in probes:
        if (shapes := bot.shapes(position, script)) is None:
            break
        sights += [_sight(shape, position) for shape in shapes] or [_Sight(False)]
        if any(each.prunes for each in sights):
            break
    if sights and not any(each.searches for each in sights):
        # The bot may have made one search at its start, and kept what it found.
        earlier = bot.earlier_shapes(*probes[0])
        sights += [_sight(shape, position) for position, shape in earlier or ()]
        sights += [_Sight(None)] if earlier is None or bot.may_work_unseen else []
    if not (searching := [each for each in sights if each.searches]):
        is_sure = sights and all(each.searches is False for each in sights)
        return Algorithm(False, False) if is_sure else Algorithm()
    pruning, judged = [each for each in searching if each.prunes], {s.prunes for s in searching}
    prunes = True if pruning else False if judged == {False} else None
    return Algorithm(True, prunes, (pruning or searching)[0].visits)


def _probes(asked: Iterable[tuple[Game[Any], Script]]) -> Iterator[tuple[Game[Any], Script]]:
    """Yield the quiet positions that suit a trace best, with the sides in turn."""
    by_side: dict[int, list[tuple[Game[Any], Script]]] = {side: [] for side in Player}
    for position, script in asked:
        if len(own := by_side[position.turn]) < 4 * _PROBES and _is_quiet(position):
            own.append((position, script))
    for own in by_side.values():
        own.sort(key=lambda each: not _is_even(each[0]))
    for rank in range(_PROBES):
        yield from (own[rank] for own in by_side.values() if rank < len(own))


@lru_cache(2_000)
def _is_quiet(position: Game[Any]) -> bool:
    moves = list(position.moves())
    if len(moves) < _FEWEST_MOVES or winning_moves(position):
        return False
    return not any(winning_moves(position.play(move)) for move in moves[:2])


def _is_even(position: Game[Any]) -> bool:
    """Say whether all positions at the same one of the first plies have as many moves."""
    counts = _move_counts(position)
    return bool(counts) and all(fewest == most for fewest, most in counts)


@lru_cache(500)
def _move_counts(position: Game[Any]) -> list[tuple[int, int]]:
    """Return the fewest and the most moves of an unfinished position, after 0, 1 and 2 plies."""
    level, counts = {position}, list[tuple[int, int]]()
    while len(counts) < 3:
        moves = {each: list(each.moves()) for each in level if each.outcome() is None}
        sizes = [len(each) for each in moves.values()]
        if not sizes or max(sizes) > _MOST_MOVES:
            return []
        counts.append((min(sizes), max(sizes)))
        level = {each.play(move) for each in moves for move in moves[each] if len(counts) < 3}
    return counts


def _sight(shape: Shape, position: Game[Any]) -> _Sight:
    counts, height = _move_counts(position), max(shape.heights)
    branches = max([*shape.tops, *shape.second, *shape.third, 0]) > 1
    if not branches:  # A function that only tries again, as after a taken cell, does not go deep.
        return _Sight(None if height > 2 else False)
    if not counts:
        return _Sight(True if height > 2 or len(shape.heights) > 2 else None)
    # The outermost calls are either for the position itself, or else one for each of its moves.
    deepens = shape.heights[0] <= 2 and all(a < b for a, b in pairwise(shape.heights))
    is_for_each_move = len(shape.heights) > 1 and not deepens and max(shape.tops) <= counts[1][1]
    levels = [shape.tops, shape.second, shape.third]
    calls = [
        (width, *count)
        for level, count in zip(levels, counts[is_for_each_move:], strict=False)
        for width in level
        if width
    ]
    is_full = any(fewest <= width <= most for width, fewest, most in calls)
    if not is_full or any(width > most for width, _, most in calls):
        return _Sight(True if height > 2 else None)
    visited = shape.calls + is_for_each_move if shape.is_whole else None
    visits = _visits(position, height + is_for_each_move, visited) if visited else None
    if any(width < fewest for width, fewest, _ in calls):
        return _Sight(True, True, visits)
    has_every_move = not is_for_each_move or len(shape.heights) >= counts[0][0] or not visited
    is_plain = all(width == most for width, _, most in calls) and has_every_move
    return _Sight(True, False if is_plain or (visits and visited == visits.plain) else None, visits)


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
