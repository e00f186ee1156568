"""What the API answers, without a server round it."""

import json
from functools import partial
from random import Random
from xml.etree import ElementTree

import pytest

from tests.support import PROJECT, judge, judge_move, outcome_name
from tests.web.serving import GAMES
from unbeatable import Solver, TicTacToe, explain, load_game
from unbeatable.engine import review as reviewing
from unbeatable.engine.budget import SearchLimits
from unbeatable.engine.errors import InputError
from unbeatable.engine.rank import at_least
from unbeatable.engine.search.prover import Estimate
from unbeatable.engine.solver import evaluate
from unbeatable.web.api import routes
from unbeatable.web.api.catalogue import Catalogue
from unbeatable.web.api.query import Query, Settings, read_body

OWN = [f"{GAMES}:{name}" for name in ("Markup", "Broken", "Wide", "Centreless")]
SETTINGS = Settings(
    ("tictactoe", str(PROJECT / "examples/sticks.py"), *OWN), limits=SearchLimits(10)
)
answer_to = partial(routes.answer, catalogue=Catalogue(SETTINGS.games), solver=Solver())
BUILT_IN = ["tictactoe", "mnk:4x3x3", "gomoku", "misere", "achi", "tapatan", "vanishing", "nim"]
BUILT_IN += ["kalah", "chess", "connect4"]


def reply(route, **fields):
    return answer_to(read_body(route, json.dumps(fields).encode(), SETTINGS))


def ask(route, **fields):
    answer = reply(route, **fields)
    assert answer.status == 200, answer.body
    return json.loads(answer.body)


def marks(board):
    return "".join(cell["mark"] if cell else "." for cell in board["cells"])


def random_moves(game, seed, most=200):
    random, position, moves = Random(seed), load_game(game), []
    while position.outcome() is None and len(moves) < most:
        move = random.choice(list(position.moves()))
        moves.append(position.notation(move))
        position = position.play(move)
    return moves


def test_every_listed_game_can_be_asked_for():
    games = json.loads(answer_to(Query("games", SearchLimits(1))).body)["games"]
    names = [game["name"] for game in games]
    assert names[:2] == ["tictactoe", "sticks"]
    assert {"mnk:5x5x4", "chess", "tictactoe-2"} <= set(names)
    assert [ask("position", game=name)["game"] for name in names] == names


def test_the_first_named_game_is_the_default():
    catalogue = Catalogue(["Nim:1, 02"])
    assert (
        json.loads(answer_to(Query("position", SearchLimits(1)), catalogue=catalogue).body)["game"]
        == "nim:1,2"
    )


def test_a_subclass_of_a_built_in_game_does_not_hide_it():
    assert [len(ask("position", game=game)["legal"]) for game in ("tictactoe", "tictactoe-2")] == [
        9,
        8,
    ]


@pytest.mark.parametrize("game", BUILT_IN)
def test_a_state_leads_back_to_itself(game):
    moves = random_moves(game, 1, most=9)
    state = ask("position", game=game, moves=moves)
    position = load_game(game).after(*moves)
    assert [turn["move"] for turn in state["played"]] == moves
    assert ask("position", game=game, position=state["position"])["legal"] == state["legal"]
    legal = [] if state["result"] else list(map(position.notation, position.moves()))
    assert [move["move"] for move in state["legal"]] == legal


@pytest.mark.parametrize("moves", ["b2,a1", "b2 a1", '["b2", "a1"]', ["B2", 1]])
def test_moves_come_as_a_list_or_as_text(moves):
    assert ask("position", moves=moves)["position"] == "O../.X./..."


def test_a_won_game_has_its_line_and_its_last_move():
    state = ask("position", moves="a1 a2 b1 b2 c1")
    assert state["result"] == {"winner": "X", "margin": 1, "text": "X wins.", "tally": ""}
    assert [
        at for at, cell in enumerate(state["board"]["cells"]) if cell and "decisive" in cell
    ] == [0, 1, 2]
    assert (state["last"]["cells"], state["legal"], state["to_move"]) == ([2], [], None)


def test_the_third_repetition_is_a_draw():
    there_and_back = "a1-a2 c1-c2 a2-a1 c2-c1 "
    game = {"game": "tapatan", "position": "XOO/.../OXX X", "moves": there_and_back * 2}
    assert "three times" in ask("position", **game)["result"]["text"]
    assert [reply(route, **game).status for route in ("move", "solve")] == [400, 400]


def test_nims_board_keeps_its_width_and_a_stick_takes_those_to_its_right():
    state = ask("position", game="nim", moves="c4")
    assert marks(state["board"]) == "III..IIII.I...."
    assert state["last"] == {"cells": [11], "emptied": [11, 12, 13, 14]}
    assert {move["move"]: move["cells"] for move in state["legal"]}["b1"] == [8]


@pytest.mark.parametrize("seed", range(8))
def test_the_engine_never_loses(seed):
    random, state = Random(seed), ask("position")
    while not state["result"]:
        moves = [turn["move"] for turn in state["played"]]
        if state["to_move"] == "XO"[seed % 2]:
            state = ask("position", moves=[*moves, random.choice(state["legal"])["move"]])
        else:
            answer = ask("move", moves=moves, seed=seed)
            assert answer["exact"]
            state = answer["after"]
    assert state["result"]["winner"] != "XO"[seed % 2]


def test_a_guess_is_not_called_exact():
    assert not ask("move", game="chess", time=0.1)["exact"]
    assert not ask("move", level="easy")["exact"]


@pytest.mark.parametrize("seed", range(10))
def test_moves_are_valued_as_brute_force_does_and_the_best_is_first(seed):
    moves = random_moves("tictactoe", seed, most=seed % 5)
    position, answer = TicTacToe().after(*moves), ask("solve", moves=moves)
    ends = [judge_move(position, position.read_move(each["move"])) for each in answer["moves"]]
    assert [(each["outcome"], each["plies"]) for each in answer["moves"]] == [
        (outcome_name(score), plies) for score, plies in ends
    ]
    assert (ends[0], answer["moves"][0]["move"]) == (judge(position), answer["best"])


def test_a_margin_is_shown_with_its_sign():
    best, *_ = ask("solve", game="kalah:2x2")["moves"]
    assert best["tag"] == f"{best['outcome'][0].upper()}{best['score']:+}"


@pytest.mark.parametrize(
    ("game", "seed"),
    [(game, seed) for game in ("tictactoe", "misere", "kalah:3x2", "nim:2,3") for seed in range(8)],
)
def test_the_review_blames_the_moves_that_brute_force_does(game, seed):
    moves, position, faults = random_moves(game, seed), load_game(game), []
    for move in moves:
        before, after = judge(position)[0], judge_move(position, position.read_move(move))[0]
        faults.append(
            "loses" if before >= 0 > after else "misses a win" if before > 0 == after else None
        )
        position = position.after(move)
    review = ask("review", game=game, moves=moves)
    assert [move["fault"] for move in review["moves"]] == faults
    assert review["key"] == max((at for at, fault in enumerate(faults) if fault), default=None)
    assert review["exact"]


@pytest.mark.parametrize("known", ["nothing", "a guess"])
def test_a_better_move_is_the_proved_one_where_the_margin_is_still_open(monkeypatch, known):
    def cut_short(*arguments):
        found = evaluate(*arguments)
        for position, value in found.items():
            if value.bounds.low > 0 and position.outcome() is None:
                guess = tuple(position.moves())[:1] if known == "a guess" else ()
                value.bounds.low = at_least(1)
                found[position] = value._replace(estimate=Estimate(0, 1.0, guess))
        return found

    monkeypatch.setattr(reviewing, "evaluate", cut_short)
    betters = []
    for moves in (random_moves("kalah:3x2", seed) for seed in range(8)):
        for at, each in enumerate(ask("review", game="kalah:3x2", moves=moves)["moves"]):
            if each["fault"]:
                position = load_game("kalah:3x2").after(*moves[:at])
                score, _ = judge_move(position, position.read_move(each["better"]["move"]))
                betters.append((each["better"]["outcome"], outcome_name(score)))
    assert ("win", "win") in betters
    assert all(told == true for told, true in betters)


def test_a_move_that_repeats_for_the_third_time_is_valued_as_a_draw():
    moves = "a3 a2 a1 b2 c1 c3 b3 b1 c1-c2 b2-c1 a1-b2 b1-a1 b2-b1 a1-b2 b1-a1 b2-b1 b3-b2 c3-b3"
    game = {"game": "achi", "moves": f"{moves} b2-c3 b3-b2 c3-b3"}
    values, answer = ask("solve", **game), ask("move", **game)
    assert (values["outcome"], values["moves"][0]["move"]) == ("draw", "b2-c3")
    assert (answer["advice"], answer["after"]["result"]["winner"]) == ("It holds the draw.", None)
    review = ask("review", game="achi", moves=f"{game['moves']} b2-c3")
    assert review["moves"][-1]["comment"] == "b2-c3 draws."


def test_the_review_of_an_unfinished_game_finds_a_queen_thrown_away():
    review = ask("review", game="chess", moves="e4 e5 Qh5 Nc6 Qxe5 Nxe5 d4 Ng6", time=3)
    assert (review["key"], review["exact"]) == (4, False)


def test_the_review_names_the_move_that_lost_and_a_better_one():
    review = ask("review", moves="a1 c3 c1 b1 a3 b2 a2")
    assert review["text"] == "Move 2, O's c3, lost the game. Instead, b2 draws."
    assert "It forks: X threatens to win with a2 and b2" in review["moves"][4]["comment"]


def test_a_side_that_never_had_a_chance_is_not_blamed():
    review = ask("review", game="nim:1,1", moves="a1 b1")
    assert (review["key"], review["text"][:29]) == (None, "First was lost from the start")


def test_in_chess_the_review_only_guesses():
    review = ask("review", game="chess", moves="e4 e5 Qh5 Nc6 Bc4 Nf6 Qxf7", time=3)
    assert (review["key"], review["exact"]) == (5, False)
    assert "Nf6, seems to be the slip" in review["text"]


@pytest.mark.parametrize("prune", [False, True])
def test_the_tree_is_the_one_that_explain_draws(prune):
    tree = explain(TicTacToe().read_position("XO./.X./O.."), prune=prune)
    answer = ask("tree", position="XO./.X./O..", prune=prune)
    assert [(n["id"], n["pruned"]) for n in answer["nodes"]] == [
        (n.id, n.pruned) for n in tree.nodes
    ]
    drawn = reply("tree", position="XO./.X./O..", prune=prune, format="svg")
    assert (drawn.media_type, drawn.body.decode()) == ("image/svg+xml", tree.render("svg"))


def test_just_the_named_nodes_are_open():
    nodes = ask("tree", open=[["b2"], ["b2", "b1"], ["a1", "b1"], ["z9"]])["nodes"]
    assert [node["path"] for node in nodes if node["open"]] == [[], ["b2"], ["b2", "b1"]]
    assert len(nodes) == 1 + 9 + 8 + 7


def test_a_users_text_stays_text_in_a_drawn_tree():
    name = json.loads(answer_to(Query("games", SearchLimits(1))).body)["games"][2]["name"]
    picture = ElementTree.fromstring(reply("tree", game=name, format="svg").body)
    assert "<img" in "".join(picture.itertext())
    assert not [each for each in picture.iter() if each.tag.endswith("img")]


def painted(game, *strokes, **fields):
    edits = [dict(zip(("brush", "row", "column"), each, strict=False)) for each in strokes]
    return ask("edit", game=game, edits=edits, **fields)


@pytest.mark.parametrize(
    ("game", "strokes", "position"),
    [
        ("tictactoe", [("X", 0, 2), ("O", 1, 0), ("X", 2, 2), ("empty", 0, 2)], ".../O../..X"),
        ("achi", [("X", 1, 1)], ".../.X./... O"),
        ("vanishing", [("X", 0, 0), ("X", 2, 2), ("O", 1, 1)], "X../.O./..X a1b2c3"),
        ("connect4:4x2", [("X", 0, 1), ("O", 0, 1), ("X", 0, 3)], ".O../.X.X"),
        ("nim", [("one more", 0, 4), ("one fewer", 2, 0)], "4,4,4"),
        ("kalah:2x1", [("one more", 0, 1), ("one more", 1, 0), ("one fewer", 1, 1)], "0,1+0/1,2+1"),
        ("kalah:2x1", [("one more", 0, 3), ("one more", 0, 2)], "1,1+1/2,1+0"),
        (
            "chess",
            [("empty",), ("white rook", 7, 7), ("white king", 7, 4), ("black king", 0, 0)],
            "k7/8/8/8/8/8/8/4K2R w K - 0 1",
        ),
    ],
)
def test_positions_are_painted(game, strokes, position):
    draft = painted(game, *strokes)
    assert (draft["position"], draft["problem"]) == (position, None)


def test_an_impossible_draft_is_drawn_with_its_problem():
    draft = painted("tictactoe", ("X", 0, 0), ("X", 0, 1))
    assert marks(draft["board"]) == "XX......."
    assert "2 X and 0 O" in draft["problem"]


@pytest.mark.parametrize("game", BUILT_IN)
def test_no_painting_breaks_the_editor(game):
    random, draft = Random(0), ask("edit", game=game)
    brushes = [brush["name"] for brush in draft["brushes"]]
    sizes = len(draft["board"]["rows"]), len(draft["board"]["columns"])
    for length in range(1, 40, 2):
        strokes = [(random.choice(brushes), *map(random.randrange, sizes)) for _ in range(length)]
        draft = painted(game, *strokes)
        assert draft["problem"] or ask("position", game=game, position=draft["position"])


def test_a_game_with_no_picture_is_edited_as_text():
    draft = ask("edit", game="sticks", position="7", edits=[{"turn": "MIN"}])
    assert (draft["position"], draft["brushes"]) == ("left=7 turn=MIN", [])
    assert ask("edit", game="sticks", edits=[{"text": "5"}])["position"] == "left=5"
    assert "left must be" in ask("edit", game="sticks", edits=[{"text": "five"}])["problem"]


@pytest.mark.parametrize(
    ("route", "fields", "status", "cause"),
    [
        ("position", {"game": "go"}, 404, "no game 'go'; it has tictactoe, sticks"),
        ("position", {"game": "examples/sticks.py"}, 404, "no game"),
        ("position", {"game": "nim:sticks.py"}, 404, "no game"),
        ("position", {"game": "unbeatable:TicTacToe"}, 404, "no game"),
        ("position", {"game": "mnk:20x3x3"}, 400, "1 to 19"),
        ("position", {"game": "nim:600,600"}, 400, "1,000 legal moves"),
        ("position", {"game": "wide", "position": "9" * 15}, 400, "1,000 legal moves"),
        ("position", {"position": "XXX/XXX/..."}, 400, "impossible"),
        ("position", {"moves": "b2 b2"}, 400, "move 2: b2 is taken by X"),
        (
            "position",
            {"moves": "a1 a2 b1 b2 c1 c3"},
            400,
            "move 6: the move 'c3' comes after the game ended",
        ),
        ("position", {"side": "Z"}, 400, "side must be X or O"),
        ("move", {"moves": "a1 a2 b1 b2 c1"}, 400, "the game is over"),
        ("tree", {"game": "gomoku", "open": ["a1", "a2", "a3", "a4"]}, 400, "1,000 nodes"),
        ("edit", {"edits": [{"brush": "Z"}]}, 400, "no brush 'Z'; choose X, O, empty"),
        ("edit", {"edits": [{"brush": "X", "row": -1, "column": 0}]}, 400, "count from 0"),
        ("edit", {"game": "sticks", "edits": [{"brush": "X"}]}, 400, "as text"),
        ("move", {"game": "broken"}, 500, "ZeroDivisionError"),
    ],
)
def test_a_refusal_names_its_cause(route, fields, status, cause):
    answer = reply(route, **fields)
    assert answer.status == status
    assert cause in json.loads(answer.body)["error"]


@pytest.mark.parametrize(
    ("route", "body", "cause"),
    [
        ("move", b"{", "not JSON"),
        ("move", b"\xff\x00\xff", "not JSON"),
        ("move", b"[]", "a JSON object"),
        pytest.param("move", b"[" * 50_000, "nested too deeply", id="deep"),
        ("move", b'{"levle": "easy"}', "no field 'levle'; it takes game"),
        ("move", b'{"level": "hard"}', "no level 'hard'"),
        ("move", b'{"game": 3}', "game must be text, not 3"),
        ("move", b'{"moves": [["b2"]]}', "a move must be text, not a list"),
        ("move", b'{"moves": "[b2"}', "moves is not JSON"),
        ("move", b'{"seed": 1.5}', "a whole number"),
        ("move", b'{"time": true}', "a number of seconds"),
        ("move", b'{"time": NaN}', "at most 10 seconds"),
        ("move", b'{"time": 11}', "at most 10 seconds"),
        pytest.param(
            "move", json.dumps({"moves": "a " * 1001}).encode(), "1,000 entries", id="long"
        ),
        pytest.param("move", json.dumps({"position": "." * 2001}).encode(), "2,000 char", id="big"),
        ("tree", b'{"format": "png"}', "json or svg"),
        ("edit", b'{"edits": [{"brush": "X", "row": 1}]}', "an edit has"),
    ],
)
def test_a_bad_body_is_refused_before_any_game_is_touched(route, body, cause):
    with pytest.raises(InputError, match=cause):
        read_body(route, body, SETTINGS)


def test_a_review_is_not_exact_if_the_position_before_a_move_is_unsolved():
    position = "k7/8/8/8/8/8/7K/1Q6 w - - 0 1"
    assert not ask("review", game="chess", position=position, moves=["Qb6"], time=0.2)["exact"]


def test_a_client_is_not_sent_the_source_of_a_game(capsys):
    error = json.loads(reply("move", game="broken").body)["error"]
    assert "odd_games.py" not in error
    assert "odd_games.py" in capsys.readouterr().err
