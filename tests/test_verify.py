"""The defences against a wrong answer: `verify`, the audit of compiled results, and the tests of claims and states."""

import json
from dataclasses import replace

import pytest

from fminimax import (
    LOSS,
    EngineError,
    Game,
    InputError,
    Prover,
    RuleError,
    Solution,
    load,
    prove,
    search,
    solve,
    verify,
)
from fminimax.games import connect_four, dots_and_boxes, kalah, mu_torere, nim, three_mens_morris, tic_tac_toe
from fminimax.native import program
from fminimax.packing.table import Table

GAMES = {
    "symmetry": tic_tac_toe,
    "cycles": three_mens_morris,
    "rewards": lambda: dots_and_boxes(2, 1),
    "extra turns": lambda: kalah(3, 1),
}


def altered(solution, changes):
    scores = {state: score for state, score in (dict(solution._scores) | changes).items() if score}
    return Solution(solution.game, solution.roots, solution.stats, Table(scores))


@pytest.mark.parametrize("engine", ["python", "compiled"])
@pytest.mark.parametrize("name", GAMES)
def test_a_true_solution_is_verified_at_every_position(name, engine, tmp_path):
    solution = solve(GAMES[name](), engine=engine)
    solution.save(tmp_path / "saved.fmx")
    assert verify(solution) == verify(load(tmp_path / "saved.fmx", solution.game)) == len(solution)
    assert verify(solution, sample=10) == 10
    assert verify(solution, sample=10**9) == len(solution)


@pytest.mark.parametrize("game", [nim((2, 3)), mu_torere(), dots_and_boxes(2, 1)], ids=["nim", "cycles", "rewards"])
def test_any_one_wrong_or_missing_verdict_is_found(game):
    solution = solve(game, engine="python")
    for state, (value, haste) in solution._scores.items():
        slower = [(value, haste - 2 * value)] if value and not game.reward else []
        for wrong in [(value + 1, haste), None, *slower]:
            with pytest.raises(RuleError, match="does not fit the rules"):
                verify(altered(solution, {state: wrong}))


def test_values_that_only_support_each_other_are_found():
    loop = Game(initial=0, moves=lambda n: [1], play=lambda n, m: 1 - n, outcome=lambda n: None)
    for game in loop, replace(loop, reward=lambda *move: 0):
        assert verify(solve(game)) == 2
        with pytest.raises(RuleError, match="does not fit the rules"):
            verify(altered(solve(game), {0: (5, 0), 1: (-5, 0)}))


def test_best_play_may_start_on_a_cycle_and_leave_it_for_points():
    game = Game(
        initial=0,
        moves=lambda n: [(n + 1) % 4, *[9] * (n == 2)],
        play=lambda n, after: after,
        outcome=lambda n: 0 if n == 9 else None,
        reward=lambda n, move, after: 3 * (after == 9),
    )
    assert (solve(game).verdict.value, verify(solve(game))) == (3, 5)


def test_verdicts_taken_on_trust_cannot_be_verified():
    with pytest.raises(RuleError, match="taken on trust"):
        verify(solve(nim((5,)), known={(3,): (-1, 2)}))


def test_verify_refuses_bad_arguments():
    with pytest.raises(TypeError, match="Expected a Solution"):
        verify(nim())
    with pytest.raises(InputError, match="sample"):
        verify(solve(nim()), sample=0)


RULES = """
from fminimax import Game
game = Game(initial=-1, moves=lambda s: range(50_000), play=lambda s, m: m,
            outcome=lambda s: None if s < 0 else 1 if s != {odd} else 2)
"""


def test_the_command_verifies_a_file_and_finds_a_rule_changed_at_one_position(cli, tmp_path):
    (tmp_path / "rules.py").write_text(RULES.format(odd=-5))
    cli("solve", "rules.py", "--out", "saved.fmx", "--engine", "python")
    assert "Checked 50,001 of 50,001 positions" in cli("verify", "rules.py", "--from", "saved.fmx").stdout
    answer = json.loads(cli("verify", "rules.py", "--from", "saved.fmx", "--sample", "1k", "--json").stdout)
    assert answer == {"ok": True, "checked": 1000, "positions": 50_001, "problem": None}

    (tmp_path / "rules.py").write_text(RULES.format(odd=31_337))
    assert "other rules" in cli("verify", "rules.py", "--from", "saved.fmx", status=2).stderr
    found = cli("verify", "rules.py", "--from", "saved.fmx", "--trust", status=1).stdout
    assert "31337 is a win, but the rules make it a win by 2" in found


@pytest.fixture
def miscompile(monkeypatch):
    """Stand in for a fault in the compiler: it is given other rules than Python runs."""
    lower = program.lower
    return lambda **rules: monkeypatch.setattr(
        program, "lower", lambda game, *rest: lower(replace(game, **rules), *rest)
    )


def first_die(hand):
    return None if len(hand) < 6 else 1 if hand[0] % 2 else -1


def odd_die(hand):
    """Differs from `first_die` at 90 of the 55,987 positions."""
    if len(hand) == 6 and hand.count(hand[0]) == 5:
        return 1 if min(hand, key=hand.count) % 2 else -1
    return first_die(hand)


DICE = Game(
    initial=(), moves=lambda hand: range(1, 7), play=lambda hand, die: (*hand, die), outcome=first_die, stage=len
)


def test_a_fault_in_a_rare_ending_is_caught(miscompile):
    miscompile(outcome=odd_die)
    solution = solve(DICE)
    assert (solution.stats.engine, "disagree" in solution.stats.reason) == ("python", True)
    assert verify(solution) == 55_987
    with pytest.raises(EngineError, match="disagree"):
        solve(DICE, engine="compiled")


def test_a_faulty_solve_on_disk_leaves_no_solution(miscompile, tmp_path, monkeypatch):
    miscompile(outcome=odd_die)
    monkeypatch.setattr(
        "fminimax.storage.reader.check_stored", lambda *_: None
    )  # opening the file might catch it first
    with pytest.raises(EngineError, match="disagree"):
        solve(DICE, workdir=tmp_path)
    assert not list(tmp_path.glob("*.fmx"))


CORRIDOR = Game(initial=20_000, moves=lambda n: [1], play=lambda n, m: n - m, outcome=lambda n: None if n else LOSS)


def test_a_fault_at_the_end_of_a_long_game_is_caught(miscompile):
    miscompile(outcome=lambda n: None if n else 1)
    with pytest.raises(EngineError, match="disagree at 0"):
        solve(CORRIDOR, engine="compiled")


def test_a_fault_on_the_best_line_is_caught(miscompile):
    miscompile(play=lambda n, m: n - (2 if n == 19_990 else 1))
    with pytest.raises(EngineError, match="disagree at 19990"):
        solve(CORRIDOR, engine="compiled")


def test_a_fault_off_the_best_line_is_caught(miscompile):
    miscompile(moves=lambda hand: range(1, 7 if len(hand) < 5 or hand[0] == 2 else 6))
    with pytest.raises(EngineError, match="disagree"):
        solve(DICE, engine="compiled")


@pytest.mark.parametrize("plies", [True, False])
def test_a_fault_on_the_line_of_a_proof_is_caught(miscompile, plies):
    game = replace(CORRIDOR, initial=8)
    miscompile(outcome=lambda n: None if n else 1)
    with pytest.raises(EngineError, match="disagree"):
        Prover(game, engine="compiled", plies=plies).verdict()


def misere(game):
    return replace(game, outcome=lambda state: None if game.outcome(state) is None else -game.outcome(state))


FALSE_CLAIMS = {
    "misère, small": (misere(connect_four(4, 3)), "bounds|pace|candidates"),
    "misère, full size": (misere(connect_four()), "bounds|pace|candidates"),
    "bounds": (replace(nim(), bounds=lambda heaps: (0, 1)), "bounds"),
    "pace": (replace(nim(), bounds=lambda heaps: (-1, 1), pace=lambda heaps: (3, 3, 99)), "pace"),
    "candidates": (replace(nim(), candidates=lambda heaps: list(nim().moves(heaps))[:1]), "candidates"),
    "canonical": (
        replace(tic_tac_toe(), bounds=None, candidates=None, moves=lambda board: list(tic_tac_toe().moves(board))[:4]),
        "canonical",
    ),
}


@pytest.mark.parametrize("name", FALSE_CLAIMS)
def test_prove_refuses_a_false_claim(name, monkeypatch):
    monkeypatch.setattr("fminimax.verbs.check.endings.SECONDS", 5)  # so that a busy machine sees the same endings
    game, claim = FALSE_CLAIMS[name]
    prover = Prover(game, engine="python", limit=1000)
    for _ in range(2):
        with pytest.raises(RuleError, match=f"A claim is false. `({claim})`") as caught:
            prover.verdict()
    state = game.initial
    for move in caught.value.moves:
        state = game.play(state, move)
    assert state == caught.value.state


def test_search_does_not_call_a_value_exact_on_false_bounds():
    game = Game(
        initial=6,
        moves=lambda n: [n, 1],
        play=lambda n, taken: n - taken,
        outcome=lambda n: None if n else 0,
        bounds=lambda n: (0, 0),
    )
    assert search(game, depth=1).exact
    with pytest.raises(RuleError, match="A claim is false"):
        search(replace(game, outcome=lambda n: None if n else LOSS, bounds=lambda n: (-1, 1 if n == 6 else 0)), depth=1)


def test_a_variant_without_the_false_claims_is_proved():
    game = replace(misere(connect_four(4, 3)), bounds=None, pace=None, candidates=None)
    assert prove(game).verdict == solve(game).verdict == (-1, 11)


class Heap:
    def __init__(self, left):
        self.left = left


@pytest.mark.parametrize("wrap", [lambda heap: heap, lambda heap: (heap, 0)], ids=["alone", "in a tuple"])
def test_solve_refuses_at_once_states_that_compare_by_identity(wrap):
    def left(state):
        return (state[0] if isinstance(state, tuple) else state).left

    game = Game(
        initial=wrap(Heap(100)),
        moves=lambda state: range(1, min(3, left(state)) + 1),
        play=lambda state, taken: wrap(Heap(left(state) - taken)),
        outcome=lambda state: None if left(state) else LOSS,
    )
    with pytest.raises(RuleError, match="define __eq__ and __hash__"):
        solve(game)


def test_states_that_are_made_once_may_compare_by_identity():
    heaps = [Heap(left) for left in range(17)]
    game = Game(
        initial=heaps[16],
        moves=lambda heap: range(1, min(3, heap.left) + 1),
        play=lambda heap, taken: heaps[heap.left - taken],
        outcome=lambda heap: None if heap.left else LOSS,
    )
    assert solve(game).verdict == (-1, 8)
