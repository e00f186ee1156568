"""This module lists the built-in games, and loads any game by its name."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec
from inspect import cleandoc
from os.path import isfile
from typing import Any

from unbeatable.engine.errors import InputError
from unbeatable.engine.game import Game, is_built_in
from unbeatable.engine.words import quoted
from unbeatable.games.achi import Achi, Tapatan
from unbeatable.games.connect4 import ConnectFour
from unbeatable.games.grid import MAX_SIDE
from unbeatable.games.kalah import Kalah, Mancala
from unbeatable.games.mnk import MNK, Misere, TicTacToe
from unbeatable.games.nim import MisereNim, Nim
from unbeatable.games.pig import Pig
from unbeatable.games.ultimate import Ultimate
from unbeatable.games.user.loader import load_users_game, names_a_file, names_a_module
from unbeatable.games.vanishing import Vanishing

DEFAULT_GAME = "tictactoe"
OPENSPIEL = "openspiel:"


@dataclass(frozen=True)
class Family:
    """A `Family` describes a built-in game in all its sizes: its name, its rules and its start."""

    name: str
    title: str
    start: Callable[..., Game[Any]]
    rules: str
    example: str
    sizes: str = ""
    """This shows the numbers that may follow the colon in a name, such as `COLSxROWSxK`.

    If it contains a comma, then any count of numbers is allowed.
    """
    needs_sizes: bool = False
    sized_rules: str = ""
    """This is a format string for the rules at one size, in which `{0}` is the position.

    If it is empty, `rules` serves for every size.
    """

    @property
    def usage(self) -> str:
        """Return the form of the game's name for help text, such as `kalah[:PITSxSEEDS]`."""
        if not self.sizes:
            return self.name
        return f"{self.name}:{self.sizes}" if self.needs_sizes else f"{self.name}[:{self.sizes}]"

    def load(self, sizes: str) -> Game[Any]:
        """Return the starting position for the sizes after a name's colon, such as `5x5x4`."""
        if not sizes and not self.needs_sizes:
            return self.start()
        numbers = [number.strip() for number in re.split("[x×,]", sizes)]
        most = len(self.sizes.split("x")) if self.sizes else 0
        counted = most - self.sizes.count("[") <= len(numbers) <= most or "," in self.sizes
        if not counted or not all(re.fullmatch("[0-9]{1,9}", n) for n in numbers):
            given = f"{self.name}:{sizes}" if sizes else self.name
            raise InputError(f"write {self.usage}, as in {self.example}, not {quoted(given)}")
        return self.start(*map(int, numbers))


def _chess() -> Game[Any]:
    if not find_spec("chess"):
        raise InputError(
            "chess needs the python-chess package, which is under the GPL; "
            "install it with: pip install chess (or install Unbeatable with its chess extra)"
        )
    from unbeatable.games.chess.rules import Chess

    return Chess()


def _openspiel(spec: str) -> Game[Any]:
    if not find_spec("pyspiel"):
        raise InputError(
            "these games need OpenSpiel; install it with: pip install open_spiel (or install "
            "Unbeatable with its openspiel extra)"
        )
    from unbeatable.games.openspiel import load_openspiel

    return load_openspiel(spec)


_SLIDING = (
    "Take turns to place {} pieces each on a 3x3 board. Then slide one a step along any of the "
    "eight lines to an empty point, or pass if none can move. Three in a line wins."
)

_BOARD = "a {0.cols}x{0.rows} board"
_DROPPING = (
    "Take turns to drop a stone into a column. {} in a row, column or diagonal wins; a full "
    "board with no line is a draw."
)
_TAKING = "Take any number of sticks from one heap: the move b2 takes two from heap b."
_SOWING = (
    "Empty one of your pits and sow its seeds anticlockwise, one to a hole, passing over the other "
    "side's store. If the last lands in your store, move again. If it lands in an empty pit of "
    "yours{}. When either side is empty, each player keeps the seeds on their side, and the most "
    "seeds win."
)
_KALAH = _SOWING.format(", it goes to your store with any seeds opposite")
_MANCALA = _SOWING.format(" and there are seeds opposite, it goes to your store with them")
_PIG = (
    "Roll a die or hold. Each roll adds to the turn's points, but a 1 loses them and ends the "
    "turn. Holding banks them. The first whose bank and turn's points reach {} wins."
)
_PITS = " The board has {0.pits} pits a side, each with {0.seeds} to begin with."

FAMILIES = {
    family.name: family
    for family in (
        Family(
            "tictactoe",
            "Tic-tac-toe",
            TicTacToe,
            "Take turns to mark a cell of a 3x3 board. Three in a row, column or diagonal wins; "
            "a full board with no line is a draw.",
            example="tictactoe",
        ),
        Family(
            "mnk",
            "K in a row",
            MNK,
            f"Tic-tac-toe on any board up to {MAX_SIDE}x{MAX_SIDE}: K or more in a row wins.",
            example="mnk:5x5x4",
            sizes="COLSxROWSxK",
            needs_sizes=True,
            sized_rules=f"Take turns to mark a cell of {_BOARD}. {{0.k}} or more in a row, column "
            "or diagonal wins; a full board with no line is a draw.",
        ),
        Family(
            "gomoku",
            "Gomoku",
            partial(MNK, 15, 15, 5),
            "Five or more in a row wins, on a 15x15 board. It is the same as mnk:15x15x5.",
            example="gomoku",
        ),
        Family(
            "misere",
            "Misère",
            Misere,
            "The reverse: whoever gets K in a row loses. The board is 3x3x3 unless you give one.",
            example="misere:4x4x3",
            sizes="COLSxROWSxK",
            sized_rules=f"Take turns to mark a cell of {_BOARD}. Whoever gets {{0.k}} in a row, "
            "column or diagonal loses; a full board with no line is a draw.",
        ),
        Family(
            "connect4",
            "Connect Four",
            ConnectFour,
            _DROPPING.format("Four") + " The board is 7x6 unless you give one, and K is 4.",
            example="connect4:6x5",
            sizes="COLSxROWS[xK]",
            sized_rules=_DROPPING.format("{0.k}") + " The board is {0.cols}x{0.rows}.",
        ),
        Family("achi", "Achi", Achi, _SLIDING.format("four"), example="achi"),
        Family("tapatan", "Tapatan", Tapatan, _SLIDING.format("three"), example="tapatan"),
        Family(
            "vanishing",
            "Vanishing",
            Vanishing,
            "Tic-tac-toe, but your fourth mark removes your oldest. A line counts only if it "
            "still stands after that.",
            example="vanishing",
        ),
        Family(
            "ultimate",
            "Ultimate",
            Ultimate,
            "Nine boards of tic-tac-toe make one large board, and three won boards in a row win. "
            "The cell that you mark sends your opponent to the board in the same place. If that "
            "board is won or full, any other may be chosen.",
            example="ultimate",
        ),
        Family(
            "nim",
            "Nim",
            Nim.of,
            f"{_TAKING} Whoever takes the last stick wins.",
            example="nim:1,3,5,7",
            sizes="3,4,5",
        ),
        Family(
            "misere-nim",
            "Misère Nim",
            MisereNim.of,
            f"{_TAKING} Whoever takes the last stick loses.",
            example="misere-nim:1,3,5,7",
            sizes="3,4,5",
        ),
        Family(
            "kalah",
            "Kalah",
            Kalah.of,
            f"{_KALAH} The board is 6x4 unless you give one.",
            example="kalah:4x3",
            sizes="PITSxSEEDS",
            sized_rules=_KALAH + _PITS,
        ),
        Family(
            "mancala",
            "Mancala",
            Mancala.of,
            f"{_MANCALA} The board is 6x4 unless you give one.",
            example="mancala:4x3",
            sizes="PITSxSEEDS",
            sized_rules=_MANCALA + _PITS,
        ),
        Family(
            "pig",
            "Pig",
            Pig.of,
            _PIG.format(100),
            example="pig:20",
            sizes="GOAL",
            sized_rules=_PIG.format("{0.goal}"),
        ),
        Family(
            "chess",
            "Chess",
            _chess,
            "The usual rules. A threefold repetition or fifty moves with no capture or pawn move "
            "ends the game as a draw. It needs the chess extra.",
            example="chess",
        ),
    )
}


def family_and_sizes(name: str) -> tuple[str, str]:
    """Split a game's name at its colon. The family is returned as `FAMILIES` would spell it."""
    family, _, sizes = name.lower().partition(":")
    plain = re.sub(r"[-_\s]", "", family).replace("è", "e").replace("four", "4")
    return plain.replace("miserenim", "misere-nim"), sizes.strip()


def names_a_built_in(name: str) -> bool:
    """Say whether a name belongs to a built-in game, whether or not its sizes are valid."""
    return family_and_sizes(name)[0] in FAMILIES and not names_a_file(name)


def load_game(name: str) -> Game[Any]:
    """Return the starting position of a game, by a name such as `mnk:5x5x4` or `my_game.py`.

    A file or a module that is named is run, so give no name from a source that you don't trust.
    """
    if name.lower().startswith(OPENSPIEL):
        return _openspiel(name[len(OPENSPIEL) :].strip())
    if names_a_file(name) or (names_a_module(name) and not names_a_built_in(name)):
        return load_users_game(name)
    return load_built_in(name)


def load_built_in(name: str) -> Game[Any]:
    """Return the starting position of the built-in game with this name, or raise `InputError`."""
    family, sizes = family_and_sizes(name)
    if family not in FAMILIES:
        if re.fullmatch(r"\d+x\d+x\d+", family):
            raise InputError(f"there is no game {quoted(name)}; put mnk: before it")
        if isfile(f"{name}.py"):
            raise InputError(f"there is no game {quoted(name)}; for your file, add .py")
        known = ", ".join(family.usage for family in FAMILIES.values())
        raise InputError(
            f"there is no game {quoted(name)}; the games are {known}, or your own FILE.py"
        )
    return FAMILIES[family].load(sizes)


def game_named(name: str, usual: Game[Any]) -> Game[Any] | None:
    """Return the game that a name in a file of positions stands for, or else None.

    The name must be that of `usual` or of a built-in game, so a file can't cause any code to run.
    """
    if name == usual.game_name:
        return usual
    return load_built_in(name) if names_a_built_in(name) else None


def rules_of(position: Game[Any]) -> str:
    """Return the rules of a position's game in words. For a user's game, they are its docstring."""
    if is_built_in(position) and position.game_name.startswith(OPENSPIEL):
        return str(getattr(position, "rules", ""))
    if is_built_in(position):
        family = FAMILIES[family_and_sizes(position.game_name)[0]]
        return family.sized_rules.format(position) or family.rules
    rules, name = cleandoc(type(position).__doc__ or ""), type(position).__name__
    return "" if rules.startswith(f"{name}(") else rules  # A dataclass makes up such a docstring.
