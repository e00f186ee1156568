"""This module passes a query to the function for its route, and turns any error into a reply."""

import sys
from collections.abc import Callable

from unbeatable.engine.blame import blaming_the_game
from unbeatable.engine.errors import GameError, InputError
from unbeatable.engine.solver import Solver
from unbeatable.web.api import play
from unbeatable.web.api.catalogue import Catalogue
from unbeatable.web.api.edit import edit
from unbeatable.web.api.match import ServedMatch
from unbeatable.web.api.query import Query
from unbeatable.web.api.reply import HttpReply, Json, RefusalError
from unbeatable.web.api.review import review
from unbeatable.web.api.tree import tree

_ROUTES: dict[str, Callable[[ServedMatch, Query, Solver], Json | str]] = {
    "position": play.position,
    "move": play.move,
    "solve": play.solve,
    "review": review,
    "tree": tree,
    "edit": edit,
}


def answer(query: Query, catalogue: Catalogue, solver: Solver) -> HttpReply:
    """Return the reply to a query about one of the catalogue's games.

    The solver keeps its tables afterwards, so a later query about the same game is quicker.
    """
    try:
        with blaming_the_game():
            if query.route == "games":
                return HttpReply.of(play.games(catalogue))
            match = ServedMatch(catalogue.game(query.game), query)
            return HttpReply.of(_ROUTES[query.route](match, query, solver))
    except RefusalError as error:
        return HttpReply.refusal(error.status, str(error))
    except InputError as error:
        return HttpReply.refusal(400, str(error))
    except GameError as error:
        # Only the author, who started the server, is shown the game's source.
        sys.stderr.write(f"Error: {error}\n")
        first_line = str(error).partition("\n")[0]
        return HttpReply.refusal(500, f"the game has a mistake: {first_line}")
    except MemoryError:
        return HttpReply.refusal(
            500, "the server ran out of memory; start it with a lower --memory"
        )
