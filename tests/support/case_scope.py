"""The classes, constants and helpers that compiled test cases may use."""

# ruff: noqa: F401 (the cases use these imports)
import copy
import enum
import functools
import itertools
import math
import operator
import re
import typing
from collections import ChainMap, Counter, defaultdict, deque
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import accumulate
from types import MappingProxyType
from typing import NamedTuple, Protocol, runtime_checkable

import numpy as np
import pyrsistent
import toolz
import toolz.curried as tc
from pyrsistent import PClass, PRecord, field, pmap, pset, pvector


class Vec(NamedTuple):
    x: int
    y: int = 1

    def __add__(self, other):
        return Vec(self.x + other.x, self.y + other.y)

    def __rmul__(self, k):
        return Vec(k * self.x, k * self.y)

    def __neg__(self):
        return Vec(-self.x, -self.y)

    def _norm(self):
        return abs(self.x) + abs(self.y)

    def count(self, what):
        return 99


class Tally(NamedTuple):
    count: int
    index: int


@dataclass(frozen=True, order=True)
class Spot:
    row: int
    column: int = 0

    @property
    def total(self):
        return self.row + self.column


class Bank(PClass):
    cash = field(type=int)
    turn = field(initial=0)


class Vault(Bank):
    pass


class Shelf(PRecord):
    items = field()


class Scaled(NamedTuple):
    x: int

    def __mul__(self, k):
        return Scaled(self.x * k)

    @functools.cache  # noqa: B019
    def __add__(self, other):
        return Scaled(self.x + other.x)


class Ranked(NamedTuple):
    count: int

    def __lt__(self, other):
        return self.count > other.count


class Step(tuple, enum.Enum):
    UP = (0, 1)
    STAY = (0, 0)


class Group(frozenset, enum.Enum):
    NOBODY = frozenset()


class Own(PClass):
    cash = field()

    def set(self, **changes):
        return 7


class Side(enum.Enum):
    LEFT = 0
    RIGHT = 1


class Level(enum.IntEnum):
    LOW = 1
    HIGH = 2


class Mask(enum.IntFlag):
    ONE = 1


TABLE = {0: "zero", 1: (1, 2), (1, 2): None, "ab": 2.5}
ROWS = [[1, 2], [3], []]
TALLY, UNRANKED, HOME = Tally(5, 6), Ranked(0), Spot(0, 0)
LINKS, LETTERS = defaultdict(list, {0: [1], 1: [0, 2]}), Counter("aab")
LOSS, PURSE, ENDS = -1, pmap({"cash": 1}), operator.itemgetter(0, -1)
STEPS = {Step.UP: 1, Step.STAY: 2}
SWAP = str.maketrans("ab", "ba", " ")
CUTS, ROW_OF = [slice(0, 2), slice(1, None), slice(None, None, -2)], operator.attrgetter("row")


def factorial(n):
    return 1 if n <= 1 else n * factorial(n - 1)


def fibonacci(n):
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)


@functools.cache
def remembered(n):
    return n * n


@functools.cache
def size_of(items):
    return len(items)


def pair(x, y):
    return y, x


@functools.cache
def row_of(n):
    return [n, [n]]


@functools.cache
def counted_up(n):
    return (x for x in range(n))


@functools.cache
def squares(n):
    found = []
    for x in range(n):
        found.append(x * x)
    return found


def pushed(items, item):
    if len(items) < 12:
        items.append(item)
    return len(items)


def evens(items):
    for item in items:
        if item % 2 == 0:
            yield item
            if item > 2:
                return
    yield -2


# Classes that look like built-in ones and behave otherwise.


class Clock(int):
    def __add__(self, other):
        return (int(self) + other) % 3

    def __radd__(self, other):
        return (int(self) + other) % 3


class Backwards(int):
    __add__ = int.__sub__


class Rounded(int):
    def __float__(self):
        return 0.5

    def __floor__(self):
        return 7

    def __divmod__(self, other):
        return 0, 0


class Sign(enum.IntEnum):
    UP = 1
    DOWN = -1

    def __neg__(self):
        return Sign(-self.value)

    def __abs__(self):
        return 5


class Hand(enum.Enum):
    ROCK = 0
    PAPER = 1
    SCISSORS = 2

    def __lt__(self, other):
        return (other.value - self.value) % 3 == 1

    def __add__(self, other):
        return Hand((2 * self.value + other.value) % 3)


@functools.total_ordering
class Rank(enum.Enum):
    ACE = 0
    KING = 1
    JACK = 2

    def __lt__(self, other):
        return self.value > other.value


class Fussy(enum.Enum):
    ONE = 0
    TWO = 1

    def __ne__(self, other):
        return False


class Shout(str):
    def __radd__(self, other):
        return "a"

    def __len__(self):
        return 1


class Doubling(dict):
    def __getitem__(self, key):
        return 2 * dict.__getitem__(self, key)

    def items(self):
        return [(0, 0)]


class Everything(deque):
    def __contains__(self, item):
        return True


class Stack(Sequence):
    def __len__(self):
        return 2

    def __getitem__(self, at):
        return (1, 2)[at]

    def __iter__(self):
        return iter((3, 4))

    def __reversed__(self):
        return iter((5, 6))


class Mirrored(NamedTuple):
    x: int
    __lt__ = tuple.__gt__


class Misnamed(NamedTuple):
    x: int
    y: int
    count = tuple.index


class Labelled(Tally):
    label = 0


class Swapped(Tally):
    count = Tally.index


@dataclass(frozen=True, eq=True)
class Unique:
    x: int
    __eq__ = object.__eq__


@dataclass(frozen=True)
class Falsy(int):
    x: int


class Evenness(type):
    def __instancecheck__(cls, value):
        return value % 2 == 0


class Even(metaclass=Evenness):
    pass


class Doubler(type):
    def __call__(cls, x):
        return super().__call__(2 * x)


@dataclass(frozen=True)
class Doubled(metaclass=Doubler):
    x: int


class Horner(NamedTuple):
    x: int

    def __radd__(self, total):
        return 2 * total + self.x


class Secretive:
    __step = 3

    def __init__(self):
        self.__bonus = 1

    def __scaled(self, __n, *, __by=2):
        return __n * __by

    def bonus(self, n):
        __total = self.__bonus

        def add(k):
            nonlocal __total
            __total += k

        add(self.__step)
        return __total, self.__scaled(n), __hidden, (lambda: self.__bonus)(), getattr(self, "__bonus")

    def by_keyword(self, n):
        return self.__scaled(n, __by=3)

    class Inner:
        __step = 4

        def step(self, n):
            return self.__step + n


WEIGHT, RATE, COUNT = np.mean([1, 2]), np.float64(0.05), np.int64(3)
HANDS, RANKS, SIGNS, FUSSY = tuple(Hand), tuple(Rank), tuple(Sign), tuple(Fussy)
CLOCK, BACKWARDS, ROUNDED, SHOUT, STACK = Clock(2), Backwards(2), Rounded(2), Shout("ab"), Stack()
DOUBLING, EVERYTHING, RANKED = Doubling({0: 1, 1: 2}), Everything([1]), (Ranked(0), Ranked(1))
VIEW, DOUBLING_VIEW = MappingProxyType({0: 1}), MappingProxyType(DOUBLING)
LABELLED = Labelled(0, 0), Labelled(1, 1)
LABELLED[1].label = 1
SECRETIVE, INNER = Secretive(), Secretive.Inner()
SECRETIVE.__bonus = 2
__hidden, _Secretive__hidden = 5, 6


@toolz.curry
def affine(scale, x, shift=0):
    return scale * x + shift


@toolz.memoize
def memo_gap(x, y):
    return abs(x - y)


@toolz.curry
@toolz.memoize
def memo_scaled(x, y, scale=1):
    return (x - y) * scale


SEEDED = toolz.memoize(lambda x: x, cache={3: 4})
LOSSY = toolz.memoize(lambda x: x, key=lambda arguments, named: arguments[0] % 2)
NEGATED_SUM = toolz.compose(operator.neg, sum)
EXTREMES = toolz.juxt(min, max)
CORNERS = pmap({0: "x", 4: "o"})
WORDS = ["".join(letters) for size in range(5) for letters in itertools.product("abB ", repeat=size)][::2]
LEXICON = frozenset(WORDS)
MIRRORS = {word: (word[::-1] + "!", len(word)) for word in WORDS}
SPARSE = {n**3: n for n in range(-90, 90)}
BOOK = {
    **{key: sum(key) for size in range(5) for key in itertools.product(range(4), repeat=size) if sum(key) % 3},
    **{(word, None): word for word in WORDS[:9]},
    None: 1,
    True: 2,
    Side.LEFT: 3,
    Level.HIGH: 4,
    Vec(0, -1): 5,
    "a": 6,
    (("x", 1), ()): 7,
}
LEDGER = [(n, (str(n), n % 2), tuple((n, -at) for at in range(n % 3))) for n in range(300)]
PATTERN = re.compile("a+")


class Illegal(ValueError):
    pass


class Noisy(Exception):
    def __init__(self, n):
        super().__init__(1 // n)


def validated(n):
    if n % 3 == 0:
        raise Illegal(f"{n} is not allowed")
    return n


def changed(board, at, cell):
    cells = list(board)
    cells[at] = cell
    return cells


def free(board):
    return [at for at, cell in enumerate(board) if cell <= 0]


def weighed(board):
    return sum(at * cell * cell for at, cell in enumerate(board) if cell)


def played(move):
    """A number for a move whose payload depends on its tag."""
    if move[0] == "drop":
        return move[1] + 1
    return move[1][0] - move[1][1] if move[0] == "slide" else 0
