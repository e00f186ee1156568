"""This module answers the page's requests in a Web Worker, as the server's children do."""

from collections.abc import Callable
from pathlib import Path
from time import perf_counter

from unbeatable.engine.budget import AbandonedError, abandoned_when
from unbeatable.engine.errors import InputError
from unbeatable.engine.solver import solver_for_play
from unbeatable.kernels.wasm.loader import Instantiate, connect
from unbeatable.web.api.catalogue import Catalogue
from unbeatable.web.api.query import Query, Settings, read_body
from unbeatable.web.api.reply import HttpReply
from unbeatable.web.api.routes import answer

MEMORY = 128
"""The tables may take this many megabytes, which even a phone can spare."""

_SECONDS_BETWEEN_CHECKS = 0.05


def start(
    instantiate: Instantiate,
) -> Callable[[str, str, Callable[[], bool]], tuple[int, str, str]]:
    """Start the engine, and return the function that answers requests.

    That function takes a route, a JSON body and `is_wanted`, and gives up once `is_wanted` returns
    False. It returns the reply's status, text and media type.
    """
    connect(instantiate)
    settings = Settings(games=tuple(Path("/app/games.txt").read_text("utf-8").splitlines()))
    catalogue, solver = Catalogue(settings.games), solver_for_play(MEMORY, 1)

    def reply(route: str, body: str, is_wanted: Callable[[], bool]) -> tuple[int, str, str]:
        due = perf_counter() + _SECONDS_BETWEEN_CHECKS

        def is_unwanted() -> bool:
            nonlocal due
            if perf_counter() <= due:
                return False
            is_gone = not is_wanted()
            due = perf_counter() + (0 if is_gone else _SECONDS_BETWEEN_CHECKS)
            return is_gone

        try:
            if route == "games":
                query = Query(route, settings.limits)
            else:
                query = read_body(route, body.encode(), settings)
            with abandoned_when(is_unwanted):
                found = answer(query, catalogue, solver)
        except InputError as error:
            found = HttpReply.refusal(400, str(error))
        except AbandonedError:
            found = HttpReply.refusal(503, "the search was given up")
        return found.status, found.body.decode(), found.media_type

    return reply
