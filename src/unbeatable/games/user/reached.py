"""`names_reached` follows the names in a game's classes through its source, and runs nothing."""

import ast
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from unbeatable.games.user.source import Definition, body_of, own_nodes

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
        annotated = [statement.target] if isinstance(statement, ast.AnnAssign) else []
        for target in getattr(statement, "targets", annotated):
            definitions.setdefault(ast.unparse(target), []).append(statement)

    pending = [part for kind in kinds for part in kind.__qualname__.split(".")]
    reached, empty = Reached(set(pending), set(), set(), set()), set(_left_empty(statements))
    for node in (node for name in pending for node in definitions.get(name, ())):
        names = {
            getattr(each, part, "") for each in ast.walk(node) for part in _NAME_ATTRIBUTES
        } - {None}
        pending += sorted(names - reached.all)
        reached.all.update(names)
        lambdas = [each for each in ast.walk(node) if isinstance(each, ast.Lambda)]
        for function in [node] if isinstance(node, ast.FunctionDef) else lambdas:
            reached.read.update(_globals_in(function))
        if isinstance(node, ast.FunctionDef):
            reached.changed.update(_changed_in(node))
            calls = (each for each in ast.walk(node) if isinstance(each, ast.Call))
            reached.changed.update(
                empty & {ast.unparse(one) for call in calls for one in call.args}
            )
        if names & {"environ", "getenv"} and (lambdas or isinstance(node, ast.FunctionDef)):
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


def _locals_of(function: Definition) -> set[str]:
    """Return a function's parameters and the names that it sets, outside its comprehensions."""
    nodes = list(own_nodes(function.args, *body_of(function)))
    names = (each for each in nodes if isinstance(each, ast.Name))
    own = {each.arg for each in nodes if isinstance(each, ast.arg)}
    return own | {each.id for each in names if isinstance(each.ctx, ast.Store)}


def _globals_in(function: Definition) -> set[str]:
    """Return the names that a function reads and does not set, and the attributes of those."""
    nodes = list(_outside_logs(function))
    free = {each.id for each in nodes if isinstance(each, ast.Name)} - _locals_of(function)
    attributes = (each for each in nodes if isinstance(each, ast.Attribute))
    return free | {each.attr for each in attributes if getattr(each.value, "id", "") in free}


def _changed_in(function: ast.FunctionDef) -> Iterator[str]:
    """Yield the variables and attributes that a function changes, unless it is a constructor."""
    own = _locals_of(function)
    for node in ast.walk(function) if function.name != "__init__" else ():
        changed: ast.expr | None = None
        match node:
            case ast.Subscript(target, _, ast.Store() | ast.Del()) | ast.AugAssign(target):
                changed = target
            case ast.Attribute(target, method) if method in _MUTATING_METHODS:
                changed = target
            case ast.Global(names):
                yield from names
        if changed and (name := ast.unparse(changed)) not in own:
            yield name.rpartition(".")[2]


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
