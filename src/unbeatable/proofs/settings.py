"""Lists the values that a game's code names, which its source alone may not settle.

They may come from the command line or the environment, from the arguments of a function that makes
the class, or from a file that was read before any game was in sight.
"""

import ast
import os
from argparse import Namespace
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import fields
from enum import Enum
from numbers import Number
from types import FunctionType, SimpleNamespace
from typing import Any, NamedTuple

from unbeatable.engine.blame import is_users_module
from unbeatable.engine.game import Game
from unbeatable.games.user.source import closure_of

_NAMES = "id", "attr", "name"
"""The attributes in which a node may have a name."""
_CHANGES = {"append", "add", "update", "setdefault", "extend", "insert", "pop", "clear"}
_LOGS = {"print", "debug", "info", "warning", "error", "log"}
_DEEPEST = 8


class Reached(NamedTuple):
    """The names in a game's classes, and in the definitions that those name in their turn."""

    all: set[str]
    read: set[str]
    """The names that functions read as globals, for more than to log them."""
    changed: set[str]
    """The caches and the counters, whose values say nothing of the rules."""
    variables: set[str]
    """The texts that may name variables of the environment."""


def names_reached(kinds: Sequence[type], trees: Sequence[ast.Module]) -> Reached:
    statements = [each for tree in trees for each in tree.body]
    definitions: dict[str, list[ast.stmt]] = {}
    for statement in statements:
        for node in ast.walk(statement):
            if isinstance(node, ast.FunctionDef | ast.ClassDef):
                definitions.setdefault(node.name, []).append(node)
            elif isinstance(node, ast.alias) and node.asname:
                definitions.setdefault(node.asname, []).append(ast.Expr(ast.Name(node.name)))
        for target in getattr(statement, "targets", ()):
            definitions.setdefault(ast.unparse(target), []).append(statement)

    pending = [part for kind in kinds for part in kind.__qualname__.split(".")]
    reached, empty = Reached(set(pending), set(), set(), set()), set(_left_empty(statements))
    for node in (node for name in pending for node in definitions.get(name, ())):
        names = {getattr(each, part, "") for each in ast.walk(node) for part in _NAMES} - {None}
        pending += sorted(names - reached.all)
        reached.all.update(names)
        if isinstance(node, ast.FunctionDef):
            reached.read.update(_globals_in(node))
            reached.changed.update(_changed_in(node))
            calls = (each for each in ast.walk(node) if isinstance(each, ast.Call))
            reached.changed.update(
                empty & {ast.unparse(one) for call in calls for one in call.args}
            )
            if names & {"environ", "getenv"}:
                values = (each.value for each in ast.walk(node) if isinstance(each, ast.Constant))
                reached.variables.update(each for each in values if isinstance(each, str))
    return reached


def _outside_logs(node: ast.AST) -> Iterator[ast.AST]:
    match node:
        case ast.Expr(ast.Call(ast.Name(name) | ast.Attribute(_, name))) if name in _LOGS:
            return
    yield node
    for child in ast.iter_child_nodes(node):
        yield from _outside_logs(child)


def _globals_in(function: ast.FunctionDef) -> set[str]:
    """Return the names that a function reads and does not set, and the attributes of those."""
    nodes = list(_outside_logs(function))
    names = [each for each in nodes if isinstance(each, ast.Name)]
    own = {each.arg for each in nodes if isinstance(each, ast.arg)}
    own |= {each.id for each in names if isinstance(each.ctx, ast.Store)}
    free = {each.id for each in names} - own
    attributes = (each for each in nodes if isinstance(each, ast.Attribute))
    return free | {each.attr for each in attributes if getattr(each.value, "id", "") in free}


def _changed_in(function: ast.FunctionDef) -> Iterator[str]:
    """Yield the variables and attributes that a function changes, unless it is a constructor."""
    for node in ast.walk(function) if function.name != "__init__" else ():
        match node:
            case ast.Subscript(changed, _, ast.Store() | ast.Del()) | ast.AugAssign(changed):
                yield ast.unparse(changed).rpartition(".")[2]
            case ast.Attribute(changed, method) if method in _CHANGES:
                yield ast.unparse(changed).rpartition(".")[2]
            case ast.Global(names):
                yield from names


def _left_empty(statements: Sequence[ast.stmt]) -> Iterator[str]:
    """Yield the globals that loading leaves as empty dicts. One that is passed on is a cache."""
    code = (each for each in statements if not isinstance(each, ast.FunctionDef | ast.ClassDef))
    uses = [each.id for node in code for each in ast.walk(node) if isinstance(each, ast.Name)]
    for statement in statements:
        match statement:
            case ast.Assign([ast.Name(name)], ast.Dict([])) if uses.count(name) == 1:
                yield name


def settings_of(
    kinds: Sequence[Any], homes: Sequence[dict[str, Any]], reached: Reached
) -> dict[str, str]:
    """Write down the value of each global, class attribute, closure and default that is named."""
    values = [each for home in homes for each in home.items() if each[0] in reached.read]
    values += [(f"${name}", os.environ[name]) for name in reached.variables & set(os.environ)]
    in_positions = {each.name for each in fields(kinds[0])}
    for name, member in (each for kind in kinds for each in vars(kind).items()):
        function = getattr(member, "fget", member)
        if isinstance(function, FunctionType) and not name.startswith("__"):
            values += closure_of(function).items()
        if name not in in_positions:
            values.append((name, function))
    settings: dict[str, list[str]] = {}
    for name, value in values:
        if not (name.startswith("__") or name in reached.changed):
            settings.setdefault(name, []).append(_written(value, reached, 0))
    return {name: " ".join(sorted(set(texts))) for name, texts in settings.items() if any(texts)}


def _written(value: Any, reached: Reached, depth: int) -> str:
    """Write a value's data in a way that is the same in every process. Code is left out."""

    def each_of(items: Any) -> list[str]:
        return [_written(item, reached, depth + 1) for item in items]

    if isinstance(value, Number | str | bytes | range | Enum | None):
        return repr(value)
    kind = value if isinstance(value, type) else type(value)
    if depth > _DEEPEST or value is os.environ or (value is kind and issubclass(kind, Game)):
        return ""
    if isinstance(value, FunctionType):
        defaults = [each for each in value.__defaults__ or () if not isinstance(each, dict)]
        return ",".join(each_of([*defaults, *(value.__kwdefaults__ or {}).values()]))
    if isinstance(value, tuple | list):
        return f"[{','.join(each_of(value))}]"
    if isinstance(value, set | frozenset | Mapping):
        return f"[{','.join(sorted(each_of(value.items() if hasattr(value, 'items') else value)))}]"
    if value is not kind and hasattr(kind, "tolist"):
        return _written(value.tolist(), reached, depth + 1)
    if is_users_module(str(kind.__module__)) or kind in (Namespace, SimpleNamespace):
        members = {**vars(kind), **getattr(value, "__dict__", {})}
        named = sorted(members.keys() & reached.all - reached.changed)
        return ",".join(each_of((name, members[name]) for name in named if name[:2] != "__"))
    return ""
