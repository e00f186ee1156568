"""This module gives compiled rules raw memory access, checked arithmetic and indirect calls."""

from typing import TYPE_CHECKING, Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from unbeatable.compiler.layout import TOO_BIG, NotCompiledError
from unbeatable.kernels.intrinsics import emit_prefetch


def words(count: int) -> Any:
    """Return the Numba signature of a function that takes `count` words and returns one."""
    return types.int64(*[types.int64] * count)


def address_of(function: Any) -> int:
    """Return the address of a kernel's machine code, which `call` takes."""
    (compiled,) = function.overloads.values()
    return int(compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name))


if TYPE_CHECKING:

    def load(address: int, index: int) -> int: ...

    def store(address: int, index: int, value: int) -> int: ...

    def swap(address: int, value: int) -> int: ...

    def prefetch(address: int) -> int: ...

    def shift_down(value: int, bits: int) -> int: ...

    def plus(one: int, other: int) -> int: ...

    def minus(one: int, other: int) -> int: ...

    def times(one: int, other: int) -> int: ...

    def call(function: int, heap: int, which: int, a: int, b: int, c: int) -> int: ...

else:
    _WORD = ir.IntType(64)

    def _pointer(builder: Any, address: Any, index: Any = _WORD(0)) -> Any:  # noqa: B008
        return builder.gep(builder.inttoptr(address, _WORD.as_pointer()), [index])

    @intrinsic
    def load(typing_context: Any, address: Any, index: Any) -> Any:
        """Return the word that is `index` words past an address."""
        return words(2), lambda _, builder, __, given: builder.load(_pointer(builder, *given))

    @intrinsic
    def store(typing_context: Any, address: Any, index: Any, value: Any) -> Any:
        """Write a value `index` words past an address, and return the value."""

        def emit(context: Any, builder: Any, signature: Any, given: Any) -> Any:
            builder.store(given[2], _pointer(builder, *given[:2]))
            return given[2]

        return words(3), emit

    @intrinsic
    def swap(typing_context: Any, address: Any, value: Any) -> Any:
        """Atomically write a word at an address, and return the word that was there."""

        def emit(context: Any, builder: Any, signature: Any, given: Any) -> Any:
            return builder.atomic_rmw("xchg", _pointer(builder, given[0]), given[1], "acq_rel")

        return words(2), emit

    @intrinsic
    def prefetch(typing_context: Any, address: Any) -> Any:
        """Ask the processor to bring the memory at an address into its cache."""

        def emit(context: Any, builder: Any, signature: Any, given: Any) -> Any:
            emit_prefetch(builder, _pointer(builder, given[0]))
            return given[0]

        return words(1), emit

    @intrinsic
    def shift_down(typing_context: Any, value: Any, bits: Any) -> Any:
        """Return a word shifted right by `bits`, with zeros brought in even if it is negative."""
        return words(2), lambda _, builder, __, given: builder.lshr(*given)

    def _checked(operation: str) -> Any:
        """Return an intrinsic for an LLVM arithmetic operation that raises on overflow."""

        def emit(context: Any, builder: Any, signature: Any, given: Any) -> Any:
            pair = getattr(builder, f"{operation}_with_overflow")(*given)
            with cgutils.if_unlikely(builder, builder.extract_value(pair, 1)):
                context.call_conv.return_user_exc(builder, NotCompiledError, (TOO_BIG,))
            return builder.extract_value(pair, 0)

        def checked(typing_context: Any, one: Any, other: Any) -> Any:
            return words(2), emit

        return intrinsic(checked)

    plus, minus, times = map(_checked, ("sadd", "ssub", "smul"))

    @intrinsic
    def call(context: Any, function: Any, heap: Any, which: Any, a: Any, b: Any, c: Any) -> Any:
        """Call the kernel at the address `function` with five words, and return its result.

        A call by address lets the caller and the kernel be compiled separately.
        """

        def emit(context: Any, builder: Any, signature: Any, given: Any) -> Any:
            convention, shape = context.call_conv, (types.int64, words(5).args)
            callee = builder.inttoptr(given[0], convention.get_function_type(*shape).as_pointer())
            status, result = convention.call_function(builder, callee, *shape, given[1:])
            with cgutils.if_unlikely(builder, status.is_error):
                convention.return_status_propagate(builder, status)
            return result

        return words(6), emit
