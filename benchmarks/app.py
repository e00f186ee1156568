"""The app with no server, in Chromium: its size, its start, and its kernels beside native ones"""

import gzip
import json
import shutil
import subprocess
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from queue import Queue
from random import Random
from tempfile import TemporaryDirectory
from threading import Thread
from time import sleep

from benchmarks.measure import print_row
from unbeatable import load_game
from unbeatable.engine.opponent import engine_limits
from unbeatable.engine.solver import solver_for_play
from unbeatable.web.api.catalogue import Catalogue
from unbeatable.web.api.query import Query
from unbeatable.web.api.routes import answer
from unbeatable.web.browser.engine import MEMORY
from unbeatable.web.site.build import build_site

# A debugger slows WebAssembly tenfold, so the page itself asks for each job and posts its reply.
DRIVER = """<script type="module">
  import { attempt } from "./VERSION/transport.js";
  for (let done = null; ; ) {
    const next = await fetch("/job", { method: "POST", body: JSON.stringify(done) });
    const [route, fields, patience] = await next.json();
    const began = performance.now();
    const signal = patience ? AbortSignal.timeout(patience) : undefined;
    const { content } = await attempt(route, fields, signal);
    done = { ...content, took: performance.now() - began, age: performance.now() };
  }
</script>"""
# A browser's tools can't slow a worker, but a clock that runs four times as fast is the same to it.
SLOW_DOWN = "const now = performance.now.bind(performance); performance.now = () => 4 * now();"
SEARCHES = {"connect4": "4 4 4 4 3 2 1", "mnk:7x4x4": "d2", "misere:5x4x4": "a1 e4 b1 c2"}
OPENINGS = 50


@contextmanager
def driving(site):
    """Give a function that asks the page's engine, and the files that have been fetched."""
    jobs, replies, fetched = Queue(), Queue(), set()

    class Handler(SimpleHTTPRequestHandler):
        def do_POST(self):
            replies.put(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n" + json.dumps(jobs.get()).encode())

        def log_message(self, *_):
            if not self.path.endswith(("audits.zip", "python_stdlib.zip")):  # These serve audits.
                fetched.add(self.path[1:] or "index.html")

    def ask(route, patience=None, **fields):
        jobs.put([route, fields, patience])
        return replies.get(timeout=120)

    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=site))
    Thread(target=server.serve_forever, daemon=True).start()
    with TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        options = "--headless", "--no-sandbox", "--disable-gpu", f"--user-data-dir={profile}"
        address = f"http://127.0.0.1:{server.server_port}/"
        command = "chromium", *options, "--remote-debugging-port=0", address
        with subprocess.Popen(command, stderr=subprocess.DEVNULL) as browser:
            try:
                replies.get(timeout=120)
                yield ask, fetched
            finally:
                browser.terminate()
                server.shutdown()


def start(ask, fetched, site):
    seconds, sizes = ask("position", game="nim", moves="a1")["age"] / 1e3, [0, 0]
    for name in list(fetched):
        if (file := site / name).is_file():
            sizes["python" in name] += len(gzip.compress(file.read_bytes()))
    print(
        f"Compressed, the page is {sizes[0] / 1e3:.0f} KB and the engine {sizes[1] / 1e6:.1f} MB."
    )
    print(f"The engine gives its first reply after {seconds:.1f} s.")


def cancelling(ask):
    delays = []
    for game in ["gomoku", "chess", "connect4:8x7"] * 3:
        ask("move", game=game, time=0.1)
        delays.append(ask("move", patience=500, game=game, time=10)["took"] - 500)
    print(f"A search stops within {max(delays):.0f} ms.\n")


def kernels(ask):
    print_row(["each move of", "nodes", "native nodes", "time", "native", "ratio"], heading=True)
    for game, moves in SEARCHES.items():
        query = Query("solve", engine_limits(), game, moves=tuple(moves.split()))
        solver = solver_for_play(memory=MEMORY, threads=1)
        native = json.loads(answer(query, Catalogue([]), solver).body)
        ours = ask("solve", game=game, moves=moves)
        assert (ours["outcome"], ours["plies"]) == (native["outcome"], native["plies"])
        times = ours["seconds"], native["seconds"]
        counts = (f"{each['nodes']:,}" for each in (ours, native))
        print_row([game, *counts, *(f"{t:.2f} s" for t in times), f"{times[0] / times[1]:.1f}x"])


def slowed(ask):
    solver, random, kept, asked = solver_for_play(), Random(0), 0, 0
    for game in ["tictactoe", "misere", "achi", "tapatan", "vanishing", "connect4"]:
        for _ in range(OPENINGS if game == "connect4" else 20):
            position, moves = load_game(game), []
            for _ in range(random.randrange(10)):
                move = random.choice(list(position.moves()))
                if position.play(move).outcome() is None:
                    moves.append(position.notation(move))
                    position = position.play(move)
            after = position.after(ask("move", game=game, moves=moves)["move"])
            winners = [solver.solve(each, weak=True).winner for each in (position, after)]
            kept, asked = kept + (winners[0] == winners[1]), asked + 1
    print(f"\nSlowed four times, it keeps the outcome in {kept} of {asked} positions.")


def main(limit):
    if not shutil.which("chromium"):
        return print("This is left out: Chromium is not on the PATH.")
    with TemporaryDirectory() as folder:
        build_site(site := Path(folder), [], print)
        (version,), page = site.glob("v*"), site / "index.html"
        page.write_text(page.read_text("utf-8") + DRIVER.replace("VERSION", version.name), "utf-8")
        with driving(site) as (ask, fetched):
            start(ask, fetched, site)
            sleep(3)  # The service worker fills its cache.
            cancelling(ask)
            kernels(ask)
        worker = version / "browser/engine.js"
        worker.write_text(worker.read_text("utf-8") + SLOW_DOWN, "utf-8")
        with driving(site) as (ask, _):
            return slowed(ask)
