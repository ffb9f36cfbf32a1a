"""A trace as lines of text."""

from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import accumulate
from typing import TYPE_CHECKING, Literal

from fminimax.core.naming import shortened
from fminimax.core.phrases import counted
from fminimax.explain.narration import Step
from fminimax.explain.numerals import ALPHA, BETA, numerals
from fminimax.game import Value

if TYPE_CHECKING:
    from fminimax.explain.trace import Trace

_MOST_LINES = 1000


def shown(trace: "Trace") -> dict[Value, str]:
    """The text of every number that the trace holds."""
    return numerals(node.leaf for node in trace.nodes if node.leaf is not None)


def value_text(step: Step, numbers: Mapping[Value, str]) -> str:
    """A node's value after a step, marked if it is only a bound."""
    return "" if step.value is None else step.relation.strip("=") + numbers[step.value]


def lines(trace: "Trace") -> Iterator[tuple[str, Literal["best", "pruned", "searched"]]]:
    """The tree, a node to a line. Of a large tree, only as many levels as fit."""
    numbers, best, results = shown(trace), set(trace.best_nodes), trace._results
    cuts = {step.node for step in trace.steps if step.kind == "cut"}
    sizes = list(accumulate(Counter(node.depth for node in trace.nodes).values()))
    deepest = max(1, sum(size <= _MOST_LINES for size in sizes) - 1)
    pending = [(0, "", "")]
    while pending:
        index, branch, indent = pending.pop()
        node, step = trace.nodes[index], results.get(index)
        words = [f"{node.label}: {node.name}" if node.label else node.name]
        if node.leaf is not None:
            words.append(f"= {numbers[node.leaf]}" + " (estimate)" * node.estimated)
        else:
            words.append(node.player)
            if step and step.value is not None:
                words.append(f"{step.relation} {numbers[step.value]}")
            if step and step.alpha is not None and step.beta is not None:
                words.append(f" [{ALPHA} = {numbers[step.alpha]}, {BETA} = {numbers[step.beta]}]")
        words += [" cut"] * (index in cuts) + [" pruned"] * (step is None) + [" *"] * (index in best)
        yield branch + " ".join(words), "best" if index in best else "searched" if step else "pruned"
        for child in reversed(node.children if node.depth < deepest else ()):
            last = child == node.children[-1]
            pending.append((child, indent + ("└─ " if last else "├─ "), indent + ("   " if last else "│  ")))
    if deepest < len(sizes) - 1:
        yield f"({sizes[-1] - sizes[deepest]:,} nodes below depth {deepest} are not shown.)", "searched"


def summary(trace: "Trace") -> list[str]:
    """The result, and the work that it took."""
    line = [trace.nodes[index] for index in trace.best_nodes]
    names = [node.label for node in line[1:]] if line[-1].label else [node.name for node in line]
    result = f"The value for MAX is {shown(trace)[trace.value]}"
    result += ", by an estimate at the depth limit." if line[-1].estimated else "."
    if len(line) > 1:
        result += f" Best line: {shortened(' → '.join(names).split(' '), 42)}."
    leaves = counted(trace.leaves, "leaf", "leaves")
    if not trace.pruning:
        return [result, f"Plain minimax read all {leaves}. Alpha-beta reads {trace.best_case:,} in the best case."]
    read = sum(step.kind == "read" for step in trace.steps)
    others = f"Plain minimax reads {trace.leaves:,}; the best case is {trace.best_case:,}."
    return [result, f"Alpha-beta read {read:,} of {leaves}. {others}"]
