"""Where on the board each loop of a step has got to, whatever its variables are called.

A loop's position is whichever pair of expressions, such as (row, col - 1), comes after every cell
written so far and before every cell written later. We try each likely pair until one fits.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import pairwise, product
from types import CodeType
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lifeteach.board import Cell
from lifeteach_tools.course.invariant.runs import HeadState, StepRun
from lifeteach_tools.pictures.arrays import is_whole
from lifeteach_tools.running.loops import Loop
from lifeteach_tools.running.trace import Head

SHORT = 9  # a loop of no more turns, or a list of no more entries, is within one 3 x 3 window
MOST_STATES = 200  # of one loop in one run: more would add time, and show nothing new
OFFSETS = (0, -1, 1, -2, 2)
SIZES = ("_height", "_width")


@cache
def compiled(expression: str) -> CodeType:
    return compile(expression, "<expression>", "eval")


class Term(NamedTuple):
    """An expression in the function's variables, plus a number: Term("j", -1) is `j-1`."""

    base: str  # empty if the term is only a number
    offset: int = 0

    def __str__(self) -> str:
        if not self.base:
            return str(self.offset)
        return f"{self.base}{self.offset:+}" if self.offset else self.base

    def plus(self, more: int) -> "Term":
        return Term(self.base, self.offset + more)

    def at(self, state: HeadState) -> int:
        return int(eval(compiled(self.base or "0"), {}, state.values)) + self.offset


class Edge(NamedTuple):
    """The heads at which a counter has one value, such as its first."""

    counter: Term
    value: Term

    def __str__(self) -> str:
        return f"{self.counter} is {self.value}"

    @property
    def code(self) -> str:
        return f"{self.counter} == {self.value}"

    def has(self, state: HeadState) -> bool:
        return self.counter.at(state) == self.value.at(state)


@dataclass
class Sweep:
    """A loop that crosses the board. At its head, the cells before (row, column) are written."""

    loop: Loop
    states: list[HeadState]  # at its heads, in every run
    row: Term
    column: Term
    down: int  # 1, or -1 if the rows are taken from the bottom
    across: int  # 1, or -1 if the columns are taken from the right

    def changes(self, value: Callable[[HeadState], float]) -> bool:
        """Say whether a turn of this loop ever changes a value. A NaN counts as no change."""
        turns = (pair for pair in pairwise(self.states) if pair[1].head.turn)
        return any(abs(value(after) - value(before)) > 0 for before, after in turns)

    def moves(self, term: Term) -> bool:
        """Say whether a turn of this loop ever changes an index."""
        return self.changes(term.at)

    @cached_property
    def by_cell(self) -> bool:
        """Whether each turn does one cell, and not a whole row."""
        return self.moves(self.column)

    @cached_property
    def anchor(self) -> Term:
        """The column that the variables speak of. A loop that only fills a row has its own."""
        if self.by_cell or self.moves(self.row):
            return self.column
        return next(filter(self.moves, map(Term, _counters(self.states))), self.column)

    @cached_property
    def ends(self) -> list[Edge]:
        """The loop's first head and its last, such as j = 0 and j = width."""
        counter = Term((self.anchor if self.moves(self.anchor) else self.row).base)
        firsts = [state for state in self.states if not state.head.turn]
        lasts = [state for state in self.states if state.head.leaving]
        return [Edge(counter, usual_value(counter, some)) for some in (firsts, lasts) if some]

    @property
    def edge_rows(self) -> list[Edge]:
        """The top row and the bottom row, for a loop over the cells."""
        rows = (Term("", 0), Term("_height", -1)) if self.by_cell and self.row.base else ()
        return [Edge(self.row, row) for row in rows]

    def can_place(self, state: HeadState) -> bool:
        """Say whether there is a position here. `for i, j in cells` has none at its exit."""
        codes = [compiled(str(term)) for term in (self.row, self.column, self.anchor)]
        return all(is_whole(state.values.get(name)) for code in codes for name in code.co_names)

    def cell_at(self, state: HeadState) -> Cell | None:
        """Return the cell that the turn which begins at this head will do."""
        if state.head.leaving or not self.by_cell or not self.can_place(state):
            return None
        cell = self.row.at(state), self.column.at(state)
        return cell if state.run.has_cell(*cell) else None


# A loop has None if it takes the cells in no order that we know.
Sweeps = Mapping[Loop, Sweep | None]


def usual_value(term: Term, states: Sequence[HeadState]) -> Term:
    """Return what a term most often is in these states, as a number or by the board's size."""
    values = [
        Term(size, term.at(state) - Term(size).at(state))
        for size in ("", *SIZES)
        for state in _one_a_run(states)
    ]
    return max(values, key=values.count)


def find_sweeps(runs: Iterable[StepRun]) -> Sweeps:
    """Place each loop whose length grows with the board."""
    states: dict[Loop, list[HeadState]] = defaultdict(list)
    for run in runs:
        taken = Counter[Loop]()
        for head in run.trace.heads:
            taken[head.loop] += 1
            if taken[head.loop] <= MOST_STATES and not _has_lost_its_indices(head, run):
                states[head.loop].append(HeadState(run, head))
    return {loop: _place(loop, some) for loop, some in states.items() if _is_long(loop, some)}


def cells_worked_on(run: StepRun, sweeps: Sweeps) -> list[Cell | None]:
    """Return the cell in hand at each moment of a run.

    That is the position of the loop over the cells. Outside such a loop, it is the next cell to be
    written, if that happens before the next head of a long loop.
    """
    moments = run.trace.moments
    heads = {head.moment: head for head in run.trace.heads if head.loop in sweeps}
    cells: list[Cell | None] = []
    for start, end in pairwise([0, *heads, len(moments) - 1]):
        head = heads.get(start)
        sweep = sweeps[head.loop] if head else None
        position = sweep.cell_at(HeadState(run, head)) if head and sweep else None
        # Go backwards through these moments, so as to know which write is coming.
        coming = None
        backwards = []
        for moment in reversed(moments[start:end]):
            match [index for array, index in moment.writes if array is run.canvas]:
                case [(i, j)]:
                    coming = i, j
            backwards.append(position or coming)
        cells += reversed(backwards)
    return [*cells, None]


def _one_a_run(states: Iterable[HeadState]) -> Iterable[HeadState]:
    """Keep the last state of each run, so that a large board counts no more than a small one."""
    return {state.run: state for state in states}.values()


def _counters(states: Sequence[HeadState]) -> list[str]:
    """List the variables that are whole numbers in every state, the likeliest indices first."""
    first = states[0]
    names = [n for n in first.values if all(is_whole(state.values.get(n)) for state in states)]
    targets = {name for head in first.moment.inside for name in head.loop.targets}
    return sorted(
        set(names) - set(SIZES),
        key=lambda name: (name not in targets, name not in first.moment.values, name),
    )


def _has_lost_its_indices(head: Head, run: StepRun) -> bool:
    """Say whether this is the exit of a loop like `for i, j in cells`, which has no next (i, j)."""
    if not head.leaving or head.counter:
        return False
    values = run.trace.moments[head.moment + 1].values
    return any(is_whole(values.get(name)) for name in head.loop.targets)


def _is_long(loop: Loop, states: list[HeadState]) -> bool:
    """Say whether a loop crosses the board, and not only one cell's window."""
    if any(state.head.turn > SHORT for state in states):
        return True
    # A run that fails may never get far, so a loop that writes the board counts as well.
    return any(
        head.loop == loop
        for state in _one_a_run(states)
        for k in state.run.writes[0, :40]  # the moments of its first writes
        for head in state.run.trace.moments[k].inside
    )


def _place(loop: Loop, states: list[HeadState]) -> Sweep | None:
    """Try each order, row and column in turn, for a position that fits every state.

    Each array here has an entry for each state, so that one test tries a position on them all.
    """
    rows = _candidates(states, 0)
    columns = _candidates(states, 1)
    values = {base: np.array([Term(base).at(state) for state in states]) for base in rows + columns}
    height = values["_height"]
    width = values["_width"]
    size = height * width

    for down, across in product((1, -1), repeat=2):
        least, most = np.array([_cells_done(state, down, across) for state in states]).T
        for row in map(Term._make, product(rows, OFFSETS)):
            start = _forwards(values[row.base] + row.offset, down, height) * width
            if (start + width < least).any() or (np.minimum(start, size) > most).any():
                continue  # no column can mend the wrong row
            for column in map(Term._make, product(columns, OFFSETS)):
                along = _forwards(values[column.base] + column.offset, across, width)
                done = np.clip(start + np.clip(along, 0, width), 0, size)
                if ((least <= done) & (done <= most)).all():
                    return Sweep(loop, states, row, column, down, across)
    return None


def _candidates(states: list[HeadState], axis: int) -> list[str]:
    """List the expressions that might give the row (axis 0) or the column (axis 1), best first."""
    names = _counters(states)
    flattened = ("{} // _width", "{} % _width")[axis]  # for one loop over all the cells
    bases = ["", SIZES[axis], *names, *map(flattened.format, names)]
    # A faulty step may write so few cells that anything fits, so try the loop's own counter first.
    own = [head.loop.counter for head in states[0].moment.inside[axis : axis + 1]]
    return sorted(bases, key=lambda base: base not in own)


def _forwards(index: NDArray[np.int_], step: int, size: int | NDArray[np.int_]) -> NDArray[np.int_]:
    """Count an index from the side at which the loop starts."""
    return index if step > 0 else size - 1 - index


def _cells_done(state: HeadState, down: int, across: int) -> tuple[int, int]:
    """Return the fewest and the most cells that can be finished here, if taken in this order."""
    when, rows, columns = state.run.writes
    height, width = state.run.old.shape
    ranks = _forwards(rows, down, height) * width + _forwards(columns, across, width)
    k = when.searchsorted(state.head.moment)
    return ranks[:k].max(initial=-1) + 1, ranks[k:].min(initial=height * width)
