"""The machine operations that Numba lacks: bit counts on sets of cells, atomics and prefetch.

A set of cells is an unsigned 64-bit word, or a `double_word`. Numba turns a mix of signed and
unsigned words into a float or a signed word, so kernels make their sets with these names only. To
Numba a NumPy record is a pointer, which costs far less to pass around than an array.
"""

from typing import TYPE_CHECKING, Any

from unbeatable.kernels.target import HAS_NUMBA, helper, np

Cells = int

if TYPE_CHECKING or not HAS_NUMBA:  # A type checker and a browser need only the declarations.
    word = int

    def popcount(cells: Cells) -> int: ...

    def lsb(cells: Cells) -> int: ...

    def msb(cells: Cells) -> int: ...

    def neighbour(record: Any, places: int) -> Any: ...

    def prefetch(record: Any) -> None: ...

    def emit_prefetch(builder: Any, pointer: Any) -> None: ...

    def read_word(record: Any, index: int) -> int: ...

    def write_word(record: Any, index: int, value: int) -> None: ...

    def try_lock(record: Any) -> bool: ...

    def unlock(record: Any) -> None: ...

else:
    from llvmlite import ir
    from numba import types
    from numba.core.cgutils import get_or_insert_function
    from numba.extending import intrinsic

    from unbeatable.kernels.double_word_type import DOUBLE_WORD

    word = np.uint64

    def _as_set(kind: Any) -> Any:
        return kind if kind == DOUBLE_WORD else types.uint64

    @intrinsic
    def popcount(typing_context: Any, cells: Any) -> Any:
        """How many cells the set has."""

        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return builder.trunc(builder.ctpop(arguments[0]), ir.IntType(64))

        return types.int64(_as_set(cells)), emit

    @intrinsic
    def lsb(typing_context: Any, cells: Any) -> Any:
        """The least significant bit: the lowest cell of a set that is not empty."""

        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            zeros = builder.cttz(arguments[0], context.get_constant(types.boolean, True))
            return builder.trunc(zeros, ir.IntType(64))

        return types.int64(_as_set(cells)), emit

    @intrinsic
    def msb(typing_context: Any, cells: Any) -> Any:
        """The most significant bit: the highest cell of a set that is not empty."""

        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            zeros = builder.ctlz(arguments[0], context.get_constant(types.boolean, True))
            return builder.sub(context.get_constant(types.int64, 63), zeros)

        return types.int64(types.uint64), emit

    _BYTE, _INT, _WORD = ir.IntType(8), ir.IntType(32), ir.IntType(64)

    def _place(builder: Any, record: Any, kind: Any, index: Any = _WORD(0)) -> Any:  # noqa: B008
        return builder.gep(builder.bitcast(record, kind.as_pointer()), [index])

    @intrinsic
    def neighbour(typing_context: Any, record: Any, places: Any) -> Any:
        """Return the record that is `places` further on in the same array."""

        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return builder.gep(arguments[0], [arguments[1]])

        return record(record, types.int64), emit

    def emit_prefetch(builder: Any, pointer: Any) -> None:
        kind = ir.FunctionType(ir.VoidType(), [_BYTE.as_pointer(), _INT, _INT, _INT])
        fetch = get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        to_read, to_keep, as_data = _INT(0), _INT(3), _INT(1)
        builder.call(fetch, [_place(builder, pointer, _BYTE), to_read, to_keep, as_data])

    @intrinsic
    def prefetch(typing_context: Any, record: Any) -> Any:
        """Start to fetch a record from memory, and go on without waiting."""

        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            emit_prefetch(builder, arguments[0])

        return types.void(record), emit

    @intrinsic
    def read_word(typing_context: Any, record: Any, index: Any) -> Any:
        """Read one of a record's fields whole, even while another thread writes it."""

        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            place = _place(builder, arguments[0], ir.IntType(kind.bitwidth), arguments[1])
            return builder.load_atomic(place, "monotonic", kind.bitwidth // 8)

        kind = record.members[0][1]
        return kind(record, types.int64), emit

    @intrinsic
    def write_word(typing_context: Any, record: Any, index: Any, value: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            place = _place(builder, arguments[0], ir.IntType(kind.bitwidth), arguments[1])
            builder.store_atomic(arguments[2], place, "monotonic", kind.bitwidth // 8)

        kind = record.members[0][1]
        return types.void(record, types.int64, kind), emit

    @intrinsic
    def try_lock(typing_context: Any, record: Any) -> Any:
        """Set a record's first byte, and return whether this call was the one that did."""

        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            lock = _place(builder, arguments[0], _BYTE)
            before = builder.atomic_rmw("xchg", lock, _BYTE(1), "acquire")
            return builder.icmp_unsigned("==", before, _BYTE(0))

        return types.boolean(record), emit

    @intrinsic
    def unlock(typing_context: Any, record: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            builder.store_atomic(_BYTE(0), _place(builder, arguments[0], _BYTE), "release", 1)

        return types.void(record), emit


NO_CELLS, ALL_CELLS = word(0), word((1 << 64) - 1)
_ONE = word(1)


@helper
def cell_bit(cell: int) -> Cells:
    """The set that holds just this cell."""
    return _ONE << word(cell)


@helper
def clear_lsb(cells: Cells) -> Cells:
    """The set without its lowest cell. It is empty unless the set has two or more."""
    return cells & (cells - _ONE)


@helper
def isolate_lsb(cells: Cells) -> Cells:
    """The set that holds just the lowest cell of this one."""
    return cells ^ clear_lsb(cells)
