"""Zobrist hashing: a persistent board whose hash is kept up to date move by move."""

import operator
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache, reduce
from hashlib import blake2b
from numbers import Integral
from typing import Generic, Self, TypeVar

from pyrsistent import pvector
from pyrsistent.typing import PVector

from fminimax.errors import InputError

Piece = TypeVar("Piece", bound=int | str)

_assign = object.__setattr__


@dataclass(frozen=True, slots=True, init=False, eq=False, repr=False)
class ZobristBoard(Generic[Piece]):
    """An immutable row of cells, each an int or a string, that hashes in constant time.

    cells: the pieces, as a pvector. Boards compare their cells, so a collision of hashes cannot change an answer.
    seed:  chooses a random key for each cell and piece, the same in any process. The hash is the XOR of those keys.

    >>> empty = ZobristBoard("." * 361)
    >>> board = empty.set(60, "x").set(300, "o")
    >>> board[60], empty[60], board.count(".")
    ('x', '.', 359)
    >>> hash(board) == hash(empty.set(300, "o").set(60, "x")) == hash(ZobristBoard(board))
    True
    """

    cells: PVector[Piece]
    seed: int
    _code: int = field(init=False)

    def __init__(self, cells: Iterable[Piece], *, seed: int = 0) -> None:
        if not isinstance(seed, int):
            raise InputError(f"`seed` must be an int, not {seed!r}.")
        row = pvector(cells)
        _assign(self, "cells", row)
        _assign(self, "seed", seed)
        _assign(self, "_code", reduce(operator.xor, (_key(seed, *placed) for placed in enumerate(row)), 0))

    def set(self, index: int, piece: Piece) -> Self:
        """A new board with one cell changed. An index off the board raises IndexError."""
        cells, seed = self.cells, self.seed
        old = cells[index]
        index %= len(cells)
        board = object.__new__(type(self))
        _assign(board, "cells", cells.set(index, piece))
        _assign(board, "seed", seed)
        _assign(board, "_code", self._code ^ _key(seed, index, old) ^ _key(seed, index, piece))
        return board

    def count(self, piece: Piece) -> int:
        """How many cells hold `piece`."""
        return self.cells.count(piece)

    def __getitem__(self, index: int) -> Piece:
        return self.cells[index]

    def __iter__(self) -> Iterator[Piece]:
        return iter(self.cells)

    def __len__(self) -> int:
        return len(self.cells)

    def __hash__(self) -> int:
        return self._code

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, ZobristBoard):
            return NotImplemented
        return self._code == other._code and self.seed == other.seed and self.cells.tolist() == other.cells.tolist()

    def __repr__(self) -> str:
        return f"ZobristBoard({self.cells.tolist()!r}{f', seed={self.seed}' if self.seed else ''})"


@lru_cache(maxsize=1 << 18, typed=True)
def _key(seed: int, index: int, piece: object) -> int:
    """60 random bits, which Python takes as a hash without reducing them."""
    if not isinstance(piece, str | Integral):
        raise InputError(f"A cell of a ZobristBoard holds an int or a string, not {piece!r}.")
    name = f"'{piece[:]}" if isinstance(piece, str) else hex(int(piece))
    digest = blake2b(f"{seed:x} {index:x} {name}".encode(errors="surrogatepass"), digest_size=8).digest()
    return int.from_bytes(digest) >> 4
