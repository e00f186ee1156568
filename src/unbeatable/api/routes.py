"""`answer`, which hands a query to the function for its route, and turns a fault into a reply."""

import sys
from collections.abc import Callable

from unbeatable.api import play
from unbeatable.api.catalogue import Catalogue
from unbeatable.api.edit import edit
from unbeatable.api.match import ServedMatch
from unbeatable.api.query import Query
from unbeatable.api.reply import HttpReply, Json, RefusalError
from unbeatable.api.review import review
from unbeatable.api.tree import tree
from unbeatable.core.blame import blaming_the_game
from unbeatable.core.errors import GameError, InputError
from unbeatable.solver.solver import Solver

_ROUTES: dict[str, Callable[[ServedMatch, Query, Solver], Json | str]] = {
    "position": play.position,
    "move": play.move,
    "solve": play.solve,
    "review": review,
    "tree": tree,
    "edit": edit,
}


def answer(query: Query, catalogue: Catalogue, solver: Solver) -> HttpReply:
    """The reply to a query about one of the catalogue's games. The solver keeps its tables."""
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
        sys.stderr.write(f"Error: {error}\n")  # For its author, who started the server.
        return HttpReply.refusal(500, f"the game has a mistake: {error}")
    except MemoryError:
        return HttpReply.refusal(
            500, "the server ran out of memory; start it with a lower --memory"
        )
