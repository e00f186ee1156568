"""OpenSpiel's games through our commands, and our values against its own solvers."""

from random import Random

import pytest

from unbeatable import Engine, InputError, check_game, load_game, solve
from unbeatable.engine.chance import awaits_throw, thrown

pyspiel = pytest.importorskip("pyspiel", reason="OpenSpiel is not installed")

GAMES = ["amazons", "antichess", "backgammon", "breakthrough", "checkers", "chess", "clobber"]
GAMES += ["connect_four", "dots_and_boxes", "einstein_wurfelt_nicht", "go(board_size=5)", "hive"]
GAMES += ["havannah(board_size=3)", "hex(board_size=4)", "lines_of_action", "mancala", "nim"]
GAMES += ["mnk(m=4,n=4,k=3)", "nine_mens_morris", "othello", "oware", "pentago", "tic_tac_toe"]
GAMES += ["pig(winscore=10)", "quoridor(board_size=5)", "twixt(board_size=6)", "y(board_size=4)"]
GAMES += ["ultimate_tic_tac_toe"]


@pytest.mark.parametrize("spec", GAMES)
def test_a_game_passes_the_check_and_is_played_to_its_end(spec):
    position, random = load_game(f"openspiel:{spec}"), Random(0)
    check_game(position, time=0.05)
    engine, state = Engine(time=0.02), pyspiel.load_game(spec).new_initial_state()
    while position.outcome() is None:
        if awaits_throw(position):
            move = thrown(position, random)
        else:
            is_early = len(state.history()) < 4
            move = engine.choose(position) if is_early else random.choice(position.moves())
        position = position.play(move)
        state.apply_action(move)
    assert (state.is_terminal(), state.returns()[0]) == (True, position.outcome())


@pytest.mark.parametrize(
    "spec",
    [
        "tic_tac_toe",
        "hex(board_size=3)",
        "y(board_size=3)",
        "nim(pile_sizes=1;2;3)",
        "clobber(rows=3,columns=3)",
        "dots_and_boxes(num_rows=1,num_cols=2)",
        "havannah(board_size=2)",
        "breakthrough(rows=4,columns=2)",
    ],
)
def test_values_agree_with_its_alpha_beta(spec):
    from open_spiel.python.algorithms.minimax import alpha_beta_search

    game, position, random = pyspiel.load_game(spec), load_game(f"openspiel:{spec}"), Random(0)
    while position.outcome() is None:
        value, _ = alpha_beta_search(game, position.state.clone(), maximum_depth=99)
        assert solve(position).outcome == ["draw", "win", "loss"][int(value)]
        position = position.play(random.choice(position.moves()))


def test_an_expected_score_agrees_with_its_expectiminimax():
    from open_spiel.python.algorithms.minimax import expectiminimax

    start = load_game("openspiel:pig(winscore=4,horizon=6,diceoutcomes=3)")
    result = solve(start)
    value, _ = expectiminimax(start.state.clone(), 99, None, 0)
    assert (result.score, result.exact) == (pytest.approx(value), True)


def test_two_states_with_one_text_are_kept_apart():
    start = load_game("openspiel:pig(horizon=6)")
    later = start.after(1, 1)
    assert str(later.state) == str(start.state)
    assert later.key() != start.key()


@pytest.mark.parametrize(
    ("spec", "words"),
    [
        ("kuhn_poker", "hides information"),
        ("matrix_rps", "don't move in turn"),
        ("pig(players=3)", "not 2 players"),
        ("nonesuch", "no game"),
        ("hex(size=3)", "refuses"),
    ],
)
def test_another_kind_of_game_is_refused_with_the_reason(spec, words):
    with pytest.raises(InputError, match=words):
        load_game(f"openspiel:{spec}")
