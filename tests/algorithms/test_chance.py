"""Games with chance against exact answers, at every position and in both engines."""

import pickle
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import cache
from operator import truediv

import pytest
from support import chance as oracle
from support.chance import chance_game, chance_graph, together
from support.marks import slow

from fminimax import (
    WIN,
    CycleError,
    EngineError,
    Game,
    InputError,
    LimitError,
    RuleError,
    fold,
    load,
    prove,
    search,
    solve,
    verify,
)
from fminimax.games import pig, ur

ENGINES = "python", slow("compiled")
POINTS = 0, 0, 0, 1, -2


@cache
def batch(cycles, rewards=(0,)):
    """Graphs with the oracle's values, without those in which points can be earned for ever."""
    found = []
    for seed in range(150):
        graph = chance_graph(seed, cycles, rewards)
        with suppress(oracle.EndlessReward):
            found.append((graph, oracle.values(graph)))
    assert len(found) > 60
    return found


def merged(cycles, rewards, number=Fraction):
    graphs, values = zip(*batch(cycles, rewards), strict=True)
    return chance_game(*together(graphs), rewarded=any(rewards), number=number), [x for each in values for x in each]


def assert_within_bound(solution, exact, tolerance=1e-9):
    assert solution.stats.error <= tolerance
    for state, value in exact.items():
        assert abs(Fraction(solution[state].value) - value) <= solution.stats.error
        assert solution[state].plies is None


@pytest.mark.parametrize("rewards", [(0,), POINTS])
def test_fractions_without_cycles_are_exact(rewards):
    game, values = merged(False, rewards)
    solution = solve(game, *range(len(values)))
    assert solution.stats.error == 0
    assert [solution[node] for node in range(len(values))] == [(value, None) for value in values]
    assert not any(isinstance(verdict.value, float) for verdict in solution.values())
    assert verify(solution) == len(values)


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("rewards", [(0,), POINTS])
def test_cycles_are_within_the_bound_and_best_moves_earn_the_value(rewards, engine):
    game, values = merged(True, rewards)
    solution, offset = solve(game, *range(len(values)), engine=engine), 0
    assert_within_bound(solution, dict(enumerate(values)))
    for graph, exact in batch(True, rewards):
        for pick in 0, -1:
            strategy = [(solution.best_moves(offset + node) or [None])[pick] for node in range(len(exact))]
            assert oracle.guaranteed(graph, strategy) == exact
        offset += len(exact)


@pytest.mark.parametrize("tolerance", [1e-2, 1e-11])
def test_float_probabilities_and_other_tolerances(tolerance):
    for cycles in False, True:
        game, values = merged(cycles, (0,), truediv)
        assert_within_bound(
            solve(game, *range(len(values)), engine="python", tolerance=tolerance), dict(enumerate(values)), tolerance
        )


def leak(once_in):
    """A position that repeats until, once in so many times, it is won or lost at odds of 2 to 1."""
    return chance_game(
        (None, 1, -1), (((0, True, 0), (1, True, 0), (2, True, 0)), (), ()), ((3 * once_in - 3, 2, 1), (), ())
    )


@pytest.mark.parametrize("engine", ENGINES)
def test_slow_convergence_stays_inside_its_bound_or_gives_no_value(engine):
    assert_within_bound(solve(leak(5000), engine=engine, tolerance=1e-4), {0: Fraction(1, 3)}, 1e-4)
    with pytest.raises(LimitError, match=r"No value is given.*Raise `tolerance`"):
        solve(leak(10**15), engine=engine)


@pytest.mark.parametrize("engine", ENGINES)
def test_points_for_ever_are_refused(engine):
    game = chance_game(
        (None, None, 0), (((1, True, 0), (2, True, 0)), ((0, True, 1), (0, True, 2)), ()), ((), (1, 1), ()), True
    )
    with pytest.raises(CycleError, match="repeated for ever"):
        solve(game, engine=engine)


def piglet(goal):
    """Pig with a coin."""

    def play(state, move):
        own, other, heads, _ = state
        return {
            "flip": (own, other, heads, True),
            "heads": (own, other, heads + 1, False),
            "tails": (other, own, 0, False),
            "hold": (other, own + heads, 0, False),
        }[move]

    return Game(
        initial=(0, 0, 0, False),
        moves=lambda state: ["flip", "hold"],
        chance=lambda state: [("heads", 0.5), ("tails", 0.5)] if state[3] else None,
        play=play,
        again=lambda state, move, after: move in ("flip", "heads"),
        outcome=lambda state: WIN if state[0] + state[2] >= goal else None,
    )


@pytest.mark.parametrize(
    ("game", "engine", "wins"),
    [
        (piglet(2), "python", 4 / 7),
        (pig(10), "python", 0.7094243226),
        slow(pig(20), "compiled", 0.6155585498),
        slow(pig(100), "compiled", 0.5305927253),
        slow(ur(2), "compiled", 0.5185729075),
        slow(ur(3), "compiled", 0.5162011022),
    ],
)
def test_known_chances_of_winning(game, engine, wins):
    assert (1 + solve(game, engine=engine).verdict.value) / 2 == pytest.approx(wins, abs=1e-10)


@pytest.mark.slow
def test_engines_and_threads_agree_to_the_last_bit():
    in_python = solve(pig(12), engine="python")
    assert dict(solve(pig(12), engine="compiled").items()) == dict(in_python.items())
    one, three = (solve(ur(2), engine="compiled", threads=threads) for threads in (1, 3))
    assert dict(one.items()) == dict(three.items())


@pytest.mark.parametrize("engine", ENGINES)
def test_one_player_who_may_throw_a_die_again_at_a_price(engine):
    """Keep the face, or pay 1 to throw again. Keeping a 3 or more is best, which is worth 4."""
    game = Game(
        initial=0,
        chance=lambda face: None if face else [(each, Fraction(1, 6)) for each in range(1, 7)],
        moves=lambda face: [-face, 0],
        play=lambda face, move: move,
        again=lambda face, move, after: True,
        reward=lambda face, move, after: -1 if move == 0 else 0,
        outcome=lambda face: -face if face < 0 else None,
    )
    solution = solve(game, engine=engine)
    assert_within_bound(solution, {0: 4} | {face: max(face, 3) for face in range(1, 7)})
    assert [solution.best_moves(face) for face in (0, 2, 4)] == [(), (0,), (-4,)]


def countdown(odds):
    return Game(
        initial=3,
        moves=lambda left: [1],
        chance=lambda left: odds if left == 2 else None,
        play=lambda left, move: max(left - move, 0),
        again=lambda left, move, after: False,
        outcome=lambda left: None if left else WIN,
    )


@pytest.mark.parametrize(
    ("odds", "problem", "engine"),
    [
        ([(1, 0.5), (2, 0.4)], "add up to 0.9", "python"),
        ([(1, Fraction(1, 3)), (2, Fraction(1, 3))], "add up to 2/3", "python"),
        ([(1, 1.5), (2, -0.5)], "the probability -0.5", "python"),
        ([(1, float("nan"))], "the probability nan", "python"),
        ([1, 2], "not a pair", "python"),
        ([], "no move", "python"),
        slow([(1, 0.5), (2, 0.4)], "add up to 0.9", "compiled"),
        slow([(1, 1.5), (2, -0.5)], "the probability -0.5", "compiled"),
    ],
)
def test_bad_probabilities_name_the_position(odds, problem, engine):
    with pytest.raises(RuleError, match=problem) as raised:
        solve(countdown(odds), engine=engine)
    assert raised.value.state == 2


def test_what_has_no_meaning_is_refused(tmp_path):
    with pytest.raises(RuleError, match="must give `again`"):
        replace(pig(5), again=None)
    with pytest.raises(InputError, match="`tolerance` must be"):
        solve(pig(5), tolerance=0)
    with pytest.raises(InputError, match="in memory only"):
        solve(pig(5), workdir=tmp_path)
    with pytest.raises(EngineError, match="Python only"):
        search(pig(5), depth=2, engine="compiled")


def expectiminimax(graph, node, depth):
    outcome, edges, weights = (part[node] for part in graph)
    if outcome is not None or depth == 0:
        return node % 5 - 2 if outcome is None else outcome
    worths = [reward + (1 if again else -1) * expectiminimax(graph, after, depth - 1) for after, again, reward in edges]
    return (
        sum(Fraction(each, sum(weights)) * worth for each, worth in zip(weights, worths, strict=True))
        if weights
        else max(worths)
    )


def test_search_is_expectiminimax():
    graph = together([chance_graph(seed, True, POINTS) for seed in range(40)])
    game = replace(chance_game(*graph, rewarded=True), heuristic=lambda node: node % 5 - 2)
    for node in range(len(graph[0])):
        for depth in 1, 4:
            assert search(game, node, depth=depth).value == expectiminimax(graph, node, depth)


def test_prove_and_fold():
    for graph, values in batch(False)[:30]:
        game = chance_game(*graph)
        assert prove(game).verdict == (values[0], None)

        def worth(edge, value):
            return value if edge.again else -value

        folded = fold(
            game,
            lambda outcome: outcome,
            lambda results: max(worth(*result) for result in results),
            chance=lambda results: sum(odds * worth(edge, value) for edge, odds, value in results),
        )
        assert folded == {node: values[node] for node in folded}


@pytest.mark.parametrize(
    ("game", "engine"), [(pig(8), "python"), (chance_game(*chance_graph(5, False)), "python"), slow(pig(8), "compiled")]
)
def test_saved_solutions_keep_their_values_error_and_best_moves(game, engine, tmp_path):
    solution = solve(game, engine=engine)
    solution.save(tmp_path / "dice.fmx")
    opened = load(tmp_path / "dice.fmx", game)
    assert dict(opened.items()) == dict(solution.items())
    assert opened.stats.error == solution.stats.error
    assert all(opened.best_moves(state) == solution.best_moves(state) for state in solution)
    assert verify(opened) == len(solution)


def test_a_solution_is_pickled_with_its_error_and_can_be_built_on():
    solution = solve(pig(6))
    assert pickle.loads(pickle.dumps(solution)).stats.error == solution.stats.error > 0
    built_on = solve(pig(6), known=solve(pig(6), pig(6).initial._replace(own=2, other=2)))
    assert all(
        abs(built_on[state].value - verdict.value) <= built_on.stats.error + solution.stats.error
        for state, verdict in solution.items()
    )


def test_verify_finds_false_values_that_satisfy_the_equation():
    """Node 0 may loop for ever, or end in a loss. So it is worth 0, although any higher value supports itself."""
    solution = solve(chance_game((None, -1), (((0, True, 0), (1, True, 0)), ()), ((), ())))
    assert solution.verdict.value == 0
    solution._scores[0] = 0.5, 0
    with pytest.raises(RuleError, match=r"is worth 0\.5, but the rules make it 0"):
        verify(solution)
