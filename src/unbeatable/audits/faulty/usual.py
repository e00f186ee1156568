"""The faults that a solver may have in any game."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from unbeatable.audits.faulty import tictactoe
from unbeatable.audits.faulty.model import WRONG_SIDE, Model, Moves, Places, any_move, top
from unbeatable.audits.values import Values, Worth
from unbeatable.core.game import Game, Player
from unbeatable.core.words import in_plies
from unbeatable.games.grid import KEYPAD
from unbeatable.games.mnk import MNK, TicTacToe

FIRST_FREE, BLIND = "takes the first free cell", "pays no heed to the position"

_DEEPEST = 12


def best_moves(values: Values, position: Game[Any]) -> Places:
    """By the outcome alone."""
    return top([worth.sign for worth in values.of_moves(position)])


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
        yield from tictactoe.models()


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
            "It may not recognise the marks that it is given, so check the board as it was passed "
            "(--marks sets them). If that is right, all its moves probably get the same score.",
            partial(first_free, order),
        )


def _wrong_sided(start: Game[Any], values: Values, is_tictactoe: bool) -> Iterator[Model]:
    def worst(position: Game[Any]) -> Places:
        return top([-worth.sign for worth in values.of_moves(position)])

    ways: list[tuple[str, str, Moves]] = [(WRONG_SIDE, "picks the worst of its moves", worst)]
    if is_tictactoe:
        ways += tictactoe.wrong_sided()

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
    def seen(worth: Worth) -> int:
        return worth.sign if worth.plies and worth.plies <= plies else 0

    return top([seen(worth) for worth in values.of_moves(position)])
