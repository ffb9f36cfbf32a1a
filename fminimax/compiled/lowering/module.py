"""Lower one entry point for one game to an LLVM module."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, fields
from functools import partial
from types import SimpleNamespace
from typing import Any

import llvmlite.binding as llvm

from fminimax.compiled.lowering import calls, codec
from fminimax.compiled.lowering.context import Cause, Context, Dead, Hints, Place, Refusal, TooNarrow
from fminimax.compiled.lowering.flow import branch, splitting
from fminimax.compiled.lowering.library import Native
from fminimax.compiled.lowering.numbers import double, is_float
from fminimax.compiled.lowering.values import Known, Num, Value, type_in
from fminimax.compiled.protocol import MOST_UNITS, NO_ROOM
from fminimax.game import Game
from fminimax.packing.entries import Entries
from fminimax.packing.layouts import Layout

_TOO_DEEP = "the rules nest too deeply. Use fewer levels of helpers"
_BEYOND = "this is beyond the compiler, through no fault of the rules. Write it in a simpler way"
_MOST_PASSES = 60
_MOST_EXACT_SUMMAND = 1 << 30  # millions of such ints add up exactly in a float


@dataclass(frozen=True)
class Plan:
    """How a game is to be held in native code. Keys are read under `source`, if that is given."""

    entries: Entries
    width: int  # of ints
    scale: int  # values are counted in 1/scale
    timed: bool
    source: Layout | None = None


@dataclass(frozen=True)
class Lowered:
    """The module's text, its constant words, the meaning of each trap code, and what it read outside the rules."""

    text: str
    constants: bytes
    traps: list[tuple[Cause, Place]]
    reads: list[tuple[Callable[[], Any], Any]]


def lower(game: Game[Any, Any], entry: Callable[..., Any], plan: Plan) -> Lowered:
    """Write the code, again and again until a pass learns nothing new. Raises Refusal or TooNarrow."""
    hints = Hints()
    for _ in range(_MOST_PASSES):
        hints.changed = False
        cx = Context(plan.width, hints)
        try:
            _write(cx, game, entry, plan)
        except Exception as error:
            if hints.changed:  # in a void pass, any failure may be due to a hint that was wrong
                continue
            if isinstance(error, Refusal | TooNarrow):
                raise
            problem = _TOO_DEEP if isinstance(error, RecursionError) else _BEYOND
            raise Refusal(cx.failure[1] if cx.failure[0] is error else cx.place, problem) from error
        if not hints.changed:
            constants = b"".join(word.to_bytes(cx.width // 8, "little", signed=True) for word in cx.constants)
            return Lowered(_verified(_text(cx, plan.entries)), constants, list(cx.traps), list(hints.reads.values()))
    raise Refusal(cx.place, "a value keeps changing its type or its nesting in a loop. Give it one shape")


def _verified(text: str) -> str:
    try:
        with llvm.create_context() as context, llvm.parse_assembly(text, context) as module:
            module.verify()
    except RuntimeError as error:
        raise Refusal(Place("", "", 0), _BEYOND) from error
    return text


def _write(cx: Context, game: Game[Any, Any], entry: Callable[..., Any], plan: Plan) -> None:
    cx.apply = partial(calls.apply, cx)
    cx.rules = {id(rule): field.name for field in fields(game) if (rule := getattr(game, field.name)) is not None}
    layout = plan.source or plan.entries.layout
    bits = codec.size(layout)
    with suppress(Dead):
        key = cx.let(f"and i{bits} {cx.let(f'load i{bits}, ptr %key, align 8')}, {(1 << layout.bits) - 1}")
        argument = Num(int, cx.resize("%argument", 64, cx.width))
        count = cx.inline(entry, Known(game), Known(_output(plan)), codec.decode(cx, layout, key), argument)
        cx.block.end = f"ret i64 {cx.resize(cx.integer(count), cx.width, 64)}"


def _output(plan: Plan) -> SimpleNamespace:
    """The `out` of `entries`."""
    entries = plan.entries

    def pointer(cx: Context, at: Value) -> str:
        return cx.let(f"getelementptr inbounds i64, ptr %out, {cx.word} {cx.integer(at)}")

    def whole(cx: Context, at: Value, number: Value) -> None:
        word = cx.resize(cx.integer(number), cx.width, 64)
        cx.emit(f"store i64 {word}, ptr {pointer(cx, at)}")

    def exact(cx: Context, number: Value) -> Value:
        word = cx.integer(number)
        cx.require(cx.op("icmp eq", cx.resize(cx.resize(word, cx.width, 64), 64, cx.width), word), Cause.SCORE)
        return Num(int, word)

    def within(cx: Context, word: str, most: int) -> Value:
        cx.require(cx.op("icmp ule", cx.op("add", word, most), 2 * most), Cause.SCORE)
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

    def units(cx: Context, value: Value) -> Value:
        checked(cx, value, MOST_UNITS // plan.scale)
        if not is_float(value):
            return Num(int, cx.op("mul nsw", cx.integer(value), plan.scale))
        if plan.scale == 1:
            cx.trap(Cause.SCORE)
        scaled = cx.let(f"fmul double {double(cx, value)}, {double(cx, Known(plan.scale))}")
        word = cx.call("i64", "llvm.fptosi.sat.i64.f64", f"double {scaled}")
        cx.require(cx.let(f"fcmp oeq double {cx.let(f'sitofp i64 {word} to double')}, {scaled}"), Cause.SCORE)
        return within(cx, cx.resize(word, 64, cx.width), MOST_UNITS)

    def key(cx: Context, at: Value, state: Value, extra: Known) -> Value:
        """Write a state's key, and say where the words after it begin."""
        end = cx.op("add", cx.integer(at), entries.words)

        def no_room() -> None:
            cx.block.end = f"ret i64 {NO_ROOM}"
            raise Dead

        branch(
            cx, Num(bool, cx.op("icmp sgt", cx.op("add", end, extra.value), cx.resize("%room", 64, cx.width))), no_room
        )
        packed = cx.resize(
            codec.encode(cx, entries.layout, state), codec.size(entries.layout), 64 * entries.words, "zext"
        )
        cx.emit(f"store i{64 * entries.words} {packed}, ptr {pointer(cx, at)}, align 8")
        return Num(int, end)

    writers: list[Callable[..., Any]] = [whole, exact, real, units, key]
    natives = {function.__name__: Native(splitting(function)) for function in writers}
    return SimpleNamespace(
        **natives, fail=Native(lambda cx: cx.trap()), words=entries.words, scale=plan.scale, timed=plan.timed
    )


def sizes_text(entries: Entries) -> str:
    """The functions from which a kernel learns the form of an entry."""
    sizes = {"words": entries.words, "key_words": entries.key_words, "payload_bits": entries.payload_bits}
    return "\n".join(f"define i64 @fminimax_{name}() alwaysinline {{ ret i64 {size} }}" for name, size in sizes.items())


def _text(cx: Context, entries: Entries) -> str:
    parameters = "ptr noalias %memory, ptr %key, ptr %out, i64 %room, i64 %argument"
    return "\n".join(
        [
            sizes_text(entries),
            f"define i64 @fminimax_rule({parameters}) nounwind alwaysinline {{\n{cx.body()}\n}}",
            *sorted(cx.declarations),
            '!0 = !{!"branch_weights", i32 100000, i32 1}',
        ]
    )
