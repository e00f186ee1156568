"""The server as a process: its routes, its limits, and how it starts and stops."""

import asyncio
import json
import os
import re
import signal
import socket
import subprocess
import sys
import zipfile
from contextlib import suppress
from types import SimpleNamespace

import click
import psutil
import pytest
import segno

from tests.support import PROJECT
from tests.web.serving import GAMES, eventually, reply_to, serving
from unbeatable.cli.serve import qr_code
from unbeatable.engine.budget import SearchLimits
from unbeatable.web.api.query import Query, Settings
from unbeatable.web.api.reply import RefusalError
from unbeatable.web.server import addresses, pool

OWN = [f"{GAMES}:{name}" for name in ("Slow", "Chatty", "Crashing")]


@pytest.fixture(scope="module")
def server():
    with serving("tictactoe", *OWN, "--searches", 1, "--time", 100) as running:
        yield running


def slow(note, hangs=False):
    return {"game": "slow", "position": f"left=999999 note={str(note)!r} hangs={hangs}"}


def worker_at(note):
    return int(eventually(lambda: note.exists() and note.read_text().split())[-1])


def test_the_page_and_its_files_name_no_other_site(server):
    page = server.request("GET", "/?game=achi&moves=b2&fbclid=1")
    assert page.status == 200
    assert "default-src 'self'" in page.headers["content-security-policy"]
    icons = server.request("GET", "/static/app.webmanifest").json["icons"]
    paths = re.findall(r'(?:src|href)="([^#].*?)"', page.text)
    for path in paths + [f"/static/{icon['src']}" for icon in icons]:
        assert server.request("HEAD", path).status == 200


@pytest.mark.parametrize(
    ("path", "status", "cause"),
    [
        ("/?moves=b2,b2", 400, "move 2: b2 is taken by X"),
        ("/?level=hard", 400, "there is no level"),
        ("/?game=<script>", 404, "no game &#x27;&lt;script&gt;&#x27;"),
        ("/?game=%ED%A0%80%00", 404, "no game"),
        ("/nowhere", 404, "there is nothing at"),
        ("/static/../app.py", 404, "there is nothing at"),
        ("/static/%00", 404, "there is nothing at"),
    ],
)
def test_a_bad_link_gets_the_page_with_its_cause(server, path, status, cause):
    reply = server.request("GET", path)
    assert reply.status == status
    assert cause in reply.text


def test_a_bad_request_gets_its_cause_as_json(server):
    replies = [
        server.request("GET", "/api/move"),
        server.request("POST", "/api/nothing"),
        server.request("POST", "/api/move", "{"),
        server.request("POST", "/api/move", headers={"Content-Length": "100001"}),
        server.request("POST", "/api/move", iter([b" " * 100_001])),
        server.request("POST", "/api/move", headers={"Sec-Fetch-Site": "cross-site"}),
        server.request("POST", "/api/move", headers={"Origin": "http://elsewhere.invalid"}),
    ]
    assert [reply.status for reply in replies] == [405, 404, 400, 413, 413, 403, 403]
    assert all(reply.json["error"] for reply in replies)


@pytest.mark.parametrize(
    ("host", "status"),
    [
        *((name, 200) for name in ("localhost:8000", "LocalHost", "127.0.0.1:80", "[::1]:8000")),
        *(
            (name, 403)
            for name in ("rebound.invalid:8000", "localhost.invalid", "127.0.0.1.invalid")
        ),
        ("[", 403),
    ],
)
def test_a_request_for_another_hosts_name_is_refused(server, host, status):
    """After rebinding its name, another site's requests count as those of the same origin."""
    headers = {"Host": host, "Origin": f"http://{host}", "Sec-Fetch-Site": "same-origin"}
    for request in ("POST", "/api/position"), ("GET", "/api/games"), ("GET", "/static/main.js"):
        assert server.request(*request, headers=headers).status == status


def test_a_shared_server_also_answers_to_the_machines_name(monkeypatch):
    monkeypatch.setattr(socket, "gethostname", lambda: "Study")
    assert addresses.is_own_name("study.local:8000", addresses.names_of("0.0.0.0"))
    assert addresses.is_own_name("games.example", addresses.names_of("games.example"))
    assert not addresses.is_own_name("study.local:8000", addresses.names_of(None))


def test_a_request_cannot_run_a_file(server, tmp_path):
    (tmp_path / "game.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w').close()")
    assert server.post("position", game=str(tmp_path / "game.py")).status == 404
    assert not (tmp_path / "ran").exists()


def test_a_game_may_print(server):
    assert server.post("move", game="chatty").json["move"] == "1"


def test_a_game_that_crashes_its_process_harms_no_other_request(server):
    for _ in range(4):
        assert "process ended" in server.post("position", game="crashing", position="1000").text
    assert server.post("move").status == 200


def test_long_searches_take_turns_block_nobody_and_stop_when_their_clients_leave(server, tmp_path):
    first = server.start("solve", **slow(tmp_path / "first"))
    worker = worker_at(tmp_path / "first")
    second = server.start("solve", **slow(tmp_path / "second"), time=1)
    assert server.post("move", moves="a1").json["move"] == "b2"
    assert server.post("position", game="slow").status == 200
    assert server.request("GET", "/api/games").status == 200
    first.close()  # The second has no place until this frees one.
    assert reply_to(second).json["stopped_by"] == "time"
    assert psutil.pid_exists(worker)


def test_rules_that_hang_are_ended_when_their_client_leaves(server, tmp_path):
    client = server.start("position", **slow(tmp_path / "note", hangs=True))
    worker = worker_at(tmp_path / "note")
    client.close()
    eventually(lambda: not psutil.pid_exists(worker))
    assert server.post("move").status == 200


def test_rules_that_hang_and_a_full_queue_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(pool, "MAX_WAITING", 2)

    async def three_that_hang():
        workers = pool.Pool(Settings(tuple(OWN), searches=1, overtime=2), spare=1, head_start=0.1)
        await workers.open()
        query = Query("position", SearchLimits(0.1), **slow(tmp_path / "note", hangs=True))
        answers = [asyncio.create_task(workers.answer(query)) for _ in range(3)]
        refusals = await asyncio.gather(answers[0], answers[2], return_exceptions=True)
        answers[1].cancel()
        await workers.close()
        return refusals

    hung, crowded = asyncio.run(three_that_hang())
    assert isinstance(hung, RefusalError)
    assert (hung.status, str(hung)) == (500, "the game's rules gave no answer in 2.1 seconds")
    assert crowded.status == 503


@pytest.mark.skipif(os.name != "posix", reason="it sends POSIX signals")
@pytest.mark.parametrize(("sign", "code"), [("SIGINT", 130), ("SIGTERM", -15), ("SIGKILL", -9)])
def test_it_stops_quietly_in_the_middle_of_a_search_and_leaves_no_process(tmp_path, sign, code):
    with serving(*OWN[:1], stderr=subprocess.PIPE) as server:
        client = server.start("solve", **slow(tmp_path / "note", hangs=True))
        worker_at(tmp_path / "note")
        server.process.send_signal(getattr(signal, sign))
        errors = server.process.stderr.read()  # This ends when every child has.
        assert server.process.wait() == code
        assert "Traceback" not in errors
        client.close()


def test_a_listener_that_is_closed_under_the_server_is_opened_again():
    closing = """if True:
        import sys, uvicorn
        from unbeatable.cli.main import main
        tick, closed = uvicorn.Server.on_tick, []
        async def on_tick(server, counter):
            if not closed:
                closed.append(server.servers[0].close())
                print("closed", file=sys.__stdout__, flush=True)
            return await tick(server, counter)
        uvicorn.Server.on_tick = on_tick
        main()
    """

    def status():
        with suppress(ConnectionError):
            return server.post("position").status

    with serving(program=["-c", closing]) as server:
        assert "closed\n" in server.process.stdout
        assert eventually(status) == 200


def test_a_port_in_use_is_named(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        run = cli("serve", "--port", port)
    assert run.code == 2
    assert f"port {port} is in use; choose another with --port" in run.err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["nothing.py"], "there is no file"),
        (["--time", "inf"], "need a time limit"),
        (["--memory", "0"], "memory limit"),
        (["--host", "x" * 70], "there is no address"),
    ],
)
def test_bad_options_are_refused_before_it_starts(cli, arguments, cause):
    run = cli("serve", *arguments)
    assert run.code == 2
    assert cause in run.err


@pytest.mark.skipif(os.name != "posix", reason="its browser is a shell command")
def test_it_opens_the_browser_on_the_loopback_address(tmp_path):
    browser = f"sh -c 'echo $0 > {tmp_path}/opened' %s"
    with serving(env=os.environ | {"BROWSER": browser}) as server:
        opened = eventually(
            lambda: [file.read_text() for file in tmp_path.iterdir() if file.stat().st_size]
        )
        assert opened == [f"http://127.0.0.1:{server.port}/\n"]


def test_a_phone_is_offered_the_likeliest_address_first(monkeypatch):
    hosts = {"lo": "127.0.0.1", "docker": "172.17.0.1", "wifi": "192.168.1.7", "off": "10.0.0.2"}
    cards = {name: [SimpleNamespace(family=socket.AF_INET, address=h)] for name, h in hosts.items()}
    monkeypatch.setattr(psutil, "net_if_addrs", lambda: cards)
    monkeypatch.setattr(
        psutil, "net_if_stats", lambda: {n: SimpleNamespace(isup=n != "off") for n in hosts}
    )
    everywhere = SimpleNamespace(family=socket.AF_INET, getsockname=lambda: ("0.0.0.0", 80))
    assert addresses.network_addresses(everywhere) == [
        "http://192.168.1.7:80/",
        "http://172.17.0.1:80/",
    ]
    assert addresses.own_address(everywhere) == "http://127.0.0.1:80/"


def test_the_qr_code_has_each_module_in_its_place():
    address = "http://192.168.1.7:8000/"
    dark = [
        list(map(bool, row))
        for row in segno.make(address, error="l", micro=False).matrix_iter(border=2)
    ]
    plain = click.unstyle(qr_code(address, unicode=False)).split("\n")
    assert [[sign == " " for sign in line[::2]] for line in plain] == dark
    halves = click.unstyle(qr_code(address, unicode=True)).split("\n")
    rows = [[sign in unlit for sign in line] for line in halves for unlit in (" ▄", " ▀")]
    assert rows[: len(dark)] == dark


def test_it_works_from_a_wheel_outside_the_checkout(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=PROJECT, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(site := tmp_path / "site")
    (site / "unbeatable/web/page/proof.txt").write_text("from the wheel")
    static = PROJECT / "src/unbeatable/web/page"
    with serving(cwd=tmp_path, env={**os.environ, "PYTHONPATH": str(site)}) as server:
        assert server.request("GET", "/static/proof.txt").text == "from the wheel"
        for file in filter(lambda path: path.is_file(), static.rglob("*")):
            assert (
                server.request("HEAD", f"/static/{file.relative_to(static).as_posix()}").status
                == 200
            )
        assert server.post("move", moves="a1").json["move"] == "b2"


def test_the_manuals_examples_are_what_it_answers(server):
    manual = (PROJECT / "docs/http.md").read_text("utf-8")
    examples = re.findall(r"curl localhost:8000(\S+) -d '(.*)'\n```\n\n```json\n([^`]*)", manual)
    assert examples
    for path, body, shown in examples:
        assert json.loads(shown).items() <= server.request("POST", path, body).json.items()
