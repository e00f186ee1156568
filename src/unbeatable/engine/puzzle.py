"""A puzzle is a position in which a player must see a given number of plies ahead to be right."""

from collections.abc import Iterable
from functools import partial
from typing import Any, NamedTuple

from unbeatable.engine.budget import SearchLimits
from unbeatable.engine.game import Game
from unbeatable.engine.proof import Proof
from unbeatable.engine.rank import rank
from unbeatable.engine.search.bounds import MoveBounds
from unbeatable.engine.solver import Solver, prove


class Puzzle(NamedTuple):
    position: Game[Any]
    plies: int
    """The win or the loss comes after this many plies, of which the player's move is the first."""
    is_a_win: bool
    """This is true if the player must win, and false if it must avoid a loss."""
    best: list[Any]
    """These moves win in `plies`, or else they do not lose as far as the solver has looked."""
    right: list[Any]
    """These moves also count: a slower win, or a loss that lies further off than `plies`."""


def as_a_puzzle(solver: Solver, position: Game[Any], plies: int, horizon: int) -> Puzzle | None:
    """Return a position as a puzzle of just this many plies, if it is one.

    A deeper search than the puzzle needs must not count against a player. So any win within the
    horizon is right, and a loss is avoidable only if some move holds out to the horizon.
    """
    label = partial(_puzzle_in, plies=plies, horizon=horizon)
    return prove(solver, position, SearchLimits(None, None), label)


def _puzzle_in(proof: Proof[Any], plies: int, horizon: int) -> Puzzle | None:
    prover, bounds, budget = proof.prover, proof.bounds, proof.budget
    if prover.max_score > 1 or (plies > 1 and prover.reaches(bounds, rank(1, plies - 1), budget)):
        return None
    is_a_win = prover.reaches(bounds, rank(1, plies), budget)
    if not is_a_win and not prover.reaches(bounds, rank(-1, plies + 1), budget):
        return None

    def reaching(options: Iterable[MoveBounds[Any]], target: int) -> list[MoveBounds[Any]]:
        return [each for each in options if prover.move_reaches(each, target, budget)]

    plausible = reaching(bounds.after(proof.position.moves()), rank(-1, plies))
    best = right = reaching(plausible, rank(1, plies) if is_a_win else rank(-1, plies + 1))
    if len(best) > len(plausible) / 2:
        return None
    if is_a_win:
        right = reaching(plausible, rank(1, horizon))
    else:
        best = reaching(right, rank(-1, horizon + 1))
    if not best or len(right) > len(plausible) / 2:
        return None
    moves = ([each.move for each in options] for options in (best, right))
    return Puzzle(proof.position, plies, is_a_win, *moves)
