"""Good input is damaged at random. A reader takes it or names the fault, and never breaks.

To search longer, set UNBEATABLE_FUZZ to a factor such as 100.
"""

import io
import json
import os
import sqlite3
from contextlib import closing, suppress
from ipaddress import ip_address
from pathlib import Path
from random import Random
from zipfile import ZIP_DEFLATED, ZipFile

import pytest

from tests.cli.test_every_game import every_game
from tests.support import SAMPLES
from tests.web.test_answers import reply
from unbeatable import InputError, explain, load_game, solve
from unbeatable.audits.bots.strategy import StrategyBot
from unbeatable.audits.classes.archives import Unpacker
from unbeatable.audits.classes.copies import same_code
from unbeatable.audits.classes.exports import works_in
from unbeatable.audits.classes.rubric import Rubric
from unbeatable.audits.conventions.convention import Marks, Options
from unbeatable.audits.conventions.moves import index_of_numbers
from unbeatable.audits.hosts.pages.sites import app_at
from unbeatable.audits.hosts.python.call_sites import calls_of_the_search
from unbeatable.audits.hosts.python.source import Source, parse_cells
from unbeatable.audits.protocol import Screen
from unbeatable.audits.screens import menus
from unbeatable.audits.screens.readers import readers
from unbeatable.audits.submission import Submission
from unbeatable.cli.reading.entry import Reading
from unbeatable.cli.reading.moves import after_moves
from unbeatable.cli.reading.positions import read_positions
from unbeatable.engine.backend import backend_for
from unbeatable.engine.budget import Budget
from unbeatable.games.registry import FAMILIES, load_built_in
from unbeatable.proofs.book import Book
from unbeatable.proofs.jobs import Workers
from unbeatable.proofs.long_proof import SplitProver
from unbeatable.trees.notation import read_tree
from unbeatable.web.api.query import ROUTES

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


def damaged_bytes(data, count):
    """Most of a small file may be padding, so the damage goes where something is written."""
    random, written = Random(0), [at for at, byte in enumerate(data) if byte]
    for _ in range(count * FACTOR):
        copy = bytearray(data)
        for _ in range(random.choice([1, 2, 8])):
            start = random.choice(written)
            copy[start : start + 1] = random.randbytes(random.choice([1, 1, 1, 1, 1, 0, 2]))
        yield bytes(copy)


def saved(path, texts):
    for text in texts:
        path.write_bytes(text if isinstance(text, bytes) else text.encode(errors="replace"))
        yield path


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
    samples += {"mancala": ["0 4 4 4 4 4 4 0 4 4 4 4 4 4"], "gomoku": ["h8_i9-j10"]}.get(game, [])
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
    samples += ['digraph { a -> {b 3} [label="1/2"]; b -> c; c [label=2] }', "max(exp(1, 2), ?)"]
    samples += [
        'depth: "1"\nsuccessors: """\na W b\n"""\nevaluation: """\nb 1\n"""',
        "{0: [1], 1: 5}",
    ]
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
    assert run.code == 0
    assert run.err == ""
    assert run.out.endswith("readyok\n")
    assert run.out.count("bestmove") >= 300


def test_books(tmp_path, cli):
    start, path = load_game("nim:1,2,3"), tmp_path / "nim.db"
    solve(start, book=path, threads=1)
    whole, backend = path.read_bytes(), backend_for(start, 1_000_000)
    with Book(path, start) as book:
        true = book.get(start)

    def read():
        assert cli("book", path, "-g", "nim:1,2,3", "--check").code in (0, 2)
        with suppress(InputError), Book(path, start, writes=True) as book:
            SplitProver(book, backend.prover(start, Budget()), backend, Workers(1, 1))
            assert book.get(start) in (true, None)

    for _ in saved(path, damaged_bytes(whole, 100)):
        read()
    columns = {"game": "name rules max_score", "positions": "low move", "jobs": "key seconds"}
    changes = [f"ALTER TABLE {table} ADD more" for table in columns] + [
        f"UPDATE {table} SET {column} = {value}"
        for table, names in columns.items()
        for column in names.split()
        for value in ("NULL", "'x'", "-1", "0.5", "1e999", "x'ff'")
    ]
    for change in changes:
        path.write_bytes(whole)
        with closing(sqlite3.connect(path)) as db, db:
            db.execute(change)
        read()


def test_strategies(tmp_path, cli):
    path = tmp_path / "nim.json"
    assert cli("solve", "-g", "nim:1,2,4", "--strategy", path).code == 0
    for _ in saved(path, damaged([json.dumps(json.loads(path.read_text()))], 300)):
        with suppress(InputError):
            bot = StrategyBot(path, load_game("nim:1,2,4"))
            answer = bot.reply(bot.start)
            assert (answer.move is None) != (answer.fault is None)


def test_rubrics(tmp_path):
    samples = ['version = 1\ntitle = "Lab 3"\ntakes_wins = 2\nnever_loses_first = 0.5\n']
    samples += ["plies = 4\nsees_ahead = 5\nstrength = 3\nprunes = 2\n"]
    for path in saved(tmp_path / "rubric.toml", damaged(samples, 500)):
        with suppress(InputError):
            assert 0 < sum(Rubric.read(path).points.values()) < 10**7


def test_the_claims_of_certificates(tmp_path, cli):
    path = tmp_path / "a.cert"
    for game in "tictactoe", "connect4:4x3x3", "nim:1,2":
        assert cli("solve", "-g", game, "--certificate", path).code == 0
        head, _, body = path.read_bytes().partition(b"\n")
        heads = (text.encode(errors="replace") for text in damaged([head.decode()], 60))
        for _ in saved(path, (each + b"\n" + body for each in heads)):
            run = cli("verify", path, "--json")
            assert run.code or json.loads(run.out)["holds"]
        path.unlink()


def test_the_names_in_exports():
    samples = ["ng_LATE_2004_50007_bot-1.py", "Al Ng_2004_assignsubmission_file", "17_50009_a.zip"]
    names = damaged(samples, 3 * 300)
    for some in zip(names, names, names, strict=True):
        paths = [Path("class", name.replace("/", "")[:200] or "a") for name in some]
        assert {path for work in works_in(paths) for path in work.entries.values()} <= {*paths}


def test_addresses(monkeypatch):
    asked = []

    def connect(place, _):
        asked.append(place[0])
        raise OSError

    monkeypatch.setattr("socket.create_connection", connect)
    for text in damaged(["http://localhost:3000/", "127.0.0.1:80/a", "http://[::1]:8/"], 500):
        with pytest.raises(InputError):
            app_at(text)
    assert {host == "localhost" or ip_address(host).is_loopback for host in asked} == {True}


def test_the_source_of_bots(tmp_path):
    samples = [file.read_text("utf-8") for file in sorted(SAMPLES.glob("connect4_class/**/*.py*"))]
    for path in saved(tmp_path / "bot.py", damaged(samples, 40)):
        assert all(map(all, calls_of_the_search(Source.of(path))))
        assert same_code([Submission(path)] * 2) in ([(), ()], [(str(path),)] * 2)


def test_archives(tmp_path):
    with ZipFile(data := io.BytesIO(), "w", ZIP_DEFLATED) as zipped:
        for name in "ada_1_2_bot.py", "é/", "é/bot.py":
            zipped.writestr(name, "def move(board): return board.index(' ')")
    for number, path in enumerate(saved(tmp_path / "a.zip", damaged_bytes(data.getvalue(), 300))):
        with suppress(InputError):
            folder = tmp_path / str(number)
            assert all(file.is_relative_to(folder) for file in Unpacker().unpack(path, folder))


def test_notebooks(tmp_path):
    cells = [{"cell_type": "code", "source": ["%time\n", "def move(b):\n", "  return 1"]}] * 2
    for path in saved(tmp_path / "bot.ipynb", damaged([json.dumps({"cells": cells})], 500)):
        with suppress(InputError, SyntaxError):
            assert len(parse_cells(path)) <= 20


def test_conventions_and_answers():
    for text in damaged(["x,o,_", "X=1,O=-1,space", "'a',None,digit", "f(board, me)"], 500):
        with suppress(InputError):
            Options(call=text).check_the_call()
        with suppress(InputError):
            assert len(Marks.read(text, {})) == 4
    for start in map(load_game, ["tictactoe", "connect4", "nim"]):
        for text in damaged(["4", "(1, 2)", "b2", "[0,2]"], 300):
            with suppress(InputError):
                assert 0 <= index_of_numbers(text, start, "0") < len(start.moves())


def test_screens():
    samples = [" X | 2 | O\n---+---+---\n 4 | X | 6\n---+---+---\n 7 | 8 | 9\nYour move (1-9): "]
    samples += ["1. Easy\n2) Hard\nChoose [1/2]: ", "['X', ' ', 'O']\n" * 3 + "First? (y/n)"]
    for text in damaged(samples, 100):
        screen = Screen(text=text)
        assert all(isinstance(answer, str) for answer in menus.offered(screen))
        assert all(len(board) == 9 for reader in readers(screen) for board in reader.boards(screen))


def test_requests():
    samples = {"game": ["nim:1,2", "pig:5", "tictactoe"], "position": ["X../.O./..."]}
    samples |= {"moves": ["b2 a1", '["b2"]'], "numbers": ["[[1,2],[3]]", "1 2 3 4"]}
    samples |= {"branching": ["2,2"], "root": ["min"], "side": ["O"], "level": ["easy"]}
    samples |= {"open": ['[["a1"]]'], "edits": ['[{"turn": "O"}]'], "seed": ["1"], "fold": ["true"]}
    random, texts = Random(0), {name: damaged(each, 300) for name, each in samples.items()}
    for _ in range(300 * FACTOR):
        route = random.choice(list(ROUTES))
        fields = {"time": 0.01} if "time" in ROUTES[route] else {}
        for name in random.sample([name for name in ROUTES[route] if name in samples], 2):
            fields[name] = random.choice([next(texts[name]), *samples[name]])
            with suppress(ValueError, RecursionError):
                fields[name] = random.choice([fields[name], json.loads(fields[name])])
        with suppress(InputError):
            assert reply(route, **fields).status in (200, 400, 404)
