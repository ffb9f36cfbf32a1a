"""A trace as lines of text."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate
from typing import Literal

from fminimax.explain.narration import Step
from fminimax.explain.nodes import Node
from fminimax.explain.numerals import ALPHA, BETA, Numerals
from fminimax.game import Value

_MOST_LINES = 1000


def value_text(step: Step, numbers: Mapping[Value, str]) -> str:
    """A node's value after a step, marked if it is only a bound."""
    return "" if step.value is None else step.relation.strip("=") + numbers[step.value]


def branch_labels(nodes: Sequence[Node], numbers: Numerals) -> list[str]:
    """What is written on the branch above each node: the move's name, and its probability."""
    labels = [node.label for node in nodes]
    for index, node in enumerate(nodes):
        for child, share in zip(node.children, numbers.probabilities(index), strict=True) if node.chance else ():
            labels[child] = f"{labels[child]} ({share})" if labels[child] else share
    return labels


def lines(
    nodes: Sequence[Node], steps: Sequence[Step], best_nodes: Sequence[int]
) -> Iterator[tuple[str, Literal["best", "pruned", "searched"]]]:
    """The tree, a node to a line. Of a large tree, only as many levels as fit."""
    numbers, best, results = Numerals(nodes), set(best_nodes), {step.node: step for step in steps}
    labels = branch_labels(nodes, numbers)
    cuts = {step.node for step in steps if step.kind == "cut"}
    sizes = list(accumulate(Counter(node.depth for node in nodes).values()))
    deepest = max(1, sum(size <= _MOST_LINES for size in sizes) - 1)
    pending = [(0, "", "")]
    while pending:
        index, branch, indent = pending.pop()
        node, step = nodes[index], results.get(index)
        words = [f"{labels[index]}: {node.name}" if labels[index] else node.name]
        if node.leaf is not None:
            words.append(f"= {numbers[node.leaf]}" + " (estimate)" * node.estimated)
        else:
            words.append("CHANCE" if node.chance else node.player)
            if step and step.value is not None:
                words.append(f"{step.relation} {numbers[step.value]}")
            if step and step.alpha is not None and step.beta is not None:
                words.append(f" [{ALPHA} = {numbers[step.alpha]}, {BETA} = {numbers[step.beta]}]")
            if step and node.chance:
                words.append(f" [{numbers.weighted_sum(index)}]")
        words += [" cut"] * (index in cuts) + [" pruned"] * (step is None) + [" *"] * (index in best)
        yield branch + " ".join(words), "best" if index in best else "searched" if step else "pruned"
        for child in reversed(node.children if node.depth < deepest else ()):
            last = child == node.children[-1]
            pending.append((child, indent + ("└─ " if last else "├─ "), indent + ("   " if last else "│  ")))
    if deepest < len(sizes) - 1:
        yield f"({sizes[-1] - sizes[deepest]:,} nodes below depth {deepest} are not shown.)", "searched"
