"""Our chess against python-chess's own rules."""

from dataclasses import dataclass
from random import Random

import chess
import pytest

from tests.support import json_lines, truth_file
from unbeatable import Engine, InputError, load_game, solve

START = load_game("chess")


def random_games(count):
    """Each position as ours and as a board, in games that often repeat a move."""
    for seed in range(count):
        position, board, random = START, chess.Board(), Random(seed)
        while True:
            yield position, board
            if position.outcome() is not None:
                break
            move = random.choice(position.moves())
            if seed % 2 and board.ply() > 20 and random.random() < 0.5:
                back = chess.Move(board.move_stack[-2].to_square, board.move_stack[-2].from_square)
                move = back if board.is_legal(back) else move
            position = position.play(move)
            board.push(move)


def test_the_rules_and_the_fast_paths_agree_with_python_chess():
    for position, board in random_games(14):
        drawn = board.is_game_over() or board.is_repetition(3) or board.halfmove_clock >= 100
        mated = -position.turn if board.is_checkmate() else None
        assert position.outcome() == (mated or (0 if drawn else None))
        assert str(position) == board.fen()
        assert position.estimate() == START.read_position(board.fen()).estimate()
        assert position.estimate() == -START.read_position(board.mirror().fen()).estimate()

        legal, checks = set(board.legal_moves), set(position.checks())
        assert set(position.candidates()) == legal
        special = {m for m in legal if m.promotion or board.is_castling(m)}
        quiet = {move for move in legal - special if not board.is_capture(move)}
        assert checks & quiet == set(filter(board.gives_check, quiet))
        assert checks | set(position.forcing_moves()) <= legal


def test_the_third_repetition_is_a_draw():
    there_and_back = ["Nf3", "Nf6", "Ng1", "Ng8"]
    assert START.after(*there_and_back).outcome() is None
    assert str(solve(START.after(*there_and_back * 2))).endswith("draw by threefold repetition.")


def test_fifty_moves_end_the_game_unless_the_last_one_mates():
    position = START.read_position("7k/8/6K1/8/8/8/8/R7 w - - 99 80")
    assert (position.after("Ra8").outcome(), position.after("Ra7").outcome()) == (1, 0)


def test_a_mate_that_comes_after_fifty_moves_is_no_win():
    fen = "7k/8/5K2/8/8/8/8/R7 w - - {} 80"
    assert solve(START.read_position(fen.format(97)), depth=4).plies == 3
    assert solve(START.read_position(fen.format(98)), depth=4).outcome != "win"


def test_every_mate_in_one_or_two_at_its_distance(cli):
    lines = truth_file("chess/mates.epd").read_text().splitlines()
    mates = {line: chess.Board.from_epd(line)[1]["dm"] for line in lines}
    short = {line: moves for line, moves in mates.items() if moves <= 2}
    code, out, _ = cli("solve", "-g", "chess", "--file", "-", "--json", stdin="\n".join(short))
    assert code == 0
    for (line, moves), record in zip(short.items(), json_lines(out), strict=True):
        assert (record["outcome"], record["plies"]) == ("win", 2 * moves - 1)
        board = chess.Board.from_epd(line)[0]
        for move in record["line"]:
            board.push_uci(move)
        assert board.is_checkmate()


@pytest.mark.parametrize(
    ("fen", "best"),
    [
        ("q3k3/8/8/3N4/8/8/4P3/4K3 w - - 0 1", "Nc7+"),
        ("8/k1P5/8/K7/8/8/8/8 w - - 0 1", "c8=R"),
    ],
    ids=["a fork", "a queen would stalemate"],
)
def test_it_sees_simple_tactics(fen, best):
    position = START.read_position(fen)
    assert position.label(Engine(depth=4, time=None).choose(position)) == best


def test_a_proved_stalemate_is_not_preferred_to_a_lead():
    position = START.read_position("7k/5Q2/8/8/8/8/8/3K4 w")
    assert position.play(solve(position, depth=2).move).outcome() is None


def test_a_proved_draw_has_its_line_and_its_moves():
    result = solve(START.read_position("8/8/8/4k3/8/8/8/R3K3 w - - 97 80"), all_moves=True)
    assert (result.outcome, result.stopped_by) == ("draw", None)
    assert {each.outcome for each in result.moves} == {"draw"}
    assert result.position.after(*result.line).outcome() == 0


def test_castling_rights_may_be_in_any_order():
    assert START.read_position(str(START).replace("KQkq", "kKqQ")) == START


def test_quiescence_sees_the_recapture():
    position = START.read_position("4k3/8/4p3/3p4/8/8/8/3QK3 w - - 0 1")
    assert position.label(solve(position, depth=1).move) != "Qxd5"


@pytest.mark.parametrize("text", ["Nf3", "nf3", "g1f3", "G1-F3", "Ng1f3", "1.Nf3", "Nf3!?"])
def test_ways_to_type_a_move(text):
    assert START.notation(START.read_move(text)) == "g1f3"


@pytest.mark.parametrize(
    ("fen", "cause"),
    [
        ("hello", "not a FEN"),
        ("8/8/8 w", "8 ranks"),
        ("4k3/8/8/8/8/8/8/4K4 w", "rank 1 has 9 squares"),
        ("4k3/8/8/8/8/8/8/4X3 w", "rank 1 has 'X'"),
        ("4k3/8/8/8/8/8/8/4K3", "side to move is missing"),
        ("4k3/8/8/8/8/8/8/4K3 x", "w or b"),
        ("8/8/8/8/8/8/8/4K3 w", "Black has no king"),
        ("4k3/8/8/8/8/8/8/K3K3 w", "White has 2 kings"),
        ("4k2P/8/8/8/8/8/8/4K3 w", "last rank"),
        ("4k3/8/8/8/8/8/4R3/4K3 w", "not to move is in check"),
        ("4k3/8/8/8/8/8/8/4K3 w K", "castling right"),
        ("4k3/8/8/8/8/8/8/4K3 w - e6", "en passant"),
        ("4k3/8/8/8/8/8/8/4K3 w - - -1 1", "counters"),
    ],
)
def test_an_illegal_fen_is_refused_with_its_cause(fen, cause):
    with pytest.raises(InputError, match=cause):
        START.read_position(fen)


@pytest.mark.parametrize("command", ["solve -g chess", "play chess", "uci"])
def test_a_missing_python_chess_is_explained(cli, monkeypatch, command):
    monkeypatch.setattr("unbeatable.games.registry.find_spec", lambda name: None)
    code, _, err = cli(*command.split())
    assert code == 2
    assert "pip install chess" in err


def test_a_kings_move_onto_its_rook_is_not_taken_for_castling():
    position = load_game("chess").read_position("r3k2r/8/8/8/8/8/8/R3K2R w KQkq -")
    moves = map(chess.Move.from_uci, ["e1g1", "e1h1"])
    assert list(map(position.is_legal, moves)) == [True, False]


def test_a_search_skips_the_check_of_a_move_but_never_the_play_of_a_subclass():
    for position, _ in random_games(1):
        for move in position.moves():
            assert position._hook_play_legal(move) == position.play(move)

    played = []

    @dataclass(frozen=True)
    class Watched(type(START)):
        def play(self, move, /):
            played.append(move)
            return super().play(move)

    move = START.moves()[0]
    assert str(Watched()._hook_play_legal(move)) == str(START.play(move))
    assert played == [move]
