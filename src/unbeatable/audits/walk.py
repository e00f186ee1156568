"""A `Walk` plays every line against one side of a bot, and keeps what it saw."""

from collections import deque
from dataclasses import dataclass, replace
from random import Random
from time import perf_counter
from typing import Any

from unbeatable.audits import limits
from unbeatable.audits.bot import Reply
from unbeatable.audits.findings import OUT_OF_TIME, Fault
from unbeatable.audits.protocol import Script
from unbeatable.audits.sampling import Answer, Sampler
from unbeatable.audits.values import Values
from unbeatable.engine.game import Game, Player

_SAMPLED = (
    "It uses randomness or the clock in a way that can't be listed, so its moves were sampled, "
    "which may miss a rare one. One random choice among the best moves can be listed, if it is not "
    "cached."
)
_SAMPLED_STARTS = (
    "Before its first move, it makes random choices that can't all be listed. Some outcomes were "
    "played, which may miss a rare one."
)
_VARIES = (
    "When it is asked again, it answers differently or draws at random, and its choices can't be "
    "listed. Some whole games were played against it, which may miss a rare move."
)
_DEPENDS_ON_EARLIER_CALLS = (
    "It seemed to {}, but not when that game was played afresh. So its moves depend on randomness "
    "or on earlier calls, as with a list of moves or a wrong cache. An audit asks about positions "
    "out of order, and needs moves that depend on the board alone."
)


@dataclass(frozen=True, slots=True)
class Node:
    """A node is a game so far."""

    position: Game[Any]
    follows: int
    """This is the number of the bot's last call in this game, or else that of its start."""
    parent: "Node | None" = None
    move: int = 0
    """This is the index of the last move among those of the parent's position."""
    script: Script | None = None
    """If the bot made the last move, it did so under this script."""
    plies: int = 0

    @property
    def line(self) -> list["Node"]:
        """Return the node after each move of the game."""
        line, node = [], self
        while node.parent:
            line.append(node)
            node = node.parent
        return line[::-1]

    @property
    def calls(self) -> list[tuple[Game[Any], Script, int]]:
        """Return the position, the script and the move of each of the bot's turns."""
        return [(n.parent.position, n.script, n.move) for n in self.line if n.parent and n.script]


class Walk:
    """A walk goes through a bot's states: positions for a function, and games for a program.

    Positions are taken breadth first and only once, so a game that can go round for ever is a draw.
    Games are taken depth first, so that a program seldom has to make a move twice.
    """

    def __init__(
        self, start: Game[Any], side: Player, level: str, sampler: Sampler, values: Values
    ) -> None:
        self.side, self.level = side, level
        self.answers: dict[Game[Any], Answer] = {}
        self.loss: Node | None = None
        """This is the end of the shortest game that the bot has lost."""
        self.fault: Fault | None = None
        """This is the bot's earliest fault."""
        self.question: Fault | None = None
        """This is a failure that may not be the bot's own."""
        self.doubt = ""
        """If some lines may be unchecked, this says why."""
        self.is_short_of_time = False
        """This is true if a clock stopped the walk, which a quicker machine might have finished."""
        self.starts = 0
        self.has_merged = False
        """This is true if some games of a program were played on as one, from the same position."""
        self._start, self._sampler, self._values, self.bot = start, sampler, values, sampler.bot
        self._failed: Node | None = None
        self._is_stopped = self._must_play_afresh = False
        self._asks = self._lost_processes = 0
        self._began = perf_counter()

    @property
    def merit(self) -> tuple[bool, ...]:
        """Return a key by which a walk sorts after those in which the bot did worse."""
        return not self.loss, not self.fault, not self.question, not self.doubt

    @property
    def keys(self) -> tuple[str, ...] | None:
        """Return what a person types or clicks to beat a program, or else to meet its fault."""
        node = self.loss or self._failed
        return self.bot.keys(node.position, node.follows) if node else None

    @property
    def loses_by_randomness(self) -> bool:
        """Say whether the bot may leave the game that it lost."""
        answers = (
            self.answers[position] for position, *_ in (self.loss.calls if self.loss else ())
        )
        return self.starts > 1 or any(each.is_random or len(each.moves) > 1 for each in answers)

    def run(self) -> None:
        """Play every line from each of the bot's starts, or as many as the limits allow."""
        self._sampler.has_varied = False
        for follows in self.bot.starts():
            self.starts += 1
            answers = self._spread(Node(self._start, follows))
            if self._is_stopped:
                break
            if not self.bot.has_history or (self.starts == 1 and all(self.merit)):
                self._sampler.recheck(answers)
        if self._sampler.has_varied:
            self.doubt = _VARIES
        elif not self.bot.are_all_starts_listed():
            self.doubt = self.doubt or _SAMPLED_STARTS
        if (self._sampler.has_varied or self._must_play_afresh) and not self.loss:
            self._play_afresh()

    def _spread(self, root: Node) -> list[Answer]:
        """Play every line from one start, and return the bot's answers."""
        has_history, waiting, seen = self.bot.has_history, deque([root]), {root.position}
        answers: list[Answer] = []
        while waiting and not self._is_stopped:
            node = waiting.pop() if has_history else waiting.popleft()
            if node.position.outcome() is not None:
                self._end(node)
                continue
            if node.position.turn != self.side:
                children = self._after_our_moves(node)
            elif self._is_worth_asking(node, len(seen)):
                answers.append(answer := self._sampler.answer(node.position, node.follows))
                children = self._after_its_moves(node, answer)
            else:
                continue
            for child in reversed(children) if has_history else children:
                if child.position in seen:
                    if not has_history:
                        continue
                    if len(answers) > limits.MOST_GAMES_APART and child.position.outcome() is None:
                        self.has_merged = True
                        continue
                seen.add(child.position)
                waiting.append(child)
        return answers

    def _after_our_moves(self, node: Node) -> list[Node]:
        children = enumerate(self._values.children(node.position))
        return [Node(each, node.follows, node, at, None, node.plies + 1) for at, each in children]

    def _after_its_moves(self, node: Node, answer: Answer) -> list[Node]:
        """Record the bot's answer, and return the games that go on from it."""
        self._asks += 1
        known = self.answers.get(node.position)
        self.answers[node.position] = known.joined(answer) if known else answer
        self._lost_processes += answer.has_lost_its_process
        self.doubt = self.doubt or answer.doubt or (_SAMPLED if answer.is_open else "")
        if answer.failure:
            self._fail(node, *answer.failure, answer.is_listed and not answer.moves)
        children = self._values.children(node.position)
        return [
            Node(children[move], script.number, node, move, script, node.plies + 1)
            for move, script in sorted(answer.moves.items())
            if move not in answer.last_moves
        ]

    def _is_worth_asking(self, node: Node, states: int) -> bool:
        """Say whether to ask the bot about a node, and stop the walk if it has met a limit."""
        most = limits.ENOUGH_AFTER_A_LOSS if self.loss else limits.MOST_POSITIONS
        is_slow = self.bot.has_history and perf_counter() > self._began + limits.HOPELESS_SECONDS
        if self._sampler.has_varied:
            self._stop(_VARIES)
        elif self._sampler.is_out_of_time:
            self._stop(OUT_OF_TIME)
            self.is_short_of_time = True
        elif self._asks >= most or states > 10 * limits.MOST_POSITIONS:
            self._stop(f"The audit stopped at its limit, after {len(self.answers):,} positions.")
        elif self._lost_processes >= limits.MOST_LOST_PROCESSES:
            self._stop(f"The audit stopped after the bot had failed {self._lost_processes} times.")
        elif is_slow and self.loss:
            self._stop("It is slow to play, so the search for a shorter game was cut short.")
            self.is_short_of_time = True
        elif is_slow and self.doubt == _SAMPLED:
            self._stop(_SAMPLED)
        elif self.loss and self.bot.has_history and self._asks > limits.ENOUGH_GAMES_AFTER_A_LOSS:
            return node.plies + 2 < self.loss.plies
        return not self._is_stopped

    def _stop(self, doubt: str) -> None:
        self._is_stopped, self.doubt = True, doubt

    def _end(self, node: Node) -> None:
        """Take note of a finished game."""
        is_lost = (node.position.outcome() or 0) * self.side < 0
        if is_lost and self.loss and self.loss.plies <= node.plies:
            return
        reply = Reply() if node.script else self.bot.finish(node.position, node.follows)
        self.doubt = self.doubt or reply.doubt
        self._lost_processes += reply.has_lost_its_process
        if reply.fault and not is_lost:
            self._fail(node, reply, Script(), is_certain=False)
        elif is_lost and not reply.doubt and self._happens_afresh(node, "lose"):
            self.loss = node

    def _fail(self, node: Node, reply: Reply, script: Script, is_certain: bool) -> None:
        """Take note of a fault. It `is_certain` if the bot failed whatever its random choices."""
        assert reply.fault
        fault = replace(reply.fault, position=node.position, passed=self.bot.passed(node.position))
        if fault.kind == "unclear":
            self.question = self.question or fault
            return
        if self._failed and self._failed.plies <= node.plies and not reply.ends_the_audit:
            return
        must_repeat = is_certain and fault.kind in ("crash", "illegal")
        if not must_repeat or self._happens_afresh(node, "fail", script):
            self.fault, self._failed = fault, node
        if reply.ends_the_audit:
            self._stop("It breaks the rules in its very first reply, so no other line was played.")

    def _happens_afresh(self, node: Node, deed: str, last: Script | None = None) -> bool:
        """Say whether a game goes the same way on a bot that has been asked about nothing else.

        If it does not, stop the walk. With a `last` script, the bot must then fail to move.
        """
        calls: list[tuple[Game[Any], Script, int | None]] = [*node.calls]
        calls += [(node.position, last, None)] if last else []
        is_real = self.bot.has_history or self._is_stopped
        if is_real or not all(self.answers[position].is_listed for position, *_ in calls):
            return True
        if not self.bot.start_afresh():
            return True
        if all(self.bot.reply(position, script).move == move for position, script, move in calls):
            return True
        self._must_play_afresh = True
        self._stop(_DEPENDS_ON_EARLIER_CALLS.format(deed))
        return False

    def _play_afresh(self) -> None:
        """Play whole games against a bot whose answers can't be repeated, until it loses one."""
        self._is_stopped = True
        random, end = Random(0), perf_counter() + limits.FRESH_GAMES_SECONDS
        for game in range(limits.FRESH_GAMES):
            has_enough = self.loss and game > limits.FRESH_GAMES // 4
            if has_enough or perf_counter() > end or self._sampler.is_out_of_time:
                return
            if not self.bot.has_history:
                self.bot.start_afresh()
            nodes = [Node(self._start, next(self.bot.starts()))]
            while nodes and nodes[0].plies < limits.LONGEST_GAME:
                node = random.choice(nodes)
                if node.position.outcome() is not None:
                    self._end(node)
                    break
                if node.position.turn == self.side:
                    answer = self._sampler.one_answer(node.position, node.follows)
                    nodes = self._after_its_moves(node, answer)
                else:
                    best = self._values.best_moves(node.position)
                    nodes = [each for each in self._after_our_moves(node) if each.move in best]
