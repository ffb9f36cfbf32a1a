"""Carry keys over from an earlier layout to a program's present one."""

import numpy as np

from fminimax.compiler.abi import CHILDREN, EXTRA
from fminimax.native.program import Program
from fminimax.packing.entries import Entries, Words
from fminimax.packing.layouts import Layout

_MOST_IN_PYTHON = 1 << 13  # for so few keys, compiling would take longer


def recoded(program: Program, source: Layout, keys: Words) -> Words:
    """The same positions as entries without payloads. Raises Widened if one of them has no key in the new layout.

    That can happen, since a number's bits hold more than the range that they were chosen for.
    """
    entries = program.entries
    new = np.zeros((len(keys), entries.words), np.uint64)
    if source == entries.layout:
        new[:, : entries.key_words] = keys[:, : entries.key_words]
        return new
    if len(keys) <= _MOST_IN_PYTHON:
        states = list(map(Entries(source, 0).state, keys))
        program.cover(states)
        return entries.keys(states)
    old, lowered = np.ascontiguousarray(keys), program.recoder(source)
    out = np.empty(CHILDREN + entries.words + EXTRA, np.int64)
    if program.kernel("solve_table.recode", lowered)(program.memory(lowered), old, old.shape[1], new, len(old), out):
        return np.concatenate([recoded(program, source, half) for half in np.array_split(keys, 2)])
    return new
