"""This module has the longer operations on containers, which are compiled once for all games.

The containers are tuples, lists, text, sets and dicts. A set is stored as a sorted list, so equal
sets have equal items. A dict is stored as a list of pairs, in the order of their insertion.
"""

from unbeatable.compiler.layout import (
    ATOM,
    CHARACTER,
    DEQUE,
    DICT,
    FROZEN,
    FROZENSET,
    HEAD,
    HEADER,
    ITEMS,
    ITERATOR,
    LENGTH,
    LIST,
    LONGEST,
    NONE,
    OBJECT,
    PLAYER,
    RANGE,
    RECORD,
    ROOM,
    SET,
    SET_ORDER,
    SPENT,
    TEXT,
    TOO_LONG,
    TUPLE,
    UNORDERED,
    NotCompiledError,
)
from unbeatable.compiler.memory import load, store, words
from unbeatable.compiler.runtime import (
    ASSIGN,
    COMMON,
    COMPARE,
    CONCATENATE,
    CONTAINS,
    CONVERT,
    DELETE,
    FREEZE,
    GROW,
    HASH,
    INCLUDE,
    INSERT,
    ITERATE,
    LOOK_UP,
    ORDER,
    REPEAT,
    SLICE,
    SORT,
    UNION,
    WITHOUT,
    allocate,
    disorder_of,
    is_own,
    item,
    kind_of,
    new,
    part,
    require,
    set_part,
    whole,
)
from unbeatable.kernels.jit import kernel, word_helper

_UNRELATED = 2
"""`_order` returns this for two sets if neither is a subset of the other."""
_DEEPEST = 200
"""A comparison gives up on objects that are nested more deeply than this."""


@word_helper
def _is_set(value: int) -> bool:
    return kind_of(value) | 1 == FROZENSET | UNORDERED


@word_helper
def _family(thing: int) -> int:
    """Return a number that is the same for any two objects whose types allow them to be equal.

    For example, a named tuple can equal a plain tuple, and a set can equal a frozenset.
    """
    head = part(thing, HEAD)
    if head & UNORDERED and not _is_set(thing):
        raise NotCompiledError(SET_ORDER)
    require(head & 15 <= TEXT or head & 15 == RECORD or _is_set(thing))
    return TUPLE if head & 15 == TUPLE else FROZENSET | UNORDERED if head & UNORDERED else head


@word_helper
def _compare_plain(a: int, b: int) -> int:
    """Return -1, 0 or 1 as `compare` does, for two words that are not both objects."""
    if a & 3 == OBJECT or b & 3 == OBJECT:
        return 1 if a & 3 == OBJECT else -1
    a, b = a if a & ATOM else a & ~PLAYER, b if b & ATOM else b & ~PLAYER
    return int(a > b) - int(a < b)


@kernel(words(3))
def compare(a: int, b: int, depth: int) -> int:
    """Return -1, 0 or 1 by a total order of all values. The result is 0 just where `a == b`."""
    if depth > _DEEPEST:  # A list may hold itself.
        raise NotCompiledError(TOO_LONG)
    if a & b & 3 != OBJECT:
        return _compare_plain(a, b)
    if _family(a) != _family(b):
        return -1 if _family(a) < _family(b) else 1
    for index in range(min(part(a, LENGTH), part(b, LENGTH))):
        one, other = item(a, index), item(b, index)
        if one != other:
            are_objects = one & other & 3 == OBJECT
            order = compare(one, other, depth + 1) if are_objects else _compare_plain(one, other)
            if order:
                return order
    return int(part(a, LENGTH) > part(b, LENGTH)) - int(part(a, LENGTH) < part(b, LENGTH))


@word_helper
def _difference(a: int, b: int) -> int:
    """Return what `compare` returns, but avoid the call unless both words are objects."""
    return compare(a, b, 0) if a & b & 3 == OBJECT else _compare_plain(a, b)


@kernel(words(2))
def _check_alike(a: int, b: int) -> int:
    """Given two encoded values that are equal, return the first if either would do as well.

    Raise if the rules could tell them apart, as with 1 and `Player.MAX`, or two separate lists.
    This check is needed wherever the order of a set decides which of the two values Python keeps.
    """
    if a != b:
        require(a & b & 3 == OBJECT and part(a, HEAD) == part(b, HEAD))
        # Either list or set might be changed.
        require(kind_of(a) & 15 != LIST and kind_of(a) & 15 != SET)
        for index in range(part(a, LENGTH)):
            _check_alike(item(a, index), item(b, index))
    return a


@kernel(words(1))
def _check_hashable(thing: int) -> int:
    """Return an object if Python could hash it, and raise otherwise."""
    kind = kind_of(thing)
    if kind == TUPLE or kind == RECORD:
        for index in range(part(thing, LENGTH)):
            if item(thing, index) & 3 == OBJECT:
                _check_hashable(item(thing, index))
    elif kind == TUPLE | UNORDERED:
        raise NotCompiledError(SET_ORDER)
    else:
        require(kind == TEXT or kind == FROZENSET | UNORDERED)
    return thing


@kernel(words(2))
def _freeze(heap: int, thing: int) -> int:
    """Forbid changes to an object and to the objects inside it, and return the object."""
    # An iterator changes as it is read, so it can't be frozen.
    require(kind_of(thing) & 15 != ITERATOR and kind_of(thing) != SPENT)
    if part(thing, ROOM) != FROZEN:
        set_part(thing, ROOM, FROZEN)
        for index in range(part(thing, LENGTH)):
            if is_own(heap, item(thing, index)):
                _freeze(heap, item(thing, index))
    return thing


@word_helper
def _copy(target: int, at: int, items: int, start: int, stop: int) -> None:
    """Copy the items of `items` from `start` up to `stop` into `target`, from the index `at` on."""
    to, source = part(target, ITEMS), part(items, ITEMS)
    for index in range(stop - start):
        store(to, at + index, load(source, start + index))


@kernel(words(2))
def _iterate(heap: int, items: int) -> int:
    """Return an object with the items that a loop over a value would get.

    If the value is an iterator, this uses it up.
    """
    kind = kind_of(items)
    require(kind >= 0 and kind != RECORD and kind != SPENT)
    if items & 3 == ATOM:
        boxed = new(heap, TEXT, 1, 1)
        set_part(boxed, HEADER, items)
        return boxed
    if kind == DICT:
        keys = new(heap, LIST, part(items, LENGTH), part(items, LENGTH))
        for index in range(part(items, LENGTH)):
            set_part(keys, HEADER + index, item(item(items, index), 0))
        return keys
    if kind & 15 == ITERATOR:
        once = new(heap, LIST | kind & UNORDERED, part(items, LENGTH), 0)
        set_part(once, ITEMS, part(items, ITEMS))
        set_part(items, HEAD, SPENT)
        return once
    return items


@word_helper
def _sequence(heap: int, items: int) -> int:
    """Return a tuple, list or text as an object, even if it has the flag UNORDERED."""
    require(kind_of(items) & 15 <= TEXT)
    return items if items & 3 == OBJECT else _iterate(heap, items)


@word_helper
def _unboxed(items: int) -> int:
    """Return a text of one character as an atom, which it must be, and other objects unchanged."""
    return item(items, 0) if part(items, HEAD) == TEXT and part(items, LENGTH) == 1 else items


@word_helper
def _grow(heap: int, items: int) -> None:
    """Move a container's items to a larger block of the heap."""
    old, room = part(items, ITEMS), 2 * part(items, LENGTH) + 8
    to = allocate(heap, room)
    for index in range(part(items, LENGTH)):
        store(to, index, load(old, index))
    set_part(items, ITEMS, to)
    set_part(items, ROOM, room)


@kernel(words(4))
def _insert_at(heap: int, items: int, at: int, value: int) -> int:
    length = part(items, LENGTH)
    if length >= part(items, ROOM):
        _grow(heap, items)
    to = part(items, ITEMS)
    for index in range(at, length + 1):
        displaced = load(to, index) if index < length else 0
        store(to, index, value)
        value = displaced
    set_part(items, LENGTH, length + 1)
    return NONE


# These functions work on sets and dicts.


@kernel(words(2))
def _find(items: int, value: int) -> int:
    """Return the index of a value in a set, or of a key in a dict.

    If the value is absent, return `~index` for the index at which it would be inserted.
    """
    length = part(items, LENGTH)
    if value & 3 == OBJECT:
        _check_hashable(value)
    if part(items, HEAD) == DICT:
        guess = value >> 2  # The keys are often 0, 1, 2 and so on.
        if 0 <= guess < length and item(item(items, guess), 0) == value:
            return guess
        for index in range(length):
            if not _difference(item(item(items, index), 0), value):
                return index
        return ~length
    low, high = 0, length
    while low < high:
        middle = low + high >> 1
        order = _difference(item(items, middle), value)
        if not order:
            return middle
        low, high = (middle + 1, high) if order < 0 else (low, middle)
    return ~low


@word_helper
def _include(heap: int, items: int, value: int) -> int:
    """Add a value to a set, unless an equal one is there. Return the value that the set holds."""
    at = _find(items, value)
    if at < 0:
        _insert_at(heap, items, ~at, value)
    return value if at < 0 else item(items, at)


@kernel(words(4))
def _merge(heap: int, which: int, a: int, b: int) -> int:
    """Return the union, intersection, difference or symmetric difference of two sets.

    `which` is UNION, COMMON, WITHOUT or EITHER, respectively.
    """
    require(_is_set(a) and _is_set(b))
    ones, others = part(a, LENGTH), part(b, LENGTH)
    merged, i, j, length = new(heap, part(a, HEAD), 0, ones + others), 0, 0, 0
    while i < ones or j < others:
        order = 1 if i == ones else -1 if j == others else _difference(item(a, i), item(b, j))
        if order == 0:
            is_kept = which == UNION or which == COMMON
            if which == COMMON:
                _check_alike(item(a, i), item(b, j))
        else:
            is_kept = which != COMMON and (order < 0 or which != WITHOUT)
        if is_kept:
            set_part(merged, HEADER + length, item(b, j) if order > 0 else item(a, i))
            length += 1
        i, j = i + (order <= 0), j + (order >= 0)
    set_part(merged, LENGTH, length)
    return merged


# These functions order and sort values.


@kernel(words(3))
def _order(heap: int, a: int, b: int) -> int:
    """Return -1, 0, 1 or `_UNRELATED` by Python's `<`. Raise if the values have no order."""
    if not (a | b) & ATOM or a & 15 == b & 15 == CHARACTER:
        return _compare_plain(a, b)
    if _is_set(a):
        shared = part(a, LENGTH) - part(_merge(heap, WITHOUT, a, b), LENGTH)
        if shared < part(a, LENGTH):
            return 1 if shared == part(b, LENGTH) else _UNRELATED
        return -int(shared < part(b, LENGTH))
    require(kind_of(a) == kind_of(b) and kind_of(a) <= TEXT)
    a, b = _sequence(heap, a), _sequence(heap, b)
    for index in range(min(part(a, LENGTH), part(b, LENGTH))):
        if _difference(item(a, index), item(b, index)):
            require(not _is_set(item(a, index)))
            return _order(heap, item(a, index), item(b, index))
    return int(part(a, LENGTH) > part(b, LENGTH)) - int(part(a, LENGTH) < part(b, LENGTH))


@kernel(words(2))
def _sorted(heap: int, items: int) -> int:
    """Return a sorted list of a container's items.

    This is a binary insertion sort, which is stable, and is quick for the short lists of a game.
    """
    items = _iterate(heap, items)
    result = new(heap, LIST, 0, part(items, LENGTH))
    for index in range(part(items, LENGTH)):
        value, low, high = item(items, index), 0, index
        require(not _is_set(value))
        while low < high:
            middle = low + high >> 1
            is_before = _order(heap, value, item(result, middle)) < 0
            low, high = (low, middle) if is_before else (middle + 1, high)
        if low and disorder_of(items) and not _difference(item(result, low - 1), value):
            _check_alike(item(result, low - 1), value)
        _insert_at(heap, result, low, value)
    return result


# These functions work on sequences.


@kernel(words(3))
def _convert(heap: int, items: int, kind: int) -> int:
    """Return a new container of the given kind, with the items that a loop over `items` gets."""
    items = _iterate(heap, items)
    length, flag = part(items, LENGTH), disorder_of(items)
    if kind == SET or kind == FROZENSET:
        result = new(heap, kind | UNORDERED, 0, length + 8)
        for index in range(length):
            kept = _include(heap, result, item(items, index))
            if flag:
                _check_alike(kept, item(items, index))
        return result
    if flag and kind != TUPLE and kind != LIST:
        raise NotCompiledError(SET_ORDER)
    result = new(heap, kind | flag, length, length)
    _copy(result, 0, items, 0, length)
    return _unboxed(result)


@word_helper
def _concatenate(heap: int, a: int, b: int) -> int:
    require(kind_of(a) & 15 == kind_of(b) & 15)
    a, b = _sequence(heap, a), _sequence(heap, b)
    length = part(a, LENGTH) + part(b, LENGTH)
    result = new(heap, kind_of(a) | kind_of(b), length, length)
    _copy(result, 0, a, 0, part(a, LENGTH))
    _copy(result, part(a, LENGTH), b, 0, part(b, LENGTH))
    return _unboxed(result)


@word_helper
def _repeat(heap: int, a: int, b: int) -> int:
    """Return `a * b`, where one operand is a sequence and the other is a count."""
    items, count = _sequence(heap, a if a & ATOM else b), max(0, whole(b if a & ATOM else a) >> 2)
    if count > LONGEST:
        raise NotCompiledError(TOO_LONG)
    length = part(items, LENGTH)
    result = new(heap, kind_of(items), length * count, length * count)
    for index in range(count):
        _copy(result, index * length, items, 0, length)
    return _unboxed(result)


@word_helper
def _clamped(index: int, length: int) -> int:
    """Convert the word of a slice's bound to a plain index from 0 to `length`."""
    at = whole(index) >> 2
    return max(0, at + length) if at < 0 else min(at, length)


@word_helper
def _indexed(heap: int, items: int) -> int:
    """Return a value as an object that can be indexed, or raise if it can't be."""
    if kind_of(items) >= UNORDERED:
        raise NotCompiledError(SET_ORDER)
    return items if kind_of(items) == RANGE else _sequence(heap, items)


@word_helper
def _slice(heap: int, items: int, first: int, last: int) -> int:
    items = _indexed(heap, items)
    length = part(items, LENGTH)
    start = 0 if first == NONE else _clamped(first, length)
    stop = max(start, length if last == NONE else _clamped(last, length))
    if kind_of(items) == LIST:
        result = new(heap, LIST, stop - start, stop - start)
        _copy(result, 0, items, start, stop)
    else:  # These items never change, so they can be shared.
        result = new(heap, kind_of(items), stop - start, 0)
        set_part(result, ITEMS, part(items, ITEMS) + 8 * start)
    return _unboxed(result)


@word_helper
def _contains(heap: int, items: int, value: int) -> bool:
    if _is_set(items) or kind_of(items) == DICT:
        return _find(items, value) >= 0
    if kind_of(items) == ITERATOR and value & 3 == OBJECT:
        _check_hashable(value)  # The iterator may stand for the keys of a dict.
    items = _iterate(heap, items)
    if part(items, HEAD) == TEXT and value & 15 != CHARACTER:
        require(kind_of(value) == TEXT)
        for start in range(part(items, LENGTH) - part(value, LENGTH) + 1):
            same = 0
            while same < part(value, LENGTH) and item(items, start + same) == item(value, same):
                same += 1
            if same == part(value, LENGTH):
                return True
        return False
    index = 0
    while index < part(items, LENGTH) and _difference(item(items, index), value):
        index += 1
    return index < part(items, LENGTH)


@kernel(words(5))
def _at_key(heap: int, which: int, items: int, key: int, value: int) -> int:
    """Look up, assign or delete the item at an index or a key."""
    kind = kind_of(items)
    if kind == DICT or (kind == SET | UNORDERED and which == DELETE):
        at = _find(items, key)
        if which == ASSIGN:
            pair = new(heap, TUPLE, 2, 2)
            set_part(pair, HEADER, key if at < 0 else item(item(items, at), 0))
            set_part(pair, HEADER + 1, value)
            if at < 0:
                return _insert_at(heap, items, ~at, pair)
            value = pair
    else:
        items = items if kind == DEQUE else _indexed(heap, items)
        require(which == LOOK_UP or kind == LIST or kind == DEQUE)
        at = (whole(key) >> 2) + (part(items, LENGTH) if key < 0 else 0)
    require(0 <= at < part(items, LENGTH))
    found = item(items, at)
    if which == ASSIGN:
        store(part(items, ITEMS), at, value)
    elif which == DELETE:
        _copy(items, at, items, at + 1, part(items, LENGTH))
        set_part(items, LENGTH, part(items, LENGTH) - 1)
    return item(found, 1) if kind == DICT else found


@kernel(words(5))
def library(heap: int, which: int, a: int, b: int, c: int) -> int:
    """Run the operation of this module that `which` selects, and return its result.

    Lowered rules reach all of the operations through the address of this one kernel.
    """
    if which == COMPARE:
        return compare(a, b, 0)
    if which == CONCATENATE:
        return _concatenate(heap, a, b)
    if which == SLICE:
        return _slice(heap, a, b, c)
    if which == CONTAINS:
        return int(_contains(heap, a, b))
    if which == REPEAT:
        return _repeat(heap, a, b)
    if which == ITERATE:
        return _iterate(heap, a)
    if which == CONVERT:
        return _convert(heap, a, b)
    if which == ORDER:
        return _order(heap, a, b)
    if which == SORT:
        return _sorted(heap, a)
    if which == GROW:
        _grow(heap, a)
        return NONE
    if which == INCLUDE:
        _include(heap, a, b)
        return NONE
    if which == FREEZE:
        return _freeze(heap, a)
    if which == HASH:
        return _check_hashable(a)
    if which == INSERT:
        require(kind_of(a) == LIST or kind_of(a) == DEQUE)
        return _insert_at(heap, a, _clamped(b, part(a, LENGTH)), c)
    if which >= UNION:
        return _merge(heap, which, a, b)
    return _at_key(heap, which, a, b, c)
