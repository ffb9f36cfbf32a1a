"""A game given as a graph of named nodes, in which positions may repeat."""

import json
import re
import reprlib
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from functools import partial
from itertools import accumulate
from math import inf
from typing import Any, NamedTuple, TypeAlias
from unicodedata import normalize

from fminimax import Game, InputError, Notation
from fminimax.games._identity import declared
from fminimax.games._text import (
    MOST_NODES,
    NO_AVERAGE,
    as_value,
    exact,
    mistake,
    read_number,
    read_probability,
    shares,
    within_limit,
)

Place: TypeAlias = tuple[Any, ...]  # the keys that lead to a part of the graph

_MOST_LEVELS = 100
_MOST_BRACKETS = 4 * MOST_NODES  # a node needs two, and each takes about 70 bytes once it is parsed
_TOKEN = re.compile(r'("[^"\\]*(?:\\.[^"\\]*)*")(\s*:)?|[\[\]{}]')
_GRAPH_KEY = re.compile(r"""\b(?:nodes|moves|player)["'\u201d]?\s*:|"root"\s*:\s*["]""")
_NODE = 'Write {"player": "max", "moves": {"a": "NODE"}}, or {"value": 1} where the game ends.'
_CHANCE = 'Write a chance node as {"chance": {"NODE": "1/6", "OTHER": "5/6"}}.'


class _Fault(Exception):
    def __init__(self, place: Place, problem: str) -> None:
        self.place, self.problem = place, problem


class _Unreadable(NamedTuple):
    """Stands for a JSON number that has no value, until its place is known."""

    problem: str


class _Node(NamedTuple):
    minimizes: bool
    value: Any  # from MAX's view, or None while the game goes on
    moves: tuple[str, ...]
    targets: tuple[int, ...]
    odds: tuple[Fraction, ...] = ()  # of the moves, where chance makes them


def graph(mapping: Mapping[str, Any] | str, /) -> Game[int, int]:
    """The game on a graph, given as a mapping or as JSON text. A mistake raises InputError, with its place.

    Each node has a player, "max" or "min", and named moves, or else a value from MAX's view. As in every game, results
    are those of the player to move; at a finished node that is MAX, unless the node names a player. States number the
    nodes, and moves a node's moves, in the order written. In the notation both go by their names.

    A chance node gives the probability of each node that may follow, as in {"chance": {"a": "1/6", "b": "5/6"}}.

    >>> from fminimax import solve
    >>> game = graph({"root": "start", "nodes": {
    ...     "start": {"player": "min", "moves": {"wait": "start", "go": "end"}},
    ...     "end": {"value": -2},
    ... }})
    >>> solution = solve(game)
    >>> solution.verdict, [game.notation.move(game.initial, move) for move in solution.best_moves()]
    (Verdict(value=2, plies=1), ['go'])
    """
    text = within_limit(mapping) if isinstance(mapping, str) else None
    try:
        root, numbers, nodes = _checked(mapping if text is None else _parsed(text))
    except _Fault as fault:
        if text is None:
            raise InputError(f"graph{''.join(f'[{key!r}]' for key in fault.place)}: {fault.problem}") from None
        offset = next((offset for offset, place in _keys(text) if place == fault.place), len(text) - len(text.lstrip()))
        raise mistake(text, offset, fault.problem) from None
    return _game(root, numbers, nodes)


def is_graph(source: Mapping[Any, Any] | str) -> bool:
    """Whether a text or a mapping is meant as a graph, and not as a tree in braces."""
    if not isinstance(source, str):
        return "nodes" in source
    bracket = re.search(r"[\[({]", source)
    return bool(bracket and bracket[0] == "{" and _GRAPH_KEY.search(source))


def _game(root: int, numbers: Mapping[str, int], nodes: Sequence[_Node]) -> Game[int, int]:
    names = tuple(numbers)
    minimizes = tuple(node.minimizes for node in nodes)
    outcomes = tuple(0 - node.value if node.minimizes and not node.moves else node.value for node in nodes)
    # The moves of node n lead to targets[firsts[n] : firsts[n + 1]].
    targets = tuple(target for node in nodes for target in node.targets)
    firsts = tuple(accumulate((len(node.targets) for node in nodes), initial=0))
    chances = tuple(tuple(enumerate(node.odds)) or None for node in nodes) if any(node.odds for node in nodes) else ()

    def read(name: str) -> int:
        if name not in numbers:
            raise ValueError(f"no node has that name. The nodes are {reprlib.repr(list(names))[1:-1]}.")
        return numbers[name]

    def draw(node: int) -> str:
        if not nodes[node].moves:
            return f"{names[node]}: {nodes[node].value} for MAX"
        ways = zip(nodes[node].odds or nodes[node].moves, nodes[node].targets, strict=True)
        return "\n".join([names[node], *(f"  {move} -> {names[target]}" for move, target in ways)])

    game = Game(
        initial=root,
        moves=lambda node: range(firsts[node + 1] - firsts[node]),
        play=lambda node, move: targets[firsts[node] + move],
        outcome=lambda node: outcomes[node],
        again=lambda node, move, after: minimizes[node] == minimizes[after],
        chance=(lambda node: chances[node]) if chances else None,
        notation=Notation(
            read=read,
            write=lambda node: names[node],
            move=lambda node, move: nodes[node].moves[move],
            draw=draw,
            player=lambda node: "MIN" if minimizes[node] else "MAX",
        ),
    )
    identity = firsts, targets, outcomes, minimizes, *([chances] if chances else [])
    return declared(game, "graph", *identity, recipe=partial(_game, root, numbers, nodes))


def _checked(whole: object) -> tuple[int, dict[str, int], list[_Node]]:
    """The root, each name's number, and the nodes."""
    if not isinstance(whole, Mapping) or "root" not in whole or "nodes" not in whole:
        raise _Fault((), 'a graph needs a "root" and "nodes", as in {"root": "a", "nodes": {"a": {"value": 1}}}.')
    nodes = whole["nodes"]
    if not isinstance(nodes, Mapping):
        raise _Fault(("nodes",), '"nodes" must give each node under its name, as in {"a": {"value": 1}}.')
    if len(nodes) > MOST_NODES:
        raise _Fault(("nodes",), f"a graph may have at most {MOST_NODES:,} nodes. Write the game as rules in Python.")
    numbers = {_name(name, ("nodes", name)): number for number, name in enumerate(nodes)}
    root = _number_of(whole["root"], numbers, ("root",))
    checked = [_node(node, numbers, ("nodes", name)) for name, node in nodes.items()]
    if not any(node.odds for node in checked):
        return root, numbers, checked
    for name, node in zip(nodes, checked, strict=True):
        if node.value in (inf, -inf):
            raise _Fault(("nodes", name, "value"), NO_AVERAGE)
    return root, numbers, [node._replace(value=exact(node.value)) for node in checked]


def _node(node: object, numbers: Mapping[str, int], place: Place) -> _Node:
    if not isinstance(node, Mapping) or not node.keys() & {"value", "moves", "chance"}:
        raise _Fault(place, f'this node has neither "moves" nor a "value". {_NODE}')
    player, moves = node.get("player", "max"), node.get("moves", {})
    if not isinstance(player, str) or player.lower() not in ("max", "min"):
        problem = f'the player must be "max" or "min", not {reprlib.repr(player)}.'
        raise _Fault((*place, "player"), problem + f" {_CHANCE}" * (str(player).lower() == "chance"))
    if not isinstance(moves, Mapping):
        raise _Fault((*place, "moves"), '"moves" must give each move\'s node under its name, as in {"a": "NODE"}.')
    if not node.keys() & {"value", "moves"}:
        return _chance_node(player.lower() == "min", node["chance"], numbers, (*place, "chance"))
    if "value" in node:
        if moves:
            raise _Fault((*place, "value"), 'a node with "moves" cannot have a "value" too. Remove one of them.')
        return _Node(player.lower() == "min", _value(node["value"], (*place, "value")), (), ())
    if not moves:
        raise _Fault((*place, "moves"), 'there are no moves. If the game ends here, give the node a "value".')
    if isinstance(node.get("chance"), Mapping):
        raise _Fault((*place, "chance"), f'a node with "moves" cannot have "chance" too. {_CHANCE}')
    if "player" not in node:
        raise _Fault(place, 'this node does not say who moves. Add "player": "max" or "min".')
    names = tuple(_name(move, (*place, "moves", move)) for move in moves)
    targets = tuple(_number_of(moves[move], numbers, (*place, "moves", move)) for move in names)
    return _Node(player.lower() == "min", None, names, targets)


def _chance_node(minimizes: bool, odds: object, numbers: Mapping[str, int], place: Place) -> _Node:
    """Each move is named after the node that it leads to."""
    if not isinstance(odds, Mapping) or not odds:
        raise _Fault(place, f'"chance" must give the probability of each node that may follow. {_CHANCE}')
    targets, probabilities = tuple(_number_of(name, numbers, (*place, name)) for name in odds), []
    for name, item in odds.items():
        try:
            probabilities.append(read_probability(item))
        except ValueError as error:
            raise _Fault((*place, name), item.problem if isinstance(item, _Unreadable) else str(error)) from None
    try:
        return _Node(minimizes, None, tuple(odds), targets, shares(probabilities))
    except ValueError as error:
        raise _Fault(place, str(error)) from None


def _value(item: object, place: Place) -> Any:
    if isinstance(item, _Unreadable):
        raise _Fault(place, item.problem)
    if as_value(item) is None:
        raise _Fault(place, f"a value must be a number, not {reprlib.repr(item)}.")
    return as_value(item)


def _name(name: object, place: Place) -> str:
    if not isinstance(name, str) or not name or name != name.strip() or not name.isprintable():
        raise _Fault(place, f"{reprlib.repr(name)} cannot be a name. Use printable text with no space at either end.")
    return name


def _number_of(name: object, numbers: Mapping[str, int], place: Place) -> int:
    if not isinstance(name, str):
        raise _Fault(place, f"this must be the name of a node, in quotes, not {reprlib.repr(name)}.")
    if name not in numbers and (name := normalize("NFC", name)) not in numbers:  # an accent may be typed apart
        raise _Fault(place, f'there is no node {reprlib.repr(name)}. Add it to "nodes", or correct the name.')
    return numbers[name]


def _parsed(text: str) -> object:
    """JSON, strictly: the standard parser would keep only the last of two equal keys."""

    def number(digits: str) -> object:
        try:
            return read_number(digits)
        except ValueError as error:
            return _Unreadable(str(error))

    def without_twins(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        members = dict(pairs)
        if len(members) < len(pairs):
            raise KeyError
        return members

    if text.count("{") + text.count("[") > _MOST_BRACKETS:
        raise InputError(f"A graph may have at most {_MOST_BRACKETS:,} brackets. Write the game as rules in Python.")
    try:
        return json.loads(text, object_pairs_hook=without_twins, parse_int=number, parse_float=number)
    except json.JSONDecodeError as error:
        raise mistake(text, error.pos, f"this is not JSON. {error.msg.removesuffix(' at')} here.") from None
    except (KeyError, RecursionError):
        for _ in _keys(text):
            pass
        raise


def _keys(text: str) -> Iterator[tuple[int, Place]]:
    """The offset and place of each key in JSON text. Raises InputError at a repeated key, or too deep a bracket."""
    place: list[str | None] = []
    seen: list[set[str]] = []
    for token in _TOKEN.finditer(text):
        if token[0] in ("[", "{"):
            if len(place) == _MOST_LEVELS:
                raise mistake(text, token.start(), f"brackets may be nested at most {_MOST_LEVELS} deep.")
            place.append(None)
            seen.append(set())
        elif token[0] in ("]", "}"):
            del place[-1], seen[-1]
        elif token[2]:
            key = place[-1] = json.loads(token[1])
            if key in seen[-1]:
                raise mistake(text, token.start(), f"the key {reprlib.repr(key)} is given twice. Rename or remove one.")
            seen[-1].add(key)
            yield token.start(), tuple(place)
