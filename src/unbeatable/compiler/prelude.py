"""This module rewrites Python's built-ins in the subset of Python that can be lowered.

These stand-ins are lowered with a game's rules, and are never run as Python. Each gives what the
original gives, or else raises. `subset.py` says which function or method each one stands for, and
on which kinds of value.
"""

from collections.abc import Callable
from typing import Any

from unbeatable.compiler.layout import DEQUE, FROZENSET, LIST, RANGE, TEXT, TUPLE

Value = Any

_SEQUENCES = 1 << TUPLE | 1 << LIST | 1 << TEXT | 1 << RANGE


class Primitive(str):
    """A `Primitive` names a function in `runtime.py` that takes the heap and some words."""

    __call__: Callable[..., Value]


convert, like, ascending, in_order, insert, delete, pairs_of, pin, check_kind = map(
    Primitive,
    (
        "convert",
        "like",
        "ascending",
        "in_order",
        "insert",
        "delete",
        "pairs_of",
        "pin",
        "check_kind",
    ),
)


# These functions work on numbers. A unary plus raises unless its operand is a number.


def power(base: Value, exponent: Value) -> Value:
    assert exponent >= 0
    result, base = 1, +base
    for _ in range(exponent):
        result *= base
    return result


def absolute(number: Value) -> Value:
    return -number if number < 0 else +number


def plain_number(number: Value) -> Value:
    """Return `int(number)` for a value that is already a whole number."""
    return +number


def quotient_and_rest(a: Value, b: Value) -> Value:
    """Return `divmod(a, b)`."""
    return a // b, a % b


def gcd(a: Value, b: Value) -> Value:
    while +b:
        a, b = b, a % b
    return abs(a)


# These functions work on sequences.


def stepped(items: Value, start: Value, stop: Value, stride: Value) -> Value:
    """Return `items[start:stop:stride]`."""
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
    """Return a list's items in the stable order of `keys`, which has one key for each item."""
    for key in keys:
        # This raises if a key has no order. A comparison of pairs would not notice that for equal
        # keys.
        assert not key < key
    order = ascending([(key, -at if reverse else at) for at, key in enumerate(keys)])
    return [items[abs(at)] for _, at in (order[::-1] if +reverse else order)]


def backwards(items: Value, /) -> Value:
    """Return the items of `reversed(items)` as a list."""
    pin(check_kind(items, _SEQUENCES))
    return [items[at] for at in range(len(items) - 1, -1, -1)]


def transposed(*rows: Value, strict: Value = False) -> Value:
    """Return the items of `zip(*rows, strict=strict)` as a list."""
    columns = [tuple(in_order(pin(row))) for row in rows]
    lengths = [len(column) for column in columns] or [0]
    assert not strict or min(lengths) == max(lengths)
    return [tuple(column[at] for column in columns) for at in range(min(lengths))]


def product(*pools: Value, repeat: Value = 1) -> Value:
    assert repeat > 0
    results: Value = [()]
    for pool in [tuple(pool) for pool in pools] * repeat:
        results = [(*head, each) for head in results for each in pool]
    return results


def _selections(pool: Value, length: Value, in_any_order: Value) -> Value:
    """List the permutations of `length` items if `in_any_order`, or else the combinations."""
    assert length >= 0
    chosen: Value = [()]
    for _ in range(length):
        chosen = [
            (*head, at)
            for head in chosen
            for at in range(0 if in_any_order or not head else head[-1], len(pool))
            if at not in head
        ]
    return [tuple(pool[at] for at in head) for head in chosen]


def combinations(iterable: Value, r: Value) -> Value:
    return _selections(tuple(iterable), r, False)


def permutations(iterable: Value, r: Value = None) -> Value:
    pool = tuple(iterable)
    return _selections(pool, len(pool) if r is None else r, True)


def flattened(groups: Value, /) -> Value:
    """Return the items of `itertools.chain.from_iterable(groups)` as a list."""
    return [each for group in pin(groups) for each in pin(group)]


def chained(*groups: Value) -> Value:
    """Return the items of `itertools.chain(*groups)` as a list."""
    return flattened(groups)


def pairwise(items: Value, /) -> Value:
    items = tuple(pin(items))
    return [(items[at - 1], items[at]) for at in range(1, len(items))]


def queue_of(items: Value = ()) -> Value:
    """Return `collections.deque(items)`."""
    return convert(items, DEQUE)


def count(items: Value, value: Value) -> Value:
    assert not isinstance(items, str) or (isinstance(value, str) and len(value) == 1)
    return sum(each == value for each in items)


def index(items: Value, value: Value) -> Value:
    assert not isinstance(items, str) or (isinstance(value, str) and len(value) == 1)
    return next(at for at in range(len(items)) if items[at] == value)


def pop(items: Value) -> Value:
    return delete(items, -1)


def popleft(items: Value) -> Value:
    return delete(items, 0)


def appendleft(items: Value, value: Value) -> None:
    insert(items, 0, value)


def remove(items: Value, value: Value) -> None:
    delete(items, value if isinstance(items, set) else index(items, value))


def reverse(items: Value) -> None:
    for at, value in enumerate(items[::-1]):
        items[at] = value


def copy(items: Value) -> Value:
    if isinstance(items, dict):
        return dict_of(items)
    return convert(items, LIST) if isinstance(items, list) else items | items


# These functions are the methods of text.


def find(text: Value, value: Value) -> Value:
    return next((at for at in range(len(text) + 1) if startswith(text[at:], value)), -1)


def startswith(text: Value, start: Value) -> Value:
    assert isinstance(start, str)
    return text[: len(start)] == start


def join(gap: Value, parts: Value) -> Value:
    letters: Value = []
    for at, text in enumerate(tuple(parts)):
        assert isinstance(text, str)
        letters += gap + text if at else text
    return convert(letters, TEXT)


def replace(text: Value, old: Value, new: Value) -> Value:
    assert isinstance(old, str) & isinstance(new, str) & (len(old) == 1)
    return join("", [new if letter == old else letter for letter in text])


# These functions make dicts, or are their methods.


def dict_of(pairs: Value = ()) -> Value:
    """Return `dict(pairs)`, for a dict or an iterable of pairs."""
    return {key: value for key, value in (pairs_of(pairs) if isinstance(pairs, dict) else pairs)}  # noqa: C416


def get(table: Value, key: Value, default: Value = None) -> Value:
    return table[key] if key in table else default  # noqa: SIM401


def setdefault(table: Value, key: Value, default: Value) -> Value:
    table[key] = value = get(table, key, default)
    return value


def items_of(table: Value) -> Value:
    return list(pairs_of(pin(table)))


def keys_of(table: Value) -> Value:
    return [key for key, _ in pairs_of(pin(table))]


def values_of(table: Value) -> Value:
    return [value for _, value in pairs_of(pin(table))]


# These functions are the methods of sets.


def discard(items: Value, value: Value) -> None:
    if value in items:
        delete(items, value)


def update(items: Value, other: Value) -> None:
    items |= convert(other, FROZENSET)


def union(items: Value, other: Value) -> Value:
    return items | convert(other, FROZENSET)


def difference(items: Value, other: Value) -> Value:
    return items - convert(other, FROZENSET)


def intersection(items: Value, other: Value) -> Value:
    return items & convert(other, FROZENSET)


def isdisjoint(items: Value, other: Value) -> Value:
    return not items & convert(other, FROZENSET)


def issubset(items: Value, other: Value) -> Value:
    return items <= convert(other, FROZENSET)


def issuperset(items: Value, other: Value) -> Value:
    return items >= convert(other, FROZENSET)


class Entries:
    """These methods are the calls that a search makes of a game, as in `layout.METHODS`."""

    def moves(self: Value, _: Value) -> Value:
        return self.moves()

    def candidates(self: Value, _: Value) -> Value:
        return self.candidates()

    def play(self: Value, move: Value) -> Value:
        return self.play(move)

    def outcome(self: Value, _: Value) -> Value:
        return self.outcome()

    def key(self: Value, _: Value) -> Value:
        return self.key()

    def score_range(self: Value, _: Value) -> Value:
        return self.score_range()
