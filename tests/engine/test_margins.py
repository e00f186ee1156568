"""A game that sets no max_score gets its true margin, distance and best move."""

from dataclasses import dataclass, replace
from random import Random

import pytest

from tests.graphs import judge_all, move_value
from tests.support import PROJECT, SAMPLES, json_lines, outcome_name
from unbeatable import Engine, Game, Player, explain, load_game, solve
from unbeatable.compiler import switching
from unbeatable.compiler.switching import load, lower
from unbeatable.engine.result import best_move_of
from unbeatable.games.user.margins import may_have_margins

BANK = str(SAMPLES / "games/bank.py")


@dataclass(frozen=True)
class Rooms(Game):
    """Any game at all. A room is its side to move, its outcome, and the rooms after it."""

    rooms: tuple
    at: int = 0

    def moves(self):
        return self.rooms[self.at][2]

    def play(self, at):
        return replace(self, at=at, turn=Player(self.rooms[at][0]))

    def outcome(self):
        return self.rooms[self.at][1]


def random_rooms(seed):
    """Return each position of a game in which few ends have a margin."""
    random, rooms = Random(seed), []
    size = random.randint(5, 40)
    for at in range(size):
        later = range(0 if seed % 3 == 0 else at + 1, size)
        is_over = at == size - 1 or (at and random.random() < 0.25)
        outcome = random.choice([1, -1, 1, -1, 0, 1, -1, 3, -2]) if is_over else None
        moves = () if is_over else tuple({random.choice(later): 0 for _ in range(3)})
        rooms.append((random.choice([1, -1]), outcome, moves))
    return [Rooms(tuple(rooms)).play(at) for at in range(size)]


@pytest.fixture
def _unsampled(monkeypatch):
    """Keeps the solver from meeting a margin by luck, in the random games that it plays first."""
    monkeypatch.setattr("unbeatable.engine.solver.spot_check", lambda *_: None)


@pytest.mark.usefixtures("_unsampled")
@pytest.mark.parametrize("backend", ["python", pytest.param("compiled", marks=pytest.mark.slow)])
def test_random_games_agree_with_brute_force(backend, monkeypatch):
    if backend == "compiled":
        monkeypatch.setattr(switching, "PATIENCE", 0)
        load(Rooms(()), *lower(Rooms(())))
    else:
        monkeypatch.setattr(switching.Compiler, "is_ready", lambda *_: False)
    backends = set()
    for seed in range(300 if backend == "python" else 60):
        start, *_ = positions = random_rooms(seed)
        values = judge_all(positions)
        score, plies = values[start]
        result = solve(start, all_moves=seed % 2 == 0, threads=1, memory=8)
        backends.add(result.backend)
        assert (result.outcome, result.plies) == (outcome_name(score), plies), seed
        assert result.score == score or (result.score is None and abs(score) <= 1), seed
        position = start
        for move in result.line:
            assert move_value(position, move, values) == values[position], seed
            position = position.play(move)
        for each in result.moves or ():
            true, distance = move_value(start, each.move, values)
            assert (each.outcome, each.plies) == (outcome_name(true), distance), seed
        for move in Engine(time=None, threads=1, memory=8).choices(start):
            assert move_value(start, move, values) == values[start], seed
    assert backend in backends


def test_a_larger_win_beats_a_sooner_one(cli, tmp_path):
    for more in [], ["--book", tmp_path / "bank.db", "--threads", 1]:
        (result,) = json_lines(cli("solve", "-g", BANK, "--json", *more).out)
        assert (result["best"], result["score"], result["plies"]) == ("on", 5, 12)
    assert Engine().choices(load_game(BANK)) == ["on"]
    assert explain(load_game(BANK), depth=1).value == 5


@pytest.mark.usefixtures("_unsampled")
def test_the_outcome_alone_needs_no_proof_about_margins():
    result = solve(load_game(BANK), weak=True)
    assert (result.outcome, result.nodes) == ("win", 1)


@pytest.mark.usefixtures("_unsampled")
def test_a_distance_is_not_claimed_before_a_margin_is_ruled_out():
    result = solve(load_game(BANK), depth=1, all_moves=True)
    assert (result.outcome, result.plies, result.stopped_by) == ("win", None, "depth")
    assert best_move_of(result) == "Best move so far: cash."


@pytest.mark.usefixtures("_unsampled")
def test_a_tree_claims_no_distance_before_a_margin_is_ruled_out():
    @dataclass(frozen=True)
    class Cash(Game):
        """MAX may cash in for 1 on its second move, or play on for too long and win by 5."""

        line: tuple = ()

        def moves(self):
            return {0: ["a"], 1: ["b"], 2: ["cash", "on"]}.get(len(self.line), ["l", "r"])

        def play(self, move):
            return replace(self, line=(*self.line, move), turn=self.turn.other)

        def outcome(self):
            return 1 if "cash" in self.line else 5 if len(self.line) > 120 else None

    tree = explain(Cash(), depth=1, time=0.2)
    assert tree.value > 0
    assert [node.plies for node in tree.nodes] == [None, None]


def test_a_range_of_scores_may_show_a_margin_first():
    class Ranged(type(load_game(BANK))):
        def score_range(self):
            return (1, 5) if self.left == 12 else (5, 5)

    assert solve(Ranged()).score == 5


OUTCOME = """
from dataclasses import dataclass, replace
from functools import cache
from unbeatable import Game, Player

WIN, PRIZE, SIDES, MEMO = 1, (1, -1, 5), {{"X": 1, "O": -1}}, {{0: 0}}

@cache
def same(value):
    return value

def remember(key, value):
    MEMO[key] = value

@dataclass(frozen=True)
class Pile(Game):
    left: int = 3

    def moves(self):
        return [1]

    def play(self, take):
        return replace(self, left=self.left - take, turn=self.turn.other)

    @property
    def last(self):
        return self.turn.other

    def outcome(self):
        {}
"""


@pytest.mark.parametrize(
    ("code", "is_in_doubt"),
    [
        ("return None if self.left else -self.turn", False),
        ("return self.left > 0 and Player.MIN or 0", False),
        ("return same(self.last) * WIN", False),
        ("return SIDES.get(self.left) or {'X': 1, '.': None}[self.left]", False),
        ("return (self.left > 0) - (self.left < 0)", False),
        ("return Player(self.left).value", False),
        ("for side in Player:\n            return int(side)", False),
        (
            "won = None\n        if self.left:\n            won = self.turn\n        return won",
            False,
        ),
        ("return self.left", True),
        ("return 2 * self.turn", True),
        ("return self.turn + self.turn", True),
        ("return PRIZE[self.left]", True),
        ("return SIDES.get(self.left, 7)", True),
        ("return MEMO[self.left]", True),
        ("return same(self.left)", True),
        ("return same(value=5)", True),
        ("won = 1\n        won += 1\n        return won", True),
        ("won = 1\n        won, _ = 4, 0\n        return won", True),
        ("for side in {5: 1}:\n            return side", True),
        ("self = PRIZE\n        return self.turn", True),
    ],
)
def test_the_source_may_show_that_there_is_no_margin(code, is_in_doubt, tmp_path):
    (file := tmp_path / "pile.py").write_text(OUTCOME.format(code))
    assert may_have_margins(load_game(str(file))) is is_in_doubt


@pytest.mark.parametrize(
    "maker", ["Ending", "PHASES[take]", "HELD.kind", "globals()['Ending']", "imported()"]
)
def test_another_class_that_play_returns_counts_too(maker, tmp_path):
    text = OUTCOME.format("return None").replace("replace(self, left=", f"{maker}(left=")
    text += "class Ending(Pile):\n    def outcome(self):\n        return 9\nPHASES = {1: Ending}\n"
    text += "HELD = __import__('types').SimpleNamespace(kind=Ending)\n"
    text += "def imported():\n    from elsewhere import Other\n    return Other\n"
    (file := tmp_path / "pile.py").write_text(text)
    assert may_have_margins(load_game(f"{file}:Pile"))


@pytest.mark.parametrize("name", ["sticks", "drop_three", "odd_coin"])
def test_the_examples_need_no_proof_about_margins(name):
    assert not may_have_margins(load_game(str(PROJECT / f"examples/{name}.py")))
