"""A grid and its marks as plain data, so that any module can describe a picture cheaply."""

from dataclasses import dataclass, field

import numpy as np

from lifeteach_tools.running.describe import brief

Cell = tuple[int, int]  # row, column

# The marks that a cell can have, with their usual words in a legend. style.py says how each looks.
MARKS = {
    "old": "old",
    "new": "new",
    "saved": "saved",
    "padding": "padding",
    "unwritten": "never written",
    "window": "in the window",
    "read": "read by this line",
    "focus": "this cell",
    "cause": "read after it was overwritten",
    "fault": "at fault",
    "wrong": "wrong",
}


@dataclass
class Panel:
    """One titled grid. Booleans are drawn as live and dead cells, and anything else as text.

    Cells of one dimension are a list. It is kept as row 0, and its booleans read True and False.
    So `Panel("a", np.array([3, 1]), {"wrong": [(0, 1)]})` crosses out `a[1]`.
    """

    title: str
    cells: np.ndarray
    marks: dict[str, list[Cell]] = field(default_factory=dict)  # keyed as MARKS; indexes `cells`
    origin: Cell = (0, 0)  # which cell of a larger board is at the top left
    above: np.ndarray | None = None  # a saved row, drawn over the grid; marks call it row -1
    note: str = ""  # text under the grid
    pointers: dict[str, int] = field(default_factory=dict)  # index variables, under their columns
    row_names: tuple[str, ...] = ()  # instead of their numbers, in up to five letters

    def __post_init__(self) -> None:
        if self.cells.ndim == 1:
            self.cells = self.cells.astype(object)[None]

    @property
    def is_boolean(self) -> bool:
        return self.cells.dtype == np.bool_

    @property
    def is_list(self) -> bool:
        """Say whether it is a single row that is no part of a board, and so needs no row number."""
        one_row = len(self.cells) == 1 and not self.origin[0] and self.above is None
        return one_row and (not self.is_boolean or bool(self.pointers))

    def __str__(self) -> str:
        lines = [self.title]
        if any(self.origin):
            start = f"entry {self.origin[1]}" if self.is_list else f"cell {self.origin}"
            lines[0] += f" (from {start})"
        if self.above is not None:
            lines.append(f"above: {as_text(self.above[None])}")
        if self.row_names:
            lines.append(f"rows: {', '.join(self.row_names)}")
        pointers = ", ".join(f"{name} = {at}" for name, at in self.pointers.items())
        lines += [as_text(self.cells) if self.cells.size else "empty", pointers, self.note]
        for mark, cells in self.marks.items():
            if cells:
                lines.append(f"{MARKS[mark]}: {' '.join(map(self.name_of, cells))}")
        return "\n".join(filter(None, lines))

    def name_of(self, cell: Cell) -> str:
        """Write where a cell is in the whole list or board, of which this may be only a part."""
        i, j = cell
        top, left = self.origin
        if i < 0:
            return f"above[{j + left}]"
        return f"[{j + left}]" if self.is_list else f"({i + top}, {j + left})"


def corner_around(cell: Cell, shape: tuple[int, ...], span: int) -> Cell:
    """Return the top left of a window, `span` across, as near centred on a cell as will fit."""
    top, left = (
        max(0, min(index - span // 2, length - span))
        for index, length in zip(cell, shape, strict=True)
    )
    return top, left


def as_text(cells: np.ndarray, between: str = "\n") -> str:
    """Write a grid a row at a time, with O for True and . for False."""
    if cells.dtype == bool:
        return between.join("".join(row) for row in np.where(cells, "O", "."))
    return between.join(" ".join(f"{brief(value, 40):>2}" for value in row) for row in cells)
