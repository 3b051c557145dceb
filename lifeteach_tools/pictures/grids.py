"""Drawing panels into a scene: one grid, or several side by side with their titles."""

import hashlib
import math
from collections.abc import Iterable, Sequence

import numpy as np

from lifeteach_tools.pictures import style
from lifeteach_tools.pictures.panel import MARKS, Cell, Panel, as_text
from lifeteach_tools.pictures.scene import FAINT, INK, LETTER, PAPER, RULED, ClickArea, Point, Scene
from lifeteach_tools.running.describe import brief

PAGE = 800  # the widest that a drawing should be
DIGIT = 8.3  # the width of one, in a cell
MOST_LETTERS = 14  # in a cell
SMALLEST = 9  # a cell any smaller is a plain square in a bitmap
MOST_DOTS = 1100  # along one side of a bitmap


def width_for(values: Iterable[object]) -> float:
    """Return how wide a cell must be for any of these values to be read in it."""
    return 12 + DIGIT * max((len(brief(value, MOST_LETTERS)) for value in values), default=0)


def grid(
    scene: Scene,
    panel: Panel,
    x: float,
    y: float,
    size: float,
    rulers: str = "rows columns",
    wide: float = 0,
    clickable: bool = False,
) -> None:
    """Draw the cells and marks of a panel, with its top left corner at (x, y).

    Each cell is `size` high, and square unless `wide` gives its width. `rulers` says what is
    numbered: "rows", "columns", both, or "" for neither. In a widget, a `clickable` grid of square
    cells responds to the mouse.
    """
    if not panel.cells.size:
        scene.box(x, y, 4, size, stroke=FAINT)
        scene.text(x + 12, y + size / 2, "empty", 12, FAINT)
        return
    rows, columns = panel.cells.shape
    wide = wide or size
    if clickable and wide == size:
        scene.click_areas.append(ClickArea(x, y, size, (rows, columns), panel.origin))

    def centre(i: int, j: int) -> Point:
        return x + (j + 0.5) * wide, y + (i + 0.5) * size

    def draw_marks(names: Iterable[str]) -> None:
        across = max(wide, SMALLEST)  # on a tiny cell, a mark spills over so that it can be seen
        down = max(size, SMALLEST)
        for name in filter(panel.marks.get, names):
            motif = Scene()
            style.mark(motif, name, -across / 2, -down / 2, down, across)
            inside = [(i, j) for i, j in panel.marks[name] if 0 <= i < rows and 0 <= j < columns]
            scene.stamp(motif, [centre(i, j) for i, j in inside])

    draw_marks(style.BACKGROUNDS)
    if size < SMALLEST:
        draw_bitmap(scene, panel.cells.astype(bool), x, y, size)
    else:
        for i in range(1, rows):
            scene.path([(x, y + i * size), (x + columns * wide, y + i * size)], RULED)
        for j in range(1, columns):
            scene.path([(x + j * wide, y), (x + j * wide, y + rows * size)], RULED)
        if panel.is_boolean:
            dot = Scene()
            dot.disc(0, 0, size * 0.3)
            scene.stamp(dot, [centre(i, j) for i, j in np.argwhere(panel.cells).tolist()])
    if panel.is_boolean and panel.cells.any():
        scene.marks |= {"alive", "dead"}
    scene.box(x, y, columns * wide, rows * size, stroke=FAINT)
    draw_marks(name for name in MARKS if name not in style.BACKGROUNDS)

    if not panel.is_boolean and size >= SMALLEST:  # last, so that no mark hides a number
        marked = {cell for name in panel.marks if name != "old" for cell in panel.marks[name]}
        for cell, value in np.ndenumerate(panel.cells):
            draw_value(scene, brief(value, MOST_LETTERS), centre(*cell), size, wide, cell in marked)
    draw_rulers(scene, panel, x, y, size, wide, rulers)


def draw_bitmap(scene: Scene, cells: np.ndarray, x: float, y: float, size: float) -> None:
    """Draw a large grid. In a very large one a dot is a block of cells, and dark if any is."""
    block = math.ceil(max(cells.shape) / MOST_DOTS)
    if block > 1:
        for axis, length in enumerate(cells.shape):
            cells = np.logical_or.reduceat(cells, range(0, length, block), axis=axis)
    scene.bitmap(x, y, size * block, cells)


def draw_value(
    scene: Scene, text: str, centre: Point, size: float, wide: float, over_mark: bool
) -> None:
    """Write a cell's value, small enough to fit, and on a patch of paper if it is over a mark."""
    x, y = centre
    height = min(13, size * 0.7, 1.5 * wide / len(text))
    if over_mark:
        width = len(text) * height * LETTER + 3
        scene.box(x - width / 2, y - height / 2, width, height, stroke=None, fill=PAPER)
    scene.text(x, y, text, height, align="center")


def draw_rulers(
    scene: Scene, panel: Panel, x: float, y: float, size: float, wide: float, rulers: str
) -> None:
    """Number every row and column, or every 5th, 10th, 50th and so on if they would collide."""
    rows, columns = panel.cells.shape
    top, left = panel.origin
    largest = max(top + rows, left + columns) - 1
    room = max(14, 7 * len(str(largest)) + 3)
    strides = (digit * 10**power for power in range(9) for digit in (1, 5))
    stride = next(stride for stride in strides if stride * size >= room)
    if "rows" in rulers and not panel.is_list:
        for i in range(-top % stride, rows, stride):
            name = panel.row_names[i] if panel.row_names else str(top + i)
            scene.text(x - 5, y + (i + 0.5) * size, name, 10, FAINT, "right")
    if "columns" in rulers:
        for j in range(-left % stride, columns, stride):
            scene.text(x + (j + 0.5) * wide, y - 8, str(left + j), 10, FAINT, "center")


def pointers(scene: Scene, panel: Panel, x: float, y: float, size: float) -> float:
    """Draw each index variable as an arrow under its column, and return the y below them all."""
    line_ends: dict[int, float] = {}  # how far to the right each line of names has got
    for name, index in sorted(panel.pointers.items(), key=lambda pair: pair[1]):
        wanted = index - panel.origin[1]
        column = min(max(wanted, -1), panel.cells.shape[1])
        if column != wanted:  # it is further out than can be drawn
            name += f"={brief(index, MOST_LETTERS)}"
        middle = x + (column + 0.5) * size
        half_width = len(name) * 6 * LETTER + 2
        free = (line for line, end in line_ends.items() if end <= middle - half_width)
        line = next(free, len(line_ends))
        line_ends[line] = middle + half_width
        scene.path([(middle - 5, y + 11), (middle, y + 4), (middle + 5, y + 11)])
        scene.text(middle, y + 21 + 14 * line, name, 12, INK, "center")
    return y + 16 + 14 * len(line_ends) if line_ends else y


def side_by_side(
    panels: Sequence[Panel], description: str = "", tallest: float = 500, **wording: str
) -> Scene:
    """Lay out titled panels in rows, with a legend, whose words `wording` may replace."""
    scene = Scene(description or "; ".join(map(summary, panels)) + ".")
    scene.detail = "\n\n".join(map(detail, panels))
    title_height = 22 if any(panel.title for panel in panels) else 0
    any_saved_row = any(panel.above is not None for panel in panels)
    x = y = 0.0  # the top left corner of the next panel
    for panel in panels:
        rows, columns = panel.cells.shape
        notes = panel.note.splitlines()
        has_named_rows = panel.above is not None or panel.row_names
        letters = 5 if has_named_rows else len(str(panel.origin[0] + rows - 1))
        ruler_width = 20 + 7 * letters
        # Tall panels share the page, up to three abreast. Short ones may lie one under another.
        share = PAGE / min(len(panels), 3) if rows > 8 else PAGE
        size, wide = cell_size(panel, share - ruler_width - 14, tallest)

        grid_width = (columns + 1 if panel.pointers else columns) * wide or 50
        text_width = max([len(panel.title) * 13, *(len(line) * 11 for line in notes)]) * LETTER
        width = ruler_width + max(grid_width, text_width) + 10
        if x and x + width > PAGE + 14:  # it does not fit beside the last one
            x = 0
            y = scene.height - 8

        left = x + ruler_width
        top = y + title_height + 28
        scene.text(left, y + 20, panel.title, bold=True)
        if panel.above is not None:
            draw_saved_row(scene, panel.above, panel.marks.get("wrong", []), left, top - 10, size)
        if any_saved_row:  # even if it is another panel's, so that the grids line up
            top += size + 10
        grid(scene, panel, left, top, size, wide=wide, clickable=True)
        bottom = pointers(scene, panel, left, top + rows * size, wide)
        for number, line in enumerate(notes):
            scene.text(left, bottom + 14 + 16 * number, line, 12)
        x += width
    style.legend(scene, **wording)
    return scene


def cell_size(panel: Panel, widest: float, tallest: float) -> tuple[float, float]:
    """Return the height and the width of a cell, such that the panel's grid fits in the space."""
    rows, columns = panel.cells.shape
    widest_cell = widest / max(columns, 1)
    size = min(30, widest_cell, tallest / max(rows, 1))
    if size > 1:
        size = math.floor(size)  # whole pixels keep the lines sharp
    if panel.is_boolean or size < SMALLEST:
        return size, size
    return size, max(size, min(width_for(panel.cells.flat), math.floor(widest_cell)))


def draw_saved_row(
    scene: Scene, row: np.ndarray, wrong: list[Cell], x: float, y: float, size: float
) -> None:
    """Draw a panel's `above`. Of the panel's `wrong` cells, those in row -1 are in this row."""
    marks = {"saved": [(0, j) for j in range(len(row))], "wrong": [(i + 1, j) for i, j in wrong]}
    grid(scene, Panel("", row[None], marks), x, y, size, rulers="")
    scene.text(x - 5, y + size / 2, "above", 11, FAINT, "right")


def summary(panel: Panel) -> str:
    """Describe a panel in a few words, such as "A board: 3 x 3, 5 alive"."""
    rows, columns = panel.cells.shape
    if panel.is_list:
        return f"{panel.title or 'A list'}: {columns} {'entry' if columns == 1 else 'entries'}"
    text = f"{panel.title or 'A board'}: {rows} x {columns}"
    if panel.is_boolean:
        text += f", {np.count_nonzero(panel.cells):,} alive"
    return text


def detail(panel: Panel) -> str:
    """Write out a small panel. Of a large one give a digest, which changes when any cell does."""
    if panel.cells.size <= 1600:
        return str(panel)
    cells = np.packbits(panel.cells) if panel.is_boolean else panel.cells
    content = as_text(cells).encode() if cells.dtype == object else cells.tobytes()
    digest = hashlib.sha256(content).hexdigest()[:12]
    rows, columns = panel.cells.shape
    return f"{panel.title}\n{rows} x {columns}, {np.count_nonzero(panel.cells)} alive ({digest})"
