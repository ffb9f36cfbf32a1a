"""All that some functions can reach: their code, and the helpers, constants, classes and objects that it names."""

import dataclasses
import re
from collections.abc import Iterable, Iterator, Mapping, Set
from contextlib import suppress
from enum import Enum
from importlib import import_module
from inspect import isdatadescriptor, unwrap
from types import FunctionType, ModuleType
from typing import Any, NamedTuple

from pyrsistent import PBag

from fminimax.core.frozen import Wrapper
from fminimax.core.provenance import is_library
from fminimax.game import Game
from fminimax.introspection.fingerprints.describing import SEQUENCES, Describer, attributes_of, closure_of, name_of
from fminimax.introspection.fingerprints.spelling import spelling
from fminimax.packing.kinds import declared_fields

RULES = ("moves", "play", "outcome", "again", "reward")

_ANY_ATTRIBUTE = frozenset({"getattr", "getmembers", "vars", "attrgetter", "methodcaller", "__dict__"})
_ANY_GLOBAL = frozenset({"globals", "eval", "exec"})
# A library of any other package may call its subclasses' methods, so those count whether the rules name them or not.
_PASSIVE = ("abc", "builtins", "collections", "easyAI", "enum", "fminimax", "pyrsistent", "typing")
_MACHINERY = re.compile(r"_(replace|asdict|make|fields|field_defaults|abc_impl|p(class|record)_.*|.*_)")


class Declaration(NamedTuple):
    """What a function of a bundled game or an adapter says that it is. `games/_identity.py` sets it.

    game:  the name, the revision and the arguments.
    field: which of the game's functions it is.
    start: the object that an adapter starts from.
    """

    game: tuple[Any, ...]
    field: str
    start: Any


def declaration(function: Any) -> Declaration | None:
    """`functools.wraps` copies a declaration to other code, for which it does not hold."""
    code, *declared = getattr(function, "__declared__", [None]) if isinstance(function, FunctionType) else [None]
    return Declaration(*declared) if declared and code is function.__code__ else None


class Reach:
    """One line for each thing that `root` reaches. Things refer to each other by the order they were found in.

    Of a class or a module, only the attributes that some code names count, so a state's `draw` method does not.
    Without `with_data`, variables and attributes count only if they hold code.
    """

    def __init__(
        self, root: Any, state_classes: list[type], from_source: bool, with_data: bool, most: int | None = None
    ) -> None:
        self._from_source, self._with_data = from_source, with_data
        self._describe = Describer(self._refer, with_data, most)
        self._numbers: dict[int, int] = {}
        self.found: list[Any] = []
        self._words: set[str] = set()
        self.classes: list[type] = []
        self.has_code = False
        self.lines = [self._describe((root, *state_classes))]
        self._follow()

    def _follow(self) -> None:
        """Each line may name more attributes, and each attribute may bring more lines."""
        opened, count, words = 0, 0, 0
        done: set[tuple[int, str]] = set()
        while count < len(self.lines):
            count, scanned = len(self.lines), opened
            while opened < len(self.found):
                self.lines.append(f"{opened} {self._describe(self._heading(self.found[opened]))}")
                opened += 1
            if words < len(self._words):
                words, scanned = len(self._words), 0
            for number in range(scanned, opened):
                for name, member in self._counted(self._members(self.found[number])):
                    if (number, name) not in done:
                        done.add((number, name))
                        self.lines.append(f"{number}.{name} {self._describe(member)}")

    def _refer(self, item: Any) -> str:
        if isinstance(item, type):
            self.classes.append(item)
        if isinstance(item, type | ModuleType) and is_library(item):
            return name_of(item)
        if id(item) not in self._numbers:
            self._numbers[id(item)] = len(self.found)
            self.found.append(item)
        return f"@{self._numbers[id(item)]}"

    def _counted(self, variables: Mapping[str, Any]) -> tuple[tuple[str, Any], ...]:
        return tuple(item for item in sorted(variables.items()) if self._with_data or _is_code(item[1]))

    def _heading(self, item: Any) -> Any:
        if declared := declaration(item):
            self._words.update(word for each in declared.game if isinstance(each, str) for word in each.split())
            return declared.game, declared.field, declared.start if self._with_data else None
        if isinstance(item, FunctionType):
            return _library_function(item) if is_library(item) else self._function(item)
        if isinstance(item, type):
            bases = [
                cls for cls in (*item.__mro__[1:], type(item)) if not is_library(cls) or cls.__module__ == "builtins"
            ]
            return item.__name__, *bases, *_fields(item).items()
        return "module" if isinstance(item, ModuleType) else type(item)

    def _function(self, function: FunctionType) -> Any:
        text, names, words, imports = spelling(function, self._from_source)
        self._words |= words
        self.has_code = True
        if not _ANY_GLOBAL.isdisjoint(names):
            names |= {name for name in function.__globals__ if not name.startswith("__")}
        scope = function.__globals__ | closure_of(function)
        variables = {name: scope[name] for name in names if name in scope and name not in ("__name__", "__file__")}
        defaults = {str(place): value for place, value in enumerate(reversed(function.__defaults__ or ()))}
        defaults |= function.__kwdefaults__ or {}
        return text, self._counted(variables), self._counted(defaults), *_imported(function, imports)

    def _members(self, owner: Any) -> dict[str, Any]:
        """The attributes of a function, class, module or object that the code so far may use."""
        if isinstance(owner, Game):
            counted = (*RULES, "chance") if owner.chance else RULES
            return {name: rule for name, rule in vars(owner).items() if name in self._words or name in counted}
        if isinstance(owner, FunctionType):
            return {name: member for name, member in vars(owner).items() if name in self._words}
        if not isinstance(owner, type | ModuleType):
            return attributes_of(owner)
        is_class = isinstance(owner, type)
        fields = _fields(owner) if is_class else {}
        is_open = not _ANY_ATTRIBUTE.isdisjoint(self._words) or (is_class and _is_called_back(owner))

        def counts(name: str, member: Any) -> bool:
            if _MACHINERY.fullmatch(name) and (is_class or name.startswith("__")):
                return name == "__match_args__" or (is_own(member) and not name.startswith("__annotate"))
            is_slot = isdatadescriptor(member) and type(member).__name__.endswith(("_descriptor", "_tuplegetter"))
            return (is_open or name in self._words) and name not in fields and not is_slot

        return {name: member for name, member in vars(owner).items() if counts(name, member)}


def is_own(member: Any) -> bool:
    """Whether a method was written by the user, and not made by a library as a dataclass's __eq__ is."""
    function = (
        unwrap(member) if callable(member) and not isinstance(member, type) else getattr(member, "__func__", None)
    )
    if not isinstance(function, FunctionType) or is_library(function):
        return False
    code = function.__code__
    return code.co_filename != "<string>" or not code.co_qualname.startswith(("__create_fn__", "<lambda>"))


def parts_of(state: Any) -> Iterator[Any]:
    """A state and all that it holds. Of an adapter's position, that is only what the position is compared by."""
    pending, seen = [state], {}
    while pending:
        item = pending.pop()
        if id(item) in seen or isinstance(item, type | FunctionType | ModuleType | Game):
            continue
        seen[id(item)] = item
        yield item
        if isinstance(item, Wrapper) and not item._KEEPS_NATIVE:
            pending.append(item.native)  # type: ignore[attr-defined]
        if isinstance(item, Mapping):
            pending += [*item, *item.values()]
        elif isinstance(item, (*SEQUENCES, Set, PBag)):
            pending += item
        if isinstance(item, Enum | Mapping):
            continue
        if not is_library(type(item)):
            pending += attributes_of(item).values()
        elif dataclasses.is_dataclass(item):
            pending += [getattr(item, field.name) for field in dataclasses.fields(item) if field.compare]


def _is_code(value: Any) -> bool:
    return callable(value) or isinstance(value, ModuleType | Game) or hasattr(type(value), "__get__")


def _is_called_back(cls: Any) -> bool:
    return any(is_library(base) and base.__module__.partition(".")[0] not in _PASSIVE for base in cls.__mro__)


def _library_function(function: FunctionType) -> tuple[Any, ...]:
    if hasattr(function, "__wrapped__"):
        return function.__wrapped__, dict(getattr(function, "registry", {}))
    return name_of(function), *closure_of(function).values()


def _fields(cls: Any) -> dict[str, Any]:
    """The members of an enum, or the fields of a record, in order, each with what it does by default."""
    if issubclass(cls, Enum):
        return dict(cls.__members__)
    if dataclasses.is_dataclass(cls):
        return {
            field.name: (
                field.compare,
                *(x for x in (field.default, field.default_factory) if x is not dataclasses.MISSING),
            )
            for field in dataclasses.fields(cls)
        }
    if issubclass(cls, tuple) and hasattr(cls, "_fields"):
        return {name: getattr(cls, "_field_defaults", {}).get(name) for name in cls._fields}
    return {
        name: (field.initial, *filter(is_own, (field._factory, field.invariant)))
        for name, field in declared_fields(cls).items()
    }


def _imported(function: FunctionType, names: Iterable[str]) -> Iterator[ModuleType]:
    """The modules that a function imports when it runs."""
    for name in names:
        with suppress(ImportError, TypeError):
            yield import_module(name, function.__globals__.get("__package__"))
