"""Games of OpenSpiel."""

import re
from collections.abc import Callable, Hashable
from difflib import get_close_matches
from typing import Any

from fminimax.adapters.wrapping import NO_MOVES, Position, with_notation
from fminimax.control import extras
from fminimax.core.phrases import counted
from fminimax.errors import InputError
from fminimax.game import Game
from fminimax.games._identity import declared

# OpenSpiel offers no key for a position. In these games the printed state and the player to move decide all that
# follows. Others have a rule about history, a move limit, or a half-made move that is not printed.
PRINTED_IN_FULL = frozenset(
    {
        "breakthrough",
        "clobber",
        "connect_four",
        "dots_and_boxes",
        "gomoku",
        "havannah",
        "hex",
        "mancala",
        "mnk",
        "nim",
        "othello",
        "pentago",
        "tic_tac_toe",
        "y",
    }
)
_NO_HORIZON = 10**9  # moves


def from_openspiel(game: Any, *, key: Callable[[Any], Hashable] | None = None) -> Game[Position, int]:
    """A pyspiel game, or its name as `pyspiel.load_game` takes it. Moves are its action numbers.

    It must be of perfect information, zero-sum and for two players who take turns, and list the outcomes of any chance.
    Where chance moves, the player to move is the one who chose last, or at first player 0. `native` is the pyspiel
    state of a position.

    key: what, besides the player to move, makes two pyspiel states one position. By default it is the printed state in
         games where that is known to be safe, and otherwise the whole history, which is always right but is slow.

    >>> from fminimax import solve
    >>> solution = solve(from_openspiel("tic_tac_toe"))
    >>> solution.verdict, len(solution)
    (Verdict(value=0, plies=None), 5478)
    """
    pyspiel = extras.require("pyspiel", "openspiel")
    game = _loaded(pyspiel, game) if isinstance(game, str) else game
    if not isinstance(game, pyspiel.Game):
        raise InputError(f'Expected a game of OpenSpiel or its name, such as "tic_tac_toe", not {type(game).__name__}.')
    if reasons := _objections(pyspiel.GameType, game):
        raise InputError(f"{game.get_type().short_name} cannot be solved by minimax: {'; '.join(reasons)}.")
    kind = game.get_type()
    name = game.get_parameters()["game"]["name"] if kind.short_name == "misere" else kind.short_name
    is_printed = name in PRINTED_IN_FULL  # misere changes only the outcomes
    if kind.short_name == "pig" and "horizon" not in str(game):  # its default limit on moves is no rule of the game
        game, is_printed = pyspiel.load_game("pig", game.get_parameters() | {"horizon": _NO_HORIZON}), True
    identity = key or (str if is_printed else lambda state: tuple(state.history()))
    bounds = _plain(game.min_utility()), _plain(game.max_utility())

    def wrapped(native: Any, last_mover: int, trail: Any) -> Position:
        seat = 1 - last_mover if native.is_terminal() else native.current_player()
        return Position(identity(native), last_mover if native.is_chance_node() else seat, native, trail)

    def play(position: Position, action: int) -> Position:
        if action not in position.native.legal_actions():  # OpenSpiel does not always look, and may crash
            raise InputError(f"{action!r} is not a legal action here.")
        return wrapped(position.native.child(action), position.seat, position.trail.cons(action))

    def outcome(position: Position) -> float | None:
        return _plain(position.native.returns()[position.seat]) if position.native.is_terminal() else None

    def chance(position: Position) -> Any:
        return position.native.chance_outcomes() if position.native.is_chance_node() else None

    start = game.new_initial_state()
    has_chance = kind.chance_mode != pyspiel.GameType.ChanceMode.DETERMINISTIC or start.is_chance_node()  # Chess960
    adapted: Game[Position, int] = Game(
        initial=wrapped(start, 0 if start.is_chance_node() else 1, NO_MOVES),
        moves=lambda position: position.native.legal_actions(),
        play=play,
        outcome=outcome,
        again=lambda position, action, after: after.seat == position.seat,
        chance=chance if has_chance else None,
        bounds=lambda position: bounds,
    )
    adapted = with_notation(adapted, ("Player 0", "Player 1"), _drawn, ",", re.compile(r"[^\s,;()\[\]]+").findall)
    classes = type(game), type(adapted.initial.native)  # a game of OpenSpiel may be written in Python
    own = [cls for cls in classes if cls.__module__.partition(".")[0] != "pyspiel"]
    return declared(adapted, "from_openspiel", str(game), key, *own, start=game if own else None)


def _loaded(pyspiel: Any, name: str) -> Any:
    short, bracket, parameters = name.strip().partition("(")
    short, known = short.strip().lower().replace("-", "_"), pyspiel.registered_names()
    if short not in known:
        close = get_close_matches(short, known, n=1)
        hint = f"Did you mean {close[0]}?" if close else "pyspiel.registered_names() lists its games."
        raise InputError(f"OpenSpiel has no game {short!r}. {hint}")
    try:
        return pyspiel.load_game(short + bracket + re.sub(r"\s*([,=()])\s*", r"\1", parameters))
    except Exception as error:
        raise InputError(f"OpenSpiel cannot load {name!r}: {str(error).strip()}") from error


def _objections(kinds: Any, game: Any) -> list[str]:
    kind, players = game.get_type(), game.num_players()
    objections = {
        f"it is for {counted(players, 'player')}, not two": players != 2,
        "its players do not take turns": kind.dynamics != kinds.Dynamics.SEQUENTIAL,
        "it has chance, but does not list the outcomes": kind.chance_mode == kinds.ChanceMode.SAMPLED_STOCHASTIC,
        "it has imperfect information": kind.information != kinds.Information.PERFECT_INFORMATION,
        "it is not zero-sum": kind.utility != kinds.Utility.ZERO_SUM,
    }
    return [objection for objection, applies in objections.items() if applies]


def _drawn(position: Position) -> str:
    return str(position.native).strip("\n")


def _plain(utility: float) -> float:
    return int(utility) if float(utility).is_integer() else utility
