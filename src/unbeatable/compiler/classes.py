"""This module decides which of a user's classes are compiled.

Compiled code builds, compares and reads a value by its fields alone. So a class is accepted only
if each of its special members is known not to change how Python does those operations.
"""

import inspect
from abc import ABC, ABCMeta
from collections.abc import Iterator, Sequence
from dataclasses import fields, is_dataclass
from enum import Enum, EnumType, Flag, IntEnum, ReprEnum
from types import FunctionType, MemberDescriptorType
from typing import Any, Generic

from unbeatable.engine.blame import is_users_file
from unbeatable.engine.game import Game

MOST_CLASSES = 15
"""At most this many classes are compiled, because a word has four bits for a class's number."""
METACLASSES = type, ABCMeta, EnumType

_HARMLESS = {
    f"__{name}__"
    for name in (
        *("module", "qualname", "doc", "dict", "weakref", "slots", "slotnames", "firstlineno"),
        *("annotations", "annotate_func", "annotations_cache", "static_attributes", "match_args"),
        *("orig_bases", "parameters", "type_params", "abstractmethods", "classdictcell"),
        *("dataclass_fields", "dataclass_params", "post_init", "init_subclass", "class_getitem"),
        *("str", "repr", "format", "getnewargs", "getstate", "setstate", "replace"),
    )
}
"""These special members only describe a class, or serve operations that are never compiled."""

_RELIED_ON = "_make", "_replace", "bit_count", "bit_length", "keys"
"""Python's own functions look for these members in a named tuple or a whole number."""


def classes_of(start: Game[Any]) -> list[type]:
    """List the game's class, and the other compiled classes that its modules can name."""
    # A worker of a long proof has the game's functions, but may not have their module.
    members = (each for kind in type(start).__mro__ for each in vars(kind).values())
    methods = (each for each in members if isinstance(each, FunctionType))
    homes = [each.__globals__ for each in methods if is_users_file(each.__code__.co_filename)]
    named = [value for home in (*homes, vars(type(start))) for value in home.values()]
    kinds = [each for each in (*_types_in(start), *named) if isinstance(each, type)]
    others = (kind for kind in kinds if not (issubclass(kind, Game | IntEnum) or fault_of(kind)))
    return list(dict.fromkeys([type(start), *others]))[:MOST_CLASSES]


def _types_in(value: Any) -> Iterator[type]:
    """Yield the type of a value, and the types in its fields or items at any depth."""
    yield type(value)
    if is_dataclass(value) and not isinstance(value, type):
        value = tuple(getattr(value, each.name, None) for each in fields(value))
    if isinstance(value, tuple | frozenset):
        yield from (kind for item in value for kind in _types_in(item))


def field_names(kind: Any) -> Sequence[str]:
    """List the fields of a dataclass or a named tuple, in the order in which they are stored."""
    names: Sequence[str] = (
        [each.name for each in fields(kind)] if is_dataclass(kind) else kind._fields
    )
    return names


def fault_of(kind: Any) -> str | None:
    """Return the reason why the values of a class are not compiled, or None if they are."""
    name = kind.__name__
    bases: set[type]
    if issubclass(kind, Enum) and len(kind):
        if issubclass(kind, str | Flag):
            return f"{name} is not compiled, since it is more than an Enum; inherit only Enum"
        bases = {Enum, ReprEnum, IntEnum, int} if issubclass(kind, IntEnum) else {Enum}
    elif is_dataclass(kind):
        bases = {ABC}
    elif issubclass(kind, tuple) and hasattr(kind, "_fields"):
        bases = {tuple}
    else:
        return (
            f"a value of the type {name} is not compiled; use whole numbers, text, None, tuples, "
            "frozensets, and frozen dataclasses of those"
        )
    if type(kind) not in METACLASSES:
        return f"{name} has a metaclass, which is not compiled"
    for base in (base for base in kind.__mro__ if base not in (*bases, Generic, object)):
        for member, value in vars(base).items():
            is_special = member.startswith("__") or (
                member in _RELIED_ON and not is_dataclass(kind)
            )
            if is_special and member not in _HARMLESS and not _is_generated(member, value):
                return f"{name} has its own {member}, which is not compiled; write a plain method"
    return None if issubclass(kind, Enum) else _fault_in_fields(kind)


def _is_generated(name: str, member: Any) -> bool:
    """Say whether `dataclass`, `namedtuple` or `Enum` wrote this member for its class."""
    function = getattr(member, "__func__", member)
    if not isinstance(function, FunctionType):
        return False
    code, module = function.__code__, function.__globals__.get("__name__", "")
    if name == "__new__":
        return function is Enum.__new__ or module.startswith("namedtuple_")
    makers = "__create_fn__", "namedtuple"
    return code.co_qualname in (f"{maker}.<locals>.{name}" for maker in makers)


def _fault_in_fields(kind: Any) -> str | None:
    """Return the reason why a record class's fields can't be compiled, or None if they can."""
    name, names = kind.__name__, field_names(kind)
    if is_dataclass(kind):
        options: Any = inspect.getattr_static(kind, "__dataclass_params__")
        if not (options.frozen and options.eq and all(each.compare for each in fields(kind))):
            return f"{name} must be a @dataclass(frozen=True) that compares all of its fields"
    if inspect.isabstract(kind):
        return f"{name} has an abstract method"
    if {*inspect.signature(kind).parameters} != {*names}:
        return f"the arguments of {name}() must be just its fields, with no init=False or InitVar"
    for field in names:
        member = type(inspect.getattr_static(kind, field, None))
        if is_dataclass(kind):
            is_plain = member is MemberDescriptorType or not hasattr(member, "__set__")
        else:
            is_plain = member.__name__ == "_tuplegetter"
        if not is_plain:
            return f"the field {field} of {name} is hidden by another member of that name"
    if issubclass(kind, Game) and names[0] != "turn":
        return f"{name} must list Game after the other dataclasses that it inherits"
    return None
