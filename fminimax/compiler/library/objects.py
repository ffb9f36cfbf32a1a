"""Objects of plain classes that a rule makes: constructors, attributes and `super`."""

import dataclasses
import dis
import inspect
import typing
from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from types import FunctionType, MemberDescriptorType, NoneType
from typing import Any

from fminimax.compiler import prelude
from fminimax.compiler.data import cells
from fminimax.compiler.data.sequences import converted, rekinded, unpacked
from fminimax.compiler.ir.context import Context, Dead, folded
from fminimax.compiler.ir.flow import present, split, splitting
from fminimax.compiler.ir.values import (
    ABSENT,
    ARGUMENTS,
    NONE,
    Bound,
    Known,
    Native,
    Row,
    Value,
    is_method,
    is_object,
    opened,
    type_in,
    variants_in,
)
from fminimax.compiler.ir.variables import variable
from fminimax.core.provenance import declared_in, hook_of, is_custom, is_plain_class
from fminimax.packing.kinds import TUPLE, Kind, builds_itself, class_kind

SUPER = Kind(super, ("__thisclass__", "__self__"))

_NOWHERE = object()


def call(cx: Context, function: Any, arguments: Sequence[Value], named: Mapping[str, Value]) -> Value | None:
    """The result of a class that runs code to make its instances, or of a step in that. Otherwise None."""
    if isinstance(function, typing.NewType):
        return arguments[0] if len(arguments) == 1 and not named else cx.trap()
    if id(function) in _STEPS:
        return cx.apply(Known(_STEPS[id(function)]), arguments, named)
    if function is Fraction and not named and [_is_int(each) for each in arguments] == [True, True]:
        return cx.inline(prelude.numbers.fraction, *arguments)
    if isinstance(function, type) and _is_bare_tuple(function) and len(arguments) == 1 and not named:
        return _as_tuple(cx, Known(function), arguments[0])
    if isinstance(function, type):
        is_run = builds_itself(function) if class_kind(function) else is_plain_class(function)
        return _constructed(cx, function, arguments, named) if is_run else None
    if isinstance(function, FunctionType) and function.__code__.co_filename == "<string>" and arguments:
        return _generated(cx, function, arguments, named)
    return None


def attribute(cx: Context, value: Row, name: str) -> Value:
    """`value.name`, for an object or for `super()`."""
    if value.kind == SUPER:
        return _inherited(cx, value.items[0], value.items[1], Known(name))
    declared = declared_in(value.kind.cls, name, _NOWHERE)
    if name == "__class__":
        return Known(value.kind.cls)
    if inspect.isdatadescriptor(declared) and type(declared) is not MemberDescriptorType:
        return _bound(cx, value, name, declared)
    cell = cells.cells_of(value).get(name)
    own = cells.read(cx, cell) if cell else ABSENT
    if declared is _NOWHERE or type(declared) is MemberDescriptorType:
        return present(cx, own)
    if not any(map(cells.is_absent, variants_in(own))):
        return own
    return split(cx, own, lambda one: _bound(cx, value, name, declared) if cells.is_absent(one) else one)


def set_attribute(cx: Context, target: Value, name: str, value: Value) -> None:
    """`target.name = value`."""

    def on(one: Value) -> None:
        if is_object(one) and declared_in(one.kind.cls, "__setattr__") is not object.__setattr__:
            cx.trap()  # a frozen dataclass
        _set(cx, one, name, value)

    split(cx, target, on)


def with_fields(cx: Context, original: Value, changes: Mapping[str, Value]) -> Value:
    """`dataclasses.replace`, through the constructor."""
    cls: Any = type_in(original)
    names = [field.name for field in dataclasses.fields(cls) if field.init and field.name not in changes]
    if len(dataclasses.fields(cls)) < len(cls.__dataclass_fields__) and builds_itself(cls):
        cx.refuse("`replace` does not compile for a class with an InitVar or a ClassVar. Call the class")
    kept = {name: cx.inline(getattr, original, Known(name)) for name in names}
    return cx.apply(Known(cls), [], kept | dict(changes))


def _constructed(cx: Context, cls: type, arguments: Sequence[Value], named: Mapping[str, Value]) -> Value:
    if is_custom(type(cls), "__call__"):
        cx.refuse(f"a {cls.__name__} does not compile, as its metaclass has a `__call__`. Make it a plain class")
    initialise = declared_in(cls, "__init__")

    def initialised(made: Value) -> Value:
        if issubclass(type_in(made), cls) and (own := declared_in(type_in(made), "__init__")) is not object.__init__:
            split(cx, cx.apply(Known(own), [made, *arguments], named), lambda each: _must_be_none(cx, each))
        return made

    if declared_in(cls, "__new__") is not object.__new__:
        return split(cx, cx.apply(Known(cls.__new__), [Known(cls), *arguments], named), initialised)
    if initialise is object.__init__ and (arguments or named):
        cx.trap()
    made = _blank(cx, cls, None)
    with cells.building(cx, made):
        initialised(made)
    kind = class_kind(cls)
    return _as_record(cx, kind, made) if kind else made


def _is_int(value: Value) -> bool:
    return all(type_in(each) is int for each in variants_in(value))


def _is_bare_tuple(cls: type) -> bool:
    """Whether a class extends `tuple`, and has nothing of its own."""
    return cls.__bases__ == (tuple,) and not any(map(callable, vars(cls).values())) and "__new__" not in vars(cls)


@splitting
def _as_tuple(cx: Context, cls: Any, items: Value) -> Value:
    return split(cx, converted(cx, TUPLE, items), lambda plain: rekinded(opened(plain), Kind(cls.value)))


def _must_be_none(cx: Context, result: Value) -> None:
    if not (isinstance(result, Known) and result.value is None):
        cx.trap()


def _blank(cx: Context, cls: Any, default: Value | None) -> Row:
    if not is_plain_class(cls) or inspect.isabstract(cls):
        cx.trap()
    if hook := hook_of(cls):
        cx.refuse(f"a {cls.__name__} does not compile, as it has its own `{hook}`. Use plain attributes or properties")
    cells.names_of(cx, cls, *_likely_attributes(cls))
    return cells.new_object(cx, cls, {}, default)


def _likely_attributes(cls: Any) -> list[str]:
    """Those that its constructors set. To know them now saves a pass for each."""
    methods = [vars(base).get(name) for base in cls.__mro__ for name in ("__init__", "__post_init__")]
    steps = [step for method in methods if isinstance(method, FunctionType) for step in dis.get_instructions(method)]
    fields = dataclasses.fields(cls) if dataclasses.is_dataclass(cls) else ()
    return [field.name for field in fields] + [step.argval for step in steps if step.opname == "STORE_ATTR"]


def _as_record(cx: Context, kind: Kind, made: Row) -> Value:
    """A frozen dataclass is a value once it is made, if it holds its fields and no more."""
    others = [cells.read(cx, cell) for name, cell in cells.cells_of(made).items() if name not in (kind.names or ())]
    if not all(map(cells.is_absent, others)):
        return made
    return Row(kind, tuple(attribute(cx, made, name) for name in kind.names or ()))


def _generated(cx: Context, function: Any, arguments: Sequence[Value], named: Mapping[str, Value]) -> Value | None:
    """The `__init__` of a dataclass and the `__new__` of a NamedTuple have no source."""
    first = arguments[0]
    cls = first.value if isinstance(first, Known) and isinstance(first.value, type) else type_in(first)
    for base in cls.__mro__:
        for name, run in ("__init__", _fill_fields), ("__new__", _new_named_tuple):
            if name in vars(base) and getattr(base, name) is function and not is_custom(base, name):
                signature = inspect.signature(function)
                given = folded(cx, lambda: signature.bind(*arguments, **named)).value.arguments  # noqa: B023
                defaults: dict[str, Value] = {each.name: Known(each.default) for each in signature.parameters.values()}
                return run(cx, base, first, defaults, given)
    return None


def _fill_fields(cx: Context, cls: Any, made: Value, defaults: dict[str, Value], given: dict[str, Value]) -> Value:
    code, fields = cls.__init__.__code__, dataclasses.fields(cls)
    for field in fields:
        if field.name in given:
            _set(cx, made, field.name, given[field.name])
        elif field.default_factory is not dataclasses.MISSING:
            with cx.within(cx.frame, (*cx.site, field.name)):
                _set(cx, made, field.name, cx.inline(field.default_factory))
        elif field.name in (*code.co_names, *code.co_consts):
            _set(cx, made, field.name, defaults.get(field.name, Known(field.default)))
    if "__post_init__" in code.co_names:
        passed = [name for name, field in cls.__dataclass_fields__.items() if field not in fields and name in defaults]
        method = cx.inline(getattr, made, Known("__post_init__"))
        cx.apply(method, [given.get(name, defaults[name]) for name in passed], {})
    return NONE


def _new_named_tuple(cx: Context, base: Any, cls: Value, defaults: dict[str, Value], given: dict[str, Value]) -> Value:
    return _new_tuple(cx, cls, Row(TUPLE, tuple(given.get(name, defaults[name]) for name in base._fields)))


def _new_tuple(cx: Context, cls: Value, items: Value) -> Value:
    kind = class_kind(cls.value) if isinstance(cls, Known) and isinstance(cls.value, type) else None
    if not (kind and kind.names and issubclass(kind.cls, tuple)):
        cx.refuse("`tuple.__new__` compiles only for a NamedTuple with no operations of its own")
    return Row(kind, tuple(unpacked(cx, items, len(kind.names))))


@splitting
def _new(cx: Context, cls: Value) -> Value:
    return _blank(cx, cls.value, ABSENT) if isinstance(cls, Known) and isinstance(cls.value, type) else cx.trap()


def _set_by_name(cx: Context, target: Value, name: Value, value: Value) -> None:
    """`object.__setattr__`, by which a frozen dataclass sets a field."""
    if not (isinstance(name, Known) and type(name.value) is str):
        cx.refuse(ARGUMENTS)
    if not any(target is made for made in cx.building):
        cx.refuse("`object.__setattr__` compiles only while the object is being made. Build a new value instead")
    _set(cx, target, name.value, value)


def _set(cx: Context, target: Value, name: str, value: Value) -> None:
    cls = type_in(target)
    if cls in (NoneType, int, bool, float, str, tuple):  # such as the empty cells of a board of pieces
        cx.trap()
    if isinstance(target, Known):
        whose = f"the class {target.value.__name__}" if isinstance(target.value, type) else f"a {cls.__name__}"
        cx.refuse(f"this changes {whose} that lives outside the rule. Copy it first, or keep `{name}` in the state")
    if not is_object(target):
        cx.refuse(f"assigning to an attribute of a {cls.__name__} does not compile. Build a new value instead")
    declared = declared_in(cls, name)
    if type(declared) is property:
        cx.inline(declared.fset, target, value)
    elif inspect.isdatadescriptor(declared) and type(declared) is not MemberDescriptorType:
        cx.refuse(f"assigning to `{cls.__name__}.{name}` does not compile. Use a plain attribute or a property")
    elif type(declared) is not MemberDescriptorType and declared_in(cls, "__dict__") is None:
        cx.trap()
    elif cell := cells.cells_of(target).get(name):
        if not any(target is made for made in cx.building):
            cx.hints.learn("changes", cls)
        cells.write(cx, cell, value)
    else:
        cells.names_of(cx, cls, name)
        raise Dead


def _bound(cx: Context, receiver: Value, name: str, declared: Any) -> Value:
    """An attribute of a class, as its instance sees it."""
    cls = type_in(receiver)
    if is_method(declared) or declared is object.__init__ or declared is object.__setattr__:
        return Bound(Known(declared), receiver)
    if type(declared) is property:
        return cx.inline(declared.fget, receiver)
    if type(declared) in (staticmethod, classmethod):
        return Known(declared.__get__(None, cls))
    if type(declared) is cached_property and is_object(receiver) and declared.attrname == name:
        result = cx.inline(declared.func, receiver)
        _set(cx, receiver, name, result)
        return result
    if hasattr(type(declared), "__get__"):
        cx.refuse(f"`{cls.__name__}.{name}` does not compile. Name each attribute, or use a method or a property")
    return Known(declared)


def _super(cx: Context, *given: Value) -> Value:
    if not given and cx.frame.parent is None and (code := cx.frame.function.__code__).co_argcount:
        given = variable(cx, "__class__"), variable(cx, code.co_varnames[0])
    if len(given) != 2:
        cx.refuse("this use of `super` does not compile. Call it in the method itself")
    return Row(SUPER, given)


@splitting
def _inherited(cx: Context, after: Any, receiver: Value, name: Known) -> Value:
    if isinstance(receiver, Known) and isinstance(receiver.value, type):
        return folded(cx, lambda: getattr(super(after.value, receiver.value), name.value))
    bases = type_in(receiver).__mro__
    later = bases[bases.index(after.value) + 1 :] if after.value in bases else ()
    declared = next((vars(base)[name.value] for base in later if name.value in vars(base)), _NOWHERE)
    if declared is _NOWHERE:
        cx.trap()
    if type(declared) is cached_property:
        cx.refuse("a cached property does not compile through `super`. Make it a property")
    return _bound(cx, receiver, name.value, declared)


_STEPS = {
    id(super): Native(_super),
    id(object.__new__): Native(_new),
    id(tuple.__new__): Native(_new_tuple),
    id(object.__init__): Native(lambda cx, made: None),
    id(object.__setattr__): Native(_set_by_name),
}
