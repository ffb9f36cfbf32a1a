"""Mark a student's values and cuts against a trace."""

from collections.abc import Collection, Iterator, Mapping
from fractions import Fraction
from math import inf
from typing import Any

from fminimax.explain import Step, Trace
from fminimax.explain.numerals import ALPHA, BETA, MINUS, Numerals
from fminimax.game import Value
from fminimax.games._text import exact
from fminimax.games._tree_text import read_leaf

_RELATIONS = {"<=": "≤", ">=": "≥", "≤": "≤", "≥": "≥", "=": "="}


def marked(trace: Trace, values: Mapping[int, str], cuts: Collection[int]) -> list[dict[str, Any]]:
    """A mark for each value and cut that was given or was needed. A cut is named by the node below it."""
    return [*_values(trace, values), *_cuts(trace, cuts)]


def _mark(what: str, node: int, problem: str | None) -> dict[str, Any]:
    return {"what": what, "node": node, "right": problem is None, "text": problem}


def _values(trace: Trace, values: Mapping[int, str]) -> Iterator[dict[str, Any]]:
    numbers = Numerals(trace.nodes)
    for index, node in enumerate(trace.nodes):
        typed, step = values.get(index, "").strip(), trace._results.get(index)
        if not node.children or not (typed or step):
            continue
        if step is None:
            yield _mark("value", index, f"{node.name} is never reached, so it gets no value.")
        elif not typed:
            yield _mark("value", index, f"{node.name} is searched, so it needs a value.")
        else:
            yield _mark("value", index, _value_problem(trace, step, typed, numbers))


def _value_problem(trace: Trace, step: Step, typed: str, numbers: Mapping[Value, str]) -> str | None:
    """A value is right if it is what the node returns. A sign of ≤ or ≥ is optional, but must be true."""
    assert step.value is not None
    node = trace.nodes[step.node]
    sign = next((sign for sign in _RELATIONS if typed.startswith(sign)), "")
    numeral = typed.removeprefix(sign).strip()
    if numeral.replace("-", MINUS) != numbers[step.value]:
        try:
            value = read_leaf(numeral)
        except ValueError:
            value = None
        if value is None:
            return f"At {node.name}, write a number, such as 3, -2.5, 7/3, inf or <=4."
        if not _agrees(numeral, value, step.value):
            if node.chance:
                return f"{node.name} does not return {numeral}. Add up each child's value times its probability."
            extreme = "highest" if node.player == "MAX" else "lowest"
            among = "that its children return" + " before the cut" * _was_cut(trace, step.node)
            return f"{node.name} does not return {numeral}. {node.player} takes the {extreme} value {among}."
    if sign and step.relation not in ("=", _RELATIONS[sign]):
        side = "an upper" if step.relation == "≤" else "a lower"
        return f"{node.name} has the right number, but with leaves unread it is {side} bound."
    return None


def _agrees(numeral: str, typed: Value, true: Value) -> bool:
    """Whether a typed number is the true one. A fraction that no decimal spells may be rounded to 2 places or more."""
    if {typed, true} & {inf, -inf}:
        return typed == true
    places, wanted = len(numeral.partition(".")[2]), Fraction(exact(true))
    is_endless = 10**20 % wanted.denominator != 0
    return bool(exact(typed) == (round(wanted, places) if is_endless and places >= 2 else wanted))


def _was_cut(trace: Trace, index: int) -> bool:
    return any(child not in trace._results for child in trace.nodes[index].children)


def _cuts(trace: Trace, cuts: Collection[int]) -> Iterator[dict[str, Any]]:
    """To cut every branch below a pruned node counts as cutting the node."""
    numbers = Numerals(trace.nodes)
    sign, short = (">", "is not greater than") if trace.strict else ("≥", "is less than")
    covered = [index in cuts for index in range(len(trace.nodes))]
    for index, node in reversed(list(enumerate(trace.nodes))):
        covered[index] |= bool(node.children) and all(covered[child] for child in node.children)
    reached: dict[int, Step | None] = {}  # for each node that is searched, the step just before
    for before, step in zip((None, *trace.steps), trace.steps, strict=False):
        reached.setdefault(step.node, before)
        for child in step.skipped:
            if not covered[child]:
                window = f"{ALPHA} = {numbers[step.alpha or 0]} {sign} {BETA} = {numbers[step.beta or 0]}"
                why = f"by then {window} at {trace.nodes[step.node].name}"
                yield _mark("cut", child, f"The branch to {trace.nodes[child].name} should be cut: {why}.")
    for index in sorted(cuts):
        problem = None
        if last := reached.get(index):
            why = "every child of a chance node counts" if trace.pruning else "plain minimax prunes nothing"
            if last.alpha is not None and last.beta is not None:
                why = f"at that moment {ALPHA} = {numbers[last.alpha]} {short} {BETA} = {numbers[last.beta]}"
            problem = f"The branch to {trace.nodes[index].name} is searched: {why}."
        yield _mark("cut", index, problem)
