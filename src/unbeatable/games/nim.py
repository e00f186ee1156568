"""In Nim, players take any number of sticks from one heap, and whoever takes the last wins."""

import re
from collections.abc import Hashable
from dataclasses import dataclass, replace
from math import prod
from string import ascii_lowercase
from typing import Self

from unbeatable.engine.errors import InputError
from unbeatable.engine.game import Game, Player, check_move
from unbeatable.engine.view import Cell, View
from unbeatable.engine.words import quoted
from unbeatable.games.editing import COUNTING, Editable, recounted
from unbeatable.games.grid import MAX_SIDE
from unbeatable.games.read_marks import split_side, with_side

MAX_HEAPS = 26
MAX_STICKS = 1_000
_FEW_MOVES = 3_000_000
"""Plain Python solves a game within seconds if its positions have up to this many moves in all."""

Take = tuple[int, int]
"""A move is the index of a heap, and the number of sticks to take from that heap."""

_MOVE_HELP = "a heap's letter and how many to take, such as a2"


@dataclass(frozen=True)
class Nim(Game[Take], Editable):
    """This is a position of Nim, in which MAX is called First.

    A move takes any number of sticks from one heap.
    """

    heaps: tuple[int, ...] = (3, 4, 5)

    @classmethod
    def of(cls, *heaps: int) -> Self:
        """Return the start of a game with these heaps, or with 3, 4 and 5 if none are given."""
        if len(heaps) > MAX_HEAPS or max(heaps, default=0) > MAX_STICKS:
            raise InputError(f"Nim has up to {MAX_HEAPS} heaps of up to {MAX_STICKS:,} sticks")
        return cls(heaps) if heaps else cls()

    def moves(self) -> list[Take]:
        return [(at, take) for at, heap in enumerate(self.heaps) for take in range(1, heap + 1)]

    def play(self, move: Take, /) -> Self:
        heaps = list(self.heaps)
        match move:
            case int(heap), int(taken) if 0 <= heap < len(heaps) and 0 < taken <= heaps[heap]:
                pass
            case _:
                check_move(self, move)
        heaps[move[0]] -= move[1]
        return replace(self, heaps=tuple(heaps), turn=Player(-self.turn))

    def outcome(self) -> int | None:
        return None if any(self.heaps) else Player(-self.turn)

    def key(self) -> Hashable:
        """Return the heaps in order of size. The turn is left out, as both sides move alike."""
        return tuple(sorted(filter(None, self.heaps))) if type(self) in (Nim, MisereNim) else self

    def candidates(self) -> list[Take]:
        """Return the moves with the biggest takes first, since they lead to small positions."""
        return sorted(self.moves(), key=lambda move: -move[1])

    @property
    def game_name(self) -> str:
        return "nim"

    def player_name(self, player: Player) -> str:
        return "First" if player == Player.MAX else "Second"

    def notation(self, move: Take, /) -> str:
        return f"{ascii_lowercase[move[0]]}{move[1]}"

    def view(self) -> View:
        """Return a board with a row of sticks for each heap, or with counts if a heap is too long.

        Picking a stick takes that stick and all those to its right.
        """
        rows, width = tuple(ascii_lowercase[: len(self.heaps)]), max(1, *self.heaps)
        if width > MAX_SIDE:
            counts = tuple(Cell(str(heap)) for heap in self.heaps)
            picks = {self.notation(move): (move[0],) for move in self.moves()}
            return View(("sticks",), rows, counts, picks, move_help=_MOVE_HELP, surface="heaps")
        return View(
            columns=tuple(str(take + 1) for take in range(width)),
            rows=rows,
            cells=tuple(
                Cell("I" if at < heap else "") for heap in self.heaps for at in range(width)
            ),
            picks={
                self.notation((at, take)): (at * width + self.heaps[at] - take,)
                for at, take in self.moves()
            },
            move_help=_MOVE_HELP,
            surface="heaps",
        )

    def _hook_is_small(self) -> bool:
        return prod(heap + 1 for heap in self.heaps) * sum(self.heaps) <= _FEW_MOVES

    def _editor_brushes(self) -> dict[str, Cell]:
        return COUNTING

    def _editor_paint(self, row: int, column: int, brush: str) -> Self:
        return replace(self, heaps=recounted(self.heaps, row, brush, MAX_STICKS))

    def read_move(self, text: str, /) -> Take:
        typed = re.fullmatch(r"([a-z])[ :-]?([0-9]{1,9})", str(text).strip().lower())
        if not typed:
            raise InputError(f"{quoted(text)} is not a move; type {_MOVE_HELP}")
        at, take = ascii_lowercase.index(typed[1]), int(typed[2])
        if at >= len(self.heaps):
            raise InputError(f"there is no heap {typed[1]}")
        if not self.heaps[at]:
            raise InputError(f"heap {typed[1]} is empty")
        if not 1 <= take <= self.heaps[at]:
            raise InputError(f"take from 1 to {self.heaps[at]} from heap {typed[1]}, not {take}")
        return at, take

    def __str__(self) -> str:
        return with_side(",".join(map(str, self.heaps)), self)

    def read_position(self, text: str, /) -> Self:
        if "\t" not in str(text).strip():
            heaps, turn = split_side(text, self)
            sizes = re.split(r" ?[,/] ?| ", heaps.strip("[]() "))
            if all(re.fullmatch("[0-9]{1,9}", size) for size in sizes):
                return replace(self, heaps=self.of(*map(int, sizes)).heaps, turn=turn)
        raise InputError(f"{quoted(text)} is not a position; write the heaps as in 3,4,5")


@dataclass(frozen=True)
class MisereNim(Nim):
    """In misère Nim, whoever takes the last stick loses."""

    def outcome(self) -> int | None:
        return None if any(self.heaps) else self.turn

    @property
    def game_name(self) -> str:
        return "misere-nim"
