"""Observe the library's alpha-beta search a tree, and tell each step in words, from MAX's view."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import inf
from operator import ge, gt
from typing import Any, Literal, TypeAlias

from fminimax.algorithms.alphabeta import AlphaBeta, Found, Observer, moves_of
from fminimax.core.naming import shortened
from fminimax.core.rules import Edge
from fminimax.core.scores import Score, Scoring
from fminimax.explain.nodes import Node, true_values
from fminimax.explain.numerals import ALPHA, BETA, Numerals
from fminimax.game import Game, Value

Order: TypeAlias = Literal["left", "right", "best"]
Kind: TypeAlias = Literal["visit", "read", "backup", "weigh", "alpha", "beta", "cut", "return"]
Relation: TypeAlias = Literal["=", "≤", "≥", ""]


@dataclass(frozen=True, kw_only=True, slots=True)
class Step:
    """One step of a `Trace`. Every number is MAX's, as it stands after the step.

    kind:           "visit" enters an inner node, and "read" a leaf. "backup" brings a child's value up, "alpha" and
                    "beta" narrow the window, "cut" prunes children, and "return" ends an inner node. At a
                    chance node, "weigh" adds a child's value to the weighted sum.
    node, text:     where it happens, as an index into the trace's `nodes`, and a sentence that describes it.
    value:          the node's best value so far, or its weighted sum so far; None on a visit.
    relation:       how the node's true value compares with `value`, or "" if the leaves read so far do not say.
    alpha, beta:    the window; None under plain minimax, and at a chance node.
    child, skipped: the node whose value a "backup" or a "weigh" brings up, and the nodes that a "cut" prunes.
    """

    kind: Kind
    node: int
    value: Value | None
    relation: Relation
    alpha: Value | None
    beta: Value | None
    text: str
    child: int | None = None
    skipped: tuple[int, ...] = ()


def narrate(
    nodes: tuple[Node, ...], pruning: bool, strict: bool, order: Order
) -> tuple[tuple[Step, ...], tuple[int, ...]]:
    """The steps of the search, and the nodes of its best line from the root on."""
    outcomes = [None if node.leaf is None else _seen_by(node, node.leaf) for node in nodes]
    ordered = _ordered_children(nodes, order)

    def chance(index: int) -> list[tuple[int, Value]] | None:
        return [(child, nodes[child].probability or 0) for child in ordered[index]] if nodes[index].chance else None

    game: Game[int, int] = Game(  # a state is a node's index, and so is the move that leads to it
        initial=0,
        moves=ordered.__getitem__,
        play=lambda index, child: child,
        outcome=outcomes.__getitem__,
        again=lambda index, child, after: nodes[index].player == nodes[child].player,
        chance=chance if any(node.chance for node in nodes) else None,
    )
    narrator = _Narrator(nodes, pruning, strict)
    searcher = AlphaBeta(game, Scoring.VALUE_ALONE, pruning=pruning, strict=strict, observer=narrator)
    found = searcher.search(0, inf, (-inf, 0), (inf, 0))
    return tuple(narrator.steps), (0, *moves_of(found.line))


def _ordered_children(nodes: tuple[Node, ...], order: Order) -> list[Sequence[int]]:
    """The children of each node, in the order in which to search them."""
    if order != "best":
        return [node.children if order == "left" else node.children[::-1] for node in nodes]
    value = true_values(nodes).__getitem__
    return [
        node.children if node.chance else sorted(node.children, key=value, reverse=node.player == "MAX")
        for node in nodes
    ]


def _seen_by(node: Node, value: Value) -> Value:
    """Turn MAX's value into that of the node's player, or back."""
    return value + 0 if node.player == "MAX" else 0 - value


@dataclass
class _Frame:
    """A node being searched. `alpha_at` and `beta_at` name the nodes that set its window."""

    index: int
    alpha: Value
    beta: Value
    alpha_at: str
    beta_at: str
    unsearched: int
    value: Value | None = None
    # Bounds on the true value of the best child searched so far, given the leaves that have been read.
    low: Value = -inf
    high: Value = inf
    odds: Sequence[str] = ()  # the probabilities at a chance node, as text


class _Narrator(Observer):
    def __init__(self, nodes: tuple[Node, ...], pruning: bool, strict: bool) -> None:
        self.nodes, self.shown, self.pruning = nodes, Numerals(nodes), pruning
        self.cuts, self.sign = (gt, ">") if strict else (ge, "≥")
        self.steps: list[Step] = []
        self.open: list[_Frame] = []
        self.closed: _Frame

    def entered(self, state: Any, edge: Edge | None, alpha: Score, beta: Score) -> None:
        node = self.nodes[state]
        low, high = sorted(_seen_by(node, bound[0]) for bound in (alpha, beta))
        inherits = self.open and node.probability is None
        setters = (self.open[-1].alpha_at, self.open[-1].beta_at) if inherits else ("", "")
        self.open.append(_Frame(state, low, high, *setters, len(node.children)))
        if not node.children:
            return
        window = f"{ALPHA} = {self.shown[low]} and {BETA} = {self.shown[high]}"
        place = f"{node.name}, where {'chance' if node.chance else node.player} moves"
        if node.chance:
            start = "Start at the root" if node.parent is None else f"Go down{_by_move(node)} to"
            unpruned = ", so none of them can be pruned" * self.pruning
            self._tell("visit", f"{start} {place}. Every child counts in its average{unpruned}.")
        elif node.parent is None:
            self._tell("visit", f"Start at the root {place}" + (f", with {window}." if self.pruning else "."))
        else:
            parent = self.nodes[node.parent]
            text = f"Go down{_by_move(node)} to {place}"
            text += " again." if node.player == parent.player and not parent.chance else "."
            fresh = f" The average needs its exact value, so it starts afresh with {window}."
            source = fresh if parent.chance else f" It takes {window} from {parent.name}."
            self._tell("visit", text + source * self.pruning)

    def returned(self, worth: Score, best: Score, alpha: Score) -> None:
        frame, child = self.open[-1], self.closed
        node, before = self.nodes[frame.index], frame.value
        offered, frame.value = _seen_by(node, worth[0]), _seen_by(node, best[0])
        choose, better, extreme = (max, "higher", "highest") if node.player == "MAX" else (min, "lower", "lowest")
        frame.low = child.low if before is None else choose(frame.low, child.low)
        frame.high = child.high if before is None else choose(frame.high, child.high)
        frame.unsearched -= 1
        text = f"{self.nodes[child.index].name} passes {self.shown[offered]} up to {node.name}. "
        if before is None:
            text += f"It is the first value there, so it is {node.player}'s {extreme} so far."
        elif frame.value != before:
            text += f"That is {better} than {self.shown[before]}, so {node.player} prefers it."
        else:
            text += f"That is no {better} than {self.shown[before]}, so {node.player} keeps {self.shown[before]}."
        self._tell("backup", text, child=child.index)
        if self.pruning:
            self._narrow(frame, _seen_by(node, alpha[0]))

    def weighed(self, worth: Score, probability: Value, total: Score) -> None:
        frame, child = self.open[-1], self.closed.index
        node = self.nodes[frame.index]
        offered, frame.value = _seen_by(node, worth[0]), _seen_by(node, total[0])
        frame.odds = frame.odds or self.shown.probabilities(frame.index)
        frame.unsearched -= 1
        term = self.shown.product(frame.odds[node.children.index(child)], offered)
        text = f"{self.nodes[child].name} passes {self.shown[offered]} up to {node.name}, which adds {term}. "
        so_far = " so far" * bool(frame.unsearched)
        self._tell("weigh", f"{text}The sum{so_far} is {self.shown[frame.value]}.", child=child)

    def cut(self, skipped: list[Any]) -> None:
        frame = self.open[-1]
        node = self.nodes[frame.index]
        alpha, beta = self.shown[frame.alpha], self.shown[frame.beta]
        if node.player == "MIN" and frame.alpha_at:
            why = f"MAX is already sure of {alpha} at {frame.alpha_at}, and would get at most {beta} here"
        elif node.player == "MAX" and frame.beta_at:
            why = f"MIN can already hold MAX to {beta} at {frame.beta_at}, and would give up at least {alpha} here"
        else:
            why = f"Nothing is better for {node.player} than {alpha if node.player == 'MAX' else beta}"
        *others, last = (self.nodes[child].name for child in skipped)
        names = f"{shortened([f'{name},' for name in others], 8).rstrip(',')} and {last}" if others else last
        text = f"Cut at {node.name}, because {ALPHA} = {alpha} {self.sign} {BETA} = {beta}. {why}. "
        self._tell("cut", f"{text}The rest cannot matter, so prune {names}.", skipped=tuple(skipped))

    def left(self, found: Found) -> None:
        frame = self.open[-1]
        node = self.nodes[frame.index]
        frame.value = _seen_by(node, found.score[0])
        value = self.shown[frame.value]
        if node.children:
            frame.low, frame.high = self._known(frame)
            self._tell("return", self._conclusion(frame, value))
        else:
            frame.low = frame.high = frame.value
            worth = "The depth limit is reached, so it is only estimated at" if node.estimated else "It is worth"
            self._tell("read", f"Read the leaf {node.name}{_by_move(node, ', after')}. {worth} {value}.")
        self.closed = self.open.pop()

    def _narrow(self, frame: _Frame, bound: Value) -> None:
        """Tell of a change in the player's own end of the window."""
        node, now = self.nodes[frame.index], self.shown[bound]
        if node.player == "MAX" and bound != frame.alpha:
            text = f"{ALPHA} at {node.name} rises from {self.shown[frame.alpha]} to {now}: "
            frame.alpha, frame.alpha_at = bound, node.name
            self._tell("alpha", f"{text}MAX can get at least {now} here.")
        elif node.player == "MIN" and bound != frame.beta:
            text = f"{BETA} at {node.name} falls from {self.shown[frame.beta]} to {now}: "
            frame.beta, frame.beta_at = bound, node.name
            self._tell("beta", f"{text}MIN can hold MAX to at most {now} here.")

    def _conclusion(self, frame: _Frame, value: str) -> str:
        node = self.nodes[frame.index]
        if node.chance:
            value = f"{self.shown.weighted_sum(frame.index)} = {value}"
        if node.parent is None:
            return f"The search is over: the root {node.name} is worth {value}."
        text = f"{node.name} is finished, and returns {value}."
        if self.pruning and self.cuts(frame.alpha, frame.beta) and not frame.unsearched and not node.chance:
            text += f" Although {ALPHA} {self.sign} {BETA}, it has no child left to prune."
        if frame.low != frame.high:
            side = "at most" if frame.value == frame.high else "at least"
            text += f" With leaves unread, that is a bound: its true value is {side} {value}."
        return text

    def _known(self, frame: _Frame) -> tuple[Value, Value]:
        """The least and the most that the node can be worth, whatever its unread leaves hold."""
        if self.nodes[frame.index].chance:
            return (-inf, inf) if frame.unsearched or frame.value is None else (frame.value, frame.value)
        if not frame.unsearched:
            return frame.low, frame.high
        return (frame.low, inf) if self.nodes[frame.index].player == "MAX" else (-inf, frame.high)

    def _tell(self, kind: Kind, text: str, child: int | None = None, skipped: tuple[int, ...] = ()) -> None:
        frame = self.open[-1]
        low, high = self._known(frame)
        at_least, at_most = frame.value == low, frame.value == high
        relation: Relation = "=" if at_least and at_most else "≥" if at_least else "≤" if at_most else ""
        alpha, beta = (frame.alpha, frame.beta) if self.pruning and not self.nodes[frame.index].chance else (None, None)
        self.steps.append(
            Step(
                kind=kind,
                node=frame.index,
                value=frame.value,
                relation=relation,
                alpha=alpha,
                beta=beta,
                text=text,
                child=child,
                skipped=skipped,
            )
        )


def _by_move(node: Node, word: str = " by") -> str:
    return f"{word} the move {node.label}" if node.label else ""
