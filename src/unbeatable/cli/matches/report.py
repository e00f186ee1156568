"""This module reports the results of a match as data, as a table or as a chart."""

from collections import Counter
from collections.abc import Sequence
from math import sqrt
from statistics import fmean, pstdev
from typing import Any

from unbeatable.cli.matches.players import Terms
from unbeatable.cli.matches.series import Played
from unbeatable.engine.result import SIGNS, Result, expected
from unbeatable.engine.words import clipped, counted, extent, in_plies
from unbeatable.trees.draw import svg
from unbeatable.trees.draw.svg import GREY, INK, Drawing, row, stack, tag, words
from unbeatable.trees.draw.widths import padded, text_width

Record = dict[str, Any]

_Z = 1.96
"""95% of a normal distribution lies within this many standard deviations of its mean."""

_COLUMNS = {"first_wins": "first wins", "draws": "draws", "second_wins": "second wins"}
_COLOURS = {"first_wins": "#0b5cad", "draws": "#afb8c1", "second_wins": "#b3420c"}
_MOST_ROWS, _BAR_WIDTH, _BAR_HEIGHT = 30, 480, 18


def wilson(share: float, games: int) -> list[float]:
    """Return Wilson's 95% confidence interval for a proportion that was seen in `games` games.

    For a score, in which a draw counts as half, the interval errs on the wide side.
    """
    middle = (share + _Z**2 / (2 * games)) / (1 + _Z**2 / games)
    half = _Z * sqrt(share * (1 - share) / games + _Z**2 / (4 * games**2)) / (1 + _Z**2 / games)
    return [round(max(0, middle - half), 4), round(min(1, middle + half), 4)]


def _tally(games: Sequence[Played]) -> Record:
    """Return these games' wins and draws, and the first player's score with its interval."""
    scores = Counter(game.score for game in games)
    share = (scores[1] + scores[0] / 2) / len(games)
    counts = {"first_wins": scores[1], "draws": scores[0], "second_wins": scores[-1]}
    return {"games": len(games), **counts, "score": round(share, 4)} | {
        "interval": wilson(share, len(games))
    }


def record_of(terms: Terms, games: Sequence[Played], solved: Result[Any] | None) -> Record:
    """Return the results of a match, with the fields that `unbeatable match --json` prints."""
    whole, size = _tally(games), len(games)
    winners = Counter(game.first ^ (game.score < 0) for game in games if game.score)
    whole |= {"a_wins": winners[0], "b_wins": winners[1]}
    plies = [game.plies for game in games]
    mean, error = fmean(plies), _Z * pstdev(plies) / sqrt(size)
    intervals = {name: wilson(whole[name] / size, size) for name in (*_COLUMNS, "a_wins", "b_wins")}
    by_move: dict[str, list[Played]] = {}
    for game in games:
        by_move.setdefault(game.first_move, []).append(game)
    by_move.pop("", None)
    moves = [{"move": move} | _tally(each) for move, each in sorted(by_move.items())]
    lost = Counter(("ab"[g.first ^ (g.score > 0)], g.forfeit) for g in games if g.forfeit)
    return {
        "game": terms.start.game_name,
        "a": terms.players[0],
        "b": terms.players[1],
        "opening": terms.opening,
        "seed": terms.seed,
        "solved": solved and _of_best_play(solved),
        **whole,
        "mean_plies": round(mean, 2),
        "intervals": intervals | {"mean_plies": [round(mean - error, 2), round(mean + error, 2)]},
        "first_moves": sorted(moves, key=lambda each: -each["score"]),
        "forfeits": [{"player": p, "cause": why, "games": n} for (p, why), n in lost.most_common()],
    }


def _of_best_play(result: Result[Any]) -> Record:
    """Return the proved value for the first player, as fields and as a sentence."""
    sign = SIGNS.get(result.outcome)
    if sign is None:
        text = f"With best play the first player expects a score of {expected(result.score)}."
    elif sign:
        margin = extent(result.score, result.plies)
        text = f"With best play the {'first' if sign > 0 else 'second'} player wins{margin}."
    else:
        text = "With best play the game is a draw."
    fields = {"outcome": result.outcome.value, "plies": result.plies, "score": result.score}
    return fields | {"text": f"{text} That is proved."}


def _proved(record: Record) -> list[str]:
    """Return a list with the sentence about best play, or an empty list if nothing was proved."""
    return [record["solved"]["text"]] if record["solved"] else []


def span(interval: Sequence[float]) -> str:
    return f"{interval[0]:.1%} to {interval[1]:.1%}"


def _title(record: Record) -> str:
    players = f"{clipped(record['a'])} (A) against {clipped(record['b'])} (B)"
    return f"{players}: {counted(record['games'], 'game')} of {clipped(record['game'])}"


def _sentences(record: Record) -> list[str]:
    low, high = record["interval"]
    edge = f"an edge for the {'first' if low > 0.5 else 'second'}"
    edge = "too close to call" if low <= 0.5 <= high else edge
    unsolved = "Best play may differ, and was not found quickly; `solve` looks for it."
    shortest, longest = record["intervals"]["mean_plies"]
    best = record["first_moves"][0] if record["opening"] and record["first_moves"] else None
    opening = f", after {in_plies(record['opening'])} at random" if best else ""
    its_best = f" With {clipped(best['move'])} it scores {best['score']:.1%}." if best else ""
    return [
        f"Between these players{opening}, the first scores {record['score']:.1%} "
        f"({span(record['interval'])}), which is {edge}.{its_best}",
        *([] if record["solved"] else [unsolved]),
        f"A game lasts {record['mean_plies']:.1f} plies ({shortest:.1f} to {longest:.1f}).",
        *(
            f"{each['player'].upper()} forfeited {counted(each['games'], 'game')}: "
            f"{clipped(each['cause'], 200)}."
            for each in record["forfeits"][:5]
        ),
        "Sides were swapped, and a draw scores half. "
        f"The ranges are 95% confidence intervals. The seed was {record['seed']}.",
    ]


def aligned(rows: list[list[str]]) -> list[str]:
    widths = [max(map(text_width, column)) for column in zip(*rows, strict=True)]
    return [
        "  ".join([padded(first, widths[0]), *map(str.rjust, rest, widths[1:])]).rstrip()
        for first, *rest in rows
    ]


def as_text(record: Record) -> str:
    """Return a match's report as text: the totals, a table of first moves and a summary."""
    names = _COLUMNS | {"a_wins": "A wins", "b_wins": "B wins"}
    shares = {key: f"{record[key] / record['games']:.1%}" for key in names}
    totals = [
        [name, f"{record[key]:,}", shares[key], span(record["intervals"][key])]
        for key, name in names.items()
    ]
    moves = [["first move", "games", *_COLUMNS.values(), "score", ""]]
    for each in record["first_moves"][:_MOST_ROWS]:
        counts = (f"{each[key]:,}" for key in ("games", *_COLUMNS))
        score = f"{each['score']:.1%}", span(each["interval"])
        moves.append([clipped(each["move"]), *counts, *score])
    lines = [*_proved(record), _title(record), "", *aligned(totals), "", *aligned(moves)]
    if (rest := len(record["first_moves"]) - _MOST_ROWS) > 0:
        lines.append(f"--json has another {counted(rest, 'move')}.")
    return "\n".join([*lines, "", *_sentences(record)]) + "\n"


def as_svg(record: Record) -> str:
    """Return a match's report as an SVG chart, with a bar for all games and for each first move.

    A line under each bar marks the first player's score and its confidence interval.
    """
    rows = [{"move": "all games"} | record, *record["first_moves"][:_MOST_ROWS]]
    names = [words(clipped(each["move"]), 13, anchor="start") for each in rows]
    widest = max(name.width for name in names)
    bars = [
        row([name._replace(width=widest), _bar(each), words(f"{each['score']:.0%}", 13)], 10)
        for name, each in zip(names, rows, strict=True)
    ]
    key = [row([_box(14, _COLOURS[k]), words(name, 12, GREY)], 4) for k, name in _COLUMNS.items()]
    key.append(words("A line marks the first player's score, with its interval.", 12, GREY))
    sentences = [svg.paragraph(each, 13, _BAR_WIDTH + widest) for each in _sentences(record)]
    title = words(_title(record), 16, bold=True, anchor="start")
    lead = [words(each, 16, bold=True, anchor="start") for each in _proved(record)]
    parts = [*lead, title, row(key, 12), stack(bars, 6, centred=False), *sentences]
    description = " ".join([*_proved(record), *_sentences(record)])
    return svg.document(stack(parts, 10, False), _title(record), description)


def _box(width: float, colour: str) -> Drawing:
    return Drawing(width, _BAR_HEIGHT, tag("rect", width=width, height=_BAR_HEIGHT, fill=colour))


def _bar(tally: Record) -> Drawing:
    bar = row(_box(_BAR_WIDTH * tally[key] / tally["games"], _COLOURS[key]) for key in _COLUMNS)
    low, high, score = (_BAR_WIDTH * each for each in (*tally["interval"], tally["score"]))
    y = _BAR_HEIGHT + 4
    line = svg.path("M", low, y, "H", high, "M", score, y - 3, "v", 6, stroke=INK, stroke_width=1.5)
    return Drawing(_BAR_WIDTH, _BAR_HEIGHT + 8, bar.markup + line)
