"""Each sample is a bot that was once misjudged, or one whose audit once gave a wrong reason."""

import json
import re

import pytest

from tests.audits.results import LOOK, RESULTS
from tests.support import needing, sample_bot
from unbeatable.system.shell import words_in

ROWS = [
    *(
        pytest.param(name, *RESULTS[name], marks=[pytest.mark.sweep] * bool(number % 4))
        for number, name in enumerate(name for name in RESULTS if name.endswith(".py"))
    ),
    pytest.param("fragment.js", *RESULTS["fragment.js"], marks=needing("node")),
    pytest.param("tall_board.c", "beatable", "As X it moves first", marks=needing("cc")),
    pytest.param("overwrite.c", "faulty", "over yours", marks=needing("cc")),
    pytest.param("Window.java", LOOK, "opens a Java window", marks=needing("javac")),
]
"""The two samples in C++ are among the tests of compiled programs."""


@pytest.fixture
def reported(cli, write, tmp_path):
    """Audit a sample, and return its JSON and the text of its report, on one line."""

    def reported(name, *options):
        write({name: sample_bot(name)})
        record = json.loads(cli("audit", name, "--json", "-o", "report.txt", *options).out)
        return record, " ".join((tmp_path / "report.txt").read_text("utf-8").split())

    return reported


@pytest.mark.slow
@pytest.mark.parametrize(("name", "result", "words"), ROWS)
def test_a_sample_gets_its_result_for_the_true_reason(name, result, words, reported):
    record, text = reported(name)
    assert record["result"] == result, text
    assert words in text


@pytest.mark.slow
def test_a_rare_move_by_the_clock_is_found_or_leaves_the_bot_unproven(reported):
    record, text = reported("clock.py", "--side", "O", "--repeats", 2)
    assert record["verdict"] in ("unproven", "beatable")
    assert "the clock" in text


def test_the_step_for_a_bot_that_fails_on_every_board_runs_as_printed(reported, cli):
    record, _ = reported("crash.py")
    step = record["sides"]["O"]["fault"]["message"].splitlines()[-1]
    settled = json.loads(cli(*words_in(step)[1:], "--json").out)
    assert settled["result"] == "faulty"
    assert settled["sides"]["O"]["fault"]["message"] == "KeyError: 'draw'"


@pytest.mark.slow
@pytest.mark.parametrize(
    "options", [[], pytest.param(["--marks", "GREEN,BLUE,None"], marks=pytest.mark.sweep)]
)
def test_a_connect_four_bot_has_its_own_marks_and_misses_no_block(options, reported):
    record, text = reported(
        "wordmarks.py", "-g", "connect4", "--side", "O", "--total-time", 4, *options
    )
    assert record["sides"]["O"]["missed_blocks"] == 0
    assert re.search("--board columns --marks .*green.*blue.*None", text)
