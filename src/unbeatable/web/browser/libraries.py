"""Stand-ins for the libraries that the package imports and a browser lacks."""

import sys
import time
from collections.abc import Iterator
from typing import Any, cast
from unicodedata import combining, east_asian_width

from unbeatable.web.browser import arrays

_UNUSED = "psutil", "platformdirs", "llvmlite", "numba", "numba.extending", "numba.core", "rich"
_IN_NUMBA = "caching", "cgutils", "typeconv", "typing", "typing.templates"


class _Anything(type):
    def __getattr__(cls, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return cls

    def __call__(cls, *_: object, **__: object) -> Any:
        return cls

    def __getitem__(cls, _: object) -> Any:
        return cls

    def __iter__(cls) -> Iterator[Any]:
        return iter(())

    def __bool__(cls) -> bool:
        return False


class _Unused(metaclass=_Anything):
    """Any part of a library that is only named, as Numba's types and decorators are here."""


class _Mmap:
    @staticmethod
    def mmap(_: int, size: int) -> bytearray:
        return bytearray(size)


class _Cells:
    @staticmethod
    def cell_len(text: str) -> int:
        return sum(0 if combining(c) else 1 + (east_asian_width(c) in "WF") for c in text)


def stand_in(with_numpy: bool) -> None:
    """`with_numpy` is for our kernels. A user's bot must not take our few arrays for NumPy."""
    modules = cast(dict[str, Any], sys.modules)
    modules.update(dict.fromkeys([*_UNUSED, *(f"numba.core.{n}" for n in _IN_NUMBA)], _Unused))
    modules["rich.cells"] = _Cells
    vars(time).setdefault("thread_time", time.perf_counter)
    if with_numpy:
        modules.update(numpy=arrays, mmap=_Mmap)
