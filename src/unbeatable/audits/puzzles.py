"""This module finds the puzzles that measure how far a bot sees ahead.

Puzzles come from seeded games, and the solver labels them with searches that only a depth limits.
So every bot gets the same puzzles, on any machine.
"""

from collections.abc import Iterator
from itertools import count, islice
from random import Random
from threading import Event, Lock
from typing import Any

from unbeatable.audits.ladder import TABLE_MEGABYTES, horizon_of
from unbeatable.audits.limits import LONGEST_GAME
from unbeatable.audits.matches import engine_player, play_game
from unbeatable.engine.budget import SearchLimits
from unbeatable.engine.game import Game, Player
from unbeatable.engine.puzzle import Puzzle, as_a_puzzle
from unbeatable.engine.solver import Solver
from unbeatable.system.process import CancelledError

DEEPEST = 8
"""No puzzle needs more plies than this."""

_PUZZLES = 24
"""Each depth has up to this many puzzles, in which at most half the plausible moves are right."""

_PUZZLES_OF_ONE_PLY = 96
"""There are more of these, since a test for a win that lacks one direction fails only a few."""

_FEWEST = 8
"""A depth with fewer puzzles than this is not tested, since a bot might pass it by luck."""

_MOST_GAMES = 400
_LAST_PLIES = 16
"""Puzzles are sought among this many of the last positions of each game."""


class Puzzles:
    """These are one game's puzzles, which are found when first needed. Threads may share them."""

    def __init__(self, start: Game[Any], sides: list[Player], cancelled: Event) -> None:
        self._start, self._sides, self._cancelled = start, sides, cancelled
        self._solver, self._lock = Solver(memory=4 * TABLE_MEGABYTES, threads=1), Lock()
        self._games: list[list[Game[Any]]] = []
        self._by_depth: dict[int, list[Puzzle]] = {}

    def by_depth(self) -> Iterator[list[Puzzle]]:
        """Yield the puzzles of one ply, then of two, and so on for as long as there are enough.

        A game with margins has none, since its end is never the only thing to look ahead for.
        """
        for plies in range(1, min(DEEPEST, horizon_of(self._start) - 1) + 1):
            with self._lock:
                if plies not in self._by_depth:
                    self._by_depth[plies] = self._find(plies) if self._start.max_score == 1 else []
            if len(self._by_depth[plies]) < _FEWEST:
                return
            yield self._by_depth[plies]

    def _find(self, plies: int) -> list[Puzzle]:
        """Take at most one puzzle from each game, and as many for one side as for the other."""
        found: dict[Game[Any], Puzzle] = {}
        most = _PUZZLES_OF_ONE_PLY if plies == 1 else _PUZZLES
        room = dict.fromkeys(self._sides, most // len(self._sides))
        horizon = horizon_of(self._start)
        for positions in islice(self._endings(), _MOST_GAMES):
            wanted = (p for p in positions if room.get(Player(p.turn)) and p not in found)
            labelled = (as_a_puzzle(self._solver, p, plies, horizon) for p in wanted)
            if puzzle := next(filter(None, labelled), None):
                found[puzzle.position] = puzzle
                room[Player(puzzle.position.turn)] -= 1
            if not any(room.values()):
                break
        return list(found.values())

    def _endings(self) -> Iterator[list[Game[Any]]]:
        """Yield the last positions of one game after another, between players who see one ply."""
        players = [engine_player("easy", self._solver, SearchLimits(None, None))] * 2
        for number in count():
            if self._cancelled.is_set():
                raise CancelledError
            if number == len(self._games):
                random = Random(f"puzzles {number}")
                match = play_game(self._start, players, random, LONGEST_GAME).match
                last = match.positions[-1 - _LAST_PLIES : -1]
                self._games.append(random.sample(last, len(last)))
            yield self._games[number]
