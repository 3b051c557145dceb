"""The still pictures that a lesson can ask for. `lifeteach.display.draw` gives them out."""

from collections.abc import Callable, Iterable, Mapping, Sequence

import numpy as np
from IPython.core.getipython import get_ipython
from IPython.display import display

from lifeteach import fast, guards
from lifeteach.board import AnyBoard, Cell, cells_of
from lifeteach_tools.course.figures import bit_diagrams, diagrams
from lifeteach_tools.course.figures.honeycomb import honeycomb
from lifeteach_tools.course.figures.overview import course_map
from lifeteach_tools.course.listing import Code, listing
from lifeteach_tools.pictures.charts import bars, lines
from lifeteach_tools.pictures.grids import side_by_side, summary
from lifeteach_tools.pictures.panel import Panel
from lifeteach_tools.pictures.picture import Picture
from lifeteach_tools.pictures.regions import regions
from lifeteach_tools.pictures.scene import Scene
from lifeteach_tools.running.limits import is_limited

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

    _shown_in: int | None = None  # the number of the last cell run that showed it

    def _ipython_display_(self) -> None:
        shell = get_ipython()
        # While a function is being checked it may be called thousands of times, so show nothing.
        if shell and not is_limited() and self._shown_in != shell.execution_count:
            self._shown_in = shell.execution_count
            data, metadata = self._repr_mimebundle_()
            display(data, metadata=metadata, raw=True)


def describe(panels: Sequence[Panel]) -> str:
    """Say what a reader would see: which cells are alive or marked, if they are few."""
    sentences = []
    for panel in panels:
        words = summary(panel)
        few_alive = panel.is_boolean and np.count_nonzero(panel.cells) <= FEW
        groups = {
            " at": cells_of(panel.cells) if few_alive else [],
            "; marked at": panel.marks.get("focus", []),
            "; wrong at": panel.marks.get("wrong", []),
        }
        for lead, cells in groups.items():
            if cells:
                words += f"{lead} {', '.join(map(panel.name_of, cells[:FEW]))}"
                words += " and more" if cells[FEW:] else ""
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
    titles += [""] * (len(boards) - len(titles))
    marked = [(i - corner[0], j - corner[1]) for i, j in mark]
    panels = []
    for board, name in zip(boards, titles, strict=True):
        is_numbers = isinstance(board, np.ndarray) and board.dtype.kind in "iu"
        shape = guards.require_cells(np.asarray(board) != 0 if is_numbers else board)
        focus = [guards.require_cell(shape, *cell) for cell in marked]
        panels.append(Panel(str(name), np.array(board), {"focus": focus}, corner))
    picture = Shown.of(side_by_side(panels, describe(panels), focus="marked"))
    picture._ipython_display_()
    return picture


def compare(right: AnyBoard, results: Mapping[str, AnyBoard]) -> Picture:
    """Draw the correct board, `right`, beside others, with their wrong cells crossed out."""
    panels = [Panel("Correct", np.array(right))]
    for title, board in results.items():
        wrong = cells_of(np.not_equal(right, board))
        panels.append(Panel(title, np.array(board), {"wrong": wrong}))
    return Picture.of(side_by_side(panels, describe(panels)))


def source(*functions: Callable[..., object]) -> Code:
    """Show the code of lifeteach's own functions."""
    return Code("\n\n\n".join(map(listing, functions)))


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
    """Draw 32-bit words as binary numbers, with bit 0 on the right and `mark` framed."""
    values = "; ".join(f"{name} is {int(word) % 2**32:b}" for name, word in words.items())
    scene = Scene(f"Words in binary, with bit 0 on the right: {values}.")
    named = [bit_diagrams.NamedWord(name, int(word), mark) for name, word in words.items()]
    bit_diagrams.binary_words(scene, named)
    return Picture.of(scene)


def sums(board: AnyBoard, i: int, columns: range) -> Picture:
    """Draw left, middle and right as they slide along row i, through `columns`, none at an edge."""
    height, width = guards.require_board(board)
    guards.require_cell((height, width), i, 0)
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
    return Picture.of(bit_diagrams.packed_rows(cells, columns))


def counter() -> Picture:
    """Draw the circuit that adds two rows of neighbours to every column's count."""
    return Picture.of(bit_diagrams.counter())


def require_columns(columns: range, allowed: range) -> None:
    consecutive = isinstance(columns, range) and columns.step == 1 and 0 < len(columns) <= 64
    if not (consecutive and columns[0] in allowed and columns[-1] in allowed):
        raise ValueError(f"Give a range of 1 to 64 columns within {allowed}, not {columns!r}.")
