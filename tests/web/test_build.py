"""`unbeatable site` refuses what it can't build, and replaces nothing but an earlier app."""

import shutil

import pytest

from tests.support import PROJECT
from unbeatable.web.site.build import _earlier_app, includes_chess
from unbeatable.web.site.python import _gather_game


def test_chess_comes_only_if_it_is_named_or_no_game_is():
    assert includes_chess([])
    assert includes_chess(["my_game.py", "chess"])
    assert not includes_chess(["my_game.py"])
    assert not includes_chess(["chess.py"])


@pytest.mark.parametrize("name", ["index.html", "v1/notes.txt", "v0123456789ab/notes.txt"])
def test_a_folder_with_other_files_is_refused_untouched(cli, tmp_path, name):
    (file := tmp_path / name).parent.mkdir(exist_ok=True)
    file.write_text("mine")
    run = cli("site", "-o", tmp_path)
    assert (run.code, file.read_text()) == (2, "mine")
    assert "not an app" in run.err


def test_a_hidden_file_that_a_game_reads_is_not_published(cli, tmp_path):
    rules = (PROJECT / "examples/sticks.py").read_text("utf-8")
    reading = "KEY = __import__('pathlib').Path(__file__).with_name('.env').read_text()\n"
    (tmp_path / "game.py").write_text(reading + rules, "utf-8")
    (tmp_path / ".env").write_text("secret")
    run = cli("site", tmp_path / "game.py", "-o", tmp_path / "site")
    assert run.code == 2
    assert "the hidden file .env" in run.err
    assert not (tmp_path / "site").exists()


def test_a_machine_with_no_node_is_told_so(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(shutil, "which", lambda _: None)
    run = cli("site", PROJECT / "examples/sticks.py", "-o", tmp_path / "site")
    assert run.code == 2
    assert "needs Node.js" in run.err
    assert not (tmp_path / "site").exists()


def test_a_users_own_source_zip_beside_an_earlier_app_is_kept(cli, tmp_path):
    for name in "sw.js", "LICENCES.txt", "source.zip":
        (tmp_path / name).write_text("mine")
    assert {path.name for path in _earlier_app(tmp_path)} == {"sw.js", "LICENCES.txt"}
    assert "would replace" in cli("site", "chess", "-o", tmp_path).err


def test_the_app_gets_what_the_rules_read_late_and_not_what_only_the_script_imports(tmp_path):
    rules = (PROJECT / "examples/sticks.py").read_text("utf-8")
    rules = rules.replace("min(3,", "min(int(Path(__file__).with_suffix('.txt').read_text()),")
    rules = "from pathlib import Path\n" + rules
    (tmp_path / "game.py").write_text(rules + "if __name__ == '__main__':\n    import marks\n")
    (tmp_path / "game.txt").write_text("3")
    (tmp_path / "marks.py").write_text("")
    _gather_game(str(tmp_path / "game.py"), tmp_path / "app", "own")
    assert {path.name for path in (tmp_path / "app/own").iterdir()} == {"game.py", "game.txt"}
