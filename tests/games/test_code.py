"""One class finds a game's files, for a book, for a worker and for a sandbox."""

import json
import sys
from pathlib import Path

import pytest

from tests.support import SAMPLES
from unbeatable import InputError, load_game, solve
from unbeatable.audits.access import for_a_game
from unbeatable.games.user.code import GameCode
from unbeatable.games.user.loader import loaded_module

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
    for name in "code_helper", "code_rules":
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
    with_its_file = {Path(each).name for each in GameCode(start, loaded_module(name)).sources}
    assert with_its_file == {"variant.py", "code_rules.py", "code_helper.py", "answers.py"}

    # A bot's sandbox gets only what the game has really loaded.
    granted = {each.name for each in for_a_game(name, start).readable}
    assert granted == {"variant.py", "code_rules.py", "code_helper.py", "size.txt"}
