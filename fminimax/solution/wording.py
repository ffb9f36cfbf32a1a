"""The words for one game's verdicts. With `chance`, a value is an average, and is never called a win or a loss."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import ROUND_CEILING, Context
from typing import Any, Self

from fminimax.core import naming, rules
from fminimax.core.phrases import expectation_in_words, in_words, whose_verdict
from fminimax.game import Game, Value
from fminimax.introspection import outcomes
from fminimax.results import Verdict


@dataclass(frozen=True)
class Wording:
    """The two flags are set only in a game with `chance`.

    >>> from fminimax.games import pig
    >>> wording = Wording.of(pig())
    >>> wording.verdict(Verdict(0.5, None)), wording.ending(-1)
    ('a 75.00% chance of winning', 'a loss')
    """

    game: Game[Any, Any]
    is_won_or_lost: bool = False
    has_one_player: bool = False

    @classmethod
    def of(cls, game: Game[Any, Any]) -> Self:
        """The wording of a game."""
        return cls(game, outcomes.is_won_or_lost(game), outcomes.has_one_player(game)) if game.chance else cls(game)

    def verdict(self, verdict: Verdict) -> str:
        """What a move, or a position where play goes on, is worth to its player."""
        return expectation_in_words(verdict.value, self.is_won_or_lost) if self.game.chance else in_words(verdict)

    def brief(self, verdict: Verdict) -> str:
        """The same without its article, for a list."""
        return self.verdict(verdict).partition(" ")[2]

    def ending(self, value: Value) -> str:
        """The result of a finished game."""
        if self.has_one_player and not self.is_won_or_lost:
            return f"a result of {number_text(value)}"
        return in_words(Verdict(value, None if self.game.reward else 0))

    def position(self, state: Any, verdict: Verdict) -> str:
        """What any position is worth to the player to move."""
        return self.verdict(verdict) if rules.outcome(self.game, state) is None else self.ending(verdict.value)

    def subject(self, state: Any, is_exact: bool = True) -> str:
        """The words before the verdict of a position."""
        over = rules.outcome(self.game, state) is not None
        if self.has_one_player:
            return "The game is over" if over else "With best play" if is_exact else "From here"
        whose = whose_verdict(naming.player_text(self.game, state), over=over)
        return f"Chance moves next. {whose}" if rules.is_chance(self.game, state) else whose

    def sentence(self, state: Any, verdict: Verdict) -> tuple[str, str]:
        """A position's verdict in full, as an opening and the words to stress."""
        words = self.position(state, verdict)
        share = re.search(r"\S+%", words)
        if share and state == self.game.initial and not self.has_one_player:
            return "With best play, ", f"the first player wins {share[0]} of games"
        return f"{self.subject(state)}: ", words


def move_notes(game: Game[Any, Any], state: Any, best: Iterable[Any]) -> dict[Any, str]:
    """What stands beside moves in a list: "best" or, where chance moves, their probabilities."""
    if not rules.is_chance(game, state):
        return dict.fromkeys(best, "best")
    return {move: f"probability {number_text(share)}" for move, share in odds(game, state).items()}


def odds(game: Game[Any, Any], state: Any) -> dict[Any, Value]:
    """The probability of each move, even one that `chance` lists twice. It is empty unless chance moves."""
    totals: dict[Any, Value] = {}
    for move, share in (rules.is_chance(game, state) and rules.chances(game, state)) or ():
        totals[move] = totals.get(move, 0) + share
    return totals


def number_text(number: Value) -> str:
    """A fraction in full, and a float to six digits."""
    return f"{number:.6g}" if isinstance(number, float) else str(number)


def error_in_words(error: float) -> str:
    """A sentence on `stats.error`, which is rounded up so that it stays a bound.

    >>> error_in_words(4.21e-10), error_in_words(0)
    ('No value is off by more than 4.3e-10.', 'The values are exact.')
    """
    bound = float(Context(prec=2, rounding=ROUND_CEILING).create_decimal(repr(float(error))))
    return f"No value is off by more than {bound:g}." if error else "The values are exact."
