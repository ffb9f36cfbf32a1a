"""The text of a tree as nested parts, each with its place. What the parts mean is left to `_tree_layout`."""

import re
import reprlib
from fractions import Fraction
from itertools import pairwise
from math import inf
from typing import Any, NamedTuple

from fminimax import InputError
from fminimax.games._text import MOST_NODES, mistake, read_number

MOST_LEVELS = 500

TOO_DEEP = f"a tree may be at most {MOST_LEVELS} levels deep. Write a deeper game as a graph."
TOO_LARGE = f"a tree may have at most {MOST_NODES:,} nodes. Write a larger game as rules in Python."

_MOST_PARTS = 3 * MOST_NODES  # a named leaf takes three
_CLOSERS = {"[": "]", "(": ")", "{": "}"}
_MINUSES = str.maketrans(dict.fromkeys("\u2212\u2010\u2011\u2012\u2013\u2014\ufe63\uff0d", "-"))
_TOKEN = re.compile(
    r"""(?: ["'\u2018\u201c] (?P<quoted>[^"'\u2019\u201d\n]*) ["'\u2019\u201d]
          | (?P<word> (?:[-+][ ]*(?!>))? (?:(?!->)[^\s\u200b\[\](){},:=→])+ (?:[ ]%)? )
        ) (?P<colon> \s* (?:[:=→]|->) )?
        | [\[\](){},:=→] | ->""",
    re.VERBOSE,
)
_NAME = re.compile(r"[^\W\d][\w'\u2032-]*")
_THOUSANDS = re.compile(r"[-+]?[1-9][0-9]{0,2}[,\s]0[0-9]{2}(?:\.[0-9]*)?")
_NUMERAL = re.compile(r"[-+]?(?:(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:e[-+]?[0-9]+)?|[0-9]+/0*[1-9][0-9]*)")
_INFINITY = re.compile(r"[-+]?(?:inf|infinity|∞)")


class Part(NamedTuple):
    """A number, a name or a list of parts.

    start, end: its offsets, if it was typed.
    keys:       the words that stood before it, each with a colon.
    form:       "braces" for a list in those, and "word" for a name without quotes.
    """

    content: Any
    start: int = 0
    end: int = 0
    keys: tuple["Part", ...] = ()
    form: str = ""


def parsed(text: str) -> list[Part]:
    """The parts that no bracket encloses. A mistake raises InputError, with its line and column."""
    plain = text.translate(_MINUSES)
    opened, keys, count, after_comma = [Part([])], list[Part](), 0, False
    commas = [set[bool]()]  # for each open bracket, whether its numbers have had commas between them
    for found in _TOKEN.finditer(plain):
        token, siblings = found[0], opened[-1].content
        try:
            if token in (":", "=", "->", "→"):
                raise ValueError("a name or a probability is missing before this, as in [1/2: 3, 1/2: 5].")
            if (keys and token in ",])}") or (token == "," and (after_comma or not siblings)):
                raise ValueError("a number or a bracket is missing before this.")
            if token in _CLOSERS.values():
                _close(opened.pop(), text, token, is_open=bool(opened))
                commas.pop()
            elif found["colon"]:
                keys.append(Part(found["word"] or text[slice(*found.span("quoted"))], found.start()))
                if len(keys) > 3:
                    raise ValueError("a number or a bracket is missing before this.")
            elif token != ",":
                part, count = _part(found, text, tuple(keys)), count + 1
                if count > _MOST_PARTS or (token in _CLOSERS and len(opened) > MOST_LEVELS):
                    raise ValueError(TOO_LARGE if count > _MOST_PARTS else TOO_DEEP)
                if siblings and not keys and is_number(part) and is_number(siblings[-1]):
                    commas[-1].add(after_comma)
                    _check_apart(plain[siblings[-1].start : part.end], commas[-1])
                siblings.append(part)
                keys = []
                if token in _CLOSERS:
                    opened.append(part)
                    commas.append(set())
            after_comma = token == ","
        except ValueError as error:
            raise mistake(text, found.start(), str(error)) from None
    if len(opened) > 1:
        raise _unclosed(text, opened[1:])
    if keys:
        raise mistake(text, len(text.rstrip()), "a number or a bracket is missing here.")
    if not opened[0].content:
        raise InputError("The tree is empty. Write one such as [[3,5],[2,9]].")
    return list(opened[0].content)


def is_number(part: Part) -> bool:
    """Whether a typed part is a number."""
    return not isinstance(part.content, str | list)


def not_a_number(text: str) -> str:
    """The problem with a word that stands where a leaf should."""
    return f"{reprlib.repr(text)} is not a number. Write leaves such as 3, -2.5 or inf."


def read_leaf(text: str) -> int | float | Fraction | None:
    """A whole number, a decimal, a fraction or an infinity, or else None. Raises ValueError if it is out of range."""
    if text.isascii() and text.isdigit():
        return read_number(text)
    word = text.translate(_MINUSES).replace(" ", "").lower()
    if _INFINITY.fullmatch(word):
        return -inf if word.startswith("-") else inf
    if not _NUMERAL.fullmatch(word):
        return None
    numbers = [read_number(digits) for digits in word.split("/")]
    return Fraction(int(numbers[0]), int(numbers[1])) if len(numbers) == 2 else numbers[0]


def _part(found: re.Match[str], text: str, keys: tuple[Part, ...]) -> Part:
    if found[0] in _CLOSERS:
        return Part([], *found.span(), keys, "braces" * (found[0] == "{"))
    if found["word"] is None:
        return Part(text[slice(*found.span("quoted"))], *found.span(), keys)
    if (leaf := read_leaf(found[0])) is not None:
        return Part(leaf, *found.span(), keys)
    if not _NAME.fullmatch(found[0]):
        raise ValueError(not_a_number(found[0]))
    return Part(found[0], *found.span(), keys, "word")


def _close(bracket: Part, text: str, closer: str, is_open: bool) -> None:
    if not is_open:
        raise ValueError(f"this {closer} closes nothing. A bracket was not opened earlier, or one was closed too soon.")
    if closer != _CLOSERS[opener := text[bracket.start]]:
        raise ValueError(f"the last bracket opened was {opener}, which {_CLOSERS[opener]} closes.")
    if not bracket.content:
        raise ValueError("these brackets are empty. A node needs at least one child.")


def _check_apart(two_numbers: str, commas: set[bool]) -> None:
    """Refuse what may be one number, with a decimal comma or with its thousands set apart."""
    if _THOUSANDS.fullmatch(two_numbers):
        raise ValueError(
            f"{two_numbers!r} may be one number or two. Write 1000 for a thousand, or 1, 0 for two leaves."
        )
    if len(commas) > 1:
        raise ValueError(
            "a comma is missing, or is part of a number. Put commas between all of a node's leaves or none, "
            "and write a decimal with a point, as in 2.5."
        )


def _unclosed(text: str, opened: list[Part]) -> InputError:
    """The brackets cannot say which of them lacks its partner. A child unlike the one before it is a likely place."""
    closer = _CLOSERS[text[opened[-1].start]]
    missing = f"a {closer} is missing" if len(opened) == 1 else f"{len(opened)} closing brackets are missing"
    for part in (pending := [opened[0]]):
        children = [child for child in part.content if not isinstance(child.content, str)]
        for before, child in pairwise(children):
            if _height(child) > _height(before):
                return mistake(text, child.start, f"{missing}, perhaps before this. Check where each node ends.")
        pending += [child for child in children if not is_number(child)]
    return mistake(text, len(text.rstrip()), f"{missing}, here or earlier. Check where each node ends.")


def _height(part: Part) -> int:
    """The brackets from a part down to its first leaf."""
    height = 0
    while isinstance(part.content, list):
        part, height = (
            next((child for child in part.content if not isinstance(child.content, str)), Part(0)),
            height + 1,
        )
    return height
