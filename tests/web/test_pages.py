"""Both pages, in headless Chromium."""

import re
import shutil
import threading
from dataclasses import replace
from itertools import chain
from typing import NamedTuple
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect, sync_playwright
from support.webserver import eventually, jobs, own, serving

from fminimax import Game, Notation
from fminimax.explain import explain
from fminimax.games import nim
from fminimax.web import analysis, app

pytestmark = pytest.mark.browser

FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
MARKUP = "<img src=x> 100%20"
NOTATION = Notation(
    move=lambda heaps, move: f"{MARKUP} {move[1]}",
    draw=lambda heaps: f"{MARKUP} {heaps[0]}",
    player=lambda heaps: f"<b>{heaps[0] % 2}",
)

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def context(missing):
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or missing("Chromium is not on the PATH")
    with serving(own(replace(nim(heaps=3), notation=NOTATION))) as url, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=FLAGS)
        yield browser.new_context(base_url=url)
        browser.close()


@pytest.fixture
def page(context):
    """Fails on a script error, a breach of the page's security policy, or a request to anywhere else."""
    page, faults = context.new_page(), []
    page.on("pageerror", faults.append)
    page.on("console", lambda message: "Failed to load resource" in message.text or faults.append(message.text))
    page.on("response", lambda response: response.status in (200, 304, 400) or faults.append(response.url))
    page.on("request", lambda request: "http://127.0.0.1:" in request.url or faults.append(request.url))
    yield page
    page.close()
    assert not faults


def node(page, index):
    return page.locator(f'.node[data-node="{index}"]')


def spot(page, name):
    return page.locator(f'[data-spot="{name}"]')


def test_a_piece_is_taken_and_dropped_by_clicks(page):
    page.goto("/explorer?game=dobutsu&moves=b3-b2 c1-b2")
    spot(page, "C").click()
    spot(page, "a2").click()
    expect(page.locator("#position")).to_have_value("gl1/Ce1/3/ELG w c")


def test_stepping_by_keyboard(page):
    trace = explain("[[3,5],[2,9]]")
    page.goto("/?tree=[[3,5],[2,9]]")
    expect(page.locator("#counts")).to_contain_text(f"Step 0 of {len(trace.steps)}")
    for step in trace.steps[:-1]:
        page.keyboard.press("ArrowRight")
        assert page.inner_text("#sentence") == step.text
        if step.kind == "cut":
            assert node(page, 2).locator("text").all_text_contents() == ["≤2", "C", "\u03b1=3", "β=2"]
            assert page.locator(".leaf.pruned .value").all_text_contents() == ["9"]
    page.keyboard.press("End")
    assert page.locator(".node.best .name").all_text_contents() == ["A", "B", "B1"]
    page.keyboard.press("ArrowLeft")
    assert page.inner_text("#sentence") == trace.steps[-2].text and not page.locator(".best").count()
    page.keyboard.press("Home")
    assert not page.locator(".pruned").count() and node(page, 0).locator(".value").text_content() == ""


def test_editing_running_and_randomising(page):
    page.goto("/?tree=[[3,5],[2,9]]")
    node(page, 5).click()
    page.keyboard.type("x")
    expect(page.locator("#error")).to_contain_text("column 9")
    page.fill("#tree", "[-1]")
    expect(page.locator(".leaf")).to_have_count(1)
    page.select_option("#root", "min")
    expect(page).to_have_url(re.compile("root=min"))
    page.reload()
    page.select_option("#speed", label="Fast")
    page.click("#run")
    expect(page.locator("#sentence")).to_contain_text("The value for MAX is \N{MINUS SIGN}1")
    with page.expect_download() as download:
        page.click("#download")
    assert download.value.path().read_text(encoding="utf-8") == explain("[-1]", root="min").svg()
    page.click("#random")
    expect(page.locator(".leaf")).to_have_count(8)


def test_practice(page):
    page.goto("/?tree=[[3,5],[2,9]]&mode=practice")
    for name, value in {"A": "3", "B": "5", "C": "<=2"}.items():
        page.get_by_label(f"Value of {name}").fill(value)
    page.get_by_label("Cut from B to B2").click()
    page.click("#check")
    expect(page.locator("#mistakes li")).to_have_text(
        [re.compile(start) for start in ("^B does", "C2 should", "B2 is")]
    )
    assert page.locator(".wrong").count() == 3
    page.get_by_label("Value of B").fill("3")
    page.get_by_label("Cut from B to B2").press("Space")
    page.get_by_label("Cut from C to C2").press("Enter")
    page.click("#check")
    expect(page.locator("#sentence")).to_contain_text("All correct")


def answers(page):
    """The values and cuts of an exercise, once it is drawn."""
    page.wait_for_selector("#work:not([inert]) .practising")
    values = page.locator("#stage input").evaluate_all("inputs => inputs.map(input => input.value)")
    return values, page.locator(".leaf.cut .name").all_text_contents()


def test_answers_outlast_a_typo_a_reload_and_every_button(page):
    given = ["", "3", "<=2"], ["C2"]
    page.goto("/?tree=[[3,5],[2,9]]&mode=practice")
    page.get_by_label("Value of B").fill("3")
    page.get_by_label("Cut from C to C2").click()
    page.get_by_label("Value of C").fill("<=2")
    page.fill("#tree", "[[3,5],[2,9,]]]")
    page.reload()
    expect(page.locator("#error")).to_contain_text("closes nothing")
    assert page.input_value("#tree") == "[[3,5],[2,9,]]]"
    page.fill("#tree", "[[3,5,4],[2,9]]")
    assert answers(page) == given and page.is_hidden("#error")
    page.click("#watch")
    page.click("#practise")
    assert answers(page) == given
    page.goto("/static/icon.svg")
    page.go_back()
    assert answers(page) == given
    for button in "#clear", "#random":
        page.click(button)
        assert not any(chain(*answers(page)))
        page.click("#undo")
        expect(page.get_by_label("Value of B")).to_have_value("3")
        assert answers(page) == given and page.input_value("#tree") == "[[3,5,4],[2,9]]"
    expect(page.locator("#undo")).to_be_disabled()


def test_a_mistake_is_marked_in_the_text_on_a_phone(page):
    page.set_viewport_size({"width": 375, "height": 700})
    before = "['\N{GAME DIE}', [1, 2],\n" + "[10, 20, 30], " * 16 + "['\N{GAME DIE}s', 4, "
    page.goto("/")
    page.fill("#tree", before + "5o, 6]]")
    expect(page.locator("#marked mark")).to_have_text("5o")
    assert "^" not in page.inner_text("#error")
    mark = page.locator("#marked mark").bounding_box()
    page.mouse.click(mark["x"] + 1, mark["y"] + mark["height"] / 2)
    assert page.locator("#tree").evaluate("area => area.value.slice(area.selectionStart)") == "5o, 6]]"
    page.fill("#tree", "[[3,5,[2,9]]")
    expect(page.locator("#error")).to_contain_text("a ] is missing, perhaps before this")
    assert page.inner_html("#marked") == "[[3,5,<mark>[</mark>2,9]] "


def test_a_click_anywhere_on_a_branch_cuts_that_branch(page):
    page.goto("/?mode=practice&tree=" + str([[1, 2, 3]] * 4))
    answers(page)
    point = """(line, along) => {
        const { x, y } = line.getPointAtLength(along * line.getTotalLength()).matrixTransform(line.getScreenCTM());
        return [x, y];
    }"""
    for index, along in (1, 0.15), (2, 0.1), (3, 0.1), (5, 0.12), (6, 0.12), (7, 0.9):
        page.mouse.click(*page.locator(f'.edge[data-node="{index}"] line').first.evaluate(point, along))
        assert page.locator("[aria-checked=true]").last.get_attribute("data-node") == str(index)
    assert page.locator("[aria-checked=true]").count() == 6


def test_the_calculator_waits_for_a_slow_server_and_tries_again(page, monkeypatch):
    is_open, laid_out = threading.Event(), app.laid_out
    monkeypatch.setattr(app, "laid_out", lambda text: is_open.wait(60) and laid_out(text))
    page.add_init_script("{ const wait = setTimeout; setTimeout = (act, delay) => wait(act, delay / 20); }")
    page.goto("/?tree=[1,2,3]&mode=practice")
    expect(page.locator("#busy")).to_contain_text("Waiting for the server")
    page.route("**/api/explain", lambda route: route.abort(), times=1)
    page.fill("#tree", "[4,5]")
    expect(page.locator("#error")).to_contain_text("does not answer")
    assert page.get_attribute("#tree", "aria-invalid") == "false"
    is_open.set()
    page.click("#error button")
    page.get_by_label("Value of A").fill("5")
    assert page.locator(".leaf .value").all_text_contents() == ["4", "5"] and page.is_hidden("#error")
    is_open.clear()
    page.click("#check")
    page.route("**/api/practice", lambda route: route.abort(), times=1)
    page.click("#busy button")
    expect(page.locator("#error")).to_contain_text("does not answer")
    page.click("#error button")
    with page.expect_event("requestfailed"):  # its marks would be for an answer that is gone
        page.get_by_label("Value of A").fill("4")
    is_open.set()
    page.click("#check")
    expect(page.locator("#mistakes")).to_contain_text("A does not return 4")
    assert page.is_hidden("#error") and not page.inner_text("#busy")


def test_random_trees_have_any_shape_and_large_ones_zoom(page):
    page.goto("/")
    page.fill("#levels", "9")
    page.fill("#branching", "3")
    page.click("#random")
    expect(page.locator("#error")).to_contain_text("more than 5,000 nodes")
    page.fill("#levels", "4")
    page.fill("#branching", "5, 2-2, 3")
    page.click("#random")
    expect(page.locator(".leaf")).to_have_count(90)
    widths = []
    for button in "#fit", "#smaller", "#larger", "#larger", "#smaller":
        page.click(button)
        widths.append(page.locator("#stage svg").bounding_box()["width"])
    assert widths == pytest.approx([widths[0] * factor for factor in (1, 1, 1.5, 2.25, 1.5)], abs=1)
    assert widths[0] <= page.locator("#stage").bounding_box()["width"] and page.is_hidden("#error")


def test_a_tree_too_long_for_a_request_line_survives_a_reload(page):
    page.goto("/")
    page.fill("#tree", text := "[1," + "\N{EN SPACE}" * 8000 + "2]")
    page.reload()
    expect(page.locator(".leaf")).to_have_count(2)
    assert page.input_value("#tree") == text


def test_chance_is_stepped_through_and_saved_as_a_blank_exercise(page):
    page.goto("/?tree=[(0.5,3),(0.5,5)]")
    expect(page.locator("#doubt")).to_contain_text("[1/2: 3, 1/2: 5]")
    page.fill("#tree", "min: [[1/3: 3, 2/3: 6], [4, 7]]")
    expect(page.locator(".chance polygon")).to_be_visible()
    assert page.is_hidden("#doubt") and page.is_hidden(".sum >> nth=0") and page.input_value("#root") == "min"
    node(page, 4).click()
    assert page.evaluate("String(getSelection())") == "6"
    page.click("#last")
    assert page.is_visible(".sum >> nth=0") and node(page, 1).locator(".value").text_content() == "5"
    with page.expect_download() as download:
        page.click("#exercise")
    picture = ElementTree.parse(download.value.path()).getroot()
    texts = [text.text for text in picture.findall(".//{*}g/{*}text") if text.text and text.get("class") != "name"]
    assert texts == ["1/3", "2/3", *["\u03b1=", "β="] * 2, "3", "6", "4", "7"] and picture.find(".//{*}path") is None


def test_a_graph_gets_a_depth_and_a_tie_need_not_cut(page):
    page.goto("/?tree=[[6],[6,2]]&algorithm=strict")
    page.click("#last")
    assert "read 3 of 3" in page.inner_text("#sentence") and page.is_hidden("#depth")
    page.fill("#tree", '{"root": "a", "nodes": {"a": {"chance": {"a": 0.5, "b": 0.5}}, "b": {"value": 8}}}')
    page.fill("#depth", "2")
    expect(page.locator("#sentence")).to_contain_text("The value for MAX is 6, by an estimate")


def test_exploring(page):
    page.goto("/explorer?game=tic-tac-toe")
    expect(page.locator("#headline")).to_have_text("X to move: a draw")
    expect(page.locator("#chart")).to_contain_text("765 positions")
    spot(page, "a1").click()
    expect(page.locator('[data-move="b1"]')).to_contain_text("loss in 6 plies")
    spot(page, "b1").press("Enter")
    expect(spot(page, "b2").locator("text")).to_have_text("W5")
    assert page.url.endswith("/explorer?game=tic-tac-toe&moves=a1+b1")
    page.reload()
    expect(page.locator("#headline")).to_have_text("X to move: a win in 5 plies")
    page.click("#undo")
    expect(page.locator("#position")).to_have_value("x........")
    page.go_back()
    expect(page.locator("#position")).to_have_value("xo.......")
    page.fill("#position", "xxx")
    page.keyboard.press("Enter")
    expect(page.locator("#error")).to_contain_text("is not a position")
    page.click("#explain")
    expect(page.locator(".leaf")).to_have_count(42)


def test_the_solver_punishes_a_mistake(page):
    page.goto("/explorer?game=tic-tac-toe&position=x...o...x&solver=1&values=hidden")
    expect(page.locator("#headline")).to_have_text("O to move")
    spot(page, "c1").click()
    expect(page.locator("#aside")).to_have_text("The solver played a3, which is proved best.")
    assert not page.locator(".badge").count()
    spot(page, "a2").click()
    expect(page.locator("#headline")).to_have_text("Game over: X wins")
    page.click("#undo")
    expect(page.locator("#history li")).to_have_text(["c1", "a3"])


def test_a_piece_takes_two_clicks_and_work_can_be_cancelled(page, monkeypatch):
    monkeypatch.setitem(analysis.EFFORTS, "normal", analysis.Effort(600, 1000, 0, 0))
    page.goto("/explorer?game=checkers")
    spot(page, "11").click()
    spot(page, "15").click()
    expect(page.locator("#headline")).to_have_text("White to move")
    expect(page.locator("#status")).to_have_text(re.compile(r"^Proving .*: \d+ of \d+ (next )?moves? settled, "))
    page.click("#cancel")
    eventually(lambda: not jobs())
    expect(page.locator("#moves .unknown")).to_have_count(7)
    assert page.url.endswith("moves=11-15") and page.is_visible("#longer")


def test_a_users_game_needs_no_drawing_and_its_text_stays_text(page):
    page.goto("/explorer")
    expect(page.locator("#moves button").last).to_have_text("<img-src=x>-100%20-3 win in 1 ply best")
    page.locator("#moves button").first.click()
    expect(page.locator("#board pre")).to_have_text(f"{MARKUP} 2")
    page.reload()
    expect(page.locator("#headline")).to_have_text("<b>0 to move: a win in 1 ply")
    assert not page.locator("main img").count()
    page.click("#explain")
    expect(page.locator(".edge text").first).to_contain_text("<img-src=x>")
    assert not page.locator("main img").count()


@pytest.fixture
def answering(monkeypatch):
    """While this event is clear, the server holds back every answer about a position."""
    event, walk = threading.Event(), app.walk
    monkeypatch.setattr(app, "walk", lambda *given: event.wait(60) and walk(*given))
    event.set()
    yield event
    event.set()


def test_a_slow_or_lost_request_can_be_tried_again(page, answering):
    page.add_init_script("{ const wait = setTimeout; setTimeout = (act, delay) => wait(act, delay / 20); }")
    page.goto("/explorer?game=nim&position=1,2")
    page.wait_for_selector("#chart table")
    answering.clear()
    spot(page, "a1").click()
    expect(page.locator("#busy")).to_contain_text("Waiting for the server")
    spot(page, "b1").click()  # on a board that is out of date
    page.route("**/api/position", lambda route: route.abort(), times=1)
    page.route("**/api/analysis", lambda route: route.abort(), times=1)
    page.click("#busy button")
    expect(page.locator("#error")).to_contain_text("does not answer")
    answering.set()
    page.click("#error button")
    expect(page.locator("#status")).to_have_text("Stopped.")
    page.click("#error button")
    expect(page.locator("#headline")).to_have_text("Player 2 to move: a win in 1 ply")
    assert page.is_hidden("#error") and not page.inner_text("#busy") and page.url.endswith("moves=a1")


def test_undo_and_redo_keep_the_game_however_slow_the_server(page, answering):
    moves = ["a1", "b2", "c3", "b1", "b3", "a3", "c1"]
    page.goto(f"/explorer?game=tic-tac-toe&moves={' '.join(moves)}")
    expect(page.locator("#history li")).to_have_text(moves)
    answering.clear()
    page.click("#restart")
    for key in ["ArrowRight"] * 9 + ["ArrowLeft"] * 3 + ["ArrowRight"] * 2:
        page.keyboard.press(key)
    answering.set()
    expect(page.locator("#history li")).to_have_text(moves[:6])
    page.keyboard.press("ArrowRight")
    expect(page.locator("#history li")).to_have_text(moves)


def test_a_proof_replaces_an_earlier_guess(page, monkeypatch):
    monkeypatch.setitem(analysis.EFFORTS, "long", analysis.Effort(600, 10, 0, 0))
    monkeypatch.setattr(analysis, "_GUESS_SECONDS", 0)
    with monkeypatch.context() as hasty:
        for step in "_solve_if_small", "_look_ahead", "_prove_or_solve", "_chart":
            hasty.setattr(analysis.Analysis, step, lambda *_: None)
        page.goto("/explorer?game=connect-four&moves=4 4 5 5")
        expect(page.locator("#status")).to_have_text("7 moves are not proved.")  # its guess is 4
    page.click("#longer")
    expect(page.locator('[data-move="3"]')).to_contain_text("win in 3 plies")
    page.click("#cancel")
    monkeypatch.setitem(analysis.EFFORTS, "reply", analysis.Effort(0, 10, 0, 0))
    monkeypatch.setattr(analysis, "_LOOKAHEAD_SECONDS", 0)
    page.click("#best")
    expect(page.locator("#aside")).to_have_text(re.compile("The solver played [36], which is proved to win."))


def test_a_final_score_has_all_the_points(page):
    page.goto("/explorer?game=kalah:holes=4,seeds=2&moves=1 2 2 4 2 3 2 4")
    expect(page.locator("#headline")).to_have_text("Game over: Player 2 wins by 8")
    assert page.inner_text("#aside") == "Player 1 has 4 and Player 2 has 12."
    assert page.locator(".store").all_text_contents() == ["4", "12"] and not page.locator(".seed").count()
    assert page.locator("#board text", has_text="hole").all_text_contents() == [f"hole {n}" for n in "12341234"]


def test_a_pass_is_beside_the_board_and_discs_are_counted(page):
    page.goto("/explorer?game=othello:width=4,height=4&moves=d3 d2 b1 b4 c4 d4")
    discs = [page.locator(f".man.{colour}") for colour in ("black", "white")]
    expect(page.locator("#beside button")).to_have_text("pass")
    assert page.inner_text("#aside") == f"X has {discs[0].count()} and O has {discs[1].count()}. X must pass."
    page.click("#beside button")
    expect(page.locator("#headline")).to_contain_text("O to move")


def test_the_solver_keeps_its_side_at_a_typed_position(page):
    page.goto("/explorer?game=tic-tac-toe&solver=1")
    expect(page.locator("#solver option:checked")).to_have_text("O")
    page.fill("#position", "xx.oo...x")
    page.keyboard.press("Enter")
    expect(page.locator("#headline")).to_have_text("Game over: O wins")
    expect(page.locator("#solver option:checked")).to_have_text("O")
    line = page.locator(".winning")
    assert [line.get_attribute(name) for name in ("x1", "y1", "x2", "y2")] == ["60", "120", "180", "120"]
    assert "with 3 marks" in page.inner_text("#about")


@pytest.mark.parametrize("path", ["kalah:holes=4,seeds=2&moves=4", "dots-and-boxes&moves=a1b1 a1a2 b1b2 a2b2"])
def test_go_on_the_same_position_changes_nothing(page, path):
    page.goto(f"/explorer?game={path}")
    expect(page.locator("#aside")).to_contain_text("has 1")
    before, position = (page.url, page.inner_text("#aside")), page.input_value("#position")
    page.get_by_role("button", name="Go", exact=True).click()
    page.fill("#position", position.replace(",", ", "))
    page.keyboard.press("Enter")
    expect(page.locator("#position")).to_have_value(position)
    assert (page.url, page.inner_text("#aside")) == before


class Rows(NamedTuple):
    rows: tuple
    left: int


def test_a_state_of_rows_is_shown_whole_and_read_back(page):
    game = Game(
        initial=Rows((("x", None), (None, "o")), 3),
        moves=lambda state: [1],
        play=lambda state, move: Rows(state.rows[::-1], state.left - 1),
        outcome=lambda state: None if state.left else -1,
    )
    with serving(own(game)) as url:
        page.goto(f"{url}/explorer")
        assert page.inner_text("#board pre") == "rows:\n  x .\n  . o\nleft: 3"
        page.fill("#position", page.input_value("#position").replace("3", "2"))
        page.keyboard.press("Enter")
        expect(page.locator("#headline")).to_have_text("Player 1 to move: a loss in 2 plies")
        page.wait_for_selector("#chart table")


def test_a_phone_has_the_board_first_and_the_progress_under_it(page):
    page.set_viewport_size({"width": 375, "height": 667})
    page.goto("/explorer?game=tic-tac-toe")
    page.wait_for_selector("#chart table")
    board, status, settings = (page.locator(name).bounding_box() for name in ("#board", "#status", "#settings"))
    assert 0 < board["y"] < status["y"] < 667 - status["height"] and settings["y"] > status["y"]


def test_dice_are_rolled_by_their_odds_and_moves_show_chances_of_winning(page):
    page.add_init_script("Math.random = () => 0.32")  # past 1/16 + 4/16 in Ur, and short of 2/6 in Pig
    page.goto("/explorer?game=pig:goal=20&position=18,18,0")  # whoever first throws anything but a 1 wins
    expect(page.locator("#headline")).to_have_text("Player 1 to move: an 85.71% chance of winning")
    expect(spot(page, "roll").locator("text")).to_have_text("85.7%")
    spot(page, "roll").click()
    expect(page.locator('[data-move="1"]')).to_have_text("1 14.29% chance of winning 1/6")
    page.get_by_role("button", name="Roll the dice").click()
    expect(page.locator("#headline")).to_have_text("Game over: Player 1 wins")
    assert page.inner_text("#aside") == "Player 1 rolled 2." and page.is_hidden("#chart-card")
    page.goto("/explorer?game=ur:pieces=2&position=0:11/0:12&solver=1")
    spot(page, "11").click()
    expect(page.locator("#history li")).to_have_text(["2", "11-13", "2", "12-14", "2", "pass", "2"])
    page.click("#undo")
    expect(page.locator("#position")).to_have_value("0:11/0:12 rolled 2")
    page.click("#redo")
    assert page.url.endswith("moves=2+11-13+2+12-14+2+pass+2&solver=1")


def test_nothing_overflows_a_phone(page):
    page.set_viewport_size({"width": 340, "height": 700})
    for path, last in ("/?tree=" + str([[1, 2, 3]] * 9), ".leaf"), ("/explorer?game=nim", "#chart table"):
        page.goto(path)
        page.wait_for_selector(last)
        assert page.evaluate("document.documentElement.scrollWidth") == 340
