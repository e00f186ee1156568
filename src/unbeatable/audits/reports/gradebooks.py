"""This module writes marks in the forms that course platforms import."""

import json
from collections.abc import Sequence
from html import escape

from unbeatable.audits.reports.as_data import csv_of
from unbeatable.audits.reports.content import headline, suspect_line
from unbeatable.audits.reports.report import Audit


def as_gradebook(audits: Sequence[Audit]) -> str:
    """Return the marks as CSV for the submissions' platform. A missing mark is an empty cell."""
    scores = audits[0]._scores
    assert scores
    known = [audit for audit in audits if audit._student]
    platforms = {audit._student.platform for audit in audits if audit._student}
    rows: list[list[object]]
    if platforms == {"canvas"}:
        rows = [
            ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", scores.title],
            ["Points Possible", "", "", "", "", f"{scores.out_of:g}"],
        ]
        rows += [[each.student, each.student_id, "", "", "", _mark(each)] for each in known]
    elif platforms == {"moodle"}:
        rows = [["Identifier", "Full name", "Grade", "Last modified (grade)", "Feedback comments"]]
        rows += [
            [f"Participant {each.student_id}", each.student, _mark(each), "", _comment(each)]
            for each in known
        ]
    else:
        rows = [["student", "student_id", scores.title]]
        rows += [[each.student or each.submission, each.student_id, _mark(each)] for each in audits]
    return csv_of(rows)


def _mark(audit: Audit) -> str:
    return "" if audit.points is None else f"{audit.points:g}"


def _comment(audit: Audit) -> str:
    """Return a student's feedback comment, escaped because Moodle reads it as HTML."""
    words = [headline(audit).replace(audit.bot, "Your bot", 1), suspect_line(audit)]
    return escape(" Suspect: ".join(filter(None, words))) if audit.points is not None else ""


def as_gradescope(audit: Audit) -> str:
    """Return Gradescope's `results.json`, which has no score if the bot got no mark."""
    assert audit._scores
    results: dict[str, object] = {"output": str(audit), "output_format": "text"}
    if audit.points is not None:
        tests = [
            {
                "name": part.criterion,
                "score": round(part.points, 2),
                "max_score": round(part.out_of, 2),
                "status": "passed" if part.points else "failed",
            }
            for part in audit._scores.parts
        ]
        results |= {"score": audit.points, "tests": tests, "execution_time": round(audit.seconds)}
    return json.dumps(results, indent=2) + "\n"
