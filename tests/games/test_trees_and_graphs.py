"""Trees and graphs given as data, in Python, typed and in files."""

import json
from fractions import Fraction
from math import inf

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fminimax import InputError, prove, solve
from fminimax.cli.arguments import load_game
from fminimax.games import graph, tree

LEAVES = st.integers(-(2**70), 2**70) | st.floats(allow_nan=False)
TREES = st.recursive(LEAVES, lambda children: st.lists(children, min_size=1, max_size=4).map(tuple), max_leaves=20)

GRAPH = """{
  "root": "début",
  "nodes": {
    "début": {"player": "min", "moves": {"wait": "début", "go": "end"}},
    "end": {"value": -2}
  }
}"""


def read_tree(text):
    """The nested tuples of the game that a text gives."""
    game = tree(text)

    def below(state):
        if (outcome := game.outcome(state)) is not None:
            return outcome if game.notation.player(state) == "MAX" else 0 - outcome
        return tuple(below(game.play(state, move)) for move in game.moves(state))

    return below(game.initial)


def textbook(node, pick=max):
    return pick(textbook(child, min if pick is max else max) for child in node) if isinstance(node, tuple) else node


@given(TREES)
def test_every_node_of_a_typed_tree_has_its_textbook_value(nested):
    assert read_tree(repr(nested)) == nested
    game = tree(nested)
    solution, pending = solve(game, engine="python"), [(nested, ())]
    for node, path in pending:
        state = game.notation.read(".".join(map(str, path)))
        assert game.notation.read(game.notation.write(state)) == state
        assert solution[state].value == (-textbook(node, min) if len(path) % 2 else textbook(node))
        pending += [(child, (*path, index)) for index, child in enumerate(node if isinstance(node, tuple) else ())]
    assert len(solution) == len(pending)


@pytest.mark.parametrize(
    ("text", "value", "move"),
    [
        ("[[3,5],[2,9]]", 3, 0),
        ("[[3,12,8],[2,4,6],[14,5,2]]", 3, 0),
        ("[[5,[5,9]],4]", 5, 0),
        ("[1000,[[1001]]]", 1001, 1),
    ],
)
def test_textbook_trees(text, value, move):
    proof = prove(tree(text), engine="python")
    assert (proof.verdict.value, proof.move) == (value, move)


def test_ways_to_type_a_tree():
    typed = "\ufeff ( [\u22123, +4.5, .5e1,],\r\n\t(\u2013 ∞, Infinity, -INF), (7), 007\u00a0, )\n"
    assert read_tree(typed) == ((-3, 4.5, 5.0), (-inf, inf, -inf), (7,), 7)
    assert solve(tree([Fraction(1, 3), [2**53 + 1, 2**53 + 2]]), engine="python").verdict.value == 2**53 + 1


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[3,,4]", "Line 1, column 4: a number or a bracket is missing"),
        ("[[3,5],\r\n [2,9 4]]", "Line 2, column 7: a comma is missing"),
        ("[1,5 2,5]", "column 6: .* write a decimal with a point"),
        ("[[1,000, 2,500],[3,9]]", "column 5: '1,000' may be one number or two"),
        ("[12 050 7]", "'12 050' may be one number or two"),
        ("[[3,5),2]", "column 6: the last bracket opened was"),
        ("[[3,5],[2,9]", "column 13: a . is missing, here or earlier"),
        ("[[3,5,[2,9]]", "column 7: a . is missing, perhaps before this"),
        ("[[[1,2],[3,4],[[5,6],[7,8]]]", "column 15: a . is missing, perhaps before this"),
        ("[3,5],[2,9]]", "column 12: this . closes nothing. A bracket was not opened earlier"),
        ("[3],[5]", "column 5: the tree has ended"),
        ("[3,[]]", "column 5: these brackets are empty"),
        ("[3,nan]", "column 4: 'nan' is not a number"),
        ("[true]", "column 2: 'true' is not a number"),
        ("Homework\n[3]", "Remove any text before"),
        ("[1e999]", "too large for a float"),
        ("[1e-999]", "too small for a float"),
        pytest.param("[" + "9" * 5000 + "]", "at most 1,000 digits", id="long"),
        pytest.param("[" * 100_000, "column 501: a tree may be at most 500 levels deep", id="deep"),
        (" ", "empty"),
    ],
)
def test_a_mistake_in_a_typed_tree_is_pointed_to(text, message):
    with pytest.raises(InputError, match=message):
        read_tree(text)


def test_the_caret_stands_under_the_mistake():
    with pytest.raises(InputError) as raised:
        read_tree("[" + "1," * 100 + "x," + "2," * 100 + "]")
    _, shown, caret = str(raised.value).splitlines()
    assert shown[caret.index("^")] == "x"
    assert len(shown) < 80


def test_nested_lists_are_checked_and_limited():
    endless = [1]
    endless.append(endless)
    for nested, message in [
        ([[1, 2], [3, True]], r"tree\[1\]\[1\] is True"),
        ([1, []], r"tree\[1\] is \[\]"),
        ([float("nan")], "is nan"),
        (endless, "500 levels"),
        ([[0] * 2000] * 2000, "1,000,000 nodes"),
    ]:
        with pytest.raises(InputError, match=message):
            tree(nested)
    assert solve(tree("[" * 500 + "1" + "]" * 500), engine="python").verdict == (1, 500)


def test_a_finished_node_is_seen_by_max_unless_it_names_a_player():
    for node, player, value in ({"value": 2**80 + 1}, "MAX", 2**80 + 1), ({"value": 3, "player": "MIN"}, "MIN", -3):
        game = graph(json.dumps({"root": "a", "nodes": {"a": node}}))
        assert (game.notation.player(game.initial), game.outcome(game.initial)) == (player, value)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"go": "end"', '"go": "ned"', "Line 4, column 59: there is no node 'ned'"),
        ('"go": "end"', '"wait": "end"', "Line 4, column 59: the key 'wait' is given twice"),
        ('"go": "end"', '"go": 3', "Line 4, column 59: this must be the name of a node"),
        ('"go"', '""', "Line 4, column 59: '' cannot be a name"),
        ('"end": {', '"début": {', "Line 5, column 5: the key 'début' is given twice"),
        ('"root": "début"', '"root": "x"', "Line 2, column 3: there is no node 'x'"),
        ('"root"', '"start"', 'Line 1, column 1: a graph needs a "root"'),
        ('"min"', '"white"', "Line 4, column 15: the player must be"),
        ('"player": "min", ', "", "Line 4, column 5: this node does not say who moves"),
        ('"player"', '"value": 0, "player"', 'Line 4, column 15: a node with "moves" cannot'),
        ('"value": -2', '"moves": {}', "Line 5, column 13: there are no moves"),
        ('"value"', '"score"', "Line 5, column 5: this node has neither"),
        ("-2", "NaN", "Line 5, column 13: a value must be a number, not nan"),
        ("-2", "true", "Line 5, column 13: a value must be a number, not True"),
        ("-2", "1e999", "Line 5, column 13: 1e999 is too large"),
        ("-2", "-2,", "Line 5, column 25: this is not JSON"),
        pytest.param("-2", "[" * 100_000, "Line 5, column 119: brackets may be nested at most 100", id="deep"),
    ],
)
def test_a_mistake_in_a_graph_is_pointed_to(old, new, message):
    with pytest.raises(InputError, match=message):
        graph(GRAPH.replace(old, new))


def test_a_mistake_in_a_mapping_is_shown_by_its_keys():
    with pytest.raises(InputError, match=r"graph\['nodes'\]\['début'\]\['moves'\]\['go'\]: there is no node"):
        graph(json.loads(GRAPH.replace('"go": "end"', '"go": "ned"')))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
@pytest.mark.parametrize(
    ("text", "verdict"), [(GRAPH, (2, 1)), ("[[3,5],\n[\u22122,9]]\n", (3, 2))], ids=["graph", "tree"]
)
def test_files_as_people_save_them(tmp_path, text, verdict, encoding):
    (tmp_path / "game.json").write_text("\n" + text, encoding, newline="\r\n")
    assert solve(load_game(str(tmp_path / "game.json")), engine="python").verdict == verdict


def test_a_file_that_cannot_be_used_is_named(tmp_path):
    path = tmp_path / "game.json"
    with pytest.raises(InputError, match="There is no file"):
        load_game(str(path))
    path.write_text(GRAPH, "cp1252")
    assert load_game(str(path)).notation.write(0) == "début"
    path.write_text("[1,\n2 x]")
    with pytest.raises(InputError, match=r"game\.json: Line 2, column 3"):
        load_game(str(path))


def test_the_command_line_takes_trees_and_graphs(cli, tmp_path):
    (tmp_path / "graph.json").write_text(GRAPH, "utf-8")
    assert json.loads(cli("solve", "graph.json", "début", "--json").stdout)["best"] == ["go"]
    answer = json.loads(cli("value", "[[3,5],[2,9]]", "1", "--json").stdout)
    assert (answer["position"], answer["value"], answer["move"]) == ("1", -2, "0")
