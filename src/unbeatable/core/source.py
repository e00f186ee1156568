"""Finds the syntax tree of a function that is running."""

import ast
import linecache
import warnings
from collections.abc import Iterator
from functools import lru_cache
from types import CodeType, FunctionType

Definition = ast.FunctionDef | ast.Lambda


def source_of(function: FunctionType) -> Definition | None:
    """Return a function's syntax tree, or None unless its file still holds just that code."""
    code = function.__code__
    linecache.checkcache(code.co_filename)
    definitions, codes = _parsed("".join(linecache.getlines(code.co_filename)))
    found = definitions.get((code.co_name, code.co_firstlineno), [])
    return found[0] if len(found) == 1 and code in codes else None


def name_of(node: Definition) -> str:
    return getattr(node, "name", "<lambda>")


def body_of(node: Definition) -> list[ast.stmt]:
    """Return a function's statements, with a `return` at the end in place of running off it."""
    if isinstance(node, ast.Lambda):
        return [ast.copy_location(ast.Return(node.body), node)]
    return [*node.body, ast.copy_location(ast.Return(None), node)]


def own_nodes(*nodes: ast.AST) -> Iterator[ast.AST]:
    """Yield the nodes under these, but not inner functions' bodies or comprehensions' targets."""
    for node in nodes:
        yield node
        if isinstance(node, ast.comprehension):
            yield from own_nodes(node.iter, *node.ifs)
        elif not isinstance(node, Definition):
            yield from own_nodes(*ast.iter_child_nodes(node))


@lru_cache(8)
def _parsed(text: str) -> tuple[dict[tuple[str, int], list[Definition]], list[CodeType]]:
    """Return a file's functions by their names and first lines, and all of its compiled code."""
    try:
        with warnings.catch_warnings(action="ignore"):
            tree, codes = ast.parse(text), [compile(text, "", "exec", dont_inherit=True)]
    except (SyntaxError, ValueError):
        return {}, []
    for code in codes:
        codes += [each for each in code.co_consts if isinstance(each, CodeType)]
    definitions: dict[tuple[str, int], list[Definition]] = {}
    for node in ast.walk(tree):
        if isinstance(node, Definition):
            first = [*getattr(node, "decorator_list", ()), node][0]
            definitions.setdefault((name_of(node), first.lineno), []).append(node)
    return definitions, codes
