"""Chess with at most four pieces, kings included.

A square is 8 * rank + file, from a1 = 0 to h8 = 63.
A piece is   kind << 7 | colour << 6 | square,       and 0 stands for no piece.
A move is    promotion << 12 | start << 6 | end,     where promotion is the kind that a pawn becomes, or 0.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from fminimax import DRAW, LOSS, WIN, Game, Notation
from fminimax.games._boards import COMPASS, DIAGONAL, STRAIGHT, ray, read_argument, symmetries

WHITE, BLACK = 0, 1
PAWN, KNIGHT, BISHOP, ROOK, QUEEN, KING = 1, 2, 3, 4, 5, 6
COLOURS, LETTERS = ("White", "Black"), ".PNBRQK"
FORWARD, PAWN_RANK, LAST_RANK = (8, -8), (1, 6), (7, 0)  # for each colour
WORTH = 0, 1, 3, 3, 5, 9  # for each kind, in pawns
MOST_PIECES = 4

_LEAPS = tuple((across, up) for across in (-2, -1, 1, 2) for up in (-2, -1, 1, 2) if abs(across) != abs(up))
_SQUARES = tuple(file + rank for rank in "12345678" for file in "abcdefgh")
_CASTLING = {"K": ("e1", "h1"), "Q": ("e1", "a1"), "k": ("e8", "h8"), "q": ("e8", "a8")}
_FIELDS = re.compile(r"(\S+) ([wbWB])(?: (-|[KQkq]{1,4})(?: (-|[a-h][1-8])(?: [0-9]+){0,2})?)?")


class Position(NamedTuple):
    """The material is part of the state, so one game holds every ending."""

    turn: int  # the mover's colour
    king: int  # the square of the mover's king
    rival: int  # and of the other king
    first: int  # the two other pieces, the greater first
    second: int
    passed: int  # 1 just after a pawn has gone two squares and stopped beside the mover's pawn


def chess_endgame(fen: str = "8/8/8/8/8/2k5/1R6/K7 w") -> Game[Position, int]:
    """Chess with up to four pieces, kings included. There is no castling and no fifty-move rule.

    A position is a FEN, whose fields after the side to move are optional. Moves are in standard algebraic notation.
    """
    # From each square to each other: 8 * direction + distance, or 0 if no straight line joins them.
    bearings = tuple(map(_bearings, range(64)))
    # For each piece: the lines along which it attacks, and whether it attacks a square of an empty board.
    lines = tuple(map(_lines, range(KING + 1 << 7)))
    covers = tuple(map(_covered, lines))
    images = symmetries(8, 8)  # the first two keep the ranks, as pawns need
    # The images that take a king to its lowest square: from index 0 without pawns, and from 64 with them.
    settling = tuple(_lowering(images[:count], square) for count in (8, 2) for square in range(64))

    def lies_between(square: int, start: int, end: int) -> bool:
        return bearings[start][end] & ~7 < bearings[start][square] < bearings[start][end]

    def attacks(piece: int, square: int, own_king: int, other: int) -> bool:
        """Whether `piece` attacks a king on `square`. Only its own king and the other piece can be in the way."""
        if not covers[piece][square] or lies_between(own_king, piece & 63, square):
            return False
        return other == 0 or not lies_between(other & 63, piece & 63, square)

    def is_attacked(position: Position, square: int, colour: int, own_king: int) -> bool:
        """Whether the king on `square` is attacked by the side of `colour`, whose own king is on `own_king`."""
        first, second = position.first, position.second
        return (
            covers[KING << 7 | own_king][square]
            or (first >> 6 & 1 == colour and attacks(first, square, own_king, second))
            or (second >> 6 & 1 == colour and attacks(second, square, own_king, first))
        )

    def in_check(position: Position) -> bool:
        return is_attacked(position, position.king, 1 - position.turn, position.rival)

    def is_legal(position: Position) -> bool:
        """The player who has just moved must not be in check."""
        return not is_attacked(position, position.rival, position.turn, position.king)

    def tries(position: Position) -> Iterator[int]:
        """The moves that the pieces could make if check did not matter."""
        for piece in KING << 7 | position.turn << 6 | position.king, position.first, position.second:
            if piece == 0 or piece >> 6 & 1 != position.turn:
                continue
            start = piece & 63
            if piece >> 7 == PAWN:
                for end in pawn_ends(position, piece):
                    promotes = end >> 3 == LAST_RANK[position.turn]
                    for promotion in range(QUEEN if promotes else 0, PAWN if promotes else -1, -1):
                        yield promotion << 12 | start << 6 | end
                continue
            for line in lines[piece]:
                for end in line:
                    met = _piece_at(position, end)
                    if met == 0 or _is_prey(position, met):
                        yield start << 6 | end
                    if met:
                        break

    def pawn_ends(position: Position, pawn: int) -> Iterator[int]:
        forward = FORWARD[position.turn]
        ahead = (pawn & 63) + forward
        if _piece_at(position, ahead) == 0:
            yield ahead
            if pawn >> 3 & 7 == PAWN_RANK[position.turn] and _piece_at(position, ahead + forward) == 0:
                yield ahead + forward
        for line in lines[pawn]:
            if _is_prey(position, _piece_at(position, line[0] - forward if position.passed else line[0])):
                yield line[0]

    def moves(position: Position) -> Iterator[int]:
        return (move for move in tries(position) if is_legal(_play(position, move)))

    def outcome(position: Position) -> int | None:
        if _is_dead(position):
            return DRAW
        if any(True for _ in moves(position)):
            return None
        return LOSS if in_check(position) else DRAW

    def shifted(piece: int, index: int, swap: int) -> int:
        return (piece ^ swap) & ~63 | images[index][(piece ^ swap) & 63] if piece else 0

    def canonical(position: Position) -> Position:
        """Swap the colours to give White the move, and then turn or mirror the board."""
        flip, swap = 56 * position.turn, (64 + 56) * position.turn
        king, least = position.king ^ flip, (64, 64, 0, 0)
        has_pawn = position.first >> 7 == PAWN or position.second >> 7 == PAWN
        for index in settling[king + 64 if has_pawn else king]:
            one, two = shifted(position.first, index, swap), shifted(position.second, index, swap)
            kings = images[index][king], images[index][position.rival ^ flip]
            least = min(least, (kings[0], kings[1], max(one, two), min(one, two)))
        return Position(WHITE, least[0], least[1], least[2], least[3], position.passed)

    def name(position: Position, move: int) -> str:
        start, end, after = move >> 6 & 63, move & 63, _play(position, move)
        kind, origin = _piece_at(position, start) >> 7, _SQUARES[start]
        takes = "x" if _piece_at(position, end) or (kind == PAWN and (start - end) % 8) else ""
        if kind == PAWN:
            mover = origin[0] if takes else ""
        else:
            starts = [other >> 6 for other in moves(position) if other & 63 == end and other != move]
            twins = [other for other in starts if other < 64 and _piece_at(position, other) >> 7 == kind]
            mover = LETTERS[kind] + "".join(origin[twin % 8 == start % 8] for twin in twins)
        promotion = f"={LETTERS[move >> 12]}" if move >> 12 else ""
        check = "" if not in_check(after) else "+" if any(moves(after)) else "#"
        return mover + takes + _SQUARES[end] + promotion + check

    def read(text: str) -> Position:
        position = _read(text)
        if covers[KING << 7 | position.king][position.rival]:
            raise ValueError("the kings stand next to each other.")
        if not is_legal(position):
            raise ValueError(f"{COLOURS[1 - position.turn]} is in check, but it is {COLOURS[position.turn]}'s move.")
        return position

    return Game(
        initial=read_argument("fen", fen, read),
        moves=moves,
        play=_play,
        outcome=outcome,
        canonical=canonical,
        bounds=_bounds,
        heuristic=_heuristic,
        notation=Notation(read=read, write=_write, move=name, draw=_draw, player=lambda state: COLOURS[state.turn]),
    )


def _piece_at(position: Position, square: int) -> int:
    if square == position.king:
        return KING << 7 | position.turn << 6 | square
    if square == position.rival:
        return KING << 7 | (1 - position.turn) << 6 | square
    if position.first & 63 == square:
        return position.first
    return position.second if position.second & 63 == square else 0


def _is_prey(position: Position, piece: int) -> bool:
    return 0 < piece >> 7 < KING and piece >> 6 & 1 != position.turn


def _play(position: Position, move: int) -> Position:
    turn, king, rival, moving, other, passed = position
    start, end, promotion = move >> 6 & 63, move & 63, move >> 12
    if start == king:
        if moving & 63 == end:
            return Position(1 - turn, rival, end, other, 0, 0)
        return Position(1 - turn, rival, end, moving, 0 if other & 63 == end else other, 0)
    if moving & 63 != start:
        moving, other = other, moving
    moving = (promotion or moving >> 7) << 7 | turn << 6 | end
    if other & 63 == end or (passed and (start ^ end) & 7):
        other = 0
    is_double_step = moving >> 7 == PAWN and abs(end - start) == 16
    passed = 1 if is_double_step and other >> 6 == 2 * PAWN + 1 - turn and _side_by_side(end, other & 63) else 0
    return Position(1 - turn, rival, king, max(moving, other), min(moving, other), passed)


def _side_by_side(one: int, two: int) -> bool:
    return one >> 3 == two >> 3 and abs(one - two) == 1


def _is_dead(position: Position) -> bool:
    """No mate can be set up with bare kings, with one knight, or with only bishops on squares of one colour."""
    first, second = position.first, position.second
    if second == 0:
        return first == 0 or KNIGHT <= first >> 7 <= BISHOP
    return first >> 7 == BISHOP and second >> 7 == BISHOP and (first ^ first >> 3 ^ second ^ second >> 3) & 1 == 0


def _material(position: Position, colour: int) -> int:
    return sum(WORTH[piece >> 7] for piece in (position.first, position.second) if piece >> 6 & 1 == colour)


def _bounds(position: Position) -> tuple[int, int]:
    """A bare king cannot win."""
    return LOSS if _material(position, 1 - position.turn) else DRAW, WIN if _material(position, position.turn) else DRAW


def _heuristic(position: Position) -> float:
    """Material counts most. The side ahead wants the other king at the edge, and its own king near."""
    lead = _material(position, position.turn) - _material(position, 1 - position.turn)
    king, rival = position.king, position.rival
    hunted = rival if lead > 0 else king
    cornered = abs(2 * (hunted & 7) - 7) + abs(2 * (hunted >> 3) - 7)
    apart = abs((king & 7) - (rival & 7)) + abs((king >> 3) - (rival >> 3))
    return lead * (100 + cornered - apart) / (abs(lead) * (100 + cornered - apart) + 400)


# Tables.


def _lines(piece: int) -> tuple[tuple[int, ...], ...]:
    kind, forward = piece >> 7, FORWARD[piece >> 6 & 1] // 8
    directions = ((), ((-1, forward), (1, forward)), _LEAPS, DIAGONAL, STRAIGHT, COMPASS, COMPASS)[kind]
    reach = 7 if BISHOP <= kind <= QUEEN else 1
    return tuple(filter(None, (ray(piece & 63, 8, 8, direction)[:reach] for direction in directions)))


def _covered(lines: tuple[tuple[int, ...], ...]) -> tuple[bool, ...]:
    squares = {square for line in lines for square in line}
    return tuple(square in squares for square in range(64))


def _bearings(start: int) -> tuple[int, ...]:
    lines = _lines(QUEEN << 7 | start)
    found = {end: 8 * way + far for way, line in enumerate(lines) for far, end in enumerate(line, 1)}
    return tuple(found.get(end, 0) for end in range(64))


def _lowering(images: tuple[tuple[int, ...], ...], square: int) -> tuple[int, ...]:
    lowest = min(image[square] for image in images)
    return tuple(index for index, image in enumerate(images) if image[square] == lowest)


# FEN.


def _read(text: str) -> Position:
    fields = _FIELDS.fullmatch(" ".join(text.replace("_", " ").split()))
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
        LETTERS.index(letter.upper()) << 7 | letter.islower() << 6 | square
        for square, letter in enumerate(board)
        if letter not in ".Kk"
    ]
    first, second = sorted([*pieces, 0, 0], reverse=True)[:2]
    passed = False
    if fields[4] not in (None, "-"):
        skipped, forward = _SQUARES.index(fields[4]), FORWARD[turn]
        left, landed = skipped + forward, skipped - forward
        if left >> 3 != PAWN_RANK[1 - turn] or board[left] + board[skipped] + board[landed] != ".." + "pP"[turn]:
            raise ValueError(f"no pawn of {COLOURS[1 - turn]}'s can just have passed {fields[4]}. Write - instead.")
        passed = any(board[square] == "Pp"[turn] and _side_by_side(square, landed) for square in range(64))
    return Position(turn, board.index("Kk"[turn]), board.index("kK"[turn]), first, second, int(passed))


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
        raise ValueError(f"it has {64 - board.count('.')} pieces, and the most is {MOST_PIECES}, kings included.")
    if "p" in (ranks[0] + ranks[7]).lower():
        raise ValueError("a pawn cannot stand on rank 1 or 8.")
    return board


def _ranks(position: Position) -> list[str]:
    """A letter or a dot for each square, from rank 8 down."""
    pieces = [_piece_at(position, square) for square in range(64)]
    board = "".join(LETTERS[piece >> 7].lower() if piece >> 6 & 1 else LETTERS[piece >> 7] for piece in pieces)
    return [board[left : left + 8] for left in range(56, -1, -8)]


def _write(position: Position) -> str:
    placement = re.sub(r"\.+", lambda gap: str(len(gap[0])), "/".join(_ranks(position)))
    pawn = position.first if _is_prey(position, position.first) else position.second
    skipped = _SQUARES[(pawn & 63) + FORWARD[position.turn]] if position.passed else "-"
    return f"{placement} {'wb'[position.turn]} - {skipped} 0 1"


def _draw(position: Position) -> str:
    rows = [f"{8 - row} {' '.join(rank)}" for row, rank in enumerate(_ranks(position))]
    return "\n".join([*rows, "  a b c d e f g h"])
