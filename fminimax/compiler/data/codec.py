"""States to keys and back, exactly as `packing.layouts` does it in Python. A key of n bits is an LLVM int of n bits."""

from collections.abc import Iterator, Sequence
from enum import Enum
from functools import partial
from itertools import accumulate, repeat
from typing import Any, cast

from pyrsistent import PMap

from fminimax.compiler.data import boards
from fminimax.compiler.data.comparisons import identical, position_among
from fminimax.compiler.ir.alphabets import Alphabet, Origin, alphabet_of
from fminimax.compiler.ir.context import Cause, Context, TooNarrow
from fminimax.compiler.ir.flow import branch, select, split, switch
from fminimax.compiler.ir.shapes import Many, One, Record, Scalar, Shape, Union, family_in
from fminimax.compiler.ir.slots import cell_from, counting, get, mask_of, tag_of, to_span
from fminimax.compiler.ir.values import (
    BAG,
    FALSE,
    TRUE,
    UNORDERED,
    Either,
    Known,
    Mask,
    Num,
    Row,
    Span,
    Value,
    items_in,
    kind_in,
    type_in,
)
from fminimax.compiler.ir.words import (
    MOST_FIELD_BITS,
    Transfer,
    cells_of,
    combined,
    could_hold,
    gathered,
    origin_of,
    packed,
    refilled,
    rounded,
)
from fminimax.packing.kinds import STRING, VACANT, Kind, kind_of, unmixed
from fminimax.packing.layouts import Cases, Fields, Layout, Number, Run, Subset, Symbol, fits

_SMALLEST_BOARD = 3


def size(layout: Layout) -> int:
    """The bits of the LLVM int that holds a key."""
    return rounded(layout.bits)


def decode(cx: Context, layout: Layout, key: str) -> Value:
    """The value of a key."""
    return _decoded(cx, layout, key, size(layout), 0)


def _decoded(cx: Context, layout: Layout, whole: str, whole_size: int, start: int) -> Value:
    """The value whose key lies at the bit `start` of an int of `whole_size` bits."""
    if alphabet := alphabet_of(layout):
        return cell_from(cx, Origin(whole, whole_size, start, alphabet))
    if isinstance(layout, Fields):
        parts = (_decoded(cx, part, whole, whole_size, start + shift) for shift, part in _placed(layout.parts))
        return Row(layout.kind, tuple(parts))
    bits, key = size(layout), _part(cx, whole, whole_size, start, layout)
    match layout:
        case Number():
            if layout.bits + (layout.low != 0) >= cx.width:
                raise TooNarrow
            word = cx.resize(key, bits, cx.width, "zext")
            return Num(int, cx.op("add", word, cx.integer(Known(layout.low))) if layout.low else word)
        case Symbol():
            return _symbol(cx, layout, key)
        case Run():
            head = layout.most.bit_length()
            items = [
                _decoded(cx, part, key, bits, head + shift) for shift, part in _placed([layout.item] * layout.most)
            ]
            span = to_span(cx, Row(layout.kind, tuple(items)))
            length = cx.op("and", cx.resize(key, bits, cx.width, "zext"), (1 << head) - 1)
            return Span(layout.kind, span.item, span.start, Num(int, length))
        case Subset():
            return mask_of(cx, layout, key)
    tag = cx.op("and", cx.resize(key, bits, cx.width, "zext"), (1 << layout.tag_bits) - 1)
    arms = {
        index: partial(_decoded, cx, variant, key, bits, layout.tag_bits)
        for index, variant in enumerate(layout.variants)
    }
    return switch(cx, tag, arms, None)


def encode(cx: Context, layout: Layout, value: Value) -> str:
    """The key of a value. One that does not fit traps."""
    bits = size(layout)
    if isinstance(value, Known):
        return str(layout.pack(value.value)) if _holds(layout, value.value) else cx.trap(Cause.MISFIT)
    if isinstance(layout, Fields) and isinstance(value, Row) and value.kind.cls is layout.kind.cls is PMap:
        value = with_keys(cx, value, layout.kind)
    if (
        (alphabet := alphabet_of(layout))
        and isinstance(value, Num | Either)
        and isinstance(layout, Cases)
        and could_hold(alphabet, value)
    ):
        return packed(cx, [value], alphabet, bits, Cause.MISFIT)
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
    elif isinstance(value, Mask) and value.universe == layout:
        keep(value.bits)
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


def _fields(cx: Context, layout: Fields, value: Row | Span) -> str:
    bits, transfers, keys = size(layout), [], []
    for shift, part, item in _leaves(cx, layout, value, 0):
        if (origin := origin_of(item)) and part.bits <= MOST_FIELD_BITS:
            transfers.append(Transfer(origin, shift, _codes(cx, origin.alphabet, part)))
        else:
            keys.append(_with(cx, "0", bits, shift, part, encode(cx, part, item)))
    return combined(cx, bits, [gathered(cx, transfers, bits, Cause.MISFIT), *keys])


def _leaves(cx: Context, layout: Fields, value: Row | Span, start: int) -> Iterator[tuple[int, Layout, Value]]:
    """The parts of a container, and of the containers of fixed length in it, each with its place in the key."""
    if isinstance(value, Span):
        cx.require(cx.op("icmp eq", cx.integer(value.length), len(layout.parts)), Cause.MISFIT)
        items: Sequence[Value] = [get(cx, value, str(index)) for index in range(len(layout.parts))]
    else:
        items = value.items if len(value.items) == len(layout.parts) else cx.trap(Cause.MISFIT)
    for (shift, part), item in zip(_placed(layout.parts), items, strict=True):
        if isinstance(part, Fields) and isinstance(item, Row) and item.kind == part.kind:
            yield from _leaves(cx, part, item, start + shift)
        else:
            yield start + shift, part, item


def _codes(cx: Context, alphabet: Alphabet, layout: Layout) -> dict[int, int]:
    """The key of each atom that has one."""
    if (alphabet, layout) not in cx.tables:
        keys = {code: layout.pack(atom) for code, atom in alphabet.atoms.items() if _holds(layout, atom)}
        cx.tables[alphabet, layout] = None, keys
    return cast(dict[int, int], cx.tables[alphabet, layout][1])


def repacked(cx: Context, layout: Layout, value: Value) -> Value:
    """The same state, with each board read back from a word, so that its mirror images are quick to make."""
    if not (isinstance(layout, Fields) and isinstance(value, Row | Span) and kind_in(value) == layout.kind):
        return value
    cell = layout.parts[0] if layout.parts else layout
    is_board = len(layout.parts) >= _SMALLEST_BOARD and len(set(layout.parts)) == 1
    if isinstance(value, Span):
        if not is_board:
            return value
        cx.require(cx.op("icmp eq", cx.integer(value.length), len(layout.parts)), Cause.GUESS)
        value = Row(value.kind, tuple(get(cx, value, str(index)) for index in range(len(layout.parts))))
    if len(value.items) != len(layout.parts):
        return value
    if any(isinstance(item, Span) for item in value.items):
        value = _parts_repacked(cx, layout, value)
    while isinstance(cell, Fields) and len(set(cell.parts)) == 1:
        cell = cell.parts[0]
    cells, alphabet = cells_of(value), alphabet_of(cell)
    if is_board and cells and alphabet and all(could_hold(alphabet, each) for each in cells):
        return refilled(value, iter(boards.decoded(cx, cells, alphabet)))
    return _parts_repacked(cx, layout, value)


def _parts_repacked(cx: Context, layout: Fields, value: Row) -> Row:
    return Row(value.kind, tuple(repacked(cx, *pair) for pair in zip(layout.parts, value.items, strict=True)))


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
