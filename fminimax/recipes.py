"""`pickle` cannot store a closure. So the functions of a bundled or combined game carry the call that made the game.

The pickle holds that call, and unpickling makes it again, once, and takes the functions from its result.
"""

from collections.abc import Callable, Mapping
from copy import copy
from operator import attrgetter
from types import FunctionType
from typing import Any

from fminimax.notation import Notation

Recipe = Callable[[], Any]  # a `partial` of a function that pickle can name, with immutable arguments


def attach(fields: Mapping[str, Any], recipe: Recipe, prefix: str = "") -> None:
    """Note on each function among a game's `fields` that `recipe` makes it. No other game may have these functions."""
    for name, item in fields.items():
        if isinstance(item, Notation):
            attach(vars(item), recipe, f"{name}.")
        elif isinstance(item, FunctionType):
            vars(item)["__recipe__"] = item.__code__, recipe, prefix + name


def picklable(fields: Mapping[str, Any]) -> dict[str, Any]:
    """A game's fields, with a stand-in for each function that has a recipe."""
    games: dict[Recipe, _Result] = {}

    def stand_in(item: Any) -> Any:
        if isinstance(item, Notation):
            vars(twin := copy(item)).update({name: stand_in(function) for name, function in vars(item).items()})
            return twin
        if isinstance(item, FunctionType) and "__recipe__" in vars(item):
            code, recipe, path = vars(item)["__recipe__"]
            if code is item.__code__:  # `functools.wraps` copies the note to other code
                return _Result(attrgetter(path), games.setdefault(recipe, _Result(recipe)))
        return item

    return {name: stand_in(item) for name, item in fields.items()}


class _Result:
    """Is unpickled as `function(*arguments)`."""

    def __init__(self, function: Callable[..., Any], *arguments: Any) -> None:
        self._call = function, arguments

    def __reduce__(self) -> tuple[Any, ...]:
        return self._call
