"""This module finds the deepest call that is wrong, although all the calls under it are right.

The method is algorithmic debugging, with minimax as the oracle. If the calls can be read in more
than one way, no call is blamed.
"""

import linecache
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import takewhile
from pathlib import Path
from textwrap import dedent
from types import CodeType
from typing import NamedTuple

from unbeatable.audits.findings import Suspect, Suspicion
from unbeatable.audits.loose_boards import (
    DRAWN,
    GOING,
    GRID,
    OTHER,
    children_of,
    sign,
    state_of,
    value_of,
)
from unbeatable.audits.suspects import roles
from unbeatable.audits.suspects.roles import Role, is_number
from unbeatable.audits.suspects.search_tree import (
    SAMPLE,
    NoSuspectError,
    Recursion,
    SearchCall,
    SearchTree,
    Viewpoint,
    truth_of,
    way_to,
    written,
)
from unbeatable.audits.suspects.tracing import CallTrace, TracedCall
from unbeatable.engine.words import listed, shortened

_ENOUGH_CALLS = 10
"""If a function is right for other callers this often, one caller is taken to misuse it."""

_MOST_LINES = 40
"""At most this many lines of the suspect's function are shown."""

_MOST_COLUMNS = 100
"""A line of the function, or a value that it returned, is cut to this many characters."""

_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth"


class Blame(NamedTuple):
    """A blame is a wrong call, and what was expected of that call."""

    call: TracedCall
    expected: str
    node: SearchCall
    """The wrong call is this node's own call, or a helper's call under it."""


def suspicion_of(trace: CallTrace, played: int) -> Suspicion:
    """Return what a trace shows about the move that threw the game away, in the cell `played`."""
    recursion = Recursion(trace)
    has_searched = recursion.is_a_search()
    try:
        tree = SearchTree(trace, recursion.functions if has_searched else set())
    except NoSuspectError as error:
        return Suspicion(None, str(error), has_searched=has_searched)
    debugger = _Debugger(trace, tree, played)
    try:
        call, expected, node = debugger.blame()
    except NoSuspectError as error:
        return Suspicion(None, str(error), search=debugger.rows(tree.root), has_searched=True)
    code, position = call.code, GRID.write(call.board or node.board)
    file, returned = Path(code.co_filename).name, _returned(call, node)
    suspect = Suspect(file, code.co_name, call.line, position, returned, expected)
    return Suspicion(suspect, "", _lines_of(code), code.co_firstlineno, debugger.rows(node), True)


def _lines_of(code: CodeType) -> list[str]:
    """Return the source of a function. A long one is cut, and ends with a line of three dots."""
    last = max(end or 0 for _, end, _, _ in code.co_positions())
    source = "".join(linecache.getlines(code.co_filename)[code.co_firstlineno - 1 : last])
    lines = dedent(source.expandtabs(4)).rstrip().split("\n") if source else []
    if len(lines) > _MOST_LINES:
        lines[_MOST_LINES - 1 :] = ["..."]
    return [shortened(line.rstrip(), _MOST_COLUMNS) for line in lines]


def _returned(call: TracedCall, node: SearchCall) -> str:
    """Describe what a call returned, which item of that is the score, and any board it changed."""
    key = node.score_key if call is node.call else None
    text = shortened(repr(call.result).replace("Ellipsis", "..."), _MOST_COLUMNS)
    if isinstance(call.result, tuple) and key is not None:
        text += f", whose {_ORDINALS.split()[key]} item, {node.score:g}, is the score"
    elif key is not None:
        text += f", whose item {key!r}, {node.score:g}, is the score"
    elif call.new_board:
        text = GRID.write(call.new_board)
    if call.board_after and call.board_after != call.board:
        text += f", and left the board changed to {written(call.board_after)}"
    return text


def _names(calls: Sequence[TracedCall]) -> str:
    return listed(list(dict.fromkeys(call.code.co_name for call in calls)), 5, "and")


class _Debugger:
    """A debugger looks for the call to blame in one search tree."""

    def __init__(self, trace: CallTrace, tree: SearchTree, played: int) -> None:
        self._trace, self._tree, self._played = trace, tree, played
        self.root, self._nodes = tree.root, tree.nodes
        self._calls_of: dict[CodeType, list[TracedCall]] = defaultdict(list)
        for call in self.root.call.family():
            self._calls_of[call.code].append(call)
        self._roles: dict[CodeType, Role | None] = {}
        self.view, *self._other_views = self._views()

    def rows(self, last: SearchCall) -> list[list[str]]:
        """Return the table of the search down to a node. After a leak, its scores mean nothing."""
        return [] if self._tree.first_leak else self._tree.rows(last, self.view, self._played)

    # The methods below find which call of the search is to blame.

    def _origins(self, view: Viewpoint) -> list[SearchCall]:
        """Follow the wrong calls down from the root, and return those with no wrong branch."""
        first_answers: dict[object, SearchCall] = {}
        for node in self._nodes:
            if node.has_searched:
                first_answers.setdefault((node.board, node.score), node)
        found, waiting, seen = [], [self.root], set()
        while waiting:
            if (node := waiting.pop()) not in seen:
                seen.add(node)
                wrong = [each for each in node.branches if each.is_wrong(view)]
                if not node.has_searched:  # The call may have taken its answer from a table.
                    wrong += filter(None, [first_answers.get((node.board, node.score))])
                found += [] if wrong else [node]
                waiting += reversed(wrong)
        return found

    def _culprits(self, view: Viewpoint) -> dict[CodeType, Blame]:
        """Return one wrong call for each function in which an error starts."""
        origins, found = self._origins(view), dict[CodeType, Blame]()
        for code in dict.fromkeys(node.call.code for node in origins):
            node = next(node for node in origins if node.call.code is code)
            blame = self._blame_for(node, view)
            found.setdefault(blame.call.code, blame)
        return found

    def _views(self) -> list[Viewpoint]:
        """Return the viewpoints that explain the trace with the fewest faults, the best first."""
        scored = (
            (n.score, b.score)
            for n in self._nodes
            if n.score
            for b in n.branches
            if b.cell is not None
        )
        votes = Counter(
            sign(above * below) for above, below in scored if below and abs(above) == abs(below)
        )
        views = [Viewpoint(each, is_negamax=votes[-1] > votes[1]) for each in (1, -1)]
        costs = {view: self._cost(view) for view in views}
        views.sort(key=costs.__getitem__)
        return [view for view in views if costs[view][:2] == costs[views[0]][:2]]

    def _cost(self, view: Viewpoint) -> tuple[int, int, int]:
        """Count the functions, the kinds of call and the calls that a viewpoint finds at fault."""
        wrong = [
            n
            for n in self._nodes
            if n.is_wrong(view) and not any(b.is_wrong(view) for b in n.branches)
        ]
        kinds = {
            (node.call.code, state_of(node.board), node.has_searched and node.mover): node
            for node in wrong
        }
        functions = {(self._scorer(node, view) or node.call).code for node in kinds.values()}
        scores = {
            b.cell: b.score * view.of(b.mover) for b in self.root.branches if b.score is not None
        }
        best = (max if self.root.mover == "X" else min)(scores.values(), default=None)
        if scores.get(self._played, best) != best:
            functions.add(self.root.call.code)
        return len(functions), len(kinds), len(wrong)

    def _blame_for(self, node: SearchCall, view: Viewpoint) -> Blame:
        if node.parent and (caller := self._misuser(node)):
            return caller
        if node.misstep:
            return Blame(node.call, node.misstep, node)
        if node is self.root:  # A number that the root returns may be a move, and not a score.
            children, reply = children_of(node.board, node.mover), OTHER[node.mover]
            best = [cell for cell in children if value_of(children[cell], reply) == node.value]
            moves = listed([GRID.name(cell) for cell in best], 9, "or")
            return Blame(node.call, f"the move {moves}, not {GRID.name(self._played)}", node)
        wanted = roles.score_in_words(view.of(node.mover) * node.value)
        if node.value and not any(each.score for each in self._nodes):
            wanted = "a score other than 0"  # Nothing shows which side has the high scores.
        truth = (
            truth_of(node.value) if state_of(node.board) == GOING else roles.in_words(node.board)
        )
        return Blame(self._scorer(node, view) or node.call, f"{wanted}, as {truth}", node)

    def _misuser(self, node: SearchCall) -> Blame | None:
        """Return a blame for a caller that gave this call the wrong turn or too little depth.

        The turn is the caller's fault if the function goes wrong for that caller alone. Raise
        `NoSuspectError` if there are too few other calls to tell.
        """
        assert node.parent
        name, code = node.call.code.co_name, node.call.code
        same = [each for each in self._nodes if each.call.code is code and each.parent]
        caller = node.parent.call.code
        searching = [each for each in same if each.parent and each.has_searched]
        theirs = [each for each in searching if each.parent and each.parent.call.code is caller]
        missteps = [each for each in searching if each.misstep]
        if caller is not code and node in missteps and missteps == theirs:
            if len(searching) - len(theirs) < _ENOUGH_CALLS:
                raise NoSuspectError(f"the fault is in {name}, or in the way that it is called")
            wanted = (
                f"a search of {node.mover}'s replies, but it gives {name} the other side's turn"
            )
            return Blame(node.parent.call, wanted, node.parent)
        stops = [n for n in same if not n.has_searched and state_of(n.board) == GOING]
        for at, left in enumerate(node.call.arguments) if node in stops else ():
            above = node.parent.call.arguments[at : at + 1]
            if (
                type(left) is int
                and above == (1,)
                and all(n.call.arguments[at] == 0 for n in stops)
            ):
                wanted = (
                    f"a search to the end of the game, but the depth that it gives {name} runs out"
                )
                return Blame(self.root.call, wanted, self.root)
        return None

    def _scorer(self, node: SearchCall, view: Viewpoint) -> TracedCall | None:
        """Return the call of a helper whose score the search passes on in every finished game."""
        if view.is_negamax or node.misstep or state_of(node.board) == GOING:
            return None
        ends = [
            n for n in self._nodes if n.call.code is node.call.code and state_of(n.board) != GOING
        ]

        def passed_on(end: SearchCall) -> dict[CodeType, TracedCall]:
            scores = (
                call for call in end.call.calls if is_number(call.result) and not call.new_board
            )
            return {
                c.code: c
                for c in scores
                if end.score is not None and sign(c.result) == sign(end.score)
            }

        for code, call in passed_on(node).items():
            is_a_mark = self._trace.mark_of(call.result) == state_of(node.board)
            if not is_a_mark and all(code in passed_on(end) for end in ends[:SAMPLE]):
                return call
        return None

    # The methods below judge the helpers, which are the functions that do not search.

    def _role(self, call: TracedCall) -> Role | None:
        if call.code not in self._roles:
            calls = self._calls_of[call.code]
            role = roles.role_of(calls, self._trace)
            self._roles[call.code] = role if role and self._fits_the_search(role, calls) else None
        return self._roles[call.code]

    def _fits_the_search(self, role: Role, calls: Sequence[TracedCall]) -> bool:
        """Say whether the search goes wrong on the boards where a role finds a helper wrong.

        If the search does not, the helper has a smaller job, such as to test the rows alone.
        """
        if not role.tells_the_state:
            return True
        doubted = {
            call.board for call in calls if (check := role.check(call)) and not check.is_right
        }
        nodes = [node for node in self._nodes if node.board in doubted]
        misled = [
            n
            for n in nodes
            if n.is_wrong(self.view) or n.has_searched != (state_of(n.board) == GOING)
        ]
        return not doubted or (bool(nodes) and len(misled) >= len(nodes) / 2) or role.kind == "full"

    def _is_a_helper(self, call: TracedCall) -> bool:
        return not any(self._tree.searches_in([call]))

    def _helpers(self, call: TracedCall) -> Iterator[TracedCall]:
        """Yield the calls of helpers that a call makes.

        A helper that makes a move or returns nothing may record how the game stands, so its own
        helpers are yielded too.
        """
        for each in filter(self._is_a_helper, call.calls):
            yield each
            if (role := self._role(each)) and role.kind in ("move", "nothing"):
                yield from self._helpers(each)

    def _wrong_helper(self, call: TracedCall, node: SearchCall) -> Blame | None:
        for helper in self._helpers(call):
            role = self._role(helper)
            if role and (check := role.check(helper)) and not check.is_right:
                return self._wrong_helper(helper, node) or Blame(helper, check.expected, node)
        return None

    def blame(self) -> Blame:
        """Return the one call to blame, or raise `NoSuspectError`."""
        if leak := self._tree.first_leak:
            return self._blame_for_a_leak(leak)
        misled: dict[SearchCall, None] = {}
        for origin in self._origins(self.view):
            misled |= dict.fromkeys(way_to(origin)[::-1])
        helpers = filter(None, (self._wrong_helper(node.call, node) for node in misled))
        found: dict[CodeType, Blame] = {}
        for each in helpers:
            found.setdefault(each.call.code, each)
        blames = [*(found or self._culprits(self.view)).values()]
        if len(blames) > 1:
            raise NoSuspectError(f"calls of {_names([each.call for each in blames])} are all wrong")
        if not found:
            self._check_the_search(blames[0])
        if unknown := [each for each in self._helpers(blames[0].call) if not self._role(each)]:
            name = blames[0].call.code.co_name
            raise NoSuspectError(f"the fault is in {name}, or in {_names(unknown)}, which it calls")
        return blames[0]

    def _blame_for_a_leak(self, node: SearchCall) -> Blame:
        """Blame a call that left its board changed, unless a helper of that call is at fault."""
        for helper in self._helpers(node.call):
            check = roles.check_a_move(helper)
            if check and not check.is_right and helper.board != helper.board_after:
                return Blame(helper, check.expected, node)
        self._check_the_undoing(node)
        return Blame(node.call, "the board as it was, with every trial move taken back", node)

    def _check_the_search(self, blame: Blame) -> None:
        """Raise `NoSuspectError` if something else may account for a wrong call of the search."""
        call, node, name = blame.call, blame.node, blame.call.code.co_name
        ties = self.view, *self._other_views
        rivals = {code: each.call for view in ties for code, each in self._culprits(view).items()}
        if len(rivals) > 1:
            raise NoSuspectError(
                f"{_names([*rivals.values()])} disagree on which side wants a high score"
            )
        helpers = [*self._helpers(node.call)]
        kinds = {role.kind for role in map(self._role, helpers) if role}
        state = state_of(node.board)
        if node is self.root:
            own = [n for n in node.branches if n.call.code is call.code and n.cell is not None]
            if own and all(each.mover == node.mover for each in own):
                raise NoSuspectError(f"{name} moves the wrong side, as its caller may have asked")
            is_direct = all(each.call.caller is call for each in node.branches)
            if not (call.line and is_direct and (node.misstep or self._gives_the_move(call))):
                raise NoSuspectError(
                    "the fault is in the code that starts its search, and picks the move"
                )
        elif state == GOING and not node.has_searched and not helpers and len(self._calls_of) > 2:
            raise NoSuspectError(
                f"{name} gives a wrong score at once, which it may have stored earlier"
            )
        told = (
            {"win", "end", "any win"}
            if state in OTHER
            else {"full", "end"}
            if state == DRAWN
            else kinds
        )
        if call is node.call and kinds & {"any win", "full", "move"} and not kinds & told:
            raise NoSuspectError(
                f"{name} misjudges a finished game, and {_names(helpers)} may mislead it"
            )
        if node.misstep and state == GOING:
            self._check_the_undoing(node)

    def _check_the_undoing(self, node: SearchCall) -> None:
        """Raise `NoSuspectError` if a helper may have failed to take a move back."""
        helpers = [*self._helpers(node.call)]
        before_the_search = {*takewhile(self._is_a_helper, node.call.calls)}

        def may_undo(call: TracedCall) -> bool:
            if call.board != call.board_after:
                return call.result not in (None, True)
            is_late = call.caller is node.call and call not in before_the_search
            return is_late and call.result is None

        undoers = [*filter(may_undo, helpers)]
        if undoers and any(role.kind == "move" for role in map(self._role, helpers) if role):
            name = node.call.code.co_name
            raise NoSuspectError(f"the board is mishandled in {name}, or in {_names(undoers)}")

    def _gives_the_move(self, call: TracedCall) -> bool:
        """Say whether this call gave the move that was played, which rules out a later slip."""
        if (after := call.new_board or call.board_after) and after != self.root.board:
            return any(cell == self._played for cell, _, _ in roles.changes(self.root.board, after))
        result = tuple(call.result.values()) if isinstance(call.result, dict) else call.result
        parts = [result, *result, result[:2], result[1:]] if isinstance(result, tuple) else [result]
        names = (each for order in self._trace.orders for each in roles.numberings(order))
        return any(each[self._played] in parts for each in names)
