"""The app on a slow phone: how soon it can be played, and whether its memory stays level"""

import shutil
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from threading import Lock, Thread
from time import perf_counter, sleep

import psutil
from playwright.sync_api import sync_playwright

from unbeatable import Engine, load_game
from unbeatable.web.site.build import build_site

BYTES_A_SECOND, LATENCY, SLOWDOWN = 4_000_000 / 8, 0.04, 4
REVIEWS = 50
OTHER_GAMES = "gomoku", "kalah", "chess", "achi", "ultimate"

# The page notes when its board first has cells, and how long each tap waits for the engine's mark.
STOPWATCH = """
  window.waits = [];
  let [tapped, marks] = [0, 0];
  const count = () => document.querySelectorAll(".cell.taken").length;
  addEventListener("click", ({ target }) => {
    if (target.matches(".playable")) [tapped, marks] = [performance.now(), count() + 2];
    if (target.matches("[name=sides]")) [tapped, marks] = [performance.now(), 1];
  }, true);
  new MutationObserver(() => {
    if (document.querySelector(".cell")) window.boardAt ??= performance.now();
    if (tapped && count() === marks) tapped = waits.push(performance.now() - tapped) && 0;
  }).observe(document, { childList: true, subtree: true });
"""


@contextmanager
def slow_host(site):
    """Serve a folder with no compression, over one slow line that all its connections share."""
    line, free_at = Lock(), [0.0]

    class Handler(SimpleHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def send_head(self):
            sleep(LATENCY)
            return super().send_head()

        def copyfile(self, source, target):
            while piece := source.read(8192):
                with line:
                    free_at[0] = due = max(free_at[0], perf_counter()) + len(piece) / BYTES_A_SECOND
                sleep(max(0, due - perf_counter()))
                target.write(piece)

        def log_message(self, *_):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=site))
    server.handle_error = lambda *_: None  # A page that is closed leaves its download.
    Thread(target=server.serve_forever, daemon=True).start()
    try:
        yield f"http://127.0.0.1:{server.server_port}/"
    finally:
        server.shutdown()


def slow_page(context, address):
    """Open a page with the processor slowed, and return it with the seconds until its board."""
    page = context.new_page()
    context.new_cdp_session(page).send("Emulation.setCPUThrottlingRate", {"rate": SLOWDOWN})
    page.add_init_script(STOPWATCH)
    page.goto(address, wait_until="commit")
    return page, page.wait_for_function("window.boardAt").json_value() / 1e3


def first_games(browser, address):
    boards, waits = [], []
    for side in "XO":
        for level in "easy", "medium", "unbeatable":
            with browser.new_context() as context:
                page, seconds = slow_page(context, address)
                page.click(f"[value={level}]")
                page.click(f"[name=sides][value={side}]")
                while (step := page.wait_for_selector(".playable, #ended:visible")).get_attribute(
                    "data-cell"
                ):
                    step.click()
                boards.append(seconds)
                waits += page.evaluate("waits")
    print(f"On a first visit, the board is up after at most {max(boards):.1f} s.")
    print(f"Of {len(waits)} replies in first games, the slowest takes {max(waits) / 1e3:.2f} s.")


def memory_of_the_tab():
    children = psutil.Process().children(recursive=True)
    return max(p.memory_info().rss for p in children if "--type=renderer" in " ".join(p.cmdline()))


def reviews(page):
    def ask(route, **fields):
        page.evaluate(
            """async ([route, fields]) => {
              const script = document.querySelector("script[src$='bot.js']");
              await (await import(new URL("transport.js", script.src))).attempt(route, fields);
            }""",
            [route, fields],
        )

    random, engine, sizes = Random(0), Engine(seed=0, threads=1), []
    for number in range(REVIEWS):
        position, moves = load_game("connect4"), []
        while position.outcome() is None:
            move = engine.choose(position) if len(moves) % 2 else random.choice(position.moves())
            moves.append(position.notation(move))
            position = position.play(move)
        if number % 5 == 0:
            ask("move", game=OTHER_GAMES[number // 5 % len(OTHER_GAMES)])
        ask("review", game="connect4", moves=moves)
        sizes.append(memory_of_the_tab() / 1e6)
    shown = ", ".join(f"{size:.0f}" for size in sizes[9::10])
    print(f"After each ten reviews of Connect Four, among other games, the tab has {shown} MB.")


def main(limit):
    if not (chromium := shutil.which("chromium")):
        return print("This is left out: Chromium is not on the PATH.")
    with TemporaryDirectory() as folder, sync_playwright() as playwright:
        build_site(Path(folder), [], print)
        browser = playwright.chromium.launch(executable_path=chromium)
        with slow_host(folder) as address:
            first_games(browser, address)
            with browser.new_context() as context:
                context.set_default_timeout(120_000)
                page, _ = slow_page(context, f"{address}?game=connect4&moves=4,4")
                page.wait_for_selector("#offline:has-text('The whole app')")
                seconds = page.evaluate("performance.now()") / 1e3
                print(f"All of it works offline after {seconds:.0f} s.")
                page.close()
                page, seconds = slow_page(context, address)
                assert page.locator(".cell.taken").count() == 2
                print(f"On a return to a game of Connect Four, it is up after {seconds:.1f} s.")
                page.close()
                page = context.new_page()
                page.goto(address)
                return reviews(page)
