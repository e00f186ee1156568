"""This module lists the formats of a report, and writes audits in any of them."""

import re
from collections.abc import Iterable, Iterator, Sequence

from unbeatable.audits.reports import as_data, as_text, gradebooks
from unbeatable.audits.reports.report import Audit

FORMATS = "text", "json", "csv", "html"
FOR_PLATFORMS = {"gradebook": "csv", "gradescope": "json"}
"""This maps each course platform's format to the plain format whose place it takes."""

_LONGEST_NAME = 160
"""A page's file is named after at most this many bytes of its submission's name."""


def render(audits: Sequence[Audit], form: str, is_class: bool) -> str:
    if form == "json":
        return "".join(f"{as_data.as_json(found)}\n" for found in audits)
    if form == "text":
        overview = [as_text.class_as_text(audits)] if is_class else []
        return "\n\n\n".join([*overview, *map(str, audits)]) + "\n"
    if form == "gradebook":
        return gradebooks.as_gradebook(audits)
    if form == "gradescope":
        return gradebooks.as_gradescope(audits[0])
    if form == "csv":
        return as_data.as_csv(audits)
    from unbeatable.audits.reports.as_html import as_html  # Only HTML needs Jinja and SVG.

    return as_html(audits)


def pages(audits: Sequence[Audit]) -> dict[str, str]:
    """Return an HTML page for each student, keyed by the name of its file."""
    named = zip(page_names(audit.submission for audit in audits), audits, strict=True)
    return {name: render([audit], "html", is_class=False) for name, audit in named}


def page_names(submissions: Iterable[str]) -> Iterator[str]:
    """Yield the name of each submission's page. The names differ by more than their case."""
    taken: set[str] = set()
    for submission in submissions:
        plain = re.sub(r"[^\w ,.()-]+", "_", submission)
        stem = name = plain.encode()[:_LONGEST_NAME].decode(errors="ignore").strip(" .") or "bot"
        while name.lower() in taken:
            name = f"{stem}-{len(taken)}" if name == stem else f"{name}_"
        taken.add(name.lower())
        yield f"{name}.html"
