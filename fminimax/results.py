"""The frozen records that the library hands back."""

from dataclasses import KW_ONLY, dataclass
from typing import Generic, Literal, NamedTuple, TypeAlias

from fminimax.game import Value
from fminimax.notation import Move

Engine: TypeAlias = Literal["auto", "python", "compiled"]


class Verdict(NamedTuple):
    """The exact value of a position for the player to move, and the plies that the game then lasts.

    The side ahead hurries and the other delays, neither giving up value. `plies` is None when the value is 0 or the
    game has `reward`.
    """

    value: Value
    plies: int | None


@dataclass(frozen=True)
class Stats:
    """What a job cost. `seconds` leaves out `compile_seconds`, and `reason` says why "auto" stayed in Python."""

    engine: str
    positions: int
    seconds: float
    compile_seconds: float = 0.0
    _: KW_ONLY
    cutoffs: int = 0
    table_hits: int = 0
    deepest: int = 0
    reason: str | None = None


@dataclass(frozen=True)
class Progress:
    """A report from a running job. `stage` and `disk_bytes` are set when it works on disk."""

    activity: str
    positions: int
    seconds: float
    _: KW_ONLY
    stage: int | None = None
    disk_bytes: int | None = None


@dataclass(frozen=True)
class Proof(Generic[Move]):
    """The verdict of one position and its first best move, which is None when the game is over."""

    verdict: Verdict
    move: Move | None
    stats: Stats


@dataclass(frozen=True)
class Estimate(Generic[Move]):
    """The minimax value at `depth` for the player to move, with the line that gives it.

    `exact` is True only when the value is the position's true one, so a 0 without it means "unknown", not "draw".
    """

    value: Value
    move: Move | None
    line: tuple[Move, ...]
    depth: int
    exact: bool
    stats: Stats
