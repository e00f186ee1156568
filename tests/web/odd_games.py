"""Users' games that try the server and the page."""

import os
import sys
import time
from dataclasses import dataclass, replace
from pathlib import Path

from unbeatable import Cell, Game, TicTacToe, View

MARKUP = '<img src=x onerror="window.ran=1">'


@dataclass(frozen=True)
class Count(Game):
    left: int = 4

    def moves(self):
        return range(1, min(2, self.left) + 1)

    def play(self, take):
        return replace(self, left=self.left - take, turn=self.turn.other)

    def outcome(self):
        return None if self.left else self.turn.other


class Markup(Count):
    """</p><script>window.ran=1</script>"""

    game_name = f"Markup {MARKUP}"

    def notation(self, take):
        return f"{MARKUP}, & #{take}"

    def player_name(self, player):
        return f"<b>{player:d}</b>"

    def __str__(self):
        return f"{MARKUP}\n{self.left}"


class Pictured(Markup):
    game_name = "Pictured"

    def view(self):
        picks = {self.notation(take): (take - 1,) for take in self.moves()}
        return View((MARKUP, "b"), ("<i>",), (Cell(MARKUP, 1), Cell()), picks)


class Chatty(Count):
    def moves(self):
        sys.stdout.write("listing the moves\n")
        os.write(1, b"and more\n")
        return super().moves()


class Broken(Count):
    def play(self, take):
        return super().play(take + 1 // (self.left - 3) * 0)


class Crashing(Count):
    def outcome(self):
        return os._exit(1) if self.left == 1000 else super().outcome()


class Wide(Count):
    def moves(self):
        return range(1, self.left + 1)


@dataclass(frozen=True)
class Slow(Count):
    """Its search can't finish. It writes its process's number to a file each time it is at work."""

    note: str = ""
    hangs: bool = False

    def outcome(self):
        if self.note:
            with Path(self.note).open("a") as file:
                file.write(f"{os.getpid()}\n")
            time.sleep(1000 if self.hangs else 0.002)
        return super().outcome()


class Centreless(TicTacToe):
    def moves(self):
        return [cell for cell in super().moves() if cell != 4] or [4]
