"""A class of bots at a glance."""

from collections import Counter
from collections.abc import Sequence

from unbeatable.audits.findings import NEEDS_A_LOOK, NO_DEPTH, Audit
from unbeatable.audits.reports.feedback import DEEDS, finding, loading_fault
from unbeatable.core.words import counted, listed

_RESULTS = (
    "unbeatable",
    "beatable",
    "faulty",
    "timed out",
    "not loaded",
    NEEDS_A_LOOK,
    "unproven",
)


def mistakes(audit: Audit) -> list[str]:
    """The kinds of mistake that a bot makes, the gravest first. A slow win is none."""
    sides = audit.sides.values()
    if fault := loading_fault(audit):
        return [] if fault.kind == "unclear" else ["does not load"]
    kinds = [cause.name for cause in audit.causes if cause.name != NO_DEPTH]
    if not kinds and any(side.mistake for side in sides):
        kinds.append("loses for no known cause")
    kinds += [DEEDS[side.fault.kind] for side in sides if side.fault]
    kinds += [f"has a wrong {error.function}()" for error in audit.rule_errors or ()]
    if audit.verdict != "beatable" and any(side.missed_wins for side in sides):
        kinds.append("lets a forced win go")
    return list(dict.fromkeys(kinds))


def remark(audit: Audit) -> str:
    fault = loading_fault(audit)
    others = [f"not audited: {listed(audit._other_files, 3)}"] if audit._other_files else []
    return "; ".join([*others, *([fault.message] if fault else mistakes(audit))])


def table(audits: Sequence[Audit]) -> list[list[str]]:
    """With a row of headings."""
    rows = [["bot", "result", *(f"as {name}" for name in audits[0].sides), "remarks"]]
    for audit in audits:
        rows.append(
            [audit.submission, audit.result, *map(finding, audit.sides.values()), remark(audit)]
        )
    return rows


def by_result(audits: Sequence[Audit]) -> dict[str, int]:
    counts = Counter(audit.result for audit in audits)
    return {name: counts[name] for name in _RESULTS if counts[name]}


def totals(audits: Sequence[Audit]) -> str:
    counts = ", ".join(
        f"{count:,} {'need a look' if name == NEEDS_A_LOOK and count > 1 else name}"
        for name, count in by_result(audits).items()
    )
    return f"{counted(len(audits), 'bot')}: {counts}."


def by_mistake(audits: Sequence[Audit]) -> list[tuple[str, int]]:
    return Counter(kind for audit in audits for kind in mistakes(audit)).most_common()
