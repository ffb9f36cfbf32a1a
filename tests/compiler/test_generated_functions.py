"""Generated functions, compiled and run beside Python.

For a long run, give its length:

    FMINIMAX_TEST_SECONDS=600 pytest tests/compiler/test_generated_functions.py -k long -s
"""

import os
import time
from collections import Counter
from itertools import count, takewhile

import pytest
from support.compiled_functions import function_of, verdict
from support.generated_functions import function_body, style_of
from support.marks import one_quick_in
from toolz import interleave

from fminimax.compiler.ir.context import Refusal

# The seeds not in NOT_EXACT compile, and trap only where Python raises. Changing the grammar changes the functions.
SEEDS = range(-12, 45)
NOT_EXACT = dict.fromkeys((-9, -7, 4, 10, 13, 16, 19, 28, 34, 43), "refused")
LONG_SECONDS = float(os.environ.get("FMINIMAX_TEST_SECONDS", 0))


def verdict_for(seed, folder):
    return verdict(function_of(function_body(seed), folder), count=60)


@pytest.mark.parametrize("seed", one_quick_in(30, SEEDS))
def test_same_result_as_python_and_same_verdict_as_before(seed, tmp_path):
    print(function_body(seed))
    assert verdict_for(seed, tmp_path) == NOT_EXACT.get(seed, "exact")


if LONG_SECONDS:

    def test_long_run(tmp_path):
        """Goes on past a failure, and ends with the counts. `function_body(seed)` gives a seed's text."""
        end, counts, failures = time.monotonic() + LONG_SECONDS, Counter(), []
        for seed in takewhile(
            lambda _: time.monotonic() < end, interleave([count(SEEDS.stop), count(SEEDS.start - 1, -1)])
        ):
            try:
                counts[style_of(seed).name, verdict_for(seed, tmp_path)] += 1
            except (AssertionError, Refusal) as error:
                failures.append(seed)
                print(f"seed {seed}: {error}", flush=True)
        print(sorted(counts.items()))
        assert not failures
