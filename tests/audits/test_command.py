"""`unbeatable audit`: programs, classes, reports, and the commands that go with it."""

import csv
import io
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.audits.samples import BROKEN, FAST_CS50, LINE_BY_LINE, SEARCH, flat_bot
from tests.audits.test_files import has_ended
from tests.support import PROJECT, json_lines
from unbeatable.cli.progress import Progress

PYTHON = shlex.quote(sys.executable)
FIRST_FREE = "def move(board):\n    return board.index(' ')\n"
ANSWER = "print(best(cells, *sides(cells))[0] + 1)"


@pytest.fixture
def program(cli, write):
    def program(source, *options):
        write({"bot.py": source})
        return json_lines(cli("audit", "--command", f"{PYTHON} bot.py", "--json", *options).out)[0]

    return program


def test_our_engine_passes_and_its_easy_level_fails(cli):
    assert cli("audit", "--command", f"{PYTHON} -m unbeatable bot").code == 0
    run = cli("audit", "--command", f"{PYTHON} -m unbeatable bot --level easy")
    said = " ".join(run.out.split())  # Where lines break depends on the path of Python.
    assert run.code == 1
    assert "is beatable" in said
    assert "looks only 1 ply" in said


def test_the_bot_command(cli):
    run = cli("bot", stdin="XOX/O../XO.\n\nnonsense\nXXX/OO./...\n.../XOO/.X.\n")
    assert (run.code, run.out.split(), run.err.count("Error")) == (2, ["b2", "?", "?", "a3"], 2)


def test_a_program_in_another_game(cli):
    command = f"{PYTHON} -m unbeatable bot -g nim:2,3,4"
    assert cli("audit", "-g", "nim:2,3,4", "--command", command).code == 0


@pytest.mark.skipif(not shutil.which("node"), reason="Node.js is not on the PATH")
def test_a_folder_in_another_language(cli, write):
    reads = "require('readline').createInterface({input: process.stdin}).on('line', line => %s)"
    first_free = reads % "console.log(line.replaceAll('/', '').indexOf('.') + 1)"
    write({"js/a b;.js": first_free, "js/throws.js": reads % "line.nope()"})
    free, throws = json_lines(cli("audit", "--command", "node {}", "js", "--json").out)
    assert (free["verdict"], throws["verdict"]) == ("beatable", "faulty")
    assert "nope is not a function" in throws["sides"]["X"]["fault"]["traceback"]


@pytest.mark.parametrize(
    ("answer", "options"),
    [
        (f"print('thinking about', cells); {ANSWER}; print('your turn')", []),
        ("print(divmod(best(cells, *sides(cells))[0], 3))", ["--numbering", "0"]),
        ("print('789456123'[best(cells, *sides(cells))[0]])", ["--numbering", "numpad"]),
        ("at = best(cells, *sides(cells))[0]; print('ABC'[at % 3], at // 3 + 1, sep='')", []),
        (f"{ANSWER}\n    if cells.count('.') == 1: break", ["--repeats", "1"]),
    ],
)
def test_ways_to_answer(answer, options, program):
    record = program(LINE_BY_LINE.replace(ANSWER, answer), "--side", "X", *options)
    assert record["verdict"] == "unbeatable"


def test_a_program_that_varies(program):
    answer = "import random; print(random.choice(best(cells, *sides(cells))[:2]) + 1)"
    assert program(LINE_BY_LINE.replace(ANSWER, answer), "--side", "X")["verdict"] == "unproven"


@pytest.mark.parametrize(
    ("source", "kind", "words"),
    [
        (LINE_BY_LINE.replace("[0] + 1", "[0]"), "unclear", "give --numbering 0"),
        (LINE_BY_LINE.replace(ANSWER, f"{ANSWER}; print(1)"), "unclear", "a second answer"),
        ("import sys; sys.stdin.read()", "timeout", "flush its output"),
        ("while True: print('banana')", "timeout", "'banana', is not a move"),
        ("while True: print('x' * 999, end='')", "timeout", "is not a move"),
        ("raise SystemExit('no luck')", "crash", "exited with code 1"),
        ("while input(): print(5)", "illegal", "b2 is taken"),
        ("while True: print(5)", "unclear", "a second answer"),
    ],
)
def test_broken_programs(source, kind, words, program):
    fault = program(source, "--time", "1", "--side", "X")["sides"]["X"]["fault"]
    assert fault["kind"] == kind, fault
    assert words in fault["message"], fault


def test_the_reports_commands_work(cli, write):
    write({"my bot.py": FIRST_FREE})
    report = cli("audit", "my bot.py", "--side", "O")
    assert report.code == 1
    explain, play = (shlex.split(line)[1:] for line in re.findall(" +unbeatable .*", report.out))
    assert cli(*explain).code == 0
    moves = re.search("play (.*):", report.out)[1].replace(", ", "\n")
    game = cli(*play, stdin=moves + "\n")
    assert "The bot plays" in game.out
    assert "You win as X!" in game.out
    assert game.code == 0


def test_play_against_a_program_and_a_broken_bot(cli, write):
    write({"lines.py": LINE_BY_LINE, "crashes.py": flat_bot("1 / board.count('O')")})
    assert "The bot plays a1." in cli("play", "--against", f"{PYTHON} lines.py", stdin="b2\n").out
    run = cli("play", "--against", "crashes.py", stdin="b2\n")
    assert run.code == 2
    assert "1 / board.count" in run.err
    assert ".../.X./..." in run.err
    assert "need --against" in cli("play", "--marks", "X,O,_").err


SHOUT = '=1+1;@A1<script>alert("x")</script>'
CLASS = {
    "class/ann/project/tictactoe.py": FAST_CS50,
    "class/ann/project/runner.py": "import pygame, tictactoe",
    "class/bob10.py": FIRST_FREE,
    "class/bob9.py": "import tools\n" + BROKEN["plays_a_taken_cell"],
    "class/tools.py": "def helper(): pass",
    "class/cy/notes.txt": "sorry",
    "class/dee.zip": "PK",
    "class/.hidden.py": "",
    "class/ed.py": BROKEN["hangs"],
    "class/=fay&<b>.py": f"raise ValueError({SHOUT + chr(27) + chr(0xDC80)!r})",
}


@pytest.fixture
def graded(cli, write):
    if os.name == "nt":
        pytest.skip("Windows allows no such file names")
    write(CLASS)
    outputs = [f"--output=r.{suffix}" for suffix in ("html", "csv", "json", "txt")]
    return cli("audit", "class", "--time", "1", *outputs)


def test_a_class(graded):
    assert graded.code == 1
    assert "Not audited: tools.py\n" in graded.err
    assert "1 beatable, 1 faulty, 1 timed out, 2 not loaded, 1 needs a look." in graded.out
    assert "    1  takes the first free cell" in graded.out
    assert "\x1b" not in graded.out + Path("r.txt").read_text()
    assert "throws the game away" in Path("r.txt").read_text()

    records = json_lines(Path("r.json").read_text())
    names = ["=fay&<b>.py", "ann/project/tictactoe.py", "bob9.py", "bob10.py", "cy", "dee.zip"]
    assert [record["bot"] for record in records] == [f"class/{name}" for name in [*names, "ed.py"]]
    assert records[1]["submission"] == "ann"
    assert records[3]["sides"]["O"]["mistake"].keys() >= {"position", "played", "best"}

    rows = list(csv.DictReader(io.StringIO(Path("r.csv").read_text("utf-8-sig"))))
    assert [row["result"] for row in rows] == [record["result"] for record in records]
    assert rows[3]["O_shortest_loss"] == " ".join(records[3]["sides"]["O"]["shortest_loss"])
    assert ";'@A1" in rows[0]["error"]


def test_no_submission_is_taken_for_a_helper(cli, write):
    write(
        {
            "c/al.py": "(",
            "c/test_al.py": "import al",
            "c/random/a.py": "(",
            "c/z.py": "import random",
        }
    )
    records = json_lines(cli("audit", "c", "--json").out)
    assert [Path(record["bot"]).stem for record in records] == ["al", "a", "z"]


def test_no_student_is_passed_over_or_failed_for_how_they_handed_in(cli, write):
    write(
        {
            "c/bo.ipynb": "{}",
            "c/cy.py.txt": "",
            "c/di/runner.py": FIRST_FREE,
            "c/ed/tictactoe.py": "(",
            "c/ed/solution.py": FIRST_FREE,
            "c/fay/work.zip": "PK",
            "c/gil/runner.py": "import pygame",
            "c/README.md": "",
        }
    )
    rows = [" ".join(line.split()) for line in cli("audit", "c").out.splitlines()[1:7]]
    expected = [
        ("bo.ipynb needs a look", "is damaged"),
        ("cy.py.txt needs a look", "rename it"),
        ("di beatable", "first free cell"),
        ("ed needs a look", "solution.py, tictactoe.py"),
        ("fay needs a look", "work.zip is damaged"),
        ("gil not loaded", "only runner.py"),
    ]
    for row, (start, remark) in zip(rows, expected, strict=True):
        assert row.startswith(start), row
        assert remark in row, row


def test_each_student_gets_a_page_of_their_own(cli, write):
    write({"a/Zoë.py": "(", "a/x&y.py": ")", "b/zoë.py": "["})
    assert "Wrote 3 pages to back/" in cli("audit", "a", "b", "-o", "back/").err
    pages = {path.name: path.read_text() for path in Path("back").iterdir()}
    assert pages.keys() == {"Zoë.py.html", "x_y.py.html", "zoë.py-2.html"}
    assert [page.count("<section") for page in pages.values()] == [1, 1, 1]


def test_a_pattern_that_no_shell_has_expanded(cli, write):
    write({"a.py": "(", "b.py": "("})
    assert [each["bot"] for each in json_lines(cli("audit", "*.py", "--json").out)] == [
        "a.py",
        "b.py",
    ]


def test_an_interrupted_class_keeps_what_is_done(cli, write, monkeypatch):
    def interrupt(_, news):
        if news.startswith("1 of"):
            raise KeyboardInterrupt

    monkeypatch.setattr(Progress, "tell", interrupt)
    write({"c/a.py": BROKEN["always_hangs"], "c/b.py": "(", "old.csv": "old"})
    run = cli("audit", "c", "--threads", "2", "-o", "old.csv", "-o", "new.csv", "--force")
    assert run.code == 130
    assert "Only 1 of 2 bots" in run.err
    assert "b.py" in run.out
    assert Path("old.csv").read_text() == "old"
    assert "b.py" in Path("new.csv").read_text()


def test_a_name_is_no_formula(cli, write):
    write({"=cmd.py": "("})
    assert cli("audit", "=cmd.py", "--format", "csv").out.splitlines()[1].startswith("'=cmd.py,")


def test_the_page_stands_alone_and_keeps_text_as_text(graded, browser):
    page, requests = browser.new_page(viewport={"width": 390, "height": 844}), []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(Path("r.html").resolve().as_uri())
    assert (len(requests), page.locator("script, section b").count()) == (1, 0)
    assert SHOUT in page.locator("#bot-1").inner_text()
    assert page.locator("#bot-4 figure.mistake").count() == 2
    assert page.locator("a").count() == page.locator("section").count() == 7
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    page.close()


def running_bots():
    names = (name for _, folders, _ in os.walk("temporary") for name in folders)
    return [int(name.removeprefix("pid-")) for name in names if name.startswith("pid-")]


@pytest.mark.skipif(os.name == "nt", reason="it needs Unix signals")
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_no_bot_outlives_the_audit(name, write, monkeypatch):
    hangs = "import os\nos.mkdir(f'pid-{os.getpid()}')\nall(iter(lambda: 1, 0))\n"
    write({"class/a.py": hangs, "class/b.py": hangs, "class/c.py": hangs, "temporary/.keep": ""})
    monkeypatch.setenv("TMPDIR", os.path.realpath("temporary"))
    command = [sys.executable, "-m", "unbeatable", "audit", "class", "--threads", "2"]
    with subprocess.Popen(command, stderr=subprocess.PIPE) as process:
        while len(pids := running_bots()) < 2 and process.poll() is None:
            time.sleep(0.02)
        process.send_signal(getattr(signal, name))
        assert b"Traceback" not in process.stderr.read()
    assert process.returncode == (-signal.SIGKILL if name == "SIGKILL" else 130)
    assert all(has_ended(pid) for pid in pids)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("", "name a bot"),
        ("nobody.py", "there is no file or folder 'nobody.py'"),
        ("'node bot.js'", "give --command"),
        ("notes.txt", "not in a language that"),
        ("empty", "no bots"),
        ("--command ''", "the command is empty"),
        ("--command '\"open'", "can't be read"),
        ("--command no-such-program", "no program 'no-such-program'"),
        (f"--command {PYTHON} bot.py", "give both"),
        (f"--command {PYTHON} --marks X,O,_", "are for functions"),
        ("bot.py:move --call 'move(board)'", "name the function once"),
        ("bot.py -o report.pdf", "must end in .txt"),
        ("bot.py -o nowhere/report.html", "no such folder"),
        ("bot.py --json --format csv", "not both"),
        ("bot.py --time 0", "above 0"),
        ("bot.py --memory 0", "from 1 to"),
        ("bot.py --side Z", "--side must be X or O"),
    ],
)
def test_refusals(arguments, words, cli, write):
    write({"bot.py": FIRST_FREE, "notes.txt": "", "empty/.keep": ""})
    run = cli("audit", *shlex.split(arguments))
    assert run.code == 2, run.err
    assert run.out == "", run.err
    assert words in run.err, run.err


def results(run):
    return {record["submission"]: record["result"] for record in json_lines(run.out)}


def test_students_with_files_of_one_name_are_told_apart(cli, write):
    write({"c/ann/tictactoe.py": FAST_CS50, "c/bob/tictactoe.py": ""})
    run = cli("audit", "c/ann", "c/bob", "--side", "X", "--json", "-o", "pages/")
    assert [Path(name).parent.name for name in results(run)] == ["ann", "bob"]
    pages = sorted(page.name for page in Path("pages").iterdir())
    assert pages == ["c_ann_tictactoe.py.html", "c_bob_tictactoe.py.html"]


def test_the_folder_of_pages_is_no_student(cli, write):
    write({"ann.py": ""})
    for _ in range(2):
        assert results(cli("audit", ".", "--json", "-o", "pages/", "--force")) == {
            "ann.py": "not loaded"
        }


def test_a_file_that_another_imports_is_never_lost(cli, write):
    main = "from engine import *\ndef best_move(board):\n    return minimax(board)\n"
    asks = "from tictactoe import *\ndef get_move(board):\n    return int(input())\n"
    engine = SEARCH + "def minimax(board):\n    return best(board, *sides(board))[0]\n"
    write({"c/main.py": main, "c/ann/main.py": main, "c/bob/main.py": asks})
    names = "c/engine.py", "c/ann/engine.py", "c/bob/tictactoe.py"
    write({name: f"{engine}\nAUTHOR = {at}" for at, name in enumerate(names)})
    found = results(cli("audit", "c", "--side", "X", "--json"))
    # The loose engine.py may be another student's work, so it is kept from the loose main.py.
    assert found.pop("main.py") == "needs a look"
    assert found == dict.fromkeys(["ann", "bob", "engine.py"], "unbeatable")


def test_a_long_name_keeps_its_student_on_the_page(cli, write):
    write({f"c/adams_{'é' * 100}.py": ""})
    cli("audit", "c", "-o", "pages/")
    assert [page.name[:7] for page in Path("pages").iterdir()] == ["adams_é"]


@pytest.mark.parametrize("command", [("audit", "bot.py"), ("explain",)])
def test_an_output_with_no_suffix_is_refused(command, cli, write):
    write({"bot.py": FAST_CS50, "NOTES": "kept"})
    run = cli(*command, "-o", "NOTES")
    assert run.code == 2
    assert "must end in" in run.err
    assert Path("NOTES").read_text() == "kept"


def test_the_manual_names_each_column(cli, write):
    write({"bot.py": ""})
    header = cli("audit", "bot.py", "--side", "X", "--format", "csv").out.split("\n")[0]
    section = (PROJECT / "docs/formats.md").read_text("utf-8").split("## audit")[1].split("##")[0]
    columns = {column.removeprefix("X_") for column in header.split(",")}
    assert columns - set(re.findall(r"`(\w+)`", section)) == set()


def test_a_game_that_only_writes_its_own_text_is_given_to_programs_as_fields(cli, write):
    sticks = (PROJECT / "examples/sticks.py").read_text().replace("21", "5")
    write({"g.py": sticks + "    def __str__(self):\n        return 'I' * self.left\n"})
    for command in "solve", "count", "explain":
        assert json_lines(cli(command, "-g", "g.py", "--json").out)[0]["position"] == "left=5"
    assert cli("audit", "-g", "g.py", "--command", f"{PYTHON} -m unbeatable bot -g g.py").code == 0


def test_a_rival_gets_the_limits_that_are_given(cli, write):
    write({"slow.pyw": "def move(position):\n    while True:\n        pass\n"})
    play = "play", "--side", "O", "--against", "slow.pyw", "--board", "position"
    assert "1.5 s" in cli(*play, "--time", "1.5").err
    assert "drop --level" in cli(*play, "--level", "easy").err
