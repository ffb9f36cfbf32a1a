"""Othello on any even board. X is Black, who moves first, and O is White."""

import re
from functools import partial

from fminimax import Game, InputError
from fminimax.games._boards import (
    Sides,
    cells_of,
    least_sides,
    read_sides,
    refuse_turned,
    require,
    sides_notation,
    write_sides,
)
from fminimax.games._identity import declared
from fminimax.grid import Grid

PASS = -1

_OBF_NOTES = re.compile(r";\s*(?:[A-Za-z][A-Za-z0-9]{1,3}\s*:|%).*")  # after a position: moves' scores, or a comment


def othello(width: int = 8, height: int = 8, *, empties_to_winner: bool = False) -> Game[Sides, int]:
    """Place a disc so that it traps straight runs of the other's discs against one of yours, and turn them over.

    A player who cannot do so must pass, and the game ends when neither can. Its value is the margin in discs.
    A position is the cells by rows and the player to move, as in ..../.ox./.xo./.... x, a line of an .obf file, or
    the moves played, as in f5d6c3. A move is a cell such as d3, or pass. With `empties_to_winner`, empty cells count
    for the winner.
    """
    for name, size in ("width", width), ("height", height):
        require(name, size, 4, 12)
        if size % 2:
            raise InputError(f"`{name}` must be even, so that the board has a centre, not {size}.")
    if not isinstance(empties_to_winner, bool):
        raise InputError(f"`empties_to_winner` must be true or false, not {empties_to_winner!r}.")
    grid, cells, longest_run = Grid(width, height), width * height, max(width, height) - 2
    board = (1 << cells) - 1
    rays = tuple(tuple(filter(None, each)) for each in grid.rays())
    # Each axis's step, and the cells that a run along it may hold without wrapping round the side of the board.
    inner = sum(1 << cell for cell in range(cells) if 0 < cell % width < width - 1)
    axes = (1, inner), (width - 1, inner), (width, board), (width + 1, inner)
    corner_cells = 0, width - 1, cells - width, cells - 1
    corners = sum(1 << cell for cell in corner_cells)
    approaches = tuple((1 << cell, sum(1 << line[0] for line in rays[cell])) for cell in corner_cells)
    centre = (height // 2 - 1) * width + width // 2 - 1
    initial = Sides(1 << centre + 1 | 1 << centre + width, 1 << centre | 1 << centre + width + 1, 0)

    def openings(own: int, other: int) -> int:
        """The empty cells at the far end of a run of the other's discs that starts beside one of ours."""
        ends = 0
        for step, allowed in axes:
            trapped = other & allowed
            onward, back = own << step & trapped, own >> step & trapped
            for _ in range(longest_run - 1):
                onward |= onward << step & trapped
                back |= back >> step & trapped
            ends |= onward << step | back >> step
        return ends & (board ^ own ^ other)

    def moves(sides: Sides) -> list[int]:
        open_cells = openings(sides.own, sides.other)
        return list(cells_of(open_cells)) if open_cells else [PASS]

    def play(sides: Sides, cell: int) -> Sides:
        if cell == PASS:
            return Sides(sides.other, sides.own, 1 - sides.turn)
        turned = 0
        for line in rays[cell]:
            run = 0
            for further in line:
                if not sides.other >> further & 1:
                    turned |= run if sides.own >> further & 1 else 0
                    break
                run |= 1 << further
        return Sides(sides.other ^ turned, sides.own | turned | 1 << cell, 1 - sides.turn)

    def lead(sides: Sides, among: int) -> int:
        return (sides.own & among).bit_count() - (sides.other & among).bit_count()

    def discs(sides: Sides) -> int:
        return (sides.own | sides.other).bit_count()

    def outcome(sides: Sides) -> int | None:
        if openings(sides.own, sides.other) or openings(sides.other, sides.own):
            return None
        margin, prize = lead(sides, board), cells - discs(sides) if empties_to_winner else 0
        return margin + prize if margin > 0 else margin - prize if margin < 0 else 0

    # What a strong player knows, as claims and advice.

    def bounds(sides: Sides) -> tuple[int, int]:
        """A disc in a corner is never turned."""
        return 2 * (sides.own & corners).bit_count() - cells, cells - 2 * (sides.other & corners).bit_count()

    def stage(sides: Sides) -> int:
        """A move adds a disc, and a pass hands the same discs to a player who can move."""
        return 2 * discs(sides) + (1 if openings(sides.own, sides.other) else 0)

    def priority(sides: Sides, cell: int) -> int:
        """Leave the opponent few replies, and no corner."""
        after = play(sides, cell)
        replies = openings(after.own, after.other)
        return 3 * ((after.other & corners).bit_count() - (replies & corners).bit_count()) - replies.bit_count()

    def heuristic(sides: Sides) -> float:
        """Corners and a choice of moves are good, cells beside an empty corner bad. Discs count only near the end."""
        risky = sum(beside for corner, beside in approaches if not (sides.own | sides.other) & corner)
        choice = openings(sides.own, sides.other).bit_count() - openings(sides.other, sides.own).bit_count()
        late = max(0, 4 * discs(sides) - 3 * cells) / cells
        worth = 8 * lead(sides, corners) - 2 * lead(sides, risky) + choice + late * lead(sides, board)
        return cells * worth / (abs(worth) + cells)

    # Notation.

    def move_name(sides: Sides, cell: int) -> str:
        return "pass" if cell == PASS else grid.name(cell)

    def read(text: str) -> Sides:
        record = re.sub(r"[\s,]|pass", "", text.lower())
        if not re.fullmatch(r"([a-l][0-9]{1,2})+", record):
            position = _OBF_NOTES.sub("", text)
            sides = read_sides(position, cells, write_sides(initial, cells, width))
            refuse_turned(position, width, height)
            return sides
        if apart := re.search(r"[a-l][0-9][\s,]+[0-9]", text.lower()):
            raise ValueError(f"{apart[0]} could be one move, or a move and a number. Write a move without a gap.")
        sides = initial
        for ply, played in enumerate(re.findall(r"[a-l][0-9]+", record), 1):
            sides = sides if openings(sides.own, sides.other) else play(sides, PASS)
            legal = {move_name(sides, cell): cell for cell in moves(sides) if cell != PASS}
            if played not in legal:
                raise ValueError(f"move {ply} is {played}, but the legal moves there are: {' '.join(legal) or 'none'}.")
            sides = play(sides, legal[played])
        return sides

    game = Game(
        initial=initial,
        moves=moves,
        play=play,
        outcome=outcome,
        canonical=least_sides(grid.symmetries),
        bounds=bounds,
        stage=stage,
        priority=priority,
        heuristic=heuristic,
        notation=sides_notation(cells, width, read=read, move=move_name),
    )
    return declared(
        game,
        "othello",
        width,
        height,
        empties_to_winner,
        recipe=partial(othello, width, height, empties_to_winner=empties_to_winner),
    )
