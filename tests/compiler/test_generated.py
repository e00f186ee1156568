"""Random programs in all that the compiler takes give the same results compiled and plain.

`--programs 5000` makes the run longer.
"""

import ast
from random import Random

from tests.compiler.programs import BATCH, HEADING, accepted, trial
from unbeatable.compiler import subset
from unbeatable.system.parallel import process_pool


def pytest_generate_tests(metafunc):
    if "seed" in metafunc.fixturenames:
        metafunc.parametrize("seed", range(-(-metafunc.config.option.programs // BATCH)))


def test_generated_programs_agree_with_python(seed, tmp_path, record_property):
    with process_pool(1) as pool:  # Numba never frees the code of a batch.
        differences, tally = pool.submit(trial, seed, BATCH, tmp_path).result()
    record_property("tally", dict(tally))
    assert not differences, "\n\n".join(differences)
    assert tally["programs"] == BATCH
    assert tally["finished"] > tally["runs"] / 5


def test_the_programs_use_all_that_the_compiler_takes(tmp_path):
    programs = accepted(Random(0), 700, tmp_path)
    nodes = list(ast.walk(ast.parse("\n".join([HEADING, *programs]))))
    calls = [node for node in nodes if isinstance(node, ast.Call)]
    called = {(ast.unparse(call.func).rpartition(".")[2], len(call.args)) for call in calls}
    names = {name for name, _ in called}
    assert subset.SYNTAX - set(map(type, nodes)) == set()
    assert {each.__name__ for each in (*subset.INLINE, *subset.ITERATORS)} - names == set()
    assert {(each.__name__, count) for each, count in subset.FUNCTIONS} - called == set()
    assert subset.METHODS.keys() - called == set()
