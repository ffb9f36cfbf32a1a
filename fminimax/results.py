"""The frozen records that the library hands back."""

from dataclasses import KW_ONLY, dataclass
from typing import Generic, Literal, NamedTuple, TypeAlias

from fminimax.game import Value
from fminimax.notation import Move

Engine: TypeAlias = Literal["auto", "python", "compiled"]


class Verdict(NamedTuple):
    """The exact result of a position.

    value: what the position is worth to the player to move. With `chance`, that is an expected value.
    plies: the moves left when the side ahead hurries and the other delays, neither giving up value. It is None when
           the value is 0, or the game has `reward` or `chance`.
    """

    value: Value
    plies: int | None

    @property
    def rank(self) -> tuple[Value, int]:
        """A sort key: greater is better for the player to move. Of equal values, a quick win and a slow loss are best.

        Verdicts themselves compare as tuples, so without this key `max` picks the slowest win.

        >>> max(Verdict(1, 5), Verdict(1, 3), Verdict(0, None), key=lambda verdict: verdict.rank)
        Verdict(value=1, plies=3)
        """
        return score_of(*self)


def score_of(value: Value, plies: int | None) -> tuple[Value, int]:
    """The score of a verdict, as `core/scores.py` defines it."""
    return value, 0 if not (value and plies) else -plies if value > 0 else plies


@dataclass(frozen=True)
class Stats:
    """What a job cost. A `Prover` counts each call separately, and `deepen` counts from its first round.

    engine, reason:           "python" or "compiled" and, if "auto" stayed in Python, why.
    positions:                the positions in a solution, or the visits to positions in a search.
    seconds, compile_seconds: the time spent on the job itself, and the further time spent compiling.
    cutoffs:                  the times that a search skipped the remaining moves of a position.
    table_hits, deepest:      the visits that a search's table answered, and the plies of its longest line.
    error:                    in a solved game with `chance`, the most by which any value is off. 0 means exact.
    """

    engine: str
    positions: int
    seconds: float
    compile_seconds: float = 0.0
    _: KW_ONLY
    cutoffs: int = 0
    table_hits: int = 0
    deepest: int = 0
    reason: str | None = None
    error: float = 0.0


@dataclass(frozen=True)
class Progress:
    """A report from a running job, which is given to its `progress` function.

    activity:           what it is doing, such as "compiling", "solving", "proving" or "deepening". A compiled
                        solve with cycles, and any solve on disk, is first "listing" and then "valuing". On
                        disk it may end with "saving".
    positions, seconds: the work and the time so far.
    stage, disk_bytes:  the current stage and the bytes of the working files, when it solves on disk.
    bounds:             in a proof, the least and the greatest value that the position may still have.
    settled, moves:     in a proof, how many of the position's moves the search under way has settled, and how many
                        it has. A proof takes a few searches, and each counts from 0.
    round, decided:     where positions repeat, the round of listing or valuing that is under way, from 1, and the share
                        of the positions that valuing has decided.
    """

    activity: str
    positions: int
    seconds: float
    _: KW_ONLY
    stage: int | None = None
    disk_bytes: int | None = None
    bounds: tuple[Value, Value] | None = None
    settled: int | None = None
    moves: int | None = None
    round: int | None = None
    decided: float | None = None


@dataclass(frozen=True)
class Proof(Generic[Move]):
    """What `prove` returns.

    verdict, stats: the position's `Verdict`, and the `Stats` of the proof.
    move:           the first best move in the order of `moves`, or None if the game is over or chance moves.
    """

    verdict: Verdict
    move: Move | None
    stats: Stats


@dataclass(frozen=True)
class Estimate(Generic[Move]):
    """What `search` returns, and `deepen` yields.

    value, depth: the minimax value for the player to move, and the plies that the search looked ahead.
    move, line:   the best move, and the moves that lead to the value. The line stops where chance moves. If it is
                  empty, `move` is None.
    exact:        True only when the value is the position's true one. A 0 without it means "unknown", not "draw".
    stats:        the `Stats` of the search.
    """

    value: Value
    move: Move | None
    line: tuple[Move, ...]
    depth: int
    exact: bool
    stats: Stats
