"""States to keys and back, exactly as `packing.layouts` does it in Python. A key of n bits is an LLVM int of n bits."""

from collections.abc import Sequence
from enum import Enum
from functools import partial
from itertools import accumulate, repeat
from typing import Any

from pyrsistent import PMap

from fminimax.compiler.data.comparisons import identical, position_among
from fminimax.compiler.data.numbers import both
from fminimax.compiler.ir.context import Cause, Context, TooNarrow
from fminimax.compiler.ir.flow import branch, select, split, switch
from fminimax.compiler.ir.shapes import Many, One, Record, Scalar, Shape, Union, family_in
from fminimax.compiler.ir.slots import counting, get, put, tag_of, to_span
from fminimax.compiler.ir.values import (
    BAG,
    FALSE,
    TRUE,
    UNORDERED,
    Either,
    Known,
    Num,
    Packed,
    Row,
    Span,
    Value,
    items_in,
    kind_in,
    type_in,
)
from fminimax.packing.kinds import STRING, VACANT, Kind, kind_of, unmixed
from fminimax.packing.layouts import Cases, Fields, Layout, Number, Run, Subset, Symbol, fits


def size(layout: Layout) -> int:
    """The bits of the LLVM int that holds a key."""
    return _rounded(layout.bits)


def decode(cx: Context, layout: Layout, key: str) -> Value:
    """The value of a key."""
    bits = size(layout)
    match layout:
        case Number():
            if layout.bits + (layout.low != 0) >= cx.width:
                raise TooNarrow
            word = cx.resize(key, bits, cx.width, "zext")
            return Num(int, cx.op("add", word, cx.integer(Known(layout.low))) if layout.low else word)
        case Symbol():
            return _symbol(cx, layout, key)
        case Fields():
            items = [decode(cx, part, _part(cx, key, bits, shift, part)) for shift, part in _placed(layout.parts)]
            is_board = len(set(layout.parts)) == 1 and isinstance(layout.parts[0], Number | Symbol)
            return Row(layout.kind, tuple(items), Packed(layout.parts[0], key, TRUE) if is_board else None)
        case Run():
            head = layout.most.bit_length()
            items = [
                decode(cx, part, _part(cx, key, bits, head + shift, part))
                for shift, part in _placed([layout.item] * layout.most)
            ]
            span = to_span(cx, Row(layout.kind, tuple(items)))
            length = cx.op("and", cx.resize(key, bits, cx.width, "zext"), (1 << head) - 1)
            return Span(layout.kind, span.item, span.start, Num(int, length))
        case Subset():
            return _members(cx, layout, key)
    tag = cx.op("and", cx.resize(key, bits, cx.width, "zext"), (1 << layout.tag_bits) - 1)
    arms = {
        index: partial(_decode_part, cx, key, bits, layout.tag_bits, variant)
        for index, variant in enumerate(layout.variants)
    }
    return switch(cx, tag, arms, None)


def _decode_part(cx: Context, key: str, bits: int, shift: object, part: Layout) -> Value:
    return decode(cx, part, _part(cx, key, bits, shift, part))


def encode(cx: Context, layout: Layout, value: Value) -> str:
    """The key of a value. One that does not fit traps."""
    bits = size(layout)
    if isinstance(value, Known):
        return str(layout.pack(value.value)) if _holds(layout, value.value) else cx.trap(Cause.MISFIT)
    if isinstance(layout, Fields) and isinstance(value, Row) and value.kind.cls is layout.kind.cls is PMap:
        value = with_keys(cx, value, layout.kind)
    if isinstance(layout, Number | Symbol) and (cell := _cell(cx, layout, value)):
        if isinstance(cell[1], Num):
            cx.require(cell[1].code, Cause.MISFIT)
        return cell[0]
    result = cx.cell(f"i{bits}")

    def keep(key: str) -> None:
        cx.emit(f"store i{bits} {key}, ptr {result}")

    if isinstance(value, Either):
        split(cx, value, lambda variant: keep(encode(cx, layout, variant)))
    elif isinstance(layout, Cases):
        index = next((at for at, variant in enumerate(layout.variants) if _suits(variant, value)), None)
        if index is None:
            cx.trap(Cause.MISFIT)
        variant = layout.variants[index]
        keep(_with(cx, str(index), bits, layout.tag_bits, variant, encode(cx, variant, value)))
    elif kind_in(value) == BAG:
        cx.refuse(UNORDERED)
    elif isinstance(layout, Symbol) and kind_in(value) == STRING:
        at = cx.integer(
            position_among(cx, [(option, at) for at, option in enumerate(layout.options) if type(option) is str], value)
        )
        cx.require(cx.op("icmp sge", at, 0), Cause.MISFIT)
        keep(cx.resize(at, cx.width, bits, "zext"))
    elif not _suits(layout, value) or not isinstance(value, Row | Span):
        cx.trap(Cause.MISFIT)
    elif (
        isinstance(layout, Fields)
        and isinstance(value, Row)
        and (packed := value.packed)
        and layout.parts == (packed.cell,) * len(value.items)
    ):
        branch(cx, packed.valid, lambda: keep(packed.bits), lambda: keep(_fields(cx, layout, value)))
    elif isinstance(layout, Fields):
        keep(_fields(cx, layout, value))
    else:
        _gather(cx, layout, to_span(cx, value), result)
    return cx.let(f"load i{bits}, ptr {result}")


def with_keys(cx: Context, table: Value, kind: Kind) -> Value:
    """A pmap with a cell for each key of `kind`. One that has any other key traps."""
    own = kind_in(table)
    if own is None or own == kind:
        return table
    cells = {(key, repr(key)): cell for key, cell in zip(own.names or (), items_in(table), strict=True)}
    kept = tuple(cells.pop((key, repr(key)), Known(VACANT)) for key in kind.names or ())
    for cell in cells.values():
        branch(cx, identical(cx, cell, Known(VACANT)), lambda: None, lambda: cx.trap(Cause.MISFIT))
    return Row(kind, kept)


def cell_at(cx: Context, packed: Packed, cells: int, index: str) -> Value:
    """One cell of a packed board."""
    bits = _rounded(cells * packed.cell.bits)
    return decode(cx, packed.cell, _part(cx, packed.bits, bits, _shift(cx, index, packed.cell.bits, bits), packed.cell))


def with_cell(cx: Context, packed: Packed, cells: int, index: str, item: Value) -> Packed | None:
    """A packed board with one cell changed."""
    cell, bits = _cell(cx, packed.cell, item), _rounded(cells * packed.cell.bits)
    if cell is None:
        return None
    shift = _shift(cx, index, packed.cell.bits, bits)
    hole = cx.let(f"xor i{bits} {cx.let(f'shl i{bits} {(1 << packed.cell.bits) - 1}, {shift}')}, -1")
    key = _with(cx, cx.let(f"and i{bits} {packed.bits}, {hole}"), bits, shift, packed.cell, cell[0])
    return Packed(packed.cell, key, both(cx, packed.valid, cell[1]))


def _cell(cx: Context, layout: Any, value: Value) -> tuple[str, Value] | None:
    """The key of an int or an atom, and whether it fits, without a branch."""
    if isinstance(value, Known):
        return (str(layout.pack(value.value)), TRUE) if _holds(layout, value.value) else None
    if isinstance(value, Num) and value.type is not float and isinstance(layout, Number):
        word = cx.op("sub", cx.integer(value), cx.integer(Known(layout.low)))
        inside = cx.op("icmp eq", cx.op("lshr", word, layout.bits), 0)
        return cx.resize(word, cx.width, size(layout), "zext"), Num(bool, inside)
    if isinstance(value, Num) and value.type is bool:
        cases = [(value.code, True), (cx.let(f"xor i1 {value.code}, true"), False)]
    elif isinstance(value, Either):
        atoms = {tag: variant.value for tag, variant in value.variants.items() if isinstance(variant, Known)}
        if len(atoms) < len(value.variants):
            return None
        cases = [(cx.op("icmp eq", value.tag, tag), atom) for tag, atom in atoms.items()]
    else:
        return None
    key, word = "0", f"i{size(layout)}"
    valid: Value = TRUE
    for test, atom in cases:
        if _holds(layout, atom):
            key = cx.let(f"select i1 {test}, {word} {layout.pack(atom)}, {word} {key}")
        else:
            valid = select(cx, Num(bool, test), FALSE, valid)
    return key, valid


def _symbol(cx: Context, layout: Symbol, key: str) -> Value:
    options = [Known(option) for option in layout.options]
    index = cx.resize(key, size(layout), cx.width, "zext")
    if len(options) > 1 and not any(type(option) in (bool, float) for option in layout.options):
        tags = [tag_of(cx, family_in(option)) for option in options]
        if tags == list(range(tags[0], tags[0] + len(tags))):
            return Either(cx.op("add", index, tags[0]), dict(zip(tags, options, strict=True)))
    value: Value = options[0]
    for at, option in enumerate(options[1:], 1):
        value = select(cx, Num(bool, cx.op("icmp eq", index, at)), option, value)
    return value


def _members(cx: Context, layout: Subset, key: str) -> Value:
    bits, table = size(layout), to_span(cx, Known(layout.members))
    word = f"i{bits}"
    count = cx.resize(cx.call(word, f"llvm.ctpop.{word}", f"{word} {key}"), bits, cx.width, "zext")
    members = Span(
        layout.kind, table.item, Num(int, cx.allocate(len(layout.members) * table.item.words)), Num(int, count)
    )
    rest = cx.cell(word)
    cx.emit(f"store {word} {key}, ptr {rest}")

    def take_lowest(index: str) -> None:
        left = cx.let(f"load {word}, ptr {rest}")
        lowest = cx.call(word, f"llvm.cttz.{word}", f"{word} {left}", "i1 true")
        put(cx, members, index, get(cx, table, cx.resize(lowest, bits, cx.width, "zext")))
        cx.emit(f"store {word} {cx.let(f'and {word} {left}, ' + cx.let(f'sub {word} {left}, 1'))}, ptr {rest}")

    counting(cx, count, take_lowest)
    return members


def _fields(cx: Context, layout: Fields, value: Row | Span) -> str:
    if isinstance(value, Span):
        cx.require(cx.op("icmp eq", cx.integer(value.length), len(layout.parts)), Cause.MISFIT)
        items: Sequence[Value] = [get(cx, value, str(index)) for index in range(len(layout.parts))]
    else:
        items = value.items if len(value.items) == len(layout.parts) else cx.trap(Cause.MISFIT)
    key = "0"
    for (shift, part), item in zip(_placed(layout.parts), items, strict=True):
        key = _with(cx, key, size(layout), shift, part, encode(cx, part, item))
    return key


def _gather(cx: Context, layout: Any, span: Span, result: str) -> None:
    """Leave the key of a Run or a Subset in `result`."""
    bits, count = size(layout), cx.integer(span.length)
    if isinstance(layout, Run):
        cx.require(cx.op("icmp ule", count, layout.most), Cause.MISFIT)
    cx.emit(f"store i{bits} {cx.resize(count, cx.width, bits) if isinstance(layout, Run) else 0}, ptr {result}")

    def add(index: str) -> None:
        item = get(cx, span, index)
        if isinstance(layout, Run):
            part, key = layout.item, encode(cx, layout.item, item)
            shift = cx.let(f"add i{bits} {_shift(cx, index, part.bits, bits)}, {layout.most.bit_length()}")
        else:
            members = [(member, at) for at, member in enumerate(layout.members) if not _is_twin(member, span.item)]
            at = cx.integer(position_among(cx, members, item))
            cx.require(cx.op("icmp sge", at, 0), Cause.MISFIT)
            part, key, shift = Number(0, 1), "1", _shift(cx, at, 1, bits)
        so_far = cx.let(f"load i{bits}, ptr {result}")
        cx.emit(f"store i{bits} {_with(cx, so_far, bits, shift, part, key)}, ptr {result}")

    counting(cx, count, add)


def _holds(layout: Layout, value: Any) -> bool:
    """Whether a constant has a key, and comes back from it with the same types."""
    return fits(layout, value) and _keeps_types(value, layout.unpack(layout.pack(value)))


def _keeps_types(value: Any, back: Any) -> bool:
    """Whether two equal values have the same types, and zeros the same signs, all through. A bool may become an int."""
    if type(back) is not type(value):
        return _is_kept_as(type(value), type(back))
    kind = kind_of(value)
    if kind is None or kind == STRING:
        return value is back if isinstance(value, Enum) else type(value) is not float or value.hex() == back.hex()
    if kind.is_set:
        twins = {member: member for member in back}
        return all(member in twins and _keeps_types(member, twins[member]) for member in value)
    return kind == kind_of(back) and all(map(_keeps_types, kind.parts(value), kind.parts(back)))


def _is_kept_as(cls: type, back: type) -> bool:
    return cls is back or (cls, back) == (bool, int)


def _is_twin(member: Any, shape: Shape) -> bool:
    """Whether a value of this shape could equal a set's member, and so come back as it, with other types."""
    match shape:
        case Union():
            return any(_is_twin(member, variant) for variant in shape.variants)
        case One(value=Known(value=constant)):
            return constant == member and not _keeps_types(constant, member)
        case Scalar():
            return isinstance(member, int | float) and (
                (type(member) is float and member == 0) or not _is_kept_as(shape.type, type(member))
            )
        case Record() | Many() if kind := kind_of(unmixed(member)):
            if kind != shape.kind or isinstance(member, Enum):
                return kind.can_equal(shape.kind)
            shapes = shape.parts if isinstance(shape, Record) else repeat(shape.item)
            return any(map(_is_twin, kind.parts(member), shapes))
    return False


def _suits(layout: Layout, value: Value) -> bool:
    """Whether a value belongs to this layout's family."""
    if isinstance(layout, Number | Symbol | Cases):
        return type_in(value) in ((int, bool) if isinstance(layout, Number) else (bool,))
    kind = kind_in(value)
    return kind == layout.kind or (kind is not None and kind.cls is layout.kind.cls is PMap)


def _rounded(bits: int) -> int:
    return (bits // 64 + (bits % 64 > 0 or not bits)) * 64


def _placed(parts: Sequence[Layout]) -> list[tuple[int, Layout]]:
    return list(zip(accumulate((part.bits for part in parts), initial=0), parts, strict=False))


def _shift(cx: Context, index: str, each: int, bits: int) -> str:
    return cx.resize(cx.op("mul", index, each), cx.width, bits, "zext")


def _part(cx: Context, key: str, bits: int, shift: object, part: Layout) -> str:
    if not part.bits:
        return "0"
    low = cx.resize(cx.let(f"lshr i{bits} {key}, {shift}"), bits, size(part))
    return cx.let(f"and i{size(part)} {low}, {(1 << part.bits) - 1}")


def _with(cx: Context, key: str, bits: int, shift: object, part: Layout, part_key: str) -> str:
    if not part.bits:
        return key
    moved = cx.let(f"shl i{bits} {cx.resize(part_key, size(part), bits, 'zext')}, {shift}")
    return cx.let(f"or i{bits} {key}, {moved}")
