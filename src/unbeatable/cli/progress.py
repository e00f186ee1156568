"""A progress line on the terminal shows that long work is still going on."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from time import perf_counter
from typing import TYPE_CHECKING, Self

from unbeatable.cli.terminal import has_unicode, is_rich_terminal, note
from unbeatable.engine.budget import Budget, watched_by

if TYPE_CHECKING:
    from rich.status import Status

_QUIET_SECONDS = 0.4
"""The progress line appears only after the work has taken this many seconds."""

_UPDATE_SECONDS = 0.1


class Progress:
    """A progress line watches the searches in a `with` block, and appears if they take long."""

    def __init__(self, activity: str) -> None:
        self.activity = activity
        self._shown = is_rich_terminal(sys.stderr)
        self._status: Status | None = None
        self._due = 0.0

    def __enter__(self) -> Self:
        self.restart()
        self._watching = watched_by(self)
        self._watching.__enter__()
        return self

    def __exit__(self, *_: object) -> None:
        self._watching.__exit__(None, None, None)
        self.clear()

    def restart(self) -> None:
        """Hide the progress line, and start the delay again for a new piece of work."""
        self.clear()
        self._due = perf_counter() + _QUIET_SECONDS

    def clear(self) -> None:
        """Hide the progress line until there is more to show."""
        if self._status:
            self._status.stop()
            self._status = None

    def __call__(self, budget: Budget) -> None:
        if not self._shown or perf_counter() < self._due:
            return
        self._due = perf_counter() + _UPDATE_SECONDS
        if budget.loading:
            self._show("Loading the solver (the first run compiles it, in a few seconds)")
        else:
            news = budget.news or f"{budget.nodes:,} nodes"
            self._show(f"{self.activity}: {news}, {budget.seconds:.1f} s")

    def tell(self, news: str) -> None:
        """Show `news` on the progress line, for work that is not a search."""
        if self._shown and perf_counter() >= self._due:
            self._show(f"{self.activity}: {news}")

    def note(self, text: str) -> None:
        """Write a line that stays on the screen. The progress line comes back under it."""
        self.clear()
        note(text)

    def _show(self, text: str) -> None:
        from rich.console import Console  # Quick work never waits for these imports.
        from rich.text import Text

        if self._status:
            self._status.update(Text(text))
            return
        spinner = "dots" if has_unicode(sys.stderr) else "line"
        self._status = Console(stderr=True).status(Text(text), spinner=spinner)
        self._status.start()


@contextmanager
def resumable(book: str) -> Iterator[None]:
    """Tell the user, if Ctrl-C stops the block, that the book holds the work done so far."""
    try:
        yield
    except KeyboardInterrupt:
        note(f"What is proved so far is in {book}. The same command goes on from there.")
        raise
