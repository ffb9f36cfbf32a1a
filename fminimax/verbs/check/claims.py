"""The tests of a game's claims and advice. Each looks at one position, and says what is wrong there or returns None."""

import reprlib
from collections.abc import Mapping
from dataclasses import replace
from math import inf, isclose
from typing import Any

from toolz import groupby

from fminimax.core import naming, rules
from fminimax.core.phrases import counted
from fminimax.core.scores import Score, Scoring
from fminimax.game import Game, Value
from fminimax.verbs.check.explored import SeenMove, SeenPosition
from fminimax.verbs.check.intervals import Interval


class Claims:
    """Tests the claims of `game` against `intervals`, which were proved from its rules alone."""

    def __init__(self, game: Game[Any, Any], intervals: Mapping[SeenPosition, Interval]) -> None:
        self._game, self._intervals, self._scoring = game, intervals, Scoring.of(game)
        self._images: dict[Any, Any] = {}

    def distrust_bounds(self) -> None:
        """Stop using `bounds` once it is found false, so that `pace` is not blamed for it."""
        self._game = replace(self._game, bounds=None)

    def canonical(self, node: SeenPosition) -> str | None:
        """A state and its image must end alike and have matching moves. If all do, they have the same verdicts."""
        game, image = self._game, self._image(node.state)
        if image == node.state:
            return None
        if self._image(image) != image:
            second = naming.safe_position_text(game, self._image(image))
            fault = f"which it then maps to {second}. It must leave its own results unchanged"
        elif (outcome := rules.outcome(game, image)) != node.outcome:
            fault = f"whose outcome is {outcome} and not {node.outcome}, so that is no symmetry of the game"
        elif node.expanded:
            own = {(self._image(step.node.state), step.again, step.reward): step.move for step in node.steps.values()}
            its = {(self._image(edge.after), edge.again, edge.reward): edge.move for edge in rules.edges(game, image)}
            lone = [f"{self._name(node.state, move)} here" for key, move in own.items() if key not in its]
            lone += [f"{self._name(image, move)} there" for key, move in its.items() if key not in own]
            if not (difference := f"the move {lone[0]} has no counterpart" if lone else self._other_odds(node, image)):
                return None
            fault = (
                f"but {difference}. Either that is no symmetry of the game, or the images of "
                "a position one move later are not all mapped to the same state"
            )
        else:
            return None
        return f"`canonical` maps this position to {naming.safe_position_text(game, image)}, {fault}."

    def bounds(self, node: SeenPosition) -> str | None:
        """The claimed interval must overlap the proved one."""
        low, high = self._bounds(node)
        (least, _), (most, _), _ = self._interval(node)
        if low > high:
            return f"`bounds` gave ({low}, {high}). The lower one comes first."
        if _above(least, high) or _above(low, most):
            value = least if least == most else f"at least {least}" if least > high else f"at most {most}"
            return f"`bounds` gave ({low}, {high}), but the value for the player to move is {value}."
        return None

    def pace(self, node: SeenPosition) -> str | None:
        """Where the value is known and is not 0, the claimed plies must overlap the proved ones."""
        assert self._game.pace
        win, loss, last = rules.numbers("pace", self._game.pace, node.state, 3)
        low, high, _ = self._interval(node)
        least, most = self._bounds(node)
        value = max(low[0], least)
        if not self._scoring.has_plies or not value or value != min(high[0], most):
            return None
        quick, slow = (high, low) if value > 0 else (low, high)
        fewest, longest = abs(quick[1]) if quick[0] == value else 1, abs(slow[1]) if slow[0] == value else inf
        soonest = win if value > 0 else loss
        if longest >= soonest and fewest <= last:
            return None
        plies = fewest if fewest == longest else f"at most {longest}" if longest < soonest else f"at least {fewest}"
        given = "" if low[0] == high[0] else " (if `bounds` is true)"
        result = "wins" if value > 0 else "loses"
        return (
            f"`pace` gave ({win}, {loss}, {last}), but the player to move {result}{given}, and the plies are {plies}."
        )

    def candidates(self, node: SeenPosition) -> str | None:
        """They must be legal, and no move left out may be provably better than all of them."""
        assert self._game.candidates
        assert node.moves
        kept = rules.listed(self._game.candidates, "candidates", node.state)
        indexes = _indexes(node.moves, kept)
        if None in indexes:
            return f"`candidates` gave {reprlib.repr(kept[indexes.index(None)])}, which is not one of the legal moves."
        if not node.expanded or not self._intervals:
            return None
        hope = max(self._worth(node.steps[index]).high for index in indexes if index is not None)
        best = max(node.steps.values(), key=lambda step: self._worth(step).low)
        sure = self._worth(best).low
        if not (_above(sure[0], hope[0]) or (sure[0] == hope[0] and sure > hope)):
            return None
        names = naming.shortened([self._name(node.state, move) for move in kept])
        return (
            f"`candidates` gave {names}, worth at best {_in_words(hope)}, and left out "
            f"{self._name(node.state, best.move)}, worth at least {_in_words(sure)}. It must keep a best move."
        )

    def stage(self, node: SeenPosition) -> str | None:
        """No move may lower it."""
        before = rules.stage(self._game, node.state)
        for step in node.steps.values():
            if (after := rules.stage(self._game, step.node.state)) < before:
                name = self._name(node.state, step.move)
                return f"`stage` goes from {before} to {after} with the move {name}. It must never fall."
        return None

    def stage_of_images(self, node: SeenPosition) -> str | None:
        """A solver keeps only representatives, so the stage must not fall between those either."""
        before = rules.stage(self._game, self._image(node.state))
        for step in node.steps.values():
            if (after := rules.stage(self._game, self._image(step.node.state))) < before:
                return (
                    f"Between the states that `canonical` gives, `stage` goes from {before} to {after} with the move "
                    f"{self._name(node.state, step.move)}. Give symmetric positions the same stage."
                )
        return None

    def priority(self, node: SeenPosition) -> str | None:
        """It need only be a number."""
        assert self._game.priority
        for step in node.steps.values():
            rank = rules.ask("priority", self._game.priority, node.state, step.move)
            if not isinstance(rank, int):
                rules.number("priority", rank, node.state)
        return None

    def purity(self, node: SeenPosition) -> str | None:
        """Claims and advice must give the same answer twice."""
        game, names = self._game, ["canonical", "stage"]
        names += ["bounds", "pace", "heuristic"] if node.moves else []
        questions: list[tuple[str, tuple[Any, ...]]] = [(name, ()) for name in names]
        questions += [("priority", (move,)) for move in (node.moves or ())[:1] if not node.odds]
        for name, arguments in questions:
            if rule := getattr(game, name):
                try:
                    first, second = rule(node.state, *arguments), rule(node.state, *arguments)
                    if first != second and first == first:
                        return f"`{name}` gave two different answers for one state. It must depend on nothing else."
                except Exception:  # the rule's own test reports this
                    continue
        return None

    def _other_odds(self, node: SeenPosition, image: Any) -> str | None:
        """How chance treats a position and its image differently, given that their moves have the same effects."""
        if bool(odds := rules.chances(self._game, image)) != bool(node.odds):
            return "chance moves in one of them, and a player in the other"
        own, its = self._effects(node.state, node.odds or []), self._effects(image, odds or [])
        for effect, (move, here) in own.items():
            if _above(max(here, there := its[effect][1]), min(here, there)):
                return f"the result of {self._name(node.state, move)} has the probability {here} here and {there} there"
        return None

    def _effects(self, state: Any, odds: list[tuple[Any, Value]]) -> dict[Any, tuple[Any, Value]]:
        """For each effect that chance can have, one move that has it, and the probability of all that do."""
        effects = groupby(lambda pair: rules.edge(self._game, state, pair[0], canonical=True)[1:], odds)
        return {effect: (pairs[0][0], sum(each for _, each in pairs)) for effect, pairs in effects.items()}

    def _interval(self, node: SeenPosition) -> Interval:
        return self._intervals.get(node, Interval((-inf, 0), (inf, 0)))

    def _worth(self, step: SeenMove) -> Interval:
        return self._intervals[step.node].worth_of(step, self._scoring)

    def _bounds(self, node: SeenPosition) -> list[Value]:
        return rules.numbers("bounds", self._game.bounds, node.state, 2) if self._game.bounds else [-inf, inf]

    def _image(self, state: Any) -> Any:
        if state not in self._images:
            self._images[state] = rules.representative(self._game, state)
        return self._images[state]

    def _name(self, state: Any, move: Any) -> str:
        return naming.move_text(self._game, state, move)


def _indexes(moves: list[Any], kept: list[Any]) -> list[int | None]:
    try:
        return list(map({move: index for index, move in enumerate(moves)}.get, kept))
    except TypeError:
        return [moves.index(move) if move in moves else None for move in kept]


def _above(value: Value, limit: Value) -> bool:
    """Greater, and not just by the rounding of a sum of floats."""
    return value > limit and not (isinstance(value - limit, float) and isclose(value, limit, abs_tol=1e-12))


def _in_words(score: Score) -> str:
    value, haste = score
    return f"{value} in {counted(abs(haste), 'ply', 'plies')}" if haste else str(value)
