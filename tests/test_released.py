"""Whatever users stored with a release opens in every later one."""

import json
import pickle
import zipfile
from dataclasses import replace

import pytest
from fixtures import own_games, released
from fixtures.released import FOLDER, SOLVED, made

from fminimax import StorageError, ZobristBoard, adapters, games, load, solve
from fminimax.games import nim
from fminimax.introspection.fingerprints import version1
from fminimax.storage import identity

FILES = [(name, way) for name, (_, ways) in SOLVED.items() for way in ways]


def answers(solution):
    return {state: (verdict, solution.best_moves(state)) for state, verdict in solution.items()}


@pytest.fixture(autouse=True)
def reworded(monkeypatch):
    """Make every digest differ, as happens when the bundled games or the adapters are edited or moved."""
    monkeypatch.setattr(version1, "matches", lambda *arguments: False)


@pytest.mark.parametrize(("name", "way"), FILES)
def test_every_stored_position_agrees_with_a_fresh_solve(name, way):
    make, _ = SOLVED[name]
    loaded, fresh = load(FOLDER / f"{name}.{way}.fmx", made(make)), solve(make(), engine="python")
    assert answers(loaded) == answers(fresh)
    assert (len(loaded), loaded.roots, loaded.verdict) == (len(fresh), fresh.roots, fresh.verdict)


@pytest.mark.parametrize(
    ("file", "make"),
    [
        ("nim.compiled", lambda: nim(misere=True)),
        ("nim-misere.python", nim),
        ("nim-known", lambda: nim(misere=True)),
        ("nim.disk", lambda: replace(nim(), stage=lambda heaps: 1 - sum(heaps))),
        ("connect-four.compiled", lambda: games.connect_four(5, 2)),
        ("connect-four.disk", lambda: games.connect_four(4, 3)),
        ("connect-four.python", lambda: games.connect_four(2, 4)),
        ("tic-tac-toe.compiled", lambda: games.tic_tac_toe(k=2)),
        ("othello.compiled", lambda: games.othello(4, 4, empties_to_winner=True)),
        ("dots-and-boxes.python", lambda: games.dots_and_boxes(1, 2)),
        ("kalah.python", lambda: games.kalah(3, 2)),
        ("mu-torere.python", games.three_mens_morris),
        ("tree.compiled", lambda: games.tree([[3, 5.5], [2, [9, -2]]])),
        ("from-openspiel.python", lambda: adapters.from_openspiel("nim(pile_sizes=1;2;2,is_misere=false)")),
        ("from-state-by-attributes.python", lambda: adapters.from_state(own_games.Cells({}), False)),
        ("own-nim-for-stakes.compiled", lambda: own_games.nim_for_stakes(3)),
        ("own-nim-for-stakes.python", nim),
    ],
)
def test_other_rules_are_refused(file, make):
    with pytest.raises(StorageError):
        load(FOLDER / f"{file}.fmx", made(make))


def without_probes(name, folder):
    with zipfile.ZipFile(FOLDER / name) as old, zipfile.ZipFile(folder / name, "w") as new:
        new.writestr("listed.jsonl", old.read("listed.jsonl"))
        new.writestr("manifest.json", json.dumps(json.loads(old.read("manifest.json")) | {"probes": []}))
    return folder / name


@pytest.mark.parametrize("name", ["nim.python.fmx", "nim-known.fmx"])
def test_rules_that_differ_only_at_the_one_ending_are_refused(monkeypatch, tmp_path, name):
    monkeypatch.setattr(identity, "MANY", 3)
    assert (0, 0, 0) not in load(FOLDER / name, nim())._scores.drawn(3)
    with pytest.raises(StorageError, match=r"verdict of \(0, 0, 0\)"):
        load(without_probes(name, tmp_path), nim(misere=True))


@pytest.mark.parametrize("place", range(4))
def test_a_table_is_checked_at_every_position_and_not_at_a_sample(monkeypatch, tmp_path, place):
    monkeypatch.setattr(identity, "MANY", 0)
    a, b, c, d = (leaf + (index == place) for index, leaf in enumerate([3, 5.5, 9, -1]))
    with pytest.raises(StorageError, match="does not follow"):
        load(without_probes("tree.python.fmx", tmp_path), games.tree([[a, b], [2, [c, d]]]))


@pytest.mark.parametrize(
    ("path", "make"),
    [(FOLDER / "own-race.disk.fmx", own_games.race), (FOLDER / "own-zobrist.python.fmx", own_games.pairs)],
)
def test_the_digests_of_users_own_rules_still_match(path, make, monkeypatch):
    """Otherwise their large files would open only after a check of every position."""
    monkeypatch.undo()
    with zipfile.ZipFile(path) as archive:
        stored = json.loads(archive.read("manifest.json"))["identity"]
    assert stored["rules"][0] == version1.digest_of(make(), version1.RULES)
    assert identity.matched(path.name, 1, stored, make(), trust=False)[1] == identity.Doubt.SOME


def test_a_file_with_known_verdicts_opens():
    fresh = solve(nim((2, 3, 4)), known={(0, 2, 2): (-1, 4)}, engine="python")
    assert dict(load(FOLDER / "nim-known.fmx", nim())) == dict(fresh)


def test_pickles_of_the_public_types_open():
    def contents(value):
        return type(value), (value.args, vars(value)) if isinstance(value, Exception) else value

    values = pickle.loads((FOLDER / "values.pickle").read_bytes())
    assert list(map(contents, values)) == list(map(contents, released.public_values()))


def test_a_pickled_zobrist_board_opens():
    pytest.importorskip("pvectorc", reason="pyrsistent's pickles name its C extension")
    assert pickle.loads((FOLDER / "zobrist.pickle").read_bytes()) == ZobristBoard("x.o", seed=3)


def test_a_pickled_solution_opens(tmp_path):
    solution = pickle.loads((FOLDER / "solution.pickle").read_bytes())
    solution.save(tmp_path / "again.fmx")
    again = load(tmp_path / "again.fmx", solution.game)
    assert answers(solution) == answers(again) == answers(released.solution_in_memory())


def test_pickles_of_every_kind_of_table_open():
    for pickled in (FOLDER / "tables.pickle").read_bytes(), pickle.dumps(released.tables_in_memory()):
        *solutions, folded = pickle.loads(pickled)
        assert list(map(answers, solutions)) == [answers(released.solution_in_memory())] * 3
        assert dict(folded) == dict(released.tables_in_memory()[-1])
