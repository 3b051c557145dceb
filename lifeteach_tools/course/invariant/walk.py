"""One run of a step of Life, read cell by cell, whatever the function calls its variables."""

from bisect import bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from lifeteach import life
from lifeteach.board import Board, Cell, cells_of
from lifeteach_tools.course.invariant.fitting import Fit, fit_runs
from lifeteach_tools.course.invariant.guesses import (
    Expectation,
    Saved,
    is_row,
    value_of,
    variable_of,
)
from lifeteach_tools.course.invariant.meanings import Meaning, Seen, intended, number, told_apart
from lifeteach_tools.course.invariant.sweeps import Run, Term, Visit, sample_runs
from lifeteach_tools.course.phrases import alive_or_dead, counted
from lifeteach_tools.running.limits import Limits, Stopped
from lifeteach_tools.running.trace import Head, Moment


class Wrong(NamedTuple):
    """A value that is not what it should be."""

    moment: int
    cell: Cell | None
    name: str | None  # None if it is the cell itself
    text: str


@dataclass
class SavedEntry:
    value: Any
    row: int | None = None  # of the cell that it stands for
    is_wrong: bool = False


def _where(moment: Moment) -> Any:
    return moment.call.frame.f_code, moment.line


class Walk:
    """A run on one board, and what other runs of the same function show about its variables."""

    def __init__(self, limits: Limits, function: Callable[..., Any], *boards: Board) -> None:
        self.run = Run(limits, function, *boards)
        self.trace = self.run.trace
        stopped = isinstance(self.trace.outcome.error, Stopped)
        self.runs = [self.run, *([] if stopped else sample_runs(limits, function))]
        self.fits = fit_runs(self.runs)
        self.heads = [head for head in self.trace.heads if self.fits.get(head.loop)]
        self.cells = self._cells(self.run)  # the one being worked on at each moment

    def _cells(self, run: Run) -> list[Cell | None]:
        """Go by the loop over the cells. Outside one, the work on a cell leads up to its write."""
        moments, cells = run.trace.moments, list[Cell | None]()
        starts = [head.moment for head in run.trace.heads if head.loop in self.fits]
        for start, end in zip([0, *starts], [*starts, len(moments) - 1], strict=True):
            head = moments[start].head
            cell = self._position(run, head) if head else None
            backwards, coming = [], None
            for moment in reversed(moments[start:end]):
                written = [index for storage, index in moment.writes if storage is run.canvas]
                coming = (written[0][0], written[0][1]) if len(written) == 1 else coming
                backwards.append(cell or coming)
            cells += reversed(backwards)
        return [*cells, None]

    def _position(self, run: Run, head: Head) -> Cell | None:
        found, visit = self.fits.get(head.loop), Visit(run, head)
        if head.leaving or not (found and found.sweep.by_cell and found.sweep.can_place(visit)):
            return None
        i, j = (term.value(visit.state) for term in (found.sweep.row, found.sweep.column))
        return (i, j) if 0 <= i < run.old.shape[0] and 0 <= j < run.old.shape[1] else None

    @cached_property
    def spells(self) -> list[tuple[Cell, range]]:
        """Each stretch of work on one cell, and its moments."""
        groups = groupby(range(len(self.cells)), key=lambda k: self.cells[k])
        spells = [(cell, list(moments)) for cell, moments in groups if cell]
        return [(cell, range(moments[0], moments[-1] + 1)) for cell, moments in spells]

    def board(self, moment: int) -> Board:
        board: Board = self.run.target.at(moment)
        return board

    def done(self, moment: int) -> list[Any]:
        """List the cells that should be new by now. One that needs no change may not be written."""
        in_place = self.run.canvas is self.run.target and self.run.target.written
        passed = [cell for cell, spell in self.spells if spell.stop <= moment] if in_place else []
        return sorted({*passed, *self.run.target.written_before(moment)})

    def last_head(self, moment: int) -> tuple[Fit, Visit] | None:
        """Return the latest loop head and its loop's guesses, if it has a place on the board."""
        k = bisect_right(self.heads, moment, key=lambda head: head.moment)
        if not k or not (found := self.fits[self.heads[k - 1].loop]):
            return None
        visit = Visit(self.run, self.heads[k - 1])
        return (found, visit) if found.sweep.can_place(visit) else None

    def _uses(self, run: Run, cells: list[Cell | None]) -> Iterator[tuple[int, Any, str, Seen]]:
        """Yield each number that a statement uses in the work on a cell, outside any short loop."""
        for k, (moment, cell) in enumerate(zip(run.trace.moments, cells, strict=True)):
            outside = all(head.loop in self.fits for head in moment.inside)
            if cell and moment.statement and outside and not moment.head:
                read = moment.call.outline.uses(moment.statement)[0]
                for name, value in moment.values.items():
                    if name in read and not np.isnan(number(value)):
                        yield k, _where(moment), name, Seen(run, *cell, number(value))

    @cached_property
    def meanings(self) -> dict[Any, dict[str, Meaning]]:
        """For each statement, the variables that are sums of old cells when it uses them."""
        values: dict[Any, dict[str, list[Seen]]] = {}
        for run in self.runs[1:]:
            for _, where, name, value in self._uses(run, self._cells(run)):
                values.setdefault(where, {}).setdefault(name, []).append(value)
        across = min((found.sweep.across for found in self.fits.values() if found), default=1)
        return {
            where: told_apart({n: m for n in used if (m := intended(used[n]))}, used, across)
            for where, used in values.items()
        }

    def used_at(self, moment: Moment) -> dict[str, Meaning]:
        return self.meanings.get(_where(moment), {})

    def saved_row(self, moment: int, name: str) -> list[SavedEntry]:
        """Describe a saved row, going by its last loop head and by what has been written since."""
        now, variable = self.trace.moments[moment], variable_of(name)
        if not is_row(row := value_of(name, now.values)):
            return []
        entries = [SavedEntry(value) for value in row[: self.run.old.shape[1] + 4]]
        found, visit = self.last_head(moment) or (None, None)
        if not (found and visit):
            return entries
        since = self.trace.moments[visit.head.moment : moment] if self.cells[moment] else []
        written = {i[-1] for m in since for s, i in m.writes if s is now.arrays.get(variable)}
        is_due = bool(self.cells[moment]) or moment == visit.head.moment
        for guess in found.guesses:
            saved = guess.found
            if isinstance(saved, Saved) and saved.name == name and guess.applies(visit):
                expected = saved.expectations(found.sweep, visit)
                for entry, (_, place, meaning) in zip(entries, expected, strict=False):
                    meaning = saved.passed if place.j in written else meaning
                    rows = {place.i + near.down for near in meaning.cells}
                    entry.row = max(rows) if len(rows) == 1 else None
                    entry.is_wrong = is_due and number(entry.value) != meaning.expected(place)
        return entries

    def _expectations(self) -> Iterator[tuple[int, Expectation]]:
        for head in self.heads:
            if last := self.last_head(head.moment):
                found, visit = last
                for guess in found.guesses:
                    # A plain variable does no harm until it is used, and is judged then.
                    is_entry = isinstance(guess.found, Saved) or "[" in guess.found.name
                    if is_entry and found.sweep.by_cell and guess.applies(visit):
                        expected = guess.found.expectations(found.sweep, visit)
                        yield from ((head.moment, each) for each in expected)
        for k, where, name, value in self._uses(self.run, self.cells):
            if meaning := self.meanings.get(where, {}).get(name):
                yield k, (name, value, meaning)

    @cached_property
    def wrong_values(self) -> list[Wrong]:
        """Every variable and cell that is wrong in this run, in order. Right code has none."""
        finished = [run for run in self.runs if not run.trace.outcome.error]
        if self.run.is_right and all(run.is_right for run in finished):
            return []
        found = [
            self._wrong_variable(k, name, value, meaning)
            for k, (name, value, meaning) in self._expectations()
            if meaning.cells
            and not np.isnan(value.value)
            and value.value != meaning.expected(value)
        ]
        return sorted([*found, *self._wrong_cells()], key=lambda wrong: wrong.moment)

    def _wrong_variable(self, k: int, name: str, value: Seen, meaning: Meaning) -> Wrong:
        cell, what = self.cells[k], meaning.words(Term("", value.i), Term("", value.j))
        when = f"At cell {cell}" if cell else f"At the end of row {value.i}"
        text = f"{when}, `{name}` is {value.value:g}, but it should be {meaning.expected(value)}"
        (height, width), near = self.run.old.shape, meaning.cells
        if not any(0 <= value.i + a < height and 0 <= value.j + b < width for _, a, b in near):
            what += ", which is off the board"
        return Wrong(k, cell, name, f"{text}: {what}.")

    def _wrong_cells(self) -> Iterator[Wrong]:
        """A cell is wrong from its last write, or from the end if the run never gets it right."""
        run, moments = self.run, self.trace.moments
        wrong_from = {}
        if not self.trace.outcome.error:
            wrong_from = dict.fromkeys(cells_of(run.result != run.new), len(moments) - 1)
        for cell, spell in self.spells[:-1] if self.trace.outcome.error else self.spells:
            if run.canvas.states and run.canvas.states[-1][cell] != run.new[cell]:
                writes = (k for k in spell if (run.canvas, cell) in moments[k].writes)
                wrong_from[cell] = max(writes, default=spell[-1])
        for cell, moment in wrong_from.items():
            was, due, now = (alive_or_dead(b[cell]) for b in (run.old, run.new, ~run.new))
            count = counted(life.count_neighbours(run.old, *cell), "live neighbour")
            text = (
                f"Cell {cell} was {was} with {count}, so it should now be {due}, but it is {now}."
            )
            yield Wrong(moment, cell, None, text)

    def wrong_at(self, moment: int) -> list[Wrong]:
        return [wrong for wrong in self.wrong_values if wrong.moment == moment]

    def first_wrong_value(self) -> Wrong | None:
        return next(iter(self.wrong_values), None)

    @property
    def resembles_life(self) -> bool:
        """Say whether this is an attempt at Life, and not some other work on a board."""
        run = max(self.runs[1:], key=lambda run: run.old.size, default=self.run)
        if self.run.is_right or self.trace.outcome.error or run.trace.outcome.error:
            return True
        value: Any = run.trace.outcome.value
        result = np.array(
            value if getattr(value, "shape", 0) == run.old.shape else run.result, bool
        )
        # Among cells that began alike, those that Life makes alive should be the likelier to live.
        groups = [(run.old == alive) & (run.new == due) for alive in (0, 1) for due in (0, 1)]
        rates = [result[group].mean() for group in groups]
        return bool(rates[1] - rates[0] + rates[3] - rates[2] > 0.35)
