"""The page speaks to a player, and shows what a player needs without scrolling."""

import re

import pytest
from playwright.sync_api import expect

from tests.web.browsing import on_a_phone, visiting, with_the_server

pytestmark = pytest.mark.slow

IS_CUT = "(it) => it.scrollWidth > it.clientWidth"


@on_a_phone
@pytest.mark.parametrize("size", [(360, 640), (667, 375), (915, 412)], ids=str)
def test_the_name_the_rules_and_the_end_of_a_game_are_in_view(user, size):
    def is_clear_of_the_tabs(selector):
        expect(user[selector]).to_be_in_viewport(ratio=0.99)
        box, tabs = user[selector].bounding_box(), user["nav"].bounding_box()
        return tabs["y"] < box["y"] or box["y"] + box["height"] <= tabs["y"]

    user.page.set_viewport_size({"width": size[0], "height": size[1]})
    user.open("game=connect4")
    user.sees("Connect Four", "#title")
    assert not user["#title"].evaluate(IS_CUT)
    expect(user["#rules"]).to_be_in_viewport()
    user.open("moves=a1,a2,b1,b2,c1")
    assert is_clear_of_the_tabs("#score")
    assert is_clear_of_the_tabs("#again")


@on_a_phone
def test_a_throw_of_1_is_told_with_its_cost_and_pig_has_no_review(user):
    user.open("game=pig:10&moves=roll,5,roll,4,roll,1&side=Second")
    user.sees("The engine threw 1, which lost 9 points.")
    user.open("game=pig:10&moves=roll,5,roll,6&view=review")
    user.sees("You win!")
    expect(user["#again"]).to_be_visible()
    for selector in "#why", "nav [data-view=review]", "#notice":
        expect(user[selector]).to_be_hidden()


def test_pits_have_their_owners_and_seeds_are_sown_one_by_one(browser, host):
    with visiting(browser, host.address, "phone", reduced_motion="no-preference") as user:
        user.open("game=kalah&side=South")
        expect(user[".seat"]).to_have_text(["Engine (North)", "You (South)"])
        user.page.evaluate("""() => {
          window.totals = new Set();
          const count = () => totals.add(document.querySelectorAll("#board .seed").length);
          new MutationObserver(count).observe(board, { childList: true, subtree: true });
        }""")
        user.pick("S 3")
        user.sees("Your move again")
        expect(user[".flying"]).to_have_count(0)
        totals = user.page.evaluate("[...totals]")
        assert (totals[0], totals[-1]) == (44, 48)
        assert len(totals) > 2


@on_a_phone
def test_a_hint_is_a_solid_mark(user):
    user.open("game=connect4&moves=4,4")
    user.press("#hint")
    user.sees(re.compile(r"Hint: 4\. It wins in \d+ moves"))
    fill = user[".hinted"].evaluate("(it) => getComputedStyle(it, '::before').backgroundColor")
    assert fill == "rgb(122, 53, 216)"


@on_a_phone
def test_a_small_game_of_ones_own_is_not_called_too_big(user):
    for game, is_too_big in ("sticks", False), ("dropthree", False), ("gomoku", True):
        user.open(f"game={game}")
        user.sees("Your move")
        expect(user["#guessing"]).to_be_visible(visible=is_too_big)


@on_a_phone
def test_a_board_is_drawn_as_its_view_says(user):
    user.open("game=ultimate&moves=a1,b2,d4,c3,g7,a3,a7,b1,d1,c1&side=both")
    expect(user[".frame.lines .block-lines"]).to_be_attached()
    expect(user["#board .veil"]).to_have_count(1)
    expect(user["#board .dot"]).to_have_count(9)
    user.sees("The top-right board is in play.", "#board")
    user.open("game=mnk:9x9x5")
    expect(user[".frame.crossings"]).to_be_attached()
    expect(user["#board .dot"]).to_have_count(0)


@on_a_phone
@with_the_server
def test_a_review_is_still_there_after_thinking_longer_was_left(user):
    user.open("game=gomoku&moves=h8,h9&side=both&view=review")
    user.sees("estimate", "#finding")
    user.press("#longer")
    for view in "play", "review":
        user.press(f"nav [data-view={view}]")
    user.sees("estimate", "#finding")
    expect(user["#judged li"]).to_have_count(2)
    expect(user["#longer"]).to_be_visible()


@on_a_phone
def test_a_bare_size_is_one_of_this_game_or_a_choice(user):
    def type_(size):
        user["#size"].fill(size)
        user.press("#sized .primary")

    user.open()
    user.press("#choose")
    type_("4x4")
    expect(user["#meant button"]).to_have_text(["K in a row 4×4×3", "K in a row 4×4×4"])
    type_("5")
    user.press(user["#meant button"].nth(1))
    expect(user.page).to_have_url(re.compile("game=mnk:5x5x4&"))
    for game, size, meant in ("connect4", "5", "5x5"), ("pig", "5", "5"), ("nim", "2 3", "2,3"):
        user.open(f"game={game}")
        user.press("#choose")
        type_(size)
        expect(user.page).to_have_url(re.compile(f"game={game}:{meant}&"))
    user.open("game=achi")
    user.press("#choose")
    type_("4x4")
    expect(user["#meant"]).to_contain_text(re.compile("K in a row.*Connect Four.*Kalah"))
