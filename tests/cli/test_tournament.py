"""`match` on a folder or a zip plays a round-robin."""

import shutil

import pytest

from tests.support import PROJECT, json_lines

STICKS = "-g", PROJECT / "examples/sticks.py"
CLASS = {
    "wise.py": "from unbeatable import best_move as f\ndef move(position): return f(position)",
    "&first.py": "def move(position): return list(position.moves())[0]",
    "crashes.py": "def move(position): raise RuntimeError('</script>')",
    "broken.py": "def move(position:",
    "needy.py": "import no_such_package\ndef move(position): pass",
    "notes.txt": "",
}


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "class").mkdir()
    for name, source in CLASS.items():
        (folder / name).write_text(source)
    return folder


def played(cli, *arguments):
    run = cli("match", *arguments, "--seed", 1, "--games", 2, "--trust", "--json")
    assert run.code == 0
    return json_lines(run.out)[0]


@pytest.mark.slow
def test_a_failing_bot_forfeits_only_its_own_games_in_a_teachers_game(cli, folder, tmp_path):
    record = played(cli, folder, *STICKS, "--threads", 2)
    standings = {each["bot"]: each for each in record["standings"]}
    assert [*standings][:2] == ["wise.py", "&first.py"]
    assert [each["forfeits"] for each in record["standings"]][:2] == [0, 0]
    assert standings["crashes.py"]["forfeits"] == standings["crashes.py"]["losses"] >= 4
    assert "SyntaxError" in standings["broken.py"]["remark"]
    assert (standings["needy.py"]["score"], standings["needy.py"]["forfeits"]) == (None, 0)
    low, high = standings["wise.py"]["interval"]
    assert low < standings["wise.py"]["score"] <= high
    table = record["cross_table"]
    assert {table[a][b] + table[b][a] for a in range(4) for b in range(min(a, 2))} == {2}
    assert table[2][3] + table[3][2] <= 2
    archive = shutil.make_archive(tmp_path / "class", "zip", folder)
    again = played(cli, archive, *STICKS, "--threads", 1)
    assert again["cross_table"] == table


@pytest.mark.slow
def test_a_bot_that_hangs_is_waited_for_once_on_each_side(cli, tmp_path):
    (tmp_path / "c").mkdir()
    log = tmp_path / "log"
    hangs = f"def move(position):\n    print(file=open({str(log)!r}, 'a'), flush=True)\n"
    (tmp_path / "c/hangs.py").write_text(hangs + "    while True: pass")
    (tmp_path / "c/first.py").write_text(CLASS["&first.py"])
    record = played(cli, tmp_path / "c", "easy", *STICKS, "--time", 0.2)
    assert [each["forfeits"] for each in record["standings"]] == [0, 0, 4]
    assert len(log.read_text()) == 2


def test_a_function_that_fails_on_every_board_forfeits_and_is_named(cli, tmp_path):
    (tmp_path / "fails.py").write_text("def best_move(board): return board[99]")
    (tmp_path / "empty.py").write_text("")
    (tmp_path / "broken.py").write_text("(")
    standings = {each["bot"]: each for each in played(cli, tmp_path)["standings"]}
    assert "every usual kind of board" in standings["fails.py"]["remark"]
    assert [standings[name]["score"] for name in ("empty.py", "broken.py")] == [0, 0]


@pytest.mark.parametrize(
    ("more", "words"),
    [
        (["--format", "svg"], "has no chart"),
        (["--games", 0], "1 or more"),
        (["--games", 10**6], "the limit is 1,000,000"),
        ([PROJECT / "examples/hasty_bot.py"], "only a built-in player"),
    ],
)
def test_tournaments_that_are_refused(more, words, cli, folder):
    run = cli("match", folder, *more, "--trust")
    assert run.code == 2
    assert words in run.err


@pytest.mark.slow
def test_each_game_can_be_stepped_through_on_the_page(cli, folder, browser):
    for _ in range(2):  # The page replaces its earlier self, and is not taken for a bot.
        run = cli("match", folder, "--games", 2, "--seed", 1, "--trust", "-o", folder / "all.html")
        assert "Tournament of 5 bots: " in run.out
    page, errors = browser.new_page(), []
    page.on("console", lambda message: errors.append(message.text))
    page.on("pageerror", errors.append)
    page.goto((folder / "all.html").as_uri())
    page.click("[data-pair='0 1']")
    pieces = page.locator("#board svg *").count()
    page.click("[aria-label='Next move']")
    assert page.inner_text("#caption").startswith("1. X ")
    assert page.locator("#board svg *").count() > pieces
    page.press("#slider", "End")
    assert page.inner_text("#caption").endswith(("wise.py wins.", "It is a draw."))
    assert "</script>" in page.inner_text("main")
    assert not errors
