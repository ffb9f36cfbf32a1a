"""Chess endings against python-chess, the Gaviota tables and Bain and van Hoff's KRK data."""

import random
from collections import Counter
from functools import cache

import chess
import chess.gaviota
import pytest

from fminimax import DRAW, LOSS, InputError, solve
from fminimax.games import chess_endgame
from fminimax.games.chess_endgame import LETTERS

GAME = chess_endgame()
read, write = GAME.notation.read, GAME.notation.write
ENGINE = "compiled"

# OEIS A225551, A225552, A274458 and A225556.
LONGEST_MATES = {
    "Q": ("8/8/8/5k2/8/8/1Q6/K7 w", 19),
    "R": ("8/8/8/8/8/2k5/1R6/K7 w", 31),
    "P": ("8/8/8/1k6/8/8/K5P1/8 w", 55),
    "BN": ("8/8/8/8/8/8/2k5/KNB5 w", 65),
}
NUMBERS = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"


@cache
def samples(material):
    """Legal boards on which either side has this material."""
    return list(filter(is_legal, random_boards(600, [material, material.lower()])))


@cache
def solved(pieces):
    """The endings with this many pieces beside the kings, in one job, as each job compiles the rules."""
    materials = [material for material in LONGEST_MATES if len(material) == pieces]
    fens = [LONGEST_MATES[material][0] for material in materials]
    fens += [board.fen() for material in materials for board in samples(material)]
    return solve(GAME, *map(read, fens), engine=ENGINE)


def placed(letters, squares, turn):
    board = chess.Board(None)
    board.set_piece_map(dict(zip(squares, map(chess.Piece.from_symbol, letters), strict=True)))
    board.turn = turn
    return board


def random_boards(count, materials):
    """Boards with nobody on the same square, legal or not. Half are crowded into a corner, where mates are."""
    rng = random.Random(0)
    corner = [square for square in chess.SQUARES if square % 8 < 4 and square // 8 < 4]
    for index in range(count):
        letters = "Kk" + rng.choice(materials)
        yield placed(letters, rng.sample(corner if index % 2 else chess.SQUARES, len(letters)), rng.random() < 0.5)


def is_legal(board):
    return board.status() in (chess.STATUS_VALID, chess.STATUS_IMPOSSIBLE_CHECK)


def compare(board, state, depth=1):
    """The outcome, every move's name and every resulting position."""
    drawn = board.is_stalemate() or board.is_insufficient_material()
    assert GAME.outcome(state) == (LOSS if board.is_checkmate() else DRAW if drawn else None), board.fen()
    if GAME.outcome(state) is not None:
        return
    named = [(GAME.notation.move(state, move), GAME.play(state, move)) for move in GAME.moves(state)]
    assert sorted(name for name, _ in named) == sorted(map(board.san, board.legal_moves)), board.fen()
    for name, after in named:
        board.push_san(name)
        assert write(after).split()[:4] == board.fen(en_passant="xfen").split()[:4]
        assert read(board.fen(en_passant="fen")) == after
        if depth > 1:
            compare(board, after, depth - 1)
        board.pop()


@pytest.mark.slow
def test_rules_and_notation_agree_with_python_chess():
    materials = [one + two for one in "PNBRQpnbrq" for two in ["", one, *"PNBRQpnbrq"]]
    for board in random_boards(1200, materials):
        if is_legal(board):
            compare(board, read(board.fen()))
        else:
            with pytest.raises(ValueError, match=r"in check|next to each other|pawn cannot stand"):
                read(board.fen())


@pytest.mark.parametrize(
    "fen",
    [
        "4k3/8/8/8/1p6/8/P7/4K3 w",  # en passant
        "4k3/6p1/8/7P/8/8/8/4K3 b",
        "8/8/8/1k6/1p6/8/P7/4K3 w",  # as an answer to check
        "4k3/8/8/8/7p/8/P7/4K3 w",  # not round the edge
        "1n2k3/P7/8/8/8/8/8/4K3 w",  # promotion by capture
        "4k3/8/8/8/8/8/7p/K5R1 b",
        "k7/2P5/1K6/8/8/8/8/8 w",  # mate by promotion
        "7k/8/R7/8/8/8/R7/4K3 w",  # two pieces that reach one square
        "7k/8/8/8/8/8/1N3N2/4K3 w",
        "k7/8/1K6/8/8/8/8/2Q5 w",  # stalemate
    ],
)
def test_special_moves_agree_with_python_chess(fen):
    compare(chess.Board(fen), read(fen), depth=2)


def test_a_move_is_two_squares_and_a_promotion():
    state = read("k7/2P5/1K6/8/8/8/8/8 w")
    named = {GAME.notation.move(state, move): move._asdict() for move in GAME.moves(state)}
    assert named["c8=Q#"] == {"start": chess.C7, "end": chess.C8, "promotion": chess.QUEEN}
    assert named["Ka6"] == {"start": chess.B6, "end": chess.A6, "promotion": 0}


def test_canonical_joins_exactly_the_symmetric_positions():
    flips = chess.flip_horizontal, chess.flip_vertical, chess.flip_diagonal
    for board in filter(is_legal, random_boards(300, ["", "R", "NN", "Bq", "P", "Pp", "Rp", "pp"])):
        images = [board, board.mirror()]
        for flip in flips[:1] if board.pawns else flips:
            images += [image.transform(flip) for image in images]
        states = {read(image.fen()) for image in images}
        (representative,) = set(map(GAME.canonical, states))
        assert representative in states


@pytest.mark.parametrize(
    ("fen", "cause"),
    [
        ("8/8/8/8/8/2k5/1R6/K7", "w or b"),
        ("8/8/8/8/2k5/1R6/K7 w", "8 ranks"),
        ("8/8/8/8/8/2k6/1R6/K7 w", "rank 3 has 9 squares"),
        ("8/8/8/8/8/2k5/1X6/K7 w", "'X' is neither"),
        ("8/8/8/8/8/8/1R6/K7 w", "Black has 0 kings"),
        ("8/8/8/8/8/2k5/1R3PP1/K7 w", "5 pieces"),
        ("8/8/8/8/8/2k5/2R5/K7 w", "Black is in check"),
        ("4k3/8/8/8/8/8/8/4K2R w K - 0 1", "castling"),
        ("r3k3/8/8/8/8/8/8/4K3 w q", "castling"),
        ("4k3/8/8/8/8/8/P7/4K3 b - a3", "just have passed a3"),
        ("4k3/8/8/8/8/8/P7/4K3 w - a8", "just have passed a8"),
    ],
)
def test_an_illegal_position_is_refused_with_the_cause(fen, cause):
    with pytest.raises(InputError, match=cause):
        chess_endgame(fen)


@pytest.mark.parametrize("rest", ["_w", "  W", " w -", " w KQkq -", " w - - 12 80"])
def test_fields_that_do_not_matter_are_optional(rest):
    assert read("8/8/8/8/8/2k5/1R6/K7" + rest) == GAME.initial


@pytest.mark.slow
def test_every_row_of_the_krk_data(data):
    states, expected = [], []
    for row in (data / "chess" / "krkopt.data").read_text().split():
        *places, depth = row.split(",")
        ranks = [["1"] * 8 for _ in range(8)]
        for letter, file, rank in zip("KRk", places[::2], places[1::2], strict=True):
            ranks[8 - int(rank)]["abcdefgh".index(file)] = letter
        states.append(read("/".join(map("".join, ranks)) + " b"))
        expected.append((0, None) if depth == "draw" else (-1, 2 * NUMBERS.split().index(depth)))
    solution = solve(GAME, *states, known=solved(1), engine=ENGINE)
    assert len(states) == 28_056
    assert [solution[state] for state in states] == expected


@pytest.mark.slow
@pytest.mark.parametrize("material", LONGEST_MATES)
def test_the_longest_mate_is_played_out(material):
    fen, plies = LONGEST_MATES[material]
    solution, state, board = solved(len(material)), read(fen), chess.Board(fen)
    assert solution[state] == (1, plies)
    for move in solution.line(state):
        board.push_san(GAME.notation.move(state, move))
        state = GAME.play(state, move)
    assert board.is_checkmate()
    assert len(board.move_stack) == plies


@pytest.mark.slow
def test_no_mate_with_three_pieces_is_longer():
    longest = Counter()
    for state, (value, plies) in solved(1).items():
        if value > 0:
            letter = LETTERS[state.first.kind]
            longest[letter] = max(longest[letter], plies)
    assert longest == {material: LONGEST_MATES[material][1] for material in "QRP"}


@pytest.mark.slow
@pytest.mark.parametrize("material", ["Q", "P", "BN"])
def test_a_sample_agrees_with_gaviota(material, data):
    solution = solved(len(material))
    with chess.gaviota.PythonTablebase() as tables:
        tables.add_directory(str(data / "chess" / "gaviota"))
        for board in samples(material):
            state, plies = read(board.fen()), tables.probe_dtm(board)
            decided = plies or board.is_checkmate()
            assert solution[state] == ((1 if plies > 0 else -1, abs(plies)) if decided else (0, None)), board.fen()


def test_the_command_line_takes_a_fen(cli):
    shown = cli("value", "chess-endgame", "8/8/8/8/8/1k6/1q6/K7 w - - 0 1").stdout
    assert "The game is over. For White: a loss." in shown
    assert "White is in check" in cli("solve", "chess-endgame", "8/8/8/8/8/1k6/1q6/K7 b", status=2).stderr
