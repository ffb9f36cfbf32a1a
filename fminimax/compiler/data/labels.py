"""A number for each move, by which a search can tell that it has met the move before. See `kernels.ordering`.

Labels only guide the order of moves, so two moves may share one. Making a label never traps, and refuses nothing.
"""

from zlib import crc32

from fminimax.compiler.abi import LABEL_BITS
from fminimax.compiler.ir.context import Context
from fminimax.compiler.ir.flow import split
from fminimax.compiler.ir.shapes import NOTHING
from fminimax.compiler.ir.slots import counting, get
from fminimax.compiler.ir.values import Either, Known, Mask, Num, Row, Span, Value, opened, variants_in
from fminimax.compiler.ir.words import rounded
from fminimax.packing.entries import GOLDEN

_BASE = GOLDEN - (1 << 64)
_PRIME = (1 << 61) - 1


def label(cx: Context, move: Value) -> Value:
    """A polynomial hash of the ints, strings and choices of constants in a move. Other parts count as 0."""
    total = cx.cell("i64")

    def add(word: object) -> None:
        so_far = cx.let(f"mul i64 {cx.let(f'load i64, ptr {total}')}, {_BASE}")
        cx.emit(f"store i64 {cx.let(f'add i64 {so_far}, {word}')}, ptr {total}")

    def add_wide(code: str, bits: int) -> None:
        for shift in range(0, bits, 64):
            add(cx.resize(cx.let(f"lshr i{bits} {code}, {shift}"), bits, 64, "zext"))

    def add_parts(value: Value) -> None:
        if isinstance(value, Known) and type(value.value) is str:
            add(crc32(value.value.encode(errors="replace")))
        elif isinstance(value, Known) and type(value.value) in (int, bool):
            add(value.value % _PRIME)
        elif isinstance(value, Num) and value.type is not float:
            add_wide(cx.integer(value), cx.width)
        elif isinstance(value, Either) and all(isinstance(each, Known) for each in variants_in(value)):
            add_wide(value.tag, cx.width)
        elif isinstance(value, Either):
            split(cx, value, add_parts)
        elif isinstance(value, Mask):
            add_wide(value.bits, rounded(value.universe.bits))
        elif isinstance(value, Span) and value.item != NOTHING:
            counting(cx, cx.integer(value.length), lambda index: add_parts(get(cx, value, index)))
        elif isinstance(parts := opened(value), Row):
            for item in parts.items:
                add_parts(item)

    cx.emit(f"store i64 0, ptr {total}")
    add_parts(move)
    add(0)  # one more product, so that the last part reaches the high bits
    return Num(int, cx.resize(cx.let(f"lshr i64 {cx.let(f'load i64, ptr {total}')}, {64 - LABEL_BITS}"), 64, cx.width))
