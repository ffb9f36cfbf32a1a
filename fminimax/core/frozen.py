"""The immutable forms of lists, dicts and objects, and the states that adapters wrap round them.

`packing.freezing` makes these forms in Python, and `compiler.library.freezing` in native code.
Pickles name this module.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Self, TypeVar

F = TypeVar("F", bound=Callable[..., Any])
W = TypeVar("W", bound="Wrapper")

ARRAY = "array"  # the label of a NumPy array, whose class cannot be named without loading NumPy


class Composite:
    """A value that says for itself how it is taken apart for packing, and put together again."""

    __slots__ = ()

    def _names(self) -> tuple[Any, ...] | None:
        """All that its parts do not say. None for a sequence."""
        raise NotImplementedError

    def _parts(self) -> Sequence[Any]:
        raise NotImplementedError

    @classmethod
    def _of(cls, names: Any, parts: Sequence[Any]) -> Self:
        raise NotImplementedError


@dataclass(frozen=True, slots=True, repr=False)
class FrozenList(Composite):
    """A list. It equals no tuple."""

    items: tuple[Any, ...]

    def _names(self) -> None:
        return None

    def _parts(self) -> Sequence[Any]:
        return self.items

    @classmethod
    def _of(cls, names: Any, parts: Sequence[Any]) -> Self:
        return cls(tuple(parts))

    def __repr__(self) -> str:
        return repr(list(self.items))


@dataclass(frozen=True, slots=True, repr=False)
class Frozen(Composite):
    """Any other value that can change. The first of `names` is its class.

    an object   names: the class, and its attributes in order    parts: their values
    a dict      names: the class, and a defaultdict's factory    parts: a tuple of keys in order, and one of values
    a set       names: the class                                 parts: a frozenset, or a tuple if it holds objects
    a deque     names: the class and `maxlen`                    parts: a tuple
    an array    names: ARRAY, the dtype and the shape            parts: a FrozenList of its cells, row by row

    `order` has the places of a dict's keys in the order of their insertion, unless that is the same. It is not
    compared, nor packed, so compiled rules may not depend on it.
    """

    names: tuple[Any, ...]
    parts: tuple[Any, ...]
    order: tuple[int, ...] = field(default=(), compare=False)

    def in_order(self, keys: Sequence[Any], values: Sequence[Any]) -> list[tuple[Any, Any]]:
        """A dict's items as they were inserted, from its parts or from what has been made of them."""
        return [(keys[at], values[at]) for at in self.order or range(len(keys))]

    def _names(self) -> tuple[Any, ...]:
        return self.names

    def _parts(self) -> Sequence[Any]:
        return self.parts

    @classmethod
    def _of(cls, names: Any, parts: Sequence[Any]) -> Self:
        return cls(tuple(names), tuple(parts))

    def __repr__(self) -> str:
        cls, *rest = self.names
        if cls == ARRAY:
            return f"array({_nested(list(self.parts[0].items), rest[1])})"
        if issubclass(cls, dict):
            text = "{" + ", ".join(f"{key!r}: {value!r}" for key, value in self.in_order(*self.parts)) + "}"
        elif issubclass(cls, set | frozenset):
            text = "{" + ", ".join(sorted(map(repr, self.parts[0]))) + "}" if self.parts[0] else ""
        elif all(type(name) is str for name in rest):
            text = ", ".join(f"{name}={part!r}" for name, part in zip(rest, self.parts, strict=True))
        else:
            text = repr(list(self.parts[0]))
        return text if text and cls in (dict, set) else f"{cls.__name__}({text})"


@dataclass(frozen=True, slots=True, repr=False)
class Alias:
    """A list or object that the same state holds earlier too. They are numbered in the order in which they are met."""

    number: int
    why_unpackable: ClassVar[str] = "a state holds one list or object in two places. Give each place its own"

    def __repr__(self) -> str:
        return f"<part {self.number} again>"


@dataclass(frozen=True, slots=True)
class Opaque:
    """In place of the contents of a state that has no frozen form."""

    why_unpackable: str


class Wrapper(Composite):
    """A state that stands for the mutable value `native`. Its first part is the frozen form of that value."""

    __slots__ = ()
    _NAMES: ClassVar[tuple[str, ...]]  # of its parts
    _KEEPS_NATIVE: ClassVar[bool]  # whether `native` is one object for good, and not a fresh copy each time

    def _names(self) -> tuple[Any, ...]:
        return self._NAMES

    def _is_only_parts(self) -> bool:
        """Whether nothing is lost if it is stored as its parts."""
        return True

    def _admit(self, state: Any) -> Any:
        """The state that a caller means, who may have written it as the rules see it."""
        return state

    def _restorer(self, game: Any, roots: Sequence[Any]) -> Callable[[Any], Any]:
        """What gives back to an unpacked state of a solution whatever its parts do not hold."""
        return lambda state: state


def wrapped(cls: type[W], *parts: Any) -> W:
    """The state with these parts. The compiler knows this function."""
    return cls._of(cls._NAMES, parts)


def admitted(initial: Any, state: Any) -> Any:
    """A state that a caller gave, in the form of the game's own."""
    return initial._admit(state) if isinstance(initial, Wrapper) else state


def compiled_as(stand_in: Callable[..., Any]) -> Callable[[F], F]:
    """Have the compiler read `stand_in` in place of an adapter's function, whose other work it has no use for."""

    def marked(function: F) -> F:
        vars(function)["__stand_in__"] = function.__code__, stand_in
        return function

    return marked


def stand_in_for(function: Any) -> Callable[..., Any] | None:
    code, stand_in = vars(function).get("__stand_in__", (None, None))
    return stand_in if code is function.__code__ else None


def _nested(cells: list[Any], shape: Sequence[int]) -> Any:
    if len(shape) < 2 or not cells:
        return cells
    size = len(cells) // shape[0]
    return [_nested(cells[at : at + size], shape[1:]) for at in range(0, len(cells), size)]
