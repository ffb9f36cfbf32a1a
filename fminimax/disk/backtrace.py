"""Follow the files of the forward pass back from a position to a root, to say which moves reach a fault."""

from collections.abc import Sequence

import numpy as np

from fminimax.disk.stages import Stages, Wave
from fminimax.disk.tasks import KEYS, LINKS, NUMBERS, PIECES, ROOTS, DiskJob, Source
from fminimax.disk.work_files import BYTES, LABEL, named
from fminimax.packing.entries import Words
from fminimax.storage.stored_scores import partitions_of


def trail(job: DiskJob, stages: Stages, stage: int, key: Words) -> list[Words]:
    """The keys from a root to `key`, which is in the wave of `stage` that is being listed."""
    keys, (source, move) = [key], _move_to_key(job, stages[stage].waves[-1].sources, key)
    while source.origin[1] != ROOTS:
        stage, part, _ = source.origin
        node = job.parts.read(named("links", *source.origin), LINKS, np.int32)[source.before + move] >> 1
        listed = job.parts.read(named("nodes", stage, part), KEYS, np.uint64).reshape(-1, job.native.words)
        keys.append(listed[node].copy())
        source, move = _move_to_node(job, stages[stage].wave_of(part), stage, part, node)
    return keys[::-1]


def _move_to_key(job: DiskJob, sources: Sequence[Source], key: Words) -> tuple[Source, int]:
    """A source that holds the key, and its place there."""
    for source in sources:
        rows = job.parts.rows(source.name, source.first, source.end)
        counts = rows[:, BYTES] // key.nbytes
        for row in np.flatnonzero(rows[:, LABEL] == int(partitions_of(key[None], source.buckets)[0])):
            bucket = job.parts.gather([(source.name, rows[row : row + 1])]).reshape(-1, len(key))
            for place in np.flatnonzero((bucket == key).all(axis=1)):
                return source, int(counts[:row].sum() + place)
    raise job.parts.damaged("")


def _move_to_node(job: DiskJob, wave: Wave, stage: int, part: int, node: int) -> tuple[Source, int]:
    """The same for a position whose sources' keys are gone, by the numbers that they were given."""
    if wave.parts.start:
        places = [(named("answers", stage, part), label) for label in range(len(wave.sources))]
        numbers = ~np.concatenate(job.parts.read_each(places, np.int32))
    else:
        numbers = job.parts.read(named("nodes", stage, part), NUMBERS, np.int32)
    arrival, upto = int(np.argmax(numbers == node)), range(wave.parts.start, part + 1)
    cuts = [np.r_[0, job.parts.read(named("nodes", stage, each), PIECES, np.int64)] for each in upto]
    label = int(np.searchsorted(cuts[-1], arrival, "right")) - 1
    return wave.sources[label], int(arrival - cuts[-1][label] + sum(cut[label + 1] - cut[label] for cut in cuts[:-1]))
