"""Kalah, by the rules of Irving, Donkers and Uiterwijk, "Solving Kalah" (2000)."""

from collections.abc import Iterator
from functools import partial
from typing import TypeAlias

from fminimax import Game, Notation
from fminimax.games._boards import require, whole_numbers
from fminimax.games._identity import declared

# The mover's holes in sowing order, then the opponent's. Stored seeds are rewards, so they are not in the state,
# and a position is the same whichever player has it.
Holes: TypeAlias = tuple[int, ...]

_MOST_SEEDS = 1000


def kalah(holes: int = 6, seeds: int = 4) -> Game[Holes, int]:
    """Sow the seeds of one of your holes round the board, and store more than your opponent.

    Sowing passes through your store and skips theirs. Ending in your store gives another move. Ending in an empty hole
    of yours captures that seed and the opposite hole, even an empty one. When either row is empty, each player takes
    what is left in their own. A position is the mover's row and then the other, each in sowing order, as in
    4,4,4/4,4,4. A move is a hole, from 1.
    """
    require("holes", holes, 1, 20)
    require("seeds", seeds, 0, _MOST_SEEDS)
    store, lap = holes, 2 * holes + 1

    def moves(state: Holes) -> Iterator[int]:
        return (hole for hole in reversed(range(holes)) if state[hole])

    def last_pit(state: Holes, hole: int) -> int:
        return (hole + state[hole]) % lap

    def play(state: Holes, hole: int) -> Holes:
        pits = [*state[:holes], 0, *state[holes:]]
        pits[hole] = 0
        for step in range(1, state[hole] + 1):
            pits[(hole + step) % lap] += 1
        last = last_pit(state, hole)
        if last < store and pits[last] == 1:
            pits[last] = pits[2 * holes - last] = 0
        own, other = pits[:store], pits[store + 1 :]
        return tuple(own + other) if last == store else tuple(other + own)

    def lead(state: Holes) -> int:
        return sum(state[:holes]) - sum(state[holes:])

    def outcome(state: Holes) -> int | None:
        return None if any(state[:holes]) and any(state[holes:]) else lead(state)

    def stage(state: Holes) -> int:
        """Each move stores a seed, or else only brings seeds nearer to the mover's store."""
        to_go = sum(count * (holes - hole % holes) for hole, count in enumerate(state))
        return -(holes * sum(state) ** 2 + to_go)

    def priority(state: Holes, hole: int) -> int:
        """Extra moves first, then the largest captures."""
        last = last_pit(state, hole)
        if last == store:
            return _MOST_SEEDS
        return 1 + state[2 * holes - 1 - last] if last < store and state[last] == 0 else 0

    def read(text: str) -> Holes:
        state = whole_numbers(text, write((seeds,) * 2 * holes))
        if len(state) != 2 * holes:
            raise ValueError(f"it has {len(state)} holes, but this board has {2 * holes}, without the stores.")
        require("a hole", max(state), 0, 2 * holes * _MOST_SEEDS)
        return state

    def write(state: Holes) -> str:
        return "/".join(",".join(map(str, row)) for row in (state[:holes], state[holes:]))

    def draw(state: Holes) -> str:
        rows = {"opponent": state[: holes - 1 : -1], "mover": state[:holes], "hole": range(1, holes + 1)}
        return "\n".join(f"{name:<9}" + "".join(f"{count:>3}" for count in row) for name, row in rows.items())

    game = Game(
        initial=(seeds,) * 2 * holes,
        moves=moves,
        play=play,
        outcome=outcome,
        again=lambda state, hole, after: last_pit(state, hole) == store,
        reward=lambda state, hole, after: sum(state) - sum(after),
        bounds=lambda state: (-sum(state), sum(state)),
        stage=stage,
        priority=priority,
        heuristic=lambda state: lead(state) / 4,
        notation=Notation(read=read, write=write, move=lambda state, hole: str(hole + 1), draw=draw),
    )
    return declared(game, "kalah", holes, recipe=partial(kalah, holes, seeds))
