"""Runs `unbeatable serve` as a user would, and talks to it."""

import json
import re
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from typing import NamedTuple

import psutil

from tests.support import PROJECT

GAMES = PROJECT / "tests/web/odd_games.py"
BUILT = PROJECT / "build/host"
"""`make test-site` builds the app here, under a sub-path."""


class Reply(NamedTuple):
    status: int
    text: str
    headers: dict

    @property
    def json(self):
        return json.loads(self.text)


class Server:
    def __init__(self, process):
        self.process = process
        self.address = next(line for line in process.stdout if "http://" in line)
        self.address = re.search(r"http://\S+/", self.address)[0]
        self.port = int(re.search(r":(\d+)/", self.address)[1])

    def send(self, method, path, body=None, headers=None):
        """The connection, from which a reply has yet to be read."""
        connection = HTTPConnection("127.0.0.1", self.port, timeout=100)
        connection.request(method, path, body, headers or {})
        return connection

    def start(self, route, **fields):
        return self.send("POST", f"/api/{route}", json.dumps(fields))

    def request(self, *arguments, **more):
        return reply_to(self.send(*arguments, **more))

    def post(self, route, **fields):
        return reply_to(self.start(route, **fields))

    def children(self):
        return psutil.Process(self.process.pid).children()


def reply_to(connection):
    with closing(connection):
        response = connection.getresponse()
        return Reply(response.status, response.read().decode(), dict(response.getheaders()))


@contextmanager
def serving(*arguments, program=("-m", "unbeatable"), **options):
    command = [sys.executable, *program, "serve", "--port", "0", *map(str, arguments)]
    command += [] if "BROWSER" in options.get("env", ()) else ["--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options) as process:
        try:
            yield Server(process)
        finally:
            process.kill()


@contextmanager
def hosting(folder, port=0):
    """A plain static server for `BUILT`, or for a copy of it."""
    command = [sys.executable, "-um", "http.server", "-b", "127.0.0.1", "-d", folder, str(port)]
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
    with subprocess.Popen(command, **options) as process:
        try:
            host = Server(process)
            host.address = f"http://127.0.0.1:{host.port}/some/where/"
            yield host
        finally:
            process.kill()


def eventually(condition):
    deadline = time.monotonic() + 60
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found
