"""Scenes and charts as PNGs, painted by matplotlib."""

import io
from collections.abc import Mapping, Sequence
from itertools import cycle

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from matplotlib.patches import Circle, Polygon
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import Affine2D, Bbox
from PIL import Image

from lifeteach_tools.pictures.scene import INK, PAPER, RULED, SHARPNESS, Point, Scene, Shape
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
    # A stamp is several shapes, repeated at several places. Any other shape is itself, once.
    placed: list[tuple[Shape, Point]] = []
    for shape in scene.shapes:
        if shape["kind"] == "stamp":
            placed += [(part, place) for place in shape["places"] for part in shape["shapes"]]
        else:
            placed.append((shape, (0, 0)))
    for order, (shape, place) in enumerate(placed):
        transform = Affine2D().translate(*place) + to_pixels
        if shape["kind"] == "path":
            path = Polygon(
                shape["points"],
                closed=False,
                linewidth=shape["weight"],
                linestyle=(0, (3, 2)) if shape["dashed"] else "-",
                facecolor=shape["fill"] or "none",
                edgecolor=shape["stroke"] or "none",
            )
            figure.add_artist(path).set(transform=transform, zorder=order)
        elif shape["kind"] == "disc":
            centre = (shape["x"], shape["y"])
            disc = Circle(centre, shape["radius"], facecolor=shape["fill"], linewidth=0)
            figure.add_artist(disc).set(transform=transform, zorder=order)
        elif shape["kind"] == "text":
            figure.text(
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
                zorder=order,
            )
        elif shape["kind"] == "bitmap":
            bits = np.frombuffer(shape["bits"], np.uint8)
            cells = np.unpackbits(bits, count=shape["rows"] * shape["columns"])
            palette = (to_rgba_array(["none", INK]) * 255).astype(np.uint8)
            bottom_left = (shape["x"], shape["y"] + shape["height"])
            top_right = (shape["x"] + shape["width"], shape["y"])
            to_fractions = transform + figure.transFigure.inverted()
            area = Bbox(to_fractions.transform([bottom_left, top_right]))
            axes = figure.add_axes(area.bounds, zorder=order)
            image = palette[cells.reshape(shape["rows"], -1)]
            axes.imshow(image, aspect="auto", interpolation="nearest", origin="upper")
            axes.set_axis_off()
    return as_png(figure)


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
