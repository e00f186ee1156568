"""`unbeatable solve`"""

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import click

from unbeatable.cli import options
from unbeatable.cli.codes import BAD_INPUT, DONE
from unbeatable.cli.progress import Progress
from unbeatable.cli.report import depth_report, full_report, one_line_report
from unbeatable.cli.sources import is_on_disk, one_position, positions_in
from unbeatable.cli.terminal import complain, say, say_json
from unbeatable.core.budget import Budget
from unbeatable.core.errors import InputError
from unbeatable.core.game import Game
from unbeatable.core.limits import checked_depth, checked_time
from unbeatable.core.result import Result
from unbeatable.core.rules import is_ours
from unbeatable.games.reading.moves import after_moves
from unbeatable.solver.analyst import Analyst
from unbeatable.solver.record import as_record
from unbeatable.solver.results import solved

_GLANCE_SECONDS = 0.5
"""Without --all, the board shows the moves' values that are proved in this much more time."""


@click.command(cls=options.TakesABoard)
@options.position
@options.game
@options.moves
@click.option("--file", "-f", metavar="FILE", help="Solve every position in a file (- for input).")
@click.option("--all", "all_moves", is_flag=True, help="Solve every legal move too.")
@click.option("--weak", is_flag=True, help="Prove the outcome only, not the distance to the end.")
@options.time("The most time for each position.")
@options.depth
@options.memory()
@options.threads()
@options.numpad
@options.as_json
def solve(position: str | None, game: str | None, file: str | None, **settings: Any) -> int:
    """Say who wins, in how many plies, and with which move.

    POSITION is the board row by row, such as XOX/O../XO. (most other ways to write a board
    work too), a FEN for chess, or - to read one from standard input. Without it, the game is
    solved from its start. A ply is one move by one player.

    \b
    Examples:
      unbeatable solve XOX/O../XO.
      unbeatable solve --moves "b2 a1" --all --json
      unbeatable solve -g mnk:5x5x4 --weak
      unbeatable solve -g connect4 4453
      unbeatable solve -g chess --moves "e4 e5" --time 2
      unbeatable solve -g my_game.py --depth 6
      unbeatable solve --file positions.csv --json
    """
    if position is not None and file is not None:
        raise InputError("give a position or --file, not both")
    start = options.chosen_game(game)
    job = _Job(Progress("Searching"), **settings)
    checked_time(job.time)
    checked_depth(job.depth)
    if file is not None:
        return DONE if job.solve_file(file, start) else BAD_INPUT
    job.solve_one(one_position(position, start, has_file_option=True))
    return DONE


@dataclass
class _Job:
    progress: Progress
    memory: float
    threads: int | None
    as_json: bool
    moves: str
    numpad: bool
    all_moves: bool
    weak: bool
    time: float | None
    depth: int | None

    def solve_one(self, position: Game[Any]) -> None:
        analyst = Analyst(self.memory, self.threads, self.progress)
        with self.progress:
            result = self._solve(analyst, position, None if self.as_json else self._report_depth)
            if not self.as_json:
                result = self._with_a_glance_at_the_moves(analyst, result)
        self._write(result, in_full=True)

    def solve_file(self, name: str, start: Game[Any]) -> bool:
        """Solve the good lines and report the bad ones. Return whether all were good."""
        from unbeatable.solver.batch import Batch  # One position is spared this import.

        def watch(budget: Budget) -> None:
            self.progress.activity = f"Line {batch.awaited}"
            self.progress(budget)

        batch, all_good = Batch(self._solve, self.memory, self.threads, watch), True
        results = batch.results(positions_in(name, start), is_ours(start) and is_on_disk(name))
        with closing(results), self.progress:
            for number, result in results:
                self.progress.restart()
                if isinstance(result, Result):
                    self._write(result, self.all_moves, end="\n\n" if self.all_moves else "\n")
                elif self.as_json:
                    say_json({"line_number": number, "error": str(result)})
                else:
                    complain(f"line {number}: {result}")
                all_good &= isinstance(result, Result)
        return all_good

    def _write(self, result: Result[Any], in_full: bool, end: str = "\n") -> None:
        if self.as_json:
            say_json(as_record(result))
        else:
            say(full_report(result) if in_full else one_line_report(result), end=end)

    def _solve(
        self,
        analyst: Analyst,
        position: Game[Any],
        on_depth: Callable[[Result[Any]], None] | None = None,
    ) -> Result[Any]:
        job = partial(solved, weak=self.weak, all_moves=self.all_moves, on_depth=on_depth)
        position = after_moves(position, self.moves, self.numpad)
        return analyst.work(job, position, self.time, self.depth)

    def _report_depth(self, so_far: Result[Any]) -> None:
        if so_far.depth == 1 and self.time is None and self.depth is None:
            self.progress.note("A proof may take very long. --time or --depth sets a limit.")
        self.progress.note(depth_report(so_far))

    def _with_a_glance_at_the_moves(self, analyst: Analyst, result: Result[Any]) -> Result[Any]:
        time = min(_GLANCE_SECONDS, checked_time(self.time) - result.seconds)
        if self.all_moves or time <= 0 or not result.exact:
            return result
        job = partial(solved, weak=self.weak, all_moves=True)
        glance: Result[Any] = analyst.work(job, result.position, time, self.depth)
        return replace(result, moves=glance.moves)
