"""A cached kernel is used only while all that is compiled into it is unchanged."""

import ast
import re
import shutil

from tests.support import PROJECT
from tests.test_portability import python
from unbeatable.kernels.jit import sources_of

PACKAGE = PROJECT / "src/unbeatable"

KERNEL = """
from unbeatable.kernels.jit import kernel
from unbeatable.kernels.connect4.ordering import IMPORTED

@kernel("int64()")
def constant():
    return IMPORTED

print(constant(), sum(constant.stats.cache_hits.values()))
"""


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


def test_the_digest_covers_every_module_that_a_kernel_imports():
    for file in *PACKAGE.glob("kernels/**/*.py"), *PACKAGE.glob("compiler/*.py"):
        sources = sources_of(file)
        for text in sources.values():
            for node in ast.parse(text).body:
                if isinstance(node, ast.Import):
                    assert not any(each.name.startswith("unbeatable") for each in node.names)
                elif isinstance(node, ast.ImportFrom) and node.module.startswith("unbeatable"):
                    module = PACKAGE.parent / node.module.replace(".", "/")
                    # `from package import module` is not followed, so it is not for kernels.
                    is_plain = module.is_dir() and not re.search(rb"(?m)^@(kernel|\w*helper)", text)
                    assert is_plain or module.with_suffix(".py") in sources
