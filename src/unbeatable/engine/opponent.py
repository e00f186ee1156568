"""The computer player, and how each of its levels chooses a move."""

from contextlib import suppress
from math import inf
from random import Random
from typing import Any, Literal

from unbeatable.engine.backend import backend_type
from unbeatable.engine.budget import (
    DEFAULT_MEMORY,
    Budget,
    LimitError,
    UnaskedTime,
    checked_depth,
    checked_time,
)
from unbeatable.engine.chance import awaits_throw, has_chance
from unbeatable.engine.errors import InputError
from unbeatable.engine.game import Game, Move, check_unfinished
from unbeatable.engine.proof_request import Analysis
from unbeatable.engine.rank import DRAW, rank
from unbeatable.engine.result import Result
from unbeatable.engine.search.bounds import MoveBounds
from unbeatable.engine.solver import Solver, solver_for_play
from unbeatable.engine.words import quoted

Level = Literal["easy", "medium", "unbeatable"]

LOOKAHEAD: dict[Level, int | None] = {"easy": 1, "medium": 3, "unbeatable": None}
"""How many plies ahead each level looks."""

DEFAULT_TIME = UnaskedTime(1.0)

_SHORTLIST = 9
"""A weaker level chooses among the first so many moves that it finds good enough."""

_UNITS_FOR_TIES = 25
"""The work spent on choosing among equally good moves, in the prover's `node_unit`s.

It is counted in nodes, not seconds, so that a seed gives the same game on any machine.
"""


class Engine:
    """Chooses moves, at random among those that it finds equally good.

    At the level `unbeatable` it searches until it has a proof, in the games that are known to be
    within reach. Elsewhere it has a second, and then plays its best guess. A `time` in seconds
    (None for no limit) or a `depth` in plies holds in any game. With `book`, it looks in the
    opening books that come with the package. Threads that share one take turns.
    """

    def __init__(
        self,
        level: Level = "unbeatable",
        *,
        seed: int | None = None,
        time: float | None = DEFAULT_TIME,
        depth: int | None = None,
        memory: float = DEFAULT_MEMORY,
        threads: int | None = None,
        book: bool = True,
    ) -> None:
        self._level = checked_level(level)
        checked_time(time)
        self._random = Random(seed)
        self._time = time
        self._depth = checked_depth(depth)
        self._solver = solver_for_play(memory, threads, book)

    def choices(self, position: Game[Move]) -> list[Move]:
        """Every move that the engine may make here."""
        with self._solver._turns:
            moves, _ = choose_moves(self._solver, position, self._level, self._time, self._depth)
        return moves

    def choose(self, position: Game[Move]) -> Move:
        """One of `choices`, at random."""
        return self._random.choice(self.choices(position))


def may_guess(position: Game[Any], time: float, depth: int | None = None) -> bool:
    """Whether the level `unbeatable` may have to move with no proof, from this position on."""
    is_within_reach = backend_type(position)(position.max_score, 0).is_within_reach(position)
    return depth is not None or not (
        time == inf or (isinstance(time, UnaskedTime) and is_within_reach)
    )


def checked_level(level: str) -> Level:
    """The level with this name, in any case."""
    for known in LOOKAHEAD:
        if str(level).lower() == known:
            return known
    raise InputError(f"there is no level {quoted(level)}; choose {', '.join(LOOKAHEAD)}")


def choose_moves(
    solver: Solver, position: Game[Move], level: Level, time: float | None, depth: int | None
) -> tuple[list[Move], Result[Move]]:
    """The moves that a level may make, and what it found out about the position on the way."""
    budget, lookahead = Budget(time), LOOKAHEAD[level]
    if has_chance(position):
        with solver._expectation(position, budget, depth) as expectation:
            check_unfinished(position)
            if awaits_throw(position):
                raise InputError(f"in {position} a throw comes next, and no player's move")
            if lookahead:
                return expectation.greedy_moves(lookahead), expectation.result()
            expectation.find()
            return expectation.best_moves(), expectation.result()
    while True:
        with solver._analysis(position, budget, depth) as analysis:
            check_unfinished(position)
            if lookahead is None:
                return _best_moves(analysis), analysis.result()
            find = _greedy_moves if analysis.backend.plays_by_estimate() else _short_sighted_moves
            return find(analysis, min(lookahead, depth or lookahead)), analysis.result()


def _best_moves(analysis: Analysis[Move]) -> list[Move]:
    """The moves that are proved best, or the estimate's move if the outcome is not proved."""
    prover, bounds, budget = analysis.prover, analysis.bounds, analysis.budget
    if not analysis.find_outcome():
        return [analysis.estimate.line[0]]
    options: list[MoveBounds[Move]] = []
    analysis.spare_units = _UNITS_FOR_TIES
    with suppress(LimitError):
        analysis.refine([bounds])
        if prover.ignores_margins and bounds.low < DRAW:  # Another move might lose by more.
            return [bounds.move]
        with budget.limit_nodes(_UNITS_FOR_TIES * prover.node_unit):
            for option in bounds.after(analysis.position.moves()):
                if prover.move_reaches(option, bounds.low, budget):
                    options.append(option)
            if bounds.low == DRAW and len(options) > 1:
                options = _with_most_traps(options, analysis)
    return [option.move for option in options] or [bounds.move]


def _with_most_traps(
    draws: list[MoveBounds[Move]], analysis: Analysis[Move]
) -> list[MoveBounds[Move]]:
    """The drawing moves after which the opponent has the most replies that lose."""
    prover, budget = analysis.prover, analysis.budget
    traps = dict.fromkeys((draw.reply for draw in draws), 0)
    for reply in dict.fromkeys(draw.reply for draw in draws if draw.sign < 0):
        if not reply.finished:
            answers = reply.after(reply.position.moves())
            traps[reply] = sum(not prover.move_reaches(each, DRAW, budget) for each in answers)
    most = max(traps.values())
    return [draw for draw in draws if traps[draw.reply] == most]


def _greedy_moves(analysis: Analysis[Move], lookahead: int) -> list[Move]:
    """The moves that leave the best estimate, where a game is about gains more than threats."""
    position, found = analysis.position, [analysis.bounds.move]
    deepening = analysis.backend.deepening(position)
    with suppress(LimitError):
        for plies in range(1, lookahead + 1):
            found = deepening.best_moves(position, plies, analysis.budget)
    return found


def _short_sighted_moves(analysis: Analysis[Move], lookahead: int) -> list[Move]:
    """The moves that win soonest within so many plies, or else those that don't lose in them."""
    prover, bounds, budget = analysis.prover, analysis.bounds, analysis.budget
    likeliest, legal = list(analysis.position.candidates()), list(analysis.position.moves())
    if len(likeliest) < len(legal):
        likeliest += [move for move in legal if move not in likeliest]
    found: list[Move] = []
    with suppress(LimitError):
        wins = [rank(1, plies) for plies in range(1, lookahead + 1)]
        escapes = [rank(-1, plies + 1) for plies in range(lookahead, -1, -1)]
        target = next(each for each in wins + escapes if prover.reaches(bounds, each, budget))
        for option in bounds.after(likeliest):
            if prover.move_reaches(option, target, budget):
                found.append(option.move)
            if len(found) == _SHORTLIST:
                break
    return found or [bounds.move]
