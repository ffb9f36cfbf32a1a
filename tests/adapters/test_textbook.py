"""GameState, minimax and from_state, against alpha-beta as the textbooks print it."""

import subprocess
import sys
import threading
from collections import Counter as Tally
from collections import OrderedDict, defaultdict
from dataclasses import dataclass
from functools import partial
from math import inf

import pytest
from fixtures.own_games import Cells
from hypothesis import given
from hypothesis import strategies as st

from fminimax import InputError, RuleError, search, solve
from fminimax.adapters import GameState, from_state, minimax
from fminimax.introspection.snapshot import snapshot

LINES = [(0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)]


def textbook(state, depth, alpha, beta, maximizing):
    if depth == 0 or state.is_terminal():
        return state.evaluate(), None
    best = None
    for move in state.get_legal_moves():
        score, _ = textbook(state.make_move(move), depth - 1, alpha, beta, not maximizing)
        if best is None or (score > best[0] if maximizing else score < best[0]):
            best = score, move
        alpha, beta = (max(alpha, score), beta) if maximizing else (alpha, min(beta, score))
        if beta <= alpha:
            break
    return best


class Tree(GameState):
    """A node is (its score, its children). Each evaluation is logged."""

    def __init__(self, node, log, path=()):
        self.node, self.log, self.path = node, log, path

    def get_legal_moves(self):
        return [[index] for index in range(len(self.node[1]))]

    def make_move(self, move):
        assert isinstance(move, list)
        return Tree(self.node[1][move[0]], self.log, (*self.path, *move))

    def is_terminal(self):
        return not self.node[1]

    def evaluate(self):
        self.log.append(self.path)
        return self.node[0]

    def __eq__(self, other):
        raise AssertionError("states must not be compared")


class Counter(GameState):
    def __init__(self, value):
        self.value = value

    def get_legal_moves(self):
        return [1, 2]

    def make_move(self, move):
        return type(self)(self.value + 1 if move == 1 else self.value - 2)

    def is_terminal(self):
        return False

    def evaluate(self):
        return self.value


class Noughts(GameState):
    """Tic-tac-toe on a list, with neither __eq__ nor __hash__. Its moves are lists too."""

    def __init__(self, cells=(0,) * 9, turn=1):
        self.cells, self.turn = list(cells), turn

    def get_legal_moves(self):
        return [[cell // 3, cell % 3] for cell in range(9) if not self.cells[cell]]

    def make_move(self, move):
        assert isinstance(move, list)
        after = type(self)(self.cells, -self.turn)
        after.cells[3 * move[0] + move[1]] = self.turn
        return after

    def is_terminal(self):
        return all(self.cells) or self.evaluate() != 0

    def evaluate(self):
        cells = self.cells
        return next((cells[a] for a, b, c in LINES if cells[a] == cells[b] == cells[c] != 0), 0)


SCORES = st.integers(-3, 3) | st.sampled_from([0.5, -inf, inf])
TREES = st.recursive(
    st.tuples(SCORES, st.just([])), lambda nodes: st.tuples(SCORES, st.lists(nodes, min_size=1, max_size=4))
)


@given(TREES, st.integers(0, 5), st.just((-inf, inf)) | st.tuples(SCORES, SCORES), st.booleans())
def test_minimax_reads_the_same_leaves_and_gives_the_same_answer(tree, depth, window, maximizing):
    ours, theirs = [], []
    answer = minimax(Tree(tree, ours), depth, *window, maximizing)
    assert answer == textbook(Tree(tree, theirs), depth, *window, maximizing)
    assert ours == theirs


def test_a_counter_that_never_ends():
    assert minimax(Counter(0), 2, -inf, inf, True) == (-1, 1)
    assert minimax(Counter(0), 0, -inf, inf, True) == (0, None)
    assert minimax(Counter(0), 3, -inf, inf, False) == (-3, 2)
    assert search(from_state(Counter(0), maximizing_player=False), depth=3, engine="python").value == 3


def test_minimax_goes_deeper_than_the_recursion_limit():
    class Corridor(Counter):
        def get_legal_moves(self):
            return [1]

    assert minimax(Corridor(0), 5000) == (5000, 1)


@pytest.mark.slow
def test_every_position_of_tic_tac_toe():
    solution = solve(from_state(Noughts()), engine="python")
    assert len(solution) == 5478
    for position, verdict in solution.items():
        state = position.native
        assert verdict.value == state.turn * textbook(state, 9, -1, 1, state.turn == 1)[0]
    assert solution.best_moves(solution.game.notation.read("(0,0) (0,1) (1,1) (0,2)")) == ((2, 2),)


def test_a_state_with_its_own_equality_and_no_player_in_it():
    @dataclass(frozen=True)
    class Walk(Counter):
        value: int

        def is_terminal(self):
            return abs(self.value) > 2

    solution = solve(from_state(Walk(0)), engine="python")
    assert {verdict.value for position, verdict in solution.items() if position.native == Walk(-1)} == {-3, 3}


def test_a_state_that_hides_its_contents_is_known_by_its_moves():
    class Locked(Noughts):
        def __init__(self, *arguments):
            super().__init__(*arguments)
            self.lock = threading.Lock()

    start = [1, -1, 0, 0, 1, 0, 0, 0, -1], 1
    locked, plain = solve(from_state(Locked(*start)), engine="python"), solve(from_state(Noughts(*start)))
    assert (locked.options(), locked.line()) == (plain.options(), plain.line())
    assert len(locked) > len(plain)


@pytest.mark.parametrize(
    ("kind", "positions"), [(dict, 35), (Tally, 35), (partial(defaultdict, int), 35), (OrderedDict, 65)]
)
def test_equal_dicts_are_one_position_whatever_their_order(kind, positions):
    class Owned(Cells):
        def make_move(self, cell):
            return Owned(kind({**self.owner, cell: len(self.owner) % 2}))

    assert len(solve(from_state(Owned(kind())))) == positions


def test_sorting_a_dict_does_not_confuse_the_objects_that_it_shares():
    first, second = Cells(1), Cells(2)
    states = [{"a": first, "b": second}, first], [{"b": second, "a": first}, second]
    assert snapshot(states[0], 100, ordered=False) != snapshot(states[1], 100, ordered=False)


def test_snapshots_keep_apart_what_may_behave_differently():
    class Player:
        pass

    def holding(**attributes):
        holder = Player()
        vars(holder).update(attributes)
        return holder

    white, black = holding(score=0), holding(score=0)
    ring = [holding()]
    ring[0].ring = ring
    different = [
        *(holding(turn=marker) for marker in (object(), object(), Player(), Player(), 1, 1.0, True, [1], (1,))),
        *(holding(players=[white, black], turn=player) for player in (white, black)),
        {1: 2, 3: 4},
        {3: 4, 1: 2},
        ring,
    ]
    assert len({snapshot(item, 100) for item in different} - {None}) == len(different)
    assert snapshot(list(range(101)), 100) is None


@pytest.mark.parametrize(
    ("method", "answer", "words"),
    [("get_legal_moves", [], "is_terminal"), ("make_move", None, "new state"), ("evaluate", None, "a number")],
)
def test_broken_methods_are_named(method, answer, words):
    broken = type("Broken", (Counter,), {method: lambda *arguments: answer})
    with pytest.raises(RuleError, match=rf"{method}\(\).*{words}"):
        minimax(broken(0), 2)


@pytest.mark.parametrize(
    "arguments", [(Counter(0), -1), (Counter(0), 1.5), (Counter(0), 1, None), (Counter, 1), (5, 1)]
)
def test_bad_arguments(arguments):
    with pytest.raises(InputError):
        minimax(*arguments)


def test_importing_needs_none_of_the_libraries():
    code = (
        "import sys; sys.modules.update(chess=None, easyAI=None, pyspiel=None, numpy=None)\n"
        "import fminimax.adapters as adapters; adapters.from_chess()"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.stderr.endswith('pip install "chess>=1.11"\n')
