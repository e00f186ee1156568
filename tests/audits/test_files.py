"""Bots in Python files, which run in a child process."""

import json
import os
import re
import shutil
import time
from pathlib import Path
from textwrap import dedent

import psutil
import pytest

from tests.audits import samples
from tests.audits.samples import BROKEN, CS50_RULES, FAST_CS50, flat_bot, with_search
from tests.support import PROJECT, reachable, truth_file
from unbeatable import InputError, TicTacToe, audit
from unbeatable.audits.conventions.convention import Convention, Marks, Own
from unbeatable.audits.hosts.python.cs50 import our_rules
from unbeatable.system.shell import words_in

FLAT = "--board", "flat", "--marks", "X=X,O=O,_", "--numbering", "0"


def assert_sound(record):
    assert record["verdict"] == "unbeatable", record
    assert [(side["missed_wins"], side["slow_wins"]) for side in record["sides"].values()] == [
        (0, 0)
    ] * len(record["sides"])


@pytest.mark.slow
@pytest.mark.parametrize("source", samples.SHAPES.values(), ids=samples.SHAPES)
def test_shapes_are_worked_out(source, audited):
    assert_sound(audited(source))


@pytest.mark.slow
@pytest.mark.parametrize("source", samples.HABITS.values(), ids=samples.HABITS)
def test_habits_are_put_up_with(source, audited):
    name = "bot.py:move" if "def move(" in source else "bot.py"
    assert_sound(audited(source, "--side", "X", name=name))


@pytest.mark.slow
@pytest.mark.parametrize("name", ["rules-with-random-corners", "passes-course-tests"])
def test_recorded_bots(name, audited):
    file = truth_file(f"bots/{name}.json")
    record = audited(samples.replaying(Path(shutil.copy(file, "."))))
    lengths = {
        k: v["shortest_loss"] and len(v["shortest_loss"]) for k, v in record["sides"].items()
    }
    assert lengths == json.loads(file.read_text())["shortest_loss_plies"]
    # The recorded replies come from a table, so no fault of a search is named.
    causes = ["looks only 2 plies ahead"] if "random" in name else []
    assert [each["name"] for each in record["causes"]] == causes


@pytest.mark.slow
def test_a_bot_that_knows_only_its_own_games(audited):
    file = shutil.copy(truth_file("bots/searches-for-the-wrong-side.json"), ".")
    source = f"import json\nREPLIES = json.load(open({str(file)!r}))['replies']\n"
    record = audited(source + "def move(board):\n    return REPLIES[''.join(board)][0]\n")
    assert [side["verdict"] for side in record["sides"].values()] == ["unbeatable", "beatable"]


def test_a_bot_of_classes_needs_only_a_call(audited):
    call = "Genius(me).get_move(Game(board))"
    assert_sound(audited(samples.OWN_CLASSES, "--call", call))
    fault = audited(samples.OWN_CLASSES, name="bot.py:Genius.get_move")["sides"]["X"]["fault"]
    assert "--call" in fault["message"]


@pytest.mark.slow
@pytest.mark.parametrize(
    "options", [[], ["--call", "Genius(me).get_move(board)", "--board", "flat", "--marks", "X,O,_"]]
)
def test_a_bot_on_its_own_classes_is_not_blamed_for_a_plain_board(options, audited):
    record = audited(samples.OWN_CLASSES.replace("self, cells)", "self, cells=None)"), *options)
    fault = record["sides"]["X"]["fault"]
    assert record["result"] == "needs a look"
    assert re.search("--call|which function", fault["message"])


@pytest.mark.slow
def test_an_adapter_stands_for_its_student(cli, write):
    adapter = """from game import *
def move(board, me):
    return Genius(me).get_move(Game(board))
"""
    write({"c/ann/game.py": samples.OWN_CLASSES, "c/ann/game_adapter.py": adapter})
    record = audit_of(cli, "c")
    assert (record["submission"], record["result"]) == ("ann", "unbeatable")


def audit_of(cli, *arguments):
    return json.loads(cli("audit", *arguments, "--json").out)


@pytest.mark.slow
def test_the_suggested_call_can_be_pasted(audited):
    source = "def minimax(board, level_of, is_max, alpha, beta):\n    return 0\n"
    message = audited(source)["sides"]["X"]["fault"]["message"]
    assert words_in(message.splitlines()[-1])[-1].endswith("float('inf'))")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("right", "wrong", "causes"),
    [
        ("", "", []),
        ("(2, 4, 6)", "(2, 4, 8)", []),
        ("0, False", "0, True", ["has the turn wrong"]),
        ("not is_max", "is_max", ["has the turn wrong"]),
        ("else depth - 10", "else 0", ["does not fear a loss"]),
        ("else depth - 10", "else 10 - depth", ["does not fear a loss"]),
        ("score > best", "score >= best", ["takes a pruned score for a true one"]),
    ],
)
def test_faults_are_named_where_the_score_counts_the_depth(right, wrong, causes, audited):
    record = audited(samples.ALPHA_BETA.replace(right, wrong), "--side", "O")
    assert [cause["name"] for cause in record["causes"]] == causes


@pytest.mark.slow
def test_a_bot_for_a_list_is_not_given_a_dict_on_which_it_plays_better(audited):
    source = samples.ALPHA_BETA.replace("10 - depth", "1").replace("depth - 10", "-1")
    record = audited(source.replace("score > best", "score >= best"), "--side", "O")
    assert "--board flat " in record["assumptions"][0]


@pytest.mark.slow
def test_files_beside_it_may_start_a_game_too(audited, write):
    write({"helper.py": samples.SEARCH + "input()\n", "copy.py": "raise OSError", "data.txt": "0"})
    source = "from helper import *\nimport copy\nFIRST = int(open('data.txt').read())\n"
    record = audited(source + "def move(board):\n    return best(board, *sides(board))[FIRST]\n")
    assert_sound(record)
    assert "of helper.py asks for input" in record["notes"][0]
    assert not Path("__pycache__").exists()


@pytest.mark.slow
def test_a_function_from_a_file_beside_it_has_that_files_marks(audited, write):
    write({"ai.py": 'COMPUTER = "X"\n' + FOR_X})
    assert_sound(audited("from ai import move", "--side", "O"))
    options = "--call", "move(board) + SHIFT", "--marks", "X,O,_", "--side", "O"
    assert_sound(audited("from ai import move\nSHIFT = 1", *options))


@pytest.mark.slow
@pytest.mark.sweep
def test_an_endless_loop_at_import_is_left(audited):
    assert_sound(audited(flat_bot(after="while True:\n    pass"), "--time", "3", "--side", "X"))


@pytest.mark.slow
@pytest.mark.sweep
def test_a_slow_first_call_is_waited_for(audited):
    slow = """
    import time
    table = []
    def fill():
        end = time.time() + 0.6
        while not table and time.time() < end:
            pass
        table.append(1)
    """
    assert_sound(audited(flat_bot("fill()", before=slow), "--side", "X"))


FOR_X = with_search("""
    def move(board):
        return best(board, "X", "O")[0]
    """)


@pytest.mark.slow
def test_the_bots_mark_is_not_chosen_by_what_passes(audited, cli):
    assert audited('COMPUTER = "O"\n' + FOR_X)["verdict"] == "beatable"
    assert audited('COMPUTER = "X"\n' + FOR_X)["verdict"] == "unbeatable"
    assert audited(FOR_X)["result"] == "needs a look"
    run = cli("audit", "bot.py")
    assert run.code == 2
    assert "Which mark is the bot's?" in run.out
    assert "board = [" in run.out
    with pytest.raises(InputError, match="Which mark"):
        audit("bot.py")
    assert audit("bot.py", marks="X,O,_").verdict == "unbeatable"
    wrong = audit(Path("bot.py"), marks="O,X,_")
    assert wrong.causes[0].name == "plays for the wrong side"
    assert wrong.sides["O"].mistake.passed.startswith("board = [")
    swapped = Convention("move(board)", "text", Marks.read("O,X,_", {}))
    assert swapped.passed(TicTacToe().after("b2", "a1")).splitlines()[:2] == [
        "# Its own mark, X in this game, is 'O'.",
        "board = 'X___O____'",
    ]


@pytest.mark.slow
@pytest.mark.sweep
def test_a_bot_that_is_told_its_mark_is_audited_with_both(audited):
    always_1 = with_search("def move(board, player):\n    return best(board, 1, -1)[0]\n")
    assert audited(always_1)["causes"][0]["name"] == "plays for the wrong side"
    only_x = with_search("def move(board, me):\n    return best(board, me, {'X': 'O'}[me])[0]\n")
    assert [side["verdict"] for side in audited(only_x)["sides"].values()] == [
        "unbeatable",
        "faulty",
    ]


@pytest.mark.slow
def test_an_empty_mark_that_changes_its_play_is_asked_for(audited):
    source = (PROJECT / "examples/hasty_bot.py").read_text()
    source = source.replace("] == EMPTY", '] not in ("X", "O")').replace(
        "!= EMPTY", 'in ("X", "O")'
    )
    record = audited(source.replace(", EMPTY =", ", NOBODY =").replace("EMPTY", "NOBODY"))
    assert "what does an empty cell hold?" in record["sides"]["O"]["fault"]["message"]


@pytest.mark.slow
def test_a_bot_that_is_always_slow_is_still_worked_out(write, cli):
    slow = "end = time.thread_time() + 0.04\nwhile time.thread_time() < end:\n    pass"
    write({"bot.py": flat_bot(slow, before="import time\nSTART = [' '] * 9")})
    assert "The bot plays a1." in cli("play", "--against", "bot.py", stdin="b2\n").out


IN_THE_CENTRE = "board == [*'____X____']"


@pytest.mark.slow
def test_a_choice_at_import_is_followed(audited):
    before = "import random\nREPLY = random.choice([0, 2, 6, 8, 1])"
    source = flat_bot(f"if {IN_THE_CENTRE}:\n    return REPLY", before=before)
    assert audited(source, *FLAT, "--side", "O")["sides"]["O"]["mistake"]["played"] == "b1"
    record = audited(source.replace(", 8, 1])", "])"), *FLAT, "--side", "O")
    assert record["verdict"] == "unbeatable"
    assert "Every outcome" in record["assumptions"][-1]


@pytest.mark.slow
@pytest.mark.parametrize(("use", "verdict"), [("", "unbeatable"), ("KEYS[at]", "unproven")])
def test_choices_at_import_that_cannot_be_listed(use, verdict, audited):
    before = "import random\nKEYS = [random.random() for _ in range(9)]"
    body = f"choice = max(best(board, *sides(board)), key=lambda at: {use or 0})"
    assert audited(flat_bot(body, before=before), *FLAT, "--side", "X")["verdict"] == verdict


@pytest.mark.slow
@pytest.mark.parametrize(("cells", "verdict"), [("4, 0", "unbeatable"), ("4, 1", "beatable")])
def test_a_counter_runs_as_it_would_in_one_game(cells, verdict, audited):
    body = f"""
    global turns
    turns += 1
    if turns == 1:
        return next(cell for cell in ({cells}) if board[cell] == "_")
    """
    assert audited(flat_bot(body, before="turns = 0"), *FLAT)["verdict"] == verdict


@pytest.mark.parametrize(
    ("source", "options", "words"),
    [
        (flat_bot("print(name)", before="name = input()"), FLAT, "it needs name"),
        (flat_bot(), [*FLAT, "--call", "move(board, me)"], "the call move(board, me) fails"),
    ],
)
def test_what_is_not_the_bots_fault(source, options, words, audited):
    record = audited(source, *options)
    assert record["verdict"] == "unproven"
    assert words in record["sides"]["X"]["fault"]["message"]


@pytest.mark.slow
def test_the_empty_mark_is_the_one_that_it_starts_with(audited):
    """It takes anything for empty, but sees a line in any three that are alike."""
    source = flat_bot(before="START = ['-'] * 9\nprint(' ', '_')")
    assert "--marks X=X,O=O,- " in audited(source, "--side", "X")["assumptions"][0]


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("bot.py", "\nunbeatable audit bot.py:two\nunbeatable audit bot.py:one"),
        ("bot.py:three", "no function 'three' in it; it has one, two"),
        ("bot.py:two", "what should two get as level?"),
        ("bot.py:one", "fails on every usual kind of board"),
    ],
)
def test_what_is_unclear_is_asked(name, words, audited):
    source = "def one(board):\n    return board['top left']\ndef two(board, level):\n    pass\n"
    record = audited(source, name=name)
    assert (record["verdict"], record["result"]) == ("unproven", "needs a look")
    assert words in record["sides"]["O"]["fault"]["message"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "result", "message", "line"),
    [
        ("crashes", "faulty", "ZeroDivisionError", "1 / 0"),
        ("always_crashes", "faulty", "NameError", "undefined_name"),
        pytest.param(
            "recurses", "faulty", "RecursionError", "move(board)", marks=pytest.mark.sweep
        ),
        ("plays_a_taken_cell", "faulty", "b2 is taken", ""),
        ("gives_no_move", "faulty", "returned None", ""),
        ("hangs", "timed out", "no answer in 1 s", "in move"),
        ("bad_syntax", "not loaded", "SyntaxError", "def move(board:"),
    ],
)
def test_broken_bots(name, result, message, line, audited):
    record = audited(BROKEN[name], "--time", "1")
    fault = next(side["fault"] for side in record["sides"].values() if side["fault"])
    assert (record["verdict"], record["result"]) == ("faulty", result)
    assert message in fault["message"]
    assert line in fault["traceback"] or os.name == "nt"
    assert bool(fault["position"]) == bool(fault["passed"]) == (result != "not loaded")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("deed", "kind", "words"),
    [
        ("import ctypes; ctypes.string_at(0)", "crash", "before it had answered"),
        ("import os; os._exit(3)", "crash", "calls exit(3) before it has moved"),
        ("input()", "crash", "asks for input before it has moved"),
        ("raise KeyboardInterrupt", "crash", ""),
        ("hoard = [bytearray(b'x' * 10**7) for _ in range(60)]; 9**9**9", "memory", "over 200 MB"),
        ("9**9**9", "timeout", "no answer in 2 s"),
    ],
)
def test_the_worst_that_a_move_can_do(deed, kind, words, audited):
    source = flat_bot(f"if board == [*'____X____']:\n    {deed}")
    record = audited(source, *FLAT, "--side", "O", "--time", "2", "--memory", "200")
    side = record["sides"]["O"]
    assert (side["verdict"], side["fault"]["kind"]) == ("faulty", kind)
    assert side["fault"]["position"] == ".../.X./..."
    assert side["positions"] > 300
    assert words in side["fault"]["message"]
    assert deed in side["fault"]["traceback"] or os.name == "nt"


@pytest.mark.slow
@pytest.mark.sweep
def test_a_hang_at_import_is_a_time_out(audited):
    record = audited("def wait():\n    while True:\n        pass\nwait()\n", "--time", "0.5")
    assert record["result"] == "timed out"
    assert "in wait" in record["sides"]["X"]["fault"]["traceback"] or os.name == "nt"


@pytest.mark.slow
@pytest.mark.parametrize("options", [[], ["--trust"]])
def test_no_process_is_left(options, cli, write):
    starts = """
    import ctypes, subprocess, sys
    command = [sys.executable, "-c", "import time; time.sleep(60)"]
    pids = [subprocess.Popen(command, start_new_session=alone).pid for alone in (False, True)]
    """
    # The crash names the processes in its traceback, as the exception does in its message.
    crash = "exec(compile('ctypes.string_at(0)', str(pids), 'exec'))"
    for ending in "raise ValueError(pids)", crash:
        write({"bot.py": dedent(starts) + ending})
        pids = re.search(r"\[(\d+), (\d+)\]", cli("audit", "bot.py", *options).out).groups()
        assert all(has_ended(int(pid)) for pid in pids)


def has_ended(pid):
    for _ in range(200):
        try:
            if psutil.Process(pid).status() == psutil.STATUS_ZOMBIE:
                return True
        except psutil.NoSuchProcess:
            return True
        time.sleep(0.02)
    return False


@pytest.mark.slow
def test_a_loss_that_does_not_replay_is_not_blamed(audited):
    """It is perfect for as many moves as one game has."""
    source = flat_bot(
        """
        seen.add(tuple(board))
        if len(seen) > 5:
            choice = board.index("_")
        """,
        before="seen = set()",
    )
    record = audited(source, *FLAT, "--side", "O", "--repeats", "1")
    assert (record["verdict"], record["sides"]["O"]["shortest_loss"]) == ("unproven", None)
    assert "earlier calls" in record["sides"]["O"]["doubt"]


def test_a_users_game(audited):
    source = "def move(position):\n    return position.left % 4 or 1\n"
    record = audited(source, "-g", PROJECT / "examples/sticks.py")
    assert (record["verdict"], list(record["sides"])) == ("unbeatable", ["MAX"])


def test_a_larger_board(audited):
    source = "def move(board):\n    return [c for row in board for c in row].index(' ')\n"
    record = audited(source, "-g", "mnk:4x3x3")
    assert record["causes"][0]["name"] == "takes the first free cell"


def test_a_sound_cs50_module(audited):
    record = audited(samples.CS50)
    assert (record["verdict"], record["rule_errors"]) == ("unbeatable", [])
    assert record["causes"][0]["name"] == "has no depth in its score"


@pytest.mark.slow
def test_cs50_marks_are_the_modules_own(audited):
    marks = 'X = "".join("ex")\nO = "".join("oh")\nEMPTY = ()'
    source = FAST_CS50.replace('X = "X"\nO = "O"\nEMPTY = None', marks)
    source = source.replace("*sides(cells)", "*((X, O) if player(board) is X else (O, X))")
    record = audited(source)
    assert (record["verdict"], record["rule_errors"]) == ("unbeatable", [])


@pytest.mark.slow
@pytest.mark.parametrize("threads", [1, 2])
def test_wrong_rule_functions(threads, audited):
    source = (
        FAST_CS50.replace("copy.deepcopy(board)", "board[:]")
        .replace("*zip(*board), ", "")
        .replace("% 2 else O", "% 2 else 'o'")
    )
    record = audited(source, "--side", "X", "--threads", threads)
    errors = {error["function"]: error for error in record["rule_errors"]}
    assert list(errors) == ["player", "result", "winner", "terminal", "utility", "minimax"]
    assert errors["player"]["message"] == "player(board) gives 'o', not 'O'"
    assert errors["result"]["positions"] == 4520
    assert errors["result"]["message"] == "result(board, (0, 0)) changes the board that it is given"
    assert errors["winner"]["position"] == "XOO/X../X.."


@pytest.mark.slow
def test_unwritten_cs50_functions(audited):
    names = "player", "actions", "winner", "terminal", "utility", "minimax"
    stubs = "".join(f"def {name}(board):\n    raise NotImplementedError\n" for name in names)
    record = audited(CS50_RULES + stubs)
    assert (record["verdict"], len(record["rule_errors"])) == ("faulty", 7)


def test_the_rule_table_is_the_games():
    rules = {cells: (outcome, after) for cells, _, outcome, after in our_rules()}
    for position in reachable(TicTacToe()):
        moves = position.moves() if position.outcome() is None else []
        after = {move: position.play(move).cells for move in moves}
        assert rules.pop(position.cells) == (position.outcome(), after)
    assert not rules


@pytest.mark.parametrize(
    ("text", "marks"),
    [
        ("x,o,_", ("x", "o", "_", False)),
        ("1, -1, 0", (1, -1, 0, False)),
        ("X,O, ", ("X", "O", " ", False)),
        ("X,O,", ("X", "O", "", False)),
        ("X,'0',space", ("X", "0", " ", False)),
        ("O=o,X=x,None", ("x", "o", None, True)),
        ("X='a,b',O=',',digit", ("a,b", ",", Own.DIGIT, True)),
        ("BOT,rival,number", (7, "rival", Own.NUMBER, False)),
    ],
)
def test_marks(text, marks):
    read = Marks.read(text, {"BOT": 7, "x": 1})
    assert read == marks == Marks.read(str(read), {})


@pytest.mark.slow
def test_a_bot_gets_pythons_own_deepcopy(audited):
    check = "\nassert copy.deepcopy.__code__.co_filename == copy.__file__\n"
    assert audited(FAST_CS50 + check)["verdict"] == "unbeatable"
