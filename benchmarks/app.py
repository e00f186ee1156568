"""The app with no server, in Chromium: its size, its start, and its kernels beside native ones"""

import gzip
import json
import shutil
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from time import perf_counter

from playwright.sync_api import sync_playwright

from benchmarks.measure import print_row
from tests.web.serving import build_site, hosting
from unbeatable import load_game
from unbeatable.api.catalogue import Catalogue
from unbeatable.api.query import Query
from unbeatable.api.routes import answer
from unbeatable.browser.engine import MEMORY
from unbeatable.solver.solver import OpeningSolver

ASK = """async ([route, fields, patience]) => {
  const main = document.querySelector('script[src$="main.js"]').src;
  const { attempt } = await import(new URL("transport.js", main));
  const signal = patience ? AbortSignal.timeout(patience) : undefined;
  return (await attempt(route, fields, signal)).content;
}"""
# A browser's tools can't slow a worker, but a clock that runs four times as fast is the same to it.
SLOW_DOWN = "const now = performance.now.bind(performance); performance.now = () => 4 * now(); 0"
SEARCHES = {
    "connect4": "4 4 4 4 3 2 1",
    "mnk:7x4x4": "",
    "misere:5x4x4": "a1 e4 b1",
    "kalah:4x4": "",
}
OPENINGS = 50


def start(page, address, site):
    fetched, began = set(), perf_counter()
    page.on("request", lambda request: fetched.add(request.url.removeprefix(address)))
    page.goto(address)
    page.wait_for_selector("html[data-engine=ready]")
    seconds, sizes = perf_counter() - began, [0, 0]
    for name in fetched:
        if (file := site / (name or "index.html")).is_file():
            sizes["python" in name or "engine.js" in name] += len(gzip.compress(file.read_bytes()))
    print(
        f"Compressed, the page is {sizes[0] / 1e3:.0f} KB and the engine {sizes[1] / 1e6:.1f} MB."
    )
    print(f"The engine is ready after {seconds:.1f} s.")


def cancelling(ask):
    delays = []
    for game in ["gomoku", "chess", "connect4:8x7"] * 3:
        ask("move", game=game, time=0.1)
        began = perf_counter()
        ask("move", patience=500, game=game, time=10)
        delays.append(perf_counter() - began - 0.5)
    print(f"A search stops within {max(delays) * 1e3:.0f} ms.\n")


def kernels(ask):
    print_row(["each move of", "nodes", "native nodes", "time", "native", "ratio"], heading=True)
    for game, moves in SEARCHES.items():
        query = Query("solve", 10, game, moves=tuple(moves.split()))
        native = json.loads(
            answer(query, Catalogue([]), OpeningSolver(memory=MEMORY, threads=1)).body
        )
        ours = ask("solve", game=game, moves=moves, time=10)
        assert (ours["outcome"], ours["plies"]) == (native["outcome"], native["plies"])
        times = ours["seconds"], native["seconds"]
        counts = (f"{each['nodes']:,}" for each in (ours, native))
        print_row([game, *counts, *(f"{t:.2f} s" for t in times), f"{times[0] / times[1]:.1f}x"])


def slowed(ask):
    solver, random, kept, asked = OpeningSolver(), Random(0), 0, 0
    for game in ["tictactoe", "misere", "achi", "tapatan", "vanishing", "connect4"]:
        for _ in range(OPENINGS):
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
    if not (chromium := shutil.which("chromium")):
        return print("This is left out: Chromium is not on the PATH.")
    with TemporaryDirectory() as folder, sync_playwright() as playwright:
        site = build_site(Path(folder))
        page = playwright.chromium.launch(executable_path=chromium).new_page()

        def ask(route, patience=None, **fields):
            return page.evaluate(ASK, [route, fields, patience])

        with hosting(folder) as host:
            start(page, host.address, site)
            page.wait_for_function("navigator.serviceWorker.controller")
        cancelling(ask)
        kernels(ask)
        page.workers[0].evaluate(SLOW_DOWN)
        return slowed(ask)
