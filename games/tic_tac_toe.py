"""Tic-tac-toe, and k in a row on any board.

To the rules, X is whoever began. A board on which O began has one more item after its cells, which tells the notation
to swap the two letters.
"""

from collections.abc import Iterator
from functools import partial
from typing import TypeAlias

from pyrsistent import pvector
from pyrsistent.typing import PVector

from fminimax import DRAW, LOSS, WIN, Game, Notation
from fminimax.games._boards import refuse_turned, rows_of, split_turn
from fminimax.games._identity import declared
from fminimax.grid import Grid

Board: TypeAlias = PVector[int]

EMPTY, X, O = 0, 1, 2  # noqa: E741
MARKS, SWAPPED_MARKS, OPPONENT = ".xo", ".ox", (EMPTY, O, X)  # for each mark


def tic_tac_toe(width: int = 3, height: int = 3, k: int = 3) -> Game[Board, int]:
    """X and O take turns to mark an empty cell. The first with k marks in a straight line wins.

    A position is the cells by rows, as in xo......., and a move is a cell such as b2. If O began and is to move
    again, add a space and an o.
    """
    grid = Grid(width, height)
    cells, lines = len(grid.cells), grid.lines(k)
    lines_through = tuple(tuple(line for line in lines if cell in line) for cell in range(cells))

    def mover(board: Board) -> int:
        return X if (cells - board.count(EMPTY)) % 2 == 0 else O

    def has_line(board: Board, mark: int) -> bool:
        return any(all(board[cell] == mark for cell in line) for line in lines)

    def moves(board: Board) -> Iterator[int]:
        return (cell for cell in range(cells) if board[cell] == EMPTY)

    def play(board: Board, cell: int) -> Board:
        return board.set(cell, mover(board))

    def outcome(board: Board) -> int | None:
        if has_line(board, OPPONENT[mover(board)]):
            return LOSS
        return None if EMPTY in board else DRAW

    def bounds(board: Board) -> tuple[int, int]:
        """A player can win only while some line is free of the other's marks."""
        mark = mover(board)
        may_win = any(all(board[cell] != OPPONENT[mark] for cell in line) for line in lines)
        may_lose = any(all(board[cell] != mark for cell in line) for line in lines)
        return LOSS if may_lose else DRAW, WIN if may_win else DRAW

    def candidates(board: Board) -> list[int]:
        """Complete a line if you can, and otherwise block one if you must."""
        for mark in mover(board), OPPONENT[mover(board)]:
            for line in lines:
                if sum(board[cell] == mark for cell in line) == k - 1:
                    for cell in line:
                        if board[cell] == EMPTY:
                            return [cell]
        return list(moves(board))

    def priority(board: Board, cell: int) -> int:
        """Favour the cells on many lines that one player is well on the way to filling."""
        promise = 0
        for line in lines_through[cell]:
            xs, os = sum(board[other] == X for other in line), sum(board[other] == O for other in line)
            promise += (0 if os else 1 << xs) + (0 if xs else 1 << os)
        return promise

    def canonical(board: Board) -> Board:
        return grid.canonical(board if len(board) == cells else pvector(board[cell] for cell in range(cells)))

    # Notation.

    def letters(board: Board) -> str:
        return MARKS if len(board) == cells else SWAPPED_MARKS

    def write(board: Board) -> str:
        turn = " o" if len(board) != cells and mover(board) == X else ""
        return "".join(letters(board)[board[cell]] for cell in range(cells)) + turn

    def read(text: str) -> Board:
        text, turn = split_turn(text, cells)
        marks = "".join(rows_of(text))
        if len(marks) != cells or set(marks) - set(MARKS):
            raise ValueError(f"write {cells} cells by rows, each x, o or a dot, as in {'xo'.ljust(cells, '.')[:cells]}")
        refuse_turned(text, width, height)
        xs, os = marks.count("x"), marks.count("o")
        if abs(xs - os) > 1:
            raise ValueError(f"the players take turns, so x cannot have {xs} marks to o's {os}.")
        if xs != os and turn == "xo"[xs < os]:
            raise ValueError(f"{turn} has more marks, and so cannot be the one to move.")
        o_began = xs < os or (xs == os and turn == "o")
        board = pvector([*map(SWAPPED_MARKS.index, marks), O] if o_began else map(MARKS.index, marks))
        last = OPPONENT[mover(board)]
        won = [set(line) for line in lines if all(board[cell] == last for cell in line)]
        if has_line(board, mover(board)) or (won and not set.intersection(*won)):
            raise ValueError("a move was made after the game had been won.")
        return board

    game = Game(
        initial=pvector([EMPTY] * cells),
        moves=moves,
        play=play,
        outcome=outcome,
        canonical=canonical,
        bounds=bounds,
        candidates=candidates,
        stage=lambda board: cells - board.count(EMPTY),
        priority=priority,
        notation=Notation(
            read=read,
            write=write,
            move=lambda board, cell: grid.name(cell),
            draw=lambda board: grid.draw([letters(board)[board[cell]].upper() for cell in range(cells)]),
            player=lambda board: letters(board)[mover(board)].upper(),
        ),
    )
    return declared(game, "tic-tac-toe", width, height, k, recipe=partial(tic_tac_toe, width, height, k))
