"""`try`, `raise` and `assert`.

Most traps do not know which exception Python raises, or whether it raises one, so no `except` can take them. Those that
do know go through `Context.throw`, which jumps to the handler.
"""

import ast
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import NoReturn

from fminimax.compiler.ir.context import Context, Dead, Handler
from fminimax.compiler.ir.flow import Label, escape
from fminimax.compiler.ir.values import ABSENT, Known, Num, Row, Value, kind_in, opened, variants_in
from fminimax.compiler.ir.variables import bind, is_local
from fminimax.compiler.syntax.expressions import evaluate
from fminimax.packing.kinds import STRING, TUPLE

# These take any arguments, and do nothing with them.
_PLAIN = {
    *(object, BaseException, Exception, ArithmeticError, AssertionError, IndexError, KeyError, LookupError),
    *(NotImplementedError, RuntimeError, ValueError, ZeroDivisionError),
}


def attempt(cx: Context, node: ast.Try, execute: Callable[[Sequence[ast.stmt]], None]) -> None:
    """Write a `try` statement."""
    if node.finalbody:
        cx.refuse("`finally` does not compile. Put its lines after the `try`, and before each `return` in it")
    if any(isinstance(part, ast.Yield | ast.YieldFrom) for statement in node.body for part in ast.walk(statement)):
        cx.refuse("`yield` inside `try` does not compile. Move it to the `else` of the `try`")
    classes = [_caught_by(cx, clause) for clause in node.handlers]

    def whole(done: Label) -> None:
        labels = [Label(cx) for _ in node.handlers]
        handlers = [Handler(each, label.jump, next(cx.numbers)) for each, label in zip(classes, labels, strict=True)]

        def body() -> None:
            with cx.handling((*handlers, *cx.handlers)):
                execute(node.body)
            execute(node.orelse)

        clauses = [partial(_handle, cx, execute, *pair) for pair in zip(node.handlers, labels, strict=True)]
        parts: list[Callable[[], None]] = [body, *clauses]
        for write in parts:
            with suppress(Dead):
                write()
                done.jump()
        raise Dead

    escape(cx, whole)


def _handle(cx: Context, execute: Callable[[Sequence[ast.stmt]], None], clause: ast.ExceptHandler, at: Label) -> None:
    at.land()
    if clause.name:
        parts = (part for statement in clause.body for part in ast.walk(statement))
        if any(isinstance(part, ast.Name) and part.id == clause.name for part in parts):
            cx.refuse(f"the exception `{clause.name}` cannot be used. Tell the cases apart by their classes")
        bind(cx, clause.name, ABSENT)  # Python deletes it afterwards
    execute(clause.body)


def _caught_by(cx: Context, clause: ast.ExceptHandler) -> tuple[type, ...]:
    if clause.type is None:
        return (BaseException,)
    names = (part.id for part in ast.walk(clause.type) if isinstance(part, ast.Name))
    is_named = all(isinstance(part, ast.Name | ast.Attribute | ast.Tuple | ast.Load) for part in ast.walk(clause.type))
    if is_named and not any(is_local(cx, name) for name in names):
        value = evaluate(cx, clause.type)
        if isinstance(value, Known):
            classes = value.value if type(value.value) is tuple else (value.value,)
            if all(isinstance(each, type) and issubclass(each, BaseException) for each in classes):
                return classes
    return cx.refuse("`except` compiles only for classes that are defined outside the rule. Write their names")


def throw(cx: Context, error: ast.expr | None) -> NoReturn:
    """Write `raise error`. Where nothing could catch it, it is not even evaluated."""
    name = error.func if isinstance(error, ast.Call) and not error.keywords else error
    if cx.handlers and not cx.in_prelude and isinstance(name, ast.Name | ast.Attribute):
        cls = evaluate(cx, name)
        if isinstance(cls, Known) and _is_plain_exception(cls.value):
            _throw_with(cx, cls.value, error.args if isinstance(error, ast.Call) else [])
    cx.trap()


def fail(cx: Context, message: ast.expr | None) -> NoReturn:
    """Write the failure of an `assert`."""
    if cx.in_prelude:
        cx.trap()
    _throw_with(cx, AssertionError, [message] if message else [])


def _throw_with(cx: Context, cls: type[Exception], arguments: Sequence[ast.expr]) -> NoReturn:
    """Raise an exception. Nothing can read its arguments, but to evaluate them might raise another."""
    for argument in arguments if cx.catches(cls) else ():
        for part in argument.values if isinstance(argument, ast.JoinedStr) else [argument]:
            if not isinstance(part, ast.FormattedValue):
                evaluate(cx, part)
            elif part.format_spec or not _is_always_printable(evaluate(cx, part.value)):
                cx.refuse("this message of an exception that is caught does not compile. Use a constant message")
    cx.throw(cls)


def _is_plain_exception(cls: object) -> bool:
    """Whether this is a class of exceptions that runs no code of its own when one is made."""
    if type(cls) is not type or not issubclass(cls, Exception):
        return False
    own = [base for base in cls.__mro__ if base not in _PLAIN]
    return not any({"__init__", "__new__", "__del__"} & vars(base).keys() for base in own)


def _is_always_printable(value: Value) -> bool:
    def is_so(each: Value) -> bool:
        if isinstance(each, Known) and type(each.value) in (int, bool, float, str, type(None)):
            return True
        parts = opened(each)
        if isinstance(parts, Row) and parts.kind == TUPLE:
            return all(map(_is_always_printable, parts.items))
        return isinstance(each, Num) or kind_in(each) == STRING

    return all(map(is_so, variants_in(value)))
