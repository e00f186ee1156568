"""`settings_of` lists the values that a game's code uses, which its source alone may not fix.

Such a value may come from the command line or the environment, from the arguments of a function
that makes the class, or from a file that was read before `watch_reads` began to note reads.
"""

import os
from argparse import Namespace
from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import fields
from enum import Enum
from functools import partial
from numbers import Number
from re import Pattern
from types import FunctionType, MethodType, SimpleNamespace
from typing import Any

from unbeatable.engine.blame import is_users_module
from unbeatable.engine.game import Game
from unbeatable.games.user.reached import Reached
from unbeatable.games.user.source import CACHED, closure_of

_MAX_DEPTH = 8
"""Containers and objects are followed to this depth of nesting, and no further."""


def settings_of(
    kinds: Sequence[Any], homes: Sequence[dict[str, Any]], reached: Reached
) -> dict[str, str]:
    """Return, by name, the text of each value that a game's code depends on.

    Those values are the globals and environment variables that the code reads, and its class
    attributes, closures and default arguments. `kinds` holds the game's classes, and `homes` holds
    the global variables of each of its modules.
    """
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
    """Return a value's data as text that is the same in every process. Code is left out."""

    def each_of(items: Any) -> list[str]:
        return [_written(item, reached, depth + 1) for item in items]

    if isinstance(value, Number | str | bytes | range | Enum | Pattern | None):
        return repr(value)
    kind = value if isinstance(value, type) else type(value)
    if depth > _MAX_DEPTH or value is os.environ or (value is kind and issubclass(kind, Game)):
        return ""
    if isinstance(value, FunctionType):
        defaults = [each for each in value.__defaults__ or () if not isinstance(each, dict)]
        named = {**(value.__kwdefaults__ or {}), **closure_of(value)}
        kept = [each for name, each in named.items() if name not in reached.changed]
        return ",".join(each_of([*defaults, *kept]))
    if isinstance(value, partial):
        return ",".join(each_of([value.func, value.args, value.keywords]))
    if isinstance(value, MethodType):
        return _written(value.__self__, reached, depth + 1)
    if isinstance(value, CACHED):
        return _written(value.__wrapped__, reached, depth + 1)
    if isinstance(value, tuple | list | deque):
        return f"[{','.join(each_of(value))}]"
    if isinstance(value, set | frozenset | Mapping):
        return f"[{','.join(sorted(each_of(value.items() if hasattr(value, 'items') else value)))}]"
    if value is not kind and hasattr(kind, "tolist"):
        return _written(value.tolist(), reached, depth + 1)
    if is_users_module(str(kind.__module__)) or kind in (Namespace, SimpleNamespace):
        members = {**vars(kind), **getattr(value, "__dict__", {})}
        names = sorted(members.keys() & reached.all - reached.changed)
        return ",".join(each_of((name, members[name]) for name in names if name[:2] != "__"))
    return ""
