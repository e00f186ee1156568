"""This module finds the variables that code sets and reads, and those that may be unbound."""

import ast
from collections import Counter
from collections.abc import Sequence

from unbeatable.games.user.source import own_nodes

_COMPREHENSIONS = ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp


def stored(*nodes: ast.AST) -> Counter[str]:
    """Count how often each variable is given a value, or is deleted."""
    names: Counter[str] = Counter()
    for node in own_nodes(*nodes):
        match node:
            case ast.Name(name, ast.Store() | ast.Del()) | ast.FunctionDef(name):
                names[name] += 1
            case ast.alias(name, other):
                names[other or name.partition(".")[0]] += 1
            case (
                ast.ClassDef(name) | ast.MatchAs(name=str(name)) | ast.ExceptHandler(name=str(name))
            ):
                names[name] += 1
    return names


def read(node: ast.AST) -> set[str]:
    """Return the variables that a node may read from the code round it."""
    if isinstance(node, ast.Name):
        return {node.id} if isinstance(node.ctx, ast.Load) else set()
    names = set[str]().union(*map(read, ast.iter_child_nodes(node)))
    if isinstance(node, _COMPREHENSIONS):
        own = stored(*(each.target for each in node.generators))
        return names - set(own) | read(node.generators[0].iter)
    return names | set(stored(node.target)) if isinstance(node, ast.AugAssign) else names


def possibly_unbound(body: Sequence[ast.stmt], given: set[str]) -> set[str]:
    """Return the variables that a body may read before it sets them. Those in `given` start set."""
    found: set[str] = set()
    everything = given | set(stored(*body))

    def walk(statements: Sequence[ast.stmt], known: set[str]) -> set[str]:
        for statement in statements:
            match statement:
                case ast.If(test, yes, no):
                    found.update(read(test) - known)
                    known = walk(yes, known) & walk(no, known)
                case ast.While(test, turn, rest):
                    found.update(read(test) - known)
                    walk(turn, known)
                    walk(rest, known)
                case ast.For(target, items, turn, rest):
                    found.update((read(items) | read(target)) - known)
                    walk(turn, known | set(stored(target)))
                    walk(rest, known)
                case _:
                    found.update(read(statement) - known)
                    if isinstance(statement, ast.Return | ast.Raise | ast.Break | ast.Continue):
                        return everything
                    if isinstance(statement, ast.Assign):
                        known = known | set(stored(*statement.targets))
                    elif isinstance(statement, ast.AnnAssign) and statement.value:
                        known = known | set(stored(statement.target))
        return known

    walk(body, given)
    return found
