"""`fminimax strategy`, `puzzles` and `report`. They run in this process, which saves starting one for each."""

import json
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import pytest

from fminimax import cli as command_line
from fminimax.questions import graph

RULES = """
from fminimax import Game, Notation

def game(heap=4, text="<script>&"):
    notation = Notation(draw=lambda left: text, move=lambda left, taken: f"{text}{taken}")
    return Game(initial=heap, moves=lambda left: range(1, min(2, left) + 1), play=lambda left, taken: left - taken,
                outcome=lambda left: None if left else -1, notation=notation)

fixed = game()
"""


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    Path("heaps.py").write_text(RULES)

    def run(line, status=0):
        monkeypatch.setattr("sys.argv", ["fminimax", *line.split()])
        with pytest.raises(SystemExit) as ended:
            command_line.main()
        out, err = capsys.readouterr()
        assert (ended.value.code or 0) == status, out + err
        return list(map(json.loads, out.splitlines())) if "--json" in line and not status else out + err

    return run


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.attributes, self.texts = set(), set(), []
        self.feed(Path(path).read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes |= set(dict(attributes))

    def handle_data(self, text):
        self.texts.append(text)


def test_strategy_prints_draws_and_writes_a_plan(run):
    printed = run("strategy nim 1,2,3 --verify --svg plan.svg --out plan.json --depth 1")
    for words in "a loss in 6 plies", "and so on", "holds against every reply", "use --seat second":
        assert words in printed
    assert ElementTree.parse("plan.svg").getroot().tag.endswith("svg")
    written = json.loads(Path("plan.json").read_text())
    assert run("strategy nim 1,2,3 --json") == [{"positions": 14, "checked": None, **written}]
    run("solve nim --out nim.fmx")
    [other] = run("strategy nim 1,2,3 --from nim.fmx --seat second --json")
    assert (other["value"], other["plies"], other["positions"], other["size"]) == (1, 6, 48, len(other["moves"]))
    assert "not in the saved solution" in run("strategy nim 9,9,9 --from nim.fmx", 2)


def test_puzzles_come_with_routes_that_the_other_commands_take(run):
    found = run("puzzles tic-tac-toe --plies 3 --count 2 --json")
    assert len(found) == 2
    for puzzle in found:
        [answer] = run(f"value tic-tac-toe {puzzle['position']} --json")
        assert (answer["move"], answer["plies"]) == (puzzle["move"], 3)
        assert len(puzzle["route"]) == 9 - puzzle["position"].count(".")
    assert "Puzzle 1, at the start:" in run("puzzles heaps.py")
    assert "No position was found" in run("puzzles heaps.py --plies 2")
    assert run("puzzles heaps.py --plies 2 --json") == []


def test_a_report_sets_variants_side_by_side(run):
    found = run("report heaps.py:game:heap=9 --vary heap=3,4 --vary text=a,b --json")
    assert [(each["variant"], each["value"], list(each["openings"])) for each in found] == [
        ("heap=3,text=a", -1, ["a1", "a2"]),
        ("heap=3,text=b", -1, ["b1", "b2"]),
        ("heap=4,text=a", 1, ["a1", "a2"]),
        ("heap=4,text=b", 1, ["b1", "b2"]),
    ]
    assert found[0]["random_play"] == {"first": 0.25, "draw": 0, "second": 0.75, "unfinished": 0, "games": None}
    assert found[2]["longest_win"] == {"value": 1, "plies": 3, "position": "4"}
    assert run("report nim --vary heaps=1/2,2/2").split()[:2] == ["heaps=1/2", "heaps=2/2"]


@pytest.mark.parametrize("vary", ["", "--vary text=<script>,<img>"])
def test_the_page_loads_nothing_and_a_users_text_stays_text(run, vary):
    run(f"report heaps.py:game:heap=90 {vary} --html report.html")
    page = Page("report.html")
    assert not page.tags & {"script", "img", "link"}
    assert not page.attributes & {"src", "href"}
    assert {"<script>" if vary else "<script>&", "Every figure is exact.", "0-1"} <= set(page.texts)


def test_a_report_marks_its_samples(run, monkeypatch):
    monkeypatch.setattr(graph, "MOST_IN_PYTHON", 10)
    monkeypatch.setattr(graph, "MOST_IN_OPENING", 5)
    for text in run("report nim --html report.html"), " ".join(Page("report.html").texts):
        for words in "~", "From 2 plies on", "from 48 positions", "played 2,000 games":
            assert words in text
    assert "seeded sample" in run("puzzles nim")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("report nim --vary heaps", "as in width=3,4,5"),
        ("report nim --vary heaps=1,misere=yes", "one argument"),
        ("report nim --vary heaps=1 --vary heaps=2", "twice"),
        ("report nim --vary width=3", "they are: heaps"),
        (f"report nim --vary heaps={','.join(map(str, range(40)))}", "40 variants"),
        ("report nim --vary heaps=1 --from nim.fmx", "Leave one of them out"),
        ("report [1,2] --vary width=3", "cannot be given width=3"),
        ("report heaps.py:fixed --vary heap=3", "takes no arguments"),
        ("report connect-four --html heaps.py", "left alone"),
        ("report connect-four --html absent/report.html", "no folder"),
        ("report nim --limit 5", "more than 5 positions"),
        ("strategy connect-four --out heaps.py", "left alone"),
        ("puzzles kalah --plies 3", "no plies"),
    ],
)
def test_a_mistake_is_refused_before_any_long_solve(run, line, message):
    assert message in run(line, 2)
    assert Path("heaps.py").read_text() == RULES
