"""Chess with at most four pieces, kings included. A square is 8 * rank + file, from a1 = 0 to h8 = 63."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from fminimax import DRAW, LOSS, WIN, Game, Notation
from fminimax.games._boards import read_argument
from fminimax.games._fen import plain_fen
from fminimax.games._identity import declared
from fminimax.grid import COMPASS, DIAGONAL, STRAIGHT, Grid

WHITE, BLACK = 0, 1
NOTHING, PAWN, KNIGHT, BISHOP, ROOK, QUEEN, KING = range(7)
COLOURS, LETTERS = ("White", "Black"), ".PNBRQK"
FORWARD, PAWN_RANK, LAST_RANK = (8, -8), (1, 6), (7, 0)  # for each colour
WORTH = 0, 1, 3, 3, 5, 9  # for each kind, in pawns
PROMOTIONS = QUEEN, ROOK, BISHOP, KNIGHT
MOST_PIECES = 4

_GRID = Grid(8, 8)
_LEAPS = tuple((across, up) for across in (-2, -1, 1, 2) for up in (-2, -1, 1, 2) if abs(across) != abs(up))
_FLIP = 0, 56  # for each colour, what to XOR a square with to see the board from that side
_SQUARES = tuple(file + rank for rank in "12345678" for file in "abcdefgh")
_CASTLING = {"K": ("e1", "h1"), "Q": ("e1", "a1"), "k": ("e8", "h8"), "q": ("e8", "a8")}
_FIELDS = re.compile(r"(\S+) ([wbWB])(?: (-|[KQkq]{1,4})(?: (-|[a-h][1-8])(?: [0-9]+){0,2})?)?")


class Piece(NamedTuple):
    kind: int
    colour: int
    square: int


NOBODY = Piece(NOTHING, WHITE, 0)


class Move(NamedTuple):
    start: int
    end: int
    promotion: int = NOTHING  # the kind that a pawn becomes


class Position(NamedTuple):
    """The material is part of the state, so one game holds every ending."""

    turn: int  # the mover's colour
    king: int  # the square of the mover's king
    rival: int  # and of the other king
    first: Piece  # the two other pieces, the greater first. Either may be NOBODY.
    second: Piece
    passed: bool  # whether a pawn has just gone two squares and stopped beside the mover's pawn


def chess_endgame(fen: str = "8/8/8/8/8/2k5/1R6/K7 w") -> Game[Position, Move]:
    """Chess with up to four pieces, kings included. There is no castling and no fifty-move rule.

    A position is a FEN, whose fields after the side to move are optional, or a line of EPD. A move is in standard
    algebraic notation or UCI's, as in Rb8 or b2b8.
    """
    # From each square to each other: 8 * direction + distance, or 0 if no straight line joins them.
    bearings = tuple(map(_bearings, range(64)))
    # For each kind and square: the lines along which a piece other than a pawn moves.
    lines = tuple(tuple(_lines(kind, square) for square in range(64)) for kind in range(KING + 1))
    images = _GRID.symmetries
    # For each square, the images that take a king there to its lowest square. Pawns allow only those that keep ranks.
    settling = tuple(_lowest_images(images, square) for square in range(64))
    settling_with_pawns = tuple(_lowest_images(images[:2], square) for square in range(64))

    def lies_between(square: int, start: int, end: int) -> bool:
        return bearings[start][end] & ~7 < bearings[start][square] < bearings[start][end]

    def attacks(piece: Piece, square: int, own_king: int, other: Piece) -> bool:
        """Whether `piece` attacks a king on `square`. Only its own king and the other piece can be in the way."""
        if not _covers(piece, square) or lies_between(own_king, piece.square, square):
            return False
        return other.kind == NOTHING or not lies_between(other.square, piece.square, square)

    def is_attacked(position: Position, square: int) -> bool:
        """Whether the mover's king would be attacked on `square`."""
        turn, _, rival, first, second, _ = position
        return (
            _covers(Piece(KING, 1 - turn, rival), square)
            or (_is_prey(position, first) and attacks(first, square, rival, second))
            or (_is_prey(position, second) and attacks(second, square, rival, first))
        )

    def in_check(position: Position) -> bool:
        return is_attacked(position, position.king)

    def ends(position: Position, piece: Piece) -> Iterator[int]:
        """The squares that a piece other than a pawn could go to if check did not matter."""
        for line in lines[piece.kind][piece.square]:
            for end in line:
                met = _piece_at(position, end)
                if met.kind == NOTHING or _is_prey(position, met):
                    yield end
                if met.kind != NOTHING:
                    break

    def is_safe(position: Position, piece: Piece, end: int, other: Piece) -> bool:
        """Whether the mover's king is out of check once `piece` has gone to `end`."""
        if not _is_prey(position, other) or _takes(position, piece, end, other):
            return True
        return not attacks(other, position.king, position.rival, Piece(piece.kind, piece.colour, end))

    def moves(position: Position) -> Iterator[Move]:
        turn, king, _, first, second, _ = position
        for end in ends(position, Piece(KING, turn, king)):
            if not is_attacked(position, end):
                yield Move(king, end)
        for piece, other in (first, second), (second, first):
            if piece.kind == NOTHING or piece.colour != turn:
                continue
            for end in _pawn_ends(position, piece) if piece.kind == PAWN else ends(position, piece):
                if is_safe(position, piece, end, other):
                    promotes = piece.kind == PAWN and end // 8 == LAST_RANK[turn]
                    for promotion in PROMOTIONS if promotes else (NOTHING,):
                        yield Move(piece.square, end, promotion)

    def outcome(position: Position) -> int | None:
        if _is_dead(position):
            return DRAW
        if any(moves(position)):
            return None
        return LOSS if in_check(position) else DRAW

    def seen(position: Position, index: int) -> Position:
        """The position with White to move, by swapping the colours if need be, and then under one of the images."""
        turn, king, rival, first, second, passed = position
        image, flip = images[index], _FLIP[turn]

        def moved(piece: Piece) -> Piece:
            kind, colour, square = piece
            return NOBODY if kind == NOTHING else Piece(kind, colour ^ turn, image[square ^ flip])

        one, two = moved(first), moved(second)
        return Position(WHITE, image[king ^ flip], image[rival ^ flip], max(one, two), min(one, two), passed)

    def canonical(position: Position) -> Position:
        king = position.king ^ _FLIP[position.turn]
        has_pawn = PAWN in (position.first.kind, position.second.kind)
        return min(seen(position, index) for index in (settling_with_pawns[king] if has_pawn else settling[king]))

    def name(position: Position, move: Move) -> str:
        (start, end, promotion), after = move, _play(position, move)
        kind, origin = _piece_at(position, start).kind, _SQUARES[start]
        takes = "x" if _piece_at(position, end) != NOBODY or (kind == PAWN and start % 8 != end % 8) else ""
        if kind == PAWN:
            mover = origin[0] if takes else ""
        else:
            starts = [other.start for other in moves(position) if other.end == end and other != move]
            twins = [other for other in starts if _piece_at(position, other).kind == kind]
            mover = LETTERS[kind] + "".join(origin[twin % 8 == start % 8] for twin in twins)
        becomes = "" if promotion == NOTHING else f"={LETTERS[promotion]}"
        check = "" if not in_check(after) else "+" if any(moves(after)) else "#"
        return mover + takes + _SQUARES[end] + becomes + check

    def read(text: str) -> Position:
        position = _read(text)
        turn, king, rival, first, second, _ = position
        if _covers(Piece(KING, turn, king), rival):
            raise ValueError("the kings stand next to each other.")
        if in_check(Position(1 - turn, rival, king, first, second, False)):
            raise ValueError(f"{COLOURS[1 - turn]} is in check, but it is {COLOURS[turn]}'s move.")
        return position

    game = Game(
        initial=read_argument("fen", fen, read),
        moves=moves,
        play=_play,
        outcome=outcome,
        canonical=canonical,
        bounds=_bounds,
        heuristic=_heuristic,
        notation=Notation(
            read=read,
            write=_write,
            move=name,
            draw=_draw,
            player=lambda state: COLOURS[state.turn],
            aliases=lambda state, move: [_uci(move)],
        ),
    )
    return declared(game, "chess-endgame", recipe=chess_endgame)


def _piece_at(position: Position, square: int) -> Piece:
    if square == position.king:
        return Piece(KING, position.turn, square)
    if square == position.rival:
        return Piece(KING, 1 - position.turn, square)
    if square == position.first.square:
        return position.first
    return position.second if square == position.second.square else NOBODY


def _is_prey(position: Position, piece: Piece) -> bool:
    """Whether a piece is the opponent's, and not the king."""
    return NOTHING < piece.kind < KING and piece.colour != position.turn


def _covers(piece: Piece, square: int) -> bool:
    """Whether a piece would attack a square if nothing stood in the way."""
    files, ranks = abs(square % 8 - piece.square % 8), abs(square // 8 - piece.square // 8)
    if piece.kind == PAWN:
        return _side_by_side(piece.square + FORWARD[piece.colour], square)
    if piece.kind == KNIGHT:
        return files * ranks == 2
    if piece.kind == KING:
        return max(files, ranks) == 1
    diagonal, straight = files == ranks != 0, (files == 0) != (ranks == 0)
    return (diagonal and piece.kind != ROOK) or (straight and piece.kind != BISHOP)


def _pawn_ends(position: Position, pawn: Piece) -> Iterator[int]:
    """The squares that a pawn could go to if check did not matter."""
    forward = FORWARD[pawn.colour]
    ahead = pawn.square + forward
    if _piece_at(position, ahead).kind == NOTHING:
        yield ahead
        if pawn.square // 8 == PAWN_RANK[pawn.colour] and _piece_at(position, ahead + forward).kind == NOTHING:
            yield ahead + forward
    other = position.second if pawn.square == position.first.square else position.first
    end = other.square + forward if position.passed else other.square
    if _is_prey(position, other) and _side_by_side(ahead, end):
        yield end


def _takes(position: Position, piece: Piece, end: int, other: Piece) -> bool:
    """Whether `piece` takes `other` by going to `end`. Just after a double step, any pawn's capture is en passant."""
    return end == other.square or (position.passed and end % 8 != piece.square % 8)


def _play(position: Position, move: Move) -> Position:
    turn, king, rival, moving, other, _ = position
    start, end, promotion = move
    if start == king:
        if moving.square == end:
            return Position(1 - turn, rival, end, other, NOBODY, False)
        return Position(1 - turn, rival, end, moving, NOBODY if other.square == end else other, False)
    if moving.square != start:
        moving, other = other, moving
    if _takes(position, moving, end, other):
        other = NOBODY
    moving = Piece(promotion or moving.kind, turn, end)
    is_double_step = moving.kind == PAWN and abs(end - start) == 16
    passed = is_double_step and other.kind == PAWN and other.colour != turn and _side_by_side(end, other.square)
    return Position(1 - turn, rival, king, max(moving, other), min(moving, other), passed)


def _side_by_side(one: int, two: int) -> bool:
    return one // 8 == two // 8 and abs(one - two) == 1


def _shade(square: int) -> int:
    return (square // 8 + square) % 2


def _is_dead(position: Position) -> bool:
    """No mate can be set up with bare kings, with one knight, or with only bishops on squares of one colour."""
    first, second = position.first, position.second
    if second.kind == NOTHING:
        return first.kind in (NOTHING, KNIGHT, BISHOP)
    return first.kind == second.kind == BISHOP and _shade(first.square) == _shade(second.square)


def _material(position: Position, colour: int) -> int:
    return sum(WORTH[piece.kind] for piece in (position.first, position.second) if piece.colour == colour)


def _bounds(position: Position) -> tuple[int, int]:
    """A bare king cannot win."""
    return LOSS if _material(position, 1 - position.turn) else DRAW, WIN if _material(position, position.turn) else DRAW


def _heuristic(position: Position) -> float:
    """Material counts most. The side ahead wants the other king at the edge, and its own king near."""
    lead = _material(position, position.turn) - _material(position, 1 - position.turn)
    king, rival = position.king, position.rival
    hunted = rival if lead > 0 else king
    cornered = abs(2 * (hunted % 8) - 7) + abs(2 * (hunted // 8) - 7)
    apart = abs((king % 8) - (rival % 8)) + abs((king // 8) - (rival // 8))
    return lead * (100 + cornered - apart) / (abs(lead) * (100 + cornered - apart) + 400)


# Tables.


def _lines(kind: int, square: int) -> tuple[tuple[int, ...], ...]:
    directions = {KNIGHT: _LEAPS, BISHOP: DIAGONAL, ROOK: STRAIGHT, QUEEN: COMPASS, KING: COMPASS}.get(kind, ())
    reach = 7 if kind in (BISHOP, ROOK, QUEEN) else 1
    return tuple(ray[:reach] for ray in _GRID.rays(directions)[square] if ray)


def _bearings(start: int) -> tuple[int, ...]:
    lines = _lines(QUEEN, start)
    found = {end: 8 * way + far for way, line in enumerate(lines) for far, end in enumerate(line, 1)}
    return tuple(found.get(end, 0) for end in range(64))


def _lowest_images(images: tuple[tuple[int, ...], ...], square: int) -> tuple[int, ...]:
    lowest = min(image[square] for image in images)
    return tuple(index for index, image in enumerate(images) if image[square] == lowest)


# Notation.


def _uci(move: Move) -> str:
    return _SQUARES[move.start] + _SQUARES[move.end] + (LETTERS[move.promotion].lower() if move.promotion else "")


def _read(text: str) -> Position:
    fields = _FIELDS.fullmatch(plain_fen(text))
    if not fields:
        raise ValueError(
            "write a FEN: the board, w or b, and if you like the rest, as in 8/8/8/8/8/2k5/1R6/K7 w - - 0 1"
        )
    board, turn = _board(fields[1]), "wb".index(fields[2].lower())
    for right in (fields[3] or "").strip("-"):
        home, corner = _CASTLING[right]
        if board[_SQUARES.index(home)] + board[_SQUARES.index(corner)] == ("KR" if right.isupper() else "kr"):
            raise ValueError(f"the right {right} would allow castling, which this game leaves out. Write - instead.")
    pieces = [
        Piece(LETTERS.index(letter.upper()), BLACK if letter.islower() else WHITE, square)
        for square, letter in enumerate(board)
        if letter not in ".Kk"
    ]
    first, second = sorted([*pieces, NOBODY, NOBODY], reverse=True)[:2]
    passed = False
    if fields[4] not in (None, "-"):
        skipped, forward = _SQUARES.index(fields[4]), FORWARD[turn]
        left, landed = skipped + forward, skipped - forward
        if left // 8 != PAWN_RANK[1 - turn] or board[left] + board[skipped] + board[landed] != ".." + "pP"[turn]:
            raise ValueError(f"no pawn of {COLOURS[1 - turn]}'s can just have passed {fields[4]}. Write - instead.")
        passed = any(board[square] == "Pp"[turn] and _side_by_side(square, landed) for square in range(64))
    return Position(turn, board.index("Kk"[turn]), board.index("kK"[turn]), first, second, passed)


def _board(placement: str) -> str:
    """A letter or a dot for each square."""
    if stray := re.search(r"[^1-8pnbrqkPNBRQK/]", placement):
        raise ValueError(f"{stray[0]!r} is neither a piece (PNBRQK, in lower case for Black) nor a count from 1 to 8.")
    ranks = re.sub(r"[1-8]", lambda count: "." * int(count[0]), placement).split("/")[::-1]
    if len(ranks) != 8:
        raise ValueError(f"a board has 8 ranks between slashes, not {len(ranks)}.")
    for number, rank in enumerate(ranks, 1):
        if len(rank) != 8:
            raise ValueError(f"rank {number} has {len(rank)} squares, not 8.")
    board = "".join(ranks)
    for colour, king in zip(COLOURS, "Kk", strict=True):
        if board.count(king) != 1:
            raise ValueError(f"{colour} has {board.count(king)} kings, not one.")
    if 64 - board.count(".") > MOST_PIECES:
        raise ValueError(
            f"it has {64 - board.count('.')} pieces, and the most is {MOST_PIECES}, kings included. "
            "For more, use `chess` on the command line, or `adapters.from_chess`."
        )
    if "p" in (ranks[0] + ranks[7]).lower():
        raise ValueError("a pawn cannot stand on rank 1 or 8.")
    return board


def _ranks(position: Position) -> list[str]:
    """A letter or a dot for each square, from rank 8 down."""
    pieces = [_piece_at(position, square) for square in range(64)]
    board = "".join(LETTERS[kind].lower() if colour == BLACK else LETTERS[kind] for kind, colour, _ in pieces)
    return [board[left : left + 8] for left in range(56, -1, -8)]


def _write(position: Position) -> str:
    placement = re.sub(r"\.+", lambda gap: str(len(gap[0])), "/".join(_ranks(position)))
    pawn = position.first if _is_prey(position, position.first) else position.second
    skipped = _SQUARES[pawn.square + FORWARD[position.turn]] if position.passed else "-"
    return f"{placement} {'wb'[position.turn]} - {skipped} 0 1"


def _draw(position: Position) -> str:
    rows = [f"{8 - row} {' '.join(rank)}" for row, rank in enumerate(_ranks(position))]
    return "\n".join([*rows, "  a b c d e f g h"])
