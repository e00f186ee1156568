"""This module loads the WebAssembly kernels, and runs them in Python's own memory.

`build.py` compiles them. Each has one entry point, which takes the address of a block of words.
The block holds the arguments, as Numba flattens them, and afterwards the results.
"""

import ctypes
import struct
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from unbeatable.kernels.wasm.arrays import Struct

Entry = Callable[[int], int]
"""A kernel's entry point takes the block's address, and returns the number of results."""

Instantiate = Callable[[bytes, int, int, Callable[[], None]], Entry]
"""JavaScript makes an entry point from a kernel's code, the address of its constants, the top of
its stack, and the function that it is to call when it polls."""

_FOLDER = Path(__file__).with_name("built")
_STACK_BYTES = 1 << 20
_WORD = (1 << 64) - 1


def name_of(module: str, function: str, sizes: Iterator[int]) -> str:
    """Return the name of a kernel's files.

    `sizes` are the sizes in bytes of the records, and of the items of the arrays, that it takes.
    """
    return "-".join([module.removeprefix("unbeatable.kernels."), function, *map(str, sizes)])


class _Runtime:
    """This object holds the state that all the kernels share. Only one kernel runs at a time."""

    def __init__(self) -> None:
        self._block = (ctypes.c_uint64 * 64)()
        self._stack = ctypes.create_string_buffer(_STACK_BYTES)
        self._loaded: dict[str, tuple[Entry, object]] = {}
        """Each kernel's entry point, with the buffer of its constants, which must not be freed."""
        self._on_poll: Callable[[], None] = lambda: None

    def connect(self, instantiate: Instantiate) -> None:
        """Take the JavaScript function that loads WebAssembly. Call this before any kernel."""
        self._instantiate = instantiate

    def _load(self, name: str) -> tuple[Entry, object]:
        code, data = (Path(_FOLDER, f"{name}.{part}").read_bytes() for part in ("wasm", "data"))
        constants = ctypes.create_string_buffer(len(data) + 16)
        ctypes.memmove(base := ctypes.addressof(constants) + 15 & ~15, data, len(data))
        top = ctypes.addressof(self._stack) + _STACK_BYTES & ~15
        return self._instantiate(code, base, top, lambda: self._on_poll()), constants

    def call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """Run the WebAssembly that was compiled from a function, and return its results."""
        sizes = (_shape_of(each)[1] for each in arguments if not isinstance(each, int))
        name = name_of(function.__module__, function.__name__, sizes)
        if name not in self._loaded:
            self._loaded[name] = self._load(name)
        entry, _ = self._loaded[name]
        words = [word for argument in arguments for word in _words_of(argument)]
        struct.pack_into(f"{len(words)}Q", self._block, 0, *words)
        count = entry(ctypes.addressof(self._block))
        results = struct.unpack_from(f"{count}q", self._block)
        return results if count > 1 else results[0]

    def run_watched(
        self, work: Callable[[], None], watch: Callable[[], None], stop: Callable[[], None]
    ) -> None:
        """Run `work`, and call `watch` whenever its kernel polls.

        If `watch` raises an error, `stop` makes the kernel return, and then the error is raised.
        """
        errors: list[BaseException] = []

        def on_poll() -> None:
            try:
                watch()
            except BaseException as error:
                errors.append(error)
                stop()

        self._on_poll = on_poll
        try:
            work()
        finally:
            self._on_poll = lambda: None
        if errors:
            raise errors[0]


_runtime = _Runtime()
connect, run_watched = _runtime.connect, _runtime.run_watched

untouched_pages = bytearray
"""WebAssembly can't map pages, so a table's memory is an ordinary block of zeros."""


def kernel(signature: object) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Replace a function by a call to the WebAssembly that was compiled from it."""
    return lambda function: partial(_runtime.call, function)


def compile_also(function: object, signature: object) -> None:
    """Do nothing, since a browser can compile nothing."""


def helper(function: Callable[..., Any]) -> Callable[..., Any]:
    """Leave a helper as it is. The WebAssembly already holds its code, and Python never runs it."""
    return function


word_helper = helper


def poll(board: object) -> None:
    """Do nothing. The WebAssembly kernels already hold the real `poll`, from `polling.py`."""


def _shape_of(array: Any) -> tuple[list[int], int]:
    """Return the length of each of an array's dimensions, and the size of one item in bytes."""
    lengths, kind = [], array.__class__
    while hasattr(kind, "_length_"):
        lengths.append(kind._length_)
        kind = kind._type_
    return lengths, ctypes.sizeof(kind)


def _words_of(argument: Any) -> list[int]:
    """Return the words in which Numba's calling convention passes a number, record or array."""
    if isinstance(argument, int):
        return [argument & _WORD]
    if isinstance(argument, Struct):
        return [ctypes.addressof(argument)]
    lengths, size = _shape_of(argument)
    strides = [size * lengths[1], size] if lengths[1:] else [size]
    items = ctypes.sizeof(argument) // size
    return [0, 0, items, size, ctypes.addressof(argument), *lengths, *strides]
