"""A class, from a course platform's export to marks."""

import csv
import io
import json
import os
import zipfile
from pathlib import Path

import pytest

from tests.audits import samples
from tests.audits.games import python
from tests.support import json_lines
from unbeatable.audits.classes import archives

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
    "leeann_11_100_bot.py": POOR,
    "leeann_LATE_11_205_bot-1.py": SOUND,
    "wubo_12_101_engine.py": ENGINE,
    "wubo_12_102_player.py": USER,
    "diazcy_13_103_work.zip": zipped({"work/game.py": python("poor"), "__MACOSX/._game.py": "("}),
    "=evil_14_104_bot.ipynb": notebook(POOR),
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
        "14": ("=evil", False, "beatable", 0),
        "15": ("ngdi", False, "needs a look", None),
        "16": ("oked", False, "needs a look", None),
    }


def test_canvas_gets_its_own_gradebook_and_no_scratch_path_is_shown(cli, write):
    write({"c.zip": zipped({k: v for k, v in CANVAS.items() if k[0] in "l=n"})})
    run = cli("audit", "c.zip", "--format", "gradebook", "-o", "marks.csv", "-o", "all.txt")
    assert [*csv.reader(Path("marks.csv").read_text("utf-8-sig").splitlines())] == [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "tictactoe"],
        ["Points Possible", "", "", "", "", "10"],
        ["'=evil", "14", "", "", "", "0"],
        ["leeann", "11", "", "", "", "10"],
        ["ngdi", "15", "", "", "", ""],
    ]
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
        ("Participant 13", "", ""),
        ("Participant 12", "0", ""),
    ]
    assert "<b>Wu" not in Path("m.html").read_text("utf-8") + rows[2]["Feedback comments"]


def test_a_github_classroom_export_in_a_zipped_folder(cli, write):
    files = {"ttt-ann-lee/bot.py": SOUND, "ttt-bo/src/main.py": "import game", "ttt-bo/.git/x": ""}
    files["ttt-bo/src/game.py"] = python("poor")
    write({"g.zip": zipped({f"ttt-submissions/{name}": text for name, text in files.items()})})
    rows = rows_of(cli, "g.zip")
    assert {login: row[2] for login, row in rows.items()} == {
        "ann-lee": "unbeatable",
        "bo": "beatable",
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
    assert results["score"] == sum(test["score"] for test in results["tests"]) == 8
    assert [test["status"] for test in results["tests"]] == ["passed"] * 3 + ["failed"] * 2
    poor, unclear = (json.loads(cli("audit", each, "--format", "gradescope").out) for each in "pn")
    assert poor["score"] == 0
    assert "The shortest game" in poor["output"]
    assert "score" not in unclear


@pytest.mark.skipif(not os.path.isdir("/proc/self"), reason="needs a folder that takes no file")
@pytest.mark.parametrize("output", ["/proc/marks.csv", "/proc/", "/proc/feedback/"])
def test_an_output_that_cannot_be_written_is_found_first(output, cli, write):
    write({"bot.py": f"open({str(Path('ran').absolute())!r}, 'w')"})
    run = cli("audit", "bot.py", "--trust", "-o", output)  # A sandbox would hide that it ran.
    assert run.code == 2
    assert not Path("ran").exists()
