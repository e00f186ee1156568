"""`unbeatable solve` says who wins a position, in how many plies, and with which move."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from typing import Any

import click

from unbeatable.cli import options
from unbeatable.cli.picture import join_moves, painted_name, paragraph, picture
from unbeatable.cli.progress import Progress, resumable
from unbeatable.cli.reading.entry import Reading
from unbeatable.cli.reading.moves import after_moves
from unbeatable.cli.sources import is_on_disk, one_position, positions_in, reading_of
from unbeatable.cli.terminal import BAD_INPUT, DONE, complain, faint, note, say, say_json
from unbeatable.engine.budget import Budget, checked_depth, checked_time, watched_by
from unbeatable.engine.chance import refuse_chance
from unbeatable.engine.errors import InputError
from unbeatable.engine.game import Game, Player, is_built_in, player_named
from unbeatable.engine.rank import plies_to_end
from unbeatable.engine.result import (
    MoveResult,
    Outcome,
    Result,
    best_move_of,
    expected,
    legend,
    name_line,
    name_of,
    rank_of,
    tag_of,
)
from unbeatable.engine.solver import Solver
from unbeatable.engine.view import has_room_for_labels
from unbeatable.engine.words import clipped, counted, extent, in_plies
from unbeatable.games.kalah import Stores
from unbeatable.proofs.strategy import find_strategy
from unbeatable.system.files import format_of, write_whole
from unbeatable.system.outputs import Kind, check_output
from unbeatable.system.shell import command_line

_COLOURS = {Outcome.WIN: "green", Outcome.DRAW: "yellow", Outcome.LOSS: "red"}
_MOVES_IN_DEPTH_REPORT = 10
"""The report of each search depth shows up to this many moves of the best line."""

_SECONDS_FOR_MOVES = 0.5
"""Without `--all`, up to this many extra seconds go to proving the value of each move."""


@click.command(cls=options.TakesABoard)
@options.position
@options.game
@options.moves
@click.option("--file", "-f", metavar="FILE", help="Solve every position in a file (- for input).")
@click.option("--column", metavar="NAME", help="The position's column or key: a name, 2 or 2-10.")
@options.side
@click.option(
    "--numbering",
    metavar="0|1",
    default="1",
    callback=lambda context, option, text: click.IntRange(0, 1).convert(text, option, context),
    help="The number of the first column or cell, in the moves that you give. [1]",
)
@click.option(
    "--stores",
    type=click.Choice(["first", "last"], case_sensitive=False),
    help="Whether a mancala list begins or ends with North's store.",
)
@click.option("--all", "all_moves", is_flag=True, help="Solve every legal move too.")
@click.option("--weak", is_flag=True, help="Prove the outcome only, not the distance to the end.")
@click.option("--book", metavar="FILE", help="Keep the proof in a book, and resume it from there.")
@options.cluster
@click.option("--strategy", metavar="FILE.json", help="Write a whole strategy for one side.")
@click.option("--for", "for_side", metavar="SIDE", help="The strategy's side. [the better one]")
@click.option("--certificate", metavar="FILE", help="Write a proof of the outcome, for `verify`.")
@options.time("The most time for each position.")
@options.depth
@options.memory()
@options.threads()
@options.numpad
@options.as_json
def solve(
    position: str | None,
    game: str | None,
    file: str | None,
    column: str | None,
    side: str | None,
    stores: Stores | None,
    book: str | None,
    cluster: str | None,
    strategy: str | None,
    for_side: str | None,
    certificate: str | None,
    **settings: Any,
) -> int:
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
      unbeatable solve -g connect4:5x4 --certificate proof.cert
      unbeatable solve --file positions.csv --json
    """
    if position is not None and file is not None:
        raise InputError("give a position or --file, not both")
    if column is not None and file is None and position != "-":
        raise InputError("--column is for a table; give one with --file")
    job = _Job(Progress("Searching"), **settings)
    reading = reading_of(options.chosen_game(game), side, column, job.numbering, stores)
    if not job.numbering:
        if job.numpad:
            raise InputError("give --numbering 0 or --numpad, not both")
        note("Your moves count from 0. The answer counts from 1, as boards do.")
    checked_time(job.time)
    checked_depth(job.depth)
    if (cluster and not book) or (for_side and not strategy):
        raise InputError("--cluster needs --book FILE, and --for needs --strategy FILE.json")
    if file is not None:
        if book or strategy or certificate:
            raise InputError(
                "--book, --strategy and --certificate are for one position, so drop --file"
            )
        return DONE if job.solve_file(file, reading) else BAD_INPUT
    start = one_position(position, reading, has_file_option=True)
    player = player_named("--for", for_side, start) if for_side else None
    if strategy:
        refuse_chance(start, "a strategy")
        format_of(strategy, ["json"])
        check_output(strategy, Kind.STRATEGY, [book, game])
    if certificate is not None:
        from unbeatable.proofs.certificate import check_can_be_certified

        refuse_chance(start, "a certificate")
        check_can_be_certified(job.after_moves(start))
        check_output(certificate, Kind.CERTIFICATE, [book, game, strategy])
    with ExitStack() as stack:
        solver = Solver(memory=job.memory, threads=job.threads)
        if book:
            from unbeatable.proofs.long_proof import long_solver

            stack.enter_context(resumable(book))
            solver = stack.enter_context(long_solver(book, start, job.memory, job.threads, cluster))
        job.solve_one(solver, start, with_moves=not book)
        if strategy:
            job.write_strategy(solver, start, player, strategy)
    if certificate:
        # Its many small searches would each be a job of a book, so they get a solver of their own.
        solver = Solver(memory=job.memory, threads=job.threads) if book else solver
        job.write_certificate(solver, start, certificate)
    return DONE


@dataclass
class _Job:
    """A job holds the options of one run of `solve`, and solves and prints each position."""

    progress: Progress
    memory: float
    threads: int | None
    as_json: bool
    moves: str
    numpad: bool
    numbering: int
    all_moves: bool
    weak: bool
    time: float | None
    depth: int | None
    has_warned: bool = False

    def write_strategy(
        self, solver: Solver, position: Game[Any], side: Player | None, path: str
    ) -> None:
        """Find a complete strategy for one side, and write it to `path` as JSON."""
        with self.progress:
            found = find_strategy(solver, self.after_moves(position), side, self.time)
        write_whole(path, found.as_json())
        note(f"Wrote {found.side}'s move in {counted(len(found.moves), 'position')} to {path}")

    def write_certificate(self, solver: Solver, position: Game[Any], path: str) -> None:
        from unbeatable.proofs.certificate import find_certificate

        self.progress.activity = "Writing the certificate"
        with self.progress:
            limits = self.time, self.memory, self.threads
            data = find_certificate(solver, self.after_moves(position), *limits)
        write_whole(path, data)
        game = click.get_current_context().params["game"]
        check = command_line(["verify", path, *([] if is_built_in(position) else ["-g", game])])
        note(f"Wrote a certificate of {len(data):,} bytes. To check it: unbeatable {check}")

    def solve_one(self, solver: Solver, position: Game[Any], with_moves: bool) -> None:
        """Solve one position and print the result.

        With `with_moves`, a text report also has each depth's estimate, and the value of every move
        that can be proved quickly.
        """
        is_verbose = with_moves and not self.as_json
        with self.progress:
            result = self._solve(solver, position, self._report_depth if is_verbose else None)
            if is_verbose:
                result = self._with_quick_move_values(solver, result)
        self._write(result, True, {})

    def solve_file(self, name: str, reading: Reading) -> bool:
        """Solve each position in a file, and report the bad lines. Say whether all were good."""
        from unbeatable.cli.batch import Batch  # Only a run with a file needs this import.

        def watch(budget: Budget) -> None:
            self.progress.activity = f"Line {batch.awaited}"
            self.progress(budget)

        batch, all_good = Batch(self._solve, self.memory, self.threads), True
        entries = positions_in(name, reading, is_awaited=self.as_json and not is_on_disk(name))
        results = batch.results(entries, is_built_in(reading.game) and is_on_disk(name))
        with closing(results), self.progress, watched_by(watch):
            for (number, _, row_id), result in results:
                self.progress.restart()
                id_field = {} if row_id is None else {"id": row_id}
                if isinstance(result, Result):
                    self._write(result, self.all_moves, id_field)
                    if self.all_moves and not self.as_json:
                        say()
                elif self.as_json:
                    say_json({"line_number": number, "error": str(result)} | id_field)
                else:
                    complain(f"line {number}: {result}")
                all_good &= isinstance(result, Result)
        return all_good

    def _write(self, result: Result[Any], in_full: bool, id_field: dict[str, str]) -> None:
        """Print one result: as JSON, as a full report or on one line.

        `id_field` holds the id of the position's row, and is empty if the row has none.
        """
        if self.as_json:
            return say_json(result.to_dict() | id_field)
        ids = [clipped(each, 100) for each in id_field.values()]
        if in_full:
            return say("\n".join([*(f"# {each}" for each in ids), full_report(result)]))
        return say("\t".join([_one_line_report(result), *(f"# {each}" for each in ids)]))

    def _solve(
        self,
        solver: Solver,
        position: Game[Any],
        on_depth: Callable[[Result[Any]], None] | None = None,
    ) -> Result[Any]:
        return solver.solve(
            self.after_moves(position),
            weak=self.weak,
            all_moves=self.all_moves,
            time=self.time,
            depth=self.depth,
            on_depth=on_depth,
        )

    def after_moves(self, position: Game[Any]) -> Game[Any]:
        return after_moves(position, self.moves, self.numpad, numbering=self.numbering)

    def _report_depth(self, so_far: Result[Any]) -> None:
        if not self.has_warned and self.time is None and self.depth is None:
            self.has_warned = True
            self.progress.note("A proof may take very long. --time or --depth sets a limit.")
        self.progress.note(_depth_report(so_far))

    def _with_quick_move_values(self, solver: Solver, result: Result[Any]) -> Result[Any]:
        """Return the result with the moves' values added, if it is exact and time remains."""
        time = min(_SECONDS_FOR_MOVES, checked_time(self.time) - result.seconds)
        if self.all_moves or time <= 0 or not result.exact:
            return result
        again = solver.solve(
            result.position, weak=self.weak, all_moves=True, time=time, depth=self.depth
        )
        return replace(result, moves=again.moves)


def _one_line_report(result: Result[Any]) -> str:
    position, line = result.position, name_line(result, for_people=True)
    name = "/".join(str(position).splitlines())
    turn = f"{position.player_name(position.turn)} to move. " if line else ""
    verdict = f"{turn}{result} {best_move_of(result)} {_estimate(result)}"
    return f"{position.game_name}\t{name}\t{verdict}".rstrip()


def _depth_report(result: Result[Any]) -> str:
    score = result.score or 0
    end = plies_to_end(score)
    shown = f"{score:+.2f}" if end is None else f"{'W' if score > 0 else 'L'}{end}?"
    line = join_moves(name_line(result, for_people=True), _MOVES_IN_DEPTH_REPORT)
    return faint(f"depth {result.depth:>2}  score {shown:>6}  {result.seconds:5.2f} s  {line}")


def full_report(result: Result[Any]) -> str:
    """Return a report for people, with the board, the verdict, the line and the moves' values."""
    position, line = result.position, name_line(result, for_people=True)
    moves = result.moves or ()
    if all(each.outcome is Outcome.UNKNOWN for each in moves):
        moves = ()
    on_the_board = has_room_for_labels(position.view())
    labels = {position.notation(each.move): _tag(each) for each in moves if on_the_board}

    drawn = "\n" in str(position)
    heading = "Position" if drawn else f"Position {position}"
    parts = [f"{heading} in {position.game_name}"]
    if drawn or position.view():
        parts += ["", picture(position, labels)]
    if line:
        parts.append(f"    {painted_name(position, position.turn)} to move")
    parts += ["", f"{click.style(str(result), bold=True)} {best_move_of(result)}".rstrip()]
    if len(line) > 1:
        parts.append(paragraph("Line: ", line))
    if not result.exact:
        parts.append(_estimate(result))
    if moves:
        parts += [faint(_legend(result, moves))] if on_the_board else _listed(result, moves)
    nodes = counted(result.nodes, "node")
    parts.append(faint(f"Searched {nodes} in {result.seconds:.3f} s."))
    return "\n".join(parts)


def _estimate(result: Result[Any]) -> str:
    """Return a sentence that gives a result's estimate, or "" if it is exact or has none."""
    if result.exact or result.score is None:
        return ""
    guess = f"{result.score:+.2f}"
    if end := plies_to_end(result.score):
        guess = f"a {'win' if result.score > 0 else 'loss'} in {in_plies(end)}"
    mover = result.position.player_name(result.position.turn)
    return f"Estimate for {mover} at depth {result.depth}: {guess} (not proved)."


def _tag(move: MoveResult[Any]) -> str:
    return click.style(tag_of(move), fg=_COLOURS.get(move.outcome))


def _legend(result: Result[Any], moves: Sequence[MoveResult[Any]]) -> str:
    text = legend(result.position.player_name(result.position.turn), moves)
    if any(move.outcome is Outcome.UNKNOWN for move in moves):
        text += "\nWith --all and no limit, every move is searched to the end."
    return text


def _listed(result: Result[Any], moves: Sequence[MoveResult[Any]]) -> list[str]:
    """Return lines that list the moves, best first. Moves of equal value share a line."""
    position = result.position
    groups: dict[str, list[str]] = {}
    for move in sorted(moves, key=lambda each: -rank_of(each)):
        value = name_of(move.outcome) + extent(move.score, move.plies)
        value = expected(move.score) if move.outcome is Outcome.CHANCE else value
        groups.setdefault(value, []).append(position.label(move.move))
    width = max(map(len, groups))
    lines = [f"Each move for {position.player_name(position.turn)}:"]
    return lines + [paragraph(f"  {value:<{width}}  ", names) for value, names in groups.items()]
