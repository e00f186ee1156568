"""These records are the parts of a report. Their moves are in the game's notation."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, Literal, NamedTuple

from unbeatable.engine.game import Game
from unbeatable.engine.result import Outcome

Verdict = Literal["beatable", "faulty", "unproven", "unbeatable"]
Method = Literal["program", "function", "protocol"]
FaultKind = Literal["crash", "illegal", "timeout", "memory", "load", "unclear"]

NEEDS_A_LOOK = "needs a look"
"""This is the result of a bot that could not be judged, for a reason that may not be its fault."""

NO_SEARCH = (
    "no function calls itself for that move. Either it makes no search there, or its search takes "
    "the game for over at once"
)
"""This is one reason why a trace may single out no call."""

OUT_OF_TIME = "The audit stopped when its time ran out (--total-time sets this limit)."
"""This is the doubt about a bot whose audit reached its deadline."""

NO_DEPTH = "has no depth in its score"
"""This names the cause of slow wins."""


@dataclass(frozen=True)
class Fault:
    """A fault says why a bot gave no move. If its kind is `unclear`, the bot needs a look."""

    kind: FaultKind
    message: str
    """Any lines after the first are commands for the user to run."""
    traceback: str = ""
    position: Game[Any] | None = None
    """This is None if no game could be played."""
    passed: str = ""
    """This is the position as the bot was given it."""

    @property
    def _in_full(self) -> str:
        return f"{self.traceback}\n{self.message}".strip()


class NoBotError(Exception):
    """This is raised for a bot that can't be asked for any move."""

    method: Method = "function"
    """The bot was to be audited by this method."""

    def __init__(self, fault: Fault, keys: tuple[str, ...] | None = None) -> None:
        """If a program fails after some `keys` have been typed, give those too."""
        super().__init__(f"{fault.message}\n{fault.traceback}".strip())
        self.fault, self.keys = fault, keys


class NoGameError(NoBotError):
    """This is raised for a program whose game can't be played, though its functions may work."""


@dataclass(frozen=True)
class Mistake:
    """A mistake is a move that is worse than the best."""

    position: Game[Any]
    played: str
    best: str
    alternatives: tuple[str, ...]
    """These other moves are as good as `best`."""
    outcome: Outcome
    """`best` leads to this outcome for the bot."""
    plies: int | None
    """The game ends this many plies from here if `best` is played."""
    passed: str = ""


@dataclass(frozen=True)
class Cause:
    """A cause is a likely reason for a bot's mistakes."""

    name: str
    evidence: str
    advice: str = ""


@dataclass(frozen=True)
class RuleError:
    """A rule error is a way in which a CS50 function, or a whole game, breaks the rules."""

    function: str
    positions: int
    """The error was seen in this many positions."""
    position: str
    """This is the first of those positions."""
    message: str


@dataclass(frozen=True)
class Suspect:
    """The suspect is the deepest call that is wrong, though all the calls under it are right."""

    file: str
    function: str
    line: int
    """The call returned from this line, which is often a correct one."""
    position: str
    """This is the call's board. A faulty search may reach one that no game can."""
    returned: str
    expected: str


class Student(NamedTuple):
    name: str
    id: str | None
    """This is None if the export does not show for certain whose work it is."""
    late: bool | None
    """This is None if the export does not say."""
    platform: str
    doubt: str = ""
    """If the student has no id, this says why."""


class Visits(NamedTuple):
    """These are the numbers of positions that three searches visit, from one to the same depth."""

    position: Game[Any]
    plies: int
    visited: int
    """This is the bot's own number."""
    plain: int
    alpha_beta: int


class Algorithm(NamedTuple):
    """This is what a trace showed of a bot's search. None stands for no certain sign."""

    searches: bool | None = None
    prunes: bool | None = None
    visits: Visits | None = None


class Tally(NamedTuple):
    opponent: str
    won: int
    drawn: int
    lost: int


@dataclass(frozen=True, kw_only=True)
class Figures:
    """These figures measure a bot in a game that is too big for a proof."""

    sees_ahead: int | None = None
    has_passed_all: bool = False
    """This is true if the bot got every puzzle right."""
    first_miss: Mistake | None = None
    tallies: Sequence[Tally] = ()
    """There is one for each opponent, or else none, if the games were not all played."""
    losing_sides: Sequence[str] = ()
    doubt: str = ""
    """If another audit may give other figures, this says why."""

    @property
    def games(self) -> int:
        return sum(each.won + each.drawn + each.lost for each in self.tallies)

    @property
    def strength(self) -> float | None:
        points = sum(each.won + each.drawn / 2 for each in self.tallies)
        return round(points / self.games, 3) if self.games else None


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
    reason: str = ""
    """If some points were lost, this says why."""


class Scores(NamedTuple):
    """These scores make up a bot's mark by a rubric."""

    title: str
    out_of: float
    parts: Sequence[Score]
    """Each criterion that applies has a score here. A bot that could not be judged has none."""
    looks: Sequence[str] = ()
    """The mark is held back until a person has weighed what these sentences say."""

    @property
    def total(self) -> float:
        return round(sum(part.points for part in self.parts), 2)

    @property
    def points(self) -> float | None:
        return self.total if self.parts and not self.looks else None


TOO_SLOW = Suspicion(None, "that move takes too long, or too much memory, to trace")


@dataclass(frozen=True, kw_only=True)
class Side:
    """These are the findings on how a bot plays one side."""

    verdict: Verdict
    positions: int = 0
    """The bot was asked for a move in this many positions."""
    shortest_loss: tuple[str, ...] | None = None
    mistake: Mistake | None = None
    """This move threw that game away. There is none if the side is lost from the start."""
    missed_wins: int = 0
    """The bot may let a forced win go in this many positions."""
    slow_wins: int = 0
    """In this many other positions, the bot may keep the win but put it off."""
    missed_win: Mistake | None = None
    slow_win: Mistake | None = None
    fault: Fault | None = None
    """This is the bot's earliest fault."""
    doubt: str | None = None
    """If some lines may not have been checked, this says why."""
    missed_blocks: int | None = None
    """In this many positions, the bot could have blocked a win at once, and did not."""
    kept_outcome: float | None = None
    """The bot's move kept the outcome in this share of the solved positions that were not lost.

    This and `missed_blocks` are measured only in a game that is too big for a proof.
    """
    keys: tuple[str, ...] | None = None
    """A person types or clicks these in the bot's own game to beat it, or else to meet its
    fault.
    """
