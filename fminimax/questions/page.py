"""A report as one HTML page. It has no script and loads nothing. Its charts fit any screen."""

from collections.abc import Mapping, Sequence
from importlib.resources import files
from xml.etree.ElementTree import Element, tostring

from fminimax.core import naming
from fminimax.core.markup import add
from fminimax.questions import report
from fminimax.questions.report import Variant
from fminimax.solution.wording import Wording

_MOST_NAMES = 60


def html(title: str, variants: Sequence[Variant]) -> str:
    """The page."""
    page = Element("html", lang="en")
    head, main = add(page, "head"), add(add(page, "body"), "main")
    add(head, "meta", charset="utf-8")
    add(head, "meta", name="viewport", content="width=device-width, initial-scale=1")
    add(head, "title", f"{title}: a report")
    add(head, "style", files(__package__).joinpath("page.css").read_text(encoding="utf-8"))
    add(main, "h1", title)
    add(main, "p", _lead(variants), class_="lead")
    _figures(add(main, "section"), variants)
    pair = add(main, "div", class_="cards")
    for players, heading in report.PLAYERS.items():
        _odds(add(pair, "section"), heading, players, variants)
    cards = add(main, "div", class_="cards variants" if variants[0].label else "cards")
    for variant in variants:
        card = add(cards, "section")
        if variant.label:
            add(card, "h2", _name(variant), class_="variant")
        _openings(add(card, "div"), variant)
        _depths(add(card, "div") if variant.label else add(cards, "section"), variant)
    footer = add(main, "footer")
    for sentence in report.methods(variants):
        add(footer, "p", sentence)
    return "<!DOCTYPE html>\n" + tostring(page, encoding="unicode", method="html")


def _lead(variants: Sequence[Variant]) -> str:
    if variants[0].label:
        return "Variants of the game, side by side."
    game, verdict = variants[0].game, variants[0].summary.verdict
    if game.chance:
        return "".join(Wording.of(game).sentence(variants[0].state, verdict)) + "."
    value = verdict.value
    result = "the first player wins" if value > 0 else "the second player wins" if value < 0 else "the game is a draw"
    return f"With best play, {result}."


def _figures(section: Element, variants: Sequence[Variant]) -> None:
    figures = list(map(report.facts, variants))
    if not variants[0].label:
        tiles = add(section, "dl")
        for name in report.fact_names(figures):
            add(tile := add(tiles, "div"), "dt", name)
            add(tile, "dd", figures[0][name])
        return
    table = add(
        add(section, "div", class_="scroll", tabindex=0), "table", class_="figures", style=f"--variants:{len(variants)}"
    )
    add(row := add(table, "tr"), "td")
    for variant in variants:
        add(row, "th", _name(variant), scope="col")
    for name in report.fact_names(figures):
        add(row := add(table, "tr"), "th", name, scope="row")
        for each in figures:
            add(row, "td", each.get(name))


def _odds(section: Element, heading: str, players: str, variants: Sequence[Variant]) -> None:
    results = report.results_in(variants)
    add(section, "h2", heading)
    for variant in variants:
        odds, figure = getattr(variant.summary, players), add(section, "figure")
        if variant.label:
            add(figure, "figcaption", _name(variant))
        _legend(figure, {name: report.share(odds, name) for name in results})
        _bar(
            figure,
            [(name, getattr(odds, name), f"{words} {report.share(odds, name)}") for name, words in results.items()],
        )
    _legend(section, results)


def _openings(section: Element, variant: Variant) -> None:
    add(section, "h3" if variant.label else "h2", report.openings_title(variant))
    add(section, "pre", naming.board_text(variant.game, variant.state))
    table = add(section, "table", class_="openings")
    for words, verdict, names in report.openings(variant):
        look = "win" if verdict.value > 0 else "loss" if verdict.value < 0 else "draw"
        add(row := add(table, "tr"), "th", words, scope="row")
        moves = add(add(row, "td"), "div", class_="moves")
        for name in names[:_MOST_NAMES]:
            add(moves, "code", name, class_=look)
        if len(names) > _MOST_NAMES:
            add(moves, "span", f"and {len(names) - _MOST_NAMES:,} more")


def _depths(section: Element, variant: Variant) -> None:
    add(section, "h3" if variant.label else "h2", "Positions by depth")
    table = add(section, "table", class_="depths")
    legend = dict(zip(("win", "draw", "loss"), report.standings(variant.game, "Won", "Drawn", "Lost"), strict=True))
    row = add(table, "tr")
    for name in "Plies", "For the mover", "Positions":
        add(row, "th", name, scope="col")
    for label, depth in report.bands(variant.summary.depths):
        total, rough = sum(depth[:3]), "~" * (not depth.exact)
        add(row := add(table, "tr", class_="exact" if depth.exact else "sampled"), "th", label, scope="row")
        parts = zip(legend.items(), depth[:3], strict=True)
        _bar(add(row, "td"), [(look, count / total, f"{words} {rough}{count:,}") for (look, words), count in parts])
        add(row, "td", f"{rough}{total:,}")
    _legend(section, legend)


def _bar(parent: Element, parts: Sequence[tuple[str, float, str]]) -> None:
    """Each part has a class, a share and a caption."""
    bar = add(parent, "div", class_="bar", role="img", aria_label=", ".join(caption for *_, caption in parts))
    for look, share, caption in parts:
        if share:
            add(bar, "span", class_=look, style=f"width:{share:.2%}", title=caption)


def _name(variant: Variant) -> str:
    return variant.label.replace(",", ", ")


def _legend(parent: Element, entries: Mapping[str, str]) -> None:
    legend = add(parent, "ul", class_="legend")
    for look, words in entries.items():
        add(item := add(legend, "li"), "i", class_=look)
        add(item, "span", words)
