"""Help for testing your own rules with Hypothesis, which must be installed."""

from typing import TYPE_CHECKING, Any

from fminimax.control.extras import require
from fminimax.core import rules
from fminimax.core.validation import check_options
from fminimax.game import INITIAL, Game
from fminimax.notation import State

if TYPE_CHECKING:
    from hypothesis.strategies import DrawFn, SearchStrategy

__all__ = ["positions"]


def positions(game: Game[State, Any], state: State = INITIAL, *, plies: int = 200) -> "SearchStrategy[State]":
    """A Hypothesis strategy of the positions that can be reached from `state`, finished ones included.

    A failing example shrinks towards the start, and towards the first of the moves.

    plies: the most moves to play.

    >>> from hypothesis import find
    >>> from fminimax.games import nim
    >>> find(positions(nim((2, 3))), lambda heaps: 0 in heaps)
    (0, 3)
    """
    strategies, root = require("hypothesis.strategies", "hypothesis"), rules.start(game, state)
    check_options(plies=plies)

    def position(draw: "DrawFn") -> State:
        line, length = [root], draw(strategies.integers(0, plies))
        while len(line) <= length and (moves := rules.legal_moves(game, line[-1])):
            line.append(rules.edge(game, line[-1], draw(strategies.sampled_from(moves))).after)
        return line[length % len(line)]  # type: ignore[no-any-return]  # or most games would be at their end

    return strategies.composite(position)()  # type: ignore[no-any-return]
