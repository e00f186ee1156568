"""`names_reached` follows the names in a game's classes through its source, and runs nothing."""

import ast
from collections.abc import Iterator, Sequence
from typing import NamedTuple

_NAMES = "id", "attr", "name"
"""The attributes in which a node may have a name."""
_CHANGES = {"append", "add", "update", "setdefault", "extend", "insert", "pop", "clear"}
_LOGS = {"print", "debug", "info", "warning", "error", "log"}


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
