"""Games with chance: the exact solver against judges that share none of its method."""

from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from random import Random

import numpy as np
import pytest

from tests.support import PROJECT, json_lines, truth_rows
from unbeatable import (
    ChanceGame,
    Engine,
    GameError,
    InputError,
    Player,
    check_game,
    expectiminimax,
    explain,
    load_game,
    minimax,
    solve,
)
from unbeatable.engine.search import value_iteration

RACE = str(PROJECT / "examples/patent_race.py")


@dataclass(frozen=True)
class Graph(ChanceGame):
    """Each node is a final score, or a player with its children and any probabilities."""

    nodes: tuple
    at: int = 0
    max_score = 3

    def moves(self):
        return self.nodes[self.at][1]

    def chances(self):
        _, children, odds = self.nodes[self.at]
        return list(zip(children, odds, strict=False))

    def play(self, to):
        is_final = isinstance(self.nodes[to], int)
        return replace(self, at=to, turn=self.turn if is_final else self.nodes[to][0])

    def outcome(self):
        return self.nodes[self.at] if isinstance(self.nodes[self.at], int) else None


def random_graph(seed, has_cycles):
    random, nodes = Random(seed), []
    inner = random.randint(2, 7)
    for at in range(inner):
        children = random.sample(range(0 if has_cycles else at + 1, inner + 3), 2)
        share = random.choice([0.1, 0.25, 0.5])
        odds = (share, 1 - share) if random.random() < 0.4 else ()
        nodes.append((random.choice(list(Player)), tuple(children), odds))
    nodes += [random.randint(-3, 3) for _ in range(3)]
    return Graph(tuple(nodes), turn=nodes[0][0])


def payoff(nodes, choices):
    """MAX's expected score when each node's move is fixed. Endless play scores nothing."""
    step = np.zeros((len(nodes), len(nodes)))
    for at, node in enumerate(nodes):
        if isinstance(node, int):
            step[at, at] = 1
        elif at in choices:
            step[at, choices[at]] = 1
        else:
            step[at, list(node[1])] = node[2]
    scores = [node if isinstance(node, int) else 0 for node in nodes]
    return np.linalg.matrix_power(step, 2**20)[0] @ scores


def strategies(nodes, player):
    own = [at for at, n in enumerate(nodes) if not isinstance(n, int) and n[0] == player]
    own = [at for at in own if not nodes[at][2]]
    return [dict(zip(own, moves, strict=True)) for moves in product(*(nodes[at][1] for at in own))]


def by_every_strategy(nodes):
    replies = strategies(nodes, Player.MIN)
    return max(
        min(payoff(nodes, ours | theirs) for theirs in replies)
        for ours in strategies(nodes, Player.MAX)
    )


@pytest.mark.parametrize("is_compiled", [False, True])
def test_games_with_cycles_agree_with_a_trial_of_every_strategy(is_compiled, monkeypatch):
    monkeypatch.setattr(value_iteration, "_MANY_EDGES", 0 if is_compiled else 10**9)
    for seed in range(150):
        game = random_graph(seed, has_cycles=True)
        result = solve(game)
        assert (result.outcome, result.exact) == ("chance", True)
        assert result.score * game.turn == pytest.approx(by_every_strategy(game.nodes), abs=1e-8)


def test_the_engines_moves_get_the_score_and_do_not_just_go_round():
    for seed in range(150):
        game, engine = random_graph(seed, has_cycles=True), Engine(time=None)
        ours = {at: engine.choose(game.play(at)) for at in strategies(game.nodes, Player.MAX)[0]}
        replies = strategies(game.nodes, Player.MIN)
        worst = min(payoff(game.nodes, ours | theirs) for theirs in replies)
        assert worst == pytest.approx(by_every_strategy(game.nodes), abs=1e-8), seed


def test_a_move_that_rounding_leaves_unknown_is_not_taken_for_0():
    wide = type("Wide", (Graph,), {"max_score": 50_000})
    gamble = Player.MAX, (2, 3, 4), (0.9993, 0.00056, 0.00014)
    result = solve(wide(((Player.MAX, (2, 1), ()), -5, gamble, -50_000, 50_000)), all_moves=True)
    assert result.score == -5
    assert result.move == 1
    assert result.moves[0].score != 0


def test_probabilities_that_are_a_little_out_cost_no_digit():
    thirds = Graph(((Player.MAX, (1, 1, 1), (0.3333333333,) * 3), 3))
    assert solve(thirds).score == 3


def test_two_slips_in_writing_a_throw_are_noticed(cli, tmp_path):
    source = Path(RACE).read_text()
    (tmp_path / "a.py").write_text(source.replace("ChanceGame", "Game"))
    assert "inherit ChanceGame" in cli("solve", "-g", tmp_path / "a.py").err
    (tmp_path / "b.py").write_text(source.replace('project="", months', "months"))
    assert "no player moves after a throw" in cli("check", tmp_path / "b.py").out


def test_games_that_end_agree_with_the_textbook():
    for game in [load_game(RACE), *(random_graph(seed, has_cycles=False) for seed in range(60))]:
        score = pytest.approx(expectiminimax(game) * game.turn)
        for result in solve(game), solve(game, depth=20):
            assert (result.score, result.exact) == (score, True)
        assert explain(game, depth=2).value == score


@pytest.mark.parametrize("row", [0, 1])
def test_pig_has_its_published_chances(row):
    name, chance = truth_rows("pig.tsv")[row]
    assert (1 + solve(load_game(name)).score) / 2 == pytest.approx(float(chance), abs=1e-8)


@pytest.mark.parametrize("limit", [{"depth": 3}, {"time": 0.05}, {"memory": 1}])
def test_an_estimate_is_never_called_exact(limit):
    result = solve(load_game("pig"), **limit)
    assert (result.exact, result.stopped_by) == (False, *limit)
    assert result.move in ("roll", "hold")


@pytest.mark.parametrize(
    ("odds", "words"),
    [((0.5, 0.4), "add up to 0.9"), ((1.5, -0.5), "negative"), ((0.5, float("nan")), "add up")],
)
@pytest.mark.parametrize("work", [solve, check_game, explain, expectiminimax])
def test_bad_probabilities_name_the_position(work, odds, words):
    with pytest.raises(GameError, match=f"at=0.*{words}"):
        work(Graph(((Player.MAX, (1, 2), odds), 1, -1)))


def test_what_rests_on_forced_wins_says_why_it_cannot_take_chance(cli, tmp_path):
    with pytest.raises(InputError, match="expectiminimax"):
        minimax(load_game(RACE))
    for command in ["book", tmp_path / "a.db"], ["solve", "--strategy", tmp_path / "a.json"]:
        run = cli(*command, "-g", "pig:10")
        assert run.code == 2
        assert "without chance" in run.err
    assert "drop --prune" in cli("explain", "-g", "pig:10", "--prune").err


def test_the_json_and_a_game_in_the_terminal(cli):
    (record,) = json_lines(cli("solve", "-g", "pig:10", "--all", "--json").out)
    assert (record["outcome"], record["exact"], record["best"]) == ("chance", True, "roll")
    assert [move["score"] for move in record["moves"]] == [record["score"], -record["score"]]
    games = [cli("play", "pig:10", "--players", 0, "--seed", 3).out for _ in range(2)]
    assert games[0] == games[1]
    assert "The throw is" in games[0]
    assert "wins" in games[0]
