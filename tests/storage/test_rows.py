"""Sorting the records of a solution file."""

import random

import numpy as np
import pytest

from fminimax.storage.rows import sorted_rows


@pytest.mark.parametrize("kinds", [1, 256, 301])
@pytest.mark.parametrize("bits", [9, 48, 56, 60, 64, 65, 150])
def test_sorting_keeps_each_code_with_its_key(bits, kinds):
    chooser, words, size = random.Random(bits), -(-bits // 64), -(-bits // 8)
    numbers = list({chooser.getrandbits(bits) & chooser.choice([-1, 7 << bits - 3 | 7]) for _ in range(400)})
    keys = np.frombuffer(b"".join(n.to_bytes(8 * words, "little") for n in numbers), np.uint64).reshape(-1, words)
    rows = sorted_rows(keys, np.array([number % kinds for number in numbers]), bits, kinds)
    found = [(int.from_bytes(row[:size].tobytes()), int.from_bytes(row[size:].tobytes())) for row in rows]
    assert found == [(number, number % kinds) for number in sorted(numbers)]
    with pytest.raises(ValueError, match="same key twice"):
        sorted_rows(keys[[0, 1, 0]], np.array([0, 0, kinds - 1]), bits, kinds)
