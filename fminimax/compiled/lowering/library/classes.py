"""`isinstance` and `type`."""

from fminimax.compiled.lowering.core.context import Context, folded
from fminimax.compiled.lowering.core.flow import splitting
from fminimax.compiled.lowering.core.values import BAG, Closure, Known, Num, Value, iterator, kind_in, type_in
from fminimax.compiled.lowering.data.numbers import rule_out_bool
from fminimax.packing.kinds import VECTOR


@splitting
def is_instance(cx: Context, value: Value, classes: Value) -> Value:
    if not isinstance(classes, Known) or kind_in(value) == BAG:
        cx.refuse("this use of isinstance does not compile. Name the classes directly")
    if not cx.in_prelude and type_in(value) in (iterator, Closure):
        cx.refuse("isinstance of a generator or a function does not compile. Leave the test out")
    result = folded(cx, issubclass, Known(type_in(value)), classes)
    if not result.value and folded(cx, issubclass, Known(bool), classes).value:
        rule_out_bool(cx, value)
    return result


@splitting
def type_of(cx: Context, value: Value) -> Value:
    if not isinstance(value, Known) and (type_in(value) in (iterator, Closure) or kind_in(value) in (BAG, VECTOR)):
        cx.refuse("`type` of this value does not compile. Use isinstance")
    if not isinstance(value, Num) or value.type is not int:
        return Known(type_in(value))
    return cx.refuse("`type` of an int does not compile. Use isinstance")
