"""Put positions in the order of their keys, and compress them: in memory, or through a file if they are many."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import pairwise
from math import isqrt
from random import Random
from typing import IO, Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from fminimax.control import machine
from fminimax.packing.entries import Ints, Words
from fminimax.packing.packed_scores import Chunk
from fminimax.storage.blocks import MOST_RECORDS, Blocks, Run, compressed
from fminimax.storage.columns import Coder, Columns, joined
from fminimax.storage.rows import comparable

Item = TypeVar("Item")
Result = TypeVar("Result")

MOST_IN_A_BATCH = 1 << 21  # positions
BLOCK_RECORDS = 2048  # twice as many take a tenth less room, and half as long again to look up

_SORTED_BITS = 63  # NumPy sorts signed words faster than unsigned ones
_MOST_EXCESS = 12  # bits: each of their values costs a few calls of NumPy
_BYTES_PER_WORD, _BYTES_PER_POSITION = 32, 80  # what sorting a batch takes at worst
_LEAST_THREAD_BYTES, _MOST_THREADS = 64_000_000, 8
_SAMPLES_PER_BATCH = 128
_FAST_BATCH, _FAST_READ = 1 << 18, 1500  # positions: small batches suit the cache, but they make short reads


def run_of(chunk: Chunk, bits: int) -> Run:
    """The positions of one partition, whose keys have so many bits. They compress badly, so the blocks are large."""
    coder = Coder()
    columns = in_order(coder.columns(chunk))
    return Run(coder.coding, [compressed(columns, coder.coding, bits, MOST_RECORDS)])


def merged(
    chunks: Iterable[Chunk], count: int, bits: int, spill: IO[bytes], memory: int, poll: Callable[[], None]
) -> Run:
    """The `count` positions of some chunks, in about `memory` bytes. `spill` must stay open until the run is read.

    Each batch of positions is sorted and written to `spill`. A sample of all their keys then divides the keys into
    ranges of about one batch each. A range is gathered from every batch, and sorted again.
    """
    threads = max(1, min(machine.cores(), _MOST_THREADS, memory // _LEAST_THREAD_BYTES - 1))
    position_bytes = _BYTES_PER_WORD * max(1, -(-bits // 64)) + _BYTES_PER_POSITION
    fitting = max(1, memory // (position_bytes * (threads + (threads > 1))))
    size = min(fitting, MOST_IN_A_BATCH, max(_FAST_BATCH, isqrt(_FAST_READ * count)))
    coder, random, stride = Coder(), Random(0), max(1, size // _SAMPLES_PER_BATCH)
    batches, samples = list[_Spilled](), []
    for columns in _mapped(in_order, _batches(chunks, coder, size, poll), threads):
        batches.append(_Spilled.of(columns, spill))
        samples.append(columns.keys[random.randrange(stride) :: stride].copy())
        del columns  # before the next are made
    if (found := sum(batch.positions for batch in batches)) != count:
        raise ValueError(f"the chunks hold {found:,} positions, and not {count:,}")
    coding = coder.coding

    def ranges() -> Iterator[Columns]:
        step = size // stride
        splitters = np.sort(comparable(np.concatenate(samples)))[step::step]
        cuts = np.zeros((len(batches), len(splitters) + 2), np.int32)
        for batch, own in zip(batches, cuts, strict=True):
            poll()
            own[1:] = *comparable(batch.keys(spill)).searchsorted(splitters), batch.positions
        for part in range(len(splitters) + 1):
            poll()
            spans = zip(batches, cuts[:, part : part + 2].tolist(), strict=True)
            yield joined([batch.read(spill, first, end) for batch, (first, end) in spans if first < end], coding)

    def blocks(columns: Columns) -> Blocks:
        return compressed(in_order(columns), coding, bits, BLOCK_RECORDS)

    return Run(coding, _mapped(blocks, ranges(), threads) if batches else ())


def in_order(columns: Columns) -> Columns:
    """The same positions, sorted by key."""
    keys, codes, reals, place_bits = columns
    if len(keys) and keys.shape[1] == 1 and reals is None:
        least, code_bits = int(keys.min()), int(codes.max()).bit_length()
        excess = (int(keys.max()) - least).bit_length() + code_bits - _SORTED_BITS
        if excess <= min(_MOST_EXCESS, 32 - len(keys).bit_length()):
            above, codes = _sorted_together(keys[:, 0] - np.uint64(least), codes, code_bits, excess)
            above += least
            return Columns(above[:, None], codes, None, place_bits)
    return columns.at(_order(keys))


def _sorted_together(keys: NDArray[Any], codes: NDArray[Any], code_bits: int, excess: int) -> tuple[Words, Any]:
    """Sort words that each hold a key and its code. That is several times faster than finding an order to apply.

    If keys have `excess` bits too many for that, they are first grouped by those bits. It overwrites `keys`.
    """
    low_bits, row_bits = _SORTED_BITS - code_bits, len(keys).bit_length()
    starts = [0, len(keys)]
    if excess > 0:
        order = _paired((keys >> low_bits).astype(np.uint32), np.arange(len(keys), dtype=np.uint32), row_bits)
        order.sort()
        starts[:-1] = order.searchsorted(np.arange(1 << excess, dtype=np.uint32) << row_bits).tolist()
        order &= (1 << row_bits) - 1
        keys &= (1 << low_bits) - 1
        both = _paired(keys, codes, code_bits).take(order)
    else:
        both = _paired(keys, codes, code_bits)
    codes = np.empty_like(codes)
    for high, (first, end) in enumerate(pairwise(starts)):
        if first < end:
            group = both[first:end]
            group.view(np.int64).sort()
            codes[first:end] = group & (1 << code_bits) - 1
            group >>= code_bits
            group |= high << low_bits
    return both, codes


def _order(keys: Words) -> Ints:
    """Sort by the highest digit, which tells most keys apart. A digit fits in a word with the number of its row."""
    row_bits = len(keys).bit_length()
    digit_bits = _SORTED_BITS - row_bits
    differing = np.array([np.bitwise_or.reduce(word ^ word[:1]) for word in keys.T])
    bits = int.from_bytes(differing.tobytes(), "little").bit_length()
    order, digits = _by_digit(keys, max(0, bits - digit_bits), row_bits)
    is_tied = np.zeros(len(keys), bool)
    is_tied[1:] = digits[1:] == digits[:-1]
    is_tied[:-1] |= is_tied[1:]
    del digits
    tied = order[is_tied]
    for low in range(0, bits if len(tied) else 0, digit_bits):  # a radix sort, low digit first
        tied = tied.take(_by_digit(keys.take(tied, axis=0), low, row_bits)[0])
    order[is_tied] = tied
    return order


def _by_digit(keys: Words, low: int, row_bits: int) -> tuple[Ints, Words]:
    """The stable order of the digits that start at bit `low`, and those digits in order."""
    word, shift = divmod(low, 64)
    digits = keys[:, word] >> shift
    if shift and word + 1 < keys.shape[1]:
        digits |= keys[:, word + 1] << 64 - shift
    digits &= (1 << _SORTED_BITS - row_bits) - 1
    both = _paired(digits, np.arange(len(keys), dtype=np.uint32), row_bits)
    both.view(np.int64).sort()
    order = both.view(np.int64) & (1 << row_bits) - 1
    both >>= row_bits
    return order, both


def _paired(high: NDArray[Any], low: NDArray[Any], low_bits: int) -> NDArray[Any]:
    """Each pair as one number. It overwrites `high`."""
    high <<= low_bits
    high |= low
    return high


def _batches(chunks: Iterable[Chunk], coder: Coder, size: int, poll: Callable[[], None]) -> Iterator[Columns]:
    """The positions of the chunks, `size` at a time."""
    parts, room = list[Columns](), size

    def taken() -> Columns:
        batch = joined(parts, coder.coding)
        parts.clear()
        return batch

    for chunk in chunks:
        columns, first = coder.columns(chunk), 0
        while first < len(columns.keys):
            poll()
            parts.append(columns.between(first, first + room))
            first, room = first + room, room - len(parts[-1].keys)
            if not room:
                yield taken()
                room = size
    if parts:
        yield taken()


class _Spilled(NamedTuple):
    """A batch in a file: where each of its columns starts, and an empty array of that column's kind."""

    places: list[tuple[int, NDArray[Any]]]
    positions: int
    place_bits: int

    @classmethod
    def of(cls, columns: Columns, file: IO[bytes]) -> "_Spilled":
        places = []
        for column in columns[:3]:
            if column is not None:
                places.append((file.tell(), column[:0].copy()))
                file.write(column.data)
        return cls(places, len(columns.keys), columns.place_bits)

    def keys(self, file: IO[bytes]) -> Words:
        return _read(file, *self.places[0], 0, self.positions)

    def read(self, file: IO[bytes], first: int, end: int) -> Columns:
        keys, codes, *reals = (_read(file, *place, first, end) for place in self.places)
        return Columns(keys, codes, reals[0] if reals else None, self.place_bits)


def _read(file: IO[bytes], start: int, like: NDArray[Any], first: int, end: int) -> NDArray[Any]:
    rows = np.empty((end - first, *like.shape[1:]), like.dtype)
    file.seek(start + first * rows.strides[0])
    if file.readinto(rows) != rows.nbytes:  # type: ignore[attr-defined]
        raise OSError("a temporary file was cut short")
    return rows


def _mapped(function: Callable[[Item], Result], items: Iterable[Item], threads: int) -> Iterator[Result]:
    """`map` on threads. Unlike an executor's, it takes an item only when a thread is free for it."""
    if threads == 1:
        yield from map(function, items)
        return
    with ThreadPoolExecutor(threads) as pool:
        running: deque[Future[Result]] = deque()
        for item in items:
            running.append(pool.submit(function, item))
            del item
            if len(running) > threads:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
