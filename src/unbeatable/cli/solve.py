"""`unbeatable solve`"""

import json
import os
from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any

import click

from unbeatable.cli import options
from unbeatable.cli.keys import after_moves
from unbeatable.cli.progress import Progress
from unbeatable.cli.report import full_report, one_line_report
from unbeatable.cli.terminal import complain, input_lines, say
from unbeatable.core.budget import checked_time
from unbeatable.core.errors import InputError, quoted
from unbeatable.core.game import Game
from unbeatable.core.result import Result
from unbeatable.games.reading.positions import read_positions
from unbeatable.games.reading.text import read_lines
from unbeatable.games.registry import is_built_in, load_game
from unbeatable.solver.record import as_record
from unbeatable.solver.solver import Solver

_GLANCE_SECONDS = 0.5
"""Without --all, the board shows the moves' values that are proved in this much more time."""


@click.command(cls=options.TakesABoard)
@click.argument("position", nargs=-1)
@options.game
@options.moves
@click.option("--file", "-f", metavar="FILE", help="Solve every position in a file (- for input).")
@click.option("--all", "all_moves", is_flag=True, help="Solve every legal move too.")
@click.option("--weak", is_flag=True, help="Prove the outcome only, not the distance to the end.")
@click.option("--time", type=float, metavar="SECONDS", help="The most time for each position.")
@options.memory
@options.numpad
@options.as_json
def solve(
    position: tuple[str, ...], game: str | None, file: str | None, memory: float, **settings: Any
) -> int:
    """Say who wins, in how many plies, and with which move.

    POSITION is the board row by row, such as XOX/O../XO. (most other ways to write a board
    work too), or - to read one from standard input. Without it, the game is solved from its
    start. A ply is one move by one player.

    \b
    Examples:
      unbeatable solve XOX/O../XO.
      unbeatable solve --moves "b2 a1" --all --json
      unbeatable solve -g mnk:5x5x4 --weak
      unbeatable solve -g mnk:8x8x5 --time 2
      unbeatable solve --file positions.csv --json
    """
    start = load_game(options.DEFAULT_GAME if game is None else game)
    progress = Progress("Searching")
    job = _Job(Solver(memory, progress), progress, **settings)
    checked_time(job.time)
    if file is None:
        job.solve_one(_read_argument(" ".join(position), start) if position else start)
        return 0
    if position:
        raise InputError("give a position or --file, not both")
    return 0 if job.solve_file(file, start) else 2


@dataclass
class _Job:
    solver: Solver
    progress: Progress
    moves: str
    numpad: bool
    all_moves: bool
    weak: bool
    time: float | None
    as_json: bool

    def solve_one(self, position: Game[Any]) -> None:
        with self.progress:
            result = self._solve(position)
            if not self.as_json:
                result = self._with_a_glance_at_the_moves(result)
        say(json.dumps(as_record(result)) if self.as_json else full_report(result))

    def solve_file(self, name: str, start: Game[Any]) -> bool:
        """Solve the good lines and report the bad ones. Return whether all were good."""
        all_good = True
        for number, found in _positions_in(name, start):
            self.progress.activity = f"Line {number}"
            try:
                if isinstance(found, InputError):
                    raise found
                with self.progress:
                    result = self._solve(found)
            except InputError as error:
                all_good = False
                if self.as_json:
                    say(json.dumps({"line_number": number, "error": str(error)}))
                else:
                    complain(f"line {number}: {error}")
            else:
                if self.as_json:
                    say(json.dumps(as_record(result)))
                else:
                    say(full_report(result) + "\n" if self.all_moves else one_line_report(result))
        return all_good

    def _solve(self, position: Game[Any]) -> Result[Any]:
        position = after_moves(position, self.moves, self.numpad)
        return self.solver.solve(position, weak=self.weak, all_moves=self.all_moves, time=self.time)

    def _with_a_glance_at_the_moves(self, result: Result[Any]) -> Result[Any]:
        time = min(_GLANCE_SECONDS, checked_time(self.time) - result.seconds)
        if self.all_moves or time <= 0:
            return result
        glance = self.solver.solve(result.position, weak=self.weak, all_moves=True, time=time)
        return replace(result, moves=glance.moves)


def _read_argument(text: str, start: Game[Any]) -> Game[Any]:
    if text == "-":
        with closing(_positions_in("-", start)) as positions:
            (_, found), *more = islice(positions, 2)
        if isinstance(found, InputError):
            raise found
        if more:
            raise InputError(f"there is more on line {more[0][0]}; for many positions use --file -")
        return found
    try:
        return start.read_position(text)
    except InputError:
        if is_built_in(text):
            raise InputError(
                f"{quoted(text)} is a game, not a position; put -g before it"
            ) from None
        if os.path.isfile(text):  # noqa: PTH113 (Path.is_file raises on a name that is too long)
            raise InputError(f"{quoted(text)} is a file; put --file before it") from None
        raise


def _positions_in(
    name: str, start: Game[Any]
) -> Generator[tuple[int, Game[Any] | InputError], None, None]:
    entry = None
    for entry in read_positions(_lines_of(name), start):
        yield entry
    if entry is None:
        where = "standard input" if name == "-" else name
        raise InputError(f"{where} has no position of {start.game_name}, such as {start}")


def _lines_of(name: str) -> Iterator[str]:
    if name == "-":
        yield from input_lines()
    else:
        with Path(name).open("rb") as stream:
            yield from read_lines(stream, name)
