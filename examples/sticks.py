from dataclasses import dataclass, replace

from unbeatable import Game


@dataclass(frozen=True)
class Sticks(Game[int]):
    """Take one to three sticks; whoever takes the last one wins."""

    left: int = 21

    def moves(self) -> range:
        return range(1, min(3, self.left) + 1)

    def play(self, take: int) -> "Sticks":
        return replace(self, left=self.left - take, turn=self.turn.other)

    def outcome(self) -> int | None:
        return None if self.left else self.turn.other
