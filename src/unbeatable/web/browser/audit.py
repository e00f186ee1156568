"""This module audits a tic-tac-toe bot that was pasted into the page, in the page's sandbox."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from unbeatable.audits.audit import Auditor
from unbeatable.audits.bots.bot import Bot
from unbeatable.audits.bots.function import FileBot
from unbeatable.audits.bots.program import ProgramBot
from unbeatable.audits.classes.folders import is_a_python_game
from unbeatable.audits.conventions.convention import Options
from unbeatable.audits.findings import NEEDS_A_LOOK, Audit
from unbeatable.audits.hosts.host import Launcher
from unbeatable.audits.hosts.languages import HOSTS
from unbeatable.audits.hosts.tools import doubt_about
from unbeatable.audits.hosts.python.randomness import random_taken_over
from unbeatable.audits.limits import Limits
from unbeatable.audits.reports.content import Code, Heading, feedback, frames, headline
from unbeatable.audits.sampling import Sampler
from unbeatable.audits.walk import Walk
from unbeatable.engine.errors import InputError
from unbeatable.engine.game import write_position
from unbeatable.games.mnk import TicTacToe
from unbeatable.web.browser import javascript
from unbeatable.web.browser.hosts import JAVASCRIPT, BrowserWorkspace, Guard

MOVE_SECONDS, MEGABYTES = 30.0, 600.0

_PROGRAM_SECONDS = 40.0
"""The audit of a whole program may take this long.

A program is run again for every line of play. If it is too slow for that, its move function is
audited instead.
"""

_FUNCTION_SECONDS = 240.0
"""The audit of a move function may take this long."""

_READS_INPUT = re.compile(r"\b(prompt|readline|process\.stdin)\b")
_NOT_FOR_THE_PAGE = re.compile(
    r"/bot/|JavaScriptError: | \(--[\w-]+ sets this limit\)|/lib/python[\w./]+, line \d+, in \w+\\n"
)


class _Recorder(Auditor):
    """An auditor that keeps the bot's moves, so the page can replay them after the sandbox ends."""

    moves: dict[str, list[str]]

    def _judged(self, bot: Bot, sampler: Sampler, walks: Sequence[Walk]) -> Audit:
        self.moves = {
            write_position(position): [
                position.notation(list(position.moves())[at]) for at in answer.moves
            ]
            for walk in walks
            for position, answer in walk.answers.items()
        }
        return super()._judged(bot, sampler, walks)


def _read_options(text: str) -> tuple[str | None, Options]:
    """Parse the page's options into a function's name and a calling convention.

    The text has the form that an audit suggests when it asks how to call the bot.
    """
    name, *rest = re.split(r"(?:^|\s)--(call|board|marks|numbering)[ =]", text)
    if not (found := re.fullmatch(r"(?:bot\.\w+:)?([\w.]*)", name.strip())):
        raise InputError("Give a function's name, or --call, --board, --marks or --numbering.")
    values = (re.sub(r"""^(["'])(.*)\1$""", r"\2", value.strip()) for value in rest[1::2])
    options = Options(**dict(zip(rest[::2], values, strict=True)))
    options.check(TicTacToe())
    return found[1] or None, options


def audit_pasted(source: str, is_python: bool, given: str, seconds: float, sandbox: Any) -> str:
    """Audit a bot's source, and return the report as JSON.

    `given` is the text of the user's options, and `seconds` is the limit for one move. `sandbox` is
    the JavaScript object that `auditor.js` makes: it measures memory and runs JavaScript bots.
    """
    start, path = TicTacToe(), Path("/bot/bot.py" if is_python else "/bot/bot.js")
    path.parent.mkdir()
    path.write_text(source, "utf-8")
    # This code already runs in a sandboxed frame, so the auditor needs no sandbox of its own.
    limits = Limits(min(seconds, MOVE_SECONDS), MEGABYTES, trust=True)
    workspace = BrowserWorkspace(limits, Guard(sandbox.megabytes, MEGABYTES), sandbox.play)
    try:
        name, options = _read_options(given)
    except InputError as error:
        return json.dumps({"error": str(error)})

    doubt = "" if is_python else doubt_about([path])

    def audited(bot: Bot, total: float) -> tuple[Audit, dict[str, list[str]]]:
        auditor = _Recorder(start, None, total_time=total)
        auditor.moves = {}
        with random_taken_over():
            found = auditor.audit(bot)
        doubted = {
            name: replace(side, verdict="unproven", doubt=doubt)
            for name, side in found.sides.items()
            if doubt and side.verdict == "unbeatable"
        }
        return replace(found, sides={**found.sides, **doubted}), auditor.moves

    def function() -> Bot:
        if not is_python:
            javascript.connect(sandbox)
            outline = javascript.as_python(json.loads(sandbox.outline()))
            path.with_suffix(".py").write_text(outline, "utf-8")
        return FileBot("Your bot", path.with_suffix(".py"), name, start, None, options, workspace)

    if given or not (is_a_python_game(path) if is_python else _READS_INPUT.search(source)):
        return _report(*audited(function(), _FUNCTION_SECONDS), is_python)
    launch = (
        partial(HOSTS[".py"], path) if is_python else lambda _: Launcher([JAVASCRIPT], doubt=doubt)
    )
    found, moves = audited(ProgramBot("Your bot", launch, workspace), _PROGRAM_SECONDS)
    is_cut_short = found.seconds >= _PROGRAM_SECONDS or found.result == NEEDS_A_LOOK
    if found.verdict == "unproven" and is_cut_short and not doubt_about([path]):
        second, more = audited(function(), _FUNCTION_SECONDS)
        if second.verdict in ("unbeatable", "beatable"):
            note = (
                f"Its game could not be played to the end here, so {second._function} was called."
            )
            found, moves = replace(second, assumptions=(note, *second.assumptions)), more
    return _report(found, moves, is_python)


def _report(audit: Audit, moves: dict[str, list[str]], is_python: bool) -> str:
    faults = [side.fault for side in audit.sides.values() if side.fault]
    if not is_python:
        # A JavaScript function is called through Python that we wrote, so its traceback is useless.
        plain = {
            name: replace(side, fault=replace(side.fault, traceback=""))
            for name, side in audit.sides.items()
            if side.fault and audit.method == "function"
        }
        audit = replace(audit, _suspicion=None, sides={**audit.sides, **plain})
    places = " ".join(f"{f.traceback} {f.message}" for f in faults[:1])
    lines = re.findall(rf"bot\.{'py' if is_python else 'js'}, line (\d+)", places)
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
    report = {
        "verdict": audit.verdict,
        "headline": headline(audit).replace("Your bot:", "Your bot's ", 1),
        "parts": [[kinds[type(part)], getattr(part, "text", part)] for part in parts],
        "line": audit.suspect.line if audit.suspect else int(lines[-1]) if lines else None,
        "loss": min(losses, key=lambda loss: len(loss["moves"]), default=None),  # type: ignore[arg-type]
        "sides": [name for name, side in audit.sides.items() if side.positions and not side.fault],
        "moves": moves,
    }
    return _NOT_FOR_THE_PAGE.sub("", json.dumps(report))
