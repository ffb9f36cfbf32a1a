"""Games whose states are pmaps with keys that come and go."""

import pickle

import pytest
from pyrsistent import pmap

from fminimax import LOSS, Game, load, prove, solve
from fminimax.packing.layouts import fits
from fminimax.packing.learning import Unpackable, learn, widen

# Take a stone from a heap, or merge a heap into the next. An empty heap loses its key.
HEAPS = Game(
    initial=pmap({"heaps": pmap({(0, 0): 2, (0, 1): 1, (0, 3): 3}), "plies": 0}),
    moves=lambda state: [(cell, merges) for cell in state.heaps for merges in (False, True)[: 1 + (cell[1] < 4)]],
    play=lambda state, move: state.update({"heaps": moved(state.heaps, *move), "plies": state.plies + 1}),
    outcome=lambda state: None if state.heaps else LOSS,
    stage=lambda state: state["plies"],
)


def moved(heaps, cell, merges):
    if merges:
        return heaps.remove(cell).update_with(lambda old, new: old + new, {(0, cell[1] + 1): heaps[cell]})
    return heaps.set(cell, heaps[cell] - 1) if heaps[cell] > 1 else heaps.discard(cell)


@pytest.mark.slow
def test_in_memory_in_a_file_and_on_disk(tmp_path):
    expected, found = solve(HEAPS, engine="python"), solve(HEAPS, engine="compiled")
    found.save(tmp_path / "heaps.fmx")
    loaded, part = load(tmp_path / "heaps.fmx", HEAPS), pmap({"heaps": pmap({(0, 3): 2}), "plies": 4})
    continued = solve(HEAPS, known=solve(HEAPS, part, engine="compiled"), engine="compiled")
    for solution in found, loaded, continued, solve(HEAPS, workdir=tmp_path / "work"):
        assert dict(solution.items()) == dict(expected.items())
        assert all(solution[state] == verdict for state, verdict in expected.items())
    assert prove(HEAPS, engine="compiled").verdict == expected.verdict


@pytest.mark.slow
def test_a_key_that_the_sample_never_saw_widens_the_packing():
    game = Game(
        initial=(0, pmap()),
        moves=lambda state: (0, 1),
        play=lambda state, on: (state[0] + 1, state[1].set(state[0] // 150, "seen")) if on else (-1, pmap()),
        outcome=lambda state: len(state[1]) if state[0] in (-1, 400) else None,
        again=lambda state, on, after: True,
    )
    assert dict(solve(game, engine="compiled").items()) == dict(solve(game, engine="python").items())


def test_each_pmap_has_its_own_key():
    boards = [pmap(), pmap({1: None}), pmap({1: 0}), pmap({2: 0}), pmap({1: 0, "turn": (1, 2)})]
    layout = pickle.loads(pickle.dumps(widen(learn(boards[:3]), boards[3:])))
    assert [layout.unpack(layout.pack(board)) for board in boards] == boards
    assert not fits(layout, pmap({3: 0}))


def test_equal_keys_of_two_types_are_refused():
    with pytest.raises(Unpackable, match="1 and True"):
        learn([pmap({1: "x"}), pmap({True: "o"})])
