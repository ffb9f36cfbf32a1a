"""Strings, which are sequences of one-character symbols."""

import operator
from typing import Any

from fminimax.compiler.prelude import sequences
from fminimax.compiler.prelude.folds import in_order
from fminimax.compiler.prelude.primitives import are_characters, text_of, throw
from fminimax.compiler.prelude.ranges import slice_range

_ASCII = "".join(map(chr, range(128)))


def _starts_at(text: Any, part: Any, at: Any) -> Any:
    if not isinstance(part, str):
        raise TypeError
    return 0 <= at <= len(text) - len(part) and all(text[at + step] == part[step] for step in range(len(part)))


def _places(text: Any, part: Any, start: Any, stop: Any) -> Any:
    """Where `part` could begin within text[start:stop]."""
    if not isinstance(part, str):
        raise TypeError
    window = slice_range(len(text), start, stop, None)
    return range(window.start if start is None else max(window.start, start), window.stop - len(part) + 1)


def find(text: Any, part: Any, start: Any = None, stop: Any = None) -> Any:
    return next((at for at in _places(text, part, start, stop) if _starts_at(text, part, at)), -1)


def rfind(text: Any, part: Any, start: Any = None, stop: Any = None) -> Any:
    places = _places(text, part, start, stop)
    return next((at for at in range(places.stop - 1, places.start - 1, -1) if _starts_at(text, part, at)), -1)


def startswith(text: Any, part: Any, start: Any = 0) -> Any:
    start = operator.index(start)
    at = start if start >= 0 else max(start + len(text), 0)
    return any(_starts_at(text, each, at) for each in (part if isinstance(part, tuple) else (part,)))


def endswith(text: Any, part: Any) -> Any:
    return any(_starts_at(text, each, len(text) - len(each)) for each in (part if isinstance(part, tuple) else (part,)))


def index(text: Any, part: Any, start: Any = None, stop: Any = None) -> Any:
    return found(find(text, part, start, stop))


def rindex(text: Any, part: Any, start: Any = None, stop: Any = None) -> Any:
    return found(rfind(text, part, start, stop))


def found(at: Any) -> Any:
    return at if at >= 0 else throw(ValueError)


def count(text: Any, part: Any) -> Any:
    if isinstance(part, str) and len(part) == 1:
        return sequences.count(text, part)
    return len(replace(text, part, part + ".")) - len(text)


def replace(text: Any, old: Any, new: Any, most: Any = -1) -> Any:
    characters: list[str] = []
    at, most = 0, operator.index(most)
    if not (isinstance(old, str) and isinstance(new, str)):
        raise TypeError
    while at < len(text) or not old:  # an empty `old` never ends, and so is left to Python
        if most and _starts_at(text, old, at):
            characters += new
            at, most = at + len(old), most - 1
        else:
            characters.append(text[at])
            at += 1
    return text_of(characters)


def join(separator: Any, source: Any) -> Any:
    parts = in_order(source)
    if are_characters(parts) and not separator:
        return text_of(parts)
    characters: list[str] = []
    for at, part in enumerate(parts):
        characters += separator + part if separator and at else "" + part
    return text_of(characters)


def split(text: Any, separator: Any) -> Any:
    if not separator:
        raise ValueError
    parts, start = [], 0
    while (at := find(text, separator, start)) >= 0:
        parts.append(text[start:at])
        start = at + len(separator)
    parts.append(text[start:])
    return parts


def _is_stripped(character: Any, unwanted: Any) -> Any:
    return character.isspace() if unwanted is None else character in unwanted + ""


def lstrip(text: Any, unwanted: Any = None) -> Any:
    return text[next((at for at in range(len(text)) if not _is_stripped(text[at], unwanted)), len(text)) :]


def rstrip(text: Any, unwanted: Any = None) -> Any:
    return text[: next((at for at in range(len(text), 0, -1) if not _is_stripped(text[at - 1], unwanted)), 0)]


def strip(text: Any, unwanted: Any = None) -> Any:
    return lstrip(rstrip(text, unwanted), unwanted)


def translate(text: Any, table: Any) -> Any:
    if type(table) is not dict:
        raise TypeError
    return join("", (character.translate(table) for character in text))


def upper(text: Any) -> Any:
    return _recased(text, lambda character: character.upper())


def lower(text: Any) -> Any:
    return _recased(text, lambda character: character.lower())


def swapcase(text: Any) -> Any:
    return _recased(text, lambda character: character.swapcase())


def _recased(text: Any, change: Any) -> Any:
    if not all(character.isascii() for character in text):  # elsewhere a letter's case can depend on its neighbours
        raise ValueError
    return text_of(change(character) for character in text)


def of_int(number: Any) -> Any:
    rest = abs(number)
    characters = ["0123456789"[rest % 10]]
    while rest := rest // 10:
        characters.append("0123456789"[rest % 10])
    if number < 0:
        characters.append("-")
    return text_of(reversed(characters))


def of_code(number: Any) -> Any:
    """`chr`. Characters beyond ASCII are left to Python."""
    if number < 0:
        raise ValueError
    return text_of((_ASCII[number],))


def to_int(text: Any) -> Any:
    """Spaces, underscores and a plus sign are left to Python."""
    is_negative = text[0] == "-"
    number = int(text[is_negative + 0])
    for character in text[is_negative + 1 :]:
        number = 10 * number + int(character)
    return -number if is_negative else number


def isalpha(text: Any) -> Any:
    return len(text) > 0 and all(character.isalpha() for character in text)


def isdigit(text: Any) -> Any:
    return len(text) > 0 and all(character.isdigit() for character in text)


def isspace(text: Any) -> Any:
    return len(text) > 0 and all(character.isspace() for character in text)


def islower(text: Any) -> Any:
    return any(character.islower() for character in text) and all((character + "a").islower() for character in text)


def isupper(text: Any) -> Any:
    return any(character.isupper() for character in text) and all((character + "A").isupper() for character in text)
