"""Write a solution: a ZIP archive of packed segments, listed states and a manifest."""

import dataclasses
import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from random import Random
from tempfile import TemporaryFile
from types import MappingProxyType
from typing import IO, Any, BinaryIO, NamedTuple
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

import numpy as np

from fminimax.core import rules
from fminimax.core.equation import FEW, violations
from fminimax.core.scores import Score
from fminimax.errors import StorageError
from fminimax.game import Game
from fminimax.packing.entries import key_words
from fminimax.packing.layouts import Layout
from fminimax.packing.packed_scores import Chunk, PackedScores
from fminimax.packing.table import Table
from fminimax.results import Stats
from fminimax.storage.files import AnyPath, atomic
from fminimax.storage.forms import Forms, value_json
from fminimax.storage.identity import endings, identity, spot_checks
from fminimax.storage.rows import bytes_for, records_of, words_of
from fminimax.storage.segments import Segment, Values, write_segment
from fminimax.storage.stored_scores import Labelled, groups, partitions_of

FORMAT, VERSION = "fminimax solution", 2
MANIFEST, PACKED, LISTED = "manifest.json", "packed.bin", "listed.jsonl"
PARTITION_POSITIONS = 1 << 21  # bounds the memory of a save
SMALL_JSON = 4 << 20  # bytes: a longer text is read only if it is not much smaller in the file

_FLUSHED_BYTES = 16 << 20
_LINE_STATES = 1000
_PROBES, _ROOT_PROBES = FEW, 8


class Stored(NamedTuple):
    """What a file holds: the arguments of a Solution."""

    game: Game[Any, Any]
    roots: Sequence[Any]
    stats: Stats
    scores: Table
    assumed: bool


def write_table(path: AnyPath, stored: Stored, digest: str | None) -> None:
    """Write a whole solution atomically from any table. If some scores were `assumed`, they need not obey the rules."""
    game, roots, stats, scores, assumed = stored

    def sound(states: list[Any]) -> list[Any]:
        false = set(violations(game, scores, states))
        if not assumed and (false or list(islice(violations(game, scores, spot_checks(game, scores, digest)), 1))):
            raise StorageError(
                "The verdicts do not follow from the rules as they are now, so nothing was saved. Has a helper or a "
                "constant changed since the game was solved? Put it back, or solve again."
            )
        return [state for state in states if state not in false]

    packed, folder = scores.packed, Path(path).resolve().parent
    segments = () if packed is None else packed.segments(game.stage) or _partitioned(packed, folder)
    layout = None if packed is None else packed.layout
    write_segments(path, game, roots, lambda: stats, layout, segments, scores.listed, sound, assumed)


def write_segments(
    path: AnyPath,
    game: Game[Any, Any],
    roots: Sequence[Any],
    stats: Callable[[], Stats],
    layout: Layout | None,
    segments: Iterable[Labelled],
    listed: Mapping[Any, Score] = MappingProxyType({}),
    sound: Callable[[list[Any]], list[Any]] = list,
    assumed: bool = False,
    flush: Callable[[BinaryIO], None] = lambda file: None,
) -> None:
    """Write a whole solution atomically from its (stage, partition, partitions, records), holding one at a time.

    Either every stage is None or none is. Segments may come in any order, and empty ones may be left out.

    stats: called after the last segment.
    sound: picks, from a sample of states, those that may be checked each time that the file is opened.
    flush: called now and then as the file grows.
    """
    forms, values, random = Forms(game), Values(), Random(0)
    manifest: dict[str, Any] = {"format": FORMAT, "version": VERSION}
    manifest["roots"] = [forms.state_json(root) for root in roots]
    manifest["layout"] = layout and forms.layout_json(layout)
    written: list[Segment] = []
    sample = list(islice(listed, 0, None, len(listed) // _PROBES + 1))
    with atomic(path) as file, ZipFile(file, "w") as archive:
        if layout:
            with _member(archive, PACKED, ZIP_STORED) as member:
                written, keys = _write_packed(member, layout, segments, values, random, partial(flush, file))
            sample += [layout.unpack(key) for key in keys]
        with _member(archive, LISTED, ZIP_DEFLATED) as member:
            rows = ([forms.state_json(state), values.place(value), haste] for state, (value, haste) in listed.items())
            while line := list(islice(rows, _LINE_STATES)):
                member.writelines(_short_lines(line))
        starts = [rules.representative(game, root) for root in roots[:_ROOT_PROBES]]
        probes = sound([*starts, *endings(game, starts[:1]), *random.sample(sample, min(len(sample), _PROBES))])
        manifest |= {
            "stats": dataclasses.asdict(stats()),
            "assumed": assumed,
            "probes": [forms.state_json(state) for state in probes],
            "values": [value_json(value) for value in values],
            "listed": len(listed),
            "segments": written,
            "identity": identity(game, any(segment.stage is not None for segment in written), forms.used_notation),
        }
        text = _json(manifest)
        with _member(archive, MANIFEST, ZIP_DEFLATED if len(text) <= SMALL_JSON else ZIP_STORED) as member:
            member.write(text)


def _short_lines(rows: list[Any]) -> list[bytes]:
    text, half = _json(rows), len(rows) // 2
    return _short_lines(rows[:half]) + _short_lines(rows[half:]) if half and len(text) > SMALL_JSON else [text]


def _write_packed(
    member: IO[bytes],
    layout: Layout,
    segments: Iterable[Labelled],
    values: Values,
    random: Random,
    flush: Callable[[], None],
) -> tuple[list[Segment], list[int]]:
    """The segments that were written, and a fair sample of their keys."""
    written: dict[tuple[int | None, int], Segment] = {}
    counts: dict[int | None, int] = {}
    sample, start, total = [0] * _PROBES, 0, 0
    for stage, part, partitions, records in segments:
        if size := len(records.rows):
            stage, part, partitions = None if stage is None else int(stage), int(part), int(partitions)
            agreed = counts.setdefault(stage, partitions) == partitions and (None not in counts or len(counts) == 1)
            if not agreed or (stage, part) in written:
                raise ValueError(f"segment {part} of {partitions} in stage {stage} does not go with the others")
            keys = records.rows[:, : bytes_for(layout.bits)]
            if (partitions_of(words_of(keys[:: size // 100 + 1]), partitions) != part).any():
                raise ValueError(f"segment {part} of {partitions} in stage {stage} holds another partition's keys")
            written[stage, part], used = write_segment(
                member, (stage, part, partitions), start, records, layout.bits, values
            )
            if (start + used) // _FLUSHED_BYTES > start // _FLUSHED_BYTES:
                flush()
            start, total = start + used, total + size
            for slot in range(_PROBES):
                if (row := random.randrange(total)) < size:
                    sample[slot] = int.from_bytes(keys[row].tobytes(), "big")
            del keys
        del records  # before the next are made
    return list(written.values()), list(dict.fromkeys(sample)) if total else []


def _partitioned(table: PackedScores, folder: Path) -> Iterator[Labelled]:
    """A table in partitions that are small enough to sort. They wait in a nameless file in `folder`."""
    words = key_words(table.layout)
    partitions = len(table) * words // PARTITION_POSITIONS + 1
    places: dict[tuple[type, Score], int] = {}
    pieces: list[list[tuple[int, int, Any]]] = [[] for _ in range(partitions)]
    with TemporaryFile(dir=folder) as spill:
        for keys, codes, scores in table.chunks():
            recoded = [places.setdefault((type(score[0]), score), len(places)) for score in scores]
            narrow = np.array(recoded, np.min_scalar_type(len(places)))[codes]
            for part, rows in groups(partitions_of(keys, partitions)):
                pieces[part].append((spill.tell(), len(rows), narrow.dtype))
                spill.writelines((keys.take(rows, axis=0).data, narrow.take(rows).data))
        scores = [score for _, score in places]
        for part, spans in enumerate(pieces):
            if spans:
                yield None, part, partitions, records_of(_gathered(spill, spans, words, scores), table.layout.bits)


def _gathered(spill: IO[bytes], spans: list[tuple[int, int, Any]], words: int, scores: list[Score]) -> Chunk:
    keys, codes = [], []
    for offset, count, dtype in spans:
        spill.seek(offset)
        keys.append(np.frombuffer(spill.read(8 * words * count), np.uint64).reshape(count, words))
        codes.append(np.frombuffer(spill.read(dtype.itemsize * count), dtype))
    return Chunk(np.concatenate(keys), np.concatenate(codes), scores)


def _member(archive: ZipFile, name: str, compression: int) -> IO[bytes]:
    entry = ZipInfo(name)
    entry.compress_type, entry.external_attr = compression, 0o644 << 16
    return archive.open(entry, "w", force_zip64=True)


def _json(item: Any) -> bytes:
    return json.dumps(item, separators=(",", ":"), allow_nan=False).encode() + b"\n"
