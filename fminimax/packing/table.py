"""The one kind of table that a solution has, whichever engine filled it, in memory or in a file."""

from collections.abc import ItemsView, Iterator, MutableMapping
from itertools import chain
from random import Random
from typing import TYPE_CHECKING, Any

from fminimax.core.scores import Score
from fminimax.game import Value

if TYPE_CHECKING:  # it loads NumPy, which a job in Python never needs
    from fminimax.packing.packed_scores import PackedScores


class Table(MutableMapping[Any, Score]):
    """The score of each position. No state is in both of its parts.

    listed: states as Python has them. New positions go here.
    packed: states as numbers, in the compiled engine's memory or in a file. It is never changed.
    error:  in a game with chance, the most by which any value is off.
    """

    error = 0.0  # for the tables in older pickles

    def __init__(
        self, listed: dict[Any, Score] | None = None, packed: "PackedScores | None" = None, error: float = 0.0
    ) -> None:
        self.listed, self.packed, self.error = {} if listed is None else listed, packed, error

    def copy(self) -> "Table":
        """A table to add positions to, while this one stays as it is."""
        return Table(self.listed.copy(), self.packed, self.error)

    def drawn(self, count: int) -> list[Any]:
        """`count` positions from all over the table, or all that it has, in a seeded random order."""
        random, share = Random(0), count / max(1, len(self))
        states = random.sample(list(self.listed), min(len(self.listed), int(share * len(self.listed)) + 1))
        if self.packed:
            states += [state for state, _ in self.packed.sample(int(share * len(self.packed)) + 1)]
        return random.sample(states, min(count, len(states)))

    def distinct_values(self) -> Iterator[Value]:
        """Every value at least once, without unpacking any state."""
        packed = (score for chunk in self.packed.chunks() for score in chunk.scores) if self.packed else ()
        return (value for value, _ in chain(self.listed.values(), packed))

    def items(self) -> ItemsView[Any, Score]:
        return StreamedItems(self)

    def __getitem__(self, state: Any) -> Score:
        return self.listed[state] if self.packed is None or state in self.listed else self.packed[state]

    def __setitem__(self, state: Any, score: Score) -> None:
        self.listed[state] = score

    def __delitem__(self, state: Any) -> None:
        del self.listed[state]

    def __iter__(self) -> Iterator[Any]:
        return (state for state, _ in self.items())

    def __len__(self) -> int:
        return len(self.listed) + len(self.packed or ())

    def _pairs(self) -> Iterator[tuple[Any, Score]]:
        return chain(self.listed.items(), self.packed.pairs() if self.packed else ())


class StreamedItems(ItemsView[Any, Any]):
    """The items of a mapping that has `_pairs`, which reads them in order and needs no look-up for each."""

    _mapping: Any

    def __iter__(self) -> Iterator[tuple[Any, Any]]:
        return self._mapping._pairs()  # type: ignore[no-any-return]
