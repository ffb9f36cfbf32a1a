"""Find a layout that covers some states, and widen it when another turns up."""

import numbers
from collections.abc import Collection, Iterable
from dataclasses import replace
from enum import Enum
from functools import reduce
from itertools import combinations, product
from typing import Any

from pyrsistent import PMap
from toolz import concat, groupby, unique

from fminimax.control.tasks import checkpoint
from fminimax.core.frozen import Alias, Opaque
from fminimax.packing.kinds import (
    STRING,
    TUPLE,
    VACANT,
    VECTOR,
    Kind,
    class_kind,
    is_symbol,
    kind_of,
    pmap_kind,
    unmixed,
)
from fminimax.packing.layouts import Cases, Fields, Layout, Number, Run, Subset, Symbol, fits

MOST_BITS = 4096
_MOST_NESTING = 12
_MOST_WORDS = 8  # more strings than this, longer than a character, are packed character by character


class Unpackable(Exception):
    """No layout covers these states. The message says why."""


def learn(states: Collection[Any]) -> Layout:
    """A tight layout for `states`, in which the cells of a board all get the same range."""
    class_kind.cache_clear()  # a class may have been given other methods since the last job
    return _bounded(_learn(states, 0))


def widen(layout: Layout, states: Collection[Any], spare_bits: int = 0) -> Layout:
    """A layout that covers `layout` and `states`, with `spare_bits` of room wherever a number has to grow."""
    return _bounded(_merge(layout, _learn(states, 0), spare_bits))


def covering(layout: Layout, states: Collection[Any]) -> Layout:
    """`layout` itself if all of `states` fit it, and otherwise a wider one."""
    return layout if all(fits(layout, state) for state in states) else widen(layout, states)


def roomier(old: Layout, new: Layout, most_bits: int) -> Layout:
    """`new`, with up to twice the room for each sequence that has grown since `old`, as far as `most_bits` allows."""
    options = (_lengthened(old, new, quarters / 4) for quarters in range(8, 3, -1))
    return next((layout for layout in options if layout.bits <= min(most_bits, MOST_BITS)), new)


def _lengthened(old: Layout, new: Layout, factor: float) -> Layout:
    """A sequence gets as much room as any beside it that was like it, such as the other player's hand."""
    if isinstance(old, Run) and isinstance(new, Run) and new.most > old.most:
        return replace(new, most=int(new.most * factor))
    if not (isinstance(old, Fields) and isinstance(new, Fields) and old.kind == new.kind):
        return new
    pairs = [(was, _lengthened(was, now, factor)) for was, now in zip(old.parts, new.parts, strict=True)]
    grown = [
        (was, now.most) for was, now in pairs if isinstance(was, Run) and isinstance(now, Run) and now.most > was.most
    ]

    def in_step(was: Layout, now: Layout) -> Layout:
        if not (isinstance(was, Run) and isinstance(now, Run)):
            return now
        alike = [most for other, most in grown if other.item.bits == was.item.bits and abs(other.most - was.most) <= 1]
        return replace(now, most=max([now.most, *alike]))

    return Fields(new.kind, tuple(in_step(*pair) for pair in pairs))


def _bounded(layout: Layout) -> Layout:
    if layout.bits > MOST_BITS:
        raise Unpackable(f"a state needs {layout.bits:,} bits, and the limit is {MOST_BITS:,}")
    return layout


def _learn(values: Iterable[Any], nesting: int) -> Layout:
    if nesting > _MOST_NESTING:
        raise Unpackable(f"states are nested more than {_MOST_NESTING} deep")
    groups = groupby(_family, unique(values, key=id))  # equal containers may differ in the types that they hold
    return _cases([_learn_family(family, members, nesting) for family, members in groups.items()])


def _family(value: Any) -> Any:
    checkpoint()
    if type(value) is int:
        return Number
    if is_symbol(value):
        return Symbol
    if type(value) is PMap:
        return PMap
    if isinstance(value, Alias | Opaque):
        raise Unpackable(value.why_unpackable)
    if kind := kind_of(value):
        return kind
    raise Unpackable(
        f"a state holds a value of type {type(value).__name__}. States may hold ints, strings, None, bools and enum "
        "members, in tuples, NamedTuples, frozensets, pyrsistent structures and frozen dataclasses, with no "
        "__eq__, factory or invariant of their own"
    )


def _learn_family(family: Any, values: list[Any], nesting: int) -> Layout:
    if family is Number:
        return Number(min(0, *values), max(values))
    if family is Symbol:
        return Symbol(_in_order(values))
    if family is PMap:
        family = _with_all_keys(concat(values))
    if family.is_set:
        return _subset(family, concat(values))
    rows = [family.parts(value) for value in values]
    if len(set(map(len, rows))) > 1:
        return Run(family, _learn(concat(rows), nesting + 1), max(map(len, rows)))
    return _evened(Fields(family, tuple(_learn(column, nesting + 1) for column in zip(*rows, strict=True))))


def _with_all_keys(keys: Iterable[Any]) -> Kind:
    """One kind for all the pmaps in one part of the state."""
    distinct = list(unique(keys, key=lambda key: (key, repr(key))))
    if len(set(distinct)) < len(distinct):
        raise Unpackable("pmaps have keys of different types that are equal, such as 1 and True. Keep to one of them")
    if len(distinct) > MOST_BITS:
        raise Unpackable(f"pmaps have more than {MOST_BITS:,} different keys")
    return pmap_kind(distinct)


def _with_kind(fields: Fields, kind: Kind) -> Fields:
    """The layout of the same pmaps, with a part for each key of `kind`."""
    parts = dict(zip(fields.kind.names or (), fields.parts, strict=True))
    return Fields(kind, tuple(parts.get(name, Symbol((VACANT,))) for name in kind.names or ()))


def _evened(fields: Fields) -> Fields:
    """Give all the parts one layout if they look like the cells or rows of a board."""
    parts = fields.parts
    if (fields.kind.names is not None and fields.kind.cls is not PMap) or len(parts) < 2:
        return fields
    if fields.kind == TUPLE and not fields.bits and len(set(parts)) == len(parts):  # such as the keys of a dict
        return fields
    try:
        common = reduce(_merge, parts)
    except Unpackable:
        return fields
    alike = len(_variants(common)) == max(len(_variants(part)) for part in parts)
    small = common.bits <= (8 if len(parts) > 4 else 2) or isinstance(common, Fields)
    if fields.kind in (VECTOR, STRING) or (alike and small):
        return Fields(fields.kind, (common,) * len(parts))
    return fields


def _merge(old: Layout, new: Layout, spare_bits: int = 0) -> Layout:
    return old if old == new else _cases([*_variants(old), *_variants(new)], spare_bits)


def _variants(layout: Layout) -> tuple[Layout, ...]:
    return layout.variants if isinstance(layout, Cases) else (layout,)


def _cases(layouts: list[Layout], spare_bits: int = 0) -> Layout:
    """One variant for each family, so that no value has two keys."""
    families: dict[Any, Layout] = {}

    def add(layout: Layout) -> None:
        family: Any = type(layout) if isinstance(layout, Number | Symbol | Cases) else layout.kind
        family = PMap if isinstance(family, Kind) and family.cls is PMap else family
        families[family] = _merge_family(families[family], layout, spare_bits) if family in families else layout

    for layout in layouts:
        add(layout)
    symbols = families.pop(Symbol, None)
    options = list(symbols.options) if isinstance(symbols, Symbol) else []
    if STRING in families or sum(type(option) is str and len(option) > 1 for option in options) > _MOST_WORDS:
        if words := [option for option in options if type(option) is str]:
            add(_learn_family(STRING, words, 0))
        options = [option for option in options if type(option) is not str]
    if Number in families and any(isinstance(option, bool) for option in options):  # True == 1
        add(Number(0, 1, has_bools=True))
        options = [option for option in options if not isinstance(option, bool)]
    _refuse_equal_types([getattr(layout, "kind", family) for family, layout in families.items()], options)
    if options:
        families[Symbol] = Symbol(tuple(options))
    variants = tuple(families[family] for family in sorted(families, key=repr))
    return variants[0] if len(variants) == 1 else Cases(variants)


def _refuse_equal_types(families: list[Any], options: list[Any]) -> None:
    """Values of different types may be equal, and then they would be one position to Python but two here."""
    kinds = [family for family in families if isinstance(family, Kind)]
    mixed_in = [kind for option in options if (kind := kind_of(unmixed(option)))]
    if (
        len(set(options)) < len(options)
        or (Number in families and any(isinstance(option, numbers.Number) for option in options))
        or any(one.can_equal(other) for one, other in (*combinations(kinds, 2), *product(kinds, mixed_in)))
    ):
        raise Unpackable(
            "one part of the state holds values of different types that can be equal, such as 1 and 1.0, or a tuple "
            "and a NamedTuple. Keep to one of them"
        )


def _merge_family(old: Any, new: Any, spare_bits: int) -> Layout:
    if isinstance(old, Number):
        low, high, has_bools = min(old.low, new.low), max(old.high, new.high), old.has_bools or new.has_bools
        if low == old.low and (high - low).bit_length() <= old.bits:
            return Number(low, high, has_bools)
        room = ((high - low) << spare_bits) - (high - low)
        return Number(low - room, high, has_bools) if low < old.low else Number(low, high + room, has_bools)
    if isinstance(old, Symbol):
        return Symbol(_in_order(old.options + new.options))
    if isinstance(old, Subset):
        return _subset(old.kind, old.members + new.members)
    if old.kind.cls is PMap:
        kind = _with_all_keys(old.kind.names + new.kind.names)
        old, new = _with_kind(old, kind), _with_kind(new, kind)
    if isinstance(old, Fields) and isinstance(new, Fields) and len(old.parts) == len(new.parts):
        pairs = zip(old.parts, new.parts, strict=True)
        return _evened(Fields(old.kind, tuple(_merge(one, other, spare_bits) for one, other in pairs)))
    items = [item for each in (old, new) for item in (each.parts if isinstance(each, Fields) else [each.item])]
    had, needs = (len(each.parts) if isinstance(each, Fields) else each.most for each in (old, new))
    item = reduce(lambda one, other: _merge(one, other, spare_bits), items)
    return Run(old.kind, item, had if needs <= had else needs + spare_bits)


def _subset(kind: Kind, members: Iterable[Any]) -> Subset:
    members = list(members)
    known = set(members)
    if known:
        _learn(members, _MOST_NESTING // 2)
    if known and all(type(member) is int for member in known) and max(known) - min(known) < 64:
        known = set(range(min(known), max(known) + 1))
    return Subset(kind, _in_order(known))


def _in_order(values: Iterable[Any]) -> tuple[Any, ...]:
    """Distinct values in an order that is the same in every process."""
    return tuple(sorted(unique(values, key=_exactly), key=stable_order))


def _exactly(value: Any) -> tuple[type, Any]:
    return type(value), value.hex() if type(value) is float else value


def stable_order(value: Any) -> tuple[Any, ...]:
    """A sort key for hashable values of any mixture of types."""
    if isinstance(value, Enum):
        return type(value).__name__, list(type(value)).index(value) if value in list(type(value)) else value.value
    kind = None if isinstance(value, str) else kind_of(value)
    if kind is None:
        return type(value).__name__, value if isinstance(value, int | float | str) else repr(value)
    parts = [stable_order(part) for part in kind.parts(value)]
    return kind.cls.__name__, sorted(parts) if kind.is_set else parts
