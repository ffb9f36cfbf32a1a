"""What games on a rectangular board share: its lines, rays and symmetries, and a notation.

A direction is a pair `(across, down)`. `STRAIGHT` has the four along rows and columns, `DIAGONAL` the other four, and
`COMPASS` all eight.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from string import ascii_lowercase
from typing import Any, TypeAlias, TypeVar

from pyrsistent import PVector, pvector

from fminimax.core.naming import brief
from fminimax.core.state_order import least
from fminimax.errors import InputError
from fminimax.notation import Notation, State

__all__ = ["COMPASS", "DIAGONAL", "STRAIGHT", "Grid"]

Board = TypeVar("Board", bound=Sequence[Any])
Cells: TypeAlias = tuple[int, ...]
Direction: TypeAlias = tuple[int, int]

STRAIGHT = (1, 0), (-1, 0), (0, 1), (0, -1)
DIAGONAL = (-1, -1), (1, -1), (-1, 1), (1, 1)
COMPASS = STRAIGHT + DIAGONAL

_LONGEST_SIDE = len(ascii_lowercase)
_SEPARATORS = r"[\s/|,;]"


@dataclass(frozen=True)
class Grid:
    """The geometry of a board. Its cells are numbered by rows, from 0 at the top left.

    A board is a flat tuple, string or pvector with an item for each cell. Rules that use a grid compile.

    width, height: the number of columns and of rows, each from 1 to 26.

    >>> grid = Grid(3, 2)
    >>> grid.lines(3), grid.neighbours(STRAIGHT)[0], grid.name(5)
    (((0, 1, 2), (3, 4, 5)), (1, 3), 'c2')
    """

    width: int
    height: int

    def __post_init__(self) -> None:
        _check_length("width", self.width)
        _check_length("height", self.height)

    def __reduce__(self) -> tuple[Any, ...]:
        """Digests read this, so it leaves out what has been cached."""
        return Grid, (self.width, self.height)

    @cached_property
    def cells(self) -> range:
        """The numbers of all the cells."""
        return range(self.width * self.height)

    def lines(self, k: int) -> tuple[Cells, ...]:
        """Every run of `k` cells along a row, a column or a diagonal."""
        return _lines(self.width, self.height, k)

    def neighbours(self, directions: Iterable[Direction] = COMPASS) -> tuple[Cells, ...]:
        """For each cell, the cells that are one step away. A step may be any leap, such as a knight's."""
        return _neighbours(self.width, self.height, tuple(directions))

    def rays(self, directions: Iterable[Direction] = COMPASS) -> tuple[tuple[Cells, ...], ...]:
        """For each cell and each direction, the cells from there to the edge, nearest first. A ray may be empty.

        >>> Grid(3, 3).rays(STRAIGHT)[0]
        ((1, 2), (), (3, 6), ())
        """
        return _rays(self.width, self.height, tuple(directions))

    @cached_property
    def symmetries(self) -> tuple[Cells, ...]:
        """The turns and reflections. Each lists, cell by cell, the cell that lands there.

        The first changes nothing and, if there are two columns or more, the second swaps left and right.
        """
        across, down = range(self.width), range(self.height)
        flips = [(xs, ys) for ys in (down, down[::-1]) for xs in (across, across[::-1])]
        images = [tuple(y * self.width + x for y in ys for x in xs) for xs, ys in flips]
        if self.width == self.height:
            images += [tuple(y * self.width + x for x in xs for y in ys) for xs, ys in flips]
        return tuple(dict.fromkeys(images))

    def canonical(self, board: Board) -> Board:
        """The least of a board's turns and reflections. It is the `canonical` of a game that has all of them.

        >>> Grid(2, 2).canonical("x..o")
        '.ox.'
        """
        if len(board) != len(self.cells):
            raise ValueError(f"a board of this grid is a flat sequence of {len(self.cells)} cells, not {len(board)}")
        images = (tuple(board[cell] for cell in image) for image in self.symmetries)
        is_ordered = _holds_only(board, int) or _holds_only(board, str)
        return _like(board, min(images) if is_ordered else least(tuple(images)))

    def name(self, cell: int) -> str:
        """A cell's column letter and row number. The top left is a1."""
        return f"{ascii_lowercase[cell % self.width]}{cell // self.width + 1}"

    def draw(self, marks: Sequence[str]) -> str:
        """A character for each cell, under the column letters and beside the row numbers.

        The explorer shows any game whose notation draws it so as a board, on which moves such as b2 and a1-b2 can be
        clicked.
        """
        rows = [f"{number:>2} " + " ".join(row) for number, row in enumerate(_rows(marks, self.width), 1)]
        return "\n".join(["   " + " ".join(ascii_lowercase[: self.width]), *rows])

    def notation(
        self, initial: State, marks: str | Mapping[Any, str], players: Sequence[str] | Mapping[Any, str] = ()
    ) -> Notation[State, Any]:
        """A notation for states like `initial`: a board or, with `players`, a pair of a board and whose turn it is.

        `marks` gives a character for each thing that a cell can hold, and `players` a name for each turn. Either is a
        mapping, or a sequence that stands for 0, 1, 2 and so on. Where the state holds strings, a sequence lists them.

        A position is the rows and then any player, as in x../.o./... x. A move that is a cell is named as b2, a tuple
        of cells as a1-b2, and None as pass.

        >>> notation = Grid(2, 2).notation((0, 0, 0, 0), ".xo")
        >>> notation.read("x./.o"), notation.write((0, 1, 0, 0)), notation.move((0, 1, 0, 0), (1, 3))
        ((1, 0, 0, 2), '.x/..', 'b1-b2')
        """
        if players and not (isinstance(initial, tuple) and len(initial) == 2):
            raise InputError(f"With `players`, a state is a pair of a board and a turn, not {brief(initial)}.")
        board, turn = initial if players else (initial, None)  # type: ignore[misc]
        if not isinstance(board, str | tuple | PVector) or len(board) != len(self.cells):
            raise InputError(
                f"A board is a flat tuple, string or pvector of {len(self.cells)} cells, not {brief(board)}. For a "
                "board and a turn, give `players`. For other states, make a Notation from the grid's `draw` and `name`."
            )
        text = _Text(self, initial, _names("marks", marks, board), _names("players", players, [turn] * bool(players)))
        if any(len(mark) != 1 or re.match(_SEPARATORS, mark) for mark in text.marks.values()):
            raise InputError(
                f"Each of `marks` must be one character, and not a space or one of /|,; as in {marks!r}. "
                'A mapping can give a cell another mark, as {" ": "."} does.'
            )
        player = text.player if players else None
        return Notation(read=text.read, write=text.write, move=text.move, draw=text.draw, player=player)


@dataclass(frozen=True)
class _Text:
    """The functions of a grid's notation. Unlike closures, methods can be pickled."""

    grid: Grid
    initial: Any
    marks: dict[Any, str]
    players: dict[Any, str]

    def read(self, text: str) -> Any:
        typed, count = re.sub(_SEPARATORS, "", text), len(self.grid.cells)
        try:
            cells = [_meaning(mark, self.marks) for mark in typed[:count]]
            turn = _meaning(typed[count:], self.players or {None: ""})
        except KeyError:
            cells = []
        if len(cells) != count:
            then = f", and then {' or '.join(self.players.values())}" * bool(self.players)
            each = f"each one of {' '.join(self.marks.values())}{then}"
            raise ValueError(f"write {count} cells by rows, {each}, as in {self.write(self.initial)}")
        if not self.players:
            return _like(self.initial, cells)
        return tuple.__new__(type(self.initial), (_like(self.initial[0], cells), turn))

    def write(self, state: Any) -> str:
        rows = "/".join(_rows(self._marked(state), self.grid.width))
        return f"{rows} {self.player(state)}" if self.players else rows

    def move(self, state: Any, move: Any) -> str:
        cells = move if isinstance(move, tuple) else (move,)
        if cells and all(type(cell) is int and cell in self.grid.cells for cell in cells):
            return "-".join(map(self.grid.name, cells))
        return "pass" if move is None else str(move)

    def draw(self, state: Any) -> str:
        return self.grid.draw(self._marked(state))

    def player(self, state: Any) -> str:
        return self.players[state[1]]

    def _marked(self, state: Any) -> str:
        return "".join(self.marks[item] for item in (state[0] if self.players else state))


def _names(argument: str, given: Sequence[str] | Mapping[Any, str], values: Sequence[Any]) -> dict[Any, str]:
    """The name of each thing that a cell or a turn can be. `values` are those in the first state."""
    if isinstance(given, Mapping):
        names = dict(given)
    else:
        names = {name if str in map(type, values) else index: name for index, name in enumerate(given)}
    if not all(isinstance(name, str) for name in names.values()) or len(set(names.values())) < len(given):
        raise InputError(f"`{argument}` must be strings that all differ, not {brief(given)}.")
    for value in values:
        if value not in names:
            raise InputError(
                f"`{argument}` has no name for {brief(value)}. Give a mapping from each value to its name."
            )
    return names


def _meaning(typed: str, names: Mapping[Any, str]) -> Any:
    """What has this name, or KeyError. Letter case counts only where it must."""
    for reading in str, str.casefold:
        found = [value for value, name in names.items() if reading(re.sub(_SEPARATORS, "", name)) == reading(typed)]
        if len(found) == 1:
            return found[0]
    raise KeyError(typed)


def _holds_only(board: Sequence[Any], cls: type) -> bool:
    for item in board:  # noqa: SIM110  # the compiler makes a constant of this loop, but not of `all`
        if not isinstance(item, cls):
            return False
    return True


def _like(board: Board, cells: Iterable[Any]) -> Board:
    """A board of the same type that holds these cells."""
    if isinstance(board, str):
        return "".join(cells)  # type: ignore[return-value]
    return tuple(cells) if isinstance(board, tuple) else pvector(cells)  # type: ignore[return-value]


def _rows(marks: Board, width: int) -> list[Board]:
    return [marks[top : top + width] for top in range(0, len(marks), width)]  # type: ignore[misc]


def _check_length(name: str, length: object) -> None:
    if isinstance(length, bool) or not isinstance(length, int) or not 1 <= length <= _LONGEST_SIDE:
        raise InputError(f"`{name}` must be a whole number from 1 to {_LONGEST_SIDE}, not {length!r}.")


# These are cached so that a rule may ask for them at every call. The compiler then runs them once.


@lru_cache(maxsize=64, typed=True)
def _lines(width: int, height: int, k: int) -> tuple[Cells, ...]:
    _check_length("k", k)
    rays = _rays(width, height, ((1, 0), (0, 1), (1, 1), (-1, 1)))
    runs = [(cell, *ray) for cell in range(width * height) for ray in rays[cell]]
    return tuple(dict.fromkeys(run[:k] for run in runs if len(run) >= k))


@lru_cache(maxsize=64)
def _neighbours(width: int, height: int, directions: tuple[Direction, ...]) -> tuple[Cells, ...]:
    return tuple(tuple(ray[0] for ray in rays if ray) for rays in _rays(width, height, directions))


@lru_cache(maxsize=64)
def _rays(width: int, height: int, directions: tuple[Direction, ...]) -> tuple[tuple[Cells, ...], ...]:
    def ray(x: int, y: int, across: int, down: int) -> Cells:
        places = ((x + step * across, y + step * down) for step in range(1, max(width, height)))
        return tuple(y * width + x for x, y in places if 0 <= x < width and 0 <= y < height)

    if not all(isinstance(way, tuple) and len(way) == 2 and any(way) for way in directions):
        raise InputError(f"`directions` must be pairs (across, down) other than (0, 0), not {brief(directions)}.")
    return tuple(tuple(ray(x, y, *way) for way in directions) for y in range(height) for x in range(width))
