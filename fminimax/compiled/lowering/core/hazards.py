"""Native code takes two things in another order than Python: the members of a set, and the steps of a generator that
has to be listed early. Reads and writes are noted here, and rules that could tell the difference are refused.

Frames, boxes and labels are numbered as they are made, so a smaller number is older.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from math import inf

from fminimax.compiled.lowering.core.context import Context
from fminimax.compiled.lowering.core.shapes import Many, Record, Scalar, Shape, variants_of
from fminimax.compiled.lowering.core.values import BAG, UNORDERED, Box, Either, Frame, Known, Num, Site, Value
from fminimax.packing.kinds import is_symbol

READ, WRITE = "read", "write"
TOTALS = {"add": "+", "sub": "+", "or_": "|", "and_": "&", "xor": "^"}  # updates with one sign commute

_PICKED = "best"  # the variable in which the prelude keeps the item that `min` or `max` has picked so far
_LATE = "a generator is kept for later, while something that it uses changes. Make it a list at once"


@dataclass
class Shuffle:
    """A loop over a set. It may add to a total or an older box, or set items to one value, but not also look at it."""

    begun: int
    boxes: dict[Site, set[str]] = field(default_factory=dict)
    variables: dict[tuple[Frame, str], set[str]] = field(default_factory=dict)
    oldest_changed: float = inf
    youngest_exit: float = -inf

    def may_carry(self, variable: tuple[Frame, str], shape: Shape) -> bool:
        """Whether a variable that passes from round to round ends up the same in any order."""
        if variable[0].is_prelude:
            return _is_exact_and_ordered(shape, is_picked=variable[1] == _PICKED)
        uses = self.variables.get(variable, set())
        is_total = len(uses) <= 1 and uses <= set(TOTALS.values())
        return is_total and all(map(_adds_in_any_order, variants_of(shape)))


def use_variable(cx: Context, owner: Frame, name: str, use: str) -> None:
    """Note a READ, a WRITE, or an update that is one of TOTALS."""
    _use(cx, (owner, name), owner.number, use)
    for shuffle in _younger(cx, owner.number):
        shuffle.variables.setdefault((owner, name), set()).add(use)
        if use != READ and owner is not cx.frame:
            _change(cx, shuffle, owner.number)


def use_box(cx: Context, box: Box, use: str) -> bool:
    """Note a READ or a change, and say whether it is within a loop over a set that is younger than the box."""
    _use(cx, box.site, box.number, use)
    shuffles = _younger(cx, box.number)
    for shuffle in shuffles:
        shuffle.boxes.setdefault(box.site, set()).add(use)
        if len(shuffle.boxes[box.site]) > 1:
            cx.refuse(UNORDERED)
        if use != READ:
            _change(cx, shuffle, box.number)
    return bool(shuffles)


def overwriting(cx: Context, box: Box, item: Value) -> tuple[str, ...]:
    """The uses of a list in setting an item. Setting items to one value, which is older than the loop, commutes."""
    shuffles = _younger(cx, box.number)
    name = _name_if_older(item, shuffles[0].begun) if shuffles else None
    return (f"set to {name}",) if name else (READ, WRITE)


def leave_for(cx: Context, label: int) -> None:
    """Note a jump. One that cuts short a loop over a set must leave no trace of the rounds so far."""
    for shuffle in _younger(cx, label):
        shuffle.youngest_exit = max(shuffle.youngest_exit, label)
        _change(cx, shuffle, inf)


@contextmanager
def running_early(cx: Context, since: int) -> Iterator[None]:
    """Run a generator ahead of its consumer. It may change nothing older, and what it reads must stay as at `since`."""
    cx.early.append((since, next(cx.numbers)))
    try:
        yield
    finally:
        cx.early.pop()


def _use(cx: Context, key: object, born: int, use: str) -> None:
    early = [since for since, begun in cx.early if born < begun]
    if use != READ:
        if early or key in cx.pinned:
            cx.refuse(_LATE)
        cx.written[key] = next(cx.numbers)
    elif early:
        if key in cx.written and cx.written[key] > min(early):
            cx.refuse(_LATE)
        cx.pinned.add(key)


def _younger(cx: Context, number: int) -> list[Shuffle]:
    return [shuffle for shuffle in cx.shuffles if number < shuffle.begun]


def _name_if_older(value: Value, moment: int) -> str | None:
    """A name for an atom that was already computed at `moment`. Registers are numbered as they are made."""
    if isinstance(value, Known):
        is_atom = type(value.value) is int or is_symbol(value.value)
        return f"{id(type(value.value))} {value.value!r}" if is_atom else None
    if isinstance(value, Either) and all(isinstance(variant, Known) for variant in value.variants.values()):
        value = Num(object, value.tag)
    if isinstance(value, Num) and value.code.startswith("%v") and int(value.code[2:]) < moment:
        return f"{value.type} {value.code}"
    return None


def _change(cx: Context, shuffle: Shuffle, born: float) -> None:
    shuffle.oldest_changed = min(shuffle.oldest_changed, born)
    if shuffle.oldest_changed < shuffle.youngest_exit:
        cx.refuse(UNORDERED)


def _adds_in_any_order(shape: Shape) -> bool:
    return shape.kind.is_set if isinstance(shape, Record | Many) else shape != Scalar(float)


def _is_exact_and_ordered(shape: Shape, is_picked: bool) -> bool:
    """Whether `sum`, `min` and `max` ignore order: floats round, sets may be incomparable, and sums join tuples."""

    def holds(each: Shape) -> bool:
        if not isinstance(each, Record | Many):
            return each != Scalar(float)
        if each.kind.is_set or each.kind == BAG or (isinstance(each, Many) and not is_picked):
            return False
        parts = each.parts if isinstance(each, Record) else [each.item]
        return all(_is_exact_and_ordered(part, is_picked) for part in parts)

    return all(map(holds, variants_of(shape)))
