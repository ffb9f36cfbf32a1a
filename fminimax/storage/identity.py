"""Whether a file belongs to a game: by digests of its rules, and by the equation that defines every value."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from fminimax import rules
from fminimax.errors import RuleError, StorageError
from fminimax.fingerprints import RULES, digest_of
from fminimax.game import Game
from fminimax.scores import Score, backed_up

_MOST_EDGES = 2000  # to play when a file is opened
_PARTS = {"rules": RULES, "canonical": ("canonical",), "stage": ("stage",), "notation": ("notation.read",)}
_TRUST = (
    "Give the game that it was solved with, or solve again. If only the wording changed, renew the file in Python: "
    "fminimax.load(path, game, trust=True).save(path)"
)
_NEEDED = {"canonical": "solved up to symmetry", "stage": "solved stage by stage", "notation": "saved as text"}
_CHANGED = {
    "rules": "was solved with other rules: another game, other arguments, or code that has changed since",
    "canonical": "was solved with another `canonical`",
    "stage": "was solved with another `stage`, by which its positions are filed",
    "notation": "was solved with another notation or start, by which its positions are written",
}


def identity(game: Game[Any, Any], staged: bool, notation: bool = False) -> dict[str, list[str]]:
    """For each part of the game that a file depends on, the digests of its source and of its bytecode."""
    parts = ["rules", *["canonical"] * (game.canonical is not None), *["stage"] * staged, *["notation"] * notation]
    return {part: [digest_of(game, _PARTS[part], from_source) for from_source in (True, False)] for part in parts}


def matched(name: str, stored: Mapping[str, list[str]], game: Game[Any, Any], trust: bool) -> Game[Any, Any]:
    """The game to read a file with, which has no `canonical` if the file has none, or StorageError.

    Bytecode decides where one side had no source, as when a file is edited while its rules are in use.
    """
    for part, fields in _PARTS.items():
        if part not in stored:
            continue
        if part in _NEEDED and getattr(game, part) is None:
            raise StorageError(f"{name} was {_NEEDED[part]}, so it opens only with a game that has its `{part}`.")
        source, bytecode = stored[part]
        if not trust and digest_of(game, fields) != source and digest_of(game, fields, False) != bytecode:
            raise StorageError(f"{name} {_CHANGED[part]}. {_TRUST}")
    return game if "canonical" in stored or game.canonical is None else replace(game, canonical=None)


def checked(game: Game[Any, Any], scores: Mapping[Any, Score], states: Iterable[Any]) -> Iterator[tuple[Any, bool]]:
    """Each stored state, and whether its score follows from the rules and its successors'. Stops early if costly."""
    timed, played = game.reward is None, 0
    for state in states:
        try:
            score, outcome = scores[state], rules.outcome(game, state)
            edges = rules.edges(game, state, canonical=True) if outcome is None else []
            played += len(edges)
            worths = (backed_up(scores[edge.after], edge.again, edge.reward, timed) for edge in edges)
            best = max(worths, default=(outcome, 0))
            holds = best == score if timed else best[0] == score[0]
        except (KeyError, RuleError):
            holds = False
        yield state, holds
        if played > _MOST_EDGES:
            return
