"""The text of a tree as nested parts, each with its place. What the parts mean is left to `_tree_layout`."""

import re
import reprlib
from fractions import Fraction
from math import inf
from typing import Any, NamedTuple

from fminimax import InputError
from fminimax.games._text import MOST_NODES, mistake, read_number

MOST_LEVELS = 500

TOO_DEEP = f"a tree may be at most {MOST_LEVELS} levels deep. Write a deeper game as a graph."
TOO_LARGE = f"a tree may have at most {MOST_NODES:,} nodes. Write a larger game as rules in Python."

_CLOSERS = {"[": "]", "(": ")"}
_MINUSES = str.maketrans(dict.fromkeys("\u2212\u2010\u2011\u2012\u2013\u2014\ufe63\uff0d", "-"))
_TOKEN = re.compile(r"(?P<word>(?:[-+] *)?[^\s\u200b\[\](),:]+(?: %)?)(?P<colon>\s*:)?|[\[\](),:]")
_NUMERAL = re.compile(r"[-+]?(?:(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:e[-+]?[0-9]+)?|[0-9]+/0*[1-9][0-9]*)")
_INFINITY = re.compile(r"[-+]?(?:inf|infinity|∞)")


class Part(NamedTuple):
    """A number or a list of parts, its offsets if it was typed, and the words that stood before it with a colon."""

    content: Any
    start: int = 0
    end: int = 0
    keys: tuple["Part", ...] = ()


def parsed(text: str) -> Part:
    """The root. A mistake raises InputError, with its line and column."""
    opened, keys = [Part([])], list[Part]()  # the first entry only collects the root
    wants_node, nodes = True, 0
    for found in _TOKEN.finditer(text.translate(_MINUSES)):
        offset, token, bracket = found.start(), found["word"] or found[0], opened[-1]
        try:
            if len(opened) == 1 and (bracket.content or token in (",", "]", ")")):
                raise ValueError(_stray(token, bool(bracket.content)))
            if token == ":":
                raise ValueError("a probability is missing before this colon, as in [1/2: 3, 1/2: 5].")
            if token in (",", "]", ")") and keys:
                raise ValueError("a number or a bracket is missing before this.")
            if token == ",":
                if wants_node:
                    raise ValueError("a number or a bracket is missing before this comma.")
                wants_node = True
            elif token in ("]", ")"):
                if token != _CLOSERS[opener := text[bracket.start]]:
                    raise ValueError(f"the last bracket opened was {opener}, which {_CLOSERS[opener]} closes.")
                if not bracket.content:
                    raise ValueError("these brackets are empty. A node needs at least one child.")
                opened.pop()
                wants_node = False
            elif not wants_node:
                raise ValueError("a comma is missing before this.")
            elif found["colon"]:
                keys.append(Part(token, offset))
            else:
                nodes += 1
                if nodes > MOST_NODES or (token in _CLOSERS and len(opened) > MOST_LEVELS):
                    raise ValueError(TOO_LARGE if nodes > MOST_NODES else TOO_DEEP)
                content: Any = [] if token in _CLOSERS else _leaf(token, is_root=len(opened) == 1)
                bracket.content.append(part := Part(content, offset, found.end(), tuple(keys)))
                opened += [part] * (token in _CLOSERS)
                wants_node, keys = token in _CLOSERS, []
        except ValueError as error:
            raise mistake(text, offset, str(error)) from None
    if len(opened) > 1:
        start = opened[-1].start
        raise mistake(text, start, f"this {text[start]} is never closed. Add its {_CLOSERS[text[start]]}.")
    if not opened[0].content:
        raise InputError("The tree is empty. Write one such as [[3,5],[2,9]].")
    root: Part = opened[0].content[0]
    return root


def read_leaf(text: str) -> int | float | Fraction | None:
    """A whole number, a decimal, a fraction or an infinity, or else None. Raises ValueError if it is out of range."""
    word = text.translate(_MINUSES).replace(" ", "").lower()
    if _INFINITY.fullmatch(word):
        return -inf if word.startswith("-") else inf
    if not _NUMERAL.fullmatch(word):
        return None
    numbers = [read_number(digits) for digits in word.split("/")]
    return Fraction(int(numbers[0]), int(numbers[1])) if len(numbers) == 2 else numbers[0]


def _leaf(token: str, is_root: bool) -> int | float | Fraction:
    if (leaf := read_leaf(token)) is None:
        fix = "Remove any text before the first bracket" if is_root else "Write leaves such as 3, -2.5 or inf"
        raise ValueError(f"{reprlib.repr(token)} is not a number. {fix}, as in [[3,5],[2,9]].")
    return leaf


def _stray(token: str, finished: bool) -> str:
    if token in ("]", ")"):
        return f"this {token} closes nothing. Remove it, or open it earlier."
    if finished:
        return "the tree has ended before this. Put one pair of brackets round the whole tree."
    return "a tree starts with a bracket, as in [[3,5],[2,9]]."
