"""The `tictactoe.py` of the CS50 AI course, whose rule functions are checked against ours."""

from collections.abc import Callable, Iterator, Mapping
from functools import cache
from typing import Any, NamedTuple

from unbeatable.audits.bots.convention import Convention, Marks
from unbeatable.audits.bots.function import Leave
from unbeatable.audits.bots.tracebacks import message_of, shortened
from unbeatable.audits.findings import RuleError
from unbeatable.games.gridgame import MARK
from unbeatable.games.mnk import TicTacToe

Rule = tuple[str, str, int | None, dict[int, str]]
"""The cells, the side to move, the outcome, and the cells after each move."""


def convention_of(module: Mapping[str, Any]) -> Convention:
    marks = Marks(module.get("X", "X"), module.get("O", "O"), module.get("EMPTY"), by_side=True)
    return Convention("minimax(board)", "grid", marks)


@cache
def our_rules() -> list[Rule]:
    """For every position, the earliest first."""
    positions = [TicTacToe()]
    rules: list[Rule] = []
    seen = set()
    for position in positions:
        outcome, after = position.outcome(), {}
        for move in position.moves() if outcome is None else ():
            child = position.play(move)
            after[move] = child.cells
            if child.cells not in seen:
                seen.add(child.cells)
                positions.append(child)
        rules.append(
            (position.cells, MARK[position.turn], None if outcome is None else int(outcome), after)
        )
    return rules


class _Question(NamedTuple):
    function: str
    arguments: tuple[Any, ...]
    """Those after the board."""
    right: object
    is_right: Callable[[Any, Any], bool]


class RuleCheck:
    def __init__(self, module: Mapping[str, Any], rules: list[Rule]) -> None:
        self._module = module
        self._rules = rules
        self._marks = dict(zip("XO.", convention_of(module).marks, strict=False))
        self._boards = {cells: self._board(cells) for cells, *_ in rules}
        self._wrong: dict[str, dict[str, str]] = {}

    def _board(self, cells: str) -> list[list[Any]]:
        marks = [self._marks[mark] for mark in cells]
        return [marks[:3], marks[3:6], marks[6:]]

    def errors(self) -> list[RuleError]:
        """If it is interrupted, the function that was running gets the blame."""
        for rule in self._rules:
            if not all(self._ask(rule[0], question) for question in self._questions(*rule)):
                break
        grid = TicTacToe().grid
        return [
            RuleError(function, len(wrong), grid.write(first := next(iter(wrong))), wrong[first])
            for function, wrong in self._wrong.items()
        ]

    def _questions(
        self, cells: str, turn: str, outcome: int | None, after: dict[int, str]
    ) -> Iterator[_Question]:
        """The course leaves `player` and `actions` free once the game is over."""
        winner = self._marks["X" if outcome == 1 else "O"] if outcome else None
        yield _Question("winner", (), winner, self._is_winner)
        yield _Question("terminal", (), outcome is not None, _same_truth)
        if outcome is not None:
            yield _Question("utility", (), outcome, _equal)
            return
        yield _Question("player", (), self._marks[turn], _equal)
        yield _Question("actions", (), [divmod(cell, 3) for cell in after], _same_cells)
        for cell, child in after.items():
            yield _Question("result", (divmod(cell, 3),), self._boards[child], _equal)

    def _is_winner(self, answer: object, right: object) -> bool:
        return answer == right or (right is None and answer == self._marks["."])

    def _ask(self, cells: str, question: _Question) -> bool:
        """Return whether to go on."""
        name, arguments, right, is_right = question
        if not (function := self._module.get(name)):
            return True
        given = self._boards[cells]
        board, goes_on = [given[0][:], given[1][:], given[2][:]], True
        try:
            answer = function(board, *arguments)
            if board != given:
                wrong = "changes the board that it is given"
            elif is_right(answer, right):
                return True
            else:
                wrong = f"gives {shortened(repr(answer))}, not {right!r}"
        except Leave:
            wrong, goes_on = "does not return", False
        except (Exception, SystemExit) as error:
            wrong = f"raises {message_of(error)}"
        call = f"{name}({', '.join(['board', *map(repr, arguments)])})"
        self._wrong.setdefault(name, {}).setdefault(cells, f"{call} {wrong}")
        return goes_on


def _equal(answer: Any, right: Any) -> bool:
    return bool(answer == right)


def _same_truth(answer: Any, right: bool) -> bool:
    return bool(answer) == right


def _same_cells(answer: Any, right: list[tuple[int, int]]) -> bool:
    try:
        return sorted(map(tuple, answer)) == right
    except TypeError:
        return False
