"""A drawing as a list of shapes, which picture.py paints as an image and shapes.js on a canvas.

So a widget and the picture that stands in for it are the same drawing. Units are CSS pixels, with
y downwards. The shapes are dictionaries because they are sent to the browser as they are.
"""

import math
import textwrap
from typing import Literal, NamedTuple, TypedDict

import numpy as np

from lifeteach_tools.pictures.panel import Cell

Point = tuple[float, float]
Align = Literal["left", "center", "right"]

# Every drawing is on its own light card, so that it reads the same in either JupyterLab theme.
PAPER = "#fdfdfb"
INK = "#1f2933"
FAINT = "#59636e"
RULED = "#c5cad0"
MARGIN = 14
NARROWEST = 440  # text under a small drawing may be this wide
SHARPNESS = 2  # pixels of a PNG to one CSS pixel
LETTER = 0.6  # the width of a bold or monospaced letter, as a fraction of its size


class Polyline(TypedDict):
    kind: Literal["path"]
    points: list[Point]
    stroke: str | None
    weight: float
    fill: str | None
    dashed: bool


class Disc(TypedDict):
    kind: Literal["disc"]
    x: float
    y: float
    radius: float
    fill: str


class TextLine(TypedDict):
    kind: Literal["text"]
    x: float
    y: float
    text: str
    size: float
    fill: str
    align: Align
    bold: bool
    mono: bool


class Stamp(TypedDict):
    kind: Literal["stamp"]
    shapes: list["Shape"]
    places: list[Point]


class Bitmap(TypedDict):
    kind: Literal["bitmap"]
    x: float
    y: float
    width: float
    height: float
    rows: int
    columns: int
    bits: bytes  # row after row, as `np.packbits` gives them


Shape = Polyline | Disc | TextLine | Stamp | Bitmap


class ClickArea(NamedTuple):
    """A grid of square cells that responds to the mouse."""

    x: float
    y: float
    size: float
    shape: Cell
    origin: Cell  # the row and column of its top left cell


class Scene:
    """A drawing, which grows to the right and downwards to hold whatever is drawn in it."""

    def __init__(self, description: str = "") -> None:
        self.description = description  # in words, for screen readers and for nbval
        self.detail = ""  # the cells as text, for the same readers
        self.shapes: list[Shape] = []
        self.marks: set[str] = set()  # those used so far, for the legend
        self.width = self.height = 0.0
        self.click_areas: list[ClickArea] = []

    def _add(self, shape: Shape, right: float, bottom: float) -> None:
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
        """Join the points with a line of the colour `stroke`, and perhaps fill the shape."""
        shape = Polyline(
            kind="path", points=points, stroke=stroke, weight=weight, fill=fill, dashed=dashed
        )
        self._add(shape, *furthest(points))

    def box(
        self,
        x: float,
        y: float,
        width: float,
        height: float,
        stroke: str | None = INK,
        weight: float = 1,
        fill: str | None = None,
        dashed: bool = False,
    ) -> None:
        corners = [(x, y), (x + width, y), (x + width, y + height), (x, y + height)]
        self.path(closed(corners), stroke, weight, fill, dashed)

    def arrow(self, start: Point, end: Point, colour: str = INK) -> None:
        x, y = end
        backwards = math.atan2(start[1] - y, start[0] - x)
        angles = (backwards - 0.35, backwards + 0.35)
        barbs = [(x + 9 * math.cos(angle), y + 9 * math.sin(angle)) for angle in angles]
        self.path([start, end], colour, 1.3)
        self.path([end, *barbs], None, fill=colour)

    def disc(self, x: float, y: float, radius: float) -> None:
        self._add(Disc(kind="disc", x=x, y=y, radius=radius, fill=INK), x + radius, y + radius)

    def text(
        self,
        x: float,
        y: float,
        text: str,
        size: float = 13,
        fill: str = INK,
        align: Align = "left",
        bold: bool = False,
        mono: bool = False,
    ) -> None:
        """Write one line, with its middle at height y."""
        shape = TextLine(
            kind="text",
            x=x,
            y=y,
            text=text,
            size=size,
            fill=fill,
            align=align,
            bold=bold,
            mono=mono,
        )
        # An estimate, since only the painter knows the font.
        width = len(text) * size * (LETTER if bold or mono else 0.54)
        right = x + width * {"left": 1, "center": 0.5, "right": 0}[align]
        self._add(shape, right, y + size / 2)

    def row_name(self, x: float, y: float, name: str) -> None:
        """Write, as code, the name of a row that starts just to the right of x."""
        self.text(x, y, name, 12, align="right", mono=True)

    def paragraph(
        self, x: float, y: float, text: str, width: float, size: float = 13, fill: str = INK
    ) -> float:
        """Write wrapped text, and return the y of the line after it."""
        for line in textwrap.wrap(text, int(width / 7.1)):
            self.text(x, y, line, size, fill)
            y += 18
        return y

    def stamp(self, motif: "Scene", places: list[Point]) -> None:
        """Draw another scene's shapes at each of several places. They are sent only once."""
        if places:
            right, bottom = furthest(places)
            shape = Stamp(kind="stamp", shapes=motif.shapes, places=places)
            self._add(shape, right + motif.width - MARGIN, bottom + motif.height - MARGIN)
            self.marks |= motif.marks

    def bitmap(self, x: float, y: float, size: float, cells: np.ndarray) -> None:
        """Draw a large grid of booleans as one image, each cell `size` across."""
        rows, columns = cells.shape
        shape = Bitmap(
            kind="bitmap",
            x=x,
            y=y,
            width=columns * size,
            height=rows * size,
            rows=rows,
            columns=columns,
            bits=np.packbits(cells).tobytes(),
        )
        self._add(shape, x + columns * size, y + rows * size)

    def cell_at(self, x: float, y: float) -> Cell | None:
        """Return the clickable cell that is at this point, if there is one."""
        for left, top, size, (rows, columns), origin in self.click_areas:
            i = int((y - top) // size)
            j = int((x - left) // size)
            if 0 <= i < rows and 0 <= j < columns:
                return origin[0] + i, origin[1] + j
        return None


def furthest(points: list[Point]) -> Point:
    """Return the largest x and the largest y."""
    right, bottom = map(max, zip(*points, strict=True))
    return right, bottom


def closed(corners: list[Point]) -> list[Point]:
    """Go round a shape and on along its first side, so that the first corner is joined too."""
    return corners + corners[:2]
