"""Writes to a terminal, or whatever stands in for one."""

import errno
import json
import locale
import os
import shutil
import sys
import textwrap
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from typing import TextIO

import click

from unbeatable.core.drawing.lettering import with_ascii_signs

_outputs: list[TextIO] = []


@contextmanager
def prints_kept_apart() -> Iterator[None]:
    """Only `say` reaches standard output. What a user's game prints goes to standard error."""
    _outputs.append(sys.stdout)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        _outputs.pop()


def output() -> TextIO:
    return _outputs[-1] if _outputs else sys.stdout


def is_terminal(stream: TextIO | None) -> bool:
    return stream is not None and stream.isatty()


def is_rich_terminal(stream: TextIO | None) -> bool:
    return is_terminal(stream) and os.environ.get("TERM") != "dumb"


def screen_width() -> int | None:
    """None unless results go to a terminal."""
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
    """Without UTF-8, signs are drawn in ASCII, and a letter may lose its accent or become `?`."""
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
    """Write a result."""
    _write(text + end, output())


def say_json(record: object) -> None:
    say(json.dumps(record))


def say_file(text: str) -> None:
    """Write a document in UTF-8, whatever the terminal has."""
    _write(text.encode(errors="replace"), output())


def note(text: str) -> None:
    _write(text + "\n", sys.stderr)


def complain(message: str) -> None:
    note(f"{click.style('Error:', fg='red', bold=True)} {message}")


def _write(data: str | bytes, stream: TextIO | None) -> None:
    """Styles are removed unless a terminal wants them."""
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
