"""Combined games against the oracle at every position, with the laws that they obey and the claims that they keep."""

import multiprocessing
import pickle
import runpy
from concurrent.futures import ProcessPoolExecutor
from copy import copy, deepcopy
from dataclasses import dataclass, fields, replace
from enum import Enum
from fractions import Fraction
from functools import partial, wraps

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pyrsistent import PClass, field, pmap, pvector
from support import oracle
from support.averages import Truth, dice_games
from support.graphs import INTS, graph_game, graphs, impartial_games
from support.paths import CORPUS, ROOT
from support.small_games import ENDLESS, TAKE_AWAY

from fminimax import LOSS, Game, InputError, Prover, RuleError, StorageError, check, load, solve
from fminimax.adapters import from_mutable
from fminimax.combinators import added, limited, misere, symmetric, variant
from fminimax.games import dots_and_boxes, graph, kalah, mu_torere, nim, pig, three_mens_morris, tic_tac_toe, tree
from fminimax.games._bundled import BUNDLED
from fminimax.introspection.fingerprints import fingerprint
from fminimax.introspection.outcomes import bounded
from fminimax.storage.identity import identity

FEW = settings(max_examples=40)
GAMES = st.one_of(
    graphs(cycles=True, most_nodes=7).map(lambda parts: graph_game(*parts)),
    graphs(rewards=INTS, most_nodes=7).map(lambda parts: graph_game(*parts, rewarded=True)),
)
OPTIONAL = {"canonical", "bounds", "pace", "candidates", "stage", "priority", "heuristic", "notation"}


def verdicts(game):
    return dict(solve(game, engine="python").items())


def kept(game):
    return {name for name in OPTIONAL if getattr(game, name)}


def backwards(state):
    return state[::-1]


def rotated(state):
    return state[1:] + state[:1]


def corpus(name):
    return runpy.run_path(str(CORPUS / f"{name}.py"))["game"]


@FEW
@given(GAMES)
def test_misere_negates_the_rules_and_twice_is_the_game_itself(game):
    negated = replace(
        game,
        outcome=lambda node: game.outcome(node) and -game.outcome(node),
        reward=game.reward and (lambda *step: -game.reward(*step)),
    )
    assert verdicts(misere(game)) == {state: found[:2] for state, found in oracle.cyclic(negated).items()}
    assert verdicts(misere(misere(game))) == verdicts(game)


@FEW
@given(GAMES, st.integers(0, 4), INTS)
def test_limited_is_minimax_to_a_depth_and_its_bounds_hold(game, plies, outcome):
    exact = oracle.cyclic(game)
    short = limited(replace(game, bounds=lambda node: (exact[node][0],) * 2), plies, outcome)
    prover = Prover(short, engine="python")
    for (node, left), verdict in verdicts(short).items():
        assert verdict.value == oracle.minimax(replace(game, heuristic=lambda _: outcome), node, left)
        assert prover.verdict((node, left)) == verdict
    assert bool(short.bounds) is (game.reward is None)


@FEW
@given(impartial_games())
def test_a_game_added_to_itself_is_lost(game):
    assert solve(added(game, game), engine="python").verdict.value == LOSS


def test_a_sum_keeps_extra_turns_and_ignores_the_outcomes_of_its_parts():
    twice = graph_game((None, None, 5), (((1, True, 0),), ((2, False, 0),), ()))
    assert verdicts(added(twice))[0,] == (1, 2)
    assert verdicts(added(nim(1), twice))[(1,), 0] == (-1, 3)
    assert verdicts(added()) == {(): (LOSS, 0)}


@FEW
@given(impartial_games(most_nodes=4))
def test_symmetric_changes_no_verdict(part):
    game = added(part, part, part)
    plain, folded = verdicts(game), solve(symmetric(game, rotated, backwards), engine="python")
    assert {state: folded[state] for state in plain} == plain
    assert set(folded) == {tuple(sorted(state)) for state in plain}


Mark = Enum("Mark", "X O")


@dataclass(frozen=True)
class Cross:
    size: int = 1


@dataclass(frozen=True)
class Nought:
    size: int = 1


class Row(PClass):
    cells = field()


def strip(encode, decode):
    """Five cells, in any form of state. Two like marks side by side win."""

    def play(state, cell):
        cells = list(decode(state))
        cells[cell] = 1 + cells.count(0) % 2
        return encode(cells)

    def outcome(state):
        cells = decode(state)
        return LOSS if any(cells[at] == cells[at + 1] != 0 for at in range(4)) else None if 0 in cells else 0

    def moves(state):
        return [cell for cell in range(5) if not decode(state)[cell]]

    return Game(initial=encode([0] * 5), moves=moves, play=play, outcome=outcome), lambda s: encode(decode(s)[::-1])


def strip_of(*things):
    return strip(lambda cells: tuple(things[cell] for cell in cells), lambda row: list(map(things.index, row)))


def mutable_strip():
    game, _ = strip(list, list)
    return from_mutable(**vars(game)), list.reverse


STRIPS = {
    "enums": strip_of(None, *Mark),
    "records": strip_of("", Cross(), Nought()),
    "others": strip_of(0.5, Fraction(1, 3), Fraction(1, 7)),
    "pclass": strip(lambda cells: Row(cells=pvector(cells)), lambda row: list(row.cells)),
    "pmap": strip(lambda cells: pmap(dict(enumerate(cells))), lambda row: [row[at] for at in range(5)]),
    "set": strip(lambda cells: frozenset(enumerate(cells)), lambda row: [cell for _, cell in sorted(row)]),
    "mutable": mutable_strip(),
}


@pytest.mark.parametrize("name", STRIPS)
def test_states_need_no_order_of_their_own(name):
    game, mirrored = STRIPS[name]
    plain, folded = verdicts(game), solve(symmetric(game, mirrored), engine="python")
    assert (len(plain), len(folded)) == (80, 44)
    assert {state: folded[state] for state in plain} == plain


def test_a_stage_that_tells_images_apart_is_evened():
    game = variant(nim((2, 2)), canonical=None, stage=lambda heaps: -heaps[0] - 10 * heaps[1])
    folded = symmetric(game, backwards)
    for state, steps in oracle.reachable(folded).items():
        assert folded.stage(state) == folded.stage(state[::-1])
        assert all(folded.stage(after) > folded.stage(state) for _, after, _, _ in steps)


def test_what_each_change_keeps():
    game = replace(TAKE_AWAY, **dict.fromkeys(OPTIONAL - {"notation"}, abs), notation=nim().notation)
    for rule in "moves", "play", "outcome":
        assert kept(variant(game, **{rule: max})) == {"notation"}
    for rule in "again", "reward":
        assert kept(variant(game, **{rule: max})) == {"notation", "stage"}
    assert kept(variant(game, moves=max, bounds=game.bounds)) == {"notation", "bounds"}
    assert kept(variant(game, canonical=max)) == OPTIONAL - {"stage"}
    assert kept(variant(game, canonical=None)) == OPTIONAL - {"canonical"}
    assert kept(variant(game, initial=3)) == OPTIONAL - {"bounds", "pace"}
    assert (
        kept(variant(game, initial=game.initial, moves=game.moves, bounds=max))
        == kept(symmetric(game, abs))
        == OPTIONAL
    )
    assert kept(misere(game)) == kept(added(game, game)) == {"notation", "canonical", "stage"}
    assert kept(limited(game, 3)) == OPTIONAL - {"pace", "candidates"}
    assert kept(added(game, TAKE_AWAY)) == {"notation", "canonical"}
    rules = {"moves", "play", "outcome", "again", "reward", "chance"}
    assert {each.name for each in fields(Game)} - OPTIONAL == {"initial", *rules}


def test_bounds_are_still_read_from_the_outcomes():
    assert bounded(limited(misere(added(TAKE_AWAY)), 3, -2)).bounds(None) == (-2, 2)


COMBINED = {
    "misere": lambda: misere(tic_tac_toe(3, 2, 2)),
    "misere, rewards": lambda: misere(dots_and_boxes(2, 1)),
    "limited": lambda: limited(tic_tac_toe(3, 2, 3), 4, 2),
    "limited, cycles": lambda: limited(three_mens_morris(), 3),
    "limited, rewards": lambda: limited(kalah(2, 2), 4),
    "added": lambda: added(nim((1, 2)), added(nim(1), limited(nim(2), 1))),
    "symmetric": lambda: symmetric(nim((2, 2, 1)), backwards),
    "variant": lambda: variant(nim((2, 2)), outcome=nim(misere=True).outcome),
}


@pytest.mark.parametrize("name", COMBINED)
def test_the_claims_and_the_notation_that_are_kept_are_true(name, monkeypatch):
    monkeypatch.setattr("fminimax.native.refusal", lambda game: None)
    game = COMBINED[name]()
    assert check(game, playouts=10).problems == ()
    solution, prover = solve(game, engine="python"), Prover(game, engine="python")
    for state, (value, plies, _) in oracle.acyclic(game).items():
        assert solution[state] == prover.verdict(state) == (value, plies)
        assert game.notation.read(game.notation.write(state)) == state


def test_how_combined_games_are_written():
    game = limited(added(TAKE_AWAY, added(nim((1, 2)), nim(3))), 7)
    assert game.notation.write(game.initial) == "5 ++ 1,2 + 3 @7"
    assert game.notation.read("5++1,2+3") == game.initial
    assert game.notation.move(game.initial, (1, (0, (1, 2)))) == "2:1:b2"
    assert game.notation.draw(game.initial).splitlines()[::10] == ["Game 1", "Plies left: 7"]
    with pytest.raises(ValueError, match="each of the 2 games"):
        game.notation.read("5 + 1,2 + 3")
    assert limited(added(nim(), STRIPS["pclass"][0]), 3).notation.read is None


@pytest.mark.parametrize("name", COMBINED)
def test_a_solution_is_saved_and_opens_with_its_own_game_alone(name, tmp_path):
    solution = solve(COMBINED[name](), engine="python")
    solution.save(path := tmp_path / "combined.fmx")
    assert dict(load(path, COMBINED[name]()).items()) == dict(solution.items())
    with pytest.raises(StorageError, match="other rules"):
        load(path, misere(solution.game))


def test_digests_tell_combinations_apart():
    one, other = nim(), nim(misere=True)
    different = [
        *(one, misere(one), misere(other), misere(misere(one)), symmetric(one, backwards), symmetric(one, rotated)),
        *(limited(one, 3), limited(one, 3, LOSS), limited(other, 3), limited(misere(one), 3), misere(limited(one, 3))),
        *(added(one), added(one, one), added(one, other), added(other, one), added(one, added(one))),
        *(added(one, TAKE_AWAY), added(one, ENDLESS), added(one, symmetric(one, backwards))),
    ]
    assert len({fingerprint(game).source.code for game in different}) == len(different)
    assert fingerprint(limited(one, 3)) == fingerprint(limited(variant(nim(1), heuristic=len), 9))


def test_digests_stay_as_they_are():
    """If this fails, users' files are refused."""
    game = limited(added(symmetric(misere(nim()), sorted), tic_tac_toe()), 3)
    games = game, limited(misere(kalah()), 3), added(graph_with_extra_turns())
    digests = [
        part.source.whole[:6] for each in games for part in identity(each, bool(each.stage), notation=True).values()
    ]
    assert " ".join(digests) == "814ec3 950522 cc15e8 f6a8fa c27322 cc15e8 6994bd 0d3937 c5395a"


def graph_with_extra_turns():
    return graph({"root": "a", "nodes": {"a": {"player": "max", "moves": {"go": "b"}}, "b": {"value": 1}}})


@pytest.mark.slow
@pytest.mark.parametrize(
    "make",
    [
        lambda: limited(misere(added(corpus("token_walk"), nim(2))), 4, LOSS),
        lambda: misere(limited(symmetric(dots_and_boxes(1, 1), int), 3)),
        lambda: symmetric(*STRIPS["pclass"]),
    ],
    ids=["sum", "rewards", "order"],
)
def test_combinations_compile(make):
    game = make()
    assert dict(solve(game, engine="compiled").items()) == verdicts(game)


@pytest.mark.parametrize(
    ("call", "error", "problem"),
    [
        (lambda: misere(nim), TypeError, "Call it"),
        (lambda: added([nim(), nim()]), TypeError, "Expected a Game"),
        (lambda: variant(nim(), move=max), TypeError, "move"),
        (lambda: misere(replace(TAKE_AWAY, outcome=lambda left: left == 0)), RuleError, "returned False"),
        (lambda: limited(nim(), -1), InputError, "`plies` must be"),
        (lambda: limited(nim(), 3, None), InputError, "`outcome` must be"),
        (lambda: added(nim(), kalah()), InputError, "`reward`"),
        (lambda: symmetric(nim(), [rotated]), InputError, r"`maps\[0\]` must be a function"),
        (lambda: verdicts(symmetric(TAKE_AWAY, lambda left: left + 1)), RuleError, "over 1,000 images"),
    ],
)
def test_a_mistake_is_named(call, error, problem):
    with pytest.raises(error, match=problem):
        call()


PICKLED = {**BUNDLED, **COMBINED, "tree": lambda: tree([[1, 2], 3]), "graph": graph_with_extra_turns}


@pytest.mark.parametrize("name", PICKLED)
def test_a_pickled_game_has_the_same_rules(name):
    game = PICKLED[name]()
    twin = pickle.loads(pickle.dumps(game))
    assert (kept(twin), fingerprint(twin)) == (kept(game), fingerprint(game))
    assert twin.notation.draw(twin.initial) == game.notation.draw(game.initial)
    assert copy(game) == deepcopy(game) == game


def test_a_pickle_keeps_what_was_changed_since():
    leaves = [1, 2]
    game = replace(tree(leaves), initial=2, stage=None, heuristic=abs)
    leaves[1] = 7
    twin = pickle.loads(pickle.dumps(game))
    assert (twin.outcome(twin.initial), twin.stage, twin.heuristic) == (-2, None, abs)
    with pytest.raises((pickle.PicklingError, AttributeError)):
        pickle.dumps(replace(game, outcome=wraps(game.outcome)(lambda node: 0)))


@pytest.mark.parametrize("method", sorted({"fork", "spawn"} & set(multiprocessing.get_all_start_methods())))
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_process_pool_takes_games_and_returns_solutions(method, monkeypatch):
    monkeypatch.syspath_prepend(ROOT)  # a spawned process imports this module to find the rules
    games = [mu_torere(), *(make() for make in COMBINED.values())]
    with ProcessPoolExecutor(1, multiprocessing.get_context(method)) as pool:
        for game, solution in zip(games, pool.map(partial(solve, engine="python"), games), strict=True):
            assert dict(solution.items()) == verdicts(game)
            assert solution.options() == solve(game, engine="python").options()


# Chance.


def values(game, engine="python"):
    return {state: value for state, (value, _) in solve(game, engine=engine).items()}


@FEW
@given(st.booleans().flatmap(dice_games), st.integers(0, 4))
def test_chance_is_carried_over(game, plies):
    negated = replace(
        game,
        outcome=lambda node: game.outcome(node) and -game.outcome(node),
        reward=game.reward and (lambda *step: -game.reward(*step)),
    )
    assert values(misere(game)) == Truth(negated, 9).values

    def cut_off(node, left):
        if not (steps := whole.graph[node]) or not left:
            return LOSS if steps else game.outcome(node)
        worths = [(p, reward + sign * cut_off(after, left - 1)) for after, sign, reward, p in steps.values()]
        return sum(p * worth for p, worth in worths) if node in whole.dice else max(worth for _, worth in worths)

    whole = Truth(game, 9)
    short = limited(replace(game, bounds=lambda node: (whole.values[node],) * 2), plies, LOSS)
    assert values(short) == {state: cut_off(*state) for state in values(short)}
    assert short.bounds is None


def test_a_combination_with_chance_compiles_and_can_be_stored(tmp_path):
    game = pickle.loads(pickle.dumps(misere(limited(pig(4), 9))))
    assert values(game, "compiled") == pytest.approx(Truth(game, 9).values, abs=1e-12)
    solve(game, engine="python").save(tmp_path / "saved")
    assert load(tmp_path / "saved", game).verdict == solve(game, engine="python").verdict
    with pytest.raises(StorageError):
        load(tmp_path / "saved", misere(limited(variant(pig(4), chance=lambda s: [(2, 1)] if s.rolling else None), 9)))


def test_symmetric_positions_add_up_their_probabilities():
    third = Fraction(1, 3)
    dice = Game(
        initial=(),
        chance=lambda faces: None if len(faces) == 2 else [(1, third), (2, 2 * third)],
        moves=lambda faces: (0, 1),
        play=lambda faces, face: (*faces, face),
        again=lambda *step: True,
        outcome=lambda faces: sum(faces) % 2 if len(faces) == 4 else None,
    )
    solution = solve(symmetric(dice, lambda faces: faces[1::-1] + faces[2:]), engine="python")
    assert len(solution) < len(truth := Truth(dice, 4).values)
    assert {state: solution[state].value for state in truth} == truth


def test_new_dice_drop_the_claims_and_a_sum_refuses_dice():
    changed = variant(pig(), chance=lambda scores: None)
    assert (changed.stage, changed.heuristic) == (None, None)
    with pytest.raises(InputError, match="cannot have `chance`"):
        added(nim(), pig())
