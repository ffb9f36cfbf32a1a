"""Dobutsu shogi, with the ending by which Tanaka (2009) counted its positions."""

import re
from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

from fminimax import LOSS, WIN, Game, Notation
from fminimax.games._identity import declared
from fminimax.grid import COMPASS, DIAGONAL, STRAIGHT, Grid

Move: TypeAlias = tuple[int, int]  # the cell that a piece leaves, or minus the kind that is dropped, and where it goes

GRID = Grid(3, 4)
BLACK, WHITE = 0, 1
EMPTY, CHICK, ELEPHANT, GIRAFFE, LION, HEN = range(6)
COLOURS, LETTERS = ("Black", "White"), ".CEGLH"
HELD = CHICK, ELEPHANT, GIRAFFE  # the kinds that a hand can hold
DIRECTIONS = (), ((0, -1),), DIAGONAL, STRAIGHT, COMPASS, (*STRAIGHT, (-1, -1), (1, -1))  # for each kind
STEPS = tuple(GRID.neighbours(directions) for directions in DIRECTIONS)  # for each kind and cell
FAR_ROW, HOME_ROW = GRID.cells[:3], GRID.cells[-3:]
WORTH = 0, 1, 4, 5, 0, 5  # for each kind
START = "gle/1c1/1C1/ELG b -"

_SFEN = re.compile(r"((?:[CEGLHceglh.]{3}/){3}[CEGLHceglh.]{3}) ([bwBW])(?: (-|(?:2?[CEGceg])+)(?: [0-9]+)?)?")


class Position(NamedTuple):
    """The game as the mover sees it, sitting at the bottom."""

    board: tuple[int, ...]  # the kind on each cell: positive for the mover's pieces, and negative for the other's
    own: tuple[int, ...]  # how many chicks, elephants and giraffes the mover has in hand
    other: tuple[int, ...]
    turn: int  # the mover's colour


def dobutsu() -> Game[Position, Move]:
    """Move a piece one step, or drop one that you have taken on an empty cell. A chick that reaches the far row
    becomes a hen. You win when you can take the other lion, or when yours stands safely on the far row.

    A position is SFEN: the rows from the top with Black's pieces in capitals, the player to move, and the pieces in
    hand, as in gle/1c1/1C1/ELG b -. A move is b3-b2, or C*a2 to drop a chick.
    """
    game = Game(
        initial=_read(START),
        moves=_moves,
        play=_play,
        outcome=_outcome,
        canonical=_canonical,
        bounds=lambda position: (LOSS, WIN),
        heuristic=_heuristic,
        notation=Notation(read=_read, write=_write, move=_name, draw=_draw, player=lambda state: COLOURS[state.turn]),
    )
    return declared(game, "dobutsu", recipe=dobutsu)


def _moves(position: Position) -> Iterator[Move]:
    for cell, piece in enumerate(position.board):
        if piece > 0:
            for end in STEPS[piece][cell]:
                if position.board[end] <= 0:
                    yield cell, end
        elif piece == EMPTY:
            for kind in HELD:
                if position.own[kind - CHICK]:
                    yield -kind, cell


def _play(position: Position, move: Move) -> Position:
    start, end = move
    board, hand = list(position.board), list(position.own)
    if start < 0:
        hand[-start - CHICK] -= 1
        board[end] = -start
    else:
        piece, taken = board[start], -board[end]
        if taken:
            hand[0 if taken == HEN else taken - CHICK] += 1  # a hen is a chick again
        board[start] = EMPTY
        board[end] = HEN if piece == CHICK and end in FAR_ROW else piece
    return Position(_turned(tuple(board)), position.other, tuple(hand), 1 - position.turn)


def _outcome(position: Position) -> int | None:
    board = position.board
    lion = board.index(-LION)
    if any(board[cell] > 0 and lion in STEPS[board[cell]][cell] for cell in STEPS[LION][lion]):
        return WIN
    return LOSS if lion in HOME_ROW else None


def _turned(board: tuple[int, ...]) -> tuple[int, ...]:
    """The board as the other player sees it."""
    return tuple(-piece for piece in reversed(board))


def _canonical(position: Position) -> Position:
    """Left and right are alike, and so are the colours."""
    mirrored = tuple(position.board[cell] for cell in GRID.symmetries[1])
    return Position(min(position.board, mirrored), position.own, position.other, BLACK)


def _heuristic(position: Position) -> float:
    """The lead in material, on the board and in hand."""
    lead = sum(WORTH[piece] if piece > 0 else -WORTH[-piece] for piece in position.board)
    lead += sum(WORTH[kind] * (position.own[kind - CHICK] - position.other[kind - CHICK]) for kind in HELD)
    return lead / 32


def _read(text: str) -> Position:
    rows, _, rest = " ".join(text.replace("_", " ").split()).partition(" ")
    rows = re.sub("[123]", lambda run: "." * int(run[0]), rows.replace("+C", "H").replace("+c", "h"))
    if not (fields := _SFEN.fullmatch(f"{rows} {rest}")):
        raise ValueError(f"write four rows of three cells, the player to move and the pieces in hand, as in {START}")
    marks, held = fields[1].replace("/", ""), re.sub("2(.)", r"\1\1", fields[3] or "")
    if marks.count("L") != 1 or marks.count("l") != 1:
        raise ValueError("each player must have one lion on the board.")
    for letter, kinds in ("C", "chicks or hens"), ("E", "elephants"), ("G", "giraffes"):
        if (count := (marks + held).upper().replace("H", "C").count(letter)) != 2:
            raise ValueError(f"there must be 2 {kinds} on the board and in hand, not {count}.")
    board = tuple(LETTERS.index(mark.upper()) * (-1 if mark.islower() else 1) for mark in marks)
    black, white = (tuple(map(held.count, letters)) for letters in ("CEG", "ceg"))
    is_black = fields[2] in "bB"
    position = Position(board, black, white, BLACK) if is_black else Position(_turned(board), white, black, WHITE)
    if position.board.index(LION) in FAR_ROW:
        raise ValueError("the lion of the player to move is on the far row, so the game had already ended.")
    return position


def _as_black_sees_it(position: Position) -> tuple[str, list[str]]:
    """The letter on each cell, and each colour's hand."""
    board, own, other, turn = position
    board, hands = (board, (own, other)) if turn == BLACK else (_turned(board), (other, own))
    black, white = ("".join(LETTERS[kind] * hand[kind - CHICK] for kind in HELD) for hand in hands)
    return "".join(LETTERS[piece] if piece > 0 else LETTERS[-piece].lower() for piece in board), [black, white.lower()]


def _write(position: Position) -> str:
    marks, hands = _as_black_sees_it(position)
    rows = re.sub(r"\.+", lambda run: str(len(run[0])), "/".join(re.findall("...", marks)))
    held = re.sub(r"(.)\1", r"2\1", "".join(hands))
    return f"{rows} {'bw'[position.turn]} {held or '-'}"


def _name(position: Position, move: Move) -> str:
    names = [GRID.name(cell) for cell in (GRID.cells if position.turn == BLACK else reversed(GRID.cells))]
    start, end = move
    return f"{LETTERS[-start]}*{names[end]}" if start < 0 else f"{names[start]}-{names[end]}"


def _draw(position: Position) -> str:
    marks, hands = _as_black_sees_it(position)
    held = (f"{colour} holds {' '.join(hand) or 'nothing'}" for colour, hand in zip(COLOURS, hands, strict=True))
    return "\n".join([GRID.draw(marks), *held])
