import json
import re
import shutil
import subprocess
from functools import cache
from xml.etree import ElementTree

import pytest

from tests.support import PROJECT
from tests.trees.odd_text import MOVES, OddText
from unbeatable import InputError, TicTacToe, explain, load_game, solve

SVG = "{http://www.w3.org/2000/svg}"

TREES = {
    "200 nodes": lambda: explain(TicTacToe().read_position("XO./.X./..O"), depth=9, prune=True),
    "achi": lambda: explain(load_game("achi").read_position("XOX/XOO/O.X X")),
    "kalah": lambda: explain(load_game("kalah:3x4"), depth=2, time=0.1, prune=True),
    "nim": lambda: explain(load_game("nim:2,30"), depth=1),
    "chess": lambda: explain(load_game("chess"), time=0.1),
    "coins": lambda: explain(load_game(f"{PROJECT}/examples/odd_coin.py"), time=0.1),
    "odd text": lambda: explain(OddText(), depth=2, prune=True),
    "numbers": lambda: explain([[-1e15, [0.125, 3]], 7, [[2], [9, 1]]], prune=True),
    "finished": lambda: explain(TicTacToe().read_position("XXX/OO./...")),
}
every_tree = pytest.mark.parametrize("name", TREES)


@cache
def tree_of(name):
    return TREES[name]()


def texts_of(svg):
    return [element.text for element in ElementTree.fromstring(svg).iter(f"{SVG}text")]


def graphviz(dot):
    if not shutil.which("dot"):
        pytest.skip("Graphviz is not installed")
    done = subprocess.run(["dot", "-Tsvg"], input=dot.encode(), capture_output=True, check=True)
    assert not done.stderr
    return done.stdout


@every_tree
def test_every_format_has_every_node(name):
    tree = tree_of(name)
    ids = {node.id for node in tree.nodes}
    assert [node["id"] for node in json.loads(tree.render("json"))["nodes"]] == [
        node.id for node in tree.nodes
    ]
    assert ids <= set(re.findall(r"\d+\.\d+", str(tree)))
    assert ids <= set(texts_of(tree.render("svg")))
    assert ids <= {
        text.split()[0] for text in texts_of(graphviz(tree.render("dot"))) if text.strip()
    }


def test_users_text_stays_text():
    tree = tree_of("odd text")
    for svg in (tree.render("svg"), graphviz(tree.render("dot"))):
        assert set(MOVES) <= set(texts_of(svg))
    assert '</text>"??[31m?' in [text.strip() for text in texts_of(OddText()._repr_svg_())]
    assert str(tree).replace("\n", "").isprintable()


MEASURE = """() => {
  const box = (element) => element.getBoundingClientRect();
  const inside = (a, b) => a.left >= b.left && a.right <= b.right && a.top >= b.top
    && a.bottom <= b.bottom;
  const overlap = (a, b) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1
    && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 3;
  const faults = [], page = box(document.querySelector("svg"));
  const frames = [...document.querySelectorAll("[data-node] > rect")];
  const texts = [...document.querySelectorAll("text")];
  for (const each of [...frames, ...texts]) {
    const frame = each.tagName == "text" && each.closest("[data-node]")?.firstChild;
    if (!inside(box(each), frame ? box(frame) : page)) faults.push(`cut off: ${each.outerHTML}`);
  }
  const loose = texts.filter((text) => !text.closest("[data-node]"));
  const things = [...frames, ...loose], boxes = things.map(box);
  boxes.forEach((a, at) => boxes.slice(0, at).forEach((b) => {
    if (overlap(a, b)) faults.push(`overlaps: ${things[at].outerHTML}`);
  }));
  return [frames.length, faults];
}"""


def test_in_a_browser_nothing_overlaps_or_is_cut_off(browser):
    page = browser.new_page()
    for tree in map(tree_of, TREES):
        page.set_content(tree.render("svg"))
        assert page.evaluate(MEASURE) == [len(tree.nodes), []]
    for name in ("tictactoe", "achi", "kalah", "nim", "chess", "gomoku", "connect4"):
        page.set_content(load_game(name)._repr_svg_())
        assert page.evaluate(MEASURE) == [0, []]
    page.close()


def test_positions_results_and_trees_draw_themselves():
    position = TicTacToe().read_position(".../XOO/.X.")
    assert "X to move" in texts_of(position._repr_svg_())
    texts = texts_of(solve(position, all_moves=True)._repr_svg_())
    assert {"W3", "L4", "D", "X to move. X wins in 3 plies. Best move: a3."} <= set(texts)
    assert "The game is over: X has won." in texts_of(
        solve(position.after("a3", "a1", "c3"))._repr_svg_()
    )
    assert explain(position)._repr_svg_() == explain(position).render("svg")


def test_an_svg_refers_to_nothing_outside_it():
    assert not re.search(r"href|url\(|<script|<style|<image", tree_of("chess").render("svg"))


def test_the_suffix_names_the_format(tmp_path):
    tree = tree_of("numbers")
    for suffix, form in {"SVG": "svg", "gv": "dot", "json": "json", "txt": "text"}.items():
        tree.save(path := tmp_path / f"tree.{suffix}")
        assert path.read_text("utf-8") == tree.render(form)
    with pytest.raises(InputError, match="must end in"):
        tree.save(tmp_path / "tree.png")
    with pytest.raises(InputError, match="not 'png'"):
        tree.render("png")
