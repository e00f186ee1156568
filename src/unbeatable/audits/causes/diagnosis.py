"""This module names the likely causes of a bot's mistakes.

A faulty player is offered as a cause only if that player might make every move that was seen.
"""

from collections.abc import Iterator, Mapping
from functools import partial
from math import log
from typing import Any

from unbeatable.audits.causes.faulty import (
    WRONG_SIDE,
    Model,
    Moves,
    any_move,
    tictactoe_models,
    tictactoe_wrong_sided,
    top,
)
from unbeatable.audits.findings import NO_DEPTH, Cause, Side
from unbeatable.audits.sampling import Answer
from unbeatable.audits.values import Values
from unbeatable.engine.game import Game, Player
from unbeatable.engine.result import SIGNS
from unbeatable.engine.words import in_plies
from unbeatable.games.grid import KEYPAD, Grid
from unbeatable.games.mnk import MNK, TicTacToe

_FEWEST_POSITIONS = 5
"""No model is tried unless the bot had a choice of moves in this many positions."""

_MOST_POSITIONS = 5_000
"""With more such positions than this, the models would take too long to try."""

_LEAST_SHARE = 0.1
"""A bot fits a model only if it makes this share of the mistakes that the model may make."""

_MOST_PLIES = 12
"""Depth limits are modelled up to this many plies."""

_RULES = {
    1: (
        "a player who takes a win in one move, and sees nothing after 1 ply",
        "When it has no win, make it check whether its opponent can win next, and stop that.",
    ),
    2: (
        "a player who takes a win or else blocks one, and sees nothing after 2 plies",
        "Winning and blocking are not enough. It must look further ahead, for example to see a "
        "move that makes two threats at once.",
    ),
}
"""Plain rules can look this many plies ahead. Each entry describes such a player, with advice."""

FIRST_FREE, BLIND = "takes the first free cell", "pays no heed to the position"


def causes(
    start: Game[Any],
    answers: Mapping[Game[Any], Answer],
    sides: Mapping[Player, Side],
    values: Values,
    searches: bool | None = None,
) -> Iterator[Cause]:
    """Yield the likely causes of what an audit found.

    `searches` says whether the bot has a recursive search, and is None if that is unknown. A bot
    without one gets no cause that speaks of a search. If it is unknown, a model that needs no
    search is preferred to any model that does.
    """
    changed = [
        (position, each.left_behind) for position, each in answers.items() if each.left_behind
    ]
    if changed:
        position, board = changed[0]
        yield Cause(
            "changes its input",
            f"In {len(changed):,} of {len(answers):,} positions it changed the board that it was "
            f"given, as well as returning a move. It left {position} as {board}.",
            "Take back each trial move once it has been judged, in every branch and before any "
            "return or break. Or make each one on a new copy of the board, with its rows copied "
            "too. If the only change is the chosen move, and the game relies on that, leave it.",
        )
    seen = {position: set(each.moves) for position, each in answers.items() if each.moves}
    slow = sum(side.slow_wins for side in sides.values())
    if any(side.mistake or side.missed_wins for side in sides.values()):
        # A search that never undoes its moves fills the board, and then scores them all alike.
        fits = _best_fit(start, seen, values, searches)
        yield from (cause for cause in fits if not (changed and cause.name == FIRST_FREE))
    elif slow and searches is not False and not any(side.shortest_loss for side in sides.values()):
        yield Cause(
            NO_DEPTH,
            f"Each of its moves in {len(seen):,} positions keeps the outcome, but in {slow:,} it "
            "passes over a quicker win.",
            "If all wins score alike, score a win as 10 less the depth, and a loss as the depth "
            "less 10. Do that in the search itself, not in a function that must give 1, 0 or -1.",
        )


def _best_fit(
    start: Game[Any], seen: Mapping[Game[Any], set[int]], values: Values, searches: bool | None
) -> Iterator[Cause]:
    """Yield the cause whose model allows all the moves that were seen, and the fewest others."""
    counts = {position: len(list(position.moves())) for position in seen}
    # Positions near the end go first. They are quick to search, and rule most models out.
    choices = sorted((each for each in seen if counts[each] > 1), key=counts.__getitem__)
    if not _FEWEST_POSITIONS <= len(choices) <= _MOST_POSITIONS:
        return

    def fits(model: Model) -> bool:
        return all(seen[each] <= model.moves(each) for each in choices) and is_typical(model)

    def is_typical(model: Model) -> bool:
        """Say whether the bot makes enough of the mistakes that the model may make."""
        chances = mistakes = 0
        for position in choices:
            better = model.better(position) if model.better else values.best_moves(position)
            if not model.moves(position) <= better:
                chances += 1
                if model.is_random and len(seen[position]) == 1:
                    return False
            mistakes += not seen[position] <= better
        return mistakes >= max(1, chances * _LEAST_SHARE)

    def rank(model: Model) -> tuple[bool, float]:
        looseness = sum(log(len(model.moves(position))) for position in choices)
        return not model.is_random, round(looseness, 6)

    models = list(_models(start, values, bool(searches)))
    found = [each for each in models if (searches or not each.needs_a_search) and fits(each)]
    if not found and searches is None:
        found = [each for each in models if each.needs_a_search and fits(each)]
    if best := min(found, key=rank, default=None):
        evidence = f"Its moves in all {len(seen):,} positions are consistent with {best.player}."
        yield Cause(best.name, evidence, best.advice)


def _models(start: Game[Any], values: Values, has_searched: bool) -> Iterator[Model]:
    """Yield every model for a game.

    Some faults can occur with a search or without one. Their words speak of a search only if the
    bot was seen to have one.
    """
    is_tictactoe = type(start) is TicTacToe
    yield Model(
        "plays at random",
        "a random player",
        "Check that a random choice does not take the place of the search's result."
        if has_searched
        else "Make it take a win, and block a loss, before it falls back on a random move.",
        any_move,
        is_random=True,
        needs_a_search=has_searched,
    )
    yield Model(
        "opens at random",
        "a solver that makes its first move at random",
        "Search for the first move too: not every opening is safe.",
        partial(_any_opening, start, values),
        is_random=True,
        needs_a_search=False,
    )
    yield from _blind(start, has_searched)
    yield from _wrong_sided(start, values, is_tictactoe)
    for plies in range(1, _MOST_PLIES + 1):
        model = Model(
            f"looks only {in_plies(plies)} ahead",
            f"a search that stops after {in_plies(plies)}",
            "Look for a depth limit, a return that comes early, or a best score that starts at 0. "
            "If there is none, take any pruning out, and print the scores at each level.",
            partial(_short_sighted, values, plies),
            partial(_short_sighted, values, plies + 1),
        )
        if plies in _RULES and not has_searched:
            player, advice = _RULES[plies]
            model = model._replace(player=player, advice=advice, needs_a_search=False)
        yield model
    if is_tictactoe:
        yield from tictactoe_models()


def _any_opening(start: Game[Any], values: Values, position: Game[Any]) -> set[int]:
    replies = (child for child in values.children(start) if child.turn != start.turn)
    return any_move(position) if position in (start, *replies) else values.best_moves(position)


def _blind(start: Game[Any], has_searched: bool) -> Iterator[Model]:
    """Yield the players who take the first legal move in some fixed order."""
    advice = (
        "All its moves probably get the same score."
        if has_searched
        else "Check that it compares its moves before it picks one."
    )
    model = partial(Model, needs_a_search=has_searched)
    if not isinstance(start, MNK):
        yield model(BLIND, "a player who takes the first legal move", advice, lambda _: {0})
        yield model(
            BLIND, "a player who takes the last legal move", advice, lambda p: {max(any_move(p))}
        )
        return
    grid = Grid(start.cols, start.rows)
    cells = list(range(grid.size))
    orders = [cells, cells[::-1]]
    if grid.numbered:
        orders.append([KEYPAD.index(key) for key in sorted(KEYPAD)])

    def first_free(order: list[int], position: Game[Any]) -> set[int]:
        free = list(position.moves())
        return {free.index(min(free, key=order.index))}

    for order in orders:
        yield model(
            FIRST_FREE,
            f"a player who takes the first free cell from {start.notation(order[0])} on",
            f"{advice} If the bot is a function, it may not know the marks that it is given, so "
            "check the board as it was passed (--marks sets them).",
            partial(first_free, order),
        )


def _wrong_sided(start: Game[Any], values: Values, is_tictactoe: bool) -> Iterator[Model]:
    """Yield the solvers that confuse the sides or the turns, on both sides or only on one."""

    def worst(position: Game[Any]) -> set[int]:
        return top([-SIGNS[value.outcome] for value in values.of_moves(position)])

    ways: list[tuple[str, str, Moves]] = [(WRONG_SIDE, "picks the worst of its moves", worst)]
    if is_tictactoe:
        ways += tictactoe_wrong_sided()

    def only_as(side: Player, moves: Moves, position: Game[Any]) -> set[int]:
        return moves(position) if position.turn == side else values.best_moves(position)

    advice = (
        "Check whose turn the search starts with, that the turn changes at each level, and which "
        "side takes the highest score."
    )
    for name, fault, moves in ways:
        yield Model(name, f"a solver that {fault}", advice, moves)
        for side in Player:
            solver = f"a solver that, as {start.player_name(side)}, {fault}"
            yield Model(name, solver, advice, partial(only_as, side, moves))


def _short_sighted(values: Values, plies: int, position: Game[Any]) -> set[int]:
    """Return the moves that seem best if every game that lasts over `plies` is taken for a draw."""
    return top(
        [
            SIGNS[value.outcome] if value.plies and value.plies <= plies else 0
            for value in values.of_moves(position)
        ]
    )
