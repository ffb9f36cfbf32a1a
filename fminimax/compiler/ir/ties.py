"""Values that compare as equal or as neither less nor greater, and yet can be told apart.

Which of two such values a set, `min` or `sorted` keeps or puts first depends on the order in which it meets them.
Twins are equal values of different types or identities: 1 and True, a tuple and a NamedTuple, or two lists.
"""

from collections.abc import Hashable, Iterator, Set
from itertools import combinations
from numbers import Number
from typing import Any

from fminimax.compiler.ir.shapes import Many, One, Record, Scalar, Shape, Shared, variants_of
from fminimax.compiler.ir.values import Known
from fminimax.core.provenance import is_custom
from fminimax.packing.kinds import kind_of

ORDERINGS = "__lt__", "__le__", "__gt__", "__ge__"
TWINS = (
    "only Python knows which of two equal values, such as 1 and True or two lists, is taken from a set. "
    "Keep to one type, and use tuples"
)


def places_in(shape: Shape) -> Iterator[tuple[Shape, ...]]:
    """The variants of a shape, and those of each of its parts at every depth."""
    yield variants_of(shape)
    for variant in variants_of(shape):
        if isinstance(variant, Record | Many):
            for part in variant.parts if isinstance(variant, Record) else [variant.item]:
                yield from places_in(part)


def has_twins(shape: Shape) -> bool:
    """Whether a shape may hold twins, apart from 0.0 and -0.0."""
    return any(map(_has_twins, places_in(shape)))


def has_odd_order(shape: Shape) -> bool:
    """Whether a shape holds constants whose own comparisons are not a total order."""
    return not all(_are_in_order(_constants(variants)) for variants in places_in(shape))


def _has_twins(variants: tuple[Shape, ...]) -> bool:
    constants = _constants(variants)
    numbers = sum(isinstance(each, Scalar) for each in variants)
    kinds = [each.kind for each in variants if isinstance(each, Record | Many)]
    mixed_in = [kind for each in constants if type(each) is not str and (kind := kind_of(_bare(each)))]
    return (
        any(isinstance(each, Shared) for each in variants)
        or not all(isinstance(each, Hashable) and not is_custom(type(each), "__eq__") for each in constants)
        or len(set(constants)) < len(constants)
        or numbers + any(isinstance(each, Number) for each in constants) > 1
        or any(one.can_equal(other) for at, one in enumerate(kinds) for other in (*kinds[:at], *mixed_in))
    )


def _bare(constant: Any) -> Any:
    """The empty string or container of the built-in type that a constant's class extends, if there is one."""
    return next((cls() for cls in (str, tuple, frozenset) if isinstance(constant, cls)), None)


def _constants(variants: tuple[Shape, ...]) -> list[Any]:
    return [each.value.value for each in variants if isinstance(each, One) and isinstance(each.value, Known)]


def _has_own_order(cls: type) -> bool:
    return issubclass(cls, Set) or any(is_custom(cls, name) for name in ORDERINGS)


def _are_in_order(constants: list[Any]) -> bool:
    own = [each for each in constants if _has_own_order(type(each))]
    try:
        return all(a < b and b > a and not (b < a or a > b) for a, b in combinations(sorted(own), 2))
    except Exception:
        return False
