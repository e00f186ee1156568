"""This module caches lowered rules in files, and has those files compiled.

Each file is named by a hash of its source. Constants that are objects are not in the source; they
are read afresh from the game each time.
"""

import atexit
import hashlib
import os
import subprocess
import sys
from contextlib import suppress
from functools import cache
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from shutil import rmtree
from tempfile import mkdtemp
from threading import Thread
from typing import Any

from platformdirs import user_cache_path

from unbeatable.engine.errors import InputError
from unbeatable.system.files import write_whole

_PACKAGE = Path(__file__).parents[1]
_compilers: dict[Path, Thread] = {}


@cache
def _build_fingerprint() -> bytes:
    """Return bytes that identify what the machine code depends on, apart from the game's rules.

    They hold the path of the Python interpreter and the source of the kernels and the compiler.
    """
    kernels = [*_PACKAGE.glob("kernels/*.py"), *_PACKAGE.glob("compiler/*.py")]
    return b"".join([os.fsencode(sys.executable), *(file.read_bytes() for file in sorted(kernels))])


@cache
def _scratch() -> Path:
    """Return a temporary folder, which is removed when the process exits."""
    atexit.register(rmtree, folder := mkdtemp(prefix="unbeatable-"), ignore_errors=True)
    return Path(folder)


def file_of(source: str) -> Path:
    """Return the cache file that holds this source, and write the file first if necessary."""
    name = f"rules_{hashlib.sha256(_build_fingerprint() + source.encode()).hexdigest()[:32]}.py"
    folder = Path(os.environ.get("NUMBA_CACHE_DIR") or user_cache_path("unbeatable")) / "games"
    with suppress(OSError, InputError):
        folder.mkdir(parents=True, exist_ok=True)
        return _written(folder / name, source)
    return _written(_scratch() / name, source)


def _written(file: Path, source: str) -> Path:
    """Write the source to the file unless it is already there, and return the file."""
    if not file.exists() or file.read_bytes() != source.encode():
        write_whole(file, source)
    return file


def is_compiled(file: Path) -> bool:
    """Say whether some process has already compiled this file of lowered rules."""
    return file.with_suffix(".ready").exists()


def compile_in_background(file: Path) -> Thread:
    """Have another process compile a file, and return the thread that waits for that process.

    Each file is started only once. The compilation finishes even if this process ends first.
    """

    def run() -> None:
        command = [sys.executable, "-P", "-m", __name__, str(file)]
        quiet: Any = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        home = os.pathsep.join(filter(None, [os.environ.get("PYTHONPATH"), str(_PACKAGE.parent)]))
        with suppress(OSError):
            subprocess.run(command, env=os.environ | {"PYTHONPATH": home}, check=False, **quiet)

    if file not in _compilers:
        (thread := Thread(target=run, daemon=True)).start()
        _compilers[file] = thread
    return _compilers[file]


@cache
def load(file: Path) -> Any:
    """Import a file of lowered rules, and return its `rules` kernel.

    The import compiles the kernel and the searches, unless Numba has cached them.
    """
    for searches in "prover", "playouts":
        import_module(f"unbeatable.compiler.{searches}")
    spec = spec_from_file_location(file.stem, file)
    assert spec
    assert spec.loader
    spec.loader.exec_module(sys.modules.setdefault(file.stem, module_from_spec(spec)))
    with suppress(OSError):
        file.with_suffix(".ready").touch()
    return sys.modules[file.stem].rules


if __name__ == "__main__":
    if hasattr(os, "nice"):
        os.nice(10)
    load(Path(sys.argv[1]))
