"""A game is its rules: pure functions over immutable states."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, fields
from fractions import Fraction
from typing import Any, Generic, Self, TypeAlias

from fminimax.errors import RuleError
from fminimax.notation import Move, Notation, State
from fminimax.recipes import picklable

Value: TypeAlias = int | float | Fraction

WIN, DRAW, LOSS = 1, 0, -1


class _Initial:
    def __repr__(self) -> str:
        return "<initial>"


INITIAL: Any = _Initial()  # the default of every `state` argument, since None may be a state


@dataclass(frozen=True, kw_only=True)
class Game(Generic[State, Move]):
    """A two-player, zero-sum game of perfect information. Every value belongs to the player to move.

    The rules are pure functions. `again` is optional, and so is all that follows it.

    initial:                    the first state. States and moves are immutable and hashable.
    moves(state):               the legal moves, always in the same order. Asked only while the game goes on.
    play(state, move):          the next state.
    outcome(state):             None while the game goes on, and then its value for the player to move.
    again(state, move, after):  True when the same player moves next.
    reward(state, move, after): points for the player who moved.
    chance(state):              None where a player chooses, and otherwise pairs `(move, probability)`. `moves` is not
                                asked there, and the other rules apply to such a move as to any. It needs `again`.

    Claims save work. A false one can give wrong answers.

    canonical(state):  one playable state that stands for `state` and all its symmetric images.
    bounds(state):     `(low, high)`: the value lies between them, inclusive.
    pace(state):       `(win, loss, last)`: with best play, a win for the player to move takes at least `win` plies,
                       a loss at least `loss`, and neither more than `last`.
    candidates(state): some of the legal moves, with at least one best move among them.
    stage(state):      an int that no move lowers, such as the number of pieces placed or captured.

    Advice and notation never change an exact answer.

    priority(state, move): a number. Moves with higher numbers are tried first.
    heuristic(state):      an estimate of the value, on the scale of `outcome`. Used only at a depth limit.
    notation:              a `Notation`, which says how people write the positions and moves.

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
    chance: Callable[[State], Iterable[tuple[Move, Value]] | None] | None = None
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
        if self.chance and not self.again:
            raise RuleError(
                "A game with `chance` must give `again`, which says whether the player to move stays the same. "
                "After a roll of the dice it usually does. In a game for one player, give again=lambda *_: True."
            )
        if not isinstance(self.notation, Notation | None):
            raise RuleError(f"`notation` must be a fminimax.Notation, not {self.notation!r}.")

    def __getstate__(self) -> dict[str, Any]:
        return picklable(vars(self))

    def __deepcopy__(self, memo: object = None) -> Self:
        """A game never changes, so it is its own copy."""
        return self

    __copy__ = __deepcopy__
