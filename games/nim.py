"""Nim, in normal and misère play."""

from collections.abc import Iterable, Iterator
from functools import partial
from string import ascii_lowercase
from typing import TypeAlias

from fminimax import LOSS, WIN, Game, InputError, Notation
from fminimax.games._boards import require, whole_numbers
from fminimax.games._identity import declared

Heaps: TypeAlias = tuple[int, ...]
Take: TypeAlias = tuple[int, int]  # which heap, and how many

_MOST_HEAPS, _LARGEST_HEAP = 26, 100_000


def nim(heaps: Iterable[int] | int = (3, 4, 5), *, misere: bool = False) -> Game[Heaps, Take]:
    """Take any number of counters from one heap. Whoever takes the last one wins, or in misère play loses.

    A position is the heap sizes, as in 3,4,5, and the move b2 takes two from the second heap. For misère
    play, set `misere`.
    """
    if not isinstance(misere, bool):
        raise InputError(f"`misere` must be true or false, not {misere!r}.")

    def moves(heaps: Heaps) -> Iterator[Take]:
        return ((heap, taken) for heap, size in enumerate(heaps) for taken in range(1, size + 1))

    def play(heaps: Heaps, move: Take) -> Heaps:
        chosen, taken = move
        return tuple(size - taken if heap == chosen else size for heap, size in enumerate(heaps))

    def outcome(heaps: Heaps) -> int | None:
        if any(heaps):
            return None
        return WIN if misere else LOSS

    game = Game(
        initial=_checked(tuple(heaps) if isinstance(heaps, Iterable) else (heaps,)),
        moves=moves,
        play=play,
        outcome=outcome,
        canonical=lambda heaps: tuple(sorted(heaps)),
        bounds=lambda heaps: (LOSS, WIN),
        stage=lambda heaps: -sum(heaps),
        notation=Notation(
            read=lambda text: _checked(whole_numbers(text, "3,4,5")),
            write=lambda heaps: ",".join(map(str, heaps)),
            move=lambda heaps, move: f"{ascii_lowercase[move[0]]}{move[1]}",
            draw=lambda heaps: "\n".join(_drawn(heap, size) for heap, size in enumerate(heaps)),
        ),
    )
    return declared(game, "nim", misere, recipe=partial(nim, misere=misere))


def _checked(heaps: Heaps) -> Heaps:
    require("the number of heaps", len(heaps), 1, _MOST_HEAPS)
    for size in heaps:
        require("a heap", size, 0, _LARGEST_HEAP)
    return heaps


def _drawn(heap: int, size: int) -> str:
    return f"{ascii_lowercase[heap]} {size:>3}  {'| ' * min(size, 30)}{'...' if size > 30 else ''}".rstrip()
