"""Fifty clients play tic-tac-toe on the server while one runs a long search"""

import asyncio
import json
import re
import subprocess
import sys
from contextlib import contextmanager, suppress
from random import Random
from statistics import quantiles
from time import perf_counter

from benchmarks.measure import print_row

CLIENTS = 50
SECONDS = 20
LONG_SEARCH = {"game": "kalah", "time": 10}
SERVERS = {
    "Unbeatable": ["unbeatable", "serve", "--port", "0", "--no-browser"],
    "threads": ["benchmarks.peers.threads"],
}


@contextmanager
def server(name):
    command = [sys.executable, "-m", *SERVERS[name]]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        try:
            yield int(re.search(rb":(\d+)/", process.stdout.readline())[1])
        finally:
            process.kill()


class Client:
    """One kept-alive connection. It does as little as it can, since it shares the cores."""

    def __init__(self, port, latencies):
        self.port, self.latencies, self.streams = port, latencies, None

    async def post(self, route, **fields):
        body, began = json.dumps(fields).encode(), perf_counter()
        self.streams = self.streams or await asyncio.open_connection("127.0.0.1", self.port)
        reader, writer = self.streams
        head = (
            f"POST /api/{route} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}\r\n\r\n"
        )
        writer.write(head.encode() + body)
        head = await reader.readuntil(b"\r\n\r\n")
        reply = await reader.readexactly(int(re.search(rb"content-length: (\d+)", head)[1]))
        self.latencies.append(perf_counter() - began)
        if not head.startswith(b"HTTP/1.1 200"):
            raise RuntimeError(reply)
        return json.loads(reply)

    def close(self):
        if self.streams:
            self.streams[1].close()
        self.streams = None


async def play(client, random, pause, errors):
    """As the page does: a request for each of the person's moves, and one for each reply."""
    while True:
        try:
            moves, state = [], await client.post("position")
            while not state["result"]:
                await asyncio.sleep(random.uniform(0, 2 * pause))
                moves.append(random.choice(state["legal"])["move"])
                state = await client.post("position", moves=moves)
                if not state["result"]:
                    reply = await client.post("move", moves=moves)
                    moves, state = [*moves, reply["move"]], reply["after"]
            if state["result"]["winner"] == "X":
                raise RuntimeError(f"the engine lost: {moves}")
        except (RuntimeError, OSError, EOFError) as error:
            errors.append(error)
            client.close()


async def search(client, errors):
    while True:
        try:
            await client.post("solve", **LONG_SEARCH)
        except (RuntimeError, OSError, EOFError) as error:
            errors.append(error)
            client.close()


async def crowd(port, pause, is_searching):
    latencies, errors = [], []
    clients = [Client(port, latencies) for _ in range(CLIENTS)]
    tasks = [play(client, Random(seed), pause, errors) for seed, client in enumerate(clients)]
    if is_searching:
        clients.append(Client(port, []))
        tasks.append(search(clients[-1], errors))
    with suppress(TimeoutError):
        await asyncio.wait_for(asyncio.gather(*tasks), SECONDS)
    for client in clients:
        client.close()
    return latencies, errors


def main(limit):
    columns = ["server", "pause", "long search", "replies a second", "median", "95%", "99%"]
    print_row([*columns, "errors", "95%, over ours"], heading=True)
    for pause, is_searching in ((0.5, False), (0.5, True), (0, True)):
        ours = None
        for name in SERVERS:
            with server(name) as port:
                latencies, errors = asyncio.run(crowd(port, pause, is_searching))
            marks = quantiles(latencies, n=100)
            ours = ours or marks[94]
            load = [name, f"{pause} s" if pause else "none", "yes" if is_searching else "no"]
            times = [f"{1000 * marks[at]:,.0f} ms" for at in (49, 94, 98)]
            rate = f"{len(latencies) / SECONDS:,.0f}"
            print_row([*load, rate, *times, len(errors), f"{marks[94] / ours:.1f}x"])
