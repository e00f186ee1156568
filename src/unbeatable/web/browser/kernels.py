"""Runs the kernels as WebAssembly, in Python's own memory, under their usual drivers.

`scripts/site/kernels.py` compiles them. Each has one entry, which takes the address of a block of
words: its arguments as Numba flattens them, and then its results.
"""

import ctypes
import struct
import sys
from collections.abc import Callable, Iterator
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any, TypeVar, cast

from unbeatable.engine.budget import Budget
from unbeatable.web.browser.arrays import Struct, array_type

Answer = TypeVar("Answer")

_FOLDER = Path(__file__).with_name("wasm")
_STACK_BYTES, _WORD = 1 << 20, (1 << 64) - 1


def name_of(module: str, function: str, sizes: Iterator[int]) -> str:
    """The name of a kernel's files. `sizes` are those of its records and its arrays' items."""
    return "-".join([module.removeprefix("unbeatable.kernels."), function, *map(str, sizes)])


class WasmRunner:
    """`Runner` with no threads. The kernel itself looks up from its work, to call `watch`."""

    watch: Callable[[int], bool] = staticmethod(lambda nodes: False)

    def __init__(self, board: Any, quick_nodes: int, threads: int = 1, memory: int = 0) -> None:
        self.memory_left = memory
        self.boards = array_type(board.__class__, 1).from_buffer_copy(board)
        self.board = self.boards[0]

    def run(self, search: Callable[[int], Answer], nodes: int, budget: Budget) -> list[Answer]:
        budget.check()
        board, before, errors = self.board, budget.nodes, list[BaseException]()
        control = import_module("unbeatable.kernels.parallel").initial_control
        words = *control(min(nodes, budget.node_limit - before)), 0
        struct.pack_into(f"{len(words)}q", board, type(board).nodes.offset, *words)

        def should_halt(searched: int) -> bool:
            budget.nodes = before + searched
            try:
                budget.check_time()
            except BaseException as error:
                errors.append(error)
            return bool(errors)

        WasmRunner.watch = should_halt
        answer = search(0)
        WasmRunner.watch, budget.nodes = lambda nodes: False, before + board.nodes
        if errors:
            raise errors[0]
        return [answer]


def _shape_of(array: Any) -> tuple[list[int], int]:
    """An array's lengths, and the size of an item."""
    lengths, kind = [], array.__class__
    while hasattr(kind, "_length_"):
        lengths.append(kind._length_)
        kind = kind._type_
    return lengths, ctypes.sizeof(kind)


def _words_of(argument: Any) -> list[int]:
    if isinstance(argument, int):
        return [argument & _WORD]
    if isinstance(argument, Struct):
        return [ctypes.addressof(argument)]
    lengths, size = _shape_of(argument)
    strides = [size * lengths[1], size] if lengths[1:] else [size]
    items = ctypes.sizeof(argument) // size
    return [0, 0, items, size, ctypes.addressof(argument), *lengths, *strides]


def install(instantiate: Callable[..., Callable[[int], int]]) -> None:
    """Make `kernel` give WebAssembly. `instantiate` is JavaScript's, and gives an entry."""
    block, stack = (ctypes.c_uint64 * 64)(), ctypes.create_string_buffer(_STACK_BYTES)

    @cache
    def entry(name: str) -> tuple[Callable[[int], int], object]:
        """A kernel's entry, and its constants, which must be kept."""
        code, data = (Path(_FOLDER, f"{name}.{part}").read_bytes() for part in ("wasm", "data"))
        constants = ctypes.create_string_buffer(len(data) + 16)
        ctypes.memmove(base := ctypes.addressof(constants) + 15 & ~15, data, len(data))
        top = ctypes.addressof(stack) + _STACK_BYTES & ~15
        return instantiate(code, base, top), constants

    def kernel(_: object) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
        def in_wasm(function: Callable[..., Any]) -> Callable[..., Any]:
            def call(*arguments: Any) -> Any:
                sizes = (_shape_of(each)[1] for each in arguments if not isinstance(each, int))
                run, _ = entry(name_of(function.__module__, function.__name__, sizes))
                words = [word for argument in arguments for word in _words_of(argument)]
                struct.pack_into(f"{len(words)}Q", block, 0, *words)
                count = run(ctypes.addressof(block))
                results = struct.unpack_from(f"{count}q", block)
                return results if count > 1 else results[0]

            return call

        return in_wasm

    cast(Any, sys.modules)["unbeatable.kernels.chance"] = None  # It has no WebAssembly.
    jit, threads = map(import_module, ("unbeatable.kernels.jit", "unbeatable.engine.threads"))
    vars(jit).update(kernel=kernel, compile_also=lambda *_: None)
    vars(threads).update(run_in_background=lambda work, *_: work())
    vars(import_module("unbeatable.kernels.parallel")).update(Runner=WasmRunner)
