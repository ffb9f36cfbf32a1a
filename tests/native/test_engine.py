"""The compiled engine's depth, threads, limits, errors and cache."""

import json
import os
from dataclasses import replace
from functools import partial
from math import inf

import pytest
from support import oracle
from support.marks import slow

from fminimax import LOSS, WIN, EngineError, Game, LimitError, Prover, RuleError, prove, search, solve
from fminimax.games import connect_four, dots_and_boxes, kalah, nim, tic_tac_toe

LIMIT = 10


def countdown(start, **fields):
    rules = {"moves": lambda n: (1,), "play": lambda n, step: n - step, "outcome": lambda n: None if n else LOSS}
    return Game(initial=start, **rules | fields)


@pytest.mark.parametrize(
    "game",
    [tic_tac_toe(), slow(connect_four(4, 3)), nim(misere=True), kalah(2, 4), slow(dots_and_boxes(2, 2))],
    ids=range(5),
)
def test_bundled_games_equal_the_oracle_at_every_position(game):
    expected = oracle.acyclic(game)
    solution, prover = solve(game, engine="compiled"), Prover(game, engine="compiled")
    assert {state: solution[state] for state in expected} == {state: row[:2] for state, row in expected.items()}
    assert set(solution) == set(solve(game, engine="python"))
    for state, (value, plies, _) in list(expected.items())[::5]:
        assert prover.verdict(state) == (value, plies)


@pytest.mark.slow
def test_the_claims_of_connect_four_hold_wherever_a_solution_can_tell():
    game = connect_four(5, 4)
    solution, checked = solve(game, game.notation.read("332"), engine="compiled"), 0
    for state, (value, plies) in solution.items():
        if checked < 20_000 and game.outcome(state) is None:
            (low, high), (win, loss, last) = game.bounds(state), game.pace(state)
            assert low <= value <= high
            assert not value or (win if value > 0 else loss) <= plies <= last
            checked += 1
    assert checked == 20_000


@pytest.mark.slow
def test_the_result_is_the_same_for_any_number_of_threads():
    game = connect_four(4, 4)
    tables = [dict(solve(game, engine="compiled", threads=threads).items()) for threads in (1, 2, 5)]
    assert tables[0] == tables[1] == tables[2]
    game = connect_four()
    proofs = [prove(game, game.notation.read("274552224131661"), engine="compiled", threads=n) for n in (1, 2, 5)]
    assert {(proof.verdict, proof.move) for proof in proofs} == {((0, None), proofs[0].move)}


@pytest.mark.slow
def test_a_million_plies():
    game = countdown(1_000_001)
    assert solve(game, engine="compiled").verdict == (WIN, 1_000_001)
    assert prove(game, engine="compiled").verdict == (WIN, 1_000_001)


@pytest.mark.slow
def test_a_cycle_of_a_million_plies_with_one_way_out():
    ring = countdown(
        1,
        moves=lambda n: (1, n) if n == 1_000_000 else (1,),
        play=lambda n, step: n % 1_000_000 + 1 if step == 1 else 0,
    )
    solution = solve(ring, engine="compiled")
    assert (solution[1], solution[2], len(solution)) == ((LOSS, 1_000_000), (WIN, 999_999), 1_000_001)


@pytest.mark.slow
def test_a_score_that_the_sample_never_saw_widens_the_table():
    def rare(prize):
        def outcome(n):
            return prize if n == 2000 else 0 if n < 0 else None

        return Game(initial=0, moves=lambda n: (0, 1), play=lambda n, on: n + 1 if on else -1, outcome=outcome,
                    again=lambda n, on, after: True)  # fmt: skip

    for prize in 10**9, 0.25:
        assert solve(rare(prize), engine="compiled").verdict == (prize, 2000)
        assert prove(rare(prize), engine="compiled").verdict == (prize, 2000)
    for prize in 2**40, 0.1:
        with pytest.raises(EngineError, match="Scale the values"):
            solve(rare(prize), engine="compiled")


@pytest.mark.slow
@pytest.mark.parametrize("bounds", [None, lambda n: (-inf, inf)])
def test_rewards_that_add_up_past_the_native_range_are_left_to_python(bounds):
    game = countdown(6, again=lambda n, step, after: True, reward=lambda n, step, after: 10**9, bounds=bounds)
    with pytest.raises(EngineError, match="Scale the values"):
        prove(game, engine="compiled")
    assert prove(game).verdict == (6 * 10**9 - 1, None)


def test_auto_compiles_a_large_job_and_says_why_when_it_cannot():
    assert solve(countdown(30_000)).stats.engine == "compiled"
    stats = solve(countdown(30_000, play=lambda n, step: int(hex(n - step), 16))).stats
    assert stats.engine == "python"
    assert "`play` does not compile" in stats.reason


@pytest.mark.slow
@pytest.mark.parametrize("options", [{"limit": 50_000}, {"memory": 60_000_000}])
def test_a_game_that_is_too_large_ends_in_a_limit(options):
    with pytest.raises(LimitError, match="smaller board"):
        solve(connect_four(), engine="compiled", **options)


def test_the_limit_is_exact():
    assert len(solve(tic_tac_toe(), engine="compiled", limit=765)) == 765
    with pytest.raises(LimitError):
        solve(tic_tac_toe(), engine="compiled", limit=764)


@pytest.mark.slow
def test_an_infinite_game_ends_in_a_limit():
    with pytest.raises(LimitError, match="infinite"):
        solve(countdown(-1), engine="compiled")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("verb", "cyclic"),
    [(solve, False), (solve, True), (prove, False), (prove, True), (partial(search, depth=900), False)],
)
def test_a_fault_in_a_rule_is_reported_with_the_moves_that_reach_it(verb, cyclic):
    game = countdown(500, moves=lambda n: (0, 1) if cyclic else (1,), outcome=lambda n: None if 1 // (n - 7) < 9 else 0)
    with pytest.raises(RuleError, match="`outcome` raised ZeroDivisionError") as caught:
        verb(game, engine="compiled")
    assert (caught.value.state, sum(caught.value.moves)) == (7, 493)


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"outcome": lambda n: None if n else False}, "`outcome` returned False"),
        ({"outcome": lambda n: None, "moves": lambda n: range(1, min(n, 1) + 1)}, "`moves` gave no move"),
        ({"play": lambda n, step: n - step or [0]}, "unhashable"),
    ],
)
def test_a_broken_contract_is_the_same_error_as_in_python(fields, words):
    with pytest.raises(RuleError, match=words):
        solve(countdown(400, **fields), engine="compiled")


def test_a_search_that_reuses_compiled_code_notices_a_changed_global(monkeypatch):
    game = countdown(50, heuristic=lambda n: LIMIT)
    assert search(game, depth=2, engine="compiled").value == 10
    assert search(game, depth=2, seconds=30).stats.engine == "compiled"
    monkeypatch.setitem(globals(), "LIMIT", 20)
    found = search(game, depth=2, seconds=30)
    assert (found.value, found.stats.engine, found.stats.compile_seconds) == (20, "python", 0)
    assert search(game, depth=2, engine="compiled").value == 20


@pytest.mark.slow
def test_an_interrupted_proof_leaves_the_table_correct(frequent_reports):
    game, stops = connect_four(), [TimeoutError]

    def progress(report):
        if report.activity == "proving" and report.positions > 500_000 and stops:  # of over 2 million
            raise stops.pop()

    prover, state = Prover(game, engine="compiled", progress=progress), game.notation.read("3246313")
    with pytest.raises(TimeoutError):
        prover.verdict(state)
    assert prover.verdict(state) == (LOSS, 32)  # Pascal Pons's score of -2


def test_known_positions_are_carried_into_a_wider_layout():
    game = replace(nim(), canonical=None)
    small = solve(game, (3, 3, 3), engine="compiled")
    both = solve(game, (40, 2, 1), known=small, engine="compiled")
    assert dict(both.items()) == dict(solve(game, (3, 3, 3), (40, 2, 1), engine="python").items())


def test_a_damaged_unusable_or_shared_cache_does_no_harm(tmp_path, monkeypatch):
    from fminimax.native.code_cache import cached

    monkeypatch.setenv("FMINIMAX_CACHE", str(tmp_path))
    assert (cached("a", lambda: b"first"), cached("a", lambda: b"second")) == (b"first", b"first")
    (file,) = tmp_path.glob("*/*")
    file.write_bytes(file.read_bytes()[:-1])
    assert cached("a", lambda: b"mended") == b"mended"
    if hasattr(os, "geteuid"):
        file.parent.chmod(0o777)
        assert cached("a", lambda: b"not trusted") == b"not trusted"
    monkeypatch.setenv("FMINIMAX_CACHE", str(file / "below a file"))
    assert cached("a", lambda: b"not kept") == b"not kept"


def test_a_full_cache_drops_the_files_that_were_used_least_recently(tmp_path, monkeypatch):
    from fminimax.native import code_cache

    monkeypatch.setenv("FMINIMAX_CACHE", str(tmp_path))
    monkeypatch.setattr(code_cache, "_MOST_FILES", 4)
    for name in "kernel", "a", "b", "c":
        code_cache.cached(name, name.encode)
        for file in tmp_path.glob("*/*"):
            os.utime(file, (file.stat().st_mtime - 60,) * 2)
    code_cache.cached("kernel", bytes)
    code_cache.cached("d", lambda: b"d")
    assert sorted(file.read_bytes()[32:] for file in tmp_path.glob("*/*")) == [b"b", b"c", b"d", b"kernel"]


@pytest.mark.slow
def test_cached_code_follows_an_edited_helper_in_another_file(cli, tmp_path):
    (tmp_path / "rules.py").write_text(
        "from fminimax import Game\nfrom helper import most\n"
        "game = Game(initial=12, moves=lambda n: range(1, min(n, most()) + 1), play=lambda n, m: n - m,\n"
        "            outcome=lambda n: None if n else -1)\n"
    )
    for most, value in (3, LOSS), (4, WIN):
        (tmp_path / "helper.py").write_text(f"def most():\n    return {most}\n")
        done = cli("solve", "rules.py", "--engine", "compiled", "--json", env={"PYTHONDONTWRITEBYTECODE": "1"})
        assert json.loads(done.stdout)["value"] == value
