"""Chance nodes in typed trees and graphs, against expectiminimax as a textbook defines it."""

import json
import pickle
from dataclasses import replace
from fractions import Fraction
from itertools import permutations, product
from math import inf
from typing import NamedTuple
from xml.etree import ElementTree

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from fminimax import InputError, LimitError, RuleError, search, solve
from fminimax.explain import explain
from fminimax.games import graph, pig, tree
from fminimax.web import practice

SVG = "{http://www.w3.org/2000/svg}"
TIMES, MINUS = "\N{MULTIPLICATION SIGN}", "\N{MINUS SIGN}"
SPLITS = [("1",), ("1/2", "50%"), ("0.1", ".9"), ("1/3", "2/3"), ("12.5%", "3/8", "0.5"), ("1/6", "1/3", "1/2")]


class Roll(NamedTuple):
    """A chance node. Any other inner node is a list, and a leaf is its text."""

    odds: tuple
    children: list


def trees(most_leaves):
    def inner(nodes):
        rolls = (st.builds(Roll, st.just(odds), st.tuples(*[nodes] * len(odds))) for odds in SPLITS)
        return st.lists(nodes, min_size=1, max_size=3) | st.sampled_from(list(rolls)).flatmap(lambda roll: roll)

    leaves = st.sampled_from(["-2", "-1", "0", "1", "2", "3", "0.1", "-2.5", "1/3"])
    return st.recursive(leaves, inner, max_leaves=most_leaves).map(lambda node: [node, Roll(("1",), ["0.3"])])


def typed(node):
    if isinstance(node, Roll):
        return "[" + ", ".join(f"{share}: {typed(child)}" for share, child in zip(*node, strict=True)) + "]"
    return node if isinstance(node, str) else "[" + ", ".join(map(typed, node)) + "]"


def number(text):
    return Fraction(text[:-1]) / 100 if text.endswith("%") else Fraction(text)


def expectiminimax(node, maximizing, values, path=()):
    """Fills `values` with each path's value for MAX, and who moves there."""
    if isinstance(node, str):
        value = number(node)
    elif isinstance(node, Roll):
        below = [expectiminimax(child, maximizing, values, (*path, n)) for n, child in enumerate(node.children)]
        value = sum(number(share) * each for share, each in zip(node.odds, below, strict=True))
    else:
        below = [expectiminimax(child, not maximizing, values, (*path, n)) for n, child in enumerate(node)]
        value = max(below) if maximizing else min(below)
    values[path] = value, "MAX" if maximizing else "MIN", isinstance(node, Roll)
    return value


def alpha_beta(node, maximizing, read, strict=False, path=(), alpha=-inf, beta=inf):
    if isinstance(node, str):
        read.append(path)
        return number(node)
    if isinstance(node, Roll):
        pairs = enumerate(zip(*node, strict=True))
        return sum(
            number(share) * alpha_beta(child, maximizing, read, strict, (*path, n)) for n, (share, child) in pairs
        )
    found = []
    for n, child in enumerate(node):
        found.append(alpha_beta(child, not maximizing, read, strict, (*path, n), alpha, beta))
        alpha, beta = (max(alpha, found[-1]), beta) if maximizing else (alpha, min(beta, found[-1]))
        if alpha > beta or (alpha == beta and not strict):
            break
    return max(found) if maximizing else min(found)


@settings(max_examples=120)
@given(trees(16), st.sampled_from(["MAX", "MIN"]), st.sampled_from(["left", "right", "best"]), st.booleans())
@example(["5", [Roll(("1/2", "1/2"), [["1", ["2", "9"]], "3"]), Roll(("1",), ["8"])]], "MAX", "left", True)
def test_every_node_has_its_expectiminimax_value(nested, root, order, pruning):
    expectiminimax(nested, root == "MAX", values := {})
    trace = explain(typed(nested), root=root, order=order, pruning=pruning)
    assert {trace.path(index): (node.player, node.chance) for index, node in enumerate(trace.nodes)} == {
        path: found[1:] for path, found in values.items()
    }
    for step in trace.steps:
        true = values[trace.path(step.node)][0]
        if step.kind == "return" and (trace.nodes[step.node].chance or not pruning or not step.node):
            assert step.relation == "="
        if step.relation:
            assert {"=": true == step.value, "≤": true <= step.value, "≥": true >= step.value}[step.relation]
    if pruning and order == "left":
        alpha_beta(nested, root == "MAX", read := [])
        assert list(trace.read) == read


def as_graph(node, maximizing, nodes, name="n"):
    if isinstance(node, str):
        nodes[name] = {"value": number(node)}
    elif isinstance(node, Roll):
        names = [as_graph(child, maximizing, nodes, f"{name}{n}") for n, child in enumerate(node.children)]
        nodes[name] = {"chance": dict(zip(names, node.odds, strict=True))}
    else:
        names = [as_graph(child, not maximizing, nodes, f"{name}{n}") for n, child in enumerate(node)]
        nodes[name] = {"player": "max" if maximizing else "min", "moves": {each: each for each in names}}
    return name


@settings(max_examples=50)
@given(trees(12))
def test_trees_and_graphs_are_solved_exactly_at_every_node(nested):
    expectiminimax(nested, True, values := {})
    as_graph(nested, True, nodes := {})
    for game, prefix, joint in (tree(typed(nested)), "", "."), (graph({"root": "n", "nodes": nodes}), "n", ""):
        solution = solve(pickle.loads(pickle.dumps(game)), engine="python")
        for path, (value, _, _) in values.items():
            state = game.notation.read(prefix + joint.join(map(str, path)))
            assert solution[state].value == (value if game.notation.player(state) == "MAX" else -value)
        assert explain(game).value == values[()][0]


@settings(max_examples=50)
@given(trees(6), st.booleans())
def test_the_best_case_is_the_least_over_every_order(nested, strict):
    def orders(node):
        if isinstance(node, str):
            return [node]
        if isinstance(node, Roll):
            return [Roll(node.odds, children) for children in product(*map(orders, node.children))]
        return [list(order) for children in product(*map(orders, node)) for order in permutations(children)]

    def read(node):
        alpha_beta(node, True, paths := [], strict)
        return len(paths)

    assert explain(typed(nested), strict=strict).best_case == min(map(read, orders(nested)))


def test_the_weighted_sum_is_told_printed_and_drawn():
    trace = explain("[[0.9: [2, 2], 10%: [3, 3]], [1/3: [-1, 1], 2/3: [4, 4]]]")
    assert (trace.value, trace.move, trace.line) == (Fraction(7, 3), 1, (1,))
    assert f"B CHANCE = 2.1  [0.9 {TIMES} 2 + 0.1 {TIMES} 3]" in str(trace) and "2/3: G MIN = 4" in str(trace)
    assert f"C is finished, and returns 1/3 {TIMES} ({MINUS}1) + 2/3 {TIMES} 4 = 7/3." in [s.text for s in trace.steps]
    sums = [step.value for step in trace.steps if step.kind == "weigh"]
    assert sums == [Fraction(9, 5), Fraction(21, 10), Fraction(-1, 3), Fraction(7, 3)]
    drawn = next(g for g in ElementTree.fromstring(trace.svg()).iter(f"{SVG}g") if "chance" in g.get("class", ""))
    assert drawn[0].tag == f"{SVG}polygon"
    assert [part.text for part in drawn[1:]] == ["2.1", "B", f"0.9 {TIMES} 2", f"+ 0.1 {TIMES} 3"]
    nodes = json.loads(json.dumps(trace.as_json()))["nodes"]
    assert (nodes[1]["chance"], nodes[3]["probability"]) == (True, "9/10")


def test_a_game_with_dice_agrees_with_its_search():
    for depth, order in product(range(1, 6), ("left", "right")):
        trace = explain(pig(10), depth=depth, order=order)
        assert trace.value == pytest.approx(search(pig(10), depth=depth, engine="python").value)
    assert "6 (1/6): " in str(trace) and "by an estimate" in str(trace) and "0000" not in str(trace)
    with pytest.raises(RuleError, match="`heuristic` returned inf"):
        explain(replace(pig(10), heuristic=lambda state: inf), depth=2)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[1, [1/2: 3, 1/4: 5]]", "column 5: these probabilities add up to 0.75, and not to 1.$"),
        ("[.33: 1, .33: 2, .33: 3]", "add up to 0.99, and not to 1. Write a third as 1/3"),
        ("[1/2: 3, 5]", "column 10: this needs a probability too"),
        ("[-0.5: 3, 1.5: 5]", "column 2: '-0.5' is not a probability"),
        ("[50: 3, 50: 5]", "'50' is not a probability .* 25%"),
        ("[0: 3, 1: 5]", "Leave out what cannot happen"),
        ("[1/0: 3]", "'1/0' is not a probability"),
        ("[1e-999999999: 3]", "is not a probability"),
        ("[1/2: 1/2: 3]", "column 7: each child of a chance node has one probability"),
        ("1: [3]", "each child of a chance node has one probability"),
        ("[1/2: , 1/2: 3]", "column 7: a number or a bracket is missing"),
        ("[: 3]", "a name or a probability is missing"),
        ("[inf, [1: 3]]", "column 2: with chance, every value must be finite"),
    ],
)
def test_bad_probabilities_in_a_tree(text, message):
    with pytest.raises(InputError, match=f"(?m){message}"):
        tree(text)


def test_a_sum_of_very_many_digits_is_refused():
    with pytest.raises(LimitError, match="more than 1,000 digits"):
        explain("[0.00001: " * 400 + "1" + ", 0.99999: 2]" * 400)


def coin(node, tails=-1):
    return json.dumps({"root": "toss", "nodes": {"toss": node, "heads": {"value": 2}, "tails": {"value": tails}}})


def test_a_graph_may_toss_again():
    text = coin({"chance": {"toss": "25%", "heads": 0.5, "tails": "1/4"}})
    assert solve(graph(text), engine="python").verdict.value == pytest.approx(1)
    assert explain(text, depth=2).value == Fraction(15, 16)
    assert explain(coin({"chance": {"heads": 1 / 3, "tails": 2 / 3}})).value == 0


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (coin({"chance": {"heads": 0.5, "tails": 0.4}}), "column 37: these probabilities add up to 0.9"),
        (coin({"chance": {"heads": True}}), "column 48: True is not a probability"),
        (coin({"chance": {"edge": 1}}), "there is no node 'edge'"),
        (coin({"chance": ["heads", "tails"]}), "must give the probability of each node"),
        (coin({"player": "chance", "moves": {"a": "heads"}}), "Write a chance node as"),
        (coin({"player": "max", "moves": {"a": "heads"}, "chance": {"a": 1}}), 'cannot have "chance" too'),
        (coin({"chance": {"heads": 1}}, tails=inf), "must be finite"),
    ],
)
def test_bad_probabilities_in_a_graph(text, message):
    with pytest.raises(InputError, match=message):
        graph(text)


@pytest.mark.parametrize(
    ("nested", "value", "is_doubted"),
    [
        ("[(0.5, 3), (0.5, 5)]", 0.5, True),
        ([7, [(3, 0.25), ([1, 2], 0.75)]], 7, True),
        ("[(.33, 1), (.33, 2), (.33, 3)]", 0.33, True),
        ("[[0.5, 0.7], [0.2, 0.9]]", 0.5, False),
        ("[[1, 3], [0, 5]]", 1, False),
    ],
)
def test_pairs_stay_nodes_but_are_pointed_out(caplog, nested, value, is_doubted):
    assert explain(nested).value == value
    assert ("[1/2: 3, 1/2: 5]" in caplog.text) == is_doubted


def test_practice_takes_fractions_and_rounded_decimals():
    trace = explain("[[1/3: 1, 2/3: 3], [1/2: 1, 1/2: 1.25]]")

    def mistakes(first, second, cuts=()):
        return [mark["text"] for mark in practice.marked(trace, {0: "7/3", 1: first, 2: second}, cuts) if mark["text"]]

    assert not mistakes("14/6", "9/8") and not mistakes("2.33", "1.125") and not mistakes("2.3333", "1.1250")
    assert len(mistakes("2.3", "1.12")) == 2 and "times its probability" in mistakes("2.34", "1.125")[0]
    assert "every child of a chance node counts" in mistakes("7/3", "9/8", {4})[0]
