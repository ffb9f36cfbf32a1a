"""The server's answers. test_pages.py drives the pages."""

import json
import random
import re
from collections import Counter
from dataclasses import replace

import httpx
import pytest
from hypothesis import given, settings
from support import oracle
from support.graphs import race
from support.trees import RUSSELL_NORVIG, trees
from support.webserver import HTTP, analysed, eventually, every_event, jobs, own, serving

from fminimax import Game, solve
from fminimax.cli.arguments import load_game
from fminimax.core import rules
from fminimax.explain import explain
from fminimax.games import connect_four, dots_and_boxes, kalah, nim, othello, pig, three_mens_morris, tic_tac_toe
from fminimax.games._bundled import BUNDLED
from fminimax.grid import Grid
from fminimax.web import analysis, boards, practice
from fminimax.web.catalogue import Entry, menu
from fminimax.web.jobs import MOST_HEAVY_JOBS
from fminimax.web.walks import walk

OTHELLO = replace(othello(4, 4), initial=othello(4, 4).notation.read("b1c1d1a1"))


@pytest.fixture(scope="module")
def client():
    with serving() as url, httpx.Client(base_url=url, trust_env=False, timeout=60) as client:
        yield client


def sign(value):
    return "win" if value > 0 else "loss" if value < 0 else "draw"


def test_only_known_hosts_are_answered(client):
    for host, status in [("localhost:1", 200), ("[::1]:80", 200), ("example.test", 400), ("127.0.0.1.test", 400)]:
        response = client.get("/", headers={"Host": host})
        assert response.status_code == status
        assert "default-src 'self'" in response.headers["content-security-policy"]
    assert client.get("/", headers={"Host": "192.0.2.7"}).status_code == 400
    with serving(hosts=["0.0.0.0", "Class.test"]) as url:
        for host, status in [("192.0.2.7:8000", 200), ("class.test", 200), ("other.test", 400)]:
            assert HTTP.get(url, headers={"Host": host}).status_code == status


def test_a_request_names_no_file_or_module(client, tmp_path):
    (tmp_path / "rules.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    (tmp_path / "tree.json").write_text("[1]")
    for name in str(tmp_path / "rules.py"), str(tmp_path / "tree.json"), "fminimax.games:nim", "nim:heaps=99999":
        for route in "position", "analysis", "explain":
            assert "not on this server's menu" in client.post(f"/api/{route}", json={"game": name}).json()["error"]
    assert "not a number" in client.post("/api/explain", json={"tree": str(tmp_path / "tree.json")}).json()["error"]
    assert not (tmp_path / "ran").exists()
    assert client.get("/static/%2e%2e/app.py").status_code == 404


@pytest.mark.parametrize(
    ("route", "fields", "message"),
    [
        ("explain", {"tree": "[[3,5],[2,x]]"}, "column 11"),
        ("explain", {"tree": str([1] * 5000)}, "more than 5,000 nodes"),
        ("explain", {"game": "connect-four", "depth": 40}, "depth of 4 or less"),
        ("explain", {"tree": 5}, "`tree` must be"),
        ("explain", [], "JSON object"),
        ("practice", {"tree": "[1]", "cuts": [9]}, "`cuts` must"),
        ("position", {"game": "nim", "moves": ["z9"]}, "not a legal move"),
        ("position", {"game": "nim", "moves": [1]}, "list of str"),
        ("position", {"game": "nim", "position": "100000,100000"}, "more than 1,000 moves"),
        ("position", {"game": "nim", "position": "1," * 2000}, "at most 2,000 characters"),
        ("position", {"game": "mu-torere", "moves": ["1-c"] * 1001}, "at most 1,000 moves"),
        ("analysis", {"game": "nim", "effort": "endless"}, "`effort` must"),
    ],
)
def test_bad_requests(client, route, fields, message):
    response = client.post(f"/api/{route}", json=fields)
    assert response.status_code == 400 and message in response.json()["error"]


def test_bodies_are_small_json(client):
    assert client.post("/api/games", content="{}", headers={"Content-Type": "text/plain"}).status_code == 415
    assert client.post("/api/explain", json={"tree": " " * 200_000}).status_code == 413
    deep = client.post("/api/games", content="[" * 100_000, headers={"Content-Type": "application/json"})
    assert deep.status_code == 400


@pytest.mark.parametrize("way", ["solving", "proving"])
@pytest.mark.parametrize("game", [tic_tac_toe(), kalah(3, 2), dots_and_boxes(2, 1), connect_four(4, 2), OTHELLO])
def test_verdicts_along_a_game(game, way, monkeypatch):
    if way == "proving":
        monkeypatch.setattr(analysis.Analysis, "_solve", lambda *_: None)
        monkeypatch.setattr(analysis, "_LOOKAHEAD_SECONDS", 0.02)
    truth, chance, moves = oracle.acyclic(game), random.Random(1), []
    with serving(entry := own(game)) as url:
        while (here := walk(entry, None, moves)).edges:
            events = analysed(url, game="own", moves=moves, effort="reply")
            for name, edge in here.edges.items():
                value, plies, _ = truth[edge.after]
                value = here.lead + edge.reward + (value if edge.again else -value)
                told = events["verdicts"]["moves"][name]
                assert (told["value"], told["kind"]) == (value, sign(value))
                assert told["plies"] == (None if plies is None else plies + 1)
                assert told["best"] == (edge.move in truth[here.state][2])
            assert here.edges[events["done"]["move"]].move in truth[here.state][2] and events["done"]["depth"] is None
            moves.append(chance.choice(list(here.edges)))


def test_a_short_search_gives_only_true_verdicts(monkeypatch):
    """The game has cycles, and solving and proving are turned off, so every verdict comes from the short search."""
    monkeypatch.setattr(analysis.Analysis, "_solve", lambda *_: None)
    monkeypatch.setattr(analysis.Analysis, "_prove_or_solve", lambda *_: None)
    monkeypatch.setattr(analysis, "_LOOKAHEAD_SECONDS", 0.03)
    monkeypatch.setattr(analysis, "_GUESS_SECONDS", 0.01)
    game = replace(three_mens_morris(), bounds=lambda state: (-1, 1))
    solution, seen = solve(game, engine="python"), Counter()
    with serving(entry := own(game)) as url:
        for state in random.Random(2).sample([state for state in solution if game.outcome(state) is None], 12):
            position = game.notation.write(state)
            told = analysed(url, game="own", position=position, effort="reply")["verdicts"]["moves"]
            for name, edge in walk(entry, position, []).edges.items():
                seen[name in told] += 1
                if name in told:
                    assert (told[name]["value"], told[name]["plies"]) == solution.options(state)[edge.move]
    assert seen[True] and seen[False]


@pytest.fixture
def hasty(monkeypatch):
    """Solves give up at 100 positions, and nothing else has time for more than a glance."""
    monkeypatch.setitem(analysis.EFFORTS, "normal", analysis.Effort(60, 100, 0.01, 10))
    monkeypatch.setitem(analysis.EFFORTS, "reply", analysis.Effort(60, 100, 0, 0))
    monkeypatch.setattr(analysis, "_LOOKAHEAD_SECONDS", 0.01)


def test_forced_wins_are_found_by_deepening_in_a_game_too_large_to_solve(hasty, monkeypatch):
    """A reply settles the first move, whose proof meets the cycle, and then only the best one."""
    monkeypatch.setattr(analysis, "_SLICES", (60,))  # so that the first proof ends, however slow the machine
    with serving(own(race(10**9))) as url:
        reply, events = (analysed(url, game="own", effort=effort) for effort in ("reply", "normal"))
    settled = [(name, told["plies"], told["best"]) for name, told in reply["verdicts"]["moves"].items()]
    assert settled == [("2", 15, True), ("0", 17, False)]
    for each in reply, events:
        assert each["verdicts"]["verdict"]["words"] == "win in 15 plies"
        assert (each["done"]["move"], each["done"]["depth"]) == ("2", None)
    plies = {name: told["plies"] for name, told in events["verdicts"]["moves"].items()}
    assert plies == {"2": 15, "1": 17, "0": 17, "-1": 17, "-7": 17}


@pytest.mark.parametrize("positions", [100, 10_000], ids=["after deepening", "before it"])
def test_a_draw_by_repetition_is_solved(hasty, monkeypatch, positions):
    monkeypatch.setitem(analysis.EFFORTS, "normal", analysis.Effort(60, positions, 0.01, 10))
    monkeypatch.setattr(analysis, "_LOOKAHEAD_SECONDS", 0)
    monkeypatch.setattr(analysis, "_POSITION_SHARE", 0.001)
    monkeypatch.setattr(analysis, "_SLICES", (0.05,))
    game = Game(
        initial=0, moves=lambda n: (0, 1), play=lambda n, m: (n + m) % 50, outcome=lambda n: -1 if n < 0 else None
    )
    with serving(own(game)) as url:
        assert analysed(url, game="own")["verdicts"]["verdict"]["words"] == "draw"


def test_progress_gives_the_bounds_for_the_player_who_makes_the_move(hasty, frequent_reports, monkeypatch):
    monkeypatch.setattr(analysis, "_LOOKAHEAD_SECONDS", 0)
    with serving(own(kalah(3, 2))) as url:
        events = every_event(url, game="own", moves=["3"], effort="reply")
    told = [event for event in events if event["event"] == "verdicts"][-1]["moves"]
    reports = [event for event in events if event.get("move") and event.get("bounds")]
    assert reports and any(report["settled"] for report in reports)
    for report in reports:
        assert 0 <= report["settled"] <= report["moves"] <= 3
        for side, kind, margin in re.findall(r"(least|most)? ?a (win|loss|draw)(?: by (\d+))?", report["bounds"]):
            above = told[report["move"]]["value"] - int(margin or 0) * (-1 if kind == "loss" else 1)
            assert {"least": above >= 0, "most": above <= 0, "": above == 0}[side], report


def test_the_chart_counts_every_position():
    game = replace(tic_tac_toe(), canonical=None)
    expected = [Counter() for _ in range(10)]
    for state, (value, _, _) in oracle.acyclic(game).items():
        depth = 9 - state.count(0)
        expected[depth][sign(value * (-1) ** depth)] += 1
    with serving(own(game, stored=solve(game, engine="python"))) as url:
        chart = analysed(url, game="own", effort="long")["chart"]
    assert [+Counter(row) for row in chart["rows"]] == expected and chart["complete"]
    assert sum(row.total() for row in expected) == 5478


def test_the_chart_counts_points_already_won(client):
    chart = analysed(client.base_url, game="dots-and-boxes", moves=["a1b1", "a1a2", "b1b2", "a2b2"])["chart"]
    # Player 2 has one box of four, and the others can fall 3-0, 2-1, 1-2 or 0-3.
    assert chart["rows"][-1]["draw"] and chart["rows"][-1]["loss"] and len(chart["rows"]) == 9


def test_a_large_game_stays_within_limits_and_reports_only_what_is_proved(client, monkeypatch):
    monkeypatch.setitem(analysis.EFFORTS, "normal", analysis.Effort(0.1, 1000, 30, 500))
    monkeypatch.setattr(analysis, "_GUESS_SECONDS", 0.05)
    events = analysed(client.base_url, game="connect-four", position="11223")
    told = events["verdicts"]["moves"]
    assert {name: verdict["words"] for name, verdict in told.items()} == dict.fromkeys("123567", "loss in 2 plies")
    assert (
        events["verdicts"]["verdict"] is None and events["done"]["move"] == "4" and events["done"]["depth"] is not None
    )
    assert not events["chart"]["complete"] and sum(sum(row.values()) for row in events["chart"]["rows"]) <= 500
    assert events["chart"]["rows"][1] == {"win": 0, "draw": 0, "loss": 6, "unknown": 1}


def test_long_work_blocks_no_request_and_stops_when_the_client_leaves(client, monkeypatch):
    monkeypatch.setitem(analysis.EFFORTS, "long", analysis.Effort(600, 1000, 0, 0))
    monkeypatch.setattr(analysis, "_LOOKAHEAD_SECONDS", 0.01)
    request = client.build_request("POST", "/api/analysis", json={"game": "connect-four", "effort": "long"})
    streams = [client.send(request, stream=True) for _ in range(MOST_HEAVY_JOBS + 1)]
    readers = [map(json.loads, stream.iter_lines()) for stream in streams]
    long = ("proving", "waiting")
    activities = [next(event["activity"] for event in reader if event.get("activity") in long) for reader in readers]
    assert Counter(activities) == {"proving": MOST_HEAVY_JOBS, "waiting": 1}
    assert analysed(client.base_url, game="nim", position="1,2")["verdicts"]["verdict"]["words"] == "win in 3 plies"
    for stream in streams:
        stream.close()
    eventually(lambda: not jobs())


def test_a_stored_solution_is_not_solved_again(monkeypatch):
    stored = solve(nim(), (2, 5), engine="python")
    monkeypatch.setattr(analysis.Analysis, "_solve", lambda *_: pytest.fail("solved again"))
    with serving(own(stored.game, stored=stored)) as url:
        assert analysed(url, game="own")["done"]["move"] == "b3"


def test_chances_of_winning_are_solved_or_not_given(client, monkeypatch):
    """In Pig to 2, the first to throw anything but a 1 wins, which the first player does 6 times in 7."""
    with serving(own(pig(2))) as url:
        start, rolling = analysed(url, game="own"), analysed(url, game="own", moves=["roll"])
    assert start["verdicts"]["verdict"]["words"] == "85.71% chance of winning" and "chart" not in start
    assert start["verdicts"]["moves"]["roll"]["best"] and start["done"]["move"] == "roll"
    told = rolling["verdicts"]["moves"]
    assert {name: each["short"] for name, each in told.items()} == {"1": "14.3%", **dict.fromkeys("23456", "100%")}
    assert rolling["done"]["move"] is None and not any(each["best"] for each in told.values())
    monkeypatch.setitem(analysis.EFFORTS, "normal", analysis.Effort(60, 100, 1, 10))
    monkeypatch.setattr(analysis, "_GUESS_SECONDS", 0.05)
    events = analysed(client.base_url, game="ur", moves=["2"])
    assert "verdicts" not in events and events["done"]["move"] == "start-2" and events["done"]["depth"] is not None


def test_what_was_proved_is_kept_for_the_next_request(monkeypatch):
    monkeypatch.setattr(analysis.Analysis, "_solve", lambda *_: None)
    with serving(own(nim(heaps=(1, 2)))) as url:
        first = analysed(url, game="own", effort="reply")
        monkeypatch.setattr(analysis.Analysis, "_note", lambda *_: pytest.fail("proved again"))
        assert (
            analysed(url, game="own", effort="reply")["done"]
            == first["done"]
            == {"event": "done", "move": "b1", "depth": None}
        )


@pytest.mark.parametrize(
    ("name", "moves", "ends"),
    [
        ("connect-four", "1 2 2 3 3 4 3 4 4 7 4", [240, 210, 60, 390]),
        ("three-mens-morris", "a1 a2 b2 a3 c3", [60, 60, 180, 180]),
        ("tic-tac-toe:width=4", "a1 d1 a2 d2 b3 d3", [240, 60, 240, 180]),
    ],
)
def test_the_winning_line_is_marked(name, moves, ends):
    def marked(played):
        drawn = [shape["attributes"] for shape in boards.board(entry, walk(entry, None, played))["shapes"]]
        return [[line[end] for end in ("x1", "y1", "x2", "y2")] for line in drawn if line["class"] == "winning"]

    entry = menu()[name]
    assert marked(moves.split()) == [ends] and not marked(moves.split()[:-1])


def test_the_rules_state_the_arguments_that_were_given():
    assert "with 4 marks" in Entry("", "", lambda: tic_tac_toe(5, 4, k=4), "tic-tac-toe").about


def test_a_broken_rule_is_reported():
    game = Game(initial=0, moves=lambda n: [1], play=lambda n, move: n + 1 + 0 // (3 - n), outcome=lambda n: None)
    with serving(own(game)) as url:
        assert "`play` raised ZeroDivisionError" in analysed(url, game="own")["error"]["error"]


@pytest.mark.parametrize("entry", menu().values(), ids=list(menu()))
def test_every_move_has_its_clicks(entry):
    chance, moves = random.Random(3), []
    while len(moves) < 30:
        here = walk(entry, None, moves)
        board = boards.board(entry, here)
        assert set(board["clicks"]) == set(here.edges) - {"pass", *here.odds}
        assert len(set(map(tuple, board["clicks"].values()))) == len(board["clicks"])
        assert {spot for clicks in board["clicks"].values() for spot in clicks} <= set(board["spots"])
        if not here.edges:
            assert rules.outcome(here.game, here.state) is not None
            break
        moves.append(chance.choice(list(here.edges)))


def test_the_menu_names_games_as_the_command_line_does():
    assert set(BUNDLED) <= set(menu())
    for name, entry in menu().items():
        assert load_game(name).initial == entry.make().initial


def test_any_game_that_a_grid_draws_has_a_board():
    notation = Grid(2, 2).notation("x.<.", ".x<")
    game = Game(
        initial="x.<.", moves=lambda _: [1, (0, 3), "resign"], play=lambda same, _: same, outcome=lambda _: None
    )
    board = boards.board(own(game), walk(own(replace(game, notation=notation)), None, []))
    assert board["clicks"] == {"b1": ["b1"], "a1-b2": ["a1", "b2"]}
    assert [shape["text"] for shape in board["shapes"] if shape["attributes"]["class"] == "mark"] == ["<"]
    assert boards.board(own(game), walk(own(game), None, [])) is None


def test_chess_clicks_for_en_passant_and_promotion():
    entry = Entry("chess", "", BUNDLED["chess-endgame"], "chess-endgame")
    assert boards.board(entry, walk(entry, "k7/8/8/3pP3/8/8/8/K7 w - d6", []))["clicks"]["exd6"] == ["e5", "d6"]
    clicks = boards.board(entry, walk(entry, "8/4P3/8/8/8/k7/8/K7 w", []))["clicks"]
    assert list(clicks.values()).count(["e7", "e8"]) == 4


def wrong(trace, values, cuts):
    return {(mark["what"], mark["node"]) for mark in practice.marked(trace, values, cuts) if not mark["right"]}


@settings(max_examples=30)
@given(trees(15))
def test_practice_finds_exactly_the_one_mistake(nested):
    trace = explain(nested)
    values = {index: str(step.value) for index, step in trace._results.items() if trace.nodes[index].children}
    cuts = {child for step in trace.steps for child in step.skipped}
    assert not wrong(trace, values, cuts)
    for index in values:
        assert wrong(trace, values | {index: "77"}, cuts) == wrong(trace, values | {index: ""}, cuts)
        assert wrong(trace, values | {index: "77"}, cuts) == {("value", index)}
    for index in (cuts | set(trace._results)) - {0}:
        assert wrong(trace, values, cuts ^ {index}) == {("cut", index)}


@pytest.mark.parametrize(("typed", "right"), [("2", 1), ("<= 2", 1), ("≤2.0", 1), (">=2", 0), ("two", 0), ("[2]", 0)])
def test_practice_reads_bounds(typed, right):
    assert wrong(explain(RUSSELL_NORVIG), {0: "3", 1: "3", 2: typed, 3: "2"}, {8, 9}) == ({("value", 2)}, set())[right]
