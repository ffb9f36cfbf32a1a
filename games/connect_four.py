"""Connect Four on any board.

A state is one int, with height + 1 bits to a column. The highest bit of a column is its bottom cell. Going up, each
disc is 1 if it is the mover's and 0 if not; then a 1 marks the cell where the next disc lands, and the rest are 0.
Bit 0 is a spare cell above the board, which keeps the columns apart and holds the mark of a full one.

    bit 0   . . . .       0 0 0 0
        1   . . . .       0 1 0 0
        2   . O . .       1 0 0 0        X is to move.
        3   O X . .       0 1 1 0
        4   X O X .       1 0 1 1
"""

import re
from collections.abc import Iterator
from functools import partial

from fminimax import DRAW, LOSS, WIN, Game, Notation
from fminimax.games._boards import require, rows_of, split_turn, whole_numbers
from fminimax.games._identity import declared

_MOST_TAKEN_BACK = 200_000  # positions that `write` tries, in search of an order of moves


def connect_four(width: int = 7, height: int = 6, *, first_column: int = 1) -> Game[int, int]:
    """The players take turns to drop a disc into a column. The first with four in a straight line wins.

    A position is the columns played, as in 4453, or the rows from the top with slashes between them, each cell an x, an
    o or a dot. A move is a column. Text counts columns from `first_column`, which is 1 or 0, and Python from 0.
    """
    require("width", width, 1, 30)
    require("height", height, 1, 30)
    require("first_column", first_column, 0, 1)
    tall = height + 1
    columns = tuple(((1 << tall) - 1) << column * tall for column in range(width))
    centre_first = tuple(sorted(range(width), key=lambda column: abs(2 * column + 1 - width)))
    spare = sum(1 << column * tall for column in range(width))
    board = sum(columns) - spare
    odd_cells = spare * sum(1 << bit for bit in range(1, tall, 2))  # the top cell and every second one below it

    def taken(state: int) -> int:
        return board & ~(state ^ (state - spare))

    def landings(state: int) -> int:
        return state & ~(state - spare) & board

    def mine(state: int) -> int:
        return state & taken(state)

    def theirs(state: int) -> int:
        return ~state & taken(state)

    def has_four(discs: int) -> bool:
        fours = 0
        for step in 1, tall - 1, tall, tall + 1:
            pairs = discs & discs >> step
            fours |= pairs & pairs >> 2 * step
        return fours != 0

    def moves(state: int) -> Iterator[int]:
        return columns_of(landings(state))

    def columns_of(cells: int) -> Iterator[int]:
        return (column for column in centre_first if cells & columns[column])

    def play(state: int, column: int) -> int:
        return (state ^ taken(state)) - ((landings(state) & columns[column]) >> 1)

    def outcome(state: int) -> int | None:
        if has_four(theirs(state)):
            return LOSS
        return None if landings(state) else DRAW

    def canonical(state: int) -> int:
        mirror = sum((state >> column * tall & columns[0]) << (width - 1 - column) * tall for column in range(width))
        return min(state, mirror)

    # What a strong player knows, as claims and advice.

    def threats(discs: int, empty: int) -> int:
        """The empty cells that would give these discs a four."""
        cells = discs >> 1 & discs >> 2 & discs >> 3
        for step in tall - 1, tall, tall + 1:
            after_two, before_two = (discs & discs << step) << step, (discs & discs >> step) >> step
            cells |= after_two & discs >> step | (after_two & discs) << step
            cells |= before_two & discs << step | (before_two & discs) >> step
        return cells & empty

    def winning(state: int) -> int:
        return threats(mine(state), landings(state))

    def safe(state: int) -> int:
        """The landings after which the opponent cannot win at once."""
        danger = threats(theirs(state), board ^ taken(state))
        forced = landings(state) & danger
        return 0 if forced & forced - 1 else (forced or landings(state)) & ~(danger << 1)

    def bounds(state: int) -> tuple[int, int]:
        if winning(state):
            return WIN, WIN
        if not safe(state):
            return LOSS, LOSS
        # The opponent can follow up: pair the empty cells, and answer each disc with its partner. Cells pair off
        # down each column, which gives the opponent the upper of each pair; leftover landings pair with each other.
        empty = board ^ taken(state)
        high_up, is_even = empty ^ landings(state), empty.bit_count() % 2 == 0
        parity = odd_cells if is_even else board ^ odd_cells
        if traps := threats(theirs(state), high_up & parity):  # end a column there, and the cells pair off exactly
            bit = traps.bit_length() - 1
            column = columns[bit // tall]
            beyond_reach = high_up & (odd_cells & ~column | parity & column) | column & (1 << bit) - 1
            if not has_four(mine(state) | empty & ~beyond_reach):
                return LOSS, LOSS
        replies = high_up & odd_cells
        if not is_even or has_four(mine(state) | empty ^ replies):
            return LOSS, WIN
        return LOSS, LOSS if has_four(theirs(state) | replies) else DRAW

    def pace(state: int) -> tuple[int, int, int]:
        if winning(state):
            return 1, 2, 1
        return (3, 4, width * height - taken(state).bit_count()) if safe(state) else (3, 2, 2)

    def priority(state: int, column: int) -> int:
        """Make threats, best two that cannot both be blocked. Do not give one away by playing just below it."""
        disc, empty = landings(state) & columns[column], board ^ taken(state)
        made = threats(mine(state) | disc, empty ^ disc)
        urgent = made & (landings(state) | disc >> 1)
        is_unanswerable = urgent & (urgent - 1 | made << 1) != 0
        useful = made & ~(threats(theirs(state), empty) >> 1)
        is_wasteful = threats(mine(state), empty) & disc >> 1 != 0
        return 200 * is_unanswerable + 2 * useful.bit_count() - 3 * is_wasteful

    def heuristic(state: int) -> float:
        """Threats count most, and then discs near the centre."""
        empty = board ^ taken(state)
        lead = 6 * (threats(mine(state), empty).bit_count() - threats(theirs(state), empty).bit_count())
        for column in range(width):
            discs = (mine(state) & columns[column]).bit_count() - (theirs(state) & columns[column]).bit_count()
            lead += discs * min(column, width - 1 - column)
        return lead / (abs(lead) + 40)

    # Notation.

    numbers = range(first_column, first_column + width)
    column_names = tuple(map(str, numbers))
    separator = "" if numbers[-1] < 10 else ","
    cells_by_rows = tuple(tuple(1 << column * tall + bit for column in range(width)) for bit in range(1, tall))

    def read(text: str) -> int:
        if text in ("", "-"):
            return spare << height
        return read_grid(text) if re.match(r"[\s|]*[xoXO._-](?![0-9])", text) else read_moves(text)

    def read_moves(text: str) -> int:
        state, packed = spare << height, not separator and re.fullmatch(r"[0-9]+", text)
        for ply, number in enumerate(map(int, text) if packed else whole_numbers(text, "4453 or 4,4,5,3"), 1):
            if number not in numbers:
                fix = f" If they count from {1 - first_column}, give the game first_column={1 - first_column}."
                raise ValueError(
                    f"move {ply} is column {number}, but the columns are {first_column} to {numbers[-1]}."
                    + (fix if number in (0, width) else "")
                )
            if outcome(state) is not None:
                raise ValueError(f"the game is over before move {ply}.")
            if number - first_column not in moves(state):
                raise ValueError(f"column {number} is full at move {ply}.")
            state = play(state, number - first_column)
        return state

    def read_grid(text: str) -> int:
        """After the rows may come the numbers of the columns, as `draw` gives them, or the player to move."""
        text, turn = split_turn(re.sub(r"\s" + r"\s+".join(column_names) + r"\s*$", "", text), width * height)
        rows = rows_of(text)
        marks = "".join(rows)
        if not re.fullmatch(f"[xo.]{{{width * height}}}", marks) or (rows[1:] and set(map(len, rows)) != {width}):
            raise ValueError(f"write {height} rows of {width} cells from the top, each cell an x, an o or a dot.")
        xs, os = marks.count("x"), marks.count("o")
        if xs - os not in (0, 1) or turn not in ("", "xo"[xs - os]):
            counts = f"{xs} discs to o's {os}" + (f" with {turn} to move" if turn else "")
            raise ValueError(f"x moves first, so it cannot have {counts}. If o began, swap the letters.")
        state = 0
        for column in range(width):
            discs = marks[column::width].lstrip(".")
            if "." in discs:
                raise ValueError(f"column {numbers[column]} has a gap below a disc. Write the top row first.")
            bits = "".join("1" if disc == "xo"[xs - os] else "0" for disc in reversed(discs))
            state |= int(f"{bits}1".ljust(tall, "0"), 2) << column * tall
        if has_four(mine(state)):
            raise ValueError("a move was made after the game had been won.")
        return state

    def write(state: int) -> str:
        """Some order of moves that gives the state, found by taking discs back. Failing that, the grid."""
        pending = [] if has_four(mine(state)) else [(state, taken(state), 0)]
        seen: set[int] = set()
        while pending and len(seen) < _MOST_TAKEN_BACK:
            later, discs, played = pending.pop()  # a digit in base `width` for each move, with the earliest lowest
            if not discs:
                names = []
                for _ in range(taken(state).bit_count()):
                    played, column = divmod(played, width)
                    names.append(column_names[column])
                return separator.join(names) or "-"
            their_tops = discs & ~later & (later & ~(later - spare)) << 1
            for column in centre_first:
                if disc := their_tops & columns[column]:
                    earlier = (later + (disc >> 1)) ^ discs ^ disc
                    if earlier not in seen and (later != state or not has_four(mine(earlier))):  # only the last wins
                        seen.add(earlier)
                        pending.append((earlier, discs ^ disc, played * width + column))
        return "/".join("".join(mark_at(state, cell) for cell in row) for row in cells_by_rows)

    def mark_at(state: int, cell: int) -> str:
        is_x = (cell & state != 0) == (taken(state).bit_count() % 2 == 0)
        return "." if not cell & taken(state) else "x" if is_x else "o"

    def player(state: int) -> str:
        return "XO"[taken(state).bit_count() % 2]

    def draw(state: int) -> str:
        rows = [*([mark_at(state, cell).upper() for cell in row] for row in cells_by_rows), column_names]
        return "\n".join(" ".join(mark.rjust(len(column_names[-1])) for mark in row) for row in rows)

    game = Game(
        initial=spare << height,
        moves=moves,
        play=play,
        outcome=outcome,
        canonical=canonical,
        bounds=bounds,
        pace=pace,
        candidates=lambda state: columns_of(winning(state) or safe(state) or landings(state)),
        stage=lambda state: taken(state).bit_count(),
        priority=priority,
        heuristic=heuristic,
        notation=Notation(
            read=read, write=write, move=lambda state, column: column_names[column], draw=draw, player=player
        ),
    )
    recipe = partial(connect_four, width, height, first_column=first_column)
    return declared(game, "connect-four", width, height, recipe=recipe)  # `first_column` changes no rule
