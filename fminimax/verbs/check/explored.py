"""The part of a game that `check` has seen. Nothing enters it before the rules have given the same answer twice."""

import reprlib
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import islice
from time import perf_counter
from typing import Any, NamedTuple, NoReturn

from pyrsistent import PMap, PSet

from fminimax.control.budget import Budget
from fminimax.core import naming, rules
from fminimax.core.scores import Scoring
from fminimax.errors import RuleError
from fminimax.game import Game, Value
from fminimax.introspection.snapshot import overrides, snapshot
from fminimax.verbs.check.report import Problem

MOST_MOVES = 1_000_000
_SNAPSHOT_PARTS = 300
_UNORDERED: tuple[type, ...] = set, frozenset, type(iter(set())), PSet, PMap
_WANTED = {"moves": "the legal moves", "chance": "pairs (move, probability), or None where a player chooses"}
_ORDER = "Ties between moves follow their order, so results can change from run to run. Return sorted(...)."
_PURE = "A rule must depend on its arguments alone: not on random numbers, a counter, or a generator that is used up."
_BY_VALUE = "Use tuples or a frozen dataclass, or define __eq__ and __hash__ over the same fields."


class Unsound(Exception):
    """States cannot be told apart or trusted to stay as they are, so no further test would mean anything."""


@dataclass(eq=False, slots=True)
class SeenPosition:
    """A position. `state` is the very object that `move` made from its parent's."""

    state: Any
    digest: int
    parent: "SeenPosition | None" = None
    move: Any = None
    outcome: Value | None = None
    moves: list[Any] | None = None  # None until they are asked for
    odds: list[tuple[Any, Value]] | None = None  # where chance moves, each of them with its probability
    steps: dict[int, "SeenMove"] = field(default_factory=dict)  # the moves played so far, by their index
    contents: Hashable = None
    faulty: bool = False  # a rule fails here

    @property
    def expanded(self) -> bool:
        """Whether the game goes on here, and every move has been played."""
        return self.moves is not None and 0 < len(self.moves) == len(self.steps)


class SeenMove(NamedTuple):
    """An edge between nodes."""

    move: Any
    node: SeenPosition
    again: bool
    reward: Value


class Finding(NamedTuple):
    """A fault at `node`. `route` is given when only some ways of reaching the node show the fault."""

    kind: str
    message: str
    node: SeenPosition
    route: "Route | None" = None


Route = Sequence[tuple[SeenPosition, Any]]  # each position on the way, with the move made there


class ExploredGraph:
    """Grows by `moves` and `step`. They record what goes wrong in `findings`, and may raise Unsound."""

    def __init__(self, game: Game[Any, Any]) -> None:
        self.game, self.scoring = game, Scoring.of(game)
        self.root, self._budget = SeenPosition(game.initial, 0), Budget()
        self.nodes: dict[Any, SeenPosition] = {}
        self.findings: list[Finding] = []
        self.twins: list[tuple[Any, SeenPosition, SeenMove]] = []  # states equal to known ones, and how each was made

    def begin(self) -> None:
        """Put the first state in."""
        try:
            self.root.digest = hash(rules.start(self.game))
        except RuleError as error:
            self._stop("unhashable", explanation(error), self.root)
        self._add(self.root)

    def moves(self, node: SeenPosition) -> list[Any]:
        """The legal moves: none if the game is over or a rule fails here."""
        if node.moves is None and node.outcome is None and not node.faulty:
            node.contents = snapshot(node.state, _SNAPSHOT_PARTS)
            with self._asking(node, "`chance` or `moves`" if self.game.chance else "`moves`"):
                node.odds = self._odds(node, node.state)
                node.moves = [move for move, _ in node.odds] if node.odds else self._listed(node, node.state)
                try:
                    hash(tuple(node.moves))
                except TypeError as error:
                    message = f"A move is unhashable ({error}), but moves are keys. Use a tuple for a list."
                    self.findings.append(Finding("unhashable", message, node))
        return [] if node.faulty else node.moves or []

    def step(self, node: SeenPosition, index: int) -> SeenMove | None:
        """Play one of `moves(node)`. None if that fails."""
        if index not in node.steps:
            with self._asking(node, "`play`, `again` or `reward`"):
                edge = self._played(node, self.moves(node)[index])
                known = self.nodes.get(edge.after)
                child = known or self._add(SeenPosition(edge.after, hash(edge.after), node, edge.move))
                node.steps[index] = SeenMove(edge.move, child, edge.again, edge.reward)
                if known and type(edge.after) not in (int, str):
                    self.twins.append((edge.after, node, node.steps[index]))
        return node.steps.get(index)

    def match(self, twin: Any, node: SeenPosition, index: int | None, route: Route) -> Any:
        """Test that the rules treat `twin` as they did the equal state in `node`. Returns it after the move `index`."""
        step = None if index is None else node.steps[index]
        rule, after = self._difference(twin, node, step)
        if rule:
            self._repeatable(node, step)
            other = naming.shortened(self.names(first_route(node))) or "no move"
            message = (
                f"This state equals the one reached by {other}, but {rule} treats them differently, and a solver would "
                "give both one value. Whatever the rules read (the player to move, a counter) must count in equality."
            )
            self._stop("equality", message, node, list(route))
        return after

    def routes(self) -> dict[SeenPosition, tuple[int, SeenPosition | None, Any]]:
        """For each node, nearest first: its least known distance, and the node and move that lead to it."""
        found: dict[SeenPosition, tuple[int, SeenPosition | None, Any]] = {self.root: (0, None, None)}
        queue = [self.root]
        for node in queue:
            for _, step in sorted(node.steps.items()):
                if step.node not in found:
                    found[step.node] = found[node][0] + 1, node, step.move
                    queue.append(step.node)
        return found

    def problems(self) -> tuple[Problem, ...]:
        """The nearest finding of each kind."""
        routes = self.routes()

        def route_to(node: SeenPosition) -> Route:
            if node not in routes:  # the search stopped on its way in
                return first_route(node)
            route = []
            while parent := routes[node][1]:
                route.append((parent, routes[node][2]))
                node = parent
            return route[::-1]

        nearest: dict[str, Problem] = {}
        for kind, message, node, route in sorted(self.findings, key=lambda found: routes.get(found.node, (0,))[0]):
            if kind not in nearest:
                route = route_to(node) if route is None else route
                nearest[kind] = Problem(
                    kind=kind,
                    message=message,
                    moves=tuple(move for _, move in route),
                    state=node.state,
                    move_names=tuple(self.names(route)),
                    position=naming.safe_position_text(self.game, node.state),
                )
        return tuple(nearest.values())

    def names(self, route: Route) -> list[str]:
        """The names of moves, even where the notation fails."""
        try:
            return [naming.move_text(self.game, node.state, move) for node, move in route]
        except RuleError:
            return [str(move) for _, move in route]

    def unchanged(self, node: SeenPosition, rule: str, suspect: bool = False) -> None:
        """Stop if the state's hash has changed. Contents count only if `suspect`, as a state may hold a cache."""
        try:
            same = hash(node.state) == node.digest
        except TypeError:
            same = False
        if not same or (suspect and node.contents and node.contents != snapshot(node.state, _SNAPSHOT_PARTS)):
            message = f"{rule} changed the state that it was given. Leave it as it is, and build a new one."
            self._stop("mutation", message, node)

    @contextmanager
    def _asking(self, node: SeenPosition, rule: str) -> Iterator[None]:
        try:
            yield
        except RuleError as error:
            self.unchanged(node, rule, suspect=True)
            self.findings.append(Finding(error._kind, explanation(error), node))
            node.faulty = True
        self.unchanged(node, rule)

    def _add(self, node: SeenPosition) -> SeenPosition:
        self.nodes[node.state] = node
        with self._asking(node, "`outcome`"):
            node.outcome = rules.outcome(self.game, node.state)
            if node.outcome is not None:
                self._repeatable(node, None)
        return node

    def _listed(self, node: SeenPosition, state: Any) -> list[Any]:
        return self._items(node, "moves", rules.ask("moves", self.game.moves, state), state)

    def _odds(self, node: SeenPosition, state: Any) -> list[tuple[Any, Value]] | None:
        if not self.game.chance or (given := rules.ask("chance", self.game.chance, state)) is None:
            return None
        pairs = self._items(node, "chance", given, state)
        return rules.chances(replace(self.game, chance=lambda _: pairs), state)

    def _items(self, node: SeenPosition, rule: str, given: Any, state: Any) -> list[Any]:
        if not isinstance(given, Iterable) and not hasattr(given, "__getitem__"):
            raise rules.broken(f"`{rule}` returned {reprlib.repr(given)}. It must return {_WANTED[rule]}.", state)
        items = rules.listed(lambda _: islice(given, MOST_MOVES + 1), rule, state)
        if len(items) > MOST_MOVES:
            self._stop("error", f"`{rule}` gave over {MOST_MOVES:,} moves, so it may never stop.", node)
        if isinstance(given, _UNORDERED) and len(items) > 1:
            self.findings.append(Finding("order", f"`{rule}` returned a {type(given).__name__}. {_ORDER}", node))
        return items

    def _played(self, node: SeenPosition, move: Any) -> rules.Edge:
        edge = rules.edge(self.game, node.state, move)
        if perf_counter() >= self._budget.due:
            self._budget.check_move(node.state, edge.after)
        self.unchanged(node, "`play`", suspect=edge.after is node.state)
        second = rules.edge(self.game, node.state, move)
        try:
            differ = edge[1:] != second[1:] or hash(edge.after) != hash(second.after)
        except (ValueError, TypeError, AttributeError) as error:
            self._stop("equality", f"Comparing two states raised {type(error).__name__}: {error}\n  {_BY_VALUE}", node)
        if differ:
            self.unchanged(node, "`play`", suspect=True)
            name = self.names([(node, move)])[0]
            contents = snapshot(edge.after, _SNAPSHOT_PARTS)
            if edge[2:] == second[2:] and contents and contents == snapshot(second.after, _SNAPSHOT_PARTS):
                message = f"Playing {name} twice gives states that hold the same, yet differ by == or by hash."
                self._stop("equality", f"{message} {_BY_VALUE}", node)
            rule = "play" if edge[2:] == second[2:] else "again" if edge.again != second.again else "reward"
            self._stop("impure", f"`{rule}` gave two different answers for the move {name}. {_PURE}", node)
        if not node.steps:
            self._repeatable(node, None)
        return edge

    def _repeatable(self, node: SeenPosition, step: SeenMove | None) -> None:
        """Stop unless the node's own state still gets the answers that it got before."""
        if rule := self._difference(node.state, node, step)[0]:
            self.unchanged(node, "A rule", suspect=True)
            by_identity = rule in ("`moves`", "`chance`") and not all(overrides(m, "__eq__") for m in node.moves or ())
            fix = f"Moves must compare by value. {_BY_VALUE}" if by_identity else _PURE
            self._stop("impure", f"{rule} gave two different answers for one state. {fix}", node)

    def _difference(self, state: Any, node: SeenPosition, step: SeenMove | None) -> tuple[str | None, Any]:
        """The first rule that does not treat `state` as it did the node, and the state after `step`."""
        rule = "`outcome`"
        try:
            if rules.outcome(self.game, state) != node.outcome:
                return rule, None
            if node.moves is not None:
                rule = "`chance`"
                if bool(odds := self._odds(node, state)) != bool(node.odds):
                    return rule, None
                rule = rule if odds else "`moves`"
                if not _same(now := odds or self._listed(node, state), before := node.odds or node.moves):
                    if not _same_in_any_order(now, before):
                        return rule, None
                    message = f"{rule} gave the moves of one position in two different orders. {_ORDER}"
                    self.findings.append(Finding("order", message, node))
            if step is None:
                return None, None
            rule = "`play`"
            edge = rules.edge(self.game, state, step.move)
        except RuleError:
            return rule, None
        if edge.after != step.node.state:
            return rule, None
        return "`again`" if edge.again != step.again else "`reward`" if edge.reward != step.reward else None, edge.after

    def _stop(self, kind: str, message: str, node: SeenPosition, route: Route | None = None) -> NoReturn:
        self.findings.append(Finding(kind, message, node, route))
        raise Unsound


def first_route(node: SeenPosition) -> list[tuple[SeenPosition, Any]]:
    """The moves that made the node's own state."""
    route = []
    while node.parent:
        route.append((node.parent, node.move))
        node = node.parent
    return route[::-1]


def explanation(error: RuleError) -> str:
    """An error's message without its state, which a Problem shows in its own way."""
    return str(error).partition("\n  state: ")[0]


def _same(some: list[Any], others: list[Any]) -> bool:
    try:
        return some == others
    except ValueError:  # arrays have no single truth value
        return repr(some) == repr(others)


def _same_in_any_order(some: list[Any], others: list[Any]) -> bool:
    try:
        return Counter(some) == Counter(others)
    except TypeError:
        return Counter(map(repr, some)) == Counter(map(repr, others))
