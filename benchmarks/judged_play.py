"""Connect Four play and review on one thread, judged by BitBully with its book"""

from random import Random
from time import perf_counter

from bitbully import BitBully, Board

from benchmarks.measure import print_row
from unbeatable import Engine, load_game
from unbeatable.engine.match import Match
from unbeatable.engine.opponent import engine_limits
from unbeatable.engine.review import review_match
from unbeatable.engine.solver import solver_for_play

START = load_game("connect4")
JUDGE = BitBully(opening_book="12-ply-dist")


def scores(moves):
    """The judge's score for each column after these."""
    return JUDGE.score_all_moves(Board("".join(map(str, moves))))


def sign(score):
    return (score > 0) - (score < 0)


def random_game(random, plies):
    moves = []
    while len(moves) < plies and (position := START.after(*moves)).outcome() is None:
        moves.append(random.choice(position.moves()))
    return moves


def timed(times, work, *arguments):
    began = perf_counter()
    answer = work(*arguments)
    times.append(perf_counter() - began)
    return answer


def keeps_the_outcome(engine, random, times):
    moves = random_game(random, random.randint(0, 14))
    moves = moves if START.after(*moves).outcome() is None else moves[:-1]
    judged = scores(moves)
    choices = timed(times, engine.choices, START.after(*moves))
    return all(sign(judged[move]) == sign(max(judged.values())) for move in choices)


def wins(engine, random, times):
    moves, is_perfect = [], random.random() < 0.5
    while (position := START.after(*moves)).outcome() is None:
        if position.turn > 0:
            moves.append(timed(times, engine.choose, position))
        else:
            judged = scores(moves) if is_perfect else dict.fromkeys(position.moves(), 0)
            moves.append(random.choice([m for m in judged if judged[m] == max(judged.values())]))
    return position.outcome() > 0


def names_the_move(solver, random, times):
    match, faults = Match(START), {}
    for at, move in enumerate(moves := random_game(random, 42)):
        judged = scores(moves[:at])
        if sign(judged[move]) < sign(max(judged.values())):
            faults[at] = sign(judged[move])
        match.play(move)
    if match.winner:
        faults = [at for at in faults if faults[at] < 0 and at % 2 == (match.winner > 0)]
    review = timed(times, review_match, match, solver, engine_limits())
    return review.turning_point == max(faults, default=None)


def main(limit):
    print_row(["task", "right", "median", "95%", "slowest"], heading=True)
    engine, solver = Engine(seed=0, threads=1), solver_for_play(threads=1)
    engine.choices(START), solver.solve(START, weak=True)  # Load the search and the book first.
    for title, count, task, player in (
        ("a move after 0 to 14 random plies", 500, keeps_the_outcome, engine),
        ("a whole game, moving first", 50, wins, engine),
        ("the review of a random game", 100, names_the_move, solver),
    ):
        random, times = Random(0), []
        right = sum(task(player, random, times) for _ in range(count))
        spread = (sorted(times)[int(share * (len(times) - 1))] for share in (0.5, 0.95, 1))
        print_row([title, f"{right} of {count}", *(f"{each:.2f} s" for each in spread)])
