"""The computer player."""

from contextlib import suppress
from random import Random
from typing import Literal

from unbeatable.core.budget import DEFAULT_MEMORY, OutOfTimeError, checked_time
from unbeatable.core.errors import InputError, quoted
from unbeatable.core.game import Game, Move
from unbeatable.core.rank import DRAW, rank
from unbeatable.search.lookahead import rank_in_sight
from unbeatable.search.proof import Goal, MoveProof, Proof, settle
from unbeatable.solver.solver import Solver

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
    seconds (None for no limit), and otherwise plays its best move so far.
    """

    def __init__(
        self,
        level: Level = "unbeatable",
        *,
        seed: int | None = None,
        time: float | None = DEFAULT_TIME,
        memory: float = DEFAULT_MEMORY,
    ) -> None:
        if level not in SIGHT:
            raise InputError(f"there is no level {quoted(level)}; choose {', '.join(SIGHT)}")
        checked_time(time)
        self._level = level
        self._random = Random(seed)
        self._time = time
        self._solver = Solver(memory)

    def choices(self, position: Game[Move]) -> list[Move]:
        """Every move that the engine may make here."""
        return choices(self._solver.begin(position, self._time), self._level)

    def choose(self, position: Game[Move]) -> Move:
        return self._random.choice(self.choices(position))


def choices(proof: Proof[Move], level: Level) -> list[Move]:
    """The moves that a level may make. What it proves on the way is left in `proof`."""
    if proof.finished:
        raise InputError(f"there is no move to choose: the game {proof.position} is over")
    sight = SIGHT[level]
    return _perfect_moves(proof) if sight is None else _short_sighted_moves(proof, sight)


def _perfect_moves(proof: Proof[Move]) -> list[Move]:
    options: list[MoveProof[Move]] = []
    with suppress(OutOfTimeError):
        settle([proof], Goal.RANK)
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


def _short_sighted_moves(proof: Proof[Move], sight: int) -> list[Move]:
    """The moves that win soonest within sight, or else those that don't lose within it."""
    position = proof.position
    likeliest = list(position.candidates())
    likeliest += [move for move in position.moves() if move not in likeliest]
    found: list[Move] = []
    with suppress(OutOfTimeError):
        if position.max_score > 1:
            # No one target stands for "a win by any margin, soon", so a prover can't be asked.
            seen = [rank_in_sight(position, move, sight, proof.budget) for move in likeliest]
            best = max(seen, default=DRAW)
            return [move for move, value in zip(likeliest, seen, strict=True) if value == best]
        wins = [rank(1, plies) for plies in range(1, sight + 1)]
        escapes = [rank(-1, plies + 1) for plies in range(sight, -1, -1)]
        target = next(filter(proof.reaches, wins + escapes))
        for option in proof.after(likeliest):
            if option.reaches(target):
                found.append(option.move)
            if len(found) == _SHORTLIST:
                break
    return found or [proof.move]
