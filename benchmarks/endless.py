"""A game with cycles that has too many positions to list."""

from dataclasses import dataclass

from unbeatable import Game


@dataclass(frozen=True)
class Walk(Game[tuple[int, int]]):
    """Both players move one piece on an endless plane, and nobody ever wins."""

    x: int = 0
    y: int = 0

    def moves(self) -> list[tuple[int, int]]:
        return [(1, 0), (-1, 0), (0, 1), (0, -1)]

    def play(self, step: tuple[int, int]) -> "Walk":
        return Walk(self.x + step[0], self.y + step[1], turn=self.turn.other)

    def outcome(self) -> None:
        return None
