"""Bots that are functions in this process."""

import json
import random
import secrets
from dataclasses import dataclass
from functools import cache
from itertools import count
from random import random as imported_early
from time import sleep

import pytest

from tests.audits import samples
from tests.support import PROJECT, judge, judge_move, reachable, truth_file
from unbeatable import (
    MNK,
    Engine,
    InputError,
    Player,
    TicTacToe,
    assert_unbeatable,
    audit,
    load_game,
    solve_all,
)
from unbeatable.audits import limits

RECORDED = [
    "passes-course-tests",
    "rules-with-random-corners",
    "searches-for-the-wrong-side",
    "sound-but-slow-to-win",
    "sound-random-opening",
]


@cache
def best_moves(position):
    return [move for move in position.moves() if judge_move(position, move) == judge(position)]


def perfect(position):
    return best_moves(position)[0]


def worst(position):
    return min(position.moves(), key=lambda move: judge_move(position, move)[0])


def losses(found):
    return {
        name: side.shortest_loss and len(side.shortest_loss) for name, side in found.sides.items()
    }


def assert_replays(found, may_play):
    """The bot may make each of its moves in the losing games, and does lose them."""
    for name, side in found.sides.items():
        position = found.start
        for move in side.shortest_loss or ():
            if position.player_name(position.turn) == name:
                assert position.read_move(move) in may_play(position)
            position = position.after(move)
        if side.shortest_loss:
            assert (
                position.player_name(Player.MIN if position.outcome() > 0 else Player.MAX) == name
            )


@pytest.mark.parametrize("name", RECORDED)
def test_recorded_bots(name):
    record = json.loads(truth_file(f"bots/{name}.json").read_text())
    found = audit(lambda position: random.choice(record["replies"][position.cells]))
    assert losses(found) == record["shortest_loss_plies"]
    assert found.verdict == ("beatable" if any(losses(found).values()) else "unbeatable")
    assert sum(side.positions for side in found.sides.values()) == len(record["replies"])
    assert_replays(found, lambda position: record["replies"][position.cells])


def plain_shortest_loss(position, side, may_play):
    if (outcome := position.outcome()) is not None:
        return 0 if outcome == -side else None
    moves = may_play(position) if position.turn == side else position.moves()
    found = [plain_shortest_loss(position.play(move), side, may_play) for move in moves]
    return min((plies + 1 for plies in found if plies is not None), default=None)


@pytest.mark.parametrize("seed", range(8))
def test_against_a_plain_search_of_every_game(seed):
    @cache
    def may_play(position):
        dice = random.Random(f"{seed} {position}")
        moves = position.moves() if dice.random() < 0.01 * seed else best_moves(position)
        return dice.sample(moves, min(len(moves), dice.choice([1, 1, 2])))

    start = TicTacToe()
    found = audit(from_a_table(may_play), start)
    for side in Player:
        assert losses(found)[start.player_name(side)] == plain_shortest_loss(start, side, may_play)
    assert_replays(found, may_play)
    for side in found.sides.values():
        if mistake := side.mistake:
            read = mistake.position.read_move
            assert judge_move(mistake.position, read(mistake.played))[0] == -1
            assert [*map(read, (mistake.best, *mistake.alternatives))] == best_moves(
                mistake.position
            )
            assert judge(mistake.position)[0] >= 0


def from_a_table(may_play):
    table = {each: may_play(each) for each in reachable(TicTacToe()) if each.outcome() is None}
    return lambda position: random.choice(table[position])


def test_a_perfect_bot_has_nothing_against_it():
    found = audit(perfect)
    assert (found.verdict, found.causes, found.rule_errors) == ("unbeatable", (), None)
    assert [(side.missed_wins, side.slow_wins) for side in found.sides.values()] == [(0, 0)] * 2
    assert "same move in the same position" in found.assumptions[0]
    assert_unbeatable(perfect)


def test_missed_and_slow_wins_do_not_fail_a_bot():
    missed, slow = TicTacToe().after("a1", "a2"), TicTacToe().after("a1", "b1", "a2", "c1")

    def bot(position):
        return {missed: "a3", slow: "b2"}.get(position) or perfect(position)

    side = audit(bot, side="x").sides["X"]
    assert (side.verdict, side.missed_wins, side.slow_wins) == ("unbeatable", 1, 1)
    assert (side.missed_win.position, side.missed_win.played) == (missed, "a3")
    assert (side.slow_win.played, side.slow_win.best, side.slow_win.plies) == ("b2", "a3", 1)


def test_the_assertion_is_the_report():
    with pytest.raises(AssertionError, match=r"(?s)worst is beatable.*throws the game away"):
        assert_unbeatable(worst)


AFTER_THE_CENTRE = TicTacToe().after("b2")
OWN = random.Random()

RARELY = {
    "choice": lambda: random.choice(range(500)) == 321,
    "randint": lambda: random.randint(1, 40) == random.randrange(40, 80),
    "sample": lambda: random.sample(range(6), 3) == [4, 0, 2],
    "shuffle": lambda: random.shuffle(cards := [*range(5)]) or cards == [3, 1, 4, 0, 2],
    "random": lambda: random.random() < 1e-9,
    "a narrow band": lambda: 0.5 < random.random() <= 0.5001,
    "uniform": lambda: random.uniform(-5, 5) > 4.9999,
    "scaled": lambda: int(random.random() * 700) == 699,
    "choices": lambda: random.choices([0, 1], weights=[1e9, 1])[0],
    "choices alike": lambda: random.choices(range(30), k=2) == [7, 29],
    "bits": lambda: random.getrandbits(8) == 200,
    "own generator": lambda: OWN.randrange(1000) == 5,
    "new generator": lambda: random.Random().random() > 0.99999,
    "secrets": lambda: secrets.choice(range(900)) == 5,
}


@pytest.mark.parametrize("is_due", RARELY.values(), ids=RARELY)
@pytest.mark.slow
def test_the_rarest_outcome_is_found(is_due):
    def bot(position):
        return "b1" if position == AFTER_THE_CENTRE and is_due() else perfect(position)

    found = audit(bot, side="O")
    assert found.sides["O"].mistake.played == "b1"
    assert "Every outcome of its random choices was followed in 1 position." in found.assumptions


def test_outcomes_that_cannot_happen_are_not_followed():
    def bot(position):
        number = random.random()
        never = (number < 0.3 and number > 0.6) or number >= 1 or int(number * 3) == 3
        seeded = random.Random(1).random() > 0.2
        return worst(position) if never or seeded else perfect(position)

    assert audit(bot, side="X").verdict == "unbeatable"


def by_numpy(moves):
    import numpy as np

    return moves[np.random.randint(len(moves))]


UNLISTED = {
    "a long shuffle": lambda moves: min(moves, key=random.sample(range(9), 9).index),
    "random keys": lambda moves: min(moves, key=lambda _: random.random()),
    "imported early": lambda moves: moves[int(imported_early() * len(moves))],
    "numpy": by_numpy,
    "a counter": lambda moves, calls=count(): moves[next(calls) % len(moves)],  # noqa: B008
}


@pytest.mark.parametrize("pick", UNLISTED.values(), ids=UNLISTED)
def test_a_bot_that_varies_unlistably_is_at_best_unproven(pick):
    start = TicTacToe().after("b2", "a1")
    sound = audit(lambda position: pick(best_moves(position)), start)
    assert sound.verdict == "unproven"
    assert all(side.doubt for side in sound.sides.values())
    assert audit(lambda position: pick(position.moves()), start).verdict == "beatable"


NUMPY_DRAWS = {
    "the last word": (lambda shared: shared.bytes(4 * 623), lambda shared: shared.bytes(4)),
    "every word": (lambda shared: None, lambda shared: shared.bytes(4 * 624)),
    "a spare normal number": (lambda shared: shared.normal(), lambda shared: shared.normal()),
}


@pytest.mark.parametrize(("before", "draw"), NUMPY_DRAWS.values(), ids=NUMPY_DRAWS)
def test_a_draw_from_numpy_is_seen_wherever_it_leaves_the_generator(before, draw):
    from numpy import random as shared

    start = TicTacToe().after("b2", "a1", "c3")
    shared.seed(1)
    before(shared)

    def bot(position):
        if position == start:
            draw(shared)
        return perfect(position)

    assert audit(bot, start, side="O", repeats=1).verdict == "unproven"


def test_seeding_numpy_is_no_draw():
    from numpy import random as shared

    seeds = count(2**32 - 500)
    found = audit(
        lambda position: shared.seed(next(seeds)) or perfect(position),
        TicTacToe().after("b2", "a1", "c3"),
        side="O",
    )
    assert found.verdict == "unbeatable"


def test_a_draw_that_is_first_made_when_the_bot_is_asked_again_counts():
    start, asked = TicTacToe().after("b2", "a1", "c3"), set()

    def bot(position):
        if position in asked:
            random.getrandbits(64)
        asked.add(position)
        return perfect(position)

    assert audit(bot, start, side="O", repeats=2).verdict == "unproven"


def test_a_bot_that_draws_until_it_finds_a_free_cell():
    def bot(position):
        while (cell := random.randint(0, 8)) not in position.moves():
            pass
        return cell

    found = audit(bot, TicTacToe().after("b2", "a1", "c3"))
    assert [cause.name for cause in found.causes] == ["plays at random"]


def test_choices_that_were_only_sampled_prove_nothing():
    found = audit(lambda p: worst(p) if random.randrange(10**9) == 7 else perfect(p), side="X")
    assert found.verdict == "unproven"
    assert "sampled" in found.assumptions[-1]


def test_a_cached_choice_is_not_taken_for_all_of_them():
    bot = cache(lambda position: random.choice(best_moves(position)))
    assert audit(bot, TicTacToe().after("b2", "a1")).verdict == "unproven"


def test_a_list_that_is_shuffled_in_place_from_call_to_call():
    replies = ["a1", "c1", "a3", "b1"]

    def bot(position):
        random.shuffle(replies)
        return replies[0] if position == AFTER_THE_CENTRE else perfect(position)

    assert audit(bot, side="O").sides["O"].mistake.played == "b1"


def test_a_position_that_is_false():
    sticks = type(load_game(str(PROJECT / "examples/sticks.py")))
    sized = dataclass(frozen=True)(type("Sized", (sticks,), {"__len__": lambda self: self.left}))
    assert audit(lambda position: 1, sized()).verdict == "beatable"


def test_repeats_are_counted():
    calls = count()
    found = audit(lambda position: next(calls) + 1 and perfect(position), side="X", repeats=7)
    assert next(calls) == 7 * found.sides["X"].positions


def test_random_is_left_as_it_was():
    before = dict(vars(random)), dict(vars(random.Random)), dict(vars(random.SystemRandom))
    random.seed(5)
    expected = random.Random(5).random()
    audit(lambda position: random.choice(best_moves(position)), TicTacToe().after(4, 0, 8))
    assert (vars(random), vars(random.Random), vars(random.SystemRandom)) == before
    assert random.random() == expected


@pytest.mark.slow
def test_our_engine():
    assert audit(Engine().choose).verdict == "unbeatable"
    assert losses(audit(Engine("easy").choose, side="O")) == {"O": 5}


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (4, "it returned 4, but b2 is taken by X"),
        (9, "numbered from 0 to 8"),
        ((3, 0), "off the board"),
        (None, "it returned None"),
        (True, "not a move"),
        ("corner", "'corner' is not a cell"),
        (object, "not a move"),
    ],
)
def test_illegal_moves(answer, words):
    found = audit(lambda p: answer if p == AFTER_THE_CENTRE else perfect(p), side=Player.MIN)
    fault = found.sides["O"].fault
    assert (found.verdict, fault.kind, fault.position) == ("faulty", "illegal", AFTER_THE_CENTRE)
    assert words in fault.message


def test_a_crash_has_its_own_traceback_and_hides_no_loss():
    def bot(position):
        return 1 // position.cells.count("X") and worst(position)

    found = audit(bot)
    fault = found.sides["X"].fault
    assert (found.verdict, found.sides["X"].verdict) == ("beatable", "faulty")
    assert fault.message.startswith("ZeroDivisionError")
    assert fault.traceback.splitlines()[1].strip().startswith("return 1 //")
    assert "unbeatable/audits" not in fault.traceback


def test_a_callable_that_takes_a_board():
    module = {}
    exec(samples.FAST_CS50, module)
    assert_unbeatable(module["minimax"], board="grid", marks="X=X,O=O,None")
    assert_unbeatable(module["minimax"], side="X")
    assert "name its board and marks" in str(audit(lambda board: board[0]))
    assert_unbeatable(lambda b: module["best"](b, 1, 2)[0], side="X", board="flat", marks=(1, 2, 0))
    with pytest.raises(InputError, match="give both"):
        audit(module["minimax"], board="grid")


@pytest.mark.parametrize(
    "name", ["misere", "achi", "tapatan", "nim:2,3,4", "kalah:3x2", "connect4:4x2"]
)
def test_other_games(name):
    start = load_game(name)
    values = solve_all(start)

    def merit(position, move):
        child = position.play(move)
        sign = {"win": 1, "draw": 0, "loss": -1}[values[child].outcome]
        return sign if child.turn == position.turn else -sign

    sound = audit(lambda p: max(p.moves(), key=lambda move: merit(p, move)), name)
    assert sound.verdict == "unbeatable"
    assert len(sound.sides) + len(sound.notes) == 2

    def bad(position):
        return min(position.moves(), key=lambda move: merit(position, move))

    found = audit(bad, start)
    assert found.verdict == "beatable"
    assert_replays(found, lambda position: [bad(position)])
    assert "throws the game away" in str(found)


def test_a_side_that_is_lost_from_the_start_is_no_mistake():
    found = audit(Engine().choose, str(PROJECT / "examples/sticks.py"), side="MIN")
    assert (found.verdict, found.sides["MIN"].mistake, found.causes) == ("beatable", None, ())
    assert "No bot can help it" in str(found)


def test_limits_leave_a_bot_unproven(monkeypatch):
    assert "time ran out" in audit(perfect, total_time=1e-9).sides["X"].doubt
    calls = count()
    audit(lambda p: (next(calls), random.randrange(2000), sleep(0.01))[0], total_time=0.05)
    assert next(calls) < 20
    monkeypatch.setattr(limits, "MOST_POSITIONS", 50)
    found = audit(perfect)
    assert (found.verdict, found.sides["O"].positions) == ("unproven", 50)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"side": "Z"}, "side must be X or O"),
        ({"repeats": 0}, "repeats must be"),
        ({"total_time": 0}, "above 0"),
        ({"game": TicTacToe().after(0, 3, 1, 4, 2)}, "already over"),
        ({"game": "nim", "marks": "X,O,_"}, "takes the position itself"),
        ({"game": MNK(4, 3, 3), "numbering": "numpad"}, "3x3"),
        ({"board": "cube"}, "must be one of grid"),
        ({"marks": "X,O"}, "ME,YOU,EMPTY"),
        ({"marks": "X,X,_"}, "three different"),
        ({"call": "f("}, "Python expression"),
    ],
)
def test_refusals(options, words):
    with pytest.raises(InputError, match=words):
        audit(perfect, **options)


def test_what_is_no_bot():
    with pytest.raises(TypeError, match="a bot is a callable"):
        audit(7)


def test_a_game_that_is_slow_to_solve_still_shows_the_loss_and_says_what_was_left(monkeypatch):
    monkeypatch.setattr("unbeatable.audits.limits.SLOW_VALUE_SECONDS", -1)
    monkeypatch.setattr("unbeatable.audits.limits.SLOW_VALUES_SECONDS", -1)
    found = audit(lambda position: position.moves()[0], side="O")
    assert (found.sides["O"].mistake.best, found.causes) == ("b2", ())
    assert "slow to solve" in found.notes[0]
    assert "No known cause" not in str(found)


def test_a_bot_that_does_not_search_is_not_said_to_search_too_little():
    found = audit(lambda position: position.moves()[-1], "nim")
    assert [cause.name for cause in found.causes] == ["pays no heed to the position"]


def test_a_connect_four_bot_may_answer_by_changing_the_board():
    def drop(board):
        column = board[0].index(0)
        row = max(at for at, cells in enumerate(board) if not cells[column])
        board[row][column] = 1

    found = audit(drop, "connect4:4x4", side="X", board="grid", marks="1,2,0")
    assert (found.verdict, found.sides["X"].shortest_loss[0]) == ("beatable", "1")


def test_limits_that_would_not_hold_are_refused():
    with pytest.raises(InputError, match="can't limit a callable"):
        audit(perfect, time=1)


@pytest.mark.parametrize("side", ["O", "o", "MIN", Player.MIN])
def test_a_side_has_several_names(side):
    assert list(audit(perfect, side=side).sides) == ["O"]
