"""A class, from a course platform's export to marks."""

import csv
import io
import json
import os
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from tests.audits import samples
from tests.audits.games import python
from tests.support import PROJECT, json_lines
from unbeatable import TicTacToe, solve, solve_all
from unbeatable.audits import limits
from unbeatable.audits.classes import archives
from unbeatable.audits.conventions.names import CS50_FUNCTIONS

SOUND = samples.flat_bot()
POOR = "def move(position): return position.moves()[0]"
ENGINE = samples.SEARCH
USER = "from engine import *\ndef move(board): return best(board, *sides(board))[0]"


def zipped(files):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def notebook(source):
    return json.dumps({"cells": [{"cell_type": "code", "source": source}]})


CANVAS = {
    "leeann_LATE_11_205_bot-1.py": SOUND,
    "wubo_12_101_engine.py": ENGINE,
    "wubo_12_102_player.py": USER,
    "diazcy_13_103_work.zip": zipped({"work/game.py": python("poor"), "__MACOSX/._game.py": "("}),
    "evil_14_104_bot.ipynb": notebook(POOR),
    "ngdi_15_105_bot.zip": b"PK\x03\x04 cut short",
    "oked_16_link.html": "<a href=x>",
}
MOODLE = {
    "Ann Lee_11_assignsubmission_file_/bot.py": SOUND,
    "Ann Lee_11_assignsubmission_onlinetext_/onlinetext.html": "Hello",
    "Zoë <b>Wu_12_assignsubmission_file/bot.zip".replace(
        "<b>", "" if os.name == "nt" else "<b>"
    ): zipped({"bot.py": POOR}),
    "Cy Diaz_13_assignsubmission_file_/bot.ipynb": "{",
}


def rows_of(cli, *arguments):
    records = json_lines(cli("audit", *arguments, "--json").out)
    return {r["student_id"]: (r["student"], r["late"], r["result"], r["points"]) for r in records}


@pytest.mark.parametrize("is_zipped", [True, False])
def test_a_canvas_export(is_zipped, cli, write):
    write({"c.zip": zipped(CANVAS)} if is_zipped else {f"c/{k}": v for k, v in CANVAS.items()})
    assert rows_of(cli, "c.zip" if is_zipped else "c") == {
        "11": ("leeann", True, "unbeatable", 10),
        "12": ("wubo", False, "unbeatable", 10),
        "13": ("diazcy", False, "beatable", 0),
        "14": ("evil", False, "beatable", 0),
        "15": ("ngdi", False, "needs a look", None),
        "16": ("oked", False, "needs a look", None),
    }


def test_canvas_gets_its_own_gradebook_and_no_scratch_path_is_shown(cli, write):
    write({"c.zip": zipped({k: v for k, v in CANVAS.items() if k[0] in "len"})})
    run = cli("audit", "c.zip", "--format", "gradebook", "-o", "marks.csv", "-o", "all.txt")
    assert [*csv.reader(Path("marks.csv").read_text("utf-8-sig").splitlines())] == [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "tictactoe"],
        ["Points Possible", "", "", "", "", "10"],
        ["evil", "14", "", "", "", "0"],
        ["leeann", "11", "", "", "", "10"],
    ]
    assert "ngdi_15 is not in the gradebook: it has no mark yet" in " ".join(run.err.split())
    assert "leeann (late)" in run.out
    assert "unbeatable-" not in Path("all.txt").read_text("utf-8")


def test_a_moodle_export(cli, write):
    write(
        {"m.zip": zipped(MOODLE), "r.toml": "version = 1\nnever_loses_second = 4\ntakes_wins = 1.5"}
    )
    run = cli("audit", "m.zip", "--format", "gradebook", "--rubric", "r.toml", "-o", "m.html")
    rows = list(csv.DictReader(run.out.splitlines()))
    assert [(row["Identifier"], row["Grade"], row["Last modified (grade)"]) for row in rows] == [
        ("Participant 11", "5.5", ""),
        ("Participant 12", "0", ""),
    ]
    assert "<b>Wu" not in Path("m.html").read_text("utf-8") + rows[1]["Feedback comments"]


def test_repositories_in_a_zipped_folder_keep_their_names(cli, write):
    files = {"ttt-ann-lee/bot.py": SOUND, "ttt-bo/src/main.py": "import game", "ttt-bo/.git/x": ""}
    files["ttt-bo/src/game.py"] = python("poor")
    write({"g.zip": zipped({f"ttt-submissions/{name}": text for name, text in files.items()})})
    records = json_lines(cli("audit", "g.zip", "--json").out)
    assert {each["submission"]: each["result"] for each in records} == {
        "ttt-ann-lee": "unbeatable",
        "ttt-bo": "beatable",
    }


def test_a_damaged_member_costs_one_row(cli, write):
    write({"c.zip": zipped({"ann.py": POOR, "bo.py": "# mine\n"}).replace(b"# mine", b"# mind")})
    results = [each["result"] for each in json_lines(cli("audit", "c.zip", "--json").out)]
    assert results == ["beatable", "needs a look"]


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"../out.py": ""}, "outside its folder"),
        ({"a\\..\\..\\out.py": ""}, "outside its folder"),
        ({"/out.py": ""}, "outside its folder"),
        ({"C:\\out.py": ""}, "outside its folder"),
        ({"a.py": "#" * 2000}, "2,000 bytes, and the limit is 1,000"),
        ({f"{n}.py": "" for n in range(11)}, "11 files, and the limit is 10"),
    ],
)
def test_archives_that_are_refused(files, words, cli, write, monkeypatch):
    monkeypatch.setattr(archives, "MOST_BYTES", 1000)
    monkeypatch.setattr(archives, "MOST_FILES", 10)
    write({"c.zip": zipped(files)})
    run = cli("audit", "c.zip")
    assert run.code == 2
    assert words in run.err
    assert [*Path().iterdir()] == [Path("c.zip")]


def test_archives_may_lie_only_so_deep(cli, write):
    write(
        {"c.zip": zipped({"a.zip": zipped({"b.zip": zipped({"c.zip": zipped({"bot.py": POOR})})})})}
    )
    assert "3 deep" in cli("audit", "c.zip").out


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("takes_wins = ", "is not TOML"),
        ("version = 2\ntakes_wins = 1", "of version 2"),
        ("take_wins = 1", "the keys are"),
        ("takes_wins = -1", "must be a number"),
        ("takes_wins = nan", "must be a number"),
        ("", "gives no points"),
        ("plies = 2.5", "a whole number from 1 to 8"),
        ("plies = 99", "a whole number from 1 to 8"),
        ("sees_ahead = 1\nstrength = 1", "can't be earned in tictactoe"),
    ],
)
def test_rubrics_that_are_refused(text, words, cli, write):
    write({"r.toml": text, "bot.py": POOR})
    assert words in cli("audit", "bot.py", "--rubric", "r.toml").err


def test_gradescope_gets_one_students_results(cli, write):
    slow = samples.CS50.replace("raise ValueError(action)", "pass")
    write({"s/tictactoe.py": slow, "s/runner.py": "import pygame", "p/bot.py": POOR, "n/a.rar": ""})
    cli("audit", "s", "--format", "gradescope", "-o", "results.json")
    results = json.loads(Path("results.json").read_text())
    assert results["score"] == sum(test["score"] for test in results["tests"]) == 8.83
    assert [test["status"] for test in results["tests"]] == ["passed"] * 3 + ["failed"] * 2
    poor, unclear = (json.loads(cli("audit", each, "--format", "gradescope").out) for each in "pn")
    assert poor["score"] == 0
    assert "The shortest game" in poor["output"]
    assert "result() is wrong" in results["tests"][-1]["output"]
    assert [(test["score"], test["max_score"]) for test in unclear["tests"]] == [(0, 0)]
    assert "needs a look" in unclear["tests"][0]["name"]


def test_gradescopes_limits_are_within_its_own(cli, write):
    write({"s/bot.py": "kept = b'x' * 600_000_000\nwhile kept: pass"})
    results = json.loads(cli("audit", "s", "--format", "gradescope", "--side", "O").out)
    assert "over 450 MB" in " ".join(results["output"].split())


def marks_of(cli, *arguments):
    return {r["submission"]: r for r in json_lines(cli("audit", *arguments, "--json").out)}


CLASS = samples.of_a_class("class")


def test_a_worse_submission_never_gets_a_better_mark(cli, write, monkeypatch):
    monkeypatch.setattr(limits, "RULE_CHECK_SECONDS", 1)
    sound = CLASS["sound.py"]
    starter = "X, O, EMPTY = 'X', 'O', None\ndef initial_state(): return [[None] * 3] * 3\n"
    starter += "".join(f"def {name}(*_): raise NotImplementedError\n" for name in CS50_FUNCTIONS)
    files = {
        "hangs.py": CLASS["result_hangs.py"],
        "lax.py": CLASS["result_never_raises.py"],
        "exits.py": sound.replace("raise ValueError", "__import__('posix')._exit(0)"),
        "lists.py": sound.replace("return {(i, j)", "return [(i, j)").replace("EMPTY}", "EMPTY]"),
        "renamed.py": re.sub("utility|terminal|actions", r"my_\g<0>", sound),
        "vast.py": f"TABLE = 0x{'f' * 4_000}\n'x'{'.strip()' * 250}",
        "starter.py": starter,
        "untouched.py": starter,
    }
    write({f"c/{name}": source for name, source in files.items()})
    found = marks_of(cli, "c", "--side", "X")
    points = {name[:-3]: record["points"] for name, record in found.items()}
    lax = round(10 - 10 / 7 / 6, 2)
    assert [points[name] for name in ("hangs", "lax", "lists", "exits")] == [lax, lax, lax, 8.57]
    assert points["renamed"] < lax
    assert points["starter"] == points["untouched"] == 0
    assert "not a set" in found["lists.py"]["rule_errors"][0]["message"]


@pytest.mark.slow
def test_the_algorithm_is_marked_and_each_lost_point_has_its_reason(cli, write):
    write({"r.toml": "searches = 4\nprunes = 3\nrule_functions = 3"})
    names = "alpha_beta.py", "misses_a_diagonal.py", "no_pruning.py", "imports_the_solver.py"
    write(CLASS)
    found = marks_of(cli, *names, "--side", "O", "--rubric", "r.toml", "-o", "pages/")
    assert [(r["searches"], r["prunes"], r["points"]) for r in found.values()] == [
        (True, True, 10),
        (True, True, 8.5),
        (True, False, 7),
        (False, False, None),
    ]
    pages = {page.name: page.read_text() for page in Path("pages").iterdir()}
    assert "Its search tried every move" in pages["no_pruning.py.html"]
    assert "winner() is wrong" in pages["misses_a_diagonal.py.html"]
    assert "It imports the package unbeatable" in pages["imports_the_solver.py.html"]


def test_a_search_is_seen_in_a_game_with_few_moves(audited):
    source = (
        "def value(p):\n"
        "    scores = (-value(p.play(m)) for m in p.moves())\n"
        "    return max(scores) if p.outcome() is None else p.outcome() * p.turn\n"
        "def move(position): return min(position.moves(), key=lambda m: value(position.play(m)))"
    )
    assert audited(source, "-g", "nim:2,3,4")["searches"] is True


def test_what_a_teacher_should_see_holds_a_mark_back(cli, write):
    table = {p.cells: solve(p).move for p in solve_all(TicTacToe()) if p.outcome() is None}
    files = {
        "ann.py": SOUND,
        "bo.py": f'"""This is mine."""\n{SOUND}  # The end.',
        "table.py": f"def move(position):\n    return TABLE[position.cells]\nTABLE = {table}",
        "unproven.py": ENGINE
        + "import os\ndef move(board):\n    found = best(board, *sides(board))\n"
        + "    return found[os.urandom(1)[0] % len(found)]",
    }
    write({f"c/{name}": source for name, source in files.items()})
    found = marks_of(cli, "c", "--side", "X", "--repeats", 2, "-o", "pages/")
    assert [each["result"] for each in found.values()] == ["needs a look"] * 3 + ["unproven"]
    assert [each["points"] for each in found.values()] == [None] * 4
    assert [each["same_as"] for each in found.values()] == [["bo.py"], ["ann.py"], [], []]
    assert "no recursive search was seen" in found["table.py"]["notes"][0]
    assert "sampled" in found["unproven.py"]["notes"][1]
    assert "bo.py" not in Path("pages/ann.py.html").read_text()


@pytest.mark.skipif(not os.path.isdir("/proc/self"), reason="needs a folder that takes no file")
@pytest.mark.parametrize("output", ["/proc/marks.csv", "/proc/", "/proc/feedback/"])
def test_an_output_that_cannot_be_written_is_found_first(output, cli, write):
    write({"bot.py": f"open({str(Path('ran').absolute())!r}, 'w')"})
    run = cli("audit", "bot.py", "--trust", "-o", output)  # A sandbox would hide that it ran.
    assert run.code == 2
    assert not Path("ran").exists()


@pytest.mark.skipif(os.name == "nt", reason="the stand-ins are shell scripts")
def test_an_old_node_costs_a_student_no_points(cli, write, monkeypatch):
    write({"bin/node": "#!/bin/sh\necho v18.19.0", "c/ann.js": "function move(board) {}"})
    Path("bin/node").chmod(0o700)
    monkeypatch.setenv("PATH", str(Path("bin").absolute()))
    (record,) = marks_of(cli, "c").values()
    assert (record["result"], record["points"]) == ("needs a look", None)


@pytest.mark.skipif(os.name == "nt", reason="the autograder is a shell script")
def test_the_autograder_writes_results_as_a_user_with_no_rights(write):
    script = (PROJECT / "examples/gradescope/run_autograder").read_text()
    script = script.replace("/opt/unbeatable/bin/", f"{sys.executable} -m ")
    files = {"submission/bot.py": "(", "source/setup.sh": "", "results/.keep": ""}
    write(files | {"bin/runuser": '#!/bin/sh\necho "$2" > user; shift 3; exec "$@"'})
    Path("bin/runuser").chmod(0o700)
    path = f"{Path('bin').absolute()}:{os.environ['PATH']}"
    command = ["bash", "-c", script.replace("/autograder/", "./")]
    subprocess.run(command, check=True, env=os.environ | {"PATH": path})
    assert json.loads(Path("results/results.json").read_text())["score"] == 0
    assert Path("user").read_text() == "marker\n"


def test_a_bot_that_a_busy_machine_holds_up_still_gets_its_time(audited):
    source = """
import threading, time
has_waited = []
def move(position):
    for _ in range(0 if has_waited else 20):  # It gets a core for a fifth of a second in all.
        threading.Event().wait(0.04)
        began = time.process_time()
        while time.process_time() - began < 0.01:
            pass
    has_waited.append(True)
    return position.moves()[0]
"""
    record = audited(source, "-g", PROJECT / "examples/sticks.py", "--time", 0.5)
    assert [side["fault"] for side in record["sides"].values()] == [None]
