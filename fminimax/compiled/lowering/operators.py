"""`+`, `-` and the other operators, for each kind of operand. Names are those of the module `operator`."""

import operator

from fminimax.compiled.lowering import boxes, prelude
from fminimax.compiled.lowering.comparisons import folded
from fminimax.compiled.lowering.context import Context, TooNarrow
from fminimax.compiled.lowering.flow import splitting
from fminimax.compiled.lowering.numbers import arithmetic, is_float, is_number
from fminimax.compiled.lowering.sequences import fresh, rekinded
from fminimax.compiled.lowering.values import (
    BAG,
    ZERO,
    Box,
    Known,
    Num,
    Row,
    Value,
    is_sequence,
    kind_in,
    opened,
    row,
    type_in,
)
from fminimax.packing.kinds import LIST, SET, TUPLE, Kind, is_symbol

_ON_SETS = {
    "or_": prelude.union,
    "and_": prelude.intersection,
    "sub": prelude.difference,
    "xor": prelude.either_not_both,
}
_IN_PLACE_ON_SETS = {"or_": prelude.update, "sub": prelude.discard_all}
_LONGEST_ROW = 512


@splitting
def binary(cx: Context, name: str, left: Value, right: Value) -> Value:
    if isinstance(left, Known) and isinstance(right, Known):
        if name in ("pow", "lshift") and isinstance(right.value, int) and right.value > 1 << 16:
            raise TooNarrow
        return fresh(cx, folded(cx, getattr(operator, name), left, right))
    if is_number(left) and is_number(right):
        if name == "pow" and not (is_float(left) or is_float(right)):
            return cx.inline(prelude.power, left, right)
        return arithmetic(cx, name, left, right)
    one, other = kind_in(left), kind_in(right)
    if one and other and one.is_set and other.is_set and name in _ON_SETS:
        return like(cx, one, cx.inline(_ON_SETS[name], left, right))
    if name == "add" and one and other and (_result_kind(one) == _result_kind(other) or BAG in (one, other)):
        return _joined(cx, one, [left, right]) if is_sequence(one) or one == BAG else cx.trap()
    if name == "mul" and is_number(left) and is_sequence(other):
        return binary(cx, name, right, left)
    if name == "mul" and one and is_sequence(one) and is_number(right):
        if isinstance(right, Known) and isinstance(right.value, int) and right.value <= _LONGEST_ROW:
            return _joined(cx, one, [left] * right.value)
        return like(cx, one, cx.inline(prelude.repeated, left, right))
    for operand in left, right:
        if not (isinstance(operand, Num) or (isinstance(operand, Known) and is_symbol(operand.value))):
            cx.refuse(f"this operator does not compile for a {type_in(operand).__name__}. Use ints, floats or tuples")
    return cx.trap()


@splitting
def in_place(cx: Context, name: str, left: Value, right: Value) -> Value:
    """The same, for `+=` and its kin, which change a list or set rather than make a new one."""
    if type_in(left) not in (list, set):
        return binary(cx, name, left, right)
    change = {"add": prelude.extend}.get(name) if kind_in(left) == LIST else _IN_PLACE_ON_SETS.get(name)
    if not isinstance(left, Box) or change is None:
        cx.refuse("this change in place does not compile. Write it as a = a + b")
    cx.inline(change, left, right)
    return left


@splitting
def unary(cx: Context, name: str, operand: Value) -> Value:
    if isinstance(operand, Known):
        return folded(cx, getattr(operator, name), operand)
    if not isinstance(operand, Num):
        cx.trap()
    if operand.type is float:
        return (
            cx.trap()
            if name == "invert"
            else operand
            if name == "pos"
            else Num(float, cx.let(f"fneg double {operand.code}"))
        )
    if name == "invert":
        return arithmetic(cx, "xor", operand, Known(-1))
    return arithmetic(cx, "sub" if name == "neg" else "add", ZERO, operand)


def like(cx: Context, kind: Kind, made: Value) -> Value:
    """A box that has just been filled, as the kind of container that an operation on `kind` gives."""
    return made if kind in (LIST, SET) else rekinded(boxes.contents(cx, made), _result_kind(kind))


def _result_kind(kind: Kind) -> Kind:
    return TUPLE if issubclass(kind.cls, tuple) else kind


def _joined(cx: Context, kind: Kind, parts: list[Value]) -> Value:
    rows = [opened(boxes.contents(cx, part)) for part in parts]
    if all(isinstance(each, Row) for each in rows):
        items = [item for each in rows if isinstance(each, Row) for item in each.items]
        return boxes.new_box(cx, LIST, items) if kind == LIST else row(_result_kind(kind), items)
    return like(cx, kind, cx.inline(prelude.joined, *parts))
