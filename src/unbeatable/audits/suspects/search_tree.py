"""Reads the tree that a bot searched from a trace of its calls, and holds it against the truth."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from math import inf
from types import CodeType
from typing import Any, NamedTuple

from unbeatable.audits.suspects import roles
from unbeatable.audits.suspects.roles import GOING, OTHER, is_number, sign, state_of
from unbeatable.audits.suspects.tracing import MOST_CALLS, STRANGE, CallTrace, TracedCall
from unbeatable.games.grid import EMPTY
from unbeatable.games.mnk import TicTacToe

GRID = TicTacToe()._grid


class NoSuspectError(Exception):
    """No call can be singled out. Its text says why."""


class Viewpoint(NamedTuple):
    """Whose wins a search scores above 0."""

    sign: int
    """1 for X's or the mover's, and -1 for the other side's."""
    is_negamax: bool

    def of(self, mover: str) -> int:
        return -self.sign if self.is_negamax and mover == "O" else self.sign


@dataclass(eq=False)
class SearchCall:
    """A call of the search, or the call that starts it."""

    call: TracedCall
    board: str
    mover: str
    parent: "SearchCall | None" = None
    cell: int | None = None
    """The move that led to it."""
    branches: list["SearchCall"] = field(default_factory=list)
    misstep: str = ""
    """What it should have done, if it has mishandled the board."""
    score: float | None = None
    window: tuple[float, float] = (-inf, inf)
    has_searched: bool = False

    @property
    def value(self) -> int:
        return roles.value_of(self.board, self.mover)

    def is_wrong(self, view: Viewpoint) -> bool:
        """With alpha-beta, a score outside the window is only a bound."""
        if self.misstep or self.score is None:
            return bool(self.misstep)
        error, (alpha, beta) = sign(self.score) - view.of(self.mover) * self.value, self.window
        return (error > 0 and self.score > alpha) or (error < 0 and self.score < beta)


class SearchTree:
    """The tree that a bot searched, read from a trace."""

    def __init__(self, trace: CallTrace) -> None:
        if trace.count > MOST_CALLS:
            raise NoSuspectError(f"it makes over {MOST_CALLS:,} calls for that move")
        if not trace.orders:
            raise NoSuspectError("none of its calls for that move is given a plain board")
        calls = [call for top in trace.calls for call in top.family() if call.line]
        self._recursive = _recursive_functions(calls)
        tops = [top for outer in trace.calls for top in self.searches_in([outer])]
        if not tops:
            raise NoSuspectError("it makes that move without a recursive search")
        self.root = SearchCall(_common_caller(tops, trace.cells), trace.cells, trace.mover)
        self.nodes = [self.root]
        for node in self.nodes:
            self.nodes += self._branch(node)
        self._read_scores()

    def searches_in(self, calls: Sequence[TracedCall]) -> Iterator[TracedCall]:
        for call in calls:
            if call.code in self._recursive and call.line and call.board:
                yield call
            else:
                yield from self.searches_in(call.calls)

    def _branch(self, node: SearchCall) -> list[SearchCall]:
        """Give a node its branches. One that a misstep led to can't be judged, and is left out."""
        calls = [*self.searches_in(node.call.calls)]
        node.has_searched = bool(calls)
        if len(calls) > 1 and all(call.board == node.board for call in calls):
            raise NoSuspectError("its search is called many times with one board")
        shares = node.parent and node.call.holder is node.parent.call.holder
        if shares and node.call.board_after != node.board:
            node.misstep = (
                f"the board left as it was, not as {GRID.write(node.call.board_after or '')}"
            )
        if calls and state_of(node.board) != GOING:
            node.misstep = f"a score at once, as {roles.in_words(node.board)}"
            return []
        for call in calls:
            assert call.board
            match roles.changes(node.board, call.board):
                case []:
                    node.branches.append(SearchCall(call, call.board, node.mover, node))
                case [(cell, ".", "X" | "O" as mark)]:
                    node.branches.append(SearchCall(call, call.board, OTHER[mark], node, cell))
                    if mark != node.mover:
                        node.misstep = node.misstep or _one_move(node, call.board)
                case changed if len(changed) > 1 and all(
                    OTHER.get(a, b) == b for _, a, b in changed
                ):
                    if any(old != EMPTY for _, old, _ in changed):
                        raise NoSuspectError("its search swaps the marks as it goes")
                    node.misstep = node.misstep or _one_move(node, call.board)
                case _:
                    node.misstep = node.misstep or _one_move(node, call.board)
        return node.branches

    def _read_scores(self) -> None:
        """In an answer with several numbers, the score is the one that is passed up."""
        nodes = [node for node in self.nodes if node.call.code in self._recursive]
        votes: Counter[Any] = Counter()
        for node in nodes[:2000]:
            for key, number in _numbers(node.call.result).items():
                below = (_numbers(each.call.result) for each in node.branches)
                votes[key] += (number < 0) + any(
                    abs(number) == abs(n.get(key, n.get(None, -99))) for n in below
                )
        keys = [key for key, _ in votes.most_common() if key is not None]
        windows: dict[CodeType, tuple[int, int] | None] = {}
        for node in nodes:
            numbers, call = _numbers(node.call.result), node.call
            node.score = numbers.get(None, numbers.get(keys[0]) if keys else None)
            if places := windows.setdefault(call.code, windows.get(call.code) or _window_in(call)):
                alpha, beta = (call.arguments[at] for at in places)
                if is_number(alpha) and is_number(beta):
                    node.window = alpha, beta
                    if alpha > beta and node.parent:
                        node.score, wanted = None, f"alpha below beta, not {alpha} and {beta}"
                        node.parent.misstep = node.parent.misstep or wanted
        if not any(node.score is not None or node.misstep for node in self.nodes):
            raise NoSuspectError("its search returns no score")

    def rows(self, last: SearchCall, view: Viewpoint, played: int) -> list[list[str]]:
        """Every first move that it searched, and then the moves that lead to a node."""
        rows, way = [], way_to(last)
        moves = [node for node in way if node.cell is not None]
        first = moves[0].parent if moves else self.root
        assert first
        while len(first.branches) == 1 and first.branches[0].cell is None:
            first = first.branches[0]
        for branch in first.branches:
            for depth, node in enumerate(moves if branch in way else [branch]):
                if node.cell is not None:
                    move = f"{'  ' * depth}{OTHER[node.mover]} {TicTacToe().notation(node.cell)}"
                    score = "" if node.score is None else f"{node.score:g}"
                    remark = ["played"] if node is branch and node.cell == played else []
                    if node.is_wrong(view):
                        remark.append("mishandled" if node.misstep else "wrong")
                    rows.append([move, score, truth_of(node.value), ", ".join(remark)])
        return rows


def _recursive_functions(calls: Sequence[TracedCall]) -> set[CodeType]:
    callees = defaultdict(set)
    for call in calls:
        if call.board and call.caller and call.caller.line:
            callees[call.caller.code].add(call.code)

    def under(code: CodeType) -> list[CodeType]:
        found = [*callees.get(code, ())]
        for each in found:
            found += callees.get(each, set()) - {*found}
        return found

    return {code for code in callees if code in under(code)}


def _common_caller(tops: Sequence[TracedCall], cells: str) -> TracedCall:
    """The deepest call that holds the whole search."""
    if len(tops) == 1 and tops[0].board == cells:
        return tops[0]
    ways = []
    for call in tops[0], tops[-1]:
        ways.append(way := list[TracedCall]())
        while call.caller:
            way.append(call := call.caller)
    if shared := [call for call in ways[0] if call in ways[1]]:
        return shared[0]
    return TracedCall(
        _common_caller.__code__, None, (), None, None, list(tops)
    )  # It is still running.


def _numbers(result: Any) -> dict[Any, float]:
    """Those in an answer, by their places or names; a plain one is under None."""
    fields = dict(enumerate(result)) if isinstance(result, tuple) else result
    items = fields.items() if isinstance(fields, dict) else [(None, result)]
    return {key: number for key, number in items if is_number(number)}


def _window_in(call: TracedCall) -> tuple[int, int] | None:
    """The places of alpha and beta: by those names, or as the two ends of a wide range."""
    names, given = call.code.co_varnames[: len(call.arguments)], call.arguments
    if {"alpha", "beta"} <= {*names}:
        return names.index("alpha"), names.index("beta")
    pairs = (
        (at, at + 1) for at in range(len(given) - 1) if all(map(is_number, given[at : at + 2]))
    )
    return next(((a, b) for a, b in pairs if given[a] <= -2 and given[b] >= 2), None)


def _one_move(node: SearchCall, board: str) -> str:
    junk = f", where {STRANGE} is no mark" if STRANGE in board else ""
    found = f"{GRID.write(board)}{junk}"
    return f"one more {node.mover} on each board that it searches, but one is {found}"


def truth_of(value: int) -> str:
    return ["it is a draw", "X wins", "O wins"][value]


def way_to(node: SearchCall) -> list[SearchCall]:
    return [*way_to(node.parent), node] if node.parent else [node]
