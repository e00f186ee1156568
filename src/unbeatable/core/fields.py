"""The notation that a position has until its game writes one: `left=7 turn=MIN`."""

import re
import sys
from contextlib import suppress
from dataclasses import fields, replace
from enum import EnumType, IntEnum
from inspect import ismodule
from typing import TYPE_CHECKING, Any, TypeVar

from unbeatable.core.errors import InputError
from unbeatable.core.limits import check_length
from unbeatable.core.literals import read_value, write_value
from unbeatable.core.words import quoted

if TYPE_CHECKING:
    from unbeatable.core.game import Game

_PIECES = re.compile(
    r"""(?<!\w)(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")|[][(){}]|(?:^|(?<=[\s,]))(\w+) ?= ?"""
)
"""Quoted text, a bracket, or a name that is given a value."""

Position = TypeVar("Position", bound="Game[Any]")


def _names(position: "Game[Any]") -> list[str]:
    return [each.name for each in fields(position) if each.init and each.name != "turn"]


def write_fields(position: "Game[Any]") -> str:
    parts = [f"{name}={write_value(getattr(position, name))}" for name in _names(position)]
    if position.turn == -1 or not parts:
        parts.append("turn=MIN" if position.turn == -1 else "turn=MAX")
    return " ".join(parts)


def read_fields(start: Position, text: str, sides: dict[str, Any]) -> Position:
    """`start` with the fields that the text names. A game with one field needs only its value."""
    names = _names(start)
    check_length(text)
    before, *parts = _split(text.strip())
    given = dict(zip(parts[::2], parts[1::2], strict=True))
    if before and len(names) == 1:
        given = {names[0]: before} | given
    elif before or not given:
        raise InputError(f"{quoted(text)} is not a position; write it as in {write_fields(start)}")

    # What we write means the same even where a game has given these names to its players.
    players = {player.name: player for player in sides.values()}
    changes, known = {}, _known_names(start) | players
    for name, value in given.items():
        if name == "turn":
            if value.lower() not in sides:
                raise InputError(f"turn must be MAX or MIN, not {quoted(value)}")
            changes[name] = players.get(value) or sides[value.lower()]
        elif name in names:
            changes[name] = _read_value(name, value, getattr(start, name), known)
        else:
            raise InputError(f"there is no field {quoted(name)}; write {write_fields(start)}")
    return replace(start, **changes)


def _split(text: str) -> list[str]:
    """What comes before the first name, and then each name and its value."""
    parts, depth, start = [], 0, 0
    for piece in _PIECES.finditer(text):
        depth += (piece[0] in "([{") - (piece[0] in ")]}")
        if piece[1] and depth <= 0:
            parts += [text[start : piece.start()].rstrip(", \t\r\n"), piece[1]]
            start = piece.end()
    if depth > 0 and re.search(r"\s\w+ ?=", text[start:]):
        raise InputError(f"a bracket is left open in {quoted(text)}; if it is text, quote it")
    return [*parts, text[start:]]


def _known_names(start: "Game[Any]") -> dict[str, Any]:
    """Those of the game's classes and their modules, and the enums of what these import."""
    kinds = type(start).__mro__[::-1]
    modules = (sys.modules.get(kind.__module__) for kind in kinds)
    homes = [vars(each) for each in modules if each and not each.__name__.startswith("unbeatable.")]
    imported = [vars(each) for home in homes for each in home.values() if ismodule(each)]
    enums = {k: v for home in imported for k, v in home.items() if isinstance(v, EnumType)}
    return enums | {k: v for home in (*homes, *map(vars, kinds)) for k, v in home.items()}


def _read_value(name: str, text: str, usual: Any, names: dict[str, Any]) -> object:
    if type(usual) is str and not text.startswith(("'", '"')):
        return text
    with suppress(Exception):
        value = read_value(text, names)
        if isinstance(value, tuple | frozenset) and type(usual) in (tuple, frozenset):
            value = value if isinstance(value, type(usual)) else type(usual)(value)
        if isinstance(usual, IntEnum) and type(value) is int and value in list(type(usual)):
            value = type(usual)(value)
        hash(value)
        are_whole = all(isinstance(v, int) and not isinstance(v, bool) for v in (usual, value))
        if usual is None or value is None or are_whole or type(value) is type(usual):
            return value
    raise InputError(f"{name} must be a value such as {write_value(usual)}, not {quoted(text)}")
