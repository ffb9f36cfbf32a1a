"""Whether a solution belongs to a game: by digests of its rules, and by the equation that defines every value.

    the same code and data     a few positions are checked, for what no digest can see
    the same code, other data  every position is checked, since that may be a memo or another table of prizes
    other code                 refused

The digests of format 1 prove less, so such a file is checked at more positions, and at all if they do not match.
"""

import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from enum import IntEnum
from itertools import chain
from random import Random
from typing import Any

from fminimax.core import rules
from fminimax.core.equation import FEW, MANY, violations
from fminimax.errors import InputError, RuleError, StorageError
from fminimax.game import Game
from fminimax.introspection.fingerprints import RULES, Fingerprint, fingerprint, has_only_sizes, quick_digest, version1
from fminimax.packing.table import Table

_LONGEST_PLAYOUT = 200  # plies
_SLOW = 200_000  # positions: a warning comes before so many are checked
_PARTS = {"rules": RULES, "canonical": ("canonical",), "stage": ("stage",), "notation": ("notation.read",)}
_NEEDED = {"canonical": "solved up to symmetry", "stage": "solved stage by stage", "notation": "saved as text"}
_CHANGED = {
    "rules": "was solved with other rules: another game, other arguments, or code that has changed since",
    "canonical": "was solved with another `canonical`",
    "stage": "was solved with another `stage`, by which its positions are filed",
    "notation": "was solved with another notation or start, by which its positions are written",
}
_RENEW = "fminimax.load(path, game, trust=True).save(path)"
_SOLVE_AGAIN = "Give the game that it was solved with, or solve again."


class Doubt(IntEnum):
    """How much the digests leave open, and so how many positions must be checked."""

    LITTLE = 0  # the few that the file names
    SOME = 1  # MANY, and some endings
    MUCH = 2  # all


def identity(game: Game[Any, Any], staged: bool, notation: bool = False) -> dict[str, Fingerprint]:
    """The fingerprint of each part of the game that a file depends on."""
    parts = ["rules", *["canonical"] * (game.canonical is not None), *["stage"] * staged, *["notation"] * notation]
    return {part: fingerprint(game, _PARTS[part]) for part in parts}


def may_continue(stored: Mapping[str, Any], game: Game[Any, Any]) -> bool:
    """Whether this game may take over an unfinished solve. Its verdicts cannot be checked yet, so its data must match.

    A solve with the digests of format 1 is started again, so none of its verdicts is used.
    """
    ours = identity(game, staged=game.stage is not None)
    if ours.keys() != stored.keys():
        return False
    is_version1 = isinstance(stored["rules"][0], str)
    return is_version1 or all(_doubt(stored[part], ours[part]) is Doubt.LITTLE for part in stored)


def matched(
    name: str, version: int, stored: Mapping[str, Any], game: Game[Any, Any], trust: bool
) -> tuple[Game[Any, Any], Doubt]:
    """The game to read a file with, which has no `canonical` if the file has none, or StorageError."""
    if "canonical" not in stored and game.canonical is not None:
        game = replace(game, canonical=None)
    most = Doubt.LITTLE
    for part in filter(stored.__contains__, _PARTS):
        if part in _NEEDED and getattr(game, part) is None:
            raise StorageError(f"{name} was {_NEEDED[part]}, so it opens only with a game that has its `{part}`.")
        if trust:
            continue
        if version == 1:  # another size or switch shows all over the table, or else at its endings
            fields = version1.RULES if part == "rules" else _PARTS[part]
            is_likely = not game.chance and (has_only_sizes(game) or version1.matches(stored[part], game, fields))
            most = max(most, Doubt.SOME if is_likely else Doubt.MUCH)
        elif (doubt := _doubt(stored[part], fingerprint(game, _PARTS[part]))) is not None:
            most = max(most, doubt)
        else:
            raise StorageError(
                f"{name} {_CHANGED[part]}. {_SOLVE_AGAIN} If only the wording changed, add --trust to --from, or "
                f"renew the file in Python: {_RENEW}"
            )
    return game, most


def check_stored(
    name: str, game: Game[Any, Any], scores: Table, probes: Sequence[Any], doubt: Doubt, assumed: bool
) -> None:
    """Raise StorageError unless the verdicts follow from the rules, at the probes and wherever `doubt` asks."""
    doubted = _doubted(name, game, scores, doubt)
    if assumed and doubt is Doubt.SOME:  # verdicts from `known=` need not follow from those after them
        doubted = (state for state in doubted if state in scores and rules.outcome(game, state) is not None)
    for state in violations(game, scores, chain(probes, doubted)):
        raise StorageError(
            f"{name} was solved with other rules: its verdict of {state!r:.200} does not follow from these. "
            + _SOLVE_AGAIN
            + " If that verdict came from `known=`, add --trust, or pass trust=True." * assumed
        )


def check_known(
    solved: Game[Any, Any], scores: Table, assumed: bool, solved_digest: str | None, game: Game[Any, Any]
) -> None:
    """Raise InputError unless the scores of the game `solved` would also open as a file of `game`."""
    problem, hint = "`known` is a solution of other rules", "If its verdicts do hold in this game, pass dict(known)."
    doubt = Doubt.LITTLE if solved is game else _doubt(fingerprint(solved), fingerprint(game))
    if doubt is None:
        raise InputError(f"{problem}, or under another `canonical`. {hint}")
    probes = [] if assumed else spot_checks(solved, scores, solved_digest)
    for state in violations(game, scores, chain(probes, _doubted("`known`", game, scores, doubt))):
        raise InputError(f"{problem}: its verdict of {state!r:.200} does not follow from these. {hint}")


def spot_checks(game: Game[Any, Any], scores: Table, solved_digest: str | None) -> Iterable[Any]:
    """The positions to check in a solution in memory: a sample, or all if the rules may have changed under it."""
    sample = scores.drawn(FEW if (is_fixed := has_only_sizes(game)) else MANY)
    is_unchanged = is_fixed or (solved_digest and solved_digest == quick_digest(game, len(scores)))
    return chain(sample, endings(game, sample[:1]), () if is_unchanged or len(scores) <= MANY else scores)


def endings(game: Game[Any, Any], states: Iterable[Any]) -> Iterator[Any]:
    """Where random play from each state stops. A sample may miss every ending: Nim has only one."""
    random = Random(0)
    for state in states:
        with suppress(RuleError):
            for _ in range(_LONGEST_PLAYOUT):
                if not (moves := rules.legal_moves(game, state)):
                    break
                state = rules.edge(game, state, random.choice(moves), canonical=True).after
        yield state


def _doubt(stored: Sequence[Sequence[str]], ours: Fingerprint) -> Doubt | None:
    """None if the code differs both in its source and in its bytecode."""
    pairs = list(zip(stored, ours, strict=True))
    if any(whole == own.whole for (whole, _), own in pairs):
        return Doubt.LITTLE
    return Doubt.MUCH if any(code == own.code for (_, code), own in pairs) else None


def _doubted(name: str, game: Game[Any, Any], scores: Table, doubt: Doubt) -> Iterator[Any]:
    """The positions to check. A sample comes first, since it shows most changes at once."""
    if doubt >= Doubt.SOME:
        yield from (sample := scores.drawn(MANY))
        yield from endings(game, sample[:FEW])
    if doubt is Doubt.MUCH and len(scores) > MANY:
        if len(scores) > _SLOW:
            warnings.warn(
                f"The digests cannot show that {name} is of these rules, so all its {len(scores):,} positions are "
                f"being checked. If you know that it is, add --trust, or renew the file in Python: {_RENEW}",
                stacklevel=2,
            )
        yield from scores
