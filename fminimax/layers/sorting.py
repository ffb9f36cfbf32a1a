"""Put a partition in the order of the stored format. Sorting words is several times faster than finding an order."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fminimax.packing.entries import Ints, Words

_NARROW_RANGE = 1 << 16


def coded(scores: Ints) -> tuple[NDArray[Any], Ints]:
    """Each score's index among the distinct ones, in the least type that holds their number, and those."""
    least, most = int(scores.min(initial=0)), int(scores.max(initial=0))
    if most - least > _NARROW_RANGE:
        distinct = np.unique(scores)
        return np.searchsorted(distinct, scores).astype(np.min_scalar_type(len(distinct))), distinct
    above = scores - least
    present = np.bincount(above) > 0
    distinct = np.flatnonzero(present) + least
    return (np.cumsum(present) - 1).astype(np.min_scalar_type(len(distinct))).take(above), distinct


def in_order(keys: Words, codes: NDArray[Any], bits: int, kinds: int) -> tuple[Words, NDArray[Any]]:
    """Distinct keys of `bits` bits, rising, with their codes, which are below `kinds`. It may overwrite `keys`."""
    code_bits = max(0, kinds - 1).bit_length()
    if bits + code_bits > 64:
        order = _order(keys, bits)
        return keys.take(order, axis=0), codes.take(order)
    joined = keys[:, 0]
    joined <<= np.uint64(code_bits)
    joined |= codes
    joined.sort()
    codes = joined.astype(codes.dtype) & codes.dtype.type((1 << code_bits) - 1)
    joined >>= np.uint64(code_bits)
    return keys, codes


def _order(keys: Words, bits: int) -> Ints:
    """A radix sort, low digit first. A digit is as many bits as fit in a word above a row's number."""
    row_bits = len(keys).bit_length()
    rows = np.arange(len(keys), dtype=np.uint64)
    order = None
    for low in range(0, bits, 64 - row_bits):
        word, shift = divmod(low, 64)
        digits = keys[:, word] >> np.uint64(shift)
        if shift and word + 1 < keys.shape[1]:
            digits |= keys[:, word + 1] << np.uint64(64 - shift)
        joined = (digits if order is None else digits.take(order)) << np.uint64(row_bits) | rows
        joined.sort()
        joined &= np.uint64((1 << row_bits) - 1)
        order = joined.view(np.int64) if order is None else order.take(joined.view(np.int64))
    return rows.view(np.int64) if order is None else order
