"""The digests in files of format 1. They serve only to read those files, so nothing here may change what it computes.

A digest covers the code of a game's rules, and every helper, constant and method that the code reaches. It leaves out
the order of dicts and whatever looks like a cache or a counter, and it covers the source of bundled games and adapters.
So neither a match nor a mismatch is the last word: `storage.identity` also checks the verdicts against the rules.
"""

import dataclasses
import re
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Set
from contextlib import suppress
from enum import Enum
from importlib import import_module
from operator import attrgetter, methodcaller
from types import FunctionType, ModuleType
from typing import Any

from pyrsistent import PBag, PClass, PDeque, PList, PRecord, PVector

from fminimax.game import Game
from fminimax.introspection.fingerprints.version1.describing import (
    Describer,
    attributes_of,
    closure_of,
    digest,
    is_library,
)
from fminimax.introspection.fingerprints.version1.spelling import changes, spelling
from fminimax.packing.kinds import declared_fields

RULES = ("moves", "play", "outcome", "again", "reward")

_ANY_ATTRIBUTE = frozenset({"getattr", "vars", "attrgetter", "methodcaller", "__dict__"})
_PRINTING = {"__repr__": {"repr", "str", "format"}, "__str__": {"str", "format"}, "__format__": {"format"}}
_DESCRIPTORS = ("member_descriptor", "getset_descriptor", "_tuplegetter")
_MUTABLE = dict, list, set, deque, bytearray
_COLLECTIONS = tuple, list, Set, PVector, PList, PDeque, PBag


def matches(stored: list[str], game: Game[Any, Any], fields: Iterable[str]) -> bool:
    """Whether some of a game's functions have the stored digest of their source, or else that of their bytecode."""
    return digest_of(game, fields) == stored[0] or digest_of(game, fields, False) == stored[1]


def digest_of(game: Game[Any, Any], fields: Iterable[str], from_source: bool = True) -> str:
    """The digest of some of a game's functions. Without `from_source` it holds in one version of Python only."""
    functions = [attrgetter(field)(game) for field in fields]
    reach = _Reach(game, functions, from_source, frozenset())
    if reach.scratch:  # it may have been described before the function that fills it was met
        reach = _Reach(game, functions, from_source, frozenset(reach.scratch))
    return digest("\n".join(reach.lines))


def classes_of(game: Game[Any, Any]) -> list[type]:
    """The classes that a game's first state, rules and notation use, and those declared for their pyrsistent fields."""
    functions = [getattr(game, field) for field in (*RULES, "canonical")]
    reach = _Reach(game, [*functions, game.notation and game.notation.read], False, frozenset())
    classes = list(
        dict.fromkeys([*_classes_in(game.initial), *(item for item in reach.found if isinstance(item, type))])
    )
    for cls in classes:
        declared = {kind for field in _pyrsistent_fields(cls).values() for kind in field.type}
        classes += [kind for kind in declared if isinstance(kind, type) and kind not in classes]
    return classes


class _Reach:
    """One line for each thing that some functions reach. Things refer to each other by the order they were found in.

    `scratch` holds the caches and counters: the ids of containers, and keys for variables and attributes.
    """

    def __init__(self, game: Game[Any, Any], functions: list[Any], from_source: bool, scratch: frozenset[Any]) -> None:
        self._from_source, self._blanked = from_source, scratch
        self._numbers: dict[int, int] = {}
        self._named: set[str] = set()
        self._attributes: set[str] = set()
        self._describe = Describer(self._refer, self._is_scratch)
        self.scratch: set[Any] = set()
        self.found: list[Any] = []
        self.lines = [self._describe(functions)]
        for name, wrapped in _wrapped(game.initial):
            self.lines.append(f"{name} {self._describe(wrapped)}")
        for function in functions:
            if isinstance(function, attrgetter | methodcaller):
                self._attributes.update(re.findall(r"\w+", repr(function)))
        state_classes = [cls for cls in _classes_in(game.initial) if not is_library(cls)]
        for cls in state_classes:
            if issubclass(cls, Enum):
                self._refer(cls)
        self._follow(state_classes)

    def _follow(self, state_classes: list[type]) -> None:
        """Each line may name more attributes, and each attribute may bring more lines."""
        opened, count, words = 0, 0, 0
        done: set[tuple[int, str]] = set()
        while count < len(self.lines):
            count, scanned = len(self.lines), opened
            while opened < len(self.found):
                self.lines.append(f"{opened} {self._heading(self.found[opened])}")
                opened += 1
            if words < len(self._attributes) + len(self._named):
                words, scanned = len(self._attributes) + len(self._named), 0
            for owner in [*self.found[scanned:], *state_classes]:
                for name, member in self._members(owner):
                    if (id(owner), name) not in done:
                        done.add((id(owner), name))
                        label = self._numbers.get(id(owner), getattr(owner, "__name__", ""))
                        self.lines.append(f"{label}.{name} {self._describe(member)}")

    def _refer(self, item: Any) -> str:
        # A reworded function may name the old one as its `worded_as`, which is then read in its place.
        if isinstance(item, FunctionType) and "worded_as" in vars(item) and not hasattr(item, "__wrapped__"):
            return self._describe(vars(item)["worded_as"])
        if id(item) not in self._numbers:
            self._numbers[id(item)] = len(self.found)
            self.found.append(item)
        return f"@{self._numbers[id(item)]}"

    def _is_scratch(self, attribute: str, value: Any) -> bool:
        filled = ("filled", attribute) in self._blanked and isinstance(value, dict | set)
        return filled or id(value) in self._blanked or ("counter", attribute) in self._blanked

    def _heading(self, item: Any) -> str:
        if isinstance(item, FunctionType):
            return self._function(item)
        if isinstance(item, type):
            bases = [base for base in item.__mro__[1:] if not is_library(base) or base.__module__ == "builtins"]
            return self._describe([item.__name__, bases, _declared(item)])
        return "module" if isinstance(item, ModuleType) else self._describe(type(item))

    def _function(self, function: FunctionType) -> str:
        text, names, attributes, imports = spelling(function, self._from_source)
        self._named |= names
        self._attributes |= attributes
        code, closure = function.__code__, closure_of(function)
        cells = dict(zip(code.co_freevars, function.__closure__ or (), strict=True))
        places = {name: (id(cells.get(name, function.__globals__)), name) for name in (*names, *cells, *code.co_names)}
        defaults = dict(
            zip(code.co_varnames[: code.co_argcount][::-1], (function.__defaults__ or ())[::-1], strict=False)
        )
        defaults |= function.__kwdefaults__ or {}
        scopes = {name: closure if name in cells else function.__globals__ for name in names}
        values = {name: scope[name] for name, scope in scopes.items() if name in scope}

        changed = changes(function)
        self.scratch |= {places[name] for name in changed.assigned if name in places}
        self.scratch |= {("filled", name) for name in changed.filled_attributes}
        self.scratch |= {("counter", name) for name in changed.counters}
        for name, value in (values | defaults).items():
            if name in changed.filled and isinstance(value, _MUTABLE):
                self.scratch.add(id(value))

        kept = {name: value for name, value in values.items() if places[name] not in self._blanked}
        return self._describe([text, kept, defaults, list(_imported(function, imports))])

    def _members(self, owner: Any) -> Iterator[tuple[str, Any]]:
        """The attributes of a class, module or object that the code so far may use."""
        if isinstance(owner, FunctionType):
            members = {name: member for name, member in vars(owner).items() if not name.startswith("__")}
        else:
            members = dict(vars(owner)) if isinstance(owner, type | ModuleType) else attributes_of(owner)
        declared = _declared(owner) if isinstance(owner, type) else {}
        if isinstance(owner, Game):
            wanted = self._attributes | {*RULES, "canonical"}
        elif _ANY_ATTRIBUTE.isdisjoint(self._named) and _ANY_ATTRIBUTE.isdisjoint(self._attributes):
            wanted = self._attributes
        else:
            wanted = self._attributes | {name for name in members if not name.startswith("_") or _is_own(members[name])}
        for name, member in sorted(members.items()):
            if name.startswith("__") and name.endswith("__"):
                asked = name not in _PRINTING or not self._named.isdisjoint(_PRINTING[name])
                if asked and isinstance(owner, type) and _is_own(member) and name[2:10] != "annotate":
                    yield name, member
            elif name in wanted and name not in declared and not self._is_scratch(name, member):
                inherited = isinstance(owner, type) and re.fullmatch("_(replace|asdict|make|fields|.*_)", name)
                if not inherited and type(member).__name__ not in _DESCRIPTORS:
                    yield name, member


def _is_own(member: Any) -> bool:
    """Whether a method was written by the user, and not made by a library as a dataclass's __eq__ is."""
    function = getattr(member, "__func__", member)
    if not isinstance(function, FunctionType) or is_library(function):
        return False
    code = function.__code__
    return code.co_filename != "<string>" or not code.co_qualname.startswith(("__create_fn__", "<lambda>"))


def _declared(cls: Any) -> dict[str, Any]:
    """The members of an enum, or the fields of a record, each with its place and what it does by default."""
    declared: dict[str, Any] = {}
    if issubclass(cls, Enum):
        declared = {name: member.value for name, member in cls.__members__.items()}
    elif dataclasses.is_dataclass(cls):
        for field in dataclasses.fields(cls):
            defaults = [each for each in (field.default, field.default_factory) if each is not dataclasses.MISSING]
            declared[field.name] = [field.compare, *defaults]
    elif issubclass(cls, tuple) and hasattr(cls, "_fields"):
        declared = {name: getattr(cls, "_field_defaults", {}).get(name) for name in cls._fields}
    else:
        for name, field in _pyrsistent_fields(cls).items():
            declared[name] = [field.initial, *filter(_is_own, (field._factory, field.invariant))]
    return {name: (place, what) for place, (name, what) in enumerate(declared.items())}


def _pyrsistent_fields(cls: type) -> dict[str, Any]:
    return declared_fields(cls) if issubclass(cls, PClass | PRecord) else {}


def _imported(function: FunctionType, names: Iterable[str]) -> Iterator[ModuleType]:
    """The modules that a function imports when it runs."""
    for name in names:
        with suppress(ImportError, TypeError):
            yield import_module(name, function.__globals__.get("__package__"))


def _wrapped(state: Any) -> Iterator[tuple[str, Any]]:
    """The objects that a state carries but is not compared by. An adapted library keeps its game's options in them."""
    for field in dataclasses.fields(state) if dataclasses.is_dataclass(state) else ():
        value = getattr(state, field.name, None)
        hashing: Any = type(value).__hash__
        foreign = hashing in (None, object.__hash__) and not isinstance(value, (type(None), *_MUTABLE))
        if foreign and not field.compare:
            yield field.name, value


def _classes_in(state: Any) -> list[type]:
    """The classes of a state and of all that it holds, with their bases, by name."""
    pending, seen = [state], {}
    while pending:
        item = pending.pop()
        if id(item) in seen or isinstance(item, type | FunctionType | ModuleType | Game):
            continue
        seen[id(item)] = item
        if isinstance(item, Mapping):
            pending += [*item, *item.values()]
        elif isinstance(item, _COLLECTIONS):
            pending += item
        if not is_library(type(item)) and not isinstance(item, Enum | Mapping):
            pending += attributes_of(item).values()
    classes = {cls for kind in set(map(type, seen.values())) for cls in kind.__mro__}
    return sorted(classes, key=attrgetter("__name__", "__qualname__"))
