"""Each detector of `check` finds its own broken game, and honest games raise no alarm."""

import random
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count

import numpy as np
import pytest

from fminimax import DRAW, LOSS, WIN, Game, InputError, Notation, check, native
from fminimax.games import connect_four, dots_and_boxes, kalah, nim, tic_tac_toe
from fminimax.games._bundled import BUNDLED

TAKE = Game(
    initial=10,
    moves=lambda left: range(1, min(3, left) + 1),
    play=lambda left, taken: left - taken,
    outcome=lambda left: None if left else LOSS,
)
SEATED = Game(  # the same, with the number of the player to move in the state
    initial=(12, 0),
    moves=lambda state: TAKE.moves(state[0]),
    play=lambda state, taken: (state[0] - taken, 1 - state[1]),
    outcome=lambda state: TAKE.outcome(state[0]),
)
TTT, FOUR = tic_tac_toe(), connect_four(5, 4)


@pytest.fixture(autouse=True)
def without_compiling(monkeypatch):
    monkeypatch.setattr(native, "refusal", lambda game: None)


def only(game, kind, playouts=20):
    report = check(game, playouts=playouts)
    assert [problem.kind for problem in report.problems] == [kind], report
    assert not report.ok
    return report.problems[0]


def passes(game, playouts=20):
    report = check(game, playouts=playouts)
    assert report.ok, report
    return report


def reached(game, moves):
    state = game.initial
    for move in moves:
        state = game.play(state, move)
    return state


def boxed(kind, play):
    """TAKE, with the pile in the attribute `left` of a `kind`."""
    return Game(
        initial=kind(10), moves=lambda box: TAKE.moves(box.left), play=play, outcome=lambda box: TAKE.outcome(box.left)
    )


class Plain:
    def __init__(self, left):
        self.left = left


@dataclass(unsafe_hash=True)
class Hashed:
    left: int


@pytest.mark.slow
@pytest.mark.parametrize("name", BUNDLED)
def test_every_bundled_game_passes(name):
    assert passes(BUNDLED[name](), playouts=12).solved > 0


@pytest.mark.slow
def test_a_small_game_is_covered_whole():
    report = passes(TTT, playouts=200)
    assert (report.playouts, report.positions, report.solved, report.notes) == (200, 5478, 5478, ())


def test_a_seed_decides_the_report():
    assert check(FOUR, playouts=3, seed=1) == check(FOUR, playouts=3, seed=1) != check(FOUR, playouts=3, seed=2)


# States and rules.


def test_unhashable_states_and_moves():
    assert only(replace(TAKE, initial=[10]), "unhashable").moves == ()
    late = replace(TAKE, play=lambda left, taken: [] if left == 4 else left - taken)
    assert only(late, "unhashable").moves == (3, 3)
    listed = replace(TAKE, moves=lambda left: [[1]], play=lambda left, move: left - 1)
    assert "move is unhashable" in only(listed, "unhashable").message


@pytest.mark.parametrize("kind", [Plain, Hashed])
@pytest.mark.parametrize("returns_itself", [True, False])
def test_mutation_by_play(kind, returns_itself):
    def play(box, taken):
        box.left -= taken
        return box if returns_itself else kind(box.left)

    assert "`play` changed" in only(boxed(kind, play), "mutation").message


def test_mutation_by_a_claim():
    def heuristic(box):
        box.left += 1
        return 0

    only(replace(boxed(Hashed, lambda box, taken: Hashed(box.left - taken)), heuristic=heuristic), "mutation")


def test_a_state_may_keep_a_cache():
    @dataclass(frozen=True)
    class Cached:
        left: int

        @cached_property
        def options(self):
            return list(TAKE.moves(self.left))

    passes(replace(boxed(Cached, lambda box, taken: Cached(box.left - taken)), moves=lambda box: box.options))


@pytest.mark.parametrize("rule", ["moves", "play", "outcome", "again", "reward", "heuristic", "priority"])
def test_impure_rules(rule):
    calls = count()
    impure = {
        "moves": lambda left: [1 + next(calls) % 2],
        "play": lambda left, taken: max(0, left - taken - next(calls) % 2),
        "outcome": lambda left: None if left else next(calls),
        "again": lambda left, taken, after: next(calls) % 2,
        "reward": lambda left, taken, after: next(calls),
        "heuristic": lambda left: 1 / (2 + next(calls)),
        "priority": lambda left, taken: next(calls),
    }
    assert f"`{rule}`" in only(replace(TAKE, **{rule: impure[rule]}), "impure").message


def test_unordered_moves():
    only(replace(TAKE, moves=lambda left: set(TAKE.moves(left))), "order")
    shuffler = random.Random(0)
    only(replace(TAKE, moves=lambda left: shuffler.sample(TAKE.moves(left), min(3, left))), "order")
    passes(replace(TAKE, moves=lambda left: dict.fromkeys(TAKE.moves(left)).keys()))


def test_states_that_never_equal_each_other():
    assert "__eq__" in only(boxed(Plain, lambda box, taken: Plain(box.left - taken)), "equality").message


def test_states_that_cannot_be_compared():
    @dataclass(frozen=True)
    class Board:
        cells: np.ndarray

        def __hash__(self):
            return hash(self.cells.tobytes())

    game = Game(
        initial=Board(np.ones(2)), moves=lambda b: [1], play=lambda b, _: Board(b.cells + 1), outcome=lambda b: None
    )
    assert "ValueError" in only(game, "equality").message


@pytest.mark.parametrize("ends", [lambda pile: pile.left <= 0 and pile.plies % 2, lambda pile: pile.plies >= 20])
def test_equal_states_that_behave_differently(ends):
    @dataclass(frozen=True)
    class Pile:
        left: int
        plies: int = field(default=0, compare=False)

    game = Game(
        initial=Pile(30),
        moves=lambda pile: (1, 2),
        play=lambda pile, taken: Pile(pile.left - taken, pile.plies + 1),
        outcome=lambda pile: LOSS if ends(pile) else None,
    )
    problem = only(game, "equality")
    twin = reached(game, problem.moves)
    assert twin == problem.state
    assert game.outcome(twin) != game.outcome(problem.state)


def test_no_moves_and_no_outcome():
    problem = only(replace(TAKE, outcome=lambda left: None), "stuck")
    assert (len(problem.moves), problem.state) == (4, 0)


def test_a_forgotten_draw_that_random_games_seldom_reach():
    game = connect_four()
    forgetful = Game(initial=game.initial, moves=game.moves, play=game.play, outcome=lambda s: game.outcome(s) or None)
    assert len(only(forgetful, "stuck").moves) == 42


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"outcome": lambda left: left == 0}, "`outcome` returned False"),
        ({"moves": lambda left: None}, "`moves` returned None"),
        ({"moves": lambda left: count()}, "may never stop"),
        ({"moves": lambda left: (1 // (left - 7) * 0 + 1 for _ in "x")}, "1 // (left - 7)"),
        ({"play": lambda left, taken: (left - taken) // (left != 5)}, "ZeroDivisionError"),
    ],
)
def test_rules_that_fail(fields, words):
    assert words in only(replace(TAKE, **fields), "error").message


def test_points_on_a_cycle():
    game = replace(
        TAKE, play=lambda left, taken: 9 if left == 4 else left - taken, reward=lambda s, m, after: int(s == 4)
    )
    assert only(game, "cycle").state == 4


# Who wins.


@pytest.mark.slow
@pytest.mark.parametrize("favoured", ["X", "O"])
@pytest.mark.parametrize("haste", [0, 1])
def test_an_outcome_scored_for_a_fixed_player(favoured, haste):
    def outcome(board):
        result = TTT.outcome(board)
        return result and result * (1 + haste * board.count(0)) * (1 if TTT.notation.player(board) == favoured else -1)

    problem = only(Game(initial=TTT.initial, moves=TTT.moves, play=TTT.play, outcome=outcome), "viewpoint", 40)
    assert len(problem.moves) == 5
    assert "cannot tell" in problem.message


def test_one_seat_may_always_win():
    by_parity = replace(TAKE, initial=21, moves=lambda left: [1, 3][: 1 + (left >= 3)])
    assert "first player won all" in passes(by_parity).notes[0]
    by_points = replace(SEATED, reward=lambda state, taken, after: 0 if state[1] else 2 * taken)
    assert "various margins" in passes(by_points).notes[0]
    by_decree = replace(SEATED, outcome=lambda state: None if state[0] else (WIN, LOSS)[state[1]])
    only(by_decree, "viewpoint")
    passes(replace(by_decree, bounds=lambda state: (LOSS, DRAW) if state[1] else (DRAW, WIN)))


def test_one_rare_win_clears_the_other_seat():
    def outcome(state):
        left, seat, ones = state
        return None if left else (WIN, LOSS)[seat] * (-1 if ones == 14 else 1)

    game = Game(
        initial=(14, 0, 0),
        moves=SEATED.moves,
        play=lambda state, taken: (*SEATED.play(state, taken), state[2] + (taken == 1)),
        outcome=outcome,
    )
    assert passes(game).notes == ()


def test_a_flipped_sign_shows_in_the_finished_game():
    assert "the player who moved last won." in passes(TAKE).example
    assert (
        "the player who moved last lost." in passes(replace(TAKE, outcome=lambda left: None if left else WIN)).example
    )
    assert "was drawn" in passes(replace(TAKE, outcome=lambda left: None if left else DRAW)).example
    assert "moved last won by 1" in passes(dots_and_boxes(1, 1)).example
    assert "before any move" in passes(replace(TAKE, initial=0)).example


def test_a_heuristic_that_outweighs_a_win():
    assert only(replace(TAKE, heuristic=lambda left: 2 if left == 6 else 0), "heuristic").state == 6
    only(replace(kalah(3, 2), heuristic=lambda holes: 100 * sum(holes[:3])), "heuristic")
    passes(replace(TAKE, heuristic=lambda left: WIN if left % 4 else LOSS))
    passes(replace(TAKE, outcome=lambda left: None if left else -100, heuristic=lambda left: left))


# Games that are hard to play out.


@pytest.mark.parametrize(
    "fields",
    [
        {"play": lambda left, taken: left + taken},
        {"play": lambda left, taken: (left + taken) % 7 + 1},
        {"play": lambda left, taken: left * left + taken},
        {"initial": 10**9},
        {
            "initial": (),
            "moves": lambda past: "ab",
            "play": lambda past, move: (*past, move),
            "outcome": lambda _: None,
        },
    ],
    ids=["growing", "cyclic", "exploding", "long", "history"],
)
def test_games_without_an_end_in_sight(fields):
    report = passes(replace(TAKE, **fields, heuristic=lambda state: 50), playouts=2)
    assert report.example is None
    assert "No random game came to an end" in report.notes[0]


def test_a_long_game_is_followed_to_its_end():
    assert len(only(replace(TAKE, initial=4000, outcome=lambda left: None), "stuck").moves) > 1333


def test_a_very_wide_game():
    assert passes(nim((20_000, 20_000)), playouts=5).positions < 2000


# Claims.


@pytest.mark.parametrize(
    ("kind", "game", "words"),
    [
        ("canonical", replace(TAKE, canonical=lambda left: 5 if left == 9 else left), "no counterpart"),
        ("canonical", replace(TAKE, canonical=lambda left: left - 1 if left > 4 else left), "then maps to"),
        ("canonical", replace(TAKE, canonical=lambda left: 0 if left == 10 else left), "whose outcome is -1"),
        ("canonical", replace(kalah(3, 2), stage=None, canonical=lambda s: min(s, s[2::-1] + s[:2:-1])), "symmetry"),
        ("canonical", replace(TAKE, canonical=lambda left: [left]), "unhashable"),
        ("bounds", replace(FOUR, bounds=lambda state: (LOSS, DRAW)), "is at least 1"),
        ("bounds", replace(TAKE, bounds=lambda left: (WIN, LOSS)), "lower one comes first"),
        ("bounds", replace(TAKE, bounds=lambda left: 1), "2 numbers"),
        ("bounds", replace(kalah(), bounds=lambda holes: (-sum(holes) // 2, sum(holes) // 2)), "but the value"),
        ("pace", replace(FOUR, pace=lambda state: (3, 2, 20)), "wins"),
        ("pace", replace(FOUR, pace=lambda state: (1, 4, 20)), "loses"),
        ("pace", replace(TAKE, pace=lambda left: (1, 1, 4)), "plies are 5"),
        ("candidates", replace(FOUR, candidates=lambda state: list(FOUR.moves(state))[:2]), "left out"),
        ("candidates", replace(TAKE, candidates=lambda left: [4]), "not one of the legal"),
        ("candidates", replace(TAKE, candidates=lambda left: [left % 4] if left % 4 else []), "no move"),
        ("stage", replace(TAKE, stage=lambda left: left // 2), "must never fall"),
        ("stage", replace(TAKE, stage=lambda left: -left / 2), "an int"),
        ("priority", replace(TAKE, priority=lambda left, taken: None), "returned None"),
    ],
)
def test_false_claims(kind, game, words):
    problem = only(game, kind, playouts=8)
    assert words in problem.message
    assert reached(game, problem.moves) == problem.state


def test_a_stage_that_differs_between_images():
    game = Game(
        initial=1,
        moves=lambda state: [0],
        play=lambda state, move: state + (1 if state > 0 else -1),
        outcome=lambda state: LOSS if abs(state) == 3 else None,
        canonical=lambda state: -abs(state),
        stage=lambda state: state,
    )
    assert "same stage" in only(game, "stage").message


def test_claims_that_could_not_be_tested_are_named():
    assert "`bounds`" in passes(replace(TAKE, initial=10**9, bounds=lambda left: (LOSS, WIN)), playouts=1).notes[1]


@pytest.mark.parametrize(
    ("notation", "words"),
    [
        (Notation(write=lambda left: str(left % 10), read=int), "reads that as another state"),
        (Notation(write=lambda left: f"{left} left", read=int), "refuses"),
        (Notation(write=lambda left: "|\n" * left), "several lines"),
        (Notation(move=lambda left, taken: "few" if taken < 3 else "many"), "both named 'few'"),
        (Notation(move=lambda left, taken: f"take{taken},"), "one word"),
        (Notation(move=lambda left, taken: "ab"[taken]), "`move` raised IndexError"),
        (Notation(draw=lambda left: 1 / left), "`draw` raised"),
    ],
)
def test_faulty_notation(notation, words):
    assert words in only(replace(TAKE, notation=notation), "notation").message


# Arguments.


@pytest.mark.parametrize("options", [{"playouts": 0}, {"playouts": 1.5}, {"playouts": 10**6}, {"seed": None}])
def test_bad_options(options):
    with pytest.raises(InputError):
        check(TAKE, **options)


@pytest.mark.parametrize("refusal", [None, "`play`, line 3: no such thing."])
def test_not_compiling_is_no_problem(monkeypatch, refusal):
    monkeypatch.setattr(native, "refusal", lambda game: refusal)
    report = passes(TAKE)
    assert (report.compiles, report.reason) == (refusal is None, refusal)
    assert (refusal or "The rules compile.") in str(report)


def test_the_shares_of_time_follow_the_clock(monkeypatch):
    ticks = []
    monkeypatch.setattr("fminimax.verbs.check.timing.perf_counter", ticks.__len__)

    def moves(left):
        ticks.extend([0] * 3)
        yield 1

    def play(left, taken):
        ticks.append(0)
        return left - taken

    report = check(Game(initial=5, moves=moves, play=play, outcome=lambda left: None if left else -1), playouts=2)
    assert list(report.time_shares.items()) == [("moves", 0.75), ("play", 0.25), ("outcome", 0)]
    assert "Time in Python: `moves` 75%, `play` 25%, `outcome` 0%." in str(report)
