"""The attributes of an object that a rule makes. Each is a cell: a box that holds exactly one value.

An object is a Row of cells, the first of which holds nothing and stands for its identity. A cell starts among the
variables, as a list does. Once its value depends on the path taken it gets words of its own, which LLVM still keeps in
registers unless the object is put in memory.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, cast

from fminimax.compiler.ir import hazards
from fminimax.compiler.ir.context import Context
from fminimax.compiler.ir.flow import split
from fminimax.compiler.ir.shapes import NOTHING, shape_of
from fminimax.compiler.ir.slots import from_words, to_words, widened
from fminimax.compiler.ir.values import ABSENT, CELL, IDENTITY, NONE, TRUE, Box, Known, Row, Stream, Value, items_in
from fminimax.packing.kinds import Kind


def names_of(cx: Context, cls: type, *more: str) -> tuple[str, ...]:
    """The attributes that objects of a class have room for. To add to them, once there are objects, voids the pass."""
    old: tuple[str, ...] | None = cx.hints.shapes.get(cls)
    names = cx.hints.shapes[cls] = tuple(dict.fromkeys((*(old or [IDENTITY]), *more)))
    cx.hints.changes += old not in (None, names)
    return names


def new_object(cx: Context, cls: type, attributes: Mapping[str, Value], default: Value | None = ABSENT) -> Row:
    """An object with these attributes. Without a `default` for the others, it must be filled under `building`."""
    names, given = names_of(cx, cls, *attributes), {IDENTITY: NONE, **attributes}
    return Row(Kind(cls, names), tuple(new_cell(cx, (cls, name), given.get(name, default)) for name in names))


def new_cell(cx: Context, role: object, value: Value | None) -> Box:
    site = (*cx.site, role, CELL)
    if not cx.hints.holds("in memory", site):
        cell = Box(CELL, site, next(cx.numbers))
        cx.variables[cell, ""] = Row(CELL, (value or ABSENT,))
        return cell
    value = value or (ABSENT if cx.hints.holds("unset", site) else None)
    words = max(1, widened(cx, site, *([shape_of(value)] if value and not isinstance(value, Stream) else [])).words)
    place = cx.allocate(words) if cx.hints.holds("shared", site) else None
    cell = Box(CELL, site, next(cx.numbers), cx.address(place) if place else cx.cell(f"[{words} x {cx.word}]"), place)
    if value:
        _store(cx, cell, value)
    return cell


@contextmanager
def building(cx: Context, made: Row) -> Iterator[None]:
    """Run an object's `__init__`. An attribute that it sets on every path, before any look at it, is never ABSENT."""
    cx.building.append(made)
    try:
        yield
    finally:
        cx.building.pop()
    for cell in cells_of(made).values():
        _note_if_unset(cx, cell)


def cells_of(value: Row) -> dict[str, Any]:
    """The cell of each attribute, or the choice of cells where several objects meet."""
    return dict(zip((value.kind.names or ())[1:], value.items[1:], strict=True))


def read(cx: Context, cell: Value) -> Value:
    """What a cell holds, which may be ABSENT."""
    return split(cx, cell, lambda one: _read(cx, cast(Box, one)))


def write(cx: Context, cell: Value, value: Value) -> None:
    split(cx, cell, lambda one: _write(cx, cast(Box, one), value))


def _read(cx: Context, cell: Box) -> Value:
    hazards.use_box(cx, cell, hazards.READ)
    if cell.header is None:
        if (cell, "") not in cx.variables:  # it has outlived the path or call that made it
            cx.hints.learn("in memory", cell.site)
            cx.trap()
        return items_in(cx.variables[cell, ""])[0]
    if any(cell.site == cast(Box, own).site for made in cx.building for own in made.items):
        _note_if_unset(cx, cell)
    if (shape := widened(cx, cell.site)) == NOTHING:
        cx.trap()
    return from_words(cx, [cx.load(cx.address(word, cell.header)) for word in range(shape.words)], shape)


def _write(cx: Context, cell: Box, value: Value) -> None:
    cx.effects += 1
    for use in hazards.READ, hazards.WRITE:
        hazards.use_box(cx, cell, use)
    if cell.header is not None:
        _store(cx, cell, value)
    elif (cell, "") in cx.variables:
        cx.variables[cell, ""] = Row(CELL, (value,))
    else:
        cx.hints.learn("in memory", cell.site)


def _store(cx: Context, cell: Box, value: Value) -> None:
    value = value.listed(cell.number) if isinstance(value, Stream) else value
    for offset, word in enumerate(to_words(cx, value, widened(cx, cell.site, shape_of(value)))):
        cx.store(word, cx.address(offset, cell.header or ""))
    if any(cell in made.items for made in cx.building):
        cx.variables[cell, "set"] = TRUE


def _note_if_unset(cx: Context, cell: Box) -> None:
    if cell.header is not None and (cell, "set") not in cx.variables:
        cx.hints.learn("unset", cell.site)


def is_absent(value: Value) -> bool:
    return isinstance(value, Known) and value.value is ABSENT.value
