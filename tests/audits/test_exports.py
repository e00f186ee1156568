"""Every file of an export is accounted for, and every mark goes to the right person."""

import csv
import re
from pathlib import Path
from random import Random

import pytest

from unbeatable.audits.auditor import Auditor
from unbeatable.audits.classes.exports import works_in
from unbeatable.audits.classes.roster import Roster
from unbeatable.audits.classes.rubric import Rubric
from unbeatable.audits.conventions.convention import Options
from unbeatable.audits.findings import Fault, NoBotError
from unbeatable.audits.limits import Limits
from unbeatable.audits.reports.gradebooks import as_gradebook, left_out
from unbeatable.audits.submission import Assignment
from unbeatable.games.mnk import TicTacToe

ASSIGNMENT = Assignment(TicTacToe(), "tictactoe", Options(), Limits(trust=True))


def students(*names):
    works = works_in([Path(name) for name in names])
    return [(work.student.name, work.student.id, *work.entries) for work in works]


def test_a_canvas_name_may_hold_underscores_and_digits():
    names = "team_1_4101_9001_bot.py", "team_b_LATE_4102_9002_bot.py", "ann_4103_9003_2_bot.py"
    assert students(*names) == [
        ("team_1", "4101", "bot.py"),
        ("team_b", "4102", "bot.py"),
        ("ann", "4103", "2_bot.py"),
    ]
    assert students(names[0]) == [("team_1", "4101", "bot.py")]


def test_a_canvas_name_that_can_be_read_in_two_ways_is_unmatched():
    assert students("bo_4102_9002_bot.py", "room_4500_8000_9001_bot.py")[1][:2] == ("room", None)


def test_an_anonymous_canvas_export_gives_no_id():
    assert students("anon_aB3dE_9001_bot.py", "LATE_anon_12345_9002_bot.py") == [
        ("anon_aB3dE", None, "bot.py"),
        ("anon_12345", None, "bot.py"),
    ]


def test_no_file_of_a_canvas_submission_replaces_another(write):
    files = {
        "ann_411_901_part-1.py": "",
        "ann_411_902_part-2.py": "",
        "ann_411_903_helper-1.py": "",
    }
    write(files | {"ann_411_904_main.py": "open('level-1.txt')", "ann_411_905_level-1.txt": ""})
    names = "part-1.py", "part-2.py", "helper.py", "main.py", "level-1.txt"
    assert students(*files, "ann_411_904_main.py", "ann_411_905_level-1.txt") == [
        ("ann", "411", *names)
    ]


@pytest.mark.parametrize("sign", ["Default group", "Team B_8", "Gruppe 2_8"])
def test_a_moodle_groups_id_is_never_a_students(sign):
    found = students("Red Pandas_7_assignsubmission_file", f"{sign}_assignsubmission_file")
    assert [each[:2] for each in found] == [("Red Pandas", None), (sign.partition("_")[0], None)]


def test_a_surname_is_not_taken_for_a_group():
    assert students("Tom Pair_12_assignsubmission_file")[0][1] == "12"


def test_two_names_are_never_merged_under_one_id():
    names = "ann_11_100_a.py", "bo_11_101_a.py", "cy_12_102_a.py", "di_13_103_a.py"
    assert [each[1] for each in students(*names)] == [None, None, "12", "13"]


@pytest.mark.parametrize(
    "names",
    [
        ["a_2024_10_bot.py", "b_2024_11_bot.py", "c_2024_12_bot.py"],
        ["a_2023_10_bot.py", "b_2024_11_bot.py"],
        ["a_1_1_bot.py", "b_1_2_bot.py", "c_1_3_bot.py"],
        ["Ann_123_4_bot.py", "Bo_124_5_bot.py"],
        ["lab_3_101_ann.py", "lab_3_102_bo.py"],
        ["cs_500_2024_ann.py", "cs_500_2024_bo.py"],
        ["ann_1001_1_bot.py", "bo_1002_1_bot.py", "cy.py"],
        ["lab-one/bot.py", "lab-two/bot.py"],
    ],
)
def test_a_plain_folder_is_no_export(names, write):
    write({f"c/{name}": "" for name in names})
    with Roster(ASSIGNMENT) as roster:
        found = [(each.label, each.student) for each in roster.submissions(["c"])]
    assert found == [(name.partition("/")[0], None) for name in names]


NAMES = ["Lee, Ann", "Lee, Ann", "O'Neil, Zoë", "李, 明", "team_1", "team_b", "Team 2", "7", "late"]
NAMES += ["anon", "x_late", "room_101", "a_12_b", "Wu-Diaz, Bo", "class_2024", "=1+1", "text"]
FILES = ["bot.py", "bot-1.py", "part-2.py", "2_bot.py", "2024_10_bot.py", "my bot (1).py", "1.py"]


def canvas_entry(name, number, upload, file, is_late):
    name = re.sub(r"\W", "", re.sub(r"_(\d+)_", r"\1", name)).lower()
    return f"{name}_{'LATE_' if is_late else ''}{number}_{upload}_{file}"


def export(random):
    """Return the files of an export, and the id that the platform has for each file's student."""
    kind = random.choice(["canvas"] * 4 + ["anonymous", "moodle", "moodle groups"])
    smallest = random.choice([100, 4_000, 700_000])
    upload, files, owners = random.choice([1_000, 9_000, 50_000_000]), {}, {}
    names = random.sample(NAMES, random.randint(2, 8))
    for at, number in enumerate(random.sample(range(smallest, 5 * smallest), len(names))):
        name, is_late = names[at], random.random() < 0.2
        for file in random.sample(FILES, random.randint(1, 3)):
            upload += random.randint(1, 20)
            group = f"{name.replace('_', ' ')}_{number}" if at else "Default group"
            entry = {
                "canvas": canvas_entry(name, number, upload, file, is_late),
                "anonymous": f"anon_aB{at}dE_{upload}_{file}",
                "moodle": f"{name.replace('_', ' ')}_{number}_assignsubmission_file/{file}",
                "moodle groups": f"{group}_assignsubmission_file_{file}",
            }[kind]
            files[entry] = f"# {number} {upload}"
            owners[files[entry]] = number, str(number) if kind in ("canvas", "moodle") else None
    return files, owners


def test_each_student_has_one_row_with_their_own_id_or_is_named_as_unmatched(write):
    auditor, random, matched, total = Auditor(ASSIGNMENT), Random(37), 0, 0
    rubric, not_loaded = Rubric().settled_for(auditor), NoBotError(Fault("load", "It is empty."))
    for trial in range(120):
        files, owners = export(random)
        write({f"{trial}/{name}": text for name, text in files.items()})
        with Roster(ASSIGNMENT) as roster:
            submissions = roster.submissions([str(trial)])
            folders = [each.folder or each.path for each in submissions]
            texts = [[path.read_text() for path in each.rglob("*.py")] for each in folders]
        assert sorted(text for own in texts for text in own) == sorted(owners)
        people = [{owners[text] for text in own} for own in texts]
        assert sorted(person for own in people for person in own) == sorted({*owners.values()})
        assert {len(own) for own in people} == {1}
        audits = [rubric.marked(auditor.not_audited(each, not_loaded)) for each in submissions]
        named = left_out(audits)
        assert all("unmatched" in reason for reason in named.values())
        ids = [own.pop()[1] for own in people]
        rows = [*csv.reader(as_gradebook(audits).splitlines())]
        is_canvas = rows[0][0] == "Student"
        written = [r[1] for r in rows[2:]] if is_canvas else [r[0].split()[1] for r in rows[1:]]
        assert written == [each for at, each in enumerate(ids) if at not in named]
        if is_canvas:
            matched, total = matched + len(written), total + sum(map(bool, ids))
    assert matched > 0.95 * total > 100
