"""In Kalah, players sow seeds round the board, and try to gather the most in their own store."""

import re
from collections.abc import Hashable
from dataclasses import dataclass, replace
from math import inf
from typing import ClassVar, Literal, Self

from unbeatable.engine.errors import AmbiguousPositionError, ImpossiblePositionError, InputError
from unbeatable.engine.game import Game, Player, check_move
from unbeatable.engine.view import Cell, View
from unbeatable.engine.words import counted, quoted
from unbeatable.games.editing import COUNTING, Editable, recounted
from unbeatable.games.read_marks import split_side, with_side

MAX_PITS = 8
MAX_SEEDS = 12
_MOST_SEEDS_IN_A_HOLE = 999
_FEW_SEEDS = 24

Stores = Literal["first", "last"]
"""This says whether North's store comes first or last in a list of all the holes."""

_SIDE = r"((?:[0-9]{1,3},)*[0-9]{1,3})(?:\+([0-9]{1,3}))?"


@dataclass(frozen=True)
class Kalah(Game[int], Editable):
    """This is a position of Kalah, in which South is MAX.

    A move is the number of one of the mover's pits, counted from 1 in the order of sowing.
    """

    holes: tuple[int, ...]
    """These count the seeds in South's pits, South's store, North's pits and North's store."""
    seeds: int
    """Each pit began the game with this many seeds."""
    captures_nothing: ClassVar[bool] = True
    """If this is true, a last seed in an empty pit goes to the store even with none opposite."""

    @classmethod
    def of(cls, pits: int = 6, seeds: int = 4) -> Self:
        """Return the start of a game with `pits` pits for each side, and `seeds` seeds in each."""
        if not (1 <= pits <= MAX_PITS and 1 <= seeds <= MAX_SEEDS):
            raise InputError(
                f"{cls.__name__} has 1 to {MAX_PITS} pits a side with 1 to {MAX_SEEDS} seeds each, "
                f"not {pits}x{seeds}"
            )
        return cls(((seeds,) * pits + (0,)) * 2, seeds)

    @property
    def pits(self) -> int:
        return len(self.holes) // 2 - 1

    @property
    def seeds_in_pits(self) -> int:
        return sum(self.holes) - self.holes[self.pits] - self.holes[-1]

    def _from_the_mover(self) -> tuple[int, ...]:
        """Return the holes in sowing order, starting with the first pit of the side to move."""
        holes, half = self.holes, len(self.holes) // 2
        return holes if self.turn > 0 else holes[half:] + holes[:half]

    def moves(self) -> list[int]:
        return [pit for pit, seeds in enumerate(self._from_the_mover()[: self.pits], 1) if seeds]

    def play(self, pit: int, /) -> Self:
        holes, pits = list(self.holes), self.pits
        first = 0 if self.turn > 0 else pits + 1
        has_seeds = isinstance(pit, int) and 0 < pit <= pits and holes[first + pit - 1]
        if not has_seeds or self.outcome() is not None:
            check_move(self, pit)
        store, rival_store = first + pits, 2 * pits + 1 - first

        hole = first + pit - 1
        seeds, holes[hole] = holes[hole], 0
        while seeds:
            hole = (hole + 1) % len(holes)
            if hole != rival_store:
                holes[hole] += 1
                seeds -= 1
        opposite = 2 * pits - hole
        if (
            first <= hole < store
            and holes[hole] == 1
            and (self.captures_nothing or holes[opposite])
        ):
            holes[store] += 1 + holes[opposite]
            holes[hole] = holes[opposite] = 0
        turn = self.turn if hole == store else self.turn.other
        return type(self)(tuple(holes), self.seeds, turn=turn)

    def outcome(self) -> int | None:
        holes, pits = self.holes, self.pits
        if any(holes[:pits]) and any(holes[pits + 1 : -1]):
            return None
        return sum(holes[: pits + 1]) - sum(holes[pits + 1 :])

    @property
    def max_score(self) -> int:
        return sum(self.holes)

    def estimate(self) -> float:
        return self.holes[self.pits] - self.holes[-1]

    def score_range(self) -> tuple[int, int] | None:
        """Return the lowest and highest margins still possible, as seeds never leave a store."""
        if type(self).__module__ != __name__:  # A user's subclass may score in another way.
            return None
        total = sum(self.holes)
        return 2 * self.holes[self.pits] - total, total - 2 * self.holes[-1]

    def key(self) -> Hashable:
        return self._from_the_mover() if type(self).__module__ == __name__ else self

    def candidates(self) -> list[int]:
        """Return the moves in order: extra turns, then captures, then pits nearest the store."""
        return [pit for _, pit in self._by_priority()]

    def forcing_moves(self) -> list[int]:
        return [pit for priority, pit in self._by_priority() if priority]

    def _by_priority(self) -> list[tuple[float, int]]:
        """Return a priority and a pit for each legal move, with the highest priority first.

        The priority is the number of seeds that the move captures, or infinity for an extra turn.
        """
        holes, store = self._from_the_mover(), self.pits
        priorities: list[tuple[float, int]] = []
        for hole in range(store):
            if (last := hole + holes[hole]) > hole:
                captured = holes[2 * store - last] if last < store and not holes[last] else 0
                priorities.append((inf if last == store else captured, hole + 1))
        return sorted(priorities, reverse=True)

    @property
    def game_name(self) -> str:
        return f"{type(self).__name__.lower()}:{self.pits}x{self.seeds}"

    def player_name(self, player: Player) -> str:
        return "South" if player == Player.MAX else "North"

    def view(self) -> View:
        """Return the board, with North's pits on top and North's store on the left.

        Sowing then goes anticlockwise.
        """
        pits, sides = self.pits, self._sides
        if self.outcome() is not None:  # Each player has gathered the seeds that were left.
            sides = [(0,) * pits + (sum(side),) for side in sides]
        south, north = ([Cell(str(n), p) for n in s] for p, s in zip(Player, sides, strict=True))
        labels = ("", *map(str, range(1, pits + 1)), "store")
        legal = self.moves() if self.outcome() is None else []
        # South's pits run along the bottom row, and North's back along the top.
        cells = {
            pit: pits + 2 + pit if self.turn == Player.MAX else pits + 1 - pit for pit in legal
        }
        return View(
            columns=labels[::-1],
            footer=labels,
            rows=("N", "S"),
            cells=(*north[::-1], Cell(), Cell(), *south),
            picks={str(pit): (cell,) for pit, cell in cells.items()},
            move_help=f"the number of a pit on your side, 1 to {pits}",
            surface="pits",
        )

    @property
    def _sides(self) -> list[tuple[int, ...]]:
        """Return two tuples: South's pits and store, and then North's pits and store."""
        return [self.holes[: self.pits + 1], self.holes[self.pits + 1 :]]

    def _sowing(self, pit: int) -> list[int]:
        """Return the holes in which a move drops its seeds, counted from the mover's first pit."""
        round_the_board = len(self.holes) - 1  # The other side's store is passed over.
        return [(pit + n) % round_the_board for n in range(self._from_the_mover()[pit - 1])]

    def _hook_sown(self, pit: int, /) -> list[int]:
        south, north = range(self.pits + 3, 2 * self.pits + 4), range(self.pits, -1, -1)
        cells = [*south, *north] if self.turn == Player.MAX else [*north, *south]
        return [cells[hole] for hole in self._sowing(pit)]

    def _hook_effect(self, pit: int, /) -> str:
        store = self.pits if self.turn == Player.MAX else -1
        gained = self.play(pit).holes[store] - self.holes[store]
        captured = gained - self._sowing(pit).count(self.pits)
        return f", which captured {counted(captured, 'seed')}" if captured else ""

    def _hook_tally(self) -> str:
        return "South has {} seeds, and North {}.".format(*map(sum, self._sides))

    def _editor_warning(self) -> str | None:
        usual, here = 2 * self.pits * self.seeds, sum(self.holes)
        return None if here == usual else f"this game has {usual} seeds, and the board has {here:,}"

    def _hook_is_small(self) -> bool:
        return self.seeds_in_pits <= _FEW_SEEDS

    def _editor_brushes(self) -> dict[str, Cell]:
        return COUNTING

    def _editor_paint(self, row: int, column: int, brush: str) -> Self:
        """Return the position with one seed more or fewer in a hole.

        A store is painted from either row of its column in the view.
        """
        north = column == 0 or (row == 0 and column <= self.pits)
        hole = len(self.holes) - 1 - column if north else column - 1
        return replace(self, holes=recounted(self.holes, hole, brush, _MOST_SEEDS_IN_A_HOLE))

    def read_move(self, text: str, /) -> int:
        typed = str(text).strip()
        if typed not in map(str, range(1, self.pits + 1)):
            raise InputError(f"{quoted(text)} is not a pit; they are numbered 1 to {self.pits}")
        if int(typed) not in self.moves():
            raise InputError(f"{self.player_name(self.turn)}'s pit {typed} is empty")
        return int(typed)

    def __str__(self) -> str:
        sides = self._sides
        return with_side("/".join(f"{','.join(map(str, s[:-1]))}+{s[-1]}" for s in sides), self)

    def read_list(self, text: str, stores: Stores | None) -> Self | None:
        """Read one list of all the holes, or return None if the text is no such list.

        Some programs put North's store last in the list, and others put it first. `stores` says
        which. If it is None, the stores are taken to come last, provided that this gives a start,
        puts most of the seeds in the stores, or makes no difference. Any other list then raises
        `AmbiguousPositionError`.
        """
        board, turn = split_side(text, self)
        numbers = re.split(" ?[,;] ?| ", re.sub(r"^[^=]*=", "", board).strip("[](){}; "))
        if len(numbers) != len(self.holes) or not all(
            re.fullmatch("[0-9]{1,3}", n) for n in numbers
        ):
            return None
        holes = tuple(map(int, numbers))
        last, first = (replace(self, holes=h, turn=turn) for h in (holes, (*holes[1:], holes[0])))
        is_a_start = holes == (holes[:1] * self.pits + (0,)) * 2
        if not (stores or is_a_start or last == first or 2 * last.seeds_in_pits < sum(holes)):
            raise AmbiguousPositionError(
                f"this list is {last} if each store comes last, and {first} if it begins with "
                "North's store; write one of those, or solve with --stores last or --stores first"
            )
        return first if stores == "first" else last

    def read_position(self, text: str, /) -> Self:
        if position := self.read_list(text, None):
            return position
        board, turn = split_side(text, self)
        found = re.fullmatch(f"{_SIDE}/{_SIDE}", re.sub(" ?([,+/]) ?", r"\1", board))
        if not found:
            raise InputError(
                f"{quoted(text)} is not a position; write South's pits + store, then North's, "
                f"as in {self.of(self.pits, self.seeds)}, or those numbers in one list"
            )
        holes: list[int] = []
        for pits, store in (found.group(1, 2), found.group(3, 4)):
            if (count := pits.count(",") + 1) != self.pits:
                raise ImpossiblePositionError(
                    f"{self.game_name} has {self.pits} pits a side, but {quoted(pits)} has {count}"
                )
            holes += [*map(int, pits.split(",")), int(store or 0)]
        return replace(self, holes=tuple(holes), turn=turn)


@dataclass(frozen=True)
class Mancala(Kalah):
    """Mancala is Kalah as it is sold in a box, where a capture needs seeds in the opposite pit."""

    captures_nothing: ClassVar[bool] = False
