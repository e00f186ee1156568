"""This script compiles the kernels to WebAssembly, and writes them to the folder that it is given.

Numba gives LLVM's code for each kernel that Python calls. That is given one entry, retargeted, and
emitted as a module that needs no linker. Its constants go in a file of their own, so that it can
work in Python's memory. `loader.py` runs it.
"""

import os
import re
import sys
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

_ENTRIES = {
    "connect4.prover": ("_narrow_score", "_principal_variation"),
    "connect4.estimator": ("_estimate",),
    "connect4.table": ("_rehash",),
    "mnk.search": ("attacker_wins",),
    "mnk.misere": ("attacker_wins",),
    "mnk.wide": ("attacker_wins",),
    "mnk.wideboard": ("_set_up",),
    "mnk.estimator": ("_alpha_beta",),
    "kalah.search": ("search",),
}
_TRIPLE = "wasm32-unknown-unknown"
_FEATURES = "+bulk-memory,+sign-ext,+mutable-globals,+nontrapping-fptoint"
_CUSTOM, _DATA, _DATA_COUNT = 0, 11, 12


def _kernels() -> Iterator[Any]:
    for module, names in _ENTRIES.items():
        yield from (getattr(import_module(f"unbeatable.kernels.{module}"), name) for name in names)
    for module, layout in ("bitboard", "Bitboard"), ("wideboard", "Wideboard"):
        entry = getattr(import_module(f"unbeatable.kernels.mnk.{module}"), layout).entry
        yield import_module("unbeatable.kernels.mnk.table")._rehash_kernel(entry)


def _entry_for(function: Any, results: int) -> str:
    """Return LLVM's code for `run`, which reads its arguments from a block and leaves results."""
    kinds = [str(argument.type) for argument in function.arguments][2:]
    lines, passed = ["%exception = alloca ptr"], ["ptr %block", "ptr %exception"]
    for at, kind in enumerate(kinds):
        lines.append(f"%at{at} = getelementptr i64, ptr %block, i32 {at}")
        lines.append(f"%given{at} = load {kind}, ptr %at{at}")
        passed.append(f"{kind} %given{at}")
    lines += [f'call i32 @"{function.name}"({", ".join(passed)})', f"ret i32 {results}"]
    return 'define i32 @run(ptr %block) "wasm-export-name"="run" {\n' + "\n".join(lines) + "\n}\n"


def _as_object(kernel: Any) -> bytes:
    """Return a kernel as a WebAssembly module, with its data still in it."""
    import llvmlite.binding as llvm

    ((signature, compiled),) = kernel.overloads.items()
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    machine = llvm.Target.from_triple(_TRIPLE).create_target_machine(
        features=_FEATURES, opt=3, reloc="pic"
    )
    code = kernel.inspect_llvm(signature)
    function = llvm.parse_assembly(code).get_function(compiled.fndesc.llvm_func_name)
    code = re.sub(r'"(target-cpu|target-features|probe-stack)"="[^"]*"', "nounwind", code)
    code += _entry_for(function, getattr(compiled.signature.return_type, "count", 1))
    module = llvm.parse_assembly(code)
    module.triple, module.data_layout = _TRIPLE, str(machine.target_data)
    for each in *module.functions, *module.global_variables:
        if not each.is_declaration and each.name != "run" and not each.name.startswith("llvm."):
            each.linkage = "internal"
    passes = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(speed_level=3))
    passes.getModulePassManager().run(module, passes)
    return bytes(machine.emit_object(module))


def _number_at(data: bytes, at: int) -> tuple[int, int]:
    """Read a number in LEB128, and return it with the place after it."""
    end = next(end for end in range(at, len(data)) if data[end] < 128) + 1
    return sum((byte & 127) << 7 * place for place, byte in enumerate(data[at:end])), end


def _without_data(wasm: bytes) -> tuple[bytearray, bytearray]:
    """Split a module into its code and its data, which it would write over Python's memory."""
    code, data, at = bytearray(wasm[:8]), bytearray(), 8
    while at < len(wasm):
        size, start = _number_at(wasm, at + 1)
        if wasm[at] == _DATA:
            segments, place = _number_at(wasm, start)
            # A segment has a 0, i32.const, its offset, an end, its size and then its bytes.
            for _ in range(segments):
                offset, place = _number_at(wasm, place + 2)
                length, place = _number_at(wasm, place + 1)
                data = data.ljust(offset, b"\0") + wasm[place : place + length]
                place += length
        elif wasm[at] not in (_CUSTOM, _DATA_COUNT):
            code += wasm[at : start + size]
        at = start + size
    return code, data


def _write_kernels(folder: Path) -> None:
    from numba import types

    from unbeatable.kernels.wasm.loader import name_of

    for kernel in _kernels():
        (signature,) = kernel.signatures
        items = (
            each.dtype if isinstance(each, types.Array) else each
            for each in signature
            if not isinstance(each, types.Integer)
        )
        sizes = (
            each.size if isinstance(each, types.Record) else each.bitwidth // 8 for each in items
        )
        name = name_of(kernel.py_func.__module__, kernel.py_func.__name__, sizes)
        for suffix, content in zip(
            ("wasm", "data"), _without_data(_as_object(kernel)), strict=True
        ):
            (folder / f"{name}.{suffix}").write_bytes(content)


if __name__ == "__main__":
    # A cached kernel has no LLVM code, and these kernels must stay out of the native ones' cache.
    with TemporaryDirectory() as cache:
        os.environ.update(
            NUMBA_CPU_NAME="generic", NUMBA_CACHE_DIR=cache, UNBEATABLE_BUILDING_WASM="1"
        )
        _write_kernels(Path(sys.argv[1]))
