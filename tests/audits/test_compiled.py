"""These tests cover how C, C++ and Java programs are built, forked and watched."""

import json
import shutil
import subprocess
import sys
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path

import pytest

from tests.audits import games
from tests.support import SAMPLES
from unbeatable.audits.findings import NoBotError
from unbeatable.audits.hosts.host import Host
from unbeatable.audits.hosts.languages import LAUNCHERS
from unbeatable.audits.hosts.notes import Notes
from unbeatable.audits.limits import Limits
from unbeatable.audits.protocol import DREW, Turn
from unbeatable.audits.workspaces.workspace import Workspace
from unbeatable.system.process_tree import ProcessTree

needs_c = pytest.mark.skipif(not shutil.which("c++"), reason="needs a C and C++ compiler")
needs_java = pytest.mark.skipif(not shutil.which("javac"), reason="needs a JDK")
needs_linux = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks a program")


@pytest.fixture
def built(write):
    """Build the first of some files, and return a program that can be played."""
    with ExitStack() as stack:

        def built(files, is_linked=True):
            write(files)
            path, workspace = Path(next(iter(files))), Workspace(Limits())
            stack.callback(workspace.clear)
            launcher = LAUNCHERS[path.suffix](path, workspace)
            if not is_linked:
                launcher = launcher._replace(through=launcher.through[:-1])
            host = stack.enter_context(closing(Host(launcher, workspace)))
            host.play = partial(host.play, seconds=20)
            return host

        yield built


def turns(*keys):
    return [Turn(()), *(Turn((str(key),)) for key in keys)]


def fault_of(built, files):
    with pytest.raises(NoBotError) as caught:
        built(files)
    return caught.value.fault


ADDER = r"""
#include <stdio.h>
#include <stdlib.h>
#include <termios.h>
#include <unistd.h>
int divide(int by) { return rand() % by; }
int main() {
    struct termios settings;
    printf("start %d\n", getpid());
    for (int sum = 0, key; tcgetattr(0, &settings), scanf("%d", &key) == 1;) {
        if (key == 0) divide(key);
        if (key == 7) return 3;
        printf("%d %d %d\n", sum += key, rand() % 9, !!(settings.c_lflag & ISIG));
        if (key == 8) settings.c_lflag &= ~ISIG, tcsetattr(0, TCSANOW, &settings);
        if (key == 9) fclose(fopen("saved", "w"));
    }
}
"""


@needs_c
@needs_linux
def test_a_forked_program_plays_as_one_that_is_run_again(built):
    forked, plain = (built({"a.c": ADDER}, is_linked) for is_linked in (True, False))
    lines = [1, 2], [1, 3], [1, 8, 2], [1, 2], [2, 7], [2, 1], [2, 0], [9, 1, 1], [9, 2], [3]
    for line in lines:
        request = [Turn((), seed=1), *(Turn((str(k),), ((4, 9),) * (k % 2), k) for k in line)]
        one, other = (each.play(request)[-1] for each in (forked, plain))
        for name in "turn", "text", "choices", "has_hidden_randomness", "end", "error":
            assert getattr(one, name) == getattr(other, name), line
    assert len(forked.play(turns(1, 2, 3))) == len(plain.play(turns(1, 2, 3))) == 4
    assert [screen.turn for screen in forked.play(turns(1, 2, 4))] == [3]
    starts = [[each.play([Turn((k,))])[0].lines[0] for k in "12"] for each in (forked, plain)]
    assert [len(set(each)) for each in starts] == [1, 2]


@needs_c
@needs_linux
@pytest.mark.parametrize(
    "setup",
    ["pthread_t t; pthread_create(&t, 0, idle, 0);", "if (!fork()) idle(0);", 'fopen("a.c", "r");'],
)
def test_what_a_fork_would_not_copy_is_run_from_its_start(setup, built):
    idle = "#include <pthread.h>\nvoid *idle(void *_) { for (;;) pause(); }\n"
    program = built({"a.c": ADDER.replace("int main() {", f"{idle}int main() {{ {setup}")})
    program.play(turns(1, 2))
    screens = program.play(turns(1, 3))
    assert [screen.turn for screen in screens] == [0, 1, 2]
    assert screens[-1].prompt.startswith("4 ")


@needs_c
@needs_linux
def test_a_crash_shows_the_programs_own_lines(built):
    screen = built({"a.c": ADDER}).play(turns(1, 0))[-1]
    assert (screen.end, screen.error) == ("crash", "it was ended by SIGFPE")
    assert screen.traceback == "a.c, line 11, in main\na.c, line 6, in divide"


@needs_c
@pytest.mark.slow
def test_both_ways_of_playing_give_the_same_audit(cli, write, monkeypatch):
    write({"game.c": games.C.replace("PICK", "b[4] == 2 && rand() % 3 ? first() : search(1, 1)")})
    forked = json.loads(cli("audit", "game.c", "--json").out)
    monkeypatch.setattr(
        "unbeatable.audits.hosts.c.terminal_host",
        lambda workspace, is_linked: (
            *(sys.executable, "-m", "unbeatable.audits.hosts.terminal"),
            str(workspace.path),
        ),
    )
    assert forked["verdict"] == "beatable"
    assert forked["sides"] == json.loads(cli("audit", "game.c", "--json").out)["sides"]


@needs_c
@needs_linux
@pytest.mark.slow
@pytest.mark.parametrize("name", ["slow_start.cpp", "cpp_build.cpp"])
def test_sound_samples_are_unbeatable(name, cli, write):
    write({name: (SAMPLES / "bots" / name).read_bytes()})
    assert json.loads(cli("audit", name, "--json").out)["verdict"] == "unbeatable"


HIDDEN = None

IN_CPP = {
    '/* mt19937 */ cout << "rand() % 2"; if (key < 0) random_device()();': [],
    "rand() % v.size();  x = rand() % three() + std::rand() % (x * 0 + 2);": [3, 3, 2],
    "x = min(rand() % v.size(), v.size()) + rand() % (int)v.size();": [3, 3],
    "x = 2 * rand() % 3;": HIDDEN,
    "arc4random();": HIDDEN,
    "drand48();": HIDDEN,
    "unsigned s = 1; rand_r(&s);": HIDDEN,
    "getrandom(&x, 1, 0);": HIDDEN,
    'ifstream("/dev/urandom").get();': HIDDEN,
    "early();": HIDDEN,
    "default_random_engine e; uniform_real_distribution<>(0, 1)(e);": HIDDEN,
    "ranlux48 e(1); bernoulli_distribution()(e);": HIDDEN,
    "random_device()();": HIDDEN,
    "random_device d; d(); mt19937 e(d());": HIDDEN,
    "random_device d; seed_seq s{d(), d(), d()}; mt19937_64 e(s), copy(e); e.seed(d());": [],
    "uniform_int_distribution d(1, 6); d(early); random_device r; d(r);": [6, 6],
    "shuffle(v.begin(), v.end(), mt19937{random_device{}()});": [3, 2],
    "time(0);": HIDDEN,
    "chrono::steady_clock::now();": HIDDEN,
    "timeval t; gettimeofday(&t, 0);": HIDDEN,
    "srand(time(0)); clock();": HIDDEN,
    "srand(time(0));": [],
    "knuth_b e(chrono::system_clock::now().time_since_epoch().count());": [],
    "clock(); mt19937 e(random_device{}()); clock();": [],
    "for (x = 0; x < 100000; x++) srand(time(0));": [],
}
"""Each statement has the number of outcomes of each of its choices, unless those are hidden."""

CPP = """
#include <bits/stdc++.h>
#include <sys/random.h>
#include <sys/time.h>
using namespace std;
int three() { return 3; }
int main() {
    mt19937 early(random_device{}());
    vector<int> v(3);
    time(0);
    for (int key, x; cin >> key; cout << "after") { cout << "before"; CASES }
}
"""

IN_JAVA = {
    '/* SecureRandom */ System.out.print("new Random()"); new SecureRandom();': [],
    "new Random(42).nextInt(5);": [],
    "new SecureRandom().nextInt(4); ThreadLocalRandom.current().nextInt(2, 5);": [4, 3],
    "SecureRandom s = SecureRandom.getInstanceStrong(); s.nextBytes(new byte[1]);": HIDDEN,
    "new SplittableRandom().split().nextLong();": HIDDEN,
    "java.util.random.RandomGenerator.getDefault().nextDouble();": HIDDEN,
    "java.util.UUID.randomUUID(); new UUID();": HIDDEN,
    "System.nanoTime();": HIDDEN,
    "java.time.Instant.now();": HIDDEN,
    "new Random(System.currentTimeMillis()).nextBoolean();": [2],
    "System.nanoTime(); new Random(); System.nanoTime();": [],
}

JAVA = """
import java.security.SecureRandom;
import java.util.*;
import java.util.concurrent.ThreadLocalRandom;
class UUID {}
public class Game { public static void main(String[] args) throws Exception {
    System.nanoTime();
    for (Scanner keys = new Scanner(System.in); ; System.out.print("after")) {
        int key = keys.nextInt();
        System.out.print("before");
        CASES
    }
}}
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "source", "cases"),
    [
        pytest.param("a.cpp", CPP, IN_CPP, marks=[needs_c, needs_linux], id="C++"),
        pytest.param("Game.java", JAVA, IN_JAVA, marks=needs_java, id="Java"),
    ],
)
def test_randomness_is_seen_when_it_is_used(name, source, cases, built):
    code = "\n".join(f"if (key == {key}) {{ {case} }}" for key, case in enumerate(cases))
    program = built({name: source.replace("CASES", code)})
    assert not program.play(turns())[-1].has_hidden_randomness
    for key, (case, counts) in enumerate(cases.items()):
        screen = program.play(turns(key))[-1]
        assert screen.has_hidden_randomness == (counts is HIDDEN), case
        assert [count for _, count in screen.choices] == (counts or []), case
        assert (f"before{DREW}after" in screen.text) == (counts is HIDDEN), case
        assert "nbeatable" not in screen.text.lower()


def test_a_note_may_come_in_pieces():
    notes = Notes(is_first_turn=False)
    text = "".join(map(notes.read, "a\x022/9\x03b\x02c1\x03\x02s1\x03c\x02c2\x03d"))
    assert (notes.resolve(text), notes.choices) == (f"abc{DREW}d", [(2, 9)])


@needs_c
@pytest.mark.parametrize(
    ("source", "kind", "reason", "message"),
    [
        ("int main() { int x = rand() % 2 oops }", "load", "does not compile", "rand() % 2 oops"),
        ("#include <graphics.h>\nint main() {}", "unclear", "includes graphics.h", "graphics.h"),
        ("void draw(); int main() { draw(); }", "unclear", "does not link", "draw"),
        ("#include <conio.h>\nint main() { return RED; }", "unclear", "Turbo C", "RED"),
    ],
)
def test_only_the_programs_own_error_is_its_fault(source, kind, reason, message, built):
    fault = fault_of(built, {"a.c": source})
    assert fault.kind == kind
    assert reason in fault.message
    assert message in fault.traceback
    assert ("unbeatable audit --program" in fault.message) == (kind == "unclear")


@needs_c
@pytest.mark.slow
@pytest.mark.parametrize(
    "code",
    [
        "template <class T> concept Any = true; int top = INT_MAX;",
        "using namespace std; int data[3]; int f() throw(int) { return data[0]; }",
    ],
)
def test_another_standard_is_tried(code, built):
    source = f'#include <iostream>\n{code}\nvoid main() {{ std::cout << "built"; return; }}'
    assert built({"a.cpp": source}).play(turns())[-1].text == "built"


@needs_c
def test_a_projects_sources_are_found_in_its_folders(built):
    files = {
        "ann/src/main.c": '#include "rules.h"\nint main() { printf("%d", one() + two()); }',
        "ann/include/rules.h": "#include <stdio.h>\nint one(), two();",
        "ann/src/logic/rules.c": "int one() { return 1; }",
        "ann/src/logic/more.c": "#include <rules.h>\nint two() { return 2; }",
        "ann/tests/check.c": '#include "rules.h"\nint main() {}',
    }
    assert built(files).play(turns())[-1].text == "3"


@pytest.mark.skipif(sys.platform == "win32", reason="the stub is a shell script")
@pytest.mark.parametrize(("name", "tool"), [("A.java", "javac"), ("a.c", "cc")])
def test_a_stub_of_a_compiler_needs_a_look(name, tool, built, write, monkeypatch):
    for each in tool, "java":
        write({f"tools/bin/{each}": "#!/bin/sh\necho 'Unable to locate a runtime.' >&2; exit 1"})
        Path("tools/bin", each).chmod(0o700)
    monkeypatch.setenv("PATH", str(Path("tools/bin").absolute()))
    fault = fault_of(built, {f"ann/{name}": "int main() {}"})
    assert (fault.kind, fault.traceback) == ("unclear", "Unable to locate a runtime.")
    assert "not fully installed" in fault.message


@needs_java
@pytest.mark.slow
@pytest.mark.parametrize(
    ("imports", "code", "kind", "reason"),
    [
        ("package a.b; import a.b.c.D;\nimport com.google.gson.Gson;", "", "unclear", "gson.Gson"),
        ("", "system.out.println();", "load", "does not compile"),
    ],
)
def test_a_missing_java_library_is_named(imports, code, kind, reason, built):
    source = f"{imports}\nclass A {{ public static void main(String[] a) {{ {code} }} }}"
    fault = fault_of(built, {"A.java": source})
    assert fault.kind == kind
    assert reason in fault.message


@needs_c
@pytest.mark.parametrize(
    ("code", "reads"),
    [
        ("return atoi(argv[1]);", True),
        ('if (argc != 3) return puts("usage"); getchar();', True),
        ("return *(int *)0;", False),
    ],
)
def test_a_c_program_that_wants_arguments_is_noticed(code, reads, built):
    source = f"#include <stdio.h>\n#include <stdlib.h>\nint main(int argc, char **argv) {{{code}}}"
    screen = built({"a.c": source}).play(turns())[-1]
    assert screen.end
    assert screen.reads_arguments == reads


@needs_java
@pytest.mark.slow
def test_a_java_program_that_wants_arguments_is_noticed(built):
    source = "class A { public static void main(String[] words) { if (words.length < 1) return; } }"
    screen = built({"A.java": source}).play(turns())[-1]
    assert (screen.end, screen.reads_arguments) == ("exit", True)


@needs_java
@pytest.mark.slow
def test_a_java_window_is_an_obstacle(built):
    program = built({"Window.java": (SAMPLES / "bots" / "Window.java").read_bytes()})
    assert (
        program.play(turns())[-1].obstacle == "it opens a Java window, which the audit can't click"
    )


@needs_linux
def test_memory_that_forks_share_counts_once(monkeypatch):
    monkeypatch.setattr("unbeatable.system.process_tree._RECOUNT_SECONDS", 0)
    code = (
        "import os\ntable = b'x' * 100_000_000\n"
        "if os.fork() and os.fork(): print(flush=True)\nos.read(0, 1)"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", code], start_new_session=True, **pipes) as process:
        process.stdout.readline()
        tree = ProcessTree(process.pid, "")
        assert 100 < tree.megabytes(limit=200) < 200
        assert tree.megabytes(limit=1000) > 300


@needs_java
@pytest.mark.parametrize("use", ["new Score().value", "new Board().size + new Score().value - 9"])
def test_a_java_class_may_lie_in_a_file_of_another_name(use, built):
    main = "public class Game { public static void main(String[] a) { System.out.print(USE); } }"
    files = {
        "a/Game.java": main.replace("USE", use),
        "a/Board.java": "class Board { int size = 9; }\nclass Score { int value = Cell.BEST; }",
        "a/Cell.java": "class Cell { static int BEST = 7; }",
        "a/Draft.java": "class Draft { This does not compile. }",
    }
    assert built(files).play(turns())[-1].text == "7"


@needs_java
def test_a_java_package_need_not_have_its_folder(built):
    main = "public class Game { public static void main(String[] a) { System.out.print(Cell.N); } }"
    files = {
        "a/Game.java": f"package ttt;\n{main}",
        "a/Cell.java": "package ttt;\nclass Cell { static int N = 7; }",
    }
    assert built(files).play(turns())[-1].text == "7"


@needs_c
def test_a_header_may_be_named_as_windows_allows(built):
    files = {
        "a/game.cpp": '#include "Search\\Best.H"\n#include <time.h>\n'
        '#include <stdio.h>\nint main() { printf("%d", RAND_MAX + 1 > best() * time(0)); }',
        "a/search/best.h": "#include <stdlib.h>\nint best();",
        "a/search/best.cpp": '#include "BEST.h"\nint best() { return 0; }',
        "a/Time.h": "This does not compile.",
    }
    assert built(files).play(turns())[-1].text == "1"
