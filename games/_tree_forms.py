"""The ways to write a tree: nested brackets with or without names, adjacency lists, and a row of leaves."""

import re
import reprlib
from collections.abc import Mapping
from itertools import accumulate
from math import prod
from numbers import Real
from operator import mul

from fminimax.games._text import MOST_NODES
from fminimax.games._tree_text import MOST_LEVELS, TOO_DEEP, TOO_LARGE, Part, is_number, not_a_number

MOVERS = "max", "min", "chance"

_SHAPE = re.compile(r"[1-9][0-9]{0,6}(?:[xX*\u00d7][1-9][0-9]{0,6})+")
_NUMERIC = re.compile(r"\s*(?:[-+.\d\u2212∞]|(?:inf|infinity|nan)$)", re.IGNORECASE)
_ENDED = "the tree has ended before this. Put one pair of brackets round the whole tree."


class Fault(Exception):
    """A problem with one part of a tree."""

    def __init__(self, part: Part, problem: str) -> None:
        self.part, self.problem = part, problem


class Reader:
    """Gives each node in one form: its content is a leaf or a list of parts, and its keys hold all else about it.

    unused: in adjacency lists, the entries that no node has had as a child yet.
    """

    def __init__(self, whole: Part) -> None:
        self.root = whole = _listed(whole)
        self.unused = _adjacency(whole)
        self._entries = set(self.unused)
        items = whole.content if isinstance(whole.content, list) else []
        # Elsewhere a bare word is more likely a slip, or an unknown leaf as in [[3, 5], [x, 9]].
        self._takes_words = bool(items) and _is_head(items[0]) and any(type(item.content) is list for item in items)
        if self.unused:
            children = {name for entry in self.unused.values() for name in _mentioned(entry)}
            self.root = Part(next((name for name in self.unused if name not in children), next(iter(self.unused))))

    def node(self, part: Part) -> Part:
        """The node that a part stands for."""
        if self._entries and isinstance(part.content, str):
            part = _under(part.keys, self._entry(part))
        part = _listed(part)
        if part.form == "braces" and len(part.content) == 1 and not any(map(is_name, part.keys)):
            (only,) = part.content
            part = _listed(_under(part.keys, only)) if only.keys and all(map(is_name, only.keys)) else part
        if isinstance(part.content, str):
            raise Fault(part, not_a_number(part.content) + " A number takes no quotes." * (not is_name(part)))
        return part if self._entries else self._without_head(part)

    def _without_head(self, part: Part) -> Part:
        """A name that comes first in its brackets becomes a key. With one number, it is the name of a leaf."""
        if not isinstance(part.content, list) or len(part.content) < 2 or not _is_head(part.content[0]):
            return part
        head, *children = part.content
        if head.form == "word" and not self._takes_words and head.content.lower() not in MOVERS:
            raise Fault(head, f"{not_a_number(head.content)} If it is the node's name, put it in quotes.")
        is_leaf = len(children) == 1 and not children[0].keys and isinstance(children[0].content, Real)
        return _under((*part.keys, head), children[0] if is_leaf else Part(children, part.start))

    def _entry(self, mention: Part) -> Part:
        name = reprlib.repr(mention.content)
        if mention.content not in self._entries:
            raise Fault(mention, f"{name} has no entry. Add one that gives its children or its value.")
        if mention.content not in self.unused:
            raise Fault(mention, f"{name} is reached twice, so this is no tree. Write a game like this as a graph.")
        entry = self.unused.pop(mention.content)
        if not all(map(is_name, entry.keys)):
            raise Fault(entry, "put the children of this node in brackets, as in A: [1/2: 3, 1/2: 5].")
        return entry


def is_name(key: Part) -> bool:
    """Whether a key or a word is a name, and not meant as a number."""
    return isinstance(key.content, str) and not _NUMERIC.match(key.content)


def joined(parts: list[Part], text: str, doubts: list[str]) -> Part:
    """The outermost parts of a text as one: they may be a row of leaves, or adjacency lists that have no braces."""
    first = parts[0]
    if first.keys and _SHAPE.fullmatch((key := first.keys[0]).content):
        shape = [int(width) for width in re.findall("[0-9]+", key.content)]
        parts = [first._replace(keys=first.keys[1:]), *parts[1:]]
        return _row(first.content if len(parts) == 1 and type(first.content) is list else parts, shape, key)
    if isinstance(first.content, str) and not first.keys:
        raise Fault(first, f"{reprlib.repr(first.content)} is not a number. Remove any text before the first bracket.")
    if len(parts) == 1:
        return first
    if first.keys and is_name(first.keys[0]):
        return _lines(parts)
    if first.keys:
        raise Fault(
            first.keys[0], "put a chance node in brackets, as in [1/2: 3, 1/2: 5]. A name starts with a letter."
        )
    if not all(is_number(part) and not part.keys for part in parts):
        raise Fault(parts[1], _ENDED)
    count = len(parts)
    shapes = [[width] * depth for depth in range(2, 21) if (width := round(count ** (1 / depth))) ** depth == count]
    texts = ["x".join(map(str, shape)) for shape in shapes]
    if len(shapes) != 1 or "\n" in text[first.start : parts[-1].start]:
        example = " or ".join(texts[::-1]) + " here" if texts else "3x2 for 6 leaves"
        problem = f"a row of {count:,} leaves needs each level's branching, which could be {example}."
        raise Fault(first, f"{problem} Write it first, with a colon, as in 2x2: 4 7 1 8.")
    doubts.append(
        f"This row of leaves is read as {texts[0]}. To choose its branching, write it first, as in {texts[0]}: ..."
    )
    return _row(parts, shapes[0], first)


def _row(leaves: list[Part], shape: list[int], place: Part) -> Part:
    if len(shape) > MOST_LEVELS:
        raise Fault(place, TOO_DEEP)
    if prod(shape) != len(leaves):
        raise Fault(place, f"this branching makes {reprlib.repr(prod(shape))} leaves, but the row has {len(leaves):,}.")
    if sum(accumulate(shape, mul)) >= MOST_NODES:
        raise Fault(place, TOO_LARGE)
    for width in reversed(shape):
        leaves = [Part(leaves[start : start + width], leaves[start].start) for start in range(0, len(leaves), width)]
    return leaves[0]


def _lines(parts: list[Part]) -> Part:
    """Adjacency lists such as A: B C, in which a name with a colon starts the next entry."""
    entries: list[Part] = []
    for part in parts:
        named = next((place for place, key in enumerate(part.keys) if not is_name(key)), len(part.keys))
        if named:
            entries.append(Part([], part.start, keys=part.keys[:named]))
        elif isinstance(part.content, list) and not part.keys:
            raise Fault(part, _ENDED)
        entries[-1].content.append(part._replace(keys=part.keys[named:]))
    for place, entry in enumerate(entries):
        only, *others = entry.content
        if not others and not only.keys and not isinstance(only.content, str):
            entries[place] = _under(entry.keys, only)
    whole = Part(entries, parts[0].start, form="braces")
    if len(entries) > 1 and not _adjacency(whole):
        raise Fault(entries[1].keys[0], _ENDED)
    return whole


def _adjacency(whole: Part) -> dict[str, Part]:
    """Each entry under its name, if the whole is a set of named entries that mention each other."""
    if whole.form != "braces" or not all(entry.keys and is_name(entry.keys[0]) for entry in whole.content):
        return {}
    entries = {entry.keys[0].content: entry for entry in whole.content}
    if not any(name in entries for entry in whole.content for name in _mentioned(entry)):
        return {}
    for entry in whole.content:
        if entries[entry.keys[0].content] is not entry:
            raise Fault(entry.keys[0], "this node has two entries. Rename or remove one.")
    return entries


def _mentioned(entry: Part) -> list[str]:
    items = _listed(entry).content
    return [item.content for item in items if isinstance(item.content, str)] if isinstance(items, list) else []


def _listed(part: Part) -> Part:
    """Python's list, tuple or mapping as a list of parts."""
    if isinstance(part.content, int | float):
        return part
    if isinstance(part.content, Mapping):
        items = [Part(item, keys=(Part(key),)) for key, item in part.content.items()]
        return part._replace(content=items, form="braces")
    if isinstance(part.content, list | tuple):
        return part._replace(content=[item if isinstance(item, Part) else Part(item) for item in part.content])
    return part


def _is_head(part: Part) -> bool:
    return is_name(part) and not part.keys


def _under(keys: tuple[Part, ...], part: Part) -> Part:
    return part._replace(keys=(*keys, *part.keys))
