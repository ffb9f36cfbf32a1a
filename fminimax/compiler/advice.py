"""Hints that outlive one lowering, so that the next needs a single pass.

Code is right under any hints at which a pass learns nothing new. But needless ones make it slower or get it refused, so
those of another process count only if they lead to the very code that they led to there.
"""

import dataclasses
import hashlib
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

from fminimax.compiler.ir.context import Refusal, TooNarrow
from fminimax.compiler.ir.hints import Hints
from fminimax.compiler.ir.shapes import One
from fminimax.compiler.module import MOST_PASSES, Lowered

_LEARNT = "facts", "shapes", "lengths"  # the fields of Hints that decide what code is written
_FEW_PASSES = 2
_LEAST_ADDRESS = 1 << 16


class Advice(NamedTuple):
    """Hints that mean the same in any process, the passes needed after them, and the digest of the resulting code."""

    learnt: tuple[tuple[str, tuple[Any, ...]], ...] = ()  # the members or the items of each field of Hints
    passes: int = 0
    digest: bytes = b""

    @classmethod
    def of(cls, hints: Hints) -> "Advice":
        held = {name: getattr(hints, name) for name in _LEARNT}
        entries = {name: each.items() if isinstance(each, dict) else each for name, each in held.items()}
        return cls(tuple((name, tuple(filter(_is_portable, each))) for name, each in entries.items()))

    def hints(self) -> Hints:
        hints = Hints()
        for name, entries in self.learnt:
            getattr(hints, name).update(entries)
        return hints


def advised(
    lower: Callable[[Hints, int], Lowered], remembered: Advice | None, similar: Advice
) -> tuple[Lowered, Advice]:
    """The code from `lower(hints, passes)`, and the advice with which to write the same code again.

    remembered: what this returned before, for the same rules and plan as far as is known.
    similar:    what it returned for these very rules under a narrower plan, or else no hints.
    """
    if remembered:
        with suppress(Refusal, TooNarrow):
            lowered = lower(remembered.hints(), remembered.passes)
            if _digest(lowered) == remembered.digest:
                return lowered, remembered
    try:
        lowered = lower(hints := similar.hints(), MOST_PASSES)
    except Refusal:
        if not similar.learnt:
            raise
        return advised(lower, None, Advice())
    if hints.passes > _FEW_PASSES:  # the code bears traces of the void passes, so write it as the next process will
        learnt = Advice.of(hints)
        with suppress(Refusal):
            lowered, hints, similar = lower(again := learnt.hints(), MOST_PASSES), again, learnt
    return lowered, similar._replace(passes=hints.passes, digest=_digest(lowered))


def _digest(lowered: Lowered) -> bytes:
    return hashlib.sha256(lowered.text.encode() + lowered.constants).digest()


def _is_portable(item: object) -> bool:
    """Whether a hint is plain data, with no object in it that counts by its identity."""
    if isinstance(item, One):
        return isinstance(item.key, tuple)
    if isinstance(item, tuple):
        return all(map(_is_portable, item))
    if dataclasses.is_dataclass(item) and type(item).__module__ == One.__module__:
        return all(_is_portable(getattr(item, field.name)) for field in dataclasses.fields(item))
    return item is None or isinstance(item, str | type) or (isinstance(item, int) and item < _LEAST_ADDRESS)
