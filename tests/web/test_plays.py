"""A game in progress outlasts each way of leaving it, and is scored once."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.web.browsing import on_a_phone, with_the_server

pytestmark = [pytest.mark.slow, on_a_phone]


def choose(user, game):
    user.press("#choose")
    user.press(f'[data-game="{game}"]')
    expect(user.page).to_have_url(re.compile(f"game={game}&"))


def has_marks(user, count):
    expect(user[".cell.taken"]).to_have_count(count)


def test_each_game_is_found_again_however_it_was_left(user):
    user.open("side=both")
    user.pick("b2", "a1")
    user.waits_for(2)
    choose(user, "achi")
    user.pick("c3")
    user.waits_for(1)
    for link in "", "resume", "game=achi", "utm_source=a-friend":
        user.open(link)
        user.sees("Achi", "#title")
        expect(user.page).to_have_url(re.compile("game=achi&moves=c3&"))

    user.open("game=achi&moves=a1,b1&side=both")  # A friend's link replaces nothing.
    user.pick("c1")
    user.waits_for(3)
    user.press("#choose")
    tiles = user["#games button:has(.badge)"]
    expect(tiles).to_contain_text(["Tic-tac-toe", "Achi", "Achi"])
    user.press(tiles.nth(2))
    has_marks(user, 1)
    choose(user, "tictactoe")
    has_marks(user, 2)
    expect(user["[name=sides][value=both]"]).to_be_checked()
    user.press("#new")
    has_marks(user, 0)
    user.press("#choose")
    expect(tiles).to_have_count(2)


def test_back_and_another_tab_never_take_a_game_back(user):
    user.open("side=both")
    user.pick("b2")
    for view in "review", "play":
        user.press(f"nav [data-view={view}]")
        expect(user[f"nav [data-view={view}]"]).to_have_attribute("aria-current", "page")
    user.pick("a1")
    user.waits_for(2)
    user.page.go_back()
    user.page.go_back()
    expect(user[".playable"]).to_have_count(7)

    other = user.page.context.new_page()
    other.goto(user.address)
    other.locator('.playable[aria-label^="c3"]').click()
    expect(other.locator(".cell.taken")).to_have_count(3)
    other.close()
    user.page.wait_for_function("Object.values(localStorage).join().includes('b2,a1,c3')")
    user.page.evaluate("dispatchEvent(new Event('focus'))")
    has_marks(user, 3)


def test_the_last_board_is_drawn_before_the_engine_answers(user):
    user.open("game=connect4&moves=4,4,3&side=both")
    has_marks(user, 3)
    user.page.context.route(re.compile("/python/|/api/"), lambda route: None)
    user.page.reload()
    has_marks(user, 3)
    user.sees("O to move")


@with_the_server
def test_a_passing_fault_in_the_rules_leaves_a_stored_game_whole(user):
    def fail_if_it_has_moves(route):
        if (route.request.post_data_json or {}).get("moves") in (None, "", []):
            return route.continue_()
        return route.fulfill(status=500, json={"error": "the game has a mistake"})

    user.open("game=achi&moves=b2,a1,c3&side=both")
    user.page.route("**/api/position", fail_if_it_has_moves)
    user.page.reload()
    user.sees("has a mistake", "#notice")
    user.page.unroute("**/api/position")
    user.press("#why-switch")
    choose(user, "achi")
    has_marks(user, 3)
    user.forgive("status of 500")


def test_a_game_in_progress_of_the_release_before_plays_opens_whole(user):
    turns = [{"move": move, "label": move, "player": side} for move, side in (("c3", "X"),)]
    kept = {"undone": turns, "wanted": None, "counted": None, "guesses": [], "draft": None}
    stored = {
        "link": "?game=tictactoe&moves=a1,a2,b1,b2&side=both&level=easy",
        "kept": kept | {"terms": "score.tictactoe.both both"},
        "score.tictactoe.both": {"won": 3, "drawn": 2, "lost": 1},
    }
    user.open()
    user.page.evaluate(
        "stored => { localStorage.clear(); Object.assign(localStorage, stored); }",
        {f"unbeatable.{key}": json.dumps(value) for key, value in stored.items()},
    )
    user.open("game=nim")
    choose(user, "tictactoe")
    has_marks(user, 4)
    expect(user["#redo"]).to_be_enabled()
    user.pick("c1")
    expect(user["#score dd"]).to_have_text(["4", "2", "1"])


def test_an_end_is_undone_only_once_whatever_the_history(user):
    user.open()
    for games in 1, 2:
        user.finish(lambda: user.press(user[".playable"].first))
        expect(user["#score dd"].last).to_have_text(f"{games}")
        if games == 1:
            user.press("#again")
            has_marks(user, 0)
    user.press("#why")
    user.sees("lost the game", "#finding")
    user.press("nav [data-view=play]")
    user.press("#undo")
    user.sees("Your move")
    user.page.go_back()
    user.page.go_back()
    user.sees("Your move")
    moves = user.moves
    user.press("#undo")
    has_marks(user, len(moves) - 2)
    expect(user["#score dd"].last).to_have_text("1")


def test_a_game_counts_or_says_that_it_will_not(user):
    user.open()
    user.press("[name=sides][value=O]")
    user.waits_for(1)
    with user.page.expect_event("framenavigated"):
        user.press("[value=easy]")
    user.sees("Your move")
    user.finish(lambda: user.press(user[".playable"].first))
    assert sum(map(int, user["#score dd"].all_inner_texts())) == 1
    user.press("#again")
    user.sees("Your move")
    user.press(user[".playable"].first)
    user.waits_for(3)
    expect(user["#uncounted"]).to_be_hidden()
    user.press("[value=medium]")
    user.sees("isn't scored", "#uncounted")
