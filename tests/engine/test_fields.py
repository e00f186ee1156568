import signal
from dataclasses import dataclass
from enum import Enum, Flag, IntEnum
from typing import NamedTuple

import pytest

from examples.sticks import Sticks
from unbeatable import InputError, Player


class Spot(NamedTuple):
    row: int
    column: int


class Colour(Enum):
    RED = "red"


class Phase(IntEnum):
    EARLY = 1


class Rights(Flag):
    SHORT = 1
    LONG = 2


@dataclass(frozen=True)
class Piece:
    colour: Colour
    at: Spot


@dataclass(frozen=True)
class Anything(Sticks):
    word: str = ""
    held: object = None
    phase: Phase = Phase.EARLY

    class Mode(Enum):
        CALM = 0


@pytest.mark.parametrize(
    "held",
    [
        Spot(1, -2),
        signal.Signals.SIGINT,
        Colour.RED,
        (Phase.EARLY, Rights(0), Rights.LONG, Rights.SHORT | Rights.LONG, Anything.Mode.CALM),
        (Piece(Colour.RED, Spot(0, 0)),),
        frozenset({"a=b", "it's (", Spot(1, 1)}),
        (frozenset(), (), Player.MIN, True, 0.5),
    ],
)
def test_fields_of_any_plain_kind_read_back(held):
    position = Anything(3, "x y=z]", held, turn=Player.MIN)
    found = Anything().read_position(str(position))
    assert (found, type(found.held)) == (position, type(held))
    if isinstance(held, tuple):
        assert list(map(type, found.held)) == list(map(type, held))


def test_a_number_stands_for_its_member_of_an_enum():
    assert Anything().read_position("phase=1").phase is Phase.EARLY


def test_the_turn_reads_back_whatever_the_players_are_called():
    class Named(Sticks):
        def player_name(self, player):
            return "Min" if player == Player.MAX else "Jun"

    position = Named(turn=Player.MIN)
    assert Named().read_position(str(position)) == position
    assert position.read_position("turn=Min") == Named()


def test_an_open_bracket_swallows_no_field():
    with pytest.raises(InputError, match="a bracket is left open"):
        Anything().read_position("word=[x left=2")


@pytest.mark.parametrize(
    "value", ["dataclass(Spot)", "print(1)", "Spot(1)", "Spot.row", "Colour.BLUE"]
)
def test_no_other_name_is_called(value):
    with pytest.raises(InputError, match="held must be a value"):
        Anything().read_position(f"held={value}")
