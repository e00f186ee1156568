"""This module reports the results of a tournament as data and as text."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from unbeatable.cli.matches.players import Terms
from unbeatable.cli.matches.report import Record, aligned, span, wilson
from unbeatable.cli.matches.tournament import Bout, Tournament
from unbeatable.engine.words import clipped, counted, in_plies, printable

_WIDEST_CROSS_TABLE = 16
"""The text has a cross table for up to this many bots. The page and the JSON always have one."""


def ranking(tournament: Tournament) -> list[int]:
    """Return the entrants' places in the list, the best first, and the unplayed ones last."""
    points = Counter[int]()
    for bout in tournament.bouts:
        points.update({at: 1 + _score_of(at, bout) for at in (bout.first, bout.second)})
    return sorted(range(len(tournament.entrants)), key=lambda at: -points.get(at, -1))


def record_of(terms: Terms, tournament: Tournament) -> Record:
    """Return the results, with the fields that `unbeatable match FOLDER --json` prints."""
    own: dict[int, list[Bout]] = {at: [] for at in ranking(tournament)}
    for bout in tournament.bouts:
        own[bout.first].append(bout)
        own[bout.second].append(bout)
    return {
        "game": terms.start.game_name,
        "opening": terms.opening,
        "seed": terms.seed,
        "games": len(tournament.bouts),
        "standings": [_standing(tournament, at, bouts) for at, bouts in own.items()],
        "cross_table": [_points_against(at, bouts, [*own]) for at, bouts in own.items()],
    }


def _score_of(at: int, bout: Bout) -> int:
    if bout.forfeit and not bout.score:
        return -1
    return bout.score if bout.first == at else -bout.score


def _standing(tournament: Tournament, at: int, bouts: list[Bout]) -> Record:
    entrant, scores = tournament.entrants[at], Counter(_score_of(at, bout) for bout in bouts)
    share = (scores[1] + scores[0] / 2) / len(bouts) if bouts else None
    forfeits = [bout.forfeit for bout in bouts if bout.forfeit and _score_of(at, bout) < 0]
    faults = [*entrant.failures, *forfeits]
    said = (next(filter(None, each), None) for each in (faults, [entrant.question]))
    remarks = [re.split(r"\n|\. If ", each.message)[0].rstrip(".:") for each in said if each]
    return {
        "bot": entrant.name,
        "score": None if share is None else round(share, 4),
        "interval": None if share is None else wilson(share, len(bouts)),
        "forfeits": len(forfeits),
        "wins": scores[1],
        "draws": scores[0],
        "losses": scores[-1],
        "remark": "; ".join(remarks) or None,
    }


def _points_against(at: int, bouts: list[Bout], others: list[int]) -> list[float | None]:
    points: dict[int, float] = {}
    for bout in bouts:
        other = bout.first + bout.second - at
        points[other] = points.get(other, 0) + (1 + _score_of(at, bout)) / 2
    return [points.get(other) for other in others]


def title(record: Record) -> str:
    bots, games = counted(len(record["standings"]), "bot"), counted(record["games"], "game")
    return f"Tournament of {bots}: {games} of {clipped(record['game'])}"


def table(record: Record) -> list[list[str]]:
    """Return the standings, with a row of headings. Bots with the same score share a place."""
    rows = [["", "bot", "score", "interval", "won", "drawn", "lost", "forfeits"]]
    scores = [each["score"] for each in record["standings"]]
    for each in record["standings"]:
        if each["score"] is None:
            rows.append(["-", each["bot"], *["-"] * 6])
            continue
        counts = (f"{each[key]:,}" for key in ("wins", "draws", "losses", "forfeits"))
        place, score = scores.index(each["score"]) + 1, f"{each['score']:.1%}"
        rows.append([str(place), each["bot"], score, span(each["interval"]), *counts])
    return rows


def sentences(record: Record) -> Iterator[str]:
    """Yield a sentence on each bot that failed or needs a look, and then one on the method."""
    for each in record["standings"]:
        remark = each["remark"]
        if each["forfeits"]:
            yield f"{each['bot']} forfeited {counted(each['forfeits'], 'game')}: {remark}."
        elif remark:
            was = "was not played, and needs a look:" if each["score"] is None else "played, but"
            yield f"{each['bot']} {was} {remark}."
    if any(each["remark"] for each in record["standings"]):
        yield "To see a bot's fault in full, or how to settle a look, audit that bot."
    opening = f"Each game opened with {in_plies(record['opening'])} at random. "
    yield (
        f"{opening if record['opening'] else ''}Sides were swapped, and a draw scores half. The "
        f"ranges are 95% confidence intervals. The seed was {record['seed']}."
    )


def points_as_text(points: Any) -> str:
    return "-" if points is None else f"{points:g}"


def as_text(record: Record) -> str:
    rows = [[f"{place:>2} {clipped(bot)}", *rest] for place, bot, *rest in table(record)]
    parts = [title(record), "\n".join(aligned(rows))]
    if len(names := [each["bot"] for each in record["standings"]]) <= _WIDEST_CROSS_TABLE:
        letters = [chr(ord("A") + at) for at in range(len(names))]
        rows = [["points against", *letters]] + [
            [f"{letter} {clipped(name)}", *map(points_as_text, points)]
            for letter, name, points in zip(letters, names, record["cross_table"], strict=True)
        ]
        parts.append("\n".join(aligned(rows)))
    return "\n\n".join([*parts, "\n".join(map(printable, sentences(record)))]) + "\n"
