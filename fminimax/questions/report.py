"""Summaries in words, side by side. A figure from a sample has a tilde before it."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import Any, NamedTuple

from toolz import groupby, partition_all

from fminimax.core import naming, rules
from fminimax.core.phrases import counted
from fminimax.core.scores import Scoring
from fminimax.game import Game
from fminimax.questions.odds import Odds
from fminimax.questions.summary import Depth, Summary
from fminimax.results import Verdict
from fminimax.solution.wording import Wording, error_in_words

PLAYERS = {"random_play": "Random players", "fallible_play": "Players who err one time in ten"}
RESULTS = {"first": "First player wins", "draw": "Draw", "second": "Second player wins", "unfinished": "Unfinished"}

_ALONE = {"first": "Ends above 0", "draw": "Ends at 0", "second": "Ends below 0"}  # in a game for one player
_MOST_BANDS = 32


class Variant(NamedTuple):
    """A summary, with the game, first root and `stats.error` of its solution. A lone variant has an empty label."""

    label: str
    game: Game[Any, Any]
    state: Any
    summary: Summary[Any, Any]
    error: float


def facts(variant: Variant) -> dict[str, str]:
    """The figures that fit on a line each. One that has no meaning in this game is empty."""
    summary, rough = variant.summary, "~" * bool(variant.summary.sample)
    longest = summary.longest_win and summary.longest_win.plies
    return {
        "For the first player": Wording.of(variant.game).brief(summary.verdict),
        "Positions" + " up to symmetry" * bool(variant.game.canonical): f"{summary.positions:,}",
        "Longest win": counted(longest, "ply", "plies") if longest else "none" * Scoring.of(variant.game).has_plies,
        "Moves on average": f"{rough}{summary.branching:.1f}",
        "Moves at most": f"{rough}{summary.most_moves:,}",
        "Only one move keeps the value": f"{rough}{summary.only_move:.1%}",
    }


def standings(game: Game[Any, Any], *sure: str) -> tuple[str, ...]:
    """What to call the three counts of a `Depth`, given their names in a game without chance."""
    return ("Ahead", "Level", "Behind") if game.chance else sure


def share(odds: Odds, name: str) -> str:
    """One of the RESULTS."""
    return f"{'~' * bool(odds.games)}{getattr(odds, name):.1%}"


def results_in(variants: Sequence[Variant]) -> dict[str, str]:
    """RESULTS, without "unfinished" if that would be 0.0% throughout."""
    is_cut = any(getattr(each.summary, players).unfinished >= 0.0005 for each in variants for players in PLAYERS)
    names = RESULTS | _ALONE if all(Wording.of(each.game).has_one_player for each in variants) else RESULTS
    return {name: words for name, words in names.items() if is_cut or name != "unfinished"}


def openings_title(variant: Variant) -> str:
    return "Openings" + ", as chance decides" * rules.is_chance(variant.game, variant.state)


def openings(variant: Variant) -> list[tuple[str, Verdict, list[str]]]:
    """Each result in words, from the best to the worst, with a verdict that reads so and the names of its moves."""
    game, verdicts = variant.game, variant.summary.openings
    brief = Wording.of(game).brief
    results = groupby(lambda move: brief(verdicts[move]), verdicts)
    rows = [
        (words, verdicts[moves[0]], [naming.move_text(game, variant.state, move) for move in moves])
        for words, moves in results.items()
    ]
    return sorted(rows, key=lambda row: row[1].rank, reverse=True)


def bands(depths: Sequence[Depth]) -> Iterator[tuple[str, Depth]]:
    """Each depth with its label. In a long game, neighbours are added together."""
    for band in partition_all(-(-len(depths) // _MOST_BANDS), enumerate(depths)):
        first, last = band[0][0], band[-1][0]
        wins, draws, losses, exact = zip(*(depth for _, depth in band), strict=True)
        yield f"{first}-{last}" if last > first else str(first), Depth(sum(wins), sum(draws), sum(losses), all(exact))


def methods(variants: Sequence[Variant]) -> Iterator[str]:
    """Sentences that say which figures are exact, and where the others come from."""
    sampled = [(variant.label, list(_samples(variant.summary))) for variant in variants]
    if error := max(variant.error for variant in variants):
        yield f"{error_in_words(error)} A move keeps the value unless it is certain to give some away."
    if any(samples for _, samples in sampled):
        yield f"Figures with ~ come from seeded samples, and all others {'count every case' if error else 'are exact'}."
    else:
        yield "No figure comes from a sample." if error else "Every figure is exact."
    yield from (f"{label}{': ' * bool(label)}{sample}" for label, samples in sampled for sample in samples)


def text(variants: Sequence[Variant]) -> str:
    """The whole report, for a terminal."""
    rows, figures = [["", *(each.label for each in variants)]] * bool(variants[0].label), list(map(facts, variants))
    rows += [[name, *(each.get(name, "") for each in figures)] for name in fact_names(figures)]
    for players, title in PLAYERS.items():
        rows += [[], [title]]
        for name, words in results_in(variants).items():
            rows.append([f"  {words}", *(share(getattr(each.summary, players), name) for each in variants)])
    lines = _aligned(rows)
    for variant in variants:
        where = f" ({variant.label})" * bool(variant.label)
        if moves := openings(variant):
            width = max(len(words) for words, _, _ in moves)
            lines += ["", f"{openings_title(variant)}{where}"]
            lines += [f"  {words:<{width}}  {naming.shortened(names)}" for words, _, names in moves]
        rows = [["  Plies", *standings(variant.game, "Wins", "Draws", "Losses")]]
        for label, depth in bands(variant.summary.depths):
            rows.append([f"  {label}", *(f"{'~' * (not depth.exact)}{count:,}" for count in depth[:3])])
        lines += ["", f"Positions by depth, for the player to move{where}", *_aligned(rows)]
    return "\n".join([*lines, "", *methods(variants)])


def fact_names(figures: Sequence[dict[str, str]]) -> list[str]:
    """The names of the `facts` that any of these variants has. They differ if only some have symmetry."""
    names = dict.fromkeys(name for names in zip(*figures, strict=True) for name in names)
    return [name for name in names if any(each.get(name) for each in figures)]


def _samples(summary: Summary[Any, Any]) -> Iterator[str]:
    if summary.sample:
        yield f"The figures for moves are from {summary.sample:,} positions, drawn from the whole solution."
    if rough := [plies for plies, depth in enumerate(summary.depths) if not depth.exact]:
        games = summary.random_play.games
        yield f"From {rough[0]} plies on, a row counts only the positions that {games:,} random games met at that ply."
    for players, title in PLAYERS.items():
        if games := getattr(summary, players).games:
            yield f"{title} played {games:,} games, so each share may be off by about {1 / games**0.5:.0%}."


def _aligned(rows: list[list[str]]) -> list[str]:
    """The first column to the left, and the others to the right."""
    first, *others = (max(map(len, column)) for column in zip_longest(*rows, fillvalue=""))
    cells = ([*(name.ljust(first) for name in row[:1]), *map(str.rjust, row[1:], others)] for row in rows)
    return ["   ".join(row).rstrip() for row in cells]
