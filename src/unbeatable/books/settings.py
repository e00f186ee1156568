"""Lists the plain values that a game's code names, which its source alone may not settle.

They may come from the arguments of a function that makes the class, or from the command line.
"""

import ast
from collections.abc import Iterator, Sequence
from dataclasses import fields
from enum import Enum
from types import FunctionType
from typing import Any, NamedTuple

from unbeatable.core.source import closure_of

_NAMES = "id", "attr", "name"
"""The attributes in which a node may have a name."""
_CHANGES = {"append", "add", "update", "setdefault", "extend", "insert", "pop", "clear"}


class Reached(NamedTuple):
    """The names in a game's classes, and in the definitions that those name in their turn."""

    all: set[str]
    constants: set[str]
    """The names that are read as globals, less the caches and counters that the code changes."""


def names_reached(kinds: Sequence[type], trees: Sequence[ast.Module]) -> Reached:
    definitions: dict[str, list[ast.stmt]] = {}
    for statement in (each for tree in trees for each in tree.body):
        for node in ast.walk(statement):
            if isinstance(node, ast.FunctionDef | ast.ClassDef):
                definitions.setdefault(node.name, []).append(node)
            elif isinstance(node, ast.alias) and node.asname:
                definitions.setdefault(node.asname, []).append(ast.Expr(ast.Name(node.name)))
        for target in getattr(statement, "targets", ()):
            definitions.setdefault(ast.unparse(target), []).append(statement)

    pending = [part for kind in kinds for part in kind.__qualname__.split(".")]
    reached, read, changed = set(pending), set[str](), set[str]()
    for node in (node for name in pending for node in definitions.get(name, ())):
        names = {getattr(each, part, "") for each in ast.walk(node) for part in _NAMES} - {None}
        pending += sorted(names - reached)
        reached |= names
        if isinstance(node, ast.FunctionDef):
            read |= _globals_in(node)
            changed |= set(_changed_in(node))
    return Reached(reached, read - changed)


def _globals_in(function: ast.FunctionDef) -> set[str]:
    """Return the names that a function reads and does not set, and the attributes of those."""
    nodes = list(ast.walk(function))
    names = [each for each in nodes if isinstance(each, ast.Name)]
    own = {each.arg for each in nodes if isinstance(each, ast.arg)}
    own |= {each.id for each in names if isinstance(each.ctx, ast.Store)}
    free = {each.id for each in names} - own
    attributes = (each for each in nodes if isinstance(each, ast.Attribute))
    return free | {each.attr for each in attributes if getattr(each.value, "id", "") in free}


def _changed_in(function: ast.FunctionDef) -> Iterator[str]:
    for node in ast.walk(function):
        match node:
            case ast.Subscript(changed, _, ast.Store() | ast.Del()) | ast.AugAssign(changed):
                yield ast.unparse(changed).rpartition(".")[2]
            case ast.Attribute(changed, method) if method in _CHANGES:
                yield ast.unparse(changed).rpartition(".")[2]
            case ast.Global(names):
                yield from names


def settings_of(kinds: Sequence[Any], homes: Sequence[dict[str, Any]], constants: set[str]) -> str:
    """Write down the plain values of some globals, and of the classes' attributes and closures."""
    values = [each for home in homes for each in home.items() if each[0] in constants]
    in_positions = {each.name for each in fields(kinds[0])}
    for name, member in (each for kind in kinds for each in vars(kind).items()):
        function = getattr(member, "fget", member)
        if isinstance(function, FunctionType) and not name.startswith("__"):
            values += closure_of(function).items()
            values += [(name, function.__defaults__), (name, function.__kwdefaults__)]
        elif name not in in_positions:
            values.append((name, member))
    texts = ((name, _plain(value)) for name, value in values if not name.startswith("__"))
    return "\n".join(sorted({f"{name}={text}" for name, text in texts if text}))


def _plain(value: Any, depth: int = 0) -> str:
    """Write a number, a text or a container of those in a fixed way. Anything else is left out."""
    if isinstance(value, int | float | str | bytes | range | Enum | None):
        return repr(value)
    if depth > 8 or not isinstance(value, tuple | list | set | frozenset | dict):
        return ""
    items = [
        _plain(each, depth + 1) for each in (value.items() if isinstance(value, dict) else value)
    ]
    return f"[{','.join(items if isinstance(value, tuple | list) else sorted(items))}]"
