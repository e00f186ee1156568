"""`unbeatable audit` proves that a bot is unbeatable, or shows a game that beats it."""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path

import click
from click.core import ParameterSource

from unbeatable.audits.auditor import Auditor
from unbeatable.audits.bots.command import words_of
from unbeatable.audits.bots.strategy import is_a_strategy, start_of
from unbeatable.audits.classes.classroom import Classroom
from unbeatable.audits.classes.roster import Roster
from unbeatable.audits.classes.rubric import Rubric
from unbeatable.audits.conventions.convention import Options
from unbeatable.audits.findings import NEEDS_A_LOOK
from unbeatable.audits.limits import (
    MEGABYTES,
    MOVE_SECONDS,
    OPENING_SECONDS,
    TOTAL_SECONDS,
    USUAL_PLIES,
    Limits,
)
from unbeatable.audits.reports import as_data, as_text, gradebooks
from unbeatable.audits.reports.content import headline
from unbeatable.audits.reports.formats import FOR_PLATFORMS, FORMATS, page_names, pages, render
from unbeatable.audits.reports.report import Audit
from unbeatable.audits.submission import Assignment, Submission
from unbeatable.cli import options
from unbeatable.cli.progress import Progress
from unbeatable.cli.terminal import (
    BAD_INPUT,
    DONE,
    NOT_CLEARED,
    interrupt_on_signals,
    note,
    say,
    say_file,
    screen_width,
)
from unbeatable.engine.budget import checked_threads
from unbeatable.engine.errors import InputError
from unbeatable.engine.game import player_named
from unbeatable.engine.threads import no_full_collections
from unbeatable.engine.words import clipped, counted, listed, printable, quoted
from unbeatable.proofs.strategy import read_strategy
from unbeatable.system.files import check_writable, format_of, write_whole
from unbeatable.system.outputs import Kind, check_output

_FOLDER = "folder"
"""An output of this kind is a folder, which gets an HTML page for each student."""

_COLOURS = {"unbeatable": "green", "beatable": "red", None: None}


@click.command()
@click.argument("names", metavar="BOT...", nargs=-1)
@click.option("--command", metavar='"node bot.js"', help="A program that answers line by line.")
@click.option("--program", metavar='"./game"', help="A console game in any other language.")
@options.convention
@options.game
@click.option("--side", metavar="SIDE", help="Audit the bot as X or as O only. [both]")
@click.option(
    "--repeats", type=int, metavar="N", help="Ask this often in each position. [as time allows]"
)
@options.time(
    f"The most time for a move. [{MOVE_SECONDS:g}; {OPENING_SECONDS:g} to load and to open a game]"
)
@click.option(
    "--total-time",
    type=float,
    metavar="SECONDS",
    default=TOTAL_SECONDS,
    help=f"The most time for each bot. [{TOTAL_SECONDS:g}]",
)
@options.memory("The most memory for each bot.", MEGABYTES)
@options.threads("Bots at a time.")
@click.option(
    "--format",
    "form",
    type=click.Choice([*FORMATS, *FOR_PLATFORMS], case_sensitive=False),
    help="For standard output. [text] A gradebook goes to a .csv output, and Gradescope's "
    "results to a .json one, if there is one.",
)
@click.option(
    "--output",
    "-o",
    "outputs",
    metavar="FILE",
    multiple=True,
    help="Also write a .html, .csv, .json or .txt report, or with FOLDER/ a page for each "
    "student. It may be repeated.",
)
@click.option("--force", is_flag=True, help="Let an output replace an existing file of marks.")
@click.option(
    "--rubric",
    metavar="FILE.toml",
    help="The points for each criterion; one that it leaves out earns nothing. plies = N is the "
    "depth that you asked for. [never_loses_first = 3, never_loses_second = 3, takes_wins = 2, "
    "wins_fastest = 1, rule_functions = 1; in a big game, sees_ahead = 6, strength = 4, plies = 4]",
)
@options.sandbox
@options.as_json
def audit(
    names: tuple[str, ...],
    command: str | None,
    program: str | None,
    call: str | None,
    shape: str | None,
    marks: str | None,
    numbering: str | None,
    game: str | None,
    side: str | None,
    repeats: int | None,
    time: float | None,
    total_time: float,
    memory: float,
    threads: int | None,
    form: str | None,
    outputs: tuple[str, ...],
    force: bool,
    rubric: str | None,
    trust: bool,
    isolate: bool,
    as_json: bool,
) -> int:
    """Prove a bot unbeatable, or show the game that beats it.

    BOT is a game in Python, a notebook, JavaScript, a page, Java, C or C++, which is played as a
    person plays it; so is an app that you are running, given as http://localhost:PORT/. Or it is a
    CS50 module, FILE.py:function or FILE.js:function, or a folder of any of these, or a course
    platform's zip. Each bot runs in a sandbox, with its own files and no network.

    A bot is unbeatable, beatable, faulty (no loss, but it failed) or unproven. In a class, those
    that timed out, were not loaded or need a look are counted apart.

    \b
    Examples:
      unbeatable audit tictactoe.py
      unbeatable audit Game.java
      unbeatable audit bot.py:best_move --side O
      unbeatable audit bot.py --call "comp_move()" --board dict --marks O,X,space
      unbeatable audit --command "node bot.js"
      unbeatable audit submissions.zip --format gradebook -o marks.csv -o feedback/
    """
    if command is not None and program is not None:
        raise InputError("give --command or --program, not both")
    if not names and command is None and program is None:
        raise InputError('name a bot: a file, a folder of them, or --command "node bot.js"')
    form = options.chosen_format(form, as_json) or "text"
    files = {output: _kind_of(output) for output in outputs}
    files = {
        name: form if FOR_PLATFORMS.get(form) == kind else kind for name, kind in files.items()
    }
    marking = Rubric() if rubric is None else Rubric.read(Path(rubric))
    threads = checked_threads(threads)
    start, player = options.chosen_game(game), None
    if len(names) == 1 and is_a_strategy(names[0]):
        start, player = start_of(read_strategy(Path(names[0])), start if game else None)
    game = game or start.game_name
    player = player if side is None else player_named("--side", side, start)
    if form == "gradescope":
        source = click.get_current_context().get_parameter_source
        if source("total_time") is ParameterSource.DEFAULT:
            total_time = gradebooks.GRADESCOPE_SECONDS
        if source("memory") is ParameterSource.DEFAULT:
            memory = gradebooks.GRADESCOPE_MEGABYTES
    limits = Limits(time, memory, trust, isolate)
    convention = Options(call, shape, marks, numbering)
    assignment = Assignment(start, game, convention, limits, plies=marking.plies or USUAL_PLIES)
    roster = Roster(assignment, program is not None, form == "gradescope")
    with roster:
        bots = roster.submissions(names, command if program is None else program, outputs)
        if form == "gradescope" and len(bots) > 1:
            raise InputError("--format gradescope is for one student; name one file or folder")
        if roster.warning:
            note(roster.warning)
        if roster.left_out:
            note(f"Not audited: {roster.left_out}")
        is_class = roster.has_folder or len(bots) > 1
        is_marked = is_class or rubric is not None or form in FOR_PLATFORMS
        inputs = [*names, *(bot.name for bot in bots), rubric, game]
        if given := command or program:
            inputs += words_of(given)
        for path in _paths_of(files, bots):
            check_output(path, Kind.MARKS if is_marked else Kind.AUDIT, inputs, force)
        auditor = Auditor(assignment, player, repeats, total_time)
        room = Classroom(auditor, bots, threads, marking if is_marked else None)
        if room.rubric and room.rubric.unused:
            unused = listed(room.rubric.unused, last="and")
            note(f"This game has no use for {unused}, so the other criteria share those points.")
        try:
            _run(room, len(bots), form == "json")
        except KeyboardInterrupt:
            _report_so_far(room, len(bots), form, files, is_class)
            raise
    _report(audits := room.finished(), form, files, is_class)
    if not is_class and audits[0].result == NEEDS_A_LOOK and audits[0].verdict == "unproven":
        return BAD_INPUT
    return NOT_CLEARED if any(found.verdict != "unbeatable" for found in audits) else DONE


def _run(room: Classroom, count: int, as_json: bool) -> None:
    """Audit every bot and show the progress. With `as_json`, print each audit as it ends."""
    progress = Progress("Auditing")

    def watch(bot: Submission) -> None:
        if count == 1:
            return progress.tell(counted(room.count_positions(), "position"))
        return progress.tell(f"{len(room.finished())} of {count} done; now {clipped(bot.name)}")

    with (
        interrupt_on_signals(),
        no_full_collections(),
        progress,
        closing(room.in_order(watch)) as ended,
    ):
        for found in ended:
            if as_json:
                progress.clear()
                say(as_data.as_json(found))


def _report_so_far(
    room: Classroom, count: int, form: str, files: dict[str, str], is_class: bool
) -> None:
    """Report what is known after Ctrl-C. No earlier report is overwritten, and no mark guessed."""
    if audits := room.finished():
        note(f"Only {len(audits)} of {counted(count, 'bot')} were audited.")
        _report(audits, form, files, is_class, replace=False)
    for found in room.interrupted():
        if is_class or form not in ("text", "json"):
            note(f"So far, {printable(headline(found))}")
        else:
            say(
                as_data.as_json(found) if form == "json" else _for_the_screen([found], False, False)
            )


def _report(
    audits: Sequence[Audit], form: str, files: dict[str, str], is_class: bool, replace: bool = True
) -> None:
    """Print the finished audits, and write them to the outputs in `files`.

    `files` maps the name of each output to its format. Unless `replace` is true, a file that exists
    already is left as it is.
    """
    try:
        if form == "text" or (form in FOR_PLATFORMS and form in files.values()):
            say(_for_the_screen(audits, is_class, bool({"html", _FOLDER} & set(files.values()))))
        elif form != "json":
            say_file(render(audits, form, is_class))
    finally:
        for output, kind in files.items():
            if kind == _FOLDER:
                Path(output).mkdir(exist_ok=True)
                texts = {Path(output, name): page for name, page in pages(audits).items()}
            else:  # Excel reads a CSV file as UTF-8 only if it begins with a byte-order mark.
                mark = "\ufeff" if kind in ("csv", "gradebook") else ""
                texts = {Path(output): mark + render(audits, kind, is_class)}
            if paths := [path for path in texts if replace or not path.exists()]:
                for path in paths:
                    write_whole(path, texts[path])
                count = f"{counted(len(paths), 'page')} to " if kind == _FOLDER else ""
                note(f"Wrote {count}{printable(output)}")
        for index, reason in gradebooks.left_out(audits).items() if form == "gradebook" else ():
            note(f"{printable(audits[index].submission)} is not in the gradebook: {reason}.")


def _paths_of(files: dict[str, str], bots: Sequence[Submission]) -> Iterator[Path]:
    """Yield each file that the outputs will write, unless its folder is yet to be made."""
    submissions = [bot.label or bot.name for bot in bots]
    for output, kind in files.items():
        if kind != _FOLDER:
            yield Path(output)
        elif os.path.isdir(output):
            yield from (Path(output, name) for name in page_names(submissions))


def _kind_of(output: str) -> str:
    """Return the format of an output, or `_FOLDER`. Raise an error if it cannot be written."""
    if not (output.endswith(("/", os.sep)) or os.path.isdir(output)):
        check_writable(output)
        return format_of(output, FORMATS)
    if os.path.exists(Path(output)) and not os.path.isdir(output):
        raise InputError(f"{quoted(output, 200)} is a file, not a folder")
    check_writable(Path(output, "page.html") if os.path.isdir(output) else Path(output))
    return _FOLDER


def _paint(text: str, verdict: str | None) -> str:
    return click.style(text, fg=_COLOURS.get(verdict, "yellow"), bold=True)


def _for_the_screen(audits: Sequence[Audit], is_class: bool, has_pages: bool) -> str:
    """Return the text for the terminal: a table for a class, or the full report for one bot."""
    width = (columns := screen_width()) and columns - 1
    if is_class:
        advice = "For the details, audit one bot by name, or add --output report.html."
        is_due = not has_pages and any(found.result != "unbeatable" for found in audits)
        table = as_text.class_as_text(audits, _paint, width or sys.maxsize)
        return f"{table}\n\n{advice}" if is_due else table
    return as_text.as_text(audits[0], _paint, min(max(30, width or as_text.WIDTH), 100))
