"""The notation that a position has until its game writes one: `left=7 turn=MIN`."""

import ast
import re
import warnings
from dataclasses import fields, replace
from typing import TYPE_CHECKING, Any, TypeVar

from unbeatable.core.errors import InputError
from unbeatable.core.limits import check_length
from unbeatable.core.words import quoted

if TYPE_CHECKING:
    from unbeatable.core.game import Game

Position = TypeVar("Position", bound="Game[Any]")


def _names(position: "Game[Any]") -> list[str]:
    return [each.name for each in fields(position) if each.init and each.name != "turn"]


def write_fields(position: "Game[Any]") -> str:
    values = {name: _plain(getattr(position, name)) for name in _names(position)}
    parts = [f"{name}={value!r}" for name, value in values.items()]
    if position.turn == -1 or not parts:
        parts.append("turn=MIN" if position.turn == -1 else "turn=MAX")
    return " ".join(parts)


def _plain(value: object) -> object:
    """The value with 1 and -1 for the players, as it can be read back."""
    if type(value) is tuple:
        return tuple(map(_plain, value))
    return int(value) if isinstance(value, int) and not isinstance(value, bool) else value


def read_fields(start: Position, text: str, sides: dict[str, Any]) -> Position:
    """`start` with the fields that the text names. A game with one field needs only its value."""
    names = _names(start)
    check_length(text)
    before, *parts = re.split(r"(?:^|[\s,]+)(\w+) ?= ?", text.strip())
    given = dict(zip(parts[::2], parts[1::2], strict=True))
    if before and len(names) == 1:
        given = {names[0]: before} | given
    elif before or not given:
        raise InputError(f"{quoted(text)} is not a position; write it as in {write_fields(start)}")

    changes = {}
    for name, value in given.items():
        if name == "turn":
            if value.lower() not in sides:
                raise InputError(f"turn must be MAX or MIN, not {quoted(value)}")
            changes[name] = sides[value.lower()]
        elif name in names:
            changes[name] = _read_value(name, value, getattr(start, name))
        else:
            raise InputError(f"there is no field {quoted(name)}; write {write_fields(start)}")
    return replace(start, **changes)


def _read_value(name: str, text: str, usual: object) -> object:
    if isinstance(usual, str) and not text.startswith(("'", '"')):
        return text
    try:
        with warnings.catch_warnings(action="ignore"):
            value = ast.literal_eval(re.sub(r"^frozenset\((.*)\)$", r"\1", text) or "set()")
        if isinstance(usual, tuple | frozenset) and isinstance(value, list | tuple | set):
            value = frozenset(value) if isinstance(usual, frozenset) else tuple(value)
        hash(value)
        if usual is None or value is None or type(value) is type(_plain(usual)):
            return value
    except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
        pass
    raise InputError(f"{name} must be a value such as {_plain(usual)!r}, not {quoted(text)}")
