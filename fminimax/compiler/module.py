"""Lower one entry point for one game to an LLVM module."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, fields
from functools import partial
from typing import Any

import llvmlite.binding as llvm

from fminimax.compiler.data import codec
from fminimax.compiler.data.digits import note_bools
from fminimax.compiler.data.iteration import review_lists
from fminimax.compiler.data.sharing import Sharing
from fminimax.compiler.ir.context import Cause, Context, Dead, Place, Refusal, TooNarrow
from fminimax.compiler.ir.hints import Hints
from fminimax.compiler.ir.values import Known, Num
from fminimax.compiler.output import output
from fminimax.compiler.syntax import calls
from fminimax.game import Game
from fminimax.packing.entries import Entries
from fminimax.packing.layouts import Layout

_TOO_DEEP = "the rules nest too deeply. Use fewer levels of helpers"
_BEYOND = "this is beyond the compiler, through no fault of the rules. Write it in a simpler way"
MOST_PASSES = 60
_MOST_UNROLLED = 8000  # instructions. In longer rules, unrolling takes a third of LLVM's time and gains nothing.


@dataclass(frozen=True)
class Plan:
    """How a game is to be held in native code. Keys are read under `source`, if that is given."""

    entries: Entries
    width: int  # of ints
    scale: int  # values are counted in 1/scale
    has_plies: bool
    source: Layout | None = None
    infinity: int = 0  # as in ScoreCodec
    doubted: frozenset[Place] = frozenset()  # the lines on which a guess has failed


@dataclass(frozen=True)
class Lowered:
    """The module's text, its constant words, and the meaning of each trap code."""

    text: str
    constants: bytes
    traps: list[tuple[Cause, Place]]


def lower(
    game: Game[Any, Any], entry: Callable[..., Any], plan: Plan, hints: Hints | None = None, passes: int = MOST_PASSES
) -> Lowered:
    """Write the code, again and again until a pass learns nothing new. Raises Refusal or TooNarrow.

    What the passes learn is added to `hints`.
    """
    hints = hints or Hints()
    for _ in range(passes):
        hints.changes, hints.passes = 0, hints.passes + 1
        cx = Context(plan.width, hints, plan.doubted)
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
            return Lowered(_verified(_text(cx, plan.entries)), constants, list(cx.traps))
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
    cx.layout = plan.entries.layout
    note_bools(cx, Known(game.initial))
    layout = plan.source or plan.entries.layout
    bits = codec.size(layout)
    with suppress(Dead):
        key = cx.let(f"and i{bits} {cx.let(f'load i{bits}, ptr %key, align 8')}, {(1 << layout.bits) - 1}")
        argument = Num(int, cx.resize("%argument", 64, cx.width))
        out = output(plan.entries, plan.scale, plan.has_plies, plan.infinity)
        sharing = Sharing(cx, codec.decode(cx, layout, key))
        cx.share = sharing.call
        count = cx.inline(entry, Known(game), Known(out), sharing.state, argument)
        cx.block.end = f"ret i64 {cx.resize(cx.integer(count), cx.width, 64)}"
        if not cx.hints.changed:
            review_lists(cx)
            sharing.review()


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
            "!1 = distinct !{!1, !2}" if cx.size > _MOST_UNROLLED else "!1 = distinct !{!1}",
            '!2 = !{!"llvm.loop.unroll.disable"}',
        ]
    )
