"""The page in a real browser, on a phone with touch and on a desktop."""

import json
import re
from xml.etree import ElementTree

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.web.browsing import middle, on_a_desktop, on_a_phone, visiting, with_the_server
from tests.web.odd_games import MARKUP
from tests.web.serving import serving

LOST = "moves=a1,c3,c1,b1,a3,b2,a2&side=O"
SLIDING = "game=achi&moves=b2,a1,b1,b3,a2,c2,c3,c1"


def test_a_whole_game_of_tic_tac_toe_and_its_score(user):
    user.open()
    undo = middle(user["#undo"])
    user.finish(lambda: user.press(user[".playable"].first))
    assert middle(user["#undo"]) == undo
    user.sees("The engine wins")
    expect(user[".winning-line"].first).to_be_attached()
    expect(user["#score dd"]).to_have_text(["0", "0", "1"])
    user.page.reload()
    expect(user["#score dd"]).to_have_text(["0", "0", "1"])
    user.press("#undo")
    expect(user["#score dd"]).to_have_text(["0", "0", "0"])
    user.press("#redo")
    user.press("#again")
    expect(user[".playable"]).to_have_count(9)
    expect(user["#score dd"]).to_have_text(["0", "0", "1"])
    user.page.go_back()
    user.sees("The engine wins")
    user.press("#undo")
    expect(user["#score dd"]).to_have_text(["0", "0", "0"])


def test_a_whole_game_of_achi_is_won_by_following_the_hints(user):
    def follow_the_hint():
        user.press("#hint")
        user.sees("It wins")
        user.pick(*re.search(r"Hint: (\S+)\.", user["#detail"].inner_text())[1].split("-"))

    user.open("game=achi")
    user.finish(follow_the_hint)
    user.sees("You win!")
    assert "-" in user.moves[-1]


@pytest.mark.parametrize(
    ("user", "game", "cells", "move"),
    [
        ("desktop", "mnk:5x5x4", ["c3"], "c3"),
        ("phone", "misere", ["b2"], "b2"),
        ("desktop", "tapatan", ["a1"], "a1"),
        ("desktop", "vanishing", ["c3"], "c3"),
        ("phone", "nim", ["c 4"], "c2"),
        ("phone", "kalah", ["S 1"], "1"),
        ("phone", "connect4", ["column 4, level 5"], "4"),
        ("phone", "chess", ["g1", "e2", "e4"], "e2e4"),
        ("desktop", "chess", ["g1", "e2", "e4"], "e2e4"),
    ],
    indirect=["user"],
)
@pytest.mark.slow
def test_a_move_in_each_game_gets_a_reply(user, game, cells, move):
    user.open()
    user.press("#choose")
    user.press(f'[data-game="{game}"]')
    expect(user.page).to_have_url(re.compile(f"game={game}"))
    user.pick(*cells)
    user.waits_for(2)
    user.sees("The engine played")
    expect(user["#board .last, #board .gone"].first).to_be_attached()
    assert user.moves[0] == move


def test_a_finger_confirms_a_move_on_a_fine_board(user):
    user.open("game=gomoku")
    user.pick("h8")
    if user.device == "phone":
        user.sees("Tap it again to play h8")
        assert user.moves == []
        user.pick("h8")
    user.sees("The engine is thinking", "#status.busy")
    user.waits_for(2)


def test_a_piece_is_dragged(user):
    user.open(f"{SLIDING}&side=both")
    user.drag(user.cell("a2"), user.cell("c1"))
    user.sees("not a legal move")
    expect(user.cell("a3")).to_have_class(re.compile("target"))
    user.drag(user.cell("b2"), user.cell("a3"))
    user.waits_for(9)
    assert user.moves[8:] == ["b2-a3"]


def test_a_disc_drops_down_its_column(user):
    user.open("game=dropthree&side=both")
    user.press('[data-cell="1"]')
    expect(user['[data-cell="13"]']).to_have_accessible_name(re.compile("X, last move"))


def test_a_game_with_no_picture_has_its_text_and_a_button_for_each_move(user):
    user.open("game=sticks&values=on")
    expect(user[".offers button"]).to_have_text(["1W11", "2L10", "3L10"])
    user.press('[data-move="2"]')
    user.sees("left=16", "#board")


@on_a_phone
def test_a_promotion_is_chosen_and_black_sees_the_board_from_its_side(user):
    user.open("game=chess&position=k7/8/8/8/8/8/7p/K7+b")
    assert middle(user.cell("h1")) < middle(user.cell("a8"))
    user.pick("h2", "h1")
    expect(user[".offers .chessman.black"]).to_have_count(4)
    user.press('[data-move="h2h1n"]')
    user.sees("insufficient material")


@on_a_phone
def test_a_pass_is_a_button(user):
    user.open("game=achi&position=.OX/OOX/XXO+X&side=both")
    user.press('[data-move="pass"]')
    user.sees("O to move")


def test_the_switch_gives_each_move_its_value_in_words_too(user):
    user.open("position=.../XOO/.X.")
    user.press("#why-switch")
    expect(user[".cell .tag"]).to_have_text(["D", "L4", "D", "W3", "D"])
    expect(user.cell("a3")).to_have_accessible_name("a3, empty, wins in 3 moves")
    user.press("#why-switch")
    expect(user[".cell .tag"]).to_have_count(0)


def test_a_reload_and_a_shared_link_lose_nothing(user, browser):
    user.open()
    user.press("[value=medium]")
    user.press("[name=sides][value=O]")
    user.waits_for(1)
    user.press(user[".playable"].first)
    user.waits_for(3)
    moves = user.moves
    with visiting(browser, user.address, user.device) as friend:
        friend.page.goto(user.page.url)
        expect(friend[".cell.taken"]).to_have_count(3)
        expect(friend["#sides :checked, #levels :checked"]).to_have_count(2)
        assert friend.page.url == user.page.url
    user.press("#undo")
    expect(user[".cell.taken"]).to_have_count(1)
    user.page.reload()
    user.press("#redo")
    user.waits_for(3)
    user.open("resume")
    user.waits_for(3)
    assert user.moves == moves
    expect(user["[value=medium]"]).to_be_checked()


@on_a_desktop
def test_the_link_is_copied_and_back_returns_to_a_game_that_was_left(user):
    user.page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    user.open("moves=b2,a1")
    user.press("#share")
    user.sees("copied", "#notice")
    assert user.page.evaluate("navigator.clipboard.readText()") == user.page.url
    user.press("#new")
    expect(user[".cell.taken"]).to_have_count(0)
    user.page.go_back()
    expect(user[".cell.taken"]).to_have_count(2)


def test_the_review_opens_on_the_move_that_lost(user):
    user.open(LOST)
    user.press("#why")
    user.sees("Move 2, O's c3, lost the game. Instead, b2 draws.", "#finding")
    expect(user.cell("c3")).to_have_text("L6")
    expect(user.cell("b2")).to_have_text("D")
    user.sees("Best play then goes")
    user.press("#later")
    user.sees("Move 3: X plays c1")
    user.page.reload()
    user.sees("Move 3: X plays c1")
    user.press(user["#judged button"].nth(1))
    user.sees("Move 2")
    user.press("#retry")
    user.sees("Your move, O")
    assert user.moves == ["a1"]
    user.page.go_back()
    user.sees("Move 2")


@on_a_desktop
@with_the_server
def test_a_review_that_only_estimates_offers_to_think_longer(user):
    user.open("game=chess&moves=e4,e5&side=both&view=review")
    user.sees("so this is its estimate", "#finding")
    with user.page.expect_request("**/api/review") as asked:
        user.press("#longer")
    assert asked.value.post_data_json["time"] == 10


def test_a_position_is_set_up_and_played(user):
    user.open("view=edit")
    user.pick("a1", "b1")
    user.sees("2 X and 0 O")
    expect(user["#adopt"]).to_be_disabled()
    user.press("[name=brushes][value=O]")
    user.pick("b2", "c3")
    expect(user["#written"]).to_have_value("XX./.O./..O")
    user.page.reload()
    expect(user["#written"]).to_have_value("XX./.O./..O")
    user.press("#adopt")
    user.sees("Your move")
    user.pick("c1")
    user.sees("You win!")
    expect(user["#score dd"]).to_have_text(["0", "0", "0"])
    user.press("#new")
    expect(user[".playable"]).to_have_count(9)
    user.press("nav [data-view=edit]")
    user.sees("Set up")
    user["#written"].fill("X" * 2001)
    user.sees("2,000 characters", "#notice")
    user.forgive("status of 400")
    user["#written"].fill("XO")
    user.sees("Not yet a position")
    user["#written"].fill("xox o.. xo.")
    user.press("#explore")
    user.sees("X plays b2", "#sentences")


@on_a_phone
@with_the_server
def test_the_board_takes_no_move_while_another_view_loads(user):
    user.open("moves=b2")
    user.press("[value=both]")
    user.page.route("**/api/edit", lambda route: None)
    user.press("nav [data-view=edit]")
    expect(user[".playable"]).to_have_count(0)
    assert user.moves == ["b2"]


@on_a_phone
def test_a_tree_that_is_wider_than_the_screen_opens_on_the_best_move(user):
    user.open("moves=a1,c3,c1,b1&view=tree")
    for node in (user[".node.chosen"].nth(0), user[".node.chosen"].nth(1)):
        expect(node).to_be_in_viewport(ratio=0.99)


def test_the_tree_opens_pans_zooms_and_downloads(user):
    user.open("view=tree")
    expect(user[".node"]).to_have_count(10)
    centre = user['[data-node="1.1"]']
    user.press(centre)
    expect(user[".node"]).to_have_count(18)
    with user.page.expect_download() as download:
        user.press("#download")
    picture = ElementTree.parse(download.value.path())
    assert sum("data-node" in each.attrib for each in picture.iter()) == 18

    centre.hover()  # This waits until it has stopped moving.
    user.page.evaluate("scrollTo(0, 0)")
    (x, y), width = middle(centre), centre.bounding_box()["width"]
    user.drag(centre, (x - 60, y + 20))
    assert middle(centre) == pytest.approx((x - 60, y + 20), abs=2)
    if user.device == "phone":
        user.swipe([[(x - gap, y), (x + gap, y)] for gap in (30, 40, 50, 60)])
    else:
        user.page.mouse.wheel(0, -200)
    expect(user["#world"]).to_have_attribute("style", re.compile(r"scale\((1\.[3-9]|2)"))
    assert centre.bounding_box()["width"] > 1.3 * width
    user.press("#zoom-fit")
    expect(user[".node"].last).to_be_in_viewport()
    expect(user[".node"]).to_have_count(18)
    user.press(centre)
    expect(user[".node"]).to_have_count(10)


def test_both_searches_are_stepped_through(user):
    user.open("position=XOX/O../XO.&view=tree")
    expect(user[".node"]).to_have_count(10)
    user.press("#step-next")
    user.sees("1 of 24. At the root, X is to move", "#step")
    user.press("[value=pruning]")
    expect(user[".node.skipped"]).to_have_count(4)
    for _ in range(7):
        user.press("#step-next")
    user.sees("so c3 is skipped", "#step")
    expect(user[".node.skipped"]).to_have_count(2)
    expect(user[".node.here"]).to_be_in_viewport()


@on_a_desktop
def test_the_keyboard_alone_plays_and_opens_the_tree(user):
    def type_(keys):
        for key in keys.split():
            user.page.keyboard.press(key)

    user.open()
    user["#theme"].focus()
    type_("Tab ArrowRight ArrowDown Enter")
    user.waits_for(2)
    expect(user.cell("b2")).to_be_focused()
    type_("u")
    expect(user[".cell.taken"]).to_have_count(0)
    type_("h")
    expect(user[".cell.hinted"]).to_have_accessible_name(re.compile("hint"))
    user["nav [data-view=tree]"].press("Enter")
    expect(user[".node"]).to_have_count(10)
    user["#theme"].focus()
    type_("Tab ArrowDown ArrowRight Enter")
    expect(user['[data-node="1.1"][aria-expanded=true]']).to_be_focused()


@on_a_phone
def test_the_theme_follows_the_device_until_it_is_chosen(user):
    dark = "rgb(18, 22, 31)"
    user.page.emulate_media(color_scheme="dark")
    user.open()
    expect(user["body"]).to_have_css("background-color", dark)
    user.press("#theme")
    user.open()
    expect(user["body"]).not_to_have_css("background-color", dark)


@on_a_desktop
def test_chromium_finds_it_fit_for_a_home_screen(user):
    user.open()
    session = user.page.context.new_cdp_session(user.page)
    manifest = session.send("Page.getAppManifest")
    assert (manifest["errors"], json.loads(manifest["data"])["display"]) == ([], "standalone")


@on_a_phone
def test_a_bad_link_or_size_or_game_shows_its_cause(user):
    user.open("game=achi&moves=b2,b2")
    expect(user[".cell.taken"]).to_have_count(1)
    user.sees("Move 2: b2 is taken by X.", "#notice")
    user.sees("Achi", "#title")
    assert user.moves == ["b2", "b2"]
    user.press("#choose")
    user["#size"].fill("mnk:30x3x3")
    user.press("#sized button")
    user.sees("from 1 to 19", "#size-problem")
    user.open("game=broken&side=MIN")
    user.sees("ZeroDivisionError", "#notice")
    user.sees("can't move")
    user.forgive("status of 400", "status of 500")


@on_a_phone
@pytest.mark.parametrize("index", [3, 4])
@pytest.mark.slow
def test_a_users_text_stays_text(user, index):
    user.open()
    user.press("#choose")
    user.press(user["#games button"].nth(index))
    user.sees("<b>1</b>")
    user.press(user[".offers button, .cell"].first)
    user.sees(f"The engine played {MARKUP}, & #")
    user.page.reload()
    user.sees(f"The engine played {MARKUP}, & #")
    for view, where in (("review", "#judged"), ("tree", "#sentences"), ("edit", "#turns")):
        user.press(f"nav [data-view={view}]")
        user.sees("<", where)
    assert user["main img, dialog img, main script"].count() == 0


@with_the_server
def test_the_game_outlasts_the_server(browser):
    with serving() as first, visiting(browser, first.address, "phone") as user:
        user.open("moves=b2,a1")
        first.process.kill()
        first.process.wait()
        user.pick("c3")
        user.sees("The server isn't answering. Your game is kept", "#notice")
        user.press("#undo")
        user.press("#redo")
        user.press("#why-switch")
        assert user.moves == ["b2", "a1"]
        with serving("--port", first.port):
            user.waits_for(4)
            assert user.moves[:3] == ["b2", "a1", "c3"]
            expect(user["#notice"]).to_be_hidden()
        user.forgive("net::ERR_")


SCENES = {
    "position=.../XOO/.X.&values=on": ".cell .tag",
    "game=chess": ".source",
    "game=sticks&values=on": ".offers .tag",
    f"{LOST}&view=review": ".cell .tag",
    "game=chess&view=edit": "#brushes input",
    "position=XOX/O../XO.&view=tree": ".node",
}


@pytest.mark.parametrize(("device", "theme"), [("phone", "light"), ("desktop", "dark")])
@pytest.mark.slow
def test_axe_finds_nothing_serious(browser, host, device, theme):
    def faults():
        found = Axe().run(user.page).response["violations"]
        return [(each["id"], each["nodes"][0]["html"]) for each in found]

    with visiting(browser, host.address, device, color_scheme=theme) as user:
        for link, sign in SCENES.items():
            user.open(link)
            expect(user[sign].first).to_be_attached()
            assert faults() == []
        user.press("#choose")
        assert faults() == []
