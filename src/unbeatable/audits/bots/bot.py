"""What an audit needs of a bot: a reply to a position, with the random choices that it made."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from math import inf
from typing import Any, NamedTuple, Self

from unbeatable.audits.findings import Fault, Method, RuleError, Student, Suspicion
from unbeatable.audits.protocol import Choice, Script
from unbeatable.engine.game import Game


class Reply(NamedTuple):
    """What one call of a bot gave."""

    move: int | None = None
    """The move's place among the position's `moves()`; None if there is a fault."""
    fault: Fault | None = None
    seconds: float = 0.0
    choices: tuple[Choice, ...] = ()
    has_hidden_randomness: bool = False
    """Whether it used chance in a way that `choices` does not show."""
    left_behind: str = ""
    """The board that it was given, if it changed that as well as returning a move."""
    is_presumed: bool = False
    """Whether it only stopped the program, where it had a win at once."""
    lost_process: bool = False


class Bot(ABC):
    """A player to be audited, wherever it runs."""

    method: Method = "function"
    shows_chance = True
    """Whether its replies tell of its random choices."""

    def __init__(self, name: str) -> None:
        self.deadline = inf
        self.has_a_spare_core = False
        self.meanwhile: Callable[[Game[Any]], object] = lambda position: None
        """Work that can be done while another process thinks about a position."""
        self.name = name
        self.submission = ""
        self.student: Student | None = None
        self.other_files: tuple[str, ...] = ()
        """As in an `Audit`."""
        self.is_unpacked = False
        """Whether its file is in a scratch folder, and so is gone after the audit."""
        self.unplayed_game = ""
        """Why its file's own game could not be played, if that was tried."""
        self.function = ""
        """The one that is called, in a file that may have several."""
        self.arguments: tuple[str, ...] = ()
        """What names it after `play --against`."""
        self.assumptions: list[str] = []
        self.notes: list[str] = []
        self.loading = Reply()
        """The random choices that it made while it loaded."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def load(self) -> None:  # noqa: B027 (most bots need no loading)
        """Get ready, or raise `NoBotError`."""

    @abstractmethod
    def reply(self, position: Game[Any], script: Script | None = None) -> Reply:
        """Ask for a move. Without a script, chance is left alone."""

    def passed(self, position: Game[Any]) -> str:
        """The position as the bot is given it; empty if it gets the position itself."""
        return ""

    def start_afresh(self, script: Script | None = None) -> bool:
        """Make it forget all earlier calls, and return whether that can be done.

        Its random choices in loading fall as before, unless there is a `script` for them.
        """
        return False

    def close(self) -> None:  # noqa: B027
        """End its process, if it has one."""

    def trace(self, game: Sequence[tuple[Game[Any], Script]], played: int) -> Suspicion | None:
        """Ask for the moves of a game again, and look for the faulty call behind the last one.

        `played` is that move's place among the legal ones. Only Python can be traced.
        """
        return None

    def unsettled(self) -> Fault | None:
        """The question to settle before a loss or a fault can be laid at the bot's door."""
        return None

    def check_that_it_had_its_data(self) -> None:  # noqa: B027
        """Raise `NoBotError` if its sandbox kept from it a file that it named or tried."""

    def rule_errors(self) -> tuple[RuleError, ...] | None:
        """The bot's rule functions that are wrong; None if it has none to check."""
        return None
