"""Each adapter against the real library, by a plain recursion over that library's own objects."""

import pickle
import random
import sys
from copy import deepcopy
from importlib import import_module
from types import ModuleType

import pytest

from fminimax import InputError, check, native, search, solve
from fminimax.adapters import from_chess, from_easyai, from_openspiel
from fminimax.adapters.openspiel import PRINTED_IN_FULL
from fminimax.games import pig


@pytest.fixture(autouse=True)
def without_compiling(monkeypatch):
    monkeypatch.setattr(native, "refusal", lambda game: None)


@pytest.fixture
def library(missing):
    def imported(name):
        try:
            return import_module(name)
        except ImportError:
            missing(f"{name} is not installed")

    return imported


# OpenSpiel.


def agrees_on_every_history(game, position, state, solution):
    """The first player's value of `state` by plain recursion. Checks the verdict of every position on the way."""
    if state.is_terminal():
        value = state.returns()[0]
    elif state.is_chance_node():
        value = sum(
            probability * agrees_on_every_history(game, game.play(position, action), state.child(action), solution)
            for action, probability in state.chance_outcomes()
        )
    else:
        assert (position.seat, list(game.moves(position))) == (state.current_player(), state.legal_actions())
        values = [
            agrees_on_every_history(game, game.play(position, action), state.child(action), solution)
            for action in state.legal_actions()
        ]
        value = min(values) if state.current_player() else max(values)
    assert solution[position].value == pytest.approx(-value if position.seat else value, abs=1e-12)
    return value


@pytest.mark.parametrize(
    ("name", "opening"),
    [
        ("tic_tac_toe", [4, 1]),
        ("dots_and_boxes(num_rows=1,num_cols=2)", []),
        ("dots_and_boxes(utility_margin=true)", [0, 2, 6, 4, 11]),
        ("nim(pile_sizes=1;2;3)", []),
        ("hex(board_size=2,swap=true)", []),
        ("misere(game=tic_tac_toe())", [4, 1, 0]),
    ],
)
def test_openspiel_values(library, name, opening):
    native = library("pyspiel").load_game(name)
    game, state = from_openspiel(native), native.new_initial_state()
    for action in opening:
        state.apply_action(action)
    position = game.notation.read(str(state.history()))
    agrees_on_every_history(game, position, state, solve(game, position, engine="python"))


@pytest.mark.slow
def test_openspiel_merges_transpositions(library):
    library("pyspiel")
    assert len(solve(from_openspiel("Tic-Tac-Toe"), engine="python")) == 5478
    for key in None, str:
        assert len(solve(from_openspiel("misere(game=tic_tac_toe())", key=key), engine="python")) == 5478
    boxes = from_openspiel("dots_and_boxes(num_rows=2, num_cols=2, utility_margin=true)")
    assert solve(boxes, engine="python").verdict.value == 2


SMALL = {
    "breakthrough": "rows=4,columns=3",
    "clobber": "rows=3,columns=3",
    "connect_four": "rows=4,columns=4",
    "gomoku": "size=3,connect=3",
    "havannah": "board_size=2,swap=true",
    "hex": "board_size=3,swap=true",
    "mnk": "m=3,n=3,k=3",
    "y": "board_size=4",
}


@pytest.mark.parametrize("name", sorted(PRINTED_IN_FULL))
def test_openspiel_states_that_print_alike_behave_alike(library, name):
    library("pyspiel")
    report = check(from_openspiel(f"{name}({SMALL.get(name, '')})"), playouts=4)
    assert report.ok, report


def test_openspiel_pig_has_the_values_of_its_own_value_iteration(library, monkeypatch):
    native = library("pyspiel").load_game("pig(winscore=6)")
    unused = "open_spiel.python.algorithms.lp_solver"  # it needs cvxpy, and serves only simultaneous moves
    monkeypatch.setitem(sys.modules, unused, ModuleType(unused))
    values = library("open_spiel.python.algorithms.value_iteration").value_iteration(native, -1, 1e-12, True)
    solution = solve(from_openspiel(native), engine="python")
    found = {
        str(position.native): -value if position.seat else value
        for position, (value, _) in solution.items()
        if not position.native.is_chance_node()
    }
    assert found == pytest.approx(values, abs=2e-9)
    assert solution.verdict.value == pytest.approx(solve(pig(6), engine="python").verdict.value, abs=2e-9)


@pytest.mark.parametrize("name", ["pig(winscore=2,diceoutcomes=3,horizon=5)", "pig(winscore=2,piglet=true,horizon=6)"])
def test_openspiel_pig_keeps_a_horizon_that_is_asked_for(library, name):
    native = library("pyspiel").load_game(name)
    game = from_openspiel(native)
    agrees_on_every_history(game, game.initial, native.new_initial_state(), solve(game, engine="python"))


@pytest.mark.parametrize("name", ["pig(winscore=10)", "backgammon", "einstein_wurfelt_nicht"])
def test_openspiel_games_with_dice_pass_check(library, name):
    library("pyspiel")
    report = check(from_openspiel(name), playouts=1)
    assert report.ok, report


def test_openspiel_deals_chess960_by_chance(library):
    library("pyspiel")
    game = from_openspiel("chess(chess960=true)")
    assert len(game.chance(game.initial)) == 960
    assert search(game, depth=1).move is None


def test_openspiel_search_is_exact_at_a_win(library):
    library("pyspiel")
    game = from_openspiel("connect_four")
    found = search(game, game.notation.read("3,3,4,4"), depth=3, engine="python")
    assert (found.value, found.move, found.exact) == (1, 2, True)


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("stones_and_gems", "does not list the outcomes"),
        ("kuhn_poker", "imperfect information"),
        ("phantom_ttt", "imperfect information"),
        ("matrix_rps", "do not take turns"),
        ("matrix_pd", "not zero-sum"),
        ("chinese_checkers(players=3)", "3 players"),
        ("tic_tac_to", "Did you mean tic_tac_toe"),
        ("nim(heaps=3)", "cannot load"),
        (5, "not int"),
    ],
)
def test_openspiel_refusals(library, name, reason):
    library("pyspiel")
    with pytest.raises(InputError, match=reason):
        from_openspiel(name)


# easyAI.


def bundled(library, name, *arguments):
    easy = library("easyAI")
    players = [easy.Human_Player(), easy.AI_Player(easy.Negamax(3, tt=easy.TranspositionTable()))]
    return getattr(library(f"easyAI.games.{name}"), name)(players, *arguments)


@pytest.mark.parametrize(
    ("name", "arguments", "opening"),
    [
        ("TicTacToe", (), [5, 2]),
        ("Nim", (None, (1, 2, 3)), []),
        ("GameOfBones", (), ["3", "3", "3"]),
        ("Cram", ((3, 3),), []),
        ("Knights", ((3, 4),), []),
        ("Hexapawn", ((3, 3),), []),
    ],
)
def test_easyai_values_are_those_of_its_negamax(library, name, arguments, opening):
    native = bundled(library, name, *arguments)
    for move in opening:
        native.play_move(move)
    before = pickle.dumps(native)
    solution = solve(from_easyai(native), engine="python")
    assert pickle.dumps(native) == before
    negamax = library("easyAI.AI.Negamax").negamax
    for position, verdict in solution.items():
        own = deepcopy(position.native)
        score = negamax(own, 20, 20, lambda game: game.scoring() if name != "Hexapawn" else -game.lose(), -999, 999)
        assert score == pytest.approx(verdict.value * (1 + 0.001 * (20 - (verdict.plies or 0))))


@pytest.mark.parametrize("name", ["Awele", "AweleTactical", "Chopsticks", "ConnectFour", "Reversi", "ThreeMusketeers"])
def test_easyai_games_are_followed_move_for_move(library, name):
    native, chooser = bundled(library, name), random.Random(0)
    game = from_easyai(native)
    position = game.initial
    for _ in range(70):
        assert (game.outcome(position) is not None) == native.is_over()
        if native.is_over():
            assert game.outcome(position) == (native.scoring() if hasattr(native, "scoring") else -native.lose())
            break
        ours, theirs = game.moves(position), native.possible_moves()
        assert ours == [tuple(move) if isinstance(move, list) else move for move in theirs]
        index = chooser.randrange(len(ours))
        position = game.play(position, ours[index])
        native.play_move(theirs[index])
    assert game.notation.read(game.notation.write(position)) == position


def test_easyai_options(library):
    bones = bundled(library, "GameOfBones")
    bones.pile = 6
    found = search(from_easyai(bones, win_score=100), depth=4, engine="python")
    assert (found.value, found.move, found.exact) == (100, "1", True)
    assert solve(from_easyai(bones, scoring=lambda game: -7), engine="python").verdict == (7, 3)

    class Greedy(type(bones)):
        def make_move(self, move):
            super().make_move(move)
            if move == "1":
                self.switch_player()

    game = from_easyai(Greedy())
    assert [game.again(game.initial, move, game.play(game.initial, move)) for move in "123"] == [True, False, False]
    for wrong in (Greedy, 5):
        with pytest.raises(InputError):
            from_easyai(wrong)


# python-chess.


@pytest.mark.slow
@pytest.mark.parametrize(
    ("fen", "plies"),
    [
        ("6k1/5ppp/8/8/8/8/8/R3K3 w Q - 0 1", 1),
        ("r2qkb1r/pp2nppp/3p4/2pNN1B1/2BnP3/3P4/PPP2PPP/R2bK2R w KQkq - 1 10", 3),
        ("8/8/8/8/8/2k5/7r/1K6 b - - 0 1", 5),
    ],
)
def test_chess_mates_are_exact(library, fen, plies):
    board = library("chess").Board(fen)
    found = search(from_chess(board), depth=5, seconds=200, engine="python")
    assert (found.value, found.exact, found.depth, board.fen()) == (1, True, plies, fen)
    for move in found.line:
        board.push(move)
    assert board.is_checkmate()


def test_every_chess_position_before_the_clock_runs_out(library):
    board = library("chess").Board("k7/8/2K5/8/8/8/8/7R w - - 147 90")
    game = from_chess(board)
    solution = solve(game, engine="python")

    def value(position):
        if ending := board.outcome():
            best = 0 if ending.winner is None else -1
        else:
            best = -1
            for move in list(board.legal_moves):
                board.push(move)
                best = max(best, -value(game.play(position, move)))
                board.pop()
        assert solution[position].value == best
        return best

    assert value(game.initial) == 1
    assert solve(from_chess("k7/8/2K5/8/8/8/8/7R w - - 148 90"), engine="python").verdict.value == 0


def test_chess_repetition_counts_from_before_the_start(library):
    board = library("chess").Board()
    game = from_chess()
    position, positions = game.initial, {game.initial}
    for name in ["Nf3", "Nf6", "Ng1", "Ng8"] * 4:
        assert game.outcome(position) is board.outcome() is None
        position = game.play(position, board.push_san(name))
        assert position == from_chess(board).initial == game.notation.read(game.notation.write(position))
        positions.add(position)
    assert (game.outcome(position), board.is_fivefold_repetition(), len(positions)) == (0, True, 17)
    assert from_chess(board, history=False).initial == game.initial


def test_chess_merges_what_it_safely_can(library):
    library("chess")
    read = from_chess().notation.read
    start = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1 moves "
    assert read(start + "e4 e5 d4") == read(start + "d4 e5 e4")
    assert read(start + "Nf3 Nf6 Nc3") != read(start + "Nc3 Nf6 Nf3")
    walled = from_chess("7k/8/8/p1p1p1p1/P1P1P1P1/8/8/K7 w - - 0 1", history=False)
    assert {verdict.value for verdict in solve(walled, engine="python").values()} == {0}


def test_chess_passes_the_check(library):
    library("chess")
    report = check(from_chess("r3k3/1P4p1/8/7P/8/8/8/4K2R b Kq - 0 1"), playouts=2)
    assert report.ok, report


def test_chess_variants_and_edited_boards(library):
    variant = library("chess.variant")
    hill = search(from_chess(variant.KingOfTheHillBoard("k7/8/8/8/8/4K3/8/8 w - - 0 1")), depth=1, engine="python")
    assert (hill.value, hill.exact) == (1, True)
    board = library("chess").Board()
    board.push_san("Nf3")
    board.turn = True
    assert from_chess(board).initial.native.fen() == board.fen()


@pytest.mark.parametrize(("board", "words"), [("8/8/8/8/8/8/8/K7 w - - 0 1", "king"), ("e4", "FEN"), (5, "int")])
def test_chess_refusals(library, board, words):
    library("chess")
    with pytest.raises(InputError, match=words):
        from_chess(board)
