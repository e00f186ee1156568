"""This module defines the one protocol in which the auditor talks to every host.

A *host* is a process that runs a bot's code, reports what it saw, and judges nothing. A request is
one line of JSON: an object with one key, which names the request. Each answer is one line too.

| request | its value | the answer |
|---|---|---|
| `play` | a list of `Turn`s, from the program's start | a `Screen` for each turn that was played |
| `load` | a `Load` | an `Outline` of the bot's functions |
| `call` | a `Call` | a `Return` |
| `rules` | the seconds that each check may take | a list of a CS50 module's rule errors |

Every host can play. The hosts of Python and JavaScript can also load and call. One process is only
ever asked to play, or else to load and call. For `play`, a host may leave out the turns that it has
played before, but it always plays the last one, unless the program ends first.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple

Choice = tuple[int, int]
"""A random choice is the outcome that a bot got, and the number of outcomes that there were."""

LONGEST_RECORD = 64
"""A host records this many choices in one turn or call. Any more count as hidden randomness."""


class Script(NamedTuple):
    """A script plans how a bot's random choices fall in one call, and names the call before it."""

    choices: tuple[Choice, ...] = ()
    """The bot's first random choices fall in this way."""
    number: int = 0
    """This numbers the call, from 1. It is also the seed of any further choices."""
    follows: int = 0
    """This is the number of the call that gave the bot's last move in this game, if any did."""


def choices_in(data: Sequence[Sequence[int]]) -> tuple[Choice, ...]:
    """Return the choices that JSON has made into lists, as tuples again."""
    return tuple((choice, count) for choice, count in data)


SHAPES = "shapes"
"""If this is a request's `trace`, the host answers with the `Shape` of each recursion in it."""


class Shape(NamedTuple):
    """A shape describes the tree of calls that some functions made by calling one another.

    The *width* of a call is the number of calls that are directly under it.
    """

    calls: int
    is_whole: bool
    """This is false if the trace was cut short. A call that had not ended then has no width."""
    heights: list[int]
    """Each outermost call has this many levels of calls under it."""
    tops: list[int]
    """These are the widths of the outermost calls."""
    second: list[int]
    """These are the widths of the calls under the first of the highest outermost calls."""
    third: list[int]
    """These are the widths of the calls under the first of those that has any."""


# Playing a program.

KEPT_CHARACTERS = 6_000
"""A host keeps this many characters from the end of a turn's output."""

FLOOD = 30_000_000
"""A host stops a program that prints this many characters in one turn."""

SERVE_IT = (
    "Start the project, as with `npm start` or `flask run`, and audit the address that it prints, "
    "as in:\nunbeatable audit http://localhost:3000/"
)
"""This is the step for an app that its own tools must build or serve."""

PICTURE = "picture"
"""If this is a turn's `trace`, the host of a page answers with a JPEG of it, in Base64."""

NEXT_CELL = "(next cell)"
"""This control stops the running cell of a notebook, and goes on to the next."""

DREW = "\x01"
"""A host may put this in a screen's text where the program used randomness that is hidden."""

End = Literal["", "exit", "crash", "flood", "timeout", "memory"]

Board = Sequence[str]
"""A board is what nine cells show, row by row."""

_ESCAPE = re.compile(r"\x1b(\[[0-?]*[ -/]*[@-~]|[@-~])|[\0\x01\a\r\ufe0f]")
_MOST_LINES = 120


class Turn(NamedTuple):
    """A turn is some keys for a program, and how its random choices fall until it next waits."""

    keys: tuple[str, ...]
    """Each key is a line to type. In a window it is a label, `#4` for a cell, or `@x,y`."""
    choices: tuple[Choice, ...] = ()
    seed: int = 0
    trace: Any = None
    """For a Python program, give `SHAPES`, or else the position's cells and the cell that it chose.

    The second asks for the suspect behind that move. For a page, give `PICTURE`.
    """


@dataclass(kw_only=True)
class Observation:
    """A host's answer tells these things of the bot's code, whatever was asked."""

    choices: tuple[Choice, ...] = ()
    has_hidden_randomness: bool = False
    """This is true if the bot used randomness, or the clock, in a way that `choices` omits."""
    error: str = ""
    """This is the message of the bot's error. A window may outlive one."""
    traceback: str = ""
    obstacle: str = ""
    """If this machine or the audit may have caused the end or the error, this says how."""
    traced: Any = None
    """This is what came of the request's `trace`."""

    def __post_init__(self) -> None:
        self.choices = choices_in(self.choices)

    @property
    def failure(self) -> str:
        """Return the traceback, and then the error's message."""
        return f"{self.traceback}\n{self.error}".strip()


@dataclass
class Screen(Observation):
    """A screen is what a program showed in one turn."""

    turn: int = 0
    """This is the turn's index in the request."""
    text: str = ""
    """This is what the program printed, with a form feed wherever a key was typed."""
    views: dict[str, list[Board]] = field(default_factory=dict)
    """Each set of nine widgets or variables that may be the board has its states listed here."""
    controls: list[str] = field(default_factory=list)
    """These are the labels of all that can be clicked, apart from the board."""
    grids: list[list[str]] = field(default_factory=list)
    """Each grid has the nine keys that may click the board's cells."""
    end: End = ""
    """This says why the program is not waiting for a key. It is empty if the program is waiting."""
    reads_arguments: bool = False
    """This is true if the program has looked for arguments on its command line."""
    cannot_be_parsed: bool = False
    """This is true if the error is in the syntax of one of a page's scripts."""
    asks_a_server: bool = False
    """This is true if a page has turned to its server, whose randomness no host can see."""
    notes: list[str] = field(default_factory=list)
    """These sentences say how a page was given less than it asked for."""
    seconds: float = 0.0

    @property
    def before_hidden_randomness(self) -> "Screen":
        """Return a screen with only the text that came before the first `DREW`, if there is one."""
        return Screen(text=self.text.partition(DREW)[0] if DREW in self.text else "")

    @cached_property
    def prompt(self) -> str:
        """Return what the program printed after the last key."""
        return _ESCAPE.sub("", self.text.rpartition("\f")[2]).strip()

    @property
    def question(self) -> str:
        """Return the last line of the prompt."""
        return self.prompt.rpartition("\n")[2].strip()

    @cached_property
    def lines(self) -> list[str]:
        """Return the last lines of the text, without colours and other control codes."""
        return _ESCAPE.sub("", self.text).splitlines()[-_MOST_LINES:]

    @property
    def is_a_window(self) -> bool:
        return bool(self.grids or set(self.controls) - {NEXT_CELL})


# Calling a function.

NAMED = "\0"
"""In a board, this and then a name stand for an object of the bot's that JSON can't hold."""

ANY_DEPTH = "<depth>"
"""In a call that a game makes, this stands for a depth that the game's player chooses."""


class Load(NamedTuple):
    """A load runs the bot's file afresh, past any game that the file starts."""

    script: Script
    patience: float
    """A loop at the top of the file is left after this many seconds."""
    function: str | None = None
    """The outline lists this function, which the user has named, wherever it comes from."""
    game: str | None = None
    """A user's own game is loaded by this name, so that its positions can be read."""
    trace: str | None = None
    """This may be `SHAPES`."""


@dataclass
class Outline(Observation):
    """An outline lists what a loaded file has, and the hints in its code of how to call it.

    A hint only decides which conventions are tried first, or makes the auditor ask a question.
    """

    functions: dict[str, list[list[str]]] = field(default_factory=dict)
    """Each function has the name of each parameter, and `required`, `optional` or `keyword`.

    A class has the parameters with which it is made, and a method is listed as `Bot.move`.
    """
    methods: list[str] = field(default_factory=list)
    """These functions need an instance of their class."""
    own_functions: list[str] = field(default_factory=list)
    """These are the functions that the bot's own files define."""
    values: dict[str, Any] = field(default_factory=dict)
    """These are the file's global variables that may be marks or boards."""
    uses: dict[str, list[str]] = field(default_factory=dict)
    """Each function has the names that it uses. All other code is under the empty name."""
    constants: list[Any] = field(default_factory=list)
    """These are the short texts and the small numbers in the code."""
    blanks: list[Any] = field(default_factory=list)
    """The code fills a list with these constants, or compares a list's item with them."""
    numbers_its_cells: bool = False
    prints_7_first: bool = False
    depth_step: int = 0
    """This is 1 if the code only adds to a variable `depth`, and -1 if it only takes from it."""
    uses_arrays: bool = False
    takes_a_position: list[str] = field(default_factory=list)
    """These functions seem to take one of our positions. The empty name stands for any call."""
    search_calls: list[list[str]] = field(default_factory=list)
    """Each list has a call with which the game starts its search, and then the calls under it."""
    board_classes: list[str] = field(default_factory=list)
    """These classes may hold a board, and are made with no arguments."""
    members: list[str] = field(default_factory=list)
    """These are the methods and the fields of the file's classes."""
    unset_names: list[str] = field(default_factory=list)
    """Code that was skipped, or never called, may be meant to set these global variables."""
    has_sets_of_text: bool = False
    skipped: list[str] = field(default_factory=list)
    """Each part of the file that was skipped has a sentence here."""
    shows_randomness: bool = True
    """This is false if the bot has a library whose randomness the host would not see."""


class Call(NamedTuple):
    """A call evaluates an expression among the bot's own names."""

    expression: str
    arguments: dict[str, Any]
    """The expression may use these: `board`, `me`, `you` and `empties`."""
    shape: str = "position"
    """A host gives a `dict` its keys as numbers again, and makes an `array` a NumPy array."""
    global_board: str | None = None
    """The board is also put in the global variable of this name."""
    position: Any = None
    """A Python bot may use our own position. It is sent as a pickle, in Base64."""
    script: Script | None = None
    """Without a script, the bot's randomness is left alone."""
    seconds: float | None = None
    """The host interrupts the call after this long, and lives on."""
    watches: bool = False
    """If this is true, the host records what the bot writes into the board."""
    trace: Any = None
    """This is as in a `Turn`."""


@dataclass
class Return(Observation):
    """A return is what came of one call."""

    answer: Any = None
    """This is the value, as plain data. An object is a dict of its fields."""
    shown: str = ""
    """This is the value as the bot's own language writes it."""
    board: Any = None
    """This is the board as the call left it, in the form in which it was sent."""
    move: int | None = None
    """If the board was our own position, this is the index of the move that the value names."""
    refusal: str = ""
    """If the value names no legal move in our own position, this says why."""
    written: list[Any] = field(default_factory=list)
    """The bot wrote these into the board and its copies, each listed once, in this order."""
    end: Literal["", "crash", "memory", "exit", "timeout", "left"] = ""
    """This says why there is no value. A call is `left` if it asks for input or opens a window."""
    seconds: float = 0.0
    clock_readings: int = 0
    """The bot's own code read the clock this often."""
