# ruff: noqa: RUF015 (The game is written as users write games.)
"""Rules that depend on the order of a set. CPython walks {1, 8} as 8, 1."""

from dataclasses import dataclass, replace

from unbeatable import Game


@dataclass(frozen=True)
class Order(Game[int]):
    left: int = 8

    def moves(self):
        return [list({1, self.left})[0]]

    def play(self, take):
        return replace(self, left=self.left - take, turn=self.turn.other)

    def outcome(self):
        return None if self.left else self.turn.other
