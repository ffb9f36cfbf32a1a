"""What a cell of a board can hold, and where in a word it was read from."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from fminimax.core.provenance import is_custom
from fminimax.packing.kinds import is_symbol
from fminimax.packing.layouts import Cases, Layout, Misfit, Number, Symbol

MOST_CELL_BITS = 6


@dataclass(frozen=True)
class Alphabet:
    """The atom that each code of `bits` bits stands for. A code that never occurs is left out."""

    bits: int
    typed: tuple[tuple[int, type, Any], ...]
    atoms: dict[int, Any] = field(compare=False)

    @staticmethod
    def of(bits: int, atoms: dict[int, Any]) -> Alphabet:
        return Alphabet(bits, tuple((code, type(atom), atom) for code, atom in atoms.items()), atoms)

    @staticmethod
    def listing(atoms: Iterable[Any]) -> Alphabet:
        """The alphabet that numbers these atoms in turn, each once."""
        distinct = [atom for _, atom in dict.fromkeys((type(atom), atom) for atom in atoms)]
        return Alphabet.of(max(1, (len(distinct) - 1).bit_length()), dict(enumerate(distinct)))

    @cached_property
    def codes(self) -> dict[tuple[type, Any], int]:
        """The code of each atom, under its type and itself, since 1 and True must not be taken for each other."""
        return {(cls, atom): code for code, cls, atom in self.typed}

    def translation(self, other: Alphabet) -> dict[int, int]:
        """For each code whose atom is in the other alphabet, its code there."""
        return {code: other.codes[cls, atom] for code, cls, atom in self.typed if (cls, atom) in other.codes}

    @cached_property
    def has_twins(self) -> bool:
        """Whether == could do anything but compare the codes."""
        return len(set(self.atoms.values())) < len(self.atoms) or any(is_custom(cls, "__eq__") for cls, _ in self.codes)

    @cached_property
    def ordered(self) -> Alphabet | None:
        """An alphabet of the same atoms whose codes are in the order of `<`, if they are all ints or all strings."""
        if {cls for cls, _ in self.codes} not in ({int}, {str}, {bool}):
            return None
        atoms = sorted(self.atoms.values())
        return self if atoms == list(self.atoms.values()) else Alphabet.listing(atoms)

    @cached_property
    def offset(self) -> int | None:
        """If every code stands for an int, and for that much more than the code: how much."""
        gaps = {atom - code if cls is int else None for code, cls, atom in self.typed}
        return gaps.pop() if len(gaps) == 1 and len(self.typed) == 1 << self.bits else None


class Origin(NamedTuple):
    """A cell is the atom whose code lies at `shift` in `word`, which is an LLVM int of `size` bits."""

    word: str
    size: int
    shift: int
    alphabet: Alphabet


def is_atom(value: object) -> bool:
    """Whether a constant can be in an alphabet."""
    return type(value) is int or (is_symbol(value) and type(value) is not float)


@lru_cache(maxsize=256)
def alphabet_of(layout: Layout) -> Alphabet | None:
    """The alphabet of a layout that holds a few atoms and nothing else."""
    variants = layout.variants if isinstance(layout, Cases) else [layout]
    if not 0 < layout.bits <= MOST_CELL_BITS or not all(isinstance(each, Number | Symbol) for each in variants):
        return None
    atoms = {}
    for code in range(1 << layout.bits):
        with suppress(IndexError, Misfit):
            if layout.pack(atom := layout.unpack(code)) == code:
                atoms[code] = atom
    return Alphabet.of(layout.bits, atoms) if all(map(is_atom, atoms.values())) else None
