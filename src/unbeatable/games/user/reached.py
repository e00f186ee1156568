"""`names_reached` follows the names in a game's classes through its source, and runs nothing."""

import ast
from collections.abc import Iterator, Sequence
from typing import NamedTuple

_NAME_ATTRIBUTES = "id", "attr", "name"
"""A node of a syntax tree may hold a name in any of these attributes."""

_MUTATING_METHODS = {"append", "add", "update", "setdefault", "extend", "insert", "pop", "clear"}
"""A method with one of these names is assumed to change its container."""

_LOGGING_FUNCTIONS = {"print", "debug", "info", "warning", "error", "log"}
"""A function with one of these names is assumed only to log its arguments."""


class Reached(NamedTuple):
    """This record holds the names that a game's classes use, directly or through other code."""

    all: set[str]
    """These are all the names in the classes, and in every definition that those lead to."""
    read: set[str]
    """Functions read these names as globals, and not only in order to log them."""
    changed: set[str]
    """Functions change these variables. They count as caches or counters, and not as rules."""
    variables: set[str]
    """These strings may be the names of environment variables that the code reads."""


def names_reached(kinds: Sequence[type], trees: Sequence[ast.Module]) -> Reached:
    """Return the names that the classes in `kinds` lead to, in the files that `trees` hold."""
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
        names = {
            getattr(each, part, "") for each in ast.walk(node) for part in _NAME_ATTRIBUTES
        } - {None}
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
    """Yield a node and all the nodes under it, apart from statements that only print or log."""
    match node:
        case ast.Expr(ast.Call(ast.Name(name) | ast.Attribute(_, name))) if (
            name in _LOGGING_FUNCTIONS
        ):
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
            case ast.Attribute(changed, method) if method in _MUTATING_METHODS:
                yield ast.unparse(changed).rpartition(".")[2]
            case ast.Global(names):
                yield from names


def _left_empty(statements: Sequence[ast.stmt]) -> Iterator[str]:
    """Yield the globals that are still empty dicts when their module has been loaded.

    If such a dict is passed to a function, `names_reached` takes it for a cache.
    """
    code = (each for each in statements if not isinstance(each, ast.FunctionDef | ast.ClassDef))
    uses = [each.id for node in code for each in ast.walk(node) if isinstance(each, ast.Name)]
    for statement in statements:
        match statement:
            case ast.Assign([ast.Name(name)], ast.Dict([])) if uses.count(name) == 1:
                yield name
