"""A game is its rules: pure functions over immutable states."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, fields
from fractions import Fraction
from typing import Any, Generic, TypeAlias

from fminimax.errors import RuleError
from fminimax.notation import Move, Notation, State

Value: TypeAlias = int | float | Fraction

WIN, DRAW, LOSS = 1, 0, -1


class _Initial:
    def __repr__(self) -> str:
        return "<initial>"


INITIAL: Any = _Initial()  # the default of every `state` argument, since None may be a state


@dataclass(frozen=True, kw_only=True)
class Game(Generic[State, Move]):
    """A two-player, zero-sum game of perfect information. Every value belongs to the player to move.

    The rules:
        initial                     The first state. States are immutable and hashable.
        moves(state)                The legal moves. Asked only while the game goes on.
        play(state, move)           The next state.
        outcome(state)              None while the game goes on, then its value.
        again(state, move, after)   True when the same player moves next.
        reward(state, move, after)  Points for the player who moved.

    Claims save work, and must be true:
        canonical(state)            One playable state that stands for all its symmetric images.
        bounds(state)               (low, high), inclusive, for the value.
        pace(state)                 (win, loss, last): with best play a win takes at least `win` plies,
                                    a loss at least `loss`, and neither more than `last`.
        candidates(state)           Some of the legal moves, with at least one best move among them.
        stage(state)                An int that rises with every move.

    Advice never changes an exact answer:
        priority(state, move)       Higher is tried first.
        heuristic(state)            An estimate of the value, used only at a depth limit.

    >>> from fminimax import solve
    >>> take_away = Game(
    ...     initial=10,
    ...     moves=lambda left: range(1, min(3, left) + 1),
    ...     play=lambda left, taken: left - taken,
    ...     outcome=lambda left: None if left else LOSS,
    ... )
    >>> solve(take_away).verdict
    Verdict(value=1, plies=5)
    """

    initial: State
    moves: Callable[[State], Iterable[Move]]
    play: Callable[[State, Move], State]
    outcome: Callable[[State], Value | None]
    again: Callable[[State, Move, State], bool] | None = None
    reward: Callable[[State, Move, State], Value] | None = None
    canonical: Callable[[State], State] | None = None
    bounds: Callable[[State], tuple[Value, Value]] | None = None
    pace: Callable[[State], tuple[int, int, int]] | None = None
    candidates: Callable[[State], Iterable[Move]] | None = None
    stage: Callable[[State], int] | None = None
    priority: Callable[[State, Move], Value] | None = None
    heuristic: Callable[[State], Value] | None = None
    notation: Notation[State, Move] | None = None

    def __post_init__(self) -> None:
        for field in fields(self):
            rule = getattr(self, field.name)
            if field.name not in ("initial", "notation") and not callable(rule) and rule is not field.default:
                raise RuleError(f"`{field.name}` must be a function, not {rule!r}. Pass it without calling it.")
        if not isinstance(self.notation, Notation | None):
            raise RuleError(f"`notation` must be a fminimax.Notation, not {self.notation!r}.")
