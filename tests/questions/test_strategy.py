"""`strategy`, `verify` of one, and its outline, picture and JSON."""

import json
import re
from dataclasses import replace
from xml.etree import ElementTree

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from support import answers, oracle
from support.graphs import INTS, REALS, graph_game, graphs
from support.small_games import TAKE_AWAY

from fminimax import (
    CycleError,
    InputError,
    LimitError,
    Notation,
    RuleError,
    Strategy,
    Unsolved,
    Verdict,
    solve,
    strategy,
    verify,
)
from fminimax.games import nim, three_mens_morris, tic_tac_toe

SEATS = "first", "second"
ANY_GRAPH = st.one_of(
    graphs(cycles=True, values=REALS, most_nodes=8).map(lambda graph: graph_game(*graph)),
    graphs(values=REALS, rewards=st.sampled_from([0, 1, -2, 0.1, 0.2])).map(lambda graph: graph_game(*graph, True)),
    graphs(cycles=True, rewards=st.sampled_from([0, 0, 0, 1, -2]), most_nodes=7).map(lambda g: graph_game(*g, True)),
)


@pytest.mark.parametrize("seat", SEATS)
def test_a_strategy_has_a_best_move_for_just_the_positions_that_it_can_meet(case, seat):
    game, truth, solution = case
    plan, (value, plies, _) = strategy(solution, seat=seat), truth[game.initial]
    turns = answers.turns(game, plan, game.initial, seat == "first")
    met = {state for state, is_own in turns if is_own and game.outcome(state) is None}
    assert all(plan[state] in truth[state][2] for state in met)
    assert set(plan) == {answers.image(game, state) for state in met}
    assert plan.verdict == (value if seat == "first" else -value, plies)
    assert verify(plan) == len(turns)
    assert plan.outline().count("\n") >= 1
    assert ElementTree.fromstring(plan.svg()).tag.endswith("svg")


@settings(max_examples=60)
@given(ANY_GRAPH)
def test_from_every_node_of_a_graph_both_strategies_secure_the_verdict(game):
    assume(not oracle.rewards_a_cycle(game))
    truth, solution = oracle.cyclic(game), solve(game, engine="python")
    for state, (value, plies, _) in truth.items():
        for seat, sign in ("first", 1), ("second", -1):
            plan = strategy(solution, state, seat=seat)
            assert plan.verdict == answers.held_to(game, plan, state, sign > 0) == (sign * value, plies)
            assert verify(plan) == len(answers.turns(game, plan, state, sign > 0))
            assert plan.outline()


@settings(max_examples=100)
@given(ANY_GRAPH, st.randoms(use_true_random=False), st.sampled_from(SEATS), INTS, st.integers(0, 4))
def test_verify_accepts_a_claim_for_random_moves_just_when_it_is_true(game, random, seat, value, plies):
    assume(not oracle.rewards_a_cycle(game))
    moves = {node: random.choice(game.moves(node)) for node, steps in oracle.reachable(game).items() if steps}
    true = Verdict(*answers.held_to(game, moves, 0, seat == "first"))
    near = [Verdict(true.value, max(0, true.plies + step)) for step in (-1, 1) if true.plies is not None]
    for claim in true, Verdict(value, None if game.reward or not value else plies), *near:
        if claim.rank <= true.rank:
            assert verify(Strategy(game, 0, claim, moves, seat))
        else:
            with pytest.raises(RuleError, match="can hold it to"):
                verify(Strategy(game, 0, claim, moves, seat))


def test_a_plan_that_keeps_the_win_but_goes_round_for_ever_is_refuted():
    game = three_mens_morris()
    solution = solve(game, engine="python")
    won = [state for state, (value, plies) in solution.items() if value > 0 and plies]
    options = {state: solution.options(state) for state in won}
    slowest = {state: max(each, key=each.get) for state, each in options.items()}
    assert all(options[state][move].value == 1 for state, move in slowest.items())
    with pytest.raises(RuleError, match=r"claims a win.*play that never ends") as refutation:
        verify(Strategy(game, game.initial, Verdict(1, None), slowest))
    states = [game.initial]
    for move in refutation.value.moves:
        states.append(game.play(states[-1], move))
    assert states[-1] == refutation.value.state in states[:-1]


def test_each_change_to_a_winning_strategy_is_refuted():
    game = nim((1, 2, 4))
    solution = solve(game)
    plan = strategy(solution)
    for state in plan:
        others = {key: move for key, move in plan.items() if key != state}
        changes = [("has no move", others), ("not a legal move|has no move", others | {state: (9, 9)})]
        losing = [move for move, verdict in solution.options(state).items() if verdict.value < 0]
        for fault, moves in changes + [("has no move|can hold it", others | {state: move}) for move in losing]:
            with pytest.raises(RuleError, match=fault):
                verify(Strategy(game, plan.state, plan.verdict, moves))


def test_verify_trusts_no_canonical():
    game = replace(TAKE_AWAY, initial=7, canonical=lambda left: 4 if left == 3 else 2 if left == 6 else left)
    solution = solve(game)
    assert verify(solution)
    with pytest.raises(RuleError, match="The strategy"):
        verify(strategy(solution))


def test_points_that_the_opponent_can_earn_for_ever_have_no_value():
    game = graph_game((None,), (((0, True, 1),),), rewarded=True)
    with pytest.raises(CycleError):
        verify(Strategy(game, 0, Verdict(-100, None), {}, "second"))


def test_a_strategy_reuses_its_positions():
    solution = solve(game := tic_tac_toe())
    firsts = {state: moves[0] for state in oracle.reachable(game) if (moves := solution.best_moves(state))}
    for seat, most in ("first", 22), ("second", 74):
        turns = answers.turns(game, firsts, game.initial, seat == "first")
        plain = {game.canonical(state) for state, is_own in turns if is_own and state in firsts}
        assert len(strategy(solution, seat=seat)) <= most < 0.85 * len(plain)


def test_a_long_game_needs_no_recursion():
    plan = strategy(solve(replace(TAKE_AWAY, initial=1201, moves=lambda left: [1]), engine="python"))
    assert (len(plan), verify(plan), plan.outline(1000).count("\n")) == (601, 1202, 601)


def test_the_outline_shows_symmetry_repeats_and_where_it_is_cut():
    plan = strategy(solve(nim((2, 3))))
    assert plan.outline().splitlines() == [
        "A strategy for the first player: a win in 5 plies.",
        "play b1",
        "├─ if a1 (or likewise b1), play b1",
        "│  └─ if a1 (or likewise b1), play b1: win",
        "└─ if a2 (or likewise b2), play b2: win",
    ]
    assert "├─ if a1 (or likewise b1), play b1: and so on" in plan.outline(1)
    outline = strategy(solve(nim((3, 4, 5)))).outline()
    assert set(re.findall(r"as in (\[\d+\])", outline)) == set(re.findall(r"  (\[\d+\])", outline)) != set()


def test_the_json_reads_back_as_a_strategy():
    game = tic_tac_toe()
    written = json.loads(json.dumps(strategy(solve(game), seat="second").as_json()))
    pairs = [(game.notation.read(row["position"]), row["move"]) for row in written["moves"]]
    moves = {state: move for state, name in pairs for move in range(9) if game.notation.move(state, move) == name}
    start, verdict = game.notation.read(written["position"]), Verdict(written["value"], written["plies"])
    assert len(moves) == written["size"]
    assert verify(Strategy(game, start, verdict, moves, written["seat"]))


def test_a_users_text_stays_text_in_the_picture():
    text = "<script>&\x00"
    notation = Notation(draw=lambda _: text, move=lambda *_: text, player=lambda _: text)
    picture = ElementTree.fromstring(strategy(solve(replace(TAKE_AWAY, notation=notation))).svg())
    assert not [element for element in picture.iter() if "script" in element.tag]
    assert "<script>&\ufffd" in [element.text for element in picture.iter()]


def test_mistakes_are_named():
    solution = solve(nim((1, 2)))
    plan = strategy(solution)
    assert (2, 1) in plan
    assert [2, 1] not in strategy(solve(TAKE_AWAY))
    for error, message, call in (
        (TypeError, "Expected a Solution", lambda: strategy(nim())),
        (Unsolved, "not reachable", lambda: strategy(solution, (7, 7))),
        (Unsolved, "no move for", lambda: plan[1, 1]),
        (InputError, "seat", lambda: strategy(solution, seat="third")),
        (InputError, "depth", lambda: plan.outline(0)),
        (RuleError, "not a legal move", lambda: verify(Strategy(TAKE_AWAY, 1, Verdict(1, 1), {1: 2}))),
        (InputError, "whole", lambda: verify(plan, sample=1)),
        (LimitError, "more than 3 positions", lambda: strategy(solve(nim()), limit=3)),
    ):
        with pytest.raises(error, match=message):
            call()
