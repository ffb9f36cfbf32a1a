"""Checkers against published move counts, and endings worked out by another program."""

from collections import Counter
from dataclasses import replace
from itertools import chain, permutations

import pytest
from support import oracle

from fminimax import LOSS, WIN, InputError, search, solve
from fminimax.games import checkers

GAME = checkers()
read, write = GAME.notation.read, GAME.notation.write
ENGINE = "compiled"

PATHS = 7, 49, 302, 1469, 7361, 36768, 179740, 845931, 3963680, 18391564, 85242128  # OEIS A133046


def options(fen):
    state = read(fen)
    return {GAME.notation.move(state, move): write(GAME.play(state, move)) for move in GAME.moves(state)}


def endings(blacks, whites):
    """Every placing of these pieces, each "K" or "", with Black to move."""
    for squares in permutations(range(1, 33), len(blacks) + len(whites)):
        pieces = [f"{kind}{square}" for kind, square in zip(blacks + whites, squares, strict=True)]
        black, white = pieces[: len(blacks)], pieces[len(blacks) :]
        if black == sorted(black) and not {"29", "30", "31", "32"} & {*black} and not {"1", "2", "3", "4"} & {*white}:
            yield read(f"B:W{','.join(white)}:B{','.join(black)}")


def count_paths(depth):
    """The move paths of each length, with transpositions counted once and weighted."""
    layer = {GAME.initial: 1}
    for ply in range(1, depth + 1):
        following, total = Counter(), 0
        for state, paths in layer.items():
            moves = GAME.moves(state)
            total += paths * len(moves)
            for move in moves if ply < depth else ():
                following[GAME.play(state, move)] += paths
        layer = following
        yield total


@pytest.mark.slow
def test_move_paths_from_the_start():
    assert tuple(count_paths(9)) == PATHS[:9]


@pytest.mark.parametrize(
    ("fen", "expected"),
    [
        ("W:W22,30:B18,11", {"22x15x8": "B:W8,30:B"}),  # forced, and to the end
        ("W:W22:B18,11,17", {"22x15x8": "B:W8:B17", "22x13": "B:W13:B11,18"}),  # not always the longest
        ("W:W11:B7,6", {"11x2": "B:WK2:B6"}),  # crowning ends the move
        ("W:WK11:B7,6", {"11x2x9": "B:WK9:B"}),
        ("W:W13:B17", {"13-9": "B:W9:B17"}),  # a man takes only forward
        ("W:W22:BK18", {"22x15": "B:W15:B"}),
        ("B:W14,15,22,23:BK10", {"10x17x26x19x10": "W:W:BK10", "10x19x26x17x10": "W:W:BK10"}),
        ("B:WK1:BK29", {"29-25": "W:WK1:BK25"}),  # kings do not fly
    ],
)
def test_moves(fen, expected):
    assert options(fen) == expected


def test_a_move_is_the_squares_visited():
    assert GAME.moves(read("W:W22,30:B18,11")) == [(21, 14, 7)]
    assert GAME.moves(read("B:WK1:BK29")) == [(28, 24)]


def test_the_longest_jump_takes_nine_pieces():
    state = read("B:W6,7,8,14,15,16,22,23,24:BK1")
    longest = max(GAME.moves(state), key=len)
    assert (len(longest), write(GAME.play(state, longest))) == (10, "W:W:BK28")


def test_the_opening_moves_have_their_usual_names():
    assert set(options("B:W21-32:B1-12")) == {"9-13", "9-14", "10-14", "10-15", "11-15", "11-16", "12-16"}


def test_a_player_with_no_move_has_lost():
    assert [GAME.outcome(read(fen)) for fen in ("B:WK1:B", "B:W8,11:B4", "B:W8:B4")] == [LOSS, LOSS, None]


def test_symmetry_changes_no_verdict():
    roots = read("W:WK10:BK23"), read("B:W26:B7"), read("W:W12:B28")
    plain = solve(replace(GAME, canonical=None), *roots, engine="python")
    folded = solve(GAME, *roots, engine="python")
    assert len(folded) < len(plain) / 2
    assert all(folded[state] == verdict and read(write(state)) == state for state, verdict in plain.items())


@pytest.mark.slow
def test_the_longest_wins():
    materials = {11: (["K"], [["K"]]), 33: (["K", "K"], [["K"], [""]]), 61: (["", ""], [["K"], [""]])}
    roots = {
        plies: [state for white in whites for state in endings(blacks, white)]
        for plies, (blacks, whites) in materials.items()
    }
    solution = solve(GAME, *chain(*roots.values()), engine=ENGINE)
    for longest, states in roots.items():
        assert max(plies for value, plies in map(solution.get, states) if value == WIN) == longest


@pytest.mark.slow
def test_three_kings_beat_one_and_two_hold_two():
    three, two = read("B:WK32:BK1,K2,K3"), read("B:WK28,K32:BK1,K5")
    solution = solve(GAME, three, two, engine=ENGINE)
    assert (solution[three].value, solution[two].value) == (WIN, 0)
    assert len(solution.line(three)) == solution[three].plies


def test_the_heuristic_guides_a_search_of_the_full_game():
    assert GAME.heuristic(GAME.initial) == 0
    assert 0 < GAME.heuristic(read("B:W21-31:B1-12")) < GAME.heuristic(read("B:W21:BK1-12")) < WIN
    assert LOSS < GAME.heuristic(read("W:W21:BK1-12")) < 0
    assert search(GAME, depth=4, engine="python").value == oracle.minimax(GAME, GAME.initial, 4)


@pytest.mark.parametrize("fen", ['[FEN "W:WK10,K11,20:B1."]', "w:b1:wk10-11, 20", "W:W20,K11,K10:B1:H0:F1"])
def test_ways_to_write_a_position(fen):
    assert write(read(fen)) == "W:WK10,K11,20:B1"


@pytest.mark.parametrize(
    ("fen", "cause"),
    [
        ("W21:B1", "the player to move"),
        ("W:W21:W22", "each side's squares"),
        ("W:W33:B1", "33 is not a square"),
        ("W:W9:B9", "square 9 is given twice"),
        ("W:W2:B9", "Write K2"),
        ("W:W20-32:B1", "more than 12"),
        ("W:W20:B", "Black has no pieces"),
    ],
)
def test_an_illegal_position_is_refused_with_the_cause(fen, cause):
    with pytest.raises(InputError, match=cause):
        checkers(fen)


def test_a_list_of_kings_can_be_an_argument(cli):
    assert "Best move: 22x15x8" in cli("solve", "checkers:fen=W:W22,K30:B18,K11").stdout
