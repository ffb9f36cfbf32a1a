"""Positions as columns of numbers, which is the form in which they are sorted and compressed.

    code = zigzag(haste) << place_bits | place        zigzag: 0, -1, 1, -2, 2 ... become 0, 1, 2, 3, 4 ...

`place` is an index into a segment's values. Where the type `float` or `int` stands among those, the value is in the
column of reals, so that values which are nearly all distinct need not be listed.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from fminimax.core.scores import Score
from fminimax.errors import StorageError
from fminimax.game import Value
from fminimax.packing.entries import Ints, Words
from fminimax.packing.packed_scores import Chunk, RealScores, numbered
from fminimax.storage.rows import bytes_for

Listing: TypeAlias = Value | type[float] | type[int]
Reals: TypeAlias = NDArray[np.float64]
_Listed = TypeVar("_Listed")

IN_REALS: dict[str, Listing] = {"float": float, "int": int}  # by their names in the manifest
MOST_LISTED = 256  # values of one segment, not counting those that a float64 cannot hold


class Columns(NamedTuple):
    """A key and a code for each position. `reals` is None if no code refers to it."""

    keys: Words
    codes: NDArray[Any]
    reals: Reals | None
    place_bits: int

    def at(self, rows: Ints) -> "Columns":
        """Some of the positions."""
        reals = None if self.reals is None else self.reals.take(rows)
        return Columns(self.keys.take(rows, axis=0), self.codes.take(rows), reals, self.place_bits)

    def between(self, first: int, end: int) -> "Columns":
        """A view of some neighbouring positions."""
        reals = None if self.reals is None else self.reals[first:end]
        return Columns(self.keys[first:end], self.codes[first:end], reals, self.place_bits)


class Values(list[_Listed]):
    """Distinct values, in the order in which they were met. 1 and 1.0 are distinct."""

    def __init__(self) -> None:
        self._places: dict[tuple[type, _Listed], int] = {}

    def place(self, value: _Listed) -> int:
        """The index of a value, which is added if it is new."""
        place = self._places.setdefault((type(value), value), len(self))
        if place == len(self):
            self.append(value)
        return place

    def has_room(self, values: Sequence[Value]) -> bool:
        """Whether all these can be added within MOST_LISTED."""
        return len(self._places.keys() | {(type(value), value) for value in values}) <= MOST_LISTED


class Coding(NamedTuple):
    """What the codes of a segment mean."""

    values: Sequence[Listing]
    code_bytes: int

    @property
    def place_bits(self) -> int:
        return (len(self.values) - 1).bit_length()

    @property
    def has_reals(self) -> bool:
        return any(isinstance(value, type) for value in self.values)

    def score(self, code: int, real: float) -> Score:
        """The score of one position."""
        zigzag, place = divmod(code, 1 << self.place_bits)
        if place >= len(self.values):
            raise StorageError("A stored position has a value that its file does not list. Solve the game again.")
        value = self.values[place]
        return value(real) if isinstance(value, type) else value, zigzag >> 1 ^ -(zigzag & 1)

    def chunk(self, columns: Columns) -> Chunk:
        """The same positions with their scores."""
        if columns.reals is not None:
            scores = list(map(self.score, columns.codes.tolist(), columns.reals.tolist()))
            return Chunk(columns.keys, np.arange(len(scores)), scores)
        codes, distinct = numbered(columns.codes.astype(np.int64))
        return Chunk(columns.keys, codes, [self.score(code % (1 << 64), 0) for code in distinct.tolist()])


class Coder:
    """Gives codes to the scores of one segment. As it meets more values, later codes have more bits for the place."""

    def __init__(self) -> None:
        self._values, self._zigzag_bits = Values[Listing](), 0

    @property
    def coding(self) -> Coding:
        """The coding that holds every score so far."""
        return Coding(self._values, bytes_for(self._zigzag_bits + (len(self._values) - 1).bit_length()))

    def columns(self, chunk: Chunk) -> Columns:
        """The same positions with codes."""
        codes, reals = self.coded(chunk.scores)
        reals = None if reals is None else reals.take(chunk.codes)
        return Columns(chunk.keys, codes.take(chunk.codes), reals, self.coding.place_bits)

    def coded(self, scores: Sequence[Score]) -> tuple[NDArray[Any], Reals | None]:
        """The code of each score, and its real if any has one."""
        if isinstance(scores, RealScores):
            places, hastes = np.full(len(scores), self._values.place(float), np.uint64), scores.hastes
            reals: Reals | None = scores.values
        else:
            places, reals = self._placed([value for value, _ in scores])
            hastes = np.array([haste for _, haste in scores], np.int64)
        zigzags = (hastes << 1 ^ hastes >> 63).view(np.uint64)
        self._zigzag_bits = max(self._zigzag_bits, int(zigzags.max(initial=0)).bit_length())
        coding = self.coding
        if coding.code_bytes > 8:
            raise ValueError("a score does not fit in 64 bits")
        return (zigzags << coding.place_bits | places).astype(_code_type(coding)), reals

    def _placed(self, values: list[Value]) -> tuple[NDArray[np.uint64], Reals | None]:
        listings: Sequence[Any] = values
        reals = None
        if not self._values.has_room(values) and any(map(_is_exact_as_float, values)):
            listings = [type(value) if _is_exact_as_float(value) else value for value in values]
            reals = np.array([value if _is_exact_as_float(value) else 0 for value in values], np.float64)
        return np.array([self._values.place(listing) for listing in listings], np.uint64), reals


def joined(parts: Sequence[Columns], coding: Coding) -> Columns:
    """Several columns end to end, in a coding that holds them all."""
    bits, kind = coding.place_bits, _code_type(coding)

    def codes(part: Columns) -> NDArray[Any]:
        old, own = part.place_bits, part.codes.astype(kind, copy=False)
        return own if old == bits else own >> old << bits | own & (1 << old) - 1

    reals = None
    if coding.has_reals:
        reals = np.concatenate([np.zeros(len(part.keys)) if part.reals is None else part.reals for part in parts])
    return Columns(np.concatenate([part.keys for part in parts]), np.concatenate(list(map(codes, parts))), reals, bits)


def _code_type(coding: Coding) -> np.dtype[Any]:
    return np.min_scalar_type((1 << 8 * coding.code_bytes) - 1)


def _is_exact_as_float(value: Value) -> bool:
    return type(value) is float or (type(value) is int and abs(value) <= 1 << 53)
