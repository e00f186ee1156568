"""The report on one bot is an `Audit`. The other modules here put it into words."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from unbeatable.audits.findings import (
    NEEDS_A_LOOK,
    Algorithm,
    Cause,
    Figures,
    Method,
    Mistake,
    RuleError,
    Scores,
    Side,
    Student,
    Suspect,
    Suspicion,
    Verdict,
)
from unbeatable.engine.game import Game

_WORST_FIRST: tuple[Verdict, ...] = ("beatable", "faulty", "unproven", "unbeatable")


@dataclass(frozen=True, kw_only=True)
class Audit:
    """An audit is the verdict on one bot, with its evidence. `str` gives it as text."""

    bot: str
    submission: str
    """This is the bot's file or folder in the class's folder, or else the same as `bot`."""
    start: Game[Any]
    sides: Mapping[str, Side]
    """Each side that was audited is here under its player's name."""
    method: Method = "function"
    """This says whether the bot's own game was played, a function was called, or a command run."""
    assumptions: tuple[str, ...] = ()
    """The verdict rests on these sentences."""
    causes: tuple[Cause, ...] = ()
    notes: tuple[str, ...] = ()
    rule_errors: tuple[RuleError, ...] | None = None
    """This is None unless the bot is a CS50 module, or is a game that breaks the rules."""
    seconds: float = 0.0
    thinking_seconds: float = 0.0
    """The bot took this long in all for its first answer in each position."""
    same_as: tuple[str, ...] | None = None
    """In a class, these other submissions have the same code."""
    _algorithm: Algorithm = field(default=Algorithm(), repr=False)
    _figures: Figures | None = field(default=None, repr=False)
    _is_too_big: bool = field(default=False, repr=False)
    """This is true if the game is too big for a proof."""
    _has_lines_in_question: bool = field(default=False, repr=False)
    """This is true if lines were left for want of time, or of something that this machine lacks."""
    _was_given_its_depth: bool = field(default=False, repr=False)
    _imports_the_engine: bool = field(default=False, repr=False)
    _rule_functions: tuple[str, ...] | None = field(default=None, repr=False)
    """A CS50 module has these of the course's rule functions."""
    _arguments: tuple[str, ...] = field(default=(), repr=False)
    """These words name the bot after `play --against`. There are none if no words can."""
    _suspicion: Suspicion | None = field(default=None, repr=False)
    _pictures: Mapping[str, str | None] = field(default_factory=dict, repr=False)
    """A page has a JPEG here, in Base64, of the end of the game that it lost on each side."""
    _student: Student | None = field(default=None, repr=False)
    _scores: Scores | None = field(default=None, repr=False)
    _function: str = field(default="", repr=False)
    _loses_by_randomness: Collection[str] = field(default=(), repr=False)
    """On these sides, the bot may leave the game that it lost."""
    _is_diagnosed: bool = field(default=False, repr=False)
    """This is true if a likely cause was sought."""
    _may_search: bool = field(default=True, repr=False)
    _is_interrupted: bool = field(default=False, repr=False)
    _other_files: tuple[str, ...] = field(default=(), repr=False)
    """These files of the same submission may also be bots."""
    _game: str | None = field(default=None, repr=False)
    """This names the game after `--game`, if anything does."""

    @property
    def verdict(self) -> Verdict:
        """Return the worse of the sides' verdicts."""
        return _worst(side.verdict for side in self.sides.values())

    @property
    def result(self) -> str:
        """Return the verdict, or a finer word for a bot that timed out or was never played.

        A bot whose mark is held back needs a look, whatever its verdict.
        """
        if self._scores and self._scores.looks:
            return NEEDS_A_LOOK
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
    def searches(self) -> bool | None:
        """Say whether a Python bot was seen to make a recursive search."""
        return self._algorithm.searches

    @property
    def prunes(self) -> bool | None:
        """Say whether a Python bot's search was seen to leave moves out."""
        return self._algorithm.prunes

    @property
    def sees_ahead(self) -> int | None:
        """Return the most plies within which the bot missed no win and no avoidable loss."""
        return self._figures.sees_ahead if self._figures else None

    @property
    def first_miss(self) -> Mistake | None:
        """Return the bot's move in the first test position that it got wrong."""
        return self._figures.first_miss if self._figures else None

    @property
    def strength(self) -> float | None:
        """Return the bot's share of the points against the reference opponents."""
        return self._figures.strength if self._figures else None

    @property
    def student(self) -> str | None:
        return self._student and self._student.name

    @property
    def student_id(self) -> str | None:
        return self._student.id if self._student else None

    @property
    def late(self) -> bool | None:
        return self._student and self._student.late

    @property
    def points(self) -> float | None:
        """Return the bot's mark, or None if it was not marked or needs a look."""
        return self._scores and self._scores.points

    @property
    def game(self) -> str:
        return self.start.game_name

    def __str__(self) -> str:
        from unbeatable.audits.reports.as_text import as_text  # It imports this module.

        return as_text(self)


def _worst(verdicts: Iterable[Verdict]) -> Verdict:
    return min(verdicts, key=_WORST_FIRST.index)
