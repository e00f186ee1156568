"""This module defines how compiled rules store Python's values.

Each value is one 64-bit *word*, with a tag in its low bits.

    tag      the rest of the word
    INT      a whole number or a boolean
    PLAYER   1 or -1. It equals that number, and has `other` too.
    ATOM     None, a text of one character, or a member of an enum
    OBJECT   the address of a header: its kind and class, length, items and room

So every lowered function takes and returns plain integers, whatever the user's types are. Objects
are made in a *heap*, one for each thread, which the search frees a node at a time.
"""

import ctypes
from collections.abc import Sequence
from enum import Enum, IntEnum
from functools import cache, cached_property
from typing import Any, NamedTuple

from unbeatable.compiler.classes import fault_of, field_names
from unbeatable.engine.game import Player

INT, PLAYER, ATOM, OBJECT = range(4)
CHARACTER, MEMBER, NONE, UNBOUND = (subtag << 2 | ATOM for subtag in range(4))
"""These are the low four bits of each kind of atom. UNBOUND marks a variable with no value yet."""

MOST_BITS = 61
"""A whole number may have at most this many bits, apart from its sign."""
LONGEST = 1 << 20
"""A range or a repetition may have at most this many items."""

TUPLE, LIST, TEXT, RANGE, ITERATOR, DICT, SET, FROZENSET, RECORD, SPENT, DEQUE = range(11)
"""These are the kinds of object. Those up to RANGE can be indexed. SPENT is a used iterator."""
NUMBER = 15
"""This stands for the kind of a value that is no object and no text."""
UNORDERED = 16
"""This flag on a kind means that the items may not be in Python's order.

No result may depend on the order of such items.
"""
CLASS_SHIFT = 8
"""An object's first word holds the number of its class from this bit up."""

HEAD, LENGTH, ITEMS, ROOM, HEADER = range(5)
"""These are the indices of the words in an object's header. HEADER is the header's length."""
PINNED, FROZEN = -1, -2
"""An object whose ROOM is one of these may no longer be changed.

If the object is FROZEN, then nothing inside it may be changed either.
"""

TOP, END, BASE, FENCE, FUEL, DEPTH, PLACE, CONSTANTS, LIBRARY, RULES, HEAP_HEADER = range(11)
"""These are the indices of the words at the start of a heap, which `runtime.py` explains.

HEAP_HEADER is the number of those words.
"""

MOVES, CANDIDATES, PLAY, OUTCOME, KEY, SCORE_RANGE = range(6)
METHODS = "moves", "candidates", "play", "outcome", "key", "score_range"
"""A search calls these methods of a game. The constants above are their indices."""

TOO_BIG = f"a number needs more than {MOST_BITS} bits; use two numbers, or a tuple"
SET_ORDER = "the result may depend on the order of a set; loop over it sorted, or use a tuple"
SHARED = "it changes a list, set or dict that outlives the call; change a copy"
LAZY = "it changes a list, set or dict that an iterator or a cache has been given; change a copy"
IMPURE = "a comprehension or a key changes a list, set or dict from outside it; write a for loop"
TOO_LONG = "one call of the rules takes too many steps or too much memory"
IDENTITY = "`is` is compiled only for None, a Player and a plain Enum, not an IntEnum; write =="
NOT_PLAIN = "a position or a move holds a range, a dict or an iterator; make it a tuple"
OTHER = "it raises an error, or uses a value in a way that is not compiled"


class NotCompiledError(Exception):
    """A game's rules can't be compiled, or the compiled rules can't go on. The message says why."""


class Place(NamedTuple):
    """A `Place` identifies one line of a user's code."""

    file: str
    line: int
    function: str


_KINDS: dict[type, int] = {tuple: TUPLE, list: LIST, str: TEXT, range: RANGE, dict: DICT}
_KINDS |= {set: SET | UNORDERED, frozenset: FROZENSET | UNORDERED}
_MAKERS: dict[int, Any] = {TUPLE: tuple, LIST: list, TEXT: "".join, SET: set, FROZENSET: frozenset}


@cache
def _is_compiled(kind: type) -> bool:
    return fault_of(kind) is None


def immediate(value: object, classes: Sequence[type]) -> int | None:
    """Return the word for a value that fits in one word, or None if the value needs an object."""
    if value is None:
        return NONE
    if type(value) in (int, bool) or (isinstance(value, IntEnum) and _is_compiled(type(value))):
        assert isinstance(value, int)
        if value.bit_length() > MOST_BITS:
            raise NotCompiledError(TOO_BIG)
        return value << 2 | (PLAYER if isinstance(value, Player) else INT)
    if type(value) is str and len(value) == 1:
        return ord(value) << 4 | CHARACTER
    if isinstance(value, Enum) and type(value) in classes:
        number = list(type(value)).index(value) << 4 | classes.index(type(value)) + 1
        return number << 4 | MEMBER
    return None


def head_of(kind: type, classes: Sequence[type]) -> int:
    """Return the first header word of an object of this type, which gives its kind and class."""
    if kind in _KINDS:
        return _KINDS[kind]
    if kind not in classes:
        raise NotCompiledError(
            fault_of(kind) or f"{kind.__name__} is not a class that this game's file names"
        )
    return (classes.index(kind) + 1) << CLASS_SHIFT | (TUPLE if issubclass(kind, tuple) else RECORD)


class Words:
    """A `Words` object converts values to words and back.

    It owns the memory of the objects that it makes.
    """

    def __init__(self, classes: Sequence[type]) -> None:
        self._classes = classes
        self._memory: list[Any] = []

    def of(self, value: Any) -> int:
        """Return the word for a Python value, which is valid for as long as `self` lives."""
        if (word := immediate(value, self._classes)) is not None:
            return word
        head = head_of(type(value), self._classes)
        if head >> CLASS_SHIFT:
            value = _fields_of(value)
        elif head == RANGE and value[LONGEST:]:
            raise NotCompiledError(TOO_LONG)
        items = [self.of(item) for item in (value.items() if head == DICT else value)]
        if head & UNORDERED:
            items.sort(key=_set_order_key)
        block = (ctypes.c_int64 * (HEADER + len(items)))(head, len(items), 0, len(items), *items)
        block[ITEMS] = ctypes.addressof(block) + 8 * HEADER
        self._memory.append(block)
        return ctypes.addressof(block) | OBJECT

    def value(self, word: int) -> Any:
        """Return a Python value that equals the one that a word stands for.

        A boolean comes back as a number.
        """
        if word & 3 != OBJECT:
            return self._immediate_value(word)
        head, words = _contents(word)
        items = [self.value(each) for each in words]
        if head & 15 == RECORD:
            kind = self._classes[(head >> CLASS_SHIFT) - 1]
            record: Any = object.__new__(kind)
            for name, item in zip(field_names(kind), items, strict=True):
                object.__setattr__(record, name, item)
            return record
        if head >> CLASS_SHIFT:
            return self._classes[(head >> CLASS_SHIFT) - 1](*items)
        if head & 15 not in _MAKERS:
            raise NotCompiledError(NOT_PLAIN)
        if head & UNORDERED and head & 15 in (TUPLE, LIST) and len(items) > 1:
            raise NotCompiledError(SET_ORDER)
        return _MAKERS[head & 15](items)

    def items(self, word: int) -> list[int]:
        """Return the words of the items in the object that `word` points to."""
        return _contents(word)[1]

    def _immediate_value(self, word: int) -> Any:
        if word & 3 != ATOM:
            return Player(word >> 2) if word & PLAYER else word >> 2
        if word & 15 == MEMBER:
            members: Any = self._classes[(word >> 4 & 15) - 1]
            return list(members)[word >> 8]
        return chr(word >> 4) if word & 15 == CHARACTER else None


def _fields_of(record: Any) -> list[Any]:
    """List the values of a record's fields, which must be all that it holds."""
    kind, names = type(record), field_names(type(record))
    for name in getattr(record, "__dict__", ()):
        if name not in names and not isinstance(getattr(kind, name, None), cached_property):
            raise NotCompiledError(
                f"a {kind.__name__} holds {name}, which is not one of its fields"
            )
    return [getattr(record, name) for name in names]


def _contents(word: int) -> tuple[int, list[int]]:
    """Return an object's first header word, and the words of its items."""
    head, length, items = (ctypes.c_int64 * 3).from_address(word - OBJECT)
    return head, list((ctypes.c_int64 * length).from_address(items))


def _set_order_key(word: int) -> tuple[Any, ...]:
    """Return a key that sorts words in the order of `containers.compare`, as a set stores them."""
    if word & 3 != OBJECT:
        return 0, word if word & ATOM else word & ~PLAYER
    head, items = _contents(word)
    return 1, TUPLE if head & 15 == TUPLE else head, [*map(_set_order_key, items)]
