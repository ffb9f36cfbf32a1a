"""A declared identity, by which stored solutions know a game however its code is worded."""

from collections.abc import Callable
from dataclasses import replace
from types import FunctionType
from typing import Any, TypeVar

from fminimax import Game
from fminimax.recipes import Recipe, attach

State = TypeVar("State")
Move = TypeVar("Move")


def declared(
    game: Game[State, Move],
    name: str,
    *arguments: Any,
    revision: int = 1,
    start: Any = None,
    recipe: Recipe | None = None,
) -> Game[State, Move]:
    """`game`, with each function marked so that its digest is that of these values, and not that of its code.

    The mark is on the functions, so one that a user puts in place of a rule is digested as code again.

    arguments: all that the functions depend on. The user's functions and classes among them are digested as code,
               and of a class the methods count that a string among them names.
    revision:  raise it with any change to what a state means, or to the result of a rule, `canonical` or `stage`.
    start:     the user's object that an adapter starts from.
    recipe:    the call that makes these functions again, for `pickle`. The first state that it gives is not used.
    """

    def marked(field: str, function: Any) -> Callable[..., Any]:
        # A copy is marked, since other games may share the function.
        copy = FunctionType(function.__code__, function.__globals__, None, function.__defaults__, function.__closure__)
        copy.__kwdefaults__ = function.__kwdefaults__
        vars(copy)["__declared__"] = copy.__code__, (name, revision, *arguments), field, start
        return copy

    def all_marked(record: Any) -> Any:
        functions = {field: item for field, item in vars(record).items() if isinstance(item, FunctionType)}
        return replace(record, **{field: marked(field, function) for field, function in functions.items()})

    result: Game[State, Move] = all_marked(replace(game, notation=all_marked(game.notation)))
    if recipe:
        attach(vars(result), recipe)
    return result
