"""`unbeatable explain`"""

import os
import shutil
import sys
from contextlib import redirect_stdout, suppress
from pathlib import Path
from typing import Any

import click

from unbeatable.cli import options
from unbeatable.cli.keys import after_moves
from unbeatable.cli.picture import faint
from unbeatable.cli.progress import Progress
from unbeatable.cli.sources import one_position, text_of
from unbeatable.cli.terminal import has_unicode, is_terminal, note, say
from unbeatable.core.errors import InputError
from unbeatable.core.files import check_folder, write_whole
from unbeatable.core.game import Player
from unbeatable.solver.analyst import Analyst
from unbeatable.trees.as_text import Emphasis, Screen
from unbeatable.trees.numbers import EXAMPLE, MAX_TEXT, read_tree
from unbeatable.trees.sentences import sentences
from unbeatable.trees.tree import DEFAULT_TIME, FORMATS, format_of, rendered, traced


@click.command(cls=options.TakesABoard)
@click.argument("position", nargs=-1)
@options.game
@options.moves
@click.option("--depth", type=int, metavar="PLIES", help="Levels to draw. [what fits; at least 1]")
@click.option("--prune", is_flag=True, help="Search by alpha-beta, and show what it skips.")
@click.option("--best-first", is_flag=True, help="Put the best move first at every node.")
@click.option("--tree", metavar="LISTS", help="Nested lists of numbers, or a file that has them.")
@click.option(
    "--root",
    type=click.Choice(["max", "min"], case_sensitive=False),
    help="Who moves first in --tree. [max]",
)
@click.option(
    "--format",
    "form",
    type=click.Choice(FORMATS, case_sensitive=False),
    help="[the suffix of --output, or text]",
)
@click.option("--output", "-o", metavar="FILE", help="Write the tree to a file.")
@click.option("--json", "as_json", is_flag=True, help="The same as --format json.")
@options.time("The most time to value the leaves.", DEFAULT_TIME)
@options.memory
@options.threads
@options.numpad
def explain(
    depth: int | None,
    prune: bool,
    best_first: bool,
    root: str | None,
    form: str | None,
    output: str | None,
    as_json: bool,
    time: float,
    memory: float,
    threads: int | None,
    **subject: Any,
) -> None:
    """Draw the game tree behind an answer, and say why.

    POSITION is written as for `solve`. Without it, the tree begins at the start of the game.

    \b
    Examples:
      unbeatable explain XOX/O../XO.
      unbeatable explain XOX/O../XO. --output tree.svg
      unbeatable explain --moves "b2 b1 a1 c3" --depth 2 --prune
      unbeatable explain -g achi --format dot | dot -Tpng -o achi.png
      unbeatable explain --tree "[[3,12,8],[2,4,6],[14,5,2]]" --prune
    """
    form = options.chosen_format(form, as_json)
    if output == "":
        raise InputError("--output needs the name of a file")
    output = None if output == "-" else output
    form = form or format_of(output or "")
    if output:
        _check_output(output, subject["tree"])
    first = Player[root.upper()] if root else None

    screen = _screen()
    with redirect_stdout(sys.stderr), Progress("Valuing the leaves") as progress:
        start = _subject(**subject)
        trace = traced(
            start,
            Analyst(memory, threads, progress),
            depth=depth,
            prune=prune,
            best_first=best_first,
            first=first,
            time=time,
        )
        words = sentences(trace)
        text = rendered(trace, words, form, Screen() if output else screen)
    if output:
        write_whole(output, text)
        note(
            "\n".join([*map(screen.prose, words), f"Wrote {len(trace.nodes):,} nodes to {output}"])
        )
    elif form == "text":
        say(text, end="")
    else:
        click.echo(text.encode(), nl=False)


def _check_output(output: str, tree: str | None) -> None:
    check_folder(output)
    with suppress(OSError):
        if tree and Path(output).samefile(tree):
            raise InputError(f"--output would replace the tree in {tree}; choose another name")


def _subject(
    position: tuple[str, ...], game: str | None, moves: str, numpad: bool, tree: str | None
) -> Any:
    if tree is not None:
        if position and tree.count("[") > tree.count("]"):
            raise InputError(f'put the tree in quotes, as in --tree "{EXAMPLE}"')
        if position or game or moves:
            raise InputError(
                "--tree is the whole game: give no position, --game or --moves with it"
            )
        return read_tree(_typed_or_filed(tree))
    start, text = options.chosen_game(game), " ".join(position)
    try:
        start = one_position(text, start) if position else start
    except InputError as error:
        if not game and (text.startswith("[") or os.path.isfile(text)):  # noqa: PTH113
            raise InputError(f"{error}. For a tree of numbers, put --tree before it") from None
        raise
    return after_moves(start, moves, numpad)


def _typed_or_filed(tree: str) -> str:
    if tree == "-" or os.path.exists(tree):  # noqa: PTH110 (Path raises on a name that is too long)
        return text_of(tree, MAX_TEXT)
    if any(c.isalpha() for c in tree) and not any(c in "[({" for c in tree):
        raise InputError(f"there is no file {tree!r}; give a file, or lists such as {EXAMPLE}")
    return tree


def _screen() -> Screen:
    width = shutil.get_terminal_size().columns if is_terminal(sys.stdout) else Screen().width
    return Screen(max(20, width), has_unicode(sys.stdout), _paint)


def _paint(text: str, emphasis: Emphasis) -> str:
    return click.style(text, fg="green", bold=True) if emphasis == "chosen" else faint(text)
