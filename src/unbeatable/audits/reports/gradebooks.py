"""This module writes marks in the forms that course platforms import."""

import json
from collections import Counter
from collections.abc import Sequence
from html import escape

from unbeatable.audits.findings import Score
from unbeatable.audits.reports.as_data import csv_of
from unbeatable.audits.reports.content import suspect_line, why_no_mark
from unbeatable.audits.reports.report import Audit

GRADESCOPE_SECONDS, GRADESCOPE_MEGABYTES = 400.0, 450.0
"""These limits on a bot leave room for the audit itself within Gradescope's 600 s and 768 MB."""

_NOT_YET = "Not marked yet: this needs a look from a teacher"


def _platform(audits: Sequence[Audit]) -> str:
    """Return the name of the one platform that the students are from, or else ""."""
    platforms = {audit._student.platform for audit in audits if audit._student}
    return platforms.pop() if len(platforms) == 1 else ""


def left_out(audits: Sequence[Audit]) -> dict[int, str]:
    """Return why each submission that has no row in the gradebook has none, by its index.

    An empty cell would wipe a mark that the platform has, so a bot with no mark has no row.
    """
    ids, reasons = Counter(audit.student_id for audit in audits), {}
    for index, audit in enumerate(audits if _platform(audits) else ()):
        if not audit._student:
            reasons[index] = "it is unmatched, since its name is not one that the platform writes"
        elif not audit.student_id:
            reasons[index] = f"it is unmatched, since {audit._student.doubt}"
        elif ids[audit.student_id] > 1:
            reasons[index] = "its student has more than one submission"
        elif audit.points is None:
            reasons[index] = "it has no mark yet"
    return reasons


def as_gradebook(audits: Sequence[Audit]) -> str:
    """Return the marks as CSV, in the form that the submissions' platform imports."""
    scores, platform, omitted = audits[0]._scores, _platform(audits), left_out(audits)
    assert scores
    known = [audit for index, audit in enumerate(audits) if index not in omitted]
    rows: list[list[object]]
    if platform == "canvas":
        rows = [
            ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", scores.title],
            ["Points Possible", "", "", "", "", f"{scores.out_of:g}"],
        ]
        rows += [[each.student, each.student_id, "", "", "", _mark(each)] for each in known]
    elif platform == "moodle":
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
    assert audit._scores
    reasons = dict.fromkeys(part.reason for part in audit._scores.parts if part.reason)
    suspect = [f"Suspect: {line}" for line in [suspect_line(audit)] if line]
    return escape(" ".join([f"Your bot is {audit.verdict}.", *reasons, *suspect]))


def as_gradescope(audit: Audit) -> str:
    """Return Gradescope's `results.json`.

    Gradescope refuses results with no score. So a bot with no mark gets one test that is worth
    nothing, and whose name says that a person will mark it.
    """
    assert audit._scores
    results: dict[str, object] = {"output": str(audit), "output_format": "text"}
    if audit.points is None:
        results["tests"] = [_test(Score(_NOT_YET, 0, 0, " ".join(why_no_mark(audit))))]
    else:
        results |= {"score": audit.points, "tests": list(map(_test, audit._scores.parts))}
    return json.dumps(results | {"execution_time": round(audit.seconds)}, indent=2) + "\n"


def _test(part: Score) -> dict[str, object]:
    return {
        "name": part.criterion,
        "score": round(part.points, 2),
        "max_score": round(part.out_of, 2),
        "status": "failed" if part.reason else "passed",
        "output": part.reason,
    }
