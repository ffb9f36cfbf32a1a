"""`isinstance` and `type`."""

from typing import get_args

from pyrsistent import pvector

from fminimax.compiler.data.numbers import rule_out_bool
from fminimax.compiler.ir.context import Context, folded
from fminimax.compiler.ir.flow import splitting
from fminimax.compiler.ir.values import (
    BAG,
    Closure,
    Known,
    Num,
    Value,
    is_object,
    iterator,
    kind_in,
    type_in,
    unlike_built_in,
)
from fminimax.core.provenance import behaves_otherwise, is_custom
from fminimax.packing.kinds import VECTOR


@splitting
def is_instance(cx: Context, value: Value, classes: Value) -> Value:
    if not isinstance(classes, Known) or kind_in(value) == BAG:
        cx.refuse("this use of isinstance does not compile. Name the classes directly")
    if not cx.in_prelude and type_in(value) in (iterator, Closure):
        cx.refuse("isinstance of a generator or a function does not compile. Leave the test out")
    if cx.in_prelude and kind_in(value) is None and behaves_otherwise(type_in(value)) and not is_object(value):
        cx.refuse(unlike_built_in(type_in(value)))  # the prelude would go on to treat it as its base class
    if isinstance(value, Known):
        return folded(cx, isinstance, value, classes)
    if not _go_by_class(classes.value):
        cx.refuse("isinstance does not compile for a class that looks at the value itself. Name concrete classes")
    result = folded(cx, issubclass, Known(real_class(value)), classes)
    if not result.value and folded(cx, issubclass, Known(bool), classes).value:
        rule_out_bool(cx, value)
    return result


def real_class(value: Value) -> type:
    """The class of a value in Python. A pvector's kind names only the interface, which has two implementations."""
    return type(pvector()) if kind_in(value) == VECTOR else type_in(value)


def _go_by_class(classes: object) -> bool:
    """Whether `isinstance` with this class, union or tuple depends only on the class of the value."""
    if not isinstance(classes, type):
        return all(map(_go_by_class, classes if isinstance(classes, tuple) else get_args(classes)))
    return not any(is_custom(type(classes), name) for name in ("__instancecheck__", "__subclasscheck__"))


@splitting
def type_of(cx: Context, value: Value) -> Value:
    if not isinstance(value, Known) and (type_in(value) in (iterator, Closure) or kind_in(value) in (BAG, VECTOR)):
        cx.refuse("`type` of this value does not compile. Use isinstance")
    if not isinstance(value, Num) or value.type is not int:
        return Known(type_in(value))
    return cx.refuse("`type` of an int does not compile. Use isinstance")
