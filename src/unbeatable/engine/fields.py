"""By default, a position is written and read as its dataclass's fields: `left=7 turn=MIN`."""

import ast
import re
import sys
import warnings
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import fields, is_dataclass, replace
from enum import Enum, EnumType, IntEnum
from inspect import ismodule
from typing import Any

from unbeatable.engine.budget import check_length
from unbeatable.engine.errors import InputError
from unbeatable.engine.words import quoted

_PIECES = re.compile(
    r"""(?<!\w)(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")|[][(){}]|(?:^|(?<=[\s,]))(\w+) ?= ?"""
)
"""This pattern matches quoted text, a bracket, or a name with an equals sign after it."""


def _names(position: Any) -> list[str]:
    """Return the names of the fields that a position is made from, apart from `turn`."""
    return [each.name for each in fields(position) if each.init and each.name != "turn"]


def write_fields(position: Any) -> str:
    """Return a position as text that lists its fields, such as `left=7 turn=MIN`.

    The turn is left out when MAX moves, unless the game has no other field.
    """
    parts = [f"{name}={write_literal(getattr(position, name))}" for name in _names(position)]
    if position.turn == -1 or not parts:
        parts.append("turn=MIN" if position.turn == -1 else "turn=MAX")
    return " ".join(parts)


def read_fields(start: Any, text: str, sides: dict[str, Any]) -> Any:
    """Return a copy of `start` with the fields that the text gives, or raise `InputError`.

    This is the reverse of `write_fields`. In a game with one field, the text may be just the value.
    `sides` maps each lower-case name of a player to the player.
    """
    names = _names(start)
    check_length(text)
    before, *parts = _split(text.strip())
    given = dict(zip(parts[::2], parts[1::2], strict=True))
    if before and len(names) == 1:
        given = {names[0]: before} | given
    elif before or not given:
        raise InputError(f"{quoted(text)} is not a position; write it as in {write_fields(start)}")

    # `MAX` and `MIN` keep their meanings, even if a game has given those names to its players.
    players = {player.name: player for player in sides.values()}
    changes, known = {}, _known_names(start) | players
    for name, value in given.items():
        if name == "turn":
            if value.lower() not in sides:
                raise InputError(f"turn must be MAX or MIN, not {quoted(value)}")
            changes[name] = players.get(value) or sides[value.lower()]
        elif name in names:
            changes[name] = _read_field(name, value, getattr(start, name), known)
        else:
            raise InputError(f"there is no field {quoted(name)}; write {write_fields(start)}")
    return replace(start, **changes)


def _split(text: str) -> list[str]:
    """Split a text into the part before the first field's name, and then each name and value."""
    parts, depth, start = [], 0, 0
    for piece in _PIECES.finditer(text):
        if piece[0] in "([{":
            depth += 1
        elif piece[0] in ")]}":
            depth -= 1
        if piece[1] and depth <= 0:
            parts += [text[start : piece.start()].rstrip(", \t\r\n"), piece[1]]
            start = piece.end()
    if depth > 0 and re.search(r"\s\w+ ?=", text[start:]):
        raise InputError(f"a bracket is left open in {quoted(text)}; if it is text, quote it")
    return [*parts, text[start:]]


def _known_names(start: Any) -> dict[str, Any]:
    """Return the names that the text of a field's value may use, each with its object.

    Those are the names in the game's classes and modules, and the enums of the modules that those
    import.
    """
    kinds = type(start).__mro__[::-1]
    modules = (sys.modules.get(kind.__module__) for kind in kinds)
    homes = [vars(each) for each in modules if each and not each.__name__.startswith("unbeatable.")]
    imported = [vars(each) for home in homes for each in home.values() if ismodule(each)]
    enums = {k: v for home in imported for k, v in home.items() if isinstance(v, EnumType)}
    return enums | {k: v for home in (*homes, *map(vars, kinds)) for k, v in home.items()}


def _read_field(name: str, text: str, usual: Any, names: dict[str, Any]) -> object:
    """Read a field's value from text. Raise `InputError` unless it is the same kind as `usual`."""
    if type(usual) is str and not text.startswith(("'", '"')):
        return text
    with suppress(Exception):
        value = _read_literal(text, names)
        if isinstance(value, tuple | frozenset) and type(usual) in (tuple, frozenset):
            value = value if isinstance(value, type(usual)) else type(usual)(value)
        if isinstance(usual, IntEnum) and type(value) is int and value in list(type(usual)):
            value = type(usual)(value)
        hash(value)
        are_whole = all(isinstance(v, int) and not isinstance(v, bool) for v in (usual, value))
        if usual is None or value is None or are_whole or type(value) is type(usual):
            return value
    raise InputError(f"{name} must be a value such as {write_literal(usual)}, not {quoted(text)}")


def write_literal(value: Any) -> str:
    """Return a field's value as Python source, but with the players written as MAX and MIN."""
    kind = type(value)
    if isinstance(value, Enum):
        if kind.__module__.startswith("unbeatable."):
            return value.name
        if value.name in kind.__members__:
            return f"{kind.__name__}.{value.name}"
        # The value combines several flags, or has none.
        return f"{kind.__name__}({write_literal(value.value)})"
    if isinstance(value, int) and kind is not bool:
        return str(int(value))
    if kind is tuple:
        items = ", ".join(map(write_literal, value))
        return f"({items},)" if len(value) == 1 else f"({items})"
    if kind is frozenset and value:
        return f"frozenset({{{', '.join(sorted(map(write_literal, value)))}}})"
    if names := _fields_of(kind):
        parts = (f"{name}={write_literal(getattr(value, name))}" for name in names)
        return f"{kind.__name__}({', '.join(parts)})"
    return repr(value)


def _fields_of(kind: object) -> list[str]:
    """Return the field names of a named tuple or a dataclass, or an empty list for other types."""
    if not isinstance(kind, type):
        return []
    if is_dataclass(kind):
        return [each.name for each in fields(kind) if each.init]
    return list(getattr(kind, "_fields", ())) if issubclass(kind, tuple) else []


def _read_literal(text: str, names: Mapping[str, Any]) -> object:
    """Return the value that `write_literal` wrote, without running the text as code.

    Of the `names`, only named tuples, dataclasses and enums are used. Bad text may raise any
    exception.
    """

    def read(node: ast.expr) -> Any:
        match node:
            case ast.Tuple(items) | ast.List(items):
                return tuple(map(read, items))
            case ast.Set(items):
                return frozenset(map(read, items))
            case ast.Call(ast.Name("frozenset" | "set"), arguments, []):
                return frozenset(*map(read, arguments))
            case ast.Name(name) if isinstance(names[name], Enum):
                return names[name]
            case ast.Call(ast.Name(name), [value], []) if isinstance(names[name], EnumType):
                return names[name](read(value))
            case ast.Call(ast.Name(name), arguments, keywords) if _fields_of(names.get(name)):
                by_name = {str(each.arg): read(each.value) for each in keywords}
                return names[name](*map(read, arguments), **by_name)
            case ast.Attribute(ast.Name(name), member) if issubclass(names[name], Enum):
                return names[name][member]
        return ast.literal_eval(node)

    with warnings.catch_warnings(action="ignore"):
        return read(ast.parse(text.strip(), mode="eval").body)
