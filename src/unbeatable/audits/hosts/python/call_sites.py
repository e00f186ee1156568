"""This module reads how a game calls its recursive search, to learn arguments such as the depth."""

import ast
import re

from unbeatable.audits.hosts.python.source import Source

_WINDOW = {"alpha": "-float('inf')", "beta": "float('inf')"}
_WITH_A_PERSON = {"input", "mainloop", "flip", "blit"}


def calls_of_the_search(source: Source) -> list[str]:
    """Return the source of each call with which a game starts its search.

    The board is written as `board`, and a value that only the running game knows is written as
    `...`.
    """
    functions = {node.name: node for node in source.nodes if isinstance(node, ast.FunctionDef)}
    uses = {name: set(map(_called, ast.walk(node))) for name, node in functions.items()}
    for _ in functions:
        uses = {name: used.union(*(uses.get(n, ()) for n in used)) for name, used in uses.items()}
    quiet = {name for name in functions if not uses[name] & _WITH_A_PERSON}
    recursive = {name for name in quiet if name in uses[name]}
    searches = {name for name in quiet if uses[name] & recursive}
    inside = {node for name in searches for node in ast.walk(functions[name])}
    game = [node for node in source.nodes if node not in inside]
    classes = (node for node in source.nodes if isinstance(node, ast.ClassDef))
    owners = {member: f"{each.name}()." for each in classes for member in each.body}
    starts = [(n, _called(n)) for n in game if isinstance(n, ast.Call) and _called(n) in searches]
    calls = (
        f"{owners.get(functions[name], '')}{name}({_arguments(call, game, source)})"
        for call, name in starts
    )
    return list(dict.fromkeys(calls))


def _called(node: ast.AST) -> str:
    """Return the name of the function or method that a node calls, or "" if it is no call."""
    function = getattr(node, "func", None)
    return str(getattr(function, "id", "") or getattr(function, "attr", ""))


def _arguments(call: ast.Call, game: list[ast.AST], source: Source) -> str:
    known = source.assigned() | source.imports() | {"float", "np", "inf"}

    def is_known(value: ast.expr) -> bool:
        return {node.id for node in ast.walk(value) if isinstance(node, ast.Name)} <= known

    def written(value: ast.expr) -> str:
        """Return an argument's source. A local variable with only one value becomes that value."""
        if is_known(value):
            return ast.unparse(value)
        assignments = (node for node in game if isinstance(node, ast.Assign))
        values = [a.value for a in assignments if ast.unparse(a.targets[0]) == ast.unparse(value)]
        is_constant = len({*map(ast.unparse, values)}) == 1 and is_known(values[0])
        return ast.unparse(values[0]) if is_constant else _WINDOW.get(ast.unparse(value), "...")

    given = [*(("", each) for each in call.args), *((f"{k.arg}=", k.value) for k in call.keywords)]
    boards = (v for _, v in given if re.search("(?i)board|state|grid|game|^b$", ast.unparse(v)))
    board = next(boards, None)
    return ", ".join(key + ("board" if value is board else written(value)) for key, value in given)
