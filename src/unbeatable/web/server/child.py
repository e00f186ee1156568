"""This is the server's child process, which answers one query at a time.

The child reads the server's settings, and then queries, and writes a reply to each. A message of
None asks the child to give up its current query. The child ends as soon as its input closes, even
in the middle of a search.
"""

import os
import pickle
import signal
import sys
import traceback
from queue import SimpleQueue
from threading import Event, Thread
from typing import BinaryIO

from unbeatable.engine.budget import AbandonedError, abandoned_when
from unbeatable.engine.solver import solver_for_play
from unbeatable.system.files import private_pipes
from unbeatable.web.api.catalogue import Catalogue
from unbeatable.web.api.query import Query, Settings
from unbeatable.web.api.reply import HttpReply
from unbeatable.web.api.routes import answer
from unbeatable.web.server.worker import framed, next_message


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
    settings: Settings = next_message(source)
    catalogue = Catalogue(settings.games)
    solver = solver_for_play(settings.memory, settings.threads, settings.book)
    Thread(target=_listen, args=(source, queries, abandoned), daemon=True).start()
    reply = HttpReply.of({"pid": os.getpid()})
    while True:
        sink.write(framed(reply))
        sink.flush()
        try:
            with abandoned_when(abandoned.is_set):
                reply = answer(queries.get(), catalogue, solver)
        except AbandonedError:
            reply = HttpReply.refusal(503, "the search was given up")
        except Exception as error:
            traceback.print_exc()
            reply = HttpReply.refusal(500, f"a fault in Unbeatable itself: {error!r}")


if __name__ == "__main__":
    try:
        main()
    except (EOFError, BrokenPipeError):  # The server has gone.
        os._exit(0)
