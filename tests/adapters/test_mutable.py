"""from_mutable, and GameStates in the compiled engine, against a plain recursion over the rules as they are written."""

import csv
import pickle
from collections import Counter, OrderedDict, defaultdict, deque
from copy import deepcopy
from dataclasses import dataclass, field, replace
from enum import Enum
from fractions import Fraction
from random import Random
from threading import Lock
from types import SimpleNamespace
from typing import NamedTuple

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyrsistent import plist, pmap, pvector
from support.marks import one_quick_in, slow

from fminimax import (
    LOSS,
    EngineError,
    Game,
    InputError,
    Notation,
    RuleError,
    StorageError,
    Unsolved,
    ZobristBoard,
    check,
    export,
    load,
    prove,
    search,
    solve,
    verify,
)
from fminimax.adapters import GameState, from_mutable, from_state
from fminimax.adapters.wrapping import Position
from fminimax.packing.freezing import freeze, thaw

ENGINES = "python", "compiled"


def negamax(rules, state):
    """The value of a state, with no table, no freezing and no adapter."""
    if (outcome := rules["outcome"](deepcopy(state))) is not None:
        return outcome
    copies = ((deepcopy(state), move) for move in rules["moves"](deepcopy(state)))
    afters = (copy if (after := rules["play"](copy, move)) is None else after for copy, move in copies)
    return max(-negamax(rules, after) for after in afters)


def heaps_rules(initial, heaps_of):
    """Nim, over any state from which `heaps_of` gives something to index with 0 and 1."""

    def play(state, move):
        heaps_of(state)[move[0]] -= move[1]

    return {
        "initial": initial,
        "moves": lambda state: [[at, n] for at in range(2) for n in range(1, heaps_of(state)[at] + 1)],
        "play": play,
        "outcome": lambda state: None if heaps_of(state)[0] or heaps_of(state)[1] else LOSS,
    }


class Colour(Enum):
    RED = 0
    BLUE = 1


class Table:
    def __init__(self, heaps):
        self.heaps, self.colour = heaps, Colour.RED


class Slotted:
    __slots__ = ("heaps", "unused")

    def __init__(self, heaps):
        self.heaps = heaps


@dataclass
class Piece:
    at: int


@dataclass
class Race:
    pieces: list = field(default_factory=lambda: [Piece(0), Piece(1)])
    visited: set = field(default_factory=set)
    last: deque = field(default_factory=deque)
    steps: defaultdict = field(default_factory=lambda: defaultdict(int))

    def moves(self):
        return [(at, n) for at, piece in enumerate(self.pieces) for n in (1, 2) if self.is_free(piece.at + n)]

    def is_free(self, cell):
        return cell < 6 and cell not in self.visited

    def play(self, move):
        piece = self.pieces[move[0]]
        piece.at += move[1]
        self.visited.add(piece.at)
        self.steps[move[1]] += 1
        self.last.append(move[0])
        if len(self.last) > 2:
            self.last.popleft()
        if piece.at == 5:
            self.winner = move[0]

    def outcome(self):
        return None if self.moves() else self.steps[1] - self.steps[2] - sum(self.last)


class Pair(NamedTuple):
    heaps: list
    name: str


def claim(state, cell):
    state["owner"][cell] = state["turn"]
    state["turn"] = "x" if state["turn"] == "o" else "o"


def array_rules(grid, outcome):
    """Each player in turn fills the first empty cell of a row with their own number."""

    def play(state, row):
        grid = state[0].copy() if row else deepcopy(state)[0]
        grid[row, next(at for at, cell in enumerate(grid[row]) if not cell)] = state[1]
        return grid, 3 - state[1]

    def moves(state):
        return [row for row in range(state[0].shape[0]) if 0 in state[0][row]]

    return {
        "initial": (grid, 1),
        "moves": moves,
        "play": play,
        "outcome": lambda s: None if moves(s) else outcome(s[0]),
    }


COMPILING = {
    "list": heaps_rules([2, 3], lambda state: state),
    "dict": heaps_rules({1: 3, 0: 2}, lambda state: state),
    "counter": heaps_rules(Counter({1: 3, 0: 2}), lambda state: state),
    "named tuple": heaps_rules(Pair([2, 3], "nim"), lambda state: state.heaps),
    "object": heaps_rules(Table([2, 3]), lambda state: state.heaps),
    "slots": heaps_rules([Slotted([2, 3])], lambda state: state[0].heaps),
    "race": {"initial": Race(), "moves": Race.moves, "play": Race.play, "outcome": Race.outcome},
    "int8 array": array_rules(np.zeros((2, 3), np.int8), lambda g: int(g[0][0] == g[-1, -1] < 2) - int(max(g[1]))),
    "bool array": array_rules(np.zeros((3, 2), bool), lambda g: int(g[0][0]) + g.size + len({g[1][0], 1})),
    "nested dicts": {
        "initial": {"turn": "x", "owner": {}},
        "moves": lambda state: {cell for cell in ("b2", "a1", "c1", "a2") if cell not in state["owner"]},
        "play": claim,
        "outcome": lambda s: None if len(s["owner"]) < 4 else (s["owner"]["a1"] == s["owner"]["c1"]) - 0.5,
    },
}
SHARED = [2, 3]
IN_PYTHON = {
    "shared list": (heaps_rules([SHARED, SHARED], lambda state: state[len(state[0]) % 2]), "in two places"),
    "ordered dict": (heaps_rules(OrderedDict({1: 3, 0: 2}), lambda state: state), "OrderedDict"),
    "array arithmetic": (heaps_rules(np.array([2, 3]), lambda state: state), "int64"),
    "array bools": (array_rules(np.zeros((2, 3)), lambda g: int((g[0][0] > 0) + (g[1][0] > 0))), "bool"),
    "array method": (array_rules(np.zeros((2, 3)), lambda g: int(g[0].sum())), "only for indexing"),
    "array row": (array_rules(np.zeros((2, 3)), lambda g: int(all(g[0] == 1))), "only for indexing"),
    "order of a dict": (
        heaps_rules({1: 3, 0: 2}, lambda state: state)
        | {"outcome": lambda heaps: None if all(heaps.values()) else next(iter(deepcopy(heaps).copy().values()))},
        "order",
    ),
    "fraction": (heaps_rules([2, 3, Fraction(1, 2)], lambda state: state), "Fraction"),
}


def agrees_everywhere(rules, solution):
    assert len(solution) >= 11
    for state, verdict in solution.items():
        assert verdict.value == negamax(rules, state.native)
        assert solution[state.native] == verdict


@pytest.mark.parametrize("name", one_quick_in(12, COMPILING))
def test_both_engines_agree_with_the_rules_as_written_and_save(name, tmp_path):
    rules = COMPILING[name]
    before, game = freeze(rules["initial"]), from_mutable(**rules)
    python, compiled = (solve(game, engine=engine) for engine in ENGINES)
    agrees_everywhere(rules, python)
    assert dict(compiled.items()) == dict(python.items())
    assert freeze(rules["initial"]) == before
    for solution in python, compiled:
        solution.save(tmp_path / "game.fmx")
        assert dict(load(tmp_path / "game.fmx", from_mutable(**rules)).items()) == dict(python.items())


@pytest.mark.parametrize("name", IN_PYTHON)
def test_states_that_cannot_be_packed_run_in_python_and_save(name, tmp_path):
    rules, reason = IN_PYTHON[name]
    solution = solve(game := from_mutable(**rules))
    agrees_everywhere(rules, solution)
    solution.save(tmp_path / "game.fmx")
    assert dict(load(tmp_path / "game.fmx", game).items()) == dict(solution.items())
    with pytest.raises(EngineError, match=reason):
        solve(game, engine="compiled")


@pytest.mark.slow
def test_a_list_that_comes_to_be_shared_is_not_packed_as_two():
    def play(rows, move):
        rows[0][0] += 1
        rows[1] = rows[0] if rows[0][0] == 400 else rows[1]  # later than any playout of the sample goes

    game = from_mutable(
        initial=[[0], [0]], moves=lambda _: [0], play=play, outcome=lambda r: r[1][0] if r[0][0] > 401 else None
    )
    assert solve(game, engine="python").verdict.value == 402
    with pytest.raises(EngineError, match="in two places"):
        solve(game, engine="compiled")


@pytest.mark.parametrize("engine", ["python", slow("compiled")])
def test_every_other_field_sees_the_state_as_written(engine):
    game = from_mutable(
        **COMPILING["list"],
        canonical=lambda heaps: heaps.sort(),
        again=lambda heaps, move, after: move == [0, 2] and after[1:] == [3],
        bounds=lambda heaps: (-1, 1),
        priority=lambda heaps, move: heaps.pop() + move.pop(),
        heuristic=lambda heaps: heaps.count(0) / 4,
    )
    assert len(solve(game, engine=engine)) == 9
    assert prove(game, [2, 3], engine=engine).verdict.value == 1
    assert search(game, [3, 3], depth=1, engine=engine).value == 0


def test_states_are_given_and_shown_as_written():
    game = from_mutable(**COMPILING["list"])
    solution = solve(game, [2, 2], known={game.initial: (1, 5)})
    assert (solution.best_moves([1, 2]), solution.line([0, 2]), [1, 1] in solution) == (((1, 1),), ((1, 2),), True)
    for states in [[1, 1], [0, 1]], np.array([[1, 1], [0, 1]]):
        assert solution.lookup(states)[0].tolist() == [-1, 1]
    assert game.notation.read(game.notation.write(game.play([2, 3], (0, 1)))).native == [1, 3]
    with pytest.raises(Unsolved, match=r"\[9, 9\]"):
        solution[[9, 9]]
    with pytest.raises(ValueError, match=r"like the first state, \[2, 3\]"):
        game.notation.read("(2, 3)")
    assert repr(from_mutable(**COMPILING["object"]).initial) == "Table(colour=<Colour.RED: 0>, heaps=[2, 3])"
    assert pickle.loads(pickle.dumps(game.initial)) == game.initial
    assert check(game).ok


def test_a_notation_is_written_over_the_users_states():
    notation = Notation(
        read=lambda text: list(map(int, text.split())),
        write=lambda heaps: f"{heaps.pop(0)} {heaps.pop()}",
        move=lambda heaps, move: f"{heaps[move.pop(0)]}-{move.pop()}",
    )
    game = from_mutable(**COMPILING["list"], notation=notation)
    assert game.notation.read("2 3") == game.initial
    assert (game.notation.draw(game.initial), game.notation.move(game.initial, next(game.moves([2, 3])))) == (
        "2 3",
        "2-1",
    )


def test_a_file_is_tied_to_the_methods_of_the_classes_in_a_state(tmp_path):
    def game(step):
        class Pile:
            def __init__(self):
                self.left = 9

            def take(self, n):
                self.left -= n * step

        return from_mutable(
            initial=[Pile()],
            moves=lambda s: [1, 2],
            play=lambda s, n: s[0].take(n),
            outcome=lambda s: LOSS if s[0].left <= 0 else None,
        )

    solve(game(1)).save(tmp_path / "pile.fmx")
    assert len(load(tmp_path / "pile.fmx", game(1))) == 11
    with pytest.raises(StorageError, match="other rules"):
        load(tmp_path / "pile.fmx", game(2))


@dataclass(unsafe_hash=True)
class Guarded:
    def __getstate__(self):
        return {}


FIRST, SECOND = Table([1, 1]), Table([2, 2])


def test_what_a_copy_would_get_wrong_is_refused():
    rules = {"moves": lambda state: [0], "play": lambda state, move: None, "outcome": lambda state: None}
    with pytest.raises(InputError, match="also name from outside"):
        from_mutable(**rules | {"outcome": lambda state: int(state[0] is FIRST)}, initial=[FIRST])
    with pytest.raises(RuleError, match="also name from outside"):
        solve(from_mutable(**rules | {"play": lambda state, move: [SECOND]}, initial=[]))
    with pytest.raises(RuleError, match="a move holds a Table of the state"):
        solve(from_mutable(**rules | {"moves": lambda state: [(state[0], 1)]}, initial=[Table([])]))
    for hidden in bytearray(2), Random(0), plist([Table([])]), Guarded():
        with pytest.raises(InputError, match="which cannot be compared by its content"):
            from_mutable(**rules, initial=[hidden])
    fixed = [plist([1]), ZobristBoard((0, 1)), np.int8(1), object(), len]
    assert from_mutable(**rules, initial=fixed).initial.native == fixed
    with pytest.raises(InputError, match="two views of one array"):
        from_mutable(**rules, initial=[grid := np.zeros((2, 2)), grid[0]])
    with pytest.raises(RuleError, match="`play` must be a function"):
        from_mutable(**rules | {"play": 5}, initial=[])


def test_a_dict_keeps_its_order_in_a_file(tmp_path):
    game = from_mutable(**IN_PYTHON["order of a dict"][0])
    solve(game).save(tmp_path / "game.fmx")
    assert {tuple(state.native) for state in load(tmp_path / "game.fmx", game)} == {(1, 0)}


def test_game_points_to_from_mutable():
    with pytest.raises(RuleError, match="from_mutable"):
        solve(Game(**COMPILING["list"]))
    with pytest.raises(RuleError, match="from_mutable"):
        solve(Game(initial=FIRST, moves=lambda _: [0], play=lambda *_: Table([]), outcome=lambda _: None))


KEYS = st.integers(0, 3) | st.sampled_from(["a", "b", None, Colour.RED, (0, 1), ("a", 1), frozenset({1})])
VALUES = st.recursive(
    KEYS | st.sets(KEYS, max_size=3),
    lambda parts: st.one_of(
        *(st.lists(parts, max_size=3).map(build) for build in (list, tuple, deque, pvector)),
        *(st.dictionaries(KEYS, parts, max_size=3).map(build) for build in (dict, OrderedDict, pmap)),
        parts.map(Piece),
        parts.map(lambda part: SimpleNamespace(part=part)),
        parts.map(lambda part: Pair(part, "")),
    ),
    max_leaves=8,
)


@given(VALUES)
def test_thawing_gives_back_an_equal_value_with_the_same_form(value):
    form = freeze(value)
    assert thaw(form) == value
    assert not isinstance(value, dict) or list(thaw(form)) == list(value)
    assert len({form, freeze(thaw(form)), freeze(deepcopy(value))}) == 1


@given(st.lists(KEYS, unique=True).flatmap(lambda keys: st.tuples(st.just(keys), st.permutations(keys))))
def test_the_order_of_a_dict_does_not_count(orders):
    assert len({freeze({key: [key] for key in keys}) for keys in orders}) == 1


def test_thawing_keeps_what_is_shared_even_in_a_ring():
    table = Table([])
    table.heaps += [table, {table: table.heaps}, {table}]
    copy = thaw(freeze(table))
    assert copy.heaps == [copy, {copy: copy.heaps}, {copy}]
    assert copy is not table


class Strip(GameState):
    """Players colour two free neighbours, until one cannot. Its moves are lists."""

    def __init__(self, cells=7):
        self.cells, self.sign = [0] * cells, 1

    def get_legal_moves(self):
        return [[at, at + 1] for at in range(len(self.cells) - 1) if self.cells[at : at + 2] == [0, 0]]

    def make_move(self, move):
        after = deepcopy(self)
        for at in move + []:  # noqa: RUF005 (only a list will do)
            after.cells[at] = self.sign
        after.sign = -self.sign
        return after

    def is_terminal(self):
        return not self.get_legal_moves()

    def evaluate(self):
        return -self.sign if self.is_terminal() else sum(self.cells) / 8


@pytest.fixture(scope="module")
def strip():
    return solve(from_state(Strip()), engine="compiled")


def test_compiled_positions_are_as_those_of_python(strip):
    game = strip.game
    assert dict(strip.items()) == dict(solve(game, engine="python").items())
    for position in strip:
        assert (type(position), type(position.native)) == (Position, Strip)
        assert game.notation.read(game.notation.write(position)) == position
        assert len(position.trail) == sum(map(abs, position.native.cells)) // 2
        assert repr(position).startswith("<position after ")
        assert pickle.loads(pickle.dumps(position)).trail == position.trail
        for move in strip.best_moves(position):
            assert game.play(position, move).trail.first == move


def test_a_compiled_solution_is_saved_verified_and_exported(strip, tmp_path):
    strip.save(tmp_path / "strip.fmx")
    loaded = load(tmp_path / "strip.fmx", game := from_state(Strip()))
    assert verify(loaded) == len(strip)
    export(loaded, tmp_path / "strip.csv")
    with (tmp_path / "strip.csv").open(newline="") as file:
        _, *rows = csv.reader(file)
    assert {game.notation.read(row[0].lstrip("'")): int(row[1]) for row in rows} == {
        position: verdict.value for position, verdict in strip.items()
    }


@pytest.mark.slow
def test_fields_added_to_an_adapted_game_compile_too():
    game = replace(
        from_state(Strip(9), maximizing_player=True),
        bounds=lambda position: (-1, 1),
        priority=lambda position, move: position.seat + position.native.sign * (move == (0, 1)),
    )
    assert prove(game, engine="compiled").verdict == prove(game, engine="python").verdict
    assert search(game, depth=2, engine="compiled").value == search(game, depth=2, engine="python").value


class Equal(Strip):
    def __eq__(self, other):
        return isinstance(other, Equal) and (self.cells, self.sign) == (other.cells, other.sign)

    def __hash__(self):
        return hash(tuple(self.cells))


class Mirrored(Equal):
    __hash__ = lambda self: 0  # noqa: E731

    def __eq__(self, other):
        return self.sign == other.sign and self.cells in (other.cells, other.cells[::-1])


class Noting(Strip):
    def is_terminal(self):
        self.is_over = not self.get_legal_moves()
        return self.is_over

    def evaluate(self):
        return -self.sign if self.is_over else 0


class Pointing(Strip):
    """A move is a piece of the state, which only its identity tells from the other."""

    def __init__(self):
        self.tables, self.sign = [Table(2), Table(2)], 1

    def get_legal_moves(self):
        return [table for table in self.tables if table.heaps]

    def make_move(self, move):
        after = deepcopy(self)
        after.tables[move is self.tables[1]].heaps, after.sign = move.heaps - 1, -self.sign
        return after

    def evaluate(self):
        return -self.sign


class Owned(Strip):
    def __init__(self):
        super().__init__()
        self.owner = FIRST

    def evaluate(self):
        return int(self.owner is FIRST)


class Scored(Strip):
    def __init__(self):
        super().__init__()
        self.scores = {"x": 1, "o": 0}

    def evaluate(self):
        first, second = self.scores.values()
        return first - second


class Locking(Strip):
    def __init__(self, cells=(0,) * 4, sign=1):
        self.cells, self.sign, self.lock = list(cells), sign, Lock()

    def make_move(self, move):
        return Locking([cell or at in move for at, cell in enumerate(self.cells)], -self.sign)


def test_a_state_whose_equality_is_that_of_its_attributes_compiles():
    python, compiled = (solve(from_state(Equal()), engine=engine) for engine in ENGINES)
    assert dict(compiled.items()) == dict(python.items())


@pytest.mark.parametrize(
    ("state", "reason"),
    [
        (Mirrored, "does not simply compare all its attributes"),
        (Noting, "changes the state that the method was called on"),
        (Pointing, "name a piece by its place"),
        (Owned, "look-alike objects"),
        (Scored, "order"),
        (Locking, "hides it"),
    ],
)
def test_a_game_state_that_native_code_could_get_wrong_stays_in_python(state, reason):
    with pytest.raises(EngineError, match=reason):
        solve(from_state(state()), engine="compiled")
    assert solve(from_state(state())).stats.engine == "python"


def cards(chance):
    """Draw two cards, and keep the second or swap it for the first."""

    def play(table, move):
        if len(table["hand"]) < 2:
            table["hand"].append(table["deck"].pop(move[0]))
        else:
            table["kept"] = table["hand"][move[0]]

    return from_mutable(
        initial={"deck": [1, 2, 6], "hand": [], "kept": 0},
        chance=lambda table: chance(table["deck"]) if len(table["hand"]) < 2 else None,
        moves=lambda table: [[0], [1]],
        play=play,
        again=lambda *step: True,
        outcome=lambda table: table["kept"] or None,
    )


def test_chance_may_give_moves_that_are_lists():
    game = cards(lambda deck: [([at], Fraction(1, len(deck))) for at in range(len(deck))])
    solution = solve(game, engine="python")
    assert solution.verdict.value == Fraction(2 + 6 + 6, 3)
    assert {move: value for move, (value, _) in solution.options().items()} == {(0,): 4, (1,): 4, (2,): 6}


def test_chance_compiles():
    game = cards(lambda deck: [([at], 1 / len(deck)) for at in range(len(deck))])
    found, truth = (solve(game, engine=engine) for engine in ("compiled", "python"))
    assert found.verdict.value == pytest.approx(14 / 3)
    assert found.lookup(truth)[0] == pytest.approx(truth.lookup(truth)[0])
