"""Native code takes two things in another order than Python: the members of a set, and the steps of a generator that
has to be listed early. Reads and writes are noted here, and rules that could tell the difference are refused. So are
rules that look at a list while it is being sorted, or that change what a cached function returned.

Frames, boxes and labels are numbered as they are made, so a smaller number is older.
"""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from math import inf

from fminimax.compiler.ir.context import Context, SharedCall
from fminimax.compiler.ir.shapes import Many, One, Record, Scalar, Shape, Shared, variants_of
from fminimax.compiler.ir.ties import has_odd_order, has_twins, places_in
from fminimax.compiler.ir.values import BAG, OVER_LISTS, UNORDERED, Absent, Box, Either, Frame, Known, Num, Site, Value
from fminimax.packing.kinds import computes_as_int, is_symbol

READ, TEST, WRITE = "read", "test", "write"  # TEST reads only whether a list is empty
COLLECTED = "collected"  # in a site, this marks a list that `list` or a comprehension fills
TOTALS = {"add": "+", "sub": "+", "or_": "|", "and_": "&", "xor": "^"}  # updates with one sign commute

_PICKED = "best"  # the variable in which the prelude keeps the item that `min` or `max` has picked so far
_IN_CACHE = "cached"  # in a site, this follows the call of a cached function
_OF_STATE = "state"  # in a site, this follows the place where a state's own objects are built
_SHARED_STATE = "this changes the state that the method was called on. Change a copy of it"
_SORTING = "the key of `sort` uses the list, which Python empties while it sorts. Use sorted(...)"
_KEPT = "this changes what a cached function returned, and so what it returns next time. Copy it first"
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
            return _has_one_least(shape) if variable[1] == _PICKED else _sums_in_any_order(shape)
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
    if use not in (TEST, WRITE) and COLLECTED in box.site[-2:]:
        cx.hints.note("needed", box.site, relied_on="tested")
    use = READ if use == TEST else use
    if use != READ:
        need_own(cx, box)
    if box.site in cx.sorting:
        cx.refuse(_SORTING)
    if use != READ and not _is_in_same_cached_call(cx, box.site):
        cx.refuse(_KEPT)
    if use != READ and (state := state_of(box.site)) and cx.site[: len(state)] != state:
        cx.refuse(_SHARED_STATE)
    _use(cx, box.site, box.number, use)
    shuffles = _younger(cx, box.number)
    for shuffle in shuffles:
        shuffle.boxes.setdefault(box.site, set()).add(use)
        if len(shuffle.boxes[box.site]) > 1:
            cx.refuse(UNORDERED)
        if use != READ:
            _change(cx, shuffle, box.number)
    return bool(shuffles)


def need_own(cx: Context, box: Box) -> None:
    """Note that a box is changed, or told apart from others. The call that returned it must then run each time."""
    if isinstance(box.site[0], SharedCall) and cx.site[0] != box.site[0]:
        cx.hints.learn("unshared", box.site[0])


def overwriting(cx: Context, box: Box, item: Value) -> tuple[str, ...]:
    """The uses of a list in setting an item. Setting items to one value, which is older than the loop, commutes."""
    shuffles = _younger(cx, box.number)
    name = _name_if_older(item, shuffles[0].begun) if shuffles else None
    return (f"set to {name}",) if name else (READ, WRITE)


def leave_for(cx: Context, label: int) -> None:
    """Note a jump. If it ends a loop over a set early, the rounds so far must have changed nothing that lasts."""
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


@contextmanager
def changing_nothing(cx: Context) -> Iterator[None]:
    """Run code that Python would run a little later, or not to its end. It may read anything, but change nothing."""
    pinned = set(cx.pinned)
    with running_early(cx, next(cx.numbers)):
        yield
    cx.pinned = pinned


@contextmanager
def sorting(cx: Context, box: Box) -> Iterator[None]:
    """Compute the keys for sorting a list in place. They may not use that list."""
    cx.sorting.append(box.site)
    try:
        yield
    finally:
        cx.sorting.pop()


def caching(cx: Context) -> AbstractContextManager[None]:
    """Run a cached function. Python keeps its result, so the lists that it makes may not change once it returns."""
    return cx.within(cx.frame, (*cx.site, _IN_CACHE))


def is_kept(made: Site) -> bool:
    """Whether a box was made by a cached function, so that Python may give the same one twice."""
    return _IN_CACHE in made


def unpacking(cx: Context) -> AbstractContextManager[None]:
    """Build the objects of a state that Python keeps from call to call. They may not change afterwards."""
    return cx.within(cx.frame, (*cx.site, _OF_STATE))


def state_of(made: Site) -> Site | None:
    """Where the state was unpacked that a box belongs to, if it belongs to one."""
    return made[: made.index(_OF_STATE) + 1] if _OF_STATE in made else None


def _is_in_same_cached_call(cx: Context, made: Site) -> bool:
    """Whether every cached call that led to the site `made` is still running."""
    end = len(made) - made[::-1].index(_IN_CACHE) if _IN_CACHE in made else 0
    return cx.site[:end] == made[:end]


def _use(cx: Context, key: object, born: int, use: str) -> None:
    early = [since for since, begun in cx.early if born < begun]
    if use != READ:
        if early or key in cx.pinned:
            cx.refuse(_LATE)
        cx.oldest_effect = min(cx.oldest_effect, born)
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
    """Whether a total of this shape ignores the order of its terms. Floats round, and a class may do anything."""
    match shape:
        case Record() | Many():
            return shape.kind.is_set
        case One(value=Known(value=constant)):
            return computes_as_int(type(constant)) or type(constant) is float or constant in (None, Absent)
    return isinstance(shape, Scalar | Shared) and shape != Scalar(float)


def _sums_in_any_order(shape: Shape) -> bool:
    """The same for `sum`, which joins lists in the order that it meets them."""
    return all(_adds_in_any_order(each) and not isinstance(each, Shared) for each in variants_of(shape))


def _has_one_least(shape: Shape) -> bool:
    """Whether `min` and `max` ignore order. Sets may be incomparable, and 0.0 equals -0.0."""
    parts = [each for variants in places_in(shape) for each in variants]
    kinds = [each.kind for each in parts if isinstance(each, Record | Many)]
    is_partial = any(kind.is_set or kind == BAG or kind in OVER_LISTS for kind in kinds)
    return not (is_partial or Scalar(float) in parts or has_twins(shape) or has_odd_order(shape))
