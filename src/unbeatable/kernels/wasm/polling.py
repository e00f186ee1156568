"""This is the only code that is compiled into the WebAssembly kernels and not the native ones.

Only the app's build imports this module. The code that Numba makes from it can't run natively.
"""

from typing import Any

import llvmlite.binding as llvm
from numba import types

from unbeatable.kernels.jit import helper

_NODES_BETWEEN_POLLS = 2048

llvm.add_symbol("watch", 1)  # Numba needs an address to link to, though nothing here calls it.
_watch = types.ExternalFunction("watch", types.void())


@helper
def poll(board: Any) -> None:
    """Call Python every so many nodes, since a browser has no other thread to halt the search."""
    if board.nodes >= board.polled_at + _NODES_BETWEEN_POLLS:
        board.polled_at = board.nodes
        _watch()
