"""The fields of every JSON reply. A release may add a line to replies.txt, and change none."""

import json

from tests.audits.games import python
from tests.audits.samples import FAST_CS50
from tests.support import PROJECT, json_lines
from tests.web.serving import serving

KINDS = {bool: "flag", int: "number", float: "number", str: "text", type(None): "null"}
BY_PLAYER = ("sides", "terminal_by_winner", "games_by_winner")
"""The keys of these objects are the players' names."""

PROMOTING = "8/P6k/8/8/8/8/8/K7 w - - 0 1"
LOST = "a1 c3 c1 b1 a3 b2 a2"

COMMANDS = [
    ["solve", "--all"],
    ["solve", "--all", "-g", "kalah:3x3"],
    ["solve", "-g", "kalah", "--depth", 2],
    ["solve", "XXX/OO./..."],
    ["solve", "--file", "-"],
    ["explain", "XOX/O../XO.", "--prune"],
    ["explain", "-g", "achi", "XO./OXX/OXO X", "--depth", 8],
    ["explain", "--tree", "[[3,12],[2,4]]", "--prune"],
    ["count", "--by-ply"],
    ["count", "--depth", 1],
    ["check", "nim:1,2"],
    ["games"],
    ["match", "random", "--games", 2, "--threads", 1],
]
REQUESTS = [
    ("position", {"moves": LOST, "side": "X"}),
    ("position", {"game": "achi", "moves": "b2"}),
    ("position", {"game": "vanishing", "moves": "a1 b1 c1 b2 a2 a3 c3"}),
    ("position", {"game": "chess", "position": PROMOTING}),
    ("position", {"moves": "nonsense"}),
    ("move", {"moves": "a1", "seed": 1}),
    ("move", {"position": "XOX/O../XO."}),
    ("move", {"level": "easy", "seed": 1}),
    ("solve", {"moves": "a1 b1"}),
    ("solve", {"game": "kalah:3x3", "time": 10}),
    ("review", {"moves": LOST}),
    ("review", {}),
    ("tree", {"position": "XOX/O../XO.", "prune": True}),
    ("tree", {"game": "sticks", "position": "left=4", "prune": True}),
    ("edit", {"edits": [{"brush": "X", "row": 1, "column": 1}]}),
    ("edit", {"edits": [{"brush": "X"}]}),
]


def fields_of(path, value):
    """The path of each field, with the kind of value that it holds."""
    if isinstance(value, dict):
        for name, part in value.items():
            name = "PLAYER" if path.endswith(BY_PLAYER) and name != "draw" else name
            yield from fields_of(f"{path}.{name}", part)
    elif isinstance(value, list):
        for part in value:
            yield from fields_of(f"{path}[]", part)
    else:
        yield path, KINDS[type(value)]


def replies(cli, folder):
    wrong_rule = FAST_CS50 + "\ndef utility(board): return 0\n"
    bots = {"hasty": (PROJECT / "examples/hasty_bot.py").read_text(), "wrong_rule": wrong_rule}
    bots |= {"first": "def move(position): return position.moves()[0]"}
    bots |= {"crash": "def move(position): return 1 / 0"}
    bots |= {"whole": python("poor")}
    for name, text in bots.items():
        (folder / f"{name}.py").write_text(text)
    for command in [*COMMANDS, ["audit", folder]]:
        for record in json_lines(cli(*command, "--json", stdin="XOX/O../XO.\nXXX\n").out):
            yield f"{command[0]} --json ", record
    with serving("tictactoe", PROJECT / "examples/sticks.py") as server:
        yield "/api/games ", json.loads(server.request("GET", "/api/games").text)
        for route, fields in REQUESTS:
            yield f"/api/{route} ", server.post(route, **fields).json


def test_the_fields_of_every_reply_are_pinned(cli, tmp_path):
    kinds = {}
    for source, reply in replies(cli, tmp_path):
        for path, kind in fields_of(source, reply):
            kinds.setdefault(path, set()).add(kind)
    lines = [
        f"{path}: {' or '.join(sorted(kinds[path] - {'null'})) or 'null'}"
        for path in kinds
        if not any(other.startswith((f"{path}.", f"{path}[")) for other in kinds)
    ]
    assert sorted(lines) == (PROJECT / "tests/replies.txt").read_text().splitlines()
