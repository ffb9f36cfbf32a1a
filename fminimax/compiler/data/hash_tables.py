"""Looking for a value among many known keys, in a hash table that lies with the constants.

A key is spelt as words, alike for equal keys and for no others:

    an int or a bool    | INT | the number |
    None, enum member   | ATOM | its tag |
    a string            | TEXT | length | the tag of each character |
    a tuple             | TUPLE | length | the words of each item |

A slot holds 0, or where a record is: | how many words | the number that goes with the key | its words |
"""

from collections.abc import Callable
from enum import Enum
from functools import partial
from typing import Any, NamedTuple

from fminimax.compiler.abi import ARENA_WORDS
from fminimax.compiler.data.numbers import has_comparisons, is_number
from fminimax.compiler.ir.context import Context, TooNarrow
from fminimax.compiler.ir.flow import Label, branch, escape, loop, split
from fminimax.compiler.ir.shapes import Many, One, Record, Scalar, Shape, family_in, letter, shape_of
from fminimax.compiler.ir.slots import counting, get, tag_of, to_span
from fminimax.compiler.ir.ties import places_in
from fminimax.compiler.ir.values import Either, Known, Num, Row, Value, kind_in, variants_in
from fminimax.packing.entries import GOLDEN, WORD
from fminimax.packing.kinds import STRING, Kind

_INT, _ATOM, _TEXT, _TUPLE = range(4)
_MOST_SWITCHED, _MOST_COMPARED = (
    128,
    3,
)  # fewer keys are quicker as code, in which a sequence costs far more than an int


class _Table(NamedTuple):
    slots: int  # where they start
    bits: int  # of a slot's index
    longest: int  # of the keys, in words


class _Unspellable(Exception):
    """A constant has no words, as it is of another type or has comparisons of its own."""


def position_in_table(cx: Context, keys: list[tuple[Any, int]], value: Value) -> Value | None:
    """As `comparisons.position_among`, or None where a table would be wrong or no gain."""
    if len(keys) <= _MOST_COMPARED or all(isinstance(each, Known) for each in variants_in(value)):
        return None
    shapes = [each for variants in places_in(shape_of(value)) for each in variants]
    is_costly = any(isinstance(each, Many) or (isinstance(each, Record) and each.kind == STRING) for each in shapes)
    if not (is_costly or len(keys) > _MOST_SWITCHED) or not all(_can_spell(cx, each) for each in shapes):
        return None
    name = "hashed", tuple(keys)
    if (entry := cx.tables.get(name)) is None:
        entry = cx.tables[name] = None, _laid_out(cx, keys)
    return _search(cx, entry[1], value) if entry[1] else None


def _is_spelt_by_item(kind: Kind | None) -> bool:
    return kind is not None and (kind == STRING or issubclass(kind.cls, tuple))


def _can_spell(cx: Context, shape: Shape) -> bool:
    """Whether values of this shape have words, if their parts do."""
    if isinstance(shape, One) and isinstance(shape.value, Known):
        try:
            return bool(_words(cx, shape.value.value))
        except _Unspellable:
            return False
    if isinstance(shape, Record | Many):
        return _is_spelt_by_item(shape.kind)
    return isinstance(shape, Scalar) and shape.type is not float


def _words(cx: Context, key: Any) -> list[int]:
    if type(key) is str:
        tags = cx.tables.setdefault("letters", (None, {}))[1]
        tags.update({each: tag_of(cx, letter(each)) for each in key if each not in tags})
        return [_TEXT, len(key), *map(tags.get, key)]
    if type(key) not in (int, tuple) and has_comparisons(Known(key)):
        raise _Unspellable
    if type(key) is int or (isinstance(key, int) and is_number(Known(key))):
        if key.bit_length() >= cx.width:
            raise TooNarrow
        return [_INT, key + 0]
    if type(key) is tuple or _is_spelt_by_item(kind_in(Known(key))):
        return [_TUPLE, len(key), *(word for item in key for word in _words(cx, item))]
    if key is None or (isinstance(key, Enum) and type(key)._member_type_ is object):  # type: ignore[attr-defined]
        return [_ATOM, tag_of(cx, family_in(Known(key)))]
    raise _Unspellable


def _laid_out(cx: Context, keys: list[tuple[Any, int]]) -> _Table | None:
    try:
        spelt = [(_words(cx, key), number) for key, number in keys]
    except _Unspellable:
        return None
    bits = (2 * len(keys) - 1).bit_length()
    slots = [0] * (1 << bits)
    for words, number in spelt:
        mixed = 0
        for word in words:
            mixed = (mixed ^ mixed >> 32 ^ word) * GOLDEN & WORD
        slot = mixed >> 64 - bits
        while slots[slot]:
            slot = (slot + 1) % len(slots)
        slots[slot] = ARENA_WORDS + len(cx.constants)
        cx.constants += len(words), number, *words
    cx.constants += slots
    return _Table(ARENA_WORDS + len(cx.constants) - len(slots), bits, max(len(words) for words, _ in spelt))


def _spell(cx: Context, value: Value, add: Callable[[object], None]) -> None:
    """Write code that gives `add` each word of a value."""

    def of_character(character: Value) -> None:
        add(character.tag if isinstance(character, Either) else tag_of(cx, family_in(character)))

    if isinstance(value, Either):
        split(cx, value, lambda variant: _spell(cx, variant, add))
    elif isinstance(value, Known | Num):
        for word in _words(cx, value.value) if isinstance(value, Known) else (_INT, cx.integer(value)):
            add(word)
    else:
        is_text = kind_in(value) == STRING
        of_item = of_character if is_text else partial(_spell, cx, add=add)
        add(_TEXT if is_text else _TUPLE)
        if isinstance(value, Row):
            add(len(value.items))
            for item in value.items:
                of_item(item)
        else:
            span = to_span(cx, value)
            add(cx.integer(span.length))
            counting(cx, cx.integer(span.length), lambda index: of_item(get(cx, span, index)))


def _search(cx: Context, table: _Table, value: Value) -> Value:
    """Words past the length of the longest key are only counted."""
    spelt, size, mixed, slot = cx.cell(f"[{table.longest + 1} x {cx.word}]"), cx.cell(), cx.cell("i64"), cx.cell()
    cx.store(0, size)
    cx.emit(f"store i64 0, ptr {mixed}")

    def add(word: object) -> None:
        at, old = cx.load(size), cx.let(f"load i64, ptr {mixed}")
        place = cx.call(cx.word, f"llvm.umin.{cx.word}", f"{cx.word} {at}", f"{cx.word} {table.longest}")
        cx.store(word, cx.address(place, spelt))
        cx.store(cx.op("add", at, 1), size)
        folded = cx.let(f"xor i64 {old}, {cx.let(f'lshr i64 {old}, 32')}")
        joined = cx.let(f"xor i64 {folded}, {cx.resize(str(word), cx.width, 64)}")
        cx.emit(f"store i64 {cx.let(f'mul i64 {joined}, {GOLDEN - WORD - 1}')}, ptr {mixed}")

    _spell(cx, value, add)
    home = cx.let(f"lshr i64 {cx.let(f'load i64, ptr {mixed}')}, {64 - table.bits}")
    count = cx.load(size)
    cx.store(cx.resize(home, 64, cx.width), slot)

    def is_equal(one: object, other: object) -> Value:
        return Num(bool, cx.op("icmp eq", one, other))

    def compare(record: str, done: Label) -> None:
        differences, words = cx.cell(), cx.address(2, record)

        def note(at: str) -> None:
            difference = cx.op("xor", cx.load(cx.address(at, words)), cx.load(cx.address(at, spelt)))
            cx.store(cx.op("or", cx.load(differences), difference), differences)

        cx.store(0, differences)
        counting(cx, count, note)
        branch(cx, is_equal(cx.load(differences), 0), lambda: done.jump(Num(int, cx.load(cx.address(1, record)))))

    def probe(done: Label) -> None:
        index = cx.op("and", cx.load(slot), (1 << table.bits) - 1)
        cx.store(cx.op("add", index, 1), slot)
        start = cx.load(cx.address(cx.op("add", index, table.slots)))
        branch(cx, is_equal(start, 0), lambda: done.jump(Known(-1)))
        record = cx.address(start)
        branch(cx, is_equal(cx.load(record), count), lambda: compare(record, done))

    return escape(cx, lambda done: loop(cx, (*cx.site, "probe"), lambda: probe(done)))
