"""`+`, `-` and the other operators, for each kind of operand. Names are those of the module `operator`."""

import inspect
import operator
from collections import deque
from fractions import Fraction

from pyrsistent import PMap

from fminimax.compiler import prelude
from fminimax.compiler.data import boards, boxes
from fminimax.compiler.data.comparisons import identical
from fminimax.compiler.data.numbers import arithmetic, is_float, is_number
from fminimax.compiler.data.sequences import fresh, rekinded
from fminimax.compiler.ir.context import Context, TooNarrow, folded
from fminimax.compiler.ir.flow import branch, splitting
from fminimax.compiler.ir.values import (
    BAG,
    OVER_LISTS,
    UNORDERED,
    ZERO,
    Box,
    Known,
    Num,
    Row,
    Span,
    Value,
    is_method,
    is_sequence,
    kind_in,
    opened,
    row,
    type_in,
    unlike_built_in,
    variants_in,
)
from fminimax.core.provenance import behaves_otherwise, is_custom
from fminimax.packing.kinds import LIST, PSET, SET, STRING, TUPLE, Kind, is_symbol

_ON_SETS = {
    "or_": prelude.sets.union,
    "and_": prelude.sets.intersection,
    "sub": prelude.sets.difference,
    "xor": prelude.sets.either_not_both,
}
_IN_PLACE_ON_SETS = {
    "or_": prelude.sets.update,
    "and_": prelude.sets.keep_only,
    "sub": prelude.sets.discard_all,
    "xor": prelude.sets.toggle_all,
}
_BUILT_IN = int, bool, float, str, type(None), tuple, list, set, frozenset  # all that these can do is handled here
_RATIONAL = "add", "sub", "mul", "truediv"
_LONGEST_ROW = 512


def binary(cx: Context, name: str, left: Value, right: Value) -> Value:
    if name == "add" and any(isinstance(each, Row | Span) and each.kind == STRING for each in (left, right)):
        left, right = _as_text(left), _as_text(right)
    return _binary(cx, name, left, right)


def _as_text(value: Value) -> Value:
    """A choice among characters as a string of one, so that the code is not written out for each."""
    atoms = [each.value if isinstance(each, Known) else None for each in variants_in(value)]
    return (
        Row(STRING, (value,))
        if len(atoms) > 1 and all(type(each) is str and len(each) == 1 for each in atoms)
        else value
    )


@splitting
def _binary(cx: Context, name: str, left: Value, right: Value) -> Value:
    for operand in left, right:  # a built-in function would not use the operators that its stand-in does
        if cx.in_prelude and issubclass(cls := type_in(operand), int | float | str) and behaves_otherwise(cls):
            cx.refuse(unlike_built_in(cls))
    if isinstance(left, Known) and isinstance(right, Known):
        if name in ("pow", "lshift") and isinstance(right.value, int) and right.value > 1 << 16:
            raise TooNarrow
        return fresh(cx, folded(cx, getattr(operator, name), left, right))
    if name in _RATIONAL and {type_in(left), type_in(right), int} == {Fraction, int}:
        return cx.inline(prelude.numbers.with_fractions, Known(name), left, right)
    method = name.rstrip("_")
    if is_custom(type_in(left), f"__{method}__"):
        if _overrides(right, left):
            cx.refuse("an operator between a class and its subclass does not compile. Call a method by name")
        return _by_method(cx, f"__{method}__", left, right)
    if is_custom(type_in(right), f"__r{method}__"):
        if issubclass(type_in(right), int | float):  # Python may or may not ask the left operand first
            cx.refuse(unlike_built_in(type_in(right)))
        if not is_number(left):
            cx.refuse(f"`__r{method}__` compiles only after a number. Call a method by name")
        return _by_method(cx, f"__r{method}__", right, left)
    if is_number(left) and is_number(right):
        if name == "pow" and not (is_float(left) or is_float(right)):
            return cx.inline(prelude.numbers.power, left, right)
        return _traced(arithmetic(cx, name, left, right), name, left, right)
    if name == "or_" and type_in(left) is type_in(right) is dict:
        return cx.inline(prelude.dicts.merged, left, right)
    if name in ("add", "or_") and type_in(left) is PMap:
        return cx.inline(prelude.pmaps.update, left, right)
    one, other = kind_in(left), kind_in(right)
    if one and other and one.is_set and other.is_set and name in _ON_SETS:
        return cx.trap() if one != other == PSET else like(cx, one, cx.inline(_ON_SETS[name], left, right))
    if name == "add" and one and other and one not in OVER_LISTS and _can_join(one, other):
        return _joined(cx, one, [left, right]) if is_sequence(one) or one == BAG else cx.trap()
    if name == "mul" and is_number(left) and other and is_sequence(other):
        return _repeated(cx, other, right, left)
    if name == "mul" and one and is_sequence(one) and is_number(right):
        return _repeated(cx, one, left, right)
    if name != "mod" and all(type_in(operand) in _BUILT_IN for operand in (left, right)):
        cx.trap()
    for operand in left, right:
        if not (isinstance(operand, Num) or (isinstance(operand, Known) and is_symbol(operand.value))):
            cx.refuse(f"this operator does not compile for a {type_in(operand).__name__}. Use ints, floats or tuples")
    return cx.trap()


@splitting
def in_place(cx: Context, name: str, left: Value, right: Value) -> Value:
    """The same, for `+=` and its kin, which change a list or set rather than make a new one."""
    if cx.shuffles and is_custom(type_in(right), f"__r{name.rstrip('_')}__"):
        cx.refuse(UNORDERED)
    if is_custom(type_in(left), method := f"__i{name.rstrip('_')}__"):
        return _by_method(cx, method, left, right)
    if not issubclass(type_in(left), list | set | dict | deque):
        return binary(cx, name, left, right)
    change = {"add": prelude.lists.extend}.get(name) if kind_in(left) == LIST else _IN_PLACE_ON_SETS.get(name)
    if not isinstance(left, Box) or change is None:
        cx.refuse("this change in place does not compile. Write it as a = a + b")
    if is_custom(type_in(right), f"__r{name.rstrip('_')}__"):  # Python asks it before it extends a list
        return binary(cx, name, left, right)
    if left.kind == SET and not issubclass(type_in(right), set | frozenset):
        cx.trap()
    cx.inline(change, left, right)
    return left


@splitting
def unary(cx: Context, name: str, operand: Value) -> Value:
    if isinstance(operand, Known):
        return folded(cx, getattr(operator, name), operand)
    if is_custom(type_in(operand), f"__{name}__"):
        return _by_method(cx, f"__{name}__", operand)
    if not isinstance(operand, Num) or (operand.type is float and name == "invert"):
        cx.trap()
    if name == "abs":
        return cx.inline(prelude.numbers.abs_, operand)
    if operand.type is float:
        return operand if name == "pos" else Num(float, cx.let(f"fneg double {operand.code}"))
    if name == "invert":
        return arithmetic(cx, "xor", operand, Known(-1))
    name = "sub" if name == "neg" else "add"
    return _traced(arithmetic(cx, name, ZERO, operand), name, ZERO, operand)


def like(cx: Context, kind: Kind, made: Value) -> Value:
    """A box that has just been filled, as the kind of container that an operation on `kind` gives."""
    return made if kind in (LIST, SET) else rekinded(boxes.contents(cx, made), _result_kind(kind))


def _traced(result: Value, name: str, left: Value, right: Value) -> Value:
    """The result of arithmetic. If it came from one cell of a board and a constant, it is such a cell too."""
    function = getattr(operator, name)
    if name in ("add", "sub", "mul", "xor") and type_in(left) is type_in(right) is int:
        if isinstance(left, Known):
            return boards.traced(result, right, lambda cell: function(left.value, cell))
        if isinstance(right, Known):
            return boards.traced(result, left, lambda cell: function(cell, right.value))
    return result


def _by_method(cx: Context, name: str, receiver: Value, *others: Value) -> Value:
    """An operator that a class defines for itself."""
    if cx.in_prelude and cx.shuffles:
        cx.refuse(UNORDERED)
    cls = type_in(receiver)
    if not is_method(inspect.getattr_static(cls, name)):
        cx.refuse(unlike_built_in(cls))
    result = cx.inline(getattr(cls, name), receiver, *others)
    branch(cx, identical(cx, result, Known(NotImplemented)), cx.trap)
    return result


def _overrides(right: Value, left: Value) -> bool:
    """Whether Python would ask the right operand first."""
    return type_in(right) is not type_in(left) and issubclass(type_in(right), type_in(left))


def _result_kind(kind: Kind) -> Kind:
    return TUPLE if issubclass(kind.cls, tuple) else kind


def _can_join(one: Kind, other: Kind) -> bool:
    """A list is in a box, so a bag that is an operand stands for a tuple."""
    one, other = _result_kind(one), _result_kind(other)
    return one == other or (one, other) in ((BAG, TUPLE), (TUPLE, BAG))


def _repeated(cx: Context, kind: Kind, items: Value, times: Value) -> Value:
    if isinstance(times, Known) and isinstance(times.value, int) and times.value <= _LONGEST_ROW:
        return _joined(cx, kind, [items] * times.value)
    return like(cx, kind, cx.inline(prelude.sequences.repeated, items, times))


def _joined(cx: Context, kind: Kind, parts: list[Value]) -> Value:
    rows = [opened(boxes.contents(cx, part)) for part in parts]
    if all(isinstance(each, Row) for each in rows):
        items = [item for each in rows if isinstance(each, Row) for item in each.items]
        return boxes.new_box(cx, LIST, items) if kind == LIST else row(_result_kind(kind), items)
    return like(cx, kind, cx.inline(prelude.sequences.joined, *parts))
