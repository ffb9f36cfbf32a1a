"""A solution as HTML, for a notebook."""

from collections.abc import Collection, Mapping
from html import escape
from typing import Any

from fminimax.core import naming
from fminimax.core.phrases import counted
from fminimax.game import Game
from fminimax.results import Verdict
from fminimax.solution.wording import Wording, error_in_words, move_notes

_MOST_ROWS = 40
_CELL = '<td style="text-align:left">'


def solution_html(
    game: Game[Any, Any],
    state: Any,
    verdict: Verdict,
    options: Mapping[Any, Verdict],
    positions: int,
    best: Collection[Any] = (),
    error: float = 0,
) -> str:
    """The board of `state`, its verdict, and its moves from best to worst. The game's own text stays text.

    >>> from fminimax.games import nim
    >>> "a win in 1 ply" in solution_html(nim(heaps=1), (1,), Verdict(1, 1), {(0, 1): Verdict(1, 1)}, 2)
    True
    """
    wording, notes = Wording.of(game), move_notes(game, state, best)
    opening, words = map(escape, wording.sentence(state, verdict))
    ranked = sorted(options.items(), key=lambda option: option[1].rank, reverse=True)
    rows = [
        f"<tr>{_CELL}<code>{escape(naming.move_text(game, state, move))}</code></td>"
        f"{_CELL}{_mark(worth)} {escape(wording.brief(worth))}</td>{_CELL}{notes.get(move, '')}</td></tr>"
        for move, worth in ranked[:_MOST_ROWS]
    ]
    if len(ranked) > _MOST_ROWS:
        rows.append(f'<tr><td colspan="3">and {counted(len(ranked) - _MOST_ROWS, "more move")}</td></tr>')
    return (
        f"<div><p>{opening}<strong>{words}</strong>. "
        f"{counted(positions, 'position')} solved{', up to symmetry' if game.canonical else ''}."
        f"{' ' + error_in_words(error) if game.chance else ''}</p>"
        '<div style="display:flex;flex-wrap:wrap;gap:2em;align-items:flex-start">'
        f'<pre style="font-size:1.2em">{escape(naming.board_text(game, state))}</pre>'
        + (f"<table>{''.join(rows)}</table>" if rows else "")
        + "</div></div>"
    )


def _mark(verdict: Verdict) -> str:
    mark, colour = ("▲", "#1a9660") if verdict.value > 0 else ("▼", "#dc4a3d") if verdict.value < 0 else ("=", "gray")
    return f'<span style="color:{colour}">{mark}</span>'
