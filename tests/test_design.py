"""What docs/architecture.md says of the source, where import-linter can't see it."""

import ast
import re
import subprocess
import sys
from pkgutil import resolve_name

import pytest

import unbeatable
from tests.support import PROJECT
from unbeatable import Game
from unbeatable.engine.plugins import PLUGINS, plugin
from unbeatable.games.registry import FAMILIES, load_built_in

SOURCE = PROJECT / "src/unbeatable"
TREES = {
    path.relative_to(SOURCE).as_posix(): ast.parse(path.read_text("utf-8"))
    for path in SOURCE.rglob("*.py")
}

MAY_BRANCH_ON_A_GAMES_TYPE = {
    "engine/backend.py": "picks the searches",
    "engine/tactical.py": "gives the answers for a game that is not like chess",
    "web/api/edit.py": "offers brushes in the games that have them",
    "engine/chance.py": "tells a game with throws from one without",
    "cli/reading/dialect.py": "picks the ways in which a file may have the game",
    "audits/conventions/convention.py": "gives a bot cells or columns",
    "audits/conventions/moves.py": "reads a cell or a column in an answer",
    "audits/conventions/settling.py": "knows CS50's tic-tac-toe, and which games have boards",
    "audits/conventions/table.py": "picks the conventions for cells or for columns",
    "audits/causes/diagnosis.py": "has faulty solvers for the m,n,k games",
    "audits/bots/function.py": "traces tic-tac-toe",
    "proofs/grid_proof.py": "knows which games the checker has the rules of",
    "games/achi.py": "keeps its key from a subclass",
    "games/connect4.py": "keeps its key and its move order from a subclass",
    "games/mnk.py": "keeps its key and its move order from a subclass",
    "games/nim.py": "keeps its key from a subclass",
    "games/pig.py": "keeps its key from a subclass",
}


def names_of_games():
    """Each class of a built-in game, each class above one, and the names for unions of them."""
    starts = (load_built_in(family.example) for family in FAMILIES.values())
    kinds = {kind for start in starts for kind in type(start).__mro__ if issubclass(kind, Game)}
    return {kind.__name__ for kind in kinds - {Game}} | {"OnCells", "Editable", "Numbers"}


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


def test_solving_tic_tac_toe_imports_only_the_engine_and_the_game():
    code = (
        "import sys; from unbeatable import TicTacToe, solve; solve(TicTacToe()); "
        "print(*sys.modules)"
    )
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    ours = {name for name in loaded if name.partition(".")[0] == "unbeatable"}
    assert len(ours) <= 35, sorted(ours)
    assert {name.split(".")[1] for name in ours - {"unbeatable"}} == {"engine", "games"}
    assert loaded & {"numba", "numpy", "rich", "sqlite3"} == set()


@pytest.mark.parametrize("name", PLUGINS)
def test_each_entry_of_the_lazy_table_can_be_loaded(name):
    assert plugin(name)
    if name.startswith("unbeatable."):
        assert issubclass(resolve_name(name), Game)


def test_the_auditor_searches_only_through_the_engines_public_names():
    """The modules that are let off have no search. They word messages and check input.

    A game that is too big for a proof is also played, as `play` does, and reviewed.
    """
    let_off = {"blame", "budget", "chance", "contract", "game", "words"}
    let_off |= {"match", "puzzle", "review"}
    for_play = {"Level", "SIGNS", "backend_for", "sign_of", "solver_for_play"}
    names = {
        alias.name
        for file, tree in TREES.items()
        for node in ast.walk(tree)
        if file.startswith("audits") and isinstance(node, ast.ImportFrom)
        if re.match(r"unbeatable\.(engine|kernels|compiler)", node.module or "")
        if node.module.rpartition(".")[2] not in let_off
        for alias in node.names
    }
    assert "Solver" in names
    assert names <= {*unbeatable.__all__, *for_play}


def test_no_string_or_list_is_multiplied_by_a_condition():
    def is_a_condition(node):
        is_named_as_one = re.match(
            r"(\w+\.)*_?(is_|has_|are_|bool\(|any\(|all\(|not )", ast.unparse(node)
        )
        return isinstance(node, ast.Compare | ast.BoolOp) or is_named_as_one

    def is_a_sequence(node):
        is_text = isinstance(node, ast.Constant) and isinstance(node.value, str)
        return is_text or isinstance(node, ast.JoinedStr | ast.List | ast.Tuple)

    products = [
        f"{file}: {ast.unparse(node)}"
        for file, tree in TREES.items()
        for node in ast.walk(tree)
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult)
        if is_a_sequence(node.left) and is_a_condition(node.right)
    ]
    assert products == []


def test_game_has_no_new_name_that_a_users_game_might_have():
    pinned = (PROJECT / "tests/public.txt").read_text().splitlines()
    public = {line[5:].partition("(")[0] for line in pinned if line.startswith("Game.")}
    own = {name for name in vars(Game) if not name.startswith(("__", "_abc", "_hook_"))}
    assert own - public == {"_legal", "_repr_svg_"}
