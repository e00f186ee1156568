"""Where there is no fork, this spares a Python program the searches that it has made before.

Such a host returns to an earlier turn by running the program again. The same turns lead to the same
calls, so a slow search need only be made once, provided that all it did was to return a value and
to set some plain global variables, or to fill a global table. Any other search is made again.
"""

import marshal
import pickle
import sys
from collections.abc import Callable, Hashable, Iterator
from copy import deepcopy
from enum import Enum
from functools import wraps
from time import perf_counter
from types import FunctionType, ModuleType
from typing import Any

from unbeatable.audits.own_files import is_own_file

_SLOW_SECONDS = 0.002
_MOST_OBJECTS = 5_000
_SCALARS = {type(None), bool, int, float, str, bytes, range}


class _UnknownStateError(Exception):
    """This is raised where the program's state is too large, or has an object that is opaque."""


class Shortcuts:
    def __init__(self, signs_of_life: Callable[[], object]) -> None:
        """`signs_of_life` changes whenever the program prints, reads or makes a random choice."""
        self._signs_of_life = signs_of_life
        self._known: dict[Hashable, tuple[Any, dict[str, Any]] | None] = {}
        self._turns: Hashable = None
        self._calls = 0
        self._is_inside = False

    def begin_turn(self, turns: Hashable) -> None:
        """Take note of the turns so far. If those are None, every search is really made."""
        self._turns, self._calls, self._is_inside = turns, 0, False

    def __call__(self, function: FunctionType) -> Callable[..., Any]:
        """Return a recursive function with a shortcut round its outermost calls."""

        @wraps(function)
        def shortened(*given: Any, **named: Any) -> Any:
            if self._is_inside or self._turns is None:
                return function(*given, **named)
            self._calls += 1
            if (key := (self._turns, self._calls)) not in self._known:
                return self._recorded(key, function, given, named)
            if not (known := self._known[key]):
                return self._called(function, given, named)
            result, changes = known
            for name, value in changes.items():
                if isinstance(value, dict | set):
                    function.__globals__[name].clear()
                    function.__globals__[name].update(value)
                else:
                    function.__globals__[name] = value
            return deepcopy(result)

        return shortened

    def _called(self, function: FunctionType, given: Any, named: Any) -> Any:
        self._is_inside = True
        try:
            return function(*given, **named)
        finally:
            self._is_inside = False

    def _recorded(self, key: Hashable, function: FunctionType, given: Any, named: Any) -> Any:
        def snapshot() -> tuple[object, dict[str, Any]]:
            names = function.__globals__
            plain = {name: value for name, value in names.items() if _is_plain(value, tuple)}
            tables = {name: value for name, value in names.items() if _is_a_table(value)}
            rest = {name: value for name, value in names.items() if name not in plain}
            try:
                state: object = [
                    *_State([names, *tables.values()]).of([function, given, named, rest])
                ]
            except (_UnknownStateError, RecursionError):
                state = object()
            signs = self._signs_of_life(), state, [*map(id, tables.values())]
            return signs, plain | {name: table.copy() for name, table in tables.items()}

        self._known[key] = None
        (before, old), began = snapshot(), perf_counter()
        result = self._called(function, given, named)
        if perf_counter() - began > _SLOW_SECONDS and _is_plain(result, tuple | list | dict):
            after, new = snapshot()
            if after == before:
                changes = {
                    name: new[name]
                    for name in new
                    if name not in old or _differ(new[name], old[name])
                }
                self._known[key] = deepcopy(result), changes
        return result


def _differ(new: object, old: object) -> bool:
    return new != old if isinstance(new, dict | set) else new is not old


def _is_a_table(value: object) -> bool:
    """Say whether a value is a dict or a set that holds only plain, immutable data."""
    try:
        if type(value) not in (dict, set) or not marshal.dumps(value):  # type: ignore[arg-type]
            return False
        hash(tuple(value.values()) if isinstance(value, dict) else ())
    except (TypeError, ValueError):
        return False
    return True


def _is_plain(value: Any, containers: Any) -> bool:
    if type(value) in _SCALARS:
        return True
    if (
        type(value) not in (tuple, list, dict)
        or not isinstance(value, containers)
        or len(value) > 20
    ):
        return False
    items = [*value.items()] if isinstance(value, dict) else value
    return all(_is_plain(each, containers) for each in items)


class _State:
    """This lists all that can be reached from some of a program's objects, to compare it later."""

    def __init__(self, left_out: list[Any]) -> None:
        self._seen = {id(each): each for each in left_out}

    def of(self, value: Any) -> Iterator[object]:
        if type(value) in _SCALARS or isinstance(value, Enum):
            yield value
        elif id(value) not in self._seen:
            self._seen[id(value)] = value
            if len(self._seen) > _MOST_OBJECTS:
                raise _UnknownStateError
            parts = _parts_of(value)
            yield type(value), len(parts)
            for part in parts:
                yield from self.of(part)


def _parts_of(value: Any) -> list[Any]:
    """Return what an object holds, as far as the program's own code may change that."""
    if isinstance(value, dict):
        return [each for item in value.items() if item[0] not in _NOT_STATE for each in item]
    if isinstance(value, list | tuple | set | frozenset):
        return [*value]
    if isinstance(value, FunctionType):
        if not is_own_file(value.__code__.co_filename):
            return [getattr(value, "__wrapped__", None)]
        cells = [
            cell.cell_contents for cell in value.__closure__ or () if "empty" not in repr(cell)
        ]
        return [value.__defaults__, value.__kwdefaults__, vars(value), value.__globals__, *cells]
    if hasattr(value, "cache_info") and hasattr(type(value), "cache_info"):
        return [value.cache_info().currsize]
    kind = value if isinstance(value, type | ModuleType) else type(value)
    home = kind if isinstance(kind, ModuleType) else sys.modules.get(kind.__module__)
    if home and is_own_file(vars(home).get("__file__")):
        slots = [getattr(value, name, None) for name in getattr(kind, "__slots__", ())]
        bases = [*kind.__bases__] if isinstance(value, type) else [kind]
        return [dict(getattr(value, "__dict__", {})), *slots, *bases]
    if callable(value) or isinstance(value, ModuleType | property | classmethod):
        return []
    try:
        return [pickle.dumps(value)]
    except Exception:
        raise _UnknownStateError from None


_NOT_STATE = {"__builtins__", "__loader__", "__spec__", "__dict__", "__weakref__", "__shortcut__"}
_NOT_STATE |= {"__annotations__", "_abc_impl", "__dataclass_fields__", "__dataclass_params__"}
