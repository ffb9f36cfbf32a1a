"""Native code hashes nothing, but it must trap where Python would find a key unhashable.

Nor does it know a set's order, so it must not have to choose among equal members that can be told apart.
"""

from collections.abc import Hashable

from toolz import concat

from fminimax.compiler.data import cells, protocols
from fminimax.compiler.data.iteration import iterate
from fminimax.compiler.ir.context import Cause, Context
from fminimax.compiler.ir.flow import split, splitting
from fminimax.compiler.ir.shapes import (
    Many,
    One,
    Record,
    Scalar,
    Shape,
    Shared,
    Union,
    family,
    join,
    shape_of,
    variants_of,
)
from fminimax.compiler.ir.slots import counting, get, to_words
from fminimax.compiler.ir.ties import TWINS, has_twins, places_in
from fminimax.compiler.ir.values import (
    ITERATOR,
    Either,
    Known,
    Row,
    Span,
    Value,
    is_object,
    is_object_kind,
    opened,
    type_in,
    variants_in,
)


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
    return _is_hashable(value.value) if isinstance(value, Known) else not may_change(shape_of(value))


def without_objects(cx: Context, argument: Value) -> Value:
    """An argument of a cached function. Python would answer for an object as it was at the first call."""
    parts = (part for variants in places_in(shape_of(argument)) for part in variants)
    if not isinstance(argument, Known) and any(
        isinstance(part, Record) and is_object_kind(part.kind) for part in parts
    ):
        cx.refuse("a cached function is given an object that can change. Give it the attributes, or do not cache it")
    return argument


def kept(cx: Context, result: Value) -> Value:
    """The result of a cached function. Python would give the same generator again, used up."""
    for value in variants_in(result):
        if type_in(value) is ITERATOR.cls:
            cx.refuse("a cached function returns a generator, which only its first caller can use. Return a tuple")
        for item in value.items if isinstance(value, Row) else ():
            kept(cx, item)
    return result


def without_twins(cx: Context, *containers: Value) -> None:
    """Refuse or trap unless any two equal items of these immutable containers are alike in every way."""
    shapes = [variant for container in containers for variant in variants_of(shape_of(container))]
    parts = [
        each.parts if isinstance(each, Record) else [each.item] for each in shapes if isinstance(each, Record | Many)
    ]
    items = join(concat(parts))
    if has_twins(items):
        cx.refuse(TWINS)
    if has_floats(items):
        for container in containers:
            _without_negative_zero(cx, container)


def has_floats(shape: Shape) -> bool:
    return any(family(each) is float for variants in places_in(shape) for each in variants)


@splitting
def _without_negative_zero(cx: Context, value: Value) -> None:
    if not has_floats(shape_of(value)):
        return
    value = opened(value)
    if isinstance(value, Row):
        for item in value.items:
            _without_negative_zero(cx, item)
    elif isinstance(value, Span):
        counting(cx, cx.integer(value.length), lambda index: _without_negative_zero(cx, get(cx, value, index)))
    else:
        (bits,) = to_words(cx, value, Scalar(float))
        cx.require(cx.op("icmp ne", bits, -(1 << 63)), Cause.SIGNED_ZERO)


def _check(cx: Context, value: Value, or_set: bool = False) -> None:
    if or_set and type_in(value) is set:
        return
    if not (_is_hashable(value.value) if isinstance(value, Known) else issubclass(type_in(value), Hashable)):
        cx.trap()
    if is_object(value):
        _check_object(cx, value)
    elif isinstance(value, Row):
        for item in value.items:
            hashed(cx, item)
    elif isinstance(value, Span) and value.kind != ITERATOR:
        iterate(cx, value, lambda item: hashed(cx, item), any_order=True)


def _check_object(cx: Context, value: Row) -> None:
    """A key that is hashed by what it holds is lost to Python once that changes."""
    if protocols.has(value, "__hash__") or protocols.has(value, "__eq__"):
        held = [cells.read(cx, cell) for cell in cells.cells_of(value).values()]
        if cx.hints.holds("changes", value.kind.cls) or not all(map(is_immutable, held)):
            cx.refuse(
                f"a {value.kind.cls.__name__} can change, so it does not compile as a key. Use a tuple of its parts"
            )


def may_change(shape: Shape) -> bool:
    """Whether a value of this shape may hold something that is not immutable."""
    match shape:
        case One():
            return not (isinstance(shape.value, Known) and _is_hashable(shape.value.value))
        case Union():
            return any(map(may_change, shape.variants))
        case Record() | Many():
            parts = shape.parts if isinstance(shape, Record) else [shape.item]
            return not issubclass(shape.kind.cls, Hashable) or any(map(may_change, parts))
    return isinstance(shape, Shared)


def _is_hashable(constant: object) -> bool:
    try:
        hash(constant)
    except TypeError:
        return False
    return True
