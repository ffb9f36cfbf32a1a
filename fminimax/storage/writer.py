"""Write a solution: a ZIP archive of packed segments, listed states and a manifest."""

import dataclasses
import json
from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from contextlib import closing
from functools import partial
from itertools import islice
from pathlib import Path
from random import Random
from tempfile import TemporaryFile
from types import MappingProxyType
from typing import IO, Any, BinaryIO, NamedTuple
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

from fminimax.core import rules
from fminimax.core.equation import FEW, violations
from fminimax.core.scores import Score
from fminimax.errors import StorageError
from fminimax.game import Game, Value
from fminimax.packing.layouts import Layout
from fminimax.packing.packed_scores import Chunk
from fminimax.packing.table import Table
from fminimax.results import Stats
from fminimax.storage.blocks import Blocks, Decoder
from fminimax.storage.columns import Coding, Values
from fminimax.storage.files import AnyPath, atomic
from fminimax.storage.forms import Forms, value_json
from fminimax.storage.identity import endings, identity, spot_checks
from fminimax.storage.segments import Segment, SegmentWriter
from fminimax.storage.sorting import merged
from fminimax.storage.stored_scores import Labelled, partitions_of

FORMAT, VERSION = "fminimax solution", 2
MANIFEST, PACKED, LISTED = "manifest.json", "packed.bin", "listed.jsonl"
SORTING_BYTES = 400_000_000  # bounds the memory of a save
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

    packed = scores.packed
    segments = () if packed is None else _one_run(path, packed.layout, packed.chunks(), len(packed), SORTING_BYTES)
    layout = None if packed is None else packed.layout
    write_segments(path, game, roots, lambda: stats, layout, segments, scores.listed, sound, assumed)


def write_chunks(
    path: AnyPath,
    game: Game[Any, Any],
    roots: Sequence[Any],
    stats: Stats | Callable[[], Stats],
    layout: Layout,
    chunks: Iterable[Chunk],
    count: int,
    *,
    assumed: bool = False,
    memory: int = SORTING_BYTES,
    poll: Callable[[], None] = lambda: None,
) -> None:
    """Write a whole solution atomically from `count` positions in any order. No verdict is checked against the rules.

    assumed: some verdicts came from `known=`. Any might break the rules, so `load` is given none to check.
    stats: if it is a function, it is called after the last position is written.
    memory: the bytes that sorting may hold, beyond the chunk that it has just been given.
    poll: called often, on this thread. It may raise.
    """
    final = stats if callable(stats) else lambda: stats
    with closing(_one_run(path, layout, chunks, count, memory, poll)) as segments:
        write_segments(
            path, game, roots, final, layout, segments, sound=lambda states: [] if assumed else states, assumed=assumed
        )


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
    """Write a whole solution atomically from its (stage, partition, partitions, run), holding one at a time.

    Either every stage is None or none is. Segments may come in any order, and empty ones may be left out.

    stats: called after the last segment.
    sound: picks, from a sample of states, those that may be checked each time that the file is opened.
    flush: called now and then as the file grows.
    """
    forms, values, random = Forms(game), Values[Value](), Random(0)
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
    values: Values[Value],
    random: Random,
    flush: Callable[[], None],
) -> tuple[list[Segment], list[int]]:
    """The segments that were written, and a fair sample of their keys."""
    written: dict[tuple[int | None, int], Segment] = {}
    counts: dict[int | None, int] = {}
    sample, start = _Sample(layout.bits, random), 0
    for stage, part, partitions, (coding, run) in segments:
        stage, part, partitions = None if stage is None else int(stage), int(part), int(partitions)
        name, writer = f"segment {part} of {partitions} in stage {stage}", SegmentWriter(member, start, layout.bits)
        for blocks in run:
            if (partitions_of(blocks.firsts, partitions) != part).any():
                raise ValueError(f"{name} holds another partition's keys")
            writer.add(blocks)
            sample.offer(blocks, coding)
            if writer.end // _FLUSHED_BYTES > (writer.end - len(blocks.data)) // _FLUSHED_BYTES:
                flush()
        if writer.records:
            agreed = counts.setdefault(stage, partitions) == partitions and (None not in counts or len(counts) == 1)
            if not agreed or (stage, part) in written:
                raise ValueError(f"{name} does not go with the others")
            index_start, count = writer.finish()
            places = tuple(each.__name__ if isinstance(each, type) else values.place(each) for each in coding.values)
            label, start = (stage, part, partitions), writer.end
            written[stage, part] = Segment(*label, index_start, writer.records, count, coding.code_bytes, places)
    return list(written.values()), sample.keys()


class _Sample:
    """A fair sample of the keys in the blocks that it is offered. Only the blocks that it ends with are decoded."""

    def __init__(self, bits: int, random: Random) -> None:
        self._bits, self._random, self._total = bits, random, 0
        self._chosen: dict[int, tuple[Coding, bytes, int, int]] = {}

    def offer(self, blocks: Blocks, coding: Coding) -> None:
        count = int(blocks.records.sum())
        self._total += count
        for slot in range(_PROBES if count else 0):
            if (row := self._random.randrange(self._total)) < count:
                block = blocks.records.cumsum().searchsorted(row, "right")
                content = blocks.data[blocks.sizes[:block].sum() :][: blocks.sizes[block]].tobytes()
                self._chosen[slot] = coding, content, blocks.records[block], row - blocks.records[:block].sum()

    def keys(self) -> list[int]:
        keys = (
            Decoder(coding, self._bits).columns(content, records).keys[row]
            for coding, content, records, row in self._chosen.values()
        )
        return list(dict.fromkeys(int.from_bytes(key.tobytes(), "little") for key in keys))


def _one_run(
    path: AnyPath,
    layout: Layout,
    chunks: Iterable[Chunk],
    count: int,
    memory: int,
    poll: Callable[[], None] = lambda: None,
) -> Generator[Labelled, None, None]:
    """All the chunks as one segment. They wait in a nameless file beside `path`."""
    with TemporaryFile(dir=Path(path).resolve().parent) as spill:
        yield None, 0, 1, merged(chunks, count, layout.bits, spill, memory, poll)


def _member(archive: ZipFile, name: str, compression: int) -> IO[bytes]:
    entry = ZipInfo(name)
    entry.compress_type, entry.external_attr = compression, 0o644 << 16
    return archive.open(entry, "w", force_zip64=True)


def _json(item: Any) -> bytes:
    return json.dumps(item, separators=(",", ":"), allow_nan=False).encode() + b"\n"
