"""What share of the time each of a game's functions takes, in Python."""

from collections.abc import Callable, Sequence
from random import Random
from time import perf_counter
from typing import Any

from fminimax.verbs.check.explored import ExploredGraph

_MOST_MOVES, _REPEATS = 1000, 3


def time_shares(graph: ExploredGraph) -> dict[str, float]:
    """Each function is called once for each of some positions, or for each of their moves. The dearest comes first."""
    nodes = [node for node in graph.routes() if not node.faulty and (node.expanded or node.outcome is not None)]
    chosen, moves = [], 0
    for node in Random(0).sample(nodes, len(nodes)):
        if moves < _MOST_MOVES:
            chosen.append(node)
            moves += len(node.steps) or 1
    steps = [(node.state, step.move, step.node.state) for node in chosen for step in node.steps.values()]
    unfinished, plays = [(node.state,) for node in chosen if node.steps], [step[:2] for step in steps]
    choices = [node for node in chosen if node.steps and not node.odds]
    calls: dict[str, Sequence[tuple[Any, ...]]] = {
        "outcome": [(node.state,) for node in chosen],
        **dict.fromkeys(("moves", "candidates"), tuple((node.state,) for node in choices)),
        **dict.fromkeys(("chance", "bounds", "pace", "heuristic"), unfinished),
        "play": plays,
        "priority": [(node.state, step.move) for node in choices for step in node.steps.values()],
        **dict.fromkeys(("again", "reward"), steps),
        **dict.fromkeys(("canonical", "stage"), tuple(step[2:] for step in steps)),
    }
    given = {name: rule for name in calls if (rule := getattr(graph.game, name))}
    seconds = {
        name: min(_seconds(rule, calls[name], name in ("moves", "chance", "candidates")) for _ in range(_REPEATS))
        for name, rule in given.items()
    }
    total = sum(seconds.values())
    dearest = sorted(seconds, key=seconds.__getitem__, reverse=True)
    return {name: round(seconds[name] / total, 3) for name in dearest} if steps and total else {}


def _seconds(rule: Callable[..., Any], calls: Sequence[tuple[Any, ...]], is_listed: bool) -> float:
    started = perf_counter()
    for arguments in calls:
        result = rule(*arguments)
        if is_listed and result is not None:  # a generator does its work only now
            list(result)
    return perf_counter() - started
