"""Truth, identity, equality and order. Each gives a bool, known or not."""

import operator
from collections.abc import Callable, Mapping
from enum import Enum
from functools import partial
from math import isnan
from numbers import Number
from typing import Any

from pyrsistent import PClass, PMap
from toolz import groupby

from fminimax.compiler import prelude
from fminimax.compiler.data import arrays, boards, boxes, protocols
from fminimax.compiler.data.dense_keys import dense_position
from fminimax.compiler.data.hash_tables import position_in_table
from fminimax.compiler.data.numbers import (
    both,
    compare,
    either,
    has_comparisons,
    is_float,
    is_number,
    negated,
    rule_out_bool,
)
from fminimax.compiler.ir.context import Context, folded
from fminimax.compiler.ir.flow import Label, branch, escape, select, split, splitting, switch
from fminimax.compiler.ir.hazards import TEST
from fminimax.compiler.ir.values import (
    BAG,
    FALSE,
    ITERATOR,
    NAN,
    OVER_LISTS,
    RANGE,
    TRUE,
    UNORDERED,
    ZERO,
    Either,
    Known,
    Num,
    Row,
    Span,
    Value,
    is_computed_int,
    is_object,
    is_sequence,
    kind_in,
    opened,
    type_in,
    unlike_built_in,
    variants_in,
)
from fminimax.core.provenance import behaves_otherwise
from fminimax.packing.kinds import FROZENSET, LIST, PSET, STRING, TUPLE, VECTOR, Kind, is_symbol, unmixed

_COPYABLE = (int, float, str, bytes, tuple, frozenset)
_CONTAINERS = (tuple, frozenset, list, set, Mapping, PClass)


def truth(cx: Context, value: Value) -> Value:
    """`bool(value)`."""
    if isinstance(value, Either):
        return _by_tag(cx, value, lambda variant: truth(cx, variant), with_ints=True)
    value = boxes.contents(cx, value, TEST)
    if isinstance(value, Known):
        return folded(cx, bool, value)
    if protocols.has(value, "__bool__"):
        return protocols.truth(cx, value)
    if isinstance(value, Num):
        return value if value.type is bool else negated(cx, compare(cx, "eq", value, ZERO))
    size = length_if_any(cx, value)
    return TRUE if size is None else less(cx, "lt", ZERO, size)


def length_if_any(cx: Context, value: Value) -> Value | None:
    """The length of a container that is not known, or None for a value that has no length."""
    value = boxes.contents(cx, value)
    if isinstance(value, Either):
        return split(cx, value, lambda variant: length_if_any(cx, variant))
    if protocols.has(value, "__len__"):
        return protocols.length(cx, value)
    if isinstance(value, Row) and value.kind == RANGE:
        return cx.inline(prelude.ranges.range_length, value)
    if isinstance(value, Row) and value.kind in OVER_LISTS:
        return length_if_any(cx, value.items[0])
    if isinstance(value, Row) and value.kind.cls is PMap:
        return cx.inline(prelude.pmaps.size, value)
    if isinstance(value, Row) and (value.kind.names is None or issubclass(value.kind.cls, tuple | PMap)):
        return Known(len(value.items))
    return value.length if isinstance(value, Span) and value.kind != ITERATOR else None


def identical(cx: Context, left: Value, right: Value) -> Value:
    """`left is right`, where one of them is None, a bool, an enum member or the like."""
    if isinstance(left, Either) or isinstance(right, Either):
        return _by_tags(cx, identical, left, right)
    if is_object(left) or is_object(right):
        return protocols.identical(cx, left, right)
    if isinstance(left, Known) and isinstance(right, Known) and not isinstance(left.value, _COPYABLE):
        return Known(left.value is right.value)
    if type_in(left) is type_in(right) is bool:
        return equal(cx, left, right)
    for number, other in (left, right), (right, left):
        if type_in(other) is bool:
            rule_out_bool(cx, number)
    if any(_is_unique(value) for value in (left, right)):
        return Known(isinstance(left, Known) and isinstance(right, Known) and left.value is right.value)
    return cx.refuse("`is` compiles only beside None, True, False or an enum member. Use ==")


def _is_unique(value: Value) -> bool:
    return type_in(value) is bool or (
        isinstance(value, Known) and type(value.value) not in _COPYABLE and kind_in(value) is None
    )


def equal(cx: Context, left: Value, right: Value) -> Value:
    """`left == right`."""
    if isinstance(left, Either) or isinstance(right, Either):
        return _by_tags(cx, equal, left, right)
    if isinstance(left, Known) and isinstance(right, Known):
        if isinstance(left.value, float) and isnan(left.value):
            cx.refuse(NAN)
        return _equal_constants(cx, left, right)
    if is_number(left) and is_number(right):
        return compare(cx, "eq", left, right)
    if arrays.is_numpy(left) or arrays.is_numpy(right):
        return equal(cx, arrays.compared(cx, left), arrays.compared(cx, right))
    if is_object(left) or is_object(right):
        return protocols.equal(cx, left, right)
    left, right = _plain(cx, left), _plain(cx, right)
    one, other = kind_in(left), kind_in(right)
    if one is None or other is None:
        return FALSE
    if {one, other} == {PSET, FROZENSET}:  # they can be equal, and yet be two keys
        cx.refuse("comparing a pset with a frozenset does not compile. Convert one of them")
    if one != other and one.cls is other.cls is PMap:
        return cx.inline(prelude.pmaps.same, left, right)
    if _comparable(one) != _comparable(other):
        if one.can_equal(other) or {one, other} == {VECTOR, LIST}:
            names = f"a {one.cls.__name__} with a {other.cls.__name__}"
            cx.refuse(f"comparing {names} does not compile. Convert one of them, or compare their parts")
        return FALSE
    if one.is_set:
        return cx.inline(prelude.sets.same_members, left, right)
    first, second = opened(left), opened(right)
    if isinstance(first, Row) and isinstance(second, Row):
        if len(first.items) != len(second.items):
            return FALSE
        same: Value = TRUE
        for pair in zip(first.items, second.items, strict=True):
            same = both(cx, same, equal(cx, *pair))
        return same
    return cx.inline(prelude.sequences.same_items, left, right)


def _equal_constants(cx: Context, left: Known, right: Known) -> Value:
    """Callers turn `==` round, negate it for `!=` and use it for `in`, so a class's own must agree in each way."""
    same = _verdict(cx, "eq", left, right)
    if has_comparisons(left) or has_comparisons(right):
        pairs = (left, right), (right, left)
        answers = {_verdict(cx, name, *pair).value == (name == "eq") for name in ("eq", "ne") for pair in pairs}
        if len(answers) > 1 or (left.value is right.value and not same.value):
            cx.refuse(unlike_built_in(type_in(left if has_comparisons(left) else right)))
    return same


def _verdict(cx: Context, name: str, left: Known, right: Known) -> Known:
    """A comparison of constants, which must give a bool. NumPy's do not."""
    result = folded(cx, getattr(operator, name), left, right)
    if type(result.value) is not bool:
        cx.refuse(unlike_built_in(type_in(left if has_comparisons(left) else right)))
    return result


def less(cx: Context, name: str, left: Value, right: Value) -> Value:
    """The ordering that the module `operator` calls "lt", "le", "gt" or "ge"."""
    return _less(cx, name, *_ranked(cx, left, right))


def _ranked(cx: Context, left: Value, right: Value) -> tuple[Value, Value]:
    """Ints in the same order as two choices among strings or int enums. Any other values are returned as they are.

    A branch for each pair of variants would swamp LLVM where boards of marks are compared cell by cell.
    """
    sides = [side.variants if isinstance(side, Either) else {0: side} for side in (left, right)]
    variants = [variant for side in sides for variant in side.values()]
    atoms = [variant.value for variant in variants if isinstance(variant, Known) and not has_comparisons(variant)]
    is_ordered = any(all(isinstance(atom, base) for atom in atoms) for base in (str, int))
    if not 2 < len(atoms) == len(variants) or not is_ordered:
        return left, right

    def rank(side: Value) -> Value:
        if isinstance(side, Known):
            return Known(sum(atom < side.value for atom in atoms))
        assert isinstance(side, Either)
        (_, first), *others = side.variants.items()
        result = rank(first)
        for tag, variant in others:
            result = select(cx, Num(bool, cx.op("icmp eq", side.tag, tag)), rank(variant), result)
        return result

    return rank(left), rank(right)


@splitting
def _less(cx: Context, name: str, left: Value, right: Value) -> Value:
    if isinstance(left, Known) and isinstance(right, Known):
        return _verdict(cx, name, left, right)
    if is_number(left) and is_number(right):
        return compare(cx, name, left, right)
    if arrays.is_numpy(left) or arrays.is_numpy(right):
        return _less(cx, name, arrays.compared(cx, left), arrays.compared(cx, right))
    left, right = _plain(cx, left), _plain(cx, right)
    kind = kind_in(left)
    if kind is None or _comparable(kind) != _comparable(kind_in(right)):
        cx.trap()
    if kind.is_set:
        inner, outer = (left, right) if name in ("lt", "le") else (right, left)
        return cx.inline(prelude.sets.is_subset, inner, outer, Known(name in ("lt", "gt")))
    if not is_sequence(kind) and not getattr(getattr(kind.cls, "__dataclass_params__", None), "order", False):
        cx.trap()
    first, second = opened(left), opened(right)
    if not (isinstance(first, Row) and isinstance(second, Row)):
        return cx.inline(prelude.sequences.in_relation, left, right, Known(getattr(operator, name)))
    if words := boards.in_order(cx, first, second):
        return Num(bool, cx.let(f"icmp u{name} i{words[2]} {words[0]}, {words[1]}"))
    pairs = [_ranked(cx, *pair) for pair in zip(first.items, second.items, strict=False)]
    result: Value = Known(getattr(operator, name)(len(first.items), len(second.items)))
    if all(is_number(item) and not is_float(item) for pair in pairs for item in pair):
        strictly = "lt" if name in ("lt", "le") else "gt"
        for a, b in reversed(pairs):
            result = either(cx, less(cx, strictly, a, b), both(cx, equal(cx, a, b), result))
        return result
    return escape(cx, partial(_first_difference, cx, name, pairs, result))


def position_among(cx: Context, keys: list[tuple[Any, int]], value: Value) -> Value:
    """The number paired with the known key that equals `value`, or -1."""

    def among(keys: list[tuple[tuple[Any, ...], int]], parts: tuple[Value, ...]) -> Value:
        if not keys or not parts:
            return Known(keys[0][1] if keys else -1)
        return split(cx, parts[0], lambda part: by_first(keys, boxes.contents(cx, part), parts[1:]))

    def by_first(keys: list[tuple[tuple[Any, ...], int]], part: Value, rest: tuple[Value, ...]) -> Value:
        usual = all(_is_usual_key(Known(key[0])) for key, _ in keys)
        if usual and isinstance(part, Row) and _comparable(part.kind) in (TUPLE, STRING):
            alike = [(key, at) for key, at in keys if _comparable(kind_in(Known(key[0]))) == _comparable(part.kind)]
            spread = [((*key[0], *key[1:]), at) for key, at in alike if len(key[0]) == len(part.items)]
            return among(spread, (*part.items, *rest))
        groups = {first: [(key[1:], at) for key, at in group] for first, group in groupby(_first, keys).items()}
        if isinstance(part, Known):
            return among(folded(cx, groups.get, part).value or [], rest)
        if isinstance(part, Num) and part.type is not float and all(map(_is_plain_key, groups)):
            arms = {
                int(cx.integer(Known(first))): partial(among, group, rest)
                for first, group in groups.items()
                if isinstance(first, int)
            }
            return switch(cx, cx.integer(part), arms, lambda: Known(-1))

        def in_turn(done: Label) -> Value:
            def found(group: list[tuple[tuple[Any, ...], int]]) -> None:
                done.jump(among(group, rest))

            for first, group in groups.items():
                branch(cx, equal(cx, part, Known(first)), partial(found, group))
            return Known(-1)

        return escape(cx, in_turn)

    found = dense_position(cx, keys, value) or position_in_table(cx, keys, value)
    return found or among([((key,), at) for key, at in keys], (value,))


def _first(entry: tuple[tuple[Any, ...], int]) -> Any:
    return entry[0][0]


def _is_usual_key(key: Known) -> bool:
    """Whether it can equal a tuple or a string only by being one that the compiler can take apart."""
    return bool(kind_in(key)) or not (isinstance(key.value, str | tuple) or has_comparisons(key))


def _is_plain_key(key: Any) -> bool:
    return type(key) in (int, bool, str, tuple) or key is None


def _first_difference(cx: Context, name: str, pairs: list[tuple[Value, Value]], otherwise: Value, done: Label) -> Value:
    def decide(a: Value, b: Value) -> None:
        done.jump(less(cx, name, a, b))

    for pair in pairs:
        branch(cx, equal(cx, *pair), lambda: None, partial(decide, *pair))
    return otherwise


def _plain(cx: Context, value: Value) -> Value:
    """An operand whose comparisons are the built-in ones."""
    value = boxes.contents(cx, value)
    kind = kind_in(value)
    if kind == BAG:
        cx.refuse(UNORDERED)
    if kind in OVER_LISTS or (isinstance(value, Known) and (has_comparisons(value) or _is_odd_number(value))):
        cx.refuse(f"comparing a {type_in(value).__name__} in this way does not compile. Use ints, floats or tuples")
    if isinstance(value, Known) and kind is None and behaves_otherwise(type_in(value)):
        cx.refuse(unlike_built_in(type_in(value)))
    if isinstance(value, Known) and isinstance(value.value, str):
        return Known(str.__str__(value.value))
    if isinstance(value, Known) and isinstance(value.value, Enum) and isinstance(value.value, _CONTAINERS):
        plain = unmixed(value.value)
        if plain is value.value:
            cx.refuse(f"comparing a {type_in(value).__name__} does not compile. Compare its `.value`")
        return Known(plain)
    if kind not in (None, RANGE, ITERATOR) or is_number(value) or (isinstance(value, Known) and is_symbol(value.value)):
        return value
    if isinstance(value, Known) and isinstance(value.value, type):
        return value
    return cx.refuse(f"comparing a {type_in(value).__name__} does not compile. Use ints, floats or tuples")


def _is_odd_number(value: Known) -> bool:
    """Whether it can equal an int or a float, and yet does not compute as they do."""
    return isinstance(value.value, Number) and not is_number(value)


def _comparable(kind: Kind | None) -> object:
    """Containers compare with each other when this is the same."""
    if kind is None:
        return None
    return set if kind.is_set else TUPLE if issubclass(kind.cls, tuple) else kind


def _by_tags(cx: Context, test: Callable[[Context, Value, Value], Value], left: Value, right: Value) -> Value:
    """A symmetric test with an Either on at least one side."""
    if not isinstance(left, Either):
        left, right = right, left
    assert isinstance(left, Either)
    if isinstance(right, Either) and test is equal and _are_tagged_strings(left, right):
        return Num(bool, cx.op("icmp eq", left.tag, right.tag))
    if isinstance(right, Either) and all(isinstance(v, Known) for e in (left, right) for v in e.variants.values()):
        pairs = [(a, b, test(cx, x, y)) for a, x in left.variants.items() for b, y in right.variants.items()]
        if all(isinstance(same, Known) and same.value == (a == b) for a, b, same in pairs):
            return Num(bool, cx.op("icmp eq", left.tag, right.tag))
    is_safe = all(
        is_computed_int(each) or (isinstance(each, Known) and _is_small(each.value)) for each in variants_in(right)
    )
    return _by_tag(cx, left, lambda variant: test(cx, variant, right), is_safe and (test is equal or _is_none(right)))


def _are_tagged_strings(*choices: Either) -> bool:
    """Whether all the variants are plain strings, and each has one tag of its own. There may be many of them."""
    pairs = [
        (tag, each.value if isinstance(each, Known) else each) for one in choices for tag, each in one.variants.items()
    ]
    if not all(type(text) is str for _, text in pairs):
        return False
    return len(set(pairs)) == len(dict(pairs)) == len({text for _, text in pairs})


def _by_tag(cx: Context, value: Either, test: Callable[[Value], Value], with_ints: bool) -> Value:
    """A test of each variant. Among known atoms, and computed ints if `with_ints`, it needs no branch."""
    if not all(_is_atom(each) or (with_ints and is_computed_int(each)) for each in value.variants.values()):
        return split(cx, value, test)
    result: Value = FALSE
    for tag, variant in value.variants.items():
        passes = test(variant)
        if not isinstance(passes, Known) or passes.value:
            result = either(cx, result, both(cx, Num(bool, cx.op("icmp eq", value.tag, tag)), passes))
    return result


def _is_small(constant: object) -> bool:
    """Whether comparing any int with it is sure to need no trap."""
    return constant is None or type(constant) in (int, str)


def _is_none(value: Value) -> bool:
    return isinstance(value, Known) and value.value is None


def _is_atom(value: Value) -> bool:
    return isinstance(value, Known) and not isinstance(value.value, float)
