"""What a run knows of the stages that it has listed.

A stage is listed in waves. The first has the positions that earlier stages lead to. If some moves stay in the stage,
their new positions are the next wave, and so on. A stage with several waves is called a tier.
"""

from bisect import bisect_right
from dataclasses import dataclass, field

from fminimax.disk.tasks import Inquiry, Source


@dataclass
class Wave:
    """`parts` are the numbers of its partitions, which count on from those of the wave before."""

    sources: list[Source] = field(default_factory=list)
    parts: range = range(0)


@dataclass
class Stage:
    """`inquiries` has a list for each batch of each partition: the stages and waves it leads to, and its label in each.

    The positions of a stage are numbered through its partitions. Those of a partition start at its item of `bases`.
    """

    waves: list[Wave] = field(default_factory=lambda: [Wave()])
    earliest: int | None = None  # the first stage that leads here
    inquiries: list[list[list[tuple[int, int, int]]]] = field(default_factory=list)
    bases: list[int] = field(default_factory=lambda: [0])

    @property
    def is_tier(self) -> bool:
        return len(self.waves) > 1

    @property
    def parts(self) -> range:
        return range(len(self.inquiries))

    @property
    def positions(self) -> int:
        return self.bases[-1]

    def wave_of(self, part: int) -> Wave:
        return next(wave for wave in self.waves if part in wave.parts)

    def place_of(self, number: int) -> tuple[int, int]:
        """The partition of a position, and its number there."""
        part = bisect_right(self.bases, number) - 1
        return part, number - self.bases[part]


class Stages(dict[int, Stage]):
    """By their numbers."""

    def inquiries(self, stage: int, part: int) -> list[list[Inquiry]]:
        """Where the answers to each batch of a partition are."""
        return [
            [Inquiry(to, self[to].waves[wave].parts, label) for to, wave, label in batch]
            for batch in self[stage].inquiries[part]
        ]
