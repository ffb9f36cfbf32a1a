"""Dobutsu shogi against the plain rules that the benchmarks use. The whole game is too large to solve here."""

import random

import pytest
from benchmarks.natural import dobutsu as plain
from support.marks import slow

from fminimax import Prover, search
from fminimax.games import dobutsu
from fminimax.packing.learning import learn

GAME, PLAIN = dobutsu(), plain.dobutsu()
NOTATION = GAME.notation
KINDS = 0, plain.CHICK, plain.ELEPHANT, plain.GIRAFFE, plain.LION, plain.HEN


def as_plain(position):
    def hand(counts):
        return tuple(sorted(kind for kind, count in zip(KINDS[1:4], counts, strict=True) for _ in range(count)))

    board = tuple(KINDS[piece] if piece > 0 else -KINDS[-piece] for piece in position.board)
    return plain.State(board, hand(position.own), hand(position.other))


def played(count):
    """The positions of a long random game, in which a move that ends it is taken back."""
    chooser, position = random.Random(0), GAME.initial
    for _ in range(count):
        yield (after := GAME.play(position, chooser.choice(list(GAME.moves(position)))))
        position = after if GAME.outcome(after) is None else position if chooser.random() < 0.97 else GAME.initial


@pytest.mark.parametrize("game", [GAME, PLAIN], ids=["bundled", "plain"])
def test_the_new_positions_at_each_depth(game):
    level = {game.canonical(game.initial)}
    seen, counts = set(level), []
    for _ in range(5):
        unfinished = (state for state in level if game.outcome(state) is None)
        level = {game.canonical(game.play(state, move)) for state in unfinished for move in game.moves(state)} - seen
        seen |= level
        counts.append(len(level))
    assert counts == [4, 17, 82, 447, 1960]


def test_outcomes_moves_and_images_are_those_of_the_plain_rules():
    positions = set(played(3000))
    assert {GAME.outcome(position) for position in positions} == {None, 1, -1}
    assert {piece for position in positions for piece in position.board} == set(range(-5, 6))
    for position in positions:
        twin = as_plain(position)
        assert GAME.outcome(position) == PLAIN.outcome(twin)
        assert PLAIN.canonical(as_plain(GAME.canonical(position))) == PLAIN.canonical(twin)
        if GAME.outcome(position) is None:
            ours = [as_plain(GAME.play(position, move)) for move in GAME.moves(position)]
            assert sorted(ours) == sorted(PLAIN.play(twin, move) for move in PLAIN.moves(twin))
            assert -1 < GAME.heuristic(position) < 1
        assert NOTATION.read(NOTATION.write(position)) == position
    assert len({GAME.canonical(each) for each in positions}) == len({PLAIN.canonical(as_plain(p)) for p in positions})


@pytest.mark.parametrize("engine", ["python", slow("compiled")])
def test_forced_wins_are_those_of_the_plain_rules(engine):
    unfinished = (position for position in played(150) if GAME.outcome(position) is None)
    decided = [position for position in unfinished if search(PLAIN, as_plain(position), depth=3).value][:8]
    assert len(decided) == 8
    ours, theirs = Prover(GAME, engine=engine), Prover(PLAIN, engine="python")
    for position in decided:
        assert ours.verdict(position) == theirs.verdict(as_plain(position))


def test_a_position_packs_into_one_word():
    assert learn(set(played(3000))).bits <= 64


def test_the_notation_stays_on_blacks_side_of_the_board():
    position = GAME.initial
    for name in "b3-b2", "c1-b2", "C*a2", "C*c3", "a4-b3", "c3-c4", "a2-a1":
        moves = {NOTATION.move(position, move): move for move in GAME.moves(position)}
        position = GAME.play(position, moves[name])
    assert NOTATION.write(position) == "Hl1/1e1/1E1/1Lh w Gg"
    assert position == NOTATION.read("+Cl./.e./.E./.L+c_W_gG_8")
    assert NOTATION.player(position) == "White"
    assert NOTATION.draw(position).splitlines()[1::4] == [" 1 H l .", "Black holds G"]


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("gle/1c1/1C1/ELG", "the player to move"),
        ("gle/1c1/1C2/ELG b -", "four rows of three"),
        ("g1e/1c1/1C1/ELG b -", "one lion"),
        ("gle/1c1/1H1/ELG b c", "2 chicks or hens .* not 3"),
        ("gl1/1c1/1C1/ELG b -", "2 elephants .* not 1"),
        ("L1l/3/3/3 b 2C2E2G", "already ended"),
    ],
)
def test_an_impossible_position_is_refused(text, problem):
    with pytest.raises(ValueError, match=problem):
        NOTATION.read(text)
