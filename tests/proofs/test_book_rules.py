"""A book knows the rules that it was made under, and never loses an entry."""

import os
import re
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from random import Random
from types import ModuleType

import pytest

from tests.support import PROJECT, SAMPLES, json_lines
from unbeatable import InputError, load_game, solve
from unbeatable.proofs.book import Book
from unbeatable.proofs.signature import Rules

GAMES = SAMPLES / "games"


def rows_of(path):
    with closing(sqlite3.connect(path)) as db:
        return set(db.execute("SELECT key, low, high, move FROM positions"))


def solved(cli, *arguments):
    run = cli("solve", "--json", "--threads", 1, *arguments)
    assert run.code == 0, run.err
    return json_lines(run.out)[0]


def test_an_edit_to_a_table_is_noticed(cli, tmp_path):
    file, book = tmp_path / "prize.py", tmp_path / "prize.db"
    file.write_text(text := (GAMES / "prize.py").read_text())
    assert solved(cli, "-g", file, "--book", book)["outcome"] == "loss"
    file.write_text(text.replace("(1, -1, 1)", "(1, -1, -1)"))
    before, run = book.read_bytes(), cli("solve", "-g", file, "--book", book)
    assert (run.code, run.out) == (2, "")
    assert "the rules of Sticks have changed" in run.err
    assert book.read_bytes() == before


@pytest.mark.parametrize(
    ("game", "others"),
    [
        (GAMES / "coins.py", ["row=(3, 9)", "row=(30, 9, 1, 50)"]),
        ("kalah:3x2", ["1,0,1+0/0,1,1+0", "4,1,3+2/2,2,4+0"]),
    ],
)
def test_a_position_with_another_max_score_is_served_and_costs_no_entry(
    game, others, cli, tmp_path
):
    book = tmp_path / "book.db"
    assert cli("book", book, "-g", game, "--threads", 1).code == 0
    before = rows_of(book)
    for position in others:
        plain, found = (solved(cli, "-g", game, position, *more) for more in ([], ["--book", book]))
        assert (found["score"], found["plies"]) == (plain["score"], plain["plies"])
    assert before < rows_of(book)
    assert cli("book", book, "-g", game, "--check").out.startswith("No fault")


# Each @ is a number that the rules depend on. {name} stands for a name that no other case has.
FILES = {
    "game.py": '''"""Take sticks."""
import json
from dataclasses import dataclass, replace
from functools import partial, wraps
from importlib import import_module
from pathlib import Path

from {name}_helper import Table
from unbeatable import Game

HERE = Path(__file__).parent
PRIZE = (@, @, @)
LIMITS = json.loads((HERE / "limits.json").read_text())

def add(a, b=@, *, c=@):
    return a + b + c

plus = partial(add, @)

def shifted(function):
    @wraps(function)
    def wrapper(*given):
        return function(*given) + @
    return wrapper

@shifted
def bonus():
    from {name}_parts import late
    return late.EXTRA + import_module("{name}_" + "named").EXTRA

@dataclass(frozen=True)
class Sticks(Game):
    left: int = 400
    max_score = 500

    def moves(self):
        return [self.left] if self.left > 2 else [1]

    def play(self, take):
        return replace(self, left=self.left - take, turn=self.turn.other)

    def outcome(self):
        if self.left:
            return None
        rare = int((HERE / "rare.txt").read_text())
        return sum(PRIZE) + plus() + bonus() + Table()[0] + LIMITS["most"] + rare
''',
    "{name}_helper.py": """class Base:
    START = @

class Table(Base):
    def __init__(self):
        self.first = @

    def __getitem__(self, at):
        return self.START + self.first + @
""",
    "{name}_parts/__init__.py": "",
    "{name}_parts/late.py": "EXTRA = @\n",
    "{name}_named.py": "EXTRA = @\n",
    "limits.json": '{"most": @}',
    "rare.txt": "@",
}
NUMBER = r"@(?![a-z])"


def write_game(folder, name, numbers, restyle=lambda text: text):
    """Write the game's files afresh, as a new process would find them, and load it."""
    numbers = iter(numbers)
    for file, text in FILES.items():
        path = folder / file.replace("{name}", name)
        path.parent.mkdir(parents=True, exist_ok=True)
        text = re.sub(NUMBER, lambda _: str(next(numbers)), text.replace("{name}", name))
        path.write_text(restyle(text) if path.suffix == ".py" else text, newline="")
    for module in [each for each in sys.modules if each.startswith(name)]:
        del sys.modules[module]
    sys.path[:] = [each for each in sys.path if not each.startswith(str(folder.parent))]
    return load_game(str(folder / "game.py"))


def restyled(random):
    def restyle(text):
        text = text.replace('"""Take sticks."""', '"""Take some sticks."""')
        lines = [
            line + random.choice(["", "  ", "  # A remark.", "\n"]) for line in text.split("\n")
        ]
        text = "\n".join(lines).replace("    ", random.choice(["\t", "  "]))
        text = text.replace(", ", random.choice([",", " ,  "])).replace('("', '( "')
        return text.replace("\n", random.choice(["\n", "\r\n"]))

    return restyle


@pytest.mark.parametrize(
    "rounds", [1, pytest.param(3, marks=[pytest.mark.slow, pytest.mark.sweep])]
)
def test_each_edit_to_the_rules_is_refused_and_no_edit_to_the_layout_is(
    rounds, tmp_path, monkeypatch
):
    monkeypatch.setattr(sys, "path", list(sys.path))
    random, book = Random(0), tmp_path / "sticks.db"
    numbers = [random.randint(1, 9) for _ in re.findall(NUMBER, "".join(FILES.values()))]
    start = write_game(tmp_path / "first", "sticks", numbers)
    assert solve(start, book=book, threads=1).score == sum(numbers)
    for trial in range(rounds * len(numbers)):
        edited, style = list(numbers), restyled(random)
        same = write_game(tmp_path / f"same{trial}", "sticks", edited, style)
        result = solve(same, book=book, threads=1)
        assert (result.score, result.nodes) == (sum(numbers), 0)

        edited[trial % len(numbers)] += random.randint(1, 9)
        other = write_game(tmp_path / f"other{trial}", "sticks", edited, style)
        with pytest.raises(InputError, match="the rules of Sticks have changed"):
            solve(other, book=book, threads=1)
        assert solve(other).score == sum(edited)


def test_a_file_that_only_a_worker_reads_is_part_of_the_rules(tmp_path, monkeypatch):
    monkeypatch.setattr("unbeatable.engine.solver.spot_check", lambda *_: None)
    text = (GAMES / "prize.py").read_text().replace("PRIZE[2]", "int(PRIZE.read_text())")
    text = text.replace("(1, -1, 1)", "__import__('pathlib').Path(__file__).with_name('prize.txt')")
    text = text.replace("left: int = 8", "left: int = 3001\n    max_score = 1")
    (tmp_path / "game.py").write_text(text)
    (tmp_path / "prize.txt").write_text("1")
    start, book = load_game(str(tmp_path / "game.py")), tmp_path / "game.db"
    assert solve(start, weak=True, book=book, threads=1).outcome == "win"
    (tmp_path / "prize.txt").write_text("-1")
    with pytest.raises(InputError, match=r"have changed .* in prize\.txt"):
        Book(book, load_game(str(tmp_path / "game.py")))


def test_two_classes_that_one_function_makes_have_other_rules(tmp_path):
    shutil.copy(GAMES / "closure_super.py", tmp_path)
    variant = type(load_game(f"{tmp_path}/closure_super.py:Heaps")).moves.__globals__["variant"]
    Book(tmp_path / "book.db", variant(3), writes=True)
    assert Book(tmp_path / "book.db", variant(3)).is_signed
    with pytest.raises(InputError, match="the value of most"):
        Book(tmp_path / "book.db", variant(2))


SCRIPT = """
import argparse, configparser, json, os, pathlib, time
from dataclasses import dataclass, replace
{}
from unbeatable import Game, InputError, solve

@dataclass(frozen=True)
class Sticks(Game):
    left: int = 8
    seen = {{}}

    def moves(self):
        self.seen[self.left] = True
        print(end="", flush=BEGAN > 0)
        return range(1, min({}, self.left) + 1)

    def play(self, take):
        return replace(self, left=self.left - take, turn=self.turn.other)

    def outcome(self):
        return None if self.left else self.turn.other

if __name__ == "__main__":
    with open("history.txt", "a+") as history, open("history.txt") as again:
        history.write(again.read() + "x")
    try:
        print(*(solve(Sticks(), book="book.db", threads=1).outcome for _ in range(2)))
    except InputError as error:
        print(error)
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    ("setting", "use"),
    [
        ("class Config:\n    most = int(os.environ['MOST'])", "Config.most"),
        (
            "given = argparse.Namespace(most=int(pathlib.Path('most.txt').read_text()))",
            "given.most",
        ),
        ("ini = configparser.ConfigParser(); ini.read('most.ini')", "ini.getint('a', 'most')"),
        ("", "int(os.environ['MOST'])"),
        ("MOST = int(os.environ['MOST']); most = lambda: MOST", "most()"),
        ("SET = {}\ndef fill(): SET['most'] = int(os.environ['MOST'])\nfill()", "SET['most']"),
    ],
)
def test_a_script_resumes_its_book_until_a_setting_changes(setting, use, tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT.format(f"BEGAN = time.time()\n{setting}", use))

    def run(most):
        (tmp_path / "most.txt").write_text(most)
        (tmp_path / "most.ini").write_text(f"[a]\nmost = {most}")
        options = {"cwd": tmp_path, "env": os.environ | {"MOST": most}, "text": True}
        return subprocess.check_output([sys.executable, "script.py"], **options)

    assert run("2") == run("2") == "win win\n"
    assert "the rules of Sticks have changed" in run("3")


@pytest.mark.parametrize(
    ("setting", "use"),
    [
        ("most: object = lambda: MOST", "most()"),
        ("def make(n): return lambda: n\nmost = make(MOST)", "most()"),
        ("import functools; most = functools.partial(int, MOST)", "most()"),
        ("most = [MOST]\ndef none():\n most = []\n most.append(0)\n return 0", "most[none()]"),
        ("most = MOST\ndef get(): return [most for most in [0]][0] + most", "get()"),
    ],
)
def test_a_setting_is_found_however_the_rules_reach_it(setting, use, tmp_path, monkeypatch):
    top = f"BEGAN, MOST = 1, int(os.environ['MOST'])\n{setting}"
    (file := tmp_path / "game.py").write_text(SCRIPT.format(top, use))

    def parts(most):
        monkeypatch.setenv("MOST", most)
        return Rules(load_game(str(file)), "book.db").parts()

    assert parts("2") == parts("2") != parts("3")


def test_a_project_may_be_moved_whole(tmp_path):
    (games := tmp_path / "here/games").mkdir(parents=True)
    (games.parent / "prize.txt").write_text("1")
    file = "__import__('pathlib').Path(__file__).parents[1] / 'prize.txt'"
    table = f"(1, 1, int(({file}).read_text()))"
    (games / "prize.py").write_text((GAMES / "prize.py").read_text().replace("(1, -1, 1)", table))
    Book(tmp_path / "book.db", load_game(str(games / "prize.py")), writes=True)
    games.parent.rename(tmp_path / "there")
    assert Book(tmp_path / "book.db", load_game(str(tmp_path / "there/games/prize.py"))).is_signed


def test_a_file_that_was_saved_after_it_was_loaded_signs_no_book(tmp_path):
    (file := tmp_path / "prize.py").write_text(text := (GAMES / "prize.py").read_text())
    start = load_game(str(file))
    file.write_text(text.replace("min(3", "min(20"))
    with pytest.raises(InputError, match="has changed since the game was loaded"):
        solve(start, book=tmp_path / "prize.db")


def test_the_book_of_a_game_with_no_file_is_proved_afresh_each_time(tmp_path, monkeypatch):
    def typed(most):
        monkeypatch.setitem(sys.modules, "__main__", module := ModuleType("__main__"))
        exec((PROJECT / "examples/sticks.py").read_text().replace("3", most), vars(module))
        return module.Sticks()

    for _ in range(2):
        assert solve(typed("3"), book=tmp_path / "book.db", threads=1).plies == 11
    with pytest.raises(InputError, match="the rules may have changed"):
        solve(typed("2"), book=tmp_path / "book.db", threads=1)


def test_a_book_whose_digests_are_of_another_method_is_proved_and_signed_again(tmp_path):
    start, book = load_game(str(GAMES / "prize.py")), tmp_path / "book.db"
    solve(start, book=book, threads=1)
    with closing(sqlite3.connect(book)) as db, db:
        db.execute("UPDATE rules SET digest = 'of a later release'")
    assert not Book(book, start).is_signed
    assert solve(start, book=book, threads=1).nodes == 0
    assert Book(book, start).is_signed


# Books of the first format.


def old_book(name, folder):
    with closing(sqlite3.connect(path := folder / f"{name}.db")) as db:
        db.executescript((SAMPLES / f"books/{name}.sql").read_text())
    return path


@pytest.mark.parametrize(
    ("name", "game"),
    [("coins", GAMES / "coins.py"), ("prize", GAMES / "prize.py"), ("kalah", "kalah:3x2")],
)
def test_an_old_book_opens_whole(name, game, cli, tmp_path):
    book = old_book(name, tmp_path)
    before, plain = rows_of(book), solved(cli, "-g", game)
    assert cli("book", book, "-g", game, "--check").code == 0
    assert solved(cli, "-g", game, "--book", book, "--weak")["nodes"] == 0
    assert rows_of(book) == before
    assert Book(book, load_game(str(game))).is_signed
    found = solved(cli, "-g", game, "--book", book)
    assert (found["score"], found["plies"]) == (plain["score"], plain["plies"])


def test_an_old_book_of_other_rules_is_refused_and_left_as_it_was(cli, tmp_path):
    book, text = old_book("prize", tmp_path), (GAMES / "prize.py").read_text()
    (file := tmp_path / "prize.py").write_text(text.replace("(1, -1, 1)", "(1, -1, -1)"))
    before, run = book.read_bytes(), cli("solve", "-g", file, "--book", book)
    assert (run.code, run.out) == (2, "")
    assert "the rules may have changed" in run.err
    assert book.read_bytes() == before


def test_an_old_book_that_overlooked_a_margin_keeps_what_was_true(cli, tmp_path):
    book = old_book("bank", tmp_path)
    keys, found = (
        {row[0] for row in rows_of(book)},
        solved(cli, "-g", GAMES / "bank.py", "--book", book),
    )
    assert (found["best"], found["score"]) == ("on", 5)
    assert keys <= {row[0] for row in rows_of(book)}
