"""The `tictactoe.py` of the CS50 AI course, whose rule functions are checked against ours."""

from collections.abc import Callable, Iterable, Mapping
from functools import cache
from itertools import product
from typing import Any

from unbeatable.audits.convention import Convention, Marks
from unbeatable.audits.findings import RuleError
from unbeatable.audits.python.function import Leave
from unbeatable.core.blame import message_of
from unbeatable.games.gridgame import MARK
from unbeatable.games.mnk import TicTacToe
from unbeatable.words import shortened

Rule = tuple[str, str, int | None, dict[int, str]]
"""The cells, the side to move, the outcome, and the cells after each move."""


def convention_of(module: Mapping[str, Any]) -> Convention:
    marks = Marks(module.get("X", "X"), module.get("O", "O"), module.get("EMPTY"), by_side=True)
    return Convention("minimax(board)", "grid", marks)


@cache
def our_rules() -> list[Rule]:
    """For every position, the earliest first."""
    positions, rules, seen = [TicTacToe()], [], set()
    for position in positions:
        cells, mark, outcome, after = position.cells, MARK[position.turn], position.outcome(), {}
        for move in position.moves() if outcome is None else ():
            after[move] = child = cells[:move] + mark + cells[move + 1 :]
            if child not in seen:
                seen.add(child)
                positions.append(position.play(move))
        rules.append((cells, mark, None if outcome is None else int(outcome), after))
    return rules


_Case = tuple[str, tuple[Any, ...], object]
"""The cells, the arguments after the board, and the right answer."""


class RuleCheck:
    def __init__(self, module: Mapping[str, Any], rules: list[Rule]) -> None:
        self._module = module
        self._rules = rules
        self._marks = marks = dict(zip("XO.", convention_of(module).marks, strict=False))
        rows = {"".join(row): [marks[mark] for mark in row] for row in product("XO.", repeat=3)}
        self._boards = {c: [rows[c[:3]], rows[c[3:6]], rows[c[6:]]] for c, *_ in rules}

    def errors(self) -> list[RuleError]:
        """The course leaves `player` and `actions` free once the game is over."""
        marks, boards, rules = self._marks, self._boards, self._rules
        winners = {1: marks["X"], -1: marks["O"], 0: None, None: None}
        going = [rule for rule in rules if rule[2] is None]
        pairs = [divmod(cell, 3) for cell in range(9)]
        checks: dict[str, tuple[Iterable[_Case], Callable[[Any], object] | None]] = {
            "player": (((cells, (), marks[turn]) for cells, turn, _, _ in going), None),
            "actions": (((r[0], (), [pairs[cell] for cell in r[3]]) for r in going), _in_order),
            "result": (
                ((r[0], (pairs[at],), boards[after]) for r in going for at, after in r[3].items()),
                None,
            ),
            "winner": (
                ((cells, (), winners[outcome]) for cells, _, outcome, _ in rules),
                lambda answer: None if answer == marks["."] else answer,
            ),
            "terminal": (
                ((cells, (), outcome is not None) for cells, _, outcome, _ in rules),
                bool,
            ),
            "utility": (((r[0], (), r[2]) for r in rules if r[2] is not None), None),
        }
        found = (
            self._error(name, *check) for name, check in checks.items() if name in self._module
        )
        return [error for error in found if error]

    def _error(
        self, name: str, cases: Iterable[_Case], read: Callable[[Any], object] | None
    ) -> RuleError | None:
        function, boards = self._module[name], self._boards
        wrong: dict[str, tuple[tuple[Any, ...], str]] = {}
        for cells, arguments, right in cases:
            top, middle, bottom = given = boards[cells]
            board = [top[:], middle[:], bottom[:]]
            try:
                answer = function(board, *arguments)
                if board != given:
                    wrong.setdefault(cells, (arguments, "changes the board that it is given"))
                elif (read(answer) if read else answer) != right:
                    wrong.setdefault(cells, (arguments, f"gives {answer!r}, not {right!r}"))
            except Leave as error:
                wrong.setdefault(cells, (arguments, f"does not return: it {error}"))
                break
            except (Exception, SystemExit) as error:
                wrong.setdefault(cells, (arguments, f"raises {message_of(error)}"))
        if not wrong:
            return None
        cells, (arguments, deed) = next(iter(wrong.items()))
        call = f"{name}({', '.join(['board', *map(repr, arguments)])})"
        return RuleError(
            name, len(wrong), TicTacToe()._grid.write(cells), shortened(f"{call} {deed}")
        )


def _in_order(actions: Any) -> object:
    try:
        return sorted(map(tuple, actions))
    except TypeError:
        return actions
