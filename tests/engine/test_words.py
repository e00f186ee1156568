import pytest

from unbeatable.trees.draw.widths import text_width


@pytest.mark.parametrize(
    ("text", "width"),
    [("a1", 2), ("é", 1), ("e\u0301", 1), ("李", 2), ("👨\u200d👩\u200d👧", 2), ("❤\ufe0f", 2)],
)
def test_text_takes_the_columns_that_a_terminal_gives_it(text, width):
    assert text_width(text) == width
