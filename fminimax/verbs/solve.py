"""`solve`: the verdict of every position, by whichever engine suits the job."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from math import inf
from time import perf_counter
from types import ModuleType
from typing import Any

from fminimax.algorithms import cycles
from fminimax.algorithms.audit import audit_table
from fminimax.algorithms.chance import TOLERANCE
from fminimax.algorithms.expectiminimax import solve_exactly, solve_in_floats
from fminimax.algorithms.fold import fold_into, negamax
from fminimax.control.budget import Budget, Remedy
from fminimax.control.engine_choice import EngineChoice
from fminimax.control.extras import compiled_engine
from fminimax.core import rules
from fminimax.core.frozen import admitted
from fminimax.core.naming import brief, move_text
from fminimax.core.recursion import Circular
from fminimax.core.scores import Score, Scoring, as_value, score_of
from fminimax.core.validation import check_options
from fminimax.errors import InputError, RuleError
from fminimax.game import INITIAL, Game
from fminimax.notation import Move, State
from fminimax.packing.table import Table
from fminimax.results import Engine, Progress, Verdict
from fminimax.solution.mapping import Solution

_PLIES_COMPARED = 16
_LEAST_TOLERANCE = 1e-200


def solve(
    game: Game[State, Move],
    *states: State,
    known: Mapping[State, Verdict] | None = None,
    limit: int | None = None,
    engine: Engine = "auto",
    threads: int | None = None,
    progress: Callable[[Progress], object] | None = None,
    memory: int | None = None,
    workdir: str | os.PathLike[str] | None = None,
    client: Any = None,
    tolerance: float = TOLERANCE,
) -> Solution[State, Move]:
    """The exact verdict of every position reachable from `states`, or from `game.initial`. Endless play is worth 0.

    known:     a mapping from states to verdicts to take on trust, such as an earlier solution. The result has them too.
    limit:     raise LimitError rather than hold more positions than this.
    engine:    "python" runs any game. "compiled" runs it natively or raises EngineError. "auto" starts in Python and
               compiles a large job, within twice Python's time plus 2 seconds.
    threads:   for the compiled engine; one for each core by default. The result does not depend on it.
    progress:  called with a `Progress` about ten times a second. An exception from it ends the job.
    memory:    the bytes that the job may take; 70% of what is free by default, or 512 MB with `workdir`. In a
               compiled game with cycles, the moves that do not fit go to a temporary file.
    workdir:   solve on disk in this folder, or resume what is there. The game must compile. A `stage` speeds it up.
    client:    a blocking Dask client, whose workers share the solve. All must see `workdir`, and `memory` is for each.
    tolerance: in a game with `chance`, the most by which a value may be off. `stats.error` is the bound that was
               reached. If no such bound can be reached, it raises LimitError.

    >>> from fminimax.games import tic_tac_toe
    >>> solution = solve(tic_tac_toe())
    >>> solution.verdict, len(solution)
    (Verdict(value=0, plies=None), 765)
    """
    check_options(engine, progress, limit=limit, threads=threads, memory=memory)
    if (number := as_value(tolerance)) is None or not _LEAST_TOLERANCE <= number <= 1 / _LEAST_TOLERANCE:
        raise InputError(f"`tolerance` must be a number above 0, such as 1e-6, not {tolerance!r}.")
    roots = tuple(rules.start(game, state) for state in states or [INITIAL])
    if workdir is not None or client is not None:
        _check_on_disk(game, known, engine, workdir, client)
    if workdir is not None:
        compiled_engine()
        from fminimax.disk import driver

        _check_equality(game, roots[0], {}, Budget())
        return driver.solve(game, roots, workdir, client, limit, threads, memory, progress)
    remedies: list[Remedy] = ["board", "search"] if game.chance else ["board", "prove", "search"]
    remedies += [] if game.canonical else ["canonical"]
    remedies += ["compiled"] if engine == "python" else []
    remedies += ["workdir"] if known is None and not game.chance else []
    budget = Budget(limit, memory, progress, remedies=remedies)
    return solve_within(budget, game, roots, known, EngineChoice(engine), threads, float(number))


def solve_within(
    budget: Budget,
    game: Game[State, Move],
    roots: Sequence[State],
    known: Mapping[State, Verdict] | None,
    choice: EngineChoice,
    threads: int | None,
    tolerance: float = TOLERANCE,
) -> Solution[State, Move]:
    """`solve` in memory, as a part of the job that `budget` belongs to."""
    trusted = _trusted(game, known)
    _check_equality(game, roots[0], trusted, budget)

    def table(native: ModuleType | None) -> Table:
        if native is None and game.chance:
            with choice.untimed_trial():
                exact = solve_exactly(game, roots, trusted, budget)
            return solve_in_floats(game, roots, trusted, budget, tolerance) if exact is None else exact
        if native is None:
            return _in_python(game, roots, trusted, budget)
        packed = choice.kept(lambda: native.CompiledSolver(game, roots, trusted, threads, budget, tolerance)).solve()
        scores = Table(packed=packed, error=packed.error)
        audit_table(game, scores, roots[0], trusted, budget.seconds)
        return scores

    scores = choice.run(table, budget, len(trusted))
    stats = replace(choice.stats(budget, len(scores)), error=scores.error)
    return Solution(game, roots, stats, scores, known is not None)


def _check_on_disk(game: Game[Any, Any], known: object, engine: Engine, workdir: object, client: Any) -> None:
    if workdir is None:
        raise InputError("`client` needs `workdir`: the workers pass positions through a folder that they all see.")
    if not isinstance(workdir, str | os.PathLike) or workdir == "":
        raise InputError(f"`workdir` must be the path of a folder, not {workdir!r}.")
    if client is not None and (not hasattr(client, "get_executor") or client.asynchronous):
        raise InputError(f"`client` must be a blocking Dask client, as in distributed.Client(ADDRESS), not {client!r}.")
    if client is not None and client.status in ("closing", "closed"):
        raise InputError("`client` is closed. Solve while it is still connected to its cluster.")
    if game.chance:
        raise InputError("A game with `chance` is solved in memory only. Leave out `workdir`.")
    if known is not None:
        raise InputError("`known` cannot go with `workdir`, which looks no position up. Leave one of them out.")
    if engine == "python":
        raise InputError("Solving on disk works on packed positions, so it needs the compiled engine, not Python.")


def _check_equality(game: Game[State, Any], state: State, known: Mapping[State, Score], budget: Budget) -> None:
    """Refuse states that compare by identity, since no table could find them again. One line of play is tested."""
    for _ in range(_PLIES_COMPARED):
        try:
            if rules.representative(game, state) in known or rules.outcome(game, state) is not None:
                return
            (move,) = rules.first_moves(game, state, 1)
            after, twin = (rules.edge(game, state, move, canonical=True).after for _ in range(2))
        except RuleError:  # the solve will raise it again, with the moves that reach it
            return
        if after not in {twin}:
            raise rules.broken(
                f"Playing {move_text(game, state, move)} twice gives two states that differ by == or by hash, so no "
                "position could be found again. Use tuples or a frozen dataclass, or define __eq__ and __hash__ over "
                "the same fields, or pass the rules to fminimax.adapters.from_mutable. If the states do differ, `play` "
                "is not pure.",
                state,
                "equality",
            )
        if perf_counter() >= budget.due:
            budget.check_move(state, after)
        state = after


def _in_python(game: Game[State, Any], roots: Sequence[State], known: Table, budget: Budget) -> Table:
    table = known.copy()
    filled = table.listed if table.packed is None else table  # a plain dict is quicker
    try:
        for root in roots:
            fold_into(filled, game, *negamax(game), root, budget)
        return table
    except Circular:
        pass
    cycles.solve_into(filled, game, roots, budget)
    return table


def _trusted(game: Game[State, Any], known: Mapping[State, Verdict] | None) -> Table:
    """The `known` verdicts as a table of scores, keyed by canonical states."""
    if known is None:
        return Table()
    if isinstance(known, Solution):
        from fminimax.storage.identity import check_known

        check_known(known.game, known._scores, known._assumed, known._digest, game)
        return known._scores
    if not isinstance(known, Mapping):
        raise InputError(f"`known` must be a Solution, or a mapping from states to verdicts, not {brief(known)}.")
    given = ((admitted(game.initial, state), verdict) for state, verdict in known.items())
    return Table({rules.representative(game, state): _known_score(game, state, verdict) for state, verdict in given})


def _known_score(game: Game[State, Any], state: State, verdict: object) -> Score:
    def refusal(problem: str) -> InputError:
        return InputError(f"The known verdict of {brief(state)} is {brief(verdict)}. {problem}")

    if not isinstance(verdict, tuple | list) or len(verdict) != 2:
        raise refusal("It must be a pair, as in Verdict(value=1, plies=3).")
    value, plies = map(as_value, verdict)
    if value is None:
        raise refusal("Its value must be an int, float or Fraction, and neither a bool nor NaN.")
    if game.chance and abs(value) == inf:
        raise refusal("With `chance` its value must be finite.")
    if not (value and Scoring.of(game).has_plies):
        return score_of(value, None)
    if not isinstance(plies, int) or plies < 0:
        raise refusal("It needs its plies, a whole number from 0, since its value is not 0.")
    return score_of(value, plies)
