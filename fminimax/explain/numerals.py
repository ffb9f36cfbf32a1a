"""Values as a textbook prints them."""

from collections.abc import Sequence
from decimal import Context, Decimal
from fractions import Fraction
from itertools import count
from math import inf

from fminimax.explain.nodes import Node, true_values
from fminimax.game import Value

MINUS, TIMES = "\N{MINUS SIGN}", "\N{MULTIPLICATION SIGN}"
ALPHA, BETA = "\N{GREEK SMALL LETTER ALPHA}", "\N{GREEK SMALL LETTER BETA}"

_SHORT = 9  # characters


class Numerals(dict[Value, str]):
    """Text for any value in a tree's search. Long ones are rounded, but never so that two nodes' values look alike."""

    def __init__(self, nodes: Sequence[Node]) -> None:
        self._nodes, self._has_chance = nodes, any(node.chance for node in nodes)
        self._values = true_values(nodes) if self._has_chance else []
        sums = (self._values[index] for index, node in enumerate(nodes) if node.chance)
        finite = {node.leaf for node in nodes if node.leaf is not None} - {inf, -inf}
        finite |= {float(f"{total:.12g}") if isinstance(total, float) else total for total in sums}
        self._digits = next(
            digits
            for digits in (3 << doubling for doubling in count())
            if len({_rounded(value, digits) for value in finite}) == len(finite)
        )
        self.update({inf: "+∞", -inf: f"{MINUS}∞"})

    def __missing__(self, value: Value) -> str:
        decimal = self._has_chance and _decimal(value)
        return self.setdefault(value, (decimal or _rounded(value, self._digits)).replace("-", MINUS))

    def probabilities(self, index: int) -> list[str]:
        """Those of a chance node's children: all as decimals if they are short, and otherwise as fractions."""
        shares = [self._nodes[child].probability or 0 for child in self._nodes[index].children]
        decimals = list(map(_decimal, shares))
        return decimals if all(decimals) else [_rounded(share, 3) for share in shares]

    def weighted_sum(self, index: int, most: int = 12) -> str:
        """The sum that gives a chance node's value, in at most so many terms."""
        pairs = zip(self.probabilities(index), self._nodes[index].children, strict=True)
        terms = [self.product(share, self._values[child]) for share, child in pairs]
        return " + ".join(terms if len(terms) <= most else [*terms[: most - 2], "…", terms[-1]])

    def product(self, probability: str, value: Value) -> str:
        """One term of a weighted sum."""
        return f"{probability} {TIMES} " + (f"({self[value]})" if value < 0 else self[value])


def _decimal(value: Value) -> str:
    """A value that ends within three places of the point, or else nothing."""
    exact = Fraction(value)
    if 1000 % exact.denominator or abs(exact) >= 10**_SHORT:
        return ""
    return f"{float(exact):.3f}".rstrip("0").rstrip(".")


def _rounded(value: Value, digits: int) -> str:
    exact = Fraction(value)
    short = max(abs(exact.numerator), exact.denominator) < 10**_SHORT
    if short and (exact.denominator == 1 or isinstance(value, Fraction)):
        return str(exact)
    if isinstance(value, float) and len(text := repr(float(value))) <= _SHORT:
        return text
    return f"{Context(prec=digits).divide(Decimal(exact.numerator), Decimal(exact.denominator)):g}"
