"""Traces of alpha-beta, compared step by step with the textbook algorithm, and their text and pictures."""

import dataclasses
from fractions import Fraction
from itertools import permutations, product
from math import inf
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import oracle
from support.graphs import REALS, graph_game, graphs
from support.trees import RUSSELL_NORVIG, trees

from fminimax import Game, InputError, LimitError, Notation, RuleError, solve
from fminimax.explain import explain
from fminimax.games import connect_four, dots_and_boxes, kalah, tic_tac_toe, tree
from fminimax.solution.html import solution_html

SVG = "{http://www.w3.org/2000/svg}"
MARKUP = '<script>alert("&")</script>'


def true_value(node, maximizing):
    if not isinstance(node, list):
        return node
    return (max if maximizing else min)(true_value(child, not maximizing) for child in node)


def textbook(node, maximizing, log, order="left", pruning=True, strict=False, path=(), alpha=-inf, beta=inf):
    """Alpha-beta with a MAX and a MIN case. It logs (kind, path, value, alpha, beta) as it goes."""
    if not isinstance(node, list):
        log.append(("read", path, node, alpha, beta))
        return node
    log.append(("visit", path, None, alpha, beta))
    places = list(range(len(node)))[:: -1 if order == "right" else 1]
    if order == "best":
        places.sort(key=lambda place: true_value(node[place], not maximizing), reverse=maximizing)
    value = -inf if maximizing else inf
    for place in places:
        found = textbook(node[place], not maximizing, log, order, pruning, strict, (*path, place), alpha, beta)
        value = max(value, found) if maximizing else min(value, found)
        log.append(("backup", path, value, alpha, beta))
        if pruning and maximizing and value > alpha:
            alpha = value
            log.append(("alpha", path, value, alpha, beta))
        if pruning and not maximizing and value < beta:
            beta = value
            log.append(("beta", path, value, alpha, beta))
        if (alpha > beta if strict else alpha >= beta) and place != places[-1]:
            log.append(("cut", path, value, alpha, beta))
            break
    log.append(("return", path, value, alpha, beta))
    return value


def leaf_paths(node, path=()):
    if not isinstance(node, list):
        return [path]
    return [found for place, child in enumerate(node) for found in leaf_paths(child, (*path, place))]


def subtree(node, path):
    return subtree(node[path[0]], path[1:]) if path else node


@pytest.mark.parametrize(
    ("text", "value", "move", "pruned"),
    [
        ("[[3,5],[2,9]]", 3, 0, [(1, 1)]),
        (RUSSELL_NORVIG, 3, 0, [(1, 1), (1, 2)]),
        ("[[5,[5,9]],4]", 5, 0, [(0, 1, 1)]),
        ("[1000,[[1001]]]", 1001, 1, []),
        ("((\N{MINUS SIGN}2.5, inf,), (-inf, 7),)", -2.5, 0, [(1, 1)]),
        ("[inf, 1]", inf, 0, [(1,)]),
        ("7", 7, None, []),
    ],
)
def test_published_and_typed_trees(text, value, move, pruned):
    trace = explain(text)
    assert (trace.value, trace.move, list(trace.pruned)) == (value, move, pruned)


@pytest.mark.parametrize(("size", "leaves"), [(3, 11), (5, 149)])
def test_best_first_meets_knuth_and_moore(size, leaves):
    def uniform(depth, number):
        return [uniform(depth - 1, number * size + child) for child in range(size)] if depth else number * 7919 % 101

    trace = explain(uniform(size, 0), order="best")
    assert (len(trace.read), trace.best_case, trace.leaves) == (leaves, leaves, size**size)


@settings(max_examples=250)
@given(
    trees(30), st.sampled_from(["max", "min"]), st.sampled_from(["left", "right", "best"]), st.booleans(), st.booleans()
)
def test_every_step_is_the_textbooks(nested, root, order, pruning, strict):
    log = []
    value = textbook(nested, root == "max", log, order, pruning, strict)
    trace = explain(nested, root=root, order=order, pruning=pruning, strict=strict)
    steps = [(step.kind, trace.path(step.node), step.value, step.alpha, step.beta) for step in trace.steps]
    assert steps == [entry if pruning else (*entry[:3], None, None) for entry in log]
    assert list(trace.read) == [path for kind, path, *_ in log if kind == "read"]
    assert sorted(trace.read + trace.pruned) == leaf_paths(nested)
    assert trace.value == value == true_value(nested, root == "max")
    for index in trace.best_nodes:
        assert true_value(subtree(nested, trace.path(index)), trace.nodes[index].player == "MAX") == value
    for step in trace.steps:
        true = true_value(subtree(nested, trace.path(step.node)), trace.nodes[step.node].player == "MAX")
        assert step.relation or step.kind != "return"
        if step.relation:
            assert {"=": true == step.value, "≤": true <= step.value, "≥": true >= step.value}[step.relation]


def test_a_tie_cuts_unless_the_search_is_strict():
    assert explain("[[6],[6,2]]").pruned == ((1, 1),)
    trace = explain("[[6],[6,2,1]]", strict=True)
    assert (trace.value, trace.pruned, trace.as_json()["strict"]) == (6, ((1, 2),), True)
    assert any("= 6 > β = 2" in step.text for step in trace.steps)


@settings(max_examples=200)
@given(trees(7, widest=3), st.booleans(), st.booleans())
def test_the_best_case_is_the_least_over_every_order(nested, maximizing, strict):
    def orders(node):
        if not isinstance(node, list):
            return [node]
        return [list(order) for children in product(*map(orders, node)) for order in permutations(children)]

    def read(node):
        textbook(node, maximizing, log := [], strict=strict)
        return sum(kind == "read" for kind, *_ in log)

    assert explain(nested, root="max" if maximizing else "min", strict=strict).best_case == min(
        map(read, orders(nested))
    )


@given(graphs(cycles=True, values=REALS, rewards=REALS, most_nodes=6), st.integers(0, 4))
def test_extra_turns_and_rewards(graph, depth):
    game = graph_game(*graph, rewarded=True, heuristic=lambda node: node / 10)
    value = oracle.minimax(game, 0, depth)
    assert explain(game, depth=depth).value == value
    assert explain(game, depth=depth, root="min", order="right").value == -value


@pytest.mark.parametrize("game", [tic_tac_toe(), connect_four(4, 4), kalah(3, 3), dots_and_boxes(1, 2)])
def test_games_to_a_depth(game):
    trace = explain(game, depth=4)
    assert trace.value == oracle.minimax(game, game.initial, 4)
    assert len(trace.read) < trace.leaves == len(explain(game, depth=4, pruning=False).read)
    state = game.initial
    for move in trace.line:
        state = game.play(state, move)
    assert state == trace.nodes[trace.best_nodes[-1]].state


def test_a_position_in_a_tree_keeps_its_player():
    game = tree("[[3,5],[2,9]]")
    trace = explain(game, game.notation.read("1"))
    assert (trace.nodes[0].player, trace.value) == ("MIN", 2)


def test_a_cut_names_the_ancestor_that_causes_it():
    (cut,) = (step.text for step in explain("[4,[[[3,9],8],7]]").steps if step.kind == "cut")
    assert "Cut at D" in cut and "sure of 4 at A" in cut and "at most 3" in cut and "prune D2" in cut


def test_numbers_are_rounded_only_while_they_differ():
    assert "= 0.333 " in str(explain([1 / 3, 0]))
    text = str(explain([0.1 + 0.2, 0.3, Fraction(1, 3), 10**40, 10**40 + 1]))
    assert len({line.split(" = ")[1].split()[0] for line in text.splitlines()[1:6]}) == 5


def test_a_trace_is_immutable():
    trace = explain(RUSSELL_NORVIG)
    for record, field in (trace, "steps"), (trace.steps[0], "text"), (trace.nodes[0], "leaf"):
        with pytest.raises(dataclasses.FrozenInstanceError):
            setattr(record, field, None)


def test_limits():
    deepest = explain("[" * 500 + "1" + "]" * 500)
    assert deepest.read == ((0,) * 500,) and ElementTree.fromstring(deepest.svg()) is not None and str(deepest)
    with pytest.raises(LimitError, match=r"more than 1,000 nodes.*depth of 3 or less"):
        explain(connect_four(), limit=1000)
    endless = Game(initial=0, moves=lambda state: [1], play=lambda state, move: state, outcome=lambda state: None)
    with pytest.raises(LimitError, match="past 500 plies"):
        explain(endless)
    assert "below depth 3 are not shown" in str(explain(connect_four(), depth=4))


@pytest.mark.parametrize("options", [{"depth": -1}, {"depth": 1.5}, {"root": "x"}, {"order": "up"}, {"limit": 0}])
def test_bad_options(options):
    with pytest.raises(InputError, match=next(iter(options))):
        explain("[1]", **options)


def test_a_broken_rule_is_located():
    game = Game(initial=0, moves=lambda n: [1, 2] if n < 2 else [], play=int.__add__, outcome=lambda n: None)
    with pytest.raises(RuleError, match="reached by: 2"):
        explain(game, depth=3)


def drawn_nodes(trace):
    groups = ElementTree.fromstring(trace.svg()).iter(f"{SVG}g")
    return [group for group in groups if group.get("class", "").startswith("node")]


@settings(max_examples=40)
@given(trees(20))
def test_the_picture_shows_the_trace(nested):
    trace = explain(nested)
    spans = {}
    for index, (node, group) in enumerate(zip(trace.nodes, drawn_nodes(trace), strict=True)):
        assert group[0].tag == SVG + ("rect" if node.player == "MAX" else "circle")
        assert ("pruned" in group.get("class")) == (index not in trace._results)
        assert ("best" in group.get("class")) == (index in trace.best_nodes)
        x, y = map(float, group.get("transform")[10:-1].split())
        assert x - spans.get(y, -inf) > 42
        spans[y] = x
    layers = [text.text for text in ElementTree.fromstring(trace._repr_svg_()) if text.get("class") == "layer"]
    assert layers == [("MAX", "MIN")[depth % 2] for depth in range(len(spans))]


def test_a_games_text_stays_text():
    notation = Notation(move=lambda *_: "<b>\0&", draw=lambda state: MARKUP, player=lambda state: MARKUP)
    game = dataclasses.replace(tree([1]), notation=notation)
    assert "<b>\ufffd&" in [text.text for text in ElementTree.fromstring(explain(game).svg()).iter(f"{SVG}text")]
    solution = solve(game)
    page = solution_html(game, 0, solution.verdict, solution.options(), len(solution))
    assert "<script" not in page and "<b>" not in page and page.count("&lt;script&gt;") == 2
    assert "a win in 1 ply" in page and "2 positions" in page


def test_numpys_floats_are_explained_as_plain_ones():
    trace = explain([[np.float32(0.5), np.float32(2)], [np.float32(0.25), np.float32(9)]])
    assert (trace.value, type(trace.value), trace.pruned) == (0.5, float, ((1, 1),))


@pytest.mark.parametrize("root", ["min", "MIN"])
def test_a_player_is_read_in_either_case_and_written_in_capitals(root):
    record = explain("[[3,5],[2,9]]", root=root).as_json()
    assert (record["value"], record["root"], record["nodes"][0]["player"]) == (5, "MIN", "MIN")
