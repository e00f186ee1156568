"""These functions find the syntax tree of a loaded function, and the values of its names."""

import ast
import builtins
import linecache
import warnings
from collections import ChainMap
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache, lru_cache
from types import CodeType, FunctionType
from typing import Any

Definition = ast.FunctionDef | ast.Lambda
_Definitions = dict[tuple[str, int], list[Definition]]

CACHED = type(cache(len))
"""A function that is decorated with `@cache` or `@lru_cache` has this type."""


def source_of(function: FunctionType) -> Definition | None:
    """Return a function's syntax tree, or None unless its file still holds just that code."""
    code = function.__code__
    linecache.checkcache(code.co_filename)
    _, definitions, codes = _parsed("".join(linecache.getlines(code.co_filename)))
    found = definitions.get((code.co_name, code.co_firstlineno), [])
    return found[0] if len(found) == 1 and code in codes else None


def file_of(function: FunctionType) -> ast.Module:
    """Return the syntax tree of the whole file that holds a function."""
    return _parsed("".join(linecache.getlines(function.__code__.co_filename)))[0]


def closure_of(function: FunctionType) -> dict[str, Any]:
    """Return the variables of enclosing functions that a function uses, and that have values."""
    values = {}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):
            values[name] = cell.cell_contents
    return values


def outer_names(function: FunctionType) -> Mapping[str, Any]:
    """Return the value of each name that a function can read and that is not a local variable."""
    unset = set(function.__code__.co_freevars) - (closure := closure_of(function)).keys()
    return {} if unset else ChainMap(closure, function.__globals__, vars(builtins))


def super_member(owner: type, home: Any, name: str) -> object:
    """Return what `super().name` finds in a method of the class `home`, or else None.

    `owner` is the class of the object on which the method runs.
    """
    bases = owner.__mro__[owner.__mro__.index(home) + 1 :]
    return next((vars(base)[name] for base in bases if name in vars(base)), None)


def name_of(node: Definition) -> str:
    return getattr(node, "name", "<lambda>")


def body_of(node: Definition) -> list[ast.stmt]:
    """Return a function's statements, with its implicit final `return` written out."""
    if isinstance(node, ast.Lambda):
        return [ast.copy_location(ast.Return(node.body), node)]
    return [*node.body, ast.copy_location(ast.Return(None), node)]


def own_nodes(*nodes: ast.AST) -> Iterator[ast.AST]:
    """Yield these nodes and all the nodes under them that belong to the same scope.

    The bodies of inner functions and the targets of comprehensions are left out.
    """
    for node in nodes:
        yield node
        if isinstance(node, ast.comprehension):
            yield from own_nodes(node.iter, *node.ifs)
        elif not isinstance(node, Definition):
            yield from own_nodes(*ast.iter_child_nodes(node))


@lru_cache(8)
def _parsed(text: str) -> tuple[ast.Module, _Definitions, list[CodeType]]:
    """Return a file's tree, its functions by their names and first lines, and its compiled code."""
    try:
        with warnings.catch_warnings(action="ignore"):
            tree, codes = ast.parse(text), [compile(text, "", "exec", dont_inherit=True)]
    except (SyntaxError, ValueError):
        return ast.Module([], []), {}, []
    for code in codes:
        codes += [each for each in code.co_consts if isinstance(each, CodeType)]
    definitions: _Definitions = {}
    for node in ast.walk(tree):
        if isinstance(node, Definition):
            first = [*getattr(node, "decorator_list", ()), node][0]
            definitions.setdefault((name_of(node), first.lineno), []).append(node)
    return tree, definitions, codes
