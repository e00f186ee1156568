"""Good input is damaged at random. A reader takes it or names the fault, and never breaks.

To search longer, set UNBEATABLE_FUZZ to a factor such as 100.
"""

import os
from contextlib import suppress
from random import Random

import pytest

from tests.cli.test_every_game import every_game
from unbeatable import InputError, explain, load_game
from unbeatable.games.registry import FAMILIES, load_built_in
from unbeatable.reading.entry import Reading
from unbeatable.reading.moves import after_moves
from unbeatable.reading.positions import read_positions
from unbeatable.trees.notation import read_tree

FACTOR = int(os.environ.get("UNBEATABLE_FUZZ", "1"))
SCRAPS = [*"XOxo.-_|/ ,;:\t\n[](){}\"'\\#=+012789abeRYkqKP", *"×❌🔴²٣İß\u200b\udc80\x1b\r"]
SCRAPS += ["", "-1", "1e999", "nan", "9" * 30, "9" * 5000, "(" * 300, " O to move", "None", "pass"]


def damaged(samples, count):
    random = Random(0)
    for _ in range(count * FACTOR):
        text = random.choice(samples)
        for _ in range(random.choice([1, 1, 2, 3, 8])):
            start = random.randint(0, len(text))
            end = start + random.choice([0, 0, 1, 1, 2, 9])
            piece = random.choice([*SCRAPS, text[start:end] * 2, random.choice(samples)])
            text = text[:start] + piece + text[end:]
        yield text


def some_game(start):
    random, positions, moves = Random(0), [start], []
    while len(moves) < 12 and positions[-1].outcome() is None:
        move = random.choice(list(positions[-1].moves()))
        moves.append(positions[-1].notation(move))
        positions.append(positions[-1].play(move))
    return positions, moves


@every_game
def test_boards(game):
    start = load_game(game)
    samples = [str(position) for position in some_game(start)[0]]
    for text in damaged(samples, 150):
        with suppress(InputError):
            position = start.read_position(text)
            assert str(start.read_position(str(position))) == str(position)


@every_game
def test_files(cli, game):
    start = load_game(game)
    last = some_game(start)[0][2]
    samples = [cli("solve", "-g", game, last, "--depth", 1, *form).out for form in ([], ["--json"])]
    samples += [f'Title\nid,position,turn\n1,"{last}",X\n', f"{last}\twin\t3\n" * 2]
    for text in damaged(samples, 60):
        with suppress(InputError):  # A file that is wrong throughout is refused as a whole.
            for _, found, _ in read_positions(text.splitlines(), Reading(start)):
                assert isinstance(found, InputError) or found.turn in (1, -1)


@every_game
def test_moves(game):
    start = load_game(game)
    moves = some_game(start)[1]
    for text in damaged([moves[0], start.label(start.read_move(moves[0]))], 100):
        with suppress(InputError):
            assert start.read_move(text) in start.moves()
    for text in damaged(["; ".join(moves), " ".join(moves)], 40):
        with suppress(InputError):
            assert type(after_moves(start, text, numpad=False)) is type(start)


def test_game_names(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    samples = [family.example for family in FAMILIES.values()]
    for text in damaged(samples, 1000):
        with suppress(InputError):
            assert load_built_in(text).game_name
    for text in damaged(["absent.py:Name", "absent_package.absent:Name"], 300):
        with pytest.raises(InputError):
            load_game(f"absent{text}")


def test_trees():
    samples = ["[[3,12,8],[2,4,6],[14,5,2]]", "t = ((1 2; -3 .5), {7})", "[[(1/2,2),(50%,[3])],4]"]
    samples += ["{'a': ['b', 3], 'b': [inf, 2]}", "a: b, c\nb -> 1 2\nc = 3", "[a, [b, (c, 1)], 2]"]
    samples += ["{(P,MAX),(Q,MIN)} {(P,Q),(Q,6)}", '{"name": "a", "children": [{"value": 1}]}']
    for text in damaged(samples, 2_000):
        for prune in True, False:
            with suppress(InputError):
                tree = explain(read_tree(text), prune=prune)
                leaves = [node.value for node in tree.nodes if node.finished and not node.pruned]
                assert min(leaves) <= tree.value <= max(leaves)
                assert tree.render("json")


def test_uci(cli):
    samples = ["uci", "setoption name Hash value 2", "position startpos moves e2e4 e7e5 0000"]
    samples += ["position fen 7k/8/5K2/8/8/8/8/R7 w - - 0 1 moves a1a7", "ucinewgame"]
    samples += ["go depth 2 nodes 90 searchmoves e2e4", "go wtime 9 btime 9 winc 1 movestogo 2"]
    script = "".join(f"{text}\ngo nodes 9\nstop\n" for text in damaged(samples, 300))
    run = cli("uci", stdin=f"{script}isready".encode(errors="replace"))
    assert (run.code, run.err, run.out.endswith("readyok\n")) == (0, "", True)
    assert run.out.count("bestmove") >= 300
