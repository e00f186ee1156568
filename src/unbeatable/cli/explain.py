"""`unbeatable explain` draws the game tree behind an answer."""

import os
import re
from random import randrange
from typing import Any

import click

from unbeatable.cli import options
from unbeatable.cli.progress import Progress
from unbeatable.cli.reading.moves import after_moves
from unbeatable.cli.sources import one_position, reading_of, text_of
from unbeatable.cli.terminal import note, say, say_file
from unbeatable.cli.tree_screen import tree_screen
from unbeatable.engine.errors import InputError
from unbeatable.engine.game import Player
from unbeatable.system.files import write_whole
from unbeatable.system.outputs import Kind
from unbeatable.trees.as_text import TextScreen
from unbeatable.trees.exercise import RANDOM, random_tree
from unbeatable.trees.explain import DEFAULT_TIME, FORMATS
from unbeatable.trees.explain import explain as explain_position
from unbeatable.trees.forms import notice_about
from unbeatable.trees.graph import EXAMPLE
from unbeatable.trees.notation import MAX_TEXT, read_branching, read_tree


@click.command(cls=options.TakesABoard)
@options.position
@options.game
@options.moves
@options.side
@click.option("--depth", type=int, metavar="PLIES", help="Levels to draw. [what fits; at least 1]")
@click.option("--prune", is_flag=True, help="Search by alpha-beta, and show what it skips.")
@click.option("--fold", is_flag=True, help="Draw mirror images once.")
@click.option("--best-first", is_flag=True, help="Put the best move first at every node.")
@click.option("--from-right", is_flag=True, help="Search each node's children from the right.")
@click.option("--strict-cuts", is_flag=True, help="Cut only when alpha > beta, and not at a tie.")
@click.option("--question", is_flag=True, help="Leave out the answers, with room to write them.")
@click.option("--tree", metavar="LISTS", help="A tree of numbers, a file that has one, or random.")
@click.option("--seed", type=int, metavar="N", help="Which random tree. [a new one]")
@click.option(
    "--branching", metavar="N", help="Read --tree as the leaves of a full tree: 2, or 2,3,2."
)
@click.option(
    "--root",
    type=click.Choice(["max", "min"], case_sensitive=False),
    help="Who moves first in --tree. [max]",
)
@options.output("tree", FORMATS)
@options.time("The most time to value the leaves.", DEFAULT_TIME)
@options.memory()
@options.threads()
@options.numpad
def explain(
    depth: int | None,
    prune: bool,
    fold: bool,
    branching: str | None,
    best_first: bool,
    from_right: bool,
    strict_cuts: bool,
    question: bool,
    seed: int | None,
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
      unbeatable explain --depth 2 --fold --output slide.svg
      unbeatable explain --tree "3 5 6 9 1 2 0 -1" --branching 2 --prune
      unbeatable explain -g achi --format dot | dot -Tpng -o achi.png
      unbeatable explain --tree "[[3,12,8],[2,4,6],[14,5,2]]" --prune
      unbeatable explain --tree random --seed 7 --prune --question -o exam.tex
      unbeatable explain --tree random --seed 7 --prune -o key.tex
      unbeatable explain --tree "{A: [B, C], B: [3, 5], C: [2, 9]}"
    """
    inputs = subject["tree"], subject["game"]
    output, form = options.chosen_output(output, form, as_json, FORMATS, Kind.TREE, inputs)
    first = Player[root.upper()] if root else None

    screen, explained = tree_screen(), _subject(**subject)
    widths = None if branching is None else read_branching(branching)
    if explained == RANDOM:
        is_new, seed = seed is None, randrange(10**6) if seed is None else seed
        explained, widths = random_tree(seed, widths, first, from_right)
        if question:
            note(f"For the key, drop --question, name another output, and give --seed {seed}")
        elif is_new:
            note(f"For this tree again, add --seed {seed}")
    elif seed is not None:
        raise InputError("--seed is for --tree random")
    with Progress("Valuing the leaves"):
        tree = explain_position(
            explained,
            depth=depth,
            prune=prune,
            best_first=best_first,
            root=first,
            time=time,
            memory=memory,
            threads=threads,
            fold=fold,
            branching=widths,
            from_right=from_right,
            strict_cuts=strict_cuts,
        )
        text = tree._render(form, TextScreen() if output else screen, question)
    if subject["tree"] is not None and (notice := notice_about(explained, widths)):
        note(notice)
    if output:
        write_whole(output, text)
        wrote = f"Wrote {len(tree._trace.nodes):,} nodes to {output}"
        note("\n".join([*map(screen.prose, [] if question else tree.sentences), wrote]))
    elif form == "text":
        say(text, end="")
    else:
        say_file(text)


def _subject(
    position: str | None,
    game: str | None,
    moves: str,
    side: str | None,
    numpad: bool,
    tree: str | None,
) -> Any:
    """Return what the options ask to have explained: a tree of numbers, or a game's position."""
    if tree is not None:
        if position and tree.count("[") > tree.count("]"):
            raise InputError(f'put the tree in quotes, as in --tree "{EXAMPLE}"')
        if position or game or moves or side:
            raise InputError(
                "--tree is the whole game: give no position, --game, --moves or --side with it"
            )
        return RANDOM if tree.lower() == RANDOM else read_tree(_tree_text(tree))
    reading = reading_of(options.chosen_game(game), side)
    try:
        start = one_position(position, reading)
    except InputError as error:
        if position and not game and (position.startswith("[") or os.path.isfile(position)):
            raise InputError(f"{error}. For a tree of numbers, put --tree before it") from None
        raise
    return after_moves(start, moves, numpad)


def _tree_text(tree: str) -> str:
    """Return the text of `--tree`, which may be the tree itself, a file's name or `-`."""
    if tree == "-" or os.path.exists(tree):
        return text_of(tree, MAX_TEXT)
    if any(c.isalpha() for c in tree) and not re.search(r"[\[({=\n>]|: |\d,? |,\d", tree):
        raise InputError(f"there is no file {tree!r}; give a file, or lists such as {EXAMPLE}")
    return tree
