from xml.etree import ElementTree

import pytest

from tests.support import PROJECT, json_lines


def matched(cli, *arguments, threads=1):
    # Windows has no sandbox, and would warn of that.
    run = cli("match", *arguments, "--seed", 1, "--threads", threads, "--json", "--trust")
    assert (run.code, run.err) == (0, "")
    return json_lines(run.out)[0]


def test_random_players_have_the_true_chances_within_their_intervals(cli):
    record = matched(cli, "random", "--games", 3_000)
    truth = {"first_wins": 0.585, "draws": 0.127, "second_wins": 0.288}
    for name, share in truth.items():
        low, high = record["intervals"][name]
        assert share - 0.05 < low < share < high < share + 0.05
    assert record["interval"][0] < 0.585 + 0.127 / 2 < record["interval"][1]
    assert sum(record[name] for name in truth) == record["games"] == 3_000
    assert record["a_wins"] + record["b_wins"] + record["draws"] == 3_000
    assert (len(record["first_moves"]), record["first_moves"][0]["move"]) == (9, "b2")


def test_the_wins_go_to_the_player_whichever_side_it_has(cli):
    record = matched(cli, "random", "unbeatable", "--games", 40)
    assert record["a_wins"] == 0
    assert record["first_wins"] > 0
    assert record["second_wins"] > 0


def test_a_seed_repeats_a_match_of_a_users_game_on_any_number_of_cores(cli):
    match = "mcts", "easy", "-g", PROJECT / "examples/patent_race.py", "--games", 6
    assert matched(cli, *match) == matched(cli, *match, threads=2)


def test_a_bot_plays_a_users_game_on_two_cores(cli, tmp_path):
    (bot := tmp_path / "bot.py").write_text("def move(position): return position.moves()[0]")
    game = "-g", PROJECT / "examples/sticks.py"
    record = matched(cli, bot, "unbeatable", *game, "--games", 4, threads=2)
    assert (record["b_wins"], record["forfeits"]) == (4, [])


def test_a_bot_that_fails_forfeits_that_game(cli, tmp_path):
    (bot := tmp_path / "bot.py").write_text(
        "def move(position):\n"
        "    moves = list(position.moves())\n"
        "    return moves[1 // (len(moves) % 2) - 1] if len(moves) < 7 else moves[0]\n"
    )
    record = matched(cli, bot, "random", "--games", 2)
    (forfeit,) = record["forfeits"]
    assert forfeit["player"] == "a"
    assert forfeit["games"] == 1
    assert "ZeroDivisionError" in forfeit["cause"]
    assert record["b_wins"] >= 1


def test_a_users_text_stays_text_in_the_chart(cli, tmp_path):
    game = f"{PROJECT / 'tests/web/odd_games.py'}:Markup"
    run = cli("match", "random", "-g", game, "--games", 4, "--threads", 1, "-o", tmp_path / "a.svg")
    chart = ElementTree.parse(tmp_path / "a.svg")
    assert (run.code, [each for each in chart.iter() if each.tag.endswith(("img", "}b"))]) == (
        0,
        [],
    )
    assert "<" in "".join(chart.getroot().itertext())


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--games", 0], "from 1 to 1,000,000"),
        (["--games", 10**7], "from 1 to 1,000,000"),
        (["hard"], "easy, medium, unbeatable, random, mcts"),
        (["--position", "XXX/OO./..."], "over"),
    ],
)
def test_bad_input(cli, arguments, words):
    run = cli("match", *arguments)
    assert run.code == 2, run.err
    assert words in run.err, run.err


def test_a_game_that_is_quickly_solved_leads_with_the_proved_answer(cli):
    options = "match", "-g", PROJECT / "examples/sticks.py", "--games", 4, "--threads", 1
    assert cli(*options).out.startswith("With best play the first player wins in 11 plies.")
    solved = json_lines(cli(*options, "--json").out)[0]["solved"]
    assert (solved["outcome"], solved["plies"]) == ("win", 11)


def test_a_game_that_is_not_solved_gets_no_claim_about_best_play(cli):
    options = "match", "random", "-g", "chess", "--games", 1, "--json"
    assert json_lines(cli(*options).out)[0]["solved"] is None
