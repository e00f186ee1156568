import sys
from random import Random

import chess
import chess.engine
import pytest

from unbeatable import Player
from unbeatable.cli.uci_protocol import read_limits

MATE_IN_TWO = "7k/8/5K2/8/8/8/8/R7 w - - 0 1"


@pytest.fixture(scope="module")
def engine():
    command = [sys.executable, "-m", "unbeatable", "uci"]
    with chess.engine.SimpleEngine.popen_uci(command, timeout=60) as started:
        yield started


def test_a_whole_game_through_the_client(engine):
    board, random = chess.Board(), Random(0)
    engine.configure({"Hash": 8, "Move Overhead": 10})
    while not board.is_game_over():
        board.push(engine.play(board, chess.engine.Limit(depth=3)).move)
        if not board.is_game_over():
            board.push(random.choice(list(board.legal_moves)))
    assert board.result() == "1-0"


@pytest.mark.parametrize(
    "limit",
    [
        {"time": 0.05},
        {"nodes": 1},
        {"white_clock": 0.001},
        {"white_clock": 1, "remaining_moves": 1},
    ],
)
def test_every_limit_gives_a_legal_move(engine, limit):
    assert engine.play(chess.Board(), chess.engine.Limit(**limit)).move in chess.Board().legal_moves


def test_mates_are_scored_for_either_side(engine):
    board = chess.Board(MATE_IN_TWO)
    found = engine.analyse(board, chess.engine.Limit(mate=2))
    assert found["score"].relative.mate() == 2
    board.push(found["pv"][0])
    assert engine.analyse(board, chess.engine.Limit(depth=3))["score"].relative.mate() == -1


def test_an_infinite_search_goes_on_until_it_is_stopped(engine):
    allowed = [chess.Move.from_uci("a2a3"), chess.Move.from_uci("h2h4")]
    with engine.analysis(chess.Board(), root_moves=allowed) as analysis:
        next(info for info in analysis if info.get("depth") == 3)
    assert analysis.wait().move in allowed


def answers(cli, *commands):
    code, out, err = cli("uci", stdin="\n".join(commands))
    assert (code, err) == (0, "")
    return [line for line in out.splitlines() if not line.startswith("info depth")]


def test_a_finished_infinite_search_still_waits_and_answers_isready(cli):
    said = answers(
        cli, f"position fen {MATE_IN_TWO}", "go infinite", "isready", "stop", "quit", "uci"
    )
    assert [line.split()[0] for line in said] == ["readyok", "bestmove"]


def test_play_goes_on_past_a_draw_that_nobody_claimed(cli):
    moves = "g1f3 g8f6 f3g1 f6g8 " * 3
    (said,) = answers(cli, f"position startpos moves {moves}", "go depth 2")
    assert chess.Board().is_legal(chess.Move.from_uci(said.split()[1]))


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("position fen 8/8 w", "8 ranks"),
        ("position startpos moves e2e5", "not a legal move"),
        ("go depth x", "depth needs a whole number"),
        ("setoption name Hash value 0", "from 1 to 4096"),
        ("setoption name Style value wild", "no option 'style'"),
        ("dance", "no command 'dance'"),
    ],
)
def test_a_bad_command_is_explained_and_the_dialogue_goes_on(cli, command, cause):
    first, *rest = answers(cli, command, "joho isready")
    assert first.startswith("info string error:")
    assert cause in first
    assert "readyok" in rest


def test_an_illegal_move_among_those_to_search_is_passed_over(cli):
    complaint, answer = answers(cli, "go depth 2 searchmoves e2e5 a2a3")
    assert "not a legal move" in complaint
    assert answer == "bestmove a2a3"


def test_a_second_search_waits_its_turn_and_the_gui_is_still_heard(cli):
    said = answers(cli, "go depth 90", "go depth 90", "isready", "stop", "quit")
    assert [line.split()[0] for line in said] == ["readyok", "bestmove", "bestmove"]


def test_a_null_move_and_a_very_long_game(cli):
    moves = "g1f3 g8f6 f3g1 f6g8 " * 1001 + "0000"
    assert answers(cli, f"position startpos moves {moves}", "go depth 1 searchmoves a7a6") == [
        "bestmove a7a6"
    ]


def test_no_move_is_given_in_a_bad_or_finished_position(cli):
    assert answers(cli, "position fen x", "go")[-1] == "bestmove (none)"
    assert answers(cli, "position fen R6k/8/6K1/8/8/8/8/8 b", "go depth 1") == ["bestmove (none)"]


@pytest.mark.parametrize("clock", ["btime {}", "btime {} binc 20", "btime {} movestogo 1"])
def test_the_clock_never_runs_out_if_each_move_takes_all_that_it_may(clock):
    left, lag = 5.0, 0.01
    for _ in range(80):
        words = f"wtime 999999 {clock.format(int(1000 * left))}".split()
        left -= read_limits(words, Player.MIN, 3 * lag).seconds + lag / 10
        assert left > 0
        left += 0.02 * ("binc" in clock)


@pytest.mark.parametrize(
    ("commands", "score"),
    [
        ("position startpos moves f2f3 e7e5 g2g4 d8h4\ngo depth 2", "score mate 0"),
        ("position fen 7k/5Q2/6K1/8/8/8/8/8 b\ngo depth 2", "score cp 0"),
        ("go nodes 1", "score cp "),
    ],
)
def test_every_search_gives_a_score(cli, commands, score):
    *_, info, best = cli("uci", stdin=commands).out.splitlines()
    assert score in info
    assert best.startswith("bestmove")
