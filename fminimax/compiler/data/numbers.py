"""Arithmetic that gives Python's answer or traps. No float in a register is NaN, which `in` compares by identity."""

import struct
from enum import Flag
from math import isnan

from fminimax.compiler.ir.context import Cause, Context
from fminimax.compiler.ir.flow import branch
from fminimax.compiler.ir.slots import counting
from fminimax.compiler.ir.ties import ORDERINGS
from fminimax.compiler.ir.values import FALSE, NAN, TRUE, ZERO, Known, Num, Value, type_in, unlike_built_in
from fminimax.core.provenance import is_custom
from fminimax.packing.kinds import computes_as_int

_CHECKED = {"add": "sadd", "sub": "ssub", "mul": "smul"}
_BITWISE = {"and_": "and", "or_": "or", "xor": "xor"}
_FLOATING = {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}
_PREDICATES = {"eq": ("eq", "oeq"), "lt": ("slt", "olt"), "le": ("sle", "ole")}
_MIRRORED = {"gt": "lt", "ge": "le"}
_EXACT_IN_FLOAT = 1 << 53


def is_number(value: Value) -> bool:
    """Whether a value is an int, a bool or a float, or of a subclass of int that computes as it does."""
    if not isinstance(value, Known) or type(value.value) in (int, bool, float):
        return isinstance(value, Num | Known)
    return computes_as_int(type(value.value)) and not isinstance(value.value, Flag)


def has_comparisons(value: Known) -> bool:
    """Whether a value's class has comparisons of its own."""
    if type(value.value) in (int, str):  # most are, and this is asked of each variant in each comparison
        return False
    return any(is_custom(type(value.value), name) for name in ("__eq__", "__ne__", *ORDERINGS))


def is_float(value: Value) -> bool:
    return issubclass(type_in(value), float)


def flag(value: Value) -> str:
    """The register or constant for a bool."""
    return value.code if isinstance(value, Num) else "true" if isinstance(value, Known) and value.value else "false"


def negated(cx: Context, value: Value) -> Value:
    return Known(not value.value) if isinstance(value, Known) else Num(bool, cx.let(f"xor i1 {flag(value)}, true"))


def both(cx: Context, one: Value, other: Value) -> Value:
    """`and` of two bools that are computed already."""
    for known, rest in (one, other), (other, one):
        if isinstance(known, Known):
            return rest if known.value else FALSE
    return Num(bool, cx.let(f"and i1 {flag(one)}, {flag(other)}"))


def either(cx: Context, one: Value, other: Value) -> Value:
    """`or` of two bools that are computed already."""
    for known, rest in (one, other), (other, one):
        if isinstance(known, Known):
            return TRUE if known.value else rest
    return Num(bool, cx.let(f"or i1 {flag(one)}, {flag(other)}"))


def double(cx: Context, value: Value) -> str:
    """A number as a float. An int that would be rounded traps."""
    if isinstance(value, Known) and is_number(value) and (is_float(value) or abs(value.value) <= _EXACT_IN_FLOAT):
        if isnan(value.value):
            cx.refuse(NAN)
        return "0x" + struct.pack(">d", value.value).hex()
    if isinstance(value, Num) and value.type is float:
        return value.code
    if is_float(value):
        cx.refuse(unlike_built_in(type_in(value)))
    word = cx.integer(value)
    cx.require(cx.op("icmp ule", cx.op("add", word, _EXACT_IN_FLOAT), 2 * _EXACT_IN_FLOAT))
    return cx.let(f"sitofp i64 {cx.resize(word, cx.width, 64)} to double")


def truncated(cx: Context, code: str) -> Value:
    """`int` of a float."""
    size = cx.call("double", "llvm.fabs.f64", f"double {code}")
    cx.require(cx.let(f"fcmp olt double {size}, {double(cx, Known(2.0**62))}"))
    return Num(int, cx.resize(cx.let(f"fptosi double {code} to i64"), 64, cx.width))


def rounded(cx: Context, code: str, digits: int) -> Value:
    """`round` of a float to at most 22 digits, for which the power of ten is exact.

    Python rounds the exact product. The float product can mislead only by landing on a half, where its error decides.
    """
    scale = double(cx, Known(float(10**digits)))
    product = cx.let(f"fmul double {code}, {scale}")

    def of(name: str, argument: str = product) -> str:
        return cx.call("double", f"llvm.{name}.f64", f"double {argument}")

    cx.require(cx.let(f"fcmp olt double {of('fabs')}, {double(cx, Known(2.0**52))}"))
    terms = code, scale, cx.let(f"fneg double {product}")
    error, whole = cx.call("double", "llvm.fma.f64", *(f"double {term}" for term in terms)), of("rint")
    is_half = cx.let(f"fcmp oeq double {of('fabs', cx.let(f'fsub double {product}, {whole}'))}, 0.5")
    for side, name in ("ogt", "ceil"), ("olt", "floor"):
        decides = cx.let(f"and i1 {is_half}, {cx.let(f'fcmp {side} double {error}, 0.0')}")
        whole = cx.let(f"select i1 {decides}, double {of(name)}, double {whole}")
    return Num(float, cx.let(f"fdiv double {whole}, {scale}"))


def finite(cx: Context, code: str) -> Value:
    """A result of the C library, which Python would have turned into an exception if it were not finite."""
    cx.require(cx.let(f"fcmp oeq double {cx.let(f'fsub double {code}, {code}')}, 0.0"))
    return Num(float, code)


def compare(cx: Context, name: str, left: Value, right: Value) -> Value:
    """`eq`, `lt`, `le`, `gt` or `ge` of two numbers."""
    if name in _MIRRORED:
        return compare(cx, _MIRRORED[name], right, left)
    if is_float(left) or is_float(right):
        return Num(bool, cx.let(f"fcmp {_PREDICATES[name][1]} double {double(cx, left)}, {double(cx, right)}"))
    return Num(bool, cx.op(f"icmp {_PREDICATES[name][0]}", cx.integer(left), cx.integer(right)))


def arithmetic(cx: Context, name: str, left: Value, right: Value) -> Value:
    """The function `name` of the module `operator`, on two numbers that are not both known."""
    if name == "truediv" or is_float(left) or is_float(right):
        return _floating(cx, name, left, right)
    if name in _BITWISE and type_in(left) is type_in(right) is bool:
        return Num(bool, cx.let(f"{_BITWISE[name]} i1 {flag(left)}, {flag(right)}"))
    a, b = cx.integer(left), cx.integer(right)
    if name in _BITWISE:
        return Num(int, cx.op(_BITWISE[name], a, b))
    if name in _CHECKED:
        return Num(int, b if (name, a) == ("add", "0") else _checked(cx, _CHECKED[name], a, b))
    if name in ("lshift", "rshift"):
        return Num(int, _shifted(cx, name, a, b, right))
    if name in ("floordiv", "mod"):
        return Num(int, _divided(cx, name, a, b, right))
    return cx.trap()


def bit_method(cx: Context, name: str, value: Value) -> Value:
    """`bit_count` or `bit_length`, both of which ignore the sign."""
    size = f"{cx.word} " + cx.call(cx.word, f"llvm.abs.{cx.word}", f"{cx.word} {cx.integer(value)}", "i1 false")
    if name == "bit_count":
        return Num(int, cx.call(cx.word, f"llvm.ctpop.{cx.word}", size))
    return Num(int, cx.op("sub", cx.width, cx.call(cx.word, f"llvm.ctlz.{cx.word}", size, "i1 false")))


def rule_out_bool(cx: Context, value: Value) -> None:
    """Trap on an int that Python may hold as a bool: where a state mixes the two, both are packed as ints."""
    if isinstance(value, Num) and value.type is int:
        cx.require(cx.op("icmp ugt", value.code, 1))


def _checked(cx: Context, name: str, a: str, b: str) -> str:
    pair = f"{{{cx.word}, i1}}"
    result = cx.call(pair, f"llvm.{name}.with.overflow.{cx.word}", f"{cx.word} {a}", f"{cx.word} {b}")
    cx.require(cx.let(f"xor i1 {cx.let(f'extractvalue {pair} {result}, 1')}, true"), Cause.OVERFLOW)
    return cx.let(f"extractvalue {pair} {result}, 0")


def _shifted(cx: Context, name: str, a: str, b: str, count: Value) -> str:
    if not (isinstance(count, Known) and 0 <= count.value < cx.width):
        cx.require(cx.op("icmp sge", b, 0))
        if name == "lshift":
            cx.require(cx.op("icmp slt", b, cx.width), Cause.OVERFLOW)
        b = cx.call(cx.word, f"llvm.smin.{cx.word}", f"{cx.word} {b}", f"{cx.word} {cx.width - 1}")
    if name == "rshift":
        return cx.op("ashr", a, b)
    result = cx.op("shl", a, b)
    cx.require(cx.op("icmp eq", cx.op("ashr", result, b), a), Cause.OVERFLOW)
    return result


def _divided(cx: Context, name: str, a: str, b: str, divisor: Value) -> str:
    """Python rounds a quotient down, where the processor rounds it towards zero."""
    if isinstance(divisor, Known) and divisor.value > 0 and divisor.value.bit_count() == 1:
        return cx.op("and", a, divisor.value - 1) if name == "mod" else cx.op("ashr", a, divisor.value.bit_length() - 1)
    cx.require(cx.op("icmp ne", b, 0), error=cx.sure(ZeroDivisionError))
    cx.require(cx.op("icmp ne", a, -(1 << cx.width - 1)), Cause.OVERFLOW)

    def short_division() -> Value:
        operands = ", ".join(cx.resize(word, cx.width, 64) for word in (a, b))
        return Num(int, cx.resize(cx.let(f"sdiv i64 {operands}"), 64, cx.width))

    small = TRUE if cx.width == 64 else Num(bool, cx.op("icmp ult", cx.op("or", a, b), 1 << 62))
    quotient = cx.integer(branch(cx, small, short_division, lambda: _long_division(cx, a, b)))
    rest = cx.op("sub", a, cx.op("mul", quotient, b))
    rounded_up = cx.let(f"and i1 {cx.op('icmp ne', rest, 0)}, {cx.op('icmp slt', cx.op('xor', rest, b), 0)}")
    correction = cx.let(f"select i1 {rounded_up}, {cx.word} {b if name == 'mod' else -1}, {cx.word} 0")
    return cx.op("add", rest if name == "mod" else quotient, correction)


def _long_division(cx: Context, a: str, b: str) -> Value:
    """The quotient, rounded towards zero, a bit at a time. LLVM's own may call a library that is not loaded."""
    top, bottom = (cx.call(cx.word, f"llvm.abs.{cx.word}", f"{cx.word} {word}", "i1 false") for word in (a, b))
    rest, quotient = cx.cell(), cx.cell()
    cx.store(top, rest)
    cx.store(0, quotient)
    bits = cx.integer(bit_method(cx, "bit_length", Num(int, a)))

    def step(done: str) -> None:
        shift, left = cx.op("sub", cx.op("sub", bits, 1), done), cx.load(rest)
        goes = cx.resize(cx.op("icmp uge", cx.op("lshr", left, shift), bottom), 1, cx.width)  # 0 or -1
        cx.store(cx.op("sub", left, cx.op("and", goes, cx.op("shl", bottom, shift))), rest)
        cx.store(cx.op("sub", cx.op("shl", cx.load(quotient), 1), goes), quotient)

    counting(cx, bits, step)
    sign = cx.op("ashr", cx.op("xor", a, b), cx.width - 1)
    return Num(int, cx.op("sub", cx.op("xor", cx.load(quotient), sign), sign))


def _floating(cx: Context, name: str, left: Value, right: Value) -> Value:
    a, b = double(cx, left), double(cx, right)
    if name == "pow":
        return finite(cx, cx.call("double", "pow", f"double {a}", f"double {b}"))
    if name in ("floordiv", "mod"):
        cx.refuse("// and % on floats do not compile. Use ints, or math.floor")
    if name not in _FLOATING:
        cx.trap()
    if name == "truediv":
        cx.require(flag(negated(cx, compare(cx, "eq", Num(float, b), ZERO))), error=cx.sure(ZeroDivisionError))
    result = cx.let(f"{_FLOATING[name]} double {a}, {b}")
    cx.require(cx.let(f"fcmp ord double {result}, {result}"))
    return Num(float, result)
