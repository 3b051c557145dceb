"""Life's view of a traced run: the board, the saved row, the three columns and the invariant."""

from collections.abc import Iterable, Sequence

import numpy as np

from lifeteach import guards
from lifeteach.board import Cell, cells_of
from lifeteach.invariant import cell
from lifeteach_tools.course.invariant.analysis import StepAnalysis, WrongValue
from lifeteach_tools.course.invariant.checking import check_fitted, check_given
from lifeteach_tools.course.invariant.guesses import Quantity, RowGuess, columns_of
from lifeteach_tools.course.phrases import counted
from lifeteach_tools.pictures import style
from lifeteach_tools.pictures.grids import grid
from lifeteach_tools.pictures.panel import Panel, as_text
from lifeteach_tools.pictures.scene import FAINT, INK, Scene
from lifeteach_tools.prover.clauses import Clause
from lifeteach_tools.prover.refuting.reasons import Breach
from lifeteach_tools.running.trace import Entry
from lifeteach_tools.running.watched import Index
from lifeteach_tools.stepper.checks import Check
from lifeteach_tools.stepper.variables import ShownVariable, draw_variables
from lifeteach_tools.stepper.view import RIGHT, WIDTH, Search, View

AXES = {"r": "row", "c": "column", "k": "entry"}
LEFT = 64  # of the board, leaving room for a saved row's name


class LifeView(View):
    """A run of a step of Life. If no invariant is `given`, one is fitted to the code."""

    def __init__(
        self, analysis: StepAnalysis, source: bool, given: Sequence[Clause] | None
    ) -> None:
        super().__init__(analysis.trace, source)
        self.analysis = analysis
        self.run = analysis.run
        self.given = given
        guesses = [guess for fit in analysis.fits if fit.sweep.by_cell for guess in fit.guesses]
        self.rows = list(dict.fromkeys(g.quantity for g in guesses if isinstance(g, RowGuess)))
        # Only a step that works in place, and carries old cells along, has an invariant to show.
        in_place = self.run.canvas is self.run.target
        self.carries_cells = in_place and any(guess.has_cells for guess in guesses)

        self.cell_stops = [(cell, self._stop_in(span)) for cell, span in analysis.spans]
        row_stops: dict[int, int] = {}  # the first in each row
        for (i, _), k in self.cell_stops:
            row_stops.setdefault(i, k)
        self.stops["row"] = [*row_stops.values(), self.last]
        self.stops["cell"] = [*(k for _, k in self.cell_stops), self.last]
        if given or (given is None and self.carries_cells):
            due = {span.start for _, span in analysis.spans}
            due.update(state.head.moment for _, state in analysis.heads)
            self.offer_broken_clauses([*sorted(due), self.last], lambda k: self.checks(k)[1])
        else:
            self.offer_stale_reads("cell")
        self.searches["First wrong value"] = Search(
            lambda: (wrong.moment for wrong in analysis.wrong_values), "No wrong value was found"
        )

    def _stop_in(self, span: range) -> int:
        """Choose where to stop in a cell: once its count is known, or before any overwriting."""
        if not self.carries_cells:
            return max(span, key=lambda k: len(self.moments[k].reads))
        for k in span:
            moment = self.moments[k]
            arrays = [self.run.canvas, *(moment.arrays.get(row.variable) for row in self.rows)]
            roles = self.analysis.intent.roles[moment.statement].values()
            overwrites = any(array in arrays for array, _ in moment.writes)
            if overwrites or any(role.is_count for role in roles):
                return k
        return span[-1]

    def locate(self, at: int | Index | None) -> int:
        if at is None:
            return self.cell_stops[0][1] if self.cell_stops else 0
        if not isinstance(at, tuple) or len(at) != 2:
            raise TypeError(f"For a step of Life, `at` is a cell such as (1, 2), not {at!r}.")
        wanted = guards.require_cell(self.run.old.shape, *at)
        return next((k for cell, k in self.cell_stops if cell == wanted), self.last)

    def first_fault(self) -> int:
        wrong = self.analysis.first_wrong_value()
        return wrong.moment if wrong else self.last

    def checks(self, k: int) -> tuple[str, list[Check]]:
        """Say when the invariant was last due, and return its clauses as they were then."""
        if self.given is not None:
            return check_given(self.analysis, k, self.given)
        return check_fitted(self.analysis, k) if self.carries_cells else ("", [])

    def draw(self, k: int) -> Scene:
        wrong = [each for each in self.analysis.wrong_values if each.moment == k]
        scene = Scene(self.caption(k, self._where(k, wrong), self._name_cells))
        size = min(36, 312 // max(self.run.old.shape))
        y = 30.0
        for row in self.rows:
            self._draw_row(scene, k, row, y + 6, size)
            y += size + 38
        self._draw_boards(scene, k, y, size)

        # The rest goes beside the boards if there is room, and otherwise under them.
        x = max(scene.width + 8 + (size if self.rows else 0), 290)
        y = 18
        if x >= WIDTH - 360:
            x = 14
            y = scene.height + 8
        variables = self.variables.at(k)
        at = self.analysis.cells[k]
        if self.carries_cells:
            scene.text(x, y, "The old cells of the three columns", bold=True)
            for across in (-1, 0, 1):
                middle = x + 200 + 104 * across
                if at:
                    scene.text(x, y + 70 + 22 * across, f"row {at[0] + across}", 10, FAINT)
                    self._draw_column(scene, at, across, middle, y)
                # A column's sum is written under it, and not again with the other variables.
                if column_sum := variables.pop(self.analysis.intent.sums.get(across, ""), None):
                    _draw_sum(scene, column_sum, wrong, middle, y + 118)
            y += 130
        if at:
            scene.text(x, y + 12, f"Cell {at} {self.analysis.fate(at)}.", 12)
        y = draw_variables(scene, list(variables.values()), x, RIGHT, y + 32) + 4

        when, checks = self.checks(k)
        if checks:
            scene.text(x, y + 8, f"The invariant, {when}", bold=True)
            scene.detail += f"\nThe invariant, {when}:\n"
            y += 30
        for check in checks:
            y = check.draw(scene, x, RIGHT, y, _where_to_look)
        # Beside a wrong value, "every clause holds" would read as "all is well".
        self.finish(scene, k, [] if wrong else checks)
        return scene

    def _draw_boards(self, scene: Scene, k: int, y: float, size: float) -> None:
        board = self.analysis.board(k)
        done = self.analysis.done(k)
        at = self.analysis.cells[k]
        reads = [index for array, index in self.moments[k].reads if array is self.trace.given[0]]
        marks = {
            "old": [index for index in np.ndindex(board.shape) if index not in done],
            "new": sorted(done),
            "read": reads if self.shows_source else [],
            "focus": [at] if at else [],
            "cause": self.stale_reads_at(k),
            "wrong": [index for index in cells_of(board != self.run.new) if index in done],
        }
        two_boards = len(self.trace.given) > 1
        scene.text(10, y - 9, "new" if two_boards else "board", 12, bold=True)
        if two_boards:
            beside = LEFT + board.shape[1] * size
            scene.text(beside + 16, y - 9, "old", 12, bold=True)
            old = Panel("", self.run.old, {"read": marks.pop("read")})
            grid(scene, old, beside + 60, y, size, clickable=True)
        grid(scene, Panel("", board, marks), LEFT, y, size, clickable=True)
        scene.detail += as_text(board)

    def _draw_row(self, scene: Scene, k: int, row: Quantity, y: float, size: float) -> None:
        """Draw a saved row over the board, and say which old row each entry stands for."""
        height, width = self.run.old.shape
        scene.text(10, y + size / 2, str(row)[:7], 12, bold=True)
        entries = self.analysis.saved_row(k, row)[: width + 4]
        if all(entry.value is None for entry in entries):  # it has not been made yet
            return
        cells = np.array([[entry.value for entry in entries]])
        if np.isin(cells, (0, 1)).all():
            cells = cells.astype(bool)
        moment = self.moments[k]
        reads = [(0, c) for c in columns_of(row, moment, moment.reads)]
        marks = {
            "saved": list(np.ndindex(cells.shape)),
            "read": reads if self.shows_source else [],
            "wrong": [(0, c) for c, entry in enumerate(entries) if entry.is_wrong],
        }
        grid(scene, Panel("", cells, marks), LEFT, y, size, rulers="")

        scene.text(10, y - 9, "from row", 10, FAINT)
        labels = [str(entry.row) if entry.row in range(height) else "–" for entry in entries]
        for c, text in enumerate(labels):
            scene.text(LEFT + (c + 0.5) * size, y - 9, text, min(11, size * 0.65), INK, "center")
        scene.detail += f"{row}: {as_text(cells)} (from rows {' '.join(labels)})\n"

    def _draw_column(self, scene: Scene, at: Cell, across: int, x: float, y: float) -> None:
        """Draw the three old cells of one of the columns round a cell."""
        rows = range(at[0] - 1, at[0] + 2)
        c = at[1] + across
        inside = [(n, 0) for n, r in enumerate(rows) if self.run.has_cell(r, c)]
        marks = {"window": inside, "focus": [] if across else [(1, 0)]}
        scene.text(x, y + 26, f"column {c}" if inside else "off the board", 10, FAINT, "center")
        cells = np.array([[cell(self.run.old, r, c)] for r in rows])
        grid(scene, Panel("", cells, marks), x - 11, y + 37, 22, rulers="")

    def _name_cells(self, entries: Iterable[Entry]) -> list[str]:
        return list(dict.fromkeys(str(at) for array, at in entries if array in self.trace.given))

    def _where(self, k: int, wrong: list[WrongValue]) -> str:
        """Say where the run has got to, and what is wrong there."""
        at = self.analysis.cells[k]
        if at and not wrong:
            words = f"We are at cell {at}, which {self.analysis.fate(at)}."
        elif k < self.last:
            words = "" if wrong else "We are between cells."  # `wrong` says where it is
        elif self.run.error:
            words = ""
        elif self.trace.outcome.value is not None and not self.run.target.written:
            words = "The function has finished. It returned a result, but left the board as it was."
        else:
            errors = counted(len(cells_of(self.run.result != self.run.new)), "cell")
            words = f"The function has finished, with {errors} wrong."
        if wrong:
            words += f" {wrong[0].text}"
        if stale := self.stale_reads_at(k):
            words += (
                f" Cell {stale[0]} is read here, but it has already been overwritten and changed."
            )
        return words.strip()


def _draw_sum(
    scene: Scene, variable: ShownVariable, wrong: list[WrongValue], x: float, y: float
) -> None:
    is_wrong = any(each.variable == variable.name for each in wrong)
    sign, colour = ("✗ ", style.RED) if is_wrong else ("", variable.colour)
    scene.text(x, y, f"{sign}{variable}", 12, colour, "center", mono=True)


def _where_to_look(breach: Breach) -> str:
    """Say where a clause is false: the row first, in whatever order the clause asked for them."""
    at = {name.lstrip("_"): index for name, index in breach.at.items()}
    names = sorted(at, key=lambda name: name != "r")
    places = [f"{AXES.get(name, name)} {at[name]}" for name in names]
    return f"Look at {', '.join(places)}." if places else ""
