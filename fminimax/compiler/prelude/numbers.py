"""Arithmetic, and the members of an enum."""

import math
import operator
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
