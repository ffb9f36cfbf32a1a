"""Open a stored solution, and refuse it unless it is whole and belongs to the game."""

import dataclasses
import json
import os
import struct
import zlib
from collections.abc import Mapping, Sequence
from typing import IO, Any, NamedTuple
from zipfile import ZIP_STORED, BadZipFile, ZipFile

from fminimax.errors import StorageError
from fminimax.game import Game, Value
from fminimax.positions import Extended
from fminimax.results import Stats
from fminimax.scores import Score
from fminimax.storage.files import AnyPath, memory_map
from fminimax.storage.forms import Forms, json_value
from fminimax.storage.identity import checked, matched
from fminimax.storage.segments import BLOCK, Mapped, Segment
from fminimax.storage.tables import StoredScores
from fminimax.storage.writing import FORMAT, LISTED, MANIFEST, PACKED, VERSION

CHECKED_AT_ONCE = 1 << 20  # bytes: a file no larger than this is checked whole when it is opened
MOST_JSON_BYTES = 1 << 30  # in the manifest, or in one line of listed states

# What the ZIP and JSON readers, and the code here, raise when they are given something else.
_MALFORMED = (
    *(BadZipFile, zlib.error, struct.error, EOFError, OSError, RuntimeError),
    *(ArithmeticError, AttributeError, LookupError, TypeError, ValueError),
)


class Stored(NamedTuple):
    """The makings of a Solution."""

    game: Game[Any, Any]
    roots: Sequence[Any]
    stats: Stats
    scores: Mapping[Any, Score]
    assumed: bool


def read(path: AnyPath, game: Game[Any, Any], trust: bool = False) -> Stored:
    """What a file holds, or StorageError. `trust` skips the digests of the rules, but not the probes."""
    name = os.fspath(path)
    try:
        file = open(path, "rb")  # noqa: SIM115
    except OSError as error:
        raise StorageError(f"Cannot read {name}: {error.strerror or error}.") from error
    with file:
        try:
            stored, probes = _contents(name, file, game, trust)
        except _MALFORMED as error:
            raise StorageError(
                f"{name} is cut short, damaged or not a stored solution ({error}). "
                "Copy it again, or solve the game again."
            ) from error
    for state, holds in checked(stored.game, stored.scores, probes):
        if not holds:
            raise StorageError(
                f"{name} was solved with other rules: its verdict of {state!r:.200} does not follow from these. "
                "Give the game that it was solved with, or solve again."
            )
    return stored


def _contents(name: str, file: IO[bytes], game: Game[Any, Any], trust: bool) -> tuple[Stored, list[Any]]:
    with ZipFile(file) as archive:
        manifest = _manifest(name, archive)
        game = matched(name, manifest["identity"], game, trust)
        forms, values = Forms(game), [json_value(form) for form in manifest["values"]]
        listed = _listed(archive, forms, values)
        if len(listed) != manifest["listed"]:
            raise StorageError(f"{name} holds states that are distinct in the file but equal in this game.")
        scores: Mapping[Any, Score] = listed
        if manifest["layout"] is not None:
            scores = _packed(name, file, archive, manifest, forms, values, game)
            if listed:
                scores = Extended(scores)
                scores.added = listed
    known = {field.name for field in dataclasses.fields(Stats)}
    stats = Stats(**{key: figure for key, figure in manifest["stats"].items() if key in known})
    roots, probes = ([forms.json_state(form) for form in manifest[key]] for key in ("roots", "probes"))
    return Stored(game, tuple(roots), stats, scores, bool(manifest["assumed"])), probes


def _manifest(name: str, archive: ZipFile) -> dict[str, Any]:
    with archive.open(MANIFEST) as member:
        manifest: dict[str, Any] = json.loads(member.read(MOST_JSON_BYTES))
    if manifest["format"] != FORMAT:
        raise ValueError("its manifest is another program's")
    if manifest["version"] > VERSION:
        raise StorageError(
            f"{name} is in version {manifest['version']} of the format, and this fminimax reads up to version "
            f"{VERSION}. Upgrade fminimax."
        )
    return manifest


def _listed(archive: ZipFile, forms: Forms, values: Sequence[Value]) -> dict[Any, Score]:
    with archive.open(LISTED) as member:  # ZIP checks a member at its end, and no damaged state may be built before
        while member.read(1 << 20):
            pass
    table: dict[Any, Score] = {}
    shared: dict[tuple[int, int], Score] = {}
    with archive.open(LISTED) as member:
        while line := member.readline(MOST_JSON_BYTES):
            for form, place, haste in json.loads(line):
                table[forms.json_state(form)] = shared.setdefault((place, haste), (values[place], haste))
    return table


def _packed(
    name: str,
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
    layout, segments = forms.json_layout(manifest["layout"]), [Segment(*row) for row in manifest["segments"]]
    mapped = Mapped(name, file, data, base, layout.bits, values)
    for segment in segments:
        if not all(type(number) is int for number in segment[1:]) or min(segment.records, segment.span) < 1:
            raise ValueError("a segment is malformed")
    if segments:
        last = segments[-1]
        mapped.check(last, [(last.records - 1) // BLOCK])
    if base + entry.file_size > len(data):
        raise ValueError(f"{PACKED} is cut short")
    for segment in segments if len(data) <= CHECKED_AT_ONCE else ():
        mapped.check(segment)
    return StoredScores(layout, segments, mapped, game.stage if "stage" in manifest["identity"] else None)
