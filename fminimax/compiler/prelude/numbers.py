"""Arithmetic, and the members of an enum."""

import math
import operator
from fractions import Fraction
from typing import Any

from fminimax.compiler.prelude.folds import prod
from fminimax.compiler.prelude.primitives import choose


def abs_(number: Any) -> Any:
    return choose(number <= 0, 0 - number, +number)


def divmod_(a: Any, b: Any) -> Any:
    return a // b, a % b


def power(base: Any, exponent: Any) -> Any:
    if exponent < 0:
        raise ValueError
    return prod(base for _ in range(exponent))


def gcd(*numbers: Any) -> Any:
    result = 0
    for number in numbers:
        rest = abs(operator.index(number))
        while rest:
            result, rest = rest, result % rest
    return result


def fraction(numerator: Any, denominator: Any) -> Any:
    """`Fraction` of two ints."""
    if denominator == 0:
        raise ZeroDivisionError
    common = gcd(numerator, denominator) * (1 if denominator > 0 else -1)
    made: Any = object.__new__(Fraction)
    made._numerator, made._denominator = numerator // common, denominator // common
    return made


def with_fractions(name: Any, left: Any, right: Any) -> Any:
    """`+`, `-`, `*` or `/` between a Fraction and an int or another Fraction."""
    (a, b), (c, d) = _ratio(left), _ratio(right)
    if name in ("add", "sub"):
        return fraction(a * d + c * b if name == "add" else a * d - c * b, b * d)
    return fraction(a * c, b * d) if name == "mul" else fraction(a * d, b * c)


def _ratio(number: Any) -> Any:
    return (number, 1) if isinstance(number, int) else (number.numerator, number.denominator)


def isqrt(number: Any) -> Any:
    root = int(math.sqrt(operator.index(number)))  # of an int that a float holds, it can only be rounded up
    return root - (root * root > number)


def ones(number: Any) -> Any:
    return operator.index(number).bit_count()


def member(enumeration: Any, value: Any) -> Any:
    for each in enumeration:
        if each._value_ == value or each is value:
            return each
    raise ValueError
