"""Sets of cells as unsigned 64-bit words.

Numba turns a mix of signed and unsigned words into a float or a signed word, so kernels make
their sets with these names only.
"""

from typing import TYPE_CHECKING, Any

import numpy as np
from numba import types
from numba.extending import intrinsic

from unbeatable.kernels.compiler import helper

Cells = int

if TYPE_CHECKING:
    word = int

    def count(cells: Cells) -> int: ...

    def first(cells: Cells) -> int: ...

    def last(cells: Cells) -> int: ...

else:
    word = np.uint64

    @intrinsic
    def count(typing_context: Any, cells: Any) -> Any:
        """How many cells the set has."""

        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return builder.ctpop(arguments[0])

        return types.int64(types.uint64), emit

    @intrinsic
    def first(typing_context: Any, cells: Any) -> Any:
        """The lowest cell of a set that is not empty."""

        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return builder.cttz(arguments[0], context.get_constant(types.boolean, True))

        return types.int64(types.uint64), emit

    @intrinsic
    def last(typing_context: Any, cells: Any) -> Any:
        """The highest cell of a set that is not empty."""

        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            zeros = builder.ctlz(arguments[0], context.get_constant(types.boolean, True))
            return builder.sub(context.get_constant(types.int64, 63), zeros)

        return types.int64(types.uint64), emit


NO_CELLS, ALL_CELLS = word(0), word((1 << 64) - 1)
_ONE = word(1)


@helper
def only(cell: int) -> Cells:
    return _ONE << word(cell)


@helper
def rest(cells: Cells) -> Cells:
    """The set without its lowest cell. It is empty unless the set has two or more."""
    return cells & (cells - _ONE)


@helper
def lowest(cells: Cells) -> Cells:
    return cells ^ rest(cells)
