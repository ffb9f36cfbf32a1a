"""Pig, the dice game, by the rules of Neller and Presser, "Optimal Play of the Dice Game Pig" (2004)."""

from fractions import Fraction
from functools import partial
from typing import NamedTuple

from fminimax import WIN, Game, Notation
from fminimax.games._boards import require, whole_numbers
from fminimax.games._identity import declared

ROLL, HOLD = "roll", "hold"

_DIE = tuple((face, Fraction(1, 6)) for face in range(1, 7))


class Scores(NamedTuple):
    """The points that the player to move has banked, the other's, this turn's, and whether the die is in the air."""

    own: int
    other: int
    turn_total: int
    rolling: bool


def pig(goal: int = 100) -> Game[Scores, str | int]:
    """Roll a die as often as you dare, adding up the faces. Hold to bank the total. A 1 loses it, and ends your turn.

    The first to reach `goal` wins. A position is the mover's score, the other's and the turn's total, as in 20,35,9,
    with the word rolling after it while the die is in the air. A move is roll, hold, or the face that comes up.
    """
    require("goal", goal, 1, 10_000)

    def play(scores: Scores, move: str | int) -> Scores:
        own, other, turn_total, _ = scores
        if isinstance(move, int):
            return Scores(other, own, 0, False) if move == 1 else Scores(own, other, turn_total + move, False)
        return Scores(own, other, turn_total, True) if move == ROLL else Scores(other, own + turn_total, 0, False)

    def read(text: str) -> Scores:
        points = text.lower().removesuffix("rolling")
        numbers = whole_numbers(points, "20,35,9")
        if len(numbers) != 3:
            raise ValueError("write the mover's score, the other's and the turn's total, as in 20,35,9.")
        if max(numbers[:2]) >= goal:
            raise ValueError(f"the game ends before a score of {goal} is banked.")
        return Scores(numbers[0], numbers[1], numbers[2], points != text.lower())

    def draw(scores: Scores) -> str:
        rows = {"goal": goal, "opponent": scores.other, "mover": scores.own, "this turn": scores.turn_total}
        return "\n".join(f"{name:<10}{points:>4}" for name, points in rows.items())

    game: Game[Scores, str | int] = Game(
        initial=Scores(0, 0, 0, False),
        moves=lambda scores: (ROLL, HOLD) if scores.turn_total else (ROLL,),
        chance=lambda scores: _DIE if scores.rolling else None,
        play=play,
        again=lambda scores, move, after: move not in (HOLD, 1),
        outcome=lambda scores: WIN if scores.own + scores.turn_total >= goal else None,
        stage=lambda scores: scores.own + scores.other,
        heuristic=lambda scores: (scores.own + scores.turn_total - scores.other) / goal,
        notation=Notation(
            read=read,
            write=lambda scores: ",".join(map(str, scores[:3])) + " rolling" * scores.rolling,
            draw=draw,
        ),
    )
    return declared(game, "pig", goal, recipe=partial(pig, goal))
