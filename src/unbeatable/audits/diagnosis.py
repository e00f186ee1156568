"""Likely causes of a bot's mistakes. One is offered only if it explains every move seen."""

from collections.abc import Iterator, Mapping
from math import log
from typing import Any

from unbeatable.audits.asking import Answer
from unbeatable.audits.faulty.model import Model, Places
from unbeatable.audits.faulty.usual import FIRST_FREE, best_moves, models
from unbeatable.audits.findings import NO_DEPTH, Cause, Side
from unbeatable.audits.values import Values
from unbeatable.core.game import Game, Player

_FEWEST_CHOICES = 5
_MOST_POSITIONS = 5_000
_LEAST_SHARE = 0.1


def causes(
    start: Game[Any],
    answers: Mapping[Game[Any], Answer],
    sides: Mapping[Player, Side],
    values: Values,
) -> Iterator[Cause]:
    changed = [
        (position, each.left_behind) for position, each in answers.items() if each.left_behind
    ]
    if changed:
        position, board = changed[0]
        yield Cause(
            "changes its input",
            f"In {len(changed):,} of {len(answers):,} positions it changed the board that it was "
            f"given, as well as returning a move. It left {position} as {board}.",
            "Undo each trial move, or make it on a copy. To copy a grid, copy each row.",
        )
    seen = {position: set(each.moves) for position, each in answers.items() if each.moves}
    if any(side.mistake or side.missed_wins for side in sides.values()):
        # A search that never undoes its moves fills the board, and then scores them all alike.
        fits = _best_fit(start, seen, values)
        yield from (cause for cause in fits if not (changed and cause.name == FIRST_FREE))
    elif (slow := sum(side.slow_wins for side in sides.values())) and _is_sound(sides):
        yield Cause(
            NO_DEPTH,
            f"Each of its moves in {len(seen):,} positions keeps the outcome, but in {slow:,} it "
            "passes over a quicker win.",
            "If all wins score alike, score a win as 10 less the depth, and a loss as the depth "
            "less 10. Do that in the search itself, not in a function that must give 1, 0 or -1.",
        )


def _is_sound(sides: Mapping[Player, Side]) -> bool:
    return not any(side.shortest_loss for side in sides.values())


def _best_fit(
    start: Game[Any], seen: Mapping[Game[Any], Places], values: Values
) -> Iterator[Cause]:
    """Of the faulty solvers that might make all these moves, the one that allows fewest others."""
    counts = {position: len(list(position.moves())) for position in seen}
    # Positions near the end are quick to search, and soon rule most of them out.
    choices = sorted((each for each in seen if counts[each] > 1), key=counts.__getitem__)
    if not _FEWEST_CHOICES <= len(choices) <= _MOST_POSITIONS:
        return

    def looseness(model: Model) -> float | None:
        total = 0.0
        for position in choices:
            allowed = model.moves(position)
            if not seen[position] <= allowed:
                return None
            total += log(len(allowed))
        return total if is_typical(model) else None

    def is_typical(model: Model) -> bool:
        """A bot that avoids nearly all the mistakes that a solver may make is not that solver."""
        chances = mistakes = 0
        for position in choices:
            better = model.better(position) if model.better else best_moves(values, position)
            if not model.moves(position) <= better:
                chances += 1
                if model.is_random and len(seen[position]) == 1:
                    return False
            mistakes += not seen[position] <= better
        return mistakes >= max(1, chances * _LEAST_SHARE)

    fits = [(fit, m) for m in models(start, values) if (fit := looseness(m)) is not None]
    if fits:
        _, model = min(fits, key=lambda fit: (not fit[1].is_random, round(fit[0], 6)))
        yield Cause(
            model.name,
            f"Its moves in all {len(seen):,} positions are consistent with {model.solver}.",
            model.advice,
        )
