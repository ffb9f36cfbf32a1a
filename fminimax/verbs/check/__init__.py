"""`check`: look for mistakes in a game's rules, claims and notation."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from random import Random
from typing import Any

from fminimax.control.extras import compiled_engine
from fminimax.core import rules
from fminimax.errors import EngineError, InputError, RuleError
from fminimax.game import Game
from fminimax.verbs.check import viewpoint
from fminimax.verbs.check.claims import Claims
from fminimax.verbs.check.explored import ExploredGraph, Finding, SeenPosition, Unsound, explanation
from fminimax.verbs.check.intervals import Interval, proved_intervals
from fminimax.verbs.check.notation_faults import notation_fault
from fminimax.verbs.check.playouts import Sampler
from fminimax.verbs.check.report import Problem, Report
from fminimax.verbs.check.timing import time_shares

__all__ = ["Problem", "Report", "check"]

_MOST_PLAYOUTS = 10_000  # every position met is kept: about 150 for each playout

# The slow tests look at a sample of positions, with this many moves per playout. The others look at every position.
_SYMMETRY_EFFORT, _NOTATION_EFFORT, _ADVICE_EFFORT = 40, 15, 10


def check(game: Game[Any, Any], *, playouts: int = 200, seed: int = 0) -> Report:
    """Play random games, solve the endgames that they reach, and report the mistakes in the rules that they show.

    playouts: the number of random games, up to 10,000. A mistake at a position that is not met is not found.
    seed:     chooses the games. The same seed always gives the same report, apart from its `time_shares`.

    >>> from fminimax.combinators import variant
    >>> from fminimax.games import nim
    >>> check(nim(), playouts=20).ok
    True
    >>> print(check(variant(nim(), bounds=lambda heaps: (0, 1))).problems[0])
    bounds: `bounds` gave (0, 1), but the value for the player to move is -1.
      position: 1,4,5
      reached by: a2
    """
    if not isinstance(game, Game):
        rules.start(game)  # raises TypeError
    if isinstance(playouts, bool) or not isinstance(playouts, int) or not 1 <= playouts <= _MOST_PLAYOUTS:
        raise InputError(
            f"`playouts` must be a whole number from 1 to {_MOST_PLAYOUTS:,}, not {playouts!r}. "
            "To look further than that, run the check with several seeds."
        )
    if not isinstance(seed, int):
        raise InputError(f"`seed` must be a whole number, not {seed!r}.")
    graph, random = ExploredGraph(game), Random(seed)
    sampler = Sampler(graph, random)
    solved, example = 0, None
    try:
        sampler.explore(playouts)
        results, intervals = viewpoint.results_of(sampler.playouts), proved_intervals(graph)
        _test_positions(graph, intervals, results, playouts, random)
        solved, example = sum(each.is_solved for each in intervals.values()), viewpoint.example(graph, results)
        notes = list(_notes(graph, intervals, results))
    except Unsound:
        notes = ["The check stopped early, since other tests rest on the one that failed. Mend that and run it again."]
    except RecursionError:
        notes = ["The check stopped early: states came to nest too deeply for Python to hash or compare them."]
    problems, shares = graph.problems(), {}
    if not problems:
        with suppress(Exception):  # a claim may fail at a position on which it was not tested
            shares = time_shares(graph)

    try:
        reason = compiled_engine().refusal(game)
    except EngineError as error:
        reason = str(error)
    return Report(
        problems=problems,
        notes=tuple(notes),
        example=example,
        playouts=len(sampler.playouts),
        positions=len(graph.nodes),
        solved=solved,
        reason=reason,
        time_shares=shares,
    )


def _test_positions(
    graph: ExploredGraph,
    intervals: dict[SeenPosition, Interval],
    results: Sequence[viewpoint.Result],
    playouts: int,
    random: Random,
) -> None:
    """Run each test that applies, nearest position first, until it finds a fault."""
    game, claims = graph.game, Claims(graph.game, intervals)
    known = [node for node in graph.routes() if not node.faulty and (node.moves or node.outcome is not None)]
    unfinished = [node for node in known if node.moves]
    choices = [node for node in unfinished if not node.odds]
    whole = [node for node in known if node.expanded or not node.moves]

    def run(
        kind: str, test: Callable[[SeenPosition], str | None], nodes: Iterable[SeenPosition], needs: object
    ) -> bool:
        for node in nodes if needs else ():
            try:
                message = test(node)
            except RuleError as error:
                message = explanation(error)
            graph.unchanged(node, "A claim or piece of advice" if kind == "impure" else f"`{kind}`")
            if message:
                graph.findings.append(Finding(kind, message, node))
                return False
        return True

    def some(nodes: list[SeenPosition], effort: int) -> list[SeenPosition]:
        return _sample(nodes, effort * playouts, random)

    run("impure", claims.purity, some(known, _ADVICE_EFFORT), True)
    run("notation", partial(notation_fault, game), some(known, _NOTATION_EFFORT), True)
    symmetric = run("canonical", claims.canonical, some(whole, _SYMMETRY_EFFORT), game.canonical)
    if run("stage", claims.stage, known, game.stage) and symmetric and game.canonical:
        run("stage", claims.stage_of_images, some(unfinished, _ADVICE_EFFORT), game.stage)
    if not run("bounds", claims.bounds, unfinished, game.bounds):
        claims.distrust_bounds()
    run("pace", claims.pace, unfinished, game.pace)
    run("candidates", claims.candidates, choices, game.candidates)
    run("priority", claims.priority, some(choices, _ADVICE_EFFORT), game.priority)
    run("heuristic", viewpoint.heuristic_test(graph, results), unfinished, game.heuristic)


def _sample(nodes: list[SeenPosition], effort: int, random: Random) -> list[SeenPosition]:
    """Nodes with about `effort` moves in all, in their own order: the first ones, and then a random choice."""
    chosen: set[SeenPosition] = set()
    for order, share in (nodes, effort // 4), (random.sample(nodes, len(nodes)), effort - effort // 4):
        for node in order:
            if share >= 0 and node not in chosen:
                chosen.add(node)
                share -= len(node.moves or ()) or 1
    return [node for node in nodes if node in chosen]


def _notes(
    graph: ExploredGraph, intervals: dict[SeenPosition, Interval], results: Sequence[viewpoint.Result]
) -> Iterator[str]:
    """Notes on what could not be decided. If one player always wins and `outcome` looks wrong, it adds a finding."""
    lopsided = viewpoint.one_sidedness(graph, results)
    if isinstance(lopsided, Finding):
        graph.findings.append(lopsided)
    elif lopsided:
        yield lopsided
    if not results and not graph.findings:
        yield "No random game came to an end. That is right for a very long or endless game; if not, see `outcome`."
    untested = [f"`{name}`" for name in ("bounds", "pace", "candidates") if getattr(graph.game, name)]
    if untested and not any(node.moves and each.is_solved for node, each in intervals.items()):
        yield f"No endgame was small enough to solve, so little was tested of {', '.join(untested)}."
