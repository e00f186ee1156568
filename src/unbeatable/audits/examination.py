"""An examination measures a bot in a game that is too big to play every line in.

The bot plays the ladder, and is asked the puzzles. No clock has a part in either, so a bot gets the
same figures on a busy machine. The review of its games then looks for a proved mistake.
"""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from itertools import product
from random import Random
from time import perf_counter
from typing import Any

from unbeatable.audits import limits
from unbeatable.audits.bot import Bot, Reply
from unbeatable.audits.findings import OUT_OF_TIME, Fault, Figures, Mistake, NoBotError, Side, Tally
from unbeatable.audits.ladder import GAMES_ON_A_SIDE, TABLE_MEGABYTES, Rung, horizon_of, ladder_for
from unbeatable.audits.matches import BotPlayer, Chooser, play_game
from unbeatable.audits.protocol import Script
from unbeatable.audits.puzzles import Puzzles
from unbeatable.engine.budget import SearchLimits
from unbeatable.engine.game import Game, Player, winning_moves
from unbeatable.engine.match import Match
from unbeatable.engine.puzzle import Puzzle
from unbeatable.engine.result import Outcome
from unbeatable.engine.review import Judgement, review_match
from unbeatable.engine.solver import solver_for_play
from unbeatable.engine.words import counted

_QUICK_REVIEW, _THOROUGH_REVIEW = SearchLimits(0.1, None), SearchLimits(2.0, None)
"""Some games get the first review. A lost one gets the second if no mistake is yet proved."""

_GAMES_REPLAYED = 2
"""A bot whose randomness we may not control is asked again about this many of its games."""

_VARIES = "It chooses at random in a way that the audit can't seed, so its figures may vary."
_WATCHES_THE_CLOCK = (
    "It keeps reading the clock while it thinks, so its figures may vary with the machine's load."
)


class _OutOfTimeError(Exception):
    """This ends an examination that has passed its deadline."""


class _UnclearError(Exception):
    """This ends an examination at a fault that may not be the bot's, so that it is no forfeit."""


class Examination:
    """An examination is of one bot, on the sides that it is to play."""

    def __init__(self, start: Game[Any], sides: list[Player], bot: Bot, deadline: float) -> None:
        self.replies: dict[Game[Any], tuple[Script, Reply]] = {}
        """This has the bot's first reply in each position that it was asked about."""
        self._start, self._sides, self._bot, self._deadline = start, sides, bot, deadline
        self._player = BotPlayer(bot, is_fresh_in_each_game=True)
        self._player.on_reply = self._note
        self._games: dict[Player, list[Match[Any]]] = {side: [] for side in sides}
        self._calls: list[tuple[Game[Any], Script, Reply]] = []
        self._scores: dict[Rung, Counter[int]] = {rung: Counter() for rung in ladder_for(start)}
        self._faults: dict[Player, Fault] = {}
        self._lost_processes = Counter[Player]()
        self._solver = solver_for_play(2 * TABLE_MEGABYTES, threads=1)

    def run(self, puzzles: Puzzles) -> Figures:
        """Measure the bot. Its hardest games come first, so that a slow bot still shows a loss."""
        figures = Figures()
        games = list(product(reversed(self._scores), range(GAMES_ON_A_SIDE), self._sides))
        try:
            self._play(games[:_GAMES_REPLAYED])
            doubt = _VARIES if self._varies() else ""
            figures = self._ask(puzzles)
            self._play(games[_GAMES_REPLAYED:])
        except _UnclearError as error:
            raise NoBotError(*error.args) from None
        except _OutOfTimeError:
            return replace(figures, doubt=OUT_OF_TIME)
        if any(reply.watches_the_clock for _, reply in self.replies.values()):
            doubt = _WATCHES_THE_CLOCK
        tallies = [Tally(rung.name, got[1], got[0], got[-1]) for rung, got in self._scores.items()]
        losing = [self._start.player_name(side) for side in self._sides if self._lost(side)]
        return replace(figures, tallies=tallies, losing_sides=losing, doubt=doubt)

    def _note(self, position: Game[Any], script: Script, reply: Reply) -> None:
        if reply.fault and reply.fault.kind == "unclear":
            raise _UnclearError(reply.fault)
        side = Player(position.turn)
        if reply.fault and side not in self._faults:
            passed = self._bot.passed(position)
            self._faults[side] = replace(reply.fault, position=position, passed=passed)
        self._lost_processes[side] += reply.has_lost_its_process
        self.replies.setdefault(position, (script, reply))
        self._calls.append((position, script, reply))
        if perf_counter() > self._deadline:
            raise _OutOfTimeError

    # These methods play the ladder.

    def _play(self, games: Iterable[tuple[Rung, int, Player]]) -> None:
        """Play some games. A bot that keeps hanging or dying forfeits the rest on that side."""
        for rung, number, side in games:
            if self._lost_processes[side] >= limits.MOST_LOST_PROCESSES:
                self._scores[rung][-1] += 1
                continue
            order = 1 if side == self._start.turn else -1
            players: list[Chooser] = [self._player, rung.player()]
            random = Random(f"{rung.name} {number} {order}")
            ending = play_game(self._start, players[::order], random, limits.LONGEST_GAME)
            self._scores[rung][ending.score * order] += 1
            self._games[side].append(ending.match)

    def _varies(self) -> bool:
        """Say whether the bot answers otherwise when its games so far are played again."""
        calls = [call for call in self._calls if call[2].move is not None]
        if self._bot.shows_randomness and not any(c[2].has_hidden_randomness for c in calls):
            return False
        for position, script, reply in calls:
            if not script.follows:
                self._bot.start_afresh()
            if self._bot.reply(position, script).move != reply.move:
                return True
        return False

    def _lost(self, side: Player) -> list[Match[Any]]:
        """Return the games that the bot lost by play on one side, the shortest first."""
        lost = (game for game in self._games[side] if game.winner is side.other)
        return sorted(lost, key=lambda game: len(game.positions))

    # These methods ask the puzzles.

    def _ask(self, puzzles: Puzzles) -> Figures:
        """Ask the puzzles, the shallowest first, until the bot gets one wrong."""
        depths, plies = puzzles.by_depth(), None
        while True:
            began, of_one_depth = perf_counter(), next(depths, None)
            self._deadline += perf_counter() - began  # The search for puzzles is not counted.
            if not of_one_depth:
                return Figures(sees_ahead=plies, has_passed_all=plies is not None)
            plies = of_one_depth[0].plies
            self._bot.start_afresh()
            for number, puzzle in enumerate(of_one_depth, 1):
                try:
                    move = self._player.move(puzzle.position, Script((), number))
                except NoBotError as error:  # A time-out at one ply gives no depth at all.
                    is_slow = error.fault.kind == "timeout"
                    return Figures(sees_ahead=None if is_slow and plies == 1 else plies - 1)
                if move not in puzzle.right:
                    return Figures(sees_ahead=plies - 1, first_miss=self._miss(puzzle, move))

    def _miss(self, puzzle: Puzzle, move: Any) -> Mistake:
        position = puzzle.position
        best, *others = map(position.notation, puzzle.best)
        outcome, plies = (Outcome.WIN, puzzle.plies) if puzzle.is_a_win else (Outcome.UNKNOWN, None)
        played, passed = position.notation(move), self._bot.passed(position)
        return Mistake(position, played, best, tuple(others), outcome, plies, passed)

    # These methods judge the games.

    def findings(self, side: Player) -> Side:
        """Return the findings on one side.

        A lost game counts if the bot is proved to have held a position in it. It also counts if the
        bot has lost on both sides, since one of them need not lose.
        """
        played, lost = self._games[side], self._lost(side)[:3]
        chosen = dict.fromkeys([*played[::3], *lost])
        reviews = {game: self._review(game, side, _QUICK_REVIEW) for game in chosen}
        loses_both = len(self._sides) == 2 and all(map(self._lost, self._sides))
        for game in lost[:1] if loses_both else lost:
            if not any(_last_blunder(reviews[each]) for each in lost):
                reviews[game] = self._review(game, side, _THOROUGH_REVIEW)
        proved = [game for game in lost if _last_blunder(reviews[game])]
        loss = next(iter(proved or (lost if loses_both else ())), None)
        judged = {each.position: each for review in reviews.values() for each in review}.values()
        let_go = [each for each in judged if each.fault and each.outcome is Outcome.WIN]
        held = [each for each in judged if _is_solved_and_held(each)]
        kept = sum(not each.fault for each in held)
        asked = {p: reply.move for p, (_, reply) in self.replies.items() if p.turn == side}
        doubt = f"This game is too big for proof. It was played {counted(len(played), 'time')}."
        if lost and not loss:
            doubt += (
                " The bot lost a game, but we could not prove that it ever had a draw or a win."
            )
        return Side(
            verdict="beatable" if loss else "faulty" if side in self._faults else "unproven",
            positions=len(asked),
            shortest_loss=tuple(p.notation(move) for p, move in loss.turns()) if loss else None,
            mistake=self._mistake(_last_blunder(reviews[loss])) if loss else None,
            missed_wins=len(let_go),
            missed_win=self._mistake(next(iter(let_go), None)),
            missed_blocks=sum(self._misses_a_block(*each) for each in asked.items()),
            kept_outcome=round(kept / len(held), 3) if held else None,
            fault=self._faults.get(side),
            doubt=doubt,
        )

    def _misses_a_block(self, position: Game[Any], index: int | None) -> bool:
        """Say whether the other side can now win with a move that the bot could have taken.

        A block does not count if it loses within the horizon, since the bot may have seen that.
        """
        legal = list(position.moves())
        if index is None or (after := position.play(legal[index])).turn == position.turn:
            return False
        blocks = (position.play(each) for each in winning_moves(after) if each in legal)
        results = (
            self._solver.solve(each, weak=True, depth=horizon_of(self._start)) for each in blocks
        )
        return any(result.winner != after.turn for result in results)

    def _review(self, game: Match[Any], side: Player, limit: SearchLimits) -> list[Judgement]:
        judgements = review_match(game, self._solver, limit).moves
        return [each for each in judgements if each.position.turn == side]

    def _mistake(self, judgement: Judgement | None) -> Mistake | None:
        if not judgement or not (better := judgement.better):
            return None
        position = judgement.position
        names = position.notation(judgement.played.move), position.notation(better.move)
        passed = self._bot.passed(position)
        return Mistake(position, *names, (), better.outcome, better.plies, passed)


def _last_blunder(review: list[Judgement]) -> Judgement | None:
    return next((each for each in reversed(review) if each.fault == "loses"), None)


def _is_solved_and_held(judgement: Judgement) -> bool:
    is_held = judgement.outcome in (Outcome.WIN, Outcome.DRAW)
    return is_held and judgement.played.outcome is not Outcome.UNKNOWN
