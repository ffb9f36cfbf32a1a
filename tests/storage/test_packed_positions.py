"""The packed positions of a file: sorting them in bounded memory, their blocks, and damage to those."""

import json
import shutil
import struct
import tracemalloc
import zipfile
import zlib
from fractions import Fraction
from functools import partial
from math import inf
from random import Random

import numpy as np
import pytest
from fixtures import towers
from numcodecs import zstd
from support.packed import chunk_of
from support.paths import FIXTURES
from toolz import partition_all

from fminimax import Game, Stats, StorageError, load, solve
from fminimax.packing.layouts import Number
from fminimax.packing.packed_scores import Chunk
from fminimax.storage import blocks, reader, segments, sorting, writer
from fminimax.storage.files import delete

# The scores here are made up, so they are saved as `assumed`, with a game that is over at once.
GAME = Game(initial=0, moves=lambda state: [], play=lambda state, move: state, outcome=lambda state: 0)
STATS = Stats("compiled", 0, 0)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "game.fmx"


@pytest.fixture
def small(monkeypatch):
    """Many blocks and batches from few positions."""
    monkeypatch.setattr(sorting, "BLOCK_RECORDS", 16)
    monkeypatch.setattr(segments, "_CHUNK_BLOCKS", 3)
    monkeypatch.setattr(sorting, "MOST_IN_A_BATCH", 150)


def save(path, scores, bits, size=100, **options):
    layout = Number(0, 2**bits - 1)
    chunks = (chunk_of(layout, scores, states) for states in partition_all(size, scores))
    writer.write_chunks(path, GAME, [0], STATS, layout, chunks, len(scores), assumed=True, **options)


def opened(path):
    return reader.read(path, GAME).scores.packed


def found(packed, states):
    keys = chunk_of(packed.layout, dict.fromkeys(states), states).keys
    places, scores = packed.find(keys, states)
    return [None if place < 0 else scores[place] for place in places]


def one(packed, state):
    try:
        return packed[state]
    except KeyError:
        return None


def members(path):
    with zipfile.ZipFile(path) as archive:
        return json.loads(archive.read("manifest.json")), archive.read("packed.bin")


@pytest.mark.parametrize("order", [list, sorted], ids=["shuffled", "rising"])
@pytest.mark.parametrize("bits", [9, 48, 56, 60, 64, 65, 150])
def test_keys_of_any_width_keep_their_scores(path, small, bits, order):
    random = Random(bits)
    masks = -1, 7 << bits - 3 | 63, 255  # most keys share their high digits, or all but those
    keys = dict.fromkeys([2**bits - 1, *(random.getrandbits(bits) & random.choice(masks) for _ in range(700))])
    scores = {key: (index // 60 - 4, key % 301 - 150) for index, key in enumerate(order(keys))}  # new values come late
    save(path, scores, bits)
    packed, asked = opened(path), [*scores, *(key ^ 1 << random.randrange(bits) for key in scores)]
    assert list(packed.pairs()) == sorted(scores.items())
    assert found(packed, asked) == [one(packed, key) for key in asked] == list(map(scores.get, asked))
    sample = dict(packed.sample(200))
    assert len(sample) == 200 and sample.items() <= scores.items()
    assert len(members(path)[0]["segments"]) == 1


@pytest.mark.parametrize("size", [40, 2000], ids=["listed at first", "never listed"])
def test_values_that_are_nearly_all_distinct_are_not_listed(path, small, size):
    random = Random(0)
    values = [*(random.random() for _ in range(1000)), *range(-300, 300), 1.0, inf, -inf, 2**53 + 1, Fraction(1, 3)]
    scores = {key: (value, key % 3) for key, value in zip(random.sample(range(4096), 1605), values, strict=True)}
    save(path, scores, 12, size)
    packed = opened(path)
    for got in found(packed, list(scores)), map(packed.__getitem__, scores), map(dict(packed.pairs()).get, scores):
        assert list(map(repr, got)) == list(map(repr, scores.values()))
    assert len(members(path)[0]["values"]) <= (258 if size == 40 else 2)


def test_many_values_that_no_float_holds_are_all_listed(path):
    scores = {key: (Fraction(key, 1009), 0) for key in range(1, 300)}
    save(path, scores, 9, 300)
    assert dict(opened(path).pairs()) == scores


@pytest.mark.parametrize("worth", [0, 9], ids=["one frame", "two frames"])
def test_a_file_can_be_read_as_the_manual_describes(path, small, monkeypatch, worth):
    monkeypatch.setattr(blocks, "_WORTH_A_FRAME", worth)
    scores = {key**9: (key / 7 if key % 2 else key, 3 - key) for key in range(400)}
    save(path, scores, 80, 400)
    manifest, data = members(path)
    ((_, _, _, index, records, count, code_bytes, values),), read = manifest["segments"], {}
    for at in range(index, index + 30 * count, 30):
        (first, start, before, checksum), (_, end, after, _) = struct.iter_unpack(">10sQQI", data[at : at + 60])
        assert checksum == zlib.crc32(data[start:end] + at.to_bytes(8) + data[at : at + 26] + data[at + 30 : at + 56])
        cut, low, high = start + 2 + int.from_bytes(data[start : start + 2]), 0, 0
        planes = b"".join(zstd.decompress(frame) for frame in (data[start + 2 : cut], data[cut:end]) if frame)
        assert (cut > start + 2) == (worth > 1)
        for row in range(after - before):
            record = planes[row :: after - before]
            low = (low + int.from_bytes(record[:8], "little")) % 2**64
            high += int.from_bytes(record[8:10], "little")
            zigzag, place = divmod(int.from_bytes(record[10 : 10 + code_bytes], "little"), len(values))
            value = {"float": float, "int": int}[values[place]](*struct.unpack("<d", record[-8:]))
            read[high << 64 | low] = value, -(zigzag + 1) // 2 if zigzag % 2 else zigzag // 2
        assert int.from_bytes(first) == list(read)[before]
    assert (read, records) == (dict(opened(path).pairs()), 400) == (scores, 400)


@pytest.mark.parametrize(("words", "memory"), [(1, 2_000_000), (3, 4_000_000)])
@pytest.mark.parametrize("threads", [1, 2])
def test_sorting_keeps_to_its_memory(path, monkeypatch, words, memory, threads):
    monkeypatch.setattr(sorting, "_LEAST_THREAD_BYTES", 1)
    monkeypatch.setattr(sorting.machine, "cores", lambda: threads)
    numbers, count = np.random.default_rng(0).permutation(300_000).astype(np.uint64), 300_000
    keys = np.tile((numbers | numbers << 63)[:, None], words)  # the worst case: every key ties with others at first

    def write(count):
        pieces = (keys[first : first + 1000] for first in range(0, count, 1000))
        chunks = (Chunk(piece, piece[:, 0].view(np.int64) & 1, [(0, 0), (1, -300)]) for piece in pieces)
        layout = Number(0, 2 ** (64 * words) - 1)
        writer.write_chunks(path, GAME, [0], STATS, layout, chunks, count, assumed=True, memory=memory)

    write(1000)  # for the imports
    tracemalloc.start()
    try:
        write(count)
        assert tracemalloc.get_traced_memory()[1] < memory < keys.nbytes
    finally:
        tracemalloc.stop()
    stored = np.concatenate([chunk.keys for chunk in opened(path).chunks()])
    assert (stored == keys[np.argsort(keys[:, 0])]).all()


def test_a_save_can_be_stopped_at_any_poll_and_leaves_the_old_file(path, small):
    scores, polls = dict.fromkeys(range(500), (0, 0)), []
    save(path, scores, 9, poll=lambda: polls.append(0))
    old = path.read_bytes()
    assert len(polls) >= 12
    for last in range(len(polls)):
        with pytest.raises(IndexError):
            save(path, scores, 9, poll=polls[:last].pop)
        assert [file.read_bytes() for file in path.parent.iterdir()] == [old]


@pytest.mark.parametrize(("copies", "count", "message"), [(2, 400, "same key twice"), (1, 201, "200 positions")])
def test_chunks_that_repeat_or_lack_a_position_are_refused(path, small, copies, count, message):
    layout = Number(0, 255)
    chunks = [chunk_of(layout, dict.fromkeys(range(200), (0, 0)), range(200))] * copies
    with pytest.raises(ValueError, match=message):
        writer.write_chunks(path, GAME, [0], STATS, layout, chunks, count)
    assert not list(path.parent.iterdir())


def test_chunks_that_were_not_assumed_are_checked_when_they_are_opened(path):
    layout = Number(0, 9)
    chunk = chunk_of(layout, {state: (int(state == 7), 0) for state in range(10)}, range(10))
    writer.write_chunks(path, GAME, [0], lambda: STATS, layout, [chunk], 10)
    with pytest.raises(StorageError, match="verdict of 7 does not follow"):
        load(path, GAME)


def outcomes(read, items):
    """What `read` gives for each item, with StorageError for that error."""
    for item in items:
        try:
            yield read(item)
        except StorageError as error:
            assert "damaged" in str(error)
            yield StorageError


def test_damage_found_after_loading_is_an_error_and_never_a_wrong_answer(path, small, monkeypatch):
    monkeypatch.setattr(reader, "CHECKED_AT_ONCE", 0)
    scores = {key: (key % 3, key % 5) for key in range(3, 240, 3)}
    save(path, scores, 8)
    (manifest, data), whole = members(path), path.read_bytes()
    index, base, asked = manifest["segments"][0][3], whole.index(data), [*range(0, 256, 5), 48, 51, 96, 99]
    changes = [(at, bytes([data[at] ^ 1 << at % 8])) for at in [*range(0, index, 17), *range(index, index + 84, 2)]]
    changes += [(index + 21 * entry, key) for entry in range(4) for key in (b"\0", b"\xff")]
    changes.append((index, data[index + 21 : index + 63]))  # sound entries in the wrong place
    batches = list(partition_all(8, asked))
    for at, damage in changes:
        delete(path)  # Windows does not let a mapped file be cut
        path.write_bytes(whole[: base + at] + damage + whole[base + at + len(damage) :])
        if (packed := next(outcomes(opened, [path]))) is StorageError:
            continue
        singly = list(outcomes(partial(one, packed), asked))
        assert all(got in (scores.get(key), StorageError) for key, got in zip(asked, singly, strict=True))
        assert singly.count(StorageError) < len(asked)
        for keys, got in zip(batches, outcomes(partial(found, packed), batches), strict=True):
            assert got in (list(map(scores.get, keys)), StorageError)
        for everything in packed.pairs(), packed.scattered(len(scores)):
            assert list(outcomes(list, [everything])) == [StorageError]


def test_a_block_cannot_unpack_to_more_than_its_records(path, monkeypatch):
    compress = zstd.compress
    monkeypatch.setattr(writer._Sample, "keys", lambda sample: [])
    monkeypatch.setattr(zstd, "compress", lambda planes, level: compress(bytes(20_000_000), level))
    save(path, {0: (0, 0)}, 8)
    packed = opened(path)
    tracemalloc.start()
    try:
        with pytest.raises(StorageError, match="damaged"):
            packed[0]
        assert tracemalloc.get_traced_memory()[1] < 1e6
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("name", ["packed", "staged"])
def test_version_1_is_checked_too_and_is_saved_again_as_one_run(path, name):
    game = towers.game()
    shutil.copy(FIXTURES / f"towers-{name}-v1.fmx", path)
    whole, data = path.read_bytes(), members(path)[1]
    load(path, game).save(path)
    assert dict(load(path, game)) == dict(solve(game, engine="python"))
    assert len(members(path)[0]["segments"]) == 1
    delete(path)
    path.write_bytes(whole.replace(data, bytes([data[0] ^ 1]) + data[1:]))
    with pytest.raises(StorageError, match="damaged"):
        load(path, game)
