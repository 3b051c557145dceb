"""The one sum of nearby cells that a value equals, wherever on the board it is observed.

This is linear regression. Each cell within two of the place where the value was observed has an
unknown weight, and a fit counts only if whole-number weights give every value exactly. For the
lesson's `left`, the three old cells of column j-1 get weight 1, and everything else gets 0.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lifeteach_tools.course.invariant.runs import StepRun
from lifeteach_tools.course.invariant.sweeps import Term

REACH = 2
NEARBY = range(-REACH, REACH + 1)


class Near(NamedTuple):
    """A cell of the "old" board or the "new" one, counted from where a value was observed."""

    board: str
    down: int
    across: int


Feature = Near | str  # something that a value may depend on
NUMBERS = ("one", "row", "column", "_height", "_width")
OLD_CELLS, NEW_CELLS = (
    [Near(board, *offset) for offset in product(NEARBY, NEARBY)] for board in ("old", "new")
)
FEATURES = (*NUMBERS, *OLD_CELLS, *NEW_CELLS)
# The features to try together, besides "one", the simplest first.
MODELS: list[Sequence[Feature]] = [
    [],
    *([number] for number in NUMBERS[1:]),
    ["column", "_width"],
    ["row", "_height"],
    OLD_CELLS,
    OLD_CELLS + NEW_CELLS,
]
CENTRE = Near("old", 0, 0)
WINDOW = {Near("old", *offset) for offset in product((-1, 0, 1), repeat=2)}


def as_number(value: object) -> float:
    """Return a value as a number, or else as NaN, which fits nothing."""
    if isinstance(value, np.bool_):
        return 1.0 if value else 0.0  # `float` takes far longer
    if isinstance(value, int | float | np.integer | np.floating) and -1e9 < value < 1e9:
        return float(value)
    return np.nan


class Observation(NamedTuple):
    """A value, and the place on the board at which a run had it."""

    run: StepRun
    i: int
    j: int
    value: float

    def features(self) -> NDArray[np.float64]:
        """Return the value of each of FEATURES here."""
        run, i, j, _ = self
        if (i, j) not in run.surroundings:
            # "clip" reads anything that is off the board from its dead border.
            rows = run.bordered.take(np.add(NEARBY, i + 1), axis=1, mode="clip")
            cells = rows.take(np.add(NEARBY, j + 1), axis=2, mode="clip")
            run.surroundings[i, j] = np.append([1.0, i, j, *run.old.shape], cells)
        return run.surroundings[i, j]


def is_label(term: Term) -> bool:
    """Say whether a term reads well after "row" or "column", as `i` does and `row` does not."""
    return len(term.base) < 2


@dataclass(frozen=True)
class Formula:
    """A weighted sum of features."""

    weights: dict[Feature, int]

    @property
    def cells(self) -> list[Near]:
        return [feature for feature in self.weights if isinstance(feature, Near)]

    @property
    def is_plain_sum(self) -> bool:
        """Whether it only adds up cells, each once."""
        return self.weights == dict.fromkeys(self.cells, 1)

    @property
    def column(self) -> int | None:
        """If this is the old sum of three cells of one column, how far across that column is."""
        return next((across for across in NEARBY if self == column_sum(across)), None)

    @property
    def is_count(self) -> bool:
        """Whether this is the old count of neighbours, with or without the cell itself."""
        return self.is_plain_sum and {*self.cells, CENTRE} == WINDOW

    def value(self, place: Observation) -> int:
        features = place.features()
        return int(sum(features[FEATURES.index(f)] * weight for f, weight in self.weights.items()))

    def code(self, row: Term, column: Term) -> str:
        """Write it in Python, for a clause, at the place (row, column)."""
        cell = "_cell(_{}, {}, {})"
        is_one_cell = self.is_plain_sum and len(self.cells) == 1
        return self._written_out(row, column, cell if is_one_cell else f"int({cell})")

    def words(self, row: Term, column: Term) -> str:
        """Write it in English, at the place (row, column)."""
        if self.column is not None and is_label(column):
            return f"the old sum of column {column.plus(self.column)}"
        if self.is_count:
            counted = "the window round" if CENTRE in self.cells else "the neighbours of"
            return f"the old sum of {counted} ({row}, {column})"
        if len(self.cells) > 2:
            first = min(self.cells)
            last = max(self.cells)
            block = product(range(first.down, last.down + 1), range(first.across, last.across + 1))
            if self == old_cells(*block):
                ends = (f"({row.plus(c.down)}, {column.plus(c.across)})" for c in (first, last))
                return f"the old sum of the cells from {' to '.join(ends)}"
        return self._written_out(row, column, "{} cell ({}, {})")

    def _written_out(self, row: Term, column: Term, cell: str) -> str:
        """Write it term by term. `cell` is a template for a board, a row and a column."""
        text = ""
        for feature, weight in self.weights.items():
            if isinstance(feature, Near):
                at = row.plus(feature.down), column.plus(feature.across)
                name = cell.format(feature.board, *at)
            else:
                name = str({"row": row, "column": column}.get(feature, feature))
                name = name if name.isidentifier() else f"({name})"
            times = "" if abs(weight) == 1 else f"{abs(weight)} * "
            text += " + " if weight > 0 else " - "
            text += str(abs(weight)) if feature == "one" else times + name
        return text.removeprefix(" +").strip() or "0"


def old_cells(*offsets: tuple[int, int]) -> Formula:
    """Return the sum of the old cells that are this far (down, across) from the place."""
    return Formula({Near("old", *offset): 1 for offset in offsets})


def column_sum(across: int) -> Formula:
    return old_cells((-1, across), (0, across), (1, across))


def fit_formula(observations: Sequence[Observation]) -> Formula | None:
    """Return the simplest formula that gives every one of these values, if there is one."""
    values = np.array([each.value for each in observations])
    if not observations or np.isnan(values).any():
        return None
    table = np.array([each.features() for each in observations])
    for model in MODELS:
        features = [*model, "one"]
        known = table[:, [FEATURES.index(feature) for feature in features]]
        weights = np.linalg.lstsq(known.T @ known, known.T @ values, rcond=1e-9)[0].round()
        if (known @ weights == values).all():
            return Formula({f: int(n) for f, n in zip(features, weights, strict=True) if n})
    return None
