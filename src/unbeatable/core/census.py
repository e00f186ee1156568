"""What counting a game gives."""

from collections import Counter
from dataclasses import dataclass, field


@dataclass
class Tally:
    """Of a whole game, or of one ply. A position belongs to the first ply that reaches it."""

    positions: int = 0
    up_to_symmetry: int = 0
    terminal: Counter[int] = field(default_factory=Counter)
    """The finished positions, by winner: a `Player`, or 0 for a draw."""
    games: Counter[int] = field(default_factory=Counter)
    """The sequences of moves that end the game, by winner."""
    tree_nodes: int = 0
    """All sequences of moves, the empty one included."""


@dataclass
class Census:
    """It is filled in ply by ply, so after a limit `plies` shows how far the count came."""

    plies: list[Tally] = field(default_factory=list)
    whole: Tally = field(default_factory=Tally)
    endless: bool = False
    """Whether play can go round a cycle, so that games and tree nodes have no number."""

    def add_up(self) -> None:
        for ply in self.plies:
            self.whole.positions += ply.positions
            self.whole.up_to_symmetry += ply.up_to_symmetry
            self.whole.terminal += ply.terminal
            self.whole.games += ply.games
            self.whole.tree_nodes += ply.tree_nodes
