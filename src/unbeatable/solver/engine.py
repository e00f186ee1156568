"""The computer player."""

from contextlib import suppress
from functools import partial
from random import Random
from typing import Literal

from unbeatable.core.budget import LimitError
from unbeatable.core.errors import InputError
from unbeatable.core.game import Game, Move
from unbeatable.core.limits import DEFAULT_MEMORY, checked_depth, checked_time
from unbeatable.core.rank import DRAW, rank
from unbeatable.core.rules import check_unfinished
from unbeatable.core.tactical import Tactical
from unbeatable.core.words import quoted
from unbeatable.search.proof import MoveProof, Proof
from unbeatable.solver.analysis import Analysis
from unbeatable.solver.analyst import Analyst

Level = Literal["easy", "medium", "unbeatable"]

SIGHT: dict[Level, int | None] = {"easy": 1, "medium": 3, "unbeatable": None}
"""How many plies ahead each level looks."""

DEFAULT_TIME = 1.0

_SHORTLIST = 9
"""The weaker levels choose among this many of the game's likeliest moves."""

_PACES_FOR_STYLE = 25
"""The work spent on choosing among moves that are equally good. It is counted in nodes, not
seconds, so that a seed gives the same game on any machine."""


class Engine:
    """Chooses moves, at random among those that it finds equally good.

    At the level `unbeatable` it plays perfectly wherever it can solve the position in `time`
    seconds (None for no limit) and `depth` plies, and otherwise plays its best move so far.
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
    ) -> None:
        self._level = checked_level(level)
        checked_time(time)
        self._random = Random(seed)
        self._time = time
        self._depth = checked_depth(depth)
        self._analyst = Analyst(memory, threads)

    def choices(self, position: Game[Move]) -> list[Move]:
        """Every move that the engine may make here."""
        job = partial(choices, level=self._level)
        return self._analyst.work(job, position, self._time, self._depth)

    def choose(self, position: Game[Move]) -> Move:
        return self._random.choice(self.choices(position))


def checked_level(level: str) -> Level:
    for known in SIGHT:
        if str(level).lower() == known:
            return known
    raise InputError(f"there is no level {quoted(level)}; choose {', '.join(SIGHT)}")


def choices(analysis: Analysis[Move], level: Level) -> list[Move]:
    """The moves that a level may make. What it finds on the way is left in `analysis`."""
    position, sight = analysis.position, SIGHT[level]
    check_unfinished(position)
    if sight is None:
        return _perfect_moves(analysis)
    sight = min(sight, analysis.depth or sight)
    if analysis.proof.prover.max_score > 1 or isinstance(position, Tactical):
        return _greedy_moves(analysis, sight)
    return _short_sighted_moves(analysis.proof, sight)


def _perfect_moves(analysis: Analysis[Move]) -> list[Move]:
    proof = analysis.proof
    if not analysis.find_outcome():
        return [analysis.estimate.line[0]]
    options: list[MoveProof[Move]] = []
    with suppress(LimitError):
        analysis.refine([proof])
        with proof.budget.ration(_PACES_FOR_STYLE * proof.prover.pace):
            for option in proof.after(proof.position.moves()):
                if option.reaches(proof.low):
                    options.append(option)
            if proof.low == DRAW and len(options) > 1:
                options = _most_treacherous(options)
    return [option.move for option in options] or [proof.move]


def _most_treacherous(draws: list[MoveProof[Move]]) -> list[MoveProof[Move]]:
    """The drawing moves after which the opponent has the most replies that lose."""
    traps = dict.fromkeys((draw.reply for draw in draws), 0)
    for reply in dict.fromkeys(draw.reply for draw in draws if draw.sign < 0):
        if not reply.finished:
            answers = reply.after(reply.position.moves())
            traps[reply] = sum(not answer.reaches(DRAW) for answer in answers)
    most = max(traps.values())
    return [draw for draw in draws if traps[draw.reply] == most]


def _greedy_moves(analysis: Analysis[Move], sight: int) -> list[Move]:
    """The moves that leave the best estimate, where a game is about gains more than threats."""
    position, found = analysis.position, [analysis.proof.move]
    deepening = analysis.searches.deepening(position)
    with suppress(LimitError):
        for plies in range(1, sight + 1):
            found = deepening.best_moves(position, plies, analysis.budget)
    return found


def _short_sighted_moves(proof: Proof[Move], sight: int) -> list[Move]:
    """The moves that win soonest within sight, or else those that don't lose within it."""
    position = proof.position
    likeliest, legal = list(position.candidates()), list(position.moves())
    if len(likeliest) < len(legal):
        likeliest += [move for move in legal if move not in likeliest]
    found: list[Move] = []
    with suppress(LimitError):
        wins = [rank(1, plies) for plies in range(1, sight + 1)]
        escapes = [rank(-1, plies + 1) for plies in range(sight, -1, -1)]
        target = next(filter(proof.reaches, wins + escapes))
        for option in proof.after(likeliest):
            if option.reaches(target):
                found.append(option.move)
            if len(found) == _SHORTLIST:
                break
    return found or [proof.move]
