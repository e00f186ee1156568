"""What one request may ask for, and how a server is set up."""

from dataclasses import dataclass

from unbeatable.core.limits import DEFAULT_MEMORY
from unbeatable.solver.engine import DEFAULT_TIME

MAX_BODY = 100_000
"""In bytes."""
MAX_POSITION = 2_000
"""In characters."""
MAX_PLIES = 1_000
MAX_LEGAL_MOVES = 1_000
MAX_CELLS = 1_000
MAX_TREE_NODES = 1_000
MAX_WAITING = 200
"""The searches of one game that are waiting or running."""

DEFAULT_SEARCHES = 4
_MOST_TIME = 10.0


@dataclass(frozen=True)
class Settings:
    games: tuple[str, ...] = ()
    """As the command line names them."""
    time: float = DEFAULT_TIME
    searches: int = DEFAULT_SEARCHES
    memory: float = DEFAULT_MEMORY
    threads: int | None = None
    overtime: float = 30.0
    """Seconds past its time limit after which a search is taken to hang. Compiling counts here."""

    @property
    def most_time(self) -> float:
        return max(_MOST_TIME, self.time)


class RefusalError(Exception):
    """Why a request gets no answer, with the HTTP status for it."""

    def __init__(self, status: int, cause: str) -> None:
        super().__init__(cause)
        self.status = status
