"""Positions and moves in the forms in which people have them."""

import pickle
import random
import sys
from dataclasses import replace

import pytest

from fminimax import InputError, load, prove, solve
from fminimax.cli.arguments import load_game, load_state
from fminimax.cli.position_lines import read_line
from fminimax.combinators import limited
from fminimax.errors import MissingExtra
from fminimax.games import checkers, chess_endgame, connect_four, nim, othello, tic_tac_toe

ROOK = "k7/8/1K6/8/8/8/8/7R w - -"
THREE_EACH = "......./......./......./......./ooo..../xxx...."


@pytest.fixture
def chess(missing):
    try:
        import chess
    except ImportError:
        missing("python-chess is not installed")
    return chess


def reachable(game, start):
    seen, pending = {start}, [start]
    while pending:
        if game.outcome(state := pending.pop()) is None:
            new = {game.play(state, move) for move in game.moves(state)} - seen
            seen |= new
            pending += new
    return seen


def playout(game, seed, plies=200):
    state, rng = game.initial, random.Random(seed)
    while plies and game.outcome(state) is None:
        move, plies = rng.choice(list(game.moves(state))), plies - 1
        yield state, move
        state = game.play(state, move)


def after(game, position, moves):
    return game.notation.write(load_state(game, position, moves))


@pytest.mark.parametrize(
    ("game", "text", "cause"),
    [
        (checkers(), "W:WK21:B1 2", "B1 2 could be one square or two"),
        (checkers(), "W:WK2 1:B12", "one square or two"),
        (nim(), "1,000", "one number or two"),
        (othello(10, 10), "e1 0", "one move, or a move and a number"),
        (othello(4, 6), "....../..ox../..xo../...... x", "rows have 6 cells"),
        (othello(4, 4), "-----OX--XO----- X; -----OX--XO----- O;", "16 cells"),
        (tic_tac_toe(4, 3), "xo./.../.../...", "rows have 3 cells"),
        (tic_tac_toe(), "oo.......", "0 marks to o's 2"),
        (tic_tac_toe(), "o........ o", "o has more marks"),
        (tic_tac_toe(), "xo.......o", "9 cells"),
        (tic_tac_toe(), "oooxx.x.. o", "had been won"),
        (connect_four(), "3302", "give the game first_column=0"),
        (connect_four(first_column=0), "4473", "give the game first_column=1"),
        (connect_four(), "/".join(reversed(THREE_EACH.split("/"))), "column 1 has a gap"),
        (connect_four(), "/".join(["......"] * 6 + ["xo...."]), "6 rows of 7"),
        (connect_four(4, 2), "..../o...", "swap the letters"),
        (connect_four(4, 2), "..../ox.. o", "with o to move"),
        (connect_four(5, 2), "oooo./xxxx.", "had been won"),
        (chess_endgame(), f"{ROOK} 0 1 moves h1h2", "write a FEN"),
        (chess_endgame(), f"{ROOK} moves h1h2;", "write a FEN"),
        (chess_endgame(), f"{ROOK} h1h2 a8b8", "write a FEN"),
        (chess_endgame(), f"{ROOK} dm 1; {ROOK} dm 1;", "second board"),
        (chess_endgame(), f"{ROOK} 0 1 hmvc 3;", "given twice"),
        (chess_endgame(), f"{ROOK} hmvc many;", "whole number"),
        (chess_endgame(), "6k1/5ppp/8/8/8/8/8/R3K3 w", "use `chess`"),
    ],
    ids=lambda item: item if isinstance(item, str) else "",
)
def test_doubtful_text_is_refused_with_the_cause(game, text, cause):
    with pytest.raises(ValueError, match=cause):
        game.notation.read(text)


def test_an_argument_with_grouped_digits_is_refused():
    assert load_game("nim:heaps=1,100").initial == nim((1, 100)).initial
    with pytest.raises(InputError, match="one number or two"):
        load_game("nim:heaps=1,000")


def test_a_line_from_a_spreadsheet_is_read_or_refused_but_never_skipped():
    game = connect_four()
    assert read_line(game, "4453.0,-2.0").state == game.notation.read("4453")
    assert read_line(game, "#Notes") is None
    for line in "#N/A,1", "#VALUE!", "1122334455667711.0":
        with pytest.raises(InputError, match="not a position"):
            read_line(game, line)


def test_a_file_of_rules_may_end_in_capitals(tmp_path):
    (tmp_path / "SMALL.PY").write_text("from fminimax.games import nim\ngame = other = nim(2)\n")
    for name in "", ":other":
        assert load_game(f"{tmp_path / 'SMALL.PY'}{name}").initial == nim(2).initial


# Chess.


@pytest.mark.parametrize("name", ["chess-endgame", "chess"])
@pytest.mark.parametrize(
    "line",
    [
        f"{ROOK} bm #1;",
        f'{ROOK} dm 1; id "own";',
        f"{ROOK} dm 1",
        f"{ROOK} id \u201cpasted\u201d;".replace("-", "\u2013"),
        f'{ROOK} c0 "White moves first; hmvc 9"; draw_reject;',
        f"{ROOK} 0 1 ;D1 19 ;D2 15",
        f'"{ROOK} id ""quoted by a spreadsheet"";"',
        f'[FEN "{ROOK} 0 1"]',
        f'"[FEN ""{ROOK} 0 1""]",1',
        f'[FEN "{ROOK} 0 1"]\t1',
    ],
)
def test_epd_and_tags_give_the_position_of_their_fen(chess, name, line):
    game = load_game(name)
    assert game.notation.write(read_line(game, line).state) == f"{ROOK} 0 1"


@pytest.mark.parametrize("operations", ["hmvc 149; fmvn 90;", "fmvn 3; hmvc 12", "id 1; hmvc 99;"])
def test_epd_sets_the_counters_as_python_chess_does(chess, operations):
    board, _ = chess.Board.from_epd(f"{ROOK} {operations}")
    assert read_line(load_game("chess"), f"{ROOK} {operations}").state.native.fen() == board.fen()


@pytest.mark.parametrize(
    ("name", "fen"),
    [
        ("chess-endgame", "8/8/8/8/8/2k5/1R6/K7 w - - 0 1"),
        ("chess-endgame", "1n5k/2P5/8/8/8/8/8/K7 w - - 0 1"),
        ("chess-endgame", "7k/8/8/8/3pP3/8/8/K7 b - e3 0 1"),
        ("chess", "r3k2r/1P6/8/3pP3/8/8/8/R3K2R w KQkq d6 0 1"),
    ],
)
def test_every_move_may_be_typed_as_in_uci(chess, name, fen):
    game, board = load_game(name), chess.Board(fen)
    for move in board.legal_moves:
        assert after(game, fen, move.uci()) == after(game, fen, board.san(move))


def test_castling_may_be_typed_with_zeros(chess):
    assert after(load_game("chess"), "r3k2r/8/8/8/8/8/8/R3K2R w KQkq", "0-0 0-0-0").startswith(
        "2kr3r/8/8/8/8/8/8/R4RK1"
    )


def test_a_promotion_must_name_its_piece():
    with pytest.raises(InputError, match="not a legal move"):
        after(chess_endgame(), "k7/2P5/1K6/8/8/8/8/8 w", "c7c8")


def test_chess_on_the_command_line_is_the_full_game(chess, cli):
    assert "Best move: Ra8#" in cli("search", "chess", "6k1/5ppp/8/8/8/8/8/R3K3 w", "--depth", 1).stdout
    assert load_game("chess").initial.native == chess.Board()
    assert load_game(f"Chess:fen={ROOK} 9 1,history=false").initial.native.fen() == f"{ROOK} 0 1"


def test_chess_without_its_library_says_what_to_install(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(sys.modules, "chess", None)
    with pytest.raises(MissingExtra, match=r"^This needs chess.*pip install"):
        load_game("chess")


def test_a_module_of_ones_own_named_chess_comes_first(cli, tmp_path):
    (tmp_path / "chess.py").write_text("from fminimax.games import nim\ngame = nim(2)\n")
    assert "Best move: a2" in cli("solve", "chess").stdout
    (tmp_path / "chess.py").write_text("")
    assert "not python-chess" in cli("solve", "chess", status=2).stderr


def test_a_file_of_epd_is_answered(cli, tmp_path):
    (tmp_path / "mates.epd").write_text(f'{ROOK} bm #1;\nk7/8/1K6/8/8/8/8/6Q1 w - - dm 1; id "own";\n')
    lines = cli("value", "chess-endgame", "--file", "mates.epd", "--engine", "python").stdout.splitlines()
    assert [line.split("\t")[1:] for line in lines] == [["win in 1 ply", "Rh8#"], ["win in 1 ply", "Qg8#"]]


# Checkers and Othello.


@pytest.mark.parametrize("typed", ["22x8", "22X8", "22-8", "22-15-8", "22x15x8"])
def test_a_capture_may_be_given_by_its_ends(typed):
    assert after(checkers(), "W:W22:B18,11,1", typed) == "B:W8:B1"


def test_an_alias_works_wherever_a_move_is_typed(cli):
    game = "checkers:fen=W:W22:B18,11"
    assert "100.00%" in cli("grade", game, "-", "--engine", "python", stdin='"W:W22:B18,11",22x8\n').stdout
    assert "not a legal move" not in cli("play", game, "--engine", "python", stdin="22x8\n").stdout
    assert after(limited(checkers(), 3), "W:W22:B18,11", "22x8") == "B:W8:B @2"


def test_ends_that_two_captures_share_are_refused():
    with pytest.raises(InputError, match=r"could be 22x1[35]x6 or 22x1[35]x6"):
        after(checkers(), "W:W22:B17,18,9,10", "22x6")


@pytest.mark.parametrize("notes", ["; B1:-8; A2:-8;", ";", ";-8;", "; PS:+0", "; % a comment"])
def test_a_line_of_obf_is_its_board(notes):
    game = othello(4, 4)
    assert read_line(game, f"-----OX--XO----- X{notes}").state == game.initial
    assert read_line(game, "% a comment") is None


def test_a_file_of_obf_is_answered(cli):
    done = cli(
        "value",
        "othello:width=4,height=4",
        "--file",
        "-",
        "--json",
        "--engine",
        "python",
        stdin="-----OX--XO----- X; B1:-8; A2:-8;\n",
    )
    assert '"value": -8' in done.stdout


# Connect Four.


@pytest.mark.parametrize("between", ["/", " ", "\n", "|", ",", ";", "", "|\n|"])
def test_a_grid_is_the_position_of_its_moves(between):
    game = connect_four()
    state = game.notation.read(THREE_EACH.replace("/", between))
    assert state == game.notation.read("112233") == game.notation.read(f"{THREE_EACH.upper()} X")
    proof = prove(game, state, engine="python")
    assert (game.notation.player(state), proof.verdict, game.notation.move(state, proof.move)) == ("X", (1, 1), "4")


@pytest.mark.parametrize(
    ("width", "height", "first"), [(7, 6, 1), (7, 6, 0), (10, 4, 0), (11, 3, 1), (1, 4, 1), (5, 1, 0)]
)
def test_every_board_reads_back_from_its_grid_its_picture_and_its_moves(width, height, first):
    game = connect_four(width, height, first_column=first)
    for seed in range(5):
        stacks, played = [""] * width, []
        for ply, (before, column) in enumerate(playout(game, seed)):
            stacks[column] += "xo"[ply % 2]
            played.append(str(column + first))
            grid = "/".join("".join(stack.ljust(height, ".")[-row] for stack in stacks) for row in range(1, height + 1))
            state = game.play(before, column)
            assert game.notation.move(before, column) == played[-1]
            for text in grid, ",".join(played), game.notation.draw(state), game.notation.write(state):
                assert game.notation.read(text) == state


def test_a_grid_that_no_game_reaches_is_written_as_a_grid():
    game = connect_four(4, 2)
    assert game.notation.write(game.notation.read("x.../o...")) == "x.../o..."


def test_columns_from_0_change_the_notation_alone(tmp_path):
    game = pickle.loads(pickle.dumps(connect_four(10, 6, first_column=0)))
    assert game.notation.read("0990") == connect_four(10, 6).notation.read("1,10,10,1")
    solve(connect_four(2, 2), engine="python").save(tmp_path / "small.fmx")
    assert load(tmp_path / "small.fmx", connect_four(2, 2, first_column=0)).verdict.value == 0


# Tic-tac-toe.


def test_o_may_begin():
    game = tic_tac_toe()
    state = game.notation.read("....o....")
    assert (game.notation.player(state), prove(game, state, engine="python").verdict.value) == ("X", 0)
    assert after(game, "....o....", "a1") == "x...o.... o"


def test_a_game_that_o_began_is_the_usual_one_with_the_letters_swapped():
    game = tic_tac_toe()
    notation, swap = game.notation, str.maketrans("xoXO", "oxOX")
    solution = solve(game, engine="python")
    for state in reachable(game, notation.read("......... o")):
        twin = notation.read(notation.write(state).translate(swap))
        assert notation.read(notation.write(state)) == state
        assert (notation.player(state), notation.draw(state)) == (
            notation.player(twin).translate(swap),
            notation.draw(twin).translate(swap),
        )
        assert len(twin) == 9 and solution[state] == solution[twin]


@pytest.mark.slow
def test_a_game_that_o_began_compiles(tmp_path):
    game = replace(tic_tac_toe(), canonical=None)
    start = game.notation.read("o........")
    solve(game, start, engine="compiled").save(tmp_path / "o.fmx")
    assert dict(load(tmp_path / "o.fmx", game)) == dict(solve(game, start, engine="python"))
