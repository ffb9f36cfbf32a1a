"""States without a notation, as the explorer draws and reads them."""

from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

import numpy as np
import pytest
from pyrsistent import PClass, PRecord, field, pmap, pvector

from fminimax import Game, InputError
from fminimax.adapters import from_mutable
from fminimax.web.plain_states import board_text, read_position


class Mark(Enum):
    X = 1
    O = "o"  # noqa: E741


class Named(NamedTuple):
    board: object
    turn: object


@dataclass(frozen=True, slots=True)
class Data:
    board: object
    turn: object


class Record(PRecord):
    turn = field()


class Class(PClass):
    turn = field()


class Plain:
    def __init__(self, turn):
        self.board, self.turn = [[0, turn], [10, 0]], turn


def from_to(first, second, make=Game):
    """A game whose one move leads from the first state to the second."""
    rules = {"moves": lambda state: [0], "play": lambda state, move: second, "outcome": lambda state: None}
    game = make(initial=first, **rules)
    return game, game.play(game.initial, 0)


@pytest.mark.parametrize(
    ("game_and_state", "drawn"),
    [
        (from_to(((0, 0), (0, 0)), ((0, -1), (1, 0))), " 0 -1\n 1  0"),
        (from_to((("  ", "  "), 0), (("x ", " o"), 1)), "x .\n. o\n\n1"),
        (from_to(Named((), 0), Named(((None, Mark.X), (Mark.O, None)), Mark.O)), "board:\n  . X\n  O .\nturn: O"),
        (
            from_to(Data((), 0), Data(frozenset({Named(1, "<a>")}), 1)),
            "board: frozenset({Named(board=1, turn='<a>')})\nturn: 1",
        ),
        (from_to(pvector(), pvector([pvector([1, 2]), pvector([3, 4])])), "1 2\n3 4"),
        (from_to(pmap(), pmap({"a": (1, 2)})), "pmap({'a': (1, 2)})"),
        (from_to(Record(turn=0), Record(turn=1)), "turn: 1"),
        (from_to(Class(turn=0), Class(turn=1)), "turn: 1"),
        (from_to([[0, 0], [0, 0]], [[0, 1], [2, 0]], from_mutable), "0 1\n2 0"),
        (from_to(Plain(0), Plain(1), from_mutable), "board:\n   0  1\n  10  0\nturn: 1"),
    ],
)
def test_a_state_is_drawn_by_rows_and_reads_its_own_text(game_and_state, drawn):
    game, state = game_and_state
    assert board_text(game, state) == drawn
    assert read_position(game, repr(state)) == state


def test_an_array_is_drawn_by_rows():
    assert board_text(*from_to(np.zeros((2, 2), int), np.eye(2, dtype=int), from_mutable)) == "1 0\n0 1"


@pytest.mark.parametrize(
    "text",
    [
        "",
        "(1, 2)",
        "Named(board=1)",
        "Named(board=[], turn=0)",
        "Data(board=1, turn=0)",
        "Named(board=len(''), turn=0)",
        "Named(board=Mark.Y, turn=0)",
        "Named(**{})",
        "(" * 1000,
        "-" * 1999 + "1",
    ],
    ids=lambda text: text[:30],
)
def test_other_text_is_refused_with_an_example(text):
    game, _ = from_to(Named(Mark.X, 0), Named(Mark.O, 1))
    with pytest.raises(InputError, match=r"in the form of the first state, Named\(board="):
        read_position(game, text)
