"""This module audits a tic-tac-toe bot that was pasted into the page, in the page's sandbox.

The auditor is the terminal's own. Only its hosts differ, since a browser has no processes.
"""

import json
import re
from pathlib import Path
from typing import Any

from unbeatable.audits.auditor import Auditor
from unbeatable.audits.conventions.convention import Options
from unbeatable.audits.hosts.python.randomness import randomness_taken_over
from unbeatable.audits.limits import Limits
from unbeatable.audits.reports.content import Code, Heading, feedback, frames, headline
from unbeatable.audits.reports.report import Audit
from unbeatable.audits.submission import Assignment, Submission
from unbeatable.audits.walk import Walk
from unbeatable.engine.errors import InputError
from unbeatable.engine.game import write_position
from unbeatable.games.mnk import TicTacToe
from unbeatable.web.browser.hosts import BrowserWorkspace, Guard, launcher_in_a_browser

MOVE_SECONDS, TOTAL_SECONDS, MEGABYTES = 30.0, 240.0, 600.0

_NOT_FOR_THE_PAGE = re.compile(
    r"/(bot|scratch/files/bot)/| \(--[\w-]+ sets this limit\)"
    r"|/lib/python[\w./]+, line \d+, in \w+\\n"
)
_COMMAND = "unbeatable audit "


def _read_options(text: str) -> tuple[str | None, Options]:
    """Parse the page's options into a function's name and a calling convention.

    The text may be a whole command, as an audit suggests when it asks how to call the bot.
    """
    name, *rest = re.split(r"(?:^|\s)--(call|board|marks|numbering)[ =]", text)
    if not (found := re.fullmatch(rf"(?:{_COMMAND})?(?:bot\.(?:py|js):?)?([\w.]*)", name.strip())):
        raise InputError("Give a function's name, or --call, --board, --marks or --numbering.")
    values = (re.sub(r"""^(["'])(.*)\1$""", r"\2", value.strip()) for value in rest[1::2])
    unquoted = (value.replace("""'"'"'""", "'") for value in values)
    return found[1] or None, Options(**dict(zip(rest[::2], unquoted, strict=True)))


def audit_pasted(source: str, is_python: bool, given: str, seconds: float, sandbox: Any) -> str:
    """Audit a bot's source, and return the report as JSON.

    `given` is the text of the user's options, and `seconds` is the limit for one move. `sandbox` is
    the JavaScript object that `auditor.js` makes: it measures memory and hosts JavaScript bots.
    """
    path = Path("/bot/bot.py" if is_python else "/bot/bot.js")
    path.parent.mkdir()
    path.write_text(source, "utf-8")
    # This code already runs in a sandboxed frame, so the auditor needs no sandbox of its own.
    limits = Limits(min(seconds, MOVE_SECONDS), MEGABYTES, trust=True)
    workspace = BrowserWorkspace(limits, Guard(sandbox.megabytes, MEGABYTES), sandbox.answer)
    try:
        function, options = _read_options(given)
        assignment = Assignment(
            TicTacToe(), None, options, limits, lambda *_: workspace, launcher_in_a_browser
        )
    except InputError as error:
        return json.dumps({"error": str(error)})
    submission, walks = Submission(path, function, shown_as=path.name), list[Walk]()
    with randomness_taken_over():
        audit = Auditor(assignment, total_time=TOTAL_SECONDS).audit(submission, walks)
    return _NOT_FOR_THE_PAGE.sub("", json.dumps(_for_the_page(audit, walks)))


def _for_the_page(audit: Audit, walks: list[Walk]) -> dict[str, object]:
    """Return a report, with the bot's moves, which the page replays after the sandbox has ended."""
    moves = {
        write_position(position): [position.notation([*position.moves()][m]) for m in answer.moves]
        for walk in walks
        for position, answer in walk.answers.items()
    }
    tracebacks = [side.fault.traceback for side in audit.sides.values() if side.fault]
    lines = re.findall(r"bot\.\w+, line (\d+)", "".join(tracebacks[:1]))
    kinds: dict[type, str] = {Heading: "heading", Code: "code", str: "text"}
    parts = [
        Code(", ".join(frame.caption for frame in part)) if isinstance(part, list) else part
        for part in feedback(audit)
    ]
    losses = [
        {
            "side": name,
            "moves": side.shortest_loss,
            "mistake": next(
                (n for n, f in enumerate(frames(audit.start, side)) if f.is_mistake), None
            ),
            "better": side.mistake and side.mistake.best,
        }
        for name, side in audit.sides.items()
        if side.shortest_loss
    ]
    return {
        "verdict": audit.verdict,
        "result": audit.result,
        "headline": re.sub(
            r"^bot\.\w+(:?)", lambda m: "Your bot's " if m[1] else "Your bot", headline(audit)
        ),
        "parts": [[kinds[type(part)], getattr(part, "text", part)] for part in parts],
        "line": int(lines[-1]) if lines else None,
        "loss": min(losses, key=lambda loss: len(loss["moves"]), default=None),  # type: ignore[arg-type]
        "sides": [name for name, side in audit.sides.items() if side.positions and not side.fault],
        "moves": moves,
    }
