"""One run of a step of Life, read cell by cell, with each value in it that is wrong."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from math import isnan
from types import FunctionType
from typing import NamedTuple

import numpy as np

from lifeteach import life
from lifeteach.board import Board, Cell, cells_of
from lifeteach_tools.course.invariant.fitting import Fit, fit_loop
from lifeteach_tools.course.invariant.formulas import Formula, Observation
from lifeteach_tools.course.invariant.guesses import Quantity, RowGuess, columns_of, observe_row
from lifeteach_tools.course.invariant.intent import Intent, uses_in
from lifeteach_tools.course.invariant.runs import HeadState, StepRun, sample_runs
from lifeteach_tools.course.invariant.sweeps import Term, cells_worked_on, find_sweeps
from lifeteach_tools.course.phrases import alive_or_dead, counted
from lifeteach_tools.running.limits import Limits, Stopped, limited
from lifeteach_tools.running.watched import Index, Storage

SECONDS = 5  # for one traced run


class WrongValue(NamedTuple):
    """A variable or a cell that is not what it should be, and a sentence that says so."""

    moment: int
    cell: Cell | None  # the one being worked on
    variable: str | None  # such as "left" or "above[2]", or None if the cell itself is wrong
    should_be: int
    text: str


@dataclass
class SavedEntry:
    """One entry of a saved row, as the stepper draws it."""

    value: object
    row: int | None = None  # the one that it was saved from
    is_wrong: bool = False


class StepAnalysis:
    """A run on one board, and what runs on the sample boards show about the step's variables.

    Throughout, `k` is the number of a moment in that run's trace.
    """

    def __init__(self, limits: Limits, function: FunctionType, *boards: Board) -> None:
        self.function = function
        self.run = StepRun(limits, function, *boards)
        self.trace = self.run.trace
        self.samples = [] if isinstance(self.run.error, Stopped) else sample_runs(limits, function)
        runs = [self.run, *self.samples]
        self.is_faulty = not all(run.is_correct for run in runs)
        self.sweeps = find_sweeps(runs)
        self.cells = cells_worked_on(self.run, self.sweeps)  # one for each moment

    @cached_property
    def intent(self) -> Intent:
        return Intent(self.samples, self.sweeps)

    @cached_property
    def fits(self) -> list[Fit]:
        """The loops' invariants: as fitted if the step is correct, and otherwise as intended."""
        sweeps = filter(None, self.sweeps.values())
        if self.is_faulty:
            return [self.intent.invariant(sweep) for sweep in sweeps if sweep.by_cell]
        return list(map(fit_loop, sweeps))

    @cached_property
    def heads(self) -> list[tuple[Fit, HeadState]]:
        """Each head of the run at which an invariant is due, with that invariant."""
        states = [HeadState(self.run, head) for head in self.trace.heads]
        return [
            (fit, state)
            for state in states
            for fit in self.fits
            if fit.sweep.loop == state.head.loop and fit.sweep.can_place(state)
        ]

    def last_head(self, k: int) -> tuple[Fit, HeadState] | None:
        """Return the latest of `heads` that the run has reached."""
        passed = bisect_right(self.heads, k, key=lambda pair: pair[1].head.moment)
        return self.heads[passed - 1] if passed else None

    @cached_property
    def spans(self) -> list[tuple[Cell, range]]:
        """Each stretch of work on one cell, and its moments."""
        spans = []
        start = 0
        for cell, stretch in groupby(self.cells):
            stop = start + len(list(stretch))
            if cell:
                spans.append((cell, range(start, stop)))
            start = stop
        return spans

    @cached_property
    def sweeps_as_in_lesson(self) -> bool:
        """Whether it overwrites its one board in reading order."""
        cells = [cell for cell, _ in self.spans]
        return self.run.canvas is self.trace.given[0] and cells == sorted(cells)

    def board(self, k: int) -> Board:
        return self.run.target.at(k)  # type: ignore[no-any-return]

    def done(self, k: int) -> set[Index]:
        """Return the cells that should be new by now. One that need not change may be unwritten."""
        cells = set(self.run.target.written_before(k))
        if self.run.canvas is self.run.target and self.run.target.written:
            cells.update(cell for cell, span in self.spans if span.stop <= k)
        return cells

    def saved_row(self, k: int, row: Quantity) -> list[SavedEntry]:
        """Describe a saved row, going by the last loop head and by what has been written since."""
        now = self.trace.moments[k]
        entries = [SavedEntry(value) for value in row.entries(now.values)]
        if not (last := self.last_head(k)):
            return entries
        fit, state = last
        since = self.trace.moments[state.head.moment : k] if self.cells[k] else []
        written = {c for moment in since for c in columns_of(row, moment, moment.writes)}
        is_judged = self.is_faulty and (self.cells[k] is not None or k == state.head.moment)
        for guess in _row_guesses(fit, state):
            places = observe_row(fit.sweep, state, row) if guess.quantity == row else []
            for entry, (distance, place) in zip(entries, places, strict=False):
                # An entry that this turn has written should hold what the next head will expect.
                formula = guess.formula(distance - 1 if place.j in written else distance)
                entry.is_wrong = is_judged and place.value != formula.value(place)
                if not self.is_faulty or _has_been_saved(now.arrays.get(row.variable), place.j, k):
                    entry.row = _source_row(formula, place)
        return entries

    @cached_property
    def wrong_values(self) -> list[WrongValue]:
        """Every variable and cell that is wrong in this run, in order. Correct code has none."""
        if self.run.is_correct and all(run.is_correct or run.error for run in self.samples):
            return []
        variables = [
            self._wrong_variable(k, name, observed, formula)
            for k, name, observed, formula in self._expectations()
            if not isnan(observed.value) and observed.value != formula.value(observed)
        ]
        return sorted([*variables, *self._wrong_cells()], key=lambda wrong: wrong.moment)

    def first_wrong_value(self) -> WrongValue | None:
        return next(iter(self.wrong_values), None)

    def _expectations(self) -> Iterator[tuple[int, str, Observation, Formula]]:
        """Yield each value that can be judged: its moment and name, and what it is and should be.

        A saved row is judged at each head. A number does no harm until it is used, so it is judged
        only then.
        """
        for fit, state in self.heads:
            for guess in _row_guesses(fit, state):
                for distance, entry in observe_row(fit.sweep, state, guess.quantity):
                    name = f"{guess.quantity}[{entry.j}]"
                    yield state.head.moment, name, entry, guess.formula(distance)
        for k, statement, use in uses_in(self.run, self.sweeps):
            for name, formula in self.intent.roles[statement].items():
                yield k, name, use.observe(name), formula

    def _wrong_variable(self, k: int, name: str, seen: Observation, formula: Formula) -> WrongValue:
        _, i, j, value = seen
        cell = self.cells[k]
        should_be = formula.value(seen)
        when = f"At cell {cell}" if cell else f"At the end of row {i}"
        what = formula.words(Term("", i), Term("", j))
        if not any(self.run.has_cell(i + near.down, j + near.across) for near in formula.cells):
            what += ", which is off the board"
        text = f"{when}, `{name}` is {value:g}, but it should be {should_be}: {what}."
        return WrongValue(k, cell, name, should_be, text)

    def _wrong_cells(self) -> Iterator[WrongValue]:
        """Blame a cell that ends wrong: at the line that makes it so, or else at the end."""
        run = self.run
        moments = self.trace.moments
        found = {}
        if not run.error:
            found = dict.fromkeys(cells_of(run.result != run.new), len(moments) - 1)
        for cell, span in self.spans[:-1] if run.error else self.spans:
            final = run.canvas.states[-1][cell]
            if final != run.new[cell] and run.canvas.at(span.stop)[cell] == final:
                writes = (k for k in span if (run.canvas, cell) in moments[k].writes)
                found[cell] = max(writes, default=span[-1])
        for cell, k in found.items():
            # The picture shows the moment before a line runs, so the words must not run ahead.
            verb = "is about to be made" if (run.canvas, cell) in moments[k].writes else "is left"
            text = (
                f"Cell {cell} {self.fate(cell)}, but it {verb} {alive_or_dead(not run.new[cell])}."
            )
            yield WrongValue(k, cell, None, int(run.new[cell]), text)

    def fate(self, cell: Cell) -> str:
        """Say what should become of a cell, and why, in words that follow its name."""
        count = counted(life.count_neighbours(self.run.old, *cell), "live neighbour")
        verb = "stay" if self.run.old[cell] == self.run.new[cell] else "become"
        return f"had {count}, so it should {verb} {alive_or_dead(self.run.new[cell])}"


def analyse(function: FunctionType, *boards: Board) -> StepAnalysis:
    """Analyse a step, for a caller that has no time limits of its own."""
    with limited(SECONDS, 3 * SECONDS) as limits:
        return StepAnalysis(limits, function, *boards)


def _row_guesses(fit: Fit, state: HeadState) -> list[RowGuess]:
    return [guess for guess in fit.guesses if isinstance(guess, RowGuess) and guess.applies(state)]


def _source_row(formula: Formula, place: Observation) -> int | None:
    """Return the one row that a formula's cells are in. Padding, beside the board, has none."""
    cells = [near for near in formula.cells if place.run.has_cell(0, place.j + near.across)]
    rows = {place.i + near.down for near in cells}
    return rows.pop() if len(rows) == 1 else None


def _has_been_saved(row: Storage | None, c: int, k: int) -> bool:
    """Say whether an entry was written, or made as a copy. `row` is None for a view of a board."""
    if not row:
        return False
    return bool(np.any(row.states[0])) or any(at[-1] == c for at in row.written_before(k))
