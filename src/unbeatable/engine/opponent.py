"""`Engine` is the computer player. Its level says how far ahead it looks."""

from dataclasses import dataclass
from random import Random
from typing import Generic, Literal

from unbeatable.engine.budget import DEFAULT_MEMORY, SearchLimits
from unbeatable.engine.chance import awaits_throw
from unbeatable.engine.errors import InputError
from unbeatable.engine.game import Game, Move, check_unfinished
from unbeatable.engine.request import Request
from unbeatable.engine.result import Result
from unbeatable.engine.solver import Solver, solver_for_play
from unbeatable.engine.words import quoted

Level = Literal["easy", "medium", "unbeatable"]

LOOKAHEAD: dict[Level, int | None] = {"easy": 1, "medium": 3, "unbeatable": None}
"""Each level looks this many plies ahead. None stands for no limit."""

EngineTime = float | Literal["auto"] | None
"""The engine's time is a number of seconds, None for no limit, or "auto" for its default."""

DEFAULT_TIME = 1.0
"""By default the engine has this many seconds for a move, where a proof is not within reach."""


@dataclass(frozen=True)
class Decision(Generic[Move]):
    """A `Decision` is the engine's move, together with what the engine knows about it."""

    move: Move
    exact: bool
    """This is true if it is proved that no move has a better outcome, and false for a guess."""
    result: Result[Move]
    """The engine found this out about the position. Its move may be another that is as good."""


@dataclass(frozen=True)
class Choices(Generic[Move]):
    """`Choices` holds the moves that a level finds equally good, and what it found on the way."""

    level: Level
    moves: list[Move]
    result: Result[Move]

    def pick(self, random: Random) -> Decision[Move]:
        """Choose one of the moves at random. Only the level `unbeatable` proves its move."""
        is_proved = self.level == "unbeatable" and self.result.exact
        return Decision(random.choice(self.moves), is_proved, self.result)


class Engine:
    """An engine chooses moves, at random among those that it finds equally good.

    At the level `unbeatable` it searches until it has a proof, in the games that are known to be
    within reach. Elsewhere it has one second, and then plays its best guess. A `time` in seconds
    (None for no limit) or a `depth` in plies holds in any game. With `book`, it looks in the
    opening books that come with the package. Threads that share an engine take turns.
    """

    def __init__(
        self,
        level: Level = "unbeatable",
        *,
        seed: int | None = None,
        time: EngineTime = "auto",
        depth: int | None = None,
        memory: float = DEFAULT_MEMORY,
        threads: int | None = None,
        book: bool = True,
    ) -> None:
        self._level = checked_level(level)
        self._limits = engine_limits(time, depth)
        self._random = Random(seed)
        self._solver = solver_for_play(memory, threads, book)

    def choose(self, position: Game[Move]) -> Move:
        """Return one of the moves in `choices`, at random."""
        return self.decide(position).move

    def decide(self, position: Game[Move]) -> Decision[Move]:
        """Choose a move as `choose` does, and also say whether it is proved or is a guess."""
        return choices_of(self._solver, position, self._level, self._limits).pick(self._random)

    def choices(self, position: Game[Move]) -> list[Move]:
        """Return every move that the engine may make in this position."""
        return choices_of(self._solver, position, self._level, self._limits).moves


def engine_limits(time: EngineTime = "auto", depth: int | None = None) -> SearchLimits:
    """Return the limits on one of the engine's moves, from the time and depth that a user gave."""
    if time == "auto":
        return SearchLimits(DEFAULT_TIME, depth, is_default_time=True)
    return SearchLimits(time, depth)


def checked_level(level: str) -> Level:
    """Return the level with this name, in upper or lower case, or raise `InputError`."""
    for known in LOOKAHEAD:
        if str(level).lower() == known:
            return known
    raise InputError(f"there is no level {quoted(str(level))}; choose {', '.join(LOOKAHEAD)}")


def choices_of(
    solver: Solver, position: Game[Move], level: Level, limits: SearchLimits
) -> Choices[Move]:
    """Search a position for the moves that an engine of this level may make."""

    def choose(request: Request[Move]) -> Choices[Move]:
        check_unfinished(position)
        if awaits_throw(position):
            raise InputError(f"in {position} a throw comes next, and no player's move")
        plies = LOOKAHEAD[level]
        moves = request.best_moves() if plies is None else request.short_sighted_moves(plies)
        return Choices(level, moves, request.result())

    return solver._run(position, limits, choose)
