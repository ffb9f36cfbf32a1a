"""The plain classes that compiled test cases may make objects of."""

# ruff: noqa: F401 (the cases use these imports)
import copy
import functools
from abc import ABC, abstractmethod
from copy import deepcopy
from dataclasses import InitVar, dataclass, field
from typing import NamedTuple, NewType

Index = NewType("Index", int)


class Jar:
    """It is equal only to itself."""

    lid = 7

    def __init__(self, count=0, items=None):
        self.count = count
        self.items = [] if items is None else items

    def put(self, item):
        self.count += 1
        if len(self.items) < 12:
            self.items.append(item)
        return self.count

    def clone(self):
        other = self.__class__.__new__(type(self))
        other.count, other.items = self.count, self.items[:]
        return other

    @property
    def double(self):
        return 2 * self.count

    @double.setter
    def double(self, value):
        self.count = value // 2

    @functools.cached_property
    def first_count(self):
        return self.count

    @functools.cache  # noqa: B019
    def remembered_count(self):
        return self.count

    @staticmethod
    def halved(n):
        return n // 2

    @classmethod
    def holding(cls, *items):
        return cls(len(items), list(items))


class Crock(Jar):
    lid = 9

    def __init__(self, count=0, items=None, *, seal=1):
        super().__init__(count + 1, items)
        self.__seal = seal

    def put(self, item):
        return super().put(item) * self.__seal

    @property
    def double(self):
        return super().double + 1

    @classmethod
    def holding(cls, *items):
        return super().holding(*items, 0)


class Tagging:
    def put(self, item):
        self.tag = item
        return super().put(-item)


class TaggedCrock(Tagging, Crock):
    pass


class Maybe:
    def __init__(self, n):
        if n > 0:
            self.n = n
        self.seen = n < 3 or self.n


class Pin:
    __slots__ = ("__y", "x")

    def __init__(self, x, y=0):
        self.x, self.__y = x, y

    def __eq__(self, other):
        return (self.x, self.__y) == (other.x, other.__y) if isinstance(other, Pin) else NotImplemented

    def __hash__(self):
        return hash((self.x, self.__y))

    def __add__(self, other):
        return Pin(self.x + other.x, self.__y + other.__y)


class Rack:
    def __init__(self, cells):
        self._cells = list(cells)

    def __getitem__(self, at):
        return self._cells[at[0] + at[1]] if isinstance(at, tuple) else self._cells[at]

    def __setitem__(self, at, item):
        self._cells[at] = item

    def __len__(self):
        return len(self._cells)

    def __iter__(self):
        return iter(self._cells[::-1])

    def __iadd__(self, item):
        self._cells.append(item)
        return self


class Sieve(Rack):
    def __contains__(self, item):
        return item % 2

    def __bool__(self):
        return sum(self._cells) > 2

    def __iter__(self):
        yield from (cell for cell in self._cells if cell)


@dataclass
class Purse:
    coins: int = 0
    notes: list = field(default_factory=list)
    label: str = field(default="", compare=False)
    bonus: InitVar[int] = 0
    opened: int = field(init=False, default=3)

    def __post_init__(self, bonus):
        self.coins += bonus


@dataclass(slots=True)
class Pouch:
    coins: int
    opened: int = field(init=False, default=3)


@dataclass(frozen=True)
class Gap:
    """Its constructor is not idempotent."""

    low: int
    high: int = 0
    size: int = field(init=False)

    def __post_init__(self):
        if self.low == 7:
            raise ValueError
        object.__setattr__(self, "high", self.high + 1)
        object.__setattr__(self, "size", self.high - self.low)

    def __getitem__(self, at):
        return self.low + at

    def __len__(self):
        return abs(self.size)


class Sorted2(NamedTuple("Sorted2", [("low", int), ("high", int)])):
    def __new__(cls, one, other=0):
        return super().__new__(cls, min(one, other), max(one, other) + 1)


class Shape(ABC):
    @abstractmethod
    def area(self): ...


class Lopsided:
    """Its `==` depends on which side it stands."""

    def __init__(self, n):
        self.n = n

    def __eq__(self, other):
        return self.n <= other.n


class Counting:
    def __init__(self):
        self.asked = 0

    def __eq__(self, other):
        self.asked += 1
        return True


class Watched:
    def __setattr__(self, name, value):
        object.__setattr__(self, name, value + 1)


class Indexed:
    def __getitem__(self, at):
        return (1, 2)[at]


class Shallow(Jar):
    def __deepcopy__(self, memo):
        return Shallow(self.count + 1, self.items)

    def __copy__(self):
        return 5


class Forgetful(Jar):
    def __getstate__(self):
        return {"count": 0, "items": []}


@functools.cache
def jar_of(n):
    return Jar(n)


JAR, RACK, TWICE = Jar(2, [1, 2]), Rack((4, 5, 6)), [[0, 0]] * 2
JARS, PINS, PIN_TABLE = (JAR, Jar()), (Pin(1), Pin(2)), {Pin(x, y): x * y for x in range(5) for y in range(3)}
