"""The most that a game can be worth, as far as the source of `outcome` makes that certain.

Without a bound, a proof that has found a win must go on to show that no line wins more. That costs as much again, and
where positions can repeat it takes the whole game.
"""

import ast
from collections.abc import Iterator
from dataclasses import replace
from inspect import CO_ASYNC_GENERATOR, CO_COROUTINE, CO_GENERATOR
from math import inf
from types import FunctionType, ModuleType
from typing import Any

from fminimax.game import Game
from fminimax.introspection.source import NoSource, definition
from fminimax.notation import Move, State

_MOST_VALUE = 1 << 20  # a larger finite bound would make native code widen its scores, perhaps for nothing
_MOST_HELPERS = 8  # one inside another
_LAZY = CO_GENERATOR | CO_COROUTINE | CO_ASYNC_GENERATOR


class _Unknown(Exception):
    """The value is computed as the game is played."""


def bounded(game: Game[State, Move]) -> Game[State, Move]:
    """The game with `bounds`, if it has none and no `reward`, and `outcome` returns nothing but constants."""
    if game.bounds or game.reward:
        return game
    try:
        most = max(_sizes(game.outcome, _MOST_HELPERS), default=0)
    except (_Unknown, NoSource):
        return game
    if most == inf or (0 < most <= _MOST_VALUE and most == int(most)):
        return replace(game, bounds=lambda state: (-most, most), pace=None)  # `pace` has no effect without `bounds`
    return game


def is_won_or_lost(game: Game[Any, Any]) -> bool:
    """Whether every finished game is certain to be a plain WIN or LOSS, so that a value gives a chance of winning."""
    try:
        return not game.reward and set(_sizes(game.outcome, _MOST_HELPERS)) == {1}
    except (_Unknown, NoSource):
        return False


def has_one_player(game: Game[Any, Any]) -> bool:
    """Whether `again` is written to return True and nothing else, so that the turn is certain never to pass."""
    if type(game.again) is not FunctionType:
        return False
    try:
        node = definition(game.again)
    except NoSource:
        return False
    body = [node.body] if isinstance(node, ast.Lambda) else node.body[ast.get_docstring(node) is not None :]
    return [ast.unparse(part) for part in body] in (["True"], ["return True"])


def _sizes(function: Any, helpers: int) -> Iterator[int | float]:
    """The absolute value of each number that a function can return."""
    is_plain = type(function) is FunctionType and not function.__code__.co_flags & _LAZY
    if not (is_plain and helpers):
        raise _Unknown
    node = definition(function)
    for result in [node.body] if isinstance(node, ast.Lambda) else _returned(node):
        yield from _sizes_of(result, function, helpers)


def _returned(node: ast.AST) -> Iterator[ast.expr]:
    """The expressions that a function returns, leaving out those of the functions defined in it."""
    for part in ast.iter_child_nodes(node):
        if isinstance(part, ast.Return) and part.value:
            yield part.value
        elif not isinstance(part, ast.FunctionDef | ast.AsyncFunctionDef | ast.expr):
            yield from _returned(part)


def _sizes_of(node: ast.expr, function: FunctionType, helpers: int) -> Iterator[int | float]:
    match node:
        case ast.IfExp():
            yield from _sizes_of(node.body, function, helpers)
            yield from _sizes_of(node.orelse, function, helpers)
        case ast.UnaryOp(op=ast.USub() | ast.UAdd()):
            yield from _sizes_of(node.operand, function, helpers)
        case ast.Call():
            yield from _sizes(_constant(node.func, function), helpers - 1)
        case ast.Name(id=name) if helpers and (values := _assigned(name, function)):
            for each in values:
                yield from _sizes_of(each, function, helpers - 1)
        case _ if (value := _constant(node, function)) is not None:
            if type(value) not in (int, float) or value != value:
                raise _Unknown
            yield abs(value)


def _assigned(name: str, function: FunctionType) -> list[ast.expr]:
    """All that a local variable can be, if `name = ...` is the only way in which the function ever binds that name."""
    parts = list(ast.walk(definition(function)))
    plain = [part for part in parts if isinstance(part, ast.Assign) and ast.unparse(part.targets[0]) == name]
    uses = sum(isinstance(part, ast.Name) and part.id == name and isinstance(part.ctx, ast.Load) for part in parts)
    mentions = sum(name in vars(part).values() for part in parts)  # also as a parameter, an import or a pattern
    is_plain = name in function.__code__.co_varnames and mentions == uses + len(plain)
    return [part.value for part in plain] if is_plain else []


def _constant(node: ast.expr, function: FunctionType) -> Any:
    """What a literal, a name from outside the function, or an attribute of a module stands for."""
    code = function.__code__
    try:
        match node:
            case ast.Constant():
                return node.value
            case ast.Name(id=name) if name in code.co_freevars:
                return (function.__closure__ or ())[code.co_freevars.index(name)].cell_contents
            case ast.Name(id=name) if name in code.co_names and name not in code.co_varnames + code.co_cellvars:
                return function.__globals__[name]
            case ast.Attribute() if type(module := _constant(node.value, function)) is ModuleType:
                return vars(module)[node.attr]
    except (KeyError, ValueError):
        pass
    raise _Unknown
