"""Chess, by the rules of python-chess."""

from dataclasses import dataclass, field
from typing import Any

from fminimax.adapters.wrapping import Position
from fminimax.control import extras
from fminimax.errors import InputError
from fminimax.game import DRAW, LOSS, WIN, Game
from fminimax.games._fen import plain_fen
from fminimax.games._identity import declared
from fminimax.notation import Notation

_PAWNS = 0, 1, 3, 3, 5, 9, 0  # the worth of each piece type, as python-chess numbers them
_REPETITIONS = 5


@dataclass(frozen=True, slots=True, repr=False)
class ChessPosition(Position):
    """`key` is the placement and the half-move clock. `trail` leads from `anchor`, the oldest board that can recur."""

    earlier: tuple[Any, ...] = ()  # the placements from `anchor` on, sorted, since their order decides nothing
    anchor: Any = field(compare=False, default=None)

    def __repr__(self) -> str:
        return f"<position {_write(self)}>"


def from_chess(board: Any = None, *, history: bool = True) -> Game[ChessPosition, Any]:
    """Chess from a `chess.Board`, a FEN, a line of EPD or the usual start. The board is copied, and never changed.

    A state's `native` is its board, and moves are `chess.Move` objects. The game ends as `board.outcome()` says.

    history: False drops the rules of 75 moves and of fivefold repetition. A position is then the board alone, endless
             play is a draw, and small endings can be solved.

    >>> import chess
    >>> from fminimax import search
    >>> found = search(from_chess(chess.Board("k7/8/2K5/8/8/8/8/7R w - - 0 1")), depth=3)
    >>> found.value, found.exact, len(found.line)
    (1, True, 3)
    """
    chess = extras.require("chess", "chess")
    if not hasattr(chess, "Board"):
        raise InputError(f"{chess!r} is not python-chess. Rename it, and run: pip install chess")
    if not isinstance(board, chess.Board | str | None):
        raise InputError(f"Expected a chess.Board or a FEN, not {type(board).__name__}.")
    model = board.copy(stack=False) if isinstance(board, chess.Board) else chess.Board()

    def anchored(native: Any) -> ChessPosition:
        if not history:
            native.halfmove_clock = 0
        return ChessPosition((_placement(native), native.halfmove_clock), int(not native.turn), native, anchor=native)

    def play(position: ChessPosition, move: Any) -> ChessPosition:
        native = position.native.copy(stack=False)
        native.push(move)
        native.clear_stack()
        if not history or position.native.is_irreversible(move):
            return anchored(native)
        earlier = tuple(sorted((*position.earlier, _placed(position))))
        key = _placement(native), native.halfmove_clock
        return ChessPosition(key, int(not native.turn), native, position.trail.cons(move), earlier, position.anchor)

    def replayed(native: Any) -> ChessPosition:
        if faults := [fault.name.lower().replace("_", " ") for fault in native.status()]:
            raise InputError(f"{native.fen()} is not a legal position: {', '.join(faults)}.")
        position = anchored(native.root())
        for move in native.move_stack:
            position = play(position, move)
        edited = _placed(position) != _placement(native)  # the board was changed by hand after its last move
        if edited or (history and position.native.halfmove_clock != native.halfmove_clock):
            return anchored(native.copy(stack=False))
        return position

    def read(text: str) -> ChessPosition:
        fen, _, moves = plain_fen(text).partition(" moves ")
        native = model.copy()
        native.set_fen(fen)
        for name in moves.split():
            native.push_san(name)
        return replayed(native)

    try:
        initial = read(board.strip()) if isinstance(board, str) else replayed(model if board is None else board)
    except InputError:
        raise
    except ValueError as error:
        raise InputError(f"That is not a FEN: {error}") from error
    standard = model.uci_variant == "chess"
    game = Game(
        initial=initial,
        moves=lambda position: list(position.native.legal_moves),
        play=play,
        outcome=_outcome,
        bounds=lambda position: (LOSS, WIN),
        priority=_priority,
        heuristic=_material if standard else None,
        notation=Notation(
            read=read,
            write=_write,
            move=lambda position, move: position.native.copy().san(move),
            draw=_draw,
            player=lambda position: ("White", "Black")[position.seat],
            aliases=_aliases,
        ),
    )
    return declared(game, "from_chess", type(model), model.chess960, bool(history))


def _placement(board: Any) -> Any:
    """All that counts towards a repetition. A variant may have more, such as pieces in hand."""
    if board.uci_variant != "chess":
        return board.epd()
    pieces = board.pawns, board.knights, board.bishops, board.rooks, board.queens, board.kings
    passant = board.ep_square if board.has_legal_en_passant() else -1
    return *pieces, board.occupied_co[True], board.turn, board.clean_castling_rights(), passant


def _placed(position: ChessPosition) -> Any:
    assert isinstance(position.key, tuple)
    return position.key[0]


def _outcome(position: ChessPosition) -> int | None:
    if ending := position.native.outcome():
        return DRAW if ending.winner is None else WIN if ending.winner == position.native.turn else LOSS
    return DRAW if position.earlier.count(_placed(position)) + 1 >= _REPETITIONS else None


def _priority(position: ChessPosition, move: Any) -> int:
    """Checks first, and then the largest gains."""
    board = position.native.copy()  # `gives_check` makes the move for a moment, and positions are shared by threads
    gain = _PAWNS[board.piece_type_at(move.to_square) or 0] + _PAWNS[move.promotion or 0]
    return 20 * int(board.gives_check(move)) + int(gain)


def _material(position: ChessPosition) -> float:
    board = position.native
    lead = sum(
        worth * (board.pieces_mask(kind, board.turn).bit_count() - board.pieces_mask(kind, not board.turn).bit_count())
        for kind, worth in enumerate(_PAWNS)
        if worth
    )
    return float(lead / (abs(lead) + 10))


def _aliases(position: ChessPosition, move: Any) -> list[str]:
    """The move as UCI writes it, and castling with zeros."""
    board = position.native
    zeros = ["0-0" if board.is_kingside_castling(move) else "0-0-0"] if board.is_castling(move) else []
    return [board.uci(move), *zeros]


def _draw(position: ChessPosition) -> str:
    rows = [f"{8 - row} {rank}" for row, rank in enumerate(str(position.native).splitlines())]
    return "\n".join([*rows, "  a b c d e f g h"])


def _write(position: ChessPosition) -> str:
    """A FEN, followed as in UCI by the moves that a repetition could still depend on."""
    moves = " ".join(move.uci() for move in position.trail.reverse())
    return f"{position.anchor.fen()} moves {moves}" if moves else str(position.anchor.fen())
