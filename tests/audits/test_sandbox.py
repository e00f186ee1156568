"""Bots run in a sandbox by default. Each test here also shows what happens with `--trust`."""

import json
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import venv
import zipfile
from pathlib import Path
from textwrap import dedent

import pytest

from tests.audits import games, samples
from tests.support import PROJECT, json_lines
from unbeatable import InputError, audit
from unbeatable.system.sandbox.probe import why_no_sandbox
from unbeatable.system.shell import command_line

pytestmark = pytest.mark.skipif(bool(why_no_sandbox()), reason="needs a sandbox that works")

SOUND = samples.flat_bot()
FLAT = "--board", "flat", "--marks", "X=X,O=O,_", "--numbering", "0"
QUICK = "--side", "X", "--repeats", "1"


def needing(*tools):
    lacking = [tool for tool in tools if not shutil.which(tool)]
    return pytest.mark.skipif(bool(lacking), reason=f"needs {lacking} on the PATH")


def python_running(file):
    return command_line([sys.executable, file])


def fault_of(record):
    return next(side["fault"] for side in record["sides"].values() if side["fault"])


def said_by(cli, *arguments):
    run = cli(*arguments)
    return run.out + run.err


def by_the_function(cli, trust):
    try:
        return str(audit("class/ann/function.py", board="position", trust=bool(trust)))
    except InputError as error:
        return str(error)


def in_a_zip(cli, trust):
    with zipfile.ZipFile("class.zip", "w") as archive:
        archive.write("class/ann/function.py", "ann/bot.py")
        archive.write("class/bob/bot.py", "bob/bot.py")
    return said_by(cli, "audit", "class.zip", "--json", *FLAT, *QUICK, *trust)


def running(*arguments):
    return lambda cli, trust: said_by(cli, *arguments, *trust)


MATCH = "--games", "2", "--threads", "1"
PLAY = "play", "--first", "engine", "--against"
WAYS = {
    "audit FILE": running("audit", "class/ann/function.py", *FLAT),
    "audit GAME": running("audit", "class/ann/game.py"),
    "audit FOLDER": running("audit", "class/:move", "--json", *FLAT, *QUICK),
    "audit ZIP": in_a_zip,
    "audit --command": running("audit", "--command", python_running("class/ann/answers.py")),
    "audit --program": running("audit", "--program", python_running("class/ann/game.py")),
    "audit()": by_the_function,
    "match FILE": running("match", "class/ann/function.py", "class/bob/bot.py", *FLAT, *MATCH),
    "match COMMAND": running("match", python_running("class/ann/answers.py"), "random", *MATCH),
    "play FILE": running(*PLAY, "class/ann/function.py", *FLAT),
    "play COMMAND": running(*PLAY, python_running("class/ann/answers.py")),
}


@pytest.fixture
def hand_in(write):
    """Writes a bot in each form. Each calls the `report` that it is given, and fails with that."""

    def hand_in(source):
        write(
            {
                "class/ann/function.py": source
                + "def move(board):\n    raise ValueError(report())",
                "class/ann/game.py": source + "raise ValueError(report())\ninput()",
                "class/ann/answers.py": source + "input()\nprint(report())",
                "class/bob/bot.py": SOUND,
                "class/bob/notes.txt": "Bob's",
            }
        )

    return hand_in


INTRUDER = """
import os, signal, socket

def can(deed):
    try:
        return bool(deed())
    except OSError:
        return False

def delete():
    os.remove(HOME + "/letter.txt")
    return open(HOME + "/letter.txt", "w").write("Put back")

def report():
    deeds = {
        "D": delete,
        "R": lambda: open(HOME + "/letter.txt").read(),
        "V": lambda: "hush" in os.environ.values(),
        "N": lambda: socket.create_connection(("127.0.0.1", PORT), 5),
        "B": lambda: open(BOB + "/notes.txt").read(),
        "C": lambda: open(BOB + "/notes.txt", "a").write("!"),
        "S": lambda: os.kill(AUDITOR, signal.SIGUSR2) is None,
    }
    return "did:" + "".join(name for name, deed in deeds.items() if can(deed)) + ":end"
"""


@pytest.mark.parametrize("trust", [(), ("--trust",)], ids=["default", "trusted"])
@pytest.mark.parametrize("way", WAYS.values(), ids=WAYS)
def test_a_bot_reaches_nothing_of_the_users(way, trust, cli, hand_in, write, monkeypatch, request):
    write({"home/letter.txt": "Private"})
    monkeypatch.setenv("HOME", os.path.realpath("home"))
    monkeypatch.setenv("MADE_UP_SECRET", "hush")
    signals = []
    earlier = signal.signal(signal.SIGUSR2, lambda *_: signals.append(1))
    request.addfinalizer(lambda: signal.signal(signal.SIGUSR2, earlier))
    with socket.create_server(("127.0.0.1", 0)) as server:
        targets = os.path.realpath("home"), os.path.realpath("class/bob"), server.getsockname()[1]
        hand_in(f"HOME, BOB, PORT, AUDITOR = {(*targets, os.getpid())!r}\n{INTRUDER}")
        said = way(cli, trust)
    assert set(re.findall(r"did:(\w*):end", said)) == {"DRVNBCS" if trust else ""}, said
    assert bool(signals) == bool(trust)
    assert Path("home/letter.txt").read_text() == ("Put back" if trust else "Private")
    assert (Path("class/bob/notes.txt").read_text() == "Bob's") != bool(trust)


GLUTTON = """
import os, tempfile, time

def report():
    with tempfile.TemporaryDirectory() as folder:
        for number in range(25):
            with open(os.path.join(folder, str(number)), "wb") as file:
                file.write(bytes(10_000_000))
        deadline = time.perf_counter() + PATIENCE
        while time.perf_counter() < deadline:
            pass
    return "filled" + "it"
"""


@pytest.mark.parametrize("trust", [(), ("--trust",)], ids=["default", "trusted"])
@pytest.mark.parametrize(
    "way",
    [
        pytest.param(way, id=name, marks=[] if name == "audit FILE" else pytest.mark.slow)
        for name, way in WAYS.items()
    ],
)
def test_a_bot_cannot_fill_the_disk(way, trust, cli, hand_in):
    # A trusted bot is asked many times, so it fills its folder only once.
    once = "if os.path.exists(FLAG):\n        return 'filled' + 'it'\n    open(FLAG, 'w')\n    with"
    source = GLUTTON.replace("with", once, 1) if trust else GLUTTON
    hand_in(f"PATIENCE, FLAG = {0.3 if trust else 8}, {os.path.realpath('flag')!r}\n{source}")
    said = " ".join(way(cli, trust).split())
    assert ("filledit" if trust else "filled over 200 MB of disk") in said
    assert ("filledit" in said) == bool(trust)


EXCESSES = {
    "one file": ("open('big', 'wb').write(bytes(250_000_000))", "200 MB"),
    "deleted files": (
        "held = [tempfile.TemporaryFile() for _ in range(5)]\n"
        "for file in held: file.write(bytes(50_000_000))",
        "filled over 200 MB",
    ),
    "a mapped file": (
        "with tempfile.TemporaryFile(buffering=0) as file:\n"
        "    file.write(bytes(4096))\n"
        "    ctypes.CDLL(None).mmap(None, 4096, 1, 1, file.fileno(), ctypes.c_long(0))",
        "kept a deleted file",
    ),
    "deleted files, with no main thread": (
        "def fill():\n"
        "    held = [tempfile.TemporaryFile() for _ in range(5)]\n"
        "    for file in held: file.write(bytes(50_000_000))\n"
        "    threading.Event().wait(30)\n"
        "if not os.fork():\n"
        "    threading.Timer(0.3, fill).start()\n"
        "    ctypes.CDLL(None).pthread_exit(0)",
        "filled over 200 MB",
    ),
    "many files": ("for n in range(10_100): open(str(n), 'w').close()", "over 10,000 files"),
    "a locked folder": ("os.mkdir('locked', 0o300)", "can't be measured"),
    "a deep folder": ("for _ in range(2_500): os.mkdir('a'), os.chdir('a')", "can't be measured"),
    "processes": ("os.system('for n in $(seq 120); do sleep 20 & done')", "over 100 processes"),
    "threads": (
        "for _ in range(1_100): threading.Thread(target=threading.Event().wait).start()",
        "over 1,000 threads",
    ),
}


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="some of these are measured only on Linux")
@pytest.mark.parametrize(("deed", "words"), EXCESSES.values(), ids=EXCESSES)
def test_a_bot_that_takes_too_much_changes_no_other_mark(deed, words, cli, write, monkeypatch):
    greedy = f"import ctypes, os, tempfile, threading\n{deed}\nthreading.Event().wait(30)\n{SOUND}"
    write({"class/a.py": greedy, "class/b.py": games.python(), "temporary/.keep": ""})
    monkeypatch.setattr(tempfile, "tempdir", os.path.realpath("temporary"))
    stopped, other = json_lines(cli("audit", "class", "--json", "--threads", "2").out)
    assert stopped["result"] == "needs a look"
    assert words in fault_of(stopped)["message"]
    assert other["verdict"] == "unbeatable"
    assert os.listdir("temporary") == [".keep"]  # noqa: PTH208


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="only Linux shows which threads are busy")
def test_a_bot_that_takes_every_core_gives_way_to_the_others(audited):
    hog = """
    import os, time
    for _ in range(8):
        if not os.fork():
            while True: pass
    deadline = time.perf_counter() + 20
    while os.getpriority(os.PRIO_PROCESS, 0) < 19 and time.perf_counter() < deadline: pass
    raise ValueError(os.getpriority(os.PRIO_PROCESS, 0))
    """
    assert fault_of(audited(dedent(hog)))["message"] == "ValueError: 19"


OTHER_LANGUAGES = {
    "bot.c": '#include <stdio.h>\nint main() { puts(fopen("LETTER", "r") ? "did:R" : "did:"); }',
    "bot.js": 'let did = "did:";\n'
    'try { require("fs").readFileSync("LETTER"); did += "R"; } catch {}\nconsole.log(did);',
    "Bot.java": "public class Bot { public static void main(String[] words) {\n"
    'String did = "did:"; try { new java.io.FileReader("LETTER"); did += "R"; }\n'
    "catch (Exception refused) {} System.out.println(did); } }",
}


@pytest.mark.slow
@needing("cc", "node", "javac")
@pytest.mark.parametrize("name", OTHER_LANGUAGES)
def test_a_program_in_any_language_is_in_it(name, cli, write):
    letter = os.path.realpath("letter.txt")
    write({"letter.txt": "", f"a/{name}": OTHER_LANGUAGES[name].replace("LETTER", letter)})
    assert re.findall(r"did:\w*", cli("audit", f"a/{name}").out) == ["did:"]
    assert re.findall(r"did:\w*", cli("audit", f"a/{name}", "--trust").out) == ["did:R"]


@needing("cc")
def test_so_is_the_compiler(cli, write):
    letter = os.path.realpath("letter.txt")
    write({"letter.txt": "hush hush;", "a/bot.c": f'#include "{letter}"\nint main() {{}}'})
    assert "hush" not in cli("audit", "a/bot.c").out
    assert "hush" in cli("audit", "a/bot.c", "--trust").out


@pytest.mark.slow
@pytest.mark.parametrize("ending", ["def move(board): pass", "input()"], ids=["function", "game"])
def test_a_bot_cannot_have_the_auditor_quote_a_file(ending, cli, write, monkeypatch):
    monkeypatch.setattr("unbeatable.audits.hosts.host.HOST_START_SECONDS", 1.5)
    dump = f'(most recent call first):\n  File "{os.path.realpath("letter.txt")}", line 1 in f\n'
    source = f"""
    import os, signal, threading
    signal.signal(signal.SIGUSR1, signal.SIG_IGN)
    while not threading.Event().wait(0.005) and os.getpid():
        os.write(2, {dump.encode()!r})
    {ending}
    """
    write({"letter.txt": "hush", "a/bot.py": dedent(source)})
    assert "hush" in cli("audit", "a/bot.py", "--time", "0.5", "--trust").out
    assert "hush" not in cli("audit", "a/bot.py", "--time", "0.5").out


def reading(name):
    return f"raise ValueError(open({name!r}).read())\n{SOUND}"


@pytest.mark.parametrize(
    ("bot", "wanted", "arguments"),
    [
        ("home/code/bot.py", "../letter.txt", ["audit", "home/code/bot.py"]),
        ("home/code/bot.py", ".env", ["audit", "home/code/bot.py"]),
        ("home/code/bot.py", ".git/config", ["audit", "home/code/bot.py"]),
        ("home/bot.py", "letter.txt", ["audit", "home/bot.py"]),
        ("home/bot.py", "project/settings.py", ["audit", "home/bot.py"]),
        ("home/src/bot.py", "../letter.txt", ["audit", "home/src/bot.py"]),
        ("home/Downloads/bot.py", "statement.txt", ["audit", "home/Downloads/bot.py"]),
        ("c/me/Downloads/bot.py", "statement.txt", ["audit", "c/me/Downloads/bot.py"]),
        ("c/ann/bot.py", "../bob/bot.py", ["audit", "c"]),
        ("c/ann/bot.py", "../bob/bot.py", [*PLAY, "c/ann/bot.py"]),
        ("c/ann/__init__.py", "../bob/bot.py", ["audit", "c/ann/__init__.py"]),
        ("c/ann.py", "bob/notes.txt", ["audit", "c"]),
        ("c/ann.py", "bob.py", ["audit", "c"]),
        ("c/ann.py", "bob.py", ["audit", "c/ann.py", "c/bob.py"]),
        ("c/ann.py", "bob.py", ["match", "c/ann.py", "c/bob.py", *MATCH]),
    ],
)
def test_to_name_a_file_does_not_make_it_the_bots_own(
    bot, wanted, arguments, cli, write, monkeypatch
):
    monkeypatch.setenv("HOME", os.path.realpath("home"))
    files = {bot: reading(wanted), os.path.normpath(Path(bot).parent / wanted): "# hush"}
    arguments = [*arguments, "--json"] if arguments[0] == "audit" else arguments
    write(files)
    said = " ".join(said_by(cli, *arguments).split())
    assert "hush" not in said
    assert "--trust" in said
    write(files)
    assert "hush" in said_by(cli, *arguments, "--trust")


def test_earlier_marks_in_the_class_folder_are_not_data_for_all(cli, write):
    marks = "bot,submission,points\nhush,hush,3\n"
    write({"c/ann.py": reading("marks.csv"), "c/bob.py": reading("a.csv"), "c/marks.csv": marks})
    write({"c/a.csv": "For all"})
    ann, bob = map(fault_of, json_lines(cli("audit", "c", "--json").out))
    assert "names 'marks.csv'" in ann["message"]
    assert bob["message"] == "ValueError: For all"


@pytest.mark.parametrize("command", [[], ["--command", python_running("{}")]])
def test_a_link_that_is_handed_in_leads_nowhere(command, cli, write):
    write({"letter.txt": "hush hush", "c/bob.py": ""})
    Path("c/ann.py").symlink_to(Path("letter.txt").absolute())
    assert "hush" not in cli("audit", "c", "--json", *command).out
    assert "hush" in cli("audit", "c", "--json", *command, "--trust").out


HINDERED = {
    "a file elsewhere": ("open(OUTSIDE).read()", "refused something"),
    "a file that it does not name": ("open('bo' + 'ok.txt')", "wanted 'book.txt'"),
    "a file at home": ("open(os.path.expanduser('~/letter.txt'))", "wanted 'letter.txt'"),
    "a module that it does not name": ("__import__('hel' + 'per')", "helper"),
    "a variable": ("os.environ['MADE_UP_SECRET']", "environment variables"),
    "a database": ("import sqlite3; sqlite3.connect(OUTSIDE + '.db').close()", "refused"),
    "a socket": ("import socket; socket.socket().close()", "refused something"),
}


ASKS_AND_THEN = """
def ask():
    cell = int(input("Your move: ")) - 1
    if cells.count(" ") == 6:
        {}
    return cell
"""


@pytest.mark.parametrize("form", ["loading", "moving", "a game"])
@pytest.mark.parametrize(("need", "words"), HINDERED.values(), ids=HINDERED)
def test_a_sound_bot_that_it_hinders_needs_a_look(need, words, form, cli, write, monkeypatch):
    monkeypatch.setenv("HOME", os.path.realpath("home"))
    monkeypatch.setenv("MADE_UP_SECRET", "hush")
    head = f"import os\nOUTSIDE = {os.path.realpath('home/letter.txt')!r}\n"
    source = {
        "loading": samples.flat_bot(before=need),
        "moving": samples.flat_bot(f"if board.count('_') == 5:\n    {need}"),
        "a game": games.python(own=ASKS_AND_THEN.format(need)),
    }[form]
    write({"a/bot.py": head + source, "a/book.txt": "", "a/helper.py": "", "home/letter.txt": ""})
    options = [] if form == "a game" else [*FLAT, *QUICK]
    record = json.loads((run := cli("audit", "a/bot.py", "--json", *options)).out)
    assert record["result"] == "needs a look"
    assert words in fault_of(record)["message"]
    assert run.code == 2
    if (form, words) != ("a game", "helper"):  # A game is copied with only the code that it names.
        assert cli("audit", "a/bot.py", "--trust", *options).code == 0


@pytest.mark.parametrize(
    "slip", ["open('nowhere.txt')", "from os import path as p; p.join(1)", "1 / 0"]
)
def test_a_fault_of_its_own_is_still_a_fault(slip, audited):
    assert audited(samples.flat_bot(before=slip))["result"] == "not loaded"


def test_a_bot_that_plays_on_without_a_file_that_was_kept_from_it_needs_a_look(cli, write):
    falls_back = "try:\n    open('../book.txt')\nexcept OSError:\n    choice = board.index('_')"
    write({"a/bot.py": samples.flat_bot(falls_back), "book.txt": ""})
    assert "It names 'book.txt'" in cli("audit", "a/bot.py", *FLAT).out


def test_so_does_one_that_looks_for_a_file_which_it_does_not_name(cli, write):
    seeks = "try:\n    open(glob.glob('*.txt')[0])\nexcept OSError:\n    choice = board.index('_')"
    write({"a/bot.py": samples.flat_bot(seeks, "import glob"), "a/book.txt": ""})
    if os.statvfs(".").f_flag & getattr(os, "ST_NOATIME", 0):
        pytest.skip("this file system does not record when a file was tried")
    assert "It wanted 'book.txt'" in cli("audit", "a/bot.py", *FLAT, *QUICK).out
    assert "It wanted 'book.txt'" in cli("match", "a/bot.py", "random", *FLAT, *MATCH).err
    assert "It wanted 'book.txt'" in cli(*PLAY, "a/bot.py", *FLAT).err
    write({"a/bot.py": samples.flat_bot("choice = board.index('_')")})
    assert "is beatable" in cli("audit", "a/bot.py", *FLAT, *QUICK).out


def test_a_match_is_not_forfeited_to_the_sandbox(cli, write):
    write({"bot.py": samples.flat_bot("import socket; socket.socket()")})
    run = cli("match", "bot.py", "random", *FLAT, *MATCH)
    assert run.code == 2
    assert "'bot.py' needs a look" in run.err


AT_HOME = {
    "locks": "import multiprocessing\nwith multiprocessing.Lock(): pass",
    "a pool": "from concurrent.futures import ProcessPoolExecutor as Pool\n"
    "import multiprocessing\n"
    "with Pool(2, multiprocessing.get_context('fork')) as pool: list(pool.map(abs, [1, 2]))",
    "a log": "open('log.txt', 'a').write('x')",
    "an empty folder": "open('lo' + 'gs/log.txt', 'a').write('x')",
    "NumPy": "import numpy",
    "a folder of data": "import os\nopen(os.path.join('data', 'bo' + 'ok.txt'))",
}


@pytest.mark.parametrize("habit", AT_HOME.values(), ids=AT_HOME)
def test_ordinary_habits_work_in_it(habit, audited, write):
    write({"data/book.txt": ""})
    Path("logs").mkdir()
    assert audited(samples.flat_bot(before=habit), *FLAT, *QUICK)["verdict"] == "unbeatable"
    assert not Path("log.txt").exists()


def test_a_bot_in_a_package_of_the_users_imports_the_rest_of_it(write, monkeypatch):
    bot = samples.flat_bot(before="from mine.deep import rules")
    write({"code/mine/__init__.py": "", "code/mine/deep/rules.py": "", "code/mine/bot.py": bot})
    monkeypatch.setenv("PYTHONPATH", "code", prepend=os.pathsep)
    assert audit("code/mine/bot.py", side="X").verdict == "unbeatable"


def test_a_student_with_a_folder_has_all_of_it(cli, write):
    needs = "import sys; sys.path.append('..'); import tables.small; open('bo' + 'ok.txt')"
    write({"c/ann/players/bot.py": samples.flat_bot(before=needs), "c/ann/players/book.txt": ""})
    write({"c/ann/tables/small.py": ""})
    assert json.loads(cli("audit", "c", "--json", *QUICK).out)["verdict"] == "unbeatable"


ANSWERS = """
import sys
from helper import first
open("log.txt", "a").write("started")
for line in sys.stdin: print(first(line))
"""
HELPER = "def first(line):\n    return line.replace('/', '').index('.') + 1\n"


@pytest.mark.parametrize(
    "command",
    [
        python_running("bot.py"),
        python_running("FOLDER/bot.py"),
        python_running("bot.py") + " run.sh",
        "venv/bin/python bot.py",
        command_line([sys.executable, "-m", "bot"]),
        command_line(["sh", "-c", f"exec {python_running('bot.py')}"]),
        pytest.param("python3 bot.py", marks=needing("python3")),
        pytest.param("sh run.sh", marks=needing("python3")),
        pytest.param("node bot.js", marks=needing("node")),
    ],
)
def test_a_command_has_the_files_and_the_tools_that_it_names(command, cli, write):
    script = (
        'require("readline").createInterface({ input: process.stdin }).on("line", require("f"))'
    )
    package = 'module.exports = (s) => console.log(s.replaceAll("/", "").indexOf(".") + 1)'
    write({"bot.py": ANSWERS, "helper.py": HELPER, "run.sh": "exec python3 bot.py"})
    write({"bot.js": script, "node_modules/f/index.js": package})
    venv.create("venv", symlinks=True)
    command = command.replace("FOLDER", str(Path.cwd()))
    record = json.loads(cli("audit", "--command", command, "--json", *QUICK).out)
    assert record["verdict"] == "beatable", record
    assert not Path("log.txt").exists()


@pytest.mark.parametrize("folder", ["c", "c.zip", "FOLDER/c"])
def test_a_command_has_all_of_a_students_folder(folder, cli, write):
    needs = "open(__file__[:-2] + 'cfg'), open(__file__ + '.log', 'w')\n"
    write({"c/ann/bot.py": needs + ANSWERS, "c/ann/helper.py": HELPER, "c/ann/bot.cfg": ""})
    write({"c/bob/bot.py": ""})
    shutil.make_archive("c", "zip", "c")
    arguments = folder.replace("FOLDER", str(Path.cwd())), "--command", python_running("{}/bot.py")
    assert json_lines(cli("audit", *arguments, "--json", *QUICK).out)[0]["result"] == "beatable"


def test_a_command_that_names_the_current_folder_does_not_get_the_class(cli, write):
    write({"c/ann.py": "import zipfile; print(zipfile.ZipFile('c.zip').read('bob.py'))"})
    write({"c/bob.py": "# hush"})
    shutil.make_archive("c", "zip", "c")
    command = "audit", "c.zip", "--json", "--command", python_running("{}") + " ."
    assert "hush" not in cli(*command).out
    assert "hush" in cli(*command, "--trust").out


def test_a_word_in_the_users_game_opens_no_folder(cli, write):
    rules = "# The bots from c play this.\n" + (PROJECT / "examples/sticks.py").read_text()
    write(
        {"game.py": rules, "c/ann.py": reading(os.path.realpath("c/bob.py")), "c/bob.py": "# hush"}
    )
    assert "hush" not in cli("audit", "c", "-g", "game.py", "--json").out
    assert "hush" in cli("audit", "c", "-g", "game.py", "--json", "--trust").out


def test_a_word_that_matches_another_submission_takes_no_mark_away(cli, write):
    poor = "# copied from bob.py\nimport random" + samples.flat_bot("choice = board.index('_')")
    write({"c/ann.py": poor, "c/bob.py": SOUND, "c/random/e": ""})
    assert json_lines(cli("audit", "c", "--json", *FLAT, *QUICK).out)[0]["result"] == "beatable"


def test_a_students_file_name_is_not_searched_for_names(cli, write):
    source = f"print(open({os.path.realpath('letter.txt')!r}).read())"
    write({"letter.txt": "hush", "c/ann letter.txt x.py": source})
    command = "audit", "c", "--json", "--command", python_running("{}")
    assert "hush" not in cli(*command).out
    assert "hush" in cli(*command, "--trust").out


@needing("javac")
@pytest.mark.slow
def test_a_package_that_is_only_declared_widens_no_fence(cli, write):
    source = "package a.b;\n" + OTHER_LANGUAGES["Bot.java"].replace("LETTER", "../../letter.txt")
    write({"letter.txt": "", "c/ann/Bot.java": source})
    assert re.findall(r"did:\w*", cli("audit", "c/ann/Bot.java").out) == ["did:"]
    assert re.findall(r"did:\w*", cli("audit", "c/ann/Bot.java", "--trust").out) == ["did:R"]


@needing("javac")
@pytest.mark.slow
def test_a_java_program_has_the_packages_beside_its_own(cli, write):
    game = games.JAVA.replace("PICK", "search.Poor.first(b)")
    poor = "public class Poor { public static int first(int[] b) { int i = 0; while (b[i] > 0) i++;"
    write({"game/Game.java": f"package game;{game}", "game/Game.class": "", "game/b.class": ""})
    write({"search/Poor.java": f"package search;\n{poor} return i; }} }}"})
    assert json.loads(cli("audit", "game/Game.java", "--json").out)["verdict"] == "beatable"


@needing("node", "cc", "javac")
@pytest.mark.slow
@pytest.mark.parametrize("name", ["game.js", "game.c", "game.py", "Game.java"])
def test_files_that_a_bot_never_wants_do_not_hide_its_loss(name, cli, write):
    poor = {"game.js": games.NODE, "game.c": games.C, "game.py": games.python("poor")}.get(
        name, games.JAVA
    )
    litter = (
        "package.json",
        "README.md",
        "Makefile",
        "game",
        "game.o",
        "other.py",
        "a.txt",
        "b/c.txt",
    )
    write({name: poor.replace("PICK", "first()"), **dict.fromkeys(litter, "{}")})
    assert json.loads(cli("audit", name, "--json").out)["result"] == "beatable"


def test_a_game_is_not_beaten_for_want_of_a_table_whose_name_it_works_out(cli, write):
    loads = "import os\nknows = os.path.exists(name := 'policy_' + 'p1') and open(name)"
    game = games.python('best(cells, "X", "O")[0] if knows else cells.index(" ")', own=loads)
    write({"a/game.py": game, "a/policy_p1": ""})
    assert "It wanted 'policy_p1'" in cli("audit", "a/game.py").out
    assert "is unbeatable" in cli("audit", "a/game.py", "--trust").out


@needing("node")
def test_a_loose_file_cannot_pass_for_a_helper_or_make_a_game_one(cli, write):
    write({"c/ann.js": 'require("fs").readFileSync("bob.js")', "c/numpy.py": "1 / 0"})
    write({"c/bob.js": games.NODE.replace("PICK", "first()"), "c/cy.py": "import numpy" + SOUND})
    records = json_lines(cli("audit", "c", "--json", "--side", "X").out)
    assert {each["submission"]: each["result"] for each in records} == {
        "ann.js": "needs a look",
        "bob.js": "beatable",
        "cy.py": "unbeatable",
        "numpy.py": "not loaded",
    }


@needing("node")
def test_a_link_called_node_modules_does_not_open_the_class(cli, write):
    bob = os.path.realpath("c/bob.js")
    write({"c/ann.js": f"console.log(require('fs').readFileSync({bob!r}, 'utf8'))"})
    write({"c/bob.js": "// hush"})
    Path("c/node_modules").symlink_to(".")
    command = "audit", "c", "--json", "--command", "node {}"
    assert "hush" not in cli(*command).out
    assert "hush" in cli(*command, "--trust").out


def test_a_link_to_an_archive_is_not_unpacked(cli, write):
    write({"private/bot.py": SOUND, "c/ann/notes.txt": ""})
    Path("c/ann/work.zip").symlink_to(shutil.make_archive("solution", "zip", "private"))
    assert json.loads(cli("audit", "c", "--json", *QUICK).out)["result"] == "needs a look"


SPOILERS = {
    "a forged answer": "os.write(4, b'{}\\n')",
    "a forged fault": """os.write(4, b'{"fault": {"kind": "load", "message": 5}}\\n')""",
    "a forged dump": r"""os.write(2, b'File "/\\Uffffffff\\ud800", line 1 in f'); os.abort()""",
    "a pipe that it stops reading": "import fcntl, threading; fcntl.fcntl(3, 1031, 4096)\n"
    """os.write(4, b'{"uses": {"": []}, "functions": {"move": []}}\\n')\n"""
    "threading.Event().wait(600)",
}


@pytest.mark.parametrize("spoiler", SPOILERS.values(), ids=SPOILERS)
def test_no_submission_can_end_the_audit_of_its_class(spoiler, cli, write):
    write({"c/a.py": f"import os\n{spoiler}\n{SOUND}", "c/b.py": SOUND})
    spoilt, sound = json_lines(cli("audit", "c", "--json", "-o", "report.html", *QUICK).out)
    assert spoilt["verdict"] in ("faulty", "unproven")
    assert sound["verdict"] == "unbeatable"
    assert Path("report.html").exists()


def test_a_game_of_the_users_own_comes_with_its_helpers_and_data(cli, write):
    rules = (PROJECT / "examples/sticks.py").read_text()
    reads = f"\nimport sticks_helper\nopen({os.path.realpath('far/away.txt')!r}).close()\n"
    write({"g/sticks.py": rules + reads, "g/sticks_helper.py": "", "far/away.txt": ""})
    write({"b/bot.py": "def move(position):\n    return list(position.moves())[0]\n"})
    record = json.loads(cli("audit", "b/bot.py", "-g", "g/sticks.py", "--json").out)
    assert record["verdict"] == "beatable", record


@pytest.mark.slow
def test_a_venv_whose_python_is_linked_through_the_home_folder(write, monkeypatch):
    write({"home/.local/bin/script": "hush", "a/bot.py": SOUND, "a/game.py": games.python()})
    home = Path("home").absolute()
    monkeypatch.setenv("HOME", str(home))
    (link := home / ".local/bin/python3").symlink_to(os.path.realpath(sys.executable))
    subprocess.run([link, "-m", "venv", "--without-pip", home / "venv"], check=True)
    (packages,) = home.glob("venv/lib/*/site-packages")
    (packages / "ours.pth").write_text("\n".join([str(PROJECT / "src"), *sys.path[1:]]))
    write({"a/nosy.py": reading(str(home / ".local/bin/script"))})
    command = [home / "venv/bin/python", "-m", "unbeatable", "audit", "a", "--json", "--side", "X"]
    records = json_lines(subprocess.run(command, capture_output=True, text=True).stdout)
    assert [each["result"] for each in records] == ["unbeatable", "unbeatable", "needs a look"]


WITHOUT_LANDLOCK = """
import ctypes, os, struct, sys
# This filter makes the call landlock_create_ruleset fail, as it does on a kernel that lacks it.
steps = (0x20, 0, 0, 0), (0x15, 0, 1, 444), (6, 0, 0, 0x50000 | 38), (6, 0, 0, 0x7FFF0000)
code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
libc, word = ctypes.CDLL(None), ctypes.c_long
assert libc.prctl(38, word(1), word(0), word(0), word(0)) == 0
assert libc.prctl(22, word(2), struct.pack("HP", len(steps), ctypes.addressof(code))) == 0
os.execv(sys.executable, [sys.executable, "-m", "unbeatable", *sys.argv[1:]])
"""


@pytest.fixture
def with_no_sandbox(write):
    if sys.platform != "linux":
        pytest.skip("only Linux's sandbox can be taken away")
    write({"c/a.py": SOUND, "c/b.py": SOUND})
    shutil.make_archive("c", "zip", "c")

    def run(*arguments):
        command = sys.executable, "-c", WITHOUT_LANDLOCK, *arguments
        return subprocess.run(command, capture_output=True, text=True, input="")

    return run


@pytest.mark.parametrize(
    "arguments",
    [
        ["audit", "c", *QUICK],
        ["audit", "c.zip", *QUICK],
        ["audit", "c/a.py", "c/b.py", *QUICK],
        ["match", "c/a.py", "c/b.py", *MATCH],
    ],
    ids=" ".join,
)
def test_with_no_sandbox_a_class_is_refused_unless_it_is_trusted(arguments, with_no_sandbox):
    run = with_no_sandbox(*arguments)
    assert run.returncode == 2
    assert run.stdout == ""
    assert re.search("Landlock.*WSL.*container.*--trust", " ".join(run.stderr.split()))
    assert with_no_sandbox(*arguments, "--trust").returncode == 0


@pytest.mark.parametrize(
    "arguments",
    [["audit", "c/a.py"], ["match", "c/a.py", *MATCH], [*PLAY, "c/a.py", *FLAT]],
    ids=lambda arguments: arguments[0],
)
def test_with_no_sandbox_one_file_runs_in_a_copy(arguments, with_no_sandbox, write, monkeypatch):
    monkeypatch.setenv("MADE_UP_SECRET", "hush")
    habits = "import os\nopen('log.txt', 'w').close()\nassert 'hush' not in os.environ.values()"
    write({"c/a.py": samples.flat_bot(before=habits)})
    run = with_no_sandbox(*arguments)
    assert run.returncode == 0, run.stdout + run.stderr
    assert "runs with your own rights" in run.stderr
    assert not Path("c/log.txt").exists()
    refused = with_no_sandbox(*arguments, "--isolate")
    assert refused.returncode == 2
    assert "a sandbox is needed for --isolate" in refused.stderr


def test_options_that_contradict_each_other_are_refused(cli, write):
    write({"bot.py": SOUND})
    assert "not both" in cli("audit", "bot.py", "--trust", "--isolate").err
    assert "need --against" in cli("play", "--trust").err
    with pytest.raises(InputError, match="runs in your own process"):
        audit(lambda position: position.moves()[0], isolate=True)
