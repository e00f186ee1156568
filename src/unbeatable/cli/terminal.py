"""Reading from and writing to a terminal, or whatever stands in for one."""

import io
import json
import locale
import os
import sys
import textwrap
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from importlib import import_module
from typing import TextIO, cast

import click

from unbeatable.core.errors import MAX_CHARACTERS
from unbeatable.games.reading.text import read_lines


def is_terminal(stream: TextIO | None) -> bool:
    return stream is not None and stream.isatty()


def is_rich_terminal(stream: TextIO | None) -> bool:
    return is_terminal(stream) and os.environ.get("TERM") != "dumb"


def has_unicode(stream: TextIO | None) -> bool:
    encodings = [getattr(stream, "encoding", None) or ""]
    if os.name == "posix" and is_terminal(stream):
        encodings.append(locale.getencoding())  # Python writes UTF-8 even in the C locale.
    return all(encoding.lower().startswith("utf") for encoding in encodings)


def _has_colour(stream: TextIO | None) -> bool:
    return is_rich_terminal(stream) and not os.environ.get("NO_COLOR")


def wrapped(text: str, indent: str = "") -> str:
    return textwrap.fill(
        text, 78, initial_indent=indent, subsequent_indent=indent, break_on_hyphens=False
    )


def say(text: str = "", *, end: str = "\n") -> None:
    """Write a result. Styles are removed unless a terminal wants them."""
    click.echo(text + end, nl=False, color=_has_colour(sys.stdout))


@contextmanager
def json_output() -> Iterator[Callable[[object], None]]:
    """Gives a writer of JSON lines, and keeps what a user's game prints out of their way."""
    out = sys.stdout
    with redirect_stdout(sys.stderr):
        yield lambda record: click.echo(json.dumps(record), out)


def note(text: str) -> None:
    click.echo(text, err=True, color=_has_colour(sys.stderr))


def complain(message: str) -> None:
    note(f"{click.style('Error:', fg='red', bold=True)} {message}")


def input_lines(longest: int = MAX_CHARACTERS) -> Iterator[str]:
    if sys.stdin is not None:
        yield from read_lines(cast(io.BufferedReader, sys.stdin.buffer), "standard input", longest)


class Prompt:
    """Asks questions. Piped answers are shown after them, so the output reads as a dialogue."""

    def __init__(self) -> None:
        self._answers = input_lines()
        self._editable = is_terminal(sys.stdin) and is_terminal(sys.stdout)
        if self._editable:
            with suppress(ImportError):
                import_module("readline")  # It gives `input` the arrow keys.

    def ask(self, question: str) -> str:
        """The answer, or EOFError when the input has ended."""
        try:
            if self._editable:
                return input(click.unstyle(question) + " ").strip()
            say(question, end=" ")
            answer = next(self._answers)
        except (EOFError, StopIteration):
            say()
            raise EOFError from None
        say("".join(filter(str.isprintable, answer[:80])))
        return answer.strip()
