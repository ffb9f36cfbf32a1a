"""Three men's morris, Mu Torere and Othello against known results, and Othello against its plain rules."""

import random
from collections import Counter
from dataclasses import replace
from itertools import product

import pytest
from support import oracle
from support.marks import slow

from fminimax import InputError, fold, prove, solve
from fminimax.games import mu_torere, othello, three_mens_morris

ENGINES = pytest.mark.parametrize("engine", ["python", slow("compiled")])


def census(game, engine):
    """How many positions are won, lost and drawn for the mover. Symmetry must change no verdict."""
    plain, folded = solve(replace(game, canonical=None), engine="python"), solve(game, engine=engine)
    for state, verdict in plain.items():
        assert folded[state] == verdict
        assert game.notation.read(game.notation.write(state)) == state
    assert all(game.notation.read(game.notation.write(state)) == state for state in folded)
    counts = Counter(verdict.value for verdict in plain.values())
    return folded, (counts[1], counts[-1], counts[0])


@ENGINES
def test_three_mens_morris(engine):
    game = three_mens_morris()
    solution, counts = census(game, engine)
    assert (solution.verdict, counts) == ((1, 9), (2997, 1185, 1208))
    first = {game.notation.move(game.initial, move): verdict.value for move, verdict in solution.options().items()}
    assert (first["b2"], first["a1"], first["b1"]) == (1, 0, -1)


@ENGINES
def test_mu_torere(engine):
    solution, counts = census(mu_torere(), engine)
    assert (solution.verdict, counts) == ((0, None), (208, 128, 844))


@ENGINES
def test_othello_4x4_is_lost_by_eight_discs(engine):
    game = othello(4, 4)
    solution = solve(game, engine=engine)
    assert solution.verdict.value == -8
    assert prove(game, engine=engine).verdict == solution.verdict
    for state, (value, _) in solution.items():
        low, high = game.bounds(state)
        assert low <= value <= high


def test_othello_4x4_with_the_empty_cells_and_its_count_of_games():
    game = othello(4, 4, empties_to_winner=True)
    assert prove(game, engine="python").verdict.value == -10
    assert fold(game, lambda _: 1, lambda results: sum(games for _, games in results))[game.initial] == 60_060


def plain_othello(text):
    """{move: position after it}, by walking a grid."""
    rows, mover = text.split()
    other, found = "o" if mover == "x" else "x", {}
    grid = {(x, y): mark for y, row in enumerate(rows.split("/")) for x, mark in enumerate(row)}
    for x, y in (cell for cell in grid if grid[cell] == "."):
        turned = []
        for across, down in product((-1, 0, 1), repeat=2):
            far = 1
            while grid.get((x + far * across, y + far * down)) == other:
                far += 1
            if grid.get((x + far * across, y + far * down)) == mover:
                turned += [(x + step * across, y + step * down) for step in range(1, far)]
        if turned:
            marks = iter((grid | dict.fromkeys([(x, y), *turned], mover)).values())
            found[f"{chr(97 + x)}{y + 1}"] = "".join(c if c == "/" else next(marks) for c in rows) + " " + other
    return found or {"pass": f"{rows} {other}"}


@pytest.mark.parametrize(("width", "height", "games"), [(4, 4, 40), (4, 6, 10), (10, 4, 4), (8, 8, 4), (12, 12, 1)])
def test_othello_agrees_with_its_plain_rules(width, height, games):
    game, rng = othello(width, height), random.Random(0)
    write = game.notation.write
    for _ in range(games):
        state, record = game.initial, []
        while game.outcome(state) is None:
            after = {game.notation.move(state, move): step for move, step, _, _ in oracle.steps(game, state)}
            assert {name: write(step) for name, step in after.items()} == plain_othello(write(state))
            assert all(game.stage(step) > game.stage(state) for step in after.values())
            assert abs(game.heuristic(state)) < width * height
            record.append(rng.choice(list(after)))
            state = after[record[-1]]
        rows, mover = write(state).split()
        assert "pass" in plain_othello(f"{rows} x") and "pass" in plain_othello(f"{rows} o")
        assert game.outcome(state) == (rows.count("x") - rows.count("o")) * (1 if mover == "x" else -1)
        assert game.notation.read("".join(record)) == game.notation.read(write(state)) == state


def test_othello_starts_as_usual_and_prizes_corners():
    game = othello()
    assert [game.notation.move(game.initial, move) for move in game.moves(game.initial)] == ["d3", "c4", "f5", "e6"]
    start = game.notation.write(game.initial)
    assert game.heuristic(game.notation.read("x" + start[1:])) > game.heuristic(game.initial) == 0
    assert game.heuristic(game.notation.read(".x" + start[2:])) < 0


@pytest.mark.parametrize(
    ("make", "text", "cause"),
    [
        (three_mens_morris, "x........", "player to move"),
        (three_mens_morris, "xx./.../... o", "while men are placed"),
        (three_mens_morris, "xxo/xxo/o.. o", "only 3 men"),
        (three_mens_morris, "xxx/oo./o.. x", "had been won"),
        (mu_torere, "xxxxxooo/. x", "4 pieces"),
        (othello, "f5f5", "move 2 is f5"),
        (othello, "..../.ox./.xo./.... x", "64 cells"),
    ],
)
def test_an_illegal_position_is_refused_with_the_cause(make, text, cause):
    with pytest.raises(ValueError, match=cause):
        make().notation.read(text)


@pytest.mark.parametrize("arguments", [{"width": 5}, {"height": 2}, {"width": 14}, {"empties_to_winner": 1}])
def test_othello_refuses_other_boards(arguments):
    with pytest.raises(InputError, match=next(iter(arguments))):
        othello(**arguments)
