"""Finds a game's code: the source of each function, and the classes that it uses."""

import ast
import linecache
import warnings
from collections.abc import Iterator
from dataclasses import fields, is_dataclass
from enum import Enum, Flag, IntEnum
from functools import lru_cache
from types import CodeType, FunctionType
from typing import Any

from unbeatable.core.blame import is_users_file
from unbeatable.core.game import Game
from unbeatable.kernels.lowered.layout import MOST_CLASSES, NotCompiledError

_HARMLESS = {"__str__", "__repr__", "__format__", "__post_init__", "__init_subclass__"}


def source_of(function: FunctionType) -> ast.FunctionDef | ast.Lambda:
    """A function's syntax tree, if its file still holds just the code that is running."""
    code = function.__code__
    linecache.checkcache(code.co_filename)
    tree, codes = _parsed("".join(linecache.getlines(code.co_filename)))
    found = [
        node
        for node in ast.walk(tree)
        if isinstance(node, ast.FunctionDef | ast.Lambda)
        and getattr(node, "name", "<lambda>") == code.co_name
        and [*getattr(node, "decorator_list", ()), node][0].lineno == code.co_firstlineno
    ]
    if len(found) != 1 or code not in codes:
        raise NotCompiledError(
            f"the source of {code.co_name} is not in a file, or has changed since it was loaded"
        )
    return found[0]


@lru_cache(8)
def _parsed(text: str) -> tuple[ast.Module, list[CodeType]]:
    try:
        with warnings.catch_warnings(action="ignore"):
            tree, codes = ast.parse(text), [compile(text, "", "exec", dont_inherit=True)]
    except (SyntaxError, ValueError):
        return ast.Module([], []), []
    for code in codes:
        codes += [each for each in code.co_consts if isinstance(each, CodeType)]
    return tree, codes


def classes_of(start: Game[Any]) -> list[type]:
    """The game's class, and the dataclasses, named tuples and enums that its modules can name."""
    # A worker of a long proof has the game's functions, but may not have their module.
    members = (each for kind in type(start).__mro__ for each in vars(kind).values())
    methods = (each for each in members if isinstance(each, FunctionType))
    homes = [each.__globals__ for each in methods if is_users_file(each.__code__.co_filename)]
    named = [value for home in (*homes, vars(type(start))) for value in home.values()]
    kinds = [each for each in (*_types_in(start), *named) if isinstance(each, type)]
    others = (kind for kind in kinds if not issubclass(kind, Game) and not fault_of(kind))
    if fault := fault_of(type(start)):
        raise NotCompiledError(fault)
    return list(dict.fromkeys([type(start), *others]))[:MOST_CLASSES]


def _types_in(value: Any) -> Iterator[type]:
    yield type(value)
    if is_dataclass(value) and not isinstance(value, type):
        value = tuple(getattr(value, each.name, None) for each in fields(value))
    if isinstance(value, tuple | frozenset):
        yield from (kind for item in value for kind in _types_in(item))


def fault_of(kind: Any) -> str | None:
    """Why the values of a class can't be held as words; None if they can."""
    name = kind.__name__
    if issubclass(kind, Enum):
        if issubclass(kind, IntEnum | Flag | str | int) or not len(kind):
            return f"{name} is not a plain Enum"
    elif is_dataclass(kind):
        if not (kind.__dataclass_params__.frozen and kind.__dataclass_params__.eq):  # type: ignore[union-attr]
            return f"{name} is not a @dataclass(frozen=True)"
        if not all(each.init and each.compare for each in fields(kind)):
            return f"{name} has a field with init=False or compare=False; make it a plain one"
    elif not (issubclass(kind, tuple) and hasattr(kind, "_fields")):
        return f"a {name} is not compiled"
    for member, value in (each for base in kind.__mro__ for each in vars(base).items()):
        is_special = isinstance(value, FunctionType) and member.startswith("__")
        if is_special and member not in _HARMLESS and is_users_file(value.__code__.co_filename):
            return f"{name} has its own {member}, which is not compiled; write a plain method"
    return None
