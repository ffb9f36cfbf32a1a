"""States, values and layouts as JSON, and back.

None, bools, strings and ints of ordinary size stand for themselves. Anything else is a list that starts with a tag.
A class is given by its name, which is looked for only among the classes that the game itself uses.
"""

import dataclasses
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable, Iterable, Mapping
from enum import Enum, Flag
from fractions import Fraction
from functools import cached_property
from numbers import Integral, Rational, Real
from operator import attrgetter
from types import SimpleNamespace
from typing import Any

import pyrsistent as pyr
from toolz import groupby

from fminimax.core.frozen import Alias, Composite, Frozen, FrozenList, Wrapper
from fminimax.core.naming import position_text, read_position
from fminimax.errors import StorageError
from fminimax.game import Game, Value
from fminimax.introspection.fingerprints import classes_of, version1
from fminimax.packing.kinds import VACANT, Kind, builds_itself, class_kind
from fminimax.packing.layouts import Cases, Fields, Layout, Number, Run, Subset, Symbol

MOST_NESTING = 100

_LARGE = 1 << 256
_PLAIN = frozenset({type(None), bool, str})
_COLLECTIONS: dict[str, Callable[[Any], Any]] = {
    "tuple": tuple,
    "frozenset": frozenset,
    "pvector": pyr.pvector,
    "pset": pyr.pset,
    "pbag": pyr.pbag,
    "plist": pyr.plist,
}
_TAGS = {type(build(())): tag for tag, build in _COLLECTIONS.items()} | {pyr.PList: "plist"}
_KINDS: dict[str, type] = {
    **{cls.__name__: cls for cls in (tuple, list, str, frozenset, set)},
    "pvector": pyr.PVector,
    "pset": pyr.PSet,
    "pmap": pyr.PMap,
}
_LABELS = {  # of frozen forms, and the factories of their defaultdicts
    f".{cls.__name__}": cls
    for cls in (dict, set, frozenset, list, int, Counter, OrderedDict, defaultdict, deque, SimpleNamespace)
}


def value_json(value: Value) -> Any:
    """The exact JSON form of a number."""
    if isinstance(value, Integral):
        return int(value) if -_LARGE < value < _LARGE else ["int", hex(int(value))]
    if isinstance(value, Rational):
        return ["fraction", value_json(int(value.numerator)), value_json(int(value.denominator))]
    if isinstance(value, Real) and float(value) == value:
        return ["float", repr(float(value))]
    raise StorageError(f"The value {value!r}, of type {type(value).__name__}, cannot be saved exactly.")


def json_value(form: Any) -> Value:
    """The number that `value_json` gave this form."""
    match form:
        case int():
            return form
        case ["int", digits]:
            return int(digits, 16)
        case ["float", text]:
            return float(text)
        case ["fraction", above, below]:
            return Fraction(int(json_value(above)), int(json_value(below)))
    raise ValueError(f"{form!r:.60} is not a number")


class Forms:
    """The JSON forms of one game's states and layouts. What cannot be written, or found in the game, is a StorageError.

    >>> from fminimax.games import nim
    >>> forms = Forms(nim())
    >>> forms.state_json((1, frozenset("a")))
    ['tuple', 1, ['frozenset', 'a']]
    >>> forms.json_state(_), forms.json_layout(forms.layout_json(Number(0, 7)))
    ((1, frozenset({'a'})), Number(low=0, high=7))
    """

    def __init__(self, game: Game[Any, Any], is_version1: bool = False) -> None:
        self._game, self._classes_of = game, version1.classes_of if is_version1 else classes_of
        self.used_notation = False

    def state_json(self, state: Any) -> Any:
        """The form of a state. A dataclass that wraps a foreign object, as an adapter's does, goes by its notation."""
        try:
            return self._part_json(state)
        except StorageError:
            game, notation = self._game, self._game.notation
            wraps = dataclasses.is_dataclass(state) and not all(field.compare for field in dataclasses.fields(state))
            if not (wraps and notation and notation.read and notation.write):
                raise
            if read_position(game, text := position_text(game, state)) != state:
                raise
        self.used_notation = True
        return ["text", text]

    def json_state(self, form: Any) -> Any:
        """The state that has this form."""
        if type(form) is not list:
            return form
        tag, *rest = form
        if tag in ("int", "float", "fraction"):
            return json_value(form)
        parts = [self.json_state(part) if type(part) is list else part for part in rest]
        if tag in _COLLECTIONS:
            return _COLLECTIONS[tag](parts)
        if tag == "text":
            return read_position(self._game, parts[0])
        if tag == "vacant":
            return VACANT
        if tag == "class":
            return _LABELS[parts[0]] if parts[0] in _LABELS else self._class(parts[0])
        if tag == "ordered":
            return dataclasses.replace(parts[0], order=tuple(parts[1:]))
        if tag == "alias":
            return Alias(*parts)
        if tag == "composite":
            return self._composite(*parts[:2]).build(parts[2:])
        if tag == "bytes":
            return bytes.fromhex(parts[0])
        if tag == "pmap":
            return pyr.pmap(_paired(parts))
        if tag == "pdeque":
            return pyr.pdeque(parts[1:], parts[0])
        return self._built(tag, self._class(parts[0]), parts[1:])

    def layout_json(self, layout: Layout) -> list[Any]:
        """The form of a layout."""
        match layout:
            case Number(low, high):
                return ["number", value_json(low), value_json(high)]
            case Symbol(options):
                return ["symbol", *map(self.state_json, options)]
            case Fields(kind, parts):
                return ["fields", self._kind_json(kind), *map(self.layout_json, parts)]
            case Run(kind, item, most):
                return ["run", self._kind_json(kind), self.layout_json(item), most]
            case Subset(kind, members):
                return ["subset", self._kind_json(kind), *map(self.state_json, members)]
            case Cases(variants):
                return ["cases", *map(self.layout_json, variants)]

    def json_layout(self, form: Any) -> Layout:
        """The layout that has this form."""
        match form:
            case ["number", low, high]:
                return Number(int(json_value(low)), int(json_value(high)))
            case ["symbol", *options]:
                return Symbol(tuple(map(self.json_state, options)))
            case ["fields", kind, *parts]:
                return Fields(self._json_kind(kind), tuple(map(self.json_layout, parts)))
            case ["run", kind, item, int(most)]:
                return Run(self._json_kind(kind), self.json_layout(item), most)
            case ["subset", kind, *members]:
                return Subset(self._json_kind(kind), tuple(map(self.json_state, members)))
            case ["cases", *variants]:
                return Cases(tuple(map(self.json_layout, variants)))
        raise ValueError(f"{form!r:.60} is not a layout")

    def _part_json(self, state: Any, depth: int = 0) -> Any:
        cls = type(state)
        if cls in _PLAIN or (cls is int and -_LARGE < state < _LARGE):
            return state
        if depth >= MOST_NESTING:
            raise StorageError(f"A state nested more than {MOST_NESTING} deep cannot be saved.")
        if cls in _TAGS:
            return [_TAGS[cls], *self._each_json(state, depth)]
        if cls in (int, float, Fraction) or (cls.__module__ == "numpy" and isinstance(state, Integral)):
            return value_json(state)
        if cls is bytes:
            return ["bytes", state.hex()]
        if cls is pyr.PMap:
            return ["pmap", *self._each_json(_flat(state), depth)]
        if cls is pyr.PDeque:
            return ["pdeque", state.maxlen, *self._each_json(state, depth)]
        if state is VACANT:
            return ["vacant"]
        if cls is Frozen and state.order:
            return ["ordered", self._part_json(dataclasses.replace(state, order=()), depth), *state.order]
        if isinstance(state, Composite) and (not isinstance(state, Wrapper) or state._is_only_parts()):
            return [
                "composite",
                cls.__name__,
                self._names_json(state._names()),
                *self._each_json(state._parts(), depth),
            ]
        if cls is Alias:
            return ["alias", state.number]
        if isinstance(state, Flag):
            return ["flag", self._class_name(cls), value_json(state.value)]
        if isinstance(state, Enum):
            return ["enum", self._class_name(cls), state.name]
        return self._object_json(state, depth)

    def _each_json(self, parts: Iterable[Any], depth: int) -> list[Any]:
        return [
            part if type(part) is int and 0 <= part < _LARGE else self._part_json(part, depth + 1) for part in parts
        ]

    def _object_json(self, state: Any, depth: int) -> list[Any]:
        cls: Any = type(state)
        tag = "record"
        parts: Iterable[Any]
        if isinstance(state, pyr.PRecord):
            parts = _flat(state)
        elif isinstance(state, pyr.PClass):
            parts = _flat({name: getattr(state, name) for name in cls._pclass_fields if hasattr(state, name)})
        elif dataclasses.is_dataclass(state):
            parts = _flat({field.name: getattr(state, field.name) for field in dataclasses.fields(state) if field.init})
        elif isinstance(state, tuple) and hasattr(state, "_fields"):
            parts = _flat(dict(zip(state._fields, state, strict=True)))
        elif isinstance(state, pyr.CheckedPMap | pyr.CheckedPVector | pyr.CheckedPSet):
            tag, parts = "checked", _flat(state) if isinstance(state, pyr.CheckedPMap) else state
        else:
            raise StorageError(
                f"A state holds a value of type {cls.__qualname__}, which cannot be saved. States may hold numbers, "
                "strings, bytes, None and enum members, in tuples, NamedTuples, frozensets, dataclasses and "
                "pyrsistent structures."
            )
        form = [tag, self._class_name(cls), *self._each_json(parts, depth)]
        if (class_kind(cls) is None or builds_itself(cls)) and self._built(tag, cls, list(parts)) != state:
            raise StorageError(f"A {cls.__name__} cannot be saved: one made from the same fields is not equal to it.")
        return form

    def _built(self, tag: str, cls: Any, parts: list[Any]) -> Any:
        """Only enums, records and pyrsistent's checked collections are ever called."""
        try:
            if tag in ("enum", "flag") and issubclass(cls, Enum):
                return cls[parts[0]] if tag == "enum" else cls(parts[0])
            if tag == "checked" and issubclass(cls, pyr.CheckedPMap | pyr.CheckedPVector | pyr.CheckedPSet):
                return cls(_paired(parts) if issubclass(cls, pyr.CheckedPMap) else parts)
            if tag == "record" and issubclass(cls, tuple) and hasattr(cls, "_fields"):
                return tuple.__new__(cls, map(_paired(parts).__getitem__, cls._fields))
            if tag == "record" and (dataclasses.is_dataclass(cls) or issubclass(cls, pyr.PClass | pyr.PRecord)):
                return cls(**_paired(parts))
        except Exception as error:
            problem = f"{type(error).__name__}: {error}"
            raise StorageError(f"The game's {cls.__name__} cannot be made from its stored fields: {problem}") from error
        raise StorageError(f"The game's {cls.__name__} is not the kind of class that the stored states have.")

    def _kind_json(self, kind: Kind) -> list[Any]:
        if issubclass(kind.cls, Composite):
            return ["composite", kind.cls.__name__, self._names_json(kind.names)]
        plain = [name for name, cls in _KINDS.items() if cls is kind.cls]
        return [*(plain or ["record", self._class_name(kind.cls)]), *map(self.state_json, kind.names or ())]

    def _json_kind(self, form: list[Any]) -> Kind:
        tag, *names = form
        if tag == "composite":
            return self._composite(names[0], self.json_state(names[1]))
        if tag != "record":
            return Kind(_KINDS[tag], tuple(map(self.json_state, names)) if tag == "pmap" else None)
        kind = Kind(self._class(names[0]), tuple(names[1:]))
        if class_kind(kind.cls) != kind:
            raise StorageError(f"The game's {names[0]} is no longer a plain record of {', '.join(names[1:])}.")
        return kind

    def _names_json(self, names: tuple[Any, ...] | None) -> Any:
        """The names of a frozen form, among which are classes."""

        def one(name: Any) -> Any:
            if not isinstance(name, type):
                return self._part_json(name)
            return ["class", f".{name.__name__}" if name in _LABELS.values() else self._class_name(name)]

        return names and ["tuple", *map(one, names)]

    def _composite(self, name: str, names: Any) -> Kind:
        cls = {"Frozen": Frozen, "FrozenList": FrozenList}.get(name, type(self._game.initial))
        if cls.__name__ != name or not issubclass(cls, Composite):
            raise StorageError(f"The stored states are of the class {name}, and those of this game are not.")
        return Kind(cls, names)

    @cached_property
    def _classes(self) -> dict[str, list[type]]:
        named: dict[str, list[type]] = groupby(attrgetter("__name__"), self._classes_of(self._game))
        return named

    def _class(self, name: str) -> type:
        classes = self._classes.get(name, [])
        if len(classes) > 1:
            raise StorageError(f"The game uses several classes named {name}, which a file cannot tell apart.")
        if not classes:
            raise StorageError(
                f"States hold a {name}, but neither the game's rules nor its first state use that class."
            )
        return classes[0]

    def _class_name(self, cls: type) -> str:
        if self._class(cls.__name__) is not cls:
            raise StorageError(f"A state holds a {cls.__name__} that is not the game's own class of that name.")
        return cls.__name__


def _flat(mapping: Mapping[Any, Any]) -> list[Any]:
    return [part for pair in mapping.items() for part in pair]


def _paired(parts: list[Any]) -> dict[Any, Any]:
    return dict(zip(parts[::2], parts[1::2], strict=True))
