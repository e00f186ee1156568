"""The manual's examples run, and show what the product prints."""

import doctest
import re
import runpy
import shlex

import pytest

import unbeatable
from tests.support import PROJECT

PAGES = [PROJECT / "README.md", *sorted((PROJECT / "docs").glob("*.md"))]


@pytest.fixture(autouse=True)
def _in_the_project(monkeypatch):
    monkeypatch.chdir(PROJECT)


def pages_with(text):
    pages = [page for page in PAGES if text in page.read_text(encoding="utf-8")]
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


def without_effort(text):
    return re.sub(r'Searched .*|"nodes": .*', "", text)


@pages_with(">>>")
def test_python_examples(page):
    assert doctest.testfile(str(page), module_relative=False, encoding="utf-8").failed == 0


@pages_with("```console")
def test_terminal_examples(page, cli):
    examples = re.findall(r"^\$ unbeatable (.*)\n([^`]*)", page.read_text("utf-8"), re.MULTILINE)
    assert examples
    for command, shown in examples:
        assert without_effort(cli(*shlex.split(command)).out) == without_effort(shown)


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
    targets = re.findall(r"]\(([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_every_public_name_is_taught():
    manual = (PROJECT / "docs/python.md").read_text("utf-8")
    assert [name for name in unbeatable.__all__ if name not in manual] == []


def test_the_listing_is_the_example():
    example = (PROJECT / "examples/sticks.py").read_text("utf-8")
    assert f"```python\n{example}```" in (PROJECT / "docs/own-game.md").read_text("utf-8")


def test_the_odd_coin_example_finds_the_known_counts(capsys):
    runpy.run_path("examples/odd_coin.py", run_name="__main__")
    found = re.findall(r"(\d+) coins need (\d+)", capsys.readouterr().out)
    assert len(found) == 4
    for coins, weighings in ((int(a), int(b)) for a, b in found):
        assert (3 ** (weighings - 1) - 3) // 2 < coins <= (3**weighings - 3) // 2
