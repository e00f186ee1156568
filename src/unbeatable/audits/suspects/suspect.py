"""Algorithmic debugging: finds the deepest call that is wrong, though all under it are right.

The solver is the oracle. Where the calls can be read in more than one way, nobody is blamed.
"""

import linecache
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from types import CodeType
from typing import NamedTuple

from unbeatable.audits.findings import Suspect, Suspicion
from unbeatable.audits.suspects import roles
from unbeatable.audits.suspects.roles import DRAWN, GOING, OTHER, Role, is_number, sign, state_of
from unbeatable.audits.suspects.search_tree import (
    GRID,
    NoSuspectError,
    SearchCall,
    SearchTree,
    Viewpoint,
    truth_of,
    way_to,
)
from unbeatable.audits.suspects.tracing import CallTrace, TracedCall
from unbeatable.engine.words import listed, shortened
from unbeatable.games.grid import EMPTY
from unbeatable.games.mnk import TicTacToe

_ENOUGH_CALLS = 10
"""So many right calls show that a function is sound, and that one caller misuses it."""


class Blame(NamedTuple):
    call: TracedCall
    expected: str
    node: SearchCall
    """The search's call that it belongs to."""


def suspicion_of(trace: CallTrace, played: int) -> Suspicion:
    """`played` is the cell of the move that throws the game away."""
    try:
        tree = SearchTree(trace)
    except NoSuspectError as error:
        return Suspicion(None, str(error))
    debugger = _Debugger(trace, tree, played)
    try:
        call, expected, node = debugger.blame()
    except NoSuspectError as error:
        return Suspicion(None, str(error), search=tree.rows(tree.root, debugger.view, played))
    file, name = call.code.co_filename, call.code.co_name
    position, returned = GRID.write(call.board or node.board), _written(call)
    suspect = Suspect(Path(file).name, name, call.line, position, returned, expected)
    code = shortened(linecache.getline(file, call.line).strip())
    return Suspicion(suspect, "", [code], call.line, tree.rows(node, debugger.view, played))


def _written(call: TracedCall) -> str:
    if call.new_board:
        return GRID.write(call.new_board)
    return shortened(repr(call.result).replace("Ellipsis", "..."), 80)


def _names(calls: Sequence[TracedCall]) -> str:
    return listed(list(dict.fromkeys(call.code.co_name for call in calls)), 5, "and")


class _Debugger:
    def __init__(self, trace: CallTrace, tree: SearchTree, played: int) -> None:
        self._trace, self._tree, self._played = trace, tree, played
        self.root, self._nodes = tree.root, tree.nodes
        self._calls_of: dict[CodeType, list[TracedCall]] = defaultdict(list)
        for call in self.root.call.family():
            self._calls_of[call.code].append(call)
        self._roles: dict[CodeType, Role | None] = {}
        self.view, *self._other_views = self._views()

    # Which call of the search is to blame.

    def _origins(self, view: Viewpoint) -> list[SearchCall]:
        """The wrong calls with no wrong branch, to which only wrong calls lead."""
        first_answers: dict[object, SearchCall] = {}
        for node in self._nodes:
            if node.has_searched:
                first_answers.setdefault((node.board, node.score), node)
        found, waiting, seen = [], [self.root], set()
        while waiting:
            if (node := waiting.pop()) not in seen:
                seen.add(node)
                wrong = [each for each in node.branches if each.is_wrong(view)]
                if not node.has_searched:  # It may have its answer from a table.
                    wrong += filter(None, [first_answers.get((node.board, node.score))])
                found += [] if wrong else [node]
                waiting += reversed(wrong)
        return found

    def _culprits(self, view: Viewpoint) -> dict[CodeType, Blame]:
        """One blamed call for each function that has any."""
        origins, found = self._origins(view), dict[CodeType, Blame]()
        for code in dict.fromkeys(node.call.code for node in origins):
            node = next(node for node in origins if node.call.code is code)
            blame = self._blame_for(node, view)
            found.setdefault(blame.call.code, blame)
        return found

    def _views(self) -> list[Viewpoint]:
        """Those that need the fewest faulty functions to explain the trace, the likeliest first."""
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
        """How many functions, kinds of call and calls go wrong by themselves under a view."""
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
        if node is self.root and not node.is_wrong(view):
            best = (
                c
                for c in range(9)
                if node.board[c] == EMPTY and _value_after(node, c) == node.value
            )
            moves = listed([TicTacToe().notation(cell) for cell in best], 9, "or")
            return Blame(
                node.call, f"the move {moves}, not {TicTacToe().notation(self._played)}", node
            )
        wanted = roles.score_in_words(view.of(node.mover) * node.value)
        if node.value and not any(each.score for each in self._nodes):
            wanted = "a score other than 0"  # Nothing shows which side has the high ones.
        truth = (
            truth_of(node.value) if state_of(node.board) == GOING else roles.in_words(node.board)
        )
        return Blame(self._scorer(node, view) or node.call, f"{wanted}, as {truth}", node)

    def _misuser(self, node: SearchCall) -> Blame | None:
        """A function that is wrong for one caller only, and right for others, is called wrongly."""
        assert node.parent
        name, code = node.call.code.co_name, node.call.code
        same = [each for each in self._nodes if each.call.code is code and each.parent]
        caller = node.parent.call.code
        searching = [each for each in same if each.parent and each.has_searched]
        theirs = [each for each in searching if each.parent and each.parent.call.code is caller]
        missteps = [each for each in searching if each.misstep]
        is_sound_for_others = len(searching) - len(theirs) >= _ENOUGH_CALLS
        if caller is not code and node in missteps and missteps == theirs and is_sound_for_others:
            wanted = f"a search of {node.mover}'s replies, but it makes {name} move the other side"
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
        """The helper whose score the search passes on, in every finished game."""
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
            if not is_a_mark and all(code in passed_on(end) for end in ends[:2000]):
                return call
        return None

    # The helpers.

    def _role(self, call: TracedCall) -> Role | None:
        if call.code not in self._roles:
            calls = self._calls_of[call.code]
            role = roles.role_of(calls, self._trace)
            self._roles[call.code] = role if role and self._fits_the_search(role, calls) else None
        return self._roles[call.code]

    def _fits_the_search(self, role: Role, calls: Sequence[TracedCall]) -> bool:
        """A test of the rows alone is no faulty winner test: the search gets the rest elsewhere."""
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

    def _helpers(self, call: TracedCall) -> Iterator[TracedCall]:
        """Those that it calls itself. What a move calls may tell the search how the game stands."""
        for each in call.calls:
            if not any(self._tree.searches_in([each])):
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

    def _check_the_search(self, blame: Blame) -> None:
        """Raise `NoSuspectError` if something else may account for a wrong call of the search."""
        call, node, name = blame.call, blame.node, blame.call.code.co_name
        ties = self.view, *self._other_views
        if (
            len(
                rivals := {
                    code: b.call for view in ties for code, b in self._culprits(view).items()
                }
            )
            > 1
        ):
            raise NoSuspectError(
                f"{_names([*rivals.values()])} disagree on whose score is the high one"
            )
        helpers = [*self._helpers(node.call)]
        kinds = {role.kind for role in map(self._role, helpers) if role}
        state = state_of(node.board)
        if node is self.root:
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
        changers = [
            each for each in helpers if each.board != each.board_after or each.result is None
        ]
        if node.misstep and state == GOING and changers and "move" in kinds:
            undoers = [
                each
                for each in changers
                if each.board == each.board_after or each.result not in (None, True)
            ]
            if undoers:
                raise NoSuspectError(f"the board is mishandled in {name}, or in {_names(undoers)}")

    def _gives_the_move(self, call: TracedCall) -> bool:
        """Whether the move that was played came from this call, and not from a later slip."""
        if (after := call.new_board or call.board_after) and after != self.root.board:
            return any(cell == self._played for cell, _, _ in roles.changes(self.root.board, after))
        result = tuple(call.result.values()) if isinstance(call.result, dict) else call.result
        parts = [result, *result, result[:2], result[1:]] if isinstance(result, tuple) else [result]
        names = (each for order in self._trace.orders for each in roles.numberings(order))
        return any(each[self._played] in parts for each in names)


def _value_after(node: SearchCall, cell: int) -> int:
    return roles.value_of(
        node.board[:cell] + node.mover + node.board[cell + 1 :], OTHER[node.mover]
    )
