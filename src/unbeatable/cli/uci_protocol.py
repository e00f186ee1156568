"""This module speaks the Universal Chess Interface (UCI), by which a GUI drives the engine."""

import re
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from math import inf
from threading import Event, Lock
from typing import Any, Generic, NamedTuple

from unbeatable.engine.budget import Budget, OutOfNodesError, OutOfTimeError, watched_by
from unbeatable.engine.errors import InputError
from unbeatable.engine.game import Game, Move, Player
from unbeatable.engine.rank import plies_to_end
from unbeatable.engine.search.deepening import Deepening
from unbeatable.engine.search.prover import Estimate
from unbeatable.engine.search.selective import Selective
from unbeatable.engine.words import quoted
from unbeatable.games.registry import load_built_in

_NUMBERED = ("wtime", "btime", "winc", "binc", "movestogo", "depth", "nodes", "mate", "movetime")
_KEYWORDS = (*_NUMBERED, "infinite", "ponder", "searchmoves")

_MOVES_TO_GO = 25
"""The time on the clock is shared among this many moves, unless the GUI says that fewer remain."""

_RESERVED_LAGS = 10
"""Enough time is kept in reserve for the lag of this many moves.

On a clock too low for that, the reserve is about three quarters of the time that is left.
"""

_MIN_SECONDS = 0.001
"""A search always gets at least this many seconds."""

_NULL_MOVE = "0000"


@dataclass(frozen=True)
class GoLimits:
    """These are the limits that a `go` command sets for one search."""

    seconds: float
    """The search stops after this many seconds. This is the hard time limit."""
    soft_seconds: float
    """No deeper search begins after this many seconds. This is the soft time limit."""
    depth: float
    nodes: int | None
    moves: list[str]
    """If `searchmoves` names any moves, they are listed here, and only they are searched."""
    infinite: bool
    """This is true if the best move must not be sent until the GUI says `stop`."""


def read_limits(words: list[str], mover: Player, lag: float) -> GoLimits:
    """Return the limits that a `go` command sets, sharing the mover's clock among its moves.

    `lag` is the number of seconds that pass between sending a move and the clock's stopping.
    """
    given: dict[str, list[str]] = {}
    values: list[str] = []
    for word in words:
        if word in _KEYWORDS:
            values = given[word] = []
        else:
            values.append(word)
    numbers = {name: read_number(name, given[name]) for name in _NUMBERED if name in given}

    seconds = soft_seconds = numbers.get("movetime", inf) / 1000
    side = "w" if mover == Player.MAX else "b"
    if f"{side}time" in numbers:
        clock = numbers[f"{side}time"] / 1000
        left = max(clock - _RESERVED_LAGS * lag, clock / 4 - lag)
        moves = min(_MOVES_TO_GO, max(1, numbers.get("movestogo") or _MOVES_TO_GO))
        share = left / moves + numbers.get(f"{side}inc", 0) / 1000 - lag
        seconds = min(seconds, 2 * share, left / 2)
        soft_seconds = min(seconds, share / 2)
    depth = min(numbers.get("depth", inf), 2 * numbers.get("mate", inf))
    nodes = numbers.get("nodes")

    infinite = "infinite" in given or "ponder" in given
    if infinite:
        seconds = soft_seconds = inf
    infinite |= seconds == depth == inf and nodes is None
    moves_named = given.get("searchmoves", [])
    return GoLimits(max(_MIN_SECONDS, seconds), soft_seconds, depth, nodes, moves_named, infinite)


def read_number(name: str, words: list[str]) -> int:
    """Return the whole number in the first word, or raise an `InputError` that mentions `name`."""
    if not words or not re.fullmatch(r"-?[0-9]{1,15}", words[0]):
        raise InputError(f"{name} needs a whole number")
    return int(words[0])


class _Search(Generic[Move]):
    """An instance runs the search for one `go` command, and can be stopped from another thread."""

    def __init__(
        self,
        position: Game[Move],
        moves: list[Move],
        estimator: Deepening[Move],
        limits: GoLimits,
        send: Callable[[str], None],
    ) -> None:
        self._position = position
        self._estimator = estimator
        self._limits = limits
        self._send = send
        self._stopped = Event()
        self._moves = moves

    def stop(self) -> None:
        self._stopped.set()

    def stop_if_endless(self) -> None:
        if self._limits.infinite:
            self.stop()

    def _watch(self, _: Budget) -> None:
        if self._stopped.is_set():
            raise OutOfTimeError

    def run(self) -> None:
        """Search the position, and send the best move to the GUI."""
        with suppress(BrokenPipeError):
            best = self._position.notation(self._deepen()) if self._moves else "(none)"
            if not self._moves:
                self._send(f"info depth 0 score {'mate' if self._position.outcome() else 'cp'} 0")
            if self._limits.infinite:
                self._stopped.wait()
            self._send(f"bestmove {best}")

    def _deepen(self) -> Move:
        """Deepen the search until a limit is reached, and return the best move.

        An `info` line is sent for each depth.
        """
        limits = self._limits
        with watched_by(self._watch):
            budget = Budget(limits.seconds)
        if limits.nodes is not None:
            budget.node_limit = limits.nodes
        forced = len(self._moves) == 1 and limits.soft_seconds < limits.seconds
        static = self._position.estimate() * self._position.turn
        best, shown = Estimate(0, static, (self._moves[0],)), None
        self._estimator.restrict_root(self._position, self._moves)
        with suppress(OutOfTimeError, OutOfNodesError):
            while True:
                for estimate in self._estimator.search(self._position, best.depth + 1, budget):
                    best = estimate
                self._report(shown := best, budget)
                deep_enough = best.is_final or best.depth >= limits.depth
                if forced or deep_enough or budget.seconds >= limits.soft_seconds:
                    break
        if best is not shown:
            self._report(best, budget)
        return best.line[0]

    def _report(self, estimate: Estimate[Move], budget: Budget) -> None:
        score = f"cp {round(100 * estimate.score)}"
        if plies := plies_to_end(estimate.score):
            moves = (plies + 1) // 2
            score = f"mate {moves if estimate.score > 0 else -moves}"
        nodes, seconds = budget.nodes, budget.seconds
        self._send(
            f"info depth {estimate.depth} score {score} nodes {nodes} nps {nodes / seconds:.0f} "
            f"time {1000 * seconds:.0f} pv {' '.join(map(self._position.notation, estimate.line))}"
        )


class _Option(NamedTuple):
    name: str
    default: int
    least: int
    most: int


_HASH = _Option("Hash", 32, 1, 4096)
_OVERHEAD = _Option("Move Overhead", 30, 0, 5000)


class UciSession:
    """A session reads a GUI's commands and answers them.

    A bad command gets an `info string` that says what is wrong, and the session goes on.
    """

    def __init__(self, version: str, write: Callable[[str], None]) -> None:
        self._version = version
        self._write = write
        self._lock = Lock()
        self._start = load_built_in("chess")
        self._position: Game[Any] | None = self._start
        self._settings = {option: option.default for option in (_HASH, _OVERHEAD)}
        self._estimator: Selective[Any] | None = None
        self._executor = ThreadPoolExecutor(1)
        """Searches run one at a time on this thread, so that commands can still be read."""
        self._searches: list[tuple[_Search[Any], Future[None]]] = []
        self._commands: dict[str, Callable[[list[str]], None]] = {
            "uci": self._introduce,
            "isready": lambda _: self._send("readyok"),
            "setoption": self._set_option,
            "ucinewgame": self._new_game,
            "position": self._set_position,
            "go": self._go,
            "stop": self._stop,
            "ponderhit": self._stop,
            "quit": self._stop,
            "debug": lambda _: None,
            "register": lambda _: None,
        }

    def run(self, lines: Iterable[str]) -> None:
        """Answer each command. If the input ends, let the searches that have a limit finish."""
        with self._executor:
            try:
                self._read_commands(lines)
                self._end(_Search.stop_if_endless)
            finally:
                self._end(_Search.stop)

    def _read_commands(self, lines: Iterable[str]) -> None:
        for words in filter(None, map(str.split, lines)):
            # The protocol asks that unknown words before a command be passed over.
            at = next((at for at, word in enumerate(words) if word in self._commands), None)
            try:
                if at is None:
                    raise InputError(f"there is no command {quoted(words[0])}")
                self._commands[words[at]](words[at + 1 :])
            except InputError as error:
                self._send_error(error)
            if at is not None and words[at] == "quit":
                return

    def _send(self, line: str) -> None:
        with self._lock:
            self._write(line)

    def _send_error(self, error: InputError) -> None:
        self._send(f"info string error: {error}")

    def _introduce(self, _: list[str]) -> None:
        self._send(f"id name Unbeatable {self._version}")
        self._send("id author the Unbeatable project")
        for name, default, least, most in self._settings:
            self._send(f"option name {name} type spin default {default} min {least} max {most}")
        self._send("uciok")

    def _set_option(self, words: list[str]) -> None:
        name, _, value = " ".join(words).lower().removeprefix("name ").partition(" value ")
        option = next((each for each in self._settings if each.name.lower() == name), None)
        if option is None:
            raise InputError(f"there is no option {quoted(name)}")
        number = read_number(option.name, value.split())
        if not option.least <= number <= option.most:
            raise InputError(f"{option.name} must be from {option.least} to {option.most}")
        self._settings[option] = number
        if option is _HASH:
            self._estimator = None

    def _new_game(self, _: list[str]) -> None:
        self._position, self._estimator = self._start, None

    def _set_position(self, words: list[str]) -> None:
        self._position = None
        board, _, moves = " ".join(words).partition("moves")
        position = self._start.read_position(board)
        # `Game.after` would refuse to play on past a draw, but in a GUI the game goes on until
        # someone claims the draw.
        for text in moves.split():
            position = _after(position, text)
        self._position = position

    def _go(self, words: list[str]) -> None:
        self._searches = [each for each in self._searches if not each[1].done()]
        for search, _ in self._searches:
            search.stop_if_endless()
        try:
            if self._position is None:
                raise InputError("there is no position to search")
            limits = read_limits(words, self._position.turn, self._settings[_OVERHEAD] / 1000)
            memory = self._settings[_HASH] * 1_000_000
            self._estimator = self._estimator or Selective(self._start, 1, memory)
            moves = self._legal(limits.moves, self._position) or list(self._position.candidates())
            search = _Search(self._position, moves, self._estimator, limits, self._send)
            self._searches.append((search, self._executor.submit(search.run)))
        except InputError as error:
            self._send_error(error)
            self._executor.submit(self._send, "bestmove (none)")

    def _legal(self, names: list[str], position: Game[Any]) -> list[Any]:
        """Return the named moves that are legal, and send an error for each of the others."""
        moves = []
        for name in names:
            try:
                moves.append(position.read_move(name))
            except InputError as error:
                self._send_error(error)
        return moves

    def _stop(self, _: list[str]) -> None:
        self._end(_Search.stop)

    def _end(self, stop: Callable[[_Search[Any]], None]) -> None:
        """Call `stop` on each search, and wait until all have ended."""
        for search, _ in self._searches:
            stop(search)
        self._executor.submit(lambda: None).result()
        for _, job in self._searches:
            job.result()


def _after(position: Game[Any], move: str) -> Game[Any]:
    """Return the position after a move in UCI notation, which may be the null move."""
    if move == _NULL_MOVE:
        # Reading the new position back from its FEN refuses a pass by a side that is in check.
        return position.read_position(str(replace(position, turn=position.turn.other)))
    return position.play(position.read_move(move))
