"""This module implements Python's operations on words. Lowered rules are made of calls to them.

Each operation gives just what Python would, or raises `NotCompiledError`. The usual case is here,
where Numba inlines it. The other cases are in `containers.py`, which is compiled once for all
games.

The heap begins with these words:

    TOP         is the address at which the next object goes.
    END         is the address at which the heap ends.
    BASE        is the address of the first object that this call of the rules has made.
    FENCE       is the address of the first object that may be changed; see `raise_fence`.
    FUEL        is the number of steps that this call has left.
    DEPTH       is the depth of this call's recursion.
    PLACE       is the number of the running statement, if the rules were lowered with tracing.
    CONSTANTS   is the address of the game's constants.
    LIBRARY     is the address of `containers.library`.
    RULES       is the address of the game's `rules` kernel.
"""

from unbeatable.compiler.layout import (
    ATOM,
    BASE,
    CHARACTER,
    CLASS_SHIFT,
    CONSTANTS,
    DEPTH,
    DICT,
    END,
    FENCE,
    FUEL,
    HEAD,
    HEADER,
    IDENTITY,
    IMPURE,
    ITEMS,
    ITERATOR,
    LAZY,
    LENGTH,
    LIBRARY,
    LIST,
    LONGEST,
    MEMBER,
    MOST_BITS,
    NONE,
    OBJECT,
    OTHER,
    PINNED,
    PLACE,
    PLAYER,
    RANGE,
    RECORD,
    ROOM,
    RULES,
    SET,
    SET_ORDER,
    SHARED,
    SPENT,
    TEXT,
    TOO_BIG,
    TOO_LONG,
    TOP,
    UNBOUND,
    UNORDERED,
    NotCompiledError,
)
from unbeatable.compiler.memory import call, load, minus, plus, store, times
from unbeatable.kernels.intrinsics import msb, popcount, word
from unbeatable.kernels.jit import word_helper

COMPARE, ORDER, CONCATENATE, REPEAT, SLICE, GROW, CONTAINS, LOOK_UP, ASSIGN = range(9)
ITERATE, CONVERT, INCLUDE, INSERT, DELETE, SORT, FREEZE, HASH = range(9, 17)
UNION, COMMON, WITHOUT, EITHER = range(17, 21)
"""These constants select the operation that `containers.library` runs."""

_FUEL = 1 << 22
"""One call of the rules may take this many steps, as `step` counts them."""
_DEEPEST = 200
"""A function of the rules may recurse to this depth."""


@word_helper
def _ask(heap: int, which: int, a: int, b: int, c: int) -> int:
    """Run the operation `which` of `containers.library`, and return its result."""
    return call(load(heap, LIBRARY), heap, which, a, b, c)


@word_helper
def run_rule(heap: int, method: int, position: int, move: int) -> int:
    """Call the game's method that has this index in `METHODS`, and return its result's word."""
    store(heap, FUEL, _FUEL)
    store(heap, DEPTH, 0)
    store(heap, FENCE, store(heap, BASE, load(heap, TOP)))
    return call(load(heap, RULES), heap, method, position, move, 0)


@word_helper
def require(holds: bool) -> int:
    """Raise `NotCompiledError` unless a condition holds. Return the word for None."""
    if not holds:
        raise NotCompiledError(OTHER)
    return NONE


@word_helper
def bound(value: int) -> int:
    """Return a variable's value, or raise if the variable has not been given one."""
    require(value != UNBOUND)
    return value


@word_helper
def constant(heap: int, index: int) -> int:
    """Return the word of the game's constant that has this index."""
    return load(load(heap, CONSTANTS), index)


@word_helper
def trace(heap: int, place: int) -> None:
    """Record the number of the statement that is about to run."""
    store(heap, PLACE, place)


@word_helper
def step(heap: int, deeper: int) -> None:
    """Count one step, and raise if the rules have run too long or have recursed too deeply.

    `deeper` is 0 for a turn of a `while` loop, 1 for a recursive call, and -1 for its return.
    """
    depth = store(heap, DEPTH, load(heap, DEPTH) + deeper) if deeper else 0
    if store(heap, FUEL, load(heap, FUEL) - 1) < 0 or depth > _DEEPEST:
        raise NotCompiledError(TOO_LONG)


# These functions make and inspect objects.


@word_helper
def allocate(heap: int, size: int) -> int:
    """Reserve `size` words of the heap, and return their address."""
    start = load(heap, TOP)
    if store(heap, TOP, start + 8 * size) > load(heap, END):
        raise NotCompiledError(TOO_LONG)
    return start


@word_helper
def new(heap: int, head: int, length: int, room: int) -> int:
    """Return a new object with room for `room` items. The caller must set the first `length`."""
    start = allocate(heap, HEADER + room)
    store(start, HEAD, head)
    store(start, LENGTH, length)
    store(start, ITEMS, start + 8 * HEADER)
    store(start, ROOM, room)
    return start | OBJECT


@word_helper
def part(thing: int, index: int) -> int:
    """Return a word of an object's header or, for an index past the header, a record's field."""
    return load(thing - OBJECT, index)


@word_helper
def set_part(thing: int, index: int, value: int) -> None:
    """Write a word of an object's header or, for an index past the header, one of its items."""
    store(thing - OBJECT, index, value)


@word_helper
def item(thing: int, index: int) -> int:
    """Return the item at an index of a container, with no check of the bounds."""
    return load(load(thing - OBJECT, ITEMS), index)


@word_helper
def kind_of(value: int) -> int:
    """Return an object's kind with its UNORDERED flag, TEXT for a character, or else -1."""
    if value & 3 == OBJECT:
        return part(value, HEAD) & 31
    return TEXT if value & 15 == CHARACTER else -1


@word_helper
def check_kind(heap: int, value: int, kinds: int) -> int:
    """Return a value if its kind is allowed, and raise otherwise.

    `kinds` is the word of a number that has one bit set for each kind that is allowed.
    """
    require(kinds >> 2 >> (kind_of(value) & 15) & 1 != 0)
    return value


@word_helper
def class_of(value: int) -> int:
    """Return the number of a value's class among the user's, counted from 1, or else 0."""
    if value & 3 == OBJECT:
        return part(value, HEAD) >> CLASS_SHIFT
    return value >> 4 & 15 if value & 15 == MEMBER else 0


@word_helper
def relabel(thing: int, kind: int) -> int:
    """Change a new list into another kind of sequence, and return it. An UNORDERED flag is kept."""
    set_part(thing, HEAD, kind | part(thing, HEAD) & UNORDERED)
    return thing


# These functions implement the operators, and the functions on numbers.


@word_helper
def whole(value: int) -> int:
    """Return a number's word without its PLAYER tag. Raise if the value is not a number."""
    require(not value & ATOM)
    return value & ~PLAYER


@word_helper
def add(heap: int, a: int, b: int) -> int:
    return _ask(heap, CONCATENATE, a, b, 0) if a & b & ATOM else plus(whole(a), whole(b))


@word_helper
def sub(heap: int, a: int, b: int) -> int:
    return _ask(heap, WITHOUT, a, b, 0) if a & b & ATOM else minus(whole(a), whole(b))


@word_helper
def mult(heap: int, a: int, b: int) -> int:
    return _ask(heap, REPEAT, a, b, 0) if (a | b) & ATOM else times(a & ~PLAYER, b >> 2)


@word_helper
def floordiv(heap: int, a: int, b: int) -> int:
    require(whole(b) != 0)
    return times((whole(a) >> 2) // (b >> 2), 4)


@word_helper
def mod(heap: int, a: int, b: int) -> int:
    require(whole(b) != 0)
    return (whole(a) >> 2) % (b >> 2) << 2


@word_helper
def lshift(heap: int, a: int, b: int) -> int:
    require(whole(b) >= 0)
    bits = min(b >> 2, MOST_BITS + 2)
    if whole(a) << bits >> bits != a & ~PLAYER:
        raise NotCompiledError(TOO_BIG)
    return (a & ~PLAYER) << bits


@word_helper
def rshift(heap: int, a: int, b: int) -> int:
    require(whole(b) >= 0)
    return whole(a) >> min(b >> 2, MOST_BITS + 2) & ~3


@word_helper
def bitand(heap: int, a: int, b: int) -> int:
    return _ask(heap, COMMON, a, b, 0) if a & b & ATOM else whole(a) & whole(b)


@word_helper
def bitor(heap: int, a: int, b: int) -> int:
    return _ask(heap, UNION, a, b, 0) if a & b & ATOM else whole(a) | whole(b)


@word_helper
def bitxor(heap: int, a: int, b: int) -> int:
    return _ask(heap, EITHER, a, b, 0) if a & b & ATOM else whole(a) ^ whole(b)


@word_helper
def addend(heap: int, target: int, value: int) -> int:
    """Return the right operand of `target += value`, as a list if `target` is a list."""
    return _ask(heap, CONVERT, value, LIST, 0) if kind_of(target) & 15 == LIST else value


@word_helper
def update_in_place(heap: int, target: int, result: int) -> int:
    """Finish an augmented assignment such as `+=`, and return the value to assign.

    A list or a set takes on the contents of `result` and keeps its identity, as in Python.
    """
    if kind_of(target) & 15 != LIST and kind_of(target) & 15 != SET:
        return result
    check_own(heap, target)
    if kind_of(result) == LIST | UNORDERED:  # A loop may be reading the list in order.
        raise NotCompiledError(SET_ORDER)
    for index in range(HEADER):
        set_part(target, index, part(result, index))
    return target


@word_helper
def bit_count(heap: int, value: int) -> int:
    return popcount(word(abs(whole(value) >> 2))) << 2


@word_helper
def bit_length(heap: int, value: int) -> int:
    return msb(word(abs(whole(value) >> 2) << 1 | 1)) << 2


@word_helper
def player(heap: int, value: int) -> int:
    """Return `Player(value)`, or raise unless the value is 1 or -1."""
    require(abs(whole(value)) == 4)
    return value | PLAYER


@word_helper
def other(heap: int, value: int) -> int:
    """Return the opponent of a `Player`, or raise if the value is not a `Player`."""
    require(value & 3 == PLAYER)
    return 2 * PLAYER - value


@word_helper
def score_of(heap: int, value: int) -> int:
    """Return the `value` of a Player. A plain number has no such attribute."""
    require(value & 3 == PLAYER)
    return value & ~PLAYER


@word_helper
def code_of(heap: int, value: int) -> int:
    """Return `ord(value)`."""
    require(value & 15 == CHARACTER)
    return value >> 4 << 2


@word_helper
def character(heap: int, value: int) -> int:
    """Return `chr(value)`."""
    require(0 <= whole(value) >> 2 < 0x110000)
    return value >> 2 << 4 | CHARACTER


# These functions test and compare values.


@word_helper
def truth(value: int) -> bool:
    """Say whether Python would take a value to be true."""
    if not value & ATOM:
        return value >> 2 != 0
    if value & 3 == ATOM:
        return value != NONE
    kind = part(value, HEAD) & 15
    require(kind != ITERATOR and kind != SPENT)  # It may stand for the view of an empty dict.
    return part(value, LENGTH) != 0 or kind == RECORD


@word_helper
def equal(heap: int, a: int, b: int) -> bool:
    if a & b & 3 == OBJECT:
        return _ask(heap, COMPARE, a, b, 0) == 0
    return (a == b) | ((a ^ b == PLAYER) & (a & ATOM == 0))


@word_helper
def _is_unique(value: int) -> bool:
    """Say whether a value is None, a `Player` or an enum's member, for which `is` is compiled."""
    return value & 3 == PLAYER or value & 15 == MEMBER or value == NONE


@word_helper
def identical(a: int, b: int) -> bool:
    """Say whether `a is b`. Raise unless one of them is None, a `Player` or an enum's member."""
    if not (_is_unique(a) or _is_unique(b)):
        raise NotCompiledError(IDENTITY)
    return a == b


@word_helper
def less(heap: int, a: int, b: int, or_equal: int) -> bool:
    """Say whether `a < b`, or whether `a <= b` if `or_equal` is 1."""
    if a & b & ATOM:
        return _ask(heap, ORDER, a, b, 0) < or_equal
    return whole(a) < whole(b) + or_equal


@word_helper
def contains(heap: int, items: int, value: int) -> bool:
    return _ask(heap, CONTAINS, items, value, 0) != 0


# These functions read a container.


@word_helper
def _is_indexed(value: int) -> bool:
    """Say whether a value is a tuple, list, text or range object whose order is Python's."""
    return value & 3 == OBJECT and part(value, HEAD) & 31 <= RANGE


@word_helper
def size(heap: int, items: int) -> int:
    """Return `len(items)` as a word."""
    if _is_indexed(items):
        return part(items, LENGTH) << 2
    require(kind_of(items) & 15 != ITERATOR)
    return part(_ask(heap, ITERATE, items, 0, 0), LENGTH) << 2


@word_helper
def subscript(heap: int, items: int, index: int) -> int:
    if _is_indexed(items) and not index & ATOM and word(index >> 2) < word(part(items, LENGTH)):
        return item(items, index >> 2)
    return _ask(heap, LOOK_UP, items, index, 0)


@word_helper
def sliced(heap: int, items: int, start: int, stop: int) -> int:
    return _ask(heap, SLICE, items, start, stop)


@word_helper
def source(heap: int, items: int) -> int:
    """Return an object whose items are those that a loop over this value would get."""
    return items if _is_indexed(items) else _ask(heap, ITERATE, items, 0, 0)


@word_helper
def disorder_of(items: int) -> int:
    """Return UNORDERED if these items may not be in Python's order, or else 0."""
    return part(items, HEAD) & UNORDERED if part(items, LENGTH) > 1 else 0


@word_helper
def in_order(heap: int, items: int) -> int:
    """Return an object with a value's items. Raise if their order may differ from Python's."""
    items = source(heap, items)
    if disorder_of(items):
        raise NotCompiledError(SET_ORDER)
    return items


@word_helper
def looped(heap: int, items: int) -> int:
    """Return an object with a value's items in order, for a loop that may have side effects.

    The loop may change a list that it runs over. A set, a dict or a deque is pinned.
    """
    if not _is_indexed(items):
        pin(heap, items)
    return in_order(heap, items)


@word_helper
def unpacked(heap: int, items: int, length: int) -> int:
    """Return an object with a value's items in order. Raise unless there are `length` of them."""
    items = in_order(heap, items)
    require(part(items, LENGTH) == length)
    return items


@word_helper
def range_length(start: int, stop: int, stride: int) -> int:
    """Return the length of a range from its arguments' words. An empty range gives 0 or less."""
    require(stride != 0)
    distance = minus(stop, start) if stride > 0 else minus(start, stop)
    length = minus(distance, 4) // max(stride, minus(0, stride)) + 1
    if length > LONGEST:
        raise NotCompiledError(TOO_LONG)
    return length


# These functions keep a container from being changed.


@word_helper
def is_own(heap: int, value: int) -> bool:
    """Say whether this call of the rules made an object. The call may change no other objects."""
    return value & 3 == OBJECT and load(heap, BASE) < value < load(heap, END)


@word_helper
def raise_fence(heap: int) -> int:
    """Forbid changes to every object that exists now. Return the old fence, for `lower_fence`.

    A comprehension runs behind a fence. So it has no side effects, and it gives the same items
    whether they are made at once or one by one, and in whatever order.
    """
    fence = load(heap, FENCE)
    store(heap, FENCE, load(heap, TOP))
    return fence


@word_helper
def lower_fence(heap: int, fence: int) -> None:
    """Restore the fence that `raise_fence` returned, so that older objects may be changed again."""
    store(heap, FENCE, fence)


@word_helper
def pin(heap: int, items: int) -> int:
    """Forbid any later change to a container.

    An iterator's items are all made at once here, while Python makes each when it is wanted. The
    two ways give the same items if the container that the iterator reads never changes again.
    """
    if is_own(heap, items) and part(items, ROOM) > PINNED:
        set_part(items, ROOM, PINNED)
    return items


@word_helper
def freeze(heap: int, value: int) -> int:
    """Forbid any later change to a value, or to anything inside it."""
    return _ask(heap, FREEZE, value, 0, 0) if is_own(heap, value) else value


@word_helper
def check_hashable(heap: int, value: int) -> int:
    return _ask(heap, HASH, value, 0, 0) if value & 3 == OBJECT else value


@word_helper
def check_own(heap: int, items: int) -> int:
    """Return a container that is about to be changed, or raise if the change is forbidden."""
    return changeable(heap, items, load(heap, FENCE))


@word_helper
def changeable(heap: int, items: int, fence: int) -> int:
    """Return a container that is about to be changed, or raise if the change is forbidden.

    The container is checked against `fence`, which may be older than the heap's current fence.
    """
    if not is_own(heap, items):
        raise NotCompiledError(SHARED)
    if part(items, ROOM) <= PINNED:
        raise NotCompiledError(LAZY)
    if items < fence:
        raise NotCompiledError(IMPURE)
    return items


# These functions change or copy a container.


@word_helper
def push(heap: int, items: int, value: int) -> None:
    """Append a value to a list, with no check that the list may be changed."""
    length = part(items, LENGTH)
    if length == part(items, ROOM):
        _ask(heap, GROW, items, 0, 0)
    store(part(items, ITEMS), length, value)
    set_part(items, LENGTH, length + 1)


@word_helper
def append(heap: int, items: int, value: int) -> int:
    push(heap, check_own(heap, items), value)
    return NONE


@word_helper
def include(heap: int, items: int, value: int) -> int:
    """Add a value to a set, as `set.add` does."""
    return _ask(heap, INCLUDE, check_own(heap, items), value, 0)


@word_helper
def assign(heap: int, items: int, index: int, value: int) -> int:
    """Run `items[index] = value`, or raise if the container may not be changed."""
    check_own(heap, items)
    if kind_of(items) == LIST and not index & ATOM and word(index >> 2) < word(part(items, LENGTH)):
        return store(part(items, ITEMS), index >> 2, value)
    return enter(heap, items, index, value)


@word_helper
def enter(heap: int, items: int, key: int, value: int) -> int:
    """Run `items[key] = value`, with no check that the container may be changed.

    A comprehension uses this to fill a dict that the user's code can't see yet.
    """
    return _ask(heap, ASSIGN, items, key, value)


@word_helper
def insert(heap: int, items: int, index: int, value: int) -> int:
    return _ask(heap, INSERT, check_own(heap, items), index, value)


@word_helper
def delete(heap: int, items: int, key: int) -> int:
    """Take out and return the item at an index, a dict's value for a key, or an item of a set."""
    return _ask(heap, DELETE, check_own(heap, items), key, 0)


@word_helper
def emptied(heap: int, items: int) -> int:
    """Empty a list, as CPython does while it sorts one, and return a copy of what it held."""
    held = _ask(heap, CONVERT, check_own(heap, items), LIST, 0)
    set_part(items, LENGTH, 0)
    return held


@word_helper
def convert(heap: int, items: int, kind: int) -> int:
    """Return a new container with the same items. `kind` gives its kind, as a number's word."""
    return _ask(heap, CONVERT, items, kind >> 2, 0)


@word_helper
def like(heap: int, items: int, model: int) -> int:
    """Return a new sequence that has these items, and is of the same kind as `model`."""
    require(0 <= kind_of(model) <= RANGE)
    return _ask(heap, CONVERT, items, kind_of(model), 0)


@word_helper
def ascending(heap: int, items: int) -> int:
    """Return `sorted(items)`."""
    return _ask(heap, SORT, items, 0, 0)


@word_helper
def ranked(heap: int, items: int) -> int:
    """Return the items in an order in which `min` and `max` find just what they do in Python."""
    items = source(heap, items)
    return ascending(heap, items) if disorder_of(items) else items


@word_helper
def pairs_of(heap: int, items: int) -> int:
    """Return an iterator over a dict's pairs of key and value."""
    require(kind_of(items) == DICT)
    pairs = new(heap, ITERATOR, part(items, LENGTH), 0)
    set_part(pairs, ITEMS, part(items, ITEMS))
    return pairs
