"""The `out` argument of each entry point, through which a rule's results are written for the kernel."""

from collections.abc import Callable
from math import inf
from types import SimpleNamespace
from typing import Any

from fminimax.compiler.abi import MOST_UNITS, NO_ROOM
from fminimax.compiler.data import codec
from fminimax.compiler.data.comparisons import equal, less
from fminimax.compiler.data.digits import note_bools
from fminimax.compiler.data.labels import label
from fminimax.compiler.data.numbers import double, either, is_float
from fminimax.compiler.ir.context import Cause, Context, Dead
from fminimax.compiler.ir.flow import branch, select, splitting
from fminimax.compiler.ir.values import FALSE, ZERO, Known, Native, Num, Value, type_in
from fminimax.packing.entries import Entries

_MOST_EXACT_SUMMAND = 1 << 30  # millions of such ints add up exactly in a float


def output(entries: Entries, scale: int, has_plies: bool, infinity: int) -> SimpleNamespace:
    """The writers for keys of this form, and for values that are counted in 1/scale."""

    def pointer(cx: Context, at: Value) -> str:
        return cx.let(f"getelementptr inbounds i64, ptr %out, {cx.word} {cx.integer(at)}")

    def whole(cx: Context, at: Value, number: Value) -> None:
        word = cx.resize(cx.integer(number), cx.width, 64)
        cx.emit(f"store i64 {word}, ptr {pointer(cx, at)}")

    def exact(cx: Context, number: Value) -> Value:
        word = cx.integer(number)
        cx.require(cx.op("icmp eq", cx.resize(cx.resize(word, cx.width, 64), 64, cx.width), word), Cause.SCORE)
        return Num(int, word)

    def within(cx: Context, word: str, most: int, cause: Cause = Cause.SCORE) -> Value:
        cx.require(cx.op("icmp ule", cx.op("add", word, most), 2 * most), cause)
        return Num(int, word)

    def checked(cx: Context, value: Value, most: int) -> None:
        if type_in(value) not in (int, float):
            cx.trap(Cause.SCORE)
        if type_in(value) is int:
            within(cx, cx.integer(value), most)

    def real(cx: Context, at: Value, value: Value) -> None:
        checked(cx, value, _MOST_EXACT_SUMMAND)
        code = double(cx, value)
        cx.require(cx.let(f"fcmp ord double {code}, {code}"))
        cx.emit(f"store double {code}, ptr {pointer(cx, at)}")

    def probability(cx: Context, value: Value) -> Value:
        checked(cx, value, 1)
        return Num(float, double(cx, value))

    def units(cx: Context, value: Value) -> Value:
        """A value as an int, in which `infinity` stands for an infinite one."""

        def if_finite() -> Value:
            word = cx.integer(finite_units(cx, value))
            return within(cx, word, infinity - 1, Cause.INFINITE) if infinity else Num(int, word)

        def if_infinite() -> Value:
            return select(cx, less(cx, "lt", ZERO, value), Known(infinity), Known(-infinity))

        is_infinite = (
            either(cx, equal(cx, value, Known(inf)), equal(cx, value, Known(-inf))) if is_float(value) else FALSE
        )
        return branch(cx, is_infinite, if_infinite if infinity else lambda: cx.trap(Cause.INFINITE), if_finite)

    def finite_units(cx: Context, value: Value) -> Value:
        checked(cx, value, MOST_UNITS // scale)
        if not is_float(value):
            return Num(int, cx.op("mul nsw", cx.integer(value), scale))
        if scale == 1:
            cx.trap(Cause.SCORE)
        scaled = cx.let(f"fmul double {double(cx, value)}, {double(cx, Known(scale))}")
        word = cx.call("i64", "llvm.fptosi.sat.i64.f64", f"double {scaled}")
        cx.require(cx.let(f"fcmp oeq double {cx.let(f'sitofp i64 {word} to double')}, {scaled}"), Cause.SCORE)
        return within(cx, cx.resize(word, 64, cx.width), MOST_UNITS)

    def needs(cx: Context, words: Value) -> None:
        """Give up for now, unless `out` has so many words."""

        def no_room() -> None:
            cx.block.end = f"ret i64 {NO_ROOM}"
            raise Dead

        branch(cx, Num(bool, cx.op("icmp sgt", cx.integer(words), cx.resize("%room", 64, cx.width))), no_room)

    def key(cx: Context, at: Value, state: Value, extra: Known) -> Value:
        """Write a state's key, and say where the words after it begin."""
        note_bools(cx, state)
        end = cx.op("add", cx.integer(at), entries.words)
        needs(cx, Num(int, cx.op("add", end, extra.value)))
        packed = cx.resize(
            codec.encode(cx, entries.layout, state), codec.size(entries.layout), 64 * entries.words, "zext"
        )
        cx.emit(f"store i{64 * entries.words} {packed}, ptr {pointer(cx, at)}, align 8")
        return Num(int, end)

    def repacked(cx: Context, state: Value) -> Value:
        return codec.repacked(cx, entries.layout, state) if cx.may_guess else state

    writers: list[Callable[..., Any]] = [whole, exact, real, probability, units, needs, key, repacked]
    natives = {function.__name__: Native(splitting(function)) for function in writers}
    return SimpleNamespace(
        **natives,
        label=Native(label),
        fail=Native(lambda cx: cx.trap()),
        words=entries.words,
        scale=scale,
        has_plies=has_plies,
        infinity=infinity,
    )
