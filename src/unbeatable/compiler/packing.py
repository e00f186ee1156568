"""This module packs a position, or its key, into a few words for a table, and loses nothing.

Each value begins with two bits that say how it is written. A field that is as it was at the start
of the game, such as the size of the board, takes no more than those.
"""

from unbeatable.compiler.containers import compare
from unbeatable.compiler.layout import (
    CLASS_SHIFT,
    FROZENSET,
    HEAD,
    HEADER,
    LENGTH,
    OBJECT,
    RECORD,
    SET_ORDER,
    TEXT,
    TUPLE,
    UNORDERED,
    NotCompiledError,
)
from unbeatable.compiler.memory import load, shift_down, store, words
from unbeatable.compiler.runtime import item, new, part, require, set_part
from unbeatable.kernels.intrinsics import lsb, msb, word
from unbeatable.kernels.jit import kernel, word_helper

MOST_WORDS = 31
"""A packed position may take at most this many words."""
_AS_OBJECT, _SHORT, _LONG, _AS_AT_START = range(4)
"""These two-bit tags say how the value that follows them is written."""
_SHORT_BITS = 6
"""A word that fits in this many bits is written without its length."""
_FEW_ITEMS = 5
"""An object with at least this many items may be written as offsets from its least item."""


class LongKeyError(Exception):
    """A position needs more words than the table's entries have."""


@word_helper
def _put(key: int, at: int, value: int, bits: int) -> int:
    """Write a number of `bits` bits at bit `at` of a key, and return the new end in bits.

    The next word of the key is overwritten, so it need not be cleared first.
    """
    if at > 64 * MOST_WORDS:
        raise LongKeyError
    index, shift = at >> 6, at & 63
    store(key, index, load(key, index) | value << shift)
    store(key, index + 1, shift_down(shift_down(value, 1), 63 - shift))
    return at + bits


@word_helper
def _get(key: int, at: int, bits: int) -> int:
    """Return the number in the `bits` bits that begin at bit `at` of a key."""
    index, shift = at >> 6, at & 63
    value = shift_down(load(key, index), shift) | load(key, index + 1) << 1 << 63 - shift
    return value & shift_down(-1, 64 - bits) if bits else 0


@word_helper
def _width(value: int) -> int:
    return msb(word(value)) + 1 if value else 0


@word_helper
def _put_plain(key: int, at: int, value: int) -> int:
    """Write a word that is not an object at bit `at` of a key, and return the new end in bits."""
    folded = value << 1 ^ value >> 63  # Small numbers of either sign get few bits.
    if not shift_down(folded, _SHORT_BITS):
        return _put(key, at, folded << 2 | _SHORT, 2 + _SHORT_BITS)
    bits = _width(folded)
    return _put(key, _put(key, at, bits - 1 << 2 | _LONG, 8), folded, bits)


@word_helper
def _get_plain(key: int, at: int) -> tuple[int, int]:
    """Read the word that `_put_plain` wrote at bit `at`. Return it and the bit at which it ends."""
    is_short = _get(key, at, 2) == _SHORT
    bits, at = (_SHORT_BITS, at + 2) if is_short else (_get(key, at + 2, 6) + 1, at + 8)
    folded = _get(key, at, bits)
    return shift_down(folded, 1) ^ -(folded & 1), at + bits


@kernel(words(3))
def _put_object(key: int, at: int, thing: int) -> int:
    """Write an object and its items at bit `at` of a key, and return the new end in bits."""
    head, length = part(thing, HEAD), part(thing, LENGTH)
    kind = head & 31
    if kind & UNORDERED and kind & 15 <= TEXT:
        raise NotCompiledError(SET_ORDER)
    require(kind == TUPLE or kind == TEXT or kind == RECORD or kind == FROZENSET | UNORDERED)
    if head:
        at = _put(key, at, (head >> CLASS_SHIFT << 5 | kind) << 3 | 4 | _AS_OBJECT, 12)
    else:
        at = _put(key, at, _AS_OBJECT, 3)
    at = _put(key, at, min(length, 7), 3)
    at = _put_plain(key, at, length) if length >= 7 else at

    # A long run of plain words is written as its least word, and then each word's offset from that.
    if length >= _FEW_ITEMS:
        least, objects, spread = item(thing, 0), 0, 0
        for index in range(length):
            value = item(thing, index)
            least, objects = min(least, value), objects | value & value >> 1
        at = _put(key, at, objects & 1, 1)
        if not objects & 1:
            for index in range(length):
                spread |= item(thing, index) - least
            shift = min(lsb(word(spread | 8)), 3)
            bits = _width(shift_down(spread, shift))
            at = _put(key, _put_plain(key, at, least), bits << 2 | shift, 9)
            held = used = 0
            for index in range(length):
                if used + bits > 63:
                    at, held, used = _put(key, at, held, used), 0, 0
                held |= shift_down(item(thing, index) - least, shift) << used
                used += bits
            return _put(key, at, held, used)
    for index in range(length):
        value = item(thing, index)
        at = _put_object(key, at, value) if value & 3 == OBJECT else _put_plain(key, at, value)
    return at


@kernel(words(3))
def _get_value(heap: int, key: int, cursor: int) -> int:
    """Read one value from a packed key, and return its word.

    `cursor` is the address of the number of bits that have been read so far.
    """
    at = load(cursor, 0)
    if _get(key, at, 2) != _AS_OBJECT:
        value, at = _get_plain(key, at)
        store(cursor, 0, at)
        return value
    head = _get(key, at + 3, 9) if _get(key, at + 2, 1) else 0
    at += 12 if head else 3
    length, at = _get(key, at, 3), at + 3
    if length == 7:
        length, at = _get_plain(key, at)
    thing = new(heap, head >> 5 << CLASS_SHIFT | head & 31, length, length)
    if length >= _FEW_ITEMS and not _get(key, at, 1):
        least, at = _get_plain(key, at + 1)
        shift, bits = _get(key, at, 2), _get(key, at + 2, 7)
        for index in range(length):
            set_part(
                thing, HEADER + index, least + (_get(key, at + 9 + index * bits, bits) << shift)
            )
        store(cursor, 0, at + 9 + length * bits)
        return thing
    store(cursor, 0, at + (length >= _FEW_ITEMS))
    for index in range(length):
        set_part(thing, HEADER + index, _get_value(heap, key, cursor))
    return thing


@kernel(words(4))
def pack(key: int, size: int, value: int, start: int) -> int:
    """Pack a value into `size` words at the address `key`, and return the number of bits used.

    `key` must have room for `MOST_WORDS` + 2 words. `start` is the game's first position if the
    value is a position, and is 0 otherwise. Raise `LongKeyError` if the value does not fit.
    """
    store(key, 0, 0)
    at = 0
    if start:
        require(value & 3 == OBJECT and part(value, HEAD) == part(start, HEAD))
        for index in range(HEADER, HEADER + part(start, LENGTH)):
            field, first = part(value, index), part(start, index)
            if field == first or (field & first & 3 == OBJECT and not compare(field, first, 0)):
                at = _put(key, at, _AS_AT_START, 2)
            elif field & 3 == OBJECT:
                at = _put_object(key, at, field)
            else:
                at = _put_plain(key, at, field)
    else:
        at = _put_object(key, 0, value) if value & 3 == OBJECT else _put_plain(key, 0, value)
    if at > 64 * size:
        raise LongKeyError
    for index in range(at + 63 >> 6, size):
        store(key, index, 0)
    return at


@kernel(words(3))
def unpack(heap: int, key: int, start: int) -> int:
    """Rebuild on the heap the position that `pack` wrote at `key`, and return its word."""
    cursor = new(heap, TUPLE, 0, 0) - OBJECT
    position = new(heap, part(start, HEAD), part(start, LENGTH), part(start, LENGTH))
    store(cursor, 0, 0)
    for index in range(HEADER, HEADER + part(start, LENGTH)):
        if _get(key, load(cursor, 0), 2) == _AS_AT_START:
            store(cursor, 0, load(cursor, 0) + 2)
            set_part(position, index, part(start, index))
        else:
            set_part(position, index, _get_value(heap, key, cursor))
    return position


@word_helper
def hash_of(key: int, size: int) -> int:
    """Return a 63-bit hash of the `size` words at the address `key`."""
    hashed = word(0)
    for index in range(size):
        hashed = (hashed ^ word(load(key, index))) * word(0x9E3779B97F4A7C15)
        hashed ^= hashed >> word(32)
    return shift_down(hashed * word(0xD6E8FEB86659FD93), 1)


@word_helper
def is_same(key: int, other: int, size: int) -> bool:
    """Say whether the `size` words at two addresses are equal."""
    index = 0
    while index < size and load(key, index) == load(other, index):
        index += 1
    return index == size
