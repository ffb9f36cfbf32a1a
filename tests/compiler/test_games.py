"""Whole games in the compiled engine: rules that change, states that outgrow their packing, and refusals."""

import runpy
import textwrap
from dataclasses import replace
from enum import Enum

import numpy as np
import pytest
from pyrsistent import PClass, PRecord, field, m

from fminimax import EngineError, Game, RuleError, solve
from fminimax.compiler import entry_points
from fminimax.compiler.abi import FIRST_TRAP
from fminimax.compiler.ir.context import Cause
from fminimax.compiler.module import Plan, lower
from fminimax.compiler.syntax import expressions
from fminimax.introspection.source import NoSource, definition
from fminimax.native.arrays import rule_memory
from fminimax.native.linking import link
from fminimax.packing.entries import Entries
from fminimax.packing.learning import Unpackable, learn

TAKING = """
from fminimax import Game

MOST = 3
EXTRA = [5]

def moves(heap):
    return [take for take in [*range(1, MOST + 1), *EXTRA] if take <= heap]

def play(heap, take):
    return heap - take

game = Game(initial=30, moves=moves, play=play, outcome=lambda heap: None if heap else -1)
"""


@pytest.fixture
def load(tmp_path):
    """Write rules.py and run it. Returns its globals."""

    def load(text):
        path = tmp_path / "rules.py"
        path.write_text(textwrap.dedent(text))
        scope = {"__name__": "rules"}
        exec(compile(path.read_text(), path, "exec"), scope)
        return scope

    return load


def agreed(game):
    """Every position's verdict, which must be the same in both engines."""
    compiled = dict(solve(game, engine="compiled", threads=1).items())
    assert compiled == dict(solve(game, engine="python").items())
    return compiled


def test_a_changed_global_and_a_changed_list_are_seen(load):
    rules = load(TAKING)
    first = agreed(rules["game"])
    rules["MOST"] = 2
    second = agreed(rules["game"])
    rules["EXTRA"][0] = 6
    assert first != second != agreed(rules["game"])


def test_a_changed_closure_cell_is_seen(load):
    most = 3
    game = replace(load(TAKING)["game"], moves=lambda heap: range(1, min(heap, most) + 1))
    before = agreed(game)
    most = 4
    assert agreed(game) != before


def test_a_cell_outgrows_its_packing_and_a_number_its_word(load):
    """Only one line of 40 moves reaches the large values, so no playout does."""
    game = load("""
        from pyrsistent import pvector
        from fminimax import Game

        def play(board, move):
            if move == 0:
                return board.set(2, 1)
            return board.set(0, board[0] + 1).set(1, 3 ** board[0] * 7 ** 9 if board[0] > 35 else 0)

        game = Game(
            initial=pvector([0, 0, 0]),
            moves=lambda board: (0, 1),
            play=play,
            outcome=lambda board: board[1] % 5 - 2 if board[2] or board[0] == 40 else None,
        )
    """)["game"]
    assert max(board[1] for board in agreed(game)) == 3**39 * 7**9


@pytest.mark.parametrize("fault", ["heap // (heap - 7)", "(1, 2)[2 * (heap == 7)]"])
def test_an_exception_is_the_rules_own(load, fault):
    game = load(TAKING.replace("return heap - take", f"return heap - take + 0 * ({fault})"))["game"]
    with pytest.raises(RuleError, match=r"ZeroDivisionError|IndexError"):
        solve(game, engine="compiled")


def test_a_file_edited_after_import_is_refused(load, tmp_path):
    game = load(TAKING)["game"]
    (tmp_path / "rules.py").write_text(TAKING.replace("heap - take", "max(heap - 2 * take, 0)"))
    with pytest.raises(EngineError, match=r"`play` does not compile.*has changed.*Load it again"):
        solve(game, engine="compiled")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("f, g = lambda x: x + 1, lambda x: x + 2", "f, g = lambda x: x + 2, lambda x: x + 1"),
        ("def f(x): return x, (1, 0.0)", "def f(x): return x, (True, 0.0)"),
        ("def f(x): return x, (1, 0.0)", "def f(x): return x, (1, -0.0)"),
    ],
)
def test_a_slight_edit_is_noticed(load, tmp_path, before, after):
    function = load(before)["f"]
    (tmp_path / "rules.py").write_text(after)
    with pytest.raises(NoSource, match="has changed"):
        definition(function)


def test_lambdas_on_one_line_are_told_apart(tmp_path):
    path = tmp_path / "rules.py"
    path.write_text(
        "from fminimax import Game\n"
        "game = Game(initial=20, moves=lambda n: filter(lambda k: k <= n, (1, 3, 4)), play=lambda n, k: n - k, "
        "outcome=(lambda end: lambda n: None if n else end)(-1))"
    )
    assert len(agreed(runpy.run_path(str(path))["game"])) == 21


@pytest.mark.parametrize(
    ("line", "way_out"),
    [
        ("class Local: pass", "Move it out of the rule"),
        ("import copy; copy.deepcopy(iter([heap]))", "Use lists, dicts"),
        ("EXTRA.sort()", "Copy it first"),
        ("take += 0 * len(str(heap / 2))", "constant table"),
        ("take += 0 * list({heap, take})[0]", "Use sorted"),
        ("take += heap is take and 0", "Use =="),
        ("take += 0 * id(heap)", "loops and arithmetic"),
    ],
)
def test_a_refusal_names_the_rule_the_line_and_the_way_out(load, line, way_out):
    game = load(TAKING.replace("    return heap - take", f"    {line}\n    return heap - take"))["game"]
    with pytest.raises(EngineError) as raised:
        solve(game, engine="compiled")
    for part in "`play` does not compile", f"rules.py, line 11: {line}", way_out:
        assert part in str(raised.value)


@pytest.mark.parametrize(
    ("start", "twin"),
    [
        ("(0, 1)", "(0, Level.LOW)"),
        ("0.0", "-0.0"),
        ("frozenset({(n, 1) for n in range(3)})", "frozenset({(state[0], Level.LOW)})"),
    ],
)
def test_a_part_of_a_state_never_comes_back_as_another_type(load, start, twin):
    rules = load(f"""
        import enum
        from fminimax import Game

        Level = enum.IntEnum("Level", "LOW")
        def ongoing(state): return None
        game = Game(initial=(2, {start}), moves=lambda _: [0], play=lambda state, _: (0, {twin}), outcome=ongoing)
    """)
    game = rules["game"]
    keys = Entries(learn([game.initial, (0, game.initial[1])]), 0)
    lowered = lower(game, entry_points.expand, Plan(keys, 64, 1, False))
    call, out = link("solve_table.call_rule", lowered.text), np.zeros(64, np.int64)
    code = call(rule_memory(64, lowered.constants), keys.keys([game.initial]), out, len(out), 0)
    assert code <= FIRST_TRAP
    assert lowered.traps[FIRST_TRAP - code][0] is Cause.MISFIT


class Bank(PClass):
    cash = field()


class Vault(Bank):
    pass


class Purse(PRecord):
    cash = field()


class Wallet(PRecord):
    cash = field()


class Step(tuple, Enum):
    UP = (0, 1)


@pytest.mark.parametrize(
    "twins",
    [(Bank(cash=1), Vault(cash=1)), (Purse(cash=1), Wallet(cash=1)), (Purse(cash=1), m(cash=1)), (Step.UP, (0, 1))],
)
def test_states_that_python_takes_for_one_never_get_two_keys(twins):
    assert len(set(twins)) == 1
    with pytest.raises(Unpackable, match="can be equal"):
        learn(twins)


CORRIDOR = """
import numpy as np
from fminimax import Game

WEIGHT, RATE = np.mean([1, 2]), np.float64(0.05)

def first_by_count(dice):
    hand = list(dice)
    hand.sort(key=hand.count)
    return hand[0]

def outcome(state):
    n, stones, dice = state
    return None if n < 3000 else 1 if WON else -1

initial = 0, frozenset({3, 8}), (2, 2, 1)
game = Game(initial=initial, moves=lambda _: [0], play=lambda s, _: (s[0] + 1, *s[1:]), outcome=outcome)
"""


@pytest.mark.parametrize(
    ("won", "value"),
    [
        ("(n * WEIGHT > 1) + (n * WEIGHT > 2) == 2", -1),
        ("round((n - 2999) * RATE, 1) > 0", -1),
        ("sum(([cell - 1, cell + 1] for cell in stones), [])[0] == 7", 1),
        ("first_by_count(dice) == 2", 1),
    ],
)
def test_an_ending_that_no_playout_reaches_is_left_to_python(load, won, value):
    game = load(CORRIDOR.replace("WON", won))["game"]
    with pytest.raises(EngineError, match="`outcome` does not compile"):
        solve(game, engine="compiled")
    assert solve(game).verdict == (value, 3000)


def test_a_private_name_is_read_as_python_reads_it(load):
    game = load("""
        from fminimax import Game

        class Rules:
            def __init__(self):
                self.__bonus = 1

            def play(self, left, move):
                return left - (self.__bonus if left == 1007 else 1)

        rules = Rules()
        rules.__bonus = 2
        game = Game(initial=2000, moves=lambda left: (0,), play=rules.play, outcome=lambda left: None if left else -1)
    """)["game"]
    assert agreed(game)[2000] == (-1, 2000)


@pytest.mark.parametrize("module", ["namedtuple_rules", "collections.rules", "enum", "fminimax.compiler.rules"])
def test_a_module_is_not_taken_for_a_library_by_its_name(load, module):
    rules = load(f"""
        __name__ = "{module}"
        from typing import NamedTuple
        from fminimax import Game

        class Heap(NamedTuple):
            size: int
            def count(self, take): return self.size - take

        def play(heap, take): return Heap(heap.count(take=take))
        game = Game(initial=Heap(9), moves=lambda _: [1], play=play, outcome=lambda heap: None if heap.size else -1)
    """)
    assert len(agreed(rules["game"])) == 10


def test_a_method_added_between_two_jobs_is_seen(load):
    rules = load("""
        from typing import NamedTuple
        from fminimax import Game

        class Heap(NamedTuple):
            size: int

        def outcome(left): return None if left else 1 if Heap(left) else -1
        game = Game(initial=2000, moves=lambda _: [1], play=lambda left, take: left - take, outcome=outcome)
    """)
    assert agreed(rules["game"])[0] == (1, 0)
    rules["Heap"].__bool__ = lambda heap: heap.size > 0
    with pytest.raises(EngineError, match="`Heap` does not compile"):
        solve(rules["game"], engine="compiled")


@pytest.mark.parametrize(
    "parts", [((1,), (1.0,)), (frozenset({1}), frozenset({1.0})), (0.0, -0.0), (((0, 1),), (Step.UP,))], ids=repr
)
def test_equal_parts_of_two_states_are_not_packed_as_one(parts):
    with pytest.raises(Unpackable, match="can be equal"):
        learn(list(enumerate(parts)))


def test_recursion_past_its_depth_is_refused(load):
    helper = "\ndef depth(n):\n    return n and 1 + depth(n - 1)\n"
    game = load(TAKING.replace("return heap - take", "return depth(heap) - take") + helper)["game"]
    assert len(agreed(game)) == 31
    with pytest.raises(EngineError, match="calls itself too deeply"):
        solve(game, 40, engine="compiled")


def test_a_fault_in_the_compiler_is_a_refusal(load, monkeypatch):
    real = expressions.binary
    monkeypatch.setattr(
        expressions, "binary", lambda cx, name, *rest: {}[0] if name == "sub" else real(cx, name, *rest)
    )
    with pytest.raises(EngineError, match=r"(?s)`play` does not compile: this is beyond the compiler.*line 11"):
        solve(load(TAKING)["game"], engine="compiled")


def test_boards_of_marks_are_put_in_order_without_a_branch_for_each_cell():
    """With a branch for each cell, LLVM takes minutes to compile the `min` of a board's eight symmetric images."""

    def branches(marks):
        game = Game(
            initial=marks * 3,
            moves=lambda board: range(9),
            play=lambda board, turn: min(tuple(board[(at + by) % 9] for at in range(9)) for by in range(8)),
            outcome=lambda board: None,
        )
        text = lower(game, entry_points.expand, Plan(Entries(learn([marks * 3, marks[::-1] * 3]), 8), 64, 1, True)).text
        return text.count("switch ") + text.count("br i1 ")

    assert branches((".", "x", "o")) <= branches((0, 1, 2)) + 9
