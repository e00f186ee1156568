"""Every command in every game: it works, or says why it can't."""

from importlib.util import find_spec

import click
import pytest

from tests.support import PROJECT, json_lines
from unbeatable import ChanceGame, load_game
from unbeatable.audits import limits
from unbeatable.cli.main import program
from unbeatable.engine.chance import awaits_throw
from unbeatable.engine.game import write_position
from unbeatable.games.registry import FAMILIES

BUILT_IN = [family.example if family.needs_sizes else name for name, family in FAMILIES.items()]
OWN = [str(PROJECT / f"examples/{name}.py") for name in ("sticks", "drop_three", "odd_coin")]
OWN += [str(PROJECT / "examples/patent_race.py"), *["openspiel:nim"] * bool(find_spec("pyspiel"))]

every_game = pytest.mark.parametrize("game", BUILT_IN + OWN, ids=lambda name: name.split("/")[-1])


@every_game
def test_the_commands_agree_on_a_position(cli, game):
    def record(command, *options):
        run = cli(command, "-g", game, *options, "--json")
        assert (run.code, run.err) == (0, "")
        return json_lines(run.out)[0]

    start = load_game(game)
    move = next(iter(start.moves()))
    position, moves = start.play(move), ["--moves", start.notation(move)]
    if awaits_throw(position):
        position, moves = position.play(4), ["--moves", f"{moves[1]} 4"]
    legal = list(map(position.notation, position.moves()))
    written = write_position(position)
    for where in moves, [str(position)]:
        solved, tree, count = (
            record(c, *where, "--depth", 1, "--time", 0.2) for c in ("solve", "explain", "count")
        )
        assert solved["position"] == tree["position"] == count["position"] == written
        assert solved["best"] in legal
        assert count["tree_nodes"] == len(tree["nodes"]) == 1 + len(legal)

    assert cli("bot", "-g", game, "--depth", 1, stdin=written).out.strip() in legal
    played = cli("play", game, "--position", position, "--depth", 1, stdin=f"hint\n{legal[0]}\n")
    assert played.code == 0
    assert "Hint: " in played.out
    assert "Try again" not in played.out
    assert record("check", "--time", 0.1)["positions"] > 0
    assert record("games")["rules"]
    assert record("match", "random", "--games", 2)["games"] == 2
    uci = cli("uci", "-g", game, stdin="isready")
    assert (uci.out == "readyok\n") == (game == "chess") != ("for chess only" in uci.err)


LONG = [pytest.mark.slow, pytest.mark.sweep]


@pytest.mark.parametrize(
    "game",
    [
        pytest.param(
            name, marks=LONG if name in ("chess", "gomoku", "kalah", "mancala", "ultimate") else ()
        )
        for name in BUILT_IN + OWN
    ],
    ids=lambda name: name.split("/")[-1],
)
def test_an_audit_ends_in_a_verdict_in_every_game(cli, game, tmp_path, monkeypatch):
    monkeypatch.setattr("unbeatable.audits.puzzles._MOST_GAMES", 2)
    if game in ("mnk:5x5x4", "connect4", "kalah"):
        monkeypatch.setattr(limits, "SOLVING_SECONDS", 0.0005)
    (bot := tmp_path / "bot.py").write_text("def move(position): return [*position.moves()][0]")
    run = cli("audit", bot, "-g", game, "--total-time", 0.5, "--json")
    if "without chance" not in run.err or not isinstance(load_game(game), ChanceGame):
        assert json_lines(run.out)[0]["verdict"] in ("beatable", "unproven", "unbeatable")


def test_an_option_takes_the_same_kind_of_value_in_every_command():
    context, kinds = click.Context(program), {}
    for name in program.list_commands(context):
        for option in program.get_command(context, name).params:
            for flag in option.opts if isinstance(option, click.Option) else ():
                kinds.setdefault(flag, set()).add((option.type.name, option.is_flag))
    assert [flag for flag, found in kinds.items() if len(found) > 1] == []


@pytest.mark.parametrize("option", ["--time", "--depth", "--memory", "--threads"])
def test_a_bad_limit_is_refused_in_the_same_words_everywhere(cli, option):
    context, errors = click.Context(program), set()
    for name in program.list_commands(context):
        if any(option in each.opts for each in program.get_command(context, name).params):
            run = cli(name, *[OWN[0]] * (name in ("audit", "book")), option, 0)
            assert run.code == 2
            errors.add(run.err)
    assert len(errors) == 1


@pytest.mark.parametrize("command", ["solve", "explain", "count", "check", "games"])
def test_what_a_game_prints_stays_out_of_the_results(cli, command, tmp_path):
    source = "import examples.sticks as s\nprint('loud')\nclass Loud(s.Sticks):\n"
    (tmp_path / "loud.py").write_text(source + "    def moves(self): return print('loud') or [1]")
    run = cli(command, "-g", tmp_path / "loud.py", "--json")
    assert len(json_lines(run.out)) == 1
    assert "loud" in run.err


@pytest.mark.parametrize("name", ["mnk", "Kalah"])
def test_a_family_of_games_has_its_rules(cli, name):
    run = cli("games", name)
    assert run.code == 0
    assert run.out.lower().startswith(name.lower())
