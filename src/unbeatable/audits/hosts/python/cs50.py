"""This module checks the rule functions of the CS50 AI course's `tictactoe.py` against ours."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import AbstractContextManager
from functools import cache, partial
from itertools import product
from typing import Any

from unbeatable.audits.findings import RuleError
from unbeatable.audits.hosts.python.guards import Leave
from unbeatable.engine.blame import message_of
from unbeatable.engine.words import shortened
from unbeatable.games.grid import Grid
from unbeatable.games.gridgame import MARK
from unbeatable.games.mnk import TicTacToe

Rule = tuple[str, str, int | None, dict[int, str]]
"""A rule has a position's cells, side to move and outcome, and the cells after each move."""

_HANGS = "does not return"

_SOME = 334
"""This many positions have up to three marks."""


@cache
def our_rules() -> list[Rule]:
    """Return the rule for every position, the earliest first."""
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
"""A case has the cells, the arguments that follow the board, and the right answer."""


class RuleCheck:
    def __init__(
        self, module: Mapping[str, Any], time_limit: Callable[[], AbstractContextManager[None]]
    ) -> None:
        """Each function is checked inside a new `time_limit`, so that a hang costs only its own."""
        self._module, self._time_limit = module, time_limit
        self._rules = rules = our_rules()
        self._marks = marks = {
            "X": module.get("X", "X"),
            "O": module.get("O", "O"),
            ".": module.get("EMPTY"),
        }
        rows = {"".join(row): [marks[mark] for mark in row] for row in product("XO.", repeat=3)}
        self._boards = {c: [rows[c[:3]], rows[c[3:6]], rows[c[6:]]] for c, *_ in rules}

    def errors(self) -> list[RuleError]:
        """Return the errors, of which a function has at most one.

        The course leaves `player` and `actions` free once the game is over.
        """
        marks, boards, rules = self._marks, self._boards, self._rules
        winners = {1: marks["X"], -1: marks["O"], 0: None, None: None}
        going = [rule for rule in rules if rule[2] is None]
        pairs = [divmod(cell, 3) for cell in range(9)]
        checks: dict[str, tuple[Iterable[_Case], Callable[[Any], object] | None]] = {
            "player": (((cells, (), marks[turn]) for cells, turn, _, _ in going), None),
            "actions": (((r[0], (), {pairs[cell] for cell in r[3]}) for r in going), None),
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
        every_check: list[tuple[str, Callable[[], RuleError | None]]] = [
            *((name, partial(self._error, name, *check)) for name, check in checks.items()),
            ("initial_state", self._start_error),
            ("result", self._unchecked_move),
            ("minimax", self._move_after_the_end),
        ]
        errors: dict[str, RuleError] = {}
        for name, check in every_check:
            if name in self._module and name not in errors:
                with self._time_limit():
                    errors |= {name: error} if (error := check()) else {}
        return list(errors.values())

    def _start_error(self) -> RuleError | None:
        empty = self._rules[0][0]
        deed = _deed(self._module["initial_state"], lambda board: board == self._boards[empty])
        message = f"initial_state() {deed}, not an empty board"
        return _error_in("initial_state", [empty], message) if deed else None

    def _unchecked_move(self) -> RuleError | None:
        """Check that `result` raises an exception for a cell that is taken, or off the board."""
        wrong: dict[str, list[tuple[int, int]]] = {}
        for cells, _, outcome, _ in self._rules[:_SOME]:
            taken = [divmod(cell, 3) for cell, mark in enumerate(cells) if mark != "."]
            for action in [*taken[:1], (-1, 2), (0, 3)] if outcome is None else ():
                call = partial(self._module["result"], self._copy(cells), action)
                deed = _deed(call, lambda _: False)
                if deed.startswith(_HANGS):
                    message = f"result(board, {action}) {deed}, but must raise an exception"
                    return _error_in("result", [cells], message)
                if deed.startswith("gives"):
                    wrong.setdefault(cells, []).append(action)
        if not wrong:
            return None
        worst = max(wrong, key=lambda cells: len(wrong[cells]))
        kinds = [
            f"{a}, which is {'taken' if a[0] >= 0 and a[1] < 3 else 'off the board'}"
            for a in wrong[worst]
        ]
        message = f"result must raise an exception for {', and for '.join(kinds)}"
        return _error_in("result", [worst, *(each for each in wrong if each != worst)], message)

    def _move_after_the_end(self) -> RuleError | None:
        """Check `minimax` on the fullest of the finished boards, since a wrong one may
        search on.
        """
        deeds = {}
        for cells, _, outcome, _ in self._rules:
            if outcome is not None and cells.count(".") <= 2:
                call = partial(self._module["minimax"], self._copy(cells))
                deeds[cells] = _deed(call, lambda move: move is None)
                if deeds[cells].startswith(_HANGS):
                    break
        wrong = [cells for cells, deed in deeds.items() if deed]
        if not wrong:
            return None
        message = f"minimax(board) {deeds[wrong[0]]}, but must give None once the game is over"
        return _error_in("minimax", wrong, message)

    def _copy(self, cells: str) -> list[list[Any]]:
        return [row[:] for row in self._boards[cells]]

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
                elif isinstance(right, set) and not isinstance(answer, set | frozenset):
                    wrong.setdefault(cells, (arguments, f"gives {answer!r}, which is not a set"))
                elif (read(answer) if read else answer) != right:
                    wrong.setdefault(cells, (arguments, f"gives {answer!r}, not {right!r}"))
            except Leave as error:
                wrong.setdefault(cells, (arguments, f"{_HANGS}: it {error}"))
                break
            except (Exception, SystemExit) as error:
                wrong.setdefault(cells, (arguments, f"raises {message_of(error)}"))
        if not wrong:
            return None
        arguments, deed = next(iter(wrong.values()))
        call = f"{name}({', '.join(['board', *map(repr, arguments)])})"
        return _error_in(name, [*wrong], f"{call} {deed}")


def _error_in(function: str, positions: list[str], message: str) -> RuleError:
    first = Grid(3, 3).write(positions[0])
    return RuleError(function, len(positions), first, shortened(message))


def _deed(call: Callable[[], object], is_right: Callable[[Any], object]) -> str:
    """Return words for what a call does, or "" if it does what is right."""
    try:
        answer = call()
        return "" if is_right(answer) else f"gives {answer!r}"
    except Leave as error:
        return f"{_HANGS}: it {error}"
    except (Exception, SystemExit) as error:
        return f"raises {message_of(error)}"
