import re
from dataclasses import dataclass, replace
from random import Random

import pytest

from tests.support import PROJECT, judge, judge_move, reachable
from unbeatable import Game, TicTacToe, explain, load_game


def told(game, position, **options):
    return explain(load_game(game).read_position(position), **options).sentences


@pytest.mark.parametrize(
    ("game", "position", "sentence"),
    [
        ("tictactoe", "XOX/O../XO.", "X plays b2 (node 1.0), which wins now."),
        ("tictactoe", "XOX/O../XO.", "The moves c2 and c3 lose in 2 plies: O answers b2."),
        ("tictactoe", "O../XXO/.X.", "It blocks X, who threatened to win with b1."),
        ("tictactoe", "O../XXO/.X.", "The move is forced: every other one loses."),
        ("tictactoe", ".../XOO/.X.", "It is the only move that wins."),
        ("tictactoe", ".X./.O./OXX", "O plays c1 (node 1.1), which wins now."),
        ("tictactoe", "XOX/OXX/O.O", "The move is forced: there is no other legal move."),
        ("tictactoe", "XX./OX./..O", "Every move loses, and none holds out longer."),
        ("tictactoe", "XXX/OO./...", "The game is over: X has won."),
        ("tictactoe", "XOX/XOO/OXX", "The game is over: a draw."),
        ("achi", "XX./O../... O", "It blocks X, who threatened to win with c1."),
        ("kalah:3x2", "2,2,2/2,2,2", "The move 1 loses by 8 in 6 plies: North answers 2."),
    ],
)
def test_what_is_said(game, position, sentence):
    assert sentence in told(game, position)


@pytest.mark.parametrize(
    ("game", "position"),
    [
        ("nim", "1,2"),
        ("nim", "1,1,1"),
        ("kalah:3x3", "0,1,0+12/1,0,2+2 North"),
        (f"{PROJECT}/examples/sticks.py", "left=5"),
    ],
)
def test_having_to_move_or_ending_the_game_is_no_fork_and_no_block(game, position):
    assert not re.search("forks|blocks|threatens", " ".join(told(game, position)))


def wins_at_once(position, side):
    passed = replace(position, turn=side)
    return {passed.notation(m) for m in passed.moves() if passed.play(m).outcome() == side}


@pytest.mark.parametrize("options", [{"depth": 1}, {"depth": 3, "prune": True}], ids=str)
def test_every_claim_about_tic_tac_toe_is_true(options):
    unfinished = [each for each in reachable(TicTacToe()) if each.outcome() is None]
    for root in Random(4).sample(unfinished, 400):
        tree = explain(root, **options)
        text, after, best = " ".join(tree.sentences), root.play(tree.move), judge(root)
        assert ("wins now" in text) == (best == (1, 1))
        if best != (1, 1):
            threats = wins_at_once(root, -root.turn) if len(root.moves()) > 1 else set()
            assert ("blocks" in text) == (threats == {root.notation(tree.move)})
            assert ("forks" in text) == (best == (1, 3) and len(wins_at_once(after, root.turn)) > 1)
        worse = {root.notation(m) for m in root.moves() if judge_move(root, m)[0] < best[0]}
        for names, verb, reply in re.findall(
            r"The moves? (.*?) (only|los|draw|also|is|are)(.*?)\.", text
        ):
            for name in re.findall(r"[abc]\d", names):
                value = judge_move(root, root.read_move(name))
                assert verb != "los" or value[0] == -1
                assert verb != "only" or value[0] == 0 < best[0]
                assert "just as good" not in reply or value == best
                if verb in ("los", "only", "draw") and "answers" in reply:
                    punished = -judge_move(root.after(name), root.read_move(reply[-2:]))[0]
                    assert punished <= (-1 if verb == "los" else 0)
                    worse.discard(name)
        assert options.get("prune") or not worse


def test_two_threats_that_one_reply_stops_are_no_fork():
    @dataclass(frozen=True)
    class Aim(Game):
        at: str = "start"

        def moves(self):
            if self.at == "aim":
                return ["p", "q"] if self.turn > 0 else ["idle", "guard"]
            return {"start": ["aim"], "idle": ["p", "q"], "guard": ["r"]}[self.at]

        def play(self, move):
            return replace(self, at=move, turn=self.turn.other)

        def outcome(self):
            return 1 if self.at in ("p", "q", "r") else None

    assert explain(Aim()).sentences[1] == "It threatens to win with p or q."
