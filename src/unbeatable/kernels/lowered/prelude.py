"""Python's own functions and methods, written in the part of Python that can be lowered.

They are lowered with a game's rules, and never run as they stand. Each gives what Python's does, or
raises.
"""

import collections
import itertools
import math
from collections.abc import Callable
from typing import Any

from unbeatable.kernels.lowered.layout import FROZENSET, LIST, SET, TEXT

Value = Any


class Primitive(str):
    """The name of a function in `runtime.py` that takes the heap and some words."""

    __call__: Callable[..., Value]


size, convert, like, ascending, in_order = map(
    Primitive, ("size", "convert", "like", "ascending", "in_order")
)
insert, delete, pairs_of = map(Primitive, ("insert", "delete", "pairs_of"))


def power(base: Value, exponent: Value) -> Value:
    assert exponent >= 0
    result = 1
    for _ in range(exponent):
        result *= base
    return result


def absolute(number: Value) -> Value:
    return -number if number < 0 else +number


def plain_number(number: Value = 0) -> Value:
    return +number


def quotient_and_rest(a: Value, b: Value) -> Value:
    return a // b, a % b


def gcd(a: Value, b: Value) -> Value:
    while b:
        a, b = b, a % b
    return abs(a)


def stepped(items: Value, start: Value, stop: Value, stride: Value) -> Value:
    """A slice with a step."""
    if stride is None:
        return items[start:stop]
    length = len(items)
    low, high = (0, length) if stride > 0 else (-1, length - 1)
    ends = [low, high] if stride > 0 else [high, low]
    for side, end in enumerate((start, stop)):
        if end is not None:
            ends[side] = min(high, max(low, end + length if end < 0 else end))
    return like([items[at] for at in range(ends[0], ends[1], stride)], items)


def sorted_by(items: Value, keys: Value, reverse: Value) -> Value:
    """`sorted`, with the keys already made; None if there are none."""
    if keys is None:
        return backwards(ascending(items)) if reverse else ascending(items)
    order = ascending([(key, -at if reverse else at) for at, key in enumerate(keys)])
    return [items[abs(at)] for _, at in (backwards(order) if reverse else order)]


def backwards(items: Value) -> Value:
    return [items[at] for at in range(len(items) - 1, -1, -1)]


def transposed(*rows: Value, strict: Value = False) -> Value:
    columns = [tuple(in_order(row)) for row in rows]
    lengths = [len(column) for column in columns] or [0]
    assert not strict or min(lengths) == max(lengths)
    return [tuple(column[at] for column in columns) for at in range(min(lengths))]


def product(*pools: Value, repeat: Value = 1) -> Value:
    results: Value = [()]
    for pool in [tuple(pool) for pool in pools] * repeat:
        results = [(*head, each) for head in results for each in pool]
    return results


def _selections(pool: Value, length: Value, in_any_order: Value) -> Value:
    pool = tuple(in_order(pool))
    chosen: Value = [()]
    for _ in range(len(pool) if length is None else length):
        chosen = [
            (*head, at)
            for head in chosen
            for at in range(0 if in_any_order or not head else head[-1], len(pool))
            if at not in head
        ]
    return [tuple(pool[at] for at in head) for head in chosen]


def combinations(pool: Value, r: Value) -> Value:
    return _selections(pool, r, False)


def permutations(pool: Value, r: Value = None) -> Value:
    return _selections(pool, r, True)


def flattened(groups: Value) -> Value:
    return [each for group in groups for each in group]


def chained(*groups: Value) -> Value:
    return flattened(groups)


def pairwise(items: Value) -> Value:
    items = tuple(items)
    return [(items[at - 1], items[at]) for at in range(1, len(items))]


def dict_of(pairs: Value = ()) -> Value:
    return {key: value for key, value in (pairs_of(pairs) if isinstance(pairs, dict) else pairs)}  # noqa: C416


def queue_of(items: Value = ()) -> Value:
    return list(items)


class Methods:
    """The methods of Python's containers, by name."""

    def count(self: Value, value: Value) -> Value:
        assert isinstance(self, tuple | list) or len(value) == 1
        return sum(each == value for each in self)

    def index(self: Value, value: Value) -> Value:
        assert isinstance(self, tuple | list) or len(value) == 1
        return next(at for at, each in enumerate(self) if each == value)

    def find(self: Value, value: Value) -> Value:
        return next((at for at in range(len(self) + 1) if self[at:].startswith(value)), -1)

    def startswith(self: Value, start: Value) -> Value:
        assert isinstance(self, str) & isinstance(start, str)
        return self[: len(start)] == start

    def join(self: Value, parts: Value) -> Value:
        letters: Value = []
        for at, text in enumerate(parts):
            assert isinstance(self, str) & isinstance(text, str)
            letters.extend(self + text if at else text)
        return convert(letters, TEXT)

    def replace(self: Value, old: Value, new: Value) -> Value:
        assert isinstance(self, str) & (len(old) == 1)
        return "".join([new if letter == old else letter for letter in self])

    def pop(self: Value, key: Value = -1) -> Value:
        return delete(self, next(each for each in self) if isinstance(self, set) else key)

    def popleft(self: Value) -> Value:
        return delete(self, 0)

    def appendleft(self: Value, value: Value) -> None:
        insert(self, 0, value)

    def insert(self: Value, at: Value, value: Value) -> None:
        insert(self, at, value)

    def remove(self: Value, value: Value) -> None:
        delete(self, value if isinstance(self, set) else self.index(value))

    def discard(self: Value, value: Value) -> None:
        if value in self:
            self.remove(value)

    def reverse(self: Value) -> None:
        for at, value in enumerate(backwards(self)):
            self[at] = value

    def copy(self: Value) -> Value:
        if isinstance(self, dict):
            return dict_of(self)
        return convert(self, LIST) if isinstance(self, list) else self | self

    def get(self: Value, key: Value, default: Value = None) -> Value:
        assert isinstance(self, dict)
        return self[key] if key in self else default  # noqa: SIM401

    def setdefault(self: Value, key: Value, default: Value = None) -> Value:
        self[key] = value = self.get(key, default)
        return value

    def items(self: Value) -> Value:
        return list(pairs_of(self))

    def keys(self: Value) -> Value:
        return [key for key, _ in pairs_of(self)]

    def values(self: Value) -> Value:
        return [value for _, value in pairs_of(self)]

    def update(self: Value, other: Value) -> None:
        assert isinstance(self, set)
        self |= convert(other, SET)

    def union(self: Value, *others: Value) -> Value:
        return self | convert(flattened(others), FROZENSET)

    def difference(self: Value, other: Value) -> Value:
        return self - convert(other, FROZENSET)

    def intersection(self: Value, other: Value) -> Value:
        return self & convert(other, FROZENSET)

    def isdisjoint(self: Value, other: Value) -> Value:
        return not self & convert(other, FROZENSET)

    def issubset(self: Value, other: Value) -> Value:
        return self <= convert(other, FROZENSET)

    def issuperset(self: Value, other: Value) -> Value:
        return self >= convert(other, FROZENSET)


METHODS: dict[str, Any] = {name: own for name, own in vars(Methods).items() if name[0] != "_"}
METHODS |= {name: Primitive(name) for name in ("append", "bit_count", "bit_length")}
METHODS["add"] = Primitive("include")

FUNCTIONS: dict[Any, Any] = {
    len: size,
    ord: Primitive("code_of"),
    chr: Primitive("character"),
    abs: absolute,
    int: plain_number,
    pow: power,
    divmod: quotient_and_rest,
    dict: dict_of,
    math.gcd: gcd,
    collections.deque: queue_of,
}

ITERATORS: dict[Any, Any] = {
    reversed: backwards,
    zip: transposed,
    itertools.product: product,
    itertools.combinations: combinations,
    itertools.permutations: permutations,
    itertools.chain: chained,
    itertools.chain.from_iterable: flattened,
    itertools.pairwise: pairwise,
}
"""Functions whose stand-ins give a list, which then becomes an iterator."""
