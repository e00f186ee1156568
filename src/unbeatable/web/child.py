"""The process in which queries are answered, one at a time.

It reads the server's settings, and then a query for each reply. None, in between, asks it to give
up the query in hand. It ends when its input does, whatever it is doing.
"""

import os
import pickle
import signal
import sys
import traceback
from queue import SimpleQueue
from threading import Event, Thread
from typing import BinaryIO

from unbeatable.core.budget import Budget
from unbeatable.core.pipes import private_pipes
from unbeatable.web.answers.desk import Desk
from unbeatable.web.query import Query
from unbeatable.web.reply import Reply
from unbeatable.web.worker import framed, next_message


class _AbandonedError(BaseException):
    """It is not an `Exception`, which a game's own code might catch or be blamed for."""


def _listen(source: BinaryIO, queries: SimpleQueue[Query], abandoned: Event) -> None:
    try:
        while True:
            if (query := next_message(source)) is None:
                abandoned.set()
            else:
                abandoned.clear()
                queries.put(query)
    except (EOFError, OSError, pickle.UnpicklingError):
        os._exit(0)


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    source, sink = private_pipes(keep_prints=True)
    sys.stdout = sys.stderr
    queries: SimpleQueue[Query] = SimpleQueue()
    abandoned = Event()

    def watch(_: Budget) -> None:
        if abandoned.is_set():
            raise _AbandonedError

    desk = Desk(next_message(source), watch)
    Thread(target=_listen, args=(source, queries, abandoned), daemon=True).start()
    reply = Reply.of({"pid": os.getpid()})
    while True:
        sink.write(framed(reply))
        sink.flush()
        try:
            reply = desk.answer(queries.get())
        except _AbandonedError:
            reply = Reply.refusal(503, "the search was given up")
        except Exception as error:
            traceback.print_exc()
            reply = Reply.refusal(500, f"a fault in Unbeatable itself: {error!r}")


if __name__ == "__main__":
    try:
        main()
    except (EOFError, BrokenPipeError):  # The server has gone.
        os._exit(0)
