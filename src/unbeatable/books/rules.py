"""A digest of a game's rules, so that nothing proved under old ones is used under new ones."""

import ast
import inspect
import pickle
import sys
from contextlib import suppress
from enum import Enum
from hashlib import sha256
from textwrap import indent
from types import CodeType, FunctionType, ModuleType
from typing import Any

from unbeatable.core.fields import write_literal
from unbeatable.core.game import Game, is_built_in


def fingerprint(game: Game[Any]) -> str:
    """A built-in game's name. For a user's, a digest of its code and of the constants it uses.

    Comments and layout don't count, nor does code that the game's methods never reach.
    """
    if is_built_in(game):
        return game.game_name
    texts, seen = [game.game_name], set()
    pending: list[object] = [*type(game).__mro__]
    for thing in pending:
        if id(thing) not in seen:
            seen.add(id(thing))
            texts.append(_text_of(thing, pending))
    return sha256("\n".join(texts).encode(errors="replace")).hexdigest()[:32]


def _text_of(thing: object, pending: list[object]) -> str:
    """What identifies one function, class or constant. Those that it uses go into `pending`."""
    thing = thing.fget if isinstance(thing, property) else getattr(thing, "func", thing)
    thing = getattr(thing, "__wrapped__", thing)
    if isinstance(thing, type):
        if _is_users(thing):
            pending += [v for k, v in vars(thing).items() if not k.startswith(("__", "_abc"))]
            pending += [vars(thing).get(name) for name in ("__post_init__", "__eq__", "__hash__")]
        return thing.__name__
    if isinstance(thing, FunctionType):
        if not _is_users(thing) or thing.__code__.co_filename == "<string>":
            return ""
        names = sorted(_names_in(thing.__code__))
        used = [thing.__globals__[name] for name in names if name in thing.__globals__]
        modules = [vars(each) for each in used if isinstance(each, ModuleType) and _is_users(each)]
        pending += used + [home[name] for home in modules for name in names if name in home]
        pending += [thing.__defaults__, *(cell.cell_contents for cell in thing.__closure__ or ())]
        return _code_of(thing)
    if isinstance(thing, dict | list | tuple):
        pending += [*thing, *(thing.values() if isinstance(thing, dict) else ())]
        return f"{len(thing)} items"
    if isinstance(thing, int | float | str | bytes | range | Enum | frozenset | set | None):
        return write_literal(frozenset(thing) if isinstance(thing, set) else thing)
    if _is_users(type(thing)):
        names = getattr(thing, "__slots__", [])
        pending += [type(thing), getattr(thing, "__dict__", [getattr(thing, n, 0) for n in names])]
    elif not (callable(thing) or isinstance(thing, ModuleType)):
        with suppress(Exception):  # An array or a fraction, say. A cache or a lock is no rule.
            return sha256(pickle.dumps(thing, 4)).hexdigest()
    return ""


def _is_users(thing: object) -> bool:
    module = thing if isinstance(thing, ModuleType) else sys.modules.get(thing.__module__)
    name = getattr(module, "__name__", "").partition(".")[0]
    return name not in {*sys.stdlib_module_names, "unbeatable", "numpy", "chess"}


def _names_in(code: CodeType) -> set[str]:
    inner = (each for each in code.co_consts if isinstance(each, CodeType))
    return set(code.co_names).union(*map(_names_in, inner))


def _code_of(function: FunctionType) -> str:
    """A function's source without its comments; or its bytecode, if the source is not to be had."""
    with suppress(OSError, SyntaxError, TypeError):
        return ast.unparse(ast.parse("if 1:\n" + indent(inspect.getsource(function), " ")))
    return _bytecode(function.__code__)


def _bytecode(code: CodeType) -> str:
    parts = (_bytecode(c) if isinstance(c, CodeType) else write_literal(c) for c in code.co_consts)
    return f"{code.co_code.hex()} {code.co_names} {list(parts)}"
