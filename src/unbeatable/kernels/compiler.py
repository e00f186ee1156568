"""How every kernel function is compiled and cached."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba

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
        try:
            return cast(Function, numba.njit(signature, cache=True, **_OPTIONS)(function))
        except Exception:
            # No folder for the cache is writable, or what it holds is damaged.
            return cast(Function, numba.njit(signature, **_OPTIONS)(function))

    return compile_now
