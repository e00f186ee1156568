"""The page with no server, from a plain static host and then from none. Run: make test-site"""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
from random import Random

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

import unbeatable
from tests.audits.games import NODE, SOUND, python
from tests.audits.results import RESULTS
from tests.audits.samples import FAST_CS50, flat_bot
from tests.support import PROJECT, sample_bot
from tests.web.browsing import on_a_phone, visiting
from tests.web.serving import BUILT, hosting
from unbeatable.engine.opponent import engine_limits
from unbeatable.web.api.catalogue import Catalogue
from unbeatable.web.api.query import Query
from unbeatable.web.api.routes import answer

HASTY = (PROJECT / "examples/hasty_bot.py").read_text("utf-8")
FLAT = "--board flat --marks X=X,O=O,_ --numbering 0"
FIRST_FREE = "function bestMove(board) {\n  %s\n  return board.indexOf('');\n}"
FIRST_FREE += "\nlet board = ['', '', '', '', '', '', '', '', ''], me = 'O', you = 'X';"

sweep = pytest.mark.sweep


def is_ready(user):
    expect(user["html[data-engine=ready]"]).to_be_attached()


def is_installed(user):
    user.sees("The whole app works offline", "#offline")


def call(user, module, function, *arguments):
    """Call a function of one of the app's own modules, and return its result."""
    return user.page.evaluate(
        """async ([module, name, given]) => {
          const script = document.querySelector("script[src$='bot.js']");
          return (await import(new URL(module, script.src)))[name](...given);
        }""",
        [module, function, list(arguments)],
    )


def audit(user, source, seconds=30, options=""):
    user["#options"].evaluate("(field, text) => (field.value = text)", options)
    user["#audit"].evaluate("(button, seconds) => (button.dataset.seconds = seconds)", seconds)
    user["#code"].fill(source)
    user.press("#audit")
    expect(user["#status.busy"]).to_be_attached()
    expect(user["#status.busy"]).to_have_count(0, timeout=90_000)
    return f"{user['#status'].inner_text()} {user['#bot-report'].text_content()}"


def test_everything_works_with_the_host_stopped(browser):
    def start(game):
        user.press("#choose")
        user.press(f'[data-game="{game}"]')
        expect(user.page).to_have_url(re.compile(f"game={game}&(?!moves)"))

    def follow_the_hint():
        user.press("#hint")
        user.sees("Hint: ")
        move = re.search(r"Hint: (\S+)\.", user["#detail"].inner_text())[1]
        user.pick(*move.split("-"))

    with hosting(BUILT) as host, visiting(browser, host.address, "phone") as user:
        user.open()
        is_installed(user)
        session = user.page.context.new_cdp_session(user.page)
        errors = session.send("Page.getInstallabilityErrors")["installabilityErrors"]
        assert [each for each in errors if each["errorId"] != "in-incognito"] == []
        host.process.kill()
        user.open()
        user.finish(lambda: user.press(user[".playable"].first))
        user.sees("The engine wins")
        user.press("#why")
        user.sees("lost the game", "#finding")
        user.press("nav [data-view=tree]")
        expect(user[".node.chosen"].first).to_be_attached()
        start("achi")
        user.finish(follow_the_hint)
        user.sees("You win!")
        start("connect4")
        user.finish(lambda: user.press(user[".playable"].first))
        user.sees("The engine wins")
        for game in user["#games button"].evaluate_all("all => all.map((it) => it.dataset.game)"):
            if game not in ("connect4", "broken"):
                start(game)
                user.press("#hint")
                user.sees("Hint: ")
                user.press("[name=sides]:not(:checked):not([value=both])")
                user.waits_for(1)
        user.press("nav [data-view=bot]")
        assert "can't lose" in audit(user, FAST_CS50)
        user.forgive("net::ERR_", "fetching the script")


@on_a_phone
def test_an_app_that_is_opened_as_a_file_says_that_it_needs_a_server(user):
    user.page.goto((BUILT / "some/where/index.html").as_uri())
    expect(user.page.get_by_text("This app needs a web server.")).to_be_visible()
    user.forgive("CORS policy", "net::ERR_")


@on_a_phone
def test_the_true_state_of_a_download_is_told_and_one_that_fails_is_retried(user):
    held = []
    user.page.context.route("**/python/*", lambda route: held.append(route))
    user.open("game=connect4")
    user.press("[name=sides][value=O]")
    user.sees("The engine is loading")
    user.page.context.route("**/python/*", lambda route: route.abort())
    for route in held:
        route.abort()
    user.sees("Waiting for the engine")
    user.sees("could not be downloaded", "#notice")
    user.page.context.unroute("**/python/*")
    user.waits_for(1)
    expect(user["#notice"]).not_to_contain_text("downloaded")
    user.forgive("net::ERR_")


def test_tic_tac_toe_is_played_offline_with_no_python_on_each_side_and_level(browser, tmp_path):
    shutil.copytree(BUILT, tmp_path / "host", ignore=shutil.ignore_patterns("python"))
    with hosting(tmp_path / "host") as host, visiting(browser, host.address, "phone") as user:
        user.open()
        user.sees("The first part of the app now works offline", "#offline")
        host.process.kill()
        for side, level in ("X", "easy"), ("O", "medium"), ("O", "unbeatable"):
            user.open(f"side={side}&level={level}")
            user.sees("Your move")
            user.press("#hint")
            user.sees("Hint: ")
            user.finish(lambda: user.press(user[".playable"].last))
            assert sum(map(int, user["#score dd"].all_inner_texts())) == 1
        user.forgive("net::ERR_", "404", "fetching the script")


@on_a_phone
def test_the_prepared_replies_are_the_engines(user):
    def prepared(route, **fields):
        return call(user, "prepared.js", "preparedReply", route, fields)

    def from_the_engine(moves):
        query = Query("position", engine_limits(), moves=tuple(moves))
        return json.loads(answer(query, Catalogue([]), unbeatable.Solver()).body)

    user.open()
    random = Random(0)
    for level in ["easy", "medium", "unbeatable"] * 3:
        position, moves, engine = unbeatable.TicTacToe(), [], unbeatable.Engine(level)
        while position.outcome() is None:
            reply = prepared("move", moves=moves, level=level)
            assert position.read_move(reply["move"]) in engine.choices(position)
            assert reply["after"] == from_the_engine([*moves, reply["move"]])
            moves.append(position.notation(random.choice(position.moves())))
            position = position.after(moves[-1])
            assert prepared("position", moves=moves) == from_the_engine(moves)
    assert prepared("position", moves=["a1", "a1"]) is None


@on_a_phone
def test_the_game_outlasts_a_crash_of_the_engine(user):
    user.open("game=nim&side=both")
    is_ready(user)
    user.page.workers[0].evaluate("setTimeout(() => { throw new Error('on purpose') })")
    user.pick("c 4")
    user.waits_for(1)
    user.forgive("on purpose")


def test_an_update_arrives_whole_and_keeps_the_game(browser, tmp_path):
    site = shutil.copytree(BUILT, tmp_path / "host") / "some/where"
    (old,) = site.glob("v*")
    with hosting(tmp_path / "host") as host, visiting(browser, host.address, "phone") as user:

        def version_after_an_update():
            user.page.evaluate("""async () => {
              const { installing } = await (await navigator.serviceWorker.ready).update();
              while (installing && !["activated", "redundant"].includes(installing.state))
                await new Promise((resolve) => setTimeout(resolve, 50));
            }""")
            user.page.reload()
            expect(user[".cell.taken"]).to_have_count(2)
            names = user.page.evaluate("performance.getEntriesByType('resource').map(e => e.name)")
            return {name.split("/")[5] for name in names if "/where/v" in name}

        user.open("moves=b2,a1")
        is_installed(user)
        for file in site / "index.html", site / "sw.js":
            file.write_text(file.read_text("utf-8").replace(old.name, "vnext"), "utf-8")
        assert version_after_an_update() == {old.name}  # Its files are not there yet.
        old.rename(site / "vnext")
        assert version_after_an_update() == {"vnext"}
        user.forgive("404")


@on_a_phone
def test_a_bot_is_beaten_marked_played_and_kept(user):
    user.open("view=bot")
    assert "can be beaten" in audit(user, HASTY)
    user.sees("That loses")
    user.press("#bot-later")
    expect(user["#status"]).not_to_contain_text("That loses")
    assert [each["id"] for each in Axe().run(user.page).response["violations"]] == []
    assert "def winner(board):" in user["#bot-report"].text_content()
    expect(user["#listing mark"]).to_have_count(0)
    expect(user["#listing li"]).to_have_count(HASTY.count("\n") + 1)
    expect(user["#listing .suspect"].first).to_have_text("def winner(board):")
    user.press("#bot-as-X")
    user.sees("Your move, O")
    user.page.reload()
    expect(user["#code"]).to_have_value(HASTY)


@on_a_phone
def test_a_bot_that_was_stored_in_version_1_opens_whole(user):
    stored = json.dumps({"version": 1, "source": HASTY, "options": FLAT})
    user.page.add_init_script(f"localStorage.setItem('unbeatable.bot', {json.dumps(stored)})")
    user.open("view=bot")
    expect(user["#code"]).to_have_value(HASTY)
    expect(user["#options"]).to_have_value(FLAT)


@on_a_phone
@pytest.mark.parametrize(
    ("source", "words"),
    [
        pytest.param(python("poor"), "can be beaten", marks=sweep),
        pytest.param(NODE.replace("PICK", SOUND), "can't lose", marks=sweep),
        pytest.param(FIRST_FREE % "", "can be beaten", marks=sweep),
        (NODE.replace("PICK", f"{SOUND} + (b[8] && 0 * crypto.randomUUID().length)"), "listed"),
    ],
    ids=["a Python game", "a JavaScript game", "a JavaScript function", "hidden chance"],
)
def test_each_kind_of_bot_gets_its_verdict(user, source, words):
    user.open("view=bot")
    assert words in audit(user, source)


@on_a_phone
def test_an_audit_goes_on_in_another_view_and_one_cut_short_leaves_a_bot_to_play(user):
    user.open("view=bot")
    user["#code"].fill(python("poor"))
    user.press("#audit")
    user.press("nav [data-view=play]")
    user.sees("audit has finished", "#notice")
    user.press("nav [data-view=bot]")
    user.sees("can be beaten")
    user.press("#bot-as-X")
    for marks in 3, 5:
        user.press(user[".playable"].last)
        expect(user[".cell.taken"]).to_have_count(marks)


@on_a_phone
@pytest.mark.parametrize(
    "source",
    [
        f"import numpy\n{HASTY}",
        pytest.param(f"import threading\nthreading.Thread().start()\n{HASTY}", marks=sweep),
        pytest.param(f"const _ = require('lodash');\n{FIRST_FREE % ''}", marks=sweep),
    ],
    ids=["numpy", "a thread", "a package"],
)
def test_what_the_app_lacks_is_named_and_is_no_fault_of_the_bot(user, source):
    user.open("view=bot")
    words = audit(user, source)
    assert "could not be audited here" in words
    assert "the app has" in words


@on_a_phone
def test_a_script_of_the_engine_is_not_named_by_its_whole_source(user):
    """A debugger copies a script's name into each stack that it records, many times a second."""
    user.open()
    is_ready(user)
    stack = user.page.workers[0].evaluate("""async () => {
      const { asModule } = await import("./python.js");
      return (await import(asModule("export default new Error().stack", "short.js"))).default;
    }""")
    assert "short.js" in stack
    assert "data:" not in stack


@sweep
def test_a_wheel_builds_an_app_of_a_users_game_outside_the_checkout(browser, tmp_path):
    def run(*command, **options):
        return subprocess.run([sys.executable, *command], capture_output=True, text=True, **options)

    def build():
        environment = os.environ | {"PYTHONPATH": str(tmp_path / "installed")}
        arguments = "site", "sticks.py", "-o", "host/some/where"
        return run("-m", "unbeatable", *arguments, cwd=tmp_path, env=environment)

    run("-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path, cwd=PROJECT, check=True)
    shutil.unpack_archive(next(tmp_path.glob("*.whl")), tmp_path / "installed", "zip")
    rules, site = (PROJECT / "examples/sticks.py").read_text("utf-8"), tmp_path / "host/some/where"
    (tmp_path / "sticks.py").write_text(f"import numpy\n{rules}", "utf-8")
    assert "only Python's standard library" in build().stderr
    (tmp_path / "sticks.py").write_text(rules, "utf-8")
    assert build().returncode == 0
    (site / "CNAME").write_text("mine")
    (tmp_path / "sticks.py").write_text(rules.replace("21", "9"), "utf-8")
    assert build().returncode == 0
    assert len(list(site.glob("v*"))) == 1
    assert (site / "CNAME").exists()
    assert "General Public" not in (site / "LICENCES.txt").read_text("utf-8")
    with hosting(tmp_path / "host") as host, visiting(browser, host.address, "phone") as user:
        user.open()
        user.sees("left=9", "#board")
        user.finish(lambda: user.press('[data-move="1"]'))
        user.press("#why")
        user.sees("lost the game", "#finding")
        expect(user['[data-game="chess"]']).to_have_count(0)


ALWAYS_RUN = "game_crashes.py", "fragment.js"


@on_a_phone
@pytest.mark.parametrize(
    "name",
    [name if name in ALWAYS_RUN else pytest.param(name, marks=sweep) for name in RESULTS],
)
def test_the_app_gives_each_sample_the_result_that_the_terminal_does(user, name):
    user.open("view=bot")
    report = user.page.evaluate(
        """async (bot) => {
          const script = document.querySelector("script[src$='bot.js']");
          const { auditInSandbox } = await import(new URL("sandbox.js", script.src));
          return auditInSandbox(bot, new AbortController().signal, () => {});
        }""",
        {
            "source": sample_bot(name),
            "isPython": name.endswith(".py"),
            "options": "",
            "seconds": 30,
        },
    )
    assert report.get("result") == RESULTS[name][0], report


@on_a_phone
def test_the_kernels_run_as_webassembly_and_stop_on_time(user):
    def solve(game, **fields):
        return call(user, "transport.js", "attempt", "solve", {"game": game, **fields})["content"]

    user.open()
    is_ready(user)
    for game in "connect4:5x4", "mnk:4x4x4", "misere:4x4x3", "kalah:4x3":
        found, native = solve(game, time=10), unbeatable.solve(unbeatable.load_game(game))
        assert found["backend"] == "compiled"
        assert (found["outcome"], found["plies"]) == (native.outcome, native.plies)
    for game, backend in {"gomoku": "compiled", "connect4:9x7": "python"}.items():
        found = solve(game, time=0.5)
        assert (found["backend"], found["stopped_by"]) == (backend, "time")


@on_a_phone
def test_a_game_with_chance_is_solved_with_no_kernel(user):
    user.open("game=pig:20&values=on")
    expect(user[".offers .tag"].first).to_contain_text(".23", timeout=90_000)


@on_a_phone
def test_the_audits_question_is_answered_on_the_page(user):
    user.open("view=bot")
    user["#options"].fill("bot.js:bestMove --marks O,X,nothing")
    assert "bestMove is beatable" in audit(user, FIRST_FREE % "")


@on_a_phone
def test_a_runaway_bot_is_stopped_with_its_cause_and_the_next_audit_works(user):
    user.open("view=bot")
    for source, seconds, cause in [
        ("def move(board):\n    while True: pass", 0.5, "no answer"),
        ("def move(board):\n    return max([board], key=move)", 30, "RecursionError"),
        ("def move(board):\n    a = []\n    while True: a.append(bytearray(10**7))", 30, "600 MB"),
        (FIRST_FREE % "while (true) {}", 0.5, "runs out of time"),
        (flat_bot(), 30, "can't lose"),
    ]:
        assert cause in audit(user, source, seconds, FLAT)


@on_a_phone
def test_pasted_code_reaches_neither_a_server_nor_the_pages_storage(user):
    with socket.create_server(("127.0.0.1", 0)) as second:
        second.setblocking(False)
        address = f"127.0.0.1:{second.getsockname()[1]}"
        tries = f"""
          const found = [];
          for (const attempt of [
            () => WorkerGlobalScope.prototype.fetch.call(self, "http://{address}").catch(String),
            () => import("http://{address}/a.js").catch(() => {{}}),
            () => new WebSocket("ws://{address}"),
            () => new EventSource("http://{address}"),
            () => {{ const r = new XMLHttpRequest; r.open("GET", "http://{address}"); r.send(); }},
            () => Number.isInteger(localStorage.length) && found.push(localStorage),
            () => found.push(indexedDB.open("a")),
            () => found.push(caches.keys()),
          ]) try {{ attempt(); }} catch {{}}
          throw new Error(`reached ${{found.length}} from ${{self.origin}}`);"""
        user.open("view=bot")
        for source in (
            FIRST_FREE % tries,
            f"def move(board):\n    import js\n    js.eval({tries!r})",
        ):
            assert "reached 0 from null" in audit(user, source, options=FLAT)
        with pytest.raises(BlockingIOError):
            second.accept()
    user.forgive("Content Security Policy")
