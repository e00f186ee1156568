"""The manual's examples run, and show what the product prints."""

import doctest
import inspect
import re
import runpy
import shlex
import shutil
import textwrap
from pathlib import Path

import pytest

import unbeatable
from tests.audits.games import python
from tests.audits.samples import FAST_CS50, OWN_CLASSES
from tests.support import PROJECT
from unbeatable import minimax_search

PAGES = [PROJECT / "README.md", PROJECT / "CHANGELOG.md", *sorted((PROJECT / "docs").glob("*.md"))]


@pytest.fixture(autouse=True)
def _in_the_project(monkeypatch):
    monkeypatch.chdir(PROJECT)


def pages_with(text):
    pages = [page for page in PAGES if text in page.read_text(encoding="utf-8")]
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


def listings(page, language):
    return re.findall(f"```{language}\n(.*?)```", (PROJECT / page).read_text("utf-8"), re.DOTALL)


def without_effort(text):
    return re.sub(r'Searched .*|"nodes": .*', "", text)


@pages_with(">>>")
def test_python_examples(page):
    assert doctest.testfile(str(page), module_relative=False, encoding="utf-8").failed == 0


@pages_with("```console")
def test_terminal_examples(page, cli):
    example = r"^\$ (?:printf '(.*)' \| )?unbeatable (.*)\n([^`]*)"
    examples = re.findall(example, page.read_text("utf-8"), re.MULTILINE)
    assert examples
    for piped, command, shown in examples:
        out = cli(*shlex.split(command), stdin=piped.replace("\\n", "\n")).out
        assert without_effort(out) == without_effort(shown)


def test_the_pictures_are_what_the_product_draws(cli):
    commands = re.findall(
        r"unbeatable (explain.*) --output (.*)", (PROJECT / "Makefile").read_text()
    )
    assert {PROJECT / file for _, file in commands} == set(PROJECT.glob("docs/pictures/*.svg"))
    for command, file in commands:
        drawn = cli(*shlex.split(command), "--format", "svg").out
        assert drawn == (PROJECT / file).read_text(), "run: make pictures"


def test_the_listed_boards_are_the_same_board():
    table = (PROJECT / "docs/notation.md").read_text("utf-8").split("same board:\n\n")[1]
    boards = re.findall("`(.*?)`", table.split("\n\n")[0])
    assert {str(unbeatable.TicTacToe().read_position(board)) for board in boards} == {"XOX/O../XO."}


@pages_with("](")
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [
                re.sub("[,?]", "", each).lower().replace(" ", "-") for each in headings
            ]


def test_the_files_that_the_architecture_names_exist():
    page = (PROJECT / "docs/architecture.md").read_text("utf-8")
    paths = re.findall(r"`(\w[\w/]*(?:\.py|/))`", page)
    known = [
        f"{path.as_posix()}/"
        for top in ("src", "tests", "scripts")
        for path in (PROJECT / top).rglob("*")
    ]
    known += ["/src/", "/tests/"]
    assert [p for p in paths if not any(k.endswith(f"/{p.strip('/')}/") for k in known)] == []


@pytest.mark.parametrize("page", ["README.md", "docs/own-game.md"])
def test_the_listing_is_the_example(page):
    assert Path("examples/sticks.py").read_text("utf-8") in listings(page, "python")


def test_the_readmes_minimax_is_that_of_the_source():
    functions = minimax_search.minimax, minimax_search.best_move
    assert listings("README.md", "python")[0] == "\n\n".join(map(inspect.getsource, functions))


def test_the_listing_in_the_help_is_a_whole_game(tmp_path):
    listing = inspect.getdoc(unbeatable.Game).partition("alternate.")[2]
    (tmp_path / "game.py").write_text(textwrap.dedent(listing))
    assert unbeatable.solve(unbeatable.load_game(str(tmp_path / "game.py"))).move == 1


@pytest.fixture
def _among_a_users_files(tmp_path, monkeypatch):
    files = {
        "sticks.py": Path("examples/sticks.py").read_text("utf-8"),
        "bot.js": listings("docs/bots.md", "js")[0],
        "adapter.py": listings("docs/bots.md", "python")[0],
        "my_game.py": OWN_CLASSES.replace("Game", "Board").replace("Genius", "SmartPlayer"),
        "bot.py": Path("examples/hasty_bot.py").read_text("utf-8"),
        "tictactoe.py": FAST_CS50,
        "game.py": python("poor"),
        "class/ann.py": "(",
        "submissions/ann.py": "(",
        "submissions/bo.py": "[",
        "rubric.toml": listings("docs/marking.md", "toml")[0],
    }
    monkeypatch.chdir(tmp_path)
    for name, text in files.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text, "utf-8")
    shutil.make_archive("submissions", "zip", "submissions")


@pytest.mark.usefixtures("_among_a_users_files")
@pytest.mark.parametrize(
    "line",
    [
        line
        for page in PAGES
        for line in "".join(listings(page, "sh")).splitlines()
        if re.match("unbeatable (?!serve|audit http)", line)
    ],
    ids=lambda line: line.partition("#")[0].strip(),
)
def test_command_lines_run_and_give_the_numbers_in_their_comments(line, cli):
    if "node " in line and not shutil.which("node"):
        pytest.skip("Node.js is not on the PATH")
    run = cli(*shlex.split(line, comments=True)[1:])
    assert run.code == 0 or (run.code == 1 and "audit" in line), run.err
    assert [n for n in re.findall(r"\b\d[\d,]*", line.partition("#")[2]) if n not in run.out] == []


@pytest.mark.usefixtures("_among_a_users_files")
def test_the_adapter_and_the_test_of_a_bot(cli):
    assert cli("audit", "adapter.py").code == 0
    names = {"assert_unbeatable": unbeatable.assert_unbeatable}
    exec(listings("docs/auditing.md", "python")[0], names)
    assert names["test_my_bot"]() is None


def test_the_tutorials_table_has_the_nodes_that_its_steps_search():
    page = (PROJECT / "docs/from-minimax-to-the-solver.md").read_text("utf-8")
    listed = [int(each.replace(",", "")) for each in re.findall(r"\| ([\d,]+) \|", page)]
    assert listed == [int(each) for each in re.findall(r"^\(0, (\d+)\)$", page, re.MULTILINE)]
    assert listed == sorted(set(listed), reverse=True) != []


def test_the_odd_coin_example_finds_the_known_counts(capsys):
    runpy.run_path("examples/odd_coin.py", run_name="__main__")
    found = re.findall(r"(\d+) coins need (\d+)", capsys.readouterr().out)
    assert len(found) == 4
    for coins, weighings in ((int(a), int(b)) for a, b in found):
        assert (3 ** (weighings - 1) - 3) // 2 < coins <= (3**weighings - 3) // 2
