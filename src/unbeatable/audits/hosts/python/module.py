"""This host loads a Python file as a module, and calls its functions."""

import json
import os
import pickle
from base64 import b64decode
from collections.abc import Collection
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any

from unbeatable.audits.hosts.python.functions import Functions
from unbeatable.audits.hosts.python.guards import Alarm, Guard, silence, take_over
from unbeatable.audits.hosts.python.loader import Loader
from unbeatable.audits.hosts.python.obstacles import obstacle_in
from unbeatable.audits.hosts.python.outline import outline_of
from unbeatable.audits.hosts.python.randomness import Roll
from unbeatable.audits.protocol import SHAPES, Call, Load, Outline, Return, Script, choices_in
from unbeatable.audits.suspects.recursion import CallTree
from unbeatable.engine.blame import message_of, traceback_of

_SET_UP_SECONDS = 1.0


class Counters:
    """This keeps a bot's flags and counters as they would be in one game, though lines are
    mixed.
    """

    def __init__(self) -> None:
        self._after: dict[int, dict[str, Any]] = {}

    def watch(self, names: dict[str, Any], declared: Collection[str]) -> None:
        """Follow a newly loaded module. `declared` are the names in its `global` statements."""
        self._names, self._declared, self._is_new = names, declared, True
        self._at_first = self._values()

    def _values(self) -> dict[str, Any]:
        values = ((name, self._names.get(name)) for name in self._declared)
        return {name: value for name, value in values if isinstance(value, int)}

    def restore(self, script: Script) -> None:
        self._names.update(self._after.get(script.follows, self._at_first))

    def keep(self, script: Script, seconds: float) -> None:
        if self._is_new and seconds > _SET_UP_SECONDS:  # A flag may say that a table is filled.
            self._at_first = self._values()
        self._is_new = False
        if self._declared and script.number:
            self._after[script.number] = self._values()


class ModuleHost:
    _functions: Functions

    def __init__(self, path: Path, alarm: Alarm) -> None:
        self._path, self._alarm = path, alarm
        self._loader: Loader | None = None
        self._counters = Counters()

    def answer(self, line: bytes) -> bytes:
        """Return the answer to a request of `protocol.py`."""
        ((request, value),) = json.loads(line).items()
        if request == "rules":
            return json.dumps(list(map(asdict, self._rule_errors(value)))).encode()
        if script := value["script"]:
            value["script"] = Script(choices_in(script[0]), *script[1:])
        tree = CallTree() if value["trace"] == SHAPES else None
        if tree:
            value["trace"] = None
            tree.start()
        answer = self._load(Load(**value)) if request == "load" else self._call(Call(**value))
        if tree:
            tree.stop()
            answer.traced = tree.shapes()
        return json.dumps(vars(answer)).encode()

    def _load(self, request: Load) -> Outline:
        if not self._loader:
            if request.game:  # Its positions can't be read until their class is here.
                from unbeatable.games.registry import load_game

                load_game(os.path.expanduser(request.game))  # noqa: PTH111
            self._loader = Loader(self._path)
            take_over()
        silence()
        loader, constants = self._loader, self._loader.source.constants()
        roll = Roll(request.script, constants)
        guard = Guard(self._alarm, request.patience, roll, loader.is_forgiving)
        try:
            with roll:
                names = loader.run_as_a_module(guard)
        except BaseException as error:
            obstacle = obstacle_in(error, self._path)
            return Outline(
                error=message_of(error), traceback=traceback_of(error), obstacle=obstacle
            )
        self._functions = Functions(names, self._alarm, self._path, constants)
        self._counters.watch(names, loader.source.declared_global())
        outline = outline_of(names, self._functions.values, loader.source, request.function)
        return replace(
            outline,
            skipped=guard.skipped,
            choices=tuple(roll.choices),
            has_hidden_randomness=roll.is_hidden,
        )

    def _call(self, request: Call) -> Return:
        if request.position:
            request = request._replace(position=pickle.loads(b64decode(request.position)))
        if request.script:
            self._counters.restore(request.script)
        returned = self._traced(request) if request.trace else self._functions.call(request)
        if request.script:
            self._counters.keep(request.script, returned.seconds)
        return returned

    def _traced(self, request: Call) -> Return:
        from unbeatable.audits.suspects.suspect import suspicion_of  # Only a loss needs these.
        from unbeatable.audits.suspects.tracing import CallTrace

        cells, played = request.trace
        trace = CallTrace(cells)
        trace.start()
        self._functions.call(request)
        trace.stop()
        return Return(traced=suspicion_of(trace, played).as_list())

    def _rule_errors(self, seconds: float) -> list[Any]:
        from unbeatable.audits.hosts.python.cs50 import RuleCheck  # Only CS50 modules need this.

        return RuleCheck(self._functions.names, partial(self._alarm.after, seconds)).errors()
