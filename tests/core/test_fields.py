from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

import pytest

from examples.sticks import Sticks
from unbeatable import InputError, Player


class Spot(NamedTuple):
    row: int
    column: int


class Colour(Enum):
    RED = "red"


@dataclass(frozen=True)
class Piece:
    colour: Colour
    at: Spot


@dataclass(frozen=True)
class Anything(Sticks):
    word: str = ""
    held: object = None


@pytest.mark.parametrize(
    "held",
    [
        Spot(1, -2),
        Colour.RED,
        (Piece(Colour.RED, Spot(0, 0)),),
        frozenset({"a=b", "it's (", Spot(1, 1)}),
        (frozenset(), (), Player.MIN, True, 0.5),
    ],
)
def test_fields_of_any_plain_kind_read_back(held):
    position = Anything(3, "x y=z]", held, turn=Player.MIN)
    found = Anything().read_position(str(position))
    assert (found, type(found.held)) == (position, type(held))


@pytest.mark.parametrize(
    "value", ["dataclass(Spot)", "print(1)", "Spot(1)", "Spot.row", "Colour.BLUE"]
)
def test_no_other_name_is_called(value):
    with pytest.raises(InputError, match="held must be a value"):
        Anything().read_position(f"held={value}")
