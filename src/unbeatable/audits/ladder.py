"""The ladder is the fixed set of opponents that measure a bot's strength in a big game.

No opponent has a clock or a book, and every game has its own seed. So a bot meets the same moves on
any machine, however busy.
"""

from functools import cache
from math import log
from random import Random
from statistics import fmean
from typing import Any, NamedTuple

from unbeatable.audits.limits import LONGEST_GAME
from unbeatable.audits.matches import Chooser, engine_player, play_game, random_player
from unbeatable.engine.backend import backend_for
from unbeatable.engine.budget import SearchLimits
from unbeatable.engine.game import Game, is_built_in
from unbeatable.engine.match import Match
from unbeatable.engine.opponent import Level
from unbeatable.engine.solver import Solver
from unbeatable.engine.words import in_plies

GAMES_ON_A_SIDE = 3
"""A bot plays this many games on each side against each opponent."""

TABLE_MEGABYTES = 16
"""Each opponent's tables may take this much memory."""

_KERNEL_LEAVES, _PYTHON_LEAVES = 1_000_000, 1_000
"""A search to the horizon may have about this many leaves, in a kernel and in plain Python."""

_NEAREST, _FURTHEST = 4, 14
"""The horizon is always between these numbers of plies."""


class Rung(NamedTuple):
    """A rung is one opponent, which is the engine at a level and with a limit on its depth."""

    name: str
    level: Level
    depth: int

    def player(self) -> Chooser:
        """Return the opponent for one game. It opens at random, so that its games differ."""
        solver = Solver(memory=TABLE_MEGABYTES, threads=1)
        engine = engine_player(self.level, solver, SearchLimits(None, self.depth))
        opening = [random_player]

        def choose(match: Match[Any], random: Random) -> Any:
            return (opening.pop() if opening else engine)(match, random)

        return choose


def ladder_for(start: Game[Any]) -> list[Rung]:
    """Return the opponents for a game, the weakest first.

    The first three only look for wins and threats. The others also use the game's estimate.
    """
    deepest = min(6, horizon_of(start) - 2)
    watchers = [Rung(f"tactics to {in_plies(depth)}", "medium", depth) for depth in (1, 2, 3)]
    depths = sorted({1, deepest // 2, deepest})
    return watchers + [Rung(f"search to {in_plies(each)}", "unbeatable", each) for each in depths]


@cache
def horizon_of(start: Game[Any]) -> int:
    """Return how many plies the solver can afford to look ahead in each of many positions.

    Alpha-beta sees about b ** (d / 2) leaves at depth d, where b is the usual number of moves.
    """
    games = (play_game(start, [random_player] * 2, Random(n), LONGEST_GAME) for n in range(4))
    moves = fmean(len(list(p.moves())) for game in games for p, _ in game.match.turns())
    has_a_kernel = is_built_in(start) and backend_for(start).is_compiled(start)
    leaves = _KERNEL_LEAVES if has_a_kernel else _PYTHON_LEAVES
    return max(_NEAREST, min(_FURTHEST, int(2 * log(leaves) / log(max(2, moves)))))
