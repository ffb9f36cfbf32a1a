"""Packed solutions made from Python's, so that the stored format can be tested without compiling anything."""

import numpy as np
from toolz import groupby, partition_all

from fminimax import Solution
from fminimax.packing.entries import key_words, mix, partition
from fminimax.packing.learning import learn
from fminimax.packing.packed_scores import Chunk, PackedScores
from fminimax.packing.table import Table
from fminimax.storage.sorting import run_of
from fminimax.storage.writer import write_segments


def chunk_of(layout, scores, states):
    keys = b"".join(layout.pack(state).to_bytes(8 * key_words(layout), "little") for state in states)
    rows = np.frombuffer(keys, "<u8").reshape(len(states), key_words(layout))
    return Chunk(rows, np.arange(len(states)), [scores[state] for state in states])


class Packed(PackedScores):
    layout = None

    def __init__(self, scores):
        self.scores, self.layout = scores, learn(scores)

    def chunks(self):
        return (chunk_of(self.layout, self.scores, states) for states in partition_all(700, self.scores))

    def find(self, keys, states):
        raise NotImplementedError("saving looks nothing up in bulk")

    def scattered(self, count):
        return self.chunks()

    def __getitem__(self, state):
        return self.scores[state]

    def __len__(self):
        return len(self.scores)


def save_listed(solution, path):
    solution.save(path)


def save_packed(solution, path):
    table = Table(packed=Packed(solution._scores))
    Solution(solution.game, solution.roots, solution.stats, table, solution._assumed).save(path)


def save_staged(solution, path):
    """Stages have from one to three partitions. Those of even stages come sorted."""
    game, scores, layout = solution.game, solution._scores, learn(solution._scores)

    def segments():
        for stage, states in groupby(game.stage, scores).items():
            count = stage % 3 + 1
            parts = groupby(lambda state: partition(mix(layout.pack(state), key_words(layout)), count), states)  # noqa: B023
            for part in range(count):
                members = sorted(parts.get(part, []), key=layout.pack, reverse=stage % 2)
                yield stage, part, count, run_of(chunk_of(layout, scores, members), layout.bits)

    write_segments(path, game, solution.roots, lambda: solution.stats, layout, segments())
