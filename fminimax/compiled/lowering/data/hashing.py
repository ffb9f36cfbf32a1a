"""Native code hashes nothing, but it must trap where Python would find a key unhashable."""

from collections.abc import Hashable

from fminimax.compiled.lowering.core.context import Context
from fminimax.compiled.lowering.core.flow import split
from fminimax.compiled.lowering.core.shapes import Many, One, Record, Shape, Shared, Union, shape_of
from fminimax.compiled.lowering.core.values import ITERATOR, Either, Known, Row, Span, Value, type_in
from fminimax.compiled.lowering.data.iteration import iterate


def hashed(cx: Context, value: Value, or_set: bool = False) -> Value:
    """A value that is about to be a member or a key. With `or_set`, a set stands for the frozenset that it equals."""
    if is_immutable(value):
        return value
    if isinstance(value, Either):
        split(cx, value, lambda variant: _check(cx, variant, or_set))
    else:
        _check(cx, value, or_set)
    return value


def is_immutable(value: Value) -> bool:
    """Whether there is surely no list, set, dict, closure or generator anywhere in a value."""
    return _is_hashable(value.value) if isinstance(value, Known) else not _may_change(shape_of(value))


def _check(cx: Context, value: Value, or_set: bool = False) -> None:
    if or_set and type_in(value) is set:
        return
    if not (_is_hashable(value.value) if isinstance(value, Known) else issubclass(type_in(value), Hashable)):
        cx.trap()
    if isinstance(value, Row):
        for item in value.items:
            hashed(cx, item)
    elif isinstance(value, Span) and value.kind != ITERATOR:
        iterate(cx, value, lambda item: hashed(cx, item), any_order=True)


def _may_change(shape: Shape) -> bool:
    match shape:
        case One():
            return not (isinstance(shape.value, Known) and _is_hashable(shape.value.value))
        case Union():
            return any(map(_may_change, shape.variants))
        case Record() | Many():
            parts = shape.parts if isinstance(shape, Record) else [shape.item]
            return not issubclass(shape.kind.cls, Hashable) or any(map(_may_change, parts))
    return isinstance(shape, Shared)


def _is_hashable(constant: object) -> bool:
    try:
        hash(constant)
    except TypeError:
        return False
    return True
