"""`Grid` against plain geometry, and a game that is written with it against the bundled one."""

import pickle
from enum import Enum
from itertools import product
from typing import NamedTuple

import pytest
from pyrsistent import pvector
from support.marks import slow

from fminimax import DRAW, LOSS, Game, InputError, RuleError, check, load, solve
from fminimax.games import tic_tac_toe
from fminimax.grid import COMPASS, STRAIGHT, Grid

SIZES = pytest.mark.parametrize(("width", "height"), [(1, 1), (1, 4), (3, 3), (5, 2), (4, 4)])
Mark = Enum("Mark", "X O")


class State(NamedTuple):
    board: str
    turn: str


def noughts_and_crosses(empty, first, second):
    grid, initial = Grid(3, 3), (empty,) * 9

    def outcome(board):
        if any(board[a] == board[b] == board[c] != empty for a, b, c in grid.lines(3)):
            return LOSS
        return None if empty in board else DRAW

    return Game(
        initial=initial,
        moves=lambda board: [cell for cell in grid.cells if board[cell] == empty],
        play=lambda board, cell: (*board[:cell], first if board.count(empty) % 2 else second, *board[cell + 1 :]),
        outcome=outcome,
        canonical=grid.canonical,
        notation=grid.notation(initial, {empty: ".", first: "x", second: "o"}),
    )


@SIZES
def test_rays_neighbours_and_lines(width, height):
    grid = Grid(width, height)
    at = {(x, y): y * width + x for y in range(height) for x in range(width)}
    assert list(grid.cells) == list(at.values())
    ways = [*COMPASS, (1, 2)]
    for (x, y), cell in at.items():
        rays = [[at[p] for n in range(1, 9) if (p := (x + n * dx, y + n * dy)) in at] for dx, dy in ways]
        assert list(map(list, grid.rays(ways)[cell])) == rays
        assert {*grid.neighbours()[cell]} == {at[a, b] for a, b in at if max(abs(a - x), abs(b - y)) == 1}
        assert {*grid.neighbours(STRAIGHT)[cell]} == {at[a, b] for a, b in at if abs(a - x) + abs(b - y) == 1}
    for k in 1, 2, 3, 6:
        runs = {frozenset(at.get((x + n * dx, y + n * dy)) for n in range(k)) for x, y in at for dx, dy in COMPASS}
        assert sorted(map(sorted, grid.lines(k))) == sorted(sorted(run) for run in runs if None not in run)


@pytest.mark.parametrize(("width", "height", "count"), [(1, 1, 1), (1, 4, 2), (5, 2, 4), (4, 4, 8)])
def test_symmetries_keep_neighbours_together(width, height, count):
    grid = Grid(width, height)
    assert len(set(grid.symmetries)) == count
    for image, cell in product(grid.symmetries, grid.cells):
        assert {image[other] for other in grid.neighbours()[cell]} == set(grid.neighbours()[image[cell]])


@pytest.mark.parametrize("kind", [tuple, pvector, "".join])
def test_canonical_keeps_the_type_of_a_board(kind):
    images = {Grid(2, 2).canonical(kind(cells)) for cells in product("abc", repeat=4)}
    assert len(images) == 21  # the necklaces of four beads in three colours that can be turned over
    assert {type(image) for image in images} == {type(kind("abcd"))}


@pytest.mark.parametrize(
    ("cells", "engine"),
    [((0, 1, 2), "python"), (".xo", "python"), ((None, *Mark), "python"), slow((None, "X", "O"), "compiled")],
    ids=str,
)
def test_a_game_on_a_grid_is_the_bundled_one(cells, engine):
    game, bundled = noughts_and_crosses(*cells), solve(tic_tac_toe(), engine="python")
    solution = solve(game, engine=engine)
    assert len(solution) == 765
    for board, verdict in bundled.items():
        assert solution[game.notation.read(bundled.game.notation.write(board))] == verdict


def test_such_a_game_is_checked_and_stored(tmp_path, monkeypatch):
    monkeypatch.setattr("fminimax.native.refusal", lambda game: None)
    game = noughts_and_crosses(0, 1, 2)
    assert check(game, playouts=10).problems == ()
    solve(game, engine="python").save(tmp_path / "game.fmx")
    assert len(load(tmp_path / "game.fmx", noughts_and_crosses(0, 1, 2))) == 765


def test_a_notation_with_players():
    notation = pickle.loads(pickle.dumps(Grid(2, 2).notation(State("p..P", "white"), ".pP", ["white", "black"])))
    state = notation.read(" .P | p.  BLACK")
    assert (state, type(state)) == (State(".Pp.", "black"), State)
    assert (notation.write(state), notation.player(state)) == (".P/p. black", "black")
    assert notation.draw(state) == "   a b\n 1 . P\n 2 p ."
    assert [notation.move(state, move) for move in (2, (0, 1, 3), None, 4, "up")] == [
        "a2",
        "a1-b1-b2",
        "pass",
        "4",
        "up",
    ]
    for text in ".Pp.", ".Pp black", ".Pq. black", ".Pp.. black":
        with pytest.raises(ValueError, match=r"4 cells by rows, each one of \. p P, and then white or black"):
            notation.read(text)


@pytest.mark.parametrize(
    ("call", "problem"),
    [
        (lambda: Grid(0, 3), "`width` must be a whole number from 1 to 26"),
        (lambda: Grid(3, 3).lines(0), "`k` must be"),
        (lambda: Grid(3, 3).rays((1, 0)), "`directions` must be pairs"),
        (lambda: Grid(2, 2).notation(((0, 0), (0, 0)), ".xo"), "flat tuple"),
        (lambda: Grid(2, 2).notation((0,) * 4, ".xo", "xo"), "pair of a board and a turn"),
        (lambda: Grid(2, 2).notation((None,) * 4, ".xo"), "no name for None"),
        (lambda: Grid(2, 2).notation("    ", " xo"), "not a space"),
        (lambda: Grid(2, 2).notation((0,) * 4, ".xx"), "all differ"),
        (lambda: solve(Game(**vars(noughts_and_crosses(0, 1, 2)) | {"canonical": Grid(2, 2).canonical})), "4 cells"),
    ],
)
def test_a_mistake_is_named(call, problem):
    with pytest.raises((InputError, RuleError), match=problem):
        call()
