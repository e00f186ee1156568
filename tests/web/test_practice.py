"""These tests use the Practice and Tree views as a student would."""

import json
from urllib.parse import quote
from xml.etree import ElementTree

from playwright.sync_api import expect

from tests.support import SAMPLES
from tests.trees.test_homework import HOMEWORK
from tests.web.browsing import on_a_desktop, on_a_phone, visiting, with_the_server
from unbeatable import Solver
from unbeatable.engine.budget import SearchLimits
from unbeatable.web.api.catalogue import Catalogue
from unbeatable.web.api.query import Query
from unbeatable.web.api.routes import answer as answer_of


def answer(user, value):
    user["#answer"].fill(value)
    user["#answer"].press("Enter")


def is_on_the_stage(user, card):
    stage, box = user["#stage"].bounding_box(), card.bounding_box()
    return all(
        stage[start] <= box[start] and box[start] + box[size] <= stage[start] + stage[size]
        for start, size in (("x", "width"), ("y", "height"))
    )


@on_a_desktop
def test_each_sample_is_solved_on_the_page(user):
    user.open("view=practice")
    for name, (value, leaves) in HOMEWORK.items():
        file, *options = name.split()
        link = f"numbers={quote((SAMPLES / 'trees' / file).read_text())}&branching=2"
        link += "&from=right" if "--from-right" in options else ""
        link += "&cuts=strict" if "--strict-cuts" in options else ""
        user.open(f"view=practice&search=alpha-beta&{link}")
        user.sees("1 of", "#question")
        user.press("#solution")
        user.sees(f"for a value of {value}", "#question")
        assert user[".node.skipped"].count() >= len(leaves)
    user.forgive("status of 400")


def test_an_exercise_is_checked_step_by_step_and_kept_in_the_address(user):
    user.open("view=practice&numbers=[[3,5],[2,9]]&search=alpha-beta")
    user.press("#go-on")
    user.sees("Right.", "#verdict")
    answer(user, "5")
    user.sees("Not yet. MIN takes the lowest", "#feedback")
    answer(user, "3")
    user.page.reload()
    user.press("#go-on")
    user.page.wait_for_timeout(400)  # A quicker second press is a double click.
    user.press("#go-on")
    user.sees("No. At node 1.1, α = 3 and β = 2.", "#verdict")
    answer(user, "≤2")
    answer(user, "3")
    user.sees("for a value of 3", "#question")
    user["#numbers"].fill("{'<img src=x>': [1, 2]}")
    user.sees("<img src=x>", "#world")
    user.press("#generate")
    expect(user["#world"]).not_to_contain_text("img")


@on_a_phone
def test_the_conventions_are_switches_that_a_link_keeps(user):
    user.open("view=practice&numbers=[[6,7],[6,1]]&search=alpha-beta")
    user.press("#practice-conventions [name=cuts]")
    user.sees("1 of 6", "#question")
    user.page.reload()
    expect(user["#practice-conventions [name=cuts]"]).to_be_checked()
    user.press("#solution")
    user.sees("With cuts when α ≥ β, it would skip the leaf 1.", "#question")
    user.open("view=tree&position=XOX/O../XO.&search=alpha-beta")
    user.press("#tree-conventions [name=from]")
    user.sees("It searches from the right", "#sentences")
    user.page.reload()
    user.press("#step-next")
    user.press("#step-next")
    user.sees("After c3", "#step")


@on_a_desktop
def test_a_link_to_a_checked_exercise_opens_at_its_first_question(user, browser):
    user.open("view=practice&numbers=[[3,5],[2,9]]")
    answer(user, "3")
    user.press("#solution")
    user.page.reload()
    user.sees("for a value of 3", "#question")
    with visiting(browser, user.address, "desktop") as friend:
        friend.open(user.page.url.partition("?")[2])
        friend.sees("1 of 3.", "#question")
        friend.open("view=practice&numbers=[[3,5],[2,8]]&step=1")
        friend.sees("2 of 3.", "#question")


@on_a_phone
def test_the_numbers_that_are_asked_about_are_in_view(user):
    user.open("view=practice&numbers=1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18&branching=3,2,3")
    for value, leaves in ("3", (0, 2)), ("6", (3, 5)):
        user.sees("What value", "#question")
        assert all(is_on_the_stage(user, user[f'[data-node="3.{at}"]']) for at in leaves)
        answer(user, value)


@on_a_desktop
def test_a_double_click_is_one_answer_and_its_feedback_has_its_own_question(user):
    user.open("view=practice&numbers=[[3,5,4],[2,9]]&search=alpha-beta")
    user["#go-on"].dblclick()
    user.sees("2 of", "#question")
    expect(user["#last-answer"]).to_contain_text("1 of 7. Can the other children of node 1.0")
    user.sees("Right.", "#last-answer")
    expect(user["#feedback"]).to_be_empty()


@on_a_desktop
def test_only_an_average_may_be_rounded_and_an_earlier_trees_settings_do_no_harm(user):
    user.open("view=practice&numbers=0.001,5,7,8&branching=2&root=max")
    answer(user, "0.004")
    user.sees("Not yet", "#feedback")
    user["#numbers"].fill("min(exp(1, 1, 2), exp(4, 5))")
    user.sees("What value does exp get?", "#question")
    answer(user, "1.33")
    user.sees("Right.", "#verdict")
    user.press("#generate")
    expect(user["#numbers"]).not_to_have_value("min(exp(1, 1, 2), exp(4, 5))")
    assert json.loads(user["#numbers"].input_value())


def test_the_tree_of_a_small_game_is_proved_however_slow_the_device():
    limits = SearchLimits(1e-6, is_default_time=True)
    for game in "achi", "tictactoe":
        reply = answer_of(Query("tree", limits, game), Catalogue(()), Solver())
        assert all(node["outcome"] for node in json.loads(reply.body)["nodes"])


@on_a_desktop
@with_the_server
def test_the_download_is_the_tree_on_the_screen(user):
    user.open("game=mnk:6x6x5&moves=c3,d4&view=tree")
    expect(user["#sentences"]).not_to_be_empty()
    user.page.route("**/api/tree", lambda route: route.abort())
    with user.page.expect_download() as download:
        user.press("#download")
    described = "".join(ElementTree.parse(download.value.path()).getroot().itertext())
    assert user["#sentences"].inner_text() in described


@on_a_desktop
def test_a_tree_still_fits_after_a_switch_to_alpha_beta(user):
    user.page.set_viewport_size({"width": 1280, "height": 720})
    user.open("view=tree&position=XOX/O../XO.")
    expect(user[".node"]).to_have_count(10)
    user.press("#methods [value=pruning]")
    expect(user[".node.skipped"]).to_have_count(4)
    assert all(is_on_the_stage(user, card) for card in user[".node"].all())


@on_a_desktop
def test_a_stored_link_to_a_flat_list_still_opens_as_one_level(user):
    user.open("view=practice&numbers=3+5+2+9")
    user.sees("1 of 1", "#question")
    assert user["#branching"].input_value() == "4"
    user.forgive("status of 400")


@on_a_desktop
def test_a_tree_with_chance_nodes_is_set_without_pruning(user):
    user.open(f"view=practice&search=alpha-beta&numbers={quote('max(exp(2, 9), exp(4, 5))')}")
    user.sees("1 of 3", "#question")
    expect(user["#practice-methods"]).to_be_hidden()
    user.forgive("status of 400")
