"""A cached kernel is used only while all that is compiled into it is unchanged."""

import ast
import re
import shutil

import pytest
from numba.core.errors import TypingError
from numba.core.event import install_recorder

from tests.support import PROJECT
from tests.test_portability import python
from unbeatable.kernels.jit import kernel, sources_of

PACKAGE = PROJECT / "src/unbeatable"

KERNEL = """
from unbeatable.kernels.jit import kernel
from unbeatable.kernels.connect4.ordering import IMPORTED

@kernel("int64()")
def constant():
    return IMPORTED

print(constant(), sum(constant.stats.cache_hits.values()))
"""

ONE = """
from unbeatable.kernels.jit import kernel

@kernel("int64()")
def one():
    return 1

print(one(), sum(one.stats.cache_hits.values()))
"""


def run_one(folder):
    """Run a kernel with its cache in a folder. Return its answer and its number of cache hits."""
    if not (script := folder / "one.py").exists():
        script.write_text(ONE)
    done = python(script, NUMBA_CACHE_DIR=str(folder))
    return done.stdout.decode().strip() or done.stderr


def test_a_constant_from_another_folder_is_compiled_afresh_when_it_changes(tmp_path):
    copy = shutil.copytree(
        PACKAGE, tmp_path / "unbeatable", ignore=shutil.ignore_patterns("__pycache__", "page")
    )
    with (copy / "kernels/connect4/ordering.py").open("a") as file:
        file.write("from unbeatable.engine.rank import WIN as IMPORTED\n")
    (script := tmp_path / "script.py").write_text(KERNEL)

    def run():
        done = python(script, NUMBA_CACHE_DIR=str(tmp_path), PYTHONDONTWRITEBYTECODE="1")
        return done.stdout.decode().strip() or done.stderr

    assert [run(), run()] == ["1000000 0", "1000000 1"]
    rank = copy / "engine/rank.py"
    rank.write_text(rank.read_text().replace("WIN = 1_000_000", "WIN = 2_000_000"))
    assert run() == "2000000 0"


def test_a_kernel_with_a_type_error_raises_it_and_is_compiled_once():
    def faulty(number):
        return number.no_such_field

    with install_recorder("numba:compile") as recorder, pytest.raises(TypingError, match="no_such"):
        kernel("int64(int64)")(faulty)
    assert sum(event.is_start for _, event in recorder.buffer) == 1


@pytest.mark.parametrize(("suffix", "damage"), [("nbi", b""), ("nbc", b"not a pickle")])
def test_a_damaged_cache_heals(tmp_path, suffix, damage):
    assert run_one(tmp_path) == "1 0"
    (file,) = tmp_path.rglob(f"*.{suffix}")
    file.write_bytes(damage)
    assert run_one(tmp_path) == "1 0"
    assert run_one(tmp_path) == "1 1"


def test_a_kernel_runs_when_its_cache_can_be_neither_read_nor_replaced(tmp_path):
    assert run_one(tmp_path) == "1 0"
    for file in list(tmp_path.rglob("*.nbc")):
        file.unlink()
        file.mkdir()
    assert run_one(tmp_path) == "1 0"
    (index,) = tmp_path.rglob("*.nbi")
    index.unlink()
    index.mkdir()
    assert run_one(tmp_path) == "1 0"


def run_at_import(statements):
    """Yield a module's statements, and those under its `if`s, apart from a type checker's."""
    for node in statements:
        yield node
        if isinstance(node, ast.If):
            is_for_types = ast.unparse(node.test) == "TYPE_CHECKING"
            yield from run_at_import(node.orelse if is_for_types else node.body + node.orelse)


def test_the_digest_covers_every_module_that_a_kernel_imports():
    for file in *PACKAGE.glob("kernels/**/*.py"), *PACKAGE.glob("compiler/*.py"):
        sources = sources_of(file)
        for text in sources.values():
            for node in run_at_import(ast.parse(text).body):
                if isinstance(node, ast.Import):
                    assert not any(each.name.startswith("unbeatable") for each in node.names)
                elif isinstance(node, ast.ImportFrom) and node.module.startswith("unbeatable"):
                    module = PACKAGE.parent / node.module.replace(".", "/")
                    # `from package import module` is not followed, so it is not for kernels.
                    is_plain = module.is_dir() and not re.search(rb"(?m)^@(kernel|\w*helper)", text)
                    assert is_plain or module.with_suffix(".py") in sources
