"""The sets of a state, as bit masks. Where an operation cannot be done on the bits, its function gives None."""

from contextlib import suppress
from dataclasses import replace
from itertools import pairwise

from fminimax.compiler.data import boxes
from fminimax.compiler.data.comparisons import position_among
from fminimax.compiler.data.hashing import has_floats, hashed
from fminimax.compiler.data.iteration import iterate
from fminimax.compiler.ir.context import Cause, Context
from fminimax.compiler.ir.shapes import Many, Record, join, shape_of
from fminimax.compiler.ir.slots import mask_of
from fminimax.compiler.ir.ties import has_odd_order, has_twins
from fminimax.compiler.ir.values import Known, Mask, Num, Value, kind_in
from fminimax.compiler.ir.words import rounded
from fminimax.packing.kinds import FROZENSET, PSET, SET, TUPLE, Kind
from fminimax.packing.layouts import Subset

_INSTRUCTIONS = {"or_": "or", "and_": "and", "xor": "xor", "sub": "and"}


def has_member(cx: Context, mask: Mask, item: Value) -> Value:
    """`item in mask`, for an item that can be hashed."""
    size = rounded(mask.universe.bits)
    return Num(
        bool, cx.let(f"icmp ne i{size} {cx.let(f'and i{size} {mask.bits}, {_bit(cx, mask.universe, item)}')}, 0")
    )


def combined(cx: Context, name: str, left: Value, right: Value) -> Value | None:
    """The set operator that the module `operator` calls `name`. `right` may be any container."""
    kind, mask = kind_in(left), next((each for each in (left, right) if isinstance(each, Mask)), None)
    if not mask or kind not in (FROZENSET, PSET) or not kind or not kind_in(right):
        return None
    universe, size = mask.universe, rounded(mask.universe.bits)
    may_lose = name in ("and_", "sub")  # members from outside the universe
    one = _bits(cx, universe, left, name == "and_") if isinstance(left, Mask | Known) else None
    other = one and _bits(cx, universe, right, may_lose)
    if not other:
        return None
    other = cx.let(f"xor i{size} {other}, -1") if name == "sub" else other
    return mask_of(cx, replace(universe, kind=kind), cx.let(f"{_INSTRUCTIONS[name]} i{size} {one}, {other}"))


def is_within(cx: Context, inner: Value, outer: Value) -> Value | None:
    """Whether every member of one set is in another."""
    mask = next((each for each in (inner, outer) if isinstance(each, Mask)), None)
    if not mask or not all(
        isinstance(each, Mask | Known) and kind_in(each) in (FROZENSET, SET, PSET) for each in (inner, outer)
    ):
        return None
    one = _bits(cx, mask.universe, inner, may_lose=False)
    other, size = one and _bits(cx, mask.universe, outer, may_lose=True), rounded(mask.universe.bits)
    return Num(bool, cx.let(f"icmp eq i{size} {cx.let(f'and i{size} {one}, {other}')}, {one}")) if other else None


def in_sorted_order(members: Value) -> Value | None:
    """A mask as a sequence, if its bits are in the order of `sorted`."""
    if isinstance(members, Mask) and not has_odd_order(members.item):
        with suppress(TypeError):
            if all(one < other for one, other in pairwise(members.universe.members)):
                return rekinded(members, TUPLE)
    return None


def rekinded(mask: Mask, kind: Kind) -> Mask:
    """The same members in another kind of container."""
    return replace(mask, kind=kind, universe=replace(mask.universe, kind=kind))


def _bits(cx: Context, universe: Subset, members: Value, may_lose: bool) -> str | None:
    """The bits for the items of a container. Unless `may_lose`, all must be in the universe, or be guessed to be."""
    if isinstance(members, Mask) and members.universe.members is universe.members:
        return members.bits
    view = boxes.contents(cx, members)
    shape = shape_of(view)
    if not isinstance(shape, Many | Record) or (shape.kind.names and not issubclass(shape.kind.cls, tuple)):
        return None
    item = shape.item if isinstance(shape, Many) else join(shape.parts)
    either = join([item, mask_of(cx, universe, "0").item])
    if has_twins(either) or has_floats(either):  # a member must come back from its bit exactly as it went in
        return None
    if isinstance(members, Known):
        places = {member: at for at, member in enumerate(universe.members)}
        with suppress(TypeError):
            if may_lose or all(each in places for each in members.value):
                return str(sum({1 << places[each] for each in members.value if each in places}))
        return None
    if isinstance(members, Mask) and members.universe.members == universe.members:
        return members.bits
    if not may_lose and (isinstance(members, Mask) or not cx.may_guess):
        return None
    word, bits = f"i{rounded(universe.bits)}", cx.cell(f"i{rounded(universe.bits)}")
    cx.emit(f"store {word} 0, ptr {bits}")

    def add(each: Value) -> None:
        bit = _bit(cx, universe, hashed(cx, each))
        if not may_lose:
            cx.require(cx.let(f"icmp ne {word} {bit}, 0"), Cause.GUESS)
        cx.emit(f"store {word} {cx.let(f'or {word} {bit}, ' + cx.let(f'load {word}, ptr {bits}'))}, ptr {bits}")

    iterate(cx, members, add, any_order=True)
    return cx.let(f"load {word}, ptr {bits}")


def _bit(cx: Context, universe: Subset, item: Value) -> str:
    """The bit for an item, or 0 if it is not in the universe."""
    size = rounded(universe.bits)
    at = cx.integer(position_among(cx, [(member, at) for at, member in enumerate(universe.members)], item))
    bit = cx.let(f"shl i{size} 1, {cx.resize(at, cx.width, size)}")
    return cx.let(f"select i1 {cx.op('icmp sge', at, 0)}, i{size} {bit}, i{size} 0")
