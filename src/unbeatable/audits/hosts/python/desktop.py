"""This module has what the stand-ins for tkinter and pygame share, and need from their host."""

import builtins
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, Protocol

from unbeatable.audits.hosts.python.source import Source
from unbeatable.audits.hosts.python.stand_ins import StandIn
from unbeatable.audits.protocol import Board


class Desktop(Protocol):
    source: Source
    skipped_seconds: float
    """The program's clock is this far ahead, because its waits are skipped."""

    def next_key(self, controls: Sequence[str] = (), grids: Sequence[list[str]] = ()) -> str:
        """Return what the player types or clicks next. `Screen` describes the arguments."""

    def glance(self, views: Mapping[str, Board] | None = None) -> None:
        """Take note of the board as it stands, since the program may soon clear it."""

    def report(self, error: Exception) -> None:
        """Take note of an error that the window outlives."""


class Library(StandIn):
    """This is a stand-in for a module, in which some members work."""

    def __init__(
        self,
        name: str,
        members: Mapping[str, Any],
        source: Source,
        by_name: Callable[[str], Any] = lambda name: None,
    ) -> None:
        """Build the module from `members`, and from `by_name`, which may make others on demand.

        A star import gets each such member that the source uses and does not define.
        """
        super().__init__(name)
        free = source.unbound_names - {*dir(builtins)}
        names = [each for each in free if each in members or by_name(each) is not None]
        vars(self).update(members, __path__=[], __all__=names, _by_name=by_name)

    def __getattr__(self, name: str) -> Any:
        made = None if name.startswith("_") else self._by_name(name)
        return super().__getattr__(name) if made is None else made


def points(xs: Sequence[float], ys: Sequence[float]) -> list[str]:
    return [f"@{round(x)},{round(y)}" for y in ys for x in xs]


def point_of(key: str) -> tuple[int, int]:
    x, y = map(int, key[1:].split(","))
    return x, y


def grids_in(width: float, height: float, lines: Sequence[Sequence[float]]) -> Iterator[list[str]]:
    """Yield guesses at the nine points that click a drawn board. Each line is x1, y1, x2, y2."""
    xs = sorted({x1 for x1, y1, x2, y2 in lines if x1 == x2 and abs(y1 - y2) > height / 3})
    ys = sorted({y1 for x1, y1, x2, y2 in lines if y1 == y2 and abs(x1 - x2) > width / 3})
    if {len(xs), len(ys)} <= {2, 4}:
        inner = (each[len(each) // 2 - 1 :][:2] for each in (xs, ys))
        yield points(*([a + (b - a) * step for step in (-0.5, 0.5, 1.5)] for a, b in inner))
    side = min(width, height)
    for across, down, share in (
        (side, side, 0),
        (width, height, 0),
        (side, side, 0.5),
        (side, side, 1),
    ):
        spans = (across, width), (down, height)
        yield points(
            *([(whole - part) * share + part * n / 6 for n in (1, 3, 5)] for part, whole in spans)
        )
