"""What `check` hands back."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from textwrap import indent
from typing import Any

from fminimax.core.naming import shortened
from fminimax.core.phrases import counted


@dataclass(frozen=True, kw_only=True)
class Problem:
    """One mistake that `check` found.

    kind, message:        a fixed word for programs, such as "mutation" or "bounds", and a sentence for people.
    moves, state:         the shortest list of moves found that shows it, and the state that they reach.
    move_names, position: the same moves and state, in the game's notation.
    """

    kind: str
    message: str
    moves: tuple[Any, ...]
    state: Any
    move_names: tuple[str, ...]
    position: str

    def __str__(self) -> str:
        reached = shortened(list(self.move_names)) or "no move: it is the start"
        return f"{self.kind}: {self.message}\n  position: {self.position}\n  reached by: {reached}"


@dataclass(frozen=True, kw_only=True)
class Report:
    """What `check` returns. Print it to read it.

    problems:          at most one `Problem` of each kind.
    notes:             what deserves a look or could not be tested. They do not count against `ok`.
    example:           one finished game in words, or None if none was seen to end.
    playouts:          the random games played.
    positions, solved: the different positions met, and those of them whose exact verdict was worked out.
    reason:            why the compiled engine does not take these rules, or None if it does.
    time_shares:       each function's share of the time in Python, from 0 to 1. It is empty if there are problems.
    """

    problems: tuple[Problem, ...]
    notes: tuple[str, ...]
    example: str | None
    playouts: int
    positions: int
    solved: int
    reason: str | None
    time_shares: Mapping[str, float] = field(default_factory=dict, compare=False)

    def __setstate__(self, fields: dict[str, Any]) -> None:
        vars(self).update({"time_shares": {}} | fields)  # pickles of 0.1.0 have none

    @property
    def ok(self) -> bool:
        """Whether no problem was found."""
        return not self.problems

    @property
    def compiles(self) -> bool:
        """Whether the compiled engine takes these rules. If not, `reason` says why; it does not count against `ok`."""
        return self.reason is None

    def __str__(self) -> str:
        found = f"{counted(len(self.problems), 'problem') if self.problems else 'No problems'} found."
        work = f"Random games: {self.playouts:,}. Positions: {self.positions:,} met, {self.solved:,} solved exactly."
        engine = "The rules compile."
        if self.reason is not None:
            engine = f"The rules do not compile, so they run in Python, which is slower.\n{indent(self.reason, '  ')}"
        notes = [f"Note: {note}" for note in self.notes]
        shares = ", ".join(f"`{name}` {share:.0%}" for name, share in self.time_shares.items())
        parts = [
            self.example,
            engine,
            shares and f"Time in Python: {shares}.",
            *notes,
            *map(str, self.problems),
            f"{work}\n{found}",
        ]
        return "\n\n".join(filter(None, parts))
