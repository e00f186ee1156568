"""How every kernel function is compiled and cached."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache

from unbeatable.core.errors import InputError

if numba.config.DISABLE_JIT:
    raise InputError("this game's search is compiled by Numba, so unset NUMBA_DISABLE_JIT")

Function = TypeVar("Function", bound=Callable[..., Any])

# Kernels allocate nothing, so they need no reference counting.
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


def _source_digest() -> str:
    sources = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.rglob("*.py")))
    return hashlib.sha256(sources).hexdigest()[:8]


_DIGEST = _source_digest()


def helper(function: Function) -> Function:
    """A function that only kernels call. It is compiled into them."""
    return cast(
        Function, numba.njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS)(function)
    )


def kernel(signature: Any) -> Callable[[Function], Function]:
    """A function that Python calls, compiled at import and cached on disk.

    It may call itself and helpers, but no other kernel: cached mutual recursion can crash.
    """

    def compile_now(function: Function) -> Function:
        # Numba's cache notices a change in the function's own file, but not in its helpers'.
        function.__qualname__ = f"source_{_DIGEST}.{function.__name__}"

        def compiled(cache: bool) -> Function:
            return cast(Function, numba.njit(signature, cache=cache, **_OPTIONS)(function))

        with suppress(Exception):
            return compiled(cache=True)
        with suppress(Exception):  # What the cache holds may be damaged, and Numba leaves it so.
            FunctionCache(function).flush()
            return compiled(cache=True)
        return compiled(cache=False)  # No folder for the cache is writable.

    return compile_now
