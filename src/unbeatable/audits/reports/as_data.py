"""This module writes audits as JSON and as CSV."""

import csv
import io
import json
from collections.abc import Iterable, Sequence
from dataclasses import fields, is_dataclass

from unbeatable.audits.findings import Side
from unbeatable.audits.reports.content import mistakes, notes, side_names, suspect_line
from unbeatable.audits.reports.report import Audit
from unbeatable.engine.game import Game, write_position
from unbeatable.engine.words import printable

_FORMULA_SIGNS = tuple("=+-@＝＋－＠")


def as_json(audit: Audit) -> str:
    """Return an audit as one line of JSON."""
    record = {
        "bot": audit.bot,
        "submission": audit.submission,
        **_of_the_student(audit),
        "verdict": audit.verdict,
        "result": audit.result,
        "game": audit.game,
        "method": audit.method,
        "sides": audit.sides,
        "suspect": audit.suspect,
        **_measures(audit),
        "first_miss": audit.first_miss,
        "same_as": audit.same_as,
        "causes": audit.causes,
        "rule_errors": audit.rule_errors,
        "assumptions": audit.assumptions,
        "notes": notes(audit),
        "seconds": round(audit.seconds, 3),
        "thinking_seconds": round(audit.thinking_seconds, 3),
    }
    return json.dumps(record, default=_plain)


def _of_the_student(audit: Audit) -> dict[str, object]:
    return {name: getattr(audit, name) for name in ("student", "student_id", "late", "points")}


def _measures(audit: Audit) -> dict[str, object]:
    return {name: getattr(audit, name) for name in ("searches", "prunes", "sees_ahead", "strength")}


def _plain(value: object) -> object:
    if isinstance(value, Game):
        return write_position(value)
    if not is_dataclass(value):
        return str(value)
    return {each.name: getattr(value, each.name) for each in fields(value)}


def as_csv(audits: Sequence[Audit]) -> str:
    names = side_names(audits)
    records = [_row(audit, names) for audit in audits]
    return csv_of([list(records[0]), *(record.values() for record in records)])


def csv_of(rows: Iterable[Iterable[object]]) -> str:
    out = io.StringIO()
    csv.writer(out, lineterminator="\n").writerows([map(_cell, row) for row in rows])
    return out.getvalue()


def _row(audit: Audit, names: Sequence[str]) -> dict[str, object]:
    row: dict[str, object] = {"bot": audit.bot, "submission": audit.submission}
    row |= {"verdict": audit.verdict, "result": audit.result}
    for name in names:
        columns = _columns(audit.sides.get(name) or Side(verdict="unproven"))
        row |= {
            f"{name}_{key}": value if name in audit.sides else "" for key, value in columns.items()
        }
    faults = (side.fault for side in audit.sides.values() if side.fault)
    return row | {
        "mistakes": "; ".join(mistakes(audit)),
        "error": next((fault.message for fault in faults), ""),
        "notes": " ".join(notes(audit)),
        "seconds": round(audit.seconds, 2),
        **_of_the_student(audit),
        "suspect": suspect_line(audit),
        **_measures(audit),
        "same_as": "; ".join(audit.same_as or ()),
    }


def _columns(side: Side) -> dict[str, object]:
    return {
        "verdict": side.verdict,
        "positions": side.positions,
        "shortest_loss": " ".join(side.shortest_loss or ()),
        "missed_wins": side.missed_wins,
        "slow_wins": side.slow_wins,
    }


def _cell(value: object) -> str:
    """Return a value as a CSV cell.

    A spreadsheet must not take text for a formula, even if it splits the row at semicolons.
    """
    if not isinstance(value, str):
        return "" if value is None else str(value)
    parts = printable(value).strip().split(";")
    return ";".join(
        f"'{part}" if part.lstrip('"').startswith(_FORMULA_SIGNS) else part for part in parts
    )
