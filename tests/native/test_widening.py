"""A program that has to be widened keeps its finished work, and the next process starts as wide."""

import subprocess
import sys
from contextlib import suppress
from itertools import count
from math import inf
from typing import NamedTuple
from uuid import uuid4

import pytest

from fminimax import Game, Prover, solve
from fminimax.control.budget import Budget
from fminimax.native import CompiledSolver, code_cache, program, recoding, sampling
from fminimax.packing.layouts import Number
from fminimax.packing.learning import learn, roomier, widen
from fminimax.packing.table import Table

SIDE = 120


def walk(repeats, surprise):
    """A walk over a grid, on which a player may stop. The state that shows its `surprise` comes late in any order."""

    def moves(state):
        x, y, _ = state
        steps = [(x + 1, y)] * (x < SIDE) + [(x, y + 1)] * (y < SIDE) + [(0, 0)] * (repeats and (x + y) % 7 == 3)
        return [*steps, (x, y)]

    def is_late(x, y):
        return (x, y) == ((SIDE, SIDE - 5) if repeats else (SIDE // 4, SIDE // 4))

    def play(state, move):
        stop = (5, 6) if surprise == "state" and is_late(move[0], move[1]) else (0,)
        return move[0], move[1], stop if move == state[:2] else ()

    def outcome(state):
        x, y, stop = state
        if stop and surprise != "state" and is_late(x, y):
            return surprise
        return (x * 7 + y * y) % 3 - 1 if stop else None

    return Game(initial=(0, 0, ()), moves=moves, play=play, outcome=outcome)


@pytest.fixture
def widenings(monkeypatch):
    """The positions that the job had at each widening. Nothing is remembered, and the sample knows the grid's size."""
    positions, start_again, sample = [], program.Program._start_again, program.sample

    def noted(self):
        positions.append(self.budget.positions)
        start_again(self)

    def wide_sample(*arguments):
        found = sample(*arguments)
        found.states[SIDE, SIDE, ()] = None
        found.plies = 2 * SIDE
        return found

    monkeypatch.setattr(program.Program, "_start_again", noted)
    monkeypatch.setattr(program.Program, "remember", lambda self: None)
    monkeypatch.setattr(program, "sample", wide_sample)
    monkeypatch.setattr(program, "stretch", lambda *arguments: [])
    return positions


@pytest.mark.parametrize(("repeats", "surprise"), [(False, "state"), (True, "state"), (True, 0.5), (False, inf)])
def test_a_solve_keeps_its_work_when_it_is_widened(repeats, surprise, widenings, monkeypatch):
    game, counts, tick = walk(repeats, surprise), [], Budget.tick
    expected = dict(solve(game, engine="python"))
    monkeypatch.setattr(Budget, "tick", lambda self, *counted: (counts.append(counted[0]), tick(self, *counted)))
    assert dict(solve(game, engine="compiled", threads=1)) == expected
    assert max(widenings) > recoding._MOST_IN_PYTHON
    assert counts == sorted(counts)


@pytest.mark.parametrize("repeats", [False, True])
def test_a_solve_can_be_stopped_at_any_check_and_carried_on(repeats, widenings, monkeypatch):
    game, checks = walk(repeats, "state"), count()

    def referee():
        if next(checks) % 3 == 0:
            raise TimeoutError

    solver, scores = CompiledSolver(game, [game.initial], Table(), 2, budget := Budget()), None
    monkeypatch.setattr(budget, "alarm", 0)
    monkeypatch.setattr(program, "link", lambda kernel, rules, _, link=program.link: link(kernel, rules))
    with budget.refereed(referee):
        while scores is None:
            with suppress(TimeoutError):
                scores = solver.solve()
    assert widenings and next(checks) > 6  # so it was stopped three times or more
    assert dict(scores.pairs()) == dict(solve(game, engine="python")._scores.items())


def test_a_key_beyond_the_range_of_its_number_survives_recoding():
    game = Game(initial=0, moves=lambda n: [1], play=lambda n, step: n + step, outcome=lambda n: 0 if n == 3 else None)
    wide = program.Program(game, program.entry_points.expand, [0], program.Scoring.of(game), lambda *_: 8, Budget())
    old, wide._job = Number(0, 5), None
    wide.layout = widen(old, [-1])
    keys = program.Entries(old, 0).keys([0, 7])
    with pytest.raises(program.Widened):
        recoding.recoded(wide, old, keys)
    assert [wide.entries.state(key) for key in recoding.recoded(wide, old, keys)] == [0, 7]


def test_a_prover_keeps_its_table_when_only_its_ints_are_widened(monkeypatch):
    def outcome(n):
        return (n << 62) % 3 - 1 if n == 250 else -1 if n < 0 else None

    game = Game(initial=200, moves=lambda n: [1, 2, 3] if n < 251 else [1], play=lambda n, k: n - k, outcome=outcome)
    monkeypatch.setattr(program.Program, "remember", lambda self: None)
    prover = Prover(game, engine="compiled", threads=1)
    first = prover.prove().stats.positions
    assert prover.verdict(251) == solve(game, 251, engine="python").verdict
    assert next(iter(prover._choice.kept(None).values()))._program.width == 128
    assert prover.prove().stats.positions < first / 10


class Hands(NamedTuple):
    mine: tuple
    theirs: tuple
    turn: int


def test_sampling_finds_long_sequences_that_random_games_end_before():
    def play(state, move):
        return Hands(state.theirs, (*state.mine, 1) if move == 0 else state.mine, -1 if move > 1 else state.turn + 1)

    game = Game(
        initial=Hands((), (), 0),
        moves=lambda state: range(len(state.mine) == 6, 8),
        play=play,
        outcome=lambda state: 1 if state.turn < 0 else None,
    )
    found = sampling.sample(game, [game.initial], True, Budget())
    longer = sampling.stretch(game, found, learn(found.states), True, Budget())
    assert max(len(state.theirs) for state in found.states) < 4
    assert max(len(state.theirs) for state in longer) == 6


def test_a_sequence_that_grows_gets_the_spare_bits_and_so_does_its_like():
    old = learn([Hands((), (1, 1), 0), Hands((1, 1), (), 0)])
    new = widen(old, [Hands((1, 1, 1), (), 0)])
    lengths = [[part.most for part in roomier(old, new, bits).parts[:2]] for bits in (0, 14, 64)]
    assert lengths == [[3, 2], [4, 4], [6, 6]]


SCRIPT = """
import sys
from enum import Enum
from typing import NamedTuple

from fminimax import Game, solve
from fminimax.compiler import module
from fminimax.native import linking, program

def make(prize):
    class Mark(Enum):
        NONE, FOUND = 0, 1

    class State(NamedTuple):
        left: int
        mark: Mark

    def moves(state):
        steps = []
        for step in range(min(state.left, 2) + 1):
            steps.append((step, Mark.FOUND if state.left == 2 else Mark.NONE))
        return steps

    def play(state, move):
        return State(state.left - move[0] if move[0] else -1, move[1])

    def outcome(state):
        return None if state.left > 0 else prize if state.mark is Mark.FOUND else 0

    return Game(initial=State(60, Mark.NONE), moves=moves, play=play, outcome=outcome)

def counted(owner, name):
    calls, function = [], getattr(owner, name)
    setattr(owner, name, lambda *arguments: (calls.append(name), function(*arguments))[1])
    return calls

work = counted(program.Program, "_start_again"), counted(module, "_write"), counted(linking, "_machine_code")
solution = solve(make(eval(sys.argv[1])), engine="compiled", threads=1)
print(*map(len, work))
print(sorted(map(repr, solution.items())))
"""


@pytest.mark.slow
def test_another_process_starts_as_wide_and_lowers_in_one_pass(tmp_path):
    def run(prize):
        output = subprocess.run([sys.executable, "rules.py", prize], cwd=tmp_path, capture_output=True, text=True)
        assert output.returncode == 0, output.stderr
        counts, results = output.stdout.splitlines()
        return list(map(int, counts.split())), results

    (tmp_path / "rules.py").write_text(SCRIPT.replace("FOUND = 0, 1", f"FOUND = 0, {uuid4().int}"))
    (widenings, passes, _), results = run("0.5")
    assert widenings > 0 and passes > 3
    assert run("0.5") == ([0, 1, 0], results)
    (widenings, _, _), results = run("1")
    assert widenings > 0 and "value=1," in results and "1.0" not in results


@pytest.mark.parametrize("note", [b"", b"not a pickle", b"\x80\x04K\x07.", b"\x80\x04}."], ids=repr)
def test_a_note_that_makes_no_sense_is_ignored(note, monkeypatch):
    recall = code_cache.recall
    monkeypatch.setattr(code_cache, "recall", lambda name: note if "Plan(" in name else recall(name))
    game = Game(initial=9, moves=lambda n: [1, 2], play=lambda n, k: n - k, outcome=lambda n: -1 if n < 1 else None)
    assert dict(solve(game, engine="compiled")) == dict(solve(game, engine="python"))
