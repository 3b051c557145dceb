"""A drawing as a list of shapes. painter_matplotlib.py paints it, and so does shapes.js.

So a widget and the picture that stands in for it are the same drawing. Units are CSS pixels, with
y downwards.
"""

import math
import textwrap
from typing import Any

import numpy as np

from lifeteach.board import Board, Cell

Point = tuple[float, float]
# Every drawing is on its own light card, so that it reads the same in either JupyterLab theme.
PAPER, INK, FAINT, RULED = "#fdfdfb", "#1f2933", "#59636e", "#c5cad0"
MARGIN = 14
SHARPNESS = 2  # pixels of a PNG to one CSS pixel
LETTER = 0.6  # the width of a letter, as a fraction of its size


class Scene:
    def __init__(self, description: str = "") -> None:
        self.description = description  # in words, for screen readers and for nbval
        self.detail = ""  # the cells, as text
        self.shapes: list[dict[str, Any]] = []
        self.marks: set[str] = set()  # those used so far, for the legend
        self.width = self.height = 0.0
        self.clickable = True  # whether the grids drawn from now on respond to the mouse
        self._targets: list[tuple[float, float, float, Cell, Cell]] = []

    def _add(self, right: float, bottom: float, **shape: Any) -> None:
        self.shapes.append(shape)
        self.width = max(self.width, right + MARGIN)
        self.height = max(self.height, bottom + MARGIN)

    def path(
        self,
        points: list[Point],
        stroke: str | None = INK,
        weight: float = 1,
        fill: str | None = None,
        dashed: bool = False,
    ) -> None:
        right, bottom = map(max, zip(*points, strict=True))
        style = {"stroke": stroke, "weight": weight, "fill": fill, "dashed": dashed}
        self._add(right, bottom, kind="path", points=points, **style)

    def box(self, x: float, y: float, width: float, height: float, **style: Any) -> None:
        corners = [(x, y), (x + width, y), (x + width, y + height), (x, y + height)]
        self.path([*corners, *corners[:2]], **style)

    def arrow(self, start: Point, end: Point, colour: str = INK) -> None:
        angle = math.atan2(start[1] - end[1], start[0] - end[0])
        barbs = [
            (end[0] + 9 * math.cos(a), end[1] + 9 * math.sin(a))
            for a in (angle - 0.35, angle + 0.35)
        ]
        self.path([start, end], colour, 1.3)
        self.path([end, *barbs], None, fill=colour)

    def disc(self, x: float, y: float, radius: float, fill: str = INK) -> None:
        self._add(x + radius, y + radius, kind="disc", x=x, y=y, radius=radius, fill=fill)

    def text(
        self,
        x: float,
        y: float,
        text: str,
        size: float = 13,
        fill: str = INK,
        align: str = "left",
        bold: bool = False,
        mono: bool = False,
    ) -> None:
        """Write one line, with its middle at height y."""
        reach = len(text) * size * (LETTER if bold or mono else 0.54)
        right = x + reach * {"left": 1, "center": 0.5, "right": 0}[align]
        style = {"size": size, "fill": fill, "align": align, "bold": bold, "mono": mono}
        self._add(right, y + size / 2, kind="text", x=x, y=y, text=text, **style)

    def paragraph(self, x: float, y: float, text: str, width: float, **style: Any) -> float:
        """Write wrapped text, and return the y of the line after it."""
        for line in textwrap.wrap(text, int(width / 7.1)):
            self.text(x, y, line, **style)
            y += 18
        return y

    def stamp(self, motif: "Scene", places: list[Point]) -> None:
        """Draw another scene's shapes at each of several places."""
        if places:
            right, bottom = map(max, zip(*places, strict=True))
            reach = right + motif.width - MARGIN, bottom + motif.height - MARGIN
            self._add(*reach, kind="stamp", shapes=motif.shapes, places=places)
            self.marks |= motif.marks

    def bitmap(self, x: float, y: float, size: float, board: Board) -> None:
        """Draw a large board as one image, each cell `size` across."""
        rows, columns = board.shape
        area = {"x": x, "y": y, "width": columns * size, "height": rows * size}
        cells = {"rows": rows, "columns": columns, "bits": np.packbits(board).tobytes()}
        self._add(x + columns * size, y + rows * size, kind="bitmap", **area, **cells)

    def target(self, x: float, y: float, size: float, shape: Cell, origin: Cell = (0, 0)) -> None:
        """Make a grid of cells clickable."""
        if self.clickable:
            self._targets.append((x, y, size, shape, origin))

    def cell_at(self, x: float, y: float) -> Cell | None:
        for left, top, size, (rows, columns), origin in self._targets:
            i, j = int((y - top) // size), int((x - left) // size)
            if 0 <= i < rows and 0 <= j < columns:
                return origin[0] + i, origin[1] + j
        return None
