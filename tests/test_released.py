"""Whatever users stored with a release opens in every later one."""

import pickle

import pytest
from fixtures import released
from fixtures.released import FOLDER, SOLVED

from fminimax import load, solve
from fminimax.games import nim

FILES = [(name, way) for name, (_, ways) in SOLVED.items() for way in ways]


def answers(solution):
    return {state: (verdict, solution.best_moves(state)) for state, verdict in solution.items()}


@pytest.mark.parametrize(("name", "way"), FILES)
def test_every_stored_position_agrees_with_a_fresh_solve(name, way):
    make, _ = SOLVED[name]
    loaded, fresh = load(FOLDER / f"{name}.{way}.fmx", make()), solve(make(), engine="python")
    assert answers(loaded) == answers(fresh)
    assert (len(loaded), loaded.roots, loaded.verdict) == (len(fresh), fresh.roots, fresh.verdict)


def test_a_file_with_known_verdicts_opens():
    fresh = solve(nim((2, 3, 4)), known={(0, 2, 2): (-1, 4)}, engine="python")
    assert dict(load(FOLDER / "nim-known.fmx", nim())) == dict(fresh)


def test_pickles_of_the_public_types_open():
    def contents(value):
        return type(value), (value.args, vars(value)) if isinstance(value, Exception) else value

    values = pickle.loads((FOLDER / "values.pickle").read_bytes())
    assert list(map(contents, values)) == list(map(contents, released.public_values()))


def test_a_pickled_solution_opens(tmp_path):
    solution = pickle.loads((FOLDER / "solution.pickle").read_bytes())
    solution.save(tmp_path / "again.fmx")
    again = load(tmp_path / "again.fmx", solution.game)
    assert answers(solution) == answers(again) == answers(released.solution_in_memory())
