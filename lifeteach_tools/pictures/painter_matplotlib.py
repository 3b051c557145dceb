"""Scenes and charts as PNGs, painted by matplotlib."""

import io
from collections.abc import Iterator, Mapping, Sequence
from itertools import cycle

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from matplotlib.image import BboxImage
from matplotlib.patches import Circle, Polygon
from matplotlib.text import Text
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import Affine2D, Bbox, Transform
from PIL import Image

from lifeteach_tools.pictures.scene import INK, PAPER, RULED, SHARPNESS, Bitmap, Scene, Shape
from lifeteach_tools.pictures.style import BLUE, GREEN, ORANGE, PURPLE

PLAIN_NUMBERS = "{x:,.10g}"  # 1,000,000 on an axis, and not 1e6
# A colour, a marker and a dash for each series, so that none differs from another only in colour.
SERIES_STYLES = [(BLUE, "o", "-"), (ORANGE, "s", "--"), (GREEN, "^", ":"), (PURPLE, "D", "-.")]


def new_figure(width: float, height: float) -> Figure:
    """Return a figure in which one point is one CSS pixel. pyplot never hears of it."""
    return Figure((round(width) / 72, round(height) / 72), dpi=72 * SHARPNESS, facecolor=PAPER)


def as_png(figure: Figure) -> bytes:
    pixels, size = FigureCanvasAgg(figure).print_to_buffer()
    image = Image.frombytes("RGBA", size, pixels).convert("RGB")
    # A palette makes the file a third of the size, which keeps the notebooks small.
    image = image.quantize(128, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)
    file = io.BytesIO()
    image.save(file, "png")
    return file.getvalue()


def scene_png(scene: Scene) -> bytes:
    figure = new_figure(scene.width, scene.height)
    to_pixels = Affine2D().scale(SHARPNESS, -SHARPNESS).translate(0, figure.bbox.height)
    for artist in artists(scene.shapes, to_pixels):
        figure.add_artist(artist).set_zorder(0)  # so that they are painted in the scene's order
    return as_png(figure)


def artists(shapes: list[Shape], transform: Transform) -> Iterator[Artist]:
    """Turn each shape into matplotlib's own kind of it, as `painters` in shapes.js does."""
    for shape in shapes:
        if shape["kind"] == "stamp":
            for place in shape["places"]:
                yield from artists(shape["shapes"], Affine2D().translate(*place) + transform)
        elif shape["kind"] == "path":
            yield Polygon(
                shape["points"],
                closed=False,
                linewidth=shape["weight"],
                linestyle=(0, (3, 2)) if shape["dashed"] else "-",
                facecolor=shape["fill"] or "none",
                edgecolor=shape["stroke"] or "none",
                transform=transform,
            )
        elif shape["kind"] == "disc":
            centre = (shape["x"], shape["y"])
            yield Circle(centre, shape["radius"], fc=shape["fill"], lw=0, transform=transform)
        elif shape["kind"] == "text":
            yield Text(
                shape["x"],
                shape["y"] + shape["size"] * 0.35,  # from the middle of the line to its baseline
                shape["text"],
                size=shape["size"],
                color=shape["fill"],
                ha=shape["align"],
                weight="bold" if shape["bold"] else "normal",
                family="DejaVu Sans Mono" if shape["mono"] else "DejaVu Sans",
                parse_math=False,
                transform=transform,
            )
        else:
            yield bitmap_image(shape, transform)


def bitmap_image(shape: Bitmap, transform: Transform) -> BboxImage:
    bits = np.frombuffer(shape["bits"], np.uint8)
    cells = np.unpackbits(bits, count=shape["rows"] * shape["columns"])
    palette = (to_rgba_array(["none", INK]) * 255).astype(np.uint8)
    bottom_left = (shape["x"], shape["y"] + shape["height"])
    top_right = (shape["x"] + shape["width"], shape["y"])
    area = Bbox(transform.transform([bottom_left, top_right]))
    image = BboxImage(area, interpolation="nearest", origin="upper")
    image.set_data(palette[cells.reshape(shape["rows"], -1)])
    return image


def new_axes(height: float, xlabel: str) -> tuple[Figure, Axes]:
    figure = new_figure(680, height)
    figure.set_layout_engine("constrained", w_pad=0.2, h_pad=0.15)
    axes = figure.add_subplot(facecolor=PAPER, axisbelow=True)
    axes.spines[["top", "right"]].set_visible(False)
    axes.tick_params(labelsize=12)
    axes.set_xlabel(xlabel, size=13)
    return figure, axes


def lines_png(
    x: Sequence[float], series: Mapping[str, Sequence[float]], xlabel: str, ylabel: str
) -> bytes:
    figure, axes = new_axes(320, xlabel)
    for name, (colour, marker, dash) in zip(series, cycle(SERIES_STYLES)):
        marker = marker if len(x) < 30 else ""
        axes.plot(x, series[name], color=colour, marker=marker, ls=dash, lw=2, label=name)
    axes.set_ylabel(ylabel, size=13)
    axes.yaxis.set_major_formatter(PLAIN_NUMBERS)
    axes.grid(axis="y", color=RULED, lw=0.5)
    axes.legend(fontsize=12, frameon=False)
    return as_png(figure)


def bars_png(
    values: Mapping[str, float], labels: list[str], xlabel: str, log: bool, limit: float | None
) -> bytes:
    figure, axes = new_axes(80 + 28 * len(values), xlabel)
    bars = axes.barh(list(values), list(values.values()), height=0.62, color=BLUE, log=log)
    axes.bar_label(bars, labels, padding=4, size=12)
    axes.set_ylim(len(values) - 0.4, -0.6)  # the first bar at the top
    axes.margins(x=0.2)
    if not log:
        axes.set_xlim(0, limit and limit * 1.08)
        axes.xaxis.set_major_locator(MaxNLocator(4, integer=True))
    axes.xaxis.set_major_formatter(PLAIN_NUMBERS)
    axes.grid(axis="x", color=RULED, lw=0.5)
    return as_png(figure)
