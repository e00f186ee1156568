import pytest
from hypothesis import given
from hypothesis import strategies as st

from unbeatable import InputError, Player, TicTacToe, explain
from unbeatable.trees.notation import read_tree


@pytest.mark.parametrize(
    "text",
    [
        "[[3,-12],[2.5,4]]",
        "((3, −12), (2.5, +4))",
        "{{3 -12} {2.5 4}}",
        "[3 -12; 2.5, 4;]",
        "［[3，-12]，[2.5，4]］",
        "'[[3;-12;],[2.5;4;],]'",
        "# exercise 2\ntree = [\n  [3, -12],  # left\n  [25e-1, 4],\n];\n",
    ],
)
def test_the_ways_to_write_a_tree(text):
    assert read_tree(text) == [[3, -12], [2.5, 4]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("[]", "empty"),
        ("[[1],[]]", r"at \[1\] is empty"),
        ("[[1,2],[3", "lacks ']]'"),
        ("[1,2]]", "outside"),
        ("[1,2],[3,4]", "outside"),
        ("5", "outside"),
        ("[1,,2]", "missing"),
        ("[1,2)", "where ']' should be"),
        ("[1,a]", "'a' in the tree is not a number"),
        ("# title\n[1,\n2x]", "line 3"),
        ("[1,true]", "not a number"),
        ("[1,NaN]", "not a number"),
        ("[1,1e999]", "1e15"),
        (f"[{'9' * 5000}]", "1e15"),
        ("[" * 100_000, "100 levels"),
        (str([1] * 20_000), "20,000 nodes"),
    ],
    ids=lambda text: text[:20],
)
def test_a_bad_tree_is_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        explain(read_tree(text))


def test_bad_lists_are_refused():
    circular = []
    circular.append(circular)
    for lists in ([1, None], [True], ["3"], [float("nan")], [[1], {2: 3}], circular):
        with pytest.raises(InputError):
            explain(lists)
    with pytest.raises(InputError, match="no depth"):
        explain([1], depth=1)
    with pytest.raises(InputError, match="whose turn"):
        explain(TicTacToe(), root=Player.MIN)


def test_the_deepest_tree_is_drawn():
    tree = explain(read_tree("[" * 100 + "7" + "]" * 100), prune=True, best_first=True)
    assert all("100.0" in tree.render(form) for form in ("text", "svg", "dot", "json"))


def test_numbers_keep_their_sign_when_min_is_at_the_root():
    tree = explain([[3, 12], [2, 4]], root=Player.MIN)
    assert (tree.value, tree.best, tree.nodes[0].level) == (4, "1.1", "MIN")


@given(st.text("[[[]]](),,; 0123456789.-+e#='x\n", max_size=30))
def test_any_text_is_a_tree_or_an_input_error(text):
    try:
        tree = explain(read_tree(text), prune=True)
    except InputError:
        return
    assert tree.value in {node.value for node in tree.nodes if node.finished}
