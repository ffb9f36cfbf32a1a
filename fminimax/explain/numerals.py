"""Values as a textbook prints them."""

from collections.abc import Iterable
from decimal import Context, Decimal
from fractions import Fraction
from itertools import count
from math import inf

from fminimax.explain.nodes import Node
from fminimax.game import Value

MINUS = "\N{MINUS SIGN}"
ALPHA, BETA = "\N{GREEK SMALL LETTER ALPHA}", "\N{GREEK SMALL LETTER BETA}"

_SHORT = 9  # characters


def numerals(nodes: Iterable[Node]) -> dict[Value, str]:
    """Text for each leaf's value and for both infinities. Long ones are rounded, but never so that two look alike."""
    finite = {node.leaf for node in nodes if node.leaf is not None} - {inf, -inf}
    for digits in (3 << doubling for doubling in count()):
        texts = {value: _rounded(value, digits) for value in finite}
        if len(set(texts.values())) == len(finite):
            break
    return {value: text.replace("-", MINUS) for value, text in (texts | {inf: "+∞", -inf: "-∞"}).items()}


def _rounded(value: Value, digits: int) -> str:
    exact = Fraction(value)
    short = max(abs(exact.numerator), exact.denominator) < 10**_SHORT
    if short and (exact.denominator == 1 or isinstance(value, Fraction)):
        return str(exact)
    if isinstance(value, float) and len(text := repr(float(value))) <= _SHORT:
        return text
    return f"{Context(prec=digits).divide(Decimal(exact.numerator), Decimal(exact.denominator)):g}"
