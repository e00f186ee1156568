"""Writes the value of a game's field as Python would, and reads it back without running it."""

import ast
import warnings
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from enum import Enum, EnumType
from typing import Any


def write_value(value: Any) -> str:
    """The players are MAX and MIN."""
    kind = type(value)
    if isinstance(value, Enum):
        if kind.__module__.startswith("unbeatable."):
            return value.name
        if value.name in kind.__members__:
            return f"{kind.__name__}.{value.name}"
        return f"{kind.__name__}({write_value(value.value)})"  # Several flags, or none.
    if isinstance(value, int) and kind is not bool:
        return str(int(value))
    if kind is tuple:
        return f"({', '.join(map(write_value, value))}{',' * (len(value) == 1)})"
    if kind is frozenset and value:
        return f"frozenset({{{', '.join(sorted(map(write_value, value)))}}})"
    if names := _fields_of(kind):
        parts = (f"{name}={write_value(getattr(value, name))}" for name in names)
        return f"{kind.__name__}({', '.join(parts)})"
    return repr(value)


def _fields_of(kind: object) -> list[str]:
    """Of a named tuple or a dataclass."""
    if not isinstance(kind, type):
        return []
    if is_dataclass(kind):
        return [each.name for each in fields(kind) if each.init]
    return list(getattr(kind, "_fields", ())) if issubclass(kind, tuple) else []


def read_value(text: str, names: Mapping[str, Any]) -> object:
    """Of the `names`, only named tuples, dataclasses and enums are used. It may raise anything."""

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
