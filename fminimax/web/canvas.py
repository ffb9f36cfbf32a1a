"""What a board is made of: SVG shapes, which the page styles by class, and the spots that take clicks."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Any

CELL = 60


@dataclass
class Canvas:
    """Lengths are in cells. The page makes a move when its `clicks`, a list of spots, have been made in order."""

    width: float
    height: float
    hint: str = ""
    tally: str = ""  # a score that the rules do not keep as points
    shapes: list[dict[str, Any]] = field(default_factory=list)
    spots: dict[str, dict[str, float]] = field(default_factory=dict)
    clicks: dict[str, list[str]] = field(default_factory=dict)

    def rect(self, look: str, x: float, y: float, width: float, height: float, corner: float = 0) -> None:
        """A rectangle, by its top left."""
        self._add("rect", look, None, x=x, y=y, width=width, height=height, rx=corner)

    def disc(self, look: str, x: float, y: float, radius: float = 0.4) -> None:
        """A circle, by its centre."""
        self._add("circle", look, None, cx=x, cy=y, r=radius)

    def line(self, look: str, start: tuple[float, float], end: tuple[float, float]) -> None:
        """A straight line."""
        self._add("line", look, None, x1=start[0], y1=start[1], x2=end[0], y2=end[1])

    def mark_runs(self, rows: Sequence[Sequence[str]], length: int, drop: float = 0) -> None:
        """Strike through each straight run of `length` equal marks. The `cells` are drawn `drop` lower."""
        marks = {(x, y): mark for x, y, mark in cells(rows) if mark != "."}
        for ((x, y), mark), (across, down) in product(marks.items(), ((1, 0), (0, 1), (1, 1), (-1, 1))):
            run = [(x + step * across, y + step * down) for step in range(length)]
            if all(marks.get(cell) == mark for cell in run):
                self.line("winning", (x, y + drop), (run[-1][0], run[-1][1] + drop))

    def text(self, look: str, x: float, y: float, text: object) -> None:
        """Text, by its centre."""
        self._add("text", look, str(text), x=x, y=y)

    def spot(self, name: str, x: float, y: float, width: float = 1, height: float = 1, lift: float = 0) -> None:
        """A place to click, by its centre. Its verdict is shown `lift` above that."""
        place = {"x": x - width / 2, "y": y - height / 2, "width": width, "height": height, "lift": lift}
        self.spots[name] = _scaled(place)

    def as_json(self) -> dict[str, Any]:
        """The board for the page."""
        size = _scaled({"width": self.width, "height": self.height})
        hint = "Click a piece, and then where it goes." if any(path[1:] for path in self.clicks.values()) else self.hint
        parts = {"shapes": self.shapes, "spots": self.spots, "clicks": self.clicks}
        return {**size, "hint": hint, "tally": self.tally, **parts}

    def _add(self, tag: str, look: str, text: str | None, **lengths: float) -> None:
        self.shapes.append({"tag": tag, "text": text, "attributes": {"class": look, **_scaled(lengths)}})


def grid(columns: Sequence[object], rows: Sequence[object]) -> Canvas:
    """A board of named columns and rows. The cell in column c and row r, from 0, has its centre at (c + 1, r + 1)."""
    canvas = Canvas(len(columns) + 1, len(rows) + 1)
    for x, column in enumerate(columns, 1):
        canvas.text("label", x, 0.25, column)
        for y, row in enumerate(rows, 1):
            canvas.spot(f"{column}{row}", x, y)
    for y, row in enumerate(rows, 1):
        canvas.text("label", 0.25, y, row)
    return canvas


def cells(rows: Sequence[Sequence[str]]) -> Iterator[tuple[int, int, str]]:
    """Each cell's centre on a `grid`, and its mark."""
    return ((x, y, mark) for y, row in enumerate(rows, 1) for x, mark in enumerate(row, 1))


def _scaled(lengths: dict[str, float]) -> dict[str, float]:
    return {name: round(length * CELL, 1) for name, length in lengths.items()}
