"""This module infers what each helper of a tic-tac-toe search is for, from the helper's answers.

A *role*, such as a winner test, says what a call should return. A function gets the role that its
calls agree with best. The function's name plays no part.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

from unbeatable.audits.loose_boards import DRAWN, GOING, OTHER, STRANGE, sign, state_of, value_of
from unbeatable.audits.suspects.tracing import CallTrace, TracedCall
from unbeatable.games.grid import EMPTY

_TESTS = [
    ("full", {DRAWN}),
    *(("any win", winners) for winners in ({"X"}, {"O"}, {"X", "O"})),
    *(("end", states) for states in ({"X", "O", DRAWN}, {GOING})),
]
"""Each entry is a kind of test, and the states of the game for which such a test is true."""

_LEAST_AGREEMENT = 0.55
"""A function gets no role unless this share of its answers agree with one."""


def changes(before: str, after: str) -> list[tuple[int, str, str]]:
    """Return each cell in which two boards differ, with what it holds on each."""
    return [
        (at, old, new)
        for at, (old, new) in enumerate(zip(before, after, strict=True))
        if old != new
    ]


def is_number(value: object) -> bool:
    return type(value) in (int, float)


def numberings(order: Sequence[int]) -> Iterator[list[Any]]:
    """Yield each way in which a bot may name our cells, if its board has them in this order."""
    for first in 0, 1:
        yield [at + first for at in order]
        yield [(at // 3 + first, at % 3 + first) for at in order]


class Check(NamedTuple):
    """A check says whether one call agrees with a role, and what the role expects of the call."""

    is_right: bool
    expected: str


class Role(NamedTuple):
    kind: str
    """This names the function's job, such as `win`, `full` or `move`."""
    check: Callable[[TracedCall], Check | None]
    """This checks a call. It returns None if the role allows any answer there."""

    @property
    def tells_the_state(self) -> bool:
        """Say whether the function's job is to tell how the game stands."""
        return self.kind in ("win", "any win", "end", "full")


def role_of(calls: Sequence[TracedCall], trace: CallTrace) -> Role | None:
    """Return the role that agrees best with the calls of one function, or None if none fits.

    For a test of how the game stands, each expected answer has the same weight, however rare it is.
    """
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
    """Yield the roles that fit this function's return values, simplest first."""
    results = [call.result for call in calls]
    if any(call.new_board or call.board != call.board_after for call in calls):
        yield Role("move", check_a_move)
        return
    if all(result is None for result in results):
        yield Role("nothing", lambda call: Check(True, ""))
    if any(trace.mark_of(result) in OTHER for result in results):
        yield from _roles_for_marks(trace)
    if all(result in (True, False, None) for result in results):
        yield from _roles_for_truths(calls, trace)
    if any(map(is_number, results)):
        yield from (_score_role(view) for view in (1, -1))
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


def _score_role(view: int) -> Role:
    """Return the role of a function that scores a finished game.

    `view` is 1 if a win for X should score above 0, and -1 if a win for O should.
    """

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
    """Yield the role of a winner test that has its own codes, such as 1, 2 and "Tie".

    The commonest answer in each state of the game is taken to be that state's code.
    """
    seen = Counter((state_of(call.board), repr(call.result)) for call in calls)
    codes = {state: code for (state, code), _ in reversed(seen.most_common())}
    if {*OTHER} <= {*codes} and all([*codes.values()].count(codes[mark]) == 1 for mark in OTHER):

        def check(call: TracedCall, board: str) -> Check:
            code = codes.get(state_of(board), repr(call.result))
            return Check(repr(call.result) == code, f"{code}, as {in_words(board)}")

        yield _on_boards("win", check)


def check_a_move(call: TracedCall) -> Check | None:
    """Check a call that may copy a board, make a move or take one back, in place or on a copy."""
    if not (call.board and call.board_after):
        return None
    if call.new_board and call.board != call.board_after:
        return Check(False, "a new board, and no change to the board that it was given")
    changed = changes(call.board, call.new_board or call.board_after)
    is_right = len(changed) <= 1 and all(EMPTY in each and STRANGE not in each for each in changed)
    return Check(is_right, "a board with one move made or taken back")
