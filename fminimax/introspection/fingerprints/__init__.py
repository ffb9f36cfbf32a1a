"""Digests that tell one set of rules from another, in any process and any version of Python.

    spelling     what one function says, and which names it uses
    describing   text for any value
    reach        all that some functions can reach, line by line
    version1     the digests in files of format 1

Stored solutions hold these digests, so for given rules they may never change.
"""

import dataclasses
from collections.abc import Iterable, Iterator
from operator import attrgetter
from typing import Any, NamedTuple

from fminimax.core.provenance import is_library
from fminimax.game import Game
from fminimax.introspection.fingerprints.describing import digest
from fminimax.introspection.fingerprints.reach import RULES as _BASIC_RULES
from fminimax.introspection.fingerprints.reach import Reach, declaration, is_own, parts_of
from fminimax.packing.kinds import declared_fields

__all__ = ["RULES", "Fingerprint", "Surroundings", "classes_of", "fingerprint", "has_only_sizes", "quick_digest"]

RULES = *_BASIC_RULES, "chance"


class Digests(NamedTuple):
    """`whole` covers all that the rules can read. `code` leaves out the data in variables, attributes and containers.

    Rules that fill a memo keep their `code` while their `whole` changes. So do rules with another table of prizes.
    """

    whole: str
    code: str


class Fingerprint(NamedTuple):
    """The digests from the source, and those from the bytecode, which serve when the source is missing or stale."""

    source: Digests
    bytecode: Digests


def fingerprint(game: Game[Any, Any], fields: Iterable[str] = (*RULES, "canonical")) -> Fingerprint:
    """The digests of some of a game's functions.

    >>> from fminimax.games import nim
    >>> fingerprint(nim((1, 2))) == fingerprint(nim((3, 4, 5))), fingerprint(nim()) == fingerprint(nim(misere=True))
    (True, False)
    """
    functions, hidden, classes = _roots(game, fields)

    def digests(from_source: bool) -> tuple[Digests, bool]:
        whole = Reach((functions, hidden), classes, from_source, with_data=True)
        code = Reach((functions, hidden), classes, from_source, with_data=False)
        # A stored state keeps its own hidden values, so checking its verdict cannot show that they have changed.
        carried = Reach(hidden, [], from_source, with_data=True)
        return Digests(digest(whole.lines), digest(code.lines + carried.lines)), whole.has_code

    source, has_code = digests(from_source=True)
    return Fingerprint(source, digests(from_source=False)[0] if has_code else source)


def quick_digest(game: Game[Any, Any], most: int) -> str | None:
    """The whole digest of the rules' bytecode alone. None if their data has over `most` items, or cannot be read."""
    try:
        functions, hidden, classes = _roots(game, (*RULES, "canonical"))
        return digest(Reach((functions, hidden), classes, from_source=False, with_data=True, most=most).lines)
    except Exception:  # describing calls methods of the user's objects, and must never cost a finished solve
        return None


class Surroundings:
    """All that some of a game's functions can reach now, from some states. It can be compared in this process only.

    Two are equal if the data is the same, and the functions, classes and modules are the very same objects.
    """

    def __init__(self, game: Game[Any, Any], fields: Iterable[str], states: list[Any]) -> None:
        classes = [cls for cls in _classes(parts_of(states)) if not is_library(cls)]
        reach = Reach(attrgetter(*fields)(game), classes, from_source=False, with_data=True)
        self._found = reach.found  # kept alive, so that their ids stay their own
        self._key = reach.lines, list(map(id, reach.found))
        self.classes = reach.classes  # in an order that is the same in every process

    @property
    def digest(self) -> str:
        """A name for them in other processes. Unlike equality, it is no proof that the rules are the same."""
        return digest(self._key[0])

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Surroundings) and self._key == other._key


def has_only_sizes(game: Game[Any, Any]) -> bool:
    """Whether the rules are those of one bundled game, whose arguments are only sizes and switches."""
    declared = {field: declaration(rule) for field in (*RULES, "canonical") if (rule := getattr(game, field))}
    games = [each.game for field, each in declared.items() if each and each.field == field]
    is_one = len(games) == len(declared) and games.count(games[0]) == len(games)
    return is_one and all(isinstance(argument, int) for argument in games[0][1:])


def classes_of(game: Game[Any, Any]) -> list[type]:
    """The classes that a game's first state, rules and notation use, and those declared for their pyrsistent fields."""
    functions = (*attrgetter(*RULES, "canonical")(game), game.notation and game.notation.read)
    classes = _classes(parts_of(game.initial))
    reach = Reach(functions, [cls for cls in classes if not is_library(cls)], from_source=False, with_data=True)
    classes = list(dict.fromkeys([*classes, *reach.classes]))
    for cls in classes:
        declared = {kind for field in declared_fields(cls).values() for kind in field.type}
        classes += [kind for kind in declared if isinstance(kind, type) and kind not in classes]
    return classes


def _roots(game: Game[Any, Any], fields: Iterable[str]) -> tuple[tuple[Any, ...], tuple[Any, ...], list[type]]:
    """Some of a game's functions, and the hidden values and the user's classes in its first state."""
    parts = list(parts_of(game.initial))
    hidden = tuple(value for part in parts for value in _uncompared(part))
    classes = [cls for cls in _classes(parts) if not is_library(cls)]
    fields = [field for field in fields if field != "chance" or game.chance]  # so other games keep their digests
    return tuple(attrgetter(field)(game) for field in fields), hidden, classes


def _classes(parts: Iterable[Any]) -> list[type]:
    """The classes of some objects, with their bases, in the order of their names."""
    classes = {cls for kind in set(map(type, parts)) for cls in kind.__mro__}
    return sorted(classes, key=attrgetter("__name__", "__qualname__"))


def _uncompared(part: Any) -> Iterator[Any]:
    """What an object of the user's may carry without being compared by it, such as a game's options."""
    if is_library(type(part)):
        return
    has_own_equality = is_own(type(part).__eq__)
    if dataclasses.is_dataclass(part):
        for field in dataclasses.fields(part):
            if field.init and (has_own_equality or not field.compare):
                yield getattr(part, field.name)
    elif has_own_equality:
        yield part
