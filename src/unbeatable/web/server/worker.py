"""This module has the server's handle on a child process, and the format of their messages."""

import asyncio
import json
import os
import pickle
import sys
from asyncio.subprocess import PIPE, Process
from contextlib import suppress
from functools import cached_property
from typing import Any, BinaryIO, Self

import psutil

from unbeatable.web.api.query import Query, Settings
from unbeatable.web.api.reply import HttpReply, RefusalError

_COMMAND = sys.executable, "-P", "-m", "unbeatable.web.server.child"
_HEAD = 4
"""Each message begins with its length, in this many bytes."""


def framed(message: object) -> bytes:
    """Return the bytes to send for a message: the length of its pickle, and then the pickle."""
    data = pickle.dumps(message)
    return len(data).to_bytes(_HEAD) + data


def next_message(source: BinaryIO) -> Any:
    return pickle.loads(source.read(int.from_bytes(source.read(_HEAD))))


class Worker:
    """A worker is the server's handle on one child process, which answers one query at a time."""

    def __init__(self, process: Process) -> None:
        self._process = process
        self._pid = process.pid
        """The child reports its own id, since on Windows the started process may be a launcher."""
        self.game: str | None = None
        """The process worked on this game last, and so has its tables."""

    @classmethod
    async def started(cls, settings: Settings) -> Self:
        """Start a child process, in a session that doesn't get the terminal's Ctrl-C."""
        process = await asyncio.create_subprocess_exec(
            *_COMMAND, stdin=PIPE, stdout=PIPE, start_new_session=os.name == "posix"
        )
        worker = cls(process)
        try:
            worker._pid = json.loads((await worker.ask(settings)).body)["pid"]
        except BaseException:
            await worker.end()
            raise
        return worker

    @property
    def is_alive(self) -> bool:
        return self._process.returncode is None

    @cached_property
    def _stats(self) -> psutil.Process:
        return psutil.Process(self._pid)

    @property
    def cpu_seconds(self) -> float:
        try:
            return sum(self._stats.cpu_times()[:2])
        except psutil.Error:
            return 0

    async def ask(self, message: Query | Settings) -> HttpReply:
        self._send(message)
        assert self._process.stdout
        read = self._process.stdout.readexactly
        try:
            reply: HttpReply = pickle.loads(await read(int.from_bytes(await read(_HEAD))))
        except asyncio.IncompleteReadError:
            await self.end()
            raise RefusalError(
                500, "the search's process ended: the game's code crashed it, or memory ran out"
            ) from None
        return reply

    def abandon(self) -> None:
        """Ask the process to give up its query, and reply at once."""
        self._send(None)

    def _send(self, message: object) -> None:
        if self._process.stdin and not self._process.stdin.is_closing():
            self._process.stdin.write(framed(message))

    async def end(self) -> None:
        with suppress(ProcessLookupError):
            self._process.kill()
        await self._process.wait()
