"""The interface of the textbooks: a state with methods, a maximizer and a minimizer."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import replace
from math import inf
from numbers import Integral, Real
from typing import Any

from fminimax.adapters.wrapping import NO_MOVES, Position, hashable_move, native_move, of_game_state, with_notation
from fminimax.algorithms.alphabeta import AlphaBeta
from fminimax.core.frozen import compiled_as
from fminimax.core.scores import Scoring, as_value
from fminimax.core.validation import depth_limit
from fminimax.errors import InputError
from fminimax.game import Game
from fminimax.games._identity import declared
from fminimax.introspection.snapshot import overrides

_MAX, _MIN = 0, 1
_CALLED = "get_legal_moves make_move is_terminal evaluate"


class GameState(ABC):
    """A position of a game in which a maximizer and a minimizer take turns.

    >>> class Counter(GameState):
    ...     def __init__(self, value): self.value = value
    ...     def get_legal_moves(self): return [1, 2]
    ...     def make_move(self, move): return Counter(self.value + 1 if move == 1 else self.value - 2)
    ...     def is_terminal(self): return False
    ...     def evaluate(self): return self.value
    >>> minimax(Counter(0), 2)
    (-1, 1)
    """

    @abstractmethod
    def get_legal_moves(self) -> Iterable[Any]:
        """The moves of the player to move. There is at least one unless the game is over."""

    @abstractmethod
    def make_move(self, move: Any) -> "GameState":
        """A new state. This one stays as it is."""

    @abstractmethod
    def is_terminal(self) -> bool:
        """Whether the game is over."""

    @abstractmethod
    def evaluate(self) -> float:
        """The score for the maximizer: the result of a finished game, and otherwise an estimate."""


def minimax(
    state: GameState, depth: float, alpha: float = -inf, beta: float = inf, maximizing_player: bool = True
) -> tuple[float, Any]:
    """The maximizer's score and the first best move, by fail-soft alpha-beta in the order of `get_legal_moves`.

    The move is None at depth 0 and at the end of the game. States are neither hashed nor compared.

    >>> class Tree(GameState):
    ...     def __init__(self, node): self.node = node
    ...     def get_legal_moves(self): return range(len(self.node))
    ...     def make_move(self, move): return Tree(self.node[move])
    ...     def is_terminal(self): return isinstance(self.node, int)
    ...     def evaluate(self): return self.node
    >>> minimax(Tree([[3, 5], [2, 9]]), 2), minimax(Tree([[3, 5], [2, 9]]), 2, maximizing_player=False)
    ((3, 0), (5, 0))
    """
    plies, least, most = depth_limit(depth), as_value(alpha), as_value(beta)
    if least is None or most is None:
        raise InputError(
            f"`alpha` and `beta` must be numbers, such as -math.inf and math.inf: got {alpha!r}, {beta!r}."
        )
    game = _game(state, maximizing_player, lambda native, seat, trail: Position(object(), seat, native, trail))
    low, high = (least, most) if maximizing_player else (-most, -least)
    # A window that is the wrong way round cuts after the first move everywhere, just as an empty one does.
    searcher = AlphaBeta(game, Scoring.VALUE_ALONE, capacity=0)
    found = searcher.search(game.initial, inf if plies is None else plies, (low, 0), (max(low, high), 0))
    return found.score[0] if maximizing_player else 0 - found.score[0], found.line[0] if found.line else None


def from_state(state: GameState, maximizing_player: bool = True) -> Game[Position, Any]:
    """The game that starts at `state`. Its values are for the player to move, so the minimizer's are negated.

    States count as one position if they are equal by their own `__eq__` and `__hash__` or, without both, if their
    attributes are. The order of a dict does not count. `native` is the GameState of a position.

    >>> from fminimax import solve
    >>> class Sticks(GameState):
    ...     def __init__(self, left, sign): self.left, self.sign = left, sign
    ...     def get_legal_moves(self): return [take for take in (1, 2) if take <= self.left]
    ...     def make_move(self, take): return Sticks(self.left - take, -self.sign)
    ...     def is_terminal(self): return self.left == 0
    ...     def evaluate(self): return -self.sign if self.left == 0 else 0
    >>> solution = solve(from_state(Sticks(7, 1)))
    >>> solution.verdict, solution.best_moves()
    (Verdict(value=1, plies=5), (1,))
    """

    def draw(position: Position) -> str:
        described = overrides(position.native, "__str__") or overrides(position.native, "__repr__")
        return str(position.native) if described else repr(position)

    game = _game(state, maximizing_player, of_game_state)
    game = replace(game, moves=lambda position: [hashable_move(move) for move in _moves(position)])
    game = with_notation(game, ("MAX", "MIN"), draw)
    return declared(game, "from_state", type(state), _CALLED, start=(state, bool(maximizing_player)))


def _game(state: GameState, maximizing: bool, wrap: Callable[[Any, int, Any], Position]) -> Game[Position, Any]:
    if isinstance(state, type):
        raise InputError(f"{state.__name__} is a class. Pass a state, as in {state.__name__}().")
    if lacking := sorted(name for name in GameState.__abstractmethods__ if not callable(getattr(state, name, None))):
        raise InputError(f"{type(state).__name__} is no GameState: it lacks the methods {', '.join(lacking)}.")

    def play(position: Position, move: Any) -> Position:
        after = position.native.make_move(native_move(move))
        if after is None:
            raise TypeError("make_move() returned None. It must return a new state, and leave its own unchanged.")
        return wrap(after, 1 - position.seat, _extended(position, move))

    return Game(
        initial=wrap(state, _MAX if maximizing else _MIN, NO_MOVES),
        moves=_moves,
        play=play,
        outcome=lambda position: _score(position) if position.native.is_terminal() else None,
        heuristic=_score,
    )


_position = of_game_state  # its name in pickles of 0.1.0


@compiled_as(lambda position, move: None)
def _extended(position: Position, move: Any) -> Any:
    return position.trail.cons(move)


def _moves(position: Position) -> list[Any]:
    if moves := list(position.native.get_legal_moves()):
        return moves
    raise ValueError("get_legal_moves() gave no move, but is_terminal() is False. End the game, or offer a pass.")


def _score(position: Position) -> Any:
    score = position.native.evaluate()
    if not isinstance(score, Real):
        raise TypeError(f"evaluate() returned {score!r}. It must return a number, for an unfinished game too.")
    exact = int(score) if isinstance(score, Integral) else score  # negating one of NumPy's ints can wrap round
    return exact if position.seat == _MAX else 0 - exact
