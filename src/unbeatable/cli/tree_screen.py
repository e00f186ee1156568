"""This module describes the terminal to the code that draws a tree as text."""

import click

from unbeatable.cli.terminal import faint, has_unicode, output, screen_width
from unbeatable.trees.as_text import Emphasis, TextScreen


def tree_screen() -> TextScreen:
    """Return the width, the characters and the colours in which a tree may be printed."""
    return TextScreen(max(20, screen_width() or TextScreen().width), has_unicode(output()), _paint)


def _paint(text: str, emphasis: Emphasis) -> str:
    return click.style(text, fg="green", bold=True) if emphasis == "chosen" else faint(text)
