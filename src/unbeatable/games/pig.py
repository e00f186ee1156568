"""In Pig, players roll a die for as long as they dare, since a 1 loses the points of the turn."""

import re
from collections.abc import Hashable
from dataclasses import dataclass, replace
from math import erf, sqrt
from typing import Self

from unbeatable.engine.chance import ChanceGame
from unbeatable.engine.errors import ImpossiblePositionError, InputError
from unbeatable.engine.game import Player, check_move
from unbeatable.engine.view import Cell, View
from unbeatable.engine.words import counted, quoted
from unbeatable.games.read_marks import split_side, with_side

MAX_GOAL = 1_000
_SMALL_GOAL = 30
_MOVES: dict[bool, set[str | int]] = {False: {"roll", "hold"}, True: set(range(1, 7))}
_DIE = [(face, 1 / 6) for face in range(1, 7)]

_MEAN_GAIN = 8.14
"""A player who holds at 20 gains this many points in an average turn."""

_GAIN_DEVIATION = 10.6
"""The points of a turn have this standard deviation, for a player who holds at 20."""


@dataclass(frozen=True)
class Pig(ChanceGame[str | int]):
    """This is a position of Pig, in which MAX is called First.

    A move is `roll` or `hold`, and a throw is a number from 1 to 6.
    """

    goal: int = 100
    bank: int = 0
    """The side to move has banked this many points."""
    rival: int = 0
    """The other side has banked this many points."""
    total: int = 0
    """This turn has earned this many points so far, and a 1 would lose them."""
    rolling: bool = False
    """This is true if the mover has chosen to roll, and the throw is due."""

    @classmethod
    def of(cls, goal: int = 100) -> Self:
        """Return the start of a game that is won by reaching `goal` points."""
        if not 1 <= goal <= MAX_GOAL:
            raise InputError(f"the goal in Pig is from 1 to {MAX_GOAL:,} points, not {goal:,}")
        return cls(goal)

    def chances(self) -> list[tuple[int, float]]:
        return _DIE if self.rolling else []

    def moves(self) -> list[str | int]:
        return ["roll", "hold"]

    def play(self, move: str | int, /) -> Self:
        if move not in _MOVES[self.rolling] or self.bank + self.total >= self.goal:
            check_move(self, move)
        # A search makes millions of positions, so this skips the frozen dataclass's slow
        # constructor.
        fields = self.__dict__.copy()
        fields["rolling"] = is_a_roll = move == "roll"
        if move == "hold" or move == 1:
            fields["bank"], fields["turn"] = self.rival, self.turn.other
            fields["rival"] = self.bank if move == 1 else self.bank + self.total
            fields["total"] = 0
        elif not is_a_roll:
            fields["total"] += move
        object.__setattr__(child := object.__new__(type(self)), "__dict__", fields)
        return child

    def outcome(self) -> int | None:
        return self.turn if self.bank + self.total >= self.goal else None

    def key(self) -> Hashable:
        if type(self) is not Pig:  # In a subclass, the two sides may have different rules.
            return self
        return self.total << 21 | self.bank << 11 | self.rival << 1 | self.rolling

    def estimate(self) -> float:
        """Estimate MAX's expected score, as if the points of this turn were banked now.

        The rest of the game is modelled as a race between two normal distributions.
        """
        lead = self.bank + self.total - self.rival + _MEAN_GAIN / 2 * (-1 if self.total else 1)
        turns_left = (2 * self.goal - self.bank - self.total - self.rival) / _MEAN_GAIN + 1
        return self.turn * erf(lead / (_GAIN_DEVIATION * sqrt(2 * turns_left)))

    @property
    def game_name(self) -> str:
        return f"pig:{self.goal}"

    def player_name(self, player: Player) -> str:
        return "First" if player == Player.MAX else "Second"

    @property
    def _banks(self) -> tuple[int, int]:
        return (self.bank, self.rival) if self.turn == Player.MAX else (self.rival, self.bank)

    def view(self) -> View:
        first, second = map(str, self._banks)
        cells = Cell(first, Player.MAX), Cell(f"+{self.total}", self.turn), Cell(second, Player.MIN)
        picks = {} if self.rolling or self.outcome() else {"roll": (), "hold": ()}
        return View(("First", "turn", "Second"), ("",), cells, picks, move_help="roll or hold")

    def _hook_effect(self, move: str | int, /) -> str:
        points = counted(self.total, "point")
        if move == 1:
            return f", which lost {points}" if self.total else ", which ended the turn"
        return f", which banked {points}" if move == "hold" else ""

    def _hook_is_small(self) -> bool:
        return self.goal - min(self.bank, self.rival) <= _SMALL_GOAL

    def __str__(self) -> str:
        first, second = self._banks
        die = "?" if self.rolling else ""
        return with_side(f"{first},{second}+{self.total}{die}", self)

    def read_position(self, text: str, /) -> Self:
        points, turn = split_side(text, self)
        found = re.fullmatch(
            r"([0-9]{1,4}) ?[, ] ?([0-9]{1,4})(?: ?\+ ?([0-9]{1,4}))?(\?)?", points
        )
        if not found:
            raise InputError(
                f"{quoted(text)} is not a position; write both banks and the turn's points, as in "
                "12,30+5, with ? after them if the die is rolling"
            )
        bank, rival = (int(found[1]), int(found[2]))[::turn]
        if max(bank, rival) >= self.goal:
            raise ImpossiblePositionError(f"the game ends before anyone banks {self.goal} points")
        total, rolling = int(found[3] or 0), bool(found[4])
        return replace(self, bank=bank, rival=rival, total=total, rolling=rolling, turn=turn)
