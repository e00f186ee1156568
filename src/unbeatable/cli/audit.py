"""`unbeatable audit`"""

import click

from unbeatable.audits.auditor import DEFAULT_TOTAL_TIME, Auditor
from unbeatable.audits.bots.bot import BOT_MEMORY, MOVE_SECONDS, OPENING_SECONDS, Bot, Limits
from unbeatable.audits.bots.convention import Options
from unbeatable.audits.classroom import Classroom
from unbeatable.audits.findings import NEEDS_A_LOOK
from unbeatable.audits.reports import as_data
from unbeatable.audits.reports.formats import FORMATS
from unbeatable.audits.roster import Roster
from unbeatable.cli import bots as bot_options
from unbeatable.cli import options
from unbeatable.cli.audit_report import kind_of, report
from unbeatable.cli.codes import BAD_INPUT, DONE, NOT_CLEARED
from unbeatable.cli.progress import Progress
from unbeatable.cli.signals import tidy_on_signals
from unbeatable.cli.terminal import note, say
from unbeatable.core.collector import young_collections_only
from unbeatable.core.drawing.lettering import clipped, printable
from unbeatable.core.errors import InputError
from unbeatable.core.limits import checked_threads
from unbeatable.core.words import counted, listed
from unbeatable.games.registry import DEFAULT_GAME
from unbeatable.games.sides import player_named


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
@options.memory("The most memory for each bot.", BOT_MEMORY)
@options.threads("Bots at a time.")
@click.option(
    "--format",
    "form",
    type=click.Choice(FORMATS, case_sensitive=False),
    help="For standard output. [text]",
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

    A bot is unbeatable, beatable, faulty (no loss, but it failed) or unproven. In a class, those
    that timed out, were not loaded or need a look are counted apart.

    \b
    Examples:
      unbeatable audit tictactoe.py
      unbeatable audit bot.py:best_move --side O
      unbeatable audit bot.py --call "comp_move()" --board dict --marks O,X,space
      unbeatable audit --command "node bot.js"
      unbeatable audit submissions/ -o marks.csv -o feedback/
    """
    if not names and command is None:
        raise InputError('name a bot: a .py file, a folder of them, or --command "node bot.js"')
    form = options.chosen_format(form, as_json) or "text"
    files = {output: kind_of(output) for output in outputs}
    threads = checked_threads(threads)
    start, game = options.chosen_game(game), game or DEFAULT_GAME
    player = None if side is None else player_named("--side", side, start)
    roster = Roster(start, game, Options(call, shape, marks, numbering), Limits(time, memory))
    bots = roster.bots(names, command, outputs)
    if roster.left_out:
        note(f"Not audited: {printable(listed([path.name for path in roster.left_out], 10))}")
    is_class = roster.has_folder or len(bots) > 1

    auditor = Auditor(start, game, player, repeats, total_time)
    room = Classroom(auditor, bots, threads, roster.limits.cancelled)
    try:
        _run(room, auditor, len(bots), form == "json")
    except KeyboardInterrupt:
        if audits := room.finished():  # These are kept, but replace no earlier report.
            note(f"Only {len(audits)} of {counted(len(bots), 'bot')} were audited.")
            report(audits, form, files, is_class, replace=False)
        raise
    report(audits := room.finished(), form, files, is_class)
    if not is_class and audits[0].result == NEEDS_A_LOOK:
        return BAD_INPUT
    return NOT_CLEARED if any(found.verdict != "unbeatable" for found in audits) else DONE


def _run(room: Classroom, auditor: Auditor, count: int, as_json: bool) -> None:
    progress = Progress("Auditing")

    def watch(bot: Bot) -> None:
        if count == 1:
            return progress.tell(counted(auditor.count_positions(), "position"))
        return progress.tell(f"{len(room.finished())} of {count} done; now {clipped(bot.name)}")

    with tidy_on_signals(), young_collections_only(), progress, room:
        for found in room.in_order(watch):
            if as_json:
                progress.clear()
                say(as_data.as_json(found))
