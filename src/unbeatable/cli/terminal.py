"""The terminal, or whatever stands in for one: writing to it, reading from it, and exit codes."""

import errno
import io
import json
import locale
import os
import shutil
import signal
import sys
import textwrap
import threading
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from importlib import import_module
from typing import TextIO, cast

import click

from unbeatable.engine.budget import MAX_CHARACTERS
from unbeatable.system.files import read_lines
from unbeatable.trees.draw.widths import with_ascii_signs

DONE = 0
NOT_CLEARED = 1
BAD_INPUT = 2
INTERRUPTED = 130
PIPE_CLOSED = 141


_outputs: list[TextIO] = []


@contextmanager
def prints_kept_apart() -> Iterator[None]:
    """Let only `say` reach standard output. What a user's game prints goes to standard error."""
    _outputs.append(sys.stdout)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        _outputs.pop()


def output() -> TextIO:
    """The true standard output, even inside `prints_kept_apart`."""
    return _outputs[-1] if _outputs else sys.stdout


def is_terminal(stream: TextIO | None) -> bool:
    return stream is not None and stream.isatty()


def is_rich_terminal(stream: TextIO | None) -> bool:
    return is_terminal(stream) and os.environ.get("TERM") != "dumb"


def screen_width() -> int | None:
    """The terminal's width, or None if the results don't go to a terminal."""
    return shutil.get_terminal_size().columns if is_terminal(output()) else None


def _encoding(stream: TextIO | None) -> str:
    own = getattr(stream, "encoding", None) or "ascii"
    # Python writes UTF-8 even in the C locale.
    is_misled = os.name == "posix" and is_terminal(stream) and not _is_utf(locale.getencoding())
    return "ascii" if is_misled and _is_utf(own) else own


def _is_utf(encoding: str) -> bool:
    return encoding.lower().startswith("utf")


def has_unicode(stream: TextIO | None) -> bool:
    return _is_utf(_encoding(stream))


def fitted(text: str, stream: TextIO) -> str:
    """The text in what the stream can encode: ASCII signs, and letters with no accent or as `?`."""
    if text.isascii() or has_unicode(stream):
        return text
    encoding = _encoding(stream)

    def spelt(letter: str) -> str:
        forms = letter, unicodedata.normalize("NFKD", letter)[0]
        return next((form for form in forms if form.encode(encoding, "ignore")), "?")

    return "".join(map(spelt, with_ascii_signs(text)))


def wrapped(text: str, indent: str = "") -> str:
    return textwrap.fill(
        text, 78, initial_indent=indent, subsequent_indent=indent, break_on_hyphens=False
    )


def faint(text: str) -> str:
    return click.style(text, dim=True)


def say(text: str = "", *, end: str = "\n") -> None:
    """Write a result to standard output."""
    _write(text + end, output())


def say_json(record: object) -> None:
    say(json.dumps(record))


def say_file(text: str) -> None:
    """Write a document in UTF-8, whatever the terminal has."""
    _write(text.encode(errors="replace"), output())


def note(text: str) -> None:
    """Write a line to standard error."""
    _write(text + "\n", sys.stderr)


def complain(message: str) -> None:
    note(f"{click.style('Error:', fg='red', bold=True)} {message}")


def _write(data: str | bytes, stream: TextIO | None) -> None:
    """Write to a stream, without the styles unless it is a terminal that wants them."""
    if stream is None:
        return
    data = fitted(data, stream) if isinstance(data, str) else data
    has_colour = is_rich_terminal(stream) and not os.environ.get("NO_COLOR")
    try:
        click.echo(data, stream, nl=False, color=has_colour)
    except OSError as error:
        if error.errno == errno.EINVAL:  # So Windows tells of a closed pipe.
            raise BrokenPipeError(errno.EPIPE, error.strerror) from None
        raise


def input_lines(longest: int = MAX_CHARACTERS) -> Iterator[str]:
    """The lines of standard input, each as it arrives."""
    if sys.stdin is not None:
        yield from read_lines(cast(io.BufferedReader, sys.stdin.buffer), "standard input", longest)


class Prompt:
    """Asks questions. Piped answers are shown after them, so the output reads as a dialogue."""

    def __init__(self) -> None:
        self._answers = input_lines()
        self._editable = is_terminal(sys.stdin) and is_terminal(output())
        if self._editable:
            with suppress(ImportError):
                import_module("readline")  # It gives `input` the arrow keys.

    def ask(self, question: str) -> str:
        """The answer, or EOFError when the input has ended."""
        try:
            if self._editable:
                with redirect_stdout(output()):
                    return input(fitted(click.unstyle(question), output()) + " ").strip()
            say(question, end=" ")
            answer = next(self._answers)
        except (EOFError, StopIteration):
            say()
            raise EOFError from None
        say("".join(filter(str.isprintable, answer[:80])))
        return answer.strip()


@contextmanager
def tidy_on_signals() -> Iterator[None]:
    """Treat a kill or a closed terminal as Ctrl-C, so that the bots' processes are ended too."""
    names = ("SIGTERM", "SIGHUP") if threading.current_thread() is threading.main_thread() else ()
    numbers = [getattr(signal, name) for name in names if hasattr(signal, name)]
    heeded = [number for number in numbers if signal.getsignal(number) == signal.SIG_DFL]
    for number in heeded:
        signal.signal(number, signal.default_int_handler)
    try:
        yield
    finally:
        for number in heeded:
            signal.signal(number, signal.SIG_DFL)
