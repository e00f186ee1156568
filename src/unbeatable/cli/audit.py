"""`unbeatable audit`"""

import shutil
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from pathlib import Path
from typing import TextIO

import click

from unbeatable.audits.auditor import DEFAULT_TOTAL_TIME, Auditor
from unbeatable.audits.bots.bot import DEFAULT_MEMORY, MOVE_SECONDS, OPENING_SECONDS, Bot, Limits
from unbeatable.audits.bots.convention import Options
from unbeatable.audits.classroom import Classroom
from unbeatable.audits.findings import Audit
from unbeatable.audits.reports import as_data, as_text
from unbeatable.audits.reports.feedback import standing
from unbeatable.audits.roster import Roster
from unbeatable.cli import bots as bot_options
from unbeatable.cli import options
from unbeatable.cli.progress import Progress
from unbeatable.cli.terminal import is_terminal, note, say
from unbeatable.core.budget import cores
from unbeatable.core.collector import young_collections_only
from unbeatable.core.drawing.lettering import clipped, printable
from unbeatable.core.errors import InputError, counted, listed, quoted
from unbeatable.core.files import check_folder, write_whole
from unbeatable.games.registry import DEFAULT_GAME
from unbeatable.games.sides import player_named

NOT_CLEARED, UNCLEAR = 1, 2

_FORMATS = "text", "json", "csv", "html"
_SUFFIXES = {".txt": "text", ".jsonl": "json", ".htm": "html"} | {f".{f}": f for f in _FORMATS[1:]}
_COLOURS = {"unbeatable": "green", "beatable": "red", None: None}


@click.command()
@click.argument("names", metavar="BOT...", nargs=-1)
@click.option("--command", metavar='"node bot.js"', help="A program that answers line by line.")
@bot_options.convention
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
    default=DEFAULT_TOTAL_TIME,
    help=f"The most time for each bot. [{DEFAULT_TOTAL_TIME:g}]",
)
@click.option(
    "--memory",
    type=float,
    metavar="MB",
    default=DEFAULT_MEMORY,
    help=f"The most memory for each bot. [{DEFAULT_MEMORY}]",
)
@click.option(
    "--threads",
    type=click.IntRange(1, 256),
    metavar="N",
    help="Bots at a time. [one for each core]",
)
@click.option(
    "--format",
    "form",
    type=click.Choice(_FORMATS, case_sensitive=False),
    help="For standard output. [text]",
)
@click.option(
    "--output",
    "-o",
    "outputs",
    metavar="FILE",
    multiple=True,
    help="Also write a .html, .csv, .json or .txt report. It may be repeated.",
)
@options.as_json
def audit(
    names: tuple[str, ...],
    command: str | None,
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
    as_json: bool,
) -> int:
    """Prove a bot unbeatable, or show the game that beats it.

    BOT is a Python file, FILE.py:function, or a folder of them. How to call it is worked out
    where that is clear. Bots run with your rights: this is no security sandbox.

    \b
    Examples:
      unbeatable audit tictactoe.py
      unbeatable audit bot.py:best_move --side O
      unbeatable audit bot.py --call "comp_move()" --board dict --marks O,X,space
      unbeatable audit --command "node bot.js"
      unbeatable audit submissions/ -o report.html -o marks.csv
    """
    if not names and command is None:
        raise InputError('name a bot: a .py file, a folder of them, or --command "node bot.js"')
    form = options.chosen_format(form, as_json) or "text"
    files = {output: _format_of(output) for output in outputs}
    start, game = options.chosen_game(game), game or DEFAULT_GAME
    player = None if side is None else player_named("--side", side, start)
    roster = Roster(start, game, Options(call, shape, marks, numbering), Limits(time, memory))
    bots = roster.bots(names, command)
    if roster.left_out:
        note(f"Not audited: {printable(listed([path.name for path in roster.left_out], 10))}")
    is_class = roster.has_folder or len(bots) > 1

    with redirect_stdout(sys.stderr):
        auditor = Auditor(start, game, player, repeats, total_time)
    room = Classroom(auditor, bots, threads or cores(), roster.limits.cancelled)
    try:
        _run(room, auditor, len(bots), sys.stdout if form == "json" else None)
    except KeyboardInterrupt:
        if audits := room.finished():  # These are kept, but replace no earlier report.
            note(f"Only {len(audits)} of {counted(len(bots), 'bot')} were audited.")
            _report(
                audits, form, {n: f for n, f in files.items() if not Path(n).exists()}, is_class
            )
        raise
    _report(audits := room.finished(), form, files, is_class)
    if not is_class and standing(audits[0]) == "needs options":
        return UNCLEAR
    return NOT_CLEARED if any(found.verdict != "unbeatable" for found in audits) else 0


def _run(room: Classroom, auditor: Auditor, count: int, json_out: TextIO | None) -> None:
    progress = Progress("Auditing")

    def watch(bot: Bot) -> None:
        if count == 1:
            return progress.tell(counted(auditor.count_positions(), "position"))
        return progress.tell(f"{len(room.finished())} of {count} done; now {clipped(bot.name)}")

    with (
        bot_options.tidy_on_signals(),
        young_collections_only(),
        redirect_stdout(sys.stderr),
        progress,
        room,
    ):
        for found in room.in_order(watch):
            if json_out:
                progress.clear()
                click.echo(as_data.as_json(found), json_out)


def _report(audits: Sequence[Audit], form: str, files: dict[str, str], is_class: bool) -> None:
    try:
        if form == "text":
            say(_for_the_screen(audits, is_class))
        elif form != "json":
            click.echo(_written(audits, form, is_class).encode(errors="replace"), nl=False)
    finally:
        for output, kind in files.items():
            # Excel needs the mark to read UTF-8.
            write_whole(output, "\ufeff" * (kind == "csv") + _written(audits, kind, is_class))
            note(f"Wrote {printable(output)}")


def _format_of(output: str) -> str:
    if (suffix := Path(output).suffix.lower()) not in _SUFFIXES:
        raise InputError(f"--output must end in .html, .csv, .json or .txt, not {quoted(output)}")
    check_folder(output)
    return _SUFFIXES[suffix]


def _paint(text: str, verdict: str | None) -> str:
    return click.style(text, fg=_COLOURS.get(verdict, "yellow"), bold=True)


def _for_the_screen(audits: Sequence[Audit], is_class: bool) -> str:
    width = shutil.get_terminal_size().columns - 1 if is_terminal(sys.stdout) else None
    if is_class:
        advice = "For the losing games, audit one bot by name, or add --output report.html."
        is_due = any(found.verdict != "unbeatable" for found in audits)
        return as_text.class_as_text(audits, _paint, width or 140) + f"\n\n{advice}" * is_due
    return as_text.as_text(audits[0], _paint, min(max(30, width or as_text.WIDTH), 100))


def _written(audits: Sequence[Audit], form: str, is_class: bool) -> str:
    if form == "json":
        return "".join(f"{as_data.as_json(found)}\n" for found in audits)
    if form == "text":
        reports = [as_text.class_as_text(audits)] * is_class + [*map(str, audits)]
        return "\n\n\n".join(reports) + "\n"
    if form == "csv":
        return as_data.as_csv(audits)
    from unbeatable.audits.reports.as_html import as_html  # It needs the drawing of boards.

    return as_html(audits)
