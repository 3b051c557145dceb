"""Scenes and charts as PNGs, for Python in the browser, which has no matplotlib or Pillow.

A scene is painted by the widgets' own shapes.js. A chart is first drawn as a plain scene.
"""

import json
import struct
import zlib
from collections.abc import Mapping, Sequence
from itertools import cycle
from pathlib import Path

import numpy as np
from pyodide.code import run_js

from lifeteach_tools.pictures.scene import FAINT, MARGIN, PAPER, SHARPNESS, Scene
from lifeteach_tools.pictures.style import BLUE, GREEN, ORANGE, PURPLE

SHAPES = Path(__file__).with_name("shapes.js").read_text(encoding="utf-8")
paint_pixels = run_js(f"""(json, width, height) => {{
    {SHAPES}
    const pen = new OffscreenCanvas(width, height).getContext("2d");
    pen.fillStyle = "{PAPER}";
    pen.fillRect(0, 0, width, height);
    pen.scale({SHARPNESS}, {SHARPNESS});
    draw(pen, JSON.parse(json, (key, value) => key === "bits" ? Uint8Array.from(value) : value));
    return pen.getImageData(0, 0, width, height).data;
}}""")


def scene_png(scene: Scene) -> bytes:
    width = round(scene.width) * SHARPNESS
    height = round(scene.height) * SHARPNESS
    # JSON has no bytes and no NumPy integers. A memoryview turns either into plain numbers.
    shapes = json.dumps(scene.shapes, default=lambda value: memoryview(value).tolist())
    pixels = np.frombuffer(paint_pixels(shapes, width, height).to_bytes(), np.uint8)
    # A canvas makes PNGs only asynchronously, so we write the format ourselves.
    rows = np.insert(pixels.reshape(height, -1), 0, 0, axis=1)  # each starts with "no filter"
    header = struct.pack(">IIBBBBB", width, height, 8, 6, 0, 0, 0)  # 8-bit RGBA
    png = b"\x89PNG\r\n\x1a\n"
    for chunk in (b"IHDR" + header, b"IDAT" + zlib.compress(rows.tobytes()), b"IEND"):
        png += (len(chunk) - 4).to_bytes(4) + chunk + zlib.crc32(chunk).to_bytes(4)
    return png


def lines_png(
    x: Sequence[float], series: Mapping[str, Sequence[float]], xlabel: str, ylabel: str
) -> bytes:
    """Draw the lines, each named beside its end, on axes that show only their extremes."""
    heights = [0, *(value for values in series.values() for value in values)]
    x_range = (min(x), max(x))
    y_range = (min(heights), max(heights))
    left = 90
    right = 520
    top = 44
    bottom = 270
    scene = Scene()
    scene.path([(left, top), (left, bottom), (right, bottom)])
    scene.text(MARGIN, 20, ylabel)
    scene.text((left + right) / 2, bottom + 34, xlabel, align="center")
    for value, place in zip(x_range, (left, right), strict=True):
        scene.text(place, bottom + 14, f"{value:,.10g}", fill=FAINT, align="center")
    for value, place in zip(y_range, (bottom, top), strict=True):
        scene.text(left - 6, place, f"{value:,.6g}", fill=FAINT, align="right")
    across = np.interp(x, x_range, (left, right))
    for name, colour in zip(series, cycle([BLUE, ORANGE, GREEN, PURPLE])):
        down = np.interp(series[name], y_range, (bottom, top))
        scene.path(list(zip(across, down, strict=True)), colour, 2)
        scene.text(right + 8, down[-1], name)
    return scene_png(scene)


def bars_png(
    values: Mapping[str, float], labels: list[str], xlabel: str, log: bool, limit: float | None
) -> bytes:
    """Draw the bars, each under its name and its value."""
    lengths = np.array(list(values.values()), float)
    if log:  # from a tenth of the smallest value, so that every bar can be seen
        lengths = np.log10(10 * lengths / lengths.min())
    full_length = limit if limit and not log else lengths.max()
    scene = Scene()
    scene.text(MARGIN, 20, xlabel, bold=True)
    for name, label, length in zip(values, labels, lengths, strict=True):
        y = scene.height
        scene.text(MARGIN, y, f"{name}: {label}")
        scene.box(MARGIN, y + 10, 620 * length / (full_length or 1), 16, stroke=BLUE, fill=BLUE)
    return scene_png(scene)
