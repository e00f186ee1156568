"""Likely causes of a bot's mistakes. One is offered only if it explains every move seen."""

from collections.abc import Iterator, Mapping
from functools import partial
from math import log
from typing import Any

from unbeatable.audits.causes.faulty import (
    WRONG_SIDE,
    Model,
    Moves,
    Places,
    any_move,
    tictactoe_models,
    tictactoe_wrong_sided,
    top,
)
from unbeatable.audits.findings import NO_DEPTH, Cause, Side
from unbeatable.audits.sampling import Answer
from unbeatable.audits.values import Values
from unbeatable.engine.game import Game, Player
from unbeatable.engine.result import SIGNS, Value
from unbeatable.engine.words import in_plies
from unbeatable.games.grid import KEYPAD
from unbeatable.games.mnk import MNK, TicTacToe

_FEWEST_CHOICES = 5
_MOST_POSITIONS = 5_000
_LEAST_SHARE = 0.1

FIRST_FREE, BLIND = "takes the first free cell", "pays no heed to the position"

_DEEPEST = 12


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


def best_moves(values: Values, position: Game[Any]) -> Places:
    """By the outcome alone."""
    return top([SIGNS[value.outcome] for value in values.of_moves(position)])


def models(start: Game[Any], values: Values) -> Iterator[Model]:
    is_tictactoe = type(start) is TicTacToe
    advice = "If it is meant to search, a random choice sometimes takes the place of the search."
    yield Model("plays at random", "a random player", advice, any_move, is_random=True)
    yield Model(
        "opens at random",
        "a solver that makes its first move at random",
        "Search for the first move too: not every opening is safe.",
        partial(_any_opening, start, values),
        is_random=True,
    )
    yield from _blind(start)
    yield from _wrong_sided(start, values, is_tictactoe)
    for plies in range(1, _DEEPEST + 1):
        yield Model(
            f"looks only {in_plies(plies)} ahead",
            f"a search that stops after {in_plies(plies)}",
            "Look for a depth limit, a return that comes early, or a best score that starts at 0. "
            "If there is none, take any pruning out, and print the scores at each level.",
            partial(_short_sighted, values, plies),
            partial(_short_sighted, values, plies + 1),
        )
    if is_tictactoe:
        yield from tictactoe_models()


def _any_opening(start: Game[Any], values: Values, position: Game[Any]) -> Places:
    replies = (child for child, _ in values.children(start) if child.turn != start.turn)
    return any_move(position) if position in (start, *replies) else best_moves(values, position)


def _blind(start: Game[Any]) -> Iterator[Model]:
    advice = "All its moves may get the same score, or it may not search at all."
    if not isinstance(start, MNK):
        yield Model(BLIND, "a player who takes the first legal move", advice, lambda _: {0})
        yield Model(
            BLIND, "a player who takes the last legal move", advice, lambda p: {max(any_move(p))}
        )
        return
    cells = list(range(start._grid.size))
    orders = [cells, cells[::-1]]
    if start._grid.numbered:
        orders.append([KEYPAD.index(key) for key in sorted(KEYPAD)])

    def first_free(order: list[int], position: Game[Any]) -> Places:
        free = list(position.moves())
        return {free.index(min(free, key=order.index))}

    for order in orders:
        yield Model(
            FIRST_FREE,
            f"a player who takes the first free cell from {start.notation(order[0])} on",
            "All its moves probably get the same score. If it is a function, it may not know the "
            "marks that it is given, so check the board as it was passed (--marks sets them).",
            partial(first_free, order),
        )


def _wrong_sided(start: Game[Any], values: Values, is_tictactoe: bool) -> Iterator[Model]:
    def worst(position: Game[Any]) -> Places:
        return top([-SIGNS[value.outcome] for value in values.of_moves(position)])

    ways: list[tuple[str, str, Moves]] = [(WRONG_SIDE, "picks the worst of its moves", worst)]
    if is_tictactoe:
        ways += tictactoe_wrong_sided()

    def only_as(side: Player, moves: Moves, position: Game[Any]) -> Places:
        return moves(position) if position.turn == side else best_moves(values, position)

    advice = (
        "Check whose turn the search starts with, that the turn changes at each level, and which "
        "side takes the highest score."
    )
    for name, fault, moves in ways:
        yield Model(name, f"a solver that {fault}", advice, moves)
        for side in Player:
            solver = f"a solver that, as {start.player_name(side)}, {fault}"
            yield Model(name, solver, advice, partial(only_as, side, moves))


def _short_sighted(values: Values, plies: int, position: Game[Any]) -> Places:
    def seen(value: Value) -> int:
        return SIGNS[value.outcome] if value.plies and value.plies <= plies else 0

    return top([seen(value) for value in values.of_moves(position)])
