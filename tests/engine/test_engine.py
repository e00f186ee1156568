from functools import cache

import pytest

from tests.support import judge, judge_move, reachable
from unbeatable import MNK, Engine, InputError, Player, TicTacToe
from unbeatable.engine.game import winning_moves
from unbeatable.games.mnk import Misere


def endings(start, side, engine):
    """The engine's scores over every opponent and every choice that the engine may make."""

    @cache
    def scores(position):
        if position.outcome() is not None:
            return {position.outcome() * side}
        moves = engine.choices(position) if position.turn == side else position.moves()
        return set().union(*(scores(position.after(move)) for move in moves))

    return scores(start)


@pytest.mark.parametrize("game", [TicTacToe, Misere])
@pytest.mark.parametrize("first", Player)
@pytest.mark.parametrize("side", Player)
def test_the_engine_never_loses(game, first, side):
    assert endings(game(turn=first), side, Engine(time=None)) == {0, 1}


@pytest.mark.parametrize("level", ["easy", "medium"])
def test_the_weaker_levels_can_be_beaten(level):
    assert endings(TicTacToe(), Player.MIN, Engine(level, time=None)) == {-1, 0, 1}


def unfinished():
    return [position for position in reachable(TicTacToe()) if position.outcome() is None]


def losing_replies(position):
    replies = position.moves() if position.outcome() is None else []
    return sum(judge_move(position, reply)[0] < 0 for reply in replies)


def blocking(position):
    """Return the moves that leave the opponent the fewest wins at once."""
    wins = {move: len(winning_moves(position.play(move))) for move in position.moves()}
    return {move for move in wins if wins[move] == min(wins.values())}


def test_it_chooses_among_all_best_moves_and_in_a_draw_sets_the_most_traps():
    engine = Engine(time=None)
    for position in unfinished():
        best = [move for move in position.moves() if judge_move(position, move) == judge(position)]
        if judge(position)[0] == 0:
            traps = {move: losing_replies(position.play(move)) for move in best}
            best = [move for move in best if traps[move] == max(traps.values())]
        if judge(position) == (-1, 2):
            assert set(engine.choices(position)) == blocking(position)
        else:
            assert engine.choices(position) == best


def test_easy_takes_a_win_and_medium_also_blocks_and_forks():
    easy, medium = Engine("easy", time=None), Engine("medium", time=None)
    for position in unfinished():
        ends = {move: judge_move(position, move) for move in position.moves()}
        wins, forks = ({move for move in ends if ends[move] == (1, n)} for n in (1, 3))
        safe = {move for move in ends if ends[move] != (-1, 2)}
        assert set(easy.choices(position)) == (wins or set(ends))
        assert set(medium.choices(position)) == (wins or forks or safe or blocking(position))


def played_out(position, engine):
    moves = []
    while position.outcome() is None:
        moves.append(engine.choose(position))
        position = position.after(moves[-1])
    return position.outcome(), tuple(moves)


@pytest.mark.parametrize("start", [TicTacToe(), MNK(4, 4, 4)])
def test_games_vary_and_a_seed_repeats_them(start):
    games = [played_out(start, Engine(seed=seed, time=None)) for seed in [0, 1, 2, 3, 4, 0]]
    assert games[0] == games[-1]
    assert len(set(games)) > 3
    assert {outcome for outcome, _ in games} == {0}


def test_a_won_game_is_won_in_the_fewest_plies():
    outcome, moves = played_out(MNK(4, 3, 3), Engine(seed=1, time=None))
    assert (outcome, len(moves)) == (1, 7)


@pytest.mark.parametrize("level", ["easy", "medium", "unbeatable"])
def test_it_moves_where_it_cannot_prove(level):
    start = MNK(19, 19, 5)
    assert Engine(level, time=0.05).choose(start) in start.moves()


def test_bad_requests_are_refused():
    with pytest.raises(InputError, match="no level 'hard'"):
        Engine("hard")
    with pytest.raises(InputError, match="already over"):
        Engine().choose(TicTacToe().read_position("XXX/OO./..."))
