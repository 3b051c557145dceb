"""A scene or a chart as a PNG with a text description, painted by matplotlib."""

import io
from collections.abc import Callable
from functools import cached_property
from typing import Any, Self

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from matplotlib.patches import Circle, Polygon
from matplotlib.transforms import Affine2D, Bbox
from PIL import Image

from lifeteach_tools.pictures.scene import INK, PAPER, Scene

SHARPNESS = 2  # image pixels to a CSS pixel


def new_figure(width: float, height: float) -> Figure:
    """Return a figure in which one point is one CSS pixel. pyplot never hears of it."""
    return Figure((round(width) / 72, round(height) / 72), dpi=72 * SHARPNESS, facecolor=PAPER)


def paint(scene: Scene) -> Figure:
    figure = new_figure(scene.width, scene.height)
    place = Affine2D().scale(SHARPNESS, -SHARPNESS).translate(0, figure.bbox.height)
    placed = [
        (part, at)
        for shape in scene.shapes
        for at in shape.get("places", [(0, 0)])
        for part in shape.get("shapes", [shape])
    ]
    for order, (shape, at) in enumerate(placed):
        common: dict[str, Any] = {"transform": Affine2D().translate(*at) + place, "zorder": order}
        if shape["kind"] == "path":
            line = {"lw": shape["weight"], "ls": (0, (3, 2)) if shape["dashed"] else "-"}
            colours = {"fc": shape["fill"] or "none", "ec": shape["stroke"] or "none"}
            figure.add_artist(Polygon(shape["points"], closed=False, **line, **colours, **common))
        elif shape["kind"] == "disc":
            centre = shape["x"], shape["y"]
            figure.add_artist(Circle(centre, shape["radius"], fc=shape["fill"], lw=0, **common))
        elif shape["kind"] == "text":
            figure.text(
                shape["x"],
                shape["y"] + shape["size"] * 0.35,
                shape["text"],
                size=shape["size"],
                color=shape["fill"],
                ha=shape["align"],
                weight="bold" if shape["bold"] else "normal",
                family="DejaVu Sans Mono" if shape["mono"] else "DejaVu Sans",
                parse_math=False,
                **common,
            )
        else:
            rows, columns = shape["rows"], shape["columns"]
            cells = np.unpackbits(np.frombuffer(shape["bits"], np.uint8), count=rows * columns)
            colour = (to_rgba_array(["none", INK]) * 255).astype(np.uint8)
            corners = [
                (shape["x"], shape["y"] + shape["height"]),
                (shape["x"] + shape["width"], shape["y"]),
            ]
            area = Bbox((place + figure.transFigure.inverted()).transform(corners))
            axes = figure.add_axes(area.bounds, zorder=order)
            axes.imshow(
                colour[cells.reshape(rows, columns)],
                aspect="auto",
                interpolation="nearest",
                origin="upper",
            )
            axes.set_axis_off()
    return figure


class Picture:
    """Something to look at. `png` holds the image, and its repr says the same in text."""

    def __init__(self, figure: Callable[[], Figure], description: str, detail: str = "") -> None:
        self._figure, self.description, self.detail = figure, description, detail

    @classmethod
    def of(cls, scene: Scene) -> Self:
        return cls(lambda: paint(scene), scene.description, scene.detail)

    @cached_property
    def _image(self) -> Image.Image:
        pixels, size = FigureCanvasAgg(self._figure()).print_to_buffer()
        # A palette makes the file a third of the size, which keeps the notebooks small.
        image = Image.frombytes("RGBA", size, pixels).convert("RGB")
        return image.quantize(128, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)

    @cached_property
    def png(self) -> bytes:
        file = io.BytesIO()
        self._image.save(file, "png")
        return file.getvalue()

    @property
    def width(self) -> int:
        return self._image.width // SHARPNESS

    def __repr__(self) -> str:
        # nbval never compares images, so this text is what tells it that a picture has changed.
        return f"{self.description}\n{self.detail}".strip()

    def _repr_mimebundle_(self, **_: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        metadata = {"image/png": {"width": self.width, "alt": self.description}}
        return {"image/png": self.png, "text/plain": repr(self)}, metadata
