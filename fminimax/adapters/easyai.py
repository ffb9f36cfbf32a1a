"""Games written for easyAI."""

from collections.abc import Callable
from contextlib import redirect_stdout
from copy import deepcopy
from io import StringIO
from numbers import Real
from typing import Any

from fminimax.adapters.wrapping import NO_MOVES, Position, by_contents, hashable_move, native_move, with_notation
from fminimax.errors import InputError
from fminimax.game import DRAW, LOSS, WIN, Game
from fminimax.games._identity import declared

_NEEDED = "possible_moves", "make_move", "is_over", "switch_player", "current_player"
_CALLED = "possible_moves make_move is_over switch_player current_player opponent_index scoring win lose"


def from_easyai(
    game: Any, scoring: Callable[[Any], float] | None = None, *, win_score: float | None = None
) -> Game[Position, Any]:
    """An easyAI TwoPlayerGame, from its present position. It is never changed: each state's `native` is a copy.

    scoring:   the score for the player to move, as easyAI's Negamax takes it. By default the game's own `scoring`.
               Without one, it is WIN if the game's `win()` is true, LOSS if its `lose()` is, and otherwise DRAW.
    win_score: the most that a result can count for either player. With it, `search` can call a win exact.

    Positions are told apart by every attribute of the game and its players. `ttentry` is not used, as it may leave out
    something that matters.

    >>> from easyAI.games import TicTacToe
    >>> from fminimax import solve
    >>> solution = solve(from_easyai(TicTacToe(players=None)))
    >>> solution.verdict, len(solution)
    (Verdict(value=0, plies=None), 5478)
    """
    if isinstance(game, type):
        raise InputError(f"{game.__name__} is a class. Pass a game, as in {game.__name__}(players).")
    if lacking := [name for name in _NEEDED if not hasattr(game, name)]:
        raise InputError(f"{type(game).__name__} is no TwoPlayerGame of easyAI 2: it lacks {', '.join(lacking)}.")
    if win_score is not None and not (isinstance(win_score, Real) and win_score > 0):
        raise InputError(f"`win_score` must be a number above 0, not {win_score!r}.")
    score = scoring or _own_scoring(game)
    most = WIN if win_score is None and score is _won_or_lost else win_score
    # A player's algorithm, with its table, is no part of the position.
    algorithms = [getattr(player, "AI_algo", None) for player in getattr(game, "players", None) or ()]
    shared = {id(algorithm): algorithm for algorithm in algorithms if algorithm is not None}

    def copied(native: Any) -> Any:
        return deepcopy(native, dict(shared))

    def wrapped(native: Any, trail: Any) -> Position:
        native.is_over()  # some games store the result in an attribute here, which `scoring` reads
        return by_contents(native, int(native.current_player != 1), trail, shared)

    def play(position: Position, move: Any) -> Position:
        native = copied(position.native)
        native.make_move(native_move(move))
        native.switch_player()
        return wrapped(native, position.trail.cons(move))

    def outcome(position: Position) -> Any:
        if not position.native.is_over():
            return None
        result = score(position.native)
        return result if most is None else max(-most, min(result, most))

    def draw(position: Position) -> str:
        if not hasattr(position.native, "show"):
            return repr(position)
        with redirect_stdout(StringIO()) as shown:
            position.native.show()
        return shown.getvalue().strip("\n")

    adapted: Game[Position, Any] = Game(
        initial=wrapped(copied(game), NO_MOVES),
        moves=lambda position: [hashable_move(move) for move in position.native.possible_moves()],
        play=play,
        outcome=outcome,
        again=lambda position, move, after: after.seat == position.seat,
        bounds=None if most is None else lambda position: (-most, most),
        heuristic=None if score is _won_or_lost else lambda position: score(position.native),
    )
    adapted = with_notation(adapted, ("Player 1", "Player 2"), draw)
    return declared(adapted, "from_easyai", type(game), _CALLED, scoring, win_score, start=adapted.initial.native)


def _own_scoring(game: Any) -> Callable[[Any], Any]:
    if hasattr(game, "scoring"):
        return lambda native: native.scoring()
    if hasattr(game, "win") or hasattr(game, "lose"):
        return _won_or_lost
    raise InputError(
        f"{type(game).__name__} has no scoring(), win() or lose(), so its result is unknown. "
        "Pass scoring=, a function from the game to the score of the player to move."
    )


def _won_or_lost(native: Any) -> int:
    if hasattr(native, "lose") and native.lose():
        return LOSS
    return WIN if hasattr(native, "win") and native.win() else DRAW
