"""This module lowers a game's rules to the source of a module that Numba can compile.

The generated module has one kernel, `rules`, and a helper for each function that the rules reach.
Nothing here imports Numba, so a search in Python can go on while another process compiles that
module.
"""

import re
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from itertools import count
from types import FunctionType
from typing import Any

from unbeatable.compiler.classes import classes_of, fault_of
from unbeatable.compiler.layout import METHODS, NotCompiledError, Place, Words, immediate
from unbeatable.compiler.prelude import Entries
from unbeatable.compiler.statements import Lowering
from unbeatable.engine.game import Game
from unbeatable.games.user.source import source_of

_IMPORTS = """\
from unbeatable.kernels.jit import called_helper, kernel, word_helper
from unbeatable.compiler.memory import load, minus, plus, words
from unbeatable.compiler.runtime import *
"""


class LoweredGame:
    """A `LoweredGame` holds the generated source of a game's rules, and the constants it needs.

    A search may use the source only if there are no `refusals`.
    """

    def __init__(self, start: Game[Any], is_traced: bool = False) -> None:
        """Lower the rules of the game that begins at `start`.

        With `is_traced`, the rules record each statement as it runs, so a failure can name its
        line.
        """
        self.classes = classes_of(start)
        self.constants: list[object] = []
        self.places: list[Place] | None = [] if is_traced else None
        self.refusals: dict[Place | None, str] = {}
        """This maps each line that can't be compiled to the reason.

        A reason that belongs to no line is under None.
        """
        self._names: dict[Hashable, str] = {}
        self._open: list[str] = []
        self._numbers = count()
        self._texts = [_IMPORTS]

        with self._noting_a_refusal():
            if fault := fault_of(type(start)):
                raise NotCompiledError(fault)
            Words(self.classes).of(start)
        entry = ["@kernel(words(5))", "def rules(heap, which, position, move, _):"]
        for number, name in enumerate(METHODS):
            with self._noting_a_refusal():
                call = f"{self.name_of(getattr(Entries, name), type(start))}(heap, position, move)"
                entry += [f"    if which == {number}:", f"        return {call}"]
        self.source = "\n\n".join([*self._texts, "\n".join([*entry, "    return position\n"])])

    @contextmanager
    def _noting_a_refusal(self) -> Iterator[None]:
        try:
            yield
        except NotCompiledError as error:
            self.refusals.setdefault(None, str(error))

    def constant(self, value: object) -> str:
        """Return the generated source that gives a constant's word.

        An object is looked up at run time, so that no cached file holds its value.
        """
        if (word := immediate(value, self.classes)) is not None:
            return str(word)
        if not any(value is each for each in self.constants):
            Words(self.classes).of(value)
            self.constants.append(value)
        return f"constant(heap, {[each is value for each in self.constants].index(True)})"

    def name_of(self, function: FunctionType, owner: type | None, takes_class: bool = False) -> str:
        """Return a function's name in the generated module, and lower it first if necessary."""
        key = function, owner, takes_class
        if key in self._names:
            return self._defined(key)
        if not (node := source_of(function)):
            raise NotCompiledError(
                f"the source of {function.__name__} is not in a file, or has changed since it was "
                "loaded"
            )
        return self.define(key, Lowering(self, function, node, owner, takes_class))

    def define(self, key: Hashable, lowering: Lowering) -> str:
        """Add a function to the generated module, and return the function's name there.

        Nothing is added if a function has already been defined under `key`.
        """
        if key not in self._names:
            plain = re.sub(r"\W", "", lowering.function.__name__)
            lowering.name = self._names[key] = f"f{next(self._numbers)}_{plain}"
            self._open.append(lowering.name)
            try:
                self._texts.append(lowering.text())
            except NotCompiledError:
                del self._names[key]
                raise
            finally:
                self._open.pop()
        return self._defined(key)

    def _defined(self, key: Hashable) -> str:
        """Return the name of the function under `key`, or raise on mutual recursion."""
        if self._names[key] in self._open[:-1]:
            raise NotCompiledError(
                "two functions that call each other are not compiled; merge them"
            )
        return self._names[key]
