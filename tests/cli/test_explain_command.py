import json
import subprocess
import sys

import pytest

from tests.support import PROJECT

TREE = "[[3,12,8],[2,4,6],[14,5,2]]"


def test_json_has_the_fields_of_the_interface(cli):
    tree = json.loads(cli("explain", "XOX/O../XO.", "--json").out)
    assert (tree["value"], tree["best"], len(tree["nodes"])) == (1, "1.0", 10)
    centre = {"id": "1.0", "parent": "0.0", "move": "b2", "position": "XOX/OX./XO."}
    assert tree["nodes"][1].items() >= (centre | {"value": 1, "pruned": False}).items()


def test_values_are_for_the_player_at_the_root(cli):
    run = cli("explain", ".X./.O./OXX", "--depth", 1)
    assert "Values are for O" in run.out
    assert json.loads(cli("explain", ".X./.O./OXX", "--format", "json").out)["value"] == 1


def test_a_tree_is_typed_filed_or_piped(cli, tmp_path):
    (file := tmp_path / "tree.txt").write_text(TREE.replace("],", "],\r\n"), encoding="utf-16")
    typed = cli("explain", "--tree", TREE, "--prune")
    assert "saves 2 of 13 nodes" in typed.out
    assert cli("explain", "--tree", file, "--prune") == typed
    assert cli("explain", "--tree", "-", "--prune", stdin=TREE) == typed


def test_the_drawing_never_replaces_the_exercise(cli, tmp_path):
    (file := tmp_path / "tree.txt").write_text(TREE)
    assert cli("explain", "--tree", file, "-o", file).code == 2
    assert "--tree" in cli("explain", file).err
    assert file.read_text() == TREE


def test_a_long_tree_may_stand_on_one_line(cli):
    run = cli("explain", "--tree", "-", "--json", "--branching", 9000, stdin=str([*range(9000)]))
    assert json.loads(run.out)["value"] == 8999


def test_a_file_gets_the_tree_and_the_terminal_its_sentences(cli, tmp_path):
    run = cli("explain", "XOX/O../XO.", "-o", tmp_path / "tree.svg")
    assert (run.code, run.out) == (0, "")
    assert "wins now" in run.err
    assert (tmp_path / "tree.svg").read_text() == cli(
        "explain", "XOX/O../XO.", "--format", "svg"
    ).out


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--tree", ""], "empty"),
        (["--tree", "[1,"], "such as [[3"),
        (["--tree", "missing.txt"], "no file"),
        (["--tree", TREE, "-g", "nim"], "whole game"),
        ([TREE], "--tree"),
        (["--root", "min"], "whose turn"),
        (["--depth", 9], "depth of 5"),
        (["--depth", 0], "depth"),
        (["--time", 0], "time"),
        (["--json", "--format", "svg"], "not both"),
        (["-o", "tree.png"], ".png"),
        (["-o", "no/such/tree.svg"], "no/such/tree.svg"),
        (["-o", "folder/"], "folder"),
        (["--tree", "[[3,", "12],", "[2]]"], "quotes"),
        (["XXX/.../..."], "impossible"),
    ],
)
def test_bad_input_is_refused(cli, tmp_path, monkeypatch, arguments, cause):
    monkeypatch.chdir(tmp_path)
    run = cli("explain", *arguments)
    assert (run.code, run.out, list(tmp_path.iterdir())) == (2, "", [])
    assert cause in run.err


@pytest.mark.parametrize(
    "game",
    [
        "misere",
        "mnk:4x3x3",
        "gomoku",
        "tapatan",
        "vanishing",
        "kalah",
        "connect4",
        "chess",
        "examples/sticks.py",
    ],
)
def test_every_game_is_explained(cli, monkeypatch, game):
    monkeypatch.chdir(PROJECT)
    run = cli("explain", "-g", game, "--time", 0.1, "--prune", "--best-first")
    assert (run.code, run.err) == (0, "")
    assert "(node 1." in run.out


def test_a_terminal_without_unicode_gets_ascii(monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    for depth in "13":
        command = [sys.executable, "-m", "unbeatable", "explain", "--prune", "--depth", depth]
        out = subprocess.run(command, capture_output=True, check=True).stdout
        assert b"alpha -inf" in out
        assert b"?" not in out
