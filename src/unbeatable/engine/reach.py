"""This module says whether the engine can prove every move of a game, or may have to guess.

A built-in game's backend knows that already. A user's game is *within reach* if all its positions
can be listed quickly, since a search that keeps a table then has no more than those to solve.
"""

from contextlib import suppress
from functools import lru_cache
from math import inf
from typing import Any

from unbeatable.engine.backend import backend_for
from unbeatable.engine.blame import blaming_the_game
from unbeatable.engine.budget import Budget, LimitError, SearchLimits
from unbeatable.engine.errors import GameError
from unbeatable.engine.game import Game, is_built_in

_MOST_POSITIONS = 100_000
_MOST_SECONDS = 0.5


def limits_for_a_match(start: Game[Any], limits: SearchLimits) -> SearchLimits:
    """Return the limits on each search in a match. A user's small game loses its default time."""
    is_lifted = limits.may_be_lifted and not is_built_in(start) and _has_few_positions(start)
    return SearchLimits() if is_lifted else limits


def may_guess(start: Game[Any], limits: SearchLimits) -> bool:
    """Say whether the level `unbeatable` may have to move with no proof, in a match from here."""
    limits = limits_for_a_match(start, limits)
    if limits.may_be_lifted and backend_for(start).is_within_reach(start):
        return False
    return limits.depth is not None or limits.seconds < inf


@lru_cache(16)
def _has_few_positions(start: Game[Any]) -> bool:
    """List the positions that can follow this one, and say whether that could be finished.

    The listing gives up as soon as the next ply looks too big, so a large game costs little. A
    mistake in the rules is left for a search to report.
    """
    budget = Budget(_MOST_SECONDS)
    with suppress(LimitError, GameError), blaming_the_game():
        level, seen = [start], {(start.key(), start.turn)}
        while level:
            below = []
            for position in (each for each in level if each.outcome() is None):
                for move in [throw for throw, _ in position._hook_throws()] or position.moves():
                    budget.count()
                    child = position.play(move)
                    if (key := (child.key(), child.turn)) not in seen:
                        seen.add(key)
                        below.append(child)
            if len(seen) + len(below) ** 2 / len(level) > _MOST_POSITIONS:
                return False
            level = below
        return True
    return False
