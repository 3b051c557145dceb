"""What a step's variables are meant to hold, even when the step is faulty.

A formula fitted to faulty code describes the fault. With `j` typed for `j + 1`, `middle` really is
the sum of column j-1 nearly everywhere, and the one place where it is correct would look wrong. So
nothing is learnt here. We only look for the parts of the method that the course teaches, and hold
each to what it should be: three column sums, a count of neighbours, and a saved row. A variable
that is not plainly one of those is never blamed.
"""

from ast import stmt
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise, permutations, takewhile
from math import isnan
from typing import NamedTuple

from lifeteach.board import Cell
from lifeteach_tools.course.invariant.fitting import Fit, carried, fit_row, fit_with_exceptions
from lifeteach_tools.course.invariant.formulas import (
    FEATURES,
    REACH,
    Formula,
    Near,
    Observation,
    as_number,
    column_sum,
    fit_formula,
    old_cells,
)
from lifeteach_tools.course.invariant.guesses import (
    Guess,
    NumberGuess,
    Quantity,
    RowGuess,
    columns_of,
)
from lifeteach_tools.course.invariant.runs import HeadState, StepRun
from lifeteach_tools.course.invariant.sweeps import Sweep, Sweeps, cells_worked_on
from lifeteach_tools.running.trace import Moment

LESSONS_SUMS = (Quantity("left"), Quantity("middle"))
Roles = dict[str, Formula]  # what each variable should be when one statement uses it


class Use(NamedTuple):
    """One execution of a statement, in the work on one cell."""

    run: StepRun
    moment: Moment
    cell: Cell

    def observe(self, name: str) -> Observation:
        return Observation(self.run, *self.cell, as_number(self.moment.values.get(name)))

    def has(self, name: str, formula: Formula) -> bool:
        """Say whether a variable equals a formula here."""
        observed = self.observe(name)
        return observed.value == formula.value(observed)


def uses_in(run: StepRun, sweeps: Sweeps) -> Iterator[tuple[int, stmt, Use]]:
    """Yield each moment's statement, leaving out those in a short loop, whose sums are partial."""
    for k, cell in enumerate(cells_worked_on(run, sweeps)):
        moment = run.trace.moments[k]
        in_short_loop = any(head.loop not in sweeps for head in moment.inside)
        if cell and moment.statement and not in_short_loop and not moment.head:
            yield k, moment.statement, Use(run, moment, cell)


class Intent:
    """The parts of the method that a step has, as its runs on the sample boards show."""

    def __init__(self, runs: Sequence[StepRun], sweeps: Sweeps) -> None:
        uses: dict[stmt, list[Use]] = defaultdict(list)
        for run in runs:
            for _, statement, use in uses_in(run, sweeps):
                uses[statement].append(use)

        self.roles: dict[stmt | None, Roles] = defaultdict(dict)
        self.sums: dict[int, str] = {}  # the variable for each of columns -1, 0 and 1
        self._additions: list[Use] = []  # where the three sums are used together
        for statement, some in uses.items():
            moment = some[0].moment
            read, _ = moment.call.outline.uses(statement)
            names = [name for name in sorted(read) if not isnan(some[0].observe(name).value)]
            sweep = sweeps[moment.inside[-1].loop] if moment.inside else None
            if sweep and sweep.by_cell and (sums := _three_sums(sweep, names, some)):
                self.sums = sums
                self._additions += some
                self.roles[statement] = {name: column_sum(n) for n, name in sums.items()}
            for name in names:
                if count := _count([use.observe(name) for use in some]):
                    self.roles[statement][name] = count

    def invariant(self, sweep: Sweep) -> Fit:
        """Return the invariant that a faulty loop over the cells was meant to keep."""
        rows, numbers = carried(sweep)
        # The lesson's method has one row, and saves into it a cell at a time.
        is_lessons = len(rows) == 1 and not _is_replaced_whole(sweep, rows[0])
        saved = [guess for row in rows if (guess := _saved_row(sweep, row, is_lessons))]
        sums = list(self._carried_sums(sweep))
        # Where a fault hides what the lesson's own variables hold, their names are the best guide.
        by_name = []
        if is_lessons and not saved and Quantity("above") in rows:
            by_name += rows
        if not sums and set(LESSONS_SUMS) <= set(numbers):
            by_name += LESSONS_SUMS
        return Fit(sweep, saved + sums, by_name=by_name if _writes_in_step(sweep) else ())

    def _carried_sums(self, sweep: Sweep) -> Iterator[Guess]:
        """Find which variable holds each sum at the loop's head.

        That is usually the sum's own. But a step that slides at the top of its turn has the coming
        `left` in `middle`, and one that starts its sums under `if j == 0` has nothing at first.
        """
        turns = [
            (HeadState(use.run, use.moment.inside[-1]), use.moment.values)
            for use in self._additions
            if use.moment.inside[-1].loop == sweep.loop
        ]
        free = list(self.sums.values())
        for across, name in self.sums.items():
            for holder in sorted(free, key=lambda other: other != name):
                misses = [
                    state.head.turn
                    for state, values in turns
                    if not state.needs(holder) or state.values[holder] != values.get(name)
                ]
                if not any(misses) and len(misses) < len(turns):
                    unless = sweep.ends[:1] if misses else ()
                    formula = column_sum(across)
                    yield NumberGuess(quantity=Quantity(holder), formula=formula, unless=unless)
                    free.remove(holder)
                    break


def _three_sums(sweep: Sweep, names: list[str], uses: list[Use]) -> dict[int, str]:
    """Pick out the sums of columns -1, 0 and 1 among the variables that a statement uses.

    Correct sums show five signs. Each has its own column's sum at the board's first cell, before
    anything has been saved or slid (three signs), and two take over a neighbour's value in the
    next turn (two more). A fault spoils one or two, so we take the reading that shows the most.
    """
    columns = (-sweep.across, 0, sweep.across)  # the trailing one first
    firsts = [use for use in uses if not any(head.turn for head in use.moment.inside)]
    steps = [(a, b) for a, b in pairwise(uses) if b.cell == (a.cell[0], a.cell[1] + sweep.across)]

    def starts_as(name: str, across: int) -> bool:
        return {use.has(name, column_sum(across)) for use in firsts} == {True}

    def takes_over(name: str, other: str) -> bool:
        return {b.observe(name).value == a.observe(other).value for a, b in steps} == {True}

    readings = defaultdict(list)  # by how many signs they show
    for reading in permutations(set(names) - {sweep.row.base, sweep.column.base}, 3):
        trailing, middle, leading = reading
        starts = list(map(starts_as, reading, columns))
        slides = [takes_over(trailing, middle), takes_over(middle, leading)]
        if (starts[0] or slides[0]) and (starts[2] or slides[1]):  # or it may be any variable
            readings[sum(starts + slides)].append(reading)
    # A step that writes each cell late has sums that slide well, but belong to another cell.
    enough = 3 if _writes_in_step(sweep) else 4
    most = max(readings, default=0)
    if most < enough or len(readings[most]) > 1:
        return {}
    return dict(zip(columns, readings[most][0], strict=True))


def _count(observations: list[Observation]) -> Formula | None:
    """Return the count of neighbours, if that is what these values were meant to be.

    Many faults are at the edges, so go by the rest of the board. Others count a neighbour after it
    has been overwritten, so take a new cell for the old one.
    """
    inland = [
        each
        for each in observations
        if min(each.i, each.j) >= REACH and each.run.has_cell(each.i + REACH, each.j + REACH)
    ]
    formula = fit_formula(inland) if len(inland) >= len(FEATURES) else None
    if not formula or not formula.is_plain_sum or Near("new", 0, 0) in formula.cells:
        return None
    meant = old_cells(*((near.down, near.across) for near in formula.cells))
    return meant if meant.is_count else None


def _saved_row(sweep: Sweep, row: Quantity, is_lessons: bool) -> Guess | None:
    """Say what a carried row should hold: old cells of this row, then of the one before.

    Only a row that is used as the lesson's is can be held to a claim that it does not keep.
    """
    pad, lag = _layout(sweep, row)
    this_row = old_cells((0, -pad))
    last_row = old_cells((-sweep.down, -pad))
    match fit_with_exceptions(sweep, row, fit_row):
        case [RowGuess(passed=passed, ahead=ahead) as found, *_]:
            holds_old_cells = passed in (this_row, last_row) and ahead in (this_row, last_row)
            if holds_old_cells and not (is_lessons and _uses_a_wrong_start(sweep, found)):
                return found  # it fits every run, so nothing in this row will be blamed
    entries = [as_number(entry) for state in sweep.states for entry in row.entries(state.values)]
    if is_lessons and _writes_in_step(sweep) and set(entries) <= {0, 1}:
        return RowGuess(quantity=row, passed=this_row, ahead=last_row, split=lag * sweep.across)
    return None


def _is_replaced_whole(sweep: Sweep, row: Quantity) -> bool:
    """Say whether a row changes only between rows of the board, as with `above = current`."""
    changes = any(
        state.run is before.run and row.entries(state.values) != row.entries(before.values)
        for before, state in pairwise(sweep.states)
    )
    return changes and not _lags(sweep, row)


def _lags(sweep: Sweep, row: Quantity) -> set[int]:
    """Say how far from entry j turn j writes to a row."""
    return {
        c - sweep.column.at(state)
        for state in sweep.states
        for moment in _turn(state)
        for c in columns_of(row, moment, moment.writes)
    }


def _layout(sweep: Sweep, row: Quantity) -> tuple[int, int]:
    """Say how many entries come before column 0's, and how far from entry j turn j saves.

    That is (0, 0) for the lesson's `above[j] = ...`, (1, 1) for `above[j + 1] = ...` in a padded
    row, and (0, -1) for a step that saves each cell a turn late.
    """
    spare = min(len(row.entries(state.values)) - state.values["_width"] for state in sweep.states)
    lags = _lags(sweep, row)
    lag = lags.pop() if len(lags) == 1 else None
    if lag is not None and 0 <= lag <= spare:
        return lag, lag
    if lag == -sweep.across:
        return 0, -sweep.across
    pad = max(spare, 0) // 2  # its writes are no guide, so expect the same padding at each end
    return pad, pad


def _turn(state: HeadState) -> Iterator[Moment]:
    """Yield the moments of the turn that begins at this head."""
    later = islice(state.run.trace.moments, state.head.moment, None)
    return takewhile(lambda moment: state.head in moment.inside, later)


def _uses_a_wrong_start(sweep: Sweep, guess: Guess) -> bool:
    """Say whether a row differs in the board's first row, and is read before it is written."""
    first_row = sweep.edge_rows[:: sweep.down][:1]
    return any(edge in guess.unless for edge in first_row) and any(
        array.written.get(index, k) >= k
        for k, moment in enumerate(sweep.states[0].run.trace.moments)
        for array, index in moment.reads
        if array is moment.arrays.get(guess.quantity.variable)
    )


def _writes_in_step(sweep: Sweep) -> bool:
    """Say whether each turn writes the cell at its own counters, and not (i, j-1) or the like."""
    return not sweep.row.offset and not sweep.column.offset
