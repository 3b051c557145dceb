"""Pictures of boards and of the lessons' ideas."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from IPython.core.getipython import get_ipython
from IPython.display import display

from lifeteach import fast, guards
from lifeteach.board import AnyBoard, Cell, cells_of
from lifeteach_tools.course.figures import diagrams
from lifeteach_tools.course.figures.honeycomb import honeycomb
from lifeteach_tools.course.listing import Code, listing
from lifeteach_tools.pictures.charts import bars, lines
from lifeteach_tools.pictures.grids import side_by_side, summary
from lifeteach_tools.pictures.panel import Panel
from lifeteach_tools.pictures.picture import Picture
from lifeteach_tools.pictures.regions import regions
from lifeteach_tools.running.limits import Limits

__all__ = [
    "bars",
    "bits",
    "compare",
    "counter",
    "course_map",
    "honeycomb",
    "invariant",
    "lines",
    "memory",
    "references",
    "regions",
    "rows",
    "rule",
    "show",
    "source",
    "sums",
]
FEW = 8  # the most cells that a description lists


class Shown(Picture):
    """A picture that appears at once, even in a loop, and not again as the value of its cell."""

    _shown_in: int | None = None

    def _ipython_display_(self) -> None:
        shell = get_ipython()
        if shell and not Limits.active and self._shown_in != shell.execution_count:
            self._shown_in = shell.execution_count
            data, metadata = self._repr_mimebundle_()
            display(data, metadata=metadata, raw=True)


def describe(panels: Sequence[Panel]) -> str:
    """Say what a reader would see: which cells are alive or marked, if they are few."""
    sentences = []
    for panel in panels:
        (top, left), words = panel.origin, summary(panel)
        few_alive = panel.cells.dtype == bool and np.count_nonzero(panel.cells) <= FEW
        groups = {
            " at": cells_of(panel.cells) if few_alive else [],
            "; marked at": panel.marks.get("focus", []),
            "; wrong at": panel.marks.get("wrong", []),
        }
        for label, cells in groups.items():
            if cells:
                names = [f"({i + top}, {j + left})" for i, j in cells[:FEW]]
                words += f"{label} {', '.join(names)}{' and more' if cells[FEW:] else ''}"
        sentences.append(f"{words}.")
    return " ".join(sentences)


def show(
    *boards: AnyBoard,
    title: str | Sequence[str] = "",
    mark: Iterable[Cell] = (),
    corner: Cell = (0, 0),
) -> Picture:
    """Draw boards side by side. `title` is one title or one for each; `mark` lists cells to frame.

    An array of integers, such as neighbour counts, is drawn as numbers. For a slice of a larger
    board, `corner` says which cell is at its top left.
    """
    titles = [title] if isinstance(title, str) else list(title)
    if not boards or len(titles) > len(boards):
        raise ValueError("show needs at least one board, and at most one title for each.")
    panels, cells = [], [(i - corner[0], j - corner[1]) for i, j in mark]
    for board, name in zip(boards, titles + [""] * len(boards), strict=False):
        is_numbers = isinstance(board, np.ndarray) and board.dtype.kind in "iu"
        shape = guards.require_cells(np.asarray(board) != 0 if is_numbers else board)
        focus = [guards.require_cell(shape, *cell) for cell in cells]
        panels.append(Panel(str(name), np.array(board), {"focus": focus}, corner))
    picture = Shown.of(side_by_side(panels, describe(panels), focus="marked"))
    picture._ipython_display_()
    return picture


def compare(right: AnyBoard, results: Mapping[str, AnyBoard]) -> Picture:
    """Draw the right board beside others, with their wrong cells marked."""
    panels = [Panel("Right", np.array(right))]
    for title, board in results.items():
        panels.append(
            Panel(title, np.array(board), {"wrong": cells_of(np.not_equal(right, board))})
        )
    return Picture.of(side_by_side(panels, describe(panels)))


def source(*functions: Callable[..., Any]) -> Code:
    """Show the code of lifeteach's own functions."""
    return Code("\n\n\n".join(map(listing, functions)))


def course_map() -> Picture:
    """Draw the lessons, and which builds on which."""
    return Picture.of(diagrams.course_map())


def rule() -> Picture:
    """Draw the fate of a live and of a dead cell for each number of neighbours."""
    return Picture.of(diagrams.rule())


def references(board: list[list[bool]]) -> Picture:
    """Draw a small list of lists as it is in memory: one arrow for each reference."""
    guards.require_cells(board)
    return Picture.of(diagrams.references(board))


def memory(board: np.ndarray, arrays: Mapping[str, np.ndarray]) -> Picture:
    """Draw a small array as one block of bytes, and which of them each other array looks at."""
    guards.require_board(board)
    return Picture.of(diagrams.memory(board, arrays))


def invariant(height: int, width: int, i: int, j: int, reads: bool = False) -> Picture:
    """Draw what is old, new and saved just before (i, j). reads=True adds what that step reads."""
    guards.require_cell((height, width), i, j)
    return Picture.of(diagrams.invariant(height, width, i, j, reads))


def bits(words: Mapping[str, int], mark: int | None = None) -> Picture:
    """Draw 32-bit words as binary numbers are written, with bit 0 on the right."""
    return Picture.of(diagrams.bits([(name, word, mark) for name, word in words.items()]))


def sums(board: AnyBoard, i: int, columns: range) -> Picture:
    """Draw left, middle and right as they slide along row i, through `columns`, none at an edge."""
    width = guards.require_board(board)[1]
    guards.require_cell((len(board), width), i, 0)
    require_columns(columns, range(1, width - 1))
    return Picture.of(diagrams.sliding_sums(np.array(board), i, columns))


def rows(words: Mapping[str, np.ndarray], columns: range) -> Picture:
    """Draw up to 64 columns of each named row of uint64 words, as cells."""
    if not words:
        raise ValueError("There are no rows to draw.")
    for name, row in words.items():
        if not isinstance(row, np.ndarray) or row.dtype != np.uint64 or row.ndim != 1:
            raise TypeError(f"{name!r} should be a one-dimensional array of uint64 words.")
        require_columns(columns, range(64 * len(row)))
    cells = {name: fast.to_cells(row.copy(), 1, 64 * len(row))[0] for name, row in words.items()}
    return Picture.of(diagrams.packed_rows(cells, columns))


def counter() -> Picture:
    """Draw the circuit that adds a row of neighbours to every column's count."""
    return Picture.of(diagrams.counter())


def require_columns(columns: range, allowed: range) -> None:
    consecutive = isinstance(columns, range) and columns.step == 1 and 0 < len(columns) <= 64
    if not (consecutive and columns[0] in allowed and columns[-1] in allowed):
        raise ValueError(f"Give a range of 1 to 64 columns within {allowed}, not {columns!r}.")
