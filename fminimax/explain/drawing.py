"""A trace as SVG. Looks are set by attributes, so that the picture needs no style sheet and one can override them."""

from collections.abc import Iterator, Sequence
from xml.etree.ElementTree import Element, tostring

from fminimax.core.markup import add, clipped
from fminimax.explain import outline
from fminimax.explain.narration import Step
from fminimax.explain.nodes import Node
from fminimax.explain.numerals import ALPHA, BETA, numerals

_INK, _SOFT, _GREY, _BEST, _CUT, _WINDOW = "#1b2433", "#566175", "#b4bbc7", "#0b7a4b", "#c62828", "#5b3fa8"
_FILLS = {"MAX": "#dbe9fd", "MIN": "#ffe8c7"}
_ROW, _TOP, _GUTTER, _GAP = 104, 44, 84, 8
_LETTER = 7.6  # the width allowed for a character of small text
_LONGEST_VALUE, _LONGEST_LABEL = 8, 14  # characters


class Drawing:
    """A tree after its search. Given no steps, it is the blank tree, for a page to fill in step by step."""

    def __init__(
        self, nodes: Sequence[Node], pruning: bool, steps: Sequence[Step] = (), best: Sequence[int] = ()
    ) -> None:
        self.nodes, self.pruning, self.finished, self.best = nodes, pruning, bool(steps), set(best)
        self.numbers, self.results = numerals(nodes), {step.node: step for step in steps}
        self.skipped = {child for step in steps for child in step.skipped}
        self.longest = max(map(len, self.numbers.values()))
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
        for depth, label in enumerate(self._players_by_level()):
            y = self._y(depth)
            reach = self.radius + 9
            add(picture, "rect", class_="band", y=y - reach, width="100%", height=2 * reach, fill="#f4f6f9")
            add(picture, "text", label, class_="layer", x=_GUTTER / 2, y=y + 5, font_size=14, font_weight="bold")
        tree = add(picture, "g", transform=f"translate({(width - self.width) / 2:.0f})")
        for index in range(1, len(self.nodes)):
            self._edge(tree, index)
        for index in range(len(self.nodes)):
            self._node(tree, index)
        for row, line in enumerate(caption):
            add(picture, "text", line, x=width / 2, y=bottom + 18 + 24 * row, font_size=14)
        return tostring(picture, encoding="unicode")

    def _players_by_level(self) -> Iterator[str]:
        """Who moves on each level. After an extra turn that can be either player."""
        players: dict[int, set[str]] = {}
        for node in self.nodes:
            players.setdefault(node.depth, set()).add(node.player)
        return ("/".join(sorted(found)) for found in players.values())

    def _placed(self) -> tuple[list[float], float]:
        """Each node's x, and the whole width. Subtrees sit side by side, and a parent midway over its children."""
        lefts, rights, offsets = ([0.0] * len(self.nodes) for _ in range(3))  # from a node; from its parent
        window = _LETTER * (min(self.longest, _LONGEST_LABEL) + 2) + 8 if self.pruning else 0
        for index, node in reversed(list(enumerate(self.nodes))):
            half = (
                max(self.radius, _LETTER * max(len(clipped(node.label, _LONGEST_LABEL)), len(node.name)) / 2 + 4)
                + _GAP / 2
            )
            lefts[index] = rights[index] = half
            if node.children:
                x = 0.0
                for child in node.children[1:]:
                    offsets[child] = x = x + rights[child - 1] + lefts[child]
                for child in node.children:
                    offsets[child] -= x / 2
                name = self.radius + 9.5 * len(node.name) + 7
                lefts[index] = max(half, name, x / 2 + lefts[node.children[0]] + _GAP / 2)
                rights[index] = max(half, self.radius + window, x / 2 + rights[node.children[-1]] + _GAP / 2)
        xs = [_GUTTER + lefts[0]]
        for index, node in enumerate(self.nodes):
            xs += [xs[index] + offsets[child] for child in node.children]
        return xs, xs[0] + rights[0] + 16

    def _y(self, depth: int) -> float:
        return _TOP + self.radius - 21 + depth * (_ROW + 2 * (self.radius - 21))

    def _look(self, index: int) -> str:
        """A node's class: best, pruned or neither."""
        return "best" if index in self.best else "pruned" if self.finished and index not in self.results else ""

    def _edge(self, tree: Element, index: int) -> None:
        node, look = self.nodes[index], self._look(index)
        assert node.parent is not None
        x1, y1 = self.xs[node.parent], self._y(self.nodes[node.parent].depth) + self.radius
        x2, y2 = self.xs[index], self._y(node.depth) - self.radius
        group = add(tree, "g", class_=f"edge {look}".strip(), data_node=index)
        colour, thickness = {"best": (_BEST, 5), "pruned": (_GREY, 1.5)}.get(look, (_SOFT, 1.8))
        line = add(group, "line", x1=x1, y1=y1, x2=x2, y2=y2, stroke=colour, stroke_width=thickness)
        if look == "pruned":
            line.set("stroke-dasharray", "5 5")
        if index in self.skipped or not self.finished:
            along = 0.42 if node.label else 0.55
            cross = f"M{x1 + (x2 - x1) * along - 7:.1f} {y1 + (y2 - y1) * along - 7:.1f}l14 14m0-14l-14 14"
            add(group, "path", class_="cross", d=cross, stroke=_CUT, stroke_width=3.5, stroke_linecap="round")
        if node.label:
            label = clipped(node.label, _LONGEST_LABEL)
            wide = _LETTER * len(label) + 6
            add(group, "rect", class_="tag", x=x2 - wide / 2, y=y2 - 21, width=wide, height=16, rx=4, fill="#fff")
            add(group, "text", label, x=x2, y=y2 - 8, font_size=13, fill=_SOFT)

    def _node(self, tree: Element, index: int) -> None:
        node, look, step, radius = self.nodes[index], self._look(index), self.results.get(index), self.radius
        kind = f"node {node.player.lower()} {'inner' if node.children else 'leaf'} {look}".strip()
        place = f"translate({self.xs[index]:.1f} {self._y(node.depth):.1f})"
        group = add(tree, "g", class_=kind, data_node=index, transform=place)
        colour, thickness = {"best": (_BEST, 4), "pruned": (_GREY, 1.5)}.get(look, (_INK, 1.8))
        fill = "#eceef2" if look == "pruned" else _FILLS[node.player] if node.children else "#fff"
        paint = {"class_": "shape", "fill": fill, "stroke": colour, "stroke_width": thickness}
        if node.player == "MAX":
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
        add(group, "text", node.name, class_="name", x=-radius - 6, y=5, font_size=14, text_anchor="end", fill=_SOFT)
        if self.pruning:
            for name, letter, y in ("alpha", ALPHA, -4), ("beta", BETA, 13):
                text = clipped(f"{letter}={self.numbers[getattr(step, name)]}", _LONGEST_LABEL) if step else ""
                style = {"font_size": 14, "text_anchor": "start", "fill": _WINDOW}
                add(group, "text", text, class_=name, x=radius + 6, y=y, **style)
