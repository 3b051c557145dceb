"""A picture as plain data, so that any module can describe one without loading matplotlib."""

from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

import numpy as np
from numpy.typing import NDArray

Cell = tuple[int, int]

# What a mark on a cell means. display/style.py says how each looks.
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
    """

    title: str
    cells: NDArray[Any]
    marks: dict[str, list[Cell]] = field(default_factory=dict)  # keyed as MARKS; indexes `cells`
    origin: Cell = (0, 0)  # which cell of a larger board is at the top left
    above: NDArray[Any] | None = None  # a saved row, drawn over the grid; marks call it row -1
    note: str = ""  # text under the grid
    pointers: dict[str, int] = field(default_factory=dict)  # index variables, under their columns
    row_names: tuple[str, ...] = ()  # instead of their numbers, in up to five letters

    def __post_init__(self) -> None:
        if self.cells.ndim == 1:
            self.cells = self.cells.astype(object)[None]

    @property
    def is_list(self) -> bool:
        """Say whether it is a single row that is no part of a board, and so needs no row number."""
        one_row = len(self.cells) == 1 and not self.origin[0] and self.above is None
        return one_row and (self.cells.dtype != bool or bool(self.pointers))

    def __str__(self) -> str:
        top, left = self.origin
        start = f"entry {left}" if self.is_list else f"cell {self.origin}"
        lines = [self.title + (f" (from {start})" if top or left else "")]
        lines += [] if self.above is None else [f"above: {as_text(self.above[None])}"]
        lines += [f"rows: {', '.join(self.row_names)}"] if self.row_names else []
        pointers = ", ".join(f"{name} = {at}" for name, at in self.pointers.items())
        lines += [as_text(self.cells) if self.cells.size else "empty", pointers, self.note]
        for mark, cells in self.marks.items():
            if cells:
                lines.append(f"{MARKS[mark]}: {' '.join(self._name(*cell) for cell in cells)}")
        return "\n".join(filter(None, lines))

    def _name(self, i: int, j: int) -> str:
        top, left = self.origin
        if i < 0:
            return f"above[{j + left}]"
        return f"[{j + left}]" if self.is_list else f"({i + top}, {j + left})"


def label(value: Any, most: int = 14) -> str:
    """Write a value in no more than about `most` letters."""
    value = value.tolist() if isinstance(value, np.generic | np.ndarray) else value
    if isinstance(value, float):
        return f"{value:.6g}"
    if isinstance(value, int) and abs(value) >= 10 ** (most - 1):
        return f"{Decimal(value):.4e}"  # a float could not hold it
    text = repr(value)
    return text if len(text) <= most else text[: most - 1] + "…"


def corner_around(cell: Cell, shape: tuple[int, ...], span: int) -> Cell:
    """Return the top left of a window, `span` across, as near centred on a cell as will fit."""
    top, left = (max(0, min(k - span // 2, n - span)) for k, n in zip(cell, shape, strict=True))
    return top, left


def as_text(cells: NDArray[Any], between: str = "\n") -> str:
    """Write a grid a row at a time, with O for alive and . for dead."""
    if cells.dtype == bool:
        return between.join("".join(row) for row in np.where(cells, "O", "."))
    return between.join(" ".join(f"{label(value, 40):>2}" for value in row) for row in cells)
