"""Shows finished audits, and writes them where `--output` says."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path

import click

from unbeatable.audits.findings import Audit
from unbeatable.audits.reports import as_text
from unbeatable.audits.reports.formats import FORMATS, pages, written
from unbeatable.cli.terminal import note, say, say_file, screen_width
from unbeatable.core.drawing.lettering import printable
from unbeatable.core.errors import InputError
from unbeatable.core.files import check_folder, format_of, write_whole
from unbeatable.core.words import counted, quoted

_FOLDER = "folder"
_COLOURS = {"unbeatable": "green", "beatable": "red", None: None}


def report(
    audits: Sequence[Audit], form: str, files: dict[str, str], is_class: bool, replace: bool = True
) -> None:
    try:
        if form == "text":
            say(_for_the_screen(audits, is_class, bool({"html", _FOLDER} & set(files.values()))))
        elif form != "json":
            say_file(written(audits, form, is_class))
    finally:
        for output, kind in files.items():
            if kind == _FOLDER:
                Path(output).mkdir(exist_ok=True)
                texts = {Path(output, name): page for name, page in pages(audits).items()}
            else:  # Excel needs the mark to read UTF-8.
                texts = {Path(output): "\ufeff" * (kind == "csv") + written(audits, kind, is_class)}
            if paths := [path for path in texts if replace or not path.exists()]:
                for path in paths:
                    write_whole(path, texts[path])
                count = f"{counted(len(paths), 'page')} to " * (kind == _FOLDER)
                note(f"Wrote {count}{printable(output)}")


def kind_of(output: str) -> str:
    """The format of what `--output` names, which is checked before any bot runs."""
    if not (output.endswith(("/", os.sep)) or os.path.isdir(output)):
        check_folder(output)
        return format_of(output, FORMATS)
    if not os.path.isdir(output):
        if os.path.exists(Path(output)):
            raise InputError(f"{quoted(output, 200)} is a file, not a folder")
        check_folder(Path(output))
    return _FOLDER


def _paint(text: str, verdict: str | None) -> str:
    return click.style(text, fg=_COLOURS.get(verdict, "yellow"), bold=True)


def _for_the_screen(audits: Sequence[Audit], is_class: bool, has_pages: bool) -> str:
    width = (columns := screen_width()) and columns - 1
    if is_class:
        advice = "For the details, audit one bot by name, or add --output report.html."
        is_due = not has_pages and any(found.verdict != "unbeatable" for found in audits)
        return (
            as_text.class_as_text(audits, _paint, width or sys.maxsize) + f"\n\n{advice}" * is_due
        )
    return as_text.as_text(audits[0], _paint, min(max(30, width or as_text.WIDTH), 100))
