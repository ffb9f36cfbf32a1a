"""Making NamedTuples, dataclasses, PClasses and PRecords, and copies of them with some fields changed."""

import dataclasses
import inspect
from collections.abc import Mapping, Sequence
from typing import Any

from pyrsistent import PClass, PMap, PRecord

from fminimax.compiler.data import boxes
from fminimax.compiler.ir.context import Context, folded
from fminimax.compiler.ir.flow import branch, split, splitting
from fminimax.compiler.ir.values import DICT, Known, Row, Value, kind_in, opened, type_in
from fminimax.compiler.library import objects
from fminimax.compiler.library.classes import is_instance
from fminimax.packing.kinds import Kind, builds_itself, declared_fields


def constructed(cx: Context, kind: Kind, arguments: Sequence[Value], named: Mapping[str, Value]) -> Value:
    given: dict[str, Value] = {}
    if issubclass(kind.cls, PClass | PRecord):
        initial = {name: field.initial for name, field in declared_fields(kind.cls).items()}
        given = {
            name: Known(value) for name, value in initial.items() if type(value) is not object and not callable(value)
        }
        given |= cx.trap() if arguments else named
    else:
        signature = inspect.signature(kind.cls)
        bound = folded(cx, lambda: signature.bind(*arguments, **named)).value
        given = {name: Known(each.default) for name, each in signature.parameters.items()}
        given |= bound.arguments
    if set(given) != set(kind.names or ()):
        cx.refuse(f"a {kind.cls.__name__} compiles only with every field given by name or by a constant default")
    return _checked_record(cx, kind, given)


def replaced(cx: Context, record: Value, /, **changes: Value) -> Value:
    return splitting(lambda cx, one: _with_fields(cx, opened(one), changes))(cx, record)


def dataclass_replaced(cx: Context, record: Value, /, **changes: Value) -> Value:
    def of_one(one: Value) -> Value:
        if not dataclasses.is_dataclass(cls := type_in(one)):
            cx.trap()
        is_run = builds_itself(cls) or not kind_in(one)
        return objects.with_fields(cx, one, changes) if is_run else _with_fields(cx, opened(one), changes)

    return split(cx, record, of_one)


def set_fields(cx: Context, record: Value, /, *pair: Value, **named: Value) -> Value:
    if named and pair:
        cx.refuse("this use of `set` does not compile. Give it one name and one value")
    if pair:
        if len(pair) != 2 or not isinstance(pair[0], Known):
            cx.refuse("`set` compiles only for a field that is named by a constant. Use a pmap for a board")
        named = {pair[0].value: pair[1]}
    return _with_fields(cx, opened(record), named)


def update_fields(cx: Context, record: Value, changes: Value) -> Value:
    return split(cx, changes, lambda each: _with_fields(cx, opened(record), named_parts(cx, each)))


def named_parts(cx: Context, table: Value) -> dict[Any, Value]:
    """The items of a mapping whose keys do not depend on the state."""
    if isinstance(table, Known) and (type(table.value) is dict or (isinstance(table.value, PMap) and kind_in(table))):
        return {name: Known(value) for name, value in table.value.items()}
    if isinstance(table, Row) and table.kind == DICT:
        keys, values = (boxes.contents(cx, part) for part in table.items)
        if isinstance(keys, Row) and isinstance(values, Row):
            names = [key.value for key in keys.items if isinstance(key, Known)]
            if len(names) == len(values.items):
                return dict(zip(names, values.items, strict=True))
    return cx.refuse("this compiles only for a dict with constant keys. Name each field, or use a pmap")


def _with_fields(cx: Context, record: Value, changes: Mapping[str, Value]) -> Value:
    if not isinstance(record, Row) or not set(changes) <= set(record.kind.names or ()):
        cx.refuse("only the fields that a record already has can be set. Give it all of them from the start")
    return _checked_record(
        cx, record.kind, dict(zip(record.kind.names or (), record.items, strict=True)) | dict(changes)
    )


def _checked_record(cx: Context, kind: Kind, given: Mapping[str, Value]) -> Value:
    if issubclass(kind.cls, PClass | PRecord):
        for name, field in declared_fields(kind.cls).items():
            if field.type:
                branch(cx, is_instance(cx, given[name], Known(tuple(field.type))), lambda: None, cx.trap)
    return Row(kind, tuple(given[name] for name in kind.names or ()))
