"""This module plays the games of a match, on as many cores as it is given.

Games go in pairs, which share an opening and swap the sides. The pairs are dealt into a fixed
number of batches, each with fresh players, so a seed gives the same games on any number of cores.
"""

import pickle
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import closing
from functools import cache, partial
from random import Random
from typing import Any, NamedTuple

from unbeatable.audits.findings import NoBotError
from unbeatable.audits.matches import Chooser, Ending, play_game, random_player
from unbeatable.cli.matches.players import Terms, is_a_bot, player
from unbeatable.engine.blame import blaming_the_game
from unbeatable.engine.chance import awaits_throw
from unbeatable.engine.errors import InputError
from unbeatable.engine.match import Match
from unbeatable.engine.result import Result
from unbeatable.engine.solver import solver_for_play
from unbeatable.games.registry import load_game
from unbeatable.system.parallel import ordered_map, process_pool

MAX_GAMES = 1_000_000
MAX_PLIES = 10_000
"""A game that reaches this many plies is counted as a draw."""

_SOLVING_SECONDS = 1.0
_BATCHES = 32
_BATCHES_WITH_A_BOT = 8
"""Each batch starts its bots afresh, which is slow, so a match with a bot has fewer batches."""

_load_once = cache(load_game)


class Played(NamedTuple):
    """This records how one game of a match went."""

    first: int
    """This is 0 if player A moved first, and 1 if player B did."""
    score: int
    """This is 1 if the player who moved first won, 0 for a draw, and -1 if that player lost."""
    plies: int
    first_move: str
    forfeit: str = ""
    """This says why the loser forfeited the game, and is empty if nobody did."""


def quickly_solved(terms: Terms) -> Result[Any] | None:
    """Return the result for the match's starting position, or None if it is not proved quickly."""
    result = solver_for_play(terms.memory, 1, terms.book).solve(terms.start, time=_SOLVING_SECONDS)
    return result if result.exact else None


def play_series(
    terms: Terms, games: int, processes: int, on_progress: Callable[[int], None]
) -> list[Played]:
    """Play this many games, and call `on_progress` now and then with the number that are done."""
    if not 1 <= games <= MAX_GAMES:
        raise InputError(f"--games must be from 1 to {MAX_GAMES:,}, not {games:,}")
    most = _BATCHES_WITH_A_BOT if any(map(is_a_bot, terms.players)) else _BATCHES
    batches: list[list[int]] = [[] for _ in range(min(most, (games + 1) // 2))]
    for number in range(games):
        batches[number // 2 % len(batches)].append(number)

    played: list[Played] = []
    results: Generator[list[Played], None, None]
    if processes > 1 and len(batches) > 1 and (sent := _pickled(terms)):
        work, pool = partial(_play_sent_batch, terms.game, sent), process_pool(processes)
        results = ordered_map(work, batches, pool, lambda _: on_progress(len(played)))
    else:
        results = (_play_batch(terms, batch) for batch in batches)
    try:
        with closing(results):
            for result in results:
                played += result
                on_progress(len(played))
    except BrokenExecutor:
        raise InputError("a process of the match was killed; set a lower --memory") from None
    return played


def _pickled(terms: Terms) -> bytes | None:
    """Return the terms as bytes, or None if the game's class is defined inside a function."""
    try:
        return pickle.dumps(terms)
    except (pickle.PicklingError, AttributeError, TypeError):
        return None


def _play_sent_batch(game: str, terms: bytes, numbers: list[int]) -> list[Played]:
    """Play a batch in a worker process, which must first load the game that the terms refer to."""
    _load_once(game)
    return _play_batch(pickle.loads(terms), numbers)


def _play_batch(terms: Terms, numbers: list[int]) -> list[Played]:
    """Play the games with these numbers, between a fresh pair of players."""
    seed = terms.seed + numbers[0]
    try:
        with (
            blaming_the_game(),
            player(terms.players[0], terms, seed) as a,
            player(terms.players[1], terms, seed + 1) as b,
        ):
            return [_played(terms, number, (a, b)) for number in numbers]
    except NoBotError as error:
        raise InputError(f"a bot can't be loaded: {error}") from None


def _played(terms: Terms, number: int, players: Sequence[Chooser]) -> Played:
    ending = numbered_game(terms, number, players)
    turns = [
        (position, move) for position, move in ending.match.turns() if not awaits_throw(position)
    ]
    first_move = turns[0][0].label(turns[0][1]) if turns else ""
    forfeit = ending.forfeit.message if ending.forfeit else ""
    return Played(number % 2, ending.score, len(turns), first_move, forfeit)


def numbered_game(terms: Terms, number: int, players: Sequence[Chooser]) -> Ending:
    """Play the game with this number, in which player A moves first if the number is even.

    The two games of a pair get the same random opening. Its first move goes through the legal moves
    in rotation, so that each is tried equally often.
    """
    pair, openings = number // 2, Random(f"{terms.seed} pair {number // 2}")

    def first_move(match: Match[Any], _: Random) -> Any:
        moves = list(match.position.moves())
        return Random(terms.seed).sample(moves, len(moves))[pair % len(moves)]

    def later_move(match: Match[Any], _: Random) -> Any:
        return random_player(match, openings)

    opening = [later_move if ply else first_move for ply in range(min(terms.opening, MAX_PLIES))]
    in_order = players[::-1] if number % 2 else players
    return play_game(
        terms.start, in_order, Random(f"{terms.seed} game {number}"), MAX_PLIES, opening
    )
