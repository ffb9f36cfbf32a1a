"""The ways in which people write a tree down."""

import json
import pickle
from contextlib import suppress
from itertools import count

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.trees import trees

from fminimax import InputError, solve
from fminimax.cli.arguments import load_game
from fminimax.explain import explain
from fminimax.games import tree


def plain(game, state=0):
    """A game as nested lists of values for MAX."""
    if (outcome := game.outcome(state)) is not None:
        return outcome if game.notation.player(state) == "MAX" else -outcome
    return [plain(game, game.play(state, move)) for move in game.moves(state)]


@pytest.mark.parametrize(
    "text",
    [
        "['top', ['left', ('p', 4), ('q', 7)], ['right', ('r', 1), ('s', 8)]]",
        "[\u2018top\u2019, [\u201cleft side\u201d, 4, 7], [1, 8]]",
        "(A (B 4 7) (C 1 8))",
        "[A, [B, 4, 7], [C, 1, 8]]",
        "(max (min 4 7) (min 1 8))",
        "A: [B: [4, 7], C: [p=1, q=8]]",
        "tree = [[4, 7], [1, 8]]",
        "((4 7) (1 8))",
        "[[4,7]\n [1,8]]",
        "{{4, 7}, {1, 8}}",
        '{"left": [4, 7], "right": [1, 8]}',
        '{"top": {"L": {"L": 4, "R": 7}, "R": {"L": 1, "R": 8}}}',
        '{"top": [{"left": [4, 7]}, {"right": [1, 8]}]}',
        '{"top": ["left", "right"], "left": [4, 7], "right": [1, 8]}',
        "{'p': 4, 'B': ['p', 7], 'root': ['B', 'C'], 'C': [1, 8]}",
        "A: B C\nB: 4 7\nC: 1 8",
        "A -> B, C\r\nB -> p, 7\r\nC->[1, 8]\r\np = 4",
        "4 7 1 8",
        "4, 7, 1, 8",
        "2x2: 4\n7\n1\n8",
        "2\u00d72: [4, 7, 1, 8]",
    ],
)
def test_every_form_gives_the_same_tree(text):
    assert plain(load_game(text)) == [[4, 7], [1, 8]]
    trace = explain(text)
    assert (trace.value, trace.pruned) == (4, ((1, 1),))


@settings(max_examples=60)
@given(trees(12).filter(lambda node: isinstance(node, list)))
def test_generated_trees_in_each_form(nested):
    names, entries = (f"n{number}" for number in count()), {}

    def headed(node):
        return [next(names), *map(headed, node)] if isinstance(node, list) else (next(names), node)

    def keyed(node):
        return {next(names): keyed(child) for child in node} if isinstance(node, list) else node

    def listed(node):
        entries[name := next(names)] = list(map(listed, node)) if isinstance(node, list) else node
        return name

    listed(nested)
    for source in headed(nested), {"top": keyed(nested)}, entries:
        for form in source, repr(source), json.dumps(source), repr(source).replace(",", "").replace("'", ""):
            assert plain(tree(form)) == nested
    lines = (f"{name}: {' '.join(item) if isinstance(item, list) else item}" for name, item in entries.items())
    assert plain(tree("\n".join(lines))) == nested


def test_a_row_has_the_branching_that_is_given_or_the_only_even_one(caplog):
    assert plain(tree("3x1x2: 1 2 3 4 5 6")) == [[[1, 2]], [[3, 4]], [[5, 6]]] and not caplog.text
    assert plain(tree("1 2 3 4 5 6 7 8 -9")) == [[1, 2, 3], [4, 5, 6], [7, 8, -9]] and "read as 3x3" in caplog.text


def test_commas_that_may_be_within_numbers_are_pointed_out(caplog):
    assert plain(tree("[[1,500], [2,500]]")) == [[1, 500], [2, 500]] and not caplog.text
    assert plain(tree("[1,500, 2,500]")) == [1, 500, 2, 500] and "commas within numbers" in caplog.text


def test_names_are_those_of_moves_positions_and_explained_nodes():
    game = pickle.loads(pickle.dumps(tree("[B: [L: 4, R: 7], [L: 1, [8]], A: [2, 9]]")))
    solution = solve(game, engine="python")
    assert [game.notation.move(0, move) for move in game.moves(0)] == ["B", "1", "A"]
    assert solution[game.notation.read("A")].value == -2
    named = " ".join(f"{node.label}:{node.name}" for node in explain(game).nodes)
    assert named == ":C :B :D :A L:B.1 :R L:D1 :E :A.1 :A.2 :E1"


@pytest.mark.parametrize(
    ("text", "value", "players"),
    [
        ("(min (max 3 5) (2 9))", 5, "MIN MAX MAX"),
        ("[max: [3, 5], [2, 9]]", 5, "MAX MAX MIN"),
        ("[chance: [1/2: max: [2, 4], 1/2: top: 8], 1]", 6, "MAX MIN MIN MAX"),
        ("A: min: B 9\nB: 1/4: 4, 3/4: C\nC: 0 8", 7, "MIN MAX MAX MAX MAX"),
    ],
)
def test_a_node_may_say_who_moves(text, value, players):
    trace = explain(text)
    assert trace.value == value and " ".join(node.player for node in trace.nodes).startswith(players)
    assert abs(solve(tree(text), engine="python").verdict.value) == value


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("[[3, 5], [x, 9]]", "column 11: 'x' is not a number.* put it in quotes"),
        ('[[3, 5], ["inf", 9]]', "column 11: 'inf' is not a number"),
        ("[x, 3, 5]", "column 2: 'x' is not a number"),
        ("1 2 3 4 5 6", "a row of 6 leaves needs each level's branching"),
        (" ".join("1" * 16), "2x2x2x2 or 4x4"),
        ("1 2 3 4\n5 6 7 8", "needs each level's branching"),
        ("2x3: 1 2 3 4", "makes 6 leaves, but the row has 4"),
        pytest.param("1x" * 600 + "1: 5", "500 levels", id="deep row"),
        pytest.param("5000" + "x1" * 400 + ": " + "5 " * 5000, "1,000,000 nodes", id="large row"),
        ("{A: [B, C], B: [1, 2]}", "column 9: 'C' has no entry"),
        ("{A: [B, B], B: [1, 2]}", "column 9: 'B' is reached twice"),
        ("{A: [B], B: [A]}", "'A' is reached twice"),
        ("{A: [B], B: 1, C: [2]}", "column 16: no node below the root A has this one"),
        ("{A: [B], B: 1, B: 2}", "two entries"),
        ({"A": ["B"], "B": 1, "C": [2]}, "at 'C': no node below"),
        ("{0: [1, 2], 1: [3, 4]}", "A name starts with a letter"),
        ("1: 2 3\n2: 4 5", "A name starts with a letter"),
        ("[L: 1, L: 2]", "two children of one node are named 'L'"),
        ("[left: 4 7, right: 1 8]", "column 10: this may belong to the name before it"),
        ("[A: B: 1]", "has a name already"),
        ("['', 1, 2]", "a name must be printable"),
        ("[chance: [3, 5]]", "needs a probability"),
        ('{"value": 0, "children": [1, 2]}', 'records with "children"'),
        ("Homework: 3\n[[3, 5], [2, 9]]", "Line 2, column 1: the tree has ended"),
        ("Week: 3\nTree: [3, 5]", "Line 2, column 1: the tree has ended"),
        ("A:", "column 3: a number or a bracket is missing"),
    ],
)
def test_what_is_unclear_is_refused(source, message):
    with pytest.raises(InputError, match=message):
        tree(source)


@settings(max_examples=400)
@given(st.lists(st.sampled_from([*"[]{},:'\n", "A", "A:", "B", "B:", "max", "1", "1:", "1/2:", "1x2:", "->", "[1]"])))
def test_any_text_is_read_or_refused(words):
    with suppress(InputError):
        assert explain(" ".join(words)).steps
