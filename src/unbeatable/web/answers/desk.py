"""Hands each query to the function for its route, and turns a fault into a reply."""

import sys
from collections.abc import Callable

from unbeatable.core.blame import blaming_the_game
from unbeatable.core.errors import GameError, InputError
from unbeatable.solver.analyst import Analyst, Watcher
from unbeatable.web.answers import play
from unbeatable.web.answers.edit import edit
from unbeatable.web.answers.records import Json
from unbeatable.web.answers.review import review
from unbeatable.web.answers.table import Table
from unbeatable.web.answers.tree import tree
from unbeatable.web.catalogue import Catalogue
from unbeatable.web.limits import RefusalError, Settings
from unbeatable.web.query import Query
from unbeatable.web.reply import Reply

_ANSWERS: dict[str, Callable[[Table, Query, Analyst], Json | str]] = {
    "position": play.position,
    "move": play.move,
    "solve": play.solve,
    "review": review,
    "tree": tree,
    "edit": edit,
}


class Desk:
    def __init__(self, settings: Settings, watcher: Watcher | None = None) -> None:
        self._sources = settings.games
        self._analyst = Analyst(settings.memory, settings.threads, watcher)
        self._catalogue: Catalogue | None = None

    def answer(self, query: Query) -> Reply:
        try:
            with blaming_the_game():
                return Reply.of(self._content(query))
        except RefusalError as error:
            return Reply.refusal(error.status, str(error))
        except InputError as error:
            return Reply.refusal(400, str(error))
        except GameError as error:
            sys.stderr.write(f"Error: {error}\n")  # For its author, who started the server.
            return Reply.refusal(500, f"the game has a mistake: {error}")
        except MemoryError:
            return Reply.refusal(
                500, "the server ran out of memory; start it with a lower --memory"
            )

    def _content(self, query: Query) -> Json | str:
        self._catalogue = self._catalogue or Catalogue(self._sources)
        if query.route == "games":
            return play.games(self._catalogue)
        table = Table(self._catalogue.entry(query.game), query)
        return _ANSWERS[query.route](table, query, self._analyst)
