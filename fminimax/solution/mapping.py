"""A solved game: the verdict of every position, and the moves that keep it."""

from collections.abc import Callable, ItemsView, Iterable, Iterator, Mapping, Sequence
from functools import partial
from os import PathLike
from typing import TYPE_CHECKING, Any, Generic

from fminimax.control.budget import Budget
from fminimax.control.extras import compiled_engine, why_no_compiler
from fminimax.core import rules
from fminimax.core.equation import MANY
from fminimax.core.frozen import Wrapper, admitted
from fminimax.core.rules import Edge
from fminimax.core.scores import Score, Scoring
from fminimax.core.validation import check_functions
from fminimax.core.views import Positions
from fminimax.game import INITIAL, Game
from fminimax.notation import Move, State
from fminimax.packing.table import StreamedItems, Table
from fminimax.results import Stats, Verdict

if TYPE_CHECKING:
    from numpy.typing import NDArray

_WORTH_COMPILING = 50_000  # positions


class Solution(Mapping[State, Verdict], Generic[State, Move]):
    """A read-only mapping from every position reachable from `roots` to its verdict for the player to move.

    It comes from `solve` or `load`, and threads can share it. A `state` argument defaults to the first root. Under
    `canonical` it holds one of each set of symmetric states, but answers for any of them, in that state's own moves.

    >>> from fminimax import solve
    >>> from fminimax.games import nim
    >>> solution = solve(nim(heaps=(1, 2)))
    >>> solution.verdict, solution.best_moves(), solution.line()
    (Verdict(value=1, plies=3), ((1, 1),), ((1, 1), (0, 1), (1, 1)))
    >>> solution.options((0, 2))
    {(1, 1): Verdict(value=-1, plies=2), (1, 2): Verdict(value=1, plies=1)}
    """

    _digest: str | None = None  # of the rules when they were solved, to show later whether they have changed

    # Not a dataclass: `replace` would pair these verdicts with another game.
    def __init__(
        self,
        game: Game[State, Move],
        roots: Sequence[State],
        stats: Stats,
        scores: Table,
        assumed: bool = False,
        /,
    ) -> None:
        self._game, self._roots, self._stats = game, roots, stats
        # With `reward` or `chance`, a score's haste is 0 except on a cycle, where it counts down to the way out.
        self._scores = scores
        self._assumed = assumed  # whether some verdicts were taken on trust
        if len(scores) > MANY and not assumed:  # a smaller solution is always checked in full
            from fminimax.introspection.fingerprints import quick_digest

            self._digest = quick_digest(game, len(scores))

    @property
    def game(self) -> Game[State, Move]:
        """The game that was solved."""
        return self._game

    @property
    def roots(self) -> Sequence[State]:
        """The states that it was solved from."""
        return self._roots

    @property
    def stats(self) -> Stats:
        """What solving it cost."""
        return self._stats

    @property
    def verdict(self) -> Verdict:
        """The verdict of the first root."""
        return self[self.roots[0]]

    def options(self, state: State = INITIAL) -> dict[Move, Verdict]:
        """Each legal move with its verdict for the player who makes it. Its plies include the move itself."""
        state = self._or_root(state)
        self._score(state)  # raises Unsolved
        return {
            move: self._scoring.option(edge, self._score(edge.after))
            for move, edge in rules.by_move(self.game, state).items()
        }

    def best_moves(self, state: State = INITIAL) -> tuple[Move, ...]:
        """The moves that keep both the value and the plies, in the order of `moves`. Chance has no best move.

        If `stats.error` is above 0, they are the moves that are within the error of keeping the value.
        """
        return tuple(edge.move for edge in self._best(self._or_root(state)))

    def line(self, state: State = INITIAL) -> tuple[Move, ...]:
        """The first best move of each player in turn, until the game ends, chance moves or a position repeats."""
        state = self._or_root(state)
        moves, seen = [], set()
        while state not in seen and (best := self._best(state)):
            seen.add(state)
            moves.append(best[0].move)
            state = best[0].after
        return tuple(moves)

    def lookup(self, states: Iterable[Any]) -> tuple["NDArray[Any]", "NDArray[Any]"]:
        """Two NumPy arrays: the value of each state for the player to move, and its plies, with -1 for None.

        `states` is any iterable of states, or an array with one in each row: a number, or the cells of a board.
        Values are int64 or float64 where that is exact, and otherwise objects. A missing state raises Unsolved.

        >>> import numpy as np
        >>> from fminimax import solve
        >>> from fminimax.games import nim
        >>> solve(nim()).lookup(np.array([[1, 2, 3], [0, 4, 0]]))
        (array([-1,  1]), array([6, 1]))
        """
        from fminimax.solution.lookup import look_up

        return look_up(self.game, self._scores, self.roots[0], states, partial(self._batch_rules, Budget()))

    def arrays(self, features: Callable[[State], Any] | None = None) -> Mapping[str, "NDArray[Any]"]:
        """Every position as NumPy arrays, in the order of iteration: "states", and "value" and "plies" as in `lookup`.

        If the states are ints, or ints in containers of a fixed size, "states" is int64 with a row for each, which
        `lookup` takes. Otherwise it holds the states as objects. With `features`, a function from a state to a number
        or to numbers of a fixed shape, the array "features" takes its place.

        >>> from fminimax import solve
        >>> from fminimax.games import tic_tac_toe
        >>> solution = solve(tic_tac_toe())
        >>> {name: array.shape for name, array in solution.arrays().items()}
        {'states': (765, 9), 'value': (765,), 'plies': (765,)}
        >>> solution.arrays(lambda board: [[cell == mark for cell in board] for mark in (1, 2)])["features"].shape
        (765, 2, 9)
        """
        import numpy as np

        return self._arrays(features, Budget(), lambda states, _: np.fromiter(states, object, len(self)))

    def save(self, path: str | PathLike[str]) -> None:
        """Write the solution to a file that `load` opens. If that fails, any file at `path` is left unchanged."""
        from fminimax.storage.writer import Stored, write_table

        write_table(path, Stored(self.game, self.roots, self.stats, self._scores, self._assumed), self._digest)

    def __setstate__(self, fields: dict[str, Any]) -> None:
        """A pickle of 0.1.0 has a dict for its table, or a packed part, or positions `added` to such a `base`."""
        vars(self).update(fields)
        scores = fields["_scores"]
        if not isinstance(scores, Table):
            added, base = getattr(scores, "added", {}), getattr(scores, "base", scores)
            self._scores = Table(added | base) if isinstance(base, dict) else Table(added, base)

    def items(self) -> ItemsView[State, Verdict]:
        """Each state with its verdict."""
        return StreamedItems(self)

    def __getitem__(self, state: State) -> Verdict:
        return self._scoring.verdict(self._score(state))

    def __iter__(self) -> Iterator[State]:
        return map(self._restorer(), self._scores)

    def __len__(self) -> int:
        return len(self._scores)

    def __repr__(self) -> str:
        return f"<Solution of {len(self):,} positions: {self.verdict}>"

    def _repr_html_(self) -> str:
        from fminimax.solution.html import solution_html

        found = self.verdict, self.options(), len(self), self.best_moves(), self.stats.error
        return solution_html(self.game, self.roots[0], *found)

    @property
    def _scoring(self) -> Scoring:
        return Scoring.of(self.game)

    def _arrays(
        self, features: Callable[[State], Any] | None, budget: Budget, otherwise: Callable[..., "NDArray[Any]"]
    ) -> dict[str, "NDArray[Any]"]:
        """`otherwise(states, budget)` makes the array of states that are not rows of numbers."""
        from fminimax.solution.arrays import label_arrays, mapped, state_rows

        if features is not None:
            check_functions(features=features)
        labels = label_arrays(self._scores, self._scoring, budget)
        if features is not None:
            return {"features": mapped(features, self, budget), **labels}
        rows = state_rows(self._scores, self.roots[0], budget)
        return {"states": otherwise(self, budget) if rows is None else rows, **labels}

    def _batch_rules(self, budget: Budget, positions: int | None = None) -> Any:
        """The compiled engine's `BatchRules`, if it solved this and compiling pays for so many positions. Or None."""
        packed, is_large = self._scores.packed, (len(self) if positions is None else positions) >= _WORTH_COMPILING
        is_native = self.stats.engine == "compiled" and not self.game.chance
        if packed and is_large and is_native and not (self._scores.listed or why_no_compiler()):
            return compiled_engine().BatchRules(self.game, self.roots, packed.layout, budget)
        return None

    def _pairs(self) -> Iterator[tuple[State, Verdict]]:
        verdict = self._scoring.verdict
        restored = self._restorer()
        return ((restored(state), verdict(score)) for state, score in self._scores.items())

    def _or_root(self, state: State) -> State:
        return self.roots[0] if state is INITIAL else admitted(self.game.initial, state)

    def _restorer(self) -> Callable[[Any], State]:
        """What makes a state whole, as it comes out of the table."""
        initial = self.game.initial
        return initial._restorer(self.game, self.roots) if isinstance(initial, Wrapper) else lambda state: state

    def _score(self, state: State) -> Score:
        return Positions(self.game, self._scores)[state]

    def _best(self, state: State) -> list[Edge]:
        score = self._score(state)
        steps = [(edge, self._score(edge.after)) for edge in self._choices(state)]
        return best_edges(score, steps, self._scoring, self._scores.error)

    def _choices(self, state: State, canonical: bool = False) -> list[Edge]:
        return [] if rules.is_chance(self.game, state) else rules.legal_edges(self.game, state, canonical)

    def _best_of_many(self, states: Sequence[State], canonical: bool = False) -> list[list[Edge]]:
        """`_best` of each state. A packed table answers far faster when it is asked about many positions at once."""
        from fminimax.solution.lookup import scores_of

        rows = [self._choices(state, canonical) for state in states]
        asked = (
            each for state, row in zip(states, rows, strict=True) for each in (state, *(edge.after for edge in row))
        )
        places, distinct = scores_of(self.game, self._scores, None, asked)
        scores = map(distinct.__getitem__, places.tolist())
        terms = self._scoring, self._scores.error
        return [best_edges(next(scores), zip(row, scores, strict=False), *terms) for row in rows]


def check_solution(solution: object) -> None:
    """Refuse an argument that is not a solution."""
    if not isinstance(solution, Solution):
        raise TypeError(f"Expected a Solution, not {type(solution).__name__}. Pass what `solve` or `load` returns.")


def best_edges(score: Score, steps: Iterable[tuple[Edge, Score]], scoring: Scoring, error: float = 0) -> list[Edge]:
    """Those of a position's edges, each given with the score after it, that keep its score to within `error`."""
    value, haste = score
    choices = ((edge, scoring.worth(edge, after), after) for edge, after in steps)
    if scoring.has_plies:
        return [edge for edge, worth, _ in choices if worth == score]
    keeping = (
        (edge, after)
        for edge, worth, after in choices
        if worth[0] == value or (error and worth[0] >= value - 2 * error)
    )
    return [edge for edge, after in keeping if haste >= 0 or abs(after[1]) < -haste]
