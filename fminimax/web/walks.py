"""A position in the explorer: a start, and the moves played from it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from fminimax import Game, InputError, LimitError, Verdict
from fminimax.core import naming, rules
from fminimax.core.phrases import json_number
from fminimax.core.rules import Edge
from fminimax.game import Value
from fminimax.solution.wording import Wording, odds
from fminimax.web import plain_states
from fminimax.web.catalogue import Entry

MOST_MOVES = 1000  # both played, and to choose from


class Turn(NamedTuple):
    """A move that was played. Side 0 moves at the start."""

    side: int
    name: str
    edge: Edge
    by_chance: bool


@dataclass(frozen=True)
class Walk:
    """`side` is to move at `state`, and chooses from `edges`, by name. `points` are each side's rewards so far."""

    game: Game[Any, Any]
    start: Any
    turns: tuple[Turn, ...]
    state: Any
    side: int
    points: tuple[Value, Value]
    edges: dict[str, Edge]

    @property
    def lead(self) -> Value:
        """The mover's points so far, less the other's."""
        return self.points[self.side] - self.points[1 - self.side]

    @property
    def score(self) -> list[Value]:
        """Each side's points. Once the game is over, its outcome counts for the side that it favours."""
        score, outcome = list(self.points), rules.outcome(self.game, self.state) or 0
        if outcome >= 0 or self.wording.has_one_player:
            score[self.side] += outcome
        else:
            score[1 - self.side] -= outcome
        return score

    @cached_property
    def wording(self) -> Wording:
        """The words for this game's verdicts."""
        return Wording.of(self.game)

    @cached_property
    def odds(self) -> dict[str, Value]:
        """The probability of each move, by name. It is empty unless chance moves."""
        shares = odds(self.game, self.state).items()
        return {naming.move_text(self.game, self.state, move): share for move, share in shares}

    def players(self) -> list[str]:
        """Each side's name, as far as the notation has shown it."""
        if self.wording.has_one_player:
            return [naming.player_text(self.game, self.start) or "Player"]
        seen = [(0, self.start), *((turn.side ^ (not turn.edge.again), turn.edge.after) for turn in self.turns)]
        seen += [(self.side ^ (not edge.again), edge.after) for edge in self.edges.values()]
        firsts = dict(reversed(seen))
        names = [naming.player_text(self.game, firsts[side]) if side in firsts else None for side in (0, 1)]
        if names[0] and names[0] != names[1]:
            return [names[0], names[1] or "The other player"]
        return ["Player 1", "Player 2"]

    def told(self, verdict: Verdict) -> dict[str, Any]:
        """A verdict of the mover's for the page. Unlike the library's, it counts the points already won."""
        value, plies = verdict.value + self.lead, verdict.plies
        phrase = self.wording.verdict(Verdict(value, plies))
        return {
            "kind": result(value),
            "value": json_number(value),
            "plies": plies,
            "phrase": phrase,
            "words": phrase.partition(" ")[2],
            "short": self._short(value, plies),
        }

    def ending(self) -> str | None:
        """How the game has ended, with the points won on the way, or None."""
        if (outcome := rules.outcome(self.game, self.state)) is None:
            return None
        total = outcome + self.lead
        if self.wording.has_one_player or not total:
            return self.wording.ending(total)
        margin = self.wording.ending(max(total, -total)).removeprefix("a win")
        return f"{self.players()[self.side ^ (total < 0)]} wins{margin}"

    def _short(self, value: Value, plies: int | None) -> str:
        """A verdict in a few characters, for the board. Only what is certain is rounded to 0% or 100%."""
        if self.wording.is_won_or_lost and value:
            percent = 50 * (1 + float(value))
            return f"{percent:.0f}%" if abs(value) == 1 else f"{min(max(percent, 0.1), 99.9):.1f}%"
        if self.game.chance:
            return _signed(float(value)) if value else "0"
        figure = "" if not value else str(plies) if abs(value) == 1 and plies is not None else _signed(value)
        return result(value)[0].upper() + figure


def result(value: Value) -> str:
    """Win, draw or loss."""
    return "win" if value > 0 else "loss" if value < 0 else "draw"


def walk(entry: Entry, position: str | None, moves: Sequence[str]) -> Walk:
    """Play the named moves from `position`, or from the game's start."""
    game = entry.make()
    if len(moves) > MOST_MOVES:
        raise InputError(f"The explorer follows at most {MOST_MOVES:,} moves. Start from a later position.")
    if position is not None:
        start = rules.start(game, plain_states.read_position(game, position))
    else:
        start = rules.start(game) if entry.stored is None else entry.stored.roots[0]
    state, side, turns = start, 0, []
    points: list[Value] = [0, 0]
    for name in moves:
        edge = rules.edge(game, state, naming.read_move(game, state, name, _legal(game, state)))
        turns.append(Turn(side, naming.move_text(game, state, edge.move), edge, rules.is_chance(game, state)))
        points[side] += edge.reward
        state, side = edge.after, side ^ (not edge.again)
    edges: dict[str, Edge] = {}
    for move in _legal(game, state):
        name = naming.move_text(game, state, move)
        if edges.setdefault(name, edge := rules.edge(game, state, move)) != edge:
            raise rules.broken(f"Two moves are both named {name!r}. Give each its own name in the Notation.", state)
    return Walk(game, start, tuple(turns), state, side, (points[0], points[1]), edges)


def _legal(game: Game[Any, Any], state: Any) -> list[Any]:
    if rules.outcome(game, state) is not None:
        return []
    moves = rules.first_moves(game, state, MOST_MOVES + 1)
    if len(moves) > MOST_MOVES:
        raise LimitError(f"This position has more than {MOST_MOVES:,} moves to show. Ask `fminimax value` instead.")
    return moves


def _signed(value: Value) -> str:
    return f"{value:+.3g}" if isinstance(value, float) else f"{'+' * (value > 0)}{value}"
