"""Tells what each helper of a tic-tac-toe search is for, by its answers and never by its name.

A *role* says what a call should give. A function has the one that its calls agree with best.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from typing import Any, NamedTuple

from unbeatable.audits.suspects.tracing import STRANGE, CallTrace, TracedCall
from unbeatable.games.grid import EMPTY

OTHER = {"X": "O", "O": "X"}
DRAWN, GOING = "drawn", "going"

_LINES = [
    [start + step * n for n in range(3)]
    for step, starts in ((1, (0, 3, 6)), (3, (0, 1, 2)), (4, (0,)), (2, (2,)))
    for start in starts
]
_TESTS = [
    ("full", {DRAWN}),
    *(("any win", winners) for winners in ({"X"}, {"O"}, {"X", "O"})),
    *(("end", states) for states in ({"X", "O", DRAWN}, {GOING})),
]
"""The states for which a test may be true."""

_LEAST_AGREEMENT = 0.55


@cache
def state_of(board: str | None) -> str | None:
    """The winner's mark, `DRAWN` or `GOING`. A faulty search may reach a board that has none."""
    if not board or STRANGE in board:
        return None
    winners = {board[a] for a, b, c in _LINES if board[a] == board[b] == board[c] != EMPTY}
    if len(winners) > 1:
        return None
    return winners.pop() if winners else GOING if EMPTY in board else DRAWN


@cache
def value_of(board: str, mover: str) -> int:
    """For X, with best play. The board need not be one that a game can reach."""
    if (state := state_of(board)) != GOING:
        return {"X": 1, "O": -1}.get(state or "", 0)
    after = (board[:at] + mover + board[at + 1 :] for at in range(9) if board[at] == EMPTY)
    return (max if mover == "X" else min)(value_of(each, OTHER[mover]) for each in after)


def changes(before: str, after: str) -> list[tuple[int, str, str]]:
    return [
        (at, old, new)
        for at, (old, new) in enumerate(zip(before, after, strict=True))
        if old != new
    ]


def is_number(value: object) -> bool:
    return type(value) in (int, float)


def sign(number: float) -> int:
    return (number > 0) - (number < 0)


def numberings(order: Sequence[int]) -> Iterator[list[Any]]:
    """The ways in which a bot may name our cells, if its board has them in this order."""
    for first in 0, 1:
        yield [at + first for at in order]
        yield [(at // 3 + first, at % 3 + first) for at in order]


class Check(NamedTuple):
    """One call, held against a role."""

    is_right: bool
    expected: str


class Role(NamedTuple):
    kind: str
    """`win`, `any win`, `end` or `full` for one that tells how the game stands; or else its job."""
    check: Callable[[TracedCall], Check | None]
    """Gives None where the role leaves the answer free."""

    @property
    def tells_the_state(self) -> bool:
        return self.kind in ("win", "any win", "end", "full")


def role_of(calls: Sequence[TracedCall], trace: CallTrace) -> Role | None:
    """For the calls of one function. Each answer that a role expects counts alike, however rare."""
    sample = [
        *{
            (c.board, c.arguments[:6], repr(c.result)): c for c in calls[:: len(calls) // 4000 + 1]
        }.values()
    ]

    def agreement(role: Role) -> float:
        by_answer = defaultdict(list)
        for check in filter(None, map(role.check, sample)):
            by_answer[check.expected if role.tells_the_state else ""].append(check.is_right)
        shares = [sum(each) / len(each) for each in by_answer.values()]
        is_untried = role.tells_the_state and len(shares) == 1 and any(c.result for c in sample)
        return sum(shares) / len(shares) if shares and not is_untried else 0

    merit, role = max(
        ((agreement(each), each) for each in _roles(sample, trace)),
        key=lambda each: each[0],
        default=(0, None),
    )
    return role if merit >= _LEAST_AGREEMENT else None


def _roles(calls: Sequence[TracedCall], trace: CallTrace) -> Iterator[Role]:
    """Those that answers of this type may have, the humblest first."""
    results = [call.result for call in calls]
    if any(call.new_board or call.board != call.board_after for call in calls):
        yield Role("move", _check_a_move)
        return
    if all(result is None for result in results):
        yield Role("nothing", lambda call: Check(True, ""))
    if any(trace.mark_of(result) in OTHER for result in results):
        yield from _roles_for_marks(trace)
    if all(result in (True, False, None) for result in results):
        yield from _roles_for_truths(calls, trace)
    if any(map(is_number, results)):
        yield from (score_role(view) for view in (1, -1))
        yield _on_boards("count", lambda call, board: _same(call.result, board.count(EMPTY)))
    if any(isinstance(result, tuple) for result in results):
        yield from (_moves_role(names) for names in numberings(trace.orders[0]))
    if not any(isinstance(result, bool) for result in results):
        yield from _with_its_own_codes(calls)


def _same(result: object, expected: object) -> Check:
    return Check(result == expected, str(expected))


def _on_boards(kind: str, check: Callable[[TracedCall, str], Check | None]) -> Role:
    return Role(kind, lambda call: check(call, call.board or "") if state_of(call.board) else None)


def in_words(board: str | None) -> str:
    state = state_of(board)
    return (
        f"{state} has won"
        if state in OTHER
        else f"the game is {'drawn' if state == DRAWN else 'not over'}"
    )


def _marks_given(call: TracedCall, trace: CallTrace) -> list[str]:
    return [mark for mark in map(trace.mark_of, call.arguments) if mark and mark in OTHER]


def _roles_for_marks(trace: CallTrace) -> Iterator[Role]:
    def winner(call: TracedCall, board: str) -> Check:
        state, said = state_of(board), trace.mark_of(call.result)
        return Check(said == state if state in OTHER else said not in OTHER, in_words(board))

    def turn(call: TracedCall, board: str) -> Check | None:
        mover = {0: "X", 1: "O"}.get(board.count("X") - board.count("O"))
        is_free = not mover or state_of(board) != GOING
        return (
            None if is_free else Check(trace.mark_of(call.result) == mover, f"{mover} is to move")
        )

    def other(call: TracedCall) -> Check | None:
        given = _marks_given(call, trace)[:1]
        return (
            Check(trace.mark_of(call.result) == OTHER[given[0]], "the other mark")
            if given
            else None
        )

    yield from (_on_boards("win", winner), _on_boards("turn", turn), Role("other", other))


def _roles_for_truths(calls: Sequence[TracedCall], trace: CallTrace) -> Iterator[Role]:
    def role(kind: str, test: Callable[[TracedCall, str], bool | None]) -> Role:
        def check(call: TracedCall, board: str) -> Check | None:
            truth = test(call, board)
            return None if truth is None else _same(bool(call.result), truth)

        return _on_boards(kind, check)

    def has_won(call: TracedCall, board: str) -> bool | None:
        return next((mark == state_of(board) for mark in _marks_given(call, trace)), None)

    def are_alike(call: TracedCall, _: str) -> bool | None:
        marks = [mark for mark in map(trace.mark_of, call.arguments) if mark]
        return len({*marks}) == 1 and EMPTY not in marks if len(marks) == 3 else None

    yield role("win", has_won)
    yield role("alike", are_alike)
    if any(isinstance(each, str) and trace.mark_of(each) in OTHER for each in calls[0].arguments):
        return
    yield role("full", lambda _, board: EMPTY not in board)
    yield role("full", lambda _, board: EMPTY in board)
    for kind, states in _TESTS:
        yield role(kind, partial(_is_in, states))
    for names in numberings(trace.orders[0]):
        yield role("free", partial(_is_free, names))


def _is_in(states: set[str], _: TracedCall, board: str) -> bool:
    return state_of(board) in states


def _is_free(names: list[Any], call: TracedCall, board: str) -> bool | None:
    given = [each for each in call.arguments if each is not None]
    cell = given[0] if len(given) == 1 else tuple(given)
    return board[names.index(cell)] == EMPTY if cell in names else None


def score_role(view: int) -> Role:
    """`view` is 1 if a win for X is to score above 0, and -1 if one for O is."""

    def check(call: TracedCall, board: str) -> Check | None:
        if state_of(board) == GOING or (state_of(board) == DRAWN and not is_number(call.result)):
            return None
        wanted = view * value_of(board, "X")
        is_right = is_number(call.result) and sign(call.result) == wanted
        return Check(is_right, f"{score_in_words(wanted)}, as {in_words(board)}")

    return _on_boards("win", check)


def score_in_words(wanted: int) -> str:
    return ["0", "a score above 0", "a score below 0"][wanted]


def _moves_role(names: list[Any]) -> Role:
    def check(call: TracedCall, board: str) -> Check | None:
        free = sorted(name for name, mark in zip(names, board, strict=True) if mark == EMPTY)
        given = call.result if isinstance(call.result, tuple) else ()
        is_right = len(given) == len(free) and all(name in given for name in free)
        return Check(is_right, f"the free cells, {free}") if state_of(board) == GOING else None

    return _on_boards("moves", check)


def _with_its_own_codes(calls: Sequence[TracedCall]) -> Iterator[Role]:
    """As 1 and 2, or "Tie". The commonest answer in each state is taken as meant."""
    seen = Counter((state_of(call.board), repr(call.result)) for call in calls)
    codes = {state: code for (state, code), _ in reversed(seen.most_common())}
    if {*OTHER} <= {*codes} and all([*codes.values()].count(codes[mark]) == 1 for mark in OTHER):

        def check(call: TracedCall, board: str) -> Check:
            code = codes.get(state_of(board), repr(call.result))
            return Check(repr(call.result) == code, f"{code}, as {in_words(board)}")

        yield _on_boards("win", check)


def _check_a_move(call: TracedCall) -> Check | None:
    """It may copy a board, or make a move or take one back, in place or on a copy."""
    if not (call.board and call.board_after):
        return None
    if call.new_board and call.board != call.board_after:
        return Check(False, "a new board, with the one that it was given left as it was")
    changed = changes(call.board, call.new_board or call.board_after)
    is_right = len(changed) <= 1 and all(EMPTY in each and STRANGE not in each for each in changed)
    return Check(is_right, "a board on which one free cell is filled")
