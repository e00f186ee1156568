"""Writes down what each command, format and route gives in each game, one file an output.

    python scripts/record_outputs.py before/    # then change the code
    python scripts/record_outputs.py after/ && diff -r before after

A refactor leaves the two folders alike. Times are left out, and every search either finishes or
stops at a depth. The clock still decides when a user's compiled rules take over. The commands are
kept from using those, but the server's replies for a user's game may vary from run to run.
"""

import io
import json
import re
import sys
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from random import Random
from urllib.request import urlopen

sys.path.insert(0, str(Path(__file__).parents[1]))

from tests.web.serving import serving
from unbeatable import load_game
from unbeatable.cli.main import run
from unbeatable.compiler.switching import Compiler

OWN = [f"examples/{name}.py" for name in ("sticks", "drop_three", "odd_coin")]
SMALL = ["tictactoe", "misere", "mnk:4x3x3", "achi", "tapatan", "vanishing", "nim", "kalah:3x3"]
SMALL += OWN
COMPILED = ["mnk:4x4x4", "misere:4x3x3", "connect4:5x4"]
BIG = ["mnk:5x5x4", "mnk:9x9x4", "gomoku", "connect4", "connect4:9x7", "kalah", "chess"]
NO_TIME, ENOUGH_TIME = "0.000001", "10"

TIMES = re.compile(
    r'(?<=seconds": )[\d.e-]+|(?<=seconds":)[\d.e-]+|[\d.]+(?= s\b)|nps \d+ time \d+'
)
REPEATS = re.compile(r"(?<=,)\d+\.\d+(?=,,)|(?<=,)\d+\.\d+$", re.MULTILINE)


def late_moves(game: str) -> list[str]:
    """The moves of a random game, less its last few, or else its first twelve."""
    random, position, moves = Random(game), load_game(game), []
    while position.outcome() is None and len(moves) < (12 if game in BIG else 40):
        move = random.choice(list(position.moves()))
        moves.append(position.notation(move))
        position = position.play(move)
    return moves if position.outcome() is None else moves[:-3]


def command_lines(game: str):
    """Each as its words and its standard input."""
    start, moves = load_game(game), late_moves(game)
    position, named = start.after(*moves), ["-g", game]
    engine = ["--threads", "1", *(["--depth", "2"] if game in BIG else [])]
    time = ["--time", NO_TIME if game in BIG else ENOUGH_TIME, "--threads", "1"]
    for where in [], ["--moves", "; ".join(moves)], [str(position)]:
        for options in ["--all"], ["--json"], ["--all", "--json"], ["--weak", "--json"]:
            yield ["solve", *named, *where, *engine, *options], ""
        for form in "text", "svg", "dot", "json":
            for options in [], ["--prune"], ["--prune", "--best-first"]:
                yield ["explain", *named, *where, *time, "--format", form, *options], ""
        for options in [], ["--json"]:
            yield ["count", *named, *where, "--depth", "2", "--by-ply", *options], ""
    yield ["solve", *named, "--depth", "3", "--threads", "1", "--all"], ""
    lines = f"A title\nposition\n{start}\nnonsense\n{position}\n"
    for options in [], ["--json"]:
        yield ["solve", *named, *engine, "--file", "-", *options], lines
        yield ["games", game, *options], ""
        if game not in BIG:
            yield ["count", *named, *options], ""
    first = start.notation(next(iter(start.moves())))
    for level in "easy", "medium", "unbeatable":
        player = [*named, *engine, "--level", level, "--seed", "1", "--time", "100"]
        yield ["play", *player], f"help\nhint\nnonsense\n{first}\nundo\nnew\nquit\n"
        yield ["bot", *player], f"{start}\n{position}\nnonsense\n"
        if game not in BIG:
            yield ["play", *player, "--players", "0"], "n\n"
    if game in ("tictactoe", "nim", "kalah:3x3", OWN[0]):
        yield ["check", game, "--time", "100", "--json"], ""


def other_command_lines():
    for command in [
        "play",
        "serve",
        "solve",
        "explain",
        "count",
        "audit",
        "check",
        "games",
        "bot",
        "uci",
    ]:
        yield [command, "--help"], ""
    yield ["--help"], ""
    yield ["games"], ""
    yield ["uci"], "uci\nposition startpos moves e2e4\ngo depth 4\n"
    for form in "text", "svg", "dot", "json":
        for options in [], ["--prune"], ["--prune", "--root", "min"]:
            tree = "[[3,12,8],[2,4,6],[14,5,2.5]]"
            yield ["explain", "--tree", tree, "--format", form, *options], ""
    for form in "text", "json", "csv", "html":
        for bots in ["examples/hasty_bot.py"], ["examples"]:
            yield ["audit", *bots, "--repeats", "2", "--format", form], ""
    yield ["play", "--against", "examples/hasty_bot.py"], "1\n9\n7\n8\nn\n"


def requests(game: str, name: str):
    """Each as its route and its fields."""
    for moves in [], late_moves(game):
        fields = {"game": name, "moves": moves}
        timed = fields | {"time": float(NO_TIME if game in BIG else ENOUGH_TIME)}
        yield "position", fields
        yield "edit", fields | {"edits": [{"text": "nonsense"}]}
        for brush in "X", "one more", "white queen":
            yield "edit", fields | {"edits": [{"brush": brush, "row": 0, "column": 1}]}
        for level in "easy", "medium", "unbeatable":
            yield "move", timed | {"level": level, "seed": 1}
        yield "solve", timed
        yield "review", timed
        for options in {}, {"prune": True}, {"format": "svg"}, {"open": []}:
            yield "tree", timed | options


def output_of(words: list[str], typed: str) -> str:
    out, err = (io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True) for _ in range(2))
    sys.stdin = io.TextIOWrapper(io.BufferedReader(io.BytesIO(typed.encode())))
    with redirect_stdout(out), redirect_stderr(err):
        code = run(words)
    return f"exit {code}\n{out.buffer.getvalue().decode()}--\n{err.buffer.getvalue().decode()}"


def outputs():
    """Each as its title and its text."""
    games = [*SMALL, *COMPILED, *BIG]
    for words, typed in [
        *(c for game in games for c in command_lines(game)),
        *other_command_lines(),
    ]:
        yield " ".join(words), output_of(words, typed)
    with serving(*OWN, "--threads", "1", "--searches", "1") as server:
        yield "games", (listing := urlopen(f"{server.address}api/games").read().decode())
        own = dict(zip(OWN, (game["name"] for game in json.loads(listing)["games"]), strict=False))
        for game in games:
            for route, fields in requests(game, own.get(game, game)):
                reply = server.post(route, **fields)
                # A worker's table may hold what earlier requests left, which changes only the work.
                text = re.sub(r'"nodes":\d+', "", reply.text)
                yield f"{route} {json.dumps(fields)}", f"{reply.status}\n{text}"


if __name__ == "__main__":
    Compiler.is_ready = lambda *_: False
    (folder := Path(sys.argv[1])).mkdir(exist_ok=True)
    for number, (title, text) in enumerate(outputs()):
        timeless = REPEATS.sub("", TIMES.sub("", text))
        (folder / f"{number:04}.txt").write_text(f"{title}\n{timeless}\n", "utf-8")
