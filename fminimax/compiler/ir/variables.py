"""Variables: those of inlined calls, and the globals and closure cells behind them."""

from typing import Any

from fminimax.compiler.ir import hazards
from fminimax.compiler.ir.context import Context
from fminimax.compiler.ir.flow import forced, present
from fminimax.compiler.ir.values import ABSENT, Frame, Known, Value


def bind(cx: Context, name: str, value: Value, use: str = hazards.WRITE) -> None:
    owner = _owner(cx.frame, name)
    if owner is None:
        cx.refuse(f"`{name}` lives outside the rule, so changing it makes the rule impure. Keep it in the state")
    hazards.use_variable(cx, owner, name, use)
    cx.effects += owner is not cx.frame
    cx.variables[owner, name] = value


def variable(cx: Context, name: str, use: str = hazards.READ) -> Value:
    """The value of a name."""
    if owner := _owner(cx.frame, name):
        if (owner, name) not in cx.variables:
            cx.refuse("this function has outlived the call that made it. Define it outside the rule")
        hazards.use_variable(cx, owner, name, use)
        value = forced(cx, cx.variables[owner, name])
        return value if cx.in_prelude else present(cx, value)
    function = cx.frame.function
    try:
        if name in function.__code__.co_freevars:
            cell = function.__closure__[function.__code__.co_freevars.index(name)]
            return Known(cell.cell_contents)
        scope = function.__globals__
        return Known(scope[name] if name in scope else function.__builtins__[name])
    except (KeyError, ValueError):
        cx.trap()


def is_local(cx: Context, name: str) -> bool:
    """Whether a name belongs to a call that is being written out, so that its value may change."""
    return _owner(cx.frame, name) is not None


def new_frame(cx: Context, names: frozenset[str], parent: Frame | None, function: Any) -> Frame:
    frame = Frame(cx.site, next(cx.numbers), names, parent, function)
    cx.variables.update(dict.fromkeys(((frame, name) for name in sorted(names)), ABSENT))
    return frame


def _owner(frame: Frame | None, name: str) -> Frame | None:
    while frame and name not in frame.names:
        frame = frame.parent
    return frame
