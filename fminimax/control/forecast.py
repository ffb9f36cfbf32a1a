"""How large a game is likely to be, judged while it is being listed breadth first."""

import logging
from collections.abc import Sequence

from fminimax.control.memory import in_bytes

_LEAST_LEVEL = 20_000  # positions
_FASTEST_GROWTH = 5  # over two levels: anything faster says only that the end is far off
_LEAST_SLOWING = 0.8
_CAUTION = 1.5  # forecasts of the games that were measured were within a factor of 3, and mostly of 1.5


def likely_positions(levels: Sequence[int]) -> int | None:
    """The total, given the positions at each distance from the start so far. None while it is too early to say.

    The levels of a finite game grow ever more slowly, and then shrink. This lets that slowing go on. It takes levels in
    pairs, since the two players may have very different numbers of moves.

    >>> likely_positions([1000 * size for size in (1, 12, 66, 220, 495, 792, 924, 792)])  # 4,096,000 in the end
    4060000
    """
    if len(levels) < 6 or 0 in levels[-6:] or max(levels[-6:]) < _LEAST_LEVEL:
        return None
    oldest, older, size = (float(levels[last - 1] + levels[last]) for last in (-5, -3, -1))
    growth = size / older
    slowing = min(growth / (older / oldest), _LEAST_SLOWING)
    if growth > _FASTEST_GROWTH:
        return None
    total = sum(levels)
    while size >= 1:
        growth *= slowing
        size *= growth
        total += int(size)
    return round(total, 3 - len(str(total)))


class Forecast:
    """Says what a job is likely to need, and warns once of each thing that it is likely to run out of."""

    def __init__(self, limit: int | None) -> None:
        self.levels: list[int] = []
        self._limit, self._warned = limit, set[str]()

    def need(self, what: str, bytes_each: float) -> str:
        """A sentence, or nothing while it is too early to say."""
        if not (positions := likely_positions(self.levels)):
            return ""
        size = in_bytes(positions * bytes_each)
        return f"The game is likely to have roughly {positions:,} positions, which need about {size} of {what}. "

    def watch(self, what: str, bytes_each: float, available: float, advice: str) -> None:
        """The job goes on, since the forecast may be wrong."""
        positions = min(likely_positions(self.levels) or 0, self._limit or 1 << 62)
        if positions * bytes_each > _CAUTION * available and what not in self._warned:
            self._warned.add(what)
            need = self.need(what, bytes_each)
            logging.getLogger("fminimax").warning("%sIt has %s. %s", need, in_bytes(available), advice)
