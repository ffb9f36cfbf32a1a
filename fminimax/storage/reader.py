"""Open a stored solution, and refuse it unless it is whole and belongs to the game."""

import dataclasses
import json
import os
import stat
import struct
import zlib
from collections.abc import Iterable, Iterator, Sequence
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from fminimax.core.scores import Score
from fminimax.errors import StorageError
from fminimax.game import Game, Value
from fminimax.packing.table import Table
from fminimax.results import Stats
from fminimax.storage.files import AnyPath, memory_map
from fminimax.storage.forms import Forms, json_value
from fminimax.storage.identity import Doubt, check_stored, matched
from fminimax.storage.mapped import Mapped
from fminimax.storage.segments import MappedBlocks
from fminimax.storage.stored_scores import StoredScores
from fminimax.storage.version1 import MappedRecords
from fminimax.storage.writer import FORMAT, LISTED, MANIFEST, PACKED, SMALL_JSON, VERSION, Stored

CHECKED_AT_ONCE = 1 << 20  # bytes: a file no larger than this is checked whole when it is opened
MOST_JSON_BYTES = 1 << 30  # in the manifest, or in one line of listed states
MOST_EXPANSION = 50  # times the compressed size of its member, for JSON of more than SMALL_JSON bytes

# What the ZIP and JSON readers, and the code here, raise when they are given something else.
_MALFORMED = (
    *(BadZipFile, zlib.error, struct.error, EOFError, MemoryError, OSError, RuntimeError),
    *(ArithmeticError, AttributeError, LookupError, TypeError, ValueError),
)


def read(path: AnyPath, game: Game[Any, Any], trust: bool = False) -> Stored:
    """What a file holds, or StorageError. `trust` skips the digests of the rules, but not the probes."""
    name = os.fspath(path)
    try:
        if not stat.S_ISREG(os.stat(path).st_mode):  # a pipe could keep `open` waiting, and a device may never end
            raise StorageError(f"Cannot read {name}: it is not an ordinary file. Name a saved solution.")
        file = open(path, "rb")  # noqa: SIM115
    except OSError as error:
        raise StorageError(f"Cannot read {name}: {error.strerror or error}.") from error
    with file:
        try:
            stored, probes, doubt = _contents(name, file, game, trust)
        except _MALFORMED as error:
            raise StorageError(
                f"{name} is cut short, damaged or not a stored solution ({error}). "
                "Copy it again, or solve the game again."
            ) from error
    check_stored(name, stored.game, stored.scores, probes, doubt, stored.assumed)
    return stored


def _contents(name: str, file: IO[bytes], game: Game[Any, Any], trust: bool) -> tuple[Stored, list[Any], Doubt]:
    with ZipFile(file) as archive:
        manifest = _manifest(name, _texts(name, archive, MANIFEST, trust))
        game, doubt = matched(name, manifest["version"], manifest["identity"], game, trust)
        forms, values = Forms(game, manifest["version"] == 1), [json_value(form) for form in manifest["values"]]
        listed = _listed(name, _texts(name, archive, LISTED, trust), manifest["listed"], forms, values)
        packed = None if manifest["layout"] is None else _packed(file, archive, manifest, forms, values, game)
    known = {field.name for field in dataclasses.fields(Stats)}
    stats = Stats(**{key: figure for key, figure in manifest["stats"].items() if key in known})
    roots, probes = ([forms.json_state(form) for form in manifest[key]] for key in ("roots", "probes"))
    return (
        Stored(game, tuple(roots), stats, Table(listed, packed, float(stats.error)), bool(manifest["assumed"])),
        probes,
        doubt,
    )


def _texts(name: str, archive: ZipFile, member_name: str, trust: bool) -> Iterator[Any]:
    """The manifest, or each line of listed states. JSON takes up to 25 times its size, so its size is checked first."""
    entry = archive.getinfo(member_name)
    if entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        raise ValueError(f"{member_name} is compressed by another method")
    likely = max(SMALL_JSON, MOST_EXPANSION * min(entry.compress_size, os.stat(name).st_size))
    most = MOST_JSON_BYTES if trust else min(likely, MOST_JSON_BYTES)
    with archive.open(entry) as member:  # ZIP checks a member at its end, and no damaged state may be built before
        while member.read(1 << 20):
            pass
    with archive.open(entry) as member:
        while text := (member.read if member_name == MANIFEST else member.readline)(most + 1):
            if len(text) > most:
                raise StorageError(
                    f"{name} is not read, since its {member_name} unpacks to a text of more than {most:,} bytes."
                    + " If you saved it yourself, add --trust, or pass trust=True." * (most < MOST_JSON_BYTES)
                )
            if member_name == MANIFEST and len(text) > SMALL_JSON and FORMAT.encode() not in text[:100]:
                raise ValueError("its manifest is another program's")
            yield json.loads(text)


def _manifest(name: str, texts: Iterator[dict[str, Any]]) -> dict[str, Any]:
    (manifest,) = texts
    if manifest["format"] != FORMAT:
        raise ValueError("its manifest is another program's")
    if manifest["version"] > VERSION:
        raise StorageError(
            f"{name} is in version {manifest['version']} of the format, and this fminimax reads up to version "
            f"{VERSION}. Upgrade fminimax."
        )
    return manifest


def _listed(name: str, lines: Iterable[Any], count: int, forms: Forms, values: Sequence[Value]) -> dict[Any, Score]:
    """States that were apart when they were saved may be equal now, if their verdicts are."""
    table: dict[Any, Score] = {}
    shared: dict[tuple[int, int], Score] = {}
    for line in lines:
        if (count := count - len(line)) < 0:
            break
        for form, place, haste in line:
            score = shared.setdefault((place, haste), (values[place], haste))
            if table.setdefault(forms.json_state(form), score) != score:
                raise StorageError(f"{name} holds states that have different verdicts but are equal in this game.")
    if count:
        raise ValueError("its manifest counts another number of states")
    return table


def _packed(
    file: IO[bytes],
    archive: ZipFile,
    manifest: dict[str, Any],
    forms: Forms,
    values: Sequence[Value],
    game: Game[Any, Any],
) -> StoredScores:
    entry = archive.getinfo(PACKED)
    if entry.compress_type != ZIP_STORED:
        raise ValueError(f"{PACKED} has been compressed")
    archive.open(entry).close()  # checks the member's own header, which ends with two lengths, a name and extras
    data = memory_map(file)
    base = entry.header_offset + 30 + sum(struct.unpack_from("<HH", data, entry.header_offset + 26))
    layout = forms.json_layout(manifest["layout"])
    kind: type[Mapped] = MappedRecords if manifest["version"] == 1 else MappedBlocks
    mapped, segments = kind(file, data, base, layout.bits, values), list(map(kind.segment, manifest["segments"]))
    if base + entry.file_size > len(data):
        raise ValueError(f"{PACKED} is cut short")
    is_small = len(data) <= CHECKED_AT_ONCE
    for segment in segments if is_small else segments[-1:]:
        mapped.check(segment, whole=is_small)
    return StoredScores(layout, segments, mapped, game.stage if "stage" in manifest["identity"] else None)
