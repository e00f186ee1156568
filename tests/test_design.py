"""What docs/architecture.md says of the source, where import-linter can't see it."""

import ast
import sys
from collections import Counter

from tests.support import PROJECT
from unbeatable import Game, TicTacToe, solve
from unbeatable.games.registry import FAMILIES, load_built_in

SOURCE = PROJECT / "src/unbeatable"
TREES = {
    path.relative_to(SOURCE).as_posix(): ast.parse(path.read_text("utf-8"))
    for path in SOURCE.rglob("*.py")
}

MAY_BRANCH_ON_A_GAMES_TYPE = {
    "engine/backend.py": "picks the searches",
    "engine/chance.py": "tells a game with throws from one without",
    "cli/reading/dialect.py": "picks the ways in which a file may have the game",
    "audits/convention.py": "gives a bot cells or columns",
    "audits/diagnosis.py": "has faulty solvers for the m,n,k games",
    "audits/python/file.py": "makes probes for the m,n,k games, and traces tic-tac-toe",
    "audits/python/host.py": "knows CS50's tic-tac-toe, and works out m,n,k boards",
    "games/achi.py": "keeps its key from a subclass",
    "games/connect4.py": "keeps its key and its move order from a subclass",
    "games/mnk.py": "keeps its key and its move order from a subclass",
    "games/nim.py": "keeps its key from a subclass",
}


def names_of_games():
    """Each class of a built-in game, each class above one, and the names for unions of them."""
    starts = (load_built_in(family.example) for family in FAMILIES.values())
    kinds = {kind for start in starts for kind in type(start).__mro__ if issubclass(kind, Game)}
    return {kind.__name__ for kind in kinds - {Game}} | {"OnCells", "Tactical", "Numbers"}


def type_tests(node):
    """The expressions that test a type, apart from assertions."""
    match node:
        case ast.Assert():
            return
        case ast.Call(ast.Name("isinstance" | "issubclass")) | ast.MatchClass():
            yield node
        case ast.Compare(ast.Call(ast.Name("type"))):
            yield node
    for child in ast.iter_child_nodes(node):
        yield from type_tests(child)


def test_only_a_few_files_branch_on_a_games_type():
    games = names_of_games()
    branching = {
        file
        for file, tree in TREES.items()
        for test in type_tests(tree)
        if any(isinstance(node, ast.Name) and node.id in games for node in ast.walk(test))
    }
    assert branching == set(MAY_BRANCH_ON_A_GAMES_TYPE)


def test_a_name_of_a_class_has_one_meaning():
    classes = (n for tree in TREES.values() for n in tree.body if isinstance(n, ast.ClassDef))
    names = Counter(each.name for each in classes if not each.name.startswith("_"))
    assert [name for name, count in names.items() if count > 1] == []


def test_solve_reaches_the_rules_within_eleven_frames():
    stacks = set()

    def note(frame, event, _):
        if event == "call" and frame.f_code is TicTacToe.outcome.__code__:
            stack = []
            while frame is not here:
                stack.append(frame.f_code.co_qualname)
                frame = frame.f_back
            stacks.add(tuple(reversed(stack)))

    here, start = sys._getframe(), TicTacToe()
    sys.setprofile(note)
    try:
        solve(start)
    finally:
        sys.setprofile(None)
    deepest = max(stacks, key=len)
    assert (len(deepest) <= 11, deepest[-3]) == (True, "NullWindow._negamax"), deepest


def test_game_has_no_new_name_that_a_users_game_might_have():
    pinned = (PROJECT / "tests/public.txt").read_text().splitlines()
    public = {line[5:].partition("(")[0] for line in pinned if line.startswith("Game.")}
    own = {name for name in vars(Game) if not name.startswith(("__", "_abc", "_hook_"))}
    assert own - public == {"_legal", "_repr_svg_"}
