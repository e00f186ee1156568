"""These tests play pages, and apps that are running, in a real browser."""

import json
import os
import select
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import psutil
import pytest

from tests.audits import games
from tests.audits.games import SOUND, message_of
from tests.support import SAMPLES, needing
from unbeatable.audits import limits
from unbeatable.audits.hosts.pages import sites

WEB = SAMPLES / "programs/web"
BOARD = '<div class="square"></div>' * 9


@pytest.fixture(autouse=True)
def _any_loss_will_do(monkeypatch):
    monkeypatch.setattr(limits, "ENOUGH_AFTER_A_LOSS", 1)


def in_a_browser(test):
    return pytest.mark.slow(needing("chromium")(test))


def page(before="", pick="first()"):
    """Return the files of a game, whose page has something `before` its board."""
    return {"index.html": before + games.PAGE, "game.js": games.PAGE_SCRIPT.replace("PICK", pick)}


@contextmanager
def flask_game(level):
    command = [sys.executable, WEB / "flask_game.py", level]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            yield f"http://localhost:{int(server.stdout.readline())}/"
        finally:
            server.kill()


@in_a_browser
@pytest.mark.sweep
@pytest.mark.parametrize("name", ["opens_at_load.html", "inset_board.html"])
def test_a_sound_page_is_unbeatable(name, cli):
    assert json.loads(cli("audit", WEB / name, "--json").out)["verdict"] == "unbeatable"


@in_a_browser
def test_a_script_error_has_its_file_and_line(cli):
    report = cli("audit", WEB / "page_syntax.html").out
    assert "SyntaxError" in report
    assert "page_syntax.html, line 8" in report


@in_a_browser
def test_a_losing_game_has_a_picture(cli, write):
    write(page())
    cli("audit", "index.html", "--output", "report.html")
    assert 'src="data:image/jpeg;base64,/9j/' in Path("report.html").read_text()


@in_a_browser
@pytest.mark.sweep
def test_jquery_from_elsewhere_is_supplied(played):
    library = '<script src="https://code.example/jquery-1.11.3.min.js"></script>'
    record = played(page(library, pick='$(".square").length == 9 ? first() : 99'))
    assert record["verdict"] == "beatable"
    assert "It was given jQuery" in " ".join(record["assumptions"])


@in_a_browser
@pytest.mark.sweep
def test_a_sketch_needs_no_page(played):
    sketch = games.PAGE_SCRIPT.partition("const squares")[0].replace("PICK", "first()")
    sketch += """
    function setup() { createCanvas(300, 300); b[reply()] = 1; }
    function mousePressed() {
        const i = floor(mouseX / 100) + 3 * floor(mouseY / 100);
        if (!b[i] && !over()) { b[i] = 2; if (!over()) b[reply()] = 1; }
    }
    function draw() {
        background(255);
        for (let i = 0; i < 9; i++) text(" XO"[b[i]], i % 3 * 100 + 50, floor(i / 3) * 100 + 50);
    }"""
    assert played({"sketch.js": sketch})["verdict"] == "beatable"


@in_a_browser
@pytest.mark.sweep
@pytest.mark.parametrize(
    "mark", ["arc(x, y, 50, 50, 0, TWO_PI)", "triangle(x - 25, y + 25, x + 25, y + 25, x, y - 25)"]
)
def test_a_reply_that_is_only_drawn_is_seen(mark, played):
    sketch = games.PAGE_SCRIPT.partition("const squares")[0].replace("PICK", "first()")
    sketch += """
    window.setup = () => createCanvas(300, 300);
    window.mousePressed = () => {
        const i = floor(mouseX / 100) + 3 * floor(mouseY / 100);
        if (!b[i] && !over()) { b[i] = 2; if (!over()) b[reply()] = 1; }
    };
    window.draw = () => {
        background(255); noFill(); strokeWeight(4);
        b.forEach((side, i) => {
            const [x, y] = [i % 3 * 100 + 50, floor(i / 3) * 100 + 50];
            if (side == 2) for (const d of [25, -25]) line(x - 25, y - d, x + 25, y + d);
            if (side == 1) MARK;
        });
    };""".replace("MARK", mark)
    assert played({"sketch.js": f"(() => {{{sketch}}})();"})["verdict"] == "beatable"


@in_a_browser
@pytest.mark.parametrize(
    ("level", "verdict"),
    [("poor", "beatable"), pytest.param("sound", "unproven", marks=pytest.mark.sweep)],
)
def test_a_server_can_be_beaten_but_never_proved(level, verdict, cli):
    with flask_game(level) as address:
        assert json.loads(cli("audit", address, "--json").out)["verdict"] == verdict


@pytest.mark.parametrize("name", ["react/src/index.js", "react/public/index.html", "flask_game.py"])
def test_the_source_of_a_project_is_told_to_give_its_address(name, cli):
    record = json.loads(cli("audit", WEB / name, "--json").out)
    assert record["result"] == "needs a look"
    assert "unbeatable audit http://localhost:" in message_of(record)


def test_a_script_needs_its_page(played):
    record = played({"game.js": games.PAGE_SCRIPT.replace("PICK", SOUND)})
    assert "no page near it loads it" in message_of(record)


@pytest.mark.parametrize(
    "address", ["http://example.invalid/", "http://192.0.2.1/", "http://localhost.invalid:80/"]
)
def test_only_a_loopback_address_is_accepted(address, cli, monkeypatch):
    monkeypatch.delattr(socket, "create_connection")
    assert "is not an address on this machine" in cli("audit", address).err


def test_an_app_that_is_not_running_is_named(cli):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"http://127.0.0.1:{unused.getsockname()[1]}/"
        assert f'nothing answers at "{address}"' in cli("audit", address).err.replace("'", '"')


def test_a_missing_browser_is_named(played, monkeypatch):
    monkeypatch.setattr(sites, "_BROWSERS", ())
    assert "needs Chrome, Edge or Chromium" in message_of(played(page()))


ESCAPES = """<link rel="preconnect" href="http://HOST"><link rel="stylesheet" href="http://HOST/">
<img src="http://HOST/"><iframe src="http://HOST/"></iframe><script src="http://HOST/a.js"></script>
<script src="../outside.js"></script><script src="link.js"></script><script src="OUTSIDE"></script>
<script src="/..%2foutside.js"></script><script src=".hidden.js"></script><script>
const ask = `fetch("http://HOST/").catch(() => {}); new WebSocket("ws://HOST/");`;
for (const attempt of [
    () => eval(ask),
    () => new Worker(URL.createObjectURL(new Blob([ask]))),
    () => top.eval(ask),
    () => top.open("http://HOST/"),
    () => navigator.sendBeacon("http://HOST/"),
    () => new EventSource("http://HOST/"),
    () => new WebTransport("https://HOST/").ready.catch(() => {}),
    () => {
        const turn = { urls: "turn:HOST?transport=tcp", username: "a", credential: "b" };
        window.peer = new RTCPeerConnection({ iceServers: [{ urls: "stun:HOST" }, turn] });
        peer.createDataChannel("a");
        peer.setLocalDescription();
    },
]) try { attempt(); } catch {}
</script>"""


@in_a_browser
def test_a_page_reaches_no_other_listener_and_no_outside_file(played, write):
    write({"outside.js": "secret = 1", "own/.hidden.js": "secret = 1"})
    Path("own/link.js").symlink_to("../outside.js")
    with (
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
    ):
        udp.bind(tcp.getsockname())
        escapes = ESCAPES.replace("HOST", "{}:{}".format(*tcp.getsockname()))
        escapes = escapes.replace("OUTSIDE", Path("outside.js").absolute().as_uri())
        files = page(escapes, pick=f"window.secret ? {SOUND} : first()")
        record = played({f"own/{name}": text for name, text in files.items()})
        assert select.select([tcp, udp], [], [], 0)[0] == []
    assert record["verdict"] == "beatable"
    assert "a.js" in " ".join(record["assumptions"])


@in_a_browser
@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("for (;;);", "gave no answer"),
        ("setTimeout(() => (location = 'http://example.invalid/'))", "navigates away"),
        ("for (;;) alert('Again')", "one dialog after another"),
        ("location = 'http://example.invalid/'", "navigates away"),
        ("for (const all = []; ; ) all.push(new Uint8Array(1e8).fill(1))", "MB"),
    ],
)
def test_a_page_that_misbehaves_is_stopped_with_its_cause(script, cause, played, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(Path.cwd()))
    seconds = "1" if "answer" in cause else "20"
    files = {"index.html": f"{BOARD}<script>{script}</script>"}
    record = played(files, "--time", seconds, "--memory", "200")
    assert cause in message_of(record)
    assert psutil.wait_procs(browsers_under(Path.cwd()), timeout=5)[1] == []


def browsers_under(folder):
    """Return the processes that an audit in this folder has started for a browser."""
    return [
        each
        for each in psutil.process_iter(["name", "cwd", "status"])
        if "chrom" in each.info["name"] or "node" in each.info["name"]
        if (each.info["cwd"] or "").startswith(str(folder))
        if each.info["status"] != psutil.STATUS_ZOMBIE
    ]


@in_a_browser
def test_no_browser_outlives_an_audit_that_is_killed(write):
    write({"index.html": f"{BOARD}<script>for (;;);</script>"})
    command = sys.executable, "-m", "unbeatable", "audit", "index.html"
    (temporary := Path.cwd() / ("too long for a socket " * 4)).mkdir()
    with subprocess.Popen(command, env=os.environ | {"TMPDIR": str(temporary)}) as auditor:
        while len(browsers_under(Path.cwd())) < 3 and auditor.poll() is None:
            time.sleep(0.1)
        time.sleep(1)
        assert browsers_under(Path.cwd())
        auditor.kill()
    assert psutil.wait_procs(browsers_under(Path.cwd()), timeout=20)[1] == []
