from dataclasses import dataclass, replace

from unbeatable import Cell, Game, Player, View

COLUMNS, ROWS = 4, 4
MARKS = {Player.MAX: "X", Player.MIN: "O"}


@dataclass(frozen=True)
class DropThree(Game[int]):
    """Drop a disc into a column. Three in a line wins."""

    stacks: tuple[tuple[int, ...], ...] = ((),) * COLUMNS

    def moves(self) -> list[int]:
        return [column for column, stack in enumerate(self.stacks, 1) if len(stack) < ROWS]

    def play(self, column: int) -> "DropThree":
        stacks = list(self.stacks)
        stacks[column - 1] += (self.turn,)
        return replace(self, stacks=tuple(stacks), turn=self.turn.other)

    def outcome(self) -> int | None:
        if self.line():
            return self.turn.other
        return None if self.moves() else 0

    def owner(self, x: int, y: int) -> int:
        return self.stacks[x][y] if 0 <= x < COLUMNS and 0 <= y < len(self.stacks[x]) else 0

    def line(self) -> list[tuple[int, int]]:
        for x, stack in enumerate(self.stacks):
            for y, owner in enumerate(stack):
                for right, up in ((1, 0), (0, 1), (1, 1), (1, -1)):
                    line = [(x + step * right, y + step * up) for step in range(3)]
                    if all(self.owner(*place) == owner for place in line):
                        return line
        return []

    def player_name(self, player: Player) -> str:
        return MARKS[player]

    def view(self) -> View:
        places = [(x, y) for y in reversed(range(ROWS)) for x in range(COLUMNS)]
        owners, line = [self.owner(*place) for place in places], self.line()
        return View(
            columns=tuple(str(x + 1) for x in range(COLUMNS)),
            rows=("",) * ROWS,
            cells=tuple(
                Cell(MARKS.get(owner, ""), owner, decisive=place in line)
                for place, owner in zip(places, owners, strict=True)
            ),
            picks={
                str(column): (places.index((column - 1, len(self.stacks[column - 1]))),)
                for column in self.moves()
            },
            move_help="a column's number",
            surface="slots",
        )
