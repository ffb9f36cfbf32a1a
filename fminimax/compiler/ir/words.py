"""Small boards in one word.

A cell that is read from a word remembers its `Origin`, wherever it is then put: in a slice, a reversed row, a mirror
image. To pack such cells again, whole runs of them are moved with one shift, and any other rearrangement or change of
alphabet is looked up in tables, eight bits at a time. The single cells are then unused, and LLVM drops them.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import reduce
from typing import NamedTuple

from toolz import groupby

from fminimax.compiler.ir.alphabets import MOST_CELL_BITS, Alphabet, Origin, is_atom
from fminimax.compiler.ir.context import Cause, Context
from fminimax.compiler.ir.values import Either, Known, Num, Row, Value, opened, variants_in
from fminimax.packing.kinds import Kind

MOST_FIELD_BITS = 16
_FEWEST_ORIGINS = 3
_CHUNK_BITS = 8
_ENTRY_BITS = 62  # an entry of a table is a word, and a negative one marks a cell that has no code


class Transfer(NamedTuple):
    """A cell on its way to `shift` in a new word. `codes` has its new code for each old one that it may take there."""

    origin: Origin
    shift: int
    codes: Mapping[int, int]

    @property
    def is_copy(self) -> bool:
        return all(self.codes.get(code) == code for code in self.origin.alphabet.atoms)


def rounded(bits: int) -> int:
    """The size of the LLVM int that holds so many bits."""
    return max(1, -(-bits // 64)) * 64


def origin_of(value: Value) -> Origin | None:
    return value.origin if isinstance(value, Num | Either) else None


def cells_of(board: Value) -> list[Value] | None:
    """The cells of a row, or of rows that are all of one kind and length, in reading order."""
    level = [opened(board)]
    while len({(each.kind, len(each.items)) if isinstance(each, Row) else None for each in level}) == 1:
        if not isinstance(level[0], Row):
            return level
        level = [item if _is_leaf(item) else opened(item) for each in level for item in _items(each)]
    return None


def form_of(board: Value) -> list[tuple[Kind, int]]:
    """The kind and length of a board, then those of its rows, and so on."""
    rows = opened(board)
    assert isinstance(rows, Row)
    return [(rows.kind, len(rows.items)), *([] if _is_leaf(rows.items[0]) else form_of(rows.items[0]))]


def is_scalar(value: Value) -> bool:
    """Whether a value is a number or an atom."""
    return isinstance(value, Num) or (isinstance(value, Known) and is_atom(value.value))


def refilled(board: Value, cells: Iterator[Value]) -> Row:
    """A board of the same form with other cells."""
    rows = opened(board)
    assert isinstance(rows, Row)
    return Row(rows.kind, tuple(next(cells) if _is_leaf(item) else refilled(item, cells) for item in rows.items))


def common_alphabet(cells: Sequence[Value], guessing: bool = False) -> Alphabet | None:
    """An alphabet for these cells, if most come from words and so are cheap to pack.

    With `guessing`, a computed int is expected to be one of the ints that the other cells can hold.
    """
    origins = [origin for cell in cells if (origin := origin_of(cell))]
    others = [each for cell in cells if not origin_of(cell) for each in variants_in(cell)]
    computed = sum(not isinstance(cell, Known) for cell in cells) - len(origins)
    if len(origins) < max(_FEWEST_ORIGINS, computed) or any(each.alphabet != origins[0].alphabet for each in origins):
        return None
    alphabet = origins[0].alphabet
    may_guess = guessing and any(cls is int for cls, _ in alphabet.codes)
    atoms = list(alphabet.atoms.values())
    for other in others:
        if isinstance(other, Known) and is_atom(other.value):
            atoms.append(other.value)
        elif isinstance(other, Num) and other.type is bool:
            atoms += [False, True]
        elif not (isinstance(other, Num) and other.type is int and may_guess):
            return None
    wider = Alphabet.listing(atoms)
    if not len(wider.atoms) == len(alphabet.atoms) == len(alphabet.codes):
        alphabet = wider
    return alphabet if alphabet.bits <= MOST_CELL_BITS else None


def could_hold(alphabet: Alphabet, cell: Value) -> bool:
    """Whether each constant that a cell may be is in the alphabet, and each computed number is of a type that is."""
    return all(
        is_scalar(each) and (type(each.value), each.value) in alphabet.codes
        if isinstance(each, Known)
        else isinstance(each, Num) and any(cls is each.type for cls, _ in alphabet.codes)
        for each in variants_in(cell)
    )


def packed(cx: Context, cells: Sequence[Value], alphabet: Alphabet, size: int, cause: Cause = Cause.GUESS) -> str:
    """The codes of the cells in an int of `size` bits, the first lowest. A cell that has none traps."""
    transfers, parts, constant = [], [], 0
    for at, cell in enumerate(cells):
        shift = at * alphabet.bits
        if origin := origin_of(cell):
            transfers.append(Transfer(origin, shift, origin.alphabet.translation(alphabet)))
        elif isinstance(cell, Known):
            constant |= alphabet.codes[type(cell.value), cell.value] << shift
        else:
            code, fits = _code(cx, cell, alphabet)
            cx.require(fits, cause)
            parts.append(cx.let(f"shl i{size} {cx.resize(code, cx.width, size, 'zext')}, {shift}"))
    return combined(cx, size, [str(constant), gathered(cx, transfers, size, cause), *parts])


def gathered(cx: Context, transfers: Sequence[Transfer], size: int, cause: Cause) -> str:
    """An int of `size` bits that holds the cells in their new places. One that has no new code traps."""
    ends = [each.shift + max(each.codes.values(), default=0).bit_length() for each in transfers]
    reach = size if max(ends, default=0) <= _ENTRY_BITS else _ENTRY_BITS - MOST_FIELD_BITS
    parts = []
    for (_, piece), group in groupby(lambda each: (each.origin.word, each.shift // reach), transfers).items():
        chunks, runs = _chunks(group), _runs(group)
        if runs and len(runs) <= len(chunks) + 1:
            parts += [_shifted(cx, run, size) for run in runs]
            continue
        word = combined(cx, cx.width, [_looked_up(cx, chunk, piece * reach) for chunk in chunks])
        if any(len(each.codes) < len(each.origin.alphabet.atoms) for each in group):
            cx.require(cx.op("icmp sge", word, 0), cause)
        parts.append(cx.let(f"shl i{size} {cx.resize(word, cx.width, size, 'zext')}, {piece * reach}"))
    return combined(cx, size, parts)


def combined(cx: Context, size: int, parts: Sequence[str]) -> str:
    """The `or` of ints of `size` bits."""
    return reduce(
        lambda one, other: cx.let(f"or i{size} {one}, {other}"), [each for each in parts if each != "0"] or ["0"]
    )


def field(cx: Context, word: str, size: int, shift: object, bits: int) -> str:
    """So many bits of an int of `size` bits, as a word."""
    return cx.op("and", cx.resize(cx.let(f"lshr i{size} {word}, {shift}"), size, cx.width, "zext"), (1 << bits) - 1)


def tabulated(cx: Context, code: str, numbers: Mapping[int, int]) -> str:
    """`numbers[code]`, for a code that is sure to be there: by arithmetic if it can be, and otherwise from a table."""
    (first, start), *others = numbers.items()
    slope = (others[0][1] - start) // (others[0][0] - first) if others else 0
    if all(number == start + slope * (at - first) for at, number in others):
        return cx.op("add", code if slope == 1 else cx.op("mul", code, slope), start - slope * first)
    if len(set(numbers.values())) == 2:
        rare, usual = sorted(groupby(numbers.get, numbers).values(), key=len)
        if len(rare) == 1:
            choices = f"{cx.word} {numbers[rare[0]]}, {cx.word} {numbers[usual[0]]}"
            return cx.let(f"select i1 {cx.op('icmp eq', code, rare[0])}, {choices}")
    bits = max(numbers.values()).bit_length()
    if min(numbers.values()) >= 0 and bits * (max(numbers) + 1) < 64:
        constant = sum(number << bits * at for at, number in numbers.items())
        return field(cx, str(constant), cx.width, cx.op("mul", code, bits), bits)
    return cx.constant_at(tuple(numbers.get(at, 0) for at in range(max(numbers) + 1)), code)


def _is_leaf(value: Value) -> bool:
    return is_scalar(value) or not isinstance(opened(value), Row)


def _items(row: Value) -> tuple[Value, ...]:
    return row.items if isinstance(row, Row) else ()


def _code(cx: Context, cell: Value, alphabet: Alphabet) -> tuple[str, str]:
    """The code of a computed cell, and whether it has one, without a branch."""
    if isinstance(cell, Num) and cell.type is int and alphabet.offset is not None:
        code = cx.op("sub", cell.code, cx.integer(Known(alphabet.offset)))
        return code, cx.op("icmp ult", code, 1 << alphabet.bits)
    code = "-1"
    for tag, variant in cell.variants.items() if isinstance(cell, Either) else [(None, cell)]:
        own = str(alphabet.codes[type(variant.value), variant.value]) if isinstance(variant, Known) else "-1"
        for number, cls, atom in alphabet.typed:
            if isinstance(variant, Num) and cls is variant.type:
                is_atom = cx.op("icmp eq", cx.integer(variant), cx.integer(Known(atom)))
                own = cx.let(f"select i1 {is_atom}, {cx.word} {number}, {cx.word} {own}")
        if isinstance(cell, Either) and code != "-1":
            own = cx.let(f"select i1 {cx.op('icmp eq', cell.tag, tag)}, {cx.word} {own}, {cx.word} {code}")
        code = own if own != "-1" else cx.op("add", own, 0)
    return code, cx.op("icmp sge", code, 0)


def _runs(transfers: Sequence[Transfer]) -> list[list[Transfer]]:
    """The cells that move by the same distance, unless some of them change their codes."""
    if not all(each.is_copy for each in transfers):
        return []
    return list(groupby(lambda each: each.shift - each.origin.shift, transfers).values())


def _chunks(transfers: Sequence[Transfer]) -> list[list[Transfer]]:
    """The cells in groups that each come from a few neighbouring bits."""
    chunks: list[list[Transfer]] = []
    for each in sorted(transfers, key=lambda each: each.origin.shift):
        if not chunks or each.origin.shift + each.origin.alphabet.bits - chunks[-1][0].origin.shift > _CHUNK_BITS:
            chunks.append([])
        chunks[-1].append(each)
    return chunks


def _shifted(cx: Context, run: Sequence[Transfer], size: int) -> str:
    origin, distance = run[0].origin, run[0].shift - run[0].origin.shift
    both, mask = max(size, origin.size), 0
    for each in run:
        mask |= (1 << each.origin.alphabet.bits) - 1 << each.shift
    word = cx.resize(origin.word, origin.size, both, "zext")
    word = cx.let(f"{'shl' if distance > 0 else 'lshr'} i{both} {word}, {abs(distance)}")
    return cx.let(f"and i{size} {cx.resize(word, both, size)}, {mask & (1 << size) - 1}")


def _looked_up(cx: Context, chunk: Sequence[Transfer], base: int) -> str:
    """The new codes of some neighbouring cells, in their places counted from the bit `base`."""
    word, size, low, _ = chunk[0].origin
    bits = max(each.origin.shift + each.origin.alphabet.bits for each in chunk) - low
    entries = dict.fromkeys(range(1 << bits), 0)
    for each in chunk:
        shift, alphabet = each.origin.shift - low, each.origin.alphabet
        new = {code: each.codes[code] << each.shift - base if code in each.codes else -1 for code in alphabet.atoms}
        mask = (1 << alphabet.bits) - 1
        entries = {at: entry | new[at >> shift & mask] for at, entry in entries.items() if at >> shift & mask in new}
    return tabulated(cx, field(cx, word, size, low, bits), entries)
