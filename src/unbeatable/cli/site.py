"""`unbeatable site` builds the app, which is the page as static files that need no server."""

from pathlib import Path

import click

from unbeatable.cli import options
from unbeatable.cli.terminal import note, say
from unbeatable.system.shell import command_line


@click.command()
@click.argument("names", metavar="[GAME]...", nargs=-1)
@click.option(
    "--output",
    "-o",
    "folder",
    metavar="FOLDER",
    default="site",
    help="Put the app here, in place of any earlier one. [site]",
)
def site(names: tuple[str, ...], folder: str) -> None:
    """Build the app, to put on any web host.

    The app has the built-in games, and opens on the first game that you name. If you name any, it
    leaves out chess unless you name that too, since chess puts the whole app under the GPL. The
    build needs Node.js.

    \b
    Examples:
      unbeatable site
      unbeatable site my_game.py
      unbeatable site my_game.py chess -o public
    """
    from unbeatable.web.site.build import build_site, includes_chess

    for name in names:
        options.chosen_game(name)
    build_site(Path(folder), names, note)
    to_try = command_line(["python3", "-m", "http.server", "-b", "127.0.0.1", "-d", folder])
    say(f"The app is in {folder}. To try it, run: {to_try}")
    if includes_chess(names):
        note("It has chess, and so is under the GPL. `unbeatable site tictactoe` leaves chess out.")
