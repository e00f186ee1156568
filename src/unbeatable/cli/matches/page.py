"""This module writes a tournament as one HTML page, on which each game can be stepped through.

A large tournament has many thousands of boards. So the page holds each piece of SVG once, and each
board as the edits that make it from the one before.
"""

import re
from base64 import b64encode
from difflib import SequenceMatcher
from hashlib import sha256
from importlib.resources import files
from typing import Any

from markupsafe import Markup

from unbeatable.audits.reports.as_html import board_picture, template
from unbeatable.cli.matches import standings
from unbeatable.cli.matches.report import Record
from unbeatable.cli.matches.tournament import Bout, Tournament
from unbeatable.engine.chance import awaits_throw
from unbeatable.engine.game import Game
from unbeatable.engine.match import Match
from unbeatable.engine.words import clipped

_BETWEEN_TAGS = re.compile(r"(?<=>)(?=<)")


def as_html(start: Game[Any], tournament: Tournament, record: Record) -> str:
    places = {at: place for place, at in enumerate(standings.ranking(tournament))}
    pieces: dict[str, int] = {}
    first_board = _board(Match(start), pieces)
    games = [
        {
            "players": [places[bout.first], places[bout.second]],
            "score": bout.score,
            "forfeit": bout.forfeit and clipped(bout.forfeit.message, 200),
            "steps": _steps(start, bout, first_board, pieces),
        }
        for bout in tournament.bouts
    ]
    names = [each["bot"] for each in record["standings"]]
    script = files(__package__).joinpath("tournament.js").read_text("utf-8")
    return template(__package__, "tournament.html.jinja").render(
        record=record,
        standings=standings,
        data={"names": names, "pieces": [*pieces], "start": first_board, "games": games},
        script=Markup(script),
        digest=b64encode(sha256(script.encode()).digest()).decode(),
    )


def _board(match: Match[Any], pieces: dict[str, int]) -> list[int]:
    """Return the numbers of the pieces that make up the picture of a game's latest position."""
    picture = str(board_picture(match.position, match.latest_cells(), "The board"))
    return [pieces.setdefault(piece, len(pieces)) for piece in _BETWEEN_TAGS.split(picture)]


def _steps(start: Game[Any], bout: Bout, board: list[int], pieces: dict[str, int]) -> list[Any]:
    """Return each move's caption, with the splices that turn the last board into the next."""
    match, steps = Match(start), []
    for move in bout.moves:
        before = match.position
        mover = "throw" if awaits_throw(before) else before.player_name(before.turn)
        match.play(move)
        old, board = board, _board(match, pieces)
        edits = SequenceMatcher(None, old, board, autojunk=False).get_opcodes()
        splices = [[a, b - a, *board[c:d]] for tag, a, b, c, d in edits[::-1] if tag != "equal"]
        steps.append([f"{mover} {before.label(move)}", *splices])
    return steps
