"""This module rebuilds the tree that a bot searched, from a trace of the bot's calls."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from math import inf
from types import CodeType
from typing import Any, NamedTuple

from unbeatable.audits.call_graph import called_under
from unbeatable.audits.findings import NO_SEARCH
from unbeatable.audits.loose_boards import GOING, GRID, OTHER, STRANGE, sign, state_of, value_of
from unbeatable.audits.suspects.recursion import MOST_CALLS
from unbeatable.audits.suspects.roles import changes, in_words, is_number
from unbeatable.audits.suspects.tracing import CallTrace, TracedCall
from unbeatable.games.grid import EMPTY

SAMPLE = 2_000
"""A habit of the search is judged from at most this many of its calls."""


class NoSuspectError(Exception):
    """No call can be singled out. The error's text says why."""


class Viewpoint(NamedTuple):
    """A viewpoint says whose wins a search scores above 0."""

    sign: int
    """This is 1 if they are X's wins, or in negamax the mover's. Otherwise it is -1."""
    is_negamax: bool

    def of(self, mover: str) -> int:
        """Return the sign that a win for X should have, in a call where `mover` is to move."""
        return -self.sign if self.is_negamax and mover == "O" else self.sign


@dataclass(eq=False)
class SearchCall:
    """A node of the tree is a call of the search, or the call that starts the search."""

    call: TracedCall
    board: str
    mover: str
    parent: "SearchCall | None" = None
    cell: int | None = None
    """This is the move that led here from the parent."""
    branches: list["SearchCall"] = field(default_factory=list)
    misstep: str = ""
    """If the call mishandled the board or the window, this says what was expected of the call."""
    leaks: bool = False
    """This is true if the call left its board changed, and the search went on with the change."""
    score: float | None = None
    score_key: Any = None
    """If the call returned several items, this is the index or the name of the score."""
    window: tuple[float, float] = (-inf, inf)
    has_searched: bool = False

    @property
    def value(self) -> int:
        return value_of(self.board, self.mover)

    def is_wrong(self, view: Viewpoint) -> bool:
        """Say whether the call made a misstep, or returned a score with the wrong sign.

        With alpha-beta, a score outside the window is only a bound.
        """
        if self.misstep or self.score is None:
            return bool(self.misstep)
        error, (alpha, beta) = sign(self.score) - view.of(self.mover) * self.value, self.window
        return (error > 0 and self.score > alpha) or (error < 0 and self.score < beta)


class Recursion:
    """This finds the recursive functions in a trace, among the calls that have returned."""

    def __init__(self, trace: CallTrace) -> None:
        self._calls = [call for top in trace.calls for call in top.family() if call.line]
        callees = defaultdict(set)
        for call in self._calls:
            if call.caller and call.caller.line:
                callees[call.caller.code].add(call.code)
        self.functions = {code for code in callees if code in called_under(callees, code)}

    def is_a_search(self) -> bool:
        """Say whether the recursion visits several boards, or branches.

        A function that only calls itself to try again, as after a taken cell, does neither.
        """
        calls = [call for call in self._calls if call.code in self.functions]
        return len({call.board for call in calls}) > 1 or any(
            sum(each.code in self.functions for each in call.calls) > 1 for call in calls
        )


class SearchTree:
    """This is the tree that a bot searched. If a trace shows none, `NoSuspectError` is raised."""

    def __init__(self, trace: CallTrace, recursive: set[CodeType]) -> None:
        if trace.count > MOST_CALLS:
            raise NoSuspectError(f"it makes over {MOST_CALLS:,} calls for that move")
        if not trace.orders:
            raise NoSuspectError("none of its calls for that move is given a plain board")
        self._recursive = recursive
        if not (tops := list(self.searches_in(trace.calls))):
            raise NoSuspectError(NO_SEARCH)
        self.root = SearchCall(_common_caller(tops, trace.cells), trace.cells, trace.mover)
        self.nodes = [self.root]
        for node in self.nodes:
            self.nodes += self._branch(node)
        self.first_leak = _first_leak(self.root)
        """Of the calls that leak, this one returned first. It spoils the search that follows."""
        if not self.first_leak:
            self._read_scores()

    def searches_in(self, calls: Sequence[TracedCall]) -> Iterator[TracedCall]:
        """Yield the outermost calls of the search, among these calls and those under them."""
        for call in calls:
            if call.code in self._recursive and call.line and call.board:
                yield call
            else:
                yield from self.searches_in(call.calls)

    def _branch(self, node: SearchCall) -> list[SearchCall]:
        """Give a node its branches, and return them.

        A call whose board is more than one move away can't be judged, and is left out.
        """
        calls = [*self.searches_in(node.call.calls)]
        node.has_searched = bool(calls)
        if not calls:
            return []
        if len(calls) > 1 and all(call.board == node.board for call in calls):
            raise NoSuspectError("its search is called many times with one board")
        if state_of(node.board) != GOING:
            node.misstep = f"a score at once, as {in_words(node.board)}"
            return []
        boards = [call.board or "" for call in calls]
        if node.call.board_after not in (None, node.board):
            node.leaks |= any(_keeps(node.board, *pair) for pair in pairwise(boards))
        for call, board, later in zip(
            calls, boards, [*boards[1:], node.call.board_after], strict=True
        ):
            leaks = _keeps(board, call.board_after, later)
            match changes(node.board, board):
                case []:
                    node.branches.append(SearchCall(call, board, node.mover, node, leaks=leaks))
                    continue
                case [(cell, ".", "X" | "O" as mark)]:
                    branch = SearchCall(call, board, OTHER[mark], node, cell, leaks=leaks)
                    node.branches.append(branch)
                    if mark == node.mover:
                        continue
                case changed if len(changed) > 1 and _swaps_marks(changed):
                    raise NoSuspectError("its search swaps the marks as it goes")
            node.misstep = node.misstep or (
                f"one more {node.mover} on each board that it searches, but it searched "
                f"{written(board)}"
            )
        return node.branches

    def _read_scores(self) -> None:
        """Give each call of the search its alpha-beta window and its score."""
        nodes = [node for node in self.nodes if node.call.code in self._recursive]
        windows: dict[CodeType, tuple[int, int] | None] = {}
        for node in nodes:
            call = node.call
            windows[call.code] = indexes = windows.get(call.code) or _window_in(call)
            if indexes and all(is_number(call.arguments[at]) for at in indexes):
                node.window = call.arguments[indexes[0]], call.arguments[indexes[1]]
        key = _score_key(nodes[:: len(nodes) // SAMPLE + 1])
        for node in nodes:
            numbers, (alpha, beta) = _numbers(node.call.result), node.window
            if alpha > beta and node.parent:
                wanted = f"a search with alpha below beta, but it passed on {alpha} and {beta}"
                node.parent.misstep = node.parent.misstep or wanted
            elif key in numbers:
                node.score, node.score_key = numbers[key], key
            else:
                node.score = numbers.get(None)
        if not any(node.score is not None or node.misstep for node in self.nodes):
            raise NoSuspectError("its search returns no score")

    def rows(self, last: SearchCall, view: Viewpoint, played: int) -> list[list[str]]:
        """Return a table of the first moves that were searched, and of the way down to `last`.

        Each row has a move, the bot's score for it, the truth and a remark.
        """
        rows, way = [], way_to(last)
        moves = [node for node in way if node.cell is not None]
        first = moves[0].parent if moves else self.root
        assert first
        while len(first.branches) == 1 and first.branches[0].cell is None:
            first = first.branches[0]
        for branch in first.branches:
            for depth, node in enumerate(moves if branch in way else [branch]):
                if node.cell is not None:
                    move = f"{'  ' * depth}{OTHER[node.mover]} {GRID.name(node.cell)}"
                    score = "" if node.score is None else f"{node.score:g}"
                    remark = ["played"] if node is branch and node.cell == played else []
                    if node.is_wrong(view):
                        remark.append("mishandled" if node.misstep else "wrong")
                    rows.append([move, score, truth_of(node.value), ", ".join(remark)])
        return rows


def _keeps(before: str, after: str | None, later: str | None) -> bool:
    """Say whether some change from `before` to `after` is still there on a later board."""
    if not (after and later) or after == before:
        return False
    return any(later[cell] == new for cell, _, new in changes(before, after))


def _first_leak(node: SearchCall) -> SearchCall | None:
    return next(filter(None, map(_first_leak, node.branches)), node if node.leaks else None)


def _swaps_marks(changed: Sequence[tuple[int, str, str]]) -> bool:
    marks = [(old, new) for _, old, new in changed if old != EMPTY]
    return bool(marks) and all(OTHER.get(old) == new for old, new in marks)


def _common_caller(tops: Sequence[TracedCall], cells: str) -> TracedCall:
    """Return the deepest call that holds the whole search."""
    if len(tops) == 1 and tops[0].board == cells:
        return tops[0]
    ways = []
    for call in tops[0], tops[-1]:
        ways.append(way := list[TracedCall]())
        while call.caller:
            way.append(call := call.caller)
    if shared := [call for call in ways[0] if call in ways[1]]:
        return shared[0]
    # The caller began before the trace did, so a record with no line stands in for it.
    return TracedCall(_common_caller.__code__, None, (), None, None, list(tops))


def _numbers(result: Any) -> dict[Any, float]:
    """Return the numbers in a result, by index or by name. A bare number has the key None."""
    fields = dict(enumerate(result)) if isinstance(result, tuple) else result
    items = fields.items() if isinstance(fields, dict) else [(None, result)]
    return {key: number for key, number in items if is_number(number)}


def _score_key(nodes: Sequence[SearchCall]) -> Any:
    """Return the index or the name of the score, if the search returns several items.

    Unlike a move, a score is passed up from a branch, and its sign varies among the leaves. Raise
    `NoSuspectError` if two different items are as much like a score.
    """
    results = {node: _numbers(node.call.result) for node in nodes}

    def is_passed_up(node: SearchCall, key: Any, factor: int) -> bool:
        below = (_numbers(branch.call.result) for branch in node.branches)
        sources = (factor * each.get(key, each.get(None, inf)) for each in below)
        return results[node][key] in (*node.window, *sources)

    def merit(key: Any) -> tuple[bool, bool, int]:
        inner = [node for node in nodes if node.branches and key in results[node]]
        # Minimax passes a score up as it is, and negamax negates it.
        passed = max(sum(is_passed_up(node, key, factor) for node in inner) for factor in (1, -1))
        leaves = (results[node] for node in nodes if not node.has_searched)
        signs = {sign(numbers[key]) for numbers in leaves if key in numbers}
        return 0 < passed == len(inner), len(signs) > 1, passed

    keys = dict.fromkeys(key for each in results.values() for key in each if key is not None)
    merits = {key: merit(key) for key in keys}
    best = [key for key in keys if merits[key] == max(merits.values())]
    if any(len({numbers.get(key) for key in best}) > 1 for numbers in results.values()):
        raise NoSuspectError("its search returns several numbers, and any may be the score")
    return best[0] if best else None


def _window_in(call: TracedCall) -> tuple[int, int] | None:
    """Return the indexes of alpha and beta, found by name or as the two ends of a wide range."""
    names, given = call.code.co_varnames[: len(call.arguments)], call.arguments
    if {"alpha", "beta"} <= {*names}:
        return names.index("alpha"), names.index("beta")
    pairs = (
        (at, at + 1) for at in range(len(given) - 1) if all(map(is_number, given[at : at + 2]))
    )
    return next(((a, b) for a, b in pairs if given[a] <= -2 and given[b] >= 2), None)


def written(board: str) -> str:
    """Return a board as a report shows it, with a note if it has a strange cell."""
    note = f" (where {STRANGE} is neither a mark nor a blank)" if STRANGE in board else ""
    return GRID.write(board) + note


def truth_of(value: int) -> str:
    return ["it is a draw", "X wins", "O wins"][value]


def way_to(node: SearchCall) -> list[SearchCall]:
    """Return the nodes from the root down to this one."""
    return [*way_to(node.parent), node] if node.parent else [node]
