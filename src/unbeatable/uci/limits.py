"""What a `go` command asks for, and how the clock is shared out."""

import re
from dataclasses import dataclass
from math import inf

from unbeatable.core.errors import InputError
from unbeatable.core.game import Player

_NUMBERED = ("wtime", "btime", "winc", "binc", "movestogo", "depth", "nodes", "mate", "movetime")
_KEYWORDS = (*_NUMBERED, "infinite", "ponder", "searchmoves")

_MOVES_TO_COME = 25
_RESERVED_LAGS = 10
"""The clock keeps back the lag of this many moves, or most of itself when it is low."""
_SHORTEST = 0.001


@dataclass(frozen=True)
class Limits:
    seconds: float
    """The search stops here."""
    enough: float
    """No deeper look starts after this many seconds."""
    depth: float
    nodes: int | None
    moves: list[str]
    """If there are any, only these are tried."""
    infinite: bool
    """Whether the answer waits for `stop`."""


def read_limits(words: list[str], mover: Player, lag: float) -> Limits:
    """`lag` is the seconds that a move loses on its way to the clock."""
    given: dict[str, list[str]] = {}
    values: list[str] = []
    for word in words:
        if word in _KEYWORDS:
            values = given[word] = []
        else:
            values.append(word)
    numbers = {name: read_number(name, given[name]) for name in _NUMBERED if name in given}

    seconds = enough = numbers.get("movetime", inf) / 1000
    side = "w" if mover == Player.MAX else "b"
    if f"{side}time" in numbers:
        clock = numbers[f"{side}time"] / 1000
        left = max(clock - _RESERVED_LAGS * lag, clock / 4 - lag)
        moves = min(_MOVES_TO_COME, max(1, numbers.get("movestogo") or _MOVES_TO_COME))
        share = left / moves + numbers.get(f"{side}inc", 0) / 1000 - lag
        seconds = min(seconds, 2 * share, left / 2)
        enough = min(seconds, share / 2)
    depth = min(numbers.get("depth", inf), 2 * numbers.get("mate", inf))
    nodes = numbers.get("nodes")

    infinite = "infinite" in given or "ponder" in given
    if infinite:
        seconds = enough = inf
    infinite |= seconds == depth == inf and nodes is None
    moves_named = given.get("searchmoves", [])
    return Limits(max(_SHORTEST, seconds), enough, depth, nodes, moves_named, infinite)


def read_number(name: str, words: list[str]) -> int:
    if not words or not re.fullmatch(r"-?[0-9]{1,15}", words[0]):
        raise InputError(f"{name} needs a whole number")
    return int(words[0])
