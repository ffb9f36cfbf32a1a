"""The compiled engine against published counts, values and test sets."""

import csv
import gzip
from dataclasses import replace
from functools import cache, reduce
from operator import xor

import pytest

from fminimax import Prover, prove, solve
from fminimax.games import connect_four, dots_and_boxes, kalah, nim, tic_tac_toe

# Irving, Donkers and Uiterwijk, "Solving Kalah" (2000), by holes and then seeds from 1.
KALAH_WINNERS = {2: [1, -1, -1, -1, 1, 1], 3: [0, 1, 1, 1, 1, -1]}
KALAH_MARGINS = {4: [2, 6, 8, 2, 2, 0], 5: [0, 0, 8, 12], 6: [2, 10, 2]}


def solved(game, symmetry=True):
    solution = solve(game if symmetry else replace(game, canonical=None), engine="compiled")
    assert solution.stats.engine == "compiled"
    return solution


@cache
def connect_four_prover(width, height):
    return Prover(connect_four(width, height), engine="compiled", table_bytes=64 << 20)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("width", "height", "k", "symmetry", "value", "positions"),
    [
        (3, 3, 3, False, 0, 5_478),
        (3, 3, 3, True, 0, 765),
        (4, 3, 3, False, 1, 111_973),
        (4, 4, 3, False, 1, 6_036_001),
        (4, 4, 3, True, 1, 756_387),
        (4, 4, 4, False, 0, 9_722_011),
        (4, 4, 4, True, 0, 1_217_977),
    ],
)
def test_solve_k_in_a_row(width, height, k, symmetry, value, positions):
    solution = solved(tic_tac_toe(width, height, k), symmetry)
    assert (solution.verdict.value, len(solution)) == (value, positions)


@pytest.mark.slow
@pytest.mark.parametrize(("width", "height", "positions"), [(4, 4, 161_029), (5, 4, 3_945_711)])
def test_solve_connect_four(width, height, positions):
    """Counts and values by John Tromp."""
    solution = solved(connect_four(width, height), symmetry=False)
    assert (solution.verdict, len(solution)) == ((0, None), positions)


@pytest.mark.slow
@pytest.mark.parametrize(("width", "height", "margin"), [(1, 1, -1), (2, 2, 2), (2, 3, -2), (2, 4, 2)])
def test_solve_dots_and_boxes(width, height, margin):
    assert solved(dots_and_boxes(width, height)).verdict == (margin, None)


@pytest.mark.slow
def test_solve_dots_and_boxes_3x3_loses_by_three_after_every_opening():
    """By David Wilson."""
    assert list(solved(dots_and_boxes(3, 3)).options().values()) == [(-3, None)] * 24


@pytest.mark.parametrize("misere", [False, True])
def test_solve_nim_by_boutons_rule(misere):
    solution = solved(nim((5, 7, 9, 12), misere=misere), symmetry=False)
    assert len(solution) == 6 * 8 * 10 * 13
    for heaps, verdict in solution.items():
        loses = (reduce(xor, heaps) == 0) != (misere and max(heaps) <= 1)
        assert verdict.value == (-1 if loses else 1), heaps


@pytest.mark.slow
@pytest.mark.parametrize("height", [4, 5])
def test_prove_four_in_a_row_on_five_columns_is_a_draw(height):
    """Van den Herik, Uiterwijk and van Rijswijck, "Games solved: now and in the future" (2002)."""
    proof = prove(tic_tac_toe(5, height, 4), engine="compiled")
    assert (proof.verdict, proof.stats.engine) == ((0, None), "compiled")


@pytest.mark.slow
@pytest.mark.parametrize("holes", [*KALAH_WINNERS, *KALAH_MARGINS])
def test_prove_kalah(holes):
    published = (KALAH_WINNERS | KALAH_MARGINS)[holes]
    prover = Prover(kalah(holes, len(published)), engine="compiled")
    margins = [prover.verdict((seeds,) * 2 * holes).value for seeds in range(len(published), 0, -1)][::-1]
    assert (margins if holes in KALAH_MARGINS else [(margin > 0) - (margin < 0) for margin in margins]) == published


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "first_column", "count"),
    [
        ("7x6/Test_L3_R1", 1, 100),
        ("7x6/Test_L2_R1", 1, 50),
        ("7x6/Test_L2_R2", 1, 20),
        ("7x6/Test_L1_R1", 1, 20),
        ("7x6/Test_L1_R2", 1, 3),
        ("9x5/endgame_L1.txt", 0, 50),
        ("9x5/midgame_L1.txt", 0, 20),
        ("10x6/endgame_L1.txt", 0, 50),
        ("10x6/midgame_L1.txt", 0, 10),
    ],
)
def test_prove_connect_four_sets(data, name, first_column, count):
    """By Pascal Pons (7x6) and Christophe Steininger. A score counts the cells left empty at the end."""
    width, height = map(int, name.partition("/")[0].split("x"))
    game, lines = connect_four(width, height), (data / "connect4" / name).read_text().splitlines()
    assert len(lines) >= count
    for line in lines[:count]:
        columns, score = line.split()
        state = reduce(game.play, [int(column) - first_column for column in columns], game.initial)
        value, plies = connect_four_prover(width, height).verdict(state)
        assert (value and value * (1 + (width * height - len(columns) - plies) // 2)) == int(score), line


@pytest.mark.slow
def test_prove_the_uci_positions_after_eight_plies(data):
    """By John Tromp. Cells run up each column: 2 is the first player's, and 1 the second's."""
    game = connect_four()
    prover = Prover(game, plies=False, engine="compiled", table_bytes=64 << 20)
    with gzip.open(data / "connect4/uci-8-ply.tsv.gz", "rt") as file:
        rows = list(csv.reader(file, delimiter="\t"))[1:]
    assert len(rows) == 67_557
    for target, value in ("2", 1), ("1", -1), ("0", 0):
        for row in [row for row in rows if row[42] == target][1000::15_000]:
            stacks = ["".join(row[low : low + 6]).rstrip("0") for low in range(0, 42, 6)]
            state = reduce(game.play, next(orders_of_play(stacks)), game.initial)
            assert prover.verdict(state).value == value, stacks


def orders_of_play(stacks, disc="2"):
    """Each sequence of columns in which the players, taking turns, build these stacks."""
    if not any(stacks):
        yield ()
    for column, stack in enumerate(stacks):
        if stack.startswith(disc):
            rest = [*stacks[:column], stack[1:], *stacks[column + 1 :]]
            yield from ((column, *later) for later in orders_of_play(rest, "1" if disc == "2" else "2"))
