"""The record of one explained search."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

from fminimax.core.naming import shortened
from fminimax.core.phrases import counted, json_number
from fminimax.explain import outline
from fminimax.explain.best_case import fewest_leaves, fewest_leaves_if_strict
from fminimax.explain.drawing import Drawing
from fminimax.explain.narration import Order, Step
from fminimax.explain.nodes import Node, ancestors
from fminimax.explain.numerals import Numerals
from fminimax.game import Value

_MOST_IN_A_NOTEBOOK = 5_000  # nodes


@dataclass(frozen=True, kw_only=True, repr=False)
class Trace:
    """A tree, and every step of its search. Values are MAX's, as in textbooks. `print` it for a terminal.

    nodes:          every `Node`, pruned or not, level by level from the root at index 0.
    steps:          every `Step` of the search, in order.
    best_nodes:     the indexes of the nodes on the best line, from the root to a leaf or a chance node.
    pruning, order: the options that `explain` was given.
    strict:         whether it was told not to cut at a tie.

    >>> from fminimax.explain import explain
    >>> trace = explain("[[3,5],[2,9]]")
    >>> trace.leaves, len(trace.read), trace.best_case
    (4, 3, 3)
    >>> [step.kind for step in trace.steps if trace.nodes[step.node].name == "C"]
    ['visit', 'backup', 'beta', 'cut', 'return']
    """

    nodes: tuple[Node, ...]
    steps: tuple[Step, ...]
    best_nodes: tuple[int, ...]
    pruning: bool
    order: Order
    strict: bool = False

    @property
    def value(self) -> Value:
        """The root's value for MAX."""
        value = self.steps[-1].value
        assert value is not None
        return value

    @property
    def line(self) -> tuple[Any, ...]:
        """The moves of the best line. Of equal moves, it takes the first one searched."""
        return tuple(self.nodes[index].move for index in self.best_nodes[1:])

    @property
    def move(self) -> Any:
        """The best move at the root, or None at a leaf or a chance node. In a typed tree it is a child's index."""
        return next(iter(self.line), None)

    @cached_property
    def read(self) -> tuple[tuple[int, ...], ...]:
        """The path of each leaf that was read, in the order of reading."""
        return tuple(self.path(step.node) for step in self.steps if step.kind == "read")

    @cached_property
    def pruned(self) -> tuple[tuple[int, ...], ...]:
        """The path of each leaf that was not read, from left to right."""
        unread = (index for index, node in enumerate(self.nodes) if not node.children and index not in self._results)
        return tuple(sorted(map(self.path, unread)))

    @cached_property
    def leaves(self) -> int:
        """The leaves in the tree. Plain minimax reads them all."""
        return sum(not node.children for node in self.nodes)

    @cached_property
    def best_case(self) -> int:
        """The fewest leaves that alpha-beta could read, under any order of the moves."""
        return (fewest_leaves_if_strict if self.strict else fewest_leaves)(self.nodes)

    def path(self, index: int) -> tuple[int, ...]:
        """The child to take at each level, counted from 0, to reach a node.

        >>> from fminimax.explain import explain
        >>> explain("[[3,5],[2,9]]").path(5)
        (1, 0)
        """
        line = ancestors(self.nodes, index)[::-1]
        return tuple(self.nodes[above].children.index(below) for above, below in pairwise(line))

    def svg(self) -> str:
        """The finished search as a standalone picture.

        >>> from fminimax.explain import explain
        >>> explain("[[3,5],[2,9]]").svg()[:39]
        '<svg xmlns="http://www.w3.org/2000/svg"'
        """
        return Drawing(self.nodes, self.pruning, self.steps, self.best_nodes).svg(self._summary())

    def as_json(self) -> dict[str, Any]:
        """The trace in types that `json.dumps` takes. An infinity or a fraction becomes text, and so does a move.

        >>> from fminimax.explain import explain
        >>> record = explain("[[3,5],[2,9]]").as_json()
        >>> record["value"], record["move"], record["pruned"]
        (3, '0', [[1, 1]])
        """
        line = [self.nodes[index].label or str(self.nodes[index].move) for index in self.best_nodes[1:]]
        return {
            "value": json_number(self.value),
            "move": next(iter(line), None),
            "line": line,
            "read": list(map(list, self.read)),
            "pruned": list(map(list, self.pruned)),
            "leaves": self.leaves,
            "best_case": self.best_case,
            "algorithm": "alpha-beta" if self.pruning else "minimax",
            "root": self.nodes[0].player,
            "order": self.order,
            "strict": self.strict,
            "nodes": [
                {
                    **{key: getattr(node, key) for key in ("name", "player", "parent", "label", "estimated", "chance")},
                    **{key: _number(getattr(node, key)) for key in ("leaf", "probability")},
                }
                for node in self.nodes
            ],
            "steps": [
                {
                    **{key: getattr(step, key) for key in ("kind", "node", "relation", "child", "text")},
                    **{key: _number(getattr(step, key)) for key in ("value", "alpha", "beta")},
                    "skipped": list(step.skipped),
                }
                for step in self.steps
            ],
        }

    def __str__(self) -> str:
        lines = [text for text, _ in outline.lines(self.nodes, self.steps, self.best_nodes)]
        return "\n".join([*lines, "", *self._summary()])

    def __repr__(self) -> str:
        read = sum(step.kind == "read" for step in self.steps)
        return f"<Trace worth {self.value}: {read:,} of {counted(self.leaves, 'leaf', 'leaves')} read>"

    def _repr_svg_(self) -> str | None:
        return self.svg() if len(self.nodes) <= _MOST_IN_A_NOTEBOOK else None

    def _summary(self) -> list[str]:
        """The result, and the work that it took."""
        line = [self.nodes[index] for index in self.best_nodes]
        names = [node.label or node.name for node in line[bool(line[-1].label) :]]
        result = f"The value for MAX is {Numerals(self.nodes)[self.value]}"
        estimated = any(node.estimated for node in (self.nodes if line[-1].chance else line))
        result += ", by an estimate at the depth limit." if estimated else "."
        if len(line) > 1:
            arrowed = shortened([word for name in names for word in ("→", name)][1:], 42)
            result += f" Best line: {arrowed}{', where chance moves' * line[-1].chance}."
        leaves = counted(self.leaves, "leaf", "leaves")
        if not self.pruning:
            return [result, f"Plain minimax read all {leaves}. Alpha-beta reads {self.best_case:,} in the best case."]
        read = sum(step.kind == "read" for step in self.steps)
        others = f"Plain minimax reads {self.leaves:,}; the best case is {self.best_case:,}."
        return [result, f"Alpha-beta read {read:,} of {leaves}. {others}"]

    @cached_property
    def _results(self) -> dict[int, Step]:
        """The last step at each node that the search reached, by the node's index."""
        return {step.node: step for step in self.steps}


def _number(value: Value | None) -> int | float | str | None:
    return None if value is None else json_number(value)
