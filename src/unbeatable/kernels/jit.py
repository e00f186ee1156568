"""This module has Numba compile the kernels to machine code, and cache them on disk."""

import hashlib
import inspect
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache
from numba.core.typeinfer import register_dispatcher
from numba.extending import register_jitable

from unbeatable.engine.errors import InputError

if numba.config.DISABLE_JIT:
    raise InputError("this game's search is compiled by Numba, so unset NUMBA_DISABLE_JIT")

Function = TypeVar("Function", bound=Callable[..., Any])

# Kernels allocate nothing, so they need no reference counting.
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}

_PACKAGE = Path(__file__).parents[1]
_IMPORT = re.compile(rb"(?m)^(?:from unbeatable\.| +from unbeatable\.(?=kernels\.))([\w.]+) import")
"""This finds our imports at a file's top level, and also the indented ones of `kernels/`.

The indented ones count because the modules that depend on the target import under an `if`.
"""


def sources_of(file: Path) -> dict[Path, bytes]:
    """Return the text of a file, and of each of our modules that it imports, directly or not."""
    sources, pending = {}, [file]
    for path in pending:
        if path not in sources and path.exists():
            sources[path] = path.read_bytes()
            modules = (name.decode().replace(".", "/") for name in _IMPORT.findall(sources[path]))
            pending += [_PACKAGE / f"{module}.py" for module in modules]
    return sources


@cache
def _digest(file: str) -> str:
    """Return a digest of all the source that may be compiled into a file's kernels."""
    return hashlib.sha256(b"".join(sources_of(Path(file)).values())).hexdigest()[:8]


def helper(function: Function) -> Function:
    """Mark a function that only compiled code calls. Its code is copied into each caller."""
    return cast(
        Function, numba.njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS)(function)
    )


def word_helper(function: Function) -> Function:
    """Mark a helper on plain integers, which is compiled once and not for each constant given."""
    options = {"forceinline": True, "no_cpython_wrapper": True, **_OPTIONS}
    return cast(Function, register_jitable(**options)(function))


def called_helper(function: Function) -> Function:
    """Mark a helper on plain integers that is too long to copy into each of its callers."""
    return cast(Function, register_jitable(no_cpython_wrapper=True, **_OPTIONS)(function))


class _DiskCache(FunctionCache):  # type: ignore[misc]
    """Numba's cache on disk, changed so that a damaged file or a full disk is only a cache miss."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, context)
        except Exception:  # Unpickling a damaged file can raise an error of any type.
            try:
                self.flush()
            except OSError:
                self.disable()
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError):
            super().save_overload(signature, compiled)


def kernel(signature: Any) -> Callable[[Function], Function]:
    """Mark a function that Python calls. The function is compiled at import, and cached on disk.

    A kernel may call itself, helpers and other kernels. No two kernels may call each other, since
    cached mutual recursion can crash.
    """

    def compile_now(function: Function) -> Function:
        # Numba's cache notices a change in the function's own file, but in no other. It names its
        # files after the function, so the digest goes in that name.
        function.__qualname__ = f"source_{_digest(inspect.getfile(function))}.{function.__name__}"
        dispatcher = numba.njit(**_OPTIONS)(function)
        with suppress(RuntimeError):  # Numba raises this if no folder for the cache is writable.
            dispatcher._cache = _DiskCache(function)
        with register_dispatcher(dispatcher):  # This lets the kernel call itself by its name.
            compile_also(dispatcher, signature)
        return cast(Function, dispatcher)

    return compile_now


def compile_also(function: Any, signature: Any) -> None:
    """Compile a kernel for one more set of types. Compile the kernels that it calls first."""
    function.disable_compile(False)
    try:
        function.compile(signature)
    finally:
        if function.signatures:  # Numba refuses to lock a kernel that has never compiled.
            function.disable_compile()
