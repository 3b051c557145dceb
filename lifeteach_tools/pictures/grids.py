"""Drawing boards: one grid, and several side by side."""

import hashlib
import math
from collections.abc import Iterable, Sequence
from itertools import product
from typing import Any

import numpy as np

from lifeteach.board import Cell, cells_of
from lifeteach_tools.pictures import style
from lifeteach_tools.pictures.panel import MARKS, Panel, as_text, label
from lifeteach_tools.pictures.scene import FAINT, INK, LETTER, PAPER, RULED, Point, Scene

PAGE = 800  # the widest that a drawing should be
DIGIT = 8.3  # the width of one, in a cell
SMALLEST = 9  # a cell any smaller is a plain square in a bitmap


def width_for(values: Iterable[Any]) -> float:
    """Return how wide a cell must be for any of these values to be read in it."""
    return 12 + DIGIT * max((len(label(value)) for value in values), default=0)


def grid(
    scene: Scene,
    panel: Panel,
    x: float,
    y: float,
    size: float,
    rulers: str = "rows columns",
    wide: float = 0,
) -> None:
    """Draw the cells and marks of a panel from (x, y). Each cell is square, unless `wide`."""
    (rows, columns), wide = panel.cells.shape, wide or size
    if not panel.cells.size:
        scene.box(x, y, 4, size, stroke=FAINT)
        scene.text(x + 12, y + size / 2, "empty", 12, FAINT)
        return
    if wide == size:
        scene.target(x, y, size, (rows, columns), panel.origin)

    def centres(cells: Iterable[Cell]) -> list[Point]:
        inside = ((i, j) for i, j in cells if 0 <= i < rows and 0 <= j < columns)
        return [(x + (j + 0.5) * wide, y + (i + 0.5) * size) for i, j in inside]

    def draw_marks(names: Sequence[str]) -> None:
        across, down = max(wide, SMALLEST), max(size, SMALLEST)
        for name in (name for name in names if panel.marks.get(name)):
            style.mark(motif := Scene(), name, 0, 0, down, across)
            corners = [(a - across / 2, b - down / 2) for a, b in centres(panel.marks[name])]
            scene.stamp(motif, corners)

    draw_marks(style.BACKGROUNDS)
    if size < SMALLEST:
        pool = math.ceil(max(rows, columns) / 1100)  # past this, a dot is alive if any cell is
        cells = panel.cells.astype(bool)
        for axis in (0, 1) if pool > 1 else ():
            cells = np.logical_or.reduceat(cells, range(0, cells.shape[axis], pool), axis=axis)
        scene.bitmap(x, y, size * pool, cells)
    else:
        for i in range(1, rows):
            scene.path([(x, y + i * size), (x + columns * wide, y + i * size)], RULED)
        for j in range(1, columns):
            scene.path([(x + j * wide, y), (x + j * wide, y + rows * size)], RULED)
        if panel.cells.dtype == bool:
            (dot := Scene()).disc(0, 0, size * 0.3)
            scene.stamp(dot, centres(cells_of(panel.cells)))
    if panel.cells.dtype == bool and panel.cells.any():
        scene.marks |= {"alive", "dead"}
    scene.box(x, y, columns * wide, rows * size, stroke=FAINT)
    draw_marks([name for name in MARKS if name not in style.BACKGROUNDS])

    if panel.cells.dtype != bool and size >= SMALLEST:  # last, so that no mark hides a number
        marked = {cell for name in panel.marks if name != "old" for cell in panel.marks[name]}
        for cell in product(range(rows), range(columns)):
            (a, b), text = centres([cell])[0], label(panel.cells[cell])
            height = min(13, size * 0.7, 1.5 * wide / len(text))
            if cell in marked:
                reach = len(text) * height * LETTER + 3
                scene.box(a - reach / 2, b - height / 2, reach, height, stroke=None, fill=PAPER)
            scene.text(a, b, text, height, align="center")

    top, left = panel.origin
    room = max(14, 7 * len(str(max(top + rows, left + columns) - 1)) + 3)
    every = next(n * 10**k for k in range(9) for n in (1, 5) if n * 10**k * size >= room)
    for i in range(-top % every, rows, every) if "rows" in rulers and not panel.is_list else ():
        name = panel.row_names[i] if panel.row_names else str(top + i)
        scene.text(x - 5, y + (i + 0.5) * size, name, 10, FAINT, "right")
    for j in range(-left % every, columns, every) if "columns" in rulers else ():
        scene.text(x + (j + 0.5) * wide, y - 8, str(left + j), 10, FAINT, "center")


def pointers(scene: Scene, panel: Panel, x: float, y: float, size: float) -> float:
    """Draw each index variable as an arrow under its column, and return the y below them all."""
    ends: list[float] = []  # how far each line of names has got
    for name, at in sorted(panel.pointers.items(), key=lambda pair: pair[1]):
        column = min(max(at - panel.origin[1], -1), panel.cells.shape[1])
        name += f"={label(at)}" if column != at - panel.origin[1] else ""  # it is further out
        middle, half = x + (column + 0.5) * size, len(name) * 12 * LETTER / 2 + 2
        line = next((k for k, end in enumerate(ends) if end <= middle - half), len(ends))
        ends[line : line + 1] = [middle + half]
        scene.path([(middle - 5, y + 11), (middle, y + 4), (middle + 5, y + 11)], INK)
        scene.text(middle, y + 21 + 14 * line, name, 12, INK, "center")
    return y + 16 + 14 * len(ends) if ends else y


def detail(panel: Panel) -> str:
    """Write out a small panel. Of a large one give a digest, which changes when any cell does."""
    if panel.cells.size <= 1600:
        return str(panel)
    cells = np.packbits(panel.cells) if panel.cells.dtype == bool else panel.cells
    content = as_text(cells).encode() if cells.dtype == object else cells.tobytes()
    digest = hashlib.sha256(content).hexdigest()[:12]
    rows, columns = panel.cells.shape
    return f"{panel.title}\n{rows} x {columns}, {np.count_nonzero(panel.cells)} alive ({digest})"


def side_by_side(
    panels: Sequence[Panel], description: str = "", tallest: float = 500, **wording: str
) -> Scene:
    """Lay out titled panels in rows, with a legend."""
    scene = Scene(description or "; ".join(map(summary, panels)) + ".")
    scene.detail = "\n\n".join(map(detail, panels))
    x = y = 0.0
    for panel in panels:
        (rows, columns), notes = panel.cells.shape, panel.note.splitlines()
        worded = panel.above is not None or panel.row_names
        ruler = 20 + 7 * (5 if worded else len(str(panel.origin[0] + rows - 1)))
        share = (PAGE / min(len(panels), 3) if rows > 8 else PAGE) - ruler - 14
        size = min(30, share / max(columns, 1), tallest / max(rows, 1))
        size = wide = math.floor(size) if size > 1 else size
        if panel.cells.dtype != bool and size >= SMALLEST:
            wide = max(size, min(width_for(panel.cells.flat), share // max(columns, 1)))
        reach = (
            ruler
            + max(
                (columns + 1 if panel.pointers else columns) * wide or 50,
                max([len(panel.title) * 13, *(len(line) * 11 for line in notes)]) * LETTER,
            )
            + 10
        )
        if x and x + reach > PAGE + 14:
            x, y = 0, scene.height - 8
        heading = 22 if any(other.title for other in panels) else 0
        scene.text(x + ruler, y + 20, panel.title, bold=True, fill=INK)
        top = y + heading + 28
        if any(other.above is not None for other in panels):
            top += size + 10
        if panel.above is not None:
            marks = {"saved": [(0, c) for c in range(len(panel.above))]}
            marks["wrong"] = [(0, c) for r, c in panel.marks.get("wrong", []) if r < 0]
            grid(scene, Panel("", panel.above[None], marks), x + ruler, y + heading + 18, size, "")
            scene.text(x + ruler - 5, y + heading + 18 + size / 2, "above", 11, FAINT, "right")
        grid(scene, panel, x + ruler, top, size, wide=wide)
        bottom = pointers(scene, panel, x + ruler, top + rows * size, wide)
        for k, line in enumerate(notes):
            scene.text(x + ruler, bottom + 14 + 16 * k, line, 12)
        x += reach
    style.legend(scene, **wording)
    return scene


def summary(panel: Panel) -> str:
    rows, columns = panel.cells.shape
    if panel.is_list:
        return f"{panel.title or 'A list'}: {columns} {'entry' if columns == 1 else 'entries'}"
    text = f"{panel.title or 'A board'}: {rows} x {columns}"
    return text + (
        f", {np.count_nonzero(panel.cells):,} alive" if panel.cells.dtype == bool else ""
    )
