"""`check_game` plays through a game's positions to find the usual mistakes in its rules."""

from collections import deque
from collections.abc import Hashable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from random import Random
from typing import Any, Generic, cast

from unbeatable.engine.blame import blaming_the_game
from unbeatable.engine.budget import (
    DEFAULT_MEMORY,
    Budget,
    LimitError,
    OutOfMemoryError,
    checked_memory,
)
from unbeatable.engine.chance import awaits_throw, has_chance
from unbeatable.engine.contract import (
    UndeclaredMarginError,
    check_hashable,
    check_members,
    checked_estimate,
    checked_moves,
    checked_play,
    checked_view,
    random_game,
    require_a_position,
    sample_positions,
    widest_score,
)
from unbeatable.engine.errors import GameError, InputError
from unbeatable.engine.game import (
    Game,
    Move,
    Player,
    in_one_line,
    is_built_in,
    overrides,
    write_position,
)
from unbeatable.engine.rank import WIDEST_MARGIN, score_of
from unbeatable.engine.result import SIGNS, Outcome, outcome_of
from unbeatable.engine.search.bounds import Bounds, Goal
from unbeatable.engine.search.general import GeneralProver
from unbeatable.engine.search.prover import Prover
from unbeatable.engine.words import extent

DEFAULT_TIME = 10.0
"""A check may take this many seconds, unless the user sets another limit."""

_MOST_POSITIONS = 200_000
"""A check stops looking for new positions once it has this many."""

_RANDOM_GAMES = 30
"""A check begins by playing this many random games."""

_LONGEST_GAME = 2_000
"""A random game is given up after this many positions."""

_ENDING_PLIES = 6
"""The ending of a random game begins this many positions from its end."""

_ENDING_POSITIONS = 200
"""Up to this many positions are checked from the start of each ending."""


def check_game(position: Game[Any], *, time: float = DEFAULT_TIME) -> None:
    """Raise `GameError`, which names the position, if the rules break the contract of `Game`.

    Every position that can follow this one is checked if `time` seconds allow. In a larger game, a
    sample of the positions is checked.
    """
    sample_game(position, time)


def sample_game(start: Game[Move], time: float) -> "Sample[Move]":
    """Do the work of `check_game`, and return the positions that were checked."""
    require_a_position(start)
    budget = Budget(time)
    with blaming_the_game():
        check_members(start)
        sample = Sample(start, budget)
        random = Random(0)
        for _ in range(_RANDOM_GAMES):
            sample.play_at_random(random, until=0.1)
        sample.complete = sample.search_breadth_first(start, _MOST_POSITIONS, until=0.55)
        # Only near the end of a big game can a search show that a hint is wrong.
        while not sample.complete and sample.may_go_on(until=0.7):
            ending = sample.play_at_random(random, until=0.7)[-_ENDING_PLIES:]
            sample.search_breadth_first(ending[0], _ENDING_POSITIONS, until=0.7)

        if (widest := max(map(abs, sample.outcomes), default=0)) > start.max_score:
            if doubt := sample.doubt:
                raise GameError(f"{start.game_name} can be won by {widest}, and {doubt}")
            raise GameError(
                f"{start.game_name} can be won by {widest}, so give it a max_score property; "
                "without one, every search must allow for any margin, which is slow"
            )
        with suppress(LimitError):
            if not has_chance(start):
                _check_hints(list(reversed(sample.positions)), start.max_score, budget)
    return sample


class Sample(Generic[Move]):
    """A sample checks the positions of a game, and remembers the ones that it has checked.

    A method that takes `until` stops once that fraction of the time limit has passed.
    """

    def __init__(self, start: Game[Move], budget: Budget) -> None:
        self.positions: dict[Game[Move], None] = {}
        self.complete = False
        """This is true if every position that can be reached from the start has been checked."""
        self.longest = 0
        """The longest random game had this many positions."""
        self.outcomes: set[int] = set()
        self.max_score = widest_score(start)
        self._start = start
        self._budget = budget

    @property
    def doubt(self) -> str | None:
        """Return a warning about rules that keep the contract but are probably wrong, or None."""
        start, winners = self._start, {outcome_of(outcome) for outcome in self.outcomes}
        if doubt := likely_slip(start):
            return doubt
        if not winners and (self.complete or self.longest == _LONGEST_GAME):
            return "no game came to an end. Does outcome() ever give a number?"
        if self.complete and winners in ({Outcome.WIN}, {Outcome.LOSS}) and not is_built_in(start):
            name = start.player_name(Player(SIGNS[winners.pop()]))
            return f"{name} wins however it plays. Does outcome() give the score for MAX?"
        return None

    def may_go_on(self, until: float) -> bool:
        """Say whether the sample has room, and the fraction `until` of the time has not passed."""
        self._budget.report()
        in_time = self._budget.seconds < until * self._budget.time_limit
        return in_time and len(self.positions) < _MOST_POSITIONS

    def play_at_random(self, random: Random, until: float) -> list[Game[Move]]:
        """Play one random game from the start, check each position, and return the positions."""
        game = []
        for position in islice(random_game(self._start, self.max_score, random), _LONGEST_GAME):
            game.append(position)
            self._add(position)
            if not self.may_go_on(until):
                break
        self.longest = max(self.longest, len(game))
        return game

    def search_breadth_first(self, root: Game[Move], most: int, until: float) -> bool:
        """Check up to `most` positions from `root`, nearest first. Say whether none are left."""
        seen, pending = {root}, deque([root])
        while pending and len(seen) < most and self.may_go_on(until):
            position = pending.popleft()
            for move in self._add(position):
                child = checked_play(position, move)
                check_hashable(child)
                if child not in seen:
                    checked_moves(child, self.max_score)
                    seen.add(child)
                    pending.append(child)
        return not pending

    def _add(self, position: Game[Move]) -> list[Move]:
        """Check a position if it is new, and return its moves."""
        moves = checked_moves(position, self.max_score)
        if position not in self.positions:
            self.positions[position] = None
            self._budget.nodes += 1
            checked_view(position)
            if moves:
                _check_moves(position, moves)
                _check_notation(position, moves)
            else:
                self.outcomes.add(position.outcome() or 0)
        return moves


def _check_moves(position: Game[Move], moves: list[Move]) -> None:
    """Raise `GameError` if a position's moves change their order, or one of its hints is invalid.

    `candidates` and `forcing_moves` must give legal moves, and `estimate` must give a number.
    """
    if list(position.moves()) != moves:
        raise GameError(
            f"in {in_one_line(position)}, moves() must give the same moves in the same order each "
            "time"
        )
    if position._hook_throws():
        return
    candidates = list(position.candidates())
    if not candidates:
        raise GameError(f"in {in_one_line(position)}, candidates() gives no move")
    for name, some in (("candidates", candidates), ("forcing_moves", position.forcing_moves())):
        for move in some:
            if move not in moves:
                raise GameError(
                    f"in {in_one_line(position)}, {name}() gives {move!r}, which is not in moves()"
                )
    checked_estimate(position)


def _check_notation(position: Game[Move], moves: list[Move]) -> None:
    """Raise `GameError` if two moves share a name, or a move or the position does not read back."""
    named: dict[str, Move] = {}
    for move in moves:
        name = position.notation(move)
        if not isinstance(name, str):
            raise GameError(
                f"in {in_one_line(position)}, notation({move!r}) must give text, not {name!r}"
            )
        if named.setdefault(name, move) != move:
            raise GameError(
                f"in {in_one_line(position)}, {named[name]!r} and {move!r} are both written {name}"
            )
    try:
        for name, move in named.items() if overrides(position, "read_move") else ():
            if position.read_move(name) != move:
                raise InputError(f"read_move({name!r}) is not {move!r}")
        text, written = str(position), write_position(position)
        if overrides(position, "read_position") and str(position.read_position(written)) != text:
            raise InputError("read_position gives another position")
    except InputError as error:
        raise GameError(
            f"in {in_one_line(position)}, what is written does not read back: {error}"
        ) from None


def likely_slip(start: Game[Any]) -> str | None:
    """Return a warning about a likely mistake that a few random games reveal, or else None."""
    if is_built_in(start):
        return None
    with suppress(GameError), blaming_the_game():
        if start.outcome() is not None:
            return "the game is over at its start. Does outcome() give None while play goes on?"
        if has_chance(start):
            thrown = [each for each in sample_positions(start, WIDEST_MARGIN) if awaits_throw(each)]
            after = [p for each in thrown for p in map(each.play, each.moves())]
            if (going := [p for p in after if p.outcome() is None]) and all(
                map(awaits_throw, going)
            ):
                return "no player moves after a throw. Should play() end the throw?"
        elif callable(getattr(start, "chances", None)):
            return "chances() is never called. Should the game inherit ChanceGame?"
        sample = list(sample_positions(start, WIDEST_MARGIN))
        outcomes = {each.outcome() for each in sample} - {None, 0}
        if outcomes == {1, 2} and not overrides(start, "max_score"):
            return "outcome() gives 1 and 2, which are both wins for MAX. Should MIN's win be -1?"
        turns = (each.turn for each in sample if each != start)
        if next(turns, None) == start.turn and all(turn == start.turn for turn in turns):
            return "the turn never seems to change. Should play() set turn=self.turn.other?"
    return None


@dataclass(frozen=True)
class _Bare(Game[Any]):
    """This wrapper gives a position only `moves`, `play` and `outcome`, and hides its hints."""

    inner: Game[Any]

    def moves(self) -> Iterable[Any]:
        return self.inner.moves()

    def play(self, move: object, /) -> "_Bare":
        child = self.inner.play(move)
        return _Bare(child, turn=child.turn)

    def outcome(self) -> int | None:
        return self.inner.outcome()

    def __str__(self) -> str:
        return str(self.inner)


def _check_hints(positions: Sequence[Game[Move]], max_score: int, budget: Budget) -> None:
    """Raise `GameError` if `key`, `candidates` or `score_range` is proved to be wrong.

    The proofs come from a search that uses none of those hints. The easiest positions should come
    first in `positions`.
    """
    alike: dict[Hashable, list[Game[Move]]] = {}
    for position in positions:
        if position.outcome() is None:
            budget.count()
            alike.setdefault(position.key(), []).append(position)
    groups = [
        group
        for group in alike.values()
        if len(group) > 1 or _skips_a_move(group[0]) or group[0].score_range()
    ]
    if not groups:
        return

    prover = GeneralProver(_Bare(groups[0][0]), max_score, checked_memory(DEFAULT_MEMORY))
    unsettled = [[Bounds(_Bare(p, turn=p.turn), max_score) for p in group] for group in groups]
    with suppress(OutOfMemoryError, UndeclaredMarginError):
        while unsettled:
            unsettled = [group for group in unsettled if not _narrow_group(group, prover, budget)]


def _skips_a_move(position: Game[Move]) -> bool:
    """Say whether a position's `candidates` leaves out any of its legal moves."""
    return len(list(position.candidates())) < len(list(position.moves()))


def _narrow_group(group: list[Bounds[Any]], prover: Prover[Any], budget: Budget) -> bool:
    """Search positions that share a key for one round, and say whether all are now solved.

    Raise `GameError` if the proved values contradict one of the game's hints.
    """
    best = worst = group[0]
    for bounds in group:
        if not bounds.meets(Goal.RANK):
            prover.narrow(bounds, Goal.RANK, budget)
            position = cast(_Bare, bounds.position).inner
            _check_range(position, bounds)
            if bounds.meets(Goal.RANK) and _skips_a_move(position):
                _check_candidates(position, bounds, prover, budget)
        best = max(best, bounds, key=lambda each: each.low)
        worst = min(worst, bounds, key=lambda each: each.high)
        if best.low > worst.high:
            raise GameError(
                f"{best.position} and {worst.position} have the same key(), but the first is "
                f"better for the side to move: {_in_words(best)} against {_in_words(worst)}"
            )
    return all(bounds.meets(Goal.RANK) for bounds in group)


def _check_range(position: Game[Move], bounds: Bounds[Move]) -> None:
    """Raise `GameError` if the final score is proved to lie outside the game's `score_range`."""
    if limits := position.score_range():
        low, high = sorted(score_of(bound) * position.turn for bound in (bounds.low, bounds.high))
        if high < limits[0] or low > limits[1]:
            raise GameError(
                f"in {in_one_line(position)}, score_range() is {limits}, but best play gives "
                f"{_in_words(bounds)} for the side to move"
            )


def _check_candidates(
    position: Game[Move], bounds: Bounds[Move], prover: Prover[Move], budget: Budget
) -> None:
    """Raise `GameError` if it is proved that no move in `candidates` gets the position's rank."""
    options = bounds.after(position.candidates())
    with budget.limit_nodes(8 * prover.node_unit):
        if not any(prover.move_reaches(each, bounds.low, budget) for each in options):
            raise GameError(
                f"in {in_one_line(position)}, candidates() leaves out the best move, "
                f"{position.notation(bounds.move)}, which gives {_in_words(bounds)}"
            )


def _in_words(bounds: Bounds[Any]) -> str:
    """Return a phrase for what the bounds prove, such as `a win in 3 plies`."""
    value = bounds.value
    if value.outcome is Outcome.UNKNOWN:
        return "no quick end"
    return f"a {value.outcome}{extent(value.score, value.plies)}"
