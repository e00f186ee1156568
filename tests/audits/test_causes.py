"""These tests check which likely cause an audit names for a bot with a known fault."""

import random
import re
from dataclasses import replace
from functools import cache

import pytest

from tests.support import judge, judge_move, sample_bot
from unbeatable import Player, TicTacToe, audit
from unbeatable.audits.causes.diagnosis import causes
from unbeatable.games.mnk import Misere


@cache
def best_moves(position):
    return [move for move in position.moves() if judge_move(position, move) == judge(position)]


def perfect(position):
    return best_moves(position)[0]


def worst(position):
    return min(position.moves(), key=lambda move: judge_move(position, move)[0])


# These faulty bots share no code with the models that they must be matched to.

ROWS = [(0, 1, 2), (3, 4, 5), (6, 7, 8)]
STRAIGHT = [*ROWS, *zip(*ROWS, strict=True)]
DIAGONALS = [(0, 4, 8), (2, 4, 6)]


def searcher(depth=9, lines=STRAIGHT + DIAGONALS, stops=False, full_first=False, helped=False):
    @cache
    def value(cells, mover, bot, left):
        if full_first and "." not in cells:
            return 0
        for a, b, c in lines:
            if cells[a] == cells[b] == cells[c] and (stops or cells[a] != "."):
                if cells[a] == ".":
                    break
                return 1 if cells[a] == bot else -1
        scores = [
            score(cells, at, mover, bot, left) for at in range(9) if left and cells[at] == "."
        ]
        return (max if mover == bot or helped else min)(scores, default=0)

    def score(cells, at, mover, bot, left):
        return value(cells[:at] + mover + cells[at + 1 :], "XO"[mover == "X"], bot, left - 1)

    def move(position):
        me = position.player_name(position.turn)
        return max(position.moves(), key=lambda at: score(position.cells, at, me, me, depth))

    return move


def blocks_first(position):
    for side in position.turn.other, position.turn:
        for move in position.moves():
            if replace(position, turn=side).play(move).outcome():
                return move
    return min(position.moves(), key=[4, 0, 8, 2, 6, 1, 7, 3, 5].index)


WRONG_SIDE, MISSES = "plays for the wrong side", "misses some wins"
DIAGNOSES = [
    (lambda p: perfect(replace(p, turn=Player.MAX)), WRONG_SIDE, "as O, searches as if"),
    (lambda p: perfect(Misere(cells=p.cells, turn=p.turn)), WRONG_SIDE, "every win as a loss"),
    (worst, WRONG_SIDE, "the worst of its moves"),
    (searcher(depth=1), "looks only 1 ply ahead", "after 1 ply"),
    (searcher(depth=2), "looks only 2 plies ahead", "after 2 plies"),
    (searcher(depth=4), "looks only 4 plies ahead", "after 4 plies"),
    (searcher(stops=True), MISSES, "three empty cells"),
    (searcher(lines=STRAIGHT), MISSES, "overlooks the diagonals"),
    (searcher(lines=STRAIGHT + DIAGONALS[:1]), MISSES, "from c1 to a3"),
    (searcher(full_first=True), MISSES, "every full board a draw"),
    (blocks_first, MISSES, "blocks before"),
    (searcher(helped=True), "expects its opponent to help", "at every level"),
    (searcher(), "has no depth in its score", "passes over a quicker win"),
    (lambda p: p.moves()[0], "takes the first free cell", "from a1"),
]


@pytest.mark.parametrize(("bot", "name", "words"), DIAGNOSES, ids=[row[2] for row in DIAGNOSES])
@pytest.mark.slow
def test_diagnoses(bot, name, words):
    found = audit(bot)
    (cause,) = found.causes
    assert cause.name == name, cause
    assert words in cause.evidence, cause
    for side_name, side in found.sides.items():
        position = found.start
        for move in side.shortest_loss or ():
            if position.player_name(position.turn) == side_name:
                assert position.read_move(move) == bot(position)
            position = position.after(move)
        assert not side.shortest_loss or position.outcome() == (-1 if side_name == "X" else 1)


def test_a_random_opening():
    found = audit(lambda p: random.choice(p.moves()) if len(p.moves()) > 7 else perfect(p))
    assert [cause.name for cause in found.causes] == ["opens at random"]
    assert "It always gives" not in str(found)


def test_a_cause_must_explain_every_move():
    short_sighted = searcher(depth=2)
    odd = TicTacToe().after("b1", "a1", "b2")
    found = audit(lambda position: "c3" if position == odd else short_sighted(position))
    assert (found.verdict, found.causes) == ("beatable", ())
    assert "No known cause" in str(found)


def test_a_bot_that_changes_its_input():
    def bot(board):
        cell = perfect(TicTacToe().read_position("".join(board)))
        board[cell] = "?"
        return cell

    found = audit(bot, board="flat", marks="X=X,O=O,.")
    assert (found.verdict, found.causes[0].name) == ("unbeatable", "changes its input")
    assert "'?'" in found.causes[0].evidence


@pytest.fixture
def diagnosed(monkeypatch):
    """Audit a bot, and return its causes for each answer to whether the bot searches."""

    def diagnosed(bot, *arguments, **options):
        found = {}

        def record(*given, **_):
            found.update({each: list(causes(*given[:4], each)) for each in (False, None, True)})
            return ()

        monkeypatch.setattr("unbeatable.audits.auditor.causes", record)
        audit(bot, *arguments, **options)
        return found

    return diagnosed


def speaks_of_a_search(cause):
    return bool(re.search("search|scor|solver", f"{cause.name} {cause.evidence} {cause.advice}"))


def by_rules(sides, order):
    """Return a bot that completes a line of its own, then blocks one if `sides` is 2."""

    def move(position):
        for side in (position.turn, position.turn.other)[:sides]:
            for cell in position.moves():
                if replace(position, turn=side).play(cell).outcome():
                    return cell
        return min(position.moves(), key=order.index)

    return move


CENTRE_FIRST = [4, 0, 2, 6, 8, 1, 3, 5, 7]
WITHOUT_A_SEARCH = [
    (lambda p: random.choice(p.moves()), "nim:2,3", "plays at random"),
    (lambda p: p.moves()[-1], "nim", "pays no heed to the position"),
    (lambda p: p.moves()[0], "tictactoe", "takes the first free cell"),
    (blocks_first, "tictactoe", MISSES),
    (by_rules(1, CENTRE_FIRST), "tictactoe", "looks only 1 ply ahead"),
    (by_rules(2, CENTRE_FIRST), "tictactoe", "looks only 2 plies ahead"),
    (by_rules(2, list(range(9))), "tictactoe", "looks only 2 plies ahead"),
]


@pytest.mark.parametrize(("bot", "game", "name"), WITHOUT_A_SEARCH)
def test_a_player_of_rules_gets_no_cause_about_a_search(bot, game, name, diagnosed):
    found = diagnosed(bot, game)
    assert found[None] == found[False]
    assert [(cause.name, speaks_of_a_search(cause)) for cause in found[False]] == [(name, False)]


@pytest.mark.slow
@pytest.mark.sweep
def test_a_whole_program_of_rules_gets_no_cause_about_a_search(diagnosed, write):
    write({"bot.py": sample_bot("rules_no_search.py")})
    found = diagnosed("bot.py")
    assert found[None] == found[False]
    (cause,) = found[False]
    assert (cause.name, speaks_of_a_search(cause)) == ("looks only 2 plies ahead", False)


@pytest.mark.parametrize("bot", [searcher(), searcher(lines=STRAIGHT), searcher(depth=4)])
def test_a_fault_of_a_search_is_not_named_for_a_bot_with_no_recursion(bot, diagnosed):
    found = diagnosed(bot, side="O")
    assert found[None] == found[True]
    assert speaks_of_a_search(*found[True])
    assert not any(map(speaks_of_a_search, found[False]))


def test_a_search_that_was_seen_gets_advice_about_its_depth(diagnosed):
    (cause,) = diagnosed(searcher(depth=2), side="O")[True]
    assert cause.name == "looks only 2 plies ahead"
    assert "depth limit" in cause.advice
