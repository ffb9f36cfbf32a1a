"""Saving and loading solutions, and refusing files that are damaged or were made with other rules."""

import dataclasses
import enum
import json
import os
import subprocess
import sys
import tracemalloc
import zipfile
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import pairwise
from math import inf
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np
import pyrsistent as pyr
import pytest
from easyAI import Human_Player
from easyAI.games import Nim
from fixtures import towers
from hypothesis import given, settings
from hypothesis import strategies as st
from support import oracle
from support.graphs import REALS, graph_game, graphs
from support.packed import chunk_of, save_listed, save_packed, save_staged
from support.paths import FIXTURES

from fminimax import Game, InputError, Stats, StorageError, Unsolved, Verdict, load, solve
from fminimax.adapters import from_easyai
from fminimax.games import connect_four, kalah, nim, tic_tac_toe
from fminimax.packing.layouts import Number
from fminimax.storage import reader, sorting, writer
from fminimax.storage.files import check_writable

every_form = pytest.mark.parametrize("save", [save_listed, save_packed, save_staged])


@pytest.fixture
def path(tmp_path):
    return tmp_path / "game.fmx"


def solved(game, *roots, **options):
    return solve(game, *roots, engine="python", **options)


def answers(solution, states):
    return {state: (*solution[state], solution.best_moves(state)) for state in states}


def chain(states, value=-1):
    """A game that walks through some states."""
    following = dict(pairwise(states))
    return Game(
        initial=states[0],
        moves=lambda state: [0],
        play=lambda state, move: following[state],
        outcome=lambda state: None if state in following else value,
    )


def rewritten(path, **changes):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    members["manifest.json"] = json.dumps(json.loads(members["manifest.json"]) | changes)
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)


@every_form
@pytest.mark.parametrize("make", [lambda: connect_four(3, 3), lambda: kalah(2, 2), lambda: nim((2, 3, 4)), towers.game])
def test_every_position_comes_back(path, make, save):
    solution = solved(make())
    save(solution, path)
    game = make()
    loaded, expected = load(path, game), oracle.acyclic(game)
    assert answers(loaded, expected) == expected
    assert dict(loaded.items()) == dict(solution.items())
    assert (len(loaded), loaded.stats, loaded.roots) == (len(solution), solution.stats, solution.roots)
    assert (loaded._scores.packed is not None) == (save is not save_listed)
    values, plies = loaded.lookup(expected)
    assert list(zip(values, plies, strict=True)) == [(v, -1 if p is None else p) for v, p, _ in expected.values()]


@settings(max_examples=40)
@given(graphs(cycles=True, values=REALS | st.sampled_from([inf, -inf, 7**400])), st.booleans(), st.booleans())
def test_exact_values_and_ways_out_of_cycles_are_kept(tmp_path_factory, graph, rewarded, packed):
    path, game = tmp_path_factory.getbasetemp() / "graph.fmx", graph_game(*graph, rewarded)
    solution = solved(game)
    (save_packed if packed else save_listed)(solution, path)
    loaded = load(path, game)
    assert answers(loaded, solution) == answers(solution, solution)
    assert [type(loaded[node].value) for node in solution] == [type(value) for value, _ in solution.values()]
    assert loaded.lookup(solution)[0].tolist() == [value for value, _ in solution.values()]


class Side(enum.Enum):
    LEFT, RIGHT = "l", "r"


class Rights(enum.Flag):
    SHORT, LONG = 1, 2


class Pair(NamedTuple):
    x: int
    y: object


@dataclass(frozen=True)
class Sorted:
    items: tuple
    total: int = dataclasses.field(init=False)

    def __post_init__(self):
        object.__setattr__(self, "items", tuple(sorted(self.items)))
        object.__setattr__(self, "total", sum(self.items))


class Piece(pyr.PClass):
    side = pyr.field(type=Side)
    rank = pyr.field()


class Record(pyr.PRecord):
    cells = pyr.pvector_field(int)
    note = pyr.field()


def test_states_of_every_kind_keep_their_types(path):
    states = [
        *(None, False, 2.5, Fraction(1, 3), -(10**5000), b"\0\xff", "é\ud800", "tuple", ("tuple", ("int", "0x1"))),
        *(frozenset({"a", 1, (2,)}), pyr.v(1, "x"), pyr.m(a=pyr.s(1)), pyr.b(1, 1), pyr.l(5, 6), pyr.pdeque([9], 3)),
        *(Side.LEFT, Rights.SHORT | Rights.LONG, Pair(1, Side.RIGHT), Sorted((2, 1)), Piece(side=Side.LEFT)),
        Record(cells=[1, 2]),
    ]
    game = chain(states)
    solution = solved(game)
    solution.save(path)
    assert [(type(state), state) for state in load(path, game)] == [(type(state), state) for state in solution]


class Custom:
    pass


@dataclass(frozen=True, eq=False)
class ByIdentity:
    cell: int


def nested(depth):
    state = ()
    for _ in range(depth):
        state = (state,)
    return state


@pytest.mark.parametrize(
    ("state", "message"),
    [
        ((1, Custom()), "type Custom"),
        (ByIdentity(1), "ByIdentity cannot be saved"),
        (nested(100), "more than 100 deep"),
    ],
)
def test_other_states_are_refused_by_name_and_the_old_file_stays(path, state, message):
    path.write_bytes(b"old")
    with pytest.raises(StorageError, match=message):
        solved(chain([0, state])).save(path)
    assert [file.read_bytes() for file in path.parent.iterdir()] == [b"old"]


def test_an_adapted_game_is_saved_by_its_notation(path):
    def game(piles=(1, 2, 2)):
        return from_easyai(Nim([Human_Player(), Human_Player()], piles=piles))

    solution = solved(game())
    solution.save(path)
    assert dict(load(path, game())) == dict(solution)
    with pytest.raises(StorageError, match=r"another notation or start|other rules"):
        load(path, game((2, 2, 2)))


def test_the_deepest_state_allowed_comes_back(path):
    state = None
    for _ in range(100):
        state = Pair(0, state)
    solved(chain([state])).save(path)
    assert list(load(path, chain([state]))) == [state]


@pytest.mark.parametrize("save", [save_listed, save_packed])
def test_a_file_cannot_name_a_class_that_the_game_does_not_use(path, save):
    save(solved(nim(2)), path)
    for name, message in ("Popen", "neither the game's rules"), ("object", "not the kind of class"):
        rewritten(path, roots=[["record", name, "args", "false"]])
        with pytest.raises(StorageError, match=message):
            load(path, nim(2))


@pytest.mark.parametrize("name", ["listed", "packed", "staged"])
def test_version_1_files_open(name):
    game = towers.game()
    expected = oracle.acyclic(game)
    assert answers(load(FIXTURES / f"towers-{name}-v1.fmx", game), expected) == expected


@pytest.mark.parametrize("position", [0, 2**63, 2**64 - 9, 2**200])
def test_wide_keys_in_many_batches_and_blocks(path, monkeypatch, position):
    monkeypatch.setattr(sorting, "MOST_IN_A_BATCH", 400)
    monkeypatch.setattr(sorting, "BLOCK_RECORDS", 16)
    states = [position + 7 * step for step in Random(0).sample(range(1500), 1500)]
    save_packed(solved(chain(states)), path)
    loaded = load(path, chain(states))
    assert [loaded[state].plies for state in states[::-1]] == loaded.lookup(states[::-1])[1].tolist() == [*range(1500)]
    assert not any(state + 1 in loaded for state in [-2, *states])


def test_a_packed_file_takes_under_a_byte_for_each_position(path):
    solution = solved(connect_four(4, 3))
    save_packed(solution, path)
    assert path.stat().st_size < len(solution) + 1500


@every_form
def test_unreachable_positions_are_unsolved(path, save):
    save(solved(nim((1, 2))), path)
    loaded = load(path, nim((1, 2)))
    for state in (2, 2), (1, 99), (1, 2, 3), "12", None, (-1, 0):
        assert state not in loaded
        with pytest.raises(Unsolved):
            loaded.lookup([(0, 0), state])


@every_form
def test_arrays_are_looked_up_in_any_orientation(path, save):
    for game in connect_four(3, 3), replace(tic_tac_toe(3, 2, 2), canonical=None), nim((1, 2, 3)):
        save(solved(game), path)
        loaded, expected = load(path, game), oracle.acyclic(game)
        for dtype in np.int64, np.uint16:
            values, plies = loaded.lookup(np.array(list(expected), dtype))
            assert values.tolist() == [value for value, _, _ in expected.values()]
            assert plies.tolist() == [-1 if length is None else length for _, length, _ in expected.values()]
        assert [len(column) for column in loaded.lookup(np.array([], int))] == [0, 0]
    for row in [0, 0, 4], [0, 0, -1], [0, 0, 2**40]:
        with pytest.raises(Unsolved):
            loaded.lookup(np.array([row]))
    with pytest.raises(InputError, match="too many dimensions"):
        loaded.lookup(np.zeros((1, 3, 2), int))


@every_form
def test_a_loaded_solution_can_be_extended_and_saved_over_itself(path, save):
    save(solved(nim((2, 2, 2))), path)
    other_stages = replace(nim((2, 3, 4)), stage=lambda heaps: -2 * sum(heaps))
    for game in nim((2, 3, 3)), other_stages:
        solved(game, known=load(path, nim())).save(path)
        expected = oracle.acyclic(game)
        assert answers(load(path, game), expected) == expected


def test_verdicts_taken_on_trust_do_not_spoil_the_file(path):
    solution = solved(nim((1, 2)), known={(0, 2): Verdict(-5, 9), (7, 7): Verdict(1, 1)})
    solution.save(path)
    load(path, nim()).save(path)
    assert dict(load(path, nim())) == dict(solution)


@every_form
def test_other_rules_are_refused(path, save):
    save(solved(nim((1, 2, 3))), path)
    for game, message in [
        (nim(misere=True), "other rules"),
        (kalah(), "other rules"),
        (replace(nim(), canonical=None), "up to symmetry"),
        (replace(nim(), canonical=lambda heaps: heaps), "another `canonical`"),
    ]:
        with pytest.raises(StorageError, match=message):
            load(path, game)
    with pytest.raises(StorageError, match="does not follow"):
        load(path, nim(misere=True), trust=True)
    reworded = replace(nim(), outcome=lambda heaps: None if sum(heaps) else -1)
    assert load(path, reworded, trust=True).verdict == (-1, 6)


def test_even_a_trusted_file_is_checked_at_an_ending(path):
    solved(nim((7, 8, 9, 10))).save(path)
    with pytest.raises(StorageError, match="does not follow"):
        load(path, nim(misere=True), trust=True)


def test_only_a_staged_file_depends_on_stage(path):
    solution, restaged = solved(nim((1, 2))), replace(nim(), stage=lambda heaps: 9 - sum(heaps))
    save_packed(solution, path)
    assert load(path, restaged).verdict == (1, 3)
    save_staged(solution, path)
    for game in restaged, replace(nim(), stage=None):
        with pytest.raises(StorageError, match="`stage`"):
            load(path, game)


def test_a_file_without_symmetry_opens_with_the_symmetric_game(path):
    solution = solved(replace(nim((1, 2)), canonical=None))
    solution.save(path)
    loaded = load(path, nim())
    assert loaded.game.canonical is None
    assert dict(loaded) == dict(solution)


def test_what_the_digest_cannot_see_is_caught_by_the_equation(path):
    (path.parent / "end").write_text("-1")
    end = str(path.parent / "end")
    game = replace(nim((1, 2)), outcome=lambda heaps: None if any(heaps) else int(Path(end).read_text()))
    solved(game).save(path)
    solution = solved(game)
    Path(end).write_text("1")
    with pytest.raises(StorageError, match="does not follow"):
        load(path, game)
    with pytest.raises(StorageError, match="changed since the game was solved"):
        solution.save(path)


def test_a_loaded_solution_shows_itself_in_a_notebook(path):
    save_packed(solved(nim((1, 2))), path)
    assert "a win in 3 plies" in load(path, nim())._repr_html_()


def test_a_newer_format_and_other_files_are_refused(path):
    solved(nim(2)).save(path)
    rewritten(path, version=3)
    with pytest.raises(StorageError, match=r"version 3 .* Upgrade"):
        load(path, nim(2))
    for other in path.parent, path.parent / "absent", __file__:
        with pytest.raises(StorageError, match=r"Cannot read|not a stored solution"):
            load(other, nim(2))


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no pipes or devices in its folders")
def test_a_pipe_and_an_endless_device_are_refused(path):
    os.mkfifo(path)
    for other in path, "/dev/zero":
        with pytest.raises(StorageError, match="not an ordinary file"):
            load(other, nim(2))


@pytest.mark.parametrize(
    ("name", "method"),
    [
        ("manifest.json", zipfile.ZIP_DEFLATED),
        ("listed.jsonl", zipfile.ZIP_DEFLATED),
        ("manifest.json", zipfile.ZIP_BZIP2),
    ],
)
def test_a_huge_member_is_refused_in_little_memory(path, name, method):
    solved(nim(2)).save(path)
    with zipfile.ZipFile(path) as archive:
        members = {each: archive.read(each) for each in archive.namelist()}
    huge = b'["fminimax solution",' + (b"[]," * 10**7 if method == zipfile.ZIP_DEFLATED else b"") + b"0]"
    with zipfile.ZipFile(path, "w", method) as archive:
        for each, content in (members | {name: huge}).items():
            archive.writestr(each, content)
    tracemalloc.start()
    try:
        with pytest.raises(StorageError, match=r"unpacks to|another method"):
            load(path, nim(2))
        assert tracemalloc.get_traced_memory()[1] < 20e6
    finally:
        tracemalloc.stop()


def test_large_and_repetitive_states_are_written_so_that_they_open(path, monkeypatch):
    for module in reader, writer:
        monkeypatch.setattr(module, "SMALL_JSON", 5000)
    states = [(step, *[0] * 2000) for step in range(40)]
    solution = solved(chain(states), *states)
    solution.save(path)
    assert dict(load(path, chain(states))) == dict(solution)


@pytest.mark.slow
@pytest.mark.parametrize("save", [save_listed, save_packed])
def test_a_small_file_with_any_byte_changed_or_cut_is_refused_or_right(path, save):
    game = Game(initial=9, moves=lambda n: [1, 2][:n], play=lambda n, m: n - m, outcome=lambda n: None if n else -1)
    solution = solved(game)
    save(solution, path)
    whole = path.read_bytes()
    for offset in range(len(whole)):
        path.write_bytes(whole[:offset])
        with pytest.raises(StorageError):
            load(path, game, trust=True)
        path.write_bytes(whole[:offset] + bytes([whole[offset] ^ 1 << offset % 8]) + whole[offset + 1 :])
        try:
            loaded = load(path, game, trust=True)
        except StorageError:
            continue
        assert dict(loaded) == dict(solution)
        del loaded  # Windows does not let a mapped file be cut


def test_a_file_that_is_overwritten_while_open_is_noticed(path):
    save_packed(solved(nim()), path)
    loaded = load(path, nim())
    save_packed(solved(nim(1)), path)
    assert loaded.verdict == (1, 11)
    loaded = load(path, nim())
    with open(path, "ab" if sys.platform == "win32" else "wb") as file:  # Windows does not let a mapped file be cut
        file.write(b"more")
    with pytest.raises(StorageError, match="Load it again"):
        loaded[(1,)]


@pytest.mark.parametrize("labels", [[(None, 0, 1), (None, 0, 1)], [(None, 0, 1), (3, 0, 1)], [(0, 1, 2)]])
def test_the_writer_refuses_segments_that_would_hide_positions(path, labels):
    layout, scores = Number(0, 9), dict.fromkeys(range(10), (0, 0))
    segments = [(*label, sorting.run_of(chunk_of(layout, scores, list(scores)), layout.bits)) for label in labels]
    with pytest.raises(ValueError, match="segment"):
        writer.write_segments(path, chain([0]), [0], lambda: Stats("compiled", 10, 0), layout, segments)
    assert not list(path.parent.iterdir())


_SAVE = """
import os
from fminimax import StorageError, solve
from fminimax.games import nim
solution = solve(nim((5, 6, 7)), engine="python")
{}
try:
    solution.save("game.fmx")
except StorageError as error:
    print(error)
"""


@pytest.mark.parametrize(
    ("mishap", "status", "files"),
    [
        pytest.param(
            *("import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (600, 600))", 0, 1),
            marks=pytest.mark.skipif(sys.platform == "win32", reason="Windows has no limit on a process's files"),
        ),
        ("os.fsync = lambda file: os._exit(9)", 9, 2),
    ],
)
def test_a_full_disk_or_a_kill_leaves_the_old_file_whole(path, mishap, status, files):
    solved(nim(1)).save(path)
    done = subprocess.run(
        [sys.executable, "-Bc", _SAVE.format(mishap)], cwd=path.parent, capture_output=True, text=True
    )
    assert (done.returncode, len(list(path.parent.iterdir()))) == (status, files)
    assert status or "Cannot write game.fmx" in done.stdout
    assert len(load(path, nim())) == 2


def test_check_writable_names_the_cause_and_leaves_nothing(tmp_path):
    check_writable(tmp_path / "new.fmx")
    assert not list(tmp_path.iterdir())
    cases = [("", "a folder"), ("a/b.fmx", "no folder"), ("x" * 300, "Cannot write")]
    if sys.platform != "win32":  # which has no pipes in its folders, and other words for a long name
        os.mkfifo(tmp_path / "pipe")
        cases += [("pipe", "ordinary"), ("x" * 300, "too long")]
    for name, message in cases:
        with pytest.raises(StorageError, match=message):
            check_writable(tmp_path / name)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such modes, and links need a privilege")
def test_saving_keeps_a_link_and_the_permissions(path):
    path.touch(0o600)
    (link := path.with_name("link")).symlink_to(path)
    solved(nim(1)).save(link)
    assert link.is_symlink()
    assert (path.stat().st_mode & 0o777, len(load(path, nim()))) == (0o600, 2)


@pytest.mark.parametrize("size", [10, 100_000], ids=["digested", "too large to digest"])
def test_a_table_edited_after_the_solve_is_caught_at_one_position_in_many(path, size):
    prizes = [0] * size
    game = Game(
        initial=0,
        moves=lambda n: (1, 2),
        play=lambda n, move: 2 * n + move,
        outcome=lambda n: None if n < 16_383 else prizes[0] if n == 20_001 else 0,
    )
    solution = solve(game, engine="python")
    assert 20_001 not in solution._scores.drawn(4096)
    prizes[0] = 1
    with pytest.raises(StorageError, match="changed since"):
        solution.save(path)
    with pytest.raises(InputError, match="other rules"):
        solve(game, known=solution)
    prizes[:2] = 0, 7  # an edit that changes no verdict
    solution.save(path)
    assert load(path, game)[20_001] == (0, None)
