"""Values to words and back, in registers and in memory."""

import struct
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from math import isnan
from typing import Any, cast

from toolz import concat

from fminimax.compiler.abi import ARENA_WORDS
from fminimax.compiler.ir.alphabets import Alphabet, Origin
from fminimax.compiler.ir.columns import plain_table
from fminimax.compiler.ir.context import Context, Dead
from fminimax.compiler.ir.shapes import (
    NOTHING,
    InMask,
    InWord,
    Many,
    One,
    Record,
    Scalar,
    Shape,
    Shared,
    Union,
    family,
    family_in,
    join,
    shape_of,
)
from fminimax.compiler.ir.values import ABSENT, NAN, Box, Either, Known, Mask, Num, Row, Span, Value, items_in, opened
from fminimax.compiler.ir.words import cells_of, combined, field, is_scalar, packed, refilled, rounded, tabulated
from fminimax.control.tasks import checkpoint
from fminimax.packing.kinds import STRING
from fminimax.packing.layouts import Subset


def tag_of(cx: Context, of_family: object) -> int:
    return cx.hints.tags.setdefault(of_family, len(cx.hints.tags))


def widened(cx: Context, key: object, *shapes: Shape) -> Shape:
    """The shape remembered under `key`, made to hold `shapes` too. If code relied on the old one, the pass is void."""
    old = cx.hints.shapes.get(key)
    new = join([old or NOTHING, *shapes])
    if new != old:
        cx.hints.shapes[key] = new
        cx.hints.changes += old is not None
    return new


def to_words(cx: Context, value: Value, shape: Shape) -> list[str]:
    """The words for `value` in a shape that holds it."""
    checkpoint()
    if isinstance(value, Either):
        return _either_words(cx, value, shape)
    match shape:
        case Union():
            own = family_in(value)
            if not any(family(variant) == own for variant in shape.variants):  # a known string among sequences
                own = STRING
            variant = next(variant for variant in shape.variants if family(variant) == own)
            words = [str(tag_of(cx, own)), *to_words(cx, value, variant)]
            return words + ["0"] * (shape.words - len(words))
        case Scalar() if shape.type is float:
            if isinstance(value, Known):
                if isnan(value.value):
                    cx.refuse(NAN)
                return [str(struct.unpack("<q", struct.pack("<d", value.value))[0])]
            assert isinstance(value, Num)
            return [cx.resize(cx.let(f"bitcast double {value.code} to i64"), 64, cx.width)]
        case Scalar():
            return [cx.integer(value)]
        case Record():
            items = items_in(value)
            return list(concat(to_words(cx, item, part) for item, part in zip(items, shape.parts, strict=True)))
        case Many():
            span = to_span(cx, value, shape.item)
            return [cx.integer(span.start), cx.integer(span.length)]
        case InWord():
            cells = cells_of(value) or []
            bits = packed(cx, cells[::-1] if shape.ordered else cells, shape.alphabet, 64 * shape.words)
            return _split_bits(cx, bits, shape.words)
        case InMask():
            assert isinstance(value, Mask)
            return _split_bits(cx, value.bits, shape.words)
        case Shared():
            assert isinstance(value, Box)
            cx.hints.learn("in memory", value.site)
            cx.hints.learn("shared", value.site)
            return [value.place or "0"]
    return []


def from_words(cx: Context, words: Sequence[str], shape: Shape) -> Value:
    """The value that `words` hold. Reads no memory, and does not branch."""
    match shape:
        case One():
            return shape.value
        case Scalar() if shape.type is float:
            return Num(float, cx.let(f"bitcast i64 {cx.resize(words[0], cx.width, 64)} to double"))
        case Scalar():
            return Num(shape.type, words[0] if shape.type is int else cx.resize(words[0], cx.width, 1))
        case Record():
            items, start = [], 0
            for part in shape.parts:
                items.append(from_words(cx, words[start : start + part.words], part))
                start += part.words
            return Row(shape.kind, tuple(items))
        case Many():
            return Span(shape.kind, shape.item, Num(int, words[0]), Num(int, words[1]))
        case InWord():
            cells = list(cells_from(cx, _joined_bits(cx, words), 64 * shape.words, shape.alphabet, shape.cells))
            return refilled(shape.sample, reversed(cells) if shape.ordered else iter(cells))
        case InMask():
            return mask_of(cx, shape.sample.universe, _joined_bits(cx, words))
        case Shared():
            header = cx.let(f"getelementptr {cx.word}, ptr %memory, {cx.word} {words[0]}")
            return Box(shape.kind, shape.site, -1, header, words[0])
    variants = {tag_of(cx, family(variant)): from_words(cx, words[1:], variant) for variant in shape.variants}
    return Either(words[0] if words else "0", variants)


def cell_from(cx: Context, origin: Origin) -> Value:
    """The cell that lies at `origin`."""
    alphabet = origin.alphabet
    if alphabet not in cx.tables:
        shape = join(shape_of(Known(atom)) for atom in alphabet.atoms.values())
        rows = [map(int, to_words(cx, Known(atom), shape)) for atom in alphabet.atoms.values()]
        cx.tables[alphabet] = shape, [dict(zip(alphabet.atoms, each, strict=True)) for each in zip(*rows, strict=True)]
    shape, columns = cx.tables[alphabet]
    code = field(cx, origin.word, origin.size, origin.shift, alphabet.bits)
    value = from_words(cx, [tabulated(cx, code, column) for column in columns], shape)
    return replace(value, origin=origin) if isinstance(value, Num | Either) else value


def cells_from(cx: Context, word: str, size: int, alphabet: Alphabet, count: int) -> Iterator[Value]:
    """The cells that lie side by side in an int of `size` bits, from the lowest."""
    return iter([cell_from(cx, Origin(word, size, at * alphabet.bits, alphabet)) for at in range(count)])


def mask_of(cx: Context, universe: Subset, bits: str) -> Mask:
    """The set that has these bits."""
    size, item = rounded(universe.bits), _members(cx, universe).item
    count = cx.resize(cx.call(f"i{size}", f"llvm.ctpop.i{size}", f"i{size} {bits}"), size, cx.width, "zext")
    return Mask(universe.kind, item, ABSENT, Num(int, count), universe, bits)


def lowest_member(cx: Context, mask: Mask, rest: str) -> Value:
    """Take the first member out of the variable `rest`, which holds some of the mask's bits and is not 0."""
    size = rounded(mask.universe.bits)
    left = cx.let(f"load i{size}, ptr {rest}")
    cx.emit(f"store i{size} {cx.let(f'and i{size} {left}, ' + cx.let(f'sub i{size} {left}, 1'))}, ptr {rest}")
    lowest = cx.call(f"i{size}", f"llvm.cttz.i{size}", f"i{size} {left}", "i1 true")
    return get(cx, _members(cx, mask.universe), cx.resize(lowest, size, cx.width, "zext"))


def to_span(cx: Context, value: Value, item: Shape | None = None) -> Span:
    """A container in memory, with items of the given shape, or of the narrowest."""
    if isinstance(value, Mask):
        mask, word = value, f"i{rounded(value.universe.bits)}"
        span = Span(mask.kind, mask.item, Num(int, cx.allocate(mask.universe.bits * mask.item.words)), mask.length)
        cx.emit(f"store {word} {mask.bits}, ptr {(rest := cx.cell(word))}")
        counting(cx, cx.integer(mask.length), lambda index: put(cx, span, index, lowest_member(cx, mask, rest)))
        value = span
    if isinstance(value, Span):
        if item is None or item == value.item:
            return value
        copy = Span(
            value.kind, item, Num(int, cx.allocate(cx.op("mul", cx.integer(value.length), item.words))), value.length
        )
        counting(cx, cx.integer(value.length), lambda index: put(cx, copy, index, get(cx, value, index)))
        return copy
    key = id(value.value if isinstance(value, Known) else value), item
    if key in cx.tables:
        return cast(Span, cx.tables[key][1])
    if item is None and isinstance(value, Known) and (table := plain_table(cx, value.value, partial(tag_of, cx))):
        cx.tables[key] = value, table
        return table
    parts = opened(value)
    assert isinstance(parts, Row)
    item = join(map(shape_of, parts.items)) if item is None else item
    words = list(concat(to_words(cx, part, item) for part in parts.items))
    if not any(word.startswith("%") for word in words):
        span = Span(parts.kind, item, Known(ARENA_WORDS + len(cx.constants)), Known(len(parts.items)))
        cx.constants += map(int, words)
        cx.tables[key] = value, span
        return span
    start = cx.allocate(len(words))
    _store(cx, words, cx.address(start))
    return Span(parts.kind, item, Num(int, start), Known(len(parts.items)))


def get(cx: Context, span: Span, index: str) -> Value:
    """An item, at an index that is known to be in range."""
    if span.item == NOTHING:
        cx.trap()
    pointer, is_constant = (
        _pointer(cx, to_span(cx, span), index),
        isinstance(span.start, Known) and not isinstance(span, Mask),
    )
    return from_words(cx, [cx.load(cx.address(at, pointer), is_constant) for at in range(span.item.words)], span.item)


def put(cx: Context, span: Span, index: str, value: Value) -> None:
    """Write an item."""
    _store(cx, to_words(cx, value, span.item), _pointer(cx, span, index))


def copy_words(cx: Context, source: str, target: str, count: str) -> None:
    """Copy between two places in memory that do not overlap."""
    counting(
        cx,
        count,
        lambda at: cx.store(cx.load(cx.address(cx.op("add", source, at))), cx.address(cx.op("add", target, at))),
    )


def counting(cx: Context, count: str, body: Callable[[str], object]) -> None:
    """A loop over range(count), whose body changes no variable."""
    counter = cx.cell()
    cx.store(0, counter)
    test, step, done = cx.new_block(), cx.new_block(), cx.new_block()
    cx.block.end, cx.block = f"br label %{test.label}", test
    index = cx.load(counter)
    test.end = f"br i1 {cx.op('icmp slt', index, count)}, label %{step.label}, label %{done.label}"
    cx.block = step
    with suppress(Dead):
        body(index)
        cx.store(cx.op("add nsw", index, 1), counter)
        cx.block.end = f"br label %{test.label}, !llvm.loop !1"
    cx.block = done


def _members(cx: Context, universe: Subset) -> Span:
    return to_span(cx, Known(universe.members))


def _split_bits(cx: Context, bits: str, count: int) -> list[str]:
    parts = (cx.resize(cx.let(f"lshr i{64 * count} {bits}, {64 * at}"), 64 * count, 64) for at in range(count))
    return [cx.resize(part, 64, cx.width, "zext") for part in parts]


def _joined_bits(cx: Context, words: Sequence[str]) -> str:
    size = 64 * len(words)
    parts = (cx.resize(cx.resize(word, cx.width, 64), 64, size, "zext") for word in words)
    return combined(cx, size, [cx.let(f"shl i{size} {part}, {64 * at}") for at, part in enumerate(parts)])


def _pointer(cx: Context, span: Span, index: str) -> str:
    return cx.address(cx.op("add nsw", cx.integer(span.start), cx.op("mul nsw", index, span.item.words)))


def _store(cx: Context, words: Sequence[str], pointer: str) -> None:
    for offset, word in enumerate(words):
        cx.store(word, cx.address(offset, pointer))


def _either_words(cx: Context, value: Either, shape: Any) -> list[str]:
    if isinstance(shape, Union) and shape.words == 1:
        return [value.tag]
    if isinstance(shape, Union) and all(map(is_scalar, value.variants.values())):
        (_, words), *others = ((tag, to_words(cx, each, shape)[1:]) for tag, each in value.variants.items())
        for tag, own in others:
            is_this = cx.op("icmp eq", value.tag, tag)
            words = [
                cx.let(f"select i1 {is_this}, {cx.word} {a}, {cx.word} {b}") for a, b in zip(own, words, strict=True)
            ]
        return [value.tag, *words]
    cells = [cx.cell() for _ in range(shape.words)]
    start, done, arms = cx.block, cx.new_block(), []
    for tag, variant in value.variants.items():
        cx.block = cx.new_block()
        arms.append(f"{cx.word} {tag}, label %{cx.block.label}")
        for word, cell in zip(to_words(cx, variant, shape), cells, strict=True):
            cx.store(word, cell)
        cx.block.end = f"br label %{done.label}"
    start.end = f"switch {cx.word} {value.tag}, label %{cx.new_block().label} [{' '.join(arms)}]"
    cx.block = done
    return [cx.load(cell) for cell in cells]
