"""Life's view of a traced run: the board, the saved row, the three columns and the count."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import Any

import numpy as np

from lifeteach import guards, life
from lifeteach.board import Cell, cells_of
from lifeteach.invariant import INVARIANT, cell
from lifeteach_tools.course.invariant.guesses import Saved, variable_of
from lifeteach_tools.course.invariant.meanings import Meaning
from lifeteach_tools.course.invariant.walk import Walk
from lifeteach_tools.course.phrases import alive_or_dead, counted
from lifeteach_tools.pictures import style
from lifeteach_tools.pictures.grids import grid
from lifeteach_tools.pictures.panel import Panel, as_text, label
from lifeteach_tools.pictures.scene import FAINT, INK, Scene
from lifeteach_tools.prover.clauses import Clause, Every, needs
from lifeteach_tools.prover.refuting.reasons import Breach
from lifeteach_tools.running.trace import Entry
from lifeteach_tools.stepper.view import (
    WIDTH,
    Check,
    Search,
    View,
    draw_check,
    draw_numbers,
    numbers_of,
)

AXES = {"r": "row", "c": "column", "k": "entry"}
LEFT = 64


class LifeView(View):
    def __init__(self, walk: Walk, source: bool, invariant: Sequence[Clause] | None) -> None:
        super().__init__(walk.trace, source)
        self.walk, self.run, self.given = walk, walk.run, invariant
        self.fits = [fit for fit in walk.fits.values() if fit and fit.sweep.by_cell]
        self.fitted = (
            any(fit.carries_cells for fit in self.fits) and self.run.canvas is self.run.target
        )
        self.sums, self.count = self._named_sums()
        guesses = (guess.found for fit in self.fits for guess in fit.guesses)
        self.rows = list(dict.fromkeys(g.name for g in guesses if isinstance(g, Saved)))
        self.cell_stops = [(cell, self._best_of(spell)) for cell, spell in walk.spells]

        rows = groupby(self.cell_stops, lambda stop: stop[0][0])
        self.stops["row"] = [*(next(row)[1] for _, row in rows), self.last]
        self.stops["cell"] = [*(k for _, k in self.cell_stops), self.last]
        if invariant or (invariant is None and self.fitted):
            self.offer_clauses(self._broken)
        else:
            self.offer_stale_reads("cell")
        self.searches["First wrong value"] = Search(
            lambda: (wrong.moment for wrong in walk.wrong_values), "No value is ever wrong"
        )

    def _named_sums(self) -> tuple[dict[int, str], str | None]:
        """Find the variables for each column, as they are when they are added up, and the count."""

        def columns(used: dict[str, Meaning]) -> dict[int, str]:
            return {m.column: name for name, m in used.items() if m.column in (-1, 0, 1)}

        meanings = list(self.walk.meanings.values())
        sums = max(map(columns, meanings), key=len, default={})
        counts = (name for used in meanings for name, meaning in used.items() if meaning.is_count)
        return sums, next(counts, None)

    def _best_of(self, spell: range) -> int:
        """Where to stop in a cell: once its count is known, or before anything is overwritten."""
        if not self.fitted:
            return max(spell, key=lambda k: len(self.moments[k].reads))
        for k in spell:
            moment = self.moments[k]
            rows = [moment.arrays.get(variable_of(name)) for name in self.rows]
            if any(storage in (self.run.canvas, *rows) for storage, _ in moment.writes):
                return k
            if self.count in self.walk.used_at(moment):
                return k
        return spell[-1]

    def locate(self, at: Any) -> int:
        if at is None:
            return self.cell_stops[0][1] if self.cell_stops else 0
        if not isinstance(at, tuple) or len(at) != 2:
            raise TypeError(f"For a step of Life, `at` is a cell such as (1, 2), not {at!r}.")
        wanted = guards.require_cell(self.run.old.shape, *at)
        return next((k for cell, k in self.cell_stops if cell == wanted), self.last)

    def first_fault(self) -> int:
        wrong = self.walk.first_wrong_value()
        return wrong.moment if wrong else self.last

    def _checks(self, k: int) -> tuple[str, list[Check]]:
        """Return when the invariant was last due, and its clauses as they were then."""
        height, width = self.run.old.shape
        ghosts = {"old": self.run.old, "new": self.run.new, "r": Every(height), "c": Every(width)}
        if self.given is not None:
            return self._given_checks(k, ghosts)
        if not self.fitted:
            return "", []
        if not (last := self.walk.last_head(k)):
            return "not yet in the loops", [Check(clause, None) for clause in self.fits[0].clauses]
        fit, visit = last
        ghosts["board"] = self.walk.board(visit.head.moment)
        state = visit.state | {f"_{name}": value for name, value in ghosts.items()}
        row, at = fit.sweep.row.value(state), self.walk.cells[visit.head.moment]
        if fit.sweep.by_cell:
            when = f"just before cell {at}" if at else f"leaving the loop over row {row}"
        else:
            when = f"just before row {row}" if 0 <= row < height else "at the end"
        return when, [Check(clause, state, is_ours=True) for clause in fit.clauses]

    def _given_checks(self, k: int, ghosts: dict[str, Any]) -> tuple[str, list[Check]]:
        """The user's clauses are due before each cell, and those that can be asked, at the end."""
        spells = self.walk.spells[: bisect_right(self.walk.spells, k, key=lambda s: s[1].start)]
        when, state = "not yet in the loops", {}
        if k == self.last and not self.trace.outcome.error:
            rows = {n: v for n, v in self.moments[k].values.items() if n in self.moments[k].arrays}
            when, state = "at the end", rows | {"i": len(self.run.old), "j": 0}
        elif spells:
            (i, j), k = spells[-1][0], spells[-1][1].start
            when, state = f"just before cell {i, j}", self.moments[k].values | {"i": i, "j": j}
        state = state and state | ghosts | {"board": self.walk.board(k)}
        clauses = self.given or ()
        return when, [
            Check(c, state if state.keys() >= {*needs(c)} else None, is_ours=c in INVARIANT)
            for c in clauses
        ]

    def _broken(self) -> Iterable[int]:
        due = [head.moment for head in self.walk.heads]
        if self.given is not None:
            due = [*(spell.start for _, spell in self.walk.spells), self.last]
        return (k for k in due if any(check.is_broken for check in self._checks(k)[1]))

    def draw(self, k: int) -> Scene:
        when, checks = self._checks(k)
        scene = Scene(self._describe(k) + self.verdict(checks))
        size, y = min(36, 312 // max(self.run.old.shape)), 30.0
        for name in self.rows:
            self._draw_row(scene, k, name, y + 6, size)
            y += size + 38
        self._draw_boards(scene, k, y, size)

        scene.clickable = False
        x = max(scene.width + 8 + (size if self.rows else 0), 290)
        x, y = (x, 18) if x < WIDTH - 360 else (14, scene.height + 8)
        y = self._draw_columns(scene, k, x, y) if self.fitted else y + 12
        if at := self.walk.cells[k]:
            scene.text(x, y, self._count(at), 12)
        numbers = numbers_of(self.moments[k], but=self.sums.values() if self.fitted else ())
        y = draw_numbers(scene, numbers, x, y + 20) + 4
        if checks:
            scene.text(x, y + 8, f"The invariant, {when}", bold=True)
            y += 30
        for number, check in enumerate(checks, 1):
            y = draw_check(scene, x, y, number, check, _look_at)
        self.finish(scene, k)
        return scene

    def _draw_boards(self, scene: Scene, k: int, y: float, size: float) -> None:
        run, board, done = self.run, self.walk.board(k), self.walk.done(k)
        reads: list[Any] = [i for s, i in self.moments[k].reads if s is self.trace.given[0]]
        marks = {
            "old": sorted(set(np.ndindex(board.shape)).difference(done)),
            "new": done,
            "read": reads if self.source else [],
            "focus": [at] if (at := self.walk.cells[k]) else [],
            "cause": self.stale_at(k),
            "wrong": sorted(set(cells_of(board != run.new)).intersection(done)),
        }
        two_boards = len(self.trace.given) > 1
        scene.text(10, y - 9, "new" if two_boards else "board", 12, bold=True)
        if two_boards:
            beside = LEFT + board.shape[1] * size
            scene.text(beside + 16, y - 9, "old", 12, bold=True)
            grid(scene, Panel("", run.old, {"read": marks.pop("read")}), beside + 60, y, size)
        grid(scene, Panel("", board, marks), LEFT, y, size)
        scene.detail += as_text(board)

    def _draw_row(self, scene: Scene, k: int, name: str, y: float, size: float) -> None:
        """Draw a saved row over the board, and say which old row each entry stands for."""
        scene.text(10, y + size / 2, name[:7], 12, bold=True)
        entries = self.walk.saved_row(k, name)
        if not entries:
            return
        row = np.array([[entry.value for entry in entries]])
        storage = self.moments[k].arrays.get(variable_of(name))
        marks = {
            "saved": [(0, c) for c in range(len(entries))],
            "read": [(0, i[-1]) for s, i in self.moments[k].reads if s is storage and self.source],
            "wrong": [(0, c) for c, entry in enumerate(entries) if entry.is_wrong],
        }
        cells = row.astype(bool) if np.isin(row, (0, 1)).all() else row
        scene.clickable = False
        grid(scene, Panel("", cells, marks), LEFT, y, size, rulers="")
        scene.clickable = True
        labels = [str(e.row) if e.row in range(len(self.run.old)) else "–" for e in entries]
        for c, text in enumerate(labels):
            scene.text(LEFT + (c + 0.5) * size, y - 9, text, min(11, size * 0.65), INK, "center")
        scene.text(10, y - 9, "from row", 10, FAINT)
        runs = [
            f"{len(list(same))} {'not yet set' if text == '–' else f'from row {text}'}"
            for text, same in groupby(labels)
        ]
        scene.description += f" Entries of {name}: {', then '.join(runs)}."
        scene.detail += f"{name}: {as_text(cells)}\n"

    def _draw_columns(self, scene: Scene, k: int, x: float, y: float) -> float:
        """Draw the three old columns, and the variables that hold their sums."""
        moment, at = self.moments[k], self.walk.cells[k]
        wrong = {wrong.name for wrong in self.walk.wrong_at(k)}
        scene.text(x, y, "The old cells of the three columns", bold=True)
        for n in (-1, 0, 1):
            middle = x + 200 + 104 * n
            if name := self.sums.get(n):
                value = label(moment.values[name]) if name in moment.values else "–"
                text, colour = (f"✗ {name}", style.RED) if name in wrong else (name, INK)
                scene.text(middle, y + 118, f"{text} = {value}", 12, colour, "center", mono=True)
            if at:
                self._draw_column(scene, at, n, middle, y)
                scene.text(x, y + 70 + 22 * n, f"row {at[0] + n}", 10, FAINT)
        return y + (142 if self.sums else 124)

    def _draw_column(self, scene: Scene, at: Cell, across: int, x: float, y: float) -> None:
        old, rows, c = self.run.old, range(at[0] - 1, at[0] + 2), at[1] + across
        inside = [(n, 0) for n, r in enumerate(rows) if 0 <= c < len(old[0]) and 0 <= r < len(old)]
        marks = {"window": inside, "focus": [] if across else [(1, 0)]}
        scene.text(x, y + 26, f"column {c}" if inside else "off the board", 10, FAINT, "center")
        cells = np.array([[cell(old, r, c)] for r in rows])
        grid(scene, Panel("", cells, marks), x - 11, y + 37, 22, rulers="")

    def _count(self, at: Cell) -> str:
        count = counted(life.count_neighbours(self.run.old, *at), "live old neighbour")
        return f"It has {count}: it should be {alive_or_dead(self.run.new[at])} next."

    def _cells_among(self, entries: Iterable[Entry]) -> list[Any]:
        return [*dict.fromkeys(at for storage, at in entries if storage in self.trace.given)]

    def _describe(self, k: int) -> str:
        moment, at = self.moments[k], self.walk.cells[k]
        if k < self.last:
            words = f"Working on cell {at}. {self._count(at)}" if at else "Between cells."
            words += self.stopped(k)
        elif self.trace.outcome.value is not None and not self.run.target.written:
            words = "Finished. It returned a result, and did not change the board."
        else:
            wrong = int(np.count_nonzero(self.run.result != self.run.new))
            words = self.stopped(k) or f"Finished, with {counted(wrong, 'cell')} wrong."
        names = [*(self.sums[n] for n in sorted(self.sums)), self.count]
        words += "".join(f" {n} is {label(moment.values[n])}." for n in names if n in moment.values)
        words += self.accesses(k, self._cells_among)
        if stale := self.stale_at(k):
            words += f" Cell {stale[0]} has already been overwritten and changed."
        return " ".join([words, *(wrong.text for wrong in self.walk.wrong_at(k)[:1])])


def _look_at(found: Breach) -> str:
    places = [f"{AXES.get(name.lstrip('_'), name)} {at}" for name, at in found.at.items()]
    return f"Look at {', '.join(places)}." if places else ""
