"""This module reads the notes that `native/stand_ins.c` puts among a program's output.

A note lies between the characters 2 and 3. It is one of these:

| note | meaning |
|---|---|
| `2/9` | The program made a random choice, and got outcome 2 of 9. |
| `d7` | The program drew randomness that can't be listed. This is its note number 7. |
| `c7` | The program read the clock. |
| `s7` | What note 7 reported has only become a generator's seed. |
| `a4096` | The program crashed with this address on its stack. |
"""

import re
from dataclasses import dataclass, field

from unbeatable.audits.protocol import DREW, LONGEST_RECORD, Choice

_NOTE = re.compile(r"\x02(?:(\d{1,10})/|([dcsa]))(\d{1,18})\x03")
_UNFINISHED_NOTE = re.compile(r"\x02[\ddcsa/]{0,30}\Z")


@dataclass
class Notes:
    """These are the notes of one turn."""

    is_first_turn: bool
    choices: list[Choice] = field(default_factory=list)
    addresses: list[int] = field(default_factory=list)
    _draws: set[int] = field(default_factory=set)
    _clock_readings: set[int] = field(default_factory=set)
    _unfinished: str = ""

    def read(self, output: str) -> str:
        """Record the notes in some output. Return the output, with those that `resolve` needs."""
        output = self._unfinished + output
        cut = found.start() if (found := _UNFINISHED_NOTE.search(output)) else len(output)
        self._unfinished = output[cut:]
        return _NOTE.sub(self._record, output[:cut])

    def _record(self, note: re.Match[str]) -> str:
        kind, number = note[2], int(note[3])
        if kind in ("d", "c"):
            (self._draws if kind == "d" else self._clock_readings).add(number)
            return note[0]
        if kind == "s":
            self._draws.discard(number)
            self._clock_readings.discard(number)
        elif kind == "a":
            self.addresses.append(number)
        else:
            self.choices.append((int(note[1]), number))
        return ""

    @property
    def _hidden(self) -> set[int]:
        """Return the numbers of the notes that report hidden randomness.

        Timing a move takes two readings of the clock, so a lone reading may have picked the move.
        """
        is_lone = len(self._clock_readings) == 1 and not self.is_first_turn
        return self._draws | self._clock_readings if is_lone else self._draws

    @property
    def has_hidden_randomness(self) -> bool:
        return bool(self._hidden) or len(self.choices) > LONGEST_RECORD

    def resolve(self, text: str) -> str:
        """Return the turn's text with `DREW` for each note of hidden randomness, and no others."""
        hidden = self._hidden
        return _NOTE.sub(lambda note: DREW if int(note[3]) in hidden else "", text)
