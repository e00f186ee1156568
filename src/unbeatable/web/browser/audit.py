"""This module audits and plays a tic-tac-toe bot that was pasted into the page, in its sandbox.

The auditor is the terminal's own. Only its hosts differ, since a browser has no processes.
"""

import json
import re
from contextlib import ExitStack
from itertools import chain
from pathlib import Path
from typing import Any

from unbeatable.audits.auditor import Auditor
from unbeatable.audits.bot import Bot
from unbeatable.audits.bots.loading import loaded_bot
from unbeatable.audits.conventions.convention import Options
from unbeatable.audits.findings import NoBotError
from unbeatable.audits.hosts.python.randomness import randomness_taken_over
from unbeatable.audits.limits import Limits
from unbeatable.audits.matches import BotPlayer
from unbeatable.audits.protocol import Script
from unbeatable.audits.reports.content import Code, Heading, feedback, frames, headline
from unbeatable.audits.reports.report import Audit
from unbeatable.audits.submission import Assignment, Submission
from unbeatable.audits.walk import Walk
from unbeatable.engine.errors import InputError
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


class PastedBot:
    """This is a pasted bot in its sandbox, where the page can audit it or ask it for a move."""

    def __init__(
        self, source: str, is_python: bool, given: str, seconds: float, sandbox: Any
    ) -> None:
        """Take a bot's source, the text of the user's options, and the limit for one move.

        `sandbox` is the JavaScript object that `auditor.js` makes. It measures memory, and hosts
        JavaScript bots.
        """
        self._path = Path("/bot/bot.py" if is_python else "/bot/bot.js")
        self._path.parent.mkdir()
        self._path.write_text(source, "utf-8")
        self._given = given
        # This code already runs in a sandboxed frame, so the auditor needs no sandbox of its own.
        self._limits = Limits(min(seconds, MOVE_SECONDS), MEGABYTES, trust=True)
        guard = Guard(sandbox.megabytes, MEGABYTES)
        self._workspace = BrowserWorkspace(self._limits, guard, sandbox.answer)
        self._loading = ExitStack()
        self._bot: Bot | None = None
        self._last_call = 0

    def answer(self, request: str) -> str:
        """Answer a request in JSON, which asks for an `audit`, or for a reply to some `moves`."""
        fields = json.loads(request)
        try:
            with randomness_taken_over():
                found = self._audit() if "audit" in fields else self._move(**fields)
        except InputError as error:
            found = {"error": str(error)}
        return _NOT_FOR_THE_PAGE.sub("", json.dumps(found))

    def _task(self) -> tuple[Submission, Assignment]:
        function, options = _read_options(self._given)
        hosting = (lambda *_: self._workspace), launcher_in_a_browser
        assignment = Assignment(TicTacToe(), None, options, self._limits, *hosting)
        return Submission(self._path, function, shown_as=self._path.name), assignment

    def _audit(self) -> dict[str, object]:
        (submission, assignment), walks = self._task(), list[Walk]()
        audit = Auditor(assignment, total_time=TOTAL_SECONDS).audit(submission, walks)
        return _for_the_page(audit, walks)

    def _move(self, moves: list[str], level: str, seed: int) -> dict[str, object]:
        """Return the bot's next `move` in a game, which begins anew if the bot has yet to move.

        A program that has menus is set to the `level` that its audit describes. The `seed`
        settles the bot's random choices, and is above 0.
        """
        position = TicTacToe().after(*moves)
        try:
            if not self._bot:
                self._bot, _ = self._loading.enter_context(loaded_bot(*self._task()))
            if len(moves) < 2:
                for setting in chain.from_iterable(self._bot.levels(position.turn)):
                    if setting == level:
                        break
                self._last_call = next(self._bot.starts())
            script = Script((), seed, self._last_call)
            self._last_call = script.number
            return {"move": position.notation(BotPlayer(self._bot).move(position, script))}
        except NoBotError as error:
            return {"error": f"It gave no move: {error.fault.message}"}


def _for_the_page(audit: Audit, walks: list[Walk]) -> dict[str, object]:
    """Return a report as the page shows it, with the `levels` at which each side can be played."""
    judged = (walk for walk in walks if walk.level in ("", *audit.assumptions))
    worst_last = sorted(judged, key=lambda walk: walk.merit, reverse=True)
    levels = {audit.start.player_name(walk.side): walk.level for walk in worst_last if walk.answers}
    suspicion = audit._suspicion
    first, count = (suspicion.first_line, len(suspicion.code)) if suspicion else (0, 0)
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
        "suspect": list(range(first, first + count)),
        "levels": levels,
    }
