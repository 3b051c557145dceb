"""What a value means: the one sum of nearby cells that it equals, whenever it is seen.

This is a linear fit. Each cell within two of the place where the value was seen is an unknown
weight, and a fit counts only if whole-number weights give every value exactly.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from lifeteach_tools.course.invariant.sweeps import Run, Term

NUMERIC: Any = (int, float, np.integer, np.floating)
REACH = 2
NEAR = range(-REACH, REACH + 1)


class Near(NamedTuple):
    """A cell of the old board or the new one, counted from the place where a value was seen."""

    board: str
    down: int
    across: int


NUMBERS = ("one", "row", "column", "height", "width")
CELLS = tuple(Near(*near) for near in product(("old", "new"), NEAR, NEAR))
UNKNOWNS = (*NUMBERS, *CELLS)
# What to fit a value with, the simplest first.
CHOICES: list[Sequence[Any]] = [
    *(("one", *more) for more in [(), *zip(NUMBERS[1:]), ("column", "width"), ("row", "height")]),
    ("one", *CELLS[: len(CELLS) // 2]),
    ("one", *CELLS),
]
WINDOW = {Near("old", *near) for near in product((-1, 0, 1), repeat=2)}


class Seen(NamedTuple):
    """A value, and the place on the board at which a run had it."""

    run: Run
    i: int
    j: int
    value: float

    def unknowns(self) -> Any:
        run, i, j, _ = self
        if (i, j) not in run.surroundings:
            (height, width), boards = run.old.shape, {"old": run.old, "new": run.result}
            cells = [
                0 <= i + a < height and 0 <= j + b < width and boards[board][i + a, j + b]
                for board, a, b in CELLS
            ]
            run.surroundings[i, j] = np.array([1, i, j, height, width, *cells], float)
        return run.surroundings[i, j]

    def is_inland(self) -> bool:
        """Say whether this is too far from the edges for a slip there to show."""
        height, width = self.run.old.shape
        return REACH <= self.i < height - REACH and REACH <= self.j < width - REACH


def number(value: Any) -> float:
    """Return a value as a number, or as NaN, which fits nothing."""
    if isinstance(value, np.bool_):
        return 1.0 if value else 0.0
    return float(value) if isinstance(value, NUMERIC) and abs(value) < 1e9 else np.nan


def is_label(term: Term) -> bool:
    """Say whether a term reads well after "row" or "column", as `i` does and `row` does not."""
    return len(term.base) < 2


@dataclass(frozen=True)
class Meaning:
    weights: dict[Any, int]  # keyed as UNKNOWNS

    @property
    def cells(self) -> list[Near]:
        return [near for near in self.weights if isinstance(near, Near)]

    @property
    def is_plain_sum(self) -> bool:
        return all(isinstance(near, Near) and n == 1 for near, n in self.weights.items())

    @property
    def column(self) -> int | None:
        """If this is the old sum of three cells of one column, how far across that column is."""
        columns = (b for b in NEAR if self.weights == {Near("old", a, b): 1 for a in (-1, 0, 1)})
        return next(columns, None)

    @property
    def is_count(self) -> bool:
        return self.is_plain_sum and set(self.cells) | {Near("old", 0, 0)} == WINDOW

    def moved(self, down: int, across: int) -> "Meaning":
        return Meaning(
            {Near(c.board, c.down + down, c.across + across): self.weights[c] for c in self.cells}
        )

    def as_old(self) -> "Meaning":
        """Return what a faulty step should have had, where it has cells that it has written."""
        return Meaning(
            {
                near._replace(board="old") if isinstance(near, Near) else near: weight
                for near, weight in self.weights.items()
            }
        )

    def expected(self, seen: Seen) -> int:
        unknowns = seen.unknowns()
        return int(sum(unknowns[UNKNOWNS.index(key)] * n for key, n in self.weights.items()))

    def code(self, row: Term, column: Term) -> str:
        cell = "_cell(_{}, {}, {})"
        lone = self.is_plain_sum and len(self.cells) == 1
        return self._sum(row, column, cell if lone else f"int({cell})")

    def words(self, row: Term, column: Term) -> str:
        if self.column is not None and is_label(column):
            return f"the old sum of column {column.plus(self.column)}"
        if self.is_count:
            counted = "the window round" if len(self.cells) == len(WINDOW) else "the neighbours of"
            return f"the old sum of {counted} ({row}, {column})"
        if self.is_plain_sum and len(self.cells) > 2:
            first, last = min(self.cells), max(self.cells)
            block = product(range(first.down, last.down + 1), range(first.across, last.across + 1))
            if set(self.cells) == {Near("old", *near) for near in block}:
                ends = (f"({row.plus(c.down)}, {column.plus(c.across)})" for c in (first, last))
                return f"the old sum of the cells from {' to '.join(ends)}"
        return self._sum(row, column, "{} cell ({}, {})")

    def _sum(self, row: Term, column: Term, cell: str) -> str:
        names = dict(zip(NUMBERS, ("1", row, column, "_height", "_width"), strict=True))
        parts = []
        for key, weight in sorted(self.weights.items(), key=lambda pair: pair[0] == "one"):
            if isinstance(key, Near):
                text = cell.format(key.board, row.plus(key.down), column.plus(key.across))
            else:
                text = str(names[key]) if str(names[key]).isidentifier() else f"({names[key]})"
            times = "" if abs(weight) == 1 else f"{abs(weight)} * "
            parts += [
                "+" if weight > 0 else "-",
                str(abs(weight)) if key == "one" else times + text,
            ]
        return " ".join(parts).removeprefix("+ ") or "0"


def explain(seen: Sequence[Seen]) -> Meaning | None:
    """Return the simplest meaning that gives every one of these values."""
    values = np.array([each.value for each in seen])
    if not seen or np.isnan(values).any():
        return None
    table = np.array([each.unknowns() for each in seen])
    for choice in CHOICES:
        known = table[:, [UNKNOWNS.index(key) for key in choice]]
        weights = np.linalg.lstsq(known.T @ known, known.T @ values, rcond=1e-9)[0].round()
        if (known @ weights == values).all():
            return Meaning({key: int(n) for key, n in zip(choice, weights, strict=True) if n})
    return None


def intended(seen: Sequence[Seen]) -> Meaning | None:
    """Return the sum of old cells that a faulty step's value was meant to be, if that is plain.

    Most faults are at the edges, so go by the rest of the board. Others keep a cell after it has
    been overwritten, so take a new cell for the old one. Only the cell in hand may well be new.
    """
    inland = [each for each in seen if each.is_inland()]
    meaning = explain(inland) if len(inland) > len(CELLS) else None
    if not meaning or not meaning.cells or Near("new", 0, 0) in meaning.weights:
        return None
    meant = meaning.as_old()
    is_familiar = meant.column is not None or meant.is_count or len(meant.cells) == 1
    return meant if meaning.is_plain_sum and is_familiar else None


def told_apart(
    meanings: dict[str, Meaning], seen: dict[str, list[Seen]], across: int
) -> dict[str, Meaning]:
    """Sliding in the wrong order leaves two sums alike. The one that starts at 0 should trail."""
    result = dict(meanings)
    for name, meaning in meanings.items():
        is_twin = meaning.column is not None and list(meanings.values()).count(meaning) > 1
        if is_twin and meaning.moved(0, -across) not in meanings.values():
            starts = [s for s in seen[name] if s.j == (0 if across > 0 else s.run.old.shape[1] - 1)]
            if not any(start.value for start in starts):
                result[name] = meaning.moved(0, -across)
    return result
