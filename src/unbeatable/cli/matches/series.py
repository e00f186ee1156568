"""Plays the games of a match, on as many cores as it is given.

Games go in pairs, which have one opening and swap the sides. The pairs are dealt into a fixed
number of hands, each with fresh players, so a seed gives the same games on any number of cores.
"""

import pickle
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, wait
from functools import cache
from random import Random
from typing import Any, NamedTuple

from unbeatable.audits.bot import NoBotError
from unbeatable.cli.matches.players import Chooser, Terms, is_a_bot, player
from unbeatable.engine.blame import blaming_the_game
from unbeatable.engine.chance import awaits_throw, thrown
from unbeatable.engine.errors import InputError
from unbeatable.engine.match import Match
from unbeatable.engine.rank import sign_of
from unbeatable.engine.result import Result
from unbeatable.engine.solver import solver_for_play
from unbeatable.games.registry import load_game
from unbeatable.proofs.jobs import process_pool

MAX_GAMES = 1_000_000
MAX_PLIES = 10_000
"""A game that is this long is called a draw."""
_SOLVING_SECONDS = 1.0
_HANDS, _HANDS_WITH_A_BOT = 32, 8

_load_once = cache(load_game)


class Played(NamedTuple):
    """One game."""

    first: int
    """Which player moved first: 0 for A, and 1 for B."""
    score: int
    """1, 0 or -1, for that player."""
    plies: int
    first_move: str
    forfeit: str = ""
    """Why the loser forfeited it, if it did."""


def quickly_solved(terms: Terms) -> Result[Any] | None:
    """Return the value of the match's start, if it is proved within a moment."""
    result = solver_for_play(terms.memory, 1, terms.book).solve(terms.start, time=_SOLVING_SECONDS)
    return result if result.exact else None


def play_series(
    terms: Terms, games: int, processes: int, on_progress: Callable[[int], None]
) -> list[Played]:
    if not 1 <= games <= MAX_GAMES:
        raise InputError(f"--games must be from 1 to {MAX_GAMES:,}, not {games:,}")
    most = _HANDS_WITH_A_BOT if any(map(is_a_bot, terms.players)) else _HANDS
    count = min(most, (games + 1) // 2)
    hands: list[list[int]] = [[] for _ in range(count)]
    for number in range(games):
        hands[number // 2 % count].append(number)
    try:
        sent = pickle.dumps(terms)
    except (pickle.PicklingError, AttributeError, TypeError):  # Its class is inside a function.
        processes = 1
    if processes == 1 or count == 1:
        played: list[Played] = []
        for hand in hands:
            played += _play_hand(terms, hand)
            on_progress(len(played))
        return played

    pool = process_pool(processes)
    try:
        jobs = pending = [pool.submit(_play_sent_hand, terms.game, sent, hand) for hand in hands]
        while pending := list(wait(pending, 0.1, FIRST_COMPLETED).not_done):
            on_progress(sum(len(job.result()) for job in jobs if job.done()))
        return [game for job in jobs for game in job.result()]
    except BrokenExecutor:
        raise InputError("a process of the match was killed; set a lower --memory") from None
    finally:
        pool.shutdown(kill_workers=True)


def _play_sent_hand(game: str, terms: bytes, numbers: list[int]) -> list[Played]:
    _load_once(game)  # The terms name the class of its positions.
    return _play_hand(pickle.loads(terms), numbers)


def _play_hand(terms: Terms, numbers: list[int]) -> list[Played]:
    seed = terms.seed + numbers[0]
    try:
        with (
            blaming_the_game(),
            player(terms.players[0], terms, seed) as a,
            player(terms.players[1], terms, seed + 1) as b,
        ):
            return [_play_game(terms, number, (a, b)) for number in numbers]
    except NoBotError as error:
        raise InputError(f"a bot can't be loaded: {error}") from None


def _play_game(terms: Terms, number: int, players: Sequence[Chooser]) -> Played:
    match, first, random = Match(terms.start), number % 2, Random(f"{terms.seed} game {number}")
    openings, mover, labels = Random(f"{terms.seed} pair {number // 2}"), 0, list[str]()
    while match.outcome() is None and len(labels) < MAX_PLIES:
        position = match.position
        if awaits_throw(position):
            match.play(thrown(position, random))
            continue
        mover = mover or position.turn
        if len(labels) < terms.opening:
            move = _opening_move(match, not labels, terms.seed, number // 2, openings)
        else:
            try:
                move = players[first if position.turn == mover else 1 - first](match, random)
            except NoBotError as error:
                score, cause = -position.turn * mover, error.fault.message
                return Played(first, score, len(labels), next(iter(labels), ""), cause)
        labels.append(position.label(move))
        match.play(move)
    score = sign_of(match.outcome() or 0) * (mover or terms.start.turn)
    return Played(first, int(score), len(labels), next(iter(labels), ""))


def _opening_move(match: Match[Any], is_first: bool, seed: int, pair: int, random: Random) -> Any:
    """A move at random. The first moves take turns, so that each is tried equally often."""
    moves = list(match.position.moves())
    if not is_first:
        return random.choice(moves)
    return Random(seed).sample(moves, len(moves))[pair % len(moves)]
