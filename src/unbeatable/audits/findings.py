"""What an audit finds. Moves are in the game's notation."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Literal, NamedTuple

from unbeatable.engine.game import Game
from unbeatable.engine.result import Outcome

Verdict = Literal["beatable", "faulty", "unproven", "unbeatable"]
Method = Literal["program", "function", "protocol"]
FaultKind = Literal["crash", "illegal", "timeout", "memory", "load", "unclear"]

NEEDS_A_LOOK = "needs a look"
"""The result where it is unclear which file is the bot, or how to call it."""

NO_DEPTH = "has no depth in its score"
"""The cause of slow wins."""

_WORST_FIRST: tuple[Verdict, ...] = ("beatable", "faulty", "unproven", "unbeatable")


@dataclass(frozen=True)
class Fault:
    """Why a bot gave no move."""

    kind: FaultKind
    message: str
    traceback: str = ""
    position: Game[Any] | None = None
    """None if the bot could not be loaded."""
    passed: str = ""
    """The position as the bot was given it."""


class NoBotError(Exception):
    """This is raised for a bot that can't be asked for any move."""

    def __init__(self, fault: Fault) -> None:
        super().__init__(f"{fault.message}\n{fault.traceback}".strip())
        self.fault = fault


@dataclass(frozen=True)
class Mistake:
    """A move that is worse than the best."""

    position: Game[Any]
    played: str
    best: str
    alternatives: tuple[str, ...]
    """The other moves that are as good as `best`."""
    outcome: Outcome
    """What `best` leads to for the bot."""
    plies: int | None
    """To the end after `best`, with that move counted."""
    passed: str = ""


@dataclass(frozen=True)
class Cause:
    """A likely reason for a bot's mistakes."""

    name: str
    evidence: str
    advice: str = ""


@dataclass(frozen=True)
class RuleError:
    """A function of a CS50 module that disagrees with the rules."""

    function: str
    positions: int
    """In how many positions it does."""
    position: str
    """The first of them."""
    message: str


@dataclass(frozen=True)
class Suspect:
    """The deepest of a bot's own calls that is wrong, though all the calls under it are right."""

    file: str
    function: str
    line: int
    position: str
    """The board of that call. A faulty search may reach one that no game can."""
    returned: str
    expected: str


class Student(NamedTuple):
    name: str
    id: str
    late: bool | None
    """None if the export does not say."""
    platform: str


class Suspicion(NamedTuple):
    """A suspicion is what a trace of a bot's calls showed."""

    suspect: Suspect | None
    reason: str
    """If no call is singled out, this says why."""
    code: Sequence[str] = ()
    """These are the lines of the suspect's function."""
    first_line: int = 0
    """This is the number of the first of those lines."""
    search: Sequence[Sequence[str]] = ()
    """Each row has a move of the search, the bot's score for it, the truth and a remark."""
    has_searched: bool = False
    """This is true if the trace showed a recursive search."""

    def as_list(self) -> list[Any]:
        return [self.suspect and asdict(self.suspect), *self[1:]]

    @classmethod
    def read(cls, data: Sequence[Any] | None) -> "Suspicion | None":
        """Do the reverse of `as_list`."""
        return cls(data[0] and Suspect(**data[0]), *data[1:]) if data else None


class Score(NamedTuple):
    criterion: str
    points: float
    out_of: float


class Scores(NamedTuple):
    """A bot's mark by a rubric."""

    title: str
    out_of: float
    parts: Sequence[Score]
    """For each criterion that applies to it. There are none if it gets no mark."""

    @property
    def points(self) -> float | None:
        return round(sum(part.points for part in self.parts), 2) if self.parts else None


TOO_SLOW = Suspicion(None, "that move takes too long, or too much memory, to trace")


@dataclass(frozen=True, kw_only=True)
class Side:
    """How a bot plays one side."""

    verdict: Verdict
    positions: int = 0
    """In how many positions the bot was asked for a move."""
    shortest_loss: tuple[str, ...] | None = None
    mistake: Mistake | None = None
    """The move that threw that game away; None if the side is lost from the start."""
    missed_wins: int = 0
    """In how many positions it may let a forced win go."""
    slow_wins: int = 0
    """In how many others it may keep the win, but put it off."""
    missed_win: Mistake | None = None
    slow_win: Mistake | None = None
    fault: Fault | None = None
    """The earliest one."""
    doubt: str | None = None
    """Why some lines may not have been checked."""
    missed_blocks: int | None = None
    """In how many positions it let the other side win at once, though it need not have."""
    kept_outcome: float | None = None
    """The share of solved positions, not lost, in which its move kept the outcome.

    These two are measured only in a game that is too big for a proof.
    """
    keys: tuple[str, ...] | None = None
    """What to type or click in its own game, to beat it or else to meet the fault."""


@dataclass(frozen=True, kw_only=True)
class Audit:
    """The verdict on one bot, with its evidence. `str` gives the report."""

    bot: str
    submission: str
    """Its file or folder in the class's folder; or else the same as `bot`."""
    start: Game[Any]
    sides: Mapping[str, Side]
    """By the player's name."""
    method: Method = "function"
    """Whether its own game was played, a function was called, or it spoke our protocol."""
    assumptions: tuple[str, ...] = ()
    """What the verdict rests on."""
    causes: tuple[Cause, ...] = ()
    notes: tuple[str, ...] = ()
    rule_errors: tuple[RuleError, ...] | None = None
    """None unless it is a CS50 module."""
    seconds: float = 0.0
    thinking_seconds: float = 0.0
    """The bot's own time for its first answer in each position."""
    _arguments: tuple[str, ...] = field(default=(), repr=False)
    """What names the bot after `play --against`; nothing, if it can't be named."""
    _suspicion: Suspicion | None = field(default=None, repr=False)
    _student: Student | None = field(default=None, repr=False)
    _scores: Scores | None = field(default=None, repr=False)
    _function: str = field(default="", repr=False)
    _loses_by_chance: Collection[str] = field(default=(), repr=False)
    """The sides on which it may leave the game that it lost."""
    _is_diagnosed: bool = field(default=True, repr=False)
    _other_files: tuple[str, ...] = field(default=(), repr=False)
    """Those in the same submission that may also be bots."""
    _game: str | None = field(default=None, repr=False)
    """What names the game after `--game`, if anything does."""

    @property
    def verdict(self) -> Verdict:
        """The worse of the sides' verdicts."""
        return _worst(side.verdict for side in self.sides.values())

    @property
    def result(self) -> str:
        """The verdict, with the bots that ran out of time or never ran set apart."""
        kinds = {side.fault.kind for side in self.sides.values() if side.fault}
        if self.verdict == "beatable" or not kinds:
            return self.verdict
        if kinds & {"load", "unclear"}:
            return "not loaded" if "load" in kinds else NEEDS_A_LOOK
        return "timed out" if kinds == {"timeout"} else "faulty"

    @property
    def suspect(self) -> Suspect | None:
        return self._suspicion.suspect if self._suspicion else None

    @property
    def student(self) -> str | None:
        return self._student and self._student.name

    @property
    def student_id(self) -> str | None:
        return self._student and self._student.id

    @property
    def late(self) -> bool | None:
        return self._student and self._student.late

    @property
    def points(self) -> float | None:
        """Its mark; None if it was not marked, or needs a look."""
        return self._scores and self._scores.points

    @property
    def game(self) -> str:
        return self.start.game_name

    def __str__(self) -> str:
        from unbeatable.audits.reports.as_text import as_text  # It imports this module.

        return as_text(self)


def _worst(verdicts: Iterable[Verdict]) -> Verdict:
    return min(verdicts, key=_WORST_FIRST.index)
