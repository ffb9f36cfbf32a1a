"""What Python does around the special methods of a plain class."""

from typing import Any

from fminimax.compiler.ir.values import iterator
from fminimax.compiler.prelude.primitives import is_exactly, is_shuffled, is_surely, refuse, shuffle_keys


def iterator_only(given: Any) -> Any:
    if not is_exactly(given, iterator):
        refuse("`__iter__` compiles only as a generator, or if it returns iter(...). Write it with `yield`")
    return given


def same_fields(names: Any, one: Any, other: Any) -> Any:
    """The `__eq__` of a dataclass."""
    return all(getattr(one, name) == getattr(other, name) for name in names)


def agreed(one: Any, other: Any, forwards: Any, backwards: Any, *denials: Any) -> Any:
    """The one answer that two `__eq__` and any `__ne__` give. An object must equal itself, as `in` takes it to."""
    same = backwards if forwards is NotImplemented else forwards
    if same is NotImplemented:
        same = one is other
    elif not same and is_surely(one, other):
        raise ValueError
    if backwards is not NotImplemented and backwards is not same:
        raise ValueError
    for denial in denials:
        if denial is not NotImplemented and denial is not (not same):
            raise ValueError
    return same


def note(table: Any, key: Any, value: Any) -> None:
    """Add a key that the dict is known to lack."""
    table._keys.append(key)
    table._values.append(value)


def in_like_order(table: Any, copy: Any) -> None:
    if is_shuffled(table):
        shuffle_keys(copy)


def key_order(keys: Any) -> Any:
    """The places of a dict's keys, from that of the least."""
    return sorted(range(len(keys)), key=lambda at: keys[at])
