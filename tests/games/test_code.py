"""One class finds a game's files, for a book, for a worker and for a sandbox."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import SAMPLES
from unbeatable import InputError, load_game, solve
from unbeatable.audits.workspaces.access import Command, for_a_command, for_a_game
from unbeatable.audits.workspaces.fence import Fence
from unbeatable.games.user.code import GameCode
from unbeatable.proofs.jobs import Report, Workers
from unbeatable.proofs.packing import Packer

GAME = """
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache, partial
from unbeatable import Game
{top}

@dataclass(frozen=True)
class Sticks(Game):
    left: int = 9
    {member}

    def moves(self):
        return range(1, min({most}, self.left) + 1)

    def play(self, take):
        return replace(self, left=self.left - take, turn=self.turn.other)

    def outcome(self):
        return None if self.left else self.turn.other
"""

HELPERS = {
    "lru_cache": ("@lru_cache(maxsize=8)\ndef most(): return 3", "", "most()"),
    "recursive": ("@cache\ndef most(n): return n and 1 + most(n - 1)", "", "most(3)"),
    "method": ("", "@cache\n    def most(self): return 3", "self.most()"),
    "static": ("", "@staticmethod\n    @cache\n    def most(): return 3", "self.most()"),
    "property": ("", "@cached_property\n    def most(self): return 3", "self.most"),
    "lambda": ("most = partial(cache(lambda n: n), 3)", "", "most()"),
    "built in": ("most = cache(abs)", "", "most(-3)"),
    "module": ("import code_helper", "", "code_helper.most()"),
    "late import": (
        "def most():\n    import code_helper\n    return code_helper.most()",
        "",
        "most()",
    ),
}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    (tmp_path / "code_helper.py").write_text(
        "import functools\nmost = functools.cache(lambda: 3)\n"
    )
    yield tmp_path.resolve()
    for name in "code_helper", "code_rules", "code_pack", "code_pack.rules":
        sys.modules.pop(name, None)


@pytest.mark.parametrize("kind", HELPERS)
def test_a_worker_gets_a_game_whose_helper_is_cached(folder, kind):
    top, member, most = HELPERS[kind]
    (folder / "sticks.py").write_text(GAME.format(top=top, member=member, most=most))
    result = solve(load_game(str(folder / "sticks.py")), book=folder / "book.db", threads=1)
    assert (result.outcome, result.plies, result.move) == ("win", 5, 1)
    assert result.nodes > 0


def test_a_game_that_no_worker_can_be_sent_is_refused_with_the_cause(folder):
    top = "import threading\nLOCK = threading.Lock()"
    (folder / "sticks.py").write_text(GAME.format(top=top, member="", most="LOCK and 3"))
    with pytest.raises(InputError, match=r"can't be sent to a worker.*lock"):
        solve(load_game(str(folder / "sticks.py")), book=folder / "book.db", threads=1)


SETTINGS = {
    "an imported module": ("import setting", "setting.MOST", ""),
    "an import inside a function": (
        "def most():\n    import setting\n    return setting.MOST",
        "most()",
        "",
    ),
    "a computed import": (
        "import importlib\nown = importlib.import_module('setting')",
        "own.MOST",
        "",
    ),
    "a function that the script gives it": ("RULE = None", "RULE()", "sticks.RULE = setting.most"),
    "a list that the script fills": ("RULES = []", "RULES[0]()", "sticks.RULES += [setting.most]"),
    "a package with no __init__": (
        "import bare.setting",
        "bare.setting.MOST",
        "import bare.setting; bare.setting.MOST = 4",
    ),
    "a package that names itself": (
        "import pack.loop",
        "pack.loop.most()",
        "import pack.setting; pack.setting.MOST = 4",
    ),
}


def solved_by_a_script(folder, top, most, change):
    """Run a script that lets a player take 4 sticks, not 3, and then solves 12 with a book."""
    setting = "MOST = 3\ndef most(): return MOST\n"
    files = dict.fromkeys(["setting", "bare/setting", "pack/setting", "site-packages/lib"], setting)
    files["pack/__init__"] = ""
    files["pack/loop"] = "import pack.setting\ndef most(): return pack.setting.MOST\n"
    files["sticks"] = GAME.format(top=top, member="", most=most)
    files["script"] = (
        f"import setting, sticks, unbeatable\nsetting.MOST = 4\n{change}\n"
        "print(unbeatable.solve(sticks.Sticks(12), book='book.db', threads=1))\n"
    )
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / f"{name}.py").write_text(text)
    path = os.pathsep.join([*sys.path, str(folder / "site-packages")])
    options = {"cwd": folder, "env": os.environ | {"PYTHONPATH": path}, "text": True}
    return subprocess.run([sys.executable, "script.py"], capture_output=True, **options)


@pytest.mark.parametrize("kind", SETTINGS)
def test_a_worker_has_a_setting_that_a_script_changed(tmp_path, kind):
    run = solved_by_a_script(tmp_path, *SETTINGS[kind])
    assert run.stdout.replace(" by 1", "") == "MAX wins in 5 plies.\n", run.stderr


@pytest.mark.parametrize("where", ["top", "late"])
def test_a_function_and_its_module_share_their_variables_on_a_worker(folder, where):
    (folder / "code_helper.py").write_text(
        "MOST = 0\ndef set_up(left):\n    global MOST\n    MOST = 3 if left > 6 else 2\n"
    )
    use = "    code_helper.set_up(left)\n    return code_helper.MOST"
    top = {
        "top": f"import code_helper\ndef most(left):\n{use}",
        "late": f"def most(left):\n    import code_helper\n{use}",
    }[where]
    (folder / "sticks.py").write_text(GAME.format(top=top, member="", most="most(self.left)"))
    start = load_game(str(folder / "sticks.py")).read_position("40")
    result = solve(start, book=folder / "book.db", threads=1)
    assert (result.outcome, result.plies) == ("win", solve(start).plies)


def test_what_the_rules_never_use_need_not_be_sent(folder):
    (folder / "code_helper.py").write_text("import threading\nLOCK = threading.Lock()\nMOST = 3\n")
    top = "def most():\n    import code_helper\n    return code_helper.MOST"
    (folder / "sticks.py").write_text(GAME.format(top=top, member="", most="most()"))
    start = load_game(str(folder / "sticks.py"))
    assert solve(start, book=folder / "book.db", threads=1).plies == 5


def test_a_position_that_depends_on_the_order_of_a_set_is_not_refused(folder):
    text = GAME.format(top="", member="seen: tuple = ()", most=3)
    text = text.replace("replace(self, ", "replace(self, seen=tuple(set('abcdefgh')), ")
    (folder / "sticks.py").write_text(text)
    start = load_game(str(folder / "sticks.py"))
    assert solve(start, book=folder / "book.db", threads=1).plies == 5


SUPPLIED_RULES = {
    "a variable": ("RULE = None", "RULE()", "sticks.RULE = rule"),
    "a list": ("RULES = []", "RULES[0]()", "sticks.RULES.append(rule)"),
    "a dict of tuples": ("RULES = {}", "RULES['a'][0]()", "sticks.RULES['a'] = (rule,)"),
    "a partial": (
        "RULE = None",
        "RULE()",
        "import functools; sticks.RULE = functools.partial(rule)",
    ),
    "a closure": (
        "RULE = None\ndef wrap(f): return lambda: f()",
        "RULE()",
        "sticks.RULE = sticks.wrap(rule)",
    ),
    "an object": ("class Box: ...\nBOX = Box()", "BOX.rule()", "sticks.BOX.rule = rule"),
    "the class": ("", "self.rule()", "sticks.Sticks.rule = staticmethod(rule)"),
}


@pytest.mark.parametrize("place", SUPPLIED_RULES)
def test_a_book_is_refused_after_an_edit_to_a_rule_that_the_script_supplies(tmp_path, place):
    top, most, supplying = SUPPLIED_RULES[place]

    def solved_with(number):
        return solved_by_a_script(tmp_path, top, most, f"def rule(): return {number}\n{supplying}")

    first = solved_with(3)
    assert first.stdout == "MIN wins in 6 plies.\n", first.stderr
    again = solved_with(3)
    assert again.stdout == first.stdout, again.stderr
    edited = solved_with(4)
    assert edited.stdout == ""
    assert "the rules of Sticks have changed" in edited.stderr


def test_a_sandbox_gets_nothing_that_only_the_running_script_has_read(tmp_path):
    (tmp_path / "answers.csv").write_text("secret")
    change = (
        "sticks.RULE = lambda: 3; open('answers.csv').read()\n"
        "from unbeatable.audits.workspaces.access import for_a_game\n"
        "print(*(each.name for each in for_a_game('sticks:Sticks', sticks.Sticks()).readable))"
    )
    run = solved_by_a_script(tmp_path, "RULE = None", "RULE()", change)
    granted = run.stdout.splitlines()[0].split()
    assert "sticks.py" in granted, run.stderr
    assert {"answers.csv", "script.py", "setting.py"} & set(granted) == set()


def test_a_worker_whose_rules_differ_proves_nothing(tmp_path):
    run = solved_by_a_script(tmp_path, "import lib", "lib.MOST", "import lib; lib.MOST = 4")
    assert run.stdout == ""
    assert "a worker's copy of Sticks plays differently" in run.stderr


def test_a_base_class_from_python_is_no_part_of_a_game(folder):
    text = GAME.format(top="import typing\nclass Sized(typing.Protocol): ...", member="", most=3)
    (folder / "sticks.py").write_text(text.replace("(Game)", "(Game, Sized)"))
    start = load_game(str(folder / "sticks.py"))
    assert list(GameCode(start).sources) == [str(folder / "sticks.py")]
    assert solve(start, book=folder / "book.db", threads=1).plies == 5


def test_a_sandbox_gets_the_package_that_a_game_is_in(folder, monkeypatch):
    (folder / "code_pack").mkdir()
    (folder / "code_pack/__init__.py").write_text("")
    (folder / "code_pack/rules.py").write_text(GAME.format(top="", member="", most=3))
    monkeypatch.chdir(folder)
    access = for_a_game(name := "code_pack.rules:Sticks", load_game(name))
    assert {each.name for each in access.readable} == {"__init__.py", "rules.py"}


def test_ultimate_tic_tac_toe_is_searched_with_a_book(cli, tmp_path):
    game, book = SAMPLES / "games/ultimate.py", tmp_path / "book.db"
    start = load_game(str(game))
    while start.outcome() is None and "".join(start.boards).count(".") > 50:
        start = start.play(start.moves()[-1])
    run = cli(
        "solve", "-g", game, str(start), "--book", book, "--time", 2, "--json", "--threads", 1
    )
    assert run.code == 0, run.err
    assert json.loads(run.out)["best"] in map(start.notation, start.moves())


def test_the_files_are_those_that_the_loader_ran_and_that_those_import_or_read(folder):
    rules = GAME.format(top="import code_helper", member="", most="code_helper.most()")
    (folder / "code_rules.py").write_text(rules)
    (folder / "size.txt").write_text("5")
    (folder / "answers.py").write_text("SECRET = 1\n")
    (folder / "unused.py").write_text("")
    (folder / "variant.py").write_text(
        "import json, pathlib, pytest\n"
        "from code_rules import Sticks\n"
        "def start():\n"
        "    return Sticks(int(pathlib.Path(__file__).with_name('size.txt').read_text()))\n"
        "if __name__ == '__main__': import answers\n"
    )
    start = load_game(name := f"{folder / 'variant.py'}:start")
    assert {Path(each).name for each in GameCode(start).sources} == {
        "code_rules.py",
        "code_helper.py",
    }
    with_its_file = {Path(each).name for each in GameCode(start, name).sources}
    assert with_its_file == {"variant.py", "code_rules.py", "code_helper.py"}

    # A bot's sandbox gets only what the game has really loaded.
    granted = {each.name for each in for_a_game(name, start).readable}
    assert granted == {"variant.py", "code_rules.py", "code_helper.py", "size.txt"}


def test_a_worker_is_sent_the_settings_that_the_rules_use_and_no_secret(folder, monkeypatch):
    monkeypatch.setenv("PLANTED", "hush")
    monkeypatch.setenv("MOST", "314")
    (folder / "code_helper.py").write_text("TOKEN, LEAST = 'hush', 'wanted'\n")
    top = "import code_helper\nfrom os import environ"
    most = "len(environ['MOST']) * bool(code_helper.LEAST)"
    (folder / "sticks.py").write_text(GAME.format(top=top, member="", most=most))
    start = load_game(str(folder / "sticks.py"))
    packed = Packer(start).pack(start)
    assert [each in packed for each in (b"wanted", b"314", b"hush")] == [True, True, False]


def test_a_worker_with_another_copy_of_a_data_file_proves_nothing(folder):
    (file := folder / "rules.txt").write_text("3")
    report = Report(0, 0, None, 1, 0.0, [], ((str(file), "the digest of another copy"),))
    with pytest.raises(InputError, match=r"a worker's copy of .*rules.txt. differs"):
        Workers(1, 1)._check_the_files(report)


@pytest.mark.parametrize("hidden", [".env", ".keys/token"])
def test_a_bot_may_not_read_a_hidden_file_that_the_game_has_read(folder, hidden):
    (folder / hidden).parent.mkdir(exist_ok=True)
    (folder / hidden).write_text("hush")
    top = f"import pathlib\n(pathlib.Path(__file__).parent / {hidden!r}).read_text()"
    (folder / "sticks.py").write_text(GAME.format(top=top, member="", most=3))
    start = load_game(name := str(folder / "sticks.py"))
    assert [each.name for each in for_a_game(name, start).readable] == ["sticks.py"]


def test_a_bot_in_a_projects_bin_folder_is_not_an_installed_tool(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in "bin/bot", "conf/secret":
        (file := tmp_path / name).parent.mkdir()
        file.write_text("#!/bin/sh\n")
        file.chmod(0o755)
    tools = for_a_command(Command(["bin/bot"]), Fence()).tools
    assert [each for each in tools if each.is_relative_to(tmp_path)] == []
