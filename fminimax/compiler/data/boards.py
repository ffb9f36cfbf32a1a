"""What rules do to a board whose length is known, done on the word that holds it where that is cheaper."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from fminimax.compiler.ir.alphabets import Alphabet, Origin, is_atom
from fminimax.compiler.ir.context import Context
from fminimax.compiler.ir.flow import select
from fminimax.compiler.ir.slots import cell_from, cells_from
from fminimax.compiler.ir.values import Known, Num, Row, Value, is_sequence, kind_in, variants_in
from fminimax.compiler.ir.words import (
    cells_of,
    combined,
    common_alphabet,
    field,
    form_of,
    is_scalar,
    origin_of,
    packed,
    refilled,
    rounded,
    tabulated,
)

_MOST_MAPPED = 16  # the atoms of a cell on each of which Python is asked for an answer


def indexer(cx: Context, board: Row) -> Callable[[str], Value] | None:
    """A function from an index that is in range to the cell or row there, or None if the board is not in a word."""
    cells = cells_of(board)
    if not cells or not (alphabet := common_alphabet(cells)):
        return None
    size, count = rounded(len(cells) * alphabet.bits), len(cells) // len(board.items)
    word = packed(cx, cells, alphabet, size)

    def item_at(at: str) -> Value:
        rest = cx.let(f"lshr i{size} {word}, {_bit(cx, at, count * alphabet.bits, size)}")
        found = cells_from(cx, rest, size, alphabet, count)
        return next(found) if board.items[0] is cells[0] else refilled(board.items[0], found)

    return item_at


def spliced(
    cx: Context, board: Row, at: str, removed: int, new: Sequence[Value], rest: Row, most_selected: int = 64
) -> Row | None:
    """`board[:at] + new + rest[at + removed:]`, for two boards of one length and an index that leaves room.

    It is None if that would take memory. A computed int is guessed to be one that the other cells could hold.
    """
    count, given = len(board.items) - removed + len(new), (*board.items, *rest.items, *new)
    cells = cells_of(Row(board.kind, given))
    if not cells or not (alphabet := common_alphabet(cells, cx.may_guess)):
        return _selected(cx, board, at, removed, new, rest) if count <= most_selected else None
    per_item = len(cells) // len(given)
    stride, border = per_item * alphabet.bits, per_item * len(board.items)
    size = rounded(max(count, len(board.items)) * stride + (not 1 == removed == len(new)))
    head, tail, middle = (
        packed(cx, part, alphabet, size) for part in (cells[:border], cells[border : 2 * border], cells[2 * border :])
    )

    def op(name: str, left: object, right: object) -> str:
        return cx.let(f"{name} i{size} {left}, {right}")

    shift = _bit(cx, at, stride, size)
    if removed == len(new) and rest is board:
        kept = [op("and", head, op("xor", op("shl", (1 << removed * stride) - 1, shift), -1))]
    else:
        tail = op("shl", op("lshr", op("lshr", tail, shift), removed * stride), len(new) * stride)
        kept = [op("and", head, op("sub", op("shl", 1, shift), 1)), op("shl", tail, shift)]
    word = combined(cx, size, [*kept, op("shl", middle, shift)])
    return refilled(Row(board.kind, given[:1] * count), cells_from(cx, word, size, alphabet, count * per_item))


def in_order(cx: Context, left: Value, right: Value) -> tuple[str, str, int] | None:
    """Two unsigned ints that are in the same order as two boards, and their size in bits."""
    one, other = cells_of(left), cells_of(right)
    form = one and other and form_of(left)
    if not (one and other and form) or form != form_of(right) or not all(is_sequence(kind) for kind, _ in form):
        return None
    alphabet = common_alphabet([*one, *other])
    if not alphabet or not (ordered := alphabet.ordered):
        return None
    size = rounded(len(one) * ordered.bits)
    return packed(cx, one[::-1], ordered, size), packed(cx, other[::-1], ordered, size), size


def counted(cx: Context, board: Value, is_wanted: Callable[[Value], Value]) -> Value | None:
    """How many cells pass a test that no two different atoms pass, or None if they do not lie side by side."""
    cells = board.items if isinstance(board, Row) and is_sequence(kind_in(board)) else ()
    alphabet = common_alphabet(cells)
    places = {
        (origin.word, origin.shift - at * origin.alphabet.bits) if (origin := origin_of(cell)) else at
        for at, cell in enumerate(cells)
    }
    if not alphabet or len(places) > 1 or len(alphabet.atoms) > _MOST_MAPPED or alphabet.has_twins:
        return None
    code: Value = Known(-1)
    for number, atom in alphabet.atoms.items():
        code = select(cx, is_wanted(Known(atom)), Known(number), code)
    size, ones = rounded(len(cells) * alphabet.bits), sum(1 << at * alphabet.bits for at in range(len(cells)))
    wanted = cx.let(f"mul i{size} {cx.resize(cx.integer(code), cx.width, size)}, {ones}")
    different = cx.let(f"xor i{size} {packed(cx, cells, alphabet, size)}, {wanted}")
    anywhere = combined(cx, size, [cx.let(f"lshr i{size} {different}, {bit}") for bit in range(alphabet.bits)])
    same = cx.let(f"and i{size} {cx.let(f'xor i{size} {anywhere}, -1')}, {ones}")
    count = Num(int, cx.resize(cx.call(f"i{size}", f"llvm.ctpop.i{size}", f"i{size} {same}"), size, cx.width))
    return select(cx, Num(bool, cx.op("icmp sge", cx.integer(code), 0)), count, Known(0))


def looked_up(cx: Context, key: Value, look_up: Callable[[Any], Any]) -> Value | None:
    """What a constant table has for one cell, as the same bits under another alphabet. None unless that is an atom."""
    old, new = origin_of(key), _mapped_origin(key, look_up)
    if not old or not new:
        return None
    if len(new.alphabet.atoms) < len(old.alphabet.atoms):
        is_there = {code: int(code in new.alphabet.atoms) for code in old.alphabet.atoms}
        cx.require(cx.op("icmp ne", tabulated(cx, field(cx, *old[:3], old.alphabet.bits), is_there), 0))
    return cell_from(cx, new)


def traced(result: Value, cell: Value, function: Callable[[Any], Any]) -> Value:
    """The int `result`, which is `function(cell)`, with its origin noted."""
    return replace(result, origin=_mapped_origin(cell, function)) if isinstance(result, Num) else result


def decoded(cx: Context, cells: Sequence[Value], alphabet: Alphabet) -> list[Value]:
    """The same cells, read back from a word. Each is guessed to be in the alphabet."""
    size = rounded(len(cells) * alphabet.bits)
    return list(cells_from(cx, packed(cx, cells, alphabet, size), size, alphabet, len(cells)))


def _mapped_origin(cell: Value, function: Callable[[Any], Any]) -> Origin | None:
    origin = origin_of(cell)
    if not origin or len(origin.alphabet.atoms) > _MOST_MAPPED:
        return None
    atoms = {}
    for code, atom in origin.alphabet.atoms.items():
        with suppress(LookupError, TypeError):
            atoms[code] = function(atom)
    is_small = all(is_atom(atom) and (type(atom) is not int or atom.bit_length() < 32) for atom in atoms.values())
    return origin._replace(alphabet=Alphabet.of(origin.alphabet.bits, atoms)) if atoms and is_small else None


def _selected(cx: Context, board: Row, at: str, removed: int, new: Sequence[Value], rest: Row) -> Row | None:
    """`spliced` for cells in registers: each cell of the result is chosen from among a few."""
    cells = [each for item in (*board.items, *new, *rest.items) for each in variants_in(item)]
    if not all(map(is_scalar, cells)):
        return None
    last = len(board.items) - removed  # the greatest `at`

    def item(index: int) -> Value:
        ways = [("sle", index - len(new), rest.items[index + removed - len(new)])] if index >= len(new) else []
        ways += [("sgt", index, board.items[index])] if index < last else []
        ways += [("eq", index - offset, cell) for offset, cell in enumerate(new) if 0 <= index - offset <= last]
        chosen = ways[0][2]
        for relation, bound, cell in ways[1:]:
            if cell is not chosen:
                chosen = select(cx, Num(bool, cx.op(f"icmp {relation}", at, bound)), cell, chosen)
        return chosen

    return Row(board.kind, tuple(map(item, range(last + len(new)))))


def _bit(cx: Context, index: str, stride: int, size: int) -> str:
    return cx.resize(cx.op("mul", index, stride), cx.width, size, "zext")
