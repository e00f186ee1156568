"""Reads from a terminal, or whatever stands in for one."""

import io
import sys
from collections.abc import Iterator
from contextlib import redirect_stdout, suppress
from importlib import import_module
from typing import cast

import click

from unbeatable.cli.terminal import fitted, is_terminal, output, say
from unbeatable.core.limits import MAX_CHARACTERS
from unbeatable.games.reading.text import read_lines


def input_lines(longest: int = MAX_CHARACTERS) -> Iterator[str]:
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
