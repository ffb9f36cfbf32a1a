"""A trace as SVG. Looks are set by attributes, so that the picture needs no style sheet and one can override them."""

from collections.abc import Iterator, Sequence
from xml.etree.ElementTree import Element, tostring

from fminimax.core.markup import add, clipped
from fminimax.explain import outline
from fminimax.explain.narration import Step
from fminimax.explain.nodes import Node, true_values
from fminimax.explain.numerals import ALPHA, BETA, Numerals

_INK, _SOFT, _GREY, _BEST, _CUT, _WINDOW = "#1b2433", "#566175", "#b4bbc7", "#0b7a4b", "#c62828", "#5b3fa8"
_FILLS = {"MAX": "#dbe9fd", "MIN": "#ffe8c7", "CHANCE": "#eadffb"}
_ROW, _TOP, _GUTTER, _GAP = 104, 44, 84, 8
_LETTER = 7.6  # the width allowed for a character of small text
_LONGEST_VALUE, _LONGEST_LABEL = 8, 14  # characters
_MOST_TERMS = 6  # of a weighted sum


class Drawing:
    """A tree after its search. Given no steps, it is the blank tree, for a page to fill in step by step."""

    def __init__(
        self, nodes: Sequence[Node], pruning: bool, steps: Sequence[Step] = (), best: Sequence[int] = ()
    ) -> None:
        self.nodes, self.pruning, self.finished, self.best = nodes, pruning, bool(steps), set(best)
        self.numbers, self.results = Numerals(nodes), {step.node: step for step in steps}
        self.skipped = {child for step in steps for child in step.skipped}
        self.labels = [clipped(label, _LONGEST_LABEL) for label in outline.branch_labels(nodes, self.numbers)]
        self.sums = {index: self._sum_lines(index) for index, node in enumerate(nodes) if node.chance}
        self.longest = max(2, *(len(self.numbers[value]) for value in true_values(nodes)))
        self.radius = max(21.0, 4.0 * min(self.longest + 1, _LONGEST_VALUE) + 10)
        self.xs, self.width = self._placed()

    def svg(self, caption: Sequence[str] = ()) -> str:
        """The picture, above the lines of its caption."""
        width = max([self.width, *(24 + 7.2 * len(line) for line in caption)])
        bottom = self._y(self.nodes[-1].depth) + self.radius + 30
        height = bottom + (24 * len(caption) + 14 if caption else 0)
        picture = Element("svg", xmlns="http://www.w3.org/2000/svg", viewBox=f"0 0 {width:.0f} {height:.0f}")
        picture.attrib |= {"width": f"{width:.0f}", "height": f"{height:.0f}", "text-anchor": "middle", "fill": _INK}
        picture.set("font-family", "Helvetica, Arial, sans-serif")
        if caption:
            add(picture, "title", " ".join(caption))
        add(picture, "rect", width="100%", height="100%", fill="#fff")
        for depth, labels in enumerate(self._players_by_level()):
            y = self._y(depth)
            reach = self.radius + 9
            add(picture, "rect", class_="band", y=y - reach, width="100%", height=2 * reach, fill="#f4f6f9")
            for label, middle in zip(labels, _rows(len(labels), y), strict=True):
                add(picture, "text", label, class_="layer", x=_GUTTER / 2, y=middle, font_size=14, font_weight="bold")
        tree = add(picture, "g", transform=f"translate({(width - self.width) / 2:.0f})")
        for index in range(1, len(self.nodes)):
            self._edge(tree, index)
        for index in range(len(self.nodes)):
            self._node(tree, index)
        for row, line in enumerate(caption):
            add(picture, "text", line, x=width / 2, y=bottom + 18 + 24 * row, font_size=14)
        return tostring(picture, encoding="unicode")

    def _players_by_level(self) -> Iterator[list[str]]:
        """Who moves on each level, as lines of text. After an extra turn or a move of chance, that can be several."""
        players: dict[int, set[str]] = {}
        for node in self.nodes:
            players.setdefault(node.depth, set()).add(_mover(node))
        for found in players.values():
            yield list(filter(None, ["/".join(sorted(found - {"CHANCE"})), "CHANCE" * ("CHANCE" in found)]))

    def _sum_lines(self, index: int) -> list[str]:
        """A chance node's weighted sum, on at most three lines."""
        first, *others = self.numbers.weighted_sum(index, _MOST_TERMS).split(" + ")
        terms = [first, *(f"+ {term}" for term in others)]
        step = 1 if len(terms) <= 3 else 2
        return [" ".join(terms[start : start + step]) for start in range(0, len(terms), step)]

    def _placed(self) -> tuple[list[float], float]:
        """Each node's x, and the whole width. Subtrees sit side by side, and a parent midway over its children."""
        lefts, rights, offsets = ([0.0] * len(self.nodes) for _ in range(3))  # from a node; from its parent
        window = _LETTER * (min(self.longest, _LONGEST_LABEL) + 2) + 12 if self.pruning else 0
        for index, node in reversed(list(enumerate(self.nodes))):
            half = max(self._reach(node), _LETTER * max(len(self.labels[index]), len(node.name)) / 2 + 4) + _GAP / 2
            lefts[index] = rights[index] = half
            if node.children:
                x = 0.0
                for child in node.children[1:]:
                    offsets[child] = x = x + rights[child - 1] + lefts[child]
                for child in node.children:
                    offsets[child] -= x / 2
                name = self._reach(node) + 9.5 * len(node.name) + 7
                lefts[index] = max(half, name, x / 2 + lefts[node.children[0]] + _GAP / 2)
                notes = _LETTER * max(map(len, self.sums[index])) + 14 if node.chance else window
                rights[index] = max(half, self.radius + notes, x / 2 + rights[node.children[-1]] + _GAP / 2)
        xs = [_GUTTER + lefts[0]]
        for index, node in enumerate(self.nodes):
            xs += [xs[index] + offsets[child] for child in node.children]
        return xs, xs[0] + rights[0] + 16

    def _y(self, depth: int) -> float:
        return _TOP + self.radius - 21 + depth * (_ROW + 2 * (self.radius - 21))

    def _reach(self, node: Node) -> float:
        """From the centre of a node's shape to its top or side. A diamond must be larger, to hold the same text."""
        return self.radius + 7 * node.chance

    def _look(self, index: int) -> str:
        """A node's class: best, pruned or neither."""
        return "best" if index in self.best else "pruned" if self.finished and index not in self.results else ""

    def _edge(self, tree: Element, index: int) -> None:
        node, look, label = self.nodes[index], self._look(index), self.labels[index]
        assert node.parent is not None
        x1, y1 = self.xs[node.parent], self._y(node.depth - 1) + self._reach(self.nodes[node.parent])
        x2, y2 = self.xs[index], self._y(node.depth) - self._reach(node)
        group = add(tree, "g", class_=f"edge {look}".strip(), data_node=index)
        colour, thickness = {"best": (_BEST, 5), "pruned": (_GREY, 1.5)}.get(look, (_SOFT, 1.8))
        line = add(group, "line", x1=x1, y1=y1, x2=x2, y2=y2, stroke=colour, stroke_width=thickness)
        if look == "pruned":
            line.set("stroke-dasharray", "5 5")
        if index in self.skipped or not self.finished:
            along = 0.42 if label else 0.55
            cross = f"M{x1 + (x2 - x1) * along - 7:.1f} {y1 + (y2 - y1) * along - 7:.1f}l14 14m0-14l-14 14"
            add(group, "path", class_="cross", d=cross, stroke=_CUT, stroke_width=3.5, stroke_linecap="round")
        if label:
            wide = _LETTER * len(label) + 6
            add(group, "rect", class_="tag", x=x2 - wide / 2, y=y2 - 21, width=wide, height=16, rx=4, fill="#fff")
            add(group, "text", label, x=x2, y=y2 - 8, font_size=13, fill=_SOFT)

    def _node(self, tree: Element, index: int) -> None:
        node, look, step, radius = self.nodes[index], self._look(index), self.results.get(index), self.radius
        kind = f"node {_mover(node).lower()} {'inner' if node.children else 'leaf'} {look}".strip()
        place = f"translate({self.xs[index]:.1f} {self._y(node.depth):.1f})"
        group = add(tree, "g", class_=kind, data_node=index, transform=place)
        colour, thickness = {"best": (_BEST, 4), "pruned": (_GREY, 1.5)}.get(look, (_INK, 1.8))
        fill = "#eceef2" if look == "pruned" else _FILLS[_mover(node)] if node.children else "#fff"
        paint = {"class_": "shape", "fill": fill, "stroke": colour, "stroke_width": thickness}
        if node.chance:
            tip = self._reach(node)
            add(group, "polygon", None, points=f"0,{-tip} {tip},0 0,{tip} {-tip},0", **paint)
        elif node.player == "MAX":
            side = radius - 1
            add(group, "rect", None, x=-side, y=-side, width=2 * side, height=2 * side, **paint)
        else:
            add(group, "circle", None, r=radius, **paint)
        value = self.numbers[node.leaf] if node.leaf is not None else ""
        value = outline.value_text(step, self.numbers) if step else value
        size = min(19.0, 2.9 * radius / (len(value) or self.longest + 1))
        ink = "#7d8696" if look == "pruned" else _INK
        add(group, "text", value, class_="value", y=0.35 * size, font_size=size, font_weight="bold", fill=ink)
        if not node.children:
            add(group, "text", node.name, class_="name", y=radius + 22, font_size=12, fill=_SOFT)
            return
        add(
            group,
            "text",
            node.name,
            class_="name",
            x=-self._reach(node) - 6,
            y=5,
            font_size=14,
            text_anchor="end",
            fill=_SOFT,
        )
        style = {"font_size": 14, "text_anchor": "start", "fill": _WINDOW}
        if node.chance and look != "pruned":
            for line, y in zip(self.sums[index], _rows(len(self.sums[index]), 0), strict=True):
                add(group, "text", line, class_="sum", x=radius + 12, y=y, **style)
        elif self.pruning and not node.chance:
            for name, letter, y in ("alpha", ALPHA, -4), ("beta", BETA, 13):
                text = clipped(f"{letter}={self.numbers[getattr(step, name)]}", _LONGEST_LABEL) if step else ""
                add(group, "text", text, class_=name, x=radius + 6, y=y, **style)


def _mover(node: Node) -> str:
    return "CHANCE" if node.chance else node.player


def _rows(count: int, middle: float) -> list[float]:
    """The baselines of lines of small text that are centred on a height."""
    return [middle + 5 + 17 * (row - (count - 1) / 2) for row in range(count)]
